"""The quads that SPARQL sees, as N-Quads lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.model.forms import CLAIM, EPISODE, PROCEDURE, RULING
from doxa.model.literals import literal
from doxa.model.terms import Term, Triple, ntriples
from doxa.model.vocabulary import ENTITY, GRAPH, LABEL, RECORD
from doxa.ontology.documents import shipped
from doxa.ontology.hierarchy import entailed_axioms
from doxa.ontology.schema import Schema
from doxa.records.rulings import as_seen
from doxa.tenant.beliefs import Belief
from doxa.tenant.snapshot import Snapshot

CLAIMS = GRAPH + "claims"
FACTS = GRAPH + "facts"
VOCABULARY = GRAPH + "vocabulary"


def line(triple: Triple, graph: Term | None = None) -> str:
    subject, relation, value = triple
    named = f"{ntriples(graph)} " if graph else ""
    return f"{ntriples(subject)} <{relation}> {ntriples(value)} {named}."


def default_graph(snapshot: Snapshot, beliefs: Iterable[Belief]) -> Iterator[Triple]:
    yield from axioms(snapshot.setup.schema)
    entities = set()
    for triple, negated in beliefs:
        entities.add(triple[0])
        entities.add(triple[2])
        if not negated:
            yield triple
    for _, iri, label in snapshot.db.names.stream():
        if iri in entities:
            yield iri, LABEL, literal(label)


def axioms(schema: Schema) -> list[Triple]:
    return [*schema.own, *entailed_axioms(schema.own_graph)]


def labels(snapshot: Snapshot, terms: Iterable[Term]) -> Iterator[Triple]:
    named = {term for term in terms if term.startswith(ENTITY)}
    for row in snapshot.db.names.among("iri", named):
        yield row.iri, LABEL, literal(row.label)


def vocabulary(schema: Schema) -> Iterator[str]:
    own = set(schema.own)
    starter = (triple for triple in schema.graph.triples if triple not in own)
    return (line(triple, VOCABULARY) for triple in (*shipped("ontologies", "core.ttl"), *starter))


def records(
    snapshot: Snapshot, scope: str | None, after_seq: int, after_revision: int
) -> Iterator[str]:
    """The claims, rulings, episodes and procedures that were recorded after a point."""
    visible, revision = snapshot.visibility(scope), snapshot.head.revision
    for page in snapshot.db.claims.pages(after_seq):
        seen = [claim for claim in page if claim.revision <= revision and visible(claim)]
        for claim in seen:
            yield from (line(triple, CLAIMS) for triple in CLAIM.triples(RECORD + claim.id, claim))
        terms = (term for claim in seen for term in (claim.subject, claim.value))
        yield from (line(triple, CLAIMS) for triple in labels(snapshot, terms))
    for ruling in snapshot.db.rulings.made_between(after_revision, revision):
        if (ruled := snapshot.db.claims.claim(ruling.claim)) and visible(ruled):
            node = f"{RECORD}{ruling.claim}-{ruling.revision}-{ruling.start or 0}"
            yield from (
                line(triple, CLAIMS) for triple in RULING.triples(node, as_seen(snapshot, ruling))
            )
    for table, form in ((snapshot.db.episodes, EPISODE), (snapshot.db.procedures, PROCEDURE)):
        graph = GRAPH + table.table
        for row in table.scan(after_seq):
            if row.revision <= revision and visible(row):
                yield from (line(triple, graph) for triple in form.triples(RECORD + row.id, row))
