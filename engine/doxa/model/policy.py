"""Settings that hold for a whole store."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from datetime import timedelta
from pathlib import Path
from typing import Any

from doxa.model.enums import MemoryType, Sensitivity, choose
from doxa.model.errors import InputError, shown
from doxa.model.literals import duration_of, literal

SLEEP = "sleep"
"""The source of the aliases that `sleep` proposes. It is under any floor, so they await review."""

_AUTHORITIES = {"user": 1.0, "system": 0.9, "agent": 0.6, "web": 0.2, SLEEP: 0.0}
BUILT_IN_SOURCES = frozenset(_AUTHORITIES)
"""These are doxa's words and not a user's: to forget "user" must not empty a tenant."""


@dataclass(frozen=True)
class Retention:
    """Records that meet every condition given are erased `keep_for` after they were recorded."""

    keep_for: timedelta
    _: KW_ONLY
    type: MemoryType | str | None = None
    relation: str | None = None
    sensitivity: Sensitivity | str | None = None

    def __post_init__(self) -> None:
        require_span(self.keep_for, "keep_for")
        for name, choices in (("type", MemoryType), ("sensitivity", Sensitivity)):
            if getattr(self, name) is not None:
                choose(choices, getattr(self, name), name)


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Every process that opens a store should pass the same policy: it is not stored."""

    trust_floor: float = 0.4
    """Claims from a source with less authority than this are held, never believed."""
    authorities: Mapping[str, float] = field(default_factory=dict)
    """Authority by source, over the built-in defaults and under a tenant's own `trust`."""
    default_authority: float = 0.5
    """The authority of a source that nobody has rated."""
    query_timeout: float = 30.0
    """Seconds that a SPARQL query may run."""
    write_timeout: float = 600.0
    """Seconds that a write waits for another writer, such as a long `load`."""

    episode_half_life: timedelta = timedelta(days=30)
    """How long an ordinary episode takes to lose half of its strength."""
    procedure_half_life: timedelta = timedelta(days=90)
    """The same for a procedure, counted from its last use."""
    exploration: float = 0.0
    """From 0 to 1: how much noise recall adds in favour of records that are seldom used."""
    seed: int = 0
    """Makes that noise repeatable."""
    retention: Sequence[Retention] = ()
    """Limits on how long records are kept. `sleep` enforces them."""
    repeats: int = 3
    """How many like outcomes `sleep` must see before it draws a lesson or a procedure."""
    perishable: Sequence[str] = ("agent", "web")
    """The sources whose unused episodes and procedures `sleep` lets go of, by these steps:"""
    demote_after: timedelta = timedelta(days=180)
    """How long such a record lies unused before it is demoted."""
    quarantine_after: timedelta = timedelta(days=90)
    """How long it then stays demoted before it is quarantined."""
    quarantine_for: timedelta = timedelta(days=30)
    """How long it can then be restored, before `sleep` erases it."""
    largest_closure: int = 5_000_000
    """How many entailed facts may be held in memory for a tenant."""

    def __post_init__(self) -> None:
        if not isinstance(self.authorities, Mapping):
            raise InputError("authorities must map each source to a number from 0 to 1")
        object.__setattr__(self, "authorities", {**_AUTHORITIES, **self.authorities})
        require_share(self.trust_floor, "trust_floor")
        require_share(self.default_authority, "default_authority")
        for source, authority in self.authorities.items():
            require_share(authority, f"the authority of {source!r}")
        require_seconds(self.query_timeout, "query_timeout")
        require_seconds(self.write_timeout, "write_timeout")
        require_share(self.exploration, "exploration")
        for each in fields(self):
            if isinstance(each.default, timedelta):
                require_span(getattr(self, each.name), each.name)
        if not isinstance(self.repeats, int) or self.repeats < 2:
            raise InputError(f"repeats must be a whole number from 2 up, not {self.repeats!r}")
        if type(self.largest_closure) is not int or self.largest_closure < 1:
            given = shown(self.largest_closure)
            raise InputError(f"largest_closure must be a whole number from 1 up, not {given}")
        if not isinstance(self.seed, int):
            raise InputError(f"seed must be a whole number, not {self.seed!r:.60}")
        listed = isinstance(self.perishable, Collection) and not isinstance(self.perishable, str)
        if not (listed and all(isinstance(source, str) for source in self.perishable)):
            raise InputError(f"perishable must be a list of sources, not {self.perishable!r:.60}")
        limits = tuple(self.retention) if isinstance(self.retention, Iterable) else (None,)
        object.__setattr__(self, "retention", limits)
        if not all(isinstance(limit, Retention) for limit in self.retention):
            raise InputError("retention must be a list of doxa.Retention")


def require_span(given: object, field: str) -> timedelta:
    if not isinstance(given, timedelta) or not timedelta() < given < timedelta(days=365_000):
        raise InputError(
            f"{field} must be a timedelta above zero and under 1,000 years: {shown(given)}"
        )
    return given


def require_share(given: object, field: str) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= 1:
        raise InputError(f"{field} must be a number from 0 to 1, not {shown(given)}")
    return float(given)


def require_seconds(given: object, field: str) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 < given <= 1e6:
        raise InputError(
            f"{field} must be above 0 and at most a million seconds, not {shown(given)}"
        )
    return float(given)


def read_policy(path: Path) -> Policy:
    """Reads a policy from a TOML file."""
    import tomllib

    try:
        settings = _arguments(Policy, tomllib.loads(path.read_text(encoding="utf-8-sig")))
        limits = settings.get("retention", [])
        if not (isinstance(limits, list) and all("keep_for" in _table(each) for each in limits)):
            raise InputError("each [[retention]] table needs a keep_for")
        settings["retention"] = [Retention(**_arguments(Retention, each)) for each in limits]
        return Policy(**settings)
    except OSError as error:
        raise InputError(f"The policy {path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"The policy {path} is not UTF-8, which TOML must be") from error
    except ValueError as error:
        raise InputError(f"The policy {path} cannot be used: {error}") from error


def _table(given: object) -> Mapping[str, Any]:
    return given if isinstance(given, Mapping) else {}


def _arguments(kind: type[Policy | Retention], table: Mapping[str, Any]) -> dict[str, Any]:
    types = {each.name: each.type for each in fields(kind)}
    if unknown := sorted(table.keys() - types.keys()):
        raise InputError(f"there is no setting {unknown[0]!r}. There are {', '.join(types)}")
    return {
        name: _span(name, value) if types[name] == "timedelta" else value
        for name, value in table.items()
    }


def _span(name: str, given: object) -> object:
    span = duration_of(literal(given)) if isinstance(given, str) else None
    if span is None:
        raise InputError(f'{name} must be an ISO 8601 duration such as "P30D", not {shown(given)}')
    return span
