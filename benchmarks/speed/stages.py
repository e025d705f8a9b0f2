"""The measurements at one size. Each stage runs in a process of its own, for its memory's sake."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import doxa
from speed import facts
from speed.timing import after_a_write, cold, once, peak_megabytes, side_by_side

LARGEST_FOR_RDFLIB = 100_000
LARGEST_FOR_OWLRL = 10_000
LONG_SLOT = 1000

_PREFIXES = "PREFIX rel: <urn:doxa:rel#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
QUERIES = {
    "join": _PREFIXES
    + f"""SELECT ?name ?firm {{
        ?city rdfs:label "Port {facts.word(7)}" . ?person rel:livesIn ?city .
        ?person rel:worksAt ?employer . ?person rdfs:label ?name . ?employer rdfs:label ?firm }}""",
    "aggregate": _PREFIXES
    + "SELECT ?city (COUNT(?person) AS ?people) { ?person rel:livesIn ?city } GROUP BY ?city",
}


def _memory(folder: Path) -> doxa.Memory:
    return doxa.open(folder / "store", embedder=None).memory(facts.TENANT)


def load(folder: Path, size: int) -> dict[str, float]:
    facts.write_csv(folder / "facts.csv", size)
    with doxa.open(folder / "store") as store:
        store.memory("warm-up").remember("a", "likes", "b")
        seconds = once(lambda: store.memory(facts.TENANT).load(folder / "facts.csv"))
    disk = max(path.stat().st_size for path in (folder / "store").iterdir())
    return {"load": size / seconds, "load memory": peak_megabytes(), "disk": disk / 2**20}


def start(folder: Path, size: int) -> dict[str, float]:
    row = facts.rows_of(1, size)[1]
    where = ("--store", str(folder / "store"), "--tenant", facts.TENANT)
    return {
        "cold check": cold([sys.executable, "-m", "doxa", "check", *row[:3], *where]),
        "import": cold([sys.executable, "-c", "import doxa"]),
        "python": cold([sys.executable, "-c", ""]),
    }


def check(folder: Path, size: int) -> dict[str, float]:
    from speed.floors import BareSqlite

    memory, bare = _memory(folder), BareSqlite(folder / "look-ups.sqlite", size)

    def verdict(row: facts.Row, value: str, expected: str) -> None:
        assert memory.check(row.subject, row.relation, value).verdict == expected

    # Each contender gets people of its own, so that none warms a cache for another.
    cases = list(zip(*(facts.sample(size, 3000, seed) for seed in range(4)), strict=True))
    return side_by_side(
        cases,
        **{
            "check consistent": lambda of: verdict(of[0][2], of[0][2].value, "consistent"),
            "check contradiction": lambda of: verdict(of[1][2], "Atlantis", "contradiction"),
            "check superseded": lambda of: verdict(of[2][1], of[2][0].value, "contradiction"),
            "bare look-up": lambda of: bare.look_up(of[3][2]),
        },
    )


def sparql_memory(folder: Path, size: int) -> dict[str, float]:
    memory = _memory(folder)
    first = once(lambda: list(memory.query(QUERIES["join"], timeout=600)))
    return {"first query": first, "SPARQL memory": peak_megabytes()}


def sparql(folder: Path, size: int) -> dict[str, float]:
    from speed import floors

    memory, triples, found = _memory(folder), floors.believed_triples(size), {}
    engines = {"": memory.query, " Oxigraph": floors.oxigraph(triples).query}
    if size <= LARGEST_FOR_RDFLIB:
        engines[" rdflib"] = (graph := floors.rdflib_graph(triples)).query
    for name, query in QUERIES.items():
        assert len({len(list(run(query))) for run in engines.values()}) == 1
        contenders = {
            name + engine: lambda q, run=run: list(run(q)) for engine, run in engines.items()
        }
        found |= side_by_side([query] * 10, **contenders)
    if size <= LARGEST_FOR_OWLRL:
        found["owlrl"] = once(lambda: floors.close_with_owlrl(graph))
    found["query after write"] = after_a_write(
        memory, facts.sample(size, 21, 9), lambda: memory.query("ASK {}")
    )
    return found


def write(folder: Path, size: int) -> dict[str, float]:
    from speed.floors import BareShacl, BareSqlite

    memory, bare = _memory(folder), BareSqlite(folder / "commits.sqlite", size)
    day = datetime(2000, 1, 1, tzinfo=UTC)
    for number in range(LONG_SLOT):
        memory.remember("Rover", "livesIn", f"Camp {number}", since=day + timedelta(days=number))

    def supersede(subject: str, value: str) -> None:
        assert memory.remember(subject, "livesIn", value).outcome == "superseded"

    cases = [
        rows[2]._replace(value=f"Fort {n}") for n, rows in enumerate(facts.sample(size, 300, 5))
    ]
    return side_by_side(
        cases,
        **{
            "remember": lambda row: supersede(row.subject, row.value),
            "remember long": lambda row: supersede("Rover", f"Camp near {row.value}"),
            "observe": lambda row: memory.observe(f"I have moved to {row.value}."),
            "bare commit": bare.commit,
            "pyshacl": BareShacl().validate,
        },
    )


def recall(folder: Path, size: int) -> dict[str, float]:
    from speed.recall import recall

    return recall(folder, size)


def mem0(folder: Path, size: int) -> dict[str, float]:
    from speed.recall import against_mem0

    return against_mem0(folder, size)


STAGES = [load, start, check, sparql_memory, sparql, recall, write]
