"""Removes what chat programs add to the text of a message."""

from __future__ import annotations

import re

# ChatGPT marks a name as entity["city","Ghent",...], and that name is part of the sentence.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(
    r" ?(?:\ue200[^\ue200\ue201]*\ue201|【[\d:]+†[^【】]*】|\[cite: ?[\d, -]+\]"
    r"|:contentReference\[oaicite:\d+\]\{index=\d+\})|\[cite_start\]|[\ue200-\ue206]"
)
_INSERTED = re.compile(
    r"<((?:system|local|command|bash|ide|task|tool|function|environment|teammate)[-_][\w-]+"
    r"|user_instructions|user_shell_command|[\w-]+-hook)(?: [^<>]*)?>(?:(?!<\1>).)*?</\1>",
    re.DOTALL,
)
_GENERATED = re.compile(
    r"<(?!user_(?:query|message|input)>)([a-z]+[-_][\w-]+)>.*</\1>\Z"
    r"|\[Request interrupted by user|This session is being continued from a previous conversation"
    r"|Caveat: The messages below were generated|# AGENTS\.md instructions for ",
    re.DOTALL,
)


def without_citations(text: str) -> str:
    return _CITATION.sub("", _ENTITY.sub(r"\1", text)).strip()


def typed_by_user(text: str) -> str:
    """The text of a user's turn, less the command output and notices that a program put in it."""
    rest = _INSERTED.sub("", text).strip()
    return "" if _GENERATED.match(rest) else rest
