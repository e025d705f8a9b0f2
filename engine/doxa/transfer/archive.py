"""Reads an export: whole into an empty tenant, or as ordinary data into any other."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any, get_args, get_type_hints

from doxa.ingest.intake import Intake
from doxa.ingest.rdf.files import RdfFile
from doxa.model import forms
from doxa.model.enums import RulingKind
from doxa.model.errors import FormatError, InputError, LoadError
from doxa.model.reports import LoadReport
from doxa.model.rows import EDITED_OUT, MUTED, SLEEP_CURSORS, ClaimRow, DocumentRow
from doxa.model.terms import IRI, Term, Triple, new_id
from doxa.model.time import Time
from doxa.model.vocabulary import GRAPH, TYPE
from doxa.ontology.documents import Document
from doxa.ontology.record_shapes import violations
from doxa.reasoning.rivalry.authority import Trust
from doxa.records.drafts import Details, Drafts
from doxa.storage.table import batched
from doxa.tenant.writer import Writer
from doxa.transfer.export import FORMAT, PREFIX_MAP, RECORDS, VERSION, beside_records

_RECORDS = (forms.CLAIM, forms.EPISODE, forms.PROCEDURE, forms.DIGEST)
_SHAPED = (*_RECORDS, forms.NAME, forms.RATING, forms.RULING)
_BOOKKEEPING = (
    *(forms.CHANGE, forms.DOCUMENT, forms.LOAD, forms.PROGRESS, forms.ACTOR),
    *(forms.ACTIVITY, forms.CUE, forms.LINK, forms.MARK, forms.CLOSED_SCOPE, forms.OWNER),
    forms.FEEDBACK,
)
_FORMS = {form.cls: form for form in (*_SHAPED, *_BOOKKEEPING)}


def restore(writer: Writer, file: RdfFile) -> LoadReport:
    rows, db = _read(file), writer.db
    if not rows[forms.CHANGE]:
        return LoadReport(0, restored=True)
    _require_order(rows, file)
    db.changes.delete()
    db.documents.delete()
    token = new_id("")
    changes = [row._replace(setup=f"{token}{row.revision}") for row in rows[forms.CHANGE]]
    db.changes.insert(changes)
    db.documents.insert(rows[forms.DOCUMENT])
    db.ratings.insert(rows[forms.RATING])
    db.loads.insert(rows[forms.LOAD])
    db.names.insert(rows[forms.NAME])
    db.actors.insert_new(rows[forms.ACTOR])
    db.rulings.insert(rows[forms.RULING])
    for form, table in beside_records(db).items():
        table.insert_new(rows[form])
    for row in rows[forms.PROGRESS]:
        if row.name in SLEEP_CURSORS and row.value.isdecimal():
            db.settings.put(row.name, row.value)
    writer.replace_all(changes[-1], (rows[form] for form in _RECORDS))
    claims, episodes, procedures = (len(rows[form]) for form in _RECORDS[:3])
    return LoadReport(claims + episodes + procedures, episodes, procedures, restored=True)


def merge(intake: Intake, file: RdfFile) -> None:
    """Its records are said anew. Its trust, approvals and ontologies count for nothing."""
    rows, writer = _read(file), intake.writer
    intake.warn(
        "this export was loaded as ordinary data, without its trust, approvals and ontologies. "
        "To restore it whole, load it into an empty tenant and give no source."
    )
    ids = _merge_episodes(intake, rows[forms.EPISODE])
    _merge_marks(writer, rows, ids)
    _merge_procedures(intake, rows, ids)
    names = {row.iri: row.label for row in rows[forms.NAME]}
    withdrawn = (RulingKind.RETRACTION, RulingKind.CORRECTION, RulingKind.ERASURE)
    undone = _retracted(rows)
    ruled_out = {
        r.claim for r in rows[forms.RULING] if r.kind in withdrawn and r.corrected_by not in undone
    }

    def draft(drafts: Drafts, row: ClaimRow) -> ClaimRow:
        write_options = intake.write_options._replace(
            source=intake.source_for(row.source),
            scope=intake.write_options.scope or row.scope,
            sensitivity=intake.sensitivity_for(row.sensitivity),
            salience=row.salience,
            pinned=row.pinned,
            metadata=intake.write_options.metadata or row.metadata,
        )
        said = Details(
            write_options,
            row.negated,
            Time.stored(row.start, row.since_precision, row.since_offset)
            if row.since_precision
            else None,
            None
            if row.until is None
            else Time.stored(row.until, row.until_precision, row.until_offset),
            min(row.said_at, writer.now),
            tuple(ids[id] for id in row.evidence if id in ids),
            quote=row.quote,
            graph=None if (row.graph or GRAPH).startswith(GRAPH) else row.graph,
        )
        relation = drafts.resolver.relation(IRI(row.relation))
        subject, value = (
            drafts.resolver.entity(names[term], "a name") if term in names else term
            for term in (row.subject, row.value)
        )
        if row.spelling is not None:
            value = drafts.resolver.value(row.spelling, relation)
        return drafts.of_terms((subject, relation, value), said, row.spelling)

    kept = (row for row in rows[forms.CLAIM] if row.id not in ruled_out)
    intake.admit((file.path, file.digest), kept, draft, lambda row: (f"{row.id}: ", None))


def _merge_episodes(intake: Intake, rows: list[Any]) -> dict[str, str]:
    """The id that each episode has here. One that is here already is not stored twice."""
    writer = intake.writer
    ids: dict[str, str] = {}
    for row in rows:
        key = f"export:{row.id}"
        known = writer.db.episodes.find(id=row.id) or writer.db.episodes.find(key=key)
        if known is None:
            causes = tuple(ids[id] for id in row.caused_by if id in ids)
            (known,) = writer.insert([_said_anew(intake, row)._replace(caused_by=causes)])
            intake.count(stored=1, episodes=1)
        ids[row.id] = known.id
    return ids


def _retracted(rows: dict[forms.Form, list[Any]]) -> set[str]:
    return {row.claim for row in rows[forms.RULING] if row.kind == RulingKind.RETRACTION}


def _merge_marks(writer: Writer, rows: dict[forms.Form, list[Any]], ids: dict[str, str]) -> None:
    """Without them, `sleep` would draw again what was erased or edited out."""
    here = {row.seq: ids[row.id] for row in rows[forms.EPISODE]}
    for mark in rows[forms.MARK]:
        if mark.kind in (MUTED, EDITED_OUT) and mark.seq in here:
            (episode,) = writer.db.episodes.all(id=here[mark.seq])
            writer.db.marks.insert_new([mark._replace(seq=episode.seq)])


def _merge_procedures(
    intake: Intake, rows: dict[forms.Form, list[Any]], ids: dict[str, str]
) -> None:
    """Only the versions in force are taken."""
    writer, listed = intake.writer, rows[forms.PROCEDURE]
    retracted, held = _retracted(rows), _held_versions(writer, rows)
    over: set[str | None] = set()
    for row in reversed(listed):
        if row.id not in held and (row.id not in retracted or row.id in over):
            over.add(row.replaces)
    over |= held | {row.claim for row in rows[forms.RULING] if row.kind != RulingKind.APPROVAL}
    for row in (each for each in listed if each.id not in over):
        key = f"export:{row.id}"
        if not (writer.db.procedures.exists(id=row.id) or writer.db.procedures.exists(key=key)):
            anew = _said_anew(intake, row)._replace(
                replaces=None, evidence=tuple(ids[id] for id in row.evidence if id in ids)
            )
            writer.insert([anew])
            intake.count(stored=1, procedures=1)


def _held_versions(writer: Writer, rows: dict[forms.Form, list[Any]]) -> set[str]:
    """The replacements that were waiting for approval where the export was made."""
    ratings = sorted(rows[forms.RATING], key=lambda row: row.revision)
    trust = Trust(writer.access.context.policy, {row.source: row.authority for row in ratings})
    sources = {row.id: row.source for row in rows[forms.PROCEDURE]}
    return {
        row.id
        for row in rows[forms.PROCEDURE]
        if row.replaces and not trust.may_replace(row.source, sources.get(row.replaces))
    } - {row.claim for row in rows[forms.RULING] if row.kind == RulingKind.APPROVAL}


def _said_anew(intake: Intake, row: Any) -> Any:
    head = intake.writer.head
    return row._replace(
        id=new_id(row.id[0]),
        key=f"export:{row.id}",
        source=intake.source_for(row.source),
        scope=intake.write_options.scope or row.scope,
        sensitivity=intake.sensitivity_for(row.sensitivity),
        revision=head.revision,
        recorded_at=head.recorded_at,
    )


def _read(file: RdfFile) -> dict[forms.Form, list[Any]]:
    file.keep_labels = True
    about: dict[Term, dict[Term, list[Term]]] = defaultdict(lambda: defaultdict(list))
    graphs: dict[Term, list[Triple]] = defaultdict(list)
    for subject, relation, value, graph in file.quads():
        if graph == RECORDS:
            about[subject][relation].append(value)
        elif graph is not None:
            graphs[graph].append((subject, relation, value))
    rows: dict[forms.Form, list[Any]] = {form: [] for form in _FORMS.values()}
    try:
        if not about[RECORDS][FORMAT]:
            raise InputError("its end is missing")
        if (version := forms.COUNT.read(about[RECORDS][FORMAT]) or 0) > VERSION:
            raise FormatError(
                f"{file.path.name} is an export of format {version}, which is newer than this "
                f"release of doxa knows (format {VERSION}). Upgrade doxa to load it."
            )
        for node, said in about.items():
            for form in filter(None, map(_FORMS.get, said[TYPE])):
                row = form.parse(node, said)
                if isinstance(row, DocumentRow):
                    row = _with_content(row, graphs[node], said[PREFIX_MAP])
                rows[form].append(row)
        for form, parsed in rows.items():
            _require_sound(form, parsed)
    except InputError as error:
        raise LoadError(f"{file.path.name} is a damaged export: {error}") from error
    return rows


def _with_content(row: DocumentRow, triples: list[Triple], prefixes: list[Term]) -> DocumentRow:
    try:
        declared = {str(k): str(v) for k, v in json.loads(forms.TEXT.read(prefixes)).items()}
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the prefixes of {row.name} cannot be read") from error
    document = Document(row.name, row.kind, triples, declared)
    return row._replace(digest=document.digest, content=document.content)


def _require_sound(form: forms.Form, rows: list[Any]) -> None:
    hints = get_type_hints(form.row)
    for name in (name for name, kind in hints.items() if type(None) not in get_args(kind)):
        if any(getattr(row, name) is None for row in rows):
            raise InputError(f"a {form.row.__name__.removesuffix('Row').lower()} has no {name}")
    for batch in batched(rows) if form in _SHAPED else ():
        for found in violations(form, batch).values():
            raise InputError(str(found[0]))
    rows.sort(key=lambda row: row[0])


def _require_order(rows: dict[forms.Form, list[Any]], file: RdfFile) -> None:
    """Ids, keys and numbers must be unique, and nothing may be newer than the last change."""
    last = rows[forms.CHANGE][-1]
    records = [row for form in _RECORDS for row in rows[form]]
    columns = [
        [row.seq for row in records],
        [row.revision for row in rows[forms.CHANGE]],
        [row.key for row in rows[forms.NAME]],
        *([r.key for r in rows[form] if r.key] for form in _RECORDS[:3]),
    ]
    late = any(not 0 < row.seq <= last.last_seq or row.revision > last.revision for row in records)
    if late or any(len(set(values)) < len(values) for values in columns):
        raise LoadError(
            f"{file.path.name} is a damaged export: its records repeat or are out of order"
        )
