"""The opening context of a conversation: chosen by what each record is, not by a query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace

from doxa.model.consolidation import Wake
from doxa.model.enums import Action, MemoryType, ProcedureKind, Result, Status
from doxa.model.recalled import Item
from doxa.model.records import Fact
from doxa.model.rows import ClaimRow, DigestRow, EpisodeRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.model.time import DAY
from doxa.model.vocabulary import DOXA, SAME_AS
from doxa.reasoning.presenter import Presenter
from doxa.recall.context import count_tokens, describe, frame
from doxa.recall.gate import Gate, Pass
from doxa.recall.strength import strength, temperature
from doxa.storage.tables import DIGESTS, EPISODES, NAMES, PROCEDURES
from doxa.tenant.heat import heat_of
from doxa.tenant.indexing import TextRow
from doxa.tenant.snapshot import Snapshot

SECTIONS = [each.name for each in fields(Wake) if each.name != "text"]

_HEADINGS = {"state": "Current state", "threads": "Open threads", "disputes": "In dispute"}
_SELF = ("user", "the user", "i", "me")
_PER_SECTION = 30
_PER_RELATION = 5
_RECENT_CLAIMS = 300
_RECENT = 14 * DAY
_LONGEST_LINE = 400
_PATTERNS = (ProcedureKind.LESSON, ProcedureKind.OBSTACLE)


def gather(snapshot: Snapshot, scope: str | None) -> dict[str, list[Item]]:
    """The candidates for each section, best first."""
    return _Gatherer(snapshot, scope).sections()


def compose(sections: dict[str, list[Item]], max_tokens: int) -> Wake:
    """The role and the constraints get their room first. The other sections then take turns."""
    order = [(name, item) for name in SECTIONS[:2] for item in sections[name]]
    for rank in range(_PER_SECTION):
        order += (
            (name, sections[name][rank]) for name in SECTIONS[2:] if rank < len(sections[name])
        )
    chosen: dict[str, list[Item]] = {name: [] for name in SECTIONS}
    room, seen = max_tokens - count_tokens(frame(["-"])), set()
    for name, item in order:
        cost = count_tokens(describe(item, _LONGEST_LINE)) + 1
        cost += 0 if chosen[name] else count_tokens(_heading(name)) + 1
        if item.id not in seen and cost <= room:
            chosen[name].append(item)
            seen.add(item.id)
            room -= cost
    lines = (
        line
        for name, items in chosen.items()
        if items
        for line in (_heading(name), *(describe(item, _LONGEST_LINE) for item in items))
    )
    return Wake(**chosen, text=frame(lines))


def _heading(section: str) -> str:
    return f"{_HEADINGS.get(section, section.capitalize())}:"


class _Gatherer:
    def __init__(self, snapshot: Snapshot, scope: str | None) -> None:
        self._snapshot, self._db = snapshot, snapshot.db
        self._world = snapshot.world(visible=snapshot.visible(scope))
        self._gate = Gate(snapshot, Presenter(self._world), scope)

    def sections(self) -> dict[str, list[Item]]:
        select, own = self._snapshot.ledger.select, self._own_claims()
        know_how = PROCEDURES.select(self._db, "ORDER BY seq DESC LIMIT 2000")
        role = [row for row in know_how if "role" in map(name_key, row.cues)]
        pins = f"WHERE pinned = 1 ORDER BY seq DESC LIMIT {4 * _PER_SECTION}"
        pinned = [
            *select(pins),
            *(row for row in know_how if row.pinned),
            *EPISODES.select(self._db, pins),
        ]
        recent = select(f"ORDER BY seq DESC LIMIT {_RECENT_CLAIMS}")
        constraints = [*filter(self._constrains, own), *(row for row in know_how if row.action)]
        traits = self._snapshot.setup.schema.traits
        state = sorted(
            (c for c in own if not self._constrains(c)),
            key=lambda c: not traits(c.relation).functional,
        )
        contested = self._items(
            (c for c in (*own, *recent) if self._world.program.may_conflict(c)), None
        )
        return {
            "role": self._items(role),
            "constraints": [
                replace(item, constraint=True) for item in self._items(constraints, None)
            ],
            "pinned": self._items(row for row in pinned if row not in role),
            "disputes": [
                item for item in contested if item.action is Action.WARN or _is_disputed(item)
            ],
            "preferences": self._items(r for r in know_how if r.kind == ProcedureKind.PREFERENCE),
            "state": [
                item
                for item in self._items(state, None)
                if item.action is not Action.WARN and not _is_disputed(item)
            ],
            "threads": self._items(self._open_threads()),
            "patterns": sorted(
                self._items(r for r in know_how if r.kind in _PATTERNS), key=lambda i: -i.score
            ),
        }

    def _own_claims(self) -> list[ClaimRow]:
        """The owner's latest claims on each relation, and all that may be constraints."""
        snapshot, claims = self._snapshot, list[ClaimRow]()
        names = NAMES.among(self._db, "key", {name_key(snapshot.access.owner), *_SELF})
        for owner in {
            alias for row in names for alias in self._world.docket.identity.aliases(row.iri)
        }:
            for relation in sorted(snapshot.setup.program.claimed - {SAME_AS}):
                latest = "WHERE subject = ? AND relation = ? ORDER BY start DESC, seq DESC LIMIT 200"
                slot = snapshot.ledger.select(latest, owner, relation)
                functional = snapshot.setup.schema.traits(relation).functional
                claims += (
                    c
                    for n, c in enumerate(slot)
                    if n < _PER_RELATION * (1 + 3 * functional) or self._constrains(c)
                )
        return sorted(claims, key=lambda claim: -claim.said_at)

    def _constrains(self, claim: ClaimRow) -> bool:
        flag = self._snapshot.setup.schema.graph.flag
        denial = claim.negated and flag(claim.relation, DOXA + "constraintIfDenied")
        return denial or flag(claim.relation, DOXA + "constraint")

    def _open_threads(self) -> Iterator[DigestRow | EpisodeRow]:
        """The last thread, and each recent one that stopped at a question or short of success."""
        last: dict[str | None, EpisodeRow] = {}
        for row in EPISODES.select(
            self._db, "WHERE at <= ? ORDER BY at DESC, seq DESC LIMIT 300", self._snapshot.now
        ):
            last.setdefault(row.thread, row)
        for rank, (thread, row) in enumerate(last.items()):
            unfinished = row.result in (
                Result.FAILURE,
                Result.PARTIAL,
            ) or row.text.rstrip().endswith("?")
            if (rank == 0 and row.result != Result.SUCCESS) or (
                unfinished and row.at > self._snapshot.now - _RECENT
            ):
                yield row
                yield from DIGESTS.select(self._db, "WHERE kind = 'thread' AND label = ?", thread)

    def _items(
        self, rows: Iterable[ClaimRow | TextRow], most: int | None = _PER_SECTION
    ) -> list[Item]:
        snapshot, listed = self._snapshot, list(rows)
        heats, items = heat_of(self._db, (row.seq for row in listed)), dict[str, Item]()
        for row in listed:
            heat = heats[row.seq]
            passed = (
                self._gate.fact(row, heat)
                if isinstance(row, ClaimRow)
                else self._gate.text(row, heat)
            )
            if isinstance(passed, Pass) and len(items) != most:
                record, level = (
                    passed.record,
                    strength(row, heat, snapshot.now, snapshot.access.site.policy),
                )
                kind = (
                    MemoryType.FACT
                    if isinstance(row, ClaimRow)
                    else MemoryType.PROCEDURE
                    if isinstance(row, ProcedureRow)
                    else MemoryType.EPISODE
                )
                text = str(record) if isinstance(row, ProcedureRow) else getattr(record, "text", "")
                items[record.id] = Item(
                    record.id,
                    kind,
                    text,
                    level,
                    passed.action,
                    record,
                    {"strength": level},
                    temperature(level),
                    passed.caution,
                )
        return list(items.values())


def _is_disputed(item: Item) -> bool:
    return isinstance(item.record, Fact) and item.record.status is Status.DISPUTED
