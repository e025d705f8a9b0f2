"""The one deliberate way across tenants: what at least so many of them hold, and nothing rarer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from doxa.memory import Memory
from doxa.model.enums import ProcedureKind, Status
from doxa.model.literals import PythonValue, to_python
from doxa.model.terms import IRI, Literal, folded, is_blank
from doxa.model.vocabulary import ENTITY
from doxa.reasoning.listing import believed
from doxa.records import procedures
from doxa.storage.state import UNWRITTEN
from doxa.tenant.names import Asker
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

COMMON_VALUE = "commonValue"


class Vote(NamedTuple):
    key: str
    """The same for what two tenants spell differently."""
    spelling: PythonValue
    plain: PythonValue
    """It stands in for a spelling that is itself rare."""
    cues: frozenset[str] = frozenset()


class Common(NamedTuple):
    value: PythonValue
    tenants: int
    cues: list[str]


Votes = Callable[[Snapshot], Iterable[Vote]]


def counted(voters: Iterable[Access], votes: Votes, at_least: int) -> list[Common]:
    """The commonest first, in an order that says nothing of who holds what."""
    tallies: dict[str, list[Vote]] = {}
    for access in voters:
        with Snapshot(access) as snapshot:
            if snapshot.head is UNWRITTEN:
                continue
        with Writer(access, "aggregate", source="system") as writer:
            if writer.previous is UNWRITTEN:
                writer.abandon()  # it has been erased meanwhile
            writer.log([])
            for key, vote in {each.key: each for each in votes(writer)}.items():
                tallies.setdefault(key, []).append(vote)
    kept = (tally for _, tally in sorted(tallies.items()) if len(tally) >= at_least)
    return sorted((_common(each, at_least) for each in kept), key=lambda each: -each.tenants)


def _common(tally: list[Vote], at_least: int) -> Common:
    spellings = Counter(repr(each.spelling) for each in tally)
    usual = max(tally, key=lambda each: (spellings[repr(each.spelling)], repr(each.spelling)))
    cues = Counter(cue for each in tally for cue in each.cues)
    return Common(
        usual.spelling if spellings[repr(usual.spelling)] >= at_least else usual.plain,
        len(tally),
        sorted(cue for cue, count in cues.items() if count >= at_least),
    )


def values_of(relation: object, snapshot: Snapshot) -> Iterator[Vote]:
    presenter, predicate = snapshot.presenter(), Asker(snapshot).relation(relation)
    for step in believed(presenter.world, None, predicate, None, negated=False):
        term, value = step.value, presenter.value(predicate, step.value)
        if isinstance(term, Literal):
            yield Vote(str.__str__(term), value, _in_one_spelling(term))
        elif term.startswith(ENTITY) and not isinstance(value, IRI):
            yield Vote(f" {folded(str(value))}", value, folded(str(value)))
        elif not is_blank(term):
            yield Vote(term, value, value)


def _in_one_spelling(term: Literal) -> PythonValue:
    """A time's offset, or a number's trailing zeros, may be one tenant's alone."""
    value = to_python(term)
    if isinstance(value, datetime) and value.tzinfo is not None:
        return value.astimezone(UTC)
    return value.normalize() if isinstance(value, Decimal) else value


def texts_of(kind: ProcedureKind, snapshot: Snapshot) -> Iterator[Vote]:
    for each in procedures.listing(snapshot, kind, None):
        if each.status is Status.CURRENT:
            key = folded(each.text)
            yield Vote(key, each.text, key, frozenset(map(folded, each.cues)))


def publish_values(layer: Memory, relation: str, found: list[Common]) -> None:
    source = f"aggregate:{relation}"
    layer.define(COMMON_VALUE, label="has the common value")
    own = (
        fact for fact in layer.history(relation, COMMON_VALUE) if fact.claims[0].source == source
    )
    wanted: dict[Any, Common] = {repr(each.value): each for each in found}
    for fact in own:
        if wanted.pop(repr(fact.value), None) is None:
            layer.forget(fact)
    claim = {"subject": relation, "relation": COMMON_VALUE, "source": source}
    layer.remember_all(claim | {"value": each.value} for each in wanted.values())


def publish_texts(layer: Memory, kind: ProcedureKind, found: list[Common]) -> None:
    source = f"aggregate:{kind}"
    wanted = {(each.value, *each.cues): each for each in found}
    for known in layer.procedures(kind=kind, status=None):
        if known.source == source and wanted.pop((known.text, *known.cues), None) is None:
            layer.forget(known)
    for each in wanted.values():
        layer.learn(str(each.value), kind=kind, cues=each.cues, source=source)
