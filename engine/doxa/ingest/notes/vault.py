"""Streams notes from a Markdown file, or from a folder of them."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from doxa.ingest.columns import bare
from doxa.ingest.drafts import BadRow, EpisodeDraft, Keys, digest, result_of
from doxa.ingest.encoding import open_text
from doxa.ingest.json_entries import clean, time_text
from doxa.ingest.notes.authorship import is_clipping, without_comments
from doxa.ingest.notes.front_matter import split_front_matter
from doxa.ingest.notes.markdown import Block, outline, sentences
from doxa.ingest.notes.wikilinks import Link, links_of
from doxa.ingest.notices import NO_AUTHORITY, Warn, once
from doxa.model.enums import Result
from doxa.model.errors import InputError, LoadError
from doxa.text.written_dates import in_utc, is_ambiguous

_SUFFIXES = (".md", ".markdown")

_LONGEST_NOTE = 1 << 21
_STATEMENTS_SEARCHED = 200
_DATED_NAME = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:[0-2]\d|3[01])(?!\d)", re.ASCII)
_LINKED = re.compile(r"\[\[(?:[^]|]*/)??([^]|/]*)(?:\|[^]]*)?\]\]")
_STAMP = re.compile(
    r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)([0-2]\d)([0-5]\d)([0-5]\d)?", re.ASCII
)
_Properties = Mapping[str, Sequence[str]]


class Note(NamedTuple):
    """One Markdown file. Links know it by its `name`, its `title` or one of its `aliases`."""

    name: str
    title: str
    path: str
    """From the folder that was read, with forward slashes."""
    type: str | None
    trigger: tuple[str, ...]
    result: Result | None
    at: str | None
    tags: tuple[str, ...]
    source: str
    scope: str | None
    statements: tuple[EpisodeDraft, ...]
    prose: tuple[str, ...]
    """The statements that are no part of a step."""
    steps: tuple[str, ...]
    links: tuple[Link, ...]
    aliases: tuple[str, ...]
    key: str
    """Changes when the note's words do, and not when it is moved."""
    is_blank: bool = False


def read_notes(
    path: Path, *, day_first: bool | None = None, warn: Warn | None = None
) -> Iterator[Note | BadRow]:
    """Notes in the order of their paths. In a folder, an unreadable note is a `BadRow`."""
    warn = once(warn)
    if not path.is_dir():
        yield _read(path, Path(path.name), day_first, warn)
        return
    files = _note_files(path, warn)
    if not files:
        raise LoadError(f"{path} has no Markdown notes ({', '.join(_SUFFIXES)})")
    for file in files:
        try:
            yield _read(file, file.relative_to(path), day_first, warn)
        except LoadError as error:
            yield BadRow(1, str(error))


def _note_files(root: Path, warn: Warn) -> list[Path]:
    files, folders = [], [root]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            raise LoadError(f"{folder} cannot be listed: {error.strerror}") from error
        for entry in entries:
            # A link that stays inside the folder leads to what is hidden, or is read anyway.
            if entry.is_symlink():
                warn(f"did not follow the symbolic link {os.path.relpath(entry, root)!r}")
            elif entry.is_dir():
                folders.append(Path(entry))
            elif entry.is_file() and entry.name.lower().endswith(_SUFFIXES):
                files.append(Path(entry))
    return sorted(files)


def _read(file: Path, relative: Path, day_first: bool | None, warn: Warn) -> Note:
    shown = relative.as_posix() if str(relative).isprintable() else ascii(relative.as_posix())
    try:
        with open_text(file, warn=warn) as stream:
            text = unicodedata.normalize("NFC", stream.read(_LONGEST_NOTE + 1))
            if stream.read(1) or len(text) > _LONGEST_NOTE:
                raise InputError(f"the note is over {_LONGEST_NOTE:,} characters long: split it")
        return _note(text, file, relative, day_first, lambda message: warn(f"{shown}: {message}"))
    except InputError as error:
        reason = str(error).removeprefix(f"{file.name}: ")
        raise LoadError(f"{shown}: {reason}") from error


