"""The opening context of a conversation: chosen by what each record is, not by a query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from itertools import groupby, islice, zip_longest
from typing import TypeVar

from doxa.model.consolidation import Wake
from doxa.model.enums import Action, MemoryType, ProcedureKind, Result, Status
from doxa.model.recalled import Item, Record
from doxa.model.records import Digest, Episode, Fact, Procedure
from doxa.model.rows import (
    ActivityRow,
    ClaimRow,
    DigestRow,
    EpisodeRow,
    ProcedureRow,
    TextRow,
)
from doxa.model.terms import Term
from doxa.model.time import DAY
from doxa.model.vocabulary import DOXA, SAME_AS
from doxa.reasoning.presenter import Presenter
from doxa.recall.gate import Gate, Pass
from doxa.recall.prompt import authority_of, count_tokens, describe, frame, severity
from doxa.recall.query.mentions import owner_keys
from doxa.recall.strength import strength, temperature
from doxa.tenant.snapshot import Snapshot

Sourced = TypeVar("Sourced", bound=ClaimRow | EpisodeRow | ProcedureRow)
Sections = dict[str, list[Item]]

SECTIONS = [each.name for each in fields(Wake) if each.name != "text"]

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
    """Room goes by authority. Among equals the constraints come first, the most severe first,
    then the role, and then the other sections by turns.
    """
    others = [name for name in SECTIONS if name not in ("constraints", "role")]
    authorities = {authority_of(item) for items in sections.values() for item in items}
    for authority in sorted(authorities, reverse=True):
        tier = {
            n: [e for e in items if authority_of(e) == authority] for n, items in sections.items()
        }
        yield from (("constraints", item) for item in sorted(tier["constraints"], key=severity))
        yield from (("role", item) for item in tier["role"])
        for turn in zip_longest(*(tier[name] for name in others)):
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
        own = self._by_authority(sorted(self._own_claims(), key=lambda claim: -claim.said_at))
        rules = self._db.procedures.rules()
        constraints = self._items([*filter(self._constrains, own), *rules])
        patterns = self._know_how(ProcedureKind.LESSON, ProcedureKind.OBSTACLE)
        return {
            "role": _first(self._items(self._enough(self._db.procedures.cued("role")))),
            "constraints": [replace(item, constraint=True) for item in constraints],
            "pinned": _first(self._items(self._pinned())),
            "disputes": _first(self._disputes(own)),
            "preferences": _first(self._know_how(ProcedureKind.PREFERENCE)),
            "decisions": _first(self._know_how(ProcedureKind.DECISION)),
            "state": _first(self._state(own)),
            "threads": _first(self._items(self._open_threads())),
            "patterns": _first(
                sorted(patterns, key=lambda item: (-authority_of(item), -item.score))
            ),
        }

    def _know_how(self, *kinds: ProcedureKind) -> Iterator[Item]:
        return self._items(self._enough(self._db.procedures.of_kinds(kinds)))

    def _pinned(self) -> list[ClaimRow | EpisodeRow | ProcedureRow]:
        db = self._db
        return self._enough([*db.claims.pinned(), *db.procedures.pinned(), *db.episodes.pinned()])

    def _enough(self, rows: Iterable[Sourced]) -> list[Sourced]:
        return self._by_authority(filter(self._visibility, rows))[:_ROWS_PER_SECTION]

    def _by_authority(self, rows: Iterable[Sourced]) -> list[Sourced]:
        return sorted(rows, key=lambda row: -self._snapshot.setup.trust.of(row.source))

    def _own_claims(self) -> set[ClaimRow]:
        """The owner's latest claims on each relation, and all that are constraints."""
        aliases = self._world.identity.aliases
        names = self._db.names.among("key", owner_keys(self._snapshot))
        owners = {alias for row in names for alias in aliases(row.iri)}
        relations = self._snapshot.setup.program.claimed - {SAME_AS}
        slots = (self._slot(who, each) for who in owners for each in relations)
        return {claim for slot in slots for claim in slot if self._visibility(claim)}

    def _slot(self, owner: Term, relation: Term) -> list[ClaimRow]:
        table = self._db.claims
        if self._schema.graph.flag(relation, DOXA + "constraint"):
            return table.all(subject=owner, relation=relation)
        claims = table.latest(_ROWS_PER_RELATION, subject=owner, relation=relation)
        if len(claims) == _ROWS_PER_RELATION:
            claims = list(self._latest_of_each_authority(owner, relation))
        if self._schema.graph.flag(relation, DOXA + "constraintIfDenied"):
            claims += table.all(subject=owner, relation=relation, negated=1)
        return claims

    def _latest_of_each_authority(self, owner: Term, relation: Term) -> Iterator[ClaimRow]:
        """Neither a lesser source's claims nor those out of sight take a place from another's."""
        table, authority = self._db.claims, self._snapshot.setup.trust.of
        seen, usual = self._visibility.filter, self._schema.traits(relation).sensitivity
        sources = sorted(table.values("source", subject=owner, relation=relation), key=authority)
        for _, tier in groupby(sources, authority):
            yield from table.latest_seen(
                relation, owner, list(tier), seen, usual, _ROWS_PER_RELATION
            )

    def _constrains(self, claim: ClaimRow) -> bool:
        return self._schema.is_constraint(claim.relation, claim.negated)

    def _disputes(self, own: list[ClaimRow]) -> Iterator[Item]:
        claims = self._by_authority(
            [*own, *filter(self._visibility, self._db.claims.newest(_ROWS_PER_SECTION))]
        )
        rivals = (claim for claim in claims if self._world.program.may_conflict(claim))
        return (item for item in self._items(rivals) if _is_contested(item))

    def _state(self, own: list[ClaimRow]) -> Iterator[Item]:
        """What has one value comes first, such as a home. No long list may fill the section."""
        slots: dict[tuple[float, Term], list[ClaimRow]] = {}
        ordered = sorted(own, key=lambda c: not self._schema.traits(c.relation).functional)
        for claim in (each for each in self._by_authority(ordered) if not self._constrains(each)):
            authority = self._snapshot.setup.trust.of(claim.source)
            slots.setdefault((authority, claim.relation), []).append(claim)
        given: dict[Term, set[str]] = {}
        for (_, relation), claims in slots.items():
            for item in self._items(claims):
                if len(ids := given.setdefault(relation, set())) == _VALUES_PER_RELATION:
                    break
                if item.id not in ids and not _is_contested(item):
                    ids.add(item.id)
                    yield item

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
            features={"strength": level, "authority": self._authority(record)},
            temperature=temperature(level),
            caution=passed.caution,
        )

    def _authority(self, record: Record) -> float:
        """A fact has that of its greatest source, and a digest that of its least."""
        authority = self._snapshot.setup.trust.of
        if isinstance(record, Fact):
            return max(authority(claim.source) for claim in record.claims)
        if isinstance(record, Digest):
            cited = self._db.episodes.among("id", record.evidence)
            return min((authority(each.source) for each in cited), default=0)
        return authority(record.source) if isinstance(record, Episode | Procedure) else 1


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
