"""What one reader may see of one tenant, held in a worker and kept in step with the store."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.rows import ChangeRow, ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.model.time import DAWN, NEVER, Instant
from doxa.reasoning.difference import affected_facts
from doxa.reasoning.world import World
from doxa.sparql import graphs
from doxa.sparql.process import QueryProcess
from doxa.tenant.snapshot import UNWRITTEN, Snapshot

_MOST_CHANGED = 5000


class View:
    def __init__(self, snapshot: Snapshot, at: Instant, scope: str | None) -> None:
        self.process = QueryProcess()
        self.size = 0
        """Roughly how many quads the worker holds."""
        self._scope = scope
        self._basis = _basis(snapshot)
        self._head, self._at = snapshot.head, at
        self._records: ChangeRow | None = None
        self._add(map(graphs.line, graphs.default_graph(snapshot, at, snapshot.visible(scope))))
        self._steady = _steady_span(snapshot, at)

    def follow(self, snapshot: Snapshot, at: Instant) -> bool:
        """Catches up with a snapshot, unless a new view would be the better way."""
        head = snapshot.head
        if not self.process.alive or head.revision < self._head.revision:
            return False
        if self._basis != _basis(snapshot):
            return False
        changed = self._changed(snapshot, at)
        if changed is None or (changed and not self._update(snapshot, at, changed)):
            return False
        self._head, self._at = head, at
        return True

    def add_named_graphs(self, snapshot: Snapshot) -> None:
        if self._records is None:
            self._add(graphs.vocabulary(snapshot.setup.schema))
        if (last := self._records or UNWRITTEN).revision < snapshot.head.revision:
            self._add(graphs.records(snapshot, self._scope, last.last_seq, last.revision))
        self._records = snapshot.head

    def _changed(self, snapshot: Snapshot, at: Instant) -> list[ClaimRow] | None:
        """The claims that were made or ruled on, or that started or ended, since the last look."""
        changed, select, limit = [], snapshot.ledger.select, f"LIMIT {_MOST_CHANGED}"
        if snapshot.head.revision > self._head.revision:
            changed += select(f"WHERE seq > ? {limit}", self._head.last_seq)
            ruled = "SELECT claim FROM rulings WHERE revision > ?"
            changed += select(f"WHERE id IN ({ruled}) {limit}", self._head.revision)
            # A correction lapses when the claim that made it is retracted.
            if any(claim.ruled for claim in changed):
                corrected = f"SELECT claim FROM rulings WHERE made_by IN ({ruled})"
                changed += select(f"WHERE id IN ({corrected}) {limit}", self._head.revision)
        first, last = self._steady
        if first <= at < last:
            edges = [edge for c in changed for edge in (c.start, c.until) if edge is not None]
            first = max([first, *(edge for edge in edges if edge <= at)])
            self._steady = first, min([last, *(edge for edge in edges if edge > at)])
        else:
            between = "WHERE (start > ? AND start <= ?) OR (until > ? AND until <= ?)"
            changed += select(f"{between} {limit}", *sorted((self._at, at)) * 2)
            self._steady = _steady_span(snapshot, at)
        if len(changed) >= _MOST_CHANGED:
            return None
        return [claim for claim in changed if claim.revision <= snapshot.head.revision]

    def _update(self, snapshot: Snapshot, at: Instant, changed: list[ClaimRow]) -> bool:
        visible = snapshot.visible(self._scope)
        before = snapshot.world(self._at, visible, revision=self._head.revision)
        after = snapshot.world(at, visible)
        steps = affected_facts(before, after, changed)
        if steps is None:
            return False
        shown = {each for each in after.program.named if not each.negated}
        suspects = [s for s in steps if s.predicate in shown and not isinstance(s.subject, Literal)]
        proofs = (after.solver.prove(*key) for key in {step.key for step in suspects})
        holding: list[Triple] = [proof.triple for proof in proofs if proof is not None]
        entities = {term for step in steps for term in (step.subject, step.value)}
        labels = list(graphs.labels(snapshot, entities))
        self.process.remove({graphs.line(t) for t in (*(s.triple for s in suspects), *labels)})
        holding += (label for label in labels if _is_mentioned(after, label[0]))
        self._add(map(graphs.line, holding))
        return True

    def _add(self, lines: Iterable[str]) -> None:
        def counted() -> Iterable[str]:
            for line in lines:
                self.size += 1
                yield line

        self.process.add(counted())


def _basis(snapshot: Snapshot) -> tuple[object, ...]:
    setup = snapshot.setup
    documents = [document.digest for document in setup.schema.documents]
    return setup.epoch, documents, setup.trust.ratings


def _is_mentioned(world: World, entity: Term) -> bool:
    claims = world.docket.ledger.mentions(entity)
    return any(c.revision <= world.docket.court.revision and world.shows(c) for c in claims)


def _steady_span(snapshot: Snapshot, at: Instant) -> tuple[Instant, Instant]:
    """The time around an instant in which no claim starts or ends."""
    edges = snapshot.db.execute(
        "SELECT max(CASE WHEN start <= ? THEN start END), max(CASE WHEN until <= ? THEN until END),"
        " min(CASE WHEN start > ? THEN start END), min(CASE WHEN until > ? THEN until END)"
        " FROM claims",
        (at,) * 4,
    ).fetchone()
    past, future = ([edge for edge in pair if edge is not None] for pair in (edges[:2], edges[2:]))
    return max(past, default=DAWN), min(future, default=NEVER)