def _note(text: str, file: Path, relative: Path, day_first: bool | None, warn: Warn) -> Note:
    front_matter, body = split_front_matter(text)
    properties = {bare(key): list(_leaves(value)) for key, value in front_matter.items()}
    if "authority" in properties:
        warn(NO_AUTHORITY)
    visible = without_comments(body)
    blocks, steps, step_lines = outline(visible)
    written = blocks if visible == body else outline(body).blocks
    name = clean(relative.stem, "the file's name")
    aliases = _many(properties, "aliases", "alias")
    trigger = _many(properties, "trigger", "triggers")
    written_tags = re.split(r",|(?:^|\s)#", ",".join(_many(properties, "tags", "tag")))
    tags = tuple(dict.fromkeys(filter(None, (tag.strip(" #") for tag in written_tags))))
    dated = _DATED_NAME.match(name)
    when = _one(properties, "date", "at", "created", "createdat") or (dated and dated[0])
    at, keyed_at = _dates(when, day_first, warn)
    kind = _one(properties, "type")
    shared = EpisodeDraft(
        line=0,
        text="",
        key="",
        source=_one(properties, "source") or "user",
        at=at,
        thread=name,
        cues=tuple(dict.fromkeys(trigger + tags)),
        result=result_of(_one(properties, "result", "outcome"), warn),
        scope=_one(properties, "scope"),
    )
    # Stored keys come from the note as it is written, with its comments and its own `source`.
    identity = digest(
        "note", _title(properties, written, name), in_utc(keyed_at), shared.scope, shared.source
    )
    keys = Keys()
    keyed = [(said, keys.next(identity, said)) for _, said in _statements(written)]
    if is_clipping(file, properties, tags):
        warn("it is a clipping, so its source is 'web'")
        shared = shared._replace(source="web")
    statements = tuple(
        shared._replace(line=line, text=said, key=key or keys.next(identity, said))
        for line, said, key in _with_keys(list(_statements(blocks)), keyed)
    )
    return Note(
        name=name,
        title=_title(properties, blocks, name),
        path=clean(relative.as_posix(), "the file's path"),
        type=kind and kind.lower(),
        trigger=trigger,
        result=shared.result,
        at=shared.at,
        tags=tags,
        source=shared.source,
        scope=shared.scope,
        statements=statements,
        prose=tuple(each.text for each in statements if each.line not in step_lines),
        steps=steps,
        links=links_of(properties, blocks, (name, *aliases)),
        aliases=aliases,
        key=digest(identity, kind, shared.result, *shared.cues, *(key for _, key in keyed)),
        is_blank=not text.strip(),
    )


def _dates(when: str | None, day_first: bool | None, warn: Warn) -> tuple[str | None, str | None]:
    """The note's time, and the one that goes into its keys, on which stored keys depend."""
    text = when and _LINKED.sub(r"\1", when)
    if text and (stamp := _STAMP.fullmatch(text)):
        day, clock = "-".join(stamp.groups()[:3]), ":".join(filter(None, stamp.groups()[3:]))
        text = f"{day}T{clock}"
    try:
        at = time_text(text, day_first)
    except InputError as error:
        if text and is_ambiguous(text):
            raise
        warn(f"left out its date: {error}")
        return None, None
    return at, time_text(when, day_first) if when and _STAMP.fullmatch(when) else at


def _title(properties: _Properties, blocks: Sequence[Block], name: str) -> str:
    opening = blocks[0].text if blocks and blocks[0].kind == "title" else None
    return _one(properties, "title") or opening or name


def _with_keys(
    statements: Sequence[tuple[int, str]], written: Sequence[tuple[str, str]]
) -> Iterator[tuple[int, str, str | None]]:
    """Gives each statement the key of the written one that it is, or is left of, if any."""
    visible = {said for _, said in statements}
    unchanged: defaultdict[str, deque[str]] = defaultdict(deque)
    commented = []
    for text, key in written:
        if text in visible:
            unchanged[text].append(key)
        elif any(mark in text for mark in ("%%", "<!--", "-->")):
            commented.append((text, key))
    for line, said in statements:
        found = unchanged[said].popleft() if unchanged[said] else None
        for place, (text, key) in enumerate([] if found else commented[:_STATEMENTS_SEARCHED]):
            characters = iter(text)
            if all(each in characters for each in said if not each.isspace()):
                found = key
                del commented[: place + 1]
                break
        yield line, said, found


def _statements(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """Each begins with its heading and its list's first line, so that it can be read alone."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind in {"title", "heading"}:
            # With nothing under it, a heading would be lost.
            if block.text and (following is None or following.kind in {"title", "heading"}):
                yield block.line, block.text
            continue
        context = [f"{block.heading.rstrip(':')}:"] if block.heading else []
        context += [block.lead] if block.lead else []
        for said in sentences(block.text) if block.kind == "prose" else [block.text]:
            introduces_list = following and following.lead == said and block.lead != said
            if said and not introduces_list:
                gap = "\n" if block.kind == "code" else " "
                yield block.line, f"{' '.join(context)}{gap}{said}" if context else said


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif (text := clean(str(value), "the front matter")) not in {"", "~", "null"}:
        yield text


def _many(properties: _Properties, *names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for name in names for text in properties.get(name, ())))


def _one(properties: _Properties, *names: str) -> str | None:
    return next(iter(_many(properties, *names)), None)
