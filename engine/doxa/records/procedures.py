"""Procedures: learned, replaced by better versions, and retracted."""

from __future__ import annotations

from collections.abc import Iterable

from doxa.model.enums import Action, ProcedureKind, RulingKind, Status
from doxa.model.errors import InputError, NotFoundError
from doxa.model.forms import PROCEDURE
from doxa.model.metadata import fields_of
from doxa.model.records import Procedure
from doxa.model.rows import ActivityRow, ProcedureRow
from doxa.model.terms import new_id, require_text
from doxa.model.time import moment
from doxa.ontology.record_shapes import require_shape
from doxa.records.episodes import require_episodes
from doxa.tenant.arguments import WriteOptions, id_of, ids, optional_text, several, texts
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.visibility import stated_level
from doxa.tenant.writer import Writer

# Its successor was erased, or `sleep` merged it into a duplicate.
_OUSTINGS = (RulingKind.ERASURE, RulingKind.CORRECTION)


def draft_procedure(
    writer: Writer,
    text: object,
    write_options: WriteOptions,
    *,
    kind: object = "procedure",
    steps: object = (),
    cues: object = (),
    action: object = None,
    replaces: object = None,
    evidence: object = (),
    when: object = (),
) -> ProcedureRow:
    """A row that has no `seq` until it is stored."""
    if action is None and kind == ProcedureKind.RULE:
        action = Action.WARN
    if (occasion := texts(when, "when")) and action is None:
        raise InputError("when limits a rule, so it needs kind='rule' or an action")
    return ProcedureRow(
        0,
        new_id("p"),
        require_text(text, "text"),
        require_text(kind, "kind"),
        tuple(require_text(step, "steps") for step in several(steps, "steps")),
        texts(cues, "cues"),
        optional_text(action, "action"),
        None if replaces is None else id_of(replaces, "replaces"),
        ids(evidence, "evidence"),
        False,
        *write_options[:-1],
        writer.head.revision,
        writer.head.recorded_at,
        occasion,
        write_options.metadata,
    )


def _content(row: ProcedureRow) -> tuple[object, ...]:
    return *row[2:5], row.action, row.occasion, row.scope, row.sensitivity


def learn(writer: Writer, row: ProcedureRow) -> Procedure:
    require_shape(PROCEDURE, row)
    if row.key is not None and (earlier := writer.db.procedures.find(key=row.key)):
        if _content(earlier) != _content(row):
            raise InputError(f"The key {row.key!r} was already used for a different procedure")
        return present(
            writer,
            earlier if writer.sees(earlier) else row._replace(seq=earlier.seq, id=earlier.id),
        )
    require_episodes(writer, row.evidence, "evidence")
    if row.replaces is not None:
        older = require_procedure(writer, row.replaces)
        cues = older.cues
        # A line of versions has one head, so replacing an old version replaces the newest.
        while (newer := successor(writer, older)) is not None:
            older, cues = newer, newer.cues if writer.sees(newer) else cues
        row = row._replace(replaces=older.id, cues=row.cues or cues)
    return present(writer, writer.insert([row])[0])


def find_procedure(snapshot: Snapshot, id: str) -> ProcedureRow | None:
    row = snapshot.db.procedures.find(id=id)
    return row if row and snapshot.sees(row) else None


def require_procedure(snapshot: Snapshot, id: str) -> ProcedureRow:
    if (row := find_procedure(snapshot, id)) is None:
        raise NotFoundError(f"No procedure has the id {id!r:.60}")
    return row


def rule_on(writer: Writer, row: ProcedureRow, kind: RulingKind) -> Procedure:
    if kind is RulingKind.APPROVAL and _ruled(writer, row, RulingKind.RETRACTION):
        raise InputError(f"{row.id} was retracted, so it cannot be approved. Learn it anew.")
    if not _ruled(writer, row, kind):
        writer.rule(kind, [row])
    return present(writer, row)


def successor(snapshot: Snapshot, row: ProcedureRow) -> ProcedureRow | None:
    """The version that took this one's place, even if that was replaced or retracted in turn."""
    for newer in sorted(snapshot.db.procedures.all(replaces=row.id), reverse=True):
        withdrawn = _ruled(snapshot, newer, RulingKind.RETRACTION)
        if not _is_held(snapshot, newer) and (not withdrawn or successor(snapshot, newer)):
            return newer
    return None


def _is_held(snapshot: Snapshot, row: ProcedureRow) -> bool:
    """A source cannot replace what one with more authority taught, unless it is approved."""
    older = snapshot.db.procedures.find(id=row.replaces) if row.replaces else None
    allowed = snapshot.setup.trust.may_replace(row.source, older.source if older else None)
    return not (allowed or _ruled(snapshot, row, RulingKind.APPROVAL))


def _ruled(snapshot: Snapshot, row: ProcedureRow, kind: RulingKind) -> bool:
    return any(ruling.kind == kind for ruling in snapshot.db.claims.rulings(row.id))


def present(snapshot: Snapshot, row: ProcedureRow) -> Procedure:
    activity = snapshot.db.activity.of([row.seq])[row.seq]
    return _presented(snapshot, row, successor(snapshot, row), activity)


def _presented(
    snapshot: Snapshot, row: ProcedureRow, newer: ProcedureRow | None, activity: ActivityRow
) -> Procedure:
    if _ruled(snapshot, row, RulingKind.RETRACTION):
        status = Status.RETRACTED
    elif newer is not None or any(_ruled(snapshot, row, kind) for kind in _OUSTINGS):
        status = Status.SUPERSEDED
    else:
        status = Status.HELD if _is_held(snapshot, row) else Status.CURRENT
    return Procedure(
        row.id,
        row.text,
        ProcedureKind(row.kind),
        row.steps,
        row.cues,
        Action(row.action) if row.action else None,
        status,
        row.replaces if row.replaces and find_procedure(snapshot, row.replaces) else None,
        newer.id if newer and snapshot.sees(newer) else None,
        row.evidence,
        row.source,
        activity.helped,
        activity.hindered,
        moment(row.recorded_at),
        row.scope,
        stated_level(row),
        row.salience,
        row.pinned,
        row.occasion,
        fields_of(row.metadata),
    )


def listing(snapshot: Snapshot, kind: str | None, scope: str | None) -> Iterable[Procedure]:
    db, visible = snapshot.db, snapshot.visibility(scope)
    replaced = set(db.procedures.values("replaces"))
    for page in db.procedures.pages():
        rows = [row for row in page if visible(row) and kind in (None, row.kind)]
        db.claims.prime_rulings([row.id for row in rows])
        activities = db.activity.of(row.seq for row in rows)
        for row in rows:
            newer = successor(snapshot, row) if row.id in replaced else None
            yield _presented(snapshot, row, newer, activities[row.seq])
