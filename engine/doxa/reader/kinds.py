"""Divides an episode into statements, and tells what kind each is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from doxa.extraction import stance
from doxa.extraction.sentence import Sentence
from doxa.model.enums import StatementKind
from doxa.text import dictionary, english
from doxa.text.tokens import LONGEST_SENTENCE, QUOTATION, tokenized_sentences

_ALSO_BARE = ("put", "set", "let", "cut", "read", "quit", "split")
_NO_ORDER = ("mind", "been", "have", "had", "ready", "nice", "good")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def statements_in(text: str, today: date) -> Iterator[tuple[int, int, StatementKind | None]]:
    """The start, end and kind of each sentence, list item and block of code."""
    done = 0
    for code in _CODE.finditer(text):
        yield from _of_prose(text, done, code.start(), today)
        yield *code.span(), None
        done = code.end()
    yield from _of_prose(text, done, len(text), today)


def _of_prose(
    text: str, start: int, end: int, today: date
) -> Iterator[tuple[int, int, StatementKind | None]]:
    prose = text[start:end]
    turn = [Sentence(prose, tokens, today) for tokens in tokenized_sentences(prose)]
    meant = set(stance.sincere(turn))
    for each in turn:
        kind = _kind(each) if each in meant and len(each) <= LONGEST_SENTENCE else None
        yield start + each.tokens[0].start, start + each.tokens[-1].end, kind


def _kind(sentence: Sentence) -> StatementKind | None:
    if _instructs(sentence):
        return StatementKind.INSTRUCTION
    parts = [
        sentence.words[clause.opening : end]
        for clause, end in stance.extents(sentence)
        if clause.asserted and not clause.reported
    ]
    said = " ".join(word for part in parts for word in part)
    if english.pattern("TELLS_A_DECISION").search(said) or _chooses_a_name(sentence, said):
        return StatementKind.DECISION
    if english.pattern("TELLS_A_TASTE").search(said):
        return StatementKind.PREFERENCE
    return next(filter(None, map(_by_tense, parts)), None)


def _instructs(sentence: Sentence) -> bool:
    """Not so "Never thought I'd like it", "Never Let Me Go" or "Going forward, sales will rise"."""
    found = english.pattern("INSTRUCTS").search(" ".join(sentence.words))
    if found is None or "?" in sentence.words:
        return False
    verb, index = found[1], len(found.string[: found.start(1)].split())
    bare = verb == dictionary.singular(verb) and (
        not dictionary.is_past(verb) or verb in _ALSO_BARE
    )
    acts = (
        dictionary.can_be_verb(verb)
        and not dictionary.is_gerund(verb)
        and verb not in _NO_ORDER
        and verb not in english.PREPOSITIONS
    )
    return (
        bare
        and acts
        and not (sentence.is_capitalised(index) and not sentence.tokens[index].text.isupper())
    )


def _chooses_a_name(sentence: Sentence, said: str) -> bool:
    """As "we went with Stripe" does, and not "we went with Tom" or "with my parents"."""
    found = english.pattern("CHOOSING").search(said) and english.pattern("CHOOSING").search(
        " ".join(sentence.words)
    )
    after = len(found.string[: found.end()].split()) if found else 0
    return (
        bool(found)
        and sentence.is_capitalised(after)
        and sentence.word(after) not in english.GIVEN_NAMES
    )


def _by_tense(clause: list[str]) -> StatementKind | None:
    """An event has a verb of doing in the past. A remark on "that" or "you" tells of nothing."""
    told = [word for word in clause if word not in english.INTERJECTIONS and word[0].isalnum()]
    if len(told) < 3 or told[0] in ("that", "it", "this", "you", "please", "let", QUOTATION):
        return None
    for place, word in enumerate(told):
        following = told[place + 1 : place + 3]
        if word in english.AUXILIARIES:
            done = word in english.HAVE and any(map(dictionary.is_participle, following))
            done &= "been" not in following
            return StatementKind.EVENT if done or word == "did" else StatementKind.STATE
        if dictionary.is_past(word):
            return StatementKind.EVENT
        present = told[place - 1] in ("i", "we") or dictionary.tag(word) in ("VBZ", "VBP")
        if place and present and word not in english.ADVERBS:
            return StatementKind.STATE
    return None
