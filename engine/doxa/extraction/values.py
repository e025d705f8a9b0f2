"""Reading one value of a given kind: where its words start and stop, and whether they fit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from doxa.extraction import literals
from doxa.extraction.names import is_doubtful, is_firm, is_forename, is_place, name_end
from doxa.extraction.sentence import Sentence
from doxa.model.literals import PythonValue
from doxa.text import english
from doxa.text.date_words import NUMBERS
from doxa.text.dictionary import can_be_verb, is_gerund, is_listed_name, singular, stem, tag
from doxa.text.tokens import QUOTATION, tokenize

NAME_KINDS = frozenset({"name", "person", "place", "organisation", "company", "forename"})
KINDS = NAME_KINDS | literals.KINDS | {"thing", "activity", "known", "field", "text"}

_LIGHT_STEMS = frozenset(map(stem, english.LIGHT_VERBS))
_MEASURES = ("-old", "0mg", "5mg", "mcg")
_TITLE = re.compile(r"""[*"“'‘](\w(?:[^*"“”\n]{0,78}?))[*"”'’](?!\w)""")
_WITHIN_A_TITLE = ("of", "on", "the", "at")
_LONGEST_PHRASE, _LONGEST_VALUE = 5, 14


@dataclass(frozen=True)
class Value:
    value: PythonValue
    start: int
    end: int
    definite: bool = False
    """Whether it is a name, a literal or a known value, and not just some noun phrase."""


class WordList:
    """The entries of a `doxa:knownValues` or `doxa:notValues`."""

    def __init__(self, entries: Iterable[str]) -> None:
        listed = [entry.strip() for entry in entries if entry.strip()]
        self._endings = tuple(entry[1:].lower() for entry in listed if entry.startswith("*"))
        self._entries = {_key(entry) for entry in listed}
        self._brands = {_key(entry) for entry in listed if entry[0].isupper()}
        self._last_words = {entry[-1] for entry in self._entries}

    def meets(self, said: set[str]) -> bool:
        """Whether words in the singular could hold an entry."""
        if not self._last_words.isdisjoint(said):
            return True
        return bool(self._endings) and any(word.endswith(self._endings) for word in said)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def head(self, said: list[str]) -> int:
        """How many of the last words make an entry, or 0."""
        key = tuple(map(singular, said))
        longest = next((len(key) - at for at in range(len(key)) if key[at:] in self._entries), 0)
        return longest or int(key[-1].endswith(self._endings))

    def has_brand(self, said: list[str]) -> bool:
        key = tuple(map(singular, said))
        return any(key[at : at + n] in self._brands for at in range(len(key)) for n in (1, 2))


def _key(entry: str) -> tuple[str, ...]:
    return tuple(singular(token.word) for token in tokenize(entry))


def read_value(
    sentence: Sentence, index: int, kind: str, known: WordList, limit: int, *, timeless: bool
) -> Value | None:
    """The value that starts at `index` and ends by `limit`."""
    if kind in literals.KINDS:
        found = literals.read_literal(sentence, index, kind, timeless=timeless)
        return found and Value(found[0], index, found[1], definite=True)
    if kind in NAME_KINDS:
        return _name(sentence, index, kind, limit)
    if kind == "known":
        return _known(sentence, index, known, limit)
    if kind == "field":
        return _with_field(sentence, index, known, limit)
    if kind == "activity" and _opens_activity(sentence, index):
        return _activity(sentence, index, limit)
    if kind == "text":
        code = read_value(sentence, index, "code", known, limit, timeless=timeless)
        if code and sentence.is_boundary(code.end):
            return code
    return _thing(sentence, index, limit, adjectives=kind != "activity")


def noun_phrase_end(sentence: Sentence, start: int, limit: int) -> int:
    end = start
    while end < min(limit, start + _LONGEST_PHRASE) and sentence.is_content(end):
        if not sentence.is_capitalised(end) and _ends_phrase(sentence, end, end == start):
            break
        end += 1
    return end


def _ends_phrase(sentence: Sentence, index: int, first: bool) -> bool:
    word = sentence.word(index)
    part = tag(word)
    if first:
        if part == "VBZ":
            return not sentence.is_boundary(index + 1)
        return part in ("VBD", "MD") and not sentence.is_content(index + 1)
    if (
        word in english.LINKING_PARTICIPLES
        or word in english.NAMING
        or word in english.ADVERBIAL_NOUNS
    ):
        return True
    if part in ("VBD", "VBN"):
        return tag(sentence.word(index - 1)) != "JJ" and not sentence.is_content(index + 1)
    if part in ("VBZ", "VBP", "VB"):
        return not sentence.is_boundary(index + 1)
    return word in ("starting", "better") or part in ("RB", "RBR", "RBS", "UH")


