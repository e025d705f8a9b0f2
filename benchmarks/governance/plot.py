"""Draws the results: right items and right actions by decision, and the errors."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from governance.report import ERRORS, Results, by_decision, share, words

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_GROUP_HEIGHT = 0.82

Bars = Mapping[str, Mapping[str, float]]
"""Shares by system, and then by row."""


def draw(results: Results, caption: str, path: Path) -> None:
    figure = Figure(figsize=(12, 6.5), dpi=110, layout="constrained")
    items, actions, errors = figure.subplots(1, 3)
    _panel(items, "Right item (more is better)", _decisions(results, "right_item"))
    _panel(actions, "Right action (more is better)", _decisions(results, "right_action"))
    _panel(errors, "Errors (fewer is better)", _errors(results))
    figure.legend(
        *items.get_legend_handles_labels(),
        loc="outside upper center",
        ncols=len(results),
        frameon=False,
    )
    figure.supxlabel(caption, fontsize=9)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def _decisions(results: Results, measure: str) -> Bars:
    return {
        system: {name: share(group, measure) for name, group in by_decision(outcomes).items()}
        for system, outcomes in results.items()
    }


def _errors(results: Results) -> Bars:
    return {
        system: {words(error): share(outcomes, error) for error in ERRORS}
        for system, outcomes in results.items()
    }


def _panel(axes: Axes, title: str, bars: Bars) -> None:
    height = _GROUP_HEIGHT / len(bars)
    axes.set_prop_cycle(color=_COLOURS)
    for number, (system, rows) in enumerate(bars.items()):
        places = [row + (number + 0.5) * height - _GROUP_HEIGHT / 2 for row in range(len(rows))]
        drawn = axes.barh(places, [100 * each for each in rows.values()], height, label=system)
        axes.bar_label(drawn, fmt="%.1f", padding=2, fontsize=7)
        axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.01)
    axes.set_title(title, fontsize=11)
    axes.set_xlabel("% of scenarios")
    axes.spines[["top", "right"]].set_visible(False)
