"""Text as sentences of tokens, with contractions undone and each token's place kept."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from doxa.text import english
from doxa.text.sentences import sentence_spans

_ABBREVIATION = english.any_of(english.TITLE_ABBREVIATIONS | english.LINKING_ABBREVIATIONS)
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.|git@)[^\s<>"]*[^\s<>".,;:!?)'”’]
    | (?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
    | {_ABBREVIATION}\.(?=[ ]\w) | (?:[a-z]\.){{2,4}}(?!\w)
    | (?:jan|feb|aug|sept?|oct|nov|dec)\.(?=[ ]\d)
    | (?P<host>\w+(?:(?:[-/&+]|\.(?=\d|(?:js|io|com|net|org|ai|dev|co|uk|example)\b)
          |(?<=\d)[,:](?=\d\d)|['’](?!(?:s|m|t|ve|re|ll|d)\b))\w+)*(?:\+\+|\#)?)
      (?:[ ]?['’][ ]?(?P<clitic>s|m|t|ve|re|ll|d)\b)?
    | \.{{2,}} | -{{2,}} | \n | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLITICS = {"s": "'s", "m": "am", "t": "not", "ve": "have", "re": "are", "ll": "will", "d": "would"}
_NEGATED = {"can": "can", "won": "will", "ain": "am", "shan": "shall"}
_RESPELLED = english.table("spellings")
_RESPELLED |= {"–": "—", "…": "—", "“": '"', "”": '"', "’": "'", "‘": "'"}
_SUFFIXED = re.compile(r"(.+)-(free|intolerant|allergic)")
_QUOTED = re.compile(
    r"""```.*?(?:```|\Z) | "[^"]{1,2000}" | “[^“”]{1,2000}” | ^[ ]*>[^\n]*
    | (?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,400}['’](?!\w)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SPEECH = re.compile(r"\b(?:i|my|we|our|me|he|she|is|are)\b|(?:\S+\s+){3}", re.IGNORECASE)
LONGEST_SENTENCE = 200
"""In tokens. Anything longer is a log or a table, and not prose."""
QUOTATION = "«»"
"""The word of a token that stands for someone else's words, or for code."""


class Token(NamedTuple):
    word: str
    """In lower case, and spelled out."""
    text: str
    start: int
    end: int


def tokenized_sentences(text: str) -> Iterator[list[Token]]:
    """The tokens of each sentence. A quotation is one token, so no sentence ends inside it."""
    tokens = deque(tokenize(text))
    sentence: list[Token] = []
    for start, end in sentence_spans(text):
        if sentence and sentence[-1].end <= start:
            yield sentence
            sentence = []
        while tokens and (tokens[0].start < end or not tokens[0].text):
            # What lies between two sentences is a list marker or a line's end.
            if (token := tokens.popleft()).end > start:
                sentence.append(token)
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
            if quoted[0].endswith((".", "!", "?", "\n"), 0, -1):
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
            tokens += [Token(part, raw, first, last) for part in _RESPELLED[word].split()]
        elif "-" in word and (parts := _SUFFIXED.fullmatch(word)):
            middle = last - len(parts[2])
            tokens.append(Token(parts[1], text[first : middle - 1], first, middle - 1))
            tokens.append(Token(parts[2], text[middle:last], middle, last))
        elif word == "-" or word.startswith(("..", "--")):
            tokens.append(Token("—", raw, first, last))
        elif word not in "*`":
            tokens.append(Token(word, raw, first, last))
    return tokens
