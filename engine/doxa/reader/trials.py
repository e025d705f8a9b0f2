"""The reasons that a turn gives to think that a fact is over.

The model alone finds an end in any trip or interview. So the words must first give a reason to
ask, and the weaker the reason, the surer the model must be.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from doxa.extraction.parts import Part
from doxa.extraction.stance import is_reversed
from doxa.extraction.subjects import Subject
from doxa.extraction.verbs import Verb
from doxa.model.extraction import Held, Proposal
from doxa.model.terms import name_key
from doxa.reader.cues import Cues, stems_of, telling_stems
from doxa.reader.guesses import is_passing
from doxa.reader.hypotheses import Mood, sentence_about
from doxa.reader.values import Values
from doxa.text import english
from doxa.text.dictionary import is_past, singular, stem, tag
from doxa.text.english import pattern

_LIKELY, _SURE, _SETTLED = 0.5, 0.9, 0.95
_REACH = 4
_ANOTHERS = frozenset({"his", "her", "their", "your"})


@dataclass(frozen=True)
class Turn:
    parts: Sequence[Part]
    proposals: Sequence[Proposal]
    said_before: str
    """The text of the turn before."""

    @cached_property
    def own_stems(self) -> frozenset[str]:
        return frozenset().union(*(each.stems for each in self.parts))

    @cached_property
    def stems(self) -> frozenset[str]:
        return self.own_stems | stems_of([self.said_before])

    @cached_property
    def tells_of_news(self) -> bool:
        return any(pattern("A_NEW_STATE").search(each.said) for each in self.parts)

    @cached_property
    def tells_of_a_switch(self) -> bool:
        return any(pattern("IN_PLACE_OF").search(each.said) for each in self.parts)


class Trial(NamedTuple):
    fact: Held
    quote: str
    pair: tuple[str, str] | None = None
    """What the model must find entailed, unless the words are enough."""
    doubts_at: float = 0.0
    settles_at: float = math.inf


class Inquiry:
    """Into one fact, in the light of one turn."""

    def __init__(self, fact: Held, subject: Subject, cues: Cues, turn: Turn) -> None:
        self._fact, self._subject, self._cues, self._turn = fact, subject, cues, turn
        self._stems = telling_stems(fact.value)
        self._signs = cues.signs if subject.is_speaker else ()
        self._proposals = [
            p for p in turn.proposals if name_key(p.subject) == name_key(fact.subject)
        ]

    def trials(self) -> Iterator[Trial]:
        cues, parts = self._cues, self._turn.parts
        replaceable = cues.functional or bool(cues.signs)
        if not replaceable and self._stems.isdisjoint(self._turn.stems):
            return
        yield from self._of_proposals()
        for before, part in zip([None, *parts], parts, strict=False):
            named, own = self._is_named_in(part), self._is_about_subject(part)
            if self._is_called_former(part, own) or (
                own and not named and self._has_successor(part)
            ):
                yield Trial(self._fact, part.quote)
            if not (own and _may_tell_of_change(part)):
                continue
            if named:
                yield from () if self._is_proposed(part) else self._of_value(part, part.premise)
            elif before and self._is_named_in(before) and pattern("POINTS_BACK").search(part.said):
                brief = pattern("NO_LASTING_CHANGE").search(before.said)
                yield from () if brief else self._of_value(part, f"{before.premise} {part.premise}")
            elif not (before and before.names):
                yield from self._of_pronoun(part)
            if replaceable and self._may_replace(part):
                yield from () if named else self._of_rivals(part)
                yield from self._of_relation(part)

    def _says(self, value: str, mood: Mood = "holds") -> str:
        name = None if self._subject.is_speaker else self._subject.name
        return sentence_about(name, self._cues.label, value, mood)

    def _ended(self, part: Part, premise: str, settles_at: float = _SETTLED) -> Iterator[Trial]:
        """To be "done with Boston" ends it for the model, so the words must be final too."""
        pair = premise, self._says(self._fact.value, "ended")
        if part.mentions_speaker and pattern("FOR_GOOD").search(part.said):
            yield Trial(self._fact, part.quote, pair, _LIKELY, settles_at)
        elif part.stems & stems_of(english.ENDING_VERBS):
            yield Trial(self._fact, part.quote, pair, _SURE)

    def _of_proposals(self) -> Iterator[Trial]:
        """The turn ends a value that is worded otherwise, or gives one in place of this."""
        fact, cues = self._fact, self._cues
        for each in self._proposals:
            value, over = str(each.value), bool(each.negated or each.until)
            same, stems = each.relation == fact.relation, telling_stems(value)
            if (same and over) or (each.relation in cues.opposites and not over):
                # To give up jazz is to give up free jazz, and not the other way round.
                pair = None if stems == self._stems else (self._says(fact.value), self._says(value))
                if stems & self._stems:
                    yield Trial(fact, each.quote, pair, _SURE, _SETTLED)
            elif same and cues.signs and self._takes_its_place(each):
                yield Trial(fact, each.quote)

    def _takes_its_place(self, proposal: Proposal) -> bool:
        """As a medicine that one is switched to does, and a second "my boyfriend"."""
        return self._turn.tells_of_a_switch or bool(
            self._cues.replaced & stems_of([proposal.quote])
        )

    def _of_value(self, part: Part, premise: str) -> Iterator[Trial]:
        """The clause names the value, or points back at it."""
        fact = self._fact
        yield from self._ended(part, premise)
        if part.verb and part.verb.former:
            # "I used to be all about the 1920s" ends a liking for music from the 1920s.
            telling = " ".join(w for w in fact.value.split() if stems_of([w]) & self._stems)
            for value in (fact.value, telling)[: 1 + (self._stems <= part.stems)]:
                yield Trial(
                    fact, part.quote, (premise, self._says(value, "former")), _LIKELY, _SURE
                )
        for sign in self._signs:
            if "{value}" in sign or part.mentions_speaker:
                yield Trial(fact, part.quote, (premise, sign.replace("{value}", fact.value)), _SURE)

    def _of_pronoun(self, part: Part) -> Iterator[Trial]:
        """As in "I don't work there anymore", where the thread or else the record says where."""
        cues, value, before = self._cues, self._fact.value, self._turn.said_before
        only = cues.functional and not pattern("A_NAME").search(before)
        meant = only or not self._stems.isdisjoint(stems_of([before]))
        if (
            meant
            and part.stems & cues.near
            and (found := pattern("AN_OBJECT").search(part.premise))
        ):
            said = f"{cues.preposition or 'at'} {value}" if found[0] == "there" else value
            yield from self._ended(
                part, part.premise[: found.start()] + said + part.premise[found.end() :]
            )

    def _may_replace(self, part: Part) -> bool:
        """Not if the clause is of something brief, of someone else's, or ends another value."""
        of_value = part.subject and not part.mentions_speaker and self._is_named_in(part)
        ends_another = any(
            (each.relation, each.quote) == (self._fact.relation, part.quote)
            and (each.negated or each.until)
            for each in self._proposals
        )
        return not (is_passing(part) or of_value or ends_another) and _ANOTHERS.isdisjoint(
            part.words
        )

    def _of_rivals(self, part: Part) -> Iterator[Trial]:
        """The clause has another value, and the turn says that something is new."""
        turn, cues = self._turn, self._cues
        instead = cues.functional or turn.tells_of_a_switch or pattern("FROM_NOW").search(part.said)
        for value in Values(part).rivals(cues) if turn.tells_of_news and instead else ():
            pair = part.premise, self._says(str(value.value))
            yield Trial(self._fact, part.quote, pair, _LIKELY)

    def _of_relation(self, part: Part) -> Iterator[Trial]:
        """The clause has a word for the relation, or a verb that ends it."""
        cues, verb = self._cues, part.verb
        done = verb is None or verb.past or verb.perfect
        ends = any(stem(word) in cues.ending and (done or is_past(word)) for word in part.words)
        if not (ends or (part.stems & cues.near and self._turn.tells_of_news)):
            return
        if (
            verb
            and any(start == verb.end for start, _ in part.names)
            and not self._is_named_in(part)
        ):
            return  # "I left Tern" is about Tern
        if cues.lists_values and not cues.functional and self._names_only_another(part):
            return
        bare = ends and part.mentions_speaker and part.stems <= cues.ending
        if bare and (cues.functional or "we" in part.words) and not (verb and verb.negated):
            yield Trial(self._fact, part.quote)  # "I quit!"
        # The model takes the end of one name for the end of any.
        yield from self._ended(part, part.premise, math.inf if part.names else _SETTLED)
        for sign in self._signs if ends else ():
            # It also takes a new office for a new job, so the clause must have the sign's words.
            if "{value}" not in sign and (" new " not in sign or stems_of([sign]) <= part.stems):
                yield Trial(self._fact, part.quote, (part.premise, sign), _LIKELY)

    def _names_only_another(self, part: Part) -> bool:
        """As "I finished the antibiotics" does, for someone on omeprazole."""
        instead = self._turn.tells_of_a_switch or self._is_named_in(part)
        return not instead and any(Values(part).of(self._cues))

    def _has_successor(self, part: Part) -> bool:
        """As "my new boss" says, even in a question. "A new car" may be only a wish."""
        verb, word = part.verb or Verb(), part.sentence.word
        told = part.clause.asserted and not pattern("NOT_A_STATEMENT").search(part.said)
        had = part.is_own and part.verb is not None and not (verb.future or verb.negated)
        for at in range(part.clause.opening, part.end):
            if word(at) == "new" and stem(word(at + 1)) in self._cues.replaced:
                before = word(at - 1)
                given = before == "the" or not before[:1].isalnum() or (before == "a" and had)
                if before in ("my", "our") or (told and given):
                    return True
        return False

    def _is_called_former(self, part: Part, own: bool) -> bool:
        """As in "my old firm, Tern", "back when I was at Tern" and "he is no longer my boss"."""
        words, cues = part.sentence.words, self._cues
        for at in range(part.clause.opening, part.end) if not cues.implied else ():
            before = " ".join(words[max(0, at - _REACH - 2) : at])
            if own and stem(words[at].removeprefix("ex-")) in self._stems:
                if words[at].startswith("ex-") or pattern("LOOKS_BACK").search(before):
                    return True
            # "My ex husband" may be an earlier one, unless the turn has his name too.
            elif words[at] in cues.nouns and pattern("NO_LONGER_MY").search(before):
                return self._subject.is_speaker and self._stems <= self._turn.own_stems
        return False

    def _is_proposed(self, part: Part) -> bool:
        """Whether the words for the value are those of another value that was read there."""
        related = {self._fact.relation, *self._cues.opposites}
        return any(
            each.relation in related
            and each.quote == part.quote
            and self._stems & part.stems <= stems_of([str(each.value)]) <= part.stems
            for each in self._proposals
        )

    def _is_named_in(self, part: Part) -> bool:
        return not self._stems.isdisjoint(part.stems)

    def _is_about_subject(self, part: Part) -> bool:
        """Not so "my brother has moved", unless the brother is the value."""
        subject, cues = part.subject, self._cues
        if not self._subject.is_speaker:
            return subject is not None and subject.name == self._subject.name
        if part.is_own or "me" in part.words:
            return True
        if subject and subject.kind == "person":
            return not self._stems.isdisjoint(stems_of([subject.name]))
        opening = [singular(word) for word in part.sentence.words[part.start : part.start + 3]]
        if any(cues.relation.known.head([word]) or word in cues.nouns for word in opening):
            return True
        compound = opening[2:] and tag(opening[2]) in ("NN", "") and opening[2].isalpha()
        noun = opening[2:] if compound else opening[1:2]
        if opening[0] in ("my", "our") and not stems_of(noun) & (cues.near | self._stems):
            return False
        return opening[0] not in {"he", "she", "you", *_ANOTHERS} and english.PEOPLE.isdisjoint(
            opening
        )


def _may_tell_of_change(part: Part) -> bool:
    verb = part.verb or Verb()
    bars = ("NOT_A_STATEMENT", "NO_LASTING_CHANGE", "ANOTHER_TIME")
    barred = (
        verb.future
        or (verb.past and verb.negated)
        or any(pattern(name).search(part.said) for name in bars)
    )
    # "At the museum we split up" sets a scene, and "I was jobless for a year" is over.
    scene = (
        not part.clause.joint
        and part.clause.opening
        and part.sentence.word(0) in english.SCENE_SETTING
    )
    spell = verb.past and any(t.role == "for" for t in part.sentence.times.values())
    barred = barred or bool(scene) or spell or is_reversed(part.sentence, part.end)
    return part.clause.asserted and (verb.former or not barred)
