"""The opening context of a conversation: chosen by what each record is, not by a query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from itertools import islice, zip_longest

from doxa.model.consolidation import Wake
from doxa.model.enums import Action, MemoryType, ProcedureKind, Result, Status
from doxa.model.recalled import Item, Record
from doxa.model.records import Digest, Episode, Fact
from doxa.model.rows import ActivityRow, ClaimRow, DigestRow, EpisodeRow, RecordRow, TextRow
from doxa.model.terms import Term
from doxa.model.time import DAY
from doxa.model.vocabulary import DOXA, SAME_AS
from doxa.reasoning.presenter import Presenter
from doxa.recall.gate import Gate, Pass
from doxa.recall.prompt import count_tokens, describe, frame
from doxa.recall.query.mentions import owner_keys
from doxa.recall.strength import strength, temperature
from doxa.tenant.snapshot import Snapshot

Sections = dict[str, list[Item]]

SECTIONS = [each.name for each in fields(Wake) if each.name != "text"]

_URGENT = ("role", "constraints")
_HEADINGS = {"state": "Current state", "threads": "Open threads", "disputes": "In dispute"}
_PER_SECTION = 30
# Enough rows for a full section, though some will be withheld or say the same.
_ROWS_PER_SECTION = 10 * _PER_SECTION
_ROWS_PER_RELATION = 20
_VALUES_PER_RELATION = 5
_RECENT = 14 * DAY
_LONGEST_LINE = 400
_UNFINISHED = (Result.FAILURE, Result.PARTIAL)


def gather(snapshot: Snapshot, scope: str | None) -> Sections:
    """The candidates for each section, best first."""
    return _Gatherer(snapshot, scope).sections()


def compose(sections: Sections, max_tokens: int) -> Wake:
    """Whole items only, and each in the first section that has room for it."""
    chosen: Sections = {name: [] for name in SECTIONS}
    room, seen = max_tokens - count_tokens(frame(["-"])), set[str]()
    for name, item in _by_urgency(sections):
        added = [_line(item)] if chosen[name] else [_heading(name), _line(item)]
        cost = sum(count_tokens(line) + 1 for line in added)
        if item.id not in seen and cost <= room:
            chosen[name].append(item)
            seen.add(item.id)
            room -= cost
    lines = [
        line
        for name, items in chosen.items()
        if items
        for line in (_heading(name), *map(_line, items))
    ]
    return Wake(**chosen, text=frame(lines))


def _by_urgency(sections: Sections) -> Iterator[tuple[str, Item]]:
    """The role and the constraints get their room first. The other sections then take turns."""
    yield from ((name, item) for name in _URGENT for item in sections[name])
    others = [name for name in SECTIONS if name not in _URGENT]
    for turn in zip_longest(*(sections[name] for name in others)):
        yield from ((name, item) for name, item in zip(others, turn, strict=True) if item)


def _heading(section: str) -> str:
    return f"{_HEADINGS.get(section, section.capitalize())}:"


def _line(item: Item) -> str:
    return describe(item, _LONGEST_LINE)


class _Gatherer:
    def __init__(self, snapshot: Snapshot, scope: str | None) -> None:
        self._snapshot, self._db, self._schema = snapshot, snapshot.db, snapshot.setup.schema
        self._visibility = snapshot.visibility(scope)
        self._world = snapshot.world(visible=self._visibility)
        self._gate = Gate(snapshot, Presenter(self._world), scope)

    def sections(self) -> Sections:
        own = sorted(self._own_claims(), key=lambda claim: -claim.said_at)
        rules = self._db.procedures.rules()
        constraints = self._items([*filter(self._constrains, own), *rules])
        patterns = self._know_how(ProcedureKind.LESSON, ProcedureKind.OBSTACLE)
        return {
            "role": _first(self._items(self._db.procedures.cued("role", _ROWS_PER_SECTION))),
            "constraints": [replace(item, constraint=True) for item in constraints],
            "pinned": _first(self._items(self._pinned())),
            "disputes": _first(self._disputes(own)),
            "preferences": _first(self._know_how(ProcedureKind.PREFERENCE)),
            "state": _first(self._state(own)),
            "threads": _first(self._items(self._open_threads())),
            "patterns": _first(sorted(patterns, key=lambda item: -item.score)),
        }

    def _know_how(self, *kinds: ProcedureKind) -> Iterator[Item]:
        return self._items(self._db.procedures.of_kinds(kinds, _ROWS_PER_SECTION))

    def _pinned(self) -> Iterator[RecordRow]:
        for table in (self._db.claims, self._db.procedures, self._db.episodes):
            yield from table.pinned(_ROWS_PER_SECTION)

    def _own_claims(self) -> set[ClaimRow]:
        """The owner's latest claims on each relation, and all that are constraints."""
        aliases = self._world.identity.aliases
        names = self._db.names.among("key", owner_keys(self._snapshot))
        owners = {alias for row in names for alias in aliases(row.iri)}
        relations = self._snapshot.setup.program.claimed - {SAME_AS}
        return {claim for who in owners for each in relations for claim in self._slot(who, each)}

    def _slot(self, owner: Term, relation: Term) -> list[ClaimRow]:
        table = self._db.claims
        if self._schema.graph.flag(relation, DOXA + "constraint"):
            return table.all(subject=owner, relation=relation)
        claims = table.latest(_ROWS_PER_RELATION, subject=owner, relation=relation)
        if self._schema.graph.flag(relation, DOXA + "constraintIfDenied"):
            claims += table.all(subject=owner, relation=relation, negated=1)
        return claims

    def _constrains(self, claim: ClaimRow) -> bool:
        flag = self._schema.graph.flag
        denial = claim.negated and flag(claim.relation, DOXA + "constraintIfDenied")
        return denial or flag(claim.relation, DOXA + "constraint")

    def _disputes(self, own: list[ClaimRow]) -> Iterator[Item]:
        claims = (*own, *self._db.claims.newest(_ROWS_PER_SECTION))
        rivals = (claim for claim in claims if self._world.program.may_conflict(claim))
        return (item for item in self._items(rivals) if _is_contested(item))

    def _state(self, own: list[ClaimRow]) -> Iterator[Item]:
        """What has one value comes first, such as a home. No long list may fill the section."""
        slots: dict[Term, list[ClaimRow]] = {}
        for claim in sorted(own, key=lambda c: not self._schema.traits(c.relation).functional):
            if not self._constrains(claim):
                slots.setdefault(claim.relation, []).append(claim)
        for claims in slots.values():
            settled = (item for item in self._items(claims) if not _is_contested(item))
            yield from islice(settled, _VALUES_PER_RELATION)

    def _open_threads(self) -> Iterator[DigestRow | EpisodeRow]:
        """The last thread, and each recent one that stopped at a question or short of success."""
        for rank, row in enumerate(self._last_turns()):
            unfinished = row.result in _UNFINISHED or row.text.rstrip().endswith("?")
            recent = row.at > self._snapshot.now - _RECENT
            if row.result != Result.SUCCESS and (rank == 0 or (unfinished and recent)):
                yield row
                yield from sorted(self._db.digests.all(kind="thread", label=row.thread))

    def _last_turns(self) -> Iterable[EpisodeRow]:
        """Of each thread that the caller may see, latest first."""
        seen, until = self._visibility, self._snapshot.now + 1
        last: dict[str | None, EpisodeRow] = {}
        for row in self._db.episodes.latest(seen.filter, _ROWS_PER_SECTION, until=until):
            if seen.trusts(row.source):
                last.setdefault(row.thread, row)
        return last.values()

    def _items(self, rows: Iterable[ClaimRow | TextRow]) -> Iterator[Item]:
        """Those that pass the gate, each once."""
        listed, seen = list(rows), set[str]()
        activities = self._db.activity.of(row.seq for row in listed)
        for row in listed:
            passed = self._gate.decide(row, activities[row.seq])
            if isinstance(passed, Pass) and passed.record.id not in seen:
                seen.add(passed.record.id)
                yield self._item(row, activities[row.seq], passed)

    def _item(self, row: ClaimRow | TextRow, activity: ActivityRow, passed: Pass) -> Item:
        record, snapshot = passed.record, self._snapshot
        level = strength(row, activity, snapshot.now, snapshot.access.context.policy)
        kind, text = _type_and_text(record)
        return Item(
            record.id,
            kind,
            text,
            score=level,
            action=passed.action,
            record=record,
            features={"strength": level},
            temperature=temperature(level),
            caution=passed.caution,
        )


def _first(items: Iterable[Item]) -> list[Item]:
    return list(islice(items, _PER_SECTION))


def _type_and_text(record: Record) -> tuple[MemoryType, str]:
    if isinstance(record, Fact):
        return MemoryType.FACT, record.text
    if isinstance(record, Episode | Digest):
        return MemoryType.EPISODE, record.text
    return MemoryType.PROCEDURE, str(record)


def _is_contested(item: Item) -> bool:
    disputed = isinstance(item.record, Fact) and item.record.status is Status.DISPUTED
    return disputed or item.action is Action.WARN
