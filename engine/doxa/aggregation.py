"""The one deliberate way across tenants: what at least so many of them hold, and nothing rarer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from doxa.memory import Memory
from doxa.model.enums import ProcedureKind, Status
from doxa.model.errors import InputError
from doxa.model.literals import PythonValue, to_python
from doxa.model.rdf import to_rdflib
from doxa.model.records import Procedure
from doxa.model.terms import IRI, Literal, Term, folded, is_blank
from doxa.model.vocabulary import ENTITY, REL
from doxa.ontology.naming import spelling_key
from doxa.reasoning.listing import believed
from doxa.reasoning.presenter import Presenter
from doxa.records import procedures
from doxa.storage.state import UNWRITTEN
from doxa.tenant.names import Asker
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

COMMON_VALUE = "commonValue"
_SOURCE = "aggregate:"
_MUST_AGREE = ("action", "when")


class Vote(NamedTuple):
    key: Term
    """The same for what two tenants spell differently."""
    spelling: PythonValue
    plain: PythonValue
    """It stands in for a spelling that is itself rare."""
    details: frozenset[tuple[str, Any]] = frozenset()
    """Each is an argument of `learn` and its value, and is kept only if it is common too."""


class Common(NamedTuple):
    key: Term
    value: PythonValue
    tenants: int
    details: list[tuple[str, Any]]


Votes = Callable[[Snapshot], Iterable[Vote]]


def counted(voters: Iterable[Access], votes: Votes, at_least: int) -> list[Common]:
    """The commonest first, in an order that says nothing of who holds what."""
    tallies: dict[Term, list[Vote]] = {}
    refusals: list[InputError] = []
    for access in (present := list(filter(_exists, voters))):
        try:
            with Writer(access, "aggregate", source="system") as writer:
                if writer.previous is UNWRITTEN:
                    writer.abandon()  # it has been erased meanwhile
                writer.log([])
                for key, vote in {each.key: each for each in votes(writer)}.items():
                    tallies.setdefault(key, []).append(vote)
        except InputError as error:
            refusals.append(error)
    # A tenant that lacks the relation's prefix has no value of it. If all do, the name is wrong.
    if refusals and len(refusals) == len(present):
        raise refusals[0]
    kept = (tally for _, tally in sorted(tallies.items()) if len(tally) >= at_least)
    return sorted((_common(each, at_least) for each in kept), key=lambda each: -each.tenants)


def _exists(access: Access) -> bool:
    with Snapshot(access) as snapshot:
        return snapshot.head is not UNWRITTEN


def _common(tally: list[Vote], at_least: int) -> Common:
    spellings = Counter(repr(each.spelling) for each in tally)
    usual = max(tally, key=lambda each: (spellings[repr(each.spelling)], repr(each.spelling)))
    details = Counter(detail for each in tally for detail in each.details)
    steps = sorted((e for e in details if e[0] == "steps"), key=lambda e: (details[e], e))
    for lesser in steps[:-1]:
        del details[lesser]
    return Common(
        usual.key,
        usual.spelling if spellings[repr(usual.spelling)] >= at_least else usual.plain,
        len(tally),
        sorted(detail for detail, count in details.items() if count >= at_least),
    )


def values_of(relation: object, snapshot: Snapshot) -> Iterator[Vote]:
    presenter, predicate = snapshot.presenter(), Asker(snapshot).relation(relation)
    for step in believed(presenter.world, None, predicate, None, negated=False):
        for term in presenter.world.identity.aliases(step.value):
            if not is_blank(term):
                yield _vote(presenter, predicate, term)


def _vote(presenter: Presenter, relation: Term, term: Term) -> Vote:
    value = presenter.value(relation, term)
    if isinstance(term, Literal):
        return Vote(term, value, _in_one_spelling(term))
    if term.startswith(ENTITY) and not isinstance(value, IRI):
        return Vote(f" {folded(str(value))}", value, folded(str(value)))
    return Vote(term, value, value)


def _in_one_spelling(term: Literal) -> PythonValue:
    """A time's offset, or a number's trailing zeros, may be one tenant's alone."""
    value = to_python(term)
    if isinstance(value, datetime) and value.tzinfo is not None:
        return value.astimezone(UTC)
    return value.normalize() if isinstance(value, Decimal) else value


def texts_of(kind: ProcedureKind, snapshot: Snapshot) -> Iterator[Vote]:
    for each in procedures.listing(snapshot, kind, None):
        if each.status is Status.CURRENT:
            # Without its action or its occasion, it would say something else.
            details = _details_of(each)
            key = repr((folded(each.text), [e for e in details if e[0] in _MUST_AGREE]))
            yield Vote(key, each.text, folded(each.text), frozenset(details))


def _details_of(procedure: Procedure) -> list[tuple[str, Any]]:
    given = {
        "action": procedure.action,
        "when": tuple(sorted(map(folded, procedure.when))),
        "steps": tuple(procedure.steps),
    }
    cues = {("cues", folded(cue)) for cue in procedure.cues}
    return sorted([*cues, *(each for each in given.items() if each[1])])


def publish_values(layer: Memory, relation: str, found: list[Common]) -> None:
    source = _SOURCE + relation
    layer.define(COMMON_VALUE, label="has the common value")
    wanted = {(source, each.key, repr(each.value)): each for each in found}
    for id, published in _published(layer, relation).items():
        if wanted.pop(published, None) is None:
            layer.forget(id)
    claim = {"subject": relation, "relation": COMMON_VALUE, "source": source}
    layer.remember_all(claim | {"value": _as_given(each)} for each in wanted.values())


def _published(layer: Memory, relation: str) -> dict[str, tuple[str, Term, str]]:
    """By claim, what earlier runs published, however they spelt the relation."""
    with Snapshot(layer._access) as snapshot:
        presenter, predicate = snapshot.presenter(), Asker(snapshot).relation(COMMON_VALUE)
        return {
            claim.id: (claim.source, vote.key, repr(vote.spelling))
            for page in snapshot.db.claims.pages_of([predicate], 0)
            for claim in filter(snapshot.sees, page)
            if claim.source.startswith(_SOURCE)
            and _relation_key(claim.source.removeprefix(_SOURCE)) == _relation_key(relation)
            for vote in [_vote(presenter, predicate, claim.value)]
        }


def _relation_key(relation: str) -> str:
    return spelling_key(relation.strip(" <>").removeprefix("rel:").removeprefix(REL))


def _as_given(common: Common) -> object:
    """Bare text would be taken for a name."""
    is_text = isinstance(common.key, Literal) and isinstance(common.value, str)
    return to_rdflib(common.key) if is_text else common.value


def publish_texts(layer: Memory, kind: ProcedureKind, found: list[Common]) -> None:
    source = _SOURCE + kind
    wanted = {(each.value, *each.details): each for each in found}
    for known in layer.procedures(kind=kind, status=None):
        if known.source == source and wanted.pop((known.text, *_details_of(known)), None) is None:
            layer.forget(known)
    for each in wanted.values():
        cues = [value for name, value in each.details if name == "cues"]
        details: dict[str, Any] = dict(each.details, cues=cues)
        layer.learn(str(each.value), kind=kind, source=source, **details)
