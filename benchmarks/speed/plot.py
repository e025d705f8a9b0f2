"""Draws how each cost grows with the store, beside its floor and its peers."""

from pathlib import Path

from matplotlib.figure import Figure

from speed.report import Figures

_OURS, _PEER, _FLOOR = ("#1f5fa8", "-"), ("#c2571a", "-"), ("#777777", ":")
_PANELS = {
    "check": [
        ("doxa", "check contradiction", _OURS),
        ("owlrl closure", "owlrl", _PEER),
        ("bare SQLite", "bare look-up", _FLOOR),
    ],
    "SPARQL join": [
        ("doxa", "join", _OURS),
        ("rdflib", "join rdflib", _PEER),
        ("bare Oxigraph", "join Oxigraph", _FLOOR),
    ],
    "recall": [
        ("doxa", "recall", _OURS),
        ("mem0 search", "peer search", _PEER),
        ("embedding + FAISS", "recall floor", _FLOOR),
    ],
    "remember": [
        ("doxa", "remember", _OURS),
        ("mem0 add", "peer add", _PEER),
        ("bare commit", "bare commit", _FLOOR),
    ],
}


def plot(runs: list[dict[int, Figures]], path: Path) -> None:
    figure = Figure(figsize=(12, 4), layout="constrained")
    for axes, (title, lines) in zip(figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True):
        for label, name, (colour, style) in lines:
            points = sorted((n, of[name] * 1e3) for r in runs for n, of in r.items() if name in of)
            if points:
                sizes, times = zip(*points, strict=True)
                axes.loglog(sizes, times, style, color=colour, marker="o", ms=4, label=label)
        axes.set(title=title, xlabel="facts")
        axes.spines[["top", "right"]].set_visible(False)
        if axes.lines:
            axes.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.2))
    figure.supylabel("median, ms", fontsize=10)
    figure.savefig(path, dpi=110)
