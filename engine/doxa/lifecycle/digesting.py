"""Digests of threads and of months, and a narrative over the months."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from doxa.extraction.requests import requests_to_forget
from doxa.lifecycle.echoes import without_recalled
from doxa.lifecycle.phrases import FORGOTTEN, sentences
from doxa.lifecycle.reading import is_machine
from doxa.lifecycle.removal import delete_records
from doxa.model.consolidation import SleepReport
from doxa.model.forms import DIGEST
from doxa.model.records import Digest
from doxa.model.rows import REDIGEST, DigestRow, EpisodeRow
from doxa.model.terms import new_id
from doxa.model.time import instant_of, moment, parse_time
from doxa.model.words import terms
from doxa.reasoning.presenter import Presenter
from doxa.recall.gate import Gate
from doxa.schema.record_shapes import require_shape
from doxa.storage.tables import DIGESTS, EPISODES
from doxa.tenant import digests
from doxa.tenant.heat import heat_of
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

THREAD, MONTH, NARRATIVE = "thread", "month", "narrative"
Narrator = Callable[[Sequence[str]], str]

_FEWEST_EPISODES = 2
_LATEST_EPISODES = 300
_MOST_SENTENCES = 5
_LONGEST_SENTENCE = 300
_MONTHS_TOLD = 12
_RECHECKED = 50


class Subject(NamedTuple):
    """What one digest is of. Scopes and levels are never mixed."""

    kind: str
    label: str
    scope: str | None
    sensitivity: str | None


class _Sentence(NamedTuple):
    episode: EpisodeRow
    place: int
    text: str
    terms: frozenset[str]


def subjects_of(rows: Iterable[EpisodeRow]) -> Iterator[Subject]:
    for row in rows:
        yield Subject(MONTH, moment(row.at).isoformat()[:7], row.scope, row.sensitivity)
        if row.thread is not None:
            yield Subject(THREAD, row.thread, row.scope, row.sensitivity)


def outdated(snapshot: Snapshot) -> Iterator[Subject]:
    """Recall withholds any stale digest. The recent ones are also worth rebuilding."""
    gate, marked = _gate(snapshot), "WHERE seq IN (SELECT seq FROM marks WHERE kind = ?)"
    yield from subjects_of(EPISODES.select(snapshot.db, marked, REDIGEST))
    for row in DIGESTS.select(snapshot.db, f"ORDER BY seq DESC LIMIT {_RECHECKED}"):
        if gate.is_stale(row):
            yield Subject(row.kind, row.label, row.scope, row.sensitivity)


def drafts(snapshot: Snapshot, subjects: Iterable[Subject]) -> dict[Subject, DigestRow | None]:
    """A digest for each subject, or None where there is too little to sum up."""
    gate = _gate(snapshot)
    wanted = (
        each
        for each in subjects
        if each.kind != NARRATIVE and snapshot.access.clears(each.sensitivity)
    )
    return {subject: _digest(snapshot, gate, subject) for subject in dict.fromkeys(wanted)}


def narratives(snapshot: Snapshot, subjects: Iterable[Subject]) -> dict[Subject, list[DigestRow]]:
    """For each scope and level among these subjects, the latest months that can be told."""
    gate, told = _gate(snapshot), {}
    for scope, level in {each[2:] for each in subjects if snapshot.access.clears(each.sensitivity)}:
        months = [
            row
            for row in DIGESTS.select(
                snapshot.db, "WHERE kind = ? ORDER BY label DESC, seq DESC LIMIT 100", MONTH
            )
            if (row.scope, row.sensitivity) == (scope, level)
        ]
        fresh = [row for row in months[:_MONTHS_TOLD] if not gate.is_stale(row)]
        told[Subject(NARRATIVE, "", scope, level)] = fresh[::-1]
    return told


def narrate(
    subject: Subject, months: list[DigestRow], narrator: Narrator | None
) -> DigestRow | None:
    if len(months) < 2:
        return None
    if narrator is None:
        told = [f"{row.label}: {sentences(row.text)[0]}" for row in months]
        text = "\n".join(told)
    else:
        text = narrator([f"{row.label}: {row.text}" for row in months])
    evidence = tuple(id for row in months for id in row.evidence)
    return _row(subject, text, months[0].since, months[-1].until, evidence)


def store(
    writer: Writer, made: dict[Subject, DigestRow | None], epoch: str | None, report: SleepReport
) -> bool:
    """Stores nothing if anything was erased since the episodes were read."""
    if writer.setup.epoch != epoch:
        return False
    for subject, row in made.items():
        old = [
            d
            for d in DIGESTS.select(writer.db, "WHERE kind = ? AND label = ?", *subject[:2])
            if (d.scope, d.sensitivity) == subject[2:]
        ]
        if [(d.text, d.evidence) for d in old] == ([(row.text, row.evidence)] if row else []):
            continue
        if old:
            delete_records(writer, old)
        if row is not None:
            require_shape(DIGEST, row)
            head = writer.head
            row = row._replace(
                seq=writer.next_seq(), revision=head.revision, recorded_at=head.recorded_at
            )
            digests.insert_digests(writer.db, [row])
            report.digests.append(digests.present(row))
    return True


def current(snapshot: Snapshot, scope: str | None, limit: int) -> list[Digest]:
    gate = _gate(snapshot)
    shown = (
        row
        for row in DIGESTS.select(snapshot.db, "ORDER BY until DESC, seq DESC")
        if snapshot.access.clears(row.sensitivity)
        and (scope is None or row.scope in (None, scope))
        and not gate.is_stale(row)
    )
    return [digests.present(row) for row in islice(shown, limit)][::-1]


def _gate(snapshot: Snapshot) -> Gate:
    return Gate(snapshot, Presenter(snapshot.world()))


def _digest(snapshot: Snapshot, gate: Gate, subject: Subject) -> DigestRow | None:
    rows = _episodes(snapshot, subject)
    if len(rows) < _FEWEST_EPISODES:
        return None
    heat = heat_of(snapshot.db, (row.seq for row in rows))
    left = [
        each for row in rows if heat[row.seq].quarantined_at is None for each in _sentences(row)
    ]
    common = Counter(term for each in left for term in each.terms)
    chosen: list[_Sentence] = []

    def worth(sentence: _Sentence) -> float:
        """A sentence is worth the recurring words that it adds, for its length."""
        episode, said = sentence.episode, sum(math.log1p(common[term]) for term in sentence.terms)
        matters = 1 + (episode.result is not None) / 2 + episode.pinned + (episode.salience or 0)
        return (
            said
            / math.sqrt(len(sentence.terms) + 4)
            * matters
            * (0.5 if is_machine(episode) else 1)
        )

    left = sorted(left, key=worth, reverse=True)[: 8 * _MOST_SENTENCES]
    while left and len(chosen) < min(_MOST_SENTENCES, 1 + len(rows) // 2):
        left.remove(best := max(left, key=worth))
        if worth(best) > 0 and gate.may_be_summed_up(best.episode):
            chosen.append(best)
            for term in best.terms:
                common[term] = 0
    if not chosen:
        return None
    chosen.sort(key=lambda each: (each.episode.at, each.episode.seq, each.place))
    evidence = tuple(dict.fromkeys(each.episode.id for each in chosen))
    return _row(subject, "\n".join(map(_attributed, chosen)), rows[-1].at, rows[0].at, evidence)


def _episodes(snapshot: Snapshot, subject: Subject) -> list[EpisodeRow]:
    """The latest first."""
    given: tuple[object, ...]
    if subject.kind == THREAD:
        where, given = "thread = ?", (subject.label,)
    else:
        start = moment(parse_time(subject.label, "month")[0])
        last = start + relativedelta(day=31, hour=23, minute=59, second=59, microsecond=999_999)
        where, given = "at BETWEEN ? AND ?", (instant_of(start), instant_of(last))
    filed = "coalesce(scope, '') = ? AND coalesce(sensitivity, '') = ?"
    latest = f"WHERE {where} AND {filed} ORDER BY at DESC, seq DESC LIMIT {_LATEST_EPISODES}"
    return EPISODES.select(
        snapshot.db, latest, *given, subject.scope or "", subject.sensitivity or ""
    )


def _sentences(row: EpisodeRow) -> Iterator[_Sentence]:
    for place, text in enumerate(sentences(without_recalled(row.text[:4000]))):
        said = frozenset(terms(text))
        plain = not (text.endswith(("?", "？")) or FORGOTTEN in text)
        if (
            plain
            and len(said) > 1
            and len(text) <= _LONGEST_SENTENCE
            and not requests_to_forget(text)
        ):
            yield _Sentence(row, place, text, said)


def _attributed(sentence: _Sentence) -> str:
    return f"{sentence.episode.speaker or sentence.episode.source}: {sentence.text}"


def _row(
    subject: Subject, text: str, since: int, until: int, evidence: tuple[str, ...]
) -> DigestRow:
    return DigestRow(0, new_id("d"), text, *subject[:2], since, until, evidence, *subject[2:], 0, 0)
