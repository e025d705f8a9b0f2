"""Finds where a user asks for something to be forgotten. Acting on it is the caller's choice."""

from __future__ import annotations

from doxa.text.english import pattern
from doxa.text.tokens import LONGEST_SENTENCE, tokenized_sentences


def requests_to_forget(text: str) -> list[str]:
    """The sentences, as written, that ask for something to be dropped from memory."""
    if not pattern("MAY_ASK_TO_FORGET").search(text):
        return []
    found = []
    for tokens in tokenized_sentences(text):
        written = text[tokens[0].start : tokens[-1].end]
        said = " ".join(token.word for token in tokens[:LONGEST_SENTENCE])
        by_name = pattern("ASKS_TO_FORGET_A_NAME").match(written)
        asks = by_name or pattern("ASKS_TO_FORGET").search(said)
        if asks and not pattern("ONLY_TELLS_OF_FORGETTING").search(said):
            found.append(written)
    return found
