"""Puts a claim into a plain sentence, from nothing but its relation's label."""

from __future__ import annotations

from doxa.text import dictionary, english

_AUXILIARIES = ("is", "was", "can", "does")


def is_verb(label: str) -> bool:
    """Whether a label reads as "lives in" does, and not as "birth place"."""
    first, *rest = label.lower().split() or [""]
    return first in english.LABEL_VERBS or (
        bool(rest) and rest[-1] in english.PREPOSITIONS and _is_finite(first)
    )


def hypothesis(subject: str, label: str, value: str, negated: bool = False) -> str:
    if is_verb(label):
        return f"{subject} {_denied(label) if negated else label} {value}."
    be = "is not" if negated else "is"
    if label.split()[-1:] and label.split()[-1] in english.PREPOSITIONS:
        return f"{subject} {be} {label} {value}."
    return f"The {label} of {subject} {be} {value}."


def _is_finite(word: str) -> bool:
    return word.endswith("s") or (dictionary.is_past(word) and word.endswith("ed"))


def _denied(label: str) -> str:
    first, _, rest = label.partition(" ")
    if first in _AUXILIARIES:
        return f"{first} not {rest}"
    if dictionary.is_past(first):
        return f"never {label}"
    return f"does not {'have' if first == 'has' else dictionary.singular(first)} {rest}".strip()
