"""RDF terms as the engine holds them: strings that are equal when the terms mean the same.

An IRI is itself, a blank node starts with `_:`, and a literal starts with a quotation mark.
"""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import count

from doxa.model.errors import InputError, shown
from doxa.model.vocabulary import STRING

FORGOTTEN = "[forgotten]"
"""What stands in place of erased words."""

Term = str
Triple = tuple[Term, Term, Term]

_ABSOLUTE_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|\\^`\x7f-\x9f]*")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_LONGEST_KEY = 256
_ESCAPES = {code: f"\\u{code:04X}" for code in (*range(0x20), 0x7F)} | {
    ord("\\"): "\\\\",
    ord('"'): '\\"',
    ord("\n"): "\\n",
}


class IRI(str):
    """Marks text as an IRI rather than a name. Entities without a name come back as one."""

    __slots__ = ()


class Literal(str):
    """A literal. The string itself is its value's key; `lexical` is how it was written.

    `datatype` is an IRI, or `@` and a language tag. Make one with `literals.literal`.
    """

    __slots__ = ("datatype", "lexical")
    lexical: str
    datatype: str

    def __new__(cls, key: str, lexical: str, datatype: str) -> Literal:
        term = super().__new__(cls, key)
        term.lexical = lexical
        term.datatype = datatype
        return term

    def __getnewargs__(self) -> tuple[str, str, str]:  # type: ignore[override]
        return str(self), self.lexical, self.datatype


def is_blank(term: Term) -> bool:
    return term.startswith("_:")


def is_iri(text: str) -> bool:
    return _ABSOLUTE_IRI.fullmatch(text) is not None


def local_name(iri: str) -> str:
    return re.split(r"[#/:]", iri.rstrip("#/"))[-1]


def ntriples(term: Term) -> str:
    """The term in N-Triples syntax, which is also valid in Turtle and SPARQL."""
    if isinstance(term, Literal):
        quoted = f'"{term.lexical.translate(_ESCAPES)}"'
        if term.datatype == STRING:
            return quoted
        return quoted + term.datatype if term.datatype[0] == "@" else f"{quoted}^^<{term.datatype}>"
    return term if is_blank(term) else f"<{term}>"


def new_id(prefix: str) -> str:
    """An id that says nothing about what it names."""
    return prefix + os.urandom(8).hex()


def new_ids(prefix: str) -> Iterator[str]:
    """As `new_id`, drawn from the system in ever larger lots."""
    for doublings in count():
        digits = os.urandom(8 << min(doublings, 8)).hex()
        yield from (prefix + digits[at : at + 16] for at in range(0, len(digits), 16))


def name_key(name: str) -> str:
    """What two spellings of one name have in common."""
    return short_key(folded(name))


def folded(text: str) -> str:
    """Without its case, its spacing or the forms of its characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join((text.lower() if text.isascii() else text).split())


def short_key(key: str) -> str:
    """Keys are indexed, and an index entry has a size limit in some databases."""
    if len(key) <= _LONGEST_KEY:
        return key
    return key[:_LONGEST_KEY] + hashlib.sha256(key.encode()).hexdigest()


def one_line(text: str) -> str:
    """Stored text must not pass for a line of a report, or command a terminal."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def require_text(given: object, field: str) -> str:
    """The argument as plain text that can be stored."""
    if not isinstance(given, str):
        raise InputError(f"{field} must be text, not {type(given).__name__} {shown(given)}")
    if not given.isascii():
        try:
            given.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"{field} is not valid Unicode: it has a lone surrogate at position {error.start}"
            ) from error
    return str.__str__(given)
