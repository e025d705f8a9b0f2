"""SPARQL expressions, worked out by rdflib over doxa's terms."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import Any

import rdflib
from pyparsing import ParseBaseException
from rdflib.plugins.sparql import operators
from rdflib.plugins.sparql.algebra import translateQuery, traverse
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue, value
from rdflib.plugins.sparql.sparql import FrozenBindings, QueryContext, SPARQLError

from doxa.model.errors import InputError
from doxa.model.literals import ILL_FORMED, TRUTH
from doxa.model.rdf import from_rdflib, to_rdflib
from doxa.model.terms import Term
from doxa.model.vocabulary import XSD
from doxa.ontology.written_rules.bodies import Condition, End, UnusableError
from doxa.ontology.written_rules.dates import minding_dates

# rdflib's parser, and each expression while it is worked out, keep state in themselves.
_in_rdflib = threading.RLock()
_UNSTEADY = "gives another value each time"
_REFUSED = {
    "Builtin_NOTEXISTS": "NOT EXISTS draws a conclusion from what is not known",
    "Builtin_EXISTS": "EXISTS is not supported: write its pattern in the WHERE clause",
    "Builtin_NOW": "NOW() changes, and a rule is of one instant: use the facts' own time",
    **{f"Builtin_{name}": f"{name}() {_UNSTEADY}" for name in ("RAND", "UUID", "STRUUID", "BNODE")},
}
_CASTS = {XSD + each for each in "string boolean integer decimal float double dateTime".split()}
# On values of the wrong kind, rdflib's functions fail in Python's ways as well as in SPARQL's.
_FAILURES = (SPARQLError, InputError, ArithmeticError, AttributeError, TypeError, ValueError)


def algebra_of(query: str, prefixes: Mapping[str, str]) -> CompValue:
    try:
        with _in_rdflib:
            algebra: CompValue = translateQuery(parseQuery(query), initNs=prefixes).algebra
    except ParseBaseException as error:
        where = f"line {error.lineno}, column {error.col}"
        raise UnusableError(f"its query is not valid SPARQL, at {where}") from error
    except Exception as error:  # rdflib raises a bare one for an unknown prefix
        raise UnusableError(f"its query cannot be read: {error}"[:300]) from error
    return algebra


def term_of(node: object) -> Term:
    try:
        term = from_rdflib(node)
    except InputError as error:
        raise UnusableError(str(error)) from error
    assert term is not None
    return term


def condition(expression: Any, end_of: Callable[[str], End], output: End | None) -> Condition:
    """`end_of` gives what each variable of the expression stands for."""
    inputs: dict[str, End] = {}

    def visit(node: Any) -> Any:
        if isinstance(node, rdflib.Variable):
            inputs[str(node)] = end_of(str(node))
        elif isinstance(node, CompValue):
            return minding_dates(node)
        elif isinstance(node, rdflib.URIRef) and not str(node).startswith(XSD):
            # As an input, it is read by the same name as the entity's others.
            inputs[name := f"iri {len(inputs)}"] = term_of(node)
            return rdflib.Variable(name)
        return None

    expression = traverse(expression, _require_steady, visit)
    context = QueryContext()

    def evaluate(terms: Mapping[str, Term]) -> Term | None:
        bound = {rdflib.Variable(name): to_rdflib(term) for name, term in terms.items()}
        try:
            with _in_rdflib:
                result = value(FrozenBindings(context, bound), expression)
            if output is None:
                return TRUTH if operators.EBV(result) else None
            term = from_rdflib(result)
        except _FAILURES:
            return None
        return None if term is None or term.startswith(ILL_FORMED) else term

    return Condition(evaluate, inputs, output)


def _require_steady(node: object) -> None:
    if isinstance(node, CompValue):
        if node.name in _REFUSED:
            raise UnusableError(_REFUSED[node.name])
        if node.name == "Function" and str(node.iri) not in _CASTS:
            raise UnusableError(f"the function <{node.iri}> is not known")
