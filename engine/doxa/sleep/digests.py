"""Digests of threads and of months, and a narrative over the months."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from doxa.model.errors import InputError
from doxa.model.forms import DIGEST
from doxa.model.records import Digest
from doxa.model.rows import DigestRow, EpisodeRow
from doxa.model.terms import new_id, require_text
from doxa.model.time import instant_of, moment, parse_time
from doxa.ontology.record_shapes import require_shape
from doxa.recall.gate import Gate
from doxa.records import digests
from doxa.sleep.summary import headline, summarise
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

THREAD, MONTH, NARRATIVE = "thread", "month", "narrative"
Narrator = Callable[[Sequence[str]], str]

_FEWEST_EPISODES = 2
_LATEST_EPISODES = 300
_FEWEST_MONTHS, _MONTHS_TOLD = 2, 12
_RECHECKED = 50
_TO_END_OF_MONTH = relativedelta(day=31, hour=23, minute=59, second=59, microsecond=999_999)


class Subject(NamedTuple):
    """What one digest is of. Scopes and levels are never mixed."""

    kind: str
    label: str
    scope: str | None
    sensitivity: str | None

    @property
    def narrative(self) -> Subject:
        """The one that tells of this."""
        return self._replace(kind=NARRATIVE, label="")


class Month(NamedTuple):
    digest: DigestRow
    headline: str


Drafts = dict[Subject, DigestRow | None]
"""None stands where there is too little to sum up."""


def subjects_of(rows: Iterable[EpisodeRow]) -> Iterator[Subject]:
    for row in rows:
        if row.thread is not None:
            yield Subject(THREAD, row.thread, row.scope, row.sensitivity)
        yield Subject(MONTH, moment(row.at).isoformat()[:7], row.scope, row.sensitivity)


class Drafter:
    """Finds and drafts digests with one gate, so the claims behind an episode are weighed once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._gate = snapshot, _gate(snapshot)

    def due(self, new: Collection[Subject], touched: Iterable[EpisodeRow]) -> list[Subject]:
        """The subjects of new episodes, then those whose digests are stale or gone."""
        due = dict.fromkeys(new)
        for subject in dict.fromkeys(subjects_of(touched)):
            stored = _stored(self._snapshot, subject)
            if subject not in due and all(map(self._gate.is_stale, stored)):
                due[subject] = None
        # Recall withholds any stale digest. The recent ones are also worth rebuilding.
        retold = {subject.narrative for subject in due}
        for row in self._snapshot.db.digests.newest(_RECHECKED):
            subject = Subject(row.kind, row.label, row.scope, row.sensitivity)
            if subject in due or subject in retold:
                continue
            if self._snapshot.sees(row) and self._gate.is_stale(row):
                due[subject] = None
        return list(due)

    def drafts(self, subjects: Iterable[Subject]) -> Drafts:
        return {each: self._draft(each) for each in subjects if each.kind != NARRATIVE}

    def _draft(self, subject: Subject) -> DigestRow | None:
        snapshot = self._snapshot
        rows = _latest_episodes(snapshot, subject)
        if len(rows) < _FEWEST_EPISODES:
            return None
        activity = snapshot.db.activity.of(row.seq for row in rows)
        in_use = [row for row in rows if activity[row.seq].quarantined_at is None]
        if not (chosen := summarise(snapshot, in_use, self._gate.may_be_summed_up)):
            return None
        evidence = tuple(dict.fromkeys(each.episode.id for each in chosen))
        return _row(subject, "\n".join(map(str, chosen)), rows[-1].at, rows[0].at, evidence)


def narratives(snapshot: Snapshot, subjects: Iterable[Subject]) -> dict[Subject, list[Month]]:
    """For each scope and level among these subjects, the latest months that can be told."""
    gate, told = _gate(snapshot), {}
    for subject in dict.fromkeys(each.narrative for each in subjects):
        months = snapshot.db.digests.last_labels(
            MONTH, subject.scope, subject.sensitivity, _MONTHS_TOLD
        )
        fresh = (row for row in reversed(months) if not gate.is_stale(row))
        told[subject] = [Month(row, headline(snapshot, row)) for row in fresh]
    return told


def narrate(subject: Subject, months: list[Month], narrator: Narrator | None) -> DigestRow | None:
    """With no narrator, it is one line from each month."""
    if len(months) < _FEWEST_MONTHS:
        return None
    rows = [month.digest for month in months]
    if narrator is None:
        text = "\n".join(f"{row.label}: {line}" for row, line in months)
    else:
        text = require_text(narrator([f"{row.label}: {row.text}" for row in rows]), "narrative")
        if not text.strip():
            raise InputError("the narrator gave no text")
    evidence = tuple(id for row in rows for id in row.evidence)
    row = _row(subject, text, rows[0].since, rows[-1].until, evidence)
    require_shape(DIGEST, row)
    return row


def store(writer: Writer, made: Drafts) -> list[Digest]:
    """Puts each in the place of the last of its subject, unless it says the same."""
    stored = []
    for subject, row in made.items():
        old = _stored(writer, subject)
        if list(map(_content, old)) == ([_content(row)] if row else []):
            continue
        if old:
            writer.delete(old)
        if row is not None:
            stored.append(_insert(writer, row))
    return stored


def current(snapshot: Snapshot, scope: str | None, limit: int) -> list[Digest]:
    gate = _gate(snapshot)
    seen = filter(snapshot.visibility(scope), snapshot.db.digests.latest())
    shown = (digests.present(row) for row in seen if not gate.is_stale(row))
    return list(islice(distinct(shown), limit))[::-1]


def distinct(found: Iterable[Digest]) -> Iterator[Digest]:
    """A month that had one thread says just what the thread does, and is shown once."""
    seen = set()
    for digest in found:
        if (content := (digest.text, digest.evidence)) not in seen:
            seen.add(content)
            yield digest


def _stored(snapshot: Snapshot, subject: Subject) -> list[DigestRow]:
    rows = snapshot.db.digests.all(kind=subject.kind, label=subject.label)
    return [row for row in rows if (row.scope, row.sensitivity) == subject[2:]]


def _gate(snapshot: Snapshot) -> Gate:
    return Gate(snapshot, snapshot.presenter())


def _latest_episodes(snapshot: Snapshot, subject: Subject) -> list[EpisodeRow]:
    kind, label, scope, level = subject
    if kind == THREAD:
        return snapshot.db.episodes.of_thread(label, scope, level, _LATEST_EPISODES)
    start = moment(parse_time(label, "month")[0])
    first, last = instant_of(start), instant_of(start + _TO_END_OF_MONTH)
    return snapshot.db.episodes.of_period(first, last, scope, level, _LATEST_EPISODES)


def _content(row: DigestRow) -> tuple[object, ...]:
    return row.text, row.evidence


def _row(
    subject: Subject, text: str, since: int, until: int, evidence: tuple[str, ...]
) -> DigestRow:
    kind, label, scope, level = subject
    return DigestRow(0, new_id("d"), text, kind, label, since, until, evidence, scope, level, 0, 0)


def _insert(writer: Writer, row: DigestRow) -> Digest:
    require_shape(DIGEST, row)
    head = writer.head
    row = row._replace(revision=head.revision, recorded_at=head.recorded_at)
    return digests.present(writer.insert([row])[0])
