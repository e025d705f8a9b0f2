"""Works out who wrote a chat message: the user, a named person or a program."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from doxa.ingest.chats.layouts import SPEAKER
from doxa.ingest.chats.logs import Entry
from doxa.ingest.columns import bare
from doxa.ingest.json_entries import Fields
from doxa.ingest.notices import Warn
from doxa.model.errors import InputError
from doxa.model.terms import require_text
from doxa.text import dictionary, english
from doxa.text.speakers import OWNER_ROLES, first_person


def _by_spelling(**roles: str) -> dict[str, str]:
    return {spelling: role for role, spellings in roles.items() for spelling in spellings.split()}


# Stored keys depend on this table, so a new spelling goes in the next.
_KEYED_ROLES = _by_spelling(
    user="user human prompter",
    assistant="assistant ai gpt chatgpt bot chatbot model agent bard bing",
    tool="tool function functioncall functionresponse observation ipython toolresult",
    system="system developer",
)
_ROLES = _KEYED_ROLES | _by_spelling(
    user=" ".join(OWNER_ROLES) + " enduser userinput userprompt",
    assistant="llm gemini claude copilot grok llama mistral deepseek qwen codex reasoning",
    tool="tooloutput toolresponse toolreturn toolcall tooluse functionresult functioncalloutput",
    system="systemprompt",
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MESSAGE_SUFFIX = re.compile(r"(?:chat)?message(?:chunk)?$")
# Only the last word counts, or a model's name at the start: Ai Tanaka and Claude Roy are people.
_LAST_WORDS = frozenset({"assistant", "agent", "bot", "chatbot", "model", "llm", "gpt", "tool"})
_MODEL = re.compile(r"(?:chatgpt|gpt|claude|gemini|llama|grok|qwen|mistral)[\w -]*\d", re.I)
_PLAIN_TYPES = frozenset({"", "text", "chat", "turn", "utterance", "comment"})
_ROLE_FIELDS = ("role", "senderrole", "authorrole", "speakerrole", "sendertype", "authortype")
# These mark what a program wrote, even where the role says "user".
_TOOL_FLAGS = ("ismeta", "issynthetic", "isvisibleintranscriptonly")
_MODEL_FLAGS = ("issidechain", "iscompactsummary", "isbot", "bot")
_SET = (True, "true")
_TOOL_FIELDS = ("tooluseresult", "toolcallid", "sourcetooluseid", "parenttooluseid")


class Author(NamedTuple):
    role: str
    """user, assistant, tool, system or unknown."""
    speaker: str | None
    source: str


class Authors:
    """Gives each message of one file its author. `roles` maps a role or a speaker to a source."""

    def __init__(self, roles: Mapping[str, str] | None) -> None:
        if not isinstance(roles, Mapping | None):
            raise InputError("roles must map each role or speaker to a source")
        self._sources = {
            bare(require_text(name, "a role")): require_text(source, f"the source of {name!r}")
            for name, source in (roles or {}).items()
        }
        self._groups_with_user: set[int] = set()

    def survey(self, entry: Entry) -> None:
        """Notes the conversations that mark the user's turns. In those, no other name is theirs."""
        labels = (entry.fields.get(name) for name in (*_ROLE_FIELDS, *SPEAKER, "type"))
        if any(isinstance(each, str) and _KEYED_ROLES.get(bare(each)) == "user" for each in labels):
            self._groups_with_user.add(entry.group)

    def of(self, entry: Entry, warn: Warn) -> Author:
        """The author of a message. A role that is only guessed at, or unknown, is warned of."""
        fields = entry.fields
        names = _names(fields)
        stated = _first_text(fields, *_ROLE_FIELDS) or fields.label("role")
        kind = _first_text(fields, "type", "kind", "messagetype")
        if kind and _MESSAGE_SUFFIX.sub("", bare(kind)) in _PLAIN_TYPES:
            kind = None
        labels = [label for label in (*names, stated, kind) if label]
        role = next(filter(None, map(_role_of, [stated] if stated else labels)), None)
        # Beside a role, a name stands even if it spells another: Ai and Bing are people too.
        spelt_roles = {role} - {None} if stated else set(_ROLES.values())
        name = next((each for each in names if _spelt_role(each) not in spelt_roles), None)
        given = next(filter(None, (self._sources.get(bare(label)) for label in labels)), None)
        if role in (None, "user") and (program := _program_role(fields)):
            role, given = program, None if given == "user" else given
        elif given == "user":
            return Author("user", None if name and _role_of(name) else name, given)
        elif role is None and (stated or (kind and not name) or self._is_guest(entry, name)):
            role, name = "unknown", name or stated or kind
        source = given or claimed_source(entry, role or "user")
        if role is None or role == "user":
            return Author("user", name or (None if role else _agent_name(fields)), source)
        # A name such as "user_agent" or "Travel Bot" only suggests a role.
        is_guess = role == "unknown" or not any(map(_spelt_role, labels))
        if is_guess and given is None and not _program_role(fields):
            warn(
                f"{stated or name!r:.60} is not known to be the user, and was not given the user's "
                "authority. Name its source with roles= (on the command line, --role NAME=SOURCE)"
            )
        return Author(role, _speaker(role, name), "agent" if source == "user" else source)

    def tool(self, entry: Entry) -> Author:
        """The author of a tool's output that stands in another's turn."""
        source = self._sources.get("tool") or claimed_source(entry, "tool")
        return Author("tool", "tool", "agent" if source == "user" else source)

    def _is_guest(self, entry: Entry, name: str | None) -> bool:
        """Beside a turn marked as the user's, any name. Elsewhere, a common noun such as critic."""
        if name is None or entry.group in self._groups_with_user:
            return name is not None
        is_a_name = name in english.GIVEN_NAMES or name in english.NAMES_OR_WORDS
        return name.islower() and dictionary.tag(name) == "NN" and not is_a_name


