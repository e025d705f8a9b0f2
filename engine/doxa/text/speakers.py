"""Whose words an episode holds."""

from __future__ import annotations

import re

from doxa.model.terms import name_key

MEM0 = "mem0"
"""The source of imported memories: notes about the owner, often with no subject."""

OWNER_ROLES = frozenset("user human me owner customer client self you".split())
_MACHINE_ROLES = frozenset(
    "assistant system tool function developer ai bot chatbot model agent gpt chatgpt llm".split()
)
_MACHINE_PREFIXES = ("tool:", "tool_", "function_", "ipython")
_IMPERSONAL_SOURCES = frozenset({*"agent assistant bot tool system web http https".split(), MEM0})


def is_machine(speaker: str | None, source: str) -> bool:
    """Whether a turn is an assistant's, a tool's or the system's."""
    if not speaker:
        return source == "assistant"
    role = name_key(speaker)
    return role in _MACHINE_ROLES or role.startswith(_MACHINE_PREFIXES)


def first_person(speaker: str | None, source: str, owner: str) -> str | None:
    """Who "I" is. Nobody, in a machine's turn or in unsigned text from an agent or the web."""
    if is_machine(speaker, source):
        return None
    if speaker:
        return owner if name_key(speaker) in OWNER_ROLES else speaker
    return owner if _IMPERSONAL_SOURCES.isdisjoint(re.split(r"[\W_]+", source.lower())) else None
