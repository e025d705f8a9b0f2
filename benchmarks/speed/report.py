"""The figures as a Markdown table."""

from collections.abc import Callable

Figures = dict[str, float]


def _time(name: str) -> Callable[[Figures], str]:
    def show(figures: Figures) -> str:
        seconds = figures[name]
        unit, scale = (
            ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
        )
        return f"{float(f'{seconds * scale:.3g}'):g} {unit}"

    return show


def _ratio(name: str, *floor: str) -> Callable[[Figures], str]:
    def show(figures: Figures) -> str:
        ratio = figures[name] / sum(figures[part] for part in floor)
        return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.1f}×"

    return show


def _megabytes(name: str) -> Callable[[Figures], str]:
    return lambda figures: f"{figures[name]:,.0f} MB"


ROWS = {
    "`check`, consistent": _time("check consistent"),
    "`check`, contradiction": _time("check contradiction"),
    "`check`, a superseded value": _time("check superseded"),
    "bare SQLite look-up": _time("bare look-up"),
    "contradiction ÷ look-up": _ratio("check contradiction", "bare look-up"),
    "superseded value ÷ look-up": _ratio("check superseded", "bare look-up"),
    "owlrl closure ÷ contradiction": _ratio("owlrl", "check contradiction"),
    "`remember`, superseding": _time("remember"),
    "`remember`, after 1,000 past values": _time("remember long"),
    "`observe`": _time("observe"),
    "bare SQLite commit": _time("bare commit"),
    "one pyshacl validation": _time("pyshacl"),
    "`remember` ÷ (commit + validation)": _ratio("remember", "bare commit", "pyshacl"),
    "the same, after 1,000 past values": _ratio("remember long", "bare commit", "pyshacl"),
    "`load`, facts a second": lambda figures: f"{round(figures['load'], -2):,.0f}",
    "`load`, peak memory": _megabytes("load memory"),
    "disk": _megabytes("disk"),
    "SPARQL, first query": _time("first query"),
    "SPARQL, first query after a write": _time("query after write"),
    "SPARQL join": _time("join"),
    "the join in bare Oxigraph": _time("join Oxigraph"),
    "rdflib ÷ doxa, join": _ratio("join rdflib", "join"),
    "SPARQL aggregate": _time("aggregate"),
    "the aggregate in bare Oxigraph": _time("aggregate Oxigraph"),
    "rdflib ÷ doxa, aggregate": _ratio("aggregate rdflib", "aggregate"),
    "peak memory with SPARQL loaded": _megabytes("SPARQL memory"),
    "`recall`": _time("recall"),
    "embedding plus flat FAISS": _time("recall floor"),
    "first `recall` in a process": _time("first recall"),
    "first `recall` after a write": _time("recall after write"),
    "doxa `recall`": _time("peer recall"),
    "mem0 `search`": _time("peer search"),
    "`search` ÷ `recall`": _ratio("peer search", "peer recall"),
    "doxa `remember`": _time("peer remember"),
    "mem0 `add`": _time("peer add"),
    "`add` ÷ `remember`": _ratio("peer add", "peer remember"),
    "`doxa check`, cold": _time("cold check"),
    "`import doxa`, with Python's start": _time("import"),
}


def table(by_size: dict[int, Figures]) -> str:
    by_size = dict(sorted(by_size.items()))
    lines = [["Facts", *(f"{size:,}" for size in by_size)], ["---", *["--:"] * len(by_size)]]
    for title, show in ROWS.items():
        cells = [_cell(show, figures) for figures in by_size.values()]
        if any(cells):
            lines.append([title, *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(show: Callable[[Figures], str], figures: Figures) -> str:
    try:
        return show(figures)
    except KeyError:
        return ""  # not measured at this size
