"""The named graphs whose quads can go as well as come: the facts, and a loaded file's own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.model.time import Instant
from doxa.reasoning.difference import Cursor, neighbourhood
from doxa.reasoning.presenter import Presenter
from doxa.records.periods import period_triples
from doxa.sparql import graphs
from doxa.storage.table import PAGE
from doxa.tenant.snapshot import Snapshot


class Kind(NamedTuple):
    claims: Callable[[Snapshot], Iterable[ClaimRow]]
    """All that can give it a line."""
    lines: Callable[[Snapshot, Presenter, list[ClaimRow]], Iterable[str]]
    """Those of one subject's claims."""


def _fact_lines(snapshot: Snapshot, presenter: Presenter, claims: list[ClaimRow]) -> Iterator[str]:
    yield from (graphs.line(each, graphs.FACTS) for each in period_triples(presenter, claims))
    terms = (term for claim in claims for term in (claim.subject, claim.value))
    yield from (graphs.line(each, graphs.FACTS) for each in graphs.labels(snapshot, terms))


def _loaded_lines(_: Snapshot, presenter: Presenter, claims: list[ClaimRow]) -> Iterator[str]:
    retracted = presenter.world.authority.retracted
    return (graphs.line(c[2:5], c.graph) for c in claims if c.graph and not retracted(c))


FACTS = Kind(lambda snapshot: snapshot.db.claims.scan(), _fact_lines)
LOADED = Kind(lambda snapshot: snapshot.db.claims.in_graphs(), _loaded_lines)


class Derived:
    """Keeps each subject's lines, so that only those of a changed subject are worked out again."""

    def __init__(self, kind: Kind, scope: str | None) -> None:
        self._kind, self._scope = kind, scope
        self._cursor: Cursor | None = None
        self._lines: dict[Term, set[str]] = {}
        self._uses: dict[str, int] = {}
        """How many subjects give each line, as several do a label's."""

    def follow(self, snapshot: Snapshot, at: Instant) -> tuple[list[str], list[str]]:
        """The lines to take away, and those to add."""
        presenter, ledger = snapshot.presenter(self._scope, at), snapshot.db.claims
        was: dict[str, bool] = {}
        for subject in self._changed(snapshot, presenter, at):
            claims = (
                c for c in ledger.about(subject, PAGE) if c.revision <= snapshot.head.revision
            )
            lines = set(self._kind.lines(snapshot, presenter, presenter.seen(list(claims))))
            for line in lines ^ self._lines.pop(subject, set()):
                was.setdefault(line, line in self._uses)
                if uses := self._uses.pop(line, 0) + (1 if line in lines else -1):
                    self._uses[line] = uses
            if lines:
                self._lines[subject] = lines
        differing = [line for line, held in was.items() if held != (line in self._uses)]
        return [each for each in differing if was[each]], [e for e in differing if not was[e]]

    def _changed(self, snapshot: Snapshot, presenter: Presenter, at: Instant) -> set[Term]:
        ledger, revision, world = snapshot.db.claims, snapshot.head.revision, presenter.world
        claims = self._cursor.advance(ledger, revision, at) if self._cursor else None
        if claims and self._kind is FACTS:
            # Through an alias or a clash, a claim can change the standing of one far from it.
            links, near = world.program.links, world.finder.links.near
            far = world.program.risky or (
                links and any(c.relation in links or any(near(c)) for c in claims)
            )
            claims = None if far else neighbourhood(world.finder, world.finder, claims)
        if claims is not None:
            return {claim.subject for claim in claims}
        self._cursor = Cursor(ledger, revision, at)
        return {*self._lines, *(claim.subject for claim in self._kind.claims(snapshot))}
