"""Draws obstacles, lessons and procedures from outcomes that repeat, and merges duplicates."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doxa.lifecycle.echoes import without_recalled
from doxa.lifecycle.reading import is_machine
from doxa.lifecycle.removal import rewrite_records
from doxa.lifecycle.steps import steps_in, taught_in
from doxa.model.consolidation import SleepReport
from doxa.model.enums import ProcedureKind, Result, RulingKind, Status
from doxa.model.rows import MUTED, EpisodeRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.model.words import terms
from doxa.storage.tables import EPISODES, MARKS, PROCEDURES
from doxa.tenant import procedures
from doxa.tenant.filing import Filing
from doxa.tenant.writer import Writer

_RECENT_OUTCOMES = 600
_MOST_CITED = 50
_LONGEST_QUOTE = 400
# How much of their wording two outcomes must share to be alike, with a cue in common and without.
_ALIKE_IF_CUED, _ALIKE = 0.2, 0.5


class _Outcome(NamedTuple):
    row: EpisodeRow
    terms: frozenset[str]
    cues: frozenset[str]

    @classmethod
    def of(cls, row: EpisodeRow) -> _Outcome:
        said = frozenset(term for term in terms(row.text[:2000]) if not re.search(r"\d", term))
        return cls(row, said, frozenset(map(name_key, row.cues)))

    def overlap(self, other: _Outcome) -> float:
        """Zero across scopes and levels: nothing drawn from one may show in another."""
        if (self.row.scope, self.row.sensitivity) != (other.row.scope, other.row.sensitivity):
            return 0.0
        return len(self.terms & other.terms) / (len(self.terms | other.terms) or 1) + 1e-9

    def is_like(self, other: _Outcome) -> bool:
        if self.cues and self.cues == other.cues and self.row.result == Result.FAILURE:
            return self.overlap(other) > 0
        return self.overlap(other) >= (_ALIKE_IF_CUED if self.cues & other.cues else _ALIKE)


class Lessons:
    def __init__(self, writer: Writer, report: SleepReport) -> None:
        self._writer, self._report = writer, report
        self._repeats = writer.access.site.policy.repeats

    def draw(self, new: Sequence[EpisodeRow]) -> None:
        for row in filter(self._counts, new):
            if not is_machine(row) and (taught := taught_in(without_recalled(row.text))):
                self._keep(ProcedureKind.PROCEDURE, taught[0], [row], taught[1])
        if not (fresh := {row.seq for row in new if row.result}):
            return
        latest = f"WHERE result IS NOT NULL AND seq <= ? ORDER BY seq DESC LIMIT {_RECENT_OUTCOMES + len(fresh)}"
        rows = EPISODES.select(self._writer.db, latest, max(fresh))
        muted = {
            m.seq for m in MARKS.select(self._writer.db, "WHERE kind = ? AND detail = ''", MUTED)
        }
        outcomes = [
            _Outcome.of(row) for row in reversed(rows) if self._counts(row) and row.seq not in muted
        ]
        successes = [each for each in outcomes if each.row.result == Result.SUCCESS]
        for group in self._groups([each for each in outcomes if each.row.result == Result.FAILURE]):
            self._from_failures(group, successes, fresh)
        routine = self._from_threads(successes, fresh)
        for group in self._groups([each for each in successes if each.row.seq not in routine]):
            if any(each.row.seq in fresh for each in group):
                last, cited = group[-1].row, [each.row for each in group]
                if steps := steps_in(last.text):
                    self._keep(
                        ProcedureKind.PROCEDURE,
                        f"This has worked repeatedly: {_quote(last)}",
                        cited,
                        steps,
                    )
                else:
                    self._keep(
                        ProcedureKind.LESSON, f"This has worked repeatedly: {_quote(last)}", cited
                    )

    def _counts(self, row: EpisodeRow) -> bool:
        trust = self._writer.setup.trust
        return trust.of(row.source) >= trust.floor and self._writer.access.clears(row.sensitivity)

    def _groups(self, outcomes: list[_Outcome]) -> Iterator[list[_Outcome]]:
        groups: list[list[_Outcome]] = []
        for outcome in outcomes:
            home = next(
                (g for g in groups if outcome.is_like(g[0]) or outcome.is_like(g[-1])), None
            )
            if home is None:
                groups.append([outcome])
            else:
                home.append(outcome)
        return (group for group in groups if len(group) >= self._repeats)

    def _from_failures(
        self, group: list[_Outcome], successes: list[_Outcome], fresh: set[int]
    ) -> None:
        last, cited = group[-1], [each.row for each in group]
        if any(row.seq in fresh for row in cited):
            self._keep(
                ProcedureKind.OBSTACLE, f"This has failed repeatedly: {_quote(last.row)}", cited
            )
        ids = {row.id for row in cited}
        for fix in successes:
            linked = (
                fix.cues & last.cues
                or ids.intersection(fix.row.caused_by)
                or fix.overlap(last) >= 0.3
            )
            if (
                linked
                and fix.overlap(last)
                and (fix.row.at, fix.row.seq) > (last.row.at, last.row.seq)
            ):
                if fix.row.seq in fresh:
                    text = (
                        f"After failures such as: {_quote(last.row)} This worked: {_quote(fix.row)}"
                    )
                    self._keep(ProcedureKind.LESSON, text, [*cited, fix.row])
                return

    def _from_threads(self, successes: list[_Outcome], fresh: set[int]) -> set[int]:
        """Threads that took the same steps in the same order. Gives the episodes that they hold."""
        threads: dict[str, list[_Outcome]] = {}
        for each in successes:
            if each.row.thread is not None:
                threads.setdefault(each.row.thread, []).append(each)
        routines: list[list[list[_Outcome]]] = []
        for run in (run for run in threads.values() if len(run) > 1):
            same = (
                r
                for r in routines
                if len(r[0]) == len(run) and all(map(_Outcome.is_like, run, r[0]))
            )
            if (routine := next(same, None)) is None:
                routines.append([run])
            else:
                routine.append(run)
        used: set[int] = set()
        for routine in (each for each in routines if len(each) >= self._repeats):
            cited = [step.row for run in routine for step in run]
            used.update(row.seq for row in cited)
            if any(row.seq in fresh for row in cited):
                steps = [_quote(step.row) for step in routine[-1]]
                about = ", ".join(_common_cues(cited)) or steps[-1]
                self._keep(
                    ProcedureKind.PROCEDURE,
                    f"These steps have worked repeatedly: {about}",
                    cited,
                    steps,
                )
        return used

    def _keep(
        self, kind: ProcedureKind, text: str, cited: list[EpisodeRow], steps: Sequence[str] = ()
    ) -> None:
        """One that was drawn before only gains evidence, so if it was retracted it stays so."""
        writer, ids = self._writer, [row.id for row in cited]
        citing = "WHERE derived = 1 AND kind = ? AND seq IN (SELECT citing FROM citations WHERE cited = ?)"
        for id in ids[-_MOST_CITED:]:
            for known in PROCEDURES.select(writer.db, citing, kind.value, id):
                evidence = tuple(dict.fromkeys((*known.evidence, *ids)))[:_MOST_CITED]
                if evidence != known.evidence:
                    rewrite_records(writer, [known._replace(evidence=evidence)])
                return
        weakest = min((row.source for row in cited), key=writer.setup.trust.of)
        filing = Filing(weakest, cited[0].scope, cited[0].sensitivity)
        draft = procedures.draft_procedure(
            writer,
            text,
            filing,
            kind=kind,
            steps=steps,
            cues=_common_cues(cited),
            evidence=ids[-_MOST_CITED:],
        )
        self._report.procedures.append(procedures.learn(writer, draft._replace(derived=True)))

    def merge_duplicates(self, after_seq: int) -> None:
        """Of procedures that say and do the same, the first stays in force."""
        writer = self._writer
        if not PROCEDURES.one(writer.db, "WHERE seq > ? LIMIT 1", after_seq):
            return
        first: dict[tuple[object, ...], ProcedureRow] = {}
        for row in PROCEDURES.scan(writer.db):
            said = tuple(name_key(text).rstrip(".!") for text in (row.text, *row.steps))
            key = said, row.kind, row.action, row.source, row.scope, row.sensitivity, row.derived
            if (key in first or not row.replaces) and procedures.present(
                writer, row
            ).status is Status.CURRENT:
                kept = first.setdefault(key, row)
                if kept is not row and not row.replaces:
                    first[key] = self._merge(kept, row)

    def _merge(self, kept: ProcedureRow, copy: ProcedureRow) -> ProcedureRow:
        merged = kept._replace(
            cues=tuple(dict.fromkeys(kept.cues + copy.cues)),
            evidence=tuple(dict.fromkeys(kept.evidence + copy.evidence)),
            pinned=kept.pinned or copy.pinned,
        )
        rewrite_records(self._writer, [merged])
        self._writer.rule(RulingKind.CORRECTION, [copy], made_by=kept.id)
        self._report.merged.append(copy.id)
        return merged


def _quote(row: EpisodeRow) -> str:
    text = " ".join(row.text.split())
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rpartition(" ")[0] + "…"


def _common_cues(rows: Sequence[EpisodeRow]) -> list[str]:
    cues = dict.fromkeys(cue for row in rows for cue in row.cues)
    return [cue for cue in cues if 2 * sum(cue in row.cues for row in rows) > len(rows)]