def after_determiners(sentence: Sentence, index: int) -> int:
    while True:
        word = sentence.word(index)
        if word in english.AMOUNTS and sentence.word(index + 1) == "of":
            index += 2
        elif word == "the" and sentence.is_capitalised(index) and sentence.has_capital(index + 1):
            return index  # "The Smiths"
        elif word in english.ARTICLES or word in ("some", "any", "all", "several", "many", "few"):
            index += 1
        elif word == "both" or word in NUMBERS or (word.isdigit() and len(word) < 3):
            if sentence.is_capitalised(index) or index in sentence.times:
                return index
            index += 1
        else:
            return index


def _spanning(sentence: Sentence, start: int, end: int, *, definite: bool) -> Value:
    return Value(" ".join(sentence.span(start, end).split()), start, end, definite)


def _name(sentence: Sentence, index: int, kind: str, limit: int) -> Value | None:
    before = sentence.words[max(0, index - 2) : index]
    start = index + (kind != "person" and sentence.word(index) == "the")
    if kind == "person" and sentence.word(index) in ("my", "our"):
        described = noun_phrase_end(sentence, index + 1, index + 4)
        nouns = [at for at in range(index, described) if sentence.word(at) in english.PEOPLE]
        start = nouns[-1] + 1 + (sentence.word(nouns[-1] + 1) == ",") if nouns else index
    expected = kind == "person" and not english.NAMING.isdisjoint(before)
    if kind == "organisation" and sentence.word(start - 1) in ("at", "for"):
        expected = sentence.is_uncased and is_listed_name(sentence.word(start))
    end = min(name_end(sentence, start, expected=expected), limit)
    if end <= start:
        return None
    said = sentence.words[start:end]
    if not _is_of_kind(said, kind, expected):
        return None
    if kind == "forename" and not (start == index and is_forename(sentence, start)):
        return None
    if kind not in ("person", "forename") and end < limit and sentence.word(end) == "'s":
        # "St. Aubyn's" is a name, but "Sam's" is no town.
        end += kind != "place" and sentence.is_boundary(end + 1)
    if start == 0 and is_doubtful(sentence, start, end) and not is_listed_name(said[0]):
        return None
    return _spanning(sentence, start, end, definite=True)


def _is_of_kind(said: list[str], kind: str, expected: bool) -> bool:
    """A name is taken to be of a kind unless it is plainly of another."""
    personal = len(said) == 1 and (said[0] in english.GIVEN_NAMES or said[0] in english.PEOPLE)
    if kind == "company":
        return is_firm(said)
    if kind == "organisation":
        return not (personal or is_place(said))
    if kind == "place":
        return not (personal or is_firm(said) or said[-1][0].isdigit())
    if kind in ("person", "forename"):
        adjective = tag(said[0]) == "JJ" and not is_listed_name(said[0])
        return not (adjective or is_firm(said) or (is_place(said) and not expected))
    return True


def _known(sentence: Sentence, index: int, known: WordList, limit: int) -> Value | None:
    start = after_determiners(sentence, index)
    longest = noun_phrase_end(sentence, start, limit)
    if longest > start and sentence.word(longest) == "'s":
        longest = noun_phrase_end(sentence, longest + 1, limit)
    # An entry may be more than a noun phrase: "on hold".
    for end in range(min(limit, start + 3), longest, -1):
        if known.head(sentence.words[start:end]) == end - start:
            return _spanning(sentence, start, end, definite=True)
    if longest > start and sentence.word(longest) == "of":
        whole = noun_phrase_end(sentence, longest + 1, limit)
        if whole > longest + 1 and known.head(sentence.words[start:longest]):
            longest = whole
    for end in range(longest, start, -1):
        said = sentence.words[start:end]
        before_of = said[: said.index("of")] if "of" in said[1:-1] else said
        head = known.head(said) or known.head(before_of)
        if not (head or known.has_brand(said)):
            continue
        modifiers = before_of[: len(before_of) - head]
        if not english.JUDGING.isdisjoint(modifiers):
            return None
        verb = modifiers and start == index and not sentence.is_capitalised(start)
        if verb and (
            tag(said[0]).startswith("VB") or is_gerund(said[0]) or said[0] in english.NOUNS_OR_VERBS
        ):
            return None
        while modifiers and (
            modifiers[0] in english.INCIDENTAL_ADJECTIVES or modifiers[0].endswith(_MEASURES)
        ):
            start, modifiers = start + 1, modifiers[1:]
        return _spanning(sentence, start, end, definite=True)
    return None


