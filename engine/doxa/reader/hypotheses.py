"""Puts a claim into a plain sentence, from nothing but its relation's label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from doxa.text import dictionary, english

Mood = Literal["holds", "denied", "former", "ended"]
Judge = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
"""For each premise and hypothesis, the probability that the one implies the other."""
OptionalJudge = Callable[[Sequence[tuple[str, str]]], Sequence[float] | None]
"""The same, or None if there is no model to say."""

_AUXILIARIES = ("is", "was", "can", "does")


def is_verb(label: str) -> bool:
    """Whether a label reads as "lives in" does, and not as "birth place"."""
    first, *rest = label.lower().removesuffix(" a").split() or [""]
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


def sentence_about(subject: str | None, label: str, value: str, mood: Mood = "holds") -> str:
    """As someone would say it in chat. With no subject, it is the speaker's "I"."""
    first, _, rest = label.partition(" ")
    verbal = is_verb(label) or dictionary.tag(first) == "VBZ"
    prepositional = label.removesuffix(" a").rpartition(" ")[2] in english.PREPOSITIONS
    possessive = first == "has" and not dictionary.is_past(rest)
    if not prepositional and (possessive or not verbal):
        noun = rest.removeprefix("the ").removeprefix("a ") if possessive else label
        # "My mentor is Kim" is accepted of almost any clause about Kim, and this order is not.
        owner = f"{subject}'s" if subject else "my"
        return f"{value} {_predicate('is', mood, own=False)} {owner} {noun}."
    if not verbal or (label.endswith(" by") and first not in _AUXILIARIES):
        first, rest = "is", label
    said = subject or "I", _predicate(first, mood, own=subject is None), rest, value
    return " ".join(filter(None, said)) + "."


def _predicate(verb: str, mood: Mood, *, own: bool) -> str:
    base = {"is": "be", "was": "be", "has": "have"}.get(verb, dictionary.singular(verb))
    present = {"is": "am", "was": "was"}.get(verb, base) if own else verb
    if mood == "holds":
        return present
    if mood == "former":
        return f"used to {base}"
    denial = "not" if mood == "denied" else "no longer"
    if verb in _AUXILIARIES:
        return f"{present} {denial}"
    if mood == "ended" or dictionary.is_past(verb):
        return f"{'no longer' if mood == 'ended' else 'never'} {present}"
    return f"{'do' if own else 'does'} not {base}"


def _is_finite(word: str) -> bool:
    return word.endswith("s") or (dictionary.is_past(word) and word.endswith("ed"))


def _denied(label: str) -> str:
    first, _, rest = label.partition(" ")
    if first in _AUXILIARIES:
        return f"{first} not {rest}"
    if dictionary.is_past(first):
        return f"never {label}"
    return f"does not {'have' if first == 'has' else dictionary.singular(first)} {rest}".strip()
