"""Dates in a rule's expressions, read as doxa reads them: at any grain, and by default in UTC.

rdflib orders two dates of different datatypes by those, and cannot add every kind of duration.
"""

from __future__ import annotations

import operator
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import rdflib
from rdflib.plugins.sparql import operators
from rdflib.plugins.sparql.parserutils import CompValue, Expr
from rdflib.plugins.sparql.sparql import FrozenBindings, SPARQLError
from rdflib.xsd_datetime import Duration

from doxa.model.literals import DATE, DATES, coarser_dates, literal, to_python
from doxa.model.terms import Literal

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ORDERS |= {"=": operator.eq, "!=": operator.ne}
_PARTS = {"Builtin_YEAR": slice(4), "Builtin_MONTH": slice(5, 7), "Builtin_DAY": slice(8, 10)}


def minding_dates(node: CompValue) -> Expr | None:
    """The expression to take a node's place, if it may be given dates."""
    parts = dict(node)
    if node.name == "RelationalExpression" and parts.get("op") in _ORDERS:
        return Expr(node.name, _compare, **parts)
    if node.name == "AdditiveExpression" and parts.get("other"):
        return Expr(node.name, _add, **parts)
    return Expr(node.name, _part, **parts) if node.name in _PARTS else None


def _compare(node: Expr, context: FrozenBindings) -> rdflib.Literal:
    sides = node.expr, node.other
    spans: list[Any] = [getattr(side, "value", None) for side in sides]
    if all(isinstance(span, timedelta) for span in spans):
        return rdflib.Literal(_ORDERS[node.op](*spans))
    one, other = map(_as_date, sides)
    if one is None or other is None:
        return operators.RelationalExpression(node, context)
    if one in coarser_dates(other) or other in coarser_dates(one):
        raise SPARQLError("one date lies within the other, so their order is not known")
    return rdflib.Literal(_ORDERS[node.op](one, other))


def _add(node: Expr, context: FrozenBindings) -> rdflib.Literal:
    if (start := _as_date(node.expr)) is None:
        return operators.AdditiveExpression(node, context)
    result: object = to_python(start)
    for sign, term in zip(node.op, node.other, strict=True):
        if not isinstance(result, date):
            raise SPARQLError("only a day or an instant can be reckoned from")
        if isinstance(span := term.value, timedelta | Duration):
            result = result + span if sign == "+" else result - span
        elif sign == "-" and (earlier := _as_date(term)):
            result = _instant(result) - _instant(to_python(earlier))
        else:
            raise SPARQLError("a date takes a duration, or is taken from another")
    return rdflib.Literal(result)


def _part(node: Expr, context: FrozenBindings) -> rdflib.Literal:
    """As it is written, whatever its zone."""
    term, place = _as_date(node.arg), _PARTS[node.name]
    if term is None or len(term) < len(DATE) + place.stop:
        raise SPARQLError("it is not a date, or not so exact")
    return rdflib.Literal(int(term.lexical.strip()[place]))


def _instant(when: object) -> datetime:
    if not isinstance(when, date):
        raise SPARQLError("only a day or an instant can be reckoned from")
    return when if isinstance(when, datetime) else datetime.combine(when, time(), UTC)


def _as_date(node: object) -> Literal | None:
    if isinstance(node, rdflib.Literal) and str(node.datatype) in DATES:
        term = literal(str(node), str(node.datatype))
        return term if term.startswith(DATE) else None
    return None
