"""One sentence as the reader sees it: what it asserts, in which tense, and of whom."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cached_property
from itertools import pairwise

from doxa.text import dictionary, english
from doxa.text.spoken_dates import TimePhrase, read_time, time_phrases
from doxa.text.tokens import QUOTATION, Token
from doxa.text.words import terms, words

_BOUNDARIES = frozenset(
    ", ; : — – ( ) but since because so although though while who which".split()
)
_PRESUPPOSING = re.compile(r"(?:since|as|because|now that|given that|seeing as|seeing that) ")
_OWN_WORD = re.compile(r"\b(?:you|i) (?:\w+ )?(?:said|say)\b|\bas (?:\w+ ){1,2}said\b")
_THIRD_PERSON = {"are": "is", "am": "is", "were": "was", "have": "has", "do": "does"}
_FIRST_PERSON = {"are": "am", "were": "was"}
_POSSESSIVE = frozenset("my your his its their".split())
_IN_TITLES = frozenset({"a", "an", "the", "and", *english.PREPOSITIONS})
_PRESENT_AUXILIARIES = frozenset({"is", "are", "be", "have", "has"})
_ENDING = frozenset(map(dictionary.stem, [*english.ENDING_VERBS, "miss"]))
MOST_TOKENS = 120


class Assertion:
    def __init__(
        self, text: str, tokens: list[Token], persons: Mapping[str, str], today: date
    ) -> None:
        """`persons` gives the name that each pronoun stands for."""
        self.text, self.tokens, self.persons, self._today = text, tokens, persons, today
        self.words = [token.word for token in tokens]

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens[0].start, self.tokens[-1].end

    def said(self, first: int, end: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[end - 1].end]

    @cached_property
    def premise(self) -> str:
        """The sentence with names for pronouns, and with nothing that it only quotes."""
        return self.as_said_by(None)

    def as_said_by(self, speaker: str | None) -> str:
        """The premise, in the first person for one of those whom its pronouns stand for."""
        pieces, after_name, own = list[str](), False, False
        for place, token in enumerate(self.tokens):
            word = token.word
            if self._is_habit(place) or self._is_habit(place - 1):
                after_name = True  # The model is asked what is said, and not when it held.
                continue
            shown = token.text if token.text.lower() == word else word
            if word == QUOTATION:
                shown = "something"
            elif word in self.persons:
                own, owns = self.persons[word] == speaker, word in _POSSESSIVE
                shown = ("my" if owns else "I") if own else self.persons[word] + "'s" * owns
            elif after_name and own:
                shown = _FIRST_PERSON.get(word, shown)
            elif after_name and word not in english.ADVERBS:
                shown = _THIRD_PERSON.get(word) or _conjugated(shown)
            after_name = (word in ("i", "you") and word in self.persons) or (
                after_name and word in english.ADVERBS
            )
            joined = place and (
                word in ("'s", ",", ".", "!", ")", ";", ":") or self.words[place - 1] == "("
            )
            pieces.append(shown if joined or not place else f" {shown}")
        return "".join(pieces)

    def _is_habit(self, place: int) -> bool:
        """Whether "used to" starts at a place, as in "Ana used to live"."""
        marked = place > 0 and self.words[place : place + 2] == ["used", "to"]
        return marked and self.words[place - 1] not in english.AUXILIARIES

    @cached_property
    def folded(self) -> list[str]:
        """Each token's letters and digits, in no case and with no accents."""
        return [
            "".join(words(token.word if token.word != QUOTATION else "")) for token in self.tokens
        ]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(" ".join(self.words)))

    @cached_property
    def times(self) -> dict[int, TimePhrase]:
        return time_phrases(self.words, self._today)

    def date_at(self, place: int) -> TimePhrase | None:
        return read_time(self.words, place, self._today, bare=True)

    def lead_in(self, place: int) -> list[str]:
        """The words of a clause that come before a place in it."""
        first = next((i + 1 for i in reversed(range(place)) if self.words[i] in _BOUNDARIES), 0)
        return self.words[first:place]

    def clause(self, first: int, end: int) -> list[str]:
        """The words around a value in its clause."""
        rest = range(end, len(self.words))
        last = next((i for i in rest if self.words[i] in _BOUNDARIES), len(self.words))
        return [*self.lead_in(first), *self.words[end:last]]

    def looks_back(self, place: int) -> bool:
        """Whether the clause at a place tells of the past or of an end: "you left your job"."""
        clause = self.clause(place, place)
        for before, word in pairwise(["", *clause]):
            done = dictionary.is_past(word) and before not in _PRESENT_AUXILIARIES
            if done or word in english.NO_LONGER or dictionary.stem(word) in _ENDING:
                return True
        return False

    def asserts(self, place: int) -> bool:
        """Whether the speaker stands behind what is at a place: it is no wish, guess or advice."""
        lead = _OWN_WORD.sub("", " ".join(self.lead_in(place)))
        names = {t.word for t in self.tokens[1:place] if t.text.istitle()}
        hedged = not english.UNASSERTED.isdisjoint(set(lead.split()) - names)
        conditional = self.words[0] in ("if", "unless", "suppose", "assuming")
        return not (hedged or conditional or english.pattern("UNREAL").search(lead))


def asserted(tokens: list[Token]) -> Iterator[list[Token]]:
    """The parts of a sentence that state something. Of a question, what it takes for granted."""
    tokens = _with_signs(map(_unquoted, tokens))
    words = [token.word for token in tokens]
    if english.pattern("FICTION").search(" ".join(words)):
        return
    if "?" not in "".join(words[-3:]):
        yield from (
            tokens[first : first + MOST_TOKENS] for first in range(0, len(tokens), MOST_TOKENS)
        )
        return
    for first in range(len(words)):
        opens = (
            not first
            or words[first - 1] in (",", "—", "and", "so")
            or words[first] in ("now", "given", "since")
        )
        if opens and (found := _PRESUPPOSING.match(" ".join(words[first : first + 3]))):
            start = first + len(found[0].split())
            end = next(
                (i for i in range(start, len(words)) if words[i] in (",", "?", "—")), len(words)
            )
            if start < end:
                yield tokens[start:end][:MOST_TOKENS]


def _with_signs(tokens: Iterable[Token]) -> list[Token]:
    """Joins a minus sign to its number. A dash that touches what is before it is no sign."""
    joined: list[Token] = []
    for token in tokens:
        sign = joined[-1] if joined and joined[-1].text in ("-", "−") else None
        apart = sign and (len(joined) == 1 or joined[-2].end < sign.start)
        if sign and apart and sign.end == token.start and token.word[0].isdigit():
            joined[-1] = Token(f"-{token.word}", f"-{token.text}", sign.start, token.end)
        else:
            joined.append(token)
    return joined


def _unquoted(token: Token) -> Token:
    """A title or a code in quotation marks is a name, and not something that someone said."""
    inner = token.text[1:-1].strip()
    parts = inner.split() if token.word == QUOTATION else []
    is_name = all(
        not each.islower() or each in english.NAME_PARTICLES or each in _IN_TITLES for each in parts
    )
    if not (parts and is_name) or (len(parts) > 1 and inner.isupper()):
        return token
    start = token.start + token.text.index(inner)
    return token._replace(text=inner, word=inner.lower(), start=start, end=start + len(inner))


def _conjugated(word: str) -> str:
    """A verb as it follows a name. Any other word is left alone."""
    plain = word.islower() and word not in english.FUNCTION_WORDS and not dictionary.is_past(word)
    if not (plain and dictionary.can_be_verb(word)):
        return word
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word + ("es" if word.endswith(("s", "sh", "ch", "x", "o")) else "s")
