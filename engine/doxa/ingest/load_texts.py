"""Stores chat logs, mem0 exports and notes. Each entry has a key, so none is stored twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from doxa.ingest.drafts import BadRow, EpisodeDraft, digest
from doxa.ingest.intake import Intake
from doxa.ingest.notes.vault import Note
from doxa.model.enums import ProcedureKind
from doxa.model.errors import InputError
from doxa.model.forms import EPISODE
from doxa.model.rows import ALIAS, EDITED_OUT, EpisodeRow, LinkRow, MarkRow, ProcedureRow
from doxa.model.terms import name_key
from doxa.ontology.record_shapes import violations
from doxa.records import procedures
from doxa.records.episodes import draft_episode
from doxa.storage.table import batched
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer
from doxa.text.dictionary import can_be_verb, is_past, tag
from doxa.text.words import words

_FEWEST_STEPS = 3
_KINDS = {kind.value: kind for kind in ProcedureKind} | dict.fromkeys(
    ("procedural", "howto", "how-to", "runbook", "playbook", "skill", "process"),
    ProcedureKind.PROCEDURE,
)


def load_episodes(intake: Intake, drafts: Iterable[EpisodeDraft | BadRow]) -> None:
    for batch in batched(drafts):
        _store(intake, batch)


def load_notes(intake: Intake, notes: Iterable[Note | BadRow]) -> None:
    for note in _named_apart(list(notes)):
        if isinstance(note, BadRow):
            intake.reject(note.reason)
            continue
        if note.is_blank:
            intake.warn(f"left out {note.path}, which is empty")
            _mark_edited_out(intake, note, as_episodes=False)
            continue
        try:
            kind = _KINDS.get(note.type) if note.type else _kind_by_form(note)
            seq = _as_episodes(intake, note) if kind is None else _as_procedure(intake, note, kind)
        except InputError as error:
            intake.reject(f"{note.path}: {error}")
            continue
        if seq is not None:
            _mark_edited_out(intake, note, kind is None)
            _link(intake, note, seq)


def _kind_by_form(note: Note) -> ProcedureKind | None:
    """A note that is mostly numbered orders is a runbook, whether or not it says so."""
    openings = (next(words(step), "") for step in note.steps)
    orders = sum((can_be_verb(word) and not is_past(word)) or not tag(word) for word in openings)
    is_runbook = len(note.steps) >= max(_FEWEST_STEPS, len(note.prose)) and 2 * orders > len(
        note.steps
    )
    return ProcedureKind.PROCEDURE if is_runbook else None


def _mark_edited_out(intake: Intake, note: Note, as_episodes: bool) -> None:
    """What an earlier load of the note stored, and this one does not have, is past."""
    writer, options = intake.writer, _write_options(intake, note)
    if not writer.db.links.exists(note=note.name):
        return
    keys = {each.key for each in note.statements} or {_title_key(note)}
    keys = keys if as_episodes else set()
    stored = [
        row
        for row in writer.db.episodes.all(thread=note.name, source=options.source)
        if row.key and row.speaker is None
        if (row.scope, row.sensitivity) == (options.scope, options.sensitivity)
    ]
    writer.db.marks.delete_among("seq", (r.seq for r in stored if r.key in keys), kind=EDITED_OUT)
    writer.db.marks.insert_new([MarkRow(r.seq, EDITED_OUT) for r in stored if r.key not in keys])


def _named_apart(notes: list[Note | BadRow]) -> Iterator[Note | BadRow]:
    """Notes that share a file name go by their paths, so that neither is taken for an edit."""
    uses = Counter(name_key(note.name) for note in notes if isinstance(note, Note))
    for note in notes:
        if isinstance(note, Note) and uses[name_key(note.name)] > 1:
            name = _path_name(note)
            statements = tuple(each._replace(thread=name) for each in note.statements)
            yield note._replace(name=name, statements=statements)
        else:
            yield note


def _path_name(note: Note) -> str:
    return note.path.rpartition(".")[0]


def _write_options(intake: Intake, entry: EpisodeDraft | Note) -> WriteOptions:
    own = intake.write_options
    source = own.source if entry.source == "user" else intake.source_for(entry.source)
    return own._replace(source=source, scope=own.scope or entry.scope, key=entry.key)


def _store(intake: Intake, batch: Sequence[EpisodeDraft | BadRow]) -> None:
    drafted = list(_new_rows(intake, batch))
    rows = [row for _, row in drafted]
    faults = violations(EPISODE, rows)
    for index, found in faults.items():
        intake.reject("; ".join(map(str, found)), drafted[index][0])
    sound = (row for index, row in enumerate(rows) if index not in faults)
    stored = len(intake.writer.insert(sound))
    intake.count(stored=stored, episodes=stored)


def _new_rows(
    intake: Intake, batch: Sequence[EpisodeDraft | BadRow]
) -> Iterator[tuple[int, EpisodeRow]]:
    """Each with its line. The others are counted as repeated or rejected."""
    keys = [draft.key for draft in batch if isinstance(draft, EpisodeDraft)]
    known = {row.key for row in intake.writer.db.episodes.among("key", keys)}
    for draft in batch:
        if isinstance(draft, BadRow):
            intake.reject(draft.reason, draft.line)
        elif draft.key in known:
            intake.count(repeated=1)
        else:
            known.add(draft.key)
            try:
                yield draft.line, _row(intake, draft)
            except InputError as error:
                intake.reject(str(error), draft.line)


def _row(intake: Intake, draft: EpisodeDraft) -> EpisodeRow:
    return draft_episode(
        intake.writer,
        draft.text,
        _write_options(intake, draft),
        speaker=draft.speaker,
        at=draft.at,
        thread=draft.thread,
        cues=draft.cues,
        result=draft.result,
    )


def _title_key(note: Note) -> str:
    return digest("title", note.key)


def _as_episodes(intake: Intake, note: Note) -> int | None:
    """Gives the `seq` of the note's first statement. A note with none is its title."""
    title = EpisodeDraft(
        1,
        note.title,
        _title_key(note),
        source=note.source,
        at=note.at,
        thread=note.name,
        cues=(*note.trigger, *note.tags),
        result=note.result,
        scope=note.scope,
    )
    statements = note.statements or (title,)
    _store(intake, statements)
    first = intake.writer.db.episodes.find(key=statements[0].key)
    return first.seq if first else None


