"""Facts as RDF nodes, with the start, end, status and successor that the API derives for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.model.enums import Status
from doxa.model.literals import from_python, literal, time_literal
from doxa.model.rows import ClaimRow
from doxa.model.terms import Term, Triple
from doxa.model.time import instant_of, moment
from doxa.model.vocabulary import DOXA, RDF, RECORD, TYPE
from doxa.reasoning.listing import on_record
from doxa.reasoning.presenter import Presenter

_NODE = "urn:doxa:fact:"
_FACT = DOXA + "Fact"
_SUBJECT, _RELATION, _VALUE = (RDF + name for name in ("subject", "predicate", "object"))
_ONCE_BELIEVED = (Status.CURRENT, Status.SCHEDULED, Status.SUPERSEDED, Status.ENDED)


def period_triples(
    presenter: Presenter, claims: Iterable[ClaimRow], for_shapes: bool = False
) -> Iterator[Triple]:
    """A node for each stretch of time of each fact. Shapes see only those that ever hold."""
    stretches: dict[str, int] = {}
    for run, standing in on_record(presenter, claims):
        fact = presenter.stated(run, standing)
        number = stretches[fact.id] = stretches.get(fact.id, 0) + 1
        if for_shapes and (fact.negated or fact.status not in _ONCE_BELIEVED):
            continue
        node = _NODE + fact.id + f"-{number}" * (number > 1)
        yield node, TYPE, _FACT
        yield from zip([node] * 3, (_SUBJECT, _RELATION, _VALUE), fact._terms, strict=True)
        yield node, DOXA + "status", literal(fact.status)
        yield from ((node, DOXA + "claim", RECORD + claim.id) for claim in fact.claims)
        for name, edge in (("since", fact.since), ("until", fact.until)):
            if edge is not None:
                # Oxigraph orders only times of one type, while shapes compare across grains.
                yield (
                    node,
                    DOXA + name,
                    time_literal(edge if for_shapes else moment(instant_of(edge))),
                )
                yield node, f"{DOXA}{name}Precision", literal(edge.precision)
        if fact.negated:
            yield node, DOXA + "negated", from_python(True)
        if fact.superseded_by:
            yield node, DOXA + "supersededBy", _NODE + fact.superseded_by


def periods_matching(
    presenter: Presenter, subject: Term | None, relation: Term | None, value: Term | None
) -> Iterator[Triple]:
    """For a shape's look-up."""
    finder, pattern = presenter.world.finder, (subject, relation, value)
    relations = sorted(finder.program.claimed)
    claims: Iterable[ClaimRow] = ()
    if subject is not None and subject.startswith(_NODE):
        claims = filter(None, [finder.ledger.claim(subject.removeprefix(_NODE).partition("-")[0])])
    elif subject is None and value is not None and relation in (_SUBJECT, _VALUE):
        claims = finder.ledger.mentions(value)
    elif subject is None and (relation == _RELATION or value == _FACT or _is_own(relation)):
        named = [value] if relation == _RELATION and value else relations
        claims = (claim for each in named for claim in finder.find(each, None, None))
    on_time = (claim for claim in claims if claim.revision <= finder.authority.revision)
    for triple in period_triples(presenter, on_time, for_shapes=True):
        if all(asked in (None, term) for asked, term in zip(pattern, triple, strict=True)):
            yield triple


def _is_own(relation: Term | None) -> bool:
    return relation is not None and (relation.startswith(DOXA) or relation in (_SUBJECT, _VALUE))
