"""Text as sentences of tokens, with contractions undone and each token's place kept."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from doxa.text.english import words

_TOKEN = re.compile(
    r"""
      (?:https?://|www\.|git@)[^\s<>"]*[^\s<>".,;:!?)'”’]
    | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
    | (?:dr|mr|mrs|ms|prof|st|mt|vs|e\.g|i\.e)\.(?=[ ]\w) | (?:[a-z]\.){2,4}(?!\w)
    | (?:jan|feb|aug|sept?|oct|nov|dec)\.(?=[ ]\d)
    | (?P<host>\w+(?:(?:[-/&+]|\.(?=\d|(?:js|io|com|net|org|ai|dev|co|uk|example)\b)
          |(?<=\d)[,:](?=\d\d)|['’](?!(?:s|m|t|ve|re|ll|d)\b))\w+)*(?:\+\+|\#)?)
      (?:[ ]?['’][ ]?(?P<clitic>s|m|t|ve|re|ll|d)\b)?
    | \.{2,} | -{2,} | \n | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLITICS = {"s": "'s", "m": "am", "t": "not", "ve": "have", "re": "are", "ll": "will", "d": "would"}
_NEGATED = {"can": "can", "won": "will", "ain": "am", "shan": "shall"}
_RESPELLED = {
    short: tuple(full.split())
    for short, full in (
        {"im": "i am", "ive": "i have", "cannot": "can not", "cant": "can not", "wont": "will not"}
        | {f"{verb}nt": f"{verb} not" for verb in words("do does did is are was have has would")}
        | {"hes": "he 's", "shes": "she 's", "thats": "that 's", "whats": "what 's"}
        | {"gonna": "going to", "wanna": "want to", "luv": "love", "favourite": "favorite"}
        | {"fave": "favorite", "fav": "favorite", "favourites": "favorites", "til": "until"}
        | {"–": "—", "--": "—", "---": "—", "…": "—", "“": '"', "”": '"', "’": "'", "‘": "'"}
    ).items()
}
_SUFFIXED = re.compile(r"(.+)-(free|intolerant|allergic)")
_SENTENCE_ENDS = frozenset(".!?\n")
_QUOTED = re.compile(
    r"""```.*?(?:```|\Z) | "[^"]{1,2000}" | “[^“”]{1,2000}” | ^[ ]*>[^\n]*
    | (?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,400}['’](?!\w)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SPEECH = re.compile(r"\b(?:i|my|we|our|me|he|she|is|are)\b|(?:\S+\s+){3}", re.IGNORECASE)
QUOTATION = "«»"
"""The word of a token that stands for someone else's words, or for code."""


class Token(NamedTuple):
    word: str
    """In lower case, and spelled out."""
    text: str
    start: int
    end: int


def sentences(text: str) -> Iterator[list[Token]]:
    """Each sentence ends with its punctuation, if it has any."""
    sentence: list[Token] = []
    for token in tokenize(text):
        if token.word not in _SENTENCE_ENDS:
            if sentence and sentence[-1].word in _SENTENCE_ENDS:
                yield sentence
                sentence = []
            sentence.append(token)
        elif sentence and token.word != "\n":
            sentence.append(token)
        elif sentence:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    for quoted in _QUOTED.finditer(text):
        start, end = quoted.span()
        tokens += _plain(text, position, start)
        if quoted[0][0] in "`> " or _SPEECH.search(quoted[0]):
            tokens.append(Token(QUOTATION, quoted[0], start, end))
            if quoted[0][-2:-1] in _SENTENCE_ENDS:
                tokens.append(Token(".", "", end, end))
        else:
            tokens += _plain(text, start + 1, end - 1)
        position = end
    return tokens + _plain(text, position, len(text))


def _plain(text: str, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text, start, end):
        raw, (first, last) = found[0], found.span()
        word = raw.lower()
        if clitic := found["clitic"]:
            host, middle = found["host"].lower(), found.end("host")
            if clitic in "tT":
                host = _NEGATED.get(host, host.removesuffix("n"))
            if host:
                tokens.append(Token(host, found["host"], first, middle))
            tokens.append(Token(_CLITICS[clitic.casefold()], text[middle:last], middle, last))
        elif word in _RESPELLED:
            tokens += [Token(part, raw, first, last) for part in _RESPELLED[word]]
        elif "-" in word and (parts := _SUFFIXED.fullmatch(word)):
            middle = last - len(parts[2])
            tokens.append(Token(parts[1], text[first : middle - 1], first, middle - 1))
            tokens.append(Token(parts[2], text[middle:last], middle, last))
        elif word == "-" or word.startswith(("..", "--")):
            tokens.append(Token("—", raw, first, last))
        elif word not in "*`":
            tokens.append(Token(word, raw, first, last))
    return tokens