def _with_field(sentence: Sentence, index: int, known: WordList, limit: int) -> Value | None:
    """A known value with the field that it is in, if one is given: "PhD in physics"."""
    value = _known(sentence, index, known, limit)
    if value and sentence.word(value.end) == "in" and value.end not in sentence.times:
        end = noun_phrase_end(sentence, value.end + 1, limit)
        if end > value.end + 1 and not is_place(sentence.words[value.end + 1 : end]):
            return _spanning(sentence, value.start, end, definite=True)
    return value


def title_at(sentence: Sentence, index: int, *, capitalised: bool = True) -> Value | None:
    """The name of a work, which quotation marks or asterisks set off."""
    if index >= len(sentence):
        return None
    token = sentence.tokens[index]
    found = _TITLE.match(sentence.text, token.start - (token.word != QUOTATION))
    if found is None or len(said := found[1].split()) > _LONGEST_VALUE:
        return None
    if capitalised and (said[0].islower() or any(len(w) > 4 and w.islower() for w in said)):
        return None
    end = next(
        (at for at in range(index, len(sentence)) if sentence.tokens[at].start >= found.end()),
        len(sentence),
    )
    return Value(found[1].rstrip(".,"), index, end, definite=True)


def _after_medium(sentence: Sentence, index: int, limit: int) -> Value | None:
    """The name in "the movie *Jaws*" or "the band TV on the Radio"."""
    if sentence.word(index - 1) != "the":
        return None
    for start in (index + 1, index + 2):
        if tag(sentence.word(start - 1)) != "NN" or sentence.has_capital(start - 1):
            break
        if title := title_at(sentence, start, capitalised=False):
            return title
        if sentence.is_capitalised(start):
            end = _clause_end(sentence, start, min(limit, start + _LONGEST_VALUE))
            lower = (at for at in range(start, end) if not sentence.has_capital(at))
            end = next((at for at in lower if sentence.word(at) not in _WITHIN_A_TITLE), end)
            while end > start and not sentence.has_capital(end - 1):
                end -= 1
            return _spanning(sentence, start, end, definite=True) if end > start else None
    return None


def _thing(sentence: Sentence, index: int, limit: int, *, adjectives: bool) -> Value | None:
    start = after_determiners(sentence, index)
    if titled := title_at(sentence, index) or _after_medium(sentence, start, limit):
        return titled
    named = _name(sentence, start, "name", limit) if sentence.is_capitalised(start) else None
    if named and sentence.word(named.end) == "'s":
        owned = noun_phrase_end(sentence, named.end + 1, limit)
        return _spanning(sentence, start, owned, definite=True) if owned > named.end + 1 else named
    if named and (named.end >= limit or not sentence.is_content(named.end)):
        return named
    end = noun_phrase_end(sentence, start, limit)
    if end == start:
        return None
    if tag(sentence.word(end - 1)) == "JJ" and sentence.word(end) in ("and", ","):
        # "Hot and dry places" is one thing.
        shared = noun_phrase_end(sentence, end + 1, limit)
        end = shared if shared > end + 2 and tag(sentence.word(end + 1)) == "JJ" else end
    head = sentence.word(end - 1)
    joint = sentence.word(end)
    if joint == "of" or (
        joint in ("and", "&") and f"{head} {sentence.word(end + 1)}" in english.FIXED_PAIRS
    ):
        after = end + 1 + (sentence.word(end + 1) == "the")
        whole = noun_phrase_end(sentence, after, limit)
        end = whole if whole > after else end
    if singular(head) in english.VAGUE or (head[0].isdigit() and end == start + 1):
        return None
    if _lacks_noun(sentence, start, head, sentence.word(end), adjectives):
        return None
    if sentence.word(start - 1) == "the" and _is_particular(sentence, start, end):
        return None
    if start > index and end > start + 1 and sentence.word(start) in english.INCIDENTAL_ADJECTIVES:
        start += not sentence.is_capitalised(start) and sentence.word(start) != "baby"
    if (last := _qualified_end(sentence, start, end, limit)) is None:
        return None
    return _spanning(sentence, start, last, definite=name_end(sentence, start) >= last)


