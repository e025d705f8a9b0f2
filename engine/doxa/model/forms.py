"""Stored rows as RDF, and back. SHACL, SPARQL and exports all see records in this one form."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from doxa.model.errors import InputError
from doxa.model.literals import from_python, literal, time_literal, to_python
from doxa.model.metadata import as_stored, fields_of
from doxa.model.rows import (
    ActivityRow,
    ActorRow,
    ChangeRow,
    ClaimRow,
    CueRow,
    DigestRow,
    DocumentRow,
    EpisodeRow,
    FeedbackRow,
    LinkRow,
    LoadRow,
    MarkRow,
    NameRow,
    OwnerRow,
    ProcedureRow,
    RulingRow,
    ScopeRow,
    SettingRow,
    TrustRow,
    WorkingRow,
)
from doxa.model.terms import Literal, Term, Triple, name_key
from doxa.model.time import DAWN, NEVER, moment, parse_time
from doxa.model.vocabulary import DOXA, LABEL, PROV, RDF, RECORD, TYPE


class Codec(NamedTuple):
    """Between a column's value and the objects of one predicate."""

    write: Callable[[Any], Sequence[Term]]
    read: Callable[[Sequence[Term]], Any]


def _single(write: Callable[[Any], Term], read: Callable[[Term], Any]) -> Codec:
    def read_one(terms: Sequence[Term]) -> Any:
        if len(terms) > 1:
            raise InputError("it has more than one value")
        return read(terms[0]) if terms else None

    return Codec(lambda value: () if value is None else (write(value),), read_one)


def _reader(*kinds: type) -> Callable[[Term], Any]:
    def read(term: Term) -> Any:
        value = to_python(term) if isinstance(term, Literal) else None
        if type(value) not in kinds:
            raise InputError(f"it is not of type {kinds[0].__name__}")
        return value

    return read


def _write_instant(instant: int) -> Term:
    return from_python(instant) if instant in (DAWN, NEVER) else time_literal(moment(instant))


def _read_instant(term: Term) -> int:
    value = to_python(term) if isinstance(term, Literal) else None
    return value if isinstance(value, int) else parse_time(value, "it").instant


def _read_id(term: Term) -> str:
    if not term.startswith(RECORD) or not term[len(RECORD) :].isalnum():
        raise InputError(f"{term} is not a record")
    return term[len(RECORD) :]


def _read_metadata(term: Term) -> str | None:
    try:
        return as_stored(fields_of(_text(term)))
    except (ValueError, RecursionError) as error:
        raise InputError(str(error)) from error


_text = _reader(str)
TERM = _single(lambda term: term, lambda term: term)
TEXT = _single(literal, _text)
COUNT = _single(from_python, _reader(int))
SHARE = _single(from_python, _reader(float, int))
INSTANT = _single(_write_instant, _read_instant)
ID = _single(lambda id: RECORD + id, _read_id)
FLAG = Codec(lambda flag: (from_python(True),) * flag, lambda terms: from_python(True) in terms)
IDS = Codec(lambda ids: [RECORD + id for id in ids], lambda terms: tuple(map(_read_id, terms)))
TEXTS = Codec(lambda texts: list(map(literal, texts)), lambda terms: tuple(map(_text, terms)))
METADATA = _single(literal, _read_metadata)
# RDF values have no order, so each step carries its number.
STEPS = Codec(
    lambda steps: [literal(f"{number:04}. {step}") for number, step in enumerate(steps, start=1)],
    lambda terms: tuple(step.partition(". ")[2] for step in sorted(map(_text, terms))),
)


class Field(NamedTuple):
    column: str
    predicate: Term
    codec: Codec
    bookkeeping: bool = False
    """Needed only to restore a tenant."""


def _own(column: str, codec: Codec, name: str | None = None, bookkeeping: bool = False) -> Field:
    first, *rest = column.split("_")
    return Field(column, DOXA + (name or first + "".join(rest).title()), codec, bookkeeping)


def _kept(column: str, codec: Codec = COUNT) -> Field:
    return _own(column, codec, bookkeeping=True)


_NOT_IN_RDF = {"content", "setup"}


class Form(NamedTuple):
    cls: Term
    row: type[Any]
    fields: tuple[Field, ...]

    def node(self, row: Any) -> Term | None:
        """A row's IRI, if it has one."""
        if isinstance(row, NameRow):
            return row.iri
        return RECORD + row.id if "id" in row._fields else None

    def triples(self, node: Term, row: Any, whole: bool = False) -> Iterator[Triple]:
        yield node, TYPE, self.cls
        for field in self.fields:
            if whole or not field.bookkeeping:
                for term in field.codec.write(column(row, field.column)):
                    yield node, field.predicate, term

    def parse(self, node: Term, about: Mapping[Term, Sequence[Term]]) -> Any:
        values: dict[str, Any] = {}
        for field in self.fields:
            try:
                values[field.column] = field.codec.read(about.get(field.predicate, ()))
            except InputError as error:
                raise InputError(f"{field.column} of {node} cannot be read: {error}") from error
        if "id" in self.row._fields:
            values["id"] = _read_id(node)
        if self.row is NameRow:
            values |= {"iri": node, "key": name_key(values["label"] or "")}
        if self.row is ClaimRow:
            since = values.pop("since")
            values["start"] = values["said_at"] if since is None else since
        return self.row(**(dict.fromkeys(_NOT_IN_RDF & {*self.row._fields}, "") | values))


def column(row: Any, name: str) -> Any:
    if name == "since" and isinstance(row, ClaimRow):
        return row.start if row.since_precision else None
    return getattr(row, name)


def columns(rows: Sequence[Any], name: str) -> Iterator[Any]:
    return (column(row, name) for row in rows) if name == "since" else map(attrgetter(name), rows)


