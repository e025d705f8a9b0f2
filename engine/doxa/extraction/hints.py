"""The stricter tests for a phrase that only hints at its value, such as "I got laid off"."""

from __future__ import annotations

from doxa.extraction.matching import Match
from doxa.extraction.sentence import Sentence
from doxa.extraction.stance import Clause
from doxa.extraction.verbs import BE, Verb
from doxa.text import english
from doxa.text.english import pattern


def is_conclusive(sentence: Sentence, clause: Clause, match: Match) -> bool:
    """Whether a match can only be about how things stand now."""
    phrase = match.phrase
    if phrase.effect in ("ends", "denies") and _is_a_pause(sentence.words[match.end :]):
        return False
    if phrase.naming == "value":
        return True
    if phrase.naming == "coming":
        return _is_one_prospect(sentence, match)
    following = sentence.word(sentence.after_adverbs(match.end))
    if following[:1].isalnum() and following not in english.AFTER_A_HINT:
        return False
    if phrase.effect == "starts":
        return True
    said = " ".join(sentence.words)
    # "At the museum we split up" sets a scene.
    in_a_scene = (
        clause.opening > 0 and not clause.joint and sentence.word(0) in english.SCENE_SETTING
    )
    if in_a_scene or pattern("ANOTHER_TIME").search(said) or pattern("EXCEPTION").search(said):
        return False
    return _is_in_force(sentence, clause, match)


def _is_a_pause(following: list[str]) -> bool:
    return pattern("FOR_A_WHILE").match(" ".join(following)) is not None


def _is_one_prospect(sentence: Sentence, match: Match) -> bool:
    value = match.read.values[0]
    if sentence.word(value.end) in ("and", ",") and sentence.is_capitalised(value.end + 1):
        return False
    # "An offer from Larkmoor College" may be of a place to study.
    barred = match.phrase.relation.barred
    return not any(barred.head([word]) for word in sentence.words[value.start : value.end])


def _is_in_force(sentence: Sentence, clause: Clause, match: Match) -> bool:
    """Whether an ending has happened and lasts, or has a date on which it will."""
    written, verb = match.phrase.verb or Verb(), match.read.verb or Verb()
    end = sentence.after_adverbs(match.end)
    times = [each for at, each in sentence.times.items() if at <= end]
    if any(each.role == "at" and not (each.past or each.future) for each in times):
        return False  # "years ago" may be before anything on record
    # A date in an earlier clause is not given to the ending, and may well be long past.
    if any(at < clause.opening and each.has_year for at, each in sentence.times.items()):
        return False
    if any(each.role in ("until", "between", "for") for each in times):
        return verb.perfect
    if written.stem != BE or written.past or verb.end == match.end:
        return verb.past or verb.perfect or bool(times) or not (verb.progressive or verb.future)
    # "I'm single" is a state, and says nothing of now in "I was single" or "I'm single tonight".
    lasting = any(each.role != "at" for each in times)
    return lasting if verb.perfect else not (verb.past or verb.future or (times and not lasting))
