"""How results look in a notebook. Styles are inline, and suit a light or a dark theme."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING, Any, cast

from doxa.display.terminal import DEEPEST_INDENT, sources
from doxa.model.base import History
from doxa.model.enums import Outcome
from doxa.model.recalled import Item, Recall
from doxa.model.receipts import Receipt
from doxa.model.records import Admission, Check, Episode, Explanation, Fact, Procedure, Proof
from doxa.model.time import Moment

if TYPE_CHECKING:
    from rdflib.query import Result

MOST_ROWS = 100
_LONGEST_TEXT = 1000
# Controls, marks that reorder text, and lone surrogates.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A notebook would typeset what lies between two of these as mathematics, if they met in one node.
_TEX = re.compile(r"[$\\]")
_CELL = "text-align:left;vertical-align:top;padding:3px 8px"
_GREEN, _RED, _AMBER, _BLUE, _GREY = "#1a7f37", "#cf222e", "#9a6700", "#0969da", "#6e7781"
_COLOURS = {
    **dict.fromkeys("current consistent answer accepted reinforced verified".split(), _GREEN),
    **dict.fromkeys("contradiction block retracted incomplete".split(), _RED),
    **dict.fromkeys("held disputed unknown warn verify_first".split(), _AMBER),
    **dict.fromkeys("scheduled context".split(), _BLUE),
}
_TIMELINE_WIDTH, _FEATURE_WIDTH = 240, 60
# The share of a timeline that is kept for what has not ended.
_OPEN_END = 0.15
_MOST_FEATURES = 4
_MIDNIGHT = "T00:00:00Z"


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, *children: object, style: str = "") -> Markup:
    attribute = f' style="{escape(style)}"' if style else ""
    return Markup(f"<{name}{attribute}>{''.join(map(_markup, children))}</{name}>")


def _markup(child: object) -> str:
    if isinstance(child, Markup):
        return child
    text = "" if child is None else str(child)
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + "…"
    visible = _UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return _TEX.sub(r"<span>\g<0></span>", escape(visible))


def quiet(text: object) -> Markup:
    return tag("div", text, style="opacity:.7;font-size:90%")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> Markup:
    """Leaves out empty columns. `total` counts the rows that were not given, too."""
    shown = list(rows)
    used = [at for at in range(len(header)) if any(row[at] not in (None, "") for row in shown)]
    head = tag("tr", *(tag("th", header[at], style=_CELL) for at in used))
    body = (tag("tr", *(tag("td", row[at], style=_CELL) for at in used)) for row in shown)
    more = quiet(f"and {total - len(shown):,} more") if total > len(shown) else None
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), more)


def bar(start: float, end: float, colour: str, width: int) -> Markup:
    """The stretch of a track from `start` to `end`, which are shares of its `width` in pixels."""
    left = round(min(max(start, 0), 1) * width)
    length = max(round(min(end, 1) * width) - left, 2)
    filled = f"margin-left:{left}px;width:{length}px;height:10px;background:{colour}"
    track = f"display:inline-block;width:{width}px;background:#8882"
    return tag("div", tag("div", style=filled), style=track)


def html(result: object) -> str | None:
    """None leaves the result to its plain `repr`."""
    match result:
        case list():
            return _listing(result)
        case Fact() | Episode() | Procedure():
            return _listing([result])
        case Check():
            return _check(result)
        case Admission():
            return _admission(result)
        case Explanation():
            return tag("div", _proof(result.proof), _listing(list(result.episodes)))
        case Recall():
            return _recall(result)
        case Receipt():
            return _receipt(result)
    if hasattr(result, "bindings"):
        return _solutions(cast("Result", result))
    return None


def _solutions(result: Result) -> str:
    names = result.vars or []
    rows = ([row.get(name) for name in names] for row in result.bindings[:MOST_ROWS])
    total = len(result.bindings)
    return table([str(name) for name in names], rows, total) if total else quiet("No rows.")


def _listing(records: list[Any]) -> Markup | None:
    kinds = set(map(type, records))
    if len(kinds) != 1 or (kind := kinds.pop()) not in _TABLES:
        return None
    if isinstance(records, History) and kind is Fact:
        return _timeline(records)
    header, row = _TABLES[kind]
    return table(header.split(), map(row, records[:MOST_ROWS]), len(records))


def _fact_row(fact: Fact) -> Sequence[object]:
    statement = fact.subject, "not " * fact.negated + fact.relation, fact.value
    times = _brief(fact.since), _brief(fact.until)
    return *statement, *times, _badge(fact.status), _sources(fact), _id(fact.id)


def _episode_row(episode: Episode) -> Sequence[object]:
    origin = _brief(episode.at), episode.speaker, episode.source
    return *origin, episode.text, episode.result, ", ".join(episode.cues), _id(episode.id)


def _procedure_row(procedure: Procedure) -> Sequence[object]:
    steps = tag("ol", *(tag("li", step) for step in procedure.steps)) if procedure.steps else None
    tally = procedure.helped, procedure.hindered
    text = tag("div", procedure.text, steps)
    return (
        procedure.kind,
        text,
        procedure.action,
        _badge(procedure.status),
        *tally,
        _id(procedure.id),
    )


_TABLES: dict[type, tuple[str, Callable[[Any], Sequence[object]]]] = {
    Fact: ("subject relation value since until status source id", _fact_row),
    Episode: ("at speaker source text result cues id", _episode_row),
    Procedure: ("kind text action status helped hindered id", _procedure_row),
}


def _timeline(facts: list[Fact]) -> Markup:
    shown = facts[:MOST_ROWS]
    times = [time for fact in shown for time in (_start(fact), fact.until) if time]
    first, last = min(times), max(times)

    def place(time: Moment) -> float:
        return (1 - _OPEN_END) * ((time - first) / (last - first)) if last > first else 0

    def row(fact: Fact) -> Sequence[object]:
        end = place(fact.until) if fact.until else 1
        drawn = bar(place(_start(fact)), end, _COLOURS.get(fact.status, _GREY), _TIMELINE_WIDTH)
        times = _brief(fact.since), _brief(fact.until)
        return fact.text, drawn, *times, _badge(fact.status), _sources(fact)

    header = "fact", f"from {first.date()} on", "since", "until", "status", "source"
    return table(header, map(row, shown), len(facts))


def _start(fact: Fact) -> Moment:
    """An undated fact is drawn from when it was said, or at its end if that came first."""
    if fact.since is not None:
        return fact.since
    said = min(claim.said_at for claim in fact.claims)
    return min(said, fact.until or said)


def _check(check: Check) -> Markup:
    challenges = (quiet(f"Challenged by: {fact}") for fact in check.challengers)
    return tag("div", _badge(check.verdict), _proof(check.proof), *challenges)


def _proof(proof: Proof) -> Markup:
    steps = list(proof.walk())
    more = quiet(f"and {len(steps) - MOST_ROWS:,} more steps") if len(steps) > MOST_ROWS else None
    return tag("div", *(_step(*each) for each in steps[:MOST_ROWS]), more)


def _step(depth: int, step: Proof) -> Markup:
    indent = f"margin:3px 0 0 {min(depth, DEEPEST_INDENT) * 1.2:g}em"
    return tag("div", "↳ " * bool(depth), replace(step, premises=()), style=indent)


def _admission(admission: Admission) -> Markup:
    waiting = admission.outcome in (Outcome.HELD, Outcome.DISPUTED)
    return tag(
        "div",
        tag("div", _badge(admission.outcome), " ", admission.fact),
        *(quiet(f"Replaces: {fact}") for fact in admission.superseded),
        *(quiet(f"Unseats: {fact}") for fact in admission.unseated),
        _proof(admission.check.proof) if waiting and admission.check.veto else None,
        *map(quiet, admission.warnings),
    )


def _recall(recall: Recall) -> Markup:
    header = "action", "type", "text", "score", "strongest features"
    items = table(header, map(_item_row, recall.items[:MOST_ROWS]), len(recall.items))
    withheld = ", ".join(f"{each.id} ({each.reason})" for each in recall.withheld)
    return tag(
        "div",
        items if recall.items else quiet("Nothing relevant."),
        quiet(f"Withheld: {withheld}") if withheld else None,
    )


def _item_row(item: Item) -> Sequence[object]:
    strongest = sorted(item.features.items(), key=lambda each: -abs(each[1]))[:_MOST_FEATURES]
    features = (_feature(name, value) for name, value in strongest if value)
    text = tag("div", item.text, item.caution and quiet(item.caution))
    return _badge(item.action), item.type, text, f"{item.score:.2f}", tag("div", *features)


def _feature(name: str, value: float) -> Markup:
    drawn = bar(0, abs(value), _BLUE if value > 0 else _RED, _FEATURE_WIDTH)
    return tag("div", drawn, f" {name} {value:.2f}", style="white-space:nowrap;font-size:90%")


def _receipt(receipt: Receipt) -> Markup:
    parts = {
        "would erase" if receipt.dry_run else "erased": receipt.erased,
        "would redact" if receipt.dry_run else "redacted": receipt.redacted,
        "also in": receipt.also_in,
        "checked": receipt.checked,
        "not checked": receipt.unchecked,
        "incomplete": receipt.incomplete,
    }
    rows = [(name, len(listed), "; ".join(listed)) for name, listed in parts.items() if listed]
    heading = tag("div", _badge(_standing(receipt)), " Receipt ", _id(receipt.id))
    return tag("div", heading, table(("", "count", "what"), rows, len(rows)))


def _standing(receipt: Receipt) -> str:
    if receipt.dry_run:
        return "dry run"
    if receipt.incomplete:
        return "incomplete"
    return "verified" if receipt.verified else "not verified"


def _badge(word: str) -> Markup:
    shape = "color:#fff;border-radius:9px;padding:1px 8px;white-space:nowrap"
    return tag("span", word, style=f"background:{_COLOURS.get(word, _GREY)};{shape}")


def _id(id: str) -> Markup:
    return tag("code", id)


def _brief(time: Moment | None) -> Markup | None:
    if time is None:
        return None
    return tag("span", time.brief.removesuffix(_MIDNIGHT), style="white-space:nowrap")


def _sources(fact: Fact) -> str:
    return "entailed" if fact.entailed else ", ".join(sources(fact))
