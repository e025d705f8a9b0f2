"""Reads the English word lists and phrase patterns from the data files beside this module.

Each list in word_lists.ini is an attribute, such as `english.ARTICLES`, read when first used.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from configparser import ConfigParser


def __getattr__(name: str) -> frozenset[str]:
    if not (name.isupper() and name in _file("word_lists.ini")["lists"]):
        raise AttributeError(f"word_lists.ini has no list {name}")
    found = globals()[name] = frozenset(in_order(name))
    return found


def in_order(name: str) -> list[str]:
    """The entries of a list, in the order of the file."""
    text = _file("word_lists.ini")["lists"][name]
    return [entry.strip() for entry in text.split("," if "," in text else None)]


def table(name: str) -> dict[str, str]:
    """A section of word_lists.ini."""
    return dict(_file("word_lists.ini")[name])


def verb_forms(column: slice = slice(None)) -> dict[str, str]:
    """The base of each irregular verb form in those columns of the table, or in all."""
    return {
        form: base
        for base, forms in table("irregular verbs").items()
        for form in " ".join(forms.split(",")[column]).split()
    }


@cache
def pattern(name: str) -> re.Pattern[str]:
    """An expression from phrase_patterns.ini."""
    return re.compile(_file("phrase_patterns.ini")["patterns"][name].replace("\n", ""))


def any_of(entries: Iterable[str]) -> str:
    """A regular expression that matches one of the entries, trying the longest first."""
    longest_first = sorted(entries, key=lambda entry: (-len(entry), entry))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"


@cache
def _file(name: str) -> ConfigParser:
    from configparser import ConfigParser

    parser = ConfigParser()
    parser.read_string(Path(__file__).with_name(name).read_text(encoding="utf-8"), name)
    return parser
