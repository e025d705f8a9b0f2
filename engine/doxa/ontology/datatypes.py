"""Whether a value lies in a datatype. Like equality, this goes by value, not by spelling."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import cached_property

from doxa.model import literals
from doxa.model.literals import number_of
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import OWL, RDF, RDFS, XSD
from doxa.ontology.graph import Graph, reachable

_BUILT_IN = {
    RDFS + "Literal",
    RDF + "PlainLiteral",
    RDF + "langString",
    RDF + "XMLLiteral",
    RDF + "HTML",
    RDF + "JSON",
    OWL + "real",
    OWL + "rational",
}
_DEEPEST = 50
_Comparisons = dict[str, Callable[..., bool]]
_ORDER: _Comparisons = {
    "minInclusive": operator.ge,
    "maxInclusive": operator.le,
    "minExclusive": operator.gt,
    "maxExclusive": operator.lt,
}
_LENGTH: _Comparisons = {"length": operator.eq, "minLength": operator.ge, "maxLength": operator.le}
# A coarser date is the same answer at another grain, so only a finer one is out of range.
_FINEST_DATE = {XSD + "gYear": 4, XSD + "gYearMonth": 7, XSD + "date": 10}


class Datatypes:
    """The built-in datatypes, and those that an ontology makes from them."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def is_datatype(self, term: Term) -> bool:
        return term.startswith(XSD) or term in _BUILT_IN or term in self._defined

    @cached_property
    def _defined(self) -> set[Term]:
        """Those that are declared, and those that are made of datatypes or of literals."""
        graph = self._graph
        wholes: dict[Term, list[Term]] = {}
        for name in ("unionOf", "intersectionOf", "oneOf"):
            for whole, head in graph.pairs(OWL + name):
                for part in graph.members(head):
                    if (name == "oneOf") == isinstance(part, Literal):
                        wholes.setdefault(part, []).append(whole)
        for whole, part in graph.pairs(OWL + "equivalentClass"):
            if not isinstance(part, Literal):
                wholes.setdefault(part, []).append(whole)
        known = [
            *(p for p in wholes if isinstance(p, Literal) or p.startswith(XSD) or p in _BUILT_IN),
            *graph.instances(RDFS + "Datatype"),
            *graph.instances(OWL + "DataRange"),
            *(
                s
                for name in ("onDatatype", "datatypeComplementOf")
                for s, _ in graph.pairs(OWL + name)
            ),
        ]
        found = reachable(known, lambda part: wholes.get(part, ()))
        return {term for term in found if not isinstance(term, Literal)}

    def bases(self, datatype: Term, seen: frozenset[Term] = frozenset()) -> list[Term]:
        """The XML Schema datatypes that bare text in this range may be read as."""
        if datatype.startswith(XSD):
            return [datatype]
        if datatype in (OWL + "real", OWL + "rational"):
            return [XSD + "decimal"]
        if datatype in seen or len(seen) > _DEEPEST:
            return []
        parts = [
            *self._graph.values(datatype, OWL + "onDatatype"),
            *self._graph.values(datatype, OWL + "equivalentClass"),
            *self._listed(datatype, "unionOf"),
            *self._listed(datatype, "intersectionOf"),
            *(
                each.datatype
                for each in self._listed(datatype, "oneOf")
                if isinstance(each, Literal)
            ),
        ]
        return [base for part in parts for base in self.bases(part, seen | {datatype})]

    def contains(self, datatype: Term, value: Term, seen: frozenset[Term] = frozenset()) -> bool:
        if not isinstance(value, Literal):
            return False
        if datatype.startswith(XSD) or datatype in _BUILT_IN:
            return _in_built_in(datatype, value)
        if datatype in seen or len(seen) > _DEEPEST:
            return True
        if value.datatype == datatype:
            value = literals.read_as(value.lexical, self.bases(datatype))

        def within(part: Term) -> bool:
            return self.contains(part, value, seen | {datatype})

        graph = self._graph
        union, options = self._listed(datatype, "unionOf"), self._listed(datatype, "oneOf")
        return (
            all(map(within, graph.values(datatype, OWL + "onDatatype")))
            and all(map(within, graph.values(datatype, OWL + "equivalentClass")))
            and all(map(within, self._listed(datatype, "intersectionOf")))
            and not any(map(within, graph.values(datatype, OWL + "datatypeComplementOf")))
            and (not union or any(map(within, union)))
            and (not options or value in options)
            and all(
                _meets(facet.removeprefix(XSD), bounds[0], value)
                for restriction in self._listed(datatype, "withRestrictions")
                for facet, bounds in graph.about(restriction).items()
            )
        )

    def _listed(self, term: Term, name: str) -> list[Term]:
        return self._graph.members(self._graph.value(term, OWL + name))


def _in_built_in(datatype: Term, value: Literal) -> bool:
    if datatype == RDFS + "Literal":
        return True
    if datatype in literals.STRING_FORMS:
        form = literals.STRING_FORMS[datatype]
        return value.startswith(literals.TEXT) and form.fullmatch(value.lexical) is not None
    if datatype == RDF + "PlainLiteral":
        return value.startswith((literals.TEXT, literals.TAGGED))
    if datatype == RDF + "langString":
        return value.startswith(literals.TAGGED)
    if datatype in literals.FLOATS:
        return value.startswith(literals.NUMBER)
    if datatype in (XSD + "decimal", OWL + "real", OWL + "rational", *literals.INTEGER_BOUNDS):
        number = number_of(value)
        if number is None or not number.is_finite():
            return False
        bounds = literals.INTEGER_BOUNDS.get(datatype)
        return bounds is None or (
            number == number.to_integral() and bounds[0] <= number <= bounds[1]
        )
    if datatype in literals.DATES and value.startswith(literals.DATE):
        return len(value) - len(literals.DATE) <= _FINEST_DATE.get(datatype, len(value))
    if datatype in literals.DATES:
        return value.datatype in literals.DATES and not value.startswith(literals.ILL_FORMED)
    return value.datatype == datatype and not value.startswith(literals.ILL_FORMED)


def _meets(facet: str, bound: Term, value: Literal) -> bool:
    limit = number_of(bound)
    if facet in _LENGTH and limit is not None:
        return _LENGTH[facet](len(value.lexical), limit)
    if facet in _ORDER:
        compare, number = _ORDER[facet], number_of(value)
        if limit is not None:
            return number is not None and compare(number, limit)
        if bound.startswith(literals.DATE):
            # A year and a day within it are in no order, so neither is out of the other's bounds.
            nested = value != bound and (value.startswith(bound) or bound.startswith(value))
            return value.startswith(literals.DATE) and (nested or compare(str(value), str(bound)))
    if facet == "pattern" and isinstance(bound, Literal) and is_pattern(bound.lexical):
        return re.fullmatch(bound.lexical, value.lexical) is not None
    return True


def is_pattern(text: str) -> bool:
    """Whether Python can run this XML Schema pattern."""
    if re.search(r"-\[[^\]]*\]\]|\[\[", text):  # Python would misread the subtraction of classes
        return False
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


def is_enforced(facet: Term, bound: Term) -> bool:
    name = facet.removeprefix(XSD)
    if name == "pattern":
        return isinstance(bound, Literal) and is_pattern(bound.lexical)
    is_number = number_of(bound) is not None
    if name in _ORDER:
        return is_number or bound.startswith(literals.DATE)
    return name in _LENGTH and is_number
