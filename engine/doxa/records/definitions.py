"""Relations: declaring one without Turtle, and listing those declared or in use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import groupby

from doxa.model.enums import Sensitivity, choose
from doxa.model.errors import InputError
from doxa.model.literals import from_python, literal
from doxa.model.reports import Relation
from doxa.model.rows import ClaimRow
from doxa.model.terms import Term, is_blank, require_text
from doxa.model.vocabulary import DOXA, OWL, RDF, RDFS, SKOS, TYPE, XSD
from doxa.ontology.documents import DEFINITION, Document, layer, outlasts_a_declaration
from doxa.ontology.schema import Schema
from doxa.ontology.summary import axioms_about, shapes_about
from doxa.reasoning.closure.coherence import unsatisfiable
from doxa.records.ontologies import install
from doxa.tenant.arguments import require_flag, texts
from doxa.tenant.names import Resolver
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

_TYPES = {
    "functional": "FunctionalProperty",
    "inverse_functional": "InverseFunctionalProperty",
    "symmetric": "SymmetricProperty",
    "asymmetric": "AsymmetricProperty",
    "transitive": "TransitiveProperty",
    "irreflexive": "IrreflexiveProperty",
}
_OF_ENTITIES = ("symmetric", "transitive", "inverse_of", "refines_along")
_FLAGS = ("timeless", "merges")
_CONSTRAINTS = {"constraint": "constraint", "constraint_if_denied": "constraintIfDenied"}
_RELATIONS = {
    "inverse_of": OWL + "inverseOf",
    "subproperty_of": RDFS + "subPropertyOf",
    "refines_along": DOXA + "refinesAlong",
}
_TEXTS = {
    "label": RDFS + "label",
    "alt_labels": SKOS + "altLabel",
    "definition": SKOS + "definition",
    "example": SKOS + "example",
    "phrases": DOXA + "phrase",
}
_LOGIC = (*_TYPES, *_FLAGS, *_RELATIONS, "domain", "range")
_ADDED_TO = (_TEXTS["alt_labels"], _TEXTS["phrases"])
_PYTHON_TYPES: dict[object, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "double",
    Decimal: "decimal",
    date: "date",
    datetime: "dateTime",
}


def define(writer: Writer, given: object, options: Mapping[str, object]) -> Relation:
    resolver = Resolver(writer)
    relation = resolver.relation_named(given)
    if relation.startswith((RDF, RDFS, OWL, DOXA)):
        raise InputError(f"{given!r} is built in, and cannot be defined")
    said = list(_traits(resolver, options))
    earlier = _still_defined(writer.setup.schema, relation, said)
    amends = said and all(options[name] is None for name in _LOGIC)
    if amends and writer.setup.schema.traits(relation).declared:
        said = [*earlier, *said]
    else:
        lasting = (each for each in earlier if outlasts_a_declaration(each[0]))
        said = [*_kind(writer, resolver, relation, options), *lasting, *said]
    triples = [(relation, predicate, value) for predicate, value in dict.fromkeys(said)]
    install(writer, Document(relation, DEFINITION, triples))
    _require_usable(writer.setup.schema, relation, options)
    return _describe(writer, relation, _counts(writer))


def _still_defined(
    schema: Schema, relation: Term, said: list[tuple[Term, Term]]
) -> list[tuple[Term, Term]]:
    """What an earlier `define` said of a relation, less what a file or this one has replaced."""
    replaced = {predicate for predicate, _ in said}.difference(_ADDED_TO)
    return [
        (predicate, value)
        for document, (_, predicate, value) in layer(schema.documents)
        if (document.kind, document.name) == (DEFINITION, relation) and predicate not in replaced
    ]


def _require_usable(schema: Schema, relation: Term, options: Mapping[str, object]) -> None:
    traits = schema.traits(relation)
    for name in _OF_ENTITIES:
        if options[name] and traits.takes_literals:
            raise InputError(
                f"{traits.name} takes literals, and {name} needs entities: give a class as range"
            )
    for _, axioms in unsatisfiable(schema, [relation]):
        raise InputError(f"No fact could use {traits.name}: {'; '.join(map(str, axioms))}")


def _kind(
    writer: Writer, resolver: Resolver, relation: Term, options: Mapping[str, object]
) -> Iterator[tuple[Term, Term]]:
    """Unless a range is given, a relation keeps taking the kind of value that it took."""
    schema, given = writer.setup.schema, options["range"]
    if given is None:
        literals = schema.traits(relation).takes_literals
        kept = schema.graph.values(relation, RDFS + "range") if literals else ()
        ranges = [each for each in kept if not is_blank(each)]
    else:
        python_type = _PYTHON_TYPES.get(given) if isinstance(given, type) else None
        ranges = [XSD + python_type if python_type else resolver.cls(given)]
        literals = schema.datatypes.is_datatype(ranges[0])
    yield TYPE, OWL + ("DatatypeProperty" if literals else "ObjectProperty")
    yield from ((RDFS + "range", each) for each in ranges)


def _traits(resolver: Resolver, options: Mapping[str, object]) -> Iterator[tuple[Term, Term]]:
    for name, given in options.items():
        if given is None or name == "range":
            continue
        if name in _TYPES:
            if require_flag(given, name):
                yield TYPE, OWL + _TYPES[name]
        elif name in _FLAGS:
            if require_flag(given, name):
                yield DOXA + name, from_python(given)
        elif name in _CONSTRAINTS:
            yield DOXA + _CONSTRAINTS[name], from_python(require_flag(given, name))
        elif name in _RELATIONS:
            yield _RELATIONS[name], resolver.relation(given)
        elif name in _TEXTS:
            each = texts(given, name) if name.endswith("s") else [require_text(given, name)]
            yield from ((_TEXTS[name], literal(text)) for text in each)
        elif name == "domain":
            yield RDFS + "domain", resolver.cls(given)
        elif name == "sensitivity":
            yield DOXA + name, literal(choose(Sensitivity, given, name).value)
        elif isinstance(given, timedelta) and given > timedelta():
            yield DOXA + {"fresh_for": "freshFor", "keep_for": "keepFor"}[name], from_python(given)
        else:
            raise InputError(f"{name} must be a timedelta above zero, not {given!r}")


def relations(snapshot: Snapshot) -> list[Relation]:
    counts = _counts(snapshot)
    declared = (each for each in snapshot.setup.schema.properties if not each.startswith(OWL))
    every = {*declared, *counts}
    listed = [_describe(snapshot, relation, counts) for relation in every]
    return sorted(listed, key=lambda relation: (relation.declared, relation.name))


def _counts(snapshot: Snapshot) -> dict[Term, int]:
    """How many claims of each relation the caller may see."""
    counts: dict[Term, int] = {}
    for relation, level, count in snapshot.db.claims.counts():
        if snapshot.visibility().clears(relation, level):
            counts[relation] = counts.get(relation, 0) + count
    return counts


def _describe(snapshot: Snapshot, relation: Term, counts: Mapping[Term, int]) -> Relation:
    schema = snapshot.setup.schema
    traits, graph = schema.traits(relation), schema.graph
    declared = traits.declared or relation == TYPE
    return Relation(
        traits.name,
        traits.label,
        graph.text(relation, SKOS + "definition") or graph.text(relation, RDFS + "comment"),
        declared,
        traits.functional,
        traits.timeless,
        traits.sensitivity,
        counts.get(relation, 0),
        not declared and _looks_functional(snapshot, relation),
        None if declared else schema.similar_relation(relation),
        axioms_about(schema).get(relation, ()),
        shapes_about(schema).get(relation, ()),
    )


def _looks_functional(snapshot: Snapshot, relation: Term) -> bool:
    """No subject has two values at once, unless the later was given a start of its own."""
    visible, authority = snapshot.visibility(), snapshot.world().authority
    stated = snapshot.db.claims.all(relation=relation)
    stated.sort(key=lambda claim: (claim.subject, claim.start, claim.seq))
    claims = [
        each for each in stated if not each.negated and visible(each) and authority.counts(each)
    ]
    slots = (slot for _, slot in groupby(claims, lambda claim: claim.subject))
    return len(claims) > 1 and all(map(_is_succession, slots))


def _is_succession(slot: Iterable[ClaimRow]) -> bool:
    live: list[ClaimRow] = []
    for later in slot:
        live = [each for each in live if each.until is None or each.until > later.start]
        for rival in (each for each in live if each.value != later.value):
            if rival.until is not None or not later.since_precision or rival.start == later.start:
                return False
        live = [each for each in live if each.value == later.value and each.until is not None]
        live.append(later)
    return True
