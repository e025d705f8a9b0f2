"""Verb groups: the main verb of "have not been working", and what the words before it add."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from doxa.extraction.sentence import Sentence
from doxa.text import english
from doxa.text.dictionary import is_gerund, is_participle, is_past, stem, tag

Change = Literal["starts", "ends"]

BE, HAVE = stem("be"), stem("have")
_CHANGES: dict[str, Change] = {stem(verb): "starts" for verb in ("start", "begin", "resume")}
_CHANGES |= {stem(verb): "ends" for verb in ("stop", "quit", "cease")}
_TRANSPARENT = frozenset(map(stem, ("tend", "happen", "continue")))
_LONGEST_GROUP = 12


@dataclass(frozen=True)
class Verb:
    stem: str = ""
    end: int = 0
    past: bool = False
    perfect: bool = False
    progressive: bool = False
    future: bool = False
    negated: bool = False
    able: bool = False
    former: bool = False
    """Said with "used to"."""
    change: Change | None = None
    finite: bool = False
    """Whether the tense has been set, by an auxiliary or by the verb itself."""


def verbs_at(sentence: Sentence, index: int) -> list[Verb]:
    """Each way to read a verb here, shortest first: "am working" is "be", and also "work"."""
    return list(_read(sentence, index, Verb(), index + _LONGEST_GROUP))


def _read(sentence: Sentence, index: int, verb: Verb, limit: int) -> Iterator[Verb]:
    modified = _modifiers(sentence, index, verb)
    if modified is None or modified[0] > limit:
        return
    index, verb = modified
    word, following = sentence.word(index), sentence.word(index + 1)
    if word in ("will", "can"):
        modal = replace(verb, future=word == "will", able=word == "can", finite=True)
        yield from _read(sentence, index + 1, modal, limit)
    elif word == "used" and following == "to" and not verb.finite:
        yield from _read(sentence, index + 2, replace(verb, former=True, finite=True), limit)
    elif word in english.AUXILIARIES - english.MODALS or word == "'s":
        yield from _auxiliary(sentence, index, verb, limit)
    elif word[:1].isalpha() and (word == "like" or word not in english.FUNCTION_WORDS):
        if not verb.finite:
            past = is_past(word) or (is_participle(word) and word not in ("run", "come", "become"))
            verb = replace(verb, past=past, progressive=is_gerund(word), finite=True)
        yield replace(verb, stem=stem(word), end=index + 1)
        if word == "got" and verb.perfect:
            yield replace(verb, stem=HAVE, end=index + 1, perfect=False)
        yield from _chained(sentence, index, verb, limit)


def _auxiliary(sentence: Sentence, index: int, verb: Verb, limit: int) -> Iterator[Verb]:
    word = sentence.word(index)
    if not verb.finite:
        verb = replace(verb, past=is_past(word) or word == "been", finite=True)
        verb = replace(verb, past=False, perfect=True) if word == "been" else verb
    modified = _modifiers(sentence, index + 1, verb)
    if modified is None:
        return
    after, verb = modified
    following, main = sentence.word(after), BE if word == "'s" else stem(word)
    # Adverbs stay to be read again, since a phrase may spell one out.
    passed = sentence.words[index + 1 : after]
    perfect = (main == HAVE or word == "'s") and is_participle(following)
    if not (perfect and (main == HAVE or following in ("got", "been"))):
        denied = not {"not", "never", "no"}.isdisjoint(passed)
        yield replace(verb, stem=main, end=after if denied else index + 1)
    if perfect:
        yield from _read(sentence, after, replace(verb, perfect=True), limit)
    elif main == BE and following in ("going", "about", "set", "due", "back"):
        if sentence.word(after + 1) == "to" and not verb.past:
            ahead = replace(verb, future=following != "back")
            yield from _read(sentence, after + 2, ahead, limit)
        if following == "going":
            yield replace(verb, stem=stem(following), end=after + 1, progressive=True)
    elif main == BE and is_gerund(following):
        yield from _read(sentence, after, replace(verb, progressive=True), limit)
    elif word in english.DO and (passed or tag(following) in ("VB", "VBP", "IN", "NN")):
        yield from _read(sentence, after, verb, limit)


def _chained(sentence: Sentence, index: int, verb: Verb, limit: int) -> Iterator[Verb]:
    """The verb that this one governs, as in "stopped eating" and "tend to use"."""
    main, after = stem(sentence.word(index)), index + 1
    change = _CHANGES.get(main)
    particle = (main, sentence.word(after))
    if particle in ((stem("give"), "up"), (stem("take"), "up")):
        change, after = "ends" if main == stem("give") else "starts", after + 1
    if sentence.word(after) == "to" and (change == "starts" or main in _TRANSPARENT):
        after += 1
    elif not (change and is_gerund(sentence.word(after))):
        return
    if not (verb.change or verb.negated):
        yield from _read(sentence, after, replace(verb, change=change), limit)


def _modifiers(sentence: Sentence, index: int, verb: Verb) -> tuple[int, Verb] | None:
    """Passes over adverbs and negation. None if they leave the statement in doubt."""
    while True:
        word, after = sentence.word(index), sentence.after_adverb(index)
        if word in english.DOUBTING_ADVERBS or (
            verb.negated and word in english.CANCELLING_NEGATION
        ):
            return None
        if word in ("not", "never"):
            if verb.negated:
                return None
            verb, after = replace(verb, negated=True), index + 1
        elif word == "no" and sentence.word(index + 1) == "longer":
            verb, after = replace(verb, negated=True, change="ends"), index + 2
        elif word in ("formerly", "previously", "once"):
            verb, after = replace(verb, former=True), index + 1
        if after == index:
            return index, verb
        index = after
