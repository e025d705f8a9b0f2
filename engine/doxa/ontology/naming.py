"""Between IRIs and the short names and words that people use for them."""

from __future__ import annotations

import re
from collections.abc import Mapping

from doxa.model.terms import Literal, Term, is_blank, local_name, name_key
from doxa.model.vocabulary import LABEL, OWL, PREFIXES, REL, SKOS
from doxa.ontology.graph import Graph

_SEPARATORS = re.compile(r"[\s_-]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_CURIE = re.compile(r"([A-Za-z][\w.-]*|):(?!//)(\S*)")
_DEEPEST_DESCRIPTION = 6
_COUNTS = {
    "maxCardinality": "at most",
    "maxQualifiedCardinality": "at most",
    "cardinality": "exactly",
    "qualifiedCardinality": "exactly",
    "minCardinality": "at least",
    "minQualifiedCardinality": "at least",
}
PATH = "_:path"
"""Starts the relation that stands for a repeated path in a written rule."""


def spelling_key(name: str) -> str:
    """What `livesIn`, `lives_in` and `lives in` have in common."""
    return _SEPARATORS.sub("", name_key(name))


def camel_case(name: str) -> str:
    first, *rest = [word for word in _SEPARATORS.split(name) if word]
    if first.isupper():
        first, rest = first.lower(), [word.lower() for word in rest]
    return first[0].lower() + first[1:] + "".join(word[0].upper() + word[1:] for word in rest)


def words_of(iri: str) -> str:
    return _SEPARATORS.sub(" ", _HUMP.sub(" ", local_name(iri))).lower()


class Naming:
    def __init__(self, graph: Graph, prefixes: Mapping[str, str]) -> None:
        self._graph = graph
        self.prefixes = dict(prefixes)
        self._by_length = sorted(
            self.prefixes.items(), key=lambda item: (-len(item[1]), not item[0])
        )

    def expand(self, curie: str) -> Term | None:
        found = _CURIE.fullmatch(curie)
        return self.prefixes[found[1]] + found[2] if found and found[1] in self.prefixes else None

    def short(self, iri: Term) -> str:
        """A bare name for `rel:`, else a CURIE, else the IRI."""
        if iri.startswith(REL):
            return iri[len(REL) :]
        for prefix, namespace in self._by_length:
            if (
                prefix
                and iri.startswith(namespace)
                and re.fullmatch(r"[\w.-]+", iri[len(namespace) :])
            ):
                return f"{prefix}:{iri[len(namespace) :]}"
        return iri

    def label(self, relation: Term) -> str:
        """The words that stand between a subject and a value."""
        if relation.startswith(PATH):
            return "leads, by the rule's path, to"
        for inverse in (
            self._graph.values(relation, OWL + "inverseOf") if is_blank(relation) else ()
        ):
            return f"is the inverse of {self.short(inverse)} to"
        return (
            self._graph.text(relation, LABEL)
            or self._graph.text(relation, SKOS + "prefLabel")
            or words_of(relation)
        )

    def describe(self, term: Term, depth: int = 0) -> str:
        """A class, property or datatype in words, even if it has no name."""
        if isinstance(term, Literal):
            return repr(term.lexical)
        if not is_blank(term):
            return self.short(term)
        if depth > _DEEPEST_DESCRIPTION:
            return "…"

        def part(name: str) -> str | None:
            value = self._graph.value(term, OWL + name)
            return None if value is None else self.describe(value, depth + 1)

        for name, joint in (("intersectionOf", " and "), ("unionOf", " or "), ("oneOf", ", ")):
            if members := self._graph.members(self._graph.value(term, OWL + name)):
                listed = joint.join(self.describe(member, depth + 1) for member in members)
                return f"(one of {listed})" if name == "oneOf" else f"({listed})"
        prop = part("onProperty")
        for name, phrase in (
            ("complementOf", "not"),
            ("datatypeComplementOf", "not"),
            ("inverseOf", "the inverse of"),
            ("onDatatype", "a restricted"),
            ("someValuesFrom", f"thing whose {prop} includes some"),
            ("allValuesFrom", f"thing whose {prop} is only"),
            ("hasValue", f"thing whose {prop} includes"),
        ):
            if (filler := part(name)) is not None:
                return f"({phrase} {filler})"
        for name, phrase in _COUNTS.items():
            if isinstance(count := self._graph.value(term, OWL + name), Literal):
                kind = part("onClass") or part("onDataRange")
                return (
                    f"(thing with {phrase} {count.lexical} {prop}{f' of type {kind}' * bool(kind)})"
                )
        return "(an unnamed class)"


def merge_prefixes(loaded: list[Mapping[str, str]]) -> dict[str, str]:
    """Later files win, except over the prefixes that doxa's own answers use."""
    merged = dict(PREFIXES)
    for prefixes in loaded:
        merged.update(prefixes)
    return merged | {name: PREFIXES[name] for name in _RESERVED}


_RESERVED = ("doxa", "rel", "graph", "rdf", "rdfs", "owl", "xsd")
