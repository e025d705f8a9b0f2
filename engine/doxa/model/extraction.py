"""What an extractor is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from doxa.model.base import Frozen
from doxa.model.literals import PythonValue
from doxa.model.records import Episode
from doxa.model.time import TimeLike

PHRASE_ANNOTATIONS = (
    *("phrase", "startPhrase", "endPhrase", "denialPhrase", "noun"),
    *("valueKind", "subjectKind", "knownValues", "notValues", "habitual", "topic"),
    *("meaning", "implied", "endSign"),
)
"""The local names of the `doxa:` annotations that say how a relation is worded."""


@dataclass(frozen=True)
class Wording(Frozen):
    """How people speak of one declared relation."""

    name: str
    label: str
    definition: str | None = None
    example: str | None = None
    functional: bool = False
    timeless: bool = False
    takes_literals: bool = False
    datatypes: Sequence[str] = ()
    annotations: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The texts of the relation's `doxa:` annotations, by local name, and its `altLabel`s."""


@dataclass(frozen=True, eq=False)
class Lexicon(Frozen):
    """A tenant's ontology as an extractor needs it. A changed ontology is a new object."""

    owner: str
    """The name of the tenant's own entity: who "I" is when no speaker is named."""
    relations: Sequence[Wording]


@dataclass(frozen=True)
class Proposal:
    """A claim that an episode seems to make, with the words that make it."""

    subject: str
    relation: str
    value: PythonValue
    quote: str
    _: KW_ONLY
    negated: bool = False
    since: TimeLike | None = None
    until: TimeLike | None = None


class Held(NamedTuple):
    """A fact on record, in words."""

    subject: str
    relation: str
    value: str


Extractor = Callable[[Episode, Sequence[Episode], Lexicon], Iterable[Proposal]]
"""From an episode, the earlier episodes of its thread (oldest first) and the ontology."""
