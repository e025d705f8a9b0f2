"""Finds the sentences of a text. A line or a list's item that has no full stop is one too."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from doxa.text import english

_UNCAPITALISED = ("i", "my", "we")
_OPENER = english.any_of([*_UNCAPITALISED, *map(str.capitalize, english.SENTENCE_OPENERS)])
# Chat often leaves out the space after a stop, but so do file names and addresses.
_RUN_ON = (
    rf"(?<=[.!?])(?={_OPENER}[ '’]|[\u2600-\u27bf\U0001f300-\U0001faff])|(?<=[!?])(?=[^\W\d]+[ '’])"
)
_STOP = re.compile(
    rf"(?<![.!?…])(?P<mark>[.!?…]++)(?P<closers>[\"'”’)*_]*+)(?P<gap>\s+|{_RUN_ON})"
    r"|[。！？]++[」』”）]*+\s*|\n\s*"
)
_LIST_MARKER = re.compile(r"\s*+(?:[-*+•]|\d\d?[.)])[ \t]++(?=\S)")
_LAST_WORDS = re.compile(r"(?:(\w+) )?(?<![\w'’.])([\w.]+)$")
_NEXT_WORD = re.compile(r"\w*\.?")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_LOOK_BACK = 24

Continues = Callable[[int, re.Match[str]], bool]
"""From where a sentence starts and a stop in it, whether it goes on past the stop."""


def sentence_spans(text: str, continues: Continues | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, less the space around it and any list marker.

    `continues` replaces the rules for abbreviations, line ends and list markers.
    """
    start = 0 if continues else _past_marker(text, 0)
    for stop in _STOP.finditer(text):
        if stop.end() > start and not (continues or _continues)(start, stop):
            yield from _trimmed(text, start, stop.end())
            new_line = "\n" in stop[0] and not continues
            start = _past_marker(text, stop.end()) if new_line else stop.end()
    yield from _trimmed(text, start, len(text))


def sentences(text: str) -> list[str]:
    """The text of each sentence."""
    return [text[start:end] for start, end in sentence_spans(text)]


def _past_marker(text: str, start: int) -> int:
    marker = _LIST_MARKER.match(text, start)
    return marker.end() if marker else start


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    if start < end:
        yield start, end


def _continues(start: int, stop: re.Match[str]) -> bool:
    """Whether a stop is only an ellipsis, the end of a quotation or part of an abbreviation."""
    mark, text = stop["mark"], stop.string
    if mark is None or "\n" in stop[0]:
        return stop[0].count("\n") == 1 and mark is None and _is_wrapped(start, stop)
    if mark.endswith(("..", "…")):
        return True
    following: str = _NEXT_WORD.findall(text, stop.end(), stop.end() + _LOOK_BACK)[0]
    unfinished = following[:1].islower() and following not in _UNCAPITALISED
    if stop["closers"]:
        return unfinished
    before = _LAST_WORDS.search(text, max(start, stop.start() - _LOOK_BACK), stop.start())
    if mark != "." or before is None:
        return False
    previous, word = before[1] or "", before[2].lower()
    opens = following.istitle() and following.lower() in english.SENTENCE_OPENERS
    if word in english.LINKING_ABBREVIATIONS:
        return True
    if word in english.TITLE_ABBREVIATIONS:
        return not opens
    if len(word) == 1 and before[2].isupper():
        return not (opens or word == "i" or previous.lower() in english.BEFORE_A_LETTER)
    if word in english.NUMBERING_ABBREVIATIONS:
        return following[:1].isdigit()
    if dotted := _DOTTED.fullmatch(word):
        # "J.K. Rowling" and "U.S. Navy" go on, but "9 a.m. Marta came" does not.
        unfinished |= before[2].isupper() and not opens
    abbreviated = bool(dotted) or word in english.OTHER_ABBREVIATIONS
    return abbreviated and (unfinished or following[:1].isdigit())


def _is_wrapped(start: int, stop: re.Match[str]) -> bool:
    """Whether a line ends where no sentence can, as after "treated at", and no list follows."""
    last = stop.string[max(start, stop.start() - _LOOK_BACK) : stop.start()].split()[-1:]
    return not english.LINE_JOINERS.isdisjoint(last) and not _LIST_MARKER.match(
        stop.string, stop.end()
    )
