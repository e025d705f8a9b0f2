"""What a matched phrase claims, given its tense, its negation and the times around it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from doxa.extraction.matching import Match
from doxa.extraction.patterns import Effect, Phrase
from doxa.extraction.sentence import Sentence
from doxa.extraction.verbs import BE, Verb
from doxa.text import english
from doxa.text.english import pattern
from doxa.text.spoken_dates import TimePhrase


@dataclass(frozen=True)
class Holding:
    """How a relation is said to hold. Times are ISO text."""

    negated: bool = False
    since: str | None = None
    until: str | None = None
    over: bool = False
    """It has ended, or is about to. Without `until`, nothing says when."""
    upcoming: bool = False


def holding(sentence: Sentence, opening: int, match: Match) -> Holding | None:
    """How the matched phrase says that its relation holds, or None if it makes no claim."""
    phrase, verb = match.phrase, match.read.verb or Verb()
    written = phrase.verb or Verb()
    if phrase.is_mention:
        return Holding()
    if not _agrees(written, verb, phrase):
        return None
    end = _tail_end(sentence, match.end)
    said = " ".join(sentence.words[opening:end])
    taken = range(match.read.values[0].start - 1, match.read.values[-1].end)
    times = [each for at, each in sentence.times.items() if opening <= at < end and at not in taken]
    time = min(times, key=lambda each: each.role == "for", default=None)
    negated = (verb.negated and not written.negated) != match.read.none
    effect = phrase.effect
    no_longer = verb.negated and (verb.change == "ends" or bool(pattern("ANY_MORE").search(said)))
    if no_longer and (written.change or (negated and effect == "holds")):
        return _ended(phrase, time, upcoming=False)
    if written.change:
        return None
    if negated or effect == "denies":
        if (negated and effect != "holds") or _is_narrowed(sentence, match.end):
            return None
        # "I'm driving tonight, so no wine for me" is about tonight.
        return _denied(written, verb, time, said if phrase.verb else " ".join(sentence.words))
    if verb.change and effect != "holds":
        return None
    effect = verb.change or effect
    if effect != "holds":
        return _event(phrase, effect, verb, time, said)
    if written.past or written.perfect or phrase.relation.wording.timeless:
        dated = time and time.role != "until" and not phrase.relation.wording.timeless
        return None if verb.future else Holding(since=time.past if time and dated else None)
    return _state(phrase, verb, time, said)


def _agrees(written: Verb, verb: Verb, phrase: Phrase) -> bool:
    """Whether the verb has the marks that the author spelled out."""
    if (written.negated and not verb.negated) or (written.able and not verb.able):
        return False
    if (written.progressive and not verb.progressive) or (written.future and not verb.future):
        return False
    if written.past or written.perfect:
        # Label and phrase alike may be in the perfect, but "was to" is not "has been to".
        exact = written.perfect and written.stem == BE
        return verb.perfect or (verb.past and not exact and not verb.progressive)
    ability = verb.able and not written.able
    return not ability or (phrase.relation.habitual and phrase.effect == "holds")


def _tail_end(sentence: Sentence, index: int) -> int:
    while index < len(sentence):
        word = sentence.word(index)
        if index in sentence.times:
            index = sentence.times[index].end
            continue
        if word in (",", "—", "and"):
            lead = index + 1 + (sentence.word(index + 1) in ("i", "we"))
            lead += sentence.word(lead) in ("start", "starts", "started", "beginning")
            time = sentence.times.get(lead)
            if time is None or sentence.word(time.end)[:1].isalnum():
                return index
            index = lead
        elif word in english.CLAUSE_ENDS and sentence.word(index - 1) != "when":
            return index
        else:
            index += 1
    return index


def _is_narrowed(sentence: Sentence, index: int) -> bool:
    while (after := sentence.after_adverb(index)) > index:
        time = sentence.times.get(index)
        if (time and time.role == "at") or sentence.word(index) in ("much", "often", "a"):
            return True
        index = after
    return sentence.word(index) in english.NARROWING


def _denied(written: Verb, verb: Verb, time: TimePhrase | None, said: str) -> Holding | None:
    one_occasion = verb.past and not (written.past and "never" in said) and verb.negated
    promised = verb.future and not written.future
    if promised or verb.former or one_occasion or pattern("FOR_A_SHORT_TIME").search(said):
        return None
    if verb.past and not (written.past or written.perfect):
        return None
    if verb.perfect and verb.negated and not (written.past or written.perfect or time):
        return None
    return Holding(negated=True, since=time.past if time and time.role != "until" else None)


def _ended(phrase: Phrase, time: TimePhrase | None, *, upcoming: bool) -> Holding:
    when = None if time is None or time.role == "for" else time.future if upcoming else time.past
    if phrase.relation.habitual:
        # To give up a habit is to say what one does not do, and that is worth recalling.
        return Holding(negated=True, since=when)
    return Holding(until=when, over=True, upcoming=upcoming)


def _event(
    phrase: Phrase, effect: Effect, verb: Verb, time: TimePhrase | None, said: str
) -> Holding | None:
    done = verb.past or verb.perfect
    if verb.former or (verb.past and (verb.progressive or verb.perfect)):
        return None
    # "I move to Oslo" needs a date, but "I am a former nurse" is complete.
    if not (done or time or verb.progressive or phrase.verb is None or verb.stem == BE):
        return None
    if effect == "ends":
        return _ended(phrase, time, upcoming=not done and "since" not in said.split())
    if (
        pattern("LONG_AGO").search(said)
        or pattern("FOR_A_STAY").search(said)
        or (time and time.brief)
    ):
        return None
    if time is None:
        return Holding(upcoming=not done)
    if time.role == "between":
        since, until = (time.past, time.last) if done else time.range_to_come()
        return Holding(since=since, until=until)
    if time.role == "for":
        return Holding(over=True) if verb.past else Holding()
    # "I took the job, starting in May" is done, though the job has not begun.
    done &= not pattern("YET_TO_START").search(said)
    since = time.past if done else time.future
    if time.role == "until" or not (since or done):
        return None
    return Holding(since=since, upcoming=not done)


def _state(phrase: Phrase, verb: Verb, time: TimePhrase | None, said: str) -> Holding | None:
    relation = phrase.relation
    if verb.former:
        return Holding(until=time.past if time and time.role == "until" else None, over=True)
    if pattern("FOR_A_SHORT_TIME").search(said) and (time is None or time.role == "at"):
        return None
    lasting = time is not None and time.role != "at"
    continuous = verb.progressive and not (phrase.verb and phrase.verb.progressive)
    lasting |= verb.perfect and (continuous or "always" in said)
    one_off = (verb.past or continuous or verb.perfect) and not lasting
    if relation.habitual and (verb.future or one_off):
        return None
    if verb.future:
        since = time.future if time and time.role in ("at", "since") else None
        return Holding(since=since, upcoming=True) if since else None
    if verb.past:
        if time and time.role == "between":
            return Holding(since=time.past, until=time.last, over=True)
        one_day = time and time.role == "at" and len(time.past or "") == len("2000-01-01")
        if one_day or not (lasting or (relation.wording.functional and not verb.progressive)):
            return None
        return Holding(until=time.past if time and time.role == "until" else None, over=True)
    if time is None:
        # "I have lived in Rome" is about some time or other.
        unplaced = verb.perfect and not verb.progressive and not pattern("ALL_ALONG").search(said)
        return None if unplaced else Holding()
    if time.role == "until":
        return Holding(until=time.future)
    if time.role == "between":
        if time.weekly:
            return Holding()  # "I work there from Monday to Friday" is a timetable.
        since, until = (time.past, time.last) if verb.perfect else time.range_to_come()
        return Holding(since=since, until=until)
    if time.role == "at":
        return None if verb.progressive and time.past != time.future else Holding()
    ahead = not verb.perfect and re.search(r"\b(?:from|starting|effective)\b", said)
    return Holding(since=time.future if ahead else time.past)
