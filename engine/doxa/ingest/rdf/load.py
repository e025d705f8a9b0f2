"""Loads an RDF file and its imports: axioms and shapes as documents, and the rest as claims."""

from __future__ import annotations

from dataclasses import replace

from doxa.ingest.intake import Intake
from doxa.ingest.notices import Advance
from doxa.ingest.rdf.files import UNSUPPORTED, RdfFile
from doxa.ingest.rdf.parts import Known, Parts, Stated, with_imports
from doxa.model.errors import InputError, LoadError
from doxa.model.literals import ILL_FORMED
from doxa.model.rdf import triple_to_rdflib
from doxa.model.reports import Conflict
from doxa.model.rows import ClaimRow
from doxa.model.terms import IRI, Literal, Term, Triple, is_blank, ntriples
from doxa.model.vocabulary import DOXA, LABEL, NOTHING, OWL, RDFS, REL, THING, TYPE
from doxa.ontology.documents import Document
from doxa.ontology.graph import Graph
from doxa.ontology.profile import not_enforced
from doxa.ontology.schema import Schema
from doxa.ontology.spelling import misspelt
from doxa.ontology.written_rules.compiler import rules_in
from doxa.reasoning.closure.coherence import inconsistencies, unsatisfiable
from doxa.reasoning.presenter import Presenter
from doxa.records.drafts import Details, Drafts
from doxa.records.ontologies import install
from doxa.tenant.names import LONGEST_TEXT

_LOGIC = (
    TYPE,
    OWL,
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(DOXA + name for name in ("timeless", "merges", "refinesAlong", "opposite")),
)
# In a larger ontology, the search for terms that nothing can satisfy is left to `lint`.
_MOST_TRIED = 500


