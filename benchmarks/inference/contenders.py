"""What each reasoner makes of a graph. Each function is run in a process of its own."""

import json
import random
import statistics
import tempfile
from functools import partial
from pathlib import Path

import rdflib
from rdflib import OWL, RDF, RDFS, XSD, URIRef

import doxa
from speed.timing import once, peak_megabytes, side_by_side

_BUILT_IN = tuple(map(str, (OWL, RDF, RDFS, XSD)))
_META = {OWL.Class, RDFS.Class, OWL.Ontology, RDF.Property, RDFS.Datatype}
_EVERYTHING = "SELECT ?s ?p ?o { ?s ?p ?o }"
_ANYTHING = "SELECT * { ?s ?p ?o } LIMIT 1"
_PLAIN_FACTS = 300


def parsed(files: list[Path]) -> rdflib.Graph:
    graph = rdflib.Graph()
    for file in files:
        graph.parse(file)
    return graph


def instance_triples(triples, stated: rdflib.Graph) -> set:
    """Those between named individuals, or of one and a named class, that the files do not state."""
    terms = {
        s for s, kind in stated[: RDF.type :] if kind in _META or str(kind).endswith("Property")
    }
    terms |= {end for pair in stated[: RDFS.subClassOf :] for end in pair}

    def is_own(term) -> bool:
        return isinstance(term, URIRef) and not str(term).startswith(_BUILT_IN)

    def counts(subject, relation, value) -> bool:
        if not (is_own(subject) and is_own(value)) or subject in terms:
            return False
        return (
            relation == RDF.type
            or is_own(relation)
            or (relation == OWL.sameAs and subject != value)
        )

    return {tuple(each) for each in triples if counts(*each) and tuple(each) not in stated}


def with_reasonable(files: list[Path]) -> dict:
    """It reads Turtle itself, and anything else through rdflib."""
    import reasonable

    reasoner, closed = reasonable.PyReasoner(), []

    def run() -> None:
        for file in files:
            if file.suffix == ".ttl":
                reasoner.load_file(str(file))
            else:
                reasoner.from_graph(parsed([file]))
        closed.extend(reasoner.reason())

    return {"seconds": once(run), "entailed": instance_triples(closed, parsed(files))}


def with_owlrl(files: list[Path]) -> dict:
    import owlrl

    graph = parsed(files)
    seconds = once(lambda: owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph))
    return {"seconds": seconds, "entailed": instance_triples(graph, parsed(files))}


def _load(memory: doxa.Memory, files: list[Path]) -> dict:
    stored = []
    loading = once(lambda: stored.extend(memory.load(file).stored for file in files))
    seconds = loading + once(lambda: list(memory.query(_ANYTHING, timeout=600)))
    return {"seconds": seconds, "rate": sum(stored) / loading, "memory": peak_megabytes()}


def loading_only(files: list[Path]) -> dict:
    with tempfile.TemporaryDirectory() as folder, doxa.open(folder, embedder=None) as store:
        return _load(store.memory("graph"), files)


def with_doxa(files: list[Path], queries: Path | None) -> dict:
    with tempfile.TemporaryDirectory() as folder, doxa.open(folder, embedder=None) as store:
        found = _load(memory := store.memory("graph"), files)
        stated = parsed(files)
        found["entailed"] = instance_triples(memory.query(_EVERYTHING, timeout=600), stated)
        if queries:
            asked = json.loads(queries.read_text(encoding="utf-8"))
            exact = (len(list(memory.query(each["query"]))) == each["rows"] for each in asked)
            found["exact"] = f"{sum(exact)} of {len(asked)}"
        facts = sorted(instance_triples(stated, _terms_of(stated)))
        return found | _warm(memory, store.memory("plain"), sorted(found["entailed"]), facts)


def _terms_of(graph: rdflib.Graph) -> rdflib.Graph:
    """Only what tells the classes and relations, so that the rest counts as unstated."""
    terms = rdflib.Graph()
    terms += (
        each for each in graph if str(each[2]).startswith(_BUILT_IN) or each[1] == RDFS.subClassOf
    )
    return terms


def _warm(memory: doxa.Memory, plain: doxa.Memory, entailed: list, stated: list) -> dict:
    """Checks of entailed facts, and writes of what is stated of others, beside plain ones."""
    rng, found = random.Random(0), {}
    for number in range(_PLAIN_FACTS):
        plain.remember(f"Person {number}", "worksAt", f"Firm {number % 20}")
    plain.query(_ANYTHING)

    def check(tenant: doxa.Memory, *triple) -> None:
        assert tenant.check(*triple).verdict == "consistent", triple

    def pair(tenant: doxa.Memory, *triple) -> None:
        tenant.remember(*triple)
        list(tenant.query(_ANYTHING))

    if entailed:
        cases = list(enumerate(rng.choices(entailed, k=_PLAIN_FACTS)))
        times = side_by_side(
            cases,
            own=lambda case: check(memory, *case[1]),
            plain=lambda case: check(plain, f"Person {case[0]}", "worksAt", f"Firm {case[0] % 20}"),
        )
        found["check"] = times["own"] / times["plain"]
    if stated:
        own, usual = [], []
        for number, (_, relation, value) in enumerate(rng.choices(stated, k=60)):
            own.append(once(partial(pair, memory, URIRef(f"urn:x:new{number}"), relation, value)))
            usual.append(once(partial(pair, plain, f"Newcomer {number}", "worksAt", "Firm 1")))
        found["write"] = statistics.median(own) / statistics.median(usual)
        found["mean write"] = statistics.mean(own) / statistics.mean(usual)
    return found
