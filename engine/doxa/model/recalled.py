"""What recall gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from doxa.model.base import Frozen, Shown
from doxa.model.enums import Action, Intent, MemoryType, Temperature, Withholding
from doxa.model.records import Digest, Episode, Fact, Procedure, Working
from doxa.model.time import Moment

Record = Fact | Episode | Procedure | Digest | Working


@dataclass(frozen=True)
class Item:
    """A record that may be used, with how, and why it ranks where it does."""

    id: str
    type: MemoryType
    text: str
    score: float
    action: Action
    record: Record = field(repr=False)
    features: Mapping[str, float] = field(default_factory=dict, repr=False, hash=False)
    temperature: Temperature = Temperature.HOT
    caution: str | None = None
    """Why the action is `warn`, `verify_first` or `block`."""
    constraint: bool = False
    """A rule or a standing constraint, which `k` never cuts."""
    layer: str | None = None
    """The shared layer that it comes from, if it is not the tenant's own."""
    shares: Mapping[str, float] = field(default_factory=dict, repr=False, hash=False)
    """Each feature times its weight."""


@dataclass(frozen=True)
class Withheld:
    """A relevant record that must not steer anything. Nothing of its content is given."""

    id: str
    reason: Withholding
    action: Action = Action.ARCHIVE


@dataclass(frozen=True)
class Recall(Shown, Frozen):
    """A small, current, explained context. `text` is ready for a prompt."""

    id: str
    """Names the trace."""
    items: Sequence[Item]
    withheld: Sequence[Withheld]
    text: str
    intent: Intent | None = None

    @property
    def action(self) -> Action | None:
        """The most protective action of any item."""
        return min((item.action for item in self.items), key=list(Action).index, default=None)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Ranked:
    """An item as a trace keeps it."""

    id: str
    score: float
    action: Action
    features: Mapping[str, float] = field(hash=False)


@dataclass(frozen=True)
class Trace(Frozen):
    """What one recall gave, and why, in ids and numbers. The query is not kept."""

    id: str
    at: Moment
    ranker: int
    """The ranker's version."""
    items: Sequence[Ranked]
    withheld: Sequence[Withheld]
