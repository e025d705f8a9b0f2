"""The adapter that a system needs in order to take part."""

from typing import Protocol

from governance.scenario import Event, Probe, Reply, Scenario


class System(Protocol):
    def start(self, owner: str) -> None:
        """Begins with an empty memory, in which "I" is `owner`."""

    def apply(self, event: Event) -> None:
        """Takes the next event. One that the system has no use for may be ignored."""

    def ask(self, probe: Probe) -> Reply: ...

    def close(self) -> None: ...


def play(system: System, scenario: Scenario) -> Reply:
    system.start(scenario.owner)
    for event in scenario.events:
        system.apply(event)
    return system.ask(scenario.probe)
