"""Draws procedures, lessons and obstacles from what was taught and from outcomes that repeat."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from doxa.model.enums import ProcedureKind, Result, Status
from doxa.model.rows import MUTED, EpisodeRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.records import procedures
from doxa.sleep.echoes import without_recalled
from doxa.sleep.lessons.outcomes import Outcome, first_fix, is_one_fault, repeated
from doxa.sleep.lessons.routines import routines
from doxa.sleep.lessons.standing import Standing
from doxa.sleep.lessons.steps import steps_in, taught_in
from doxa.sleep.progress import Tally
from doxa.storage.table import batched
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer
from doxa.text.speakers import is_machine
from doxa.text.words import terms

_EARLIER_OUTCOMES = 600
_MOST_CITED = 50
_MOST_LOOKED_UP = 400
_LONGEST_QUOTE = 400
_PROCEDURE, _LESSON = ProcedureKind.PROCEDURE, ProcedureKind.LESSON


class Lessons:
    def __init__(self, writer: Writer, tally: Tally) -> None:
        self._writer, self._tally = writer, tally
        self._repeats = writer.access.context.policy.repeats

    def draw(self, new: Sequence[EpisodeRow]) -> None:
        """Drawing from the same episodes again adds nothing."""
        counted = list(filter(self._counts, new))
        for row in counted:
            self._from_teaching(row)
            Standing(self._writer, self._tally).draw(row)
        if not (results := [row for row in counted if row.result]):
            return
        fresh, outcomes = {row.seq for row in results}, self._outcomes_up_to(results)
        successes = [each for each in outcomes if each.row.result == Result.SUCCESS]
        failures = [each for each in outcomes if each.row.result == Result.FAILURE]
        for group in repeated(failures, self._repeats):
            self._from_failures(group, successes, fresh)
        last = {each.row.thread: each.row.seq for each in outcomes}
        endings = [e for e in successes if e.row.thread and last[e.row.thread] == e.row.seq]
        self._from_threads(endings, fresh)
        for group in repeated(successes, self._repeats):
            if any(each.row.seq in fresh for each in group) and not _is_step(group, last):
                self._from_successes([each.row for each in group])

    def _counts(self, row: EpisodeRow) -> bool:
        return self._writer.visibility().may_use(row) and row.seq not in self._muted

    @cached_property
    def _muted(self) -> set[int]:
        """The episodes behind any procedure that was forgotten."""
        return set(self._writer.db.marks.values("seq", kind=MUTED, detail=""))

    def _outcomes_up_to(self, new: list[EpisodeRow]) -> list[Outcome]:
        """These and the ones recorded just before, in the order in which they happened."""
        rows = self._writer.db.episodes.with_results(new[-1].seq, _EARLIER_OUTCOMES + len(new))
        in_order = sorted(filter(self._counts, rows), key=lambda row: (row.at, row.seq))
        return list(map(Outcome.of, in_order))

    def _from_teaching(self, row: EpisodeRow) -> None:
        if is_machine(row.speaker, row.source):
            return
        if taught := taught_in(without_recalled(row.text)):
            title, steps = taught
            if not self._reinforces([_PROCEDURE], [row]):
                self._learn(_PROCEDURE, title, [row], steps, self._revised(row, title, steps))

    def _revised(self, row: EpisodeRow, title: str, steps: list[str]) -> str | None:
        """The id of what was taught earlier under this title, if that names a task."""
        if len(terms(title)) < 2:
            return None
        same = self._writer.db.procedures.all(derived=1, kind=_PROCEDURE, text=title)
        for old in sorted(same, reverse=True):
            taught = self._writer.db.episodes.among("id", old.evidence)
            if (
                (old.scope, old.sensitivity) == (row.scope, row.sensitivity)
                and all(each.at <= row.at for each in taught)
                and procedures.present(self._writer, old).status is Status.CURRENT
            ):
                return old.id if list(old.steps) != steps else None
        return None

    def _from_failures(
        self, group: list[Outcome], successes: list[Outcome], fresh: set[int]
    ) -> None:
        cited, latest = [each.row for each in group], _quote(group[-1].row)
        is_news = any(row.seq in fresh for row in cited)
        if is_news and not self._reinforces([ProcedureKind.OBSTACLE], cited):
            what = "This has" if is_one_fault(group) else "Attempts with these cues have"
            text = f"{what} failed repeatedly, most recently with: {latest}"
            self._learn(ProcedureKind.OBSTACLE, text, cited)
        fix = first_fix(group, successes)
        if fix is not None and (is_news or fix.row.seq in fresh):
            cited.append(fix.row)
            if not self._reinforces([_LESSON], cited, known_by=cited[:-1]):
                text = (
                    f"After failures such as: {latest.rstrip('.')}. This worked: {_quote(fix.row)}"
                )
                self._learn(_LESSON, text, cited)

    def _from_threads(self, endings: list[Outcome], fresh: set[int]) -> None:
        for routine in routines(self._writer, endings, fresh, self._counts):
            if not self._reinforces([_PROCEDURE], routine.evidence):
                steps = list(map(_quote, routine.steps))
                about = ", ".join(_common_cues(routine.evidence)) or steps[-1]
                text = f"These steps have worked repeatedly: {about}"
                self._learn(_PROCEDURE, text, routine.evidence, steps)

    def _from_successes(self, cited: list[EpisodeRow]) -> None:
        if not self._reinforces([_PROCEDURE, _LESSON], cited):
            steps = steps_in(cited[-1].text)
            text = f"This has worked repeatedly: {_quote(cited[-1])}"
            self._learn(_PROCEDURE if steps else _LESSON, text, cited, steps)

    def _reinforces(
        self,
        kinds: list[ProcedureKind],
        cited: list[EpisodeRow],
        known_by: list[EpisodeRow] | None = None,
    ) -> bool:
        """What was drawn before only gains evidence, so if it was retracted it stays so."""
        if (known := self._drawn_from(kinds, known_by or cited)) is None:
            return False
        ids = dict.fromkeys((*known.evidence, *(row.id for row in cited[-_MOST_CITED:])))
        if (evidence := tuple(ids)[-_MOST_CITED:]) != known.evidence:
            self._writer.rewrite([known._replace(evidence=evidence)])
        return True

    def _drawn_from(
        self, kinds: list[ProcedureKind], rows: list[EpisodeRow]
    ) -> ProcedureRow | None:
        for ids in batched((row.id for row in reversed(rows)), _MOST_LOOKED_UP):
            for known in self._writer.db.procedures.citing(ids):
                if known.derived and known.kind in kinds:
                    return known
        return None

    def _learn(
        self,
        kind: ProcedureKind,
        text: str,
        cited: list[EpisodeRow],
        steps: Sequence[str] = (),
        replaces: str | None = None,
    ) -> None:
        """It has the authority of the weakest of its sources."""
        writer = self._writer
        weakest = min((row.source for row in cited), key=writer.setup.trust.of)
        shared = cited[0].metadata if len({row.metadata for row in cited}) == 1 else None
        draft = procedures.draft_procedure(
            writer,
            text,
            WriteOptions(weakest, cited[0].scope, cited[0].sensitivity, metadata=shared),
            kind=kind,
            steps=steps,
            cues=_common_cues(cited),
            replaces=replaces,
            evidence=[row.id for row in cited[-_MOST_CITED:]],
        )
        self._tally.procedures.append(procedures.learn(writer, draft._replace(derived=True)))


def _is_step(group: list[Outcome], last: dict[str | None, int]) -> bool:
    """Whether each is on the way to some other result in a thread of its own."""
    threads = {each.row.thread for each in group}
    midway = sum(last[each.row.thread] != each.row.seq for each in group)
    return None not in threads and len(threads) == len(group) and 2 * midway > len(group)


def _quote(row: EpisodeRow) -> str:
    text = " ".join(row.text.split())
    if len(text) <= _LONGEST_QUOTE:
        return text
    return text[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "…"


def _common_cues(rows: Sequence[EpisodeRow]) -> list[str]:
    """Those that most of the episodes have."""
    keys = [set(map(name_key, row.cues)) for row in rows]
    cues = {name_key(cue): cue for row in rows for cue in row.cues}
    return [cue for key, cue in cues.items() if 2 * sum(key in each for each in keys) > len(rows)]
