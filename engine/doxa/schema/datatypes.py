"""Whether a value lies in a datatype. Like equality, this goes by value, not by spelling."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from doxa.model import literals
from doxa.model.literals import number_of
from doxa.model.terms import Literal, Term
from doxa.model.vocabulary import OWL, RDF, RDFS, XSD
from doxa.schema.graph import Graph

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

    def is_datatype(self, term: Term, seen: frozenset[Term] = frozenset()) -> bool:
        if term.startswith(XSD) or term in _BUILT_IN:
            return True
        if term in seen:
            return False
        graph = self._graph
        return (
            graph.is_a(term, RDFS + "Datatype")
            or graph.is_a(term, OWL + "DataRange")
            or any(
                graph.values(term, OWL + name) for name in ("onDatatype", "datatypeComplementOf")
            )
            or any(isinstance(member, Literal) for member in self._listed(term, "oneOf"))
            or any(self.is_datatype(part, seen | {term}) for part in self._listed(term, "unionOf"))
        )

    def bases(self, datatype: Term, seen: frozenset[Term] = frozenset()) -> list[Term]:
        """The XML Schema datatypes that bare text in this range may be read as."""
        if datatype.startswith(XSD):
            return [datatype]
        if datatype in (OWL + "real", OWL + "rational"):
            return [XSD + "decimal"]
        if datatype in seen:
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
        if datatype in seen:
            return True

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
            return value.startswith(literals.DATE) and compare(str(value), str(bound))
    if facet == "pattern" and isinstance(bound, Literal) and is_pattern(bound.lexical):
        return re.fullmatch(bound.lexical, value.lexical) is not None
    return True


def is_pattern(text: str) -> bool:
    """Whether Python can run this XML Schema pattern. Others are listed as not enforced."""
    try:
        re.compile(text)
    except re.error:
        return False
    return True
