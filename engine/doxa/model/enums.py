"""The closed sets of answers. Each member equals its lower-case text."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import TypeVar

from doxa.model.errors import InputError

_Choice = TypeVar("_Choice", bound=StrEnum)


class Verdict(StrEnum):
    """What the beliefs say about a claim."""

    CONSISTENT = auto()
    CONTRADICTION = auto()
    UNKNOWN = auto()


class Reason(StrEnum):
    """Why a check got its verdict. The last five go with `unknown`."""

    STATED = auto()
    ENTAILED = auto()
    RIVAL = auto()
    NEGATION = auto()
    CLASH = auto()
    UNDECLARED_RELATION = auto()
    UNKNOWN_SUBJECT = auto()
    NOTHING_ON_RECORD = auto()
    MANY_VALUED = auto()
    DISPUTED = auto()


class Outcome(StrEnum):
    """The effect that a new claim had."""

    ACCEPTED = auto()
    REINFORCED = auto()
    SUPERSEDED = auto()
    ENDED = auto()
    HISTORICAL = auto()
    HELD = auto()
    DISPUTED = auto()


class Status(StrEnum):
    """Where a fact stands at the time asked about."""

    SCHEDULED = auto()
    CURRENT = auto()
    ENDED = auto()
    SUPERSEDED = auto()
    HELD = auto()
    DISPUTED = auto()
    RETRACTED = auto()


class RulingKind(StrEnum):
    """What was decided about a claim."""

    RETRACTION = auto()
    CORRECTION = auto()
    APPROVAL = auto()
    ERASURE = auto()


class OnConflict(StrEnum):
    """What `remember` does with a claim that the beliefs contradict."""

    RESOLVE = auto()
    REJECT = auto()


class Sensitivity(StrEnum):
    """How closely a record is kept, and how much a reader is cleared for. Lowest first."""

    PUBLIC = auto()
    PERSONAL = auto()
    SENSITIVE = auto()
    SECRET = auto()


class Result(StrEnum):
    """How the attempt that an episode records turned out."""

    SUCCESS = auto()
    PARTIAL = auto()
    FAILURE = auto()


def choose(choices: type[_Choice], given: object, field: str) -> _Choice:
    try:
        return choices(given)  # type: ignore[arg-type]
    except ValueError:
        raise InputError(f"{field} must be one of {', '.join(choices)}, not {given!r}") from None


def levels_up_to(clearance: Sensitivity) -> frozenset[str]:
    levels = list(Sensitivity)
    return frozenset(levels[: levels.index(clearance) + 1])
