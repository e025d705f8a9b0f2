"""Proposes, broadly and with no model, the claims that a clause might make."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from doxa.extraction.parts import Part
from doxa.extraction.subjects import Subject
from doxa.extraction.values import NAME_KINDS, Value
from doxa.extraction.verbs import BE, Verb
from doxa.model.extraction import Proposal
from doxa.model.records import Episode
from doxa.reader.cues import Cues
from doxa.reader.hypotheses import Mood, sentence_about
from doxa.reader.values import Rank, Values
from doxa.text import english
from doxa.text.dictionary import is_listed_name, singular
from doxa.text.english import pattern

_MOST_GUESSES = 10
_FEW_RELATIONS = 12
_CLAUSES_BACK = 2


class Guess(NamedTuple):
    part: Part
    subject: Subject
    cues: Cues
    value: Value
    mood: Mood
    rank: Rank
    pronoun: str | None = None
    """The words that stand for the value, if it is in the clause before."""

    @property
    def premise(self) -> str:
        if self.pronoun is None:
            return self.part.premise
        value, pronoun = str(self.value.value), rf"\b{re.escape(self.pronoun)}\b"
        return re.sub(pronoun, lambda _: value, self.part.premise, count=1)

    @property
    def hypothesis(self) -> str:
        subject, label = self.subject, self.cues.label
        # The clause's own noun is the likelier: "Petra is my sister", and not "my sibling".
        if noun := next((w for w in self.part.words if singular(w) in self.cues.nouns), None):
            label = singular(noun) if "person" in self.cues.relation.kinds else label
        name = None if subject.is_speaker else subject.name
        return sentence_about(name, label, str(self.value.value), self.mood)

    def proposal(self, episode: Episode) -> Proposal:
        return Proposal(
            self.subject.name,
            self.cues.name,
            self.value.value,
            self.part.quote,
            negated=self.mood == "denied",
            since=self._since(),
            until=episode.at if self.mood == "former" else None,
        )

    def _since(self) -> str | None:
        part, verb = self.part, self.part.verb or Verb()
        if self.mood != "holds" or self.cues.implied or self.cues.timeless:
            return None
        roles = ("since", "at") if verb.past or verb.perfect else ("since",)
        places = (at for at in range(part.clause.opening, part.end) if at != self.value.start)
        times = filter(None, map(part.sentence.times.get, places))
        return next((each.past for each in times if each.role in roles), None)


def guesses(
    part: Part, earlier: Sequence[Part], speaker: Subject, relations: Collection[Cues]
) -> list[Guess]:
    """The likeliest few."""
    if not _is_asserted(part):
        return list(_presupposed(part, speaker, relations))[:_MOST_GUESSES]
    # An author's few relations are tried on any clause, since a label has no synonyms.
    few = sum(each.relation.plain for each in relations) <= _FEW_RELATIONS
    values = Values(part)
    found = [
        Guess(part, subject, cues, value, mood, rank)
        for cues in relations
        for value, rank in values.of(cues, regardless=few and cues.relation.plain)
        if (subject := _subject(part, speaker, cues, value, rank)) and subject.name
        if (mood := _mood(part, cues, value, rank))
    ]
    found += _referring(part, [e for e in earlier if e.sentence is part.sentence], relations)
    if any(each.own & part.stems and each.preposition for each in relations):
        # "I'm allergic to drama" has said what it means to.
        found = [each for each in found if each.rank is not Rank.NONE or each.cues.relation.plain]
    return sorted(found, key=lambda guess: guess.rank)[:_MOST_GUESSES]


def is_passing(part: Part) -> bool:
    """Whether its sentence is about something brief, or its turn about a journey."""
    brief = pattern("NO_LASTING_CHANGE").search(" ".join(part.sentence.words))
    return bool(brief or pattern("ON_A_JOURNEY").search(part.sentence.text))


def _is_asserted(part: Part) -> bool:
    verb = part.verb or Verb()
    asks = not part.stated and "?" in part.sentence.words[part.start :]
    unreal = verb.future or verb.able or pattern("NOT_A_STATEMENT").search(part.said)
    return part.clause.asserted and not (asks or unreal)


def _presupposed(part: Part, speaker: Subject, relations: Collection[Cues]) -> Iterator[Guess]:
    """A request or a question asserts nothing, but takes "my asthma" as given."""
    values = Values(part)
    for cues in relations if speaker.name and "my" in part.words else ():
        for value, rank in values.of(cues) if cues.lists_values else ():
            if value.definite and _is_speakers(part, value):
                yield Guess(part, speaker, cues, value, "holds", rank)


def _referring(part: Part, earlier: Sequence[Part], relations: Collection[Cues]) -> Iterator[Guess]:
    """As in "I finished *Dune* and loved it"."""
    after_verb = " ".join(part.sentence.words[part.verb.end : part.end]) if part.verb else ""
    pronoun = pattern("REFERS_BACK").search(after_verb)
    if not (pronoun and part.subject and part.subject.name):
        return
    for cues in (each for each in relations if each.implied):
        rank, personal = Values(part).rank(cues), pronoun[0].startswith(("hi", "her"))
        recent = reversed(earlier[-_CLAUSES_BACK:])
        topics = (Values(each).topic(cues, personal=personal) for each in recent)
        if (value := next(filter(None, topics), None)) and (mood := _mood(part, cues, value, rank)):
            yield Guess(part, part.subject, cues, value, mood, rank, pronoun[0])


def _is_speakers(part: Part, value: Value) -> bool:
    return part.sentence.word(value.start - 1) in ("my", "our")


def _subject(part: Part, speaker: Subject, cues: Cues, value: Value, rank: Rank) -> Subject | None:
    """The clause's own, unless that is the value or the words are about something of "mine"."""
    subject, kinds = part.subject, cues.relation.subjects
    is_value = subject is not None and str(value.value) in subject.name
    if is_value and cues.relation.plain and not part.mentions_speaker:
        # "Kim mentors Ada" is about Ada.
        others = [Subject(part.sentence.span(*each), each[1]) for each in part.names[1:]]
        return others[0] if len(others) == 1 and rank is Rank.OWN else None
    owned = _is_speakers(part, value) or ("person" in cues.relation.kinds and "my" in part.words)
    if subject is None or is_value or owned or (subject.kind == "thing" and "thing" not in kinds):
        return speaker if part.mentions_speaker and "person" in kinds else None
    kind = "person" if subject.kind == "group" else subject.kind
    if kind is None:
        # The model cannot tell a person from a firm by name, so the words must settle it.
        personal = is_listed_name(subject.name.split()[0].lower()) and "person" in kinds
        settled = rank is Rank.OWN or cues.relation.plain or (personal and cues.lists_values)
        return subject if settled else None
    return subject if kind in kinds else None


