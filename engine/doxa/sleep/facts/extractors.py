"""Puts a batch of turns to the extractor, in the way that suits its kind."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from doxa.extraction.open_endings import OpenEnding
from doxa.extraction.phrases import PhraseExtractor
from doxa.model.errors import ExtractionError
from doxa.model.extraction import Extractor, Held, Lexicon, Proposal
from doxa.model.records import Episode
from doxa.model.rows import EpisodeRow
from doxa.providers.chat_model import LONGEST_CALL, ModelExtractor
from doxa.reader.changes import Change
from doxa.reader.hypotheses import OptionalJudge
from doxa.reader.turns import TurnReader
from doxa.records.episodes import present
from doxa.sleep.echoes import without_recalled
from doxa.sleep.facts.record import Record, stored_facts
from doxa.sleep.facts.vetting import Vetted, Vetting
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.visibility import stated_level
from doxa.text import english
from doxa.text.speakers import first_person
from doxa.text.words import words

_MOST_TURNS = 16


@dataclass
class Reading:
    row: EpisodeRow
    thread: list[EpisodeRow]
    cleared: bool
    trusted: bool
    on_record: Sequence[Held] = ()
    proposals: list[Vetted] = field(default_factory=list)
    endings: list[OpenEnding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    failure: str | None = None
    is_whole: bool = True
    """False for a part of a long episode's proposals that is not the last."""

    @cached_property
    def episode(self) -> Episode:
        return replace(present(self.row), text=without_recalled(self.row.text))

    @cached_property
    def earlier(self) -> tuple[Episode, ...]:
        return tuple(map(present, self.thread))


class Extraction:
    def __init__(self, access: Access, extractor: Extractor, judge: OptionalJudge) -> None:
        self._extractor, self._judge, self._owner = extractor, judge, access.owner
        self._record = Record(access)
        # A subclass that reads a turn in its own way is called turn by turn.
        alike = type(extractor).__call__ is ModelExtractor.__call__
        self._model = extractor if isinstance(extractor, ModelExtractor) and alike else None

    def look_up(self, snapshot: Snapshot, readings: Sequence[Reading]) -> None:
        """Gives a language model the speaker's facts, but none kept more closely than the turn."""
        found: dict[object, list[Held]] = {}
        for each in readings if self._model else ():
            row, level = each.row, stated_level(each.row)
            speaker = first_person(row.speaker, row.source, self._owner)
            if speaker and each.cleared and each.trusted:
                if (key := (speaker, level, row.scope)) not in found:
                    seen = snapshot.visibility().informing(level, row.scope)
                    found[key] = stored_facts(snapshot, speaker, seen)
                each.on_record = found[key]

    def read(self, readings: Sequence[Reading], lexicon: Lexicon) -> Iterator[Reading]:
        """Fills in each reading that has anything to read, and gives it when it is done."""
        worded = [each for each in readings if each.cleared and each.episode.text.strip()]
        calls = _calls(filter(_says_anything, worded)) if self._model else ([r] for r in worded)
        for call in calls:
            self._read(call, lexicon)
            yield from call

    def _read(self, call: Sequence[Reading], lexicon: Lexicon) -> None:
        try:
            found = self._proposals(call, lexicon)
        except Exception as error:  # noqa: BLE001 - the caller's code may raise anything
            if len(call) > 1 and isinstance(error, ExtractionError):
                # One turn that the model cannot read must not hold up the others.
                for each in call:
                    self._read([each], lexicon)
                return
            for each in call:
                each.failure = f"the extractor failed: {type(error).__name__}: {error}"
            return
        built_in = type(self._extractor) is PhraseExtractor
        for each, proposals in zip(call, found, strict=True):
            vetting = Vetting(each.episode, each.earlier, lexicon, self._judge)
            each.proposals = [vetting.vet(proposal, built_in=built_in) for proposal in proposals]

    def _proposals(self, call: Sequence[Reading], lexicon: Lexicon) -> list[list[Proposal]]:
        extractor, first = self._extractor, call[0]
        if self._model:
            facts = dict.fromkeys(fact for each in call for fact in each.on_record)
            return self._model.read([r.episode for r in call], first.earlier, lexicon, list(facts))
        if type(extractor) is PhraseExtractor:
            reader = TurnReader(extractor, self._judge, self._record.of)
            found, first.endings, first.changes = reader.read(first.episode, first.earlier, lexicon)
            self._record.note(found)
            return [found]
        given = extractor(first.episode, first.earlier, lexicon)
        if given is None or isinstance(given, str | Mapping):
            raise ExtractionError(f"it gave {type(given).__name__}, and not a list of proposals")
        return [[each if isinstance(each, Proposal) else Proposal(**each) for each in given]]


def _says_anything(reading: Reading) -> bool:
    """Not so "Thanks, bye!". A "yes" may, after a question."""
    asked = bool(reading.thread) and "?" in reading.thread[-1].text
    slight = english.STOPWORDS | english.INTERJECTIONS | english.GREETINGS
    said = set(words(reading.episode.text))
    return not said <= slight or (asked and not said <= english.GREETINGS) or "i" in said


def _calls(readings: Iterator[Reading]) -> Iterator[list[Reading]]:
    """Turns share a call only if each could inform the others."""
    call: list[Reading] = []
    for each in readings:
        size = sum(len(r.row.text) for r in (*call, each))
        if call and (
            _company(each) != _company(call[0]) or len(call) == _MOST_TURNS or size > LONGEST_CALL
        ):
            yield call
            call = []
        call.append(each)
    if call:
        yield call


def _company(reading: Reading) -> tuple[object, ...]:
    row = reading.row
    return row.thread, row.scope, stated_level(row), reading.trusted or row.source
