"""The first half of the evidence gate: what a proposal's episode can say against it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, get_args

from doxa.extraction.fidelity import departure
from doxa.extraction.phrases import PhraseExtractor
from doxa.extraction.support import supports
from doxa.model.errors import InputError
from doxa.model.extraction import Lexicon, Proposal
from doxa.model.literals import PythonValue
from doxa.model.records import Episode
from doxa.model.terms import name_key, require_text
from doxa.model.time import parse_instant
from doxa.tenant.arguments import require_flag
from doxa.text.speakers import first_person
from doxa.text.words import words

_SPEAKER = ("i", "me", "my", "myself", "we")
_USER = ("user", "the user")
_PRONOUNS = ("you", "he", "she", "it", "they", "him", "her", "them")

_built_in = PhraseExtractor()


class Vetted(NamedTuple):
    proposal: Proposal
    """With a name as its subject, unless there is an objection."""
    objection: str | None


class Vetting:
    """For the proposals of one episode. It reads no storage, so it needs no lock."""

    def __init__(self, episode: Episode, thread: Sequence[Episode], lexicon: Lexicon) -> None:
        self._episode, self._thread, self._lexicon = episode, thread, lexicon

    def vet(self, proposal: Proposal, *, built_in: bool) -> Vetted:
        """The built-in extractor is the second opinion on any other, and needs none itself."""
        try:
            _require_types(proposal)
            if objection := supports(proposal, self._episode):
                return Vetted(proposal, objection)
            named = replace(proposal, subject=self._subject(proposal.subject))
            if built_in:
                return Vetted(named, None)
            return Vetted(named, departure(named, self._episode, self._second_opinion))
        except InputError as error:
            return Vetted(proposal, str(error))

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
