"""Draws standing instructions, preferences and decisions from the owner's own words."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.extraction.requests import requests_to_forget
from doxa.model.enums import STANDING_KINDS, ProcedureKind, RulingKind, StatementKind, Status
from doxa.model.rows import EpisodeRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.model.time import moment
from doxa.reader.kinds import statements_in
from doxa.records import procedures
from doxa.sleep.echoes import without_recalled
from doxa.sleep.progress import Tally
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer
from doxa.text import english
from doxa.text.english import pattern
from doxa.text.revisions import gist
from doxa.text.speakers import first_person
from doxa.text.tokens import QUOTATION, tokenize
from doxa.text.words import terms

_LONGEST, _MOST_A_TURN, _MOST_COMPARED, _MOST_CITED = 400, 8, 500, 50
_SLIGHT = frozenset(terms(" ".join(english.COMMANDING | english.SAYING_WHAT_STANDS)))


class Standing:
    def __init__(self, writer: Writer, tally: Tally) -> None:
        self._writer, self._tally = writer, tally

    def draw(self, row: EpisodeRow) -> None:
        """Drawing from the same episode again adds nothing."""
        writer, owner = self._writer, self._writer.access.owner
        speaker = first_person(row.speaker, row.source, owner)
        text = without_recalled(row.text)
        if not (
            speaker and name_key(speaker) == name_key(owner) and pattern("MAY_STAND").search(text)
        ):
            return
        drawn = {each.text for each in writer.db.procedures.citing([row.id])}
        for number, (said, kind) in enumerate(_statements(text, row)):
            if said in drawn or number >= _MOST_A_TURN:
                continue
            if kind is None:
                self._withdraw(row, said)
            elif kind is ProcedureKind.DECISION or row.source == "user":
                self._learn(row, said, kind)

    def _learn(self, row: EpisodeRow, said: str, kind: ProcedureKind) -> None:
        writer, earlier = self._writer, self._drawn(row, kind)
        for each in (
            e for e in earlier if terms(e.text) == terms(said) and not _differ(e.text, said)
        ):
            if self._stands(each, row):
                evidence = (*each.evidence, row.id)[-_MOST_CITED:]
                writer.rewrite([each._replace(evidence=evidence)])
                return
        if any(not self._came_before(e, row) for e in earlier if _is_replaced(said, e.text, kind)):
            return  # an old turn that is read late
        replaced = (each for each in earlier if _is_replaced(each.text, said, kind))
        older = next((each for each in replaced if self._stands(each, row)), None)
        options = WriteOptions(row.source, row.scope, row.sensitivity, metadata=row.metadata)
        draft = procedures.draft_procedure(
            writer, said, options, kind=kind, replaces=older and older.id, evidence=[row.id]
        )
        self._tally.procedures.append(procedures.learn(writer, draft._replace(derived=True)))

    def _withdraw(self, row: EpisodeRow, said: str) -> None:
        """Only if the words fit one. It is not a retraction, since it held until now."""
        meant = [
            each
            for kind in STANDING_KINDS
            for each in self._drawn(row, kind)
            if _is_withdrawn(each.text, said) and self._stands(each, row)
        ]
        if len(meant) == 1:
            self._writer.rule(RulingKind.CORRECTION, meant)

    def _drawn(self, row: EpisodeRow, kind: ProcedureKind) -> list[ProcedureRow]:
        """Those that `sleep` drew from the same source, scope and level, latest first."""
        writer = self._writer
        alike = writer.db.procedures.all(derived=1, kind=kind, source=row.source)
        filed = [
            e
            for e in sorted(alike, reverse=True)
            if (e.scope, e.sensitivity) == (row.scope, row.sensitivity)
        ]
        return filed[:_MOST_COMPARED]

    def _stands(self, earlier: ProcedureRow, row: EpisodeRow) -> bool:
        current = procedures.present(self._writer, earlier).status is Status.CURRENT
        return current and self._came_before(earlier, row)

    def _came_before(self, drawn: ProcedureRow, row: EpisodeRow) -> bool:
        return all(e.at <= row.at for e in self._writer.db.episodes.among("id", drawn.evidence))


def _statements(text: str, row: EpisodeRow) -> Iterator[tuple[str, ProcedureKind | None]]:
    """Each with the kind of record that it makes, or None if it withdraws one."""
    unwanted = requests_to_forget(text)
    for start, end, kind in statements_in(text, moment(row.at).date()):
        said = text[start:end]
        if len(said) > _LONGEST:
            continue
        # Pasted words are somebody else's.
        own = " ".join(each.word for each in tokenize(said) if each.word != QUOTATION)
        if pattern("WITHDRAWS").search(own):
            yield said, None
        elif any(said in each for each in unwanted) or not _matter(said):
            continue
        elif kind is StatementKind.DECISION and pattern("OWN_DECISION").search(own):
            yield said, ProcedureKind.DECISION
        elif kind is StatementKind.INSTRUCTION or (
            kind is StatementKind.PREFERENCE and pattern("LASTING_PREFERENCE").search(own)
        ):
            yield said, ProcedureKind.PREFERENCE


def _matter(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _SLIGHT


def _forbids(text: str) -> bool:
    return pattern("FORBIDS").search(text) is not None


def _differ(one: str, other: str) -> bool:
    return _forbids(one) != _forbids(other)


def _is_withdrawn(earlier: str, later: str) -> bool:
    """To "stop" lifts an order and only repeats a ban, which "you can ... again" lifts."""
    said = " ".join(each.word for each in tokenize(later))
    found, matter = pattern("WITHDRAWS").search(said), _matter(later)
    if found is None or found["stop" if _forbids(earlier) else "resume"]:
        return False
    return (
        bool(matter) and matter <= _matter(earlier) and not pattern("FOR_A_SHORT_TIME").search(said)
    )


def _is_replaced(earlier: str, later: str, kind: ProcedureKind) -> bool:
    """They are on one matter, and the later says that it is a change, or differs in one detail."""
    one, other = _matter(earlier), _matter(later)
    shared, fewer = one & other, min(len(one), len(other))
    if pattern("ADDS_TO_IT").search(later):
        return False
    # Two bans can both be kept.
    if one == other or (_differ_in_a_detail(earlier, later) and not _forbids(later)):
        return True
    if not pattern("MARKS_A_CHANGE").search(later):
        same_options = len(gist(earlier).names & gist(later).names) > 1
        return kind is ProcedureKind.DECISION and same_options
    if kind is ProcedureKind.DECISION:
        return bool(shared)
    # "Always use celsius" and "Use fahrenheit instead" have only their verb in common.
    one_for_one = len(one) == len(other) == 1 and _frame(earlier) & _frame(later)
    return bool(2 * len(shared) > fewer or (one_for_one and not _forbids(earlier + later)))


def _differ_in_a_detail(earlier: str, later: str) -> bool:
    one, other = gist(earlier), gist(later)
    alike = bool(one.terms) and one.terms == other.terms and not _differ(earlier, later)
    numbers, names = one.numbers != other.numbers, one.names != other.names
    swapped = len(one.names) == len(other.names) and len(one.numbers) == len(other.numbers)
    return alike and swapped and numbers != names


def _frame(text: str) -> frozenset[str]:
    return frozenset(terms(text)) & frozenset(terms("use prefer"))
