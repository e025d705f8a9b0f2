"""Who may see what. Every test of scope, clearance and trust is made here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy

from doxa.model.enums import DEFAULT_LEVEL, Sensitivity, Withholding, levels_up_to
from doxa.model.rows import ClaimRow, EpisodeRow, RecordRow, TextRow, WorkingRow
from doxa.model.terms import Term
from doxa.storage.table import Filter
from doxa.tenant.setup import Setup

Labelled = RecordRow | WorkingRow


class Visibility:
    """What one reader may see. Calling it tells whether a row is cleared and in scope."""

    __slots__ = ("_levels", "_scope", "_scoped", "_setup", "_traits", "own")

    def __init__(self, setup: Setup, clearance: Sensitivity, scope: str | None = None) -> None:
        """A record with no scope is in every scope, and a reader with none sees every scope."""
        self._setup, self._traits = setup, setup.program.schema.traits
        self._levels = levels_up_to(clearance)
        self._scope = scope
        self._scoped = scope is not None
        self.own: int | None = None

    def __call__(self, row: Labelled) -> bool:
        return self.cleared(row) and (row.scope is None or self._in_scope(row.scope))

    def cleared(self, row: Labelled) -> bool:
        return self.level(row) in self._levels or getattr(row, "revision", -1) == self.own

    @property
    def hides_any(self) -> bool:
        """Whether some level is above the clearance."""
        return Sensitivity.SECRET not in self._levels

    @property
    def key(self) -> object:
        """The same for readers who see the same records, and None for those who see all."""
        return (self._levels, self._scoped, self._scope) if self.hides_any or self._scoped else None

    def with_own(self, revision: int) -> Visibility:
        """Callers are shown what they have just written, even if it is above their clearance."""
        widened = copy(self)
        widened.own = revision
        return widened

    def level(self, row: Labelled) -> str:
        if isinstance(row, ClaimRow):
            return row.sensitivity or self._traits(row.relation).sensitivity
        return row.sensitivity or DEFAULT_LEVEL

    def clears(self, relation: Term | None, level: str | None) -> bool:
        """Whether a record of this stated level, and a claim's relation, would be cleared."""
        usual = self._traits(relation).sensitivity if relation else DEFAULT_LEVEL
        return (level or usual) in self._levels

    def trusts(self, source: str) -> bool:
        return self._setup.trust.credible(source)

    def may_use(self, row: EpisodeRow) -> bool:
        """Whether an episode is both visible and from a source at the trust floor or above."""
        return self(row) and self.trusts(row.source)

    def objection(self, row: Labelled) -> Withholding | None:
        """Why a row is not visible."""
        if not self.cleared(row):
            return Withholding.OVER_CLEARANCE
        return None if self._in_scope(row.scope) else Withholding.OUT_OF_SCOPE

    def up_to(self, level: str) -> Visibility:
        """The same, less anything above a level."""
        narrowed = copy(self)
        narrowed._levels &= levels_up_to(Sensitivity(level))
        return narrowed

    def informing(self, level: str, scope: str | None) -> Visibility:
        """What a new record may be drawn from: nothing that one of its readers could not see."""
        narrowed = self.up_to(level)
        narrowed._scope, narrowed._scoped = scope, True
        return narrowed

    @property
    def filter(self) -> Filter:
        """The same test, for a query."""
        return Filter(sorted(map(str, self._levels)), (self._scope or "") if self._scoped else None)

    def barred(self, values: Mapping[str, Iterable[str]], frozen: bool) -> dict[str, list[str]]:
        """For recall's mask: which of the sources and scopes in use bar a record."""
        closed = () if frozen else self._setup.closed_scopes
        return {
            "source": [each for each in values["source"] if not self.trusts(each)],
            "scope": [s for s in values["scope"] if s in closed or not self._in_scope(s)],
        }

    def _in_scope(self, scope: str | None) -> bool:
        return scope is None or not self._scoped or scope == self._scope


def stated_level(row: TextRow) -> Sensitivity:
    return Sensitivity(row.sensitivity or DEFAULT_LEVEL)
