"""A task's working state as recalled items."""

from __future__ import annotations

import json
from collections.abc import Sequence

from doxa.model.enums import Action, MemoryType
from doxa.model.recalled import Item
from doxa.model.records import Working
from doxa.recall import ranker
from doxa.text.words import terms


def as_items(entries: Sequence[Working], query: str) -> list[Item]:
    """All of a task's state bears on it. What shares words with the query comes first."""
    asked, items = set(terms(query)), []
    for entry in entries:
        shown = (
            entry.value
            if isinstance(entry.value, str)
            else json.dumps(entry.value, ensure_ascii=False)
        )
        text = f"{entry.name}: {shown}"
        shared = len(asked.intersection(terms(text))) / len(asked) if asked else 0.0
        features = {"cue": 0.6 + bool(shared), "text": shared, "authority": 1.0}
        score = ranker.score(features)
        items.append(
            Item(entry.id, MemoryType.WORKING, text, score, Action.CONTEXT, entry, features)
        )
    return items