def _mood(part: Part, cues: Cues, value: Value, rank: Rank) -> Mood | None:
    """Tense and denial are the grammar's to tell, since the model overlooks them."""
    verb, relation = part.verb or Verb(), cues.relation
    if verb.former or pattern("MISSES").search(part.said):
        return "former" if cues.may_end else None
    if verb.negated or verb.change == "ends" or pattern("DENIES").search(part.said):
        return _mood_of_denial(part, cues, value, rank)
    if cues.timeless or cues.is_past:
        return "holds"
    lasted = pattern("FOR_A_SPELL").search(part.said)
    if pattern("ANOTHER_TIME").search(part.said) or (verb.past and lasted):
        return "former" if verb.past and cues.functional and lasted else None
    before = " ".join(part.sentence.words[part.start : value.start])
    if pattern("FORMER_ONE").search(before) or (cues.functional and is_passing(part)):
        return None
    if rank is Rank.VALUE and not NAME_KINDS.isdisjoint(relation.kinds) and not cues.lists_values:
        # To be "at Wise" or "in Leeds" may be for an hour.
        return "holds" if pattern("A_NEW_STATE").search(part.said) and not verb.past else None
    if verb.past and rank is not Rank.OWN and cues.lists_values and "name" in relation.kinds:
        return None
    named = value.definite or not str(value.value).islower() or re.search(r"\d", str(value.value))
    once = verb.past or pattern("FOR_A_SHORT_TIME").search(part.said)
    if relation.habitual and once and not (cues.implied and named and rank <= Rank.NEAR):
        return None
    return "holds"


def _mood_of_denial(part: Part, cues: Cues, value: Value, rank: Rank) -> Mood | None:
    verb = part.verb or Verb()
    if verb.past or verb.change or pattern("ANY_MORE").search(part.said):
        return None  # an ending, which needs the record
    if cues.implied:
        return "holds" if rank <= Rank.NEAR and cues.denies else None
    # In "I don't drink soda, just water", the denial stops at the comma.
    if "person" in cues.relation.kinds or "," in part.sentence.words[part.start : value.start]:
        return None
    if part.sentence.word(value.end) in english.NARROWING:
        return None
    return "denied" if rank is Rank.OWN or (cues.describes and verb.stem in ("", BE)) else None
