"""Settings that hold for a whole store."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from doxa.model.errors import InputError

_AUTHORITIES = {"user": 1.0, "system": 0.9, "agent": 0.6, "web": 0.2}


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

    def __post_init__(self) -> None:
        object.__setattr__(self, "authorities", {**_AUTHORITIES, **self.authorities})
        require_share(self.trust_floor, "trust_floor")
        require_share(self.default_authority, "default_authority")
        for source, authority in self.authorities.items():
            require_share(authority, f"the authority of {source!r}")
        require_seconds(self.query_timeout, "query_timeout")
        require_seconds(self.write_timeout, "write_timeout")


def require_share(given: object, field: str) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= 1:
        raise InputError(f"{field} must be a number from 0 to 1, not {given!r}")
    return float(given)


def require_seconds(given: object, field: str) -> float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 < given <= 1e6:
        raise InputError(f"{field} must be above 0 and at most a million seconds, not {given!r}")
    return float(given)
