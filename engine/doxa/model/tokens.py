"""What a bearer token stands for."""

from __future__ import annotations

from dataclasses import dataclass
from enum import auto

from doxa.model.enums import Ladder, Sensitivity
from doxa.model.time import Moment


class Right(Ladder):
    """What a token may do. Each right includes those before it."""

    READ = auto()
    WRITE = auto()
    MANAGE = auto()


@dataclass(frozen=True)
class Token:
    """What the bearer of a secret may do, and in whose name. The secret itself is not kept."""

    id: str
    tenant: str
    source: str
    clearance: Sensitivity
    right: Right
    created_at: Moment
