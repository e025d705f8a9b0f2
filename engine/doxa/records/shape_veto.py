"""The verdict on a claim that `remember` would refuse for breaking a shape."""

from __future__ import annotations

from doxa.model.enums import Reason, Verdict
from doxa.model.records import Axiom, Check, Proof
from doxa.model.terms import Triple
from doxa.model.time import Instant
from doxa.model.vocabulary import SH, TYPE
from doxa.ontology.shape_reach import may_bear_on_shapes, relations_read
from doxa.reasoning.listing import believed
from doxa.reasoning.presenter import Presenter, parts_of
from doxa.records.author_shapes import new_findings, refuses, targeted_shapes, violation
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.supposition import Supposition

_MOST_CITED = 10


def shape_veto(snapshot: Snapshot, triple: Triple, at: Instant, scope: str | None) -> Check | None:
    """It is judged as a write is, though only by the facts that the caller may see."""
    schema = snapshot.setup.schema
    if not (targeted_shapes(schema) and may_bear_on_shapes(schema, triple[1])):
        return None
    seen, supposed = snapshot.visibility(scope), Supposition(snapshot, triple, at)
    before = snapshot.world(at, seen)
    refused = new_findings(before, supposed.world(at, seen), [supposed.claim], refuses)
    if not refused:
        return None
    presenter, finding = Presenter(before), refused[0]
    steps = [
        step
        for node in dict.fromkeys((finding.focus, triple[0]))
        for relation in relations_read(schema, finding.shape)
        for step in believed(before, node, relation, None, negated=False)
    ]
    broken = Axiom(str(violation(presenter, finding)), (finding.shape, TYPE, SH + "Shape"))
    premises = tuple(map(presenter.proof, steps[:_MOST_CITED]))
    proof = Proof(presenter.sentence(triple, True), None, broken, premises)
    return Check(Verdict.CONTRADICTION, Reason.SHAPE, proof, *parts_of(proof))
