"""owlrl's closure of a set of triples, read with doxa's rule that names differ unless joined.

Nothing of the engine's reasoning is used here, so that the result is a second opinion. owlrl runs
no written rules, so those are applied as compiled, by brute force.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from doxa.model.literals import coarser_dates, number_of
from doxa.model.terms import Literal, Term, Triple, is_blank
from doxa.model.vocabulary import (
    DIFFERENT_FROM,
    DOXA,
    FIRST,
    NIL,
    OWL,
    RDFS,
    REST,
    SAME_AS,
    THING,
    TYPE,
)
from doxa.ontology.graph import Graph
from doxa.ontology.naming import PATH
from doxa.ontology.rules import Atom, Binding
from doxa.ontology.schema import Schema

_STAND_IN = "urn:doxa:audit:value"
_LOGIC = {
    TYPE,
    FIRST,
    REST,
    *(RDFS + n for n in ("subClassOf", "subPropertyOf", "domain", "range")),
}
_FUNCTIONAL = {OWL + "FunctionalProperty": False, OWL + "InverseFunctionalProperty": True}
# From these owlrl derives only that each property is itself, which takes most of its time.
_BARE_DECLARATIONS = {OWL + "ObjectProperty", OWL + "DatatypeProperty"}
_COUNTS = ("maxCardinality", "cardinality", "maxQualifiedCardinality", "qualifiedCardinality")


class Closure:
    """`graph` is all that follows, and `clashes` what is wrong with it."""

    def __init__(self, schema: Schema, facts: Iterable[Triple]) -> None:
        self._schema = schema
        self._axioms = schema.graph
        triples = list(facts)
        if THING in self._axioms.terms:
            triples += _things(triples)
        triples += self._logic()
        while True:
            self.graph, self.clashes = _close(triples, schema)
            joined = {*self._count(), *self._by_written_rules()}.difference(triples)
            if not joined:
                break
            triples += joined
        self.clashes += self._out_of_range()

    def _logic(self) -> Iterator[Triple]:
        """The axioms, without those from which owlrl would infer that two names are one."""
        graph = self._axioms
        for subject, relation, value in graph.triples:
            counts = relation.removeprefix(OWL) in _COUNTS or value in _FUNCTIONAL
            logical = relation in _LOGIC or relation.startswith(OWL)
            if (
                logical
                and not counts
                and value not in _BARE_DECLARATIONS
                and relation != OWL + "hasKey"
            ):
                yield subject, relation, value
        for prop, along in graph.pairs(DOXA + "refinesAlong"):
            yield from _listing(prop, OWL + "propertyChainAxiom", [prop, along])
        for cls, head in graph.pairs(OWL + "disjointUnionOf"):
            yield cls, OWL + "unionOf", head
            yield from (
                (a, OWL + "disjointWith", b) for a, b in combinations(graph.members(head), 2)
            )
        # owlrl overlooks the last member of these three kinds of list.
        for cls, head in graph.pairs(OWL + "hasKey"):
            yield from _listing(cls, OWL + "hasKey", (keys := graph.members(head)) + keys[:1])
        for kind, apart in (
            ("AllDifferent", DIFFERENT_FROM),
            ("AllDisjointProperties", OWL + "propertyDisjointWith"),
        ):
            for group in graph.instances(OWL + kind):
                for name in ("members", "distinctMembers"):
                    members = graph.members(graph.value(group, OWL + name))
                    yield from ((a, apart, b) for a, b in combinations(members, 2))
        yield DIFFERENT_FROM, TYPE, OWL + "SymmetricProperty"

    def _limits(self) -> Iterator[tuple[Term, bool, int, Term | None, Term | None]]:
        """Each is a property, whether it is read backward, a count, and the classes at its ends."""
        graph = self._axioms
        for kind, inverse in _FUNCTIONAL.items():
            yield from ((prop, inverse, 1, None, None) for prop in graph.instances(kind))
        for kind in _COUNTS:
            for cls, count in graph.pairs(OWL + kind):
                of = graph.value(cls, OWL + "onClass") or graph.value(cls, OWL + "onDataRange")
                if (most := number_of(count)) is not None and most.is_finite() and most >= 0:
                    for prop in graph.values(cls, OWL + "onProperty"):
                        yield prop, False, int(most), cls, of if "ualified" in kind else None

    def _count(self) -> Iterator[Triple]:
        """Adds a clash for each limit that is passed, and gives the identities that OWL infers."""
        for prop, inverse, most, cls, of in self._limits():
            fillers: dict[Term, list[Term]] = {}
            for pair in self.graph.pairs(prop):
                holder, filler = reversed(pair) if inverse else pair
                if self._is_a(holder, cls) and self._is_a(filler, of):
                    fillers.setdefault(holder, []).append(filler)
            for holder, values in fillers.items():
                apart: list[Term] = []
                for value in values:
                    if all(self._differ(prop, value, other, values) for other in apart):
                        apart.append(value)
                if len(apart) > most:
                    self.clashes.append(f"{holder} has more than {most} {prop}")
                for one, other in combinations(values, 2) if most == 1 else ():
                    if self._merge(prop, one, other) and other not in self.graph.values(
                        one, SAME_AS
                    ):
                        yield one, SAME_AS, other

    def _by_written_rules(self) -> Iterator[Triple]:
        """Adds a clash for each constraint that is broken, and gives what is newly concluded."""
        for rule in self._schema.written.rules:
            for matched in self._matches(rule.body, {}):
                bound = rule.compute(matched, self._first_name) if rule.compute else matched
                if bound is not None and rule.head is None:
                    self.clashes.append(f"the facts cannot all hold, because {rule.axiom}")
                elif bound is not None and rule.head is not None:
                    subject, value = (e if isinstance(e, str) else bound[e] for e in rule.head[1:])
                    if value not in self.graph.values(subject, rule.head.predicate.relation):
                        yield subject, rule.head.predicate.relation, value

    def _matches(self, atoms: Sequence[Atom], bound: Binding) -> Iterator[Binding]:
        if not atoms:
            yield bound
            return
        (relation, *_), *ends = atoms[0]
        subject = ends[0] if isinstance(ends[0], str) else bound.get(ends[0])
        known = (
            [(subject, value) for value in self.graph.values(subject, relation)]
            if subject
            else None
        )
        for pair in self.graph.pairs(relation) if known is None else known:
            wider = dict(bound)
            if all(
                t == (e if isinstance(e, str) else wider.setdefault(e, t))
                for e, t in zip(ends, pair, strict=True)
            ):
                yield from self._matches(atoms[1:], wider)

    def _first_name(self, term: Term) -> Term:
        return term if isinstance(term, Literal) else min([term, *self.graph.values(term, SAME_AS)])

    def _is_a(self, term: Term, cls: Term | None) -> bool:
        if cls is not None and self._schema.datatypes.is_datatype(cls):
            return self._schema.datatypes.contains(cls, term)
        return cls is None or cls == THING or self.graph.is_a(term, cls)

    def _merge(self, prop: Term, one: Term, other: Term) -> bool:
        entities = not (isinstance(one, Literal) or isinstance(other, Literal))
        merges = self._axioms.flag(prop, DOXA + "merges")
        return entities and (merges or is_blank(one) or is_blank(other))

    def _differ(self, prop: Term, one: Term, other: Term, values: list[Term]) -> bool:
        if self._merge(prop, one, other) or other in self.graph.values(one, SAME_AS):
            return False
        # Refinement holds for all time, and the closure is of one instant, so it cannot judge it.
        refines = (
            self._schema.traits(prop).family.along
            or self._schema.traits(prop).backward_family.along
        )
        if refines and not isinstance(one, Literal):
            return not any(
                self.graph.values(end, along) for end in (one, other) for along in refines
            )
        return not any({one, other} <= {fine, *coarser_dates(fine)} for fine in values)

    def _out_of_range(self) -> list[str]:
        datatypes = self._schema.datatypes
        return [
            f"{subject} {prop} {getattr(value, 'lexical', value)!r} is outside {datatype}"
            for prop, datatype in self._axioms.pairs(RDFS + "range")
            if datatypes.is_datatype(datatype)
            for subject, value in self.graph.pairs(prop)
            if not datatypes.contains(datatype, value) and not self._axioms.about(subject)
        ]


def _things(facts: list[Triple]) -> set[Triple]:
    """owlrl takes a name to be an owl:Thing only if it is a member of a declared class."""
    ends = (end for s, p, o in facts for end in ((s,) if p == TYPE else (s, o)))
    return {(end, TYPE, THING) for end in ends if not isinstance(end, Literal)}


def _listing(subject: Term, relation: Term, items: list[Term]) -> Iterator[Triple]:
    cells = [f"_:list{abs(hash((subject, relation, *items)))}n{n}" for n in range(len(items))]
    for cell, item, rest in zip(cells, items, [*cells[1:], NIL], strict=False):
        yield from ((cell, FIRST, item), (cell, REST, rest))
    yield from ((subject, relation, head) for head in cells[:1])


def _close(triples: list[Triple], schema: Schema) -> tuple[Graph, list[str]]:
    """Literals go in as IRIs, one for each value: owlrl would compare and merge them wrongly."""
    import owlrl
    import rdflib

    from doxa.model.rdf import from_rdflib, to_rdflib

    stand_ins: dict[Term, Term] = {}

    def node(term: Term) -> rdflib.term.Identifier:
        if isinstance(term, Literal) or term.startswith(PATH):
            term = stand_ins.setdefault(term, f"{_STAND_IN}{len(stand_ins)}")
        return to_rdflib(term)

    graph = rdflib.Graph()
    for subject, relation, value in triples:
        graph.add((node(subject), node(relation), node(value)))
    fillers = (filler for _, filler in schema.graph.pairs(OWL + "someValuesFrom"))
    for datatype in filter(schema.datatypes.is_datatype, fillers):
        for value in [each for each in stand_ins if schema.datatypes.contains(datatype, each)]:
            graph.add((node(value), node(TYPE), node(datatype)))
    reasoner = owlrl.OWLRL_Semantics(graph, axioms=False, daxioms=False)
    reasoner.closure()
    values = {stand_in: value for value, stand_in in stand_ins.items()}

    def term(node: object) -> Term:
        read = from_rdflib(node) or ""
        return values.get(read, read)

    return Graph((term(s), term(p), term(o)) for s, p, o in graph), list(reasoner.error_messages)