def _as_procedure(intake: Intake, note: Note, kind: ProcedureKind) -> int:
    """An edited note is a new version of its procedure, even if the edit undoes an earlier one."""
    writer, write_options = intake.writer, _write_options(intake, note)
    older = _last_loaded(writer, note)
    known = writer.db.procedures.find(key=note.key)
    if older and (older.key or "").startswith(note.key):
        known = older
    elif older and known and procedures.successor(writer, known):
        known, write_options = None, write_options._replace(key=f"{note.key}:{older.id}")
    if known:
        intake.count(repeated=1)
        return known.seq
    draft = procedures.draft_procedure(
        writer,
        _prose(note),
        write_options,
        kind=kind,
        steps=note.steps,
        cues=(*note.trigger, *note.tags),
        replaces=older.id if older else None,
    )
    procedures.learn(writer, draft)
    intake.count(stored=1, procedures=1)
    return writer.head.last_seq


def _last_loaded(writer: Writer, note: Note) -> ProcedureRow | None:
    row = writer.db.procedures.of_note(note.name)
    return row if row and writer.sees(row) else None


def _prose(note: Note) -> str:
    """What a note says besides its steps, under its title."""
    titled = any(note.title in text for text in note.prose)
    return " ".join(note.prose if titled else [f"{note.title}.", *note.prose])


def _link(intake: Intake, note: Note, seq: int) -> None:
    names = dict.fromkeys((note.name, note.title, *note.aliases, _path_name(note)))
    rows = [LinkRow(note.name, name, ALIAS, 1.0, seq) for name in names]
    rows += (LinkRow(note.name, link.target, link.kind, link.weight, seq) for link in note.links)
    intake.writer.db.links.delete(note=note.name)
    intake.writer.db.links.insert(rows)
