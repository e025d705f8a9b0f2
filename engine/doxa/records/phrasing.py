"""Refuses a malformed phrase when it is declared, and not when `sleep` first needs it."""

from __future__ import annotations

from doxa.model.extraction import PHRASE_ANNOTATIONS, Wording
from doxa.ontology.lexicon import lexicon
from doxa.ontology.schema import Schema


def require_phrases(old: Schema, new: Schema) -> None:
    """Compiles only what changed: a whole lexicon takes a noticeable time."""
    before, after = _worded(old), _worded(new)
    changed = after - before
    if _with_known_values(before) - _with_known_values(after):
        changed = after  # any phrase may have had a slot for those values
    if changed:
        from doxa.extraction.patterns import compile_phrases

        compile_phrases(lexicon(new, owner=""), only=changed)


def _worded(schema: Schema) -> set[Wording]:
    relations = lexicon(schema, owner="").relations
    return {
        each for each in relations if not each.annotations.keys().isdisjoint(PHRASE_ANNOTATIONS)
    }


def _with_known_values(wordings: set[Wording]) -> set[str]:
    return {each.name for each in wordings if "knownValues" in each.annotations}
