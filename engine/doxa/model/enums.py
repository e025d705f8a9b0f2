"""The closed sets of answers. Each member equals its lower-case text."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cache
from typing import TypeVar

from doxa.model.errors import InputError, UsageError, shown

_Choice = TypeVar("_Choice", bound=StrEnum)


class Ladder(StrEnum):
    """Members are ordered as they are listed. Spelling would put `secret` under `sensitive`."""

    def _steps_above(self, other: object) -> int:
        members: list[object] = list(type(self))
        if other not in members:
            raise UsageError(f"{self} ranks only among {', '.join(type(self))}, not {other!r:.60}")
        return members.index(self) - members.index(other)

    def __lt__(self, other: object) -> bool:
        return self._steps_above(other) < 0

    def __le__(self, other: object) -> bool:
        return self._steps_above(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._steps_above(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._steps_above(other) >= 0


class Verdict(StrEnum):
    """What the beliefs say about a claim."""

    CONSISTENT = auto()
    CONTRADICTION = auto()
    UNKNOWN = auto()


class Reason(StrEnum):
    """Why a check got its verdict. The last seven go with `unknown`."""

    STATED = auto()
    ENTAILED = auto()
    RIVAL = auto()
    NEGATION = auto()
    CLASH = auto()
    SHAPE = auto()
    UNDECLARED_RELATION = auto()
    UNKNOWN_SUBJECT = auto()
    NOTHING_ON_RECORD = auto()
    MANY_VALUED = auto()
    DISPUTED = auto()
    SIMILAR_NAME = auto()
    UNDATED = auto()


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


class Sensitivity(Ladder):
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


class MemoryType(StrEnum):
    """The four kinds of memory. A digest is an episode that sums up others."""

    FACT = auto()
    EPISODE = auto()
    PROCEDURE = auto()
    WORKING = auto()


class StatementKind(StrEnum):
    STATE = auto()
    EVENT = auto()
    PREFERENCE = auto()
    INSTRUCTION = auto()
    DECISION = auto()


class ProcedureKind(StrEnum):
    """What sort of know-how a procedure is."""

    PROCEDURE = auto()
    PREFERENCE = auto()
    LESSON = auto()
    OBSTACLE = auto()
    RULE = auto()
    DECISION = auto()


STANDING_KINDS = (ProcedureKind.PREFERENCE, ProcedureKind.DECISION)
"""Those that `sleep` draws from a single statement."""


class Action(StrEnum):
    """What an agent may do with a recalled item. The most protective comes first."""

    BLOCK = auto()
    VERIFY_FIRST = auto()
    WARN = auto()
    ANSWER = auto()
    CONTEXT = auto()
    ARCHIVE = auto()


class Withholding(StrEnum):
    """Why recall kept a record back."""

    SUPERSEDED = auto()
    ENDED = auto()
    RETRACTED = auto()
    HELD = auto()
    OUT_OF_SCOPE = auto()
    OVER_CLEARANCE = auto()
    UNTRUSTED = auto()
    FROZEN = auto()
    STALE = auto()
    DUPLICATE = auto()
    GATE_ERROR = auto()


class Temperature(StrEnum):
    """How readily a record comes to mind."""

    HOT = auto()
    WARM = auto()
    COOL = auto()
    FROZEN = auto()


class Intent(StrEnum):
    """What sort of answer a question wants."""

    WHAT_IS = auto()
    WHAT_HAPPENED = auto()
    HOW_TO = auto()


DEFAULT_LEVEL = Sensitivity.PERSONAL
"""Of a record that states none. A claim has its relation's, which is this unless declared."""


def choose(choices: type[_Choice], given: object, field: str) -> _Choice:
    try:
        return choices(given)  # type: ignore[arg-type]
    except ValueError:
        raise InputError(
            f"{field} must be one of {', '.join(choices)}, not {shown(given)}"
        ) from None


def strictest(levels: Iterable[Sensitivity]) -> Sensitivity | None:
    return max(map(Sensitivity, levels), default=None)


@cache
def levels_up_to(clearance: Sensitivity) -> frozenset[str]:
    return frozenset(level for level in Sensitivity if level <= clearance)


class Right(Ladder):
    """What a token may do. Each right includes those before it."""

    READ = auto()
    WRITE = auto()
    MANAGE = auto()
