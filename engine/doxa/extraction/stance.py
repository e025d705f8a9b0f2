"""Where clauses start, and which of them their speaker stands behind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from doxa.extraction.pasted import without_anothers_voice
from doxa.extraction.sentence import Sentence
from doxa.text import english
from doxa.text.dictionary import tag
from doxa.text.english import pattern

_BREAKS = frozenset(",;:—()•")
_LONGEST_OCCASION = 5


class Clause(NamedTuple):
    start: int
    """Its first word after any that only lead in."""
    opening: int
    """Where it begins, with those words and any time phrase that was put first."""
    joint: str
    """The word or mark that joins it to what went before."""
    asserted: bool
    reported: bool
    """Whether it gives what someone else said."""
    request: bool
    """Whether it follows "can you", and so is no question though it looks like one."""
    unreal: bool = False
    """Whether it is a wish, a guess or a condition."""


def opens_game(text: str) -> bool:
    return pattern("GAME_BEGINS").search(text) is not None


def ends_game(text: str) -> bool:
    return pattern("GAME_ENDS").search(text) is not None


def sincere(turn: list[Sentence]) -> Iterator[Sentence]:
    """The sentences of a turn that are not pasted in, fiction, or taken back as a joke."""
    turn = without_anothers_voice(turn)
    said = [" ".join(sentence.words) for sentence in turn]
    pretending = False
    for index, sentence in enumerate(turn):
        if pretending and ends_game(said[index]):
            pretending = False
        pretending |= pattern("FICTION").search(said[index]) is not None
        retraction = pattern("TAKEN_BACK").match(said[index + 1]) if index + 1 < len(turn) else None
        if not (pretending or retraction or pattern("TAKEN_BACK").search(said[index], 1)):
            yield sentence


def is_undone(sentence: Sentence, end: int) -> bool:
    """Whether the words after a statement make it conditional or a guess."""
    stop = next(
        (
            index
            for index in range(end, len(sentence))
            if sentence.word(index) in ("so", "but", "because", ";", "and")
        ),
        len(sentence),
    )
    found = pattern("DOUBT_AFTERWARDS").search(" ".join(sentence.words[end:stop]))
    if found is None or not _BREAKS.intersection(found.string[: found.start()].split()):
        return found is not None
    # After a comma, "maybe we could ..." starts something new, but a bare "maybe" looks back.
    return found[0] in ("if", "unless", "assuming") or len(found.string[found.end() :].split()) < 2


def is_reversed(sentence: Sentence, end: int) -> bool:
    """Whether the words after an ending take it back: "... and then got back together"."""
    return pattern("ENDING_REVERSED").search(" ".join(sentence.words[end:])) is not None


def clauses(sentence: Sentence) -> list[Clause]:
    starts = list(_starts(sentence))
    found: list[Clause] = []
    unreal = asking = reported = False
    for number, (start, opening, joint) in enumerate(starts):
        last = number + 1 == len(starts)
        previous = starts[number - 1][0] if number else 0
        lead = " ".join(sentence.words[previous : start + 1])
        if joint in ("but", ";", "—"):
            unreal = reported = False
            lead = " ".join(sentence.words[opening : start + 1])
        if joint == "," and sentence.words[previous : previous + 2] == ["speaking", "of"]:
            unreal, lead = False, sentence.word(start)
        unreal |= pattern("UNREAL").search(lead) is not None
        reported |= joint in ("", ",", ":") and _is_reported(sentence.words[previous:start])
        request = sentence.words[start : start + 2] in (["can", "you"], ["could", "you"])
        if request and not unreal:
            after = sentence.after_adverbs(start + 2)
            found.append(Clause(after, opening, joint, False, False, True))
        if not joint and number and sentence.word(start - 1) not in english.TELLING | {"that"}:
            asking &= "?" in sentence.words
        asking |= _asks(sentence, start) and bool(joint or not number)
        asking |= last and "?" in sentence.words[start:] and not _asks_later(sentence, start)
        found.append(Clause(start, opening, joint, not (unreal or asking), reported, False, unreal))
    return found


def extents(sentence: Sentence) -> list[tuple[Clause, int]]:
    """Each clause, with the place at which the next one opens."""
    found = clauses(sentence)
    return list(zip(found, [*(each.opening for each in found[1:]), len(sentence)], strict=False))


def _is_reported(before: list[str]) -> bool:
    """Whether these words give what follows as someone's say-so."""
    if before[-1:] in ([","], [":"]) and english.SAYING.isdisjoint(before[-3:-1]):
        return False
    if before[:2] in (["that", "said"], ["having", "said"]):
        return False
    if english.SAYING.isdisjoint(before[-4:]) or not english.TRUSTED_SOURCES.isdisjoint(before):
        return False
    told_another = not {"told", "tell"}.isdisjoint(before) and "you" not in before
    return told_another or "i" not in before