def _qualified_end(sentence: Sentence, start: int, end: int, limit: int) -> int | None:
    """Where a noun phrase ends, with what narrows it: "movies that rely on gore".

    None if that cannot be told, since the bare noun would claim too much.
    """
    while end < limit and end not in sentence.times:
        word, following = sentence.word(end), sentence.word(end + 1)
        linked = tag(word) in ("VBN", "VBG") or word in ("set", "based")
        linked &= word not in english.TRAILING - {"based"} and tag(sentence.word(end - 1)) == "NNS"
        if word in ("that", "which", "who", "where") or (linked and following[:1].isalnum()):
            if following in english.PRONOUNS and word != "where":
                return None  # "the books that you sent" are particular ones
            after = _clause_end(sentence, end + 1, limit)
            if after - start > _LONGEST_VALUE:
                return None
            return after if after > end + 1 else end
        if word not in english.QUALIFYING and not (
            word == "like" and sentence.is_capitalised(end + 1)
        ):
            break
        first = after_determiners(sentence, end + 1 + (following in ("my", "too")))
        first += sentence.word(first) in ("much", "more", "no", "very")
        first += first in sentence.times and sentence.word(first)[:1].isdigit()
        after = max(noun_phrase_end(sentence, first, limit), name_end(sentence, first))
        head = singular(sentence.word(after - 1))
        if after == first or head in english.VAGUE | english.PEOPLE | english.OCCASIONS:
            return None if word in ("about", "without") else end
        if after - start > _LONGEST_VALUE:
            break
        end = min(after, limit)
    return end


def _clause_end(sentence: Sentence, index: int, limit: int) -> int:
    while index < limit and sentence.word(index) not in english.CLAUSE_ENDS:
        if not (sentence.word(index)[0].isalnum() or sentence.word(index) == "'s"):
            break
        after = sentence.after_adverbs(index)
        if after > index and not sentence.word(after)[:1].isalnum():
            break
        index += 1
    return index


def _lacks_noun(sentence: Sentence, start: int, head: str, after: str, adjectives: bool) -> bool:
    """An adjective can be a value, as "blue" is, but not when its noun is still to come."""
    part, before = tag(head), sentence.word(start - 1)
    if part == "JJ":
        unfinished = (
            before in ("a", "an") and after == ","
        ) or head in english.INCIDENTAL_ADJECTIVES
        return unfinished or (not adjectives and after in english.PREPOSITIONS - {"like"})
    return part in ("JJR", "JJS", "RBR", "VBN") or (part == "RB" and before != "the")


def _is_particular(sentence: Sentence, start: int, end: int) -> bool:
    """Whether "the ..." points at something in the conversation: "the second plan you gave"."""
    pointing = sentence.word(start) in english.VAGUE or sentence.word(start) in ("new", "old")
    return pointing or sentence.word(end) in ("you", "that", "i", "we", "here", "there", "above")


def _opens_activity(sentence: Sentence, index: int) -> bool:
    word = sentence.word(index)
    if sentence.word(index - 1) in (",", "and", "or") and can_be_verb(word):
        return "to" in sentence.words[:index] and not sentence.is_capitalised(index)
    return word == "to" or (is_gerund(word) and not sentence.is_capitalised(index))


def _activity(sentence: Sentence, index: int, limit: int) -> Value | None:
    """A verb with its object: "playing the piano", "to hike"."""
    start = index + (sentence.word(index) == "to")
    word = sentence.word(start)
    if not sentence.is_content(start):
        return None
    if stem(word) == "go" and is_gerund(sentence.word(start + 1)):
        start, word = start + 1, sentence.word(start + 1)
    if not (is_gerund(word) or can_be_verb(word) or not tag(word)):
        return None
    after = start + 1
    if title := title_at(sentence, after):
        return title
    particle = sentence.word(after)
    if particle in ("out", "up") and sentence.is_boundary(after + 1):
        return _spanning(sentence, start, after + 1, definite=False)
    governed = stem(word) in ("go", "listen") and particle in ("to", "on", "for")
    own = particle == "my" and stem(word) not in _LIGHT_STEMS
    target = _thing(sentence, after + (governed or own), limit, adjectives=False)
    if target and particle not in english.ADVERBIAL_NOUNS and sentence.after_adverb(after) == after:
        return _spanning(sentence, start, target.end, definite=False)
    dangling = particle in english.PRONOUNS | english.POSSESSIVES | english.POINTERS
    dangling |= particle in ("into", "about", "up", "that", "how", "what") or (
        particle == "to" and not sentence.is_content(after + 1)
    )
    # "I like talking to you" is a compliment.
    dangling |= particle in ("to", "with") and sentence.word(after + 1) in ("you", "u")
    if stem(word) in _LIGHT_STEMS or governed or (dangling and particle not in ("i", "every")):
        return None
    return _spanning(sentence, start, after, definite=False)
