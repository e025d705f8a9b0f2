"""The same work done by the bare parts, and by rdflib with owlrl."""

import sqlite3
from pathlib import Path
from urllib.parse import quote

import owlrl
import pyoxigraph
import pyshacl
import rdflib

from speed import facts

REL = "urn:doxa:rel#"
ROOT = Path(__file__).parents[2]

_CLAIM = """
@prefix doxa: <urn:doxa:core#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
<urn:x:claim> a doxa:Claim ;
    rdf:subject <urn:x:a> ; rdf:predicate <urn:x:b> ; rdf:object <urn:x:c> ;
    doxa:source "user" ; doxa:since "2024-01-01T00:00:00Z"^^xsd:dateTime .
"""


class BareSqlite:
    """One table with one index, as durable as doxa's."""

    def __init__(self, path: Path, size: int) -> None:
        self._db = db = sqlite3.connect(path)
        db.execute("PRAGMA journal_mode=WAL")
        db.execute("PRAGMA synchronous=FULL")
        db.execute("CREATE TABLE facts (subject, relation, value, since)")
        db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?)", facts.rows(size))
        db.execute("CREATE INDEX by_slot ON facts (subject, relation)")
        db.commit()

    def look_up(self, row: facts.Row) -> None:
        sql = "SELECT value FROM facts WHERE subject = ? AND relation = ?"
        self._db.execute(sql, row[:2]).fetchall()

    def commit(self, row: facts.Row) -> None:
        self._db.execute("INSERT INTO facts VALUES (?, ?, ?, ?)", row)
        self._db.commit()


class BareShacl:
    """One claim through `pyshacl.validate`, with the shapes graph parsed once."""

    def __init__(self) -> None:
        self._shapes = rdflib.Graph().parse(ROOT / "shapes" / "records.ttl")
        claim_shape = rdflib.URIRef("urn:doxa:core#ClaimShape")
        self._only = [claim_shape]
        self._claim = rdflib.Graph().parse(data=_CLAIM, format="turtle")

    def validate(self, _: object) -> None:
        conforms, *_ = pyshacl.validate(
            self._claim, shacl_graph=self._shapes, use_shapes=self._only
        )
        assert conforms


def believed_triples(size: int) -> str:
    """What doxa's default graph holds, as N-Triples."""
    lines, names = [], set()
    for row in facts.rows(size):
        if row.since != "2015":
            names.update((row.subject, row.value))
            lines.append(f"{_iri(row.subject)} <{REL}{row.relation}> {_iri(row.value)} .")
    lines += (f'{_iri(name)} <{rdflib.RDFS.label}> "{name}" .' for name in names)
    return "\n".join(lines)


def oxigraph(triples: str) -> pyoxigraph.Store:
    store = pyoxigraph.Store()
    store.load(triples, pyoxigraph.RdfFormat.N_TRIPLES)
    return store


def rdflib_graph(triples: str) -> rdflib.Graph:
    return rdflib.Graph().parse(data=triples, format="nt")


def close_with_owlrl(graph: rdflib.Graph) -> None:
    """What it takes to check one claim by closing the graph again. Labels are left out."""
    closing = rdflib.Graph()
    closing += (triple for triple in graph if triple[1] != rdflib.RDFS.label)
    for relation in ("worksAt", "livesIn"):
        closing.add((rdflib.URIRef(REL + relation), rdflib.RDF.type, rdflib.OWL.FunctionalProperty))
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(closing)


def _iri(name: str) -> str:
    return f"<urn:x:{quote(name)}>"
