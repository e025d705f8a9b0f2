"""Walks the links between notes, and between episodes and their causes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from doxa.model.consolidation import Related
from doxa.model.errors import NotFoundError
from doxa.model.records import Episode, Procedure
from doxa.model.rows import ALIAS, EpisodeRow, LinkRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.records import episodes, procedures
from doxa.tenant.snapshot import Snapshot

CAUSE, SELF, EFFECT, RELATED = "cause", "self", "effect", "related"

_ROLES = {"causes": (EFFECT, CAUSE), "caused_by": (CAUSE, EFFECT), "related": (RELATED, RELATED)}
_MOST_REACHED = 500
_WEIGHT_DIGITS = 3

_When = Callable[[int], tuple[datetime, int]]


class _Edge(NamedTuple):
    to: int
    role: str
    weight: float


class _Reach(NamedTuple):
    """How a record stands to the one asked about."""

    role: str
    weight: float

    def across(self, edge: _Edge) -> _Reach:
        """A cause of a cause is a cause, but another effect of a cause is only related."""
        role = edge.role if self.role in (SELF, edge.role) else RELATED
        return _Reach(role, self.weight * edge.weight)


def related(snapshot: Snapshot, name: str, depth: int) -> list[Related]:
    """Causes come before their effects. Otherwise the earlier record comes first."""
    web = _Web(snapshot)
    reached = _walk(web, web.find(name), depth)
    records = {seq: record for seq in reached if (record := web.record(seq))}
    causes = {
        seq: {edge.to for edge in web.edges(seq) if edge.role == CAUSE} & reached.keys()
        for seq in reached
    }

    def when(seq: int) -> tuple[datetime, int]:
        record = records[seq]
        return record.at if isinstance(record, Episode) else record.recorded_at, seq

    return [
        Related(
            web.names.get(seq, records[seq].id),
            reached[seq].role,
            round(reached[seq].weight, _WEIGHT_DIGITS),
            records[seq],
        )
        for seq in _in_causal_order(causes, when)
    ]


def _walk(web: _Web, start: int, depth: int) -> dict[int, _Reach]:
    """Each record by its shortest path: of several, a causal one, and then the heaviest."""
    reached, frontier = {start: _Reach(SELF, 1.0)}, [start]
    for _ in range(depth):
        steps = [
            (edge.to, reached[seq].across(edge)) for seq in frontier for edge in web.edges(seq)
        ]
        frontier = []
        for seq, reach in sorted(steps, key=lambda s: (s[1].role == RELATED, -s[1].weight)):
            if seq not in reached and len(reached) < _MOST_REACHED and web.record(seq):
                reached[seq] = reach
                frontier.append(seq)
    return reached


def _in_causal_order(causes: dict[int, set[int]], when: _When) -> Iterator[int]:
    """A topological sort. A circle of causes is cut before its earliest record."""
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(causes)
    graph.add_edges_from((cause, seq) for seq in causes for cause in sorted(causes[seq]))
    while not nx.is_directed_acyclic_graph(graph):
        graph.remove_edge(*min(nx.find_cycle(graph), key=lambda link: when(link[1]))[:2])
    return iter(nx.lexicographical_topological_sort(graph, key=when))


class _Web:
    """A note is known by the `seq` of its first record."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._rows: dict[int, EpisodeRow | ProcedureRow | None] = {}
        links = sorted(snapshot.db.links.all(), key=lambda row: (row.seq, row.kind, row.target))
        self.names = {row.seq: row.note for row in links}
        self._notes = {name_key(row.target): row.seq for row in links if row.kind == ALIAS}
        # A note's own name outranks another's title or alias.
        self._notes |= {name_key(name): seq for seq, name in self.names.items()}
        self._links: dict[int, list[_Edge]] = {}
        for row in links:
            self._add(row)

    def _add(self, link: LinkRow) -> None:
        target = self._notes.get(name_key(link.target))
        if link.kind in _ROLES and target is not None and target != link.seq:
            onward, back = _ROLES[link.kind]
            self._links.setdefault(link.seq, []).append(_Edge(target, onward, link.weight))
            self._links.setdefault(target, []).append(_Edge(link.seq, back, link.weight))

    def find(self, name: str) -> int:
        episode = self._snapshot.db.episodes.find(id=name)
        seq = episode.seq if episode else self._notes.get(name_key(name.strip("[]")))
        if seq is None or self.record(seq) is None:
            raise NotFoundError(f"{name!r:.80} is neither a note's name nor an episode's id")
        return seq

    def edges(self, seq: int) -> list[_Edge]:
        edges, db = list(self._links.get(seq, ())), self._snapshot.db
        if isinstance(row := self._row(seq), EpisodeRow):
            causes = db.episodes.among("id", row.caused_by)
            edges += (_Edge(each.seq, CAUSE, 1.0) for each in causes)
            effects = db.episodes.citing([row.id])
            edges += (_Edge(each.seq, EFFECT, 1.0) for each in effects)
        return edges

    def record(self, seq: int) -> Episode | Procedure | None:
        row = self._row(seq)
        if row is None or not self._snapshot.sees(row):
            return None
        if isinstance(row, EpisodeRow):
            return episodes.present(row)
        return procedures.present(self._snapshot, row)

    def _row(self, seq: int) -> EpisodeRow | ProcedureRow | None:
        if seq not in self._rows:
            db = self._snapshot.db
            self._rows[seq] = db.episodes.find(seq=seq) or db.procedures.find(seq=seq)
        return self._rows[seq]
