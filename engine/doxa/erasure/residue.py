"""Searches what the database keeps for erased text, and tells residue from surviving rows."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from doxa.model.terms import name_key
from doxa.storage.backend import Inspection
from doxa.storage.scanner import search
from doxa.tenant.snapshot import Access, Snapshot
from doxa.text.words import stem, terms, words

_LONGEST_NEEDLE = 120
_WORD = re.compile(r"[^\W_]{2,}")
_MOST_LOOKED_UP = 200


class Findings(NamedTuple):
    residue: int
    """How many erased words or passages are in the files, and in no surviving row."""
    inspection: Inspection


def needles_for(texts: Iterable[str]) -> set[bytes]:
    """Each text and each of its words, as written, as a name's key and as the index has them."""
    found: set[str] = set()
    for text in set(texts):
        found.update((text, name_key(text), *_WORD.findall(text)))
        found.update(form for word in words(text) for form in (word, stem(word)))
    return {text[:_LONGEST_NEEDLE].encode().lower() for text in found if text.strip()}


def look_for(access: Access, needles: list[bytes]) -> Findings:
    inspection = access.context.backend.inspect(access.tenant, needles)
    found = sorted(inspection.found)
    if not found:
        return Findings(0, inspection)
    likely = {
        term for each in found[:_MOST_LOOKED_UP] for term in terms(each.decode(errors="ignore"))
    }
    with Snapshot(access) as snapshot:
        explained = search(found, snapshot.db.live_bytes(likely))
    return Findings(len(found) - len(explained), inspection)