_RECORDED = (_kept("revision"), _own("recorded_at", INSTANT))
_FILED = (
    _kept("seq"),
    *_RECORDED,
    _own("source", TEXT),
    _own("scope", TEXT),
    _own("sensitivity", TEXT),
    _own("salience", SHARE),
    _own("pinned", FLAG),
    _own("key", TEXT),
    _own("metadata", METADATA),
)

NAME = Form(DOXA + "Entity", NameRow, (Field("label", LABEL, TEXT),))
CLAIM = Form(
    DOXA + "Claim",
    ClaimRow,
    (
        Field("subject", RDF + "subject", TERM),
        Field("relation", RDF + "predicate", TERM),
        Field("value", RDF + "object", TERM),
        _own("negated", FLAG),
        _own("since", INSTANT),
        _own("since_precision", TEXT),
        _own("until", INSTANT),
        _own("until_precision", TEXT),
        _own("since_offset", COUNT),
        _own("until_offset", COUNT),
        _own("said_at", INSTANT),
        Field("evidence", PROV + "wasDerivedFrom", IDS),
        _own("extracted", FLAG),
        _own("quote", TEXT),
        _own("graph", TERM),
        _kept("spelling", TEXT),
        _kept("line"),
        *_FILED,
    ),
)
EPISODE = Form(
    DOXA + "Episode",
    EpisodeRow,
    (
        Field("text", PROV + "value", TEXT),
        Field("at", PROV + "atTime", INSTANT),
        _own("at_precision", TEXT),
        _own("at_offset", COUNT),
        _own("speaker", TEXT),
        _own("thread", TEXT),
        _own("cues", TEXTS, "cue"),
        _own("result", TEXT),
        _own("caused_by", IDS),
        *_FILED,
    ),
)
PROCEDURE = Form(
    DOXA + "Procedure",
    ProcedureRow,
    (
        Field("text", PROV + "value", TEXT),
        _own("kind", TEXT),
        _own("steps", STEPS, "step"),
        _own("cues", TEXTS, "cue"),
        _own("action", TEXT),
        _own("occasion", TEXTS),
        Field("replaces", PROV + "wasRevisionOf", ID),
        Field("evidence", PROV + "wasDerivedFrom", IDS),
        _own("derived", FLAG, "extracted"),
        *_FILED,
    ),
)
DIGEST = Form(
    DOXA + "Digest",
    DigestRow,
    (
        Field("text", PROV + "value", TEXT),
        Field("label", LABEL, TEXT),
        _own("kind", TEXT),
        _own("since", INSTANT),
        _own("until", INSTANT),
        Field("evidence", PROV + "wasDerivedFrom", IDS),
        *(field for field in _FILED if field.column in DigestRow._fields),
    ),
)
WORKING = Form(
    DOXA + "Working",
    WorkingRow,
    (
        _own("task", TEXT),
        _own("name", TEXT),
        Field("value", PROV + "value", TEXT),
        _own("expires_at", INSTANT),
        *(field for field in _FILED if field.column in WorkingRow._fields),
    ),
)
ACTIVITY = Form(
    DOXA + "Heat",
    ActivityRow,
    (
        *(_kept(name) for name in ("seq", "uses", "helped", "hindered")),
        *(
            _kept(name, INSTANT)
            for name in ("last_used", "used_before", "demoted_at", "quarantined_at")
        ),
        _kept("surprising", FLAG),
    ),
)
FEEDBACK = Form(
    DOXA + "Feedback",
    FeedbackRow,
    (_kept("seq"), _kept("at", INSTANT), _kept("helped", FLAG), _kept("age", SHARE)),
)
CUE = Form(DOXA + "Cue", CueRow, (_kept("cue", TEXT), _kept("seq"), _kept("learned", FLAG)))
LINK = Form(
    DOXA + "Link",
    LinkRow,
    (
        *(_own(name, TEXT) for name in ("note", "target", "kind")),
        _own("weight", SHARE),
        _kept("seq"),
    ),
)
MARK = Form(DOXA + "Mark", MarkRow, (_kept("seq"), _kept("kind", TEXT), _kept("detail", TEXT)))
PROGRESS = Form(DOXA + "Progress", SettingRow, (_kept("name", TEXT), _kept("value", TEXT)))
CLOSED_SCOPE = Form(DOXA + "ClosedScope", ScopeRow, (_own("scope", TEXT),))
RULING = Form(
    DOXA + "Ruling",
    RulingRow,
    (
        _own("claim", ID),
        _own("kind", TEXT),
        _own("corrected_by", ID),
        _own("start", INSTANT, "since"),
        _own("until", INSTANT),
        _kept("horizon"),
        _kept("actor", TEXT),
        *_RECORDED,
    ),
)
OWNER = Form(DOXA + "Owner", OwnerRow, (_kept("name", TEXT),))
ACTOR = Form(DOXA + "Actor", ActorRow, (_kept("name", TEXT), _kept("salt", TEXT)))
RATING = Form(
    DOXA + "Rating", TrustRow, (_own("source", TEXT), _own("authority", SHARE), _kept("revision"))
)
CHANGE = Form(
    DOXA + "Change",
    ChangeRow,
    (*_RECORDED, _kept("tick", INSTANT), _kept("last_seq")),
)
DOCUMENT = Form(
    DOXA + "Document",
    DocumentRow,
    (
        _own("name", TEXT),
        _own("kind", TEXT),
        _kept("digest", TEXT),
        _kept("added"),
        _kept("removed"),
    ),
)
LOAD = Form(DOXA + "Load", LoadRow, (_own("name", TEXT), _kept("digest", TEXT), _kept("revision")))
