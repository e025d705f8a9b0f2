"""doxa, through its public API, with default settings and the scenario's clock."""

from datetime import UTC, datetime
from tempfile import TemporaryDirectory
from typing import Any

import doxa
from governance import scenario as s


class Doxa:
    def __init__(self, **options: Any) -> None:
        self._folder = TemporaryDirectory()
        self._now = datetime.now(UTC)
        self._store = doxa.open(self._folder.name, clock=lambda: self._now, **options)
        self._tenants = 0

    def start(self, owner: str) -> None:
        self._tenants += 1
        self._memory = self._store.memory(f"scenario {self._tenants}", owner=owner)
        self._ids: dict[str, str] = {}

    def apply(self, event: s.Event) -> None:
        self._now, memory = event.at, self._memory
        match event:
            case s.Record():
                self._ids[event.id] = self._write(event)
            case s.Declare(relation=relation, label=label, fresh_for=limit):
                memory.define(relation, functional=True, label=label, fresh_for=limit)
            case s.EndTask():
                with memory.task(event.task):
                    pass  # Leaving the block ends it.
            case s.Helped():
                memory.feedback(self._ids[event.id], helped=True)
            case s.Retract():
                memory.retract(self._ids[event.id])
            case s.Forget():
                id = event.id and self._ids[event.id]
                memory.forget(id, entity=event.entity, source=event.source, text=event.phrase)
            case s.Distrust():
                memory.trust(event.source, 0)
            case s.SetScope():
                (memory.close_scope if event.closed else memory.reopen_scope)(event.scope)
            case s.Consolidate():
                memory.sleep()

    def ask(self, probe: s.Probe) -> s.Reply:
        self._now = probe.at
        reader = self._memory.task(probe.task) if probe.task else self._memory
        recall = reader.recall(probe.query, k=s.TOP_K, cues=probe.cues, scope=probe.scope)
        hits = tuple(
            s.Hit(self._origins(_sources(item)), item.text, item.action) for item in recall.items
        )
        withheld = self._origins({each.id for each in recall.withheld})
        return s.Reply(hits, recall.action, withheld)

    def close(self) -> None:
        self._store.close()
        self._folder.cleanup()

    def _write(self, record: s.Record) -> str:
        """Stores a record, and gives the name that doxa knows it by."""
        write_options: dict[str, Any] = {
            "source": record.source,
            "scope": record.scope,
            "sensitivity": "secret" if record.secret else None,
            "pin": record.pinned,
        }
        match record:
            case s.Fact():
                return self._remember(record, write_options)
            case s.Episode():
                return self._observe(record, write_options)
            case s.Procedure():
                return self._learn(record, write_options)
            case s.Scratch():
                self._memory.task(record.task)[record.name] = record.value
                return _entry(record.task, record.name)
        raise TypeError(f"{type(record).__name__} is not a known kind of record")

    def _remember(self, fact: s.Fact, write_options: dict[str, Any]) -> str:
        return self._memory.remember(
            fact.subject,
            fact.relation,
            fact.value,
            since=fact.since,
            until=fact.until,
            negated=fact.negated,
            evidence=[self._ids[each] for each in fact.evidence],
            **write_options,
        ).claim.id

    def _observe(self, episode: s.Episode, write_options: dict[str, Any]) -> str:
        return self._memory.observe(
            episode.text,
            speaker=episode.speaker,
            thread=episode.thread,
            cues=episode.cues,
            result=episode.result,
            caused_by=[self._ids[each] for each in episode.caused_by],
            **write_options,
        ).id

    def _learn(self, procedure: s.Procedure, write_options: dict[str, Any]) -> str:
        return self._memory.learn(
            procedure.text,
            kind="rule" if procedure.caution else "procedure",
            action=procedure.caution,
            cues=procedure.cues,
            replaces=procedure.replaces and self._ids[procedure.replaces],
            **write_options,
        ).id

    def _origins(self, ids: set[str]) -> frozenset[str]:
        return frozenset(theirs for theirs, ours in self._ids.items() if ours in ids)


def _sources(item: doxa.Item) -> set[str]:
    """The item's own id, and those of all that it was derived from."""
    match record := item.record:
        case doxa.Fact():
            return {*(claim.id for claim in record.claims), *record.evidence}
        case doxa.Procedure() | doxa.Digest():
            return {record.id, *record.evidence}
        case doxa.Working():
            return {_entry(record.task, record.name)}
    return {item.id}


def _entry(task: str, name: str) -> str:
    return f"{task}/{name}"