class RdfLoad:
    """Making one reads the file through, and stores nothing."""

    def __init__(self, intake: Intake, syntax: str) -> None:
        self._intake = intake
        setup = intake.writer.setup
        in_use = (usage.cls or usage.relation for usage in setup.program.signature)
        self._known = Known(setup.schema, in_use)
        self._unnamed_classes: set[Term] = set()
        self.main = Parts(RdfFile(intake.path, syntax, intake.warn), self._known)

    def run(self, progress: Advance) -> None:
        intake, old = self._intake, self._intake.writer.setup.schema
        if self.main.is_empty:
            why = ": JSON-LD drops the keys that its @context does not map"
            intake.warn("it holds no statements" + why * (self.main.file.syntax == "jsonld"))
            return
        in_force = (document.name for document in old.documents)
        files = with_imports(self.main, self._known, in_force, intake.warn)
        documents = [parts.document() for parts in files]
        for document in reversed(documents):
            self._install(document)
        for parts in reversed(files):
            facts = parts.facts(progress if parts is self.main else None)
            intake.admit((parts.file.path, parts.file.digest), facts, self._draft, _describe)
        if intake.totals.axioms:
            self._review(Graph(triple for each in documents for triple in each.triples))
            self._note_overridden(old, {document.name for document in documents})

    def _install(self, document: Document) -> None:
        intake, writer = self._intake, self._intake.writer
        schema = writer.setup.schema
        brings_prefixes = not document.prefixes.items() <= schema.naming.prefixes.items()
        replaces = any(each.name == document.name for each in schema.documents)
        if (why := self._lacks_authority(document)) is not None:
            if document.triples:
                count = len(document.triples)
                intake.reject(f"its axioms ({count}) were not loaded, because the source {why}")
        elif document.triples or brings_prefixes or replaces:
            try:
                install(writer, document)
            except InputError as error:
                raise LoadError(f"{intake.path.name}: {error}") from error
            intake.count(axioms=len(document.triples))
            if document.triples:
                intake.totals = replace(intake.totals, ontology=document.name)

    def _lacks_authority(self, document: Document) -> str | None:
        """Axioms reweigh everyone's claims, so a lesser source may only add terms of its own."""
        setup, source = self._intake.writer.setup, self._intake.write_options.source
        if not setup.trust.credible(source):
            return f"{source!r} is under the trust floor"
        if setup.trust.of(source) >= setup.trust.of("user"):
            return None
        schema = setup.schema
        if any(each.digest == document.digest for each in schema.documents):
            return None
        if any(each.name == document.name for each in schema.documents):
            return f"{source!r} has less authority than the user, and cannot replace an ontology"
        if rules_in(document.triples):
            return f"{source!r} has less authority than the user, and cannot add rules"
        classes = schema.classes.keys() - {THING, NOTHING}
        relations = {*schema.properties, *setup.program.claimed} - {TYPE, LABEL}
        for subject, _, value in document.triples:
            if taken := {subject, value} & relations or {subject} & classes:
                name = schema.naming.short(min(taken))
                return f"{source!r} has less authority than the user, and cannot change {name}"
        return None

    def _draft(self, drafts: Drafts, fact: Stated) -> ClaimRow:
        (subject, relation, value), negated, graph = fact
        if UNSUPPORTED in (subject, value):
            raise InputError("triple terms and text directions (RDF 1.2) are not supported")
        if isinstance(value, Literal) and len(value.lexical) > LONGEST_TEXT:
            raise InputError(f"the value is longer than {LONGEST_TEXT:,} characters")
        if relation.startswith(REL):
            relation = drafts.resolver.relation(IRI(relation))
        if relation == TYPE and value.startswith(REL):
            value = drafts.resolver.cls(IRI(value))
        if relation == TYPE and is_blank(value):
            self._unnamed_classes.add(value)
        self._note_ill_formed((subject, relation, value))
        return drafts.of_terms(
            (subject, relation, value), Details(self._intake.write_options, negated, graph=graph)
        )

    def _note_ill_formed(self, triple: Triple) -> None:
        if isinstance(value := triple[2], Literal) and value.startswith(ILL_FORMED):
            presenter = Presenter(self._intake.writer.world())
            datatype = presenter.words(value.datatype)
            reason = f"{presenter.sentence(triple):.300}: the value is not a valid {datatype}"
            self._intake.conflicts.append(Conflict(self._intake.place(None), reason))

    def _review(self, graph: Graph) -> None:
        intake = self._intake
        schema = intake.writer.setup.schema
        intake.not_enforced.extend(not_enforced(graph, schema, self._unnamed_classes))
        for triple in graph.triples:
            self._note_ill_formed(triple)
        clashes = list(inconsistencies(schema))
        own = set(map(triple_to_rdflib, graph.triples if clashes else ()))
        for axioms in clashes:
            if any(axiom.triple in own for axiom in axioms):
                reason = f"The axioms contradict each other: {'; '.join(map(str, axioms))}"
                intake.conflicts.append(Conflict(intake.path.name, reason, axioms=axioms))
        terms = [
            each for each in graph.subjects() if each in schema.classes or each in schema.properties
        ]
        for term, axioms in unsatisfiable(schema, terms) if len(terms) <= _MOST_TRIED else ():
            name = schema.naming.short(term)
            intake.warn(f"{name} is unsatisfiable: {'; '.join(map(str, axioms))}")
        for problem in misspelt(graph.triples, schema.naming):
            intake.warn(str(problem))

    def _note_overridden(self, old: Schema, names: set[str]) -> None:
        """An editor declares every relation that a file uses, which is easy to overlook."""
        schema = self._intake.writer.setup.schema
        others = {t for each in old.documents if each.name not in names for t in each.triples}
        kept, name = set(schema.graph.triples), schema.naming.describe
        lost: dict[Term, list[str]] = {}
        for triple in old.graph.triples:
            if triple not in kept and triple in others and triple[1].startswith(_LOGIC):
                lost.setdefault(triple[0], []).append(f"{name(triple[1])} {name(triple[2])}")
        for term, axioms in lost.items():
            self._intake.warn(f"{name(term)} is declared anew, and has lost: {'; '.join(axioms)}")


def _describe(fact: Stated) -> tuple[str, None]:
    return f"{' '.join(map(ntriples, fact[0])):.300}: ", None
