"""Walks the links between notes, and between episodes and their causes."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from doxa.model.consolidation import Related
from doxa.model.errors import NotFoundError
from doxa.model.records import Episode, Procedure
from doxa.model.rows import ALIAS, EpisodeRow, LinkRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.storage.tables import EPISODES, LINKS, PROCEDURES
from doxa.tenant import episodes, procedures
from doxa.tenant.snapshot import Snapshot

CAUSE, SELF, EFFECT, RELATED = "cause", "self", "effect", "related"

_ROLES = {"causes": (EFFECT, CAUSE), "caused_by": (CAUSE, EFFECT), "related": (RELATED, RELATED)}
_MOST_REACHED = 500


class _Edge(NamedTuple):
    to: int
    role: str
    weight: float


def related(snapshot: Snapshot, name: str, depth: int) -> list[Related]:
    """Causes come before their effects. Otherwise the earlier record comes first."""
    web = _Web(snapshot)
    start = web.find(name)
    reached, frontier = {start: (SELF, 1.0)}, [start]
    for _ in range(depth):
        step = ((seq, edge) for seq in frontier for edge in web.edges(seq))
        frontier = []
        for seq, edge in sorted(step, key=lambda each: -reached[each[0]][1] * each[1].weight):
            if edge.to not in reached and len(reached) < _MOST_REACHED and web.record(edge.to):
                role, weight = reached[seq]
                reached[edge.to] = (
                    edge.role if role in (SELF, edge.role) else RELATED,
                    weight * edge.weight,
                )
                frontier.append(edge.to)
    causes = {
        seq: {e.to for e in web.edges(seq) if e.role == CAUSE} & reached.keys() for seq in reached
    }
    chain = []
    for seq in _in_causal_order(causes, web):
        if (record := web.record(seq)) is not None:
            role, weight = reached[seq]
            chain.append(Related(web.names.get(seq, record.id), role, round(weight, 3), record))
    return chain


def _in_causal_order(causes: dict[int, set[int]], web: _Web) -> Iterator[int]:
    def when(seq: int) -> tuple[object, int]:
        record = web.record(seq)
        return (record.at if isinstance(record, Episode) else record and record.recorded_at), seq

    while True:
        sorter = TopologicalSorter(causes)
        try:
            sorter.prepare()
            break
        except CycleError as error:
            cycle = error.args[
                1
            ]  # each is a cause of the next, and the circle is cut at the earliest
            first = min(range(1, len(cycle)), key=lambda index: when(cycle[index]))
            causes[cycle[first]].discard(cycle[first - 1])
    ready: list[int] = []
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()], key=when)
        yield ready[0]
        sorter.done(ready.pop(0))


class _Web:
    """A note is known by the `seq` of its first record."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._rows: dict[int, EpisodeRow | ProcedureRow | None] = {}
        links = LINKS.select(snapshot.db)
        self.names = {row.seq: row.note for row in links}
        self._notes = {name_key(row.target): row.seq for row in links if row.kind == ALIAS}
        self._links: dict[int, list[_Edge]] = {}
        for row in links:
            self._add(row)

    def _add(self, link: LinkRow) -> None:
        if link.kind in _ROLES and (target := self._notes.get(name_key(link.target))) is not None:
            onward, back = _ROLES[link.kind]
            self._links.setdefault(link.seq, []).append(_Edge(target, onward, link.weight))
            self._links.setdefault(target, []).append(_Edge(link.seq, back, link.weight))

    def find(self, name: str) -> int:
        episode = EPISODES.one(self._snapshot.db, "WHERE id = ?", name)
        seq = episode.seq if episode else self._notes.get(name_key(name.strip("[]")))
        if seq is None or self.record(seq) is None:
            raise NotFoundError(f"{name!r:.80} is neither a note's name nor an episode's id")
        return seq

    def edges(self, seq: int) -> list[_Edge]:
        edges, db = list(self._links.get(seq, ())), self._snapshot.db
        if isinstance(row := self._row(seq), EpisodeRow):
            edges += (
                _Edge(each.seq, CAUSE, 1.0) for each in EPISODES.among(db, "id", row.caused_by)
            )
            effects = EPISODES.select(
                db, "WHERE seq IN (SELECT citing FROM citations WHERE cited = ?)", row.id
            )
            edges += (_Edge(each.seq, EFFECT, 1.0) for each in effects)
        return edges

    def record(self, seq: int) -> Episode | Procedure | None:
        row = self._row(seq)
        if row is None or not self._snapshot.access.clears(row.sensitivity):
            return None
        return (
            episodes.present(row)
            if isinstance(row, EpisodeRow)
            else procedures.present(self._snapshot, row)
        )

    def _row(self, seq: int) -> EpisodeRow | ProcedureRow | None:
        if seq not in self._rows:
            db, this = self._snapshot.db, "WHERE seq = ?"
            self._rows[seq] = EPISODES.one(db, this, seq) or PROCEDURES.one(db, this, seq)
        return self._rows[seq]
