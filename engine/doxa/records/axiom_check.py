"""The verdict on a claim about classes or relations, which the ontology itself may state."""

from __future__ import annotations

from functools import lru_cache

from doxa.model.enums import Reason, Verdict
from doxa.model.records import Axiom, Check, Proof
from doxa.model.terms import Term, Triple
from doxa.model.vocabulary import OWL, RDFS
from doxa.ontology.hierarchy import entailed_axioms
from doxa.ontology.schema import Schema
from doxa.tenant.names import Resolver

_ENDS_ARE_CLASSES = {
    **dict.fromkeys((RDFS + "subClassOf", OWL + "equivalentClass"), (True, True)),
    **dict.fromkeys((OWL + "disjointWith", OWL + "complementOf"), (True, True)),
    **dict.fromkeys((RDFS + "subPropertyOf", OWL + "equivalentProperty"), (False, False)),
    **dict.fromkeys((OWL + "inverseOf", OWL + "propertyDisjointWith"), (False, False)),
    **dict.fromkeys((RDFS + "domain", RDFS + "range"), (False, True)),
}


def axiom_check(
    schema: Schema, resolver: Resolver, relation: Term, ends: tuple[object, ...], negated: bool
) -> Check | None:
    if relation not in _ENDS_ARE_CLASSES:
        return None
    subject, value = (
        resolver.cls(end) if is_class else resolver.relation(end)
        for end, is_class in zip(ends, _ENDS_ARE_CLASSES[relation], strict=True)
    )
    if (triple := (subject, relation, value)) not in _axioms(schema):
        return None
    axiom = Axiom(" ".join(map(schema.naming.describe, triple)), triple)
    stated = value in schema.graph.values(subject, relation)
    proof = Proof(f"The ontology {'says' if stated else 'entails'} that {axiom}")
    if negated:
        return Check(Verdict.CONTRADICTION, Reason.NEGATION, proof, (), [axiom])
    reason = Reason.STATED if stated else Reason.ENTAILED
    return Check(Verdict.CONSISTENT, reason, proof, (), [axiom])


@lru_cache(maxsize=8)
def _axioms(schema: Schema) -> frozenset[Triple]:
    return frozenset((*schema.graph.triples, *entailed_axioms(schema.graph)))