def keyed_author(fields: Fields) -> tuple[str, str | None]:
    """The role and the speaker that go into a turn's key. Stored keys depend on this."""
    stated, names = fields.label("role"), _names(fields)
    if stated and (role := _KEYED_ROLES.get(bare(stated))):
        name = next((each for each in names if _KEYED_ROLES.get(bare(each)) != role), None)
    else:
        names += ["assistant"] * (fields.get("isuser") is False)
        roles = (_KEYED_ROLES.get(bare(each)) for each in (*names, str(fields.get("type"))))
        role = next(filter(None, roles), "user")
        name = next((each for each in names if bare(each) not in _KEYED_ROLES), stated)
    return role, name or (None if role == "user" else role)


def claimed_source(entry: Entry, role: str) -> str:
    """The source that the file names for a turn, or else its role's. Stored keys depend on this."""
    if named := entry.fields.label("agent", "source"):
        return named
    if role == "user":
        return entry.conversation.label("source") or "user"
    return entry.conversation.label("agent", "source") or "agent"


def _names(fields: Fields) -> list[str]:
    return [label for field in SPEAKER if (label := fields.label(field))]


def _first_text(fields: Fields, *names: str) -> str | None:
    found = (fields.get(name) for name in names)
    return next((each.strip() for each in found if isinstance(each, str) and each.strip()), None)


def _spelt_role(label: str) -> str | None:
    """The role that a label such as `human` or `AIMessageChunk` spells."""
    return _ROLES.get(_MESSAGE_SUFFIX.sub("", bare(label)))


def _role_of(label: str) -> str | None:
    """The role that a label spells, or that a name such as `Travel Bot` suggests."""
    if role := _spelt_role(label):
        return role
    last = ["", *_WORD.findall(label)][-1]
    if last == "AI" or last.lower() in _LAST_WORDS or _MODEL.match(label):
        return "assistant"
    return None


def _program_role(fields: Fields) -> str | None:
    """The role of the program that wrote a message, if its type or its flags show one."""
    for name in ("type", "subtype"):
        if (role := _spelt_role(str(fields.get(name)))) not in (None, "user"):
            return role
    author = fields.get("author", "sender", "from", "user")
    marks = fields, Fields(author if isinstance(author, dict) else {})
    flags = {
        flag for each in marks for flag in _TOOL_FLAGS + _MODEL_FLAGS if each.get(flag) in _SET
    }
    if flags.intersection(_MODEL_FLAGS) or fields.get("isuser", "iscreatedbyuser") is False:
        return "assistant"
    return "tool" if flags or fields.get(*_TOOL_FIELDS) else None


def _agent_name(fields: Fields) -> str | None:
    """The agent that wrote an unsigned note, if its "I" would otherwise be taken for the owner."""
    is_autogen = fields.get("type") == "TextMessage"  # It names the agent under "source".
    agent = fields.label("agent", "source") if is_autogen else fields.label("agent")
    is_mistakable = agent and _spelt_role(agent) != "user" and first_person(None, agent, "owner")
    return agent if is_mistakable else None


def _speaker(role: str, name: str | None) -> str:
    """A name for a turn that is not the user's, which `sleep` cannot take for the owner."""
    if name is None or _role_of(name) == "user":
        return role
    return f"tool:{name}" if role == "tool" else name
