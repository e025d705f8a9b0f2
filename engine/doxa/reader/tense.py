"""When a text says that a claim holds."""

from __future__ import annotations

from doxa.model.time import DAY, Instant, Precision, parse_time
from doxa.reader.assertion import Assertion
from doxa.reader.hypotheses import is_verb
from doxa.reader.judging import Reading
from doxa.text import dictionary, english

_LENGTHS = {Precision.YEAR: 365 * DAY, Precision.MONTH: 28 * DAY, Precision.DAY: DAY}


def times_of(assertion: Assertion, reading: Reading, at: Instant | None) -> list[Instant | None]:
    """`at` is the text's present. An empty list stands for a time that it does not give."""
    slot, where, recorded, _ = reading
    clause = assertion.clause(where.first, where.end)
    future = not english.NOT_YET.isdisjoint(clause)
    changes = is_verb(slot.label) or slot.is_dated
    marked = (
        future or not english.NO_LONGER.isdisjoint(clause) or " used to " in f" {' '.join(clause)} "
    )
    if slot.timeless or not (marked or (changes and _is_past(clause, slot.label))):
        return [at]
    for place, time in assertion.times.items():
        said = time.future if future else time.past
        if said and time.role in ("at", "between") and not place <= where.first < time.end:
            start, precision, _ = parse_time(said, "a date")
            length = _LENGTHS.get(precision, 1)
            return [start, start + length // 2, start + length - 1]
    if recorded and not reading.negated and not future:
        return [at if recorded.since is None else recorded.since]
    return []


def _is_past(clause: list[str], label: str) -> bool:
    """Whether a clause has the past of a label's own verb, or of "be" or "have"."""
    verb = label.split()[0]
    if dictionary.is_past(verb) or verb == "was":
        return False
    for before, word in zip(["", *clause], clause, strict=False):
        same_verb = dictionary.is_past(word) and dictionary.stem(word) == dictionary.stem(verb)
        if word in ("was", "were", "had", "did") or (
            same_verb and before not in english.AUXILIARIES
        ):
            return True
    return False
