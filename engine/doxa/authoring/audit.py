"""A second opinion on a tenant: the database's own checks, pyshacl, and owlrl."""

from __future__ import annotations

import re
from collections.abc import Iterator

from doxa.authoring.closure import Closure
from doxa.model import forms
from doxa.model.literals import literal
from doxa.model.reports import Audit, Problem
from doxa.model.terms import Literal, Term, Triple, is_blank
from doxa.model.vocabulary import DOXA, ENTITY, LABEL, OWL, RDF, RDFS, SAME_AS, TYPE
from doxa.ontology.record_shapes import violations
from doxa.ontology.shape_reach import reads_periods
from doxa.reasoning.presenter import Presenter
from doxa.records.author_shapes import is_beyond_closing, targeted_shapes, violation
from doxa.records.periods import periods_matching
from doxa.tenant.beliefs import believed_claims, believed_triples
from doxa.tenant.snapshot import Snapshot

_ENTITY_IRI = re.compile(re.escape(ENTITY) + "[0-9a-f]{16}")
_OWLRL_ERRORS = "http://www.daml.org/"


def audit(snapshot: Snapshot) -> Audit:
    problems = [*_storage(snapshot), *_records(snapshot)]
    visible = snapshot.visibility()
    claims = list(believed_claims(snapshot, snapshot.now, visible))
    closure = Closure(snapshot.setup.schema, (c[2:5] for c in claims if not c.negated))
    engine = {t for t, negated in believed_triples(snapshot, snapshot.now, visible) if not negated}
    presenter, closed = Presenter(snapshot.world(visible=visible)), set(closure.graph.triples)

    def named(text: str) -> str:
        return _ENTITY_IRI.sub(lambda found: presenter.entity(found[0]), text)

    problems += (Problem("owlrl", named(clash)) for clash in dict.fromkeys(closure.clashes))
    schema_terms = {*snapshot.setup.schema.graph.subjects()}
    for wording, triples in (
        (
            "it is denied, and yet follows",
            (c[2:5] for c in claims if c.negated and c[2:5] in closed),
        ),
        ("doxa believes it, and owlrl does not derive it", engine - closed),
        (
            "owlrl derives it, and doxa does not",
            (t for t in closed - engine if _is_instance_fact(t, schema_terms)),
        ),
    ):
        problems += (Problem(presenter.sentence(triple), wording) for triple in sorted(triples))
    incomplete: list[Problem] = []
    for required, problem in _author_shapes(presenter, engine):
        (incomplete if required else problems).append(problem)
    return Audit(problems, incomplete)


def _is_instance_fact(triple: Triple, schema_terms: set[Term]) -> bool:
    """Leaves out what owlrl says of axioms, of literals, and of everything alike."""
    subject, relation, value = triple
    built_in = (RDF, RDFS, OWL, "http://www.w3.org/2001/XMLSchema#", "_:list", _OWLRL_ERRORS)
    if isinstance(subject, Literal) or subject in schema_terms or subject.startswith(built_in):
        return False
    if relation == TYPE:
        return not (is_blank(value) or value.startswith(built_in))
    if relation == SAME_AS:
        return subject != value and value not in schema_terms
    return not (is_blank(relation) or relation.startswith(built_in))


def _storage(snapshot: Snapshot) -> Iterator[Problem]:
    db = snapshot.db
    damage = snapshot.access.context.backend.damage(db.transaction)
    yield from (Problem("storage", fault) for fault in damage)
    for ids, reason in (
        (db.rulings.without_record(), "a ruling names a claim that is not on record"),
        (db.claims.outside_signature(), "a claim's relation is missing from the signature"),
        (db.citations.without_episode(), "it is cited, and is not on record"),
    ):
        yield from (Problem(id, reason) for id in ids)


def _records(snapshot: Snapshot) -> Iterator[Problem]:
    db = snapshot.db
    for form, pages in (
        (forms.CLAIM, snapshot.db.claims.pages()),
        (forms.EPISODE, db.episodes.pages()),
        (forms.NAME, db.names.pages("")),
    ):
        for page in pages:
            for index, found in violations(form, page).items():
                yield from (Problem(str(form.node(page[index])), str(each)) for each in found)


def _author_shapes(presenter: Presenter, believed: set[Triple]) -> Iterator[tuple[bool, Problem]]:
    """Each shape finds its own targets in the whole graph. The flag marks a missing property."""
    if shapes := targeted_shapes(presenter.world.schema):
        from doxa.ontology.shacl import validate
        from doxa.ontology.shacl_data import rdflib_graph

        entities = {term for triple in believed for term in triple if term.startswith(ENTITY)}
        labels = ((each, LABEL, literal(presenter.entity(each))) for each in entities)
        schema = presenter.world.schema
        periods = periods_matching(presenter, None, None, DOXA + "Fact")
        nodes = [node for node, *_ in periods] if reads_periods(schema) else []
        dated = (each for node in nodes for each in periods_matching(presenter, node, None, None))
        data = rdflib_graph([*believed, *labels, *schema.own, *dated])
        for finding in (found for each in shapes for found in validate(each.shape, data, None)):
            if finding.binding and not is_beyond_closing(presenter.world, finding):
                broken = violation(presenter, finding)
                yield finding.missing, Problem(broken.focus, str(broken))
