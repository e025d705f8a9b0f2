"""Loads one file in one transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from doxa.ingest import archive, review
from doxa.ingest.formats import format_of
from doxa.ingest.intake import Intake
from doxa.ingest.progress import Report
from doxa.ingest.rdf_files import SYNTAXES, UNSUPPORTED, RdfFile, digest_of
from doxa.ingest.rdf_parts import Parts, with_imports
from doxa.ingest.rows import BadRow, FactRow
from doxa.ingest.tabular import read_csv, read_json_lines
from doxa.model.errors import InputError, LoadError
from doxa.model.reports import Conflict, LoadReport
from doxa.model.rows import ClaimRow
from doxa.model.terms import IRI, Literal, Term, Triple, is_blank, ntriples
from doxa.model.vocabulary import REL, TYPE
from doxa.reasoning.coherence import inconsistencies, unsatisfiable
from doxa.schema.documents import Document
from doxa.schema.graph import Graph
from doxa.schema.profile import not_enforced
from doxa.tenant.drafts import Drafts, Statement, statement
from doxa.tenant.filing import Filing
from doxa.tenant.ontologies import install
from doxa.tenant.resolver import LONGEST_TEXT
from doxa.tenant.writer import Writer


class Options(NamedTuple):
    filing: Filing
    may_restore: bool = False
    format: str | None = None
    day_first: bool | None = None
    user: str | None = None
    progress: Report | None = None


def load(writer: Writer, path: Path, options: Options) -> LoadReport:
    if writer.access.site.backend.owns(path):
        raise LoadError(f"{path} is part of the live store, and cannot be loaded")
    name, old = format_of(path, options.format), writer.setup
    intake, size = Intake(writer, path, options.filing), path.stat().st_size

    def progress(done: int) -> None:
        if options.progress:
            options.progress(done, size)

    if name in SYNTAXES:
        parts = Parts(RdfFile(path, name, intake.warn), writer.setup.schema)
        if parts.is_export and options.may_restore and writer.previous.revision == 0:
            return archive.restore(writer, parts.file)
        if parts.is_export:
            archive.merge(intake, parts.file)
        else:
            _load_rdf(intake, parts, progress)
    else:
        read = read_csv if name == "csv" else read_json_lines
        rows = read(path, day_first=options.day_first, progress=progress, warn=intake.warn)
        _load_table(intake, rows)
    review.enforce_shapes(intake, writer.setup.schema is not old.schema)
    review.find_conflicts(intake, old)
    review.note_undeclared(intake, old)
    intake.report.rejected.sort(key=lambda problem: problem.line or 0)
    return intake.report


def _load_table(intake: Intake, rows: Iterator[FactRow | BadRow]) -> None:
    def draft(drafts: Drafts, row: FactRow | BadRow) -> ClaimRow:
        if isinstance(row, BadRow):
            raise InputError(row.reason)
        filing = intake.filing
        if row.source or row.scope or row.sensitivity:
            filing = filing._replace(
                source=intake.source_for(row.source),
                scope=filing.scope or row.scope,
                sensitivity=row.sensitivity or filing.sensitivity,
            )
        said = statement(filing, row.negated, row.since, row.until, row.said_at)
        return drafts.draft(row.subject, row.relation, row.value, said._replace(line=row.line))

    intake.admit((intake.path, digest_of(intake.path)), rows, draft, lambda row: ("", row.line))


def _load_rdf(intake: Intake, main: Parts, progress: Callable[[int], None]) -> None:
    files = with_imports(main, intake.writer.setup.schema, intake.warn)
    documents = [parts.document() for parts in files]
    for document in reversed(documents):
        _load_axioms(intake, document)
    asserted: set[Term] = set()

    def draft(drafts: Drafts, fact: tuple[Triple, bool]) -> ClaimRow:
        (subject, relation, value), negated = fact
        if UNSUPPORTED in (subject, value):
            raise InputError("triple terms and text directions (RDF 1.2) are not supported")
        if isinstance(value, Literal) and len(value.lexical) > LONGEST_TEXT:
            raise InputError(f"the value is longer than {LONGEST_TEXT:,} characters")
        if relation.startswith(REL):
            relation = drafts.resolver.relation(IRI(relation))
        if relation == TYPE and is_blank(value):
            asserted.add(value)
        claim = drafts.of_terms((subject, relation, value), Statement(intake.filing, negated))
        review.note_ill_formed(intake, claim)
        return claim

    for parts in reversed(files):
        facts = parts.facts(progress if parts is main else None)
        intake.admit((parts.file.path, parts.file.digest), facts, draft, _describe)
    if intake.report.axioms:
        _review_axioms(intake, Graph(t for each in documents for t in each.triples), asserted)


def _describe(fact: tuple[Triple, bool]) -> tuple[str, None]:
    return f"{' '.join(map(ntriples, fact[0])):.300}: ", None


def _load_axioms(intake: Intake, document: Document) -> None:
    writer, source = intake.writer, intake.filing.source
    schema = writer.setup.schema
    brings_prefixes = not document.prefixes.items() <= schema.naming.prefixes.items()
    replaces = any(each.name == document.name for each in schema.documents)
    if writer.setup.trust.of(source) < writer.setup.trust.floor:
        if document.triples:
            intake.reject(
                f"its {len(document.triples)} axioms were not loaded, because the source "
                f"{source!r} is under the trust floor"
            )
    elif document.triples or brings_prefixes or replaces:
        try:
            install(writer, document)
        except InputError as error:
            raise LoadError(f"{intake.path.name}: {error}") from error
        intake.count(axioms=len(document.triples))
        if document.triples:
            intake.report = replace(intake.report, ontology=document.name)


def _review_axioms(intake: Intake, graph: Graph, asserted: set[Term]) -> None:
    schema, report = intake.writer.setup.schema, intake.report
    report.not_enforced.extend(not_enforced(graph, schema, asserted))
    for axioms in inconsistencies(schema):
        reason = f"The axioms contradict each other: {'; '.join(map(str, axioms))}"
        report.conflicts.append(Conflict(intake.path.name, reason, axioms=axioms))
    for term, axioms in unsatisfiable(schema, graph.subjects()):
        name = schema.naming.short(term)
        intake.warn(f"{name} is unsatisfiable: {'; '.join(map(str, axioms))}")
