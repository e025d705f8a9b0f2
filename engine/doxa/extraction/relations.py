"""A relation's annotations, read: the kinds of its subjects and values, and its word lists."""

from __future__ import annotations

import re
from dataclasses import dataclass

from doxa.extraction import values
from doxa.extraction.values import WordList
from doxa.model.errors import InputError
from doxa.model.extraction import Wording
from doxa.model.terms import local_name

_NUMERIC = re.compile(r"integer|decimal|double|float|int|long|short|byte", re.IGNORECASE)
_PHRASES = ("phrase", "startPhrase", "endPhrase", "denialPhrase", "noun")


@dataclass(frozen=True, eq=False)
class Relation:
    wording: Wording
    kinds: tuple[str, ...]
    subjects: tuple[str, ...]
    known: WordList
    barred: WordList
    habitual: bool
    topics: frozenset[str]
    plain: bool
    """Whether its label is all that there is to go by."""


def listed(wording: Wording, annotation: str) -> list[str]:
    entries = (each for text in wording.annotations.get(annotation, ()) for each in text.split(","))
    return [" ".join(entry.split()) for entry in entries if entry.strip()]


def is_set(wording: Wording, annotation: str) -> bool:
    return not {"true", "1"}.isdisjoint(listed(wording, annotation))


def relation_of(wording: Wording) -> Relation:
    kinds = listed(wording, "valueKind") or _default_kinds(wording)
    subjects = listed(wording, "subjectKind") or ["person", "thing"]
    for annotation, given, allowed in (
        ("valueKind", kinds, values.KINDS),
        ("subjectKind", subjects, {"person", "thing"}),
    ):
        if unknown := [kind for kind in given if kind not in allowed]:
            raise InputError(
                f"doxa:{annotation} of {wording.name} is {unknown[0]!r}, "
                f"which is not one of {', '.join(sorted(allowed))}"
            )
    return Relation(
        wording=wording,
        kinds=tuple(kinds),
        subjects=tuple(subjects),
        known=WordList(listed(wording, "knownValues")),
        barred=WordList(listed(wording, "notValues")),
        habitual=is_set(wording, "habitual"),
        topics=frozenset({wording.name, *listed(wording, "topic")}),
        plain=wording.annotations.keys().isdisjoint(_PHRASES),
    )


def _default_kinds(wording: Wording) -> list[str]:
    datatypes = {local_name(datatype) for datatype in wording.datatypes}
    if any(map(_NUMERIC.search, datatypes)):
        return ["number"]
    if datatypes and datatypes.isdisjoint({"string", "token", "normalizedString", "langString"}):
        return [kind for name, kind in (("date", "date"), ("anyURI", "url")) if name in datatypes]
    return ["text" if wording.takes_literals else "thing"]
