"""Faults in an ontology file, found without a store."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.ingest.content import (
    File,
    unpacked,
)
from doxa.ingest.formats import format_of
from doxa.ingest.rdf.files import SYNTAXES, RdfFile
from doxa.ingest.rdf.parts import Known, Parts, with_imports
from doxa.model.errors import InputError, LoadError
from doxa.model.literals import ILL_FORMED
from doxa.model.reports import Lint, Problem
from doxa.model.terms import Literal, Triple, is_blank
from doxa.ontology.documents import shipped, starter
from doxa.ontology.graph import Graph
from doxa.ontology.profile import not_enforced
from doxa.ontology.schema import Schema
from doxa.ontology.spelling import misspelt
from doxa.reasoning.closure.coherence import inconsistencies, unsatisfiable
from doxa.records.author_shapes import targeted_shapes


def lint(path: File) -> Lint:
    errors, warnings = list[Problem](), list[Problem]()
    path = unpacked(path)
    if (syntax := format_of(path)) not in SYNTAXES:
        raise LoadError(f"{path.name} is not an RDF file, so it is not an ontology")

    def warn(reason: str) -> None:
        if (warning := Problem(path.name, reason)) not in warnings:
            warnings.append(warning)

    known = Known(Schema([starter()]))
    if (main := Parts(RdfFile(path, syntax, warn), known)).is_export:
        raise LoadError(f"{path.name} is an export, not an ontology")
    documents = [parts.document() for parts in with_imports(main, known, [starter().name], warn)]
    schema, own = Schema([starter(), *reversed(documents)]), Graph(documents[0].triples)
    if not own.triples:
        warn("it holds no axioms or shapes")
    everything = [quad[:3] for quad in main.file.quads()]
    errors.extend(misspelt(everything, schema.naming))
    errors.extend(_ill_formed(everything, schema))
    for axioms in inconsistencies(schema):
        reason = f"the axioms contradict each other: {'; '.join(map(str, axioms))}"
        errors.append(Problem(path.name, reason))
    for term, axioms in unsatisfiable(schema, own.subjects()):
        reason = f"it is unsatisfiable: {'; '.join(map(str, axioms))}"
        errors.append(Problem(schema.naming.short(term), reason))
    try:
        targeted_shapes(schema)
    except InputError as error:
        errors.append(Problem(path.name, str(error)))
    for binding, problem in _against_shapes(own, schema):
        (errors if binding else warnings).append(problem)
    warnings.extend(not_enforced(own, schema, set()))
    return Lint(errors, warnings)


def _ill_formed(triples: list[Triple], schema: Schema) -> Iterator[Problem]:
    for value in dict.fromkeys(value for _, _, value in triples):
        if isinstance(value, Literal) and value.startswith(ILL_FORMED):
            datatype = schema.naming.short(value.datatype)
            yield Problem(f"{value.lexical!r:.80}", f"it is not a valid {datatype}")


def _against_shapes(graph: Graph, schema: Schema) -> Iterator[tuple[bool, Problem]]:
    from doxa.ontology.shacl import parse_shapes, validate
    from doxa.ontology.shacl_data import rdflib_graph

    data = rdflib_graph(graph.triples)
    for shape in parse_shapes(shipped("shapes", "ontologies.ttl")).values():
        for finding in sorted(validate(shape, data, None), key=lambda each: each.focus):
            if finding.binding or not is_blank(finding.focus):
                place = schema.naming.describe(finding.focus)
                yield finding.binding, Problem(place, finding.message)
