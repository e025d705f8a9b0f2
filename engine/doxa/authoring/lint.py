"""Faults in an ontology file, found without a store."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from doxa.ingest.formats import format_of
from doxa.ingest.rdf_files import SYNTAXES, RdfFile
from doxa.ingest.rdf_parts import Parts, with_imports
from doxa.model.errors import InputError, LoadError
from doxa.model.literals import ILL_FORMED
from doxa.model.reports import Lint, Problem
from doxa.model.terms import Literal, Term, Triple, is_blank
from doxa.model.vocabulary import DOXA, OWL, RDF, RDFS, SH, SKOS, XSD
from doxa.reasoning.coherence import inconsistencies, unsatisfiable
from doxa.schema.documents import shipped, starter
from doxa.schema.graph import Graph
from doxa.schema.ontology import Schema
from doxa.schema.profile import not_enforced
from doxa.tenant.author_shapes import targeted_shapes


def lint(path: Path) -> Lint:
    found = Lint([], [])
    if (syntax := format_of(path)) not in SYNTAXES:
        raise LoadError(f"{path.name} is not an RDF file, so it is not an ontology")

    def warn(reason: str) -> None:
        if (warning := Problem(path.name, reason)) not in found.warnings:
            found.warnings.append(warning)

    base = Schema([starter()])
    files = with_imports(Parts(RdfFile(path, syntax, warn), base), base, warn)
    documents = [parts.document() for parts in files]
    schema, own = Schema([starter(), *reversed(documents)]), Graph(documents[0].triples)
    everything = [quad[:3] for quad in files[0].file.quads()]
    found.errors.extend(_misspelt(everything, schema))
    for axioms in inconsistencies(schema):
        reason = f"the axioms contradict each other: {'; '.join(map(str, axioms))}"
        found.errors.append(Problem(path.name, reason))
    for term, axioms in unsatisfiable(schema, own.subjects()):
        reason = f"it is unsatisfiable: {'; '.join(map(str, axioms))}"
        found.errors.append(Problem(schema.naming.short(term), reason))
    try:
        targeted_shapes(schema)
    except InputError as error:
        found.errors.append(Problem(path.name, str(error)))
    for binding, problem in _against_shapes(own, schema):
        (found.errors if binding else found.warnings).append(problem)
    found.warnings.extend(not_enforced(own, schema, set()))
    return found


def _misspelt(triples: list[Triple], schema: Schema) -> Iterator[Problem]:
    vocabularies = _vocabularies()
    terms = dict.fromkeys(term for triple in triples for term in triple)
    for term in terms:
        if isinstance(term, Literal) and term.startswith(ILL_FORMED):
            datatype = schema.naming.short(term.datatype)
            yield Problem(repr(term.lexical), f"it is not a valid {datatype}")
    for iri in dict.fromkeys(t.datatype if isinstance(t, Literal) else t for t in terms):
        for namespace, known in vocabularies.items():
            if iri.startswith(namespace) and (name := iri[len(namespace) :]) not in known:
                if name and not (namespace == RDF and name[1:].isdigit()):
                    close = get_close_matches(name, known, 1, 0.6)
                    hint = (
                        f"; did you mean {schema.naming.short(namespace + close[0])}?"
                        if close
                        else ""
                    )
                    yield Problem(schema.naming.short(iri), f"there is no such term{hint}")


def _vocabularies() -> dict[Term, list[str]]:
    from rdflib import namespace

    core = {subject for subject, _, _ in shipped("ontologies", "core.ttl")}
    defined = (
        namespace.OWL,
        namespace.RDF,
        namespace.RDFS,
        namespace.SH,
        namespace.SKOS,
        namespace.XSD,
    )
    terms = [*core, *(str(term) for each in defined for term in dir(each))]
    terms += (OWL + name for name in ("real", "rational"))
    return {
        prefix: [term[len(prefix) :] for term in terms if term.startswith(prefix)]
        for prefix in (DOXA, OWL, RDF, RDFS, SH, SKOS, XSD)
    }


def _against_shapes(graph: Graph, schema: Schema) -> Iterator[tuple[bool, Problem]]:
    from doxa.schema.shacl import parse_shapes, rdflib_graph, validate

    data = rdflib_graph(graph.triples)
    for shape in parse_shapes(shipped("shapes", "ontologies.ttl")).values():
        for finding in sorted(validate(shape, data, None), key=lambda each: each.focus):
            if finding.binding or not is_blank(finding.focus):
                place = schema.naming.describe(finding.focus)
                yield finding.binding, Problem(place, finding.message)