def _asks(sentence: Sentence, index: int) -> bool:
    word, following = sentence.word(index), sentence.word(index + 1)
    if word in english.QUESTION_WORDS:
        inverted = following in english.AUXILIARIES or following in ("'s", "about")
        return ("?" in sentence.words and (inverted or not index)) or (inverted and not index)
    if word not in english.AUXILIARIES or sentence.is_capitalised(index):
        return False
    if following in ("i", "you", "u", "we", "he", "she", "they", "it", "there"):
        return True
    return not index and "?" in sentence.words


def _asks_later(sentence: Sentence, start: int) -> bool:
    """Whether the question mark belongs to a run-on: "i love dogs how about you ?"."""
    rest = sentence.words[start + 2 :]
    return "you" in rest or "yourself" in rest or "u" in rest


def _starts(sentence: Sentence) -> Iterator[tuple[int, int, str]]:
    index, opening, joint, open_now = 0, 0, "", True
    while index < len(sentence):
        word = sentence.word(index)
        after = sentence.after_adverb(index)
        if word == "first" and tag(sentence.word(index + 1)) == "NN":
            after = index  # no adverb in "First day at ..."
        if (
            word in _BREAKS
            or word in english.CLAUSE_JOINERS
            or not (word[0].isalnum() or word in "'s&«»+$%?")
        ):
            opening = opening if open_now else index
            joint = joint if open_now and joint in english.CLAUSE_JOINERS else word
            open_now = True
        elif open_now and (after > index or word in english.INTERJECTIONS):
            if word not in english.INTERJECTIONS and sentence.word(after) == "no":
                yield index, opening, joint
            index = max(after, index + 1)
            continue
        elif open_now:
            yield index, opening, joint
            open_now = False
        elif _opens_unmarked(sentence, index):
            yield index, index, ""
        index = max(after, index + 1) if not open_now else index + 1


def _opens_unmarked(sentence: Sentence, index: int) -> bool:
    """Whether a clause starts here with no comma or conjunction, as it often does in chat."""
    word, before = sentence.word(index), sentence.word(index - 1)
    telling = sentence.words[max(0, index - 3) : index]
    while telling and telling[-1] in ("that", "me", "us", "you"):
        telling.pop()
    if telling and (telling[-1] in english.REPORTING or telling[-1] in english.TELLING):
        return word not in ("that", "me", "us", "you")
    if before == "that" and not english.FINDING_OUT.isdisjoint(
        sentence.words[max(0, index - 6) : index]
    ):
        return word in english.CLAUSE_OPENERS
    if before == "out" and word in english.CLAUSE_OPENERS:
        return True
    if word in english.LINKING_PARTICIPLES:
        return sentence.is_content(index - 1)
    if word in ("who", "which") or before in ("since", "as") or (before == "that" and index < 3):
        return word in english.CLAUSE_OPENERS
    if word in ("my", "our"):
        after_aside = tag(before) in ("JJ", "UH", "RB") or before in ("no", "too")
        return after_aside or _follows_an_occasion(sentence, index)
    if word in ("i", "we", "he", "she"):
        # "The things I love ..." goes on about the things.
        if sentence.word(index - 2) == "the" and tag(before).startswith("NN"):
            return sentence.word(index - 3) in english.PREPOSITIONS - {"with", "of", "about"}
        if before in ("why", "how") and sentence.word(index - 2) in ("of", "about", "is", "'s"):
            return True  # "that's why I like it" takes it as given
        return not (
            before in english.QUESTION_WORDS | english.AUXILIARIES | english.PREPOSITIONS
            or before in ("that", "or", "nor", "whenever", "time", "say", "once")
        )
    return False


def _follows_an_occasion(sentence: Sentence, index: int) -> bool:
    """As in "since the merger my boss is ...", where the comma is often left out."""
    return (
        sentence.word(0) in english.FROM_THEN_ON
        and sentence.word(1) in ("the", "that", "this", "last", "my", "our")
        and 2 < index <= _LONGEST_OCCASION
        and all(map(sentence.is_content, range(2, index)))
    )
