"""OWL 2 RL axioms to rules. Class expressions need no normal form: each is a class of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

from doxa.model.literals import number_of
from doxa.model.records import Axiom
from doxa.model.terms import Literal, Term, Triple, is_blank
from doxa.model.vocabulary import (
    DIFFERENT_FROM,
    DOXA,
    NIL,
    NOTHING,
    OWL,
    RDFS,
    SAME_AS,
    THING,
    TYPE,
)
from doxa.ontology.datatypes import Datatypes
from doxa.ontology.graph import Graph
from doxa.ontology.naming import Naming
from doxa.ontology.rules import Atom, Binding, Kind, Limit, Role, Rule, X, Y, Z, link, member

BOTTOM_PROPERTIES = (OWL + "bottomObjectProperty", OWL + "bottomDataProperty")
_UPPER_BOUNDS = ("maxCardinality", "cardinality", "maxQualifiedCardinality", "qualifiedCardinality")


class Compiler:
    """Reads a graph once. The results are `rules`, `limits` and `opposites`."""

    def __init__(self, graph: Graph, naming: Naming, datatypes: Datatypes) -> None:
        self._graph = graph
        self._name = naming.describe
        self._datatypes = datatypes
        self.rules: list[Rule] = []
        self.limits: list[Limit] = []
        self.opposites = self._stated(DOXA + "opposite", "{} and {} are opposites")
        self._built_in()
        self._property_hierarchy()
        self._property_traits()
        self._domains_and_ranges()
        self._class_hierarchy()
        self._boolean_classes()
        self._restrictions()
        self._disjointness()
        self._identity()

    def _add(
        self,
        head: Atom | None,
        body: Sequence[Atom],
        axiom: Axiom,
        kind: Kind = Kind.PLAIN,
        guard: Callable[[Binding], bool] | None = None,
    ) -> None:
        if head is not None and head.predicate.cls == THING:
            return
        # Whatever another atom binds is a Thing already.
        bound = {end for atom in body if atom.predicate.cls != THING for end in atom[1:]}
        needed = [atom for atom in body if atom.predicate.cls != THING or atom.subject not in bound]
        self.rules.append(Rule(head, tuple(needed), axiom, kind, guard))

    def _axiom(self, triple: Triple, wording: str, *terms: Term) -> Axiom:
        return Axiom(wording.format(*map(self._name, terms or (triple[0], triple[2]))), triple)

    def _stated(self, relation: Term, wording: str) -> list[tuple[Term, Term, Axiom]]:
        pairs = (pair for pair in self._graph.pairs(relation) if not isinstance(pair[1], Literal))
        return [(s, o, self._axiom((s, relation, o), wording)) for s, o in pairs]

    def _typed(self, name: str, wording: str) -> list[tuple[Term, Axiom]]:
        instances = self._graph.instances(OWL + name)
        return [(s, self._axiom((s, TYPE, OWL + name), wording)) for s in instances]

    def _listed(self, name: str) -> list[tuple[Term, list[Term], Triple]]:
        lists = [(s, self._graph.members(o), o) for s, o in self._graph.pairs(OWL + name)]
        return [
            (subject, members, (subject, OWL + name, head))
            for subject, members, head in lists
            if members and (name == "oneOf" or not any(isinstance(m, Literal) for m in members))
        ]

    def _names(self, terms: Sequence[Term], joint: str = ", ") -> str:
        return joint.join(map(self._name, terms))

    def _include(self, part: Role, whole: Role, axiom: Axiom) -> None:
        self._add(whole.atom(X, Y), [part.atom(X, Y)], axiom, Kind.INCLUSION)

    def _transitive(self, prop: Term, axiom: Axiom) -> None:
        self._add(link(prop, X, Z), [link(prop, X, Y), link(prop, Y, Z)], axiom, Kind.TRANSITIVITY)

    def _built_in(self) -> None:
        for prop, wording in ((SAME_AS, "being the same"), (DIFFERENT_FROM, "being different")):
            axiom = Axiom(f"{wording} goes both ways", (prop, TYPE, OWL + "SymmetricProperty"))
            self._include(Role(prop), Role(prop, True), axiom)
        carries = (SAME_AS, TYPE, OWL + "TransitiveProperty")
        self._transitive(SAME_AS, Axiom("being the same carries over", carries))
        itself = (DIFFERENT_FROM, TYPE, OWL + "IrreflexiveProperty")
        self._add(None, [link(DIFFERENT_FROM, X, X)], Axiom("nothing differs from itself", itself))
        empty = (NOTHING, OWL + "complementOf", THING)
        self._add(None, [member(X, NOTHING)], Axiom("owl:Nothing has no members", empty))
        for prop in BOTTOM_PROPERTIES:
            never = Axiom(f"{self._name(prop)} never holds", (prop, RDFS + "domain", NOTHING))
            self._add(None, [link(prop, X, Y)], never)

    def _property_hierarchy(self) -> None:
        for part, whole, axiom in self._stated(RDFS + "subPropertyOf", "{} implies {}"):
            self._include(Role(part), Role(whole), axiom)
        for relation in (OWL + "equivalentProperty", SAME_AS):
            for one, other, axiom in self._stated(relation, "{} is equivalent to {}"):
                self._include(Role(one), Role(other), axiom)
                self._include(Role(other), Role(one), axiom)
        for one, other, axiom in self._stated(OWL + "inverseOf", "{} is the inverse of {}"):
            self._include(Role(one), Role(other, True), axiom)
            self._include(Role(other), Role(one, True), axiom)
        for prop, chain, triple in self._listed("propertyChainAxiom"):
            axiom = Axiom(f"{self._names(chain, ' then ')} implies {self._name(prop)}", triple)
            body = [link(step, index, index + 1) for index, step in enumerate(chain)]
            self._add(link(prop, 0, len(chain)), body, axiom)
        for prop, along, axiom in self._stated(DOXA + "refinesAlong", "{} carries along {}"):
            self._add(
                link(prop, X, Z), [link(prop, X, Y), link(along, Y, Z)], axiom, Kind.REFINEMENT
            )

    def _property_traits(self) -> None:
        for prop, axiom in self._typed("SymmetricProperty", "{} is symmetric"):
            self._include(Role(prop), Role(prop, True), axiom)
        for prop, axiom in self._typed("TransitiveProperty", "{} is transitive"):
            self._transitive(prop, axiom)
        for prop, axiom in self._typed("AsymmetricProperty", "{} is asymmetric"):
            self._add(None, [link(prop, X, Y), link(prop, Y, X)], axiom)
        for prop, axiom in self._typed("IrreflexiveProperty", "{} is irreflexive"):
            self._add(None, [link(prop, X, X)], axiom)
        for name, inverse, wording in (
            ("FunctionalProperty", False, "{} is functional (one value at a time)"),
            ("InverseFunctionalProperty", True, "{} is inverse-functional (one subject at a time)"),
        ):
            for prop, axiom in self._typed(name, wording):
                self._limit(Role(prop, inverse), 1, axiom)

    def _limit(
        self, role: Role, most: int, axiom: Axiom, cls: Term | None = None, of: Term | None = None
    ) -> None:
        merges = self._graph.flag(role.relation, DOXA + "merges")
        cls, of = (None if term == THING else term for term in (cls, of))
        test = None
        if of is not None and self._datatypes.is_datatype(of):
            test = partial(self._datatypes.contains, of)
            of = None
        self.limits.append(Limit(role, most, axiom, cls, of, test, merges))
        if most == 1 and test is None:
            body = [role.atom(X, Y), role.atom(X, Z)]
            body += [member(X, cls)] if cls else []
            body += [member(Y, of), member(Z, of)] if of else []
            kind, guard = (Kind.PLAIN, _two_entities) if merges else (Kind.BLANK_MERGE, _one_blank)
            self._add(link(SAME_AS, Y, Z), body, axiom, kind, guard)

    def _domains_and_ranges(self) -> None:
        for prop, cls, axiom in self._stated(RDFS + "domain", "the domain of {} is {}"):
            self._add(member(X, cls), [link(prop, X, Y)], axiom)
        for prop, cls, axiom in self._stated(RDFS + "range", "the range of {} is {}"):
            self._values_are([link(prop, X, Y)], cls, axiom)

    def _values_are(self, body: list[Atom], cls: Term, axiom: Axiom) -> None:
        contains = self._datatypes.contains
        if self._datatypes.is_datatype(cls):
            self._add(None, body, axiom, guard=lambda bound: not contains(cls, bound[Y]))
        else:
            self._add(member(Y, cls), body, axiom)

    def _class_hierarchy(self) -> None:
        for part, whole, axiom in self._stated(RDFS + "subClassOf", "{} is a kind of {}"):
            self._add(member(X, whole), [member(X, part)], axiom)
        for relation in (OWL + "equivalentClass", SAME_AS):
            for one, other, axiom in self._stated(relation, "{} is equivalent to {}"):
                self._add(member(X, other), [member(X, one)], axiom)
                self._add(member(X, one), [member(X, other)], axiom)

    def _meaning(self, cls: Term, triple: Triple, meaning: str) -> Axiom:
        subject = "that class" if is_blank(cls) else self._name(cls)
        return Axiom(f"{subject} means {meaning}", triple)

    def _boolean_classes(self) -> None:
        for cls, parts, triple in self._listed("intersectionOf"):
            axiom = self._meaning(cls, triple, self._names(parts, " and "))
            self._add(member(X, cls), [member(X, part) for part in parts], axiom)
            for part in parts:
                self._add(member(X, part), [member(X, cls)], axiom)
        for cls, parts, triple in self._listed("unionOf") + self._listed("disjointUnionOf"):
            axiom = self._meaning(cls, triple, self._names(parts, " or "))
            for part in parts:
                self._add(member(X, cls), [member(X, part)], axiom)
        for relation in (OWL + "oneOf", OWL + "unionOf"):
            for cls in (cls for cls, head in self._graph.pairs(relation) if head == NIL):
                axiom = self._meaning(cls, (cls, relation, NIL), "one of nothing")
                self._add(None, [member(X, cls)], axiom)
        for cls, options, triple in self._listed("oneOf"):
            axiom = self._meaning(cls, triple, f"one of {self._names(options)}")
            for option in options:
                if not isinstance(option, Literal):
                    self._add(member(option, cls), [], axiom)

    def _restrictions(self) -> None:
        for cls, prop, _ in self._stated(OWL + "onProperty", ""):
            for relation, fillers in self._graph.about(cls).items():
                for filler in fillers:
                    self._restriction(cls, prop, relation.removeprefix(OWL), filler)

    def _restriction(self, cls: Term, prop: Term, kind: str, filler: Term) -> None:
        triple, inside, edge = (cls, OWL + kind, filler), member(X, cls), link(prop, X, Y)
        prop_name, filler_name = self._name(prop), self._name(filler)
        if kind in ("someValuesFrom", "allValuesFrom") and isinstance(filler, Literal):
            return
        if kind == "hasValue":
            axiom = self._meaning(cls, triple, f"having {prop_name} {filler_name}")
            self._add(link(prop, X, filler), [inside], axiom)
            self._add(inside, [link(prop, X, filler)], axiom)
        elif kind == "someValuesFrom":
            axiom = self._meaning(cls, triple, f"having some {prop_name} of type {filler_name}")
            if self._datatypes.is_datatype(filler):
                contains = self._datatypes.contains
                self._add(inside, [edge], axiom, guard=lambda bound: contains(filler, bound[Y]))
            else:
                self._add(inside, [edge, member(Y, filler)], axiom)
        elif kind == "allValuesFrom":
            axiom = self._meaning(cls, triple, f"having only {prop_name} of type {filler_name}")
            self._values_are([inside, edge], filler, axiom)
        elif kind in _UPPER_BOUNDS and (most := count_of(filler)) is not None:
            of = None
            if "ualified" in kind:
                of = self._graph.value(cls, OWL + "onClass")
                of = of or self._graph.value(cls, OWL + "onDataRange")
                if of is None:
                    return
            typed = f" of type {self._name(of)}" if of else ""
            axiom = self._meaning(cls, triple, f"having at most {most} {prop_name}{typed}")
            self._limit(Role(prop), most, axiom, cls, of)

    def _disjointness(self) -> None:
        classes = [
            *self._stated(OWL + "disjointWith", "{} and {} are disjoint"),
            *self._stated(OWL + "complementOf", "{} is the complement of {}"),
            *self._pairwise("AllDisjointClasses"),
        ]
        for _, parts, triple in self._listed("disjointUnionOf"):
            classes += self._disjoint_pairs(parts, triple)
        for one, other, axiom in classes:
            self._add(None, [member(X, one), member(X, other)], axiom)
        for one, other, axiom in (
            *self._stated(OWL + "propertyDisjointWith", "{} and {} are disjoint"),
            *self._pairwise("AllDisjointProperties"),
        ):
            self._add(None, [link(one, X, Y), link(other, X, Y)], axiom)

    def _groups(self, name: str) -> list[tuple[list[Term], Triple]]:
        return [
            (self._graph.members(head), (group, TYPE, OWL + name))
            for group in self._graph.instances(OWL + name)
            for relation in ("members", "distinctMembers")
            for head in self._graph.values(group, OWL + relation)
        ]

    def _pairwise(self, name: str) -> list[tuple[Term, Term, Axiom]]:
        return [pair for group in self._groups(name) for pair in self._disjoint_pairs(*group)]

    def _disjoint_pairs(self, parts: list[Term], triple: Triple) -> list[tuple[Term, Term, Axiom]]:
        return [
            (one, other, self._axiom(triple, "{} and {} are disjoint", one, other))
            for one, other in combinations(parts, 2)
        ]

    def _identity(self) -> None:
        for cls, keys, triple in self._listed("hasKey"):
            axiom = Axiom(f"a {self._name(cls)} is identified by {self._names(keys)}", triple)
            shared = [link(key, end, Z + n) for n, key in enumerate(keys, 1) for end in (Y, Z)]
            body = [member(Y, cls), member(Z, cls), *shared]
            self._add(link(SAME_AS, Y, Z), body, axiom, guard=_two_entities)
        for names, triple in self._groups("AllDifferent"):
            axiom = Axiom(f"{self._names(names)} are all different", triple)
            self._add(None, [link(SAME_AS, Y, Z)], axiom, guard=partial(_both_in, frozenset(names)))
            if len(set(names)) < len(names):
                self._add(None, [], axiom)


def count_of(term: Term) -> int | None:
    number = number_of(term)
    valid = number is not None and 0 <= number < 2**63 and number == int(number)
    return int(number) if number is not None and valid else None


def _two_entities(bound: Binding) -> bool:
    one, other = bound[Y], bound[Z]
    return one != other and not isinstance(one, Literal) and not isinstance(other, Literal)


def _one_blank(bound: Binding) -> bool:
    return _two_entities(bound) and (is_blank(bound[Y]) or is_blank(bound[Z]))


def _both_in(names: frozenset[Term], bound: Binding) -> bool:
    return bound[Y] != bound[Z] and bound[Y] in names and bound[Z] in names
