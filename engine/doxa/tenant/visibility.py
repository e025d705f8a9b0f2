"""Who may see what. Every test of scope, clearance and trust is made here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from doxa.model.enums import DEFAULT_LEVEL, Sensitivity, Withholding, levels_up_to
from doxa.model.rows import ClaimRow, EpisodeRow, RecordRow, TextRow, WorkingRow
from doxa.model.terms import Term
from doxa.storage.table import Filter
from doxa.tenant.setup import Setup

Labelled = RecordRow | WorkingRow


class Visibility:
    """What one reader may see. Calling it tells whether a row is cleared and in scope."""

    __slots__ = ("_levels", "_scope", "_scoped", "_setup")

    def __init__(self, setup: Setup, clearance: Sensitivity, scope: str | None = None) -> None:
        """A record with no scope is in every scope, and a reader with none sees every scope."""
        self._setup = setup
        self._levels = levels_up_to(clearance)
        self._scope = scope
        self._scoped = scope is not None

    def __call__(self, row: Labelled) -> bool:
        return self.level(row) in self._levels and self._in_scope(row.scope)

    def level(self, row: Labelled) -> str:
        if isinstance(row, ClaimRow):
            return row.sensitivity or self._setup.schema.traits(row.relation).sensitivity
        return row.sensitivity or DEFAULT_LEVEL

    def clears(self, relation: Term, level: str | None) -> bool:
        """Whether a claim of this relation and stated level would be within the clearance."""
        return (level or self._setup.schema.traits(relation).sensitivity) in self._levels

    def trusts(self, source: str) -> bool:
        return self._setup.trust.credible(source)

    def may_use(self, row: EpisodeRow) -> bool:
        """Whether an episode is both visible and from a source at the trust floor or above."""
        return self(row) and self.trusts(row.source)

    def objection(self, row: Labelled) -> Withholding | None:
        """Why a row is not visible."""
        if self.level(row) not in self._levels:
            return Withholding.OVER_CLEARANCE
        return None if self._in_scope(row.scope) else Withholding.OUT_OF_SCOPE

    def informing(self, level: str, scope: str | None) -> Visibility:
        """What a new record may be drawn from: nothing that all of its readers could not see."""
        narrowed = Visibility(self._setup, Sensitivity(level), scope)
        narrowed._levels &= self._levels
        narrowed._scoped = True
        return narrowed

    @property
    def filter(self) -> Filter:
        """The same test, for a query."""
        return Filter(sorted(map(str, self._levels)), self._scope)

    def barred(self, values: Mapping[str, Iterable[str]], frozen: bool) -> dict[str, list[str]]:
        """For recall's mask: which of the sources, levels and scopes in use bar a record."""
        closed = () if frozen else self._setup.closed_scopes
        return {
            "source": [each for each in values["source"] if not self.trusts(each)],
            "sensitivity": [each for each in values["sensitivity"] if each not in self._levels],
            "scope": [s for s in values["scope"] if s in closed or not self._in_scope(s)],
        }

    def _in_scope(self, scope: str | None) -> bool:
        return scope is None or not self._scoped or scope == self._scope


def stated_level(row: TextRow) -> Sensitivity:
    return Sensitivity(row.sensitivity or DEFAULT_LEVEL)
