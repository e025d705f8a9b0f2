"""A tenant's ontology documents, compiled to what the engine looks up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial

from doxa.model.enums import DEFAULT_LEVEL, Sensitivity, strictest
from doxa.model.terms import Literal, Term, Triple, is_blank, local_name
from doxa.model.vocabulary import (
    DIFFERENT_FROM,
    DOXA,
    NAMING,
    OWL,
    RDF,
    RDFS,
    REL,
    SAME_AS,
    SKOS,
    TYPE,
)
from doxa.ontology.compiler import Compiler
from doxa.ontology.datatypes import Datatypes
from doxa.ontology.documents import STARTER, Document, layer
from doxa.ontology.graph import Graph
from doxa.ontology.naming import Naming, merge_prefixes, spelling_key
from doxa.ontology.roles import Family, Roles
from doxa.ontology.rules import Role
from doxa.ontology.written_rules.compiler import WrittenRules

PROPERTY_TYPES = frozenset(
    {RDF + "Property"}
    | {
        f"{OWL}{kind}Property"
        for kind in (
            *("Object", "Datatype", "Annotation", "Functional", "InverseFunctional", "Symmetric"),
            *("Asymmetric", "Transitive", "Reflexive", "Irreflexive", "Deprecated"),
        )
    }
)
CLASS_TYPES = frozenset({OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass"})

_BUILT_IN_LABELS = {TYPE: "is a", SAME_AS: "is the same as", DIFFERENT_FROM: "is different from"}
_TEXT_PROPERTIES = {RDFS + "label", RDFS + "comment"} | {
    SKOS + name for name in ("prefLabel", "altLabel", "definition", "example", "note")
}


@dataclass(frozen=True)
class Traits:
    """All that the engine needs to know of one relation."""

    iri: Term
    name: str
    label: str
    declared: bool
    takes_literals: bool
    datatypes: tuple[Term, ...]
    """What bare text is read as, if it is valid for one of them."""
    admits: Callable[[Term], bool]
    """Whether a value lies in every datatype that is a range of the relation."""
    timeless: bool
    functional: bool
    successive: bool
    """Whether its only rivalry is that of one value following another."""
    sensitivity: Sensitivity
    forward: Role
    family: Family
    backward: Role
    backward_family: Family


class Schema:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        in_force = layer(documents)
        self.graph = Graph(triple for _, triple in in_force)
        self.own: list[Triple] = [triple for source, triple in in_force if source.kind != STARTER]
        """The triples in force that the tenant loaded or defined."""
        self.naming = Naming(self.graph, merge_prefixes([each.prefixes for each in documents]))
        self.datatypes = Datatypes(self.graph)
        compiled = Compiler(self.graph, self.naming, self.datatypes)
        self.written = WrittenRules(self.graph, self.naming, compiled.rules)
        self.rules, self.limits = [*compiled.rules, *self.written.rules], compiled.limits
        self.roles = Roles(self.rules, self.limits, compiled.opposites)
        self._traits: dict[Term, Traits] = {}
        self._by_label: dict[bool, dict[str, list[Term]]] = {}
        self._similar: dict[Term, str | None] = {}

    @cached_property
    def own_graph(self) -> Graph:
        return Graph(self.own)

    @cached_property
    def terms(self) -> frozenset[Term]:
        """All that the ontology names, in the text of its rules too."""
        rules = self.written.rules
        ends = (
            end for rule in rules for atom in (rule.head, *rule.body) if atom for end in atom[1:]
        )
        tested = (term for rule in rules if rule.compute for term in rule.compute.terms)
        return self.graph.terms.union((end for end in ends if isinstance(end, str)), tested)

    @cached_property
    def properties(self) -> dict[Term, None]:
        """The declared relations, in order. Any axiom about a relation declares it."""
        typed = (s for s, cls in self.graph.pairs(TYPE) if cls in PROPERTY_TYPES)
        atoms = (atom for rule in self.rules for atom in (rule.head, *rule.body) if atom)
        ruled = (atom.predicate.relation for atom in atoms)
        limited = (limit.role.relation for limit in self.limits)
        marked = (s for s, _ in self.graph.pairs(DOXA + "timeless"))
        # Sameness of two terms is compiled as if they might be properties, and declares neither.
        aliased = {end for pair in self.graph.pairs(SAME_AS) for end in pair}
        opposed = (end for pair in self.graph.pairs(DOXA + "opposite") for end in pair)
        every = (*typed, *(r for r in ruled if r not in aliased), *limited, *marked, *opposed)
        return dict.fromkeys(each for each in every if not is_blank(each))

    @cached_property
    def classes(self) -> dict[Term, None]:
        typed = (s for s, cls in self.graph.pairs(TYPE) if cls in CLASS_TYPES)
        atoms = (atom for rule in self.rules for atom in (rule.head, *rule.body) if atom)
        ruled = (atom.predicate.cls for atom in atoms if atom.predicate.cls)
        return dict.fromkeys(each for each in (*typed, *ruled) if not is_blank(each))

    @cached_property
    def relation_spellings(self) -> dict[str, Term]:
        return by_spelling(self.properties)

    @cached_property
    def class_spellings(self) -> dict[str, Term]:
        return by_spelling(self.classes)

    def by_label(self, of_classes: bool) -> dict[str, list[Term]]:
        """The declared relations or classes, by the `spelling_key` of each label."""
        if of_classes not in self._by_label:
            found: dict[str, dict[Term, None]] = {}
            for term in self.classes if of_classes else self.properties:
                labels = (each for kind in NAMING[:2] for each in self.graph.values(term, kind))
                for label in (each for each in labels if isinstance(each, Literal)):
                    found.setdefault(spelling_key(label.lexical), {})[term] = None
            if not of_classes:
                found |= {
                    spelling_key(text): {each: None} for each, text in _BUILT_IN_LABELS.items()
                }
            self._by_label[of_classes] = {key: list(terms) for key, terms in found.items()}
        return self._by_label[of_classes]

    def is_constraint(self, relation: Term, negated: bool) -> bool:
        denial = negated and self.graph.flag(relation, DOXA + "constraintIfDenied")
        return denial or self.graph.flag(relation, DOXA + "constraint")

    def is_deprecated(self, term: Term) -> bool:
        kinds = (OWL + "DeprecatedProperty", OWL + "DeprecatedClass")
        return self.graph.flag(term, OWL + "deprecated") or any(
            self.graph.is_a(term, kind) for kind in kinds
        )

    def similar_relation(self, relation: Term) -> str | None:
        """The declared relation that an undeclared one may be a slip, or another word, for."""
        if relation not in self._similar:
            close = get_close_matches(spelling_key(local_name(relation)), self._wordings, 1, 0.8)
            self._similar[relation] = self.naming.short(self._wordings[close[0]]) if close else None
        return self._similar[relation]

    @cached_property
    def _wordings(self) -> dict[str, Term]:
        labels = {
            spelling_key(label.lexical): relation
            for relation in self.properties
            for kind in (SKOS + "altLabel", RDFS + "label")
            for label in self.graph.values(relation, kind)
            if isinstance(label, Literal)
        }
        labels |= dict.fromkeys(map(spelling_key, ("a", "is a", "instance of")), TYPE)
        return labels | {spelling_key(local_name(each)): each for each in self.properties}

    def traits(self, relation: Term) -> Traits:
        if (traits := self._traits.get(relation)) is None:
            traits = self._traits[relation] = self._read_traits(relation)
        return traits

    def _in_all(self, datatypes: list[Term], value: Term) -> bool:
        return not datatypes or all(self.datatypes.contains(each, value) for each in datatypes)

    def _read_traits(self, relation: Term) -> Traits:
        graph, forward, backward = self.graph, Role(relation), Role(relation, True)
        implied = self.roles.above(forward)
        wholes = [role.relation for role in implied if not role.inverse]
        ranges = [
            cls
            for whole in wholes
            for cls in graph.values(whole, RDFS + "range")
            if self.datatypes.is_datatype(cls)
        ]
        levels = [
            level.lexical
            for role in implied
            for level in graph.values(role.relation, DOXA + "sensitivity")
            if isinstance(level, Literal) and level.lexical in list(Sensitivity)
        ]
        takes_literals = bool(ranges) or any(
            whole in _TEXT_PROPERTIES or graph.is_a(whole, OWL + "DatatypeProperty")
            for whole in wholes
        )
        timeless = relation in (SAME_AS, DIFFERENT_FROM) or any(
            graph.flag(role.relation, DOXA + "timeless") for role in implied
        )
        limits = self.roles.shared_limits(forward, forward)
        family, backward_family = self.roles.family(forward), self.roles.family(backward)
        simple = len(family.roles) == 1 and not (backward_family.single or timeless)
        return Traits(
            iri=relation,
            name=self.naming.short(relation),
            label=_BUILT_IN_LABELS.get(relation) or self.naming.label(relation),
            declared=relation in self.properties or relation in _TEXT_PROPERTIES,
            takes_literals=takes_literals,
            datatypes=tuple(base for cls in ranges for base in self.datatypes.bases(cls)),
            admits=partial(self._in_all, ranges),
            timeless=timeless,
            functional=bool(limits),
            successive=simple and any(not limit.merges for limit in limits),
            sensitivity=strictest(map(Sensitivity, levels)) or DEFAULT_LEVEL,
            forward=forward,
            family=family,
            backward=backward,
            backward_family=backward_family,
        )


def by_spelling(terms: Iterable[Term]) -> dict[str, Term]:
    return {spelling_key(term[len(REL) :]): term for term in terms if term.startswith(REL)}
