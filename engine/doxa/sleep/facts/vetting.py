"""The first half of the evidence gate: what a proposal's episode can say against it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, get_args

from doxa.extraction.fidelity import agreeing, departure, is_english
from doxa.extraction.phrases import PhraseExtractor
from doxa.extraction.support import is_figure, mentions, quoted_words
from doxa.model.errors import InputError
from doxa.model.extraction import Lexicon, Proposal
from doxa.model.literals import PythonValue
from doxa.model.records import Episode
from doxa.model.terms import name_key, require_text
from doxa.model.time import parse_instant
from doxa.ontology.naming import words_of
from doxa.reader.answers import Answer, answer_in
from doxa.reader.cues import cues_of
from doxa.reader.hypotheses import Mood, OptionalJudge, sentence_about
from doxa.tenant.arguments import require_flag
from doxa.text.speakers import first_person
from doxa.text.words import words

_SPEAKER = ("i", "me", "my", "myself", "we")
_USER = ("user", "the user")
_PRONOUNS = ("you", "he", "she", "it", "they", "him", "her", "them")
# A value that is in the words needs only to fit them.
_PLAUSIBLE, _ENTAILED = 0.1, 0.5
_MOST_CONTEXT = 600

_built_in = PhraseExtractor()


class Vetted(NamedTuple):
    proposal: Proposal
    """With a name as its subject, unless there is an objection."""
    objection: str | None


class Vetting:
    """For the proposals of one episode. It reads no storage, so it needs no lock."""

    def __init__(
        self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon, judge: OptionalJudge
    ) -> None:
        self._episode, self._thread, self._lexicon, self._judge = episode, thread, lexicon, judge

    def vet(self, proposal: Proposal, *, built_in: bool) -> Vetted:
        """The built-in reader is the second opinion on any other, and needs none itself."""
        try:
            _require_types(proposal)
            quote = quoted_words(proposal, self._episode)
            named = replace(proposal, subject=self._subject(proposal.subject))
            if built_in:
                return Vetted(named, None)
            if objection := self._unsupported(named, quote):
                return Vetted(proposal, objection)
            return Vetted(named, departure(named, self._episode, self._second_opinion))
        except InputError as error:
            return Vetted(proposal, str(error))

    def _unsupported(self, proposal: Proposal, quote: str) -> str | None:
        """The model judges. Figures, which it cannot tell apart, must be in the words as well."""
        episode, value = self._episode, proposal.value
        said = f"{quote} {self._answer.in_full if self._answer else ''}"
        in_words = mentions(said, value, episode.at.date())
        missing = None if in_words else f"its quote does not mention the value {str(value)!r}"
        if missing and is_figure(value):
            return missing
        # The model knows little but English, and is not asked what the phrases have shown.
        if in_words and (
            agreeing(proposal, self._second_opinion)
            or not is_english(episode.text)
            or isinstance(value, bool)
        ):
            return None
        if (scores := self._judge(self._pairs(proposal))) is None:
            return missing
        if max(scores) >= (_PLAUSIBLE if in_words else _ENTAILED):
            return None
        return missing or "the episode does not imply it"

    def _pairs(self, proposal: Proposal) -> list[tuple[str, str]]:
        """The quote alone, the turn, and the turn in its thread, each against the claim."""
        episode, lexicon = self._episode, self._lexicon
        before = " ".join(each.text[-_MOST_CONTEXT:] for each in self._thread[-1:])
        turn = episode.text if len(episode.text) <= _MOST_CONTEXT else proposal.quote
        premises = [proposal.quote, turn]
        if self._answer:
            premises.append(self._answer.in_full)
        elif before and not before.rstrip().endswith("?"):
            premises.append(f"{before} {turn}")
        cues = cues_of(tuple(lexicon.relations)).get(proposal.relation)
        label = cues.label if cues else words_of(proposal.relation)
        own = proposal.subject == first_person(episode.speaker, episode.source, lexicon.owner)
        subjects: list[str | None] = [None] if own else [proposal.subject]
        subjects += ["The user"] * (proposal.subject == lexicon.owner and not own)
        moods: list[Mood] = ["denied", "ended"] if proposal.negated else ["holds"]
        moods += ["former", "ended"] if proposal.until is not None else []
        claims = [sentence_about(s, label, str(proposal.value), m) for s in subjects for m in moods]
        return list(product(dict.fromkeys(premises), claims))

    @cached_property
    def _answer(self) -> Answer | None:
        return answer_in(self._episode, self._thread)

    @cached_property
    def _second_opinion(self) -> list[Proposal]:
        return _built_in(self._episode, self._thread, self._lexicon)

    def _subject(self, given: str) -> str:
        episode, owner, key = self._episode, self._lexicon.owner, name_key(given)
        if key in _SPEAKER:
            speaker = first_person(episode.speaker, episode.source, owner)
            if speaker is None:
                raise InputError("its subject is the speaker, who is not a person")
            return speaker
        if key in (*_USER, name_key(owner)):
            return owner
        if key in _PRONOUNS:
            raise InputError(f"its subject {given!r} is a pronoun, and names nobody")
        if not set(words(given)) <= self._words_so_far:
            raise InputError(f"neither the episode nor its thread mentions {given!r:.60}")
        return given

    @cached_property
    def _words_so_far(self) -> set[str]:
        turns = (*self._thread, self._episode)
        return {word for turn in turns for word in words(f"{turn.speaker or ''} {turn.text}")}


def _require_types(proposal: Proposal) -> None:
    for field in ("subject", "relation", "quote"):
        require_text(getattr(proposal, field), field)
    if not isinstance(proposal.value, get_args(PythonValue)):
        kind = type(proposal.value).__name__
        raise InputError(f"value must be text, a number, a flag or a time, not {kind}")
    require_flag(proposal.negated, "negated")
    parse_instant(proposal.since, "since")
    parse_instant(proposal.until, "until")
