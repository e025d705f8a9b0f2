"""Writes a whole tenant as RDF: its beliefs in the default graph, and its records beside them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from doxa.ingest.rdf.files import SYNTAXES, Quad
from doxa.ingest.rdf.parts import EXPORT
from doxa.model import forms
from doxa.model.errors import InputError
from doxa.model.literals import from_python, literal
from doxa.model.reports import ExportReport
from doxa.model.rows import SLEEP_CURSORS, SettingRow
from doxa.model.terms import Literal, Term, is_blank
from doxa.model.vocabulary import DOXA, ENTITY, GRAPH, PREFIXES, RECORD, STRING, TYPE
from doxa.ontology.documents import Document
from doxa.records.rulings import as_seen
from doxa.sparql.graphs import default_graph
from doxa.storage.table import Table
from doxa.storage.tables import Tables
from doxa.tenant.beliefs import believed_claims, believed_triples
from doxa.tenant.snapshot import Snapshot
from doxa.transfer.files import replacing

VERSION = 1
"""Apart from the store's, as most migrations leave an export as it is."""

RECORDS = GRAPH + "records"
FORMAT = DOXA + "format"
PREFIX_MAP = DOXA + "prefixes"


_BY_SUFFIX = {
    ".trig": "trig",
    ".nq": "nquads",
    ".nquads": "nquads",
    ".jsonld": "jsonld",
    ".ttl": "turtle",
}


def export(snapshot: Snapshot, path: Path | BinaryIO, syntax: str | None) -> ExportReport:
    name = PurePath(path if isinstance(path, Path) else str(getattr(path, "name", "a stream")))
    syntax = syntax or (_BY_SUFFIX | {".json": "jsonld"}).get(name.suffix.lower())
    if syntax not in _BY_SUFFIX.values():
        raise InputError(
            "An export is TriG, N-Quads or JSON-LD, or Turtle for the beliefs alone. Name the file "
            f".trig, .nq, .jsonld or .ttl, not {name.name!r}, or pass format=."
        )
    if syntax == "turtle":
        return _export_beliefs(snapshot, path)
    contents = _Contents(snapshot)
    with replacing(path, snapshot.access.context.backend) as stream:
        _write(stream, str(syntax), contents.quads())
    return ExportReport(contents.records, contents.withheld)


def _export_beliefs(snapshot: Snapshot, path: Path | BinaryIO) -> ExportReport:
    """Turtle has no named graphs, and so no place for the records."""
    seen = snapshot.visibility()
    triples = default_graph(snapshot, believed_triples(snapshot, snapshot.now, seen))
    with replacing(path, snapshot.access.context.backend) as stream:
        _write(stream, "turtle", ((*triple, None) for triple in sorted(dict.fromkeys(triples))))
    hidden = (
        n for relation, level, n in snapshot.db.claims.counts() if not seen.clears(relation, level)
    )
    return ExportReport(sum(1 for _ in believed_claims(snapshot, snapshot.now, seen)), sum(hidden))


def beside_records(db: Tables) -> dict[forms.Form, Table[Any]]:
    return {
        forms.ACTIVITY: db.activity,
        forms.OWNER: db.owners,
        forms.FEEDBACK: db.feedback,
        forms.CUE: db.cues,
        forms.LINK: db.links,
        forms.MARK: db.marks,
        forms.CLOSED_SCOPE: db.closed_scopes,
    }


