"""Proper names, with or without their capitals."""

from __future__ import annotations

from doxa.extraction.sentence import Sentence
from doxa.text import english
from doxa.text.dictionary import is_gerund, is_listed, is_listed_name, is_past, singular, tag

_LONGEST_NAME = 8


def name_end(sentence: Sentence, start: int, *, expected: bool = False) -> int:
    """The place after the name that starts here, or `start` if none does.

    Where a name is `expected`, as after "called", any noun will do for one.
    """
    if not sentence.is_content(start):
        return start
    if sentence.has_capital(start):
        return _capitalised(sentence, start, expected)
    for end in range(min(start + 4, len(sentence)), start, -1):
        if is_place(sentence.words[start:end]):
            return end
    if sentence.word(start).isdigit():
        return start
    end = start + (sentence.word(start) in english.PLACE_OPENERS | english.TITLES)
    if sentence.word(end) in english.INSTITUTIONS and sentence.word(end + 1) == "of":
        after = name_end(sentence, end + 2)
        return after if after > end + 2 else start
    first = end
    while end < first + 3 and sentence.is_content(end) and _is_rare(sentence.word(end)):
        end += 1
    if end > first:
        return end + (sentence.word(end) in english.PLACE_CLOSERS | english.INSTITUTIONS)
    word = sentence.word(first)
    plain = tag(word) in ("NN", "NNS") or (tag(word) in ("JJ", "VB") and is_listed_name(word))
    fits = sentence.is_content(first) and plain and singular(word) not in english.VAGUE
    return first + 1 if (expected or first > start) and fits else start


def is_doubtful(sentence: Sentence, start: int, end: int) -> bool:
    """Whether a name may be only an ordinary word that opens the sentence."""
    alone = end == start + 1 and not sentence.is_capitalised(start)
    word = sentence.word(start)
    return alone and bool(tag(word)) and not (is_place([word]) or word in english.GIVEN_NAMES)


def is_place(said: list[str]) -> bool:
    """Whether lower-case words name a well-known place, or a part of one."""
    if " ".join(said) in english.PLACES:
        return True
    if len(said) > 1 and said[0] in english.PARTS_OF_PLACES:
        return is_place(said[1:])
    return len(said) > 1 and said[-1] in ("city", "state") and is_place(said[:-1])


def is_firm(said: list[str]) -> bool:
    """Whether a name is that of a company by its very form, as "Quillfern Labs" is."""
    return len(said) > 1 and said[-1] in english.COMPANY_ENDINGS


def is_forename(sentence: Sentence, index: int) -> bool:
    """Whether a word could only be a name: "I'm Noor", but not "I'm Dutch" or "I'm Vegan"."""
    word = sentence.word(index)
    if word in english.GIVEN_NAMES:
        return sentence.has_capital(index) or _is_rare(word)
    titled = word.isalpha() and sentence.tokens[index].text.istitle()
    return titled and not (
        tag(word) or is_listed(word) or word.endswith(tuple(english.PEOPLE_SUFFIXES))
    )


def _is_rare(word: str) -> bool:
    if word in english.GIVEN_NAMES and word not in english.NAMES_OR_WORDS:
        return True
    if tag(word) or not word[0].isalpha() or "-" in word:
        return False
    inflected = (
        is_gerund(word)
        or is_past(word)
        or word.endswith(tuple(english.WORD_SUFFIXES))
        or tag(singular(word))
    )
    return is_listed_name(word) or not inflected


def _capitalised(sentence: Sentence, start: int, expected: bool) -> int:
    end = start + 1
    if not sentence.is_capitalised(start) and not expected:
        word = sentence.word(start)
        ordinary = tag(word) not in ("", "NN") and word not in english.TITLES
        ordinary &= word not in english.GIVEN_NAMES - english.NAMES_OR_WORDS
        if ordinary and not (is_listed_name(word) and tag(word) in ("JJ", "VB", "NNS")):
            return start
    while end < start + _LONGEST_NAME:
        joint = end + (sentence.word(end) in english.NAME_PARTICLES)
        joint += joint > end and sentence.word(joint) == "the"
        if sentence.word(end) == "'s" and sentence.word(end + 2) != "'s":
            joint += (
                sentence.word(end + 1) in english.INSTITUTIONS
                or sentence.word(start) in english.TITLES
            )
        if sentence.has_capital(joint) and sentence.is_content(joint):
            end = joint + 1
        elif sentence.word(end)[:1].isdigit() and sentence.is_content(end):
            if not sentence.is_boundary(end + 1):
                break
            end += 1
        else:
            break
    return end