class _Contents:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._hidden: set[str] = set()
        self._hidden_seqs: set[int] = set()
        self.records = 0

    @property
    def withheld(self) -> int:
        return len(self._hidden)

    def quads(self) -> Iterator[Quad]:
        snapshot = self._snapshot
        yield RECORDS, TYPE, EXPORT, RECORDS
        for form, rows in self._rows():
            for number, row in enumerate(rows):
                node = form.node(row) or f"{RECORD}{form.cls[len(DOXA) :].lower()}-{number}"
                yield from ((*triple, RECORDS) for triple in form.triples(node, row, whole=True))
                if form is forms.DOCUMENT:
                    document = Document.decode(row.name, row.kind, row.content)
                    yield node, PREFIX_MAP, literal(json.dumps(document.prefixes)), RECORDS
                    yield from ((*triple, node) for triple in document.triples)
        # After the records, so that a file which was cut short lacks it.
        yield RECORDS, FORMAT, from_python(VERSION), RECORDS
        for triple in default_graph(
            snapshot, believed_triples(snapshot, snapshot.now, snapshot.visibility())
        ):
            yield *triple, None

    def _rows(self) -> Iterator[tuple[forms.Form, Iterable[Any]]]:
        db, named = self._snapshot.db, set[Term]()
        yield forms.CHANGE, db.changes.scan(-1)
        yield forms.DOCUMENT, sorted(db.documents.all(), key=attrgetter("added", "name"))
        yield forms.RATING, db.ratings.through(self._snapshot.head.revision)
        yield forms.LOAD, sorted(db.loads.all())
        yield forms.EPISODE, self._cleared(db.episodes.scan(), "caused_by")
        yield forms.PROCEDURE, self._cleared(db.procedures.scan(), "evidence")
        yield forms.DIGEST, self._cleared(db.digests.scan(), "evidence")
        yield forms.CLAIM, self._claims(named)
        for form, table in beside_records(db).items():
            beside = sorted(table.all(), key=repr)
            yield (
                form,
                (row for row in beside if getattr(row, "seq", None) not in self._hidden_seqs),
            )
        cursors = (SettingRow(name, db.settings.get(name) or "0") for name in SLEEP_CURSORS)
        yield forms.PROGRESS, cursors
        rulings = db.rulings.in_order()
        yield (
            forms.RULING,
            (as_seen(self._snapshot, each) for each in rulings if each.claim not in self._hidden),
        )
        acted = {each.actor for each in rulings if each.claim not in self._hidden}
        yield forms.ACTOR, (row for row in sorted(db.actors.all()) if row.id in acted)
        yield forms.NAME, (row for row in db.names.scan("") if row.iri in named)

    def _cleared(self, rows: Iterable[Any], links: str) -> Iterator[Any]:
        for row in rows:
            if self._snapshot.sees(row):
                yield self._counted(row, links)
            else:
                self._hide(row)

    def _claims(self, named: set[Term]) -> Iterator[Any]:
        visible = self._snapshot.visibility()
        for claim in self._snapshot.db.claims.scan():
            if visible(claim):
                named.update(term for term in claim[2:5] if term.startswith(ENTITY))
                yield self._counted(claim, "evidence")
            else:
                self._hide(claim)

    def _hide(self, row: Any) -> None:
        self._hidden.add(row.id)
        self._hidden_seqs.add(row.seq)

    def _counted(self, row: Any, links: str) -> Any:
        self.records += 1
        kept = tuple(id for id in getattr(row, links) if id not in self._hidden)
        if getattr(row, "replaces", None) in self._hidden:
            row = row._replace(replaces=None)
        return row._replace(**{links: kept})


def _write(stream: BinaryIO, syntax: str, quads: Iterable[Quad]) -> None:
    import pyoxigraph as ox

    def node(term: Term | None) -> Any:
        if term is None:
            return ox.DefaultGraph()
        if not isinstance(term, Literal):
            return ox.BlankNode(term[2:]) if is_blank(term) else ox.NamedNode(term)
        if term.datatype[0] == "@":
            return ox.Literal(term.lexical, language=term.datatype[1:])
        datatype = None if term.datatype == STRING else ox.NamedNode(term.datatype)
        return ox.Literal(term.lexical, datatype=datatype)

    prefixes = (
        {**PREFIXES, "entity": ENTITY, "record": RECORD} if syntax in ("trig", "turtle") else None
    )
    statements = (ox.Quad(*map(node, quad)) for quad in quads)
    ox.serialize(statements, stream, getattr(ox.RdfFormat, SYNTAXES[syntax]), prefixes=prefixes)
