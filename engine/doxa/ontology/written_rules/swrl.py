"""SWRL rules, in the RDF that Protégé saves. Each built-in is worked out as SPARQL."""

from __future__ import annotations

from collections.abc import Iterator

from doxa.model.literals import TRUTH
from doxa.model.records import Axiom
from doxa.model.terms import Term, local_name
from doxa.model.vocabulary import DIFFERENT_FROM, NIL, SAME_AS, SWRL, TYPE, XSD
from doxa.ontology.graph import Graph
from doxa.ontology.rules import Atom, Rule
from doxa.ontology.written_rules.bodies import (
    Body,
    Condition,
    End,
    UnusableError,
    Variables,
    pattern,
    rule_of,
)

_BUILT_INS = "http://www.w3.org/2003/11/swrlb#"
_ENABLED = "http://swrl.stanford.edu/ontologies/3.3/swrla.owl#isRuleEnabled"
_IDENTITIES = {"SameIndividualAtom": SAME_AS, "DifferentIndividualsAtom": DIFFERENT_FROM}
_TESTS = {
    SAME_AS: "{} = {}",
    DIFFERENT_FROM: "{} != {}",
    "equal": "{} = {}",
    "notEqual": "{} != {}",
    "lessThan": "{} < {}",
    "lessThanOrEqual": "{} <= {}",
    "greaterThan": "{} > {}",
    "greaterThanOrEqual": "{} >= {}",
    "stringEqualIgnoreCase": "LCASE({}) = LCASE({})",
    "contains": "CONTAINS({}, {})",
    "containsIgnoreCase": "CONTAINS(LCASE({}), LCASE({}))",
    "startsWith": "STRSTARTS({}, {})",
    "endsWith": "STRENDS({}, {})",
    "matches": "REGEX({}, {})",
}
_DATE_SUMS = [
    f"{kind}Duration{{}}{date}"
    for kind in ("YearMonth", "DayTime")
    for date in ("Date", "DateTime")
]
# In these, the first argument is the result of the others. `*` stands for any number of them.
_FUNCTIONS = {
    "add": "* + ",
    "multiply": "* * ",
    "subtract": "{} - {}",
    "divide": "{} / {}",
    "integerDivide": "xsd:integer(IF({0} / {1} < 0, CEIL({0} / {1}), FLOOR({0} / {1})))",
    "mod": "{0} - {1} * xsd:integer(IF({0} / {1} < 0, CEIL({0} / {1}), FLOOR({0} / {1})))",
    "unaryMinus": "-{}",
    "unaryPlus": "+{}",
    "abs": "ABS({})",
    "ceiling": "CEIL({})",
    "floor": "FLOOR({})",
    "round": "ROUND({})",
    "booleanNot": "!{}",
    "stringLength": "STRLEN({})",
    "upperCase": "UCASE({})",
    "lowerCase": "LCASE({})",
    "normalizeSpace": r'REPLACE(REPLACE({}, "^\\s+|\\s+$", ""), "\\s+", " ")',
    "substringBefore": "STRBEFORE({}, {})",
    "substringAfter": "STRAFTER({}, {})",
    "replace": "REPLACE({}, {}, {})",
    "subtractDates": "{} - {}",
    "subtractDateTimesYieldingDayTimeDuration": "{} - {}",
    **{f"add{each.format('To')}": "{} + {}" for each in _DATE_SUMS},
    **{f"subtract{each.format('From')}": "{} - {}" for each in _DATE_SUMS},
}
# In these, the arguments after the first are its parts, and the last is its zone.
_PARTS = {
    "date": ["YEAR", "MONTH", "DAY"],
    "dateTime": ["YEAR", "MONTH", "DAY", "HOURS", "MINUTES", "SECONDS"],
}


class SwrlRule:
    def __init__(self, graph: Graph, node: Term, axiom: Axiom) -> None:
        self._graph, self._node, self._axiom = graph, node, axiom
        self._variables = Variables()

    def compile(self) -> list[Rule]:
        if TRUTH + "false" in self._graph.values(self._node, _ENABLED):
            return []
        atoms, conditions = list[Atom](), list[Condition]()
        for node in self._list(self._node, "body"):
            if self._kind(node) == "BuiltinAtom":
                name = self._part(node, "builtin").removeprefix(_BUILT_INS)
                conditions += _built_in(name, list(map(self._end, self._list(node, "arguments"))))
            elif (atom := self._atom(node)).predicate.relation in _IDENTITIES.values():
                conditions += _built_in(atom.predicate.relation, list(atom[1:]))
            else:
                atoms.append(atom)
        body = self._in_order(Body(tuple(atoms)), conditions)
        heads: list[Atom | None] = [self._atom(node) for node in self._list(self._node, "head")]
        rules = (rule_of(head, body, self._axiom, self._variables) for head in heads or [None])
        return [rule for each in rules for rule in each]

    def _in_order(self, body: Body, waiting: list[Condition]) -> Body:
        """SWRL's atoms have no order, so each built-in waits for its inputs."""
        while waiting:
            ready = [each for each in waiting if each.variables <= body.variables]
            if not ready:
                name = self._variables.name(min(waiting[0].variables - body.variables))
                raise UnusableError(f"nothing gives {name} a value")
            body = body._replace(conditions=(*body.conditions, *ready))
            waiting = [each for each in waiting if each not in ready]
        return body

    def _atom(self, node: Term) -> Atom:
        kind = self._kind(node)
        if kind == "ClassAtom":
            subject = self._end(self._part(node, "argument1"))
            return pattern(subject, TYPE, self._part(node, "classPredicate"))
        if kind not in (*_IDENTITIES, "IndividualPropertyAtom", "DatavaluedPropertyAtom"):
            raise UnusableError(f"swrl:{kind} is not supported there")
        subject, value = (self._end(self._part(node, f"argument{number}")) for number in (1, 2))
        return pattern(
            subject, _IDENTITIES.get(kind) or self._part(node, "propertyPredicate"), value
        )

    def _kind(self, node: Term) -> str:
        kinds = (each for each in self._graph.values(node, TYPE) if each.startswith(SWRL))
        return next(kinds, SWRL + "Atom").removeprefix(SWRL)

    def _end(self, term: Term) -> End:
        if self._graph.is_a(term, SWRL + "Variable"):
            return self._variables(term)
        return term

    def _part(self, node: Term, name: str) -> Term:
        if (value := self._graph.value(node, SWRL + name)) is None:
            raise UnusableError(f"it lacks a swrl:{name}")
        return value

    def _list(self, node: Term, name: str) -> list[Term]:
        members = self._graph.members(head := self._part(node, name))
        if not members and head != NIL:
            raise UnusableError(f"the list of its swrl:{name} is broken")
        return members


def _built_in(name: str, arguments: list[End]) -> Iterator[Condition]:
    if name in _TESTS:
        yield _condition(name, _TESTS[name], arguments, None)
    elif name in _PARTS and len(arguments) > len(_PARTS[name]):
        for function, output in zip(_PARTS[name], arguments[1:], strict=False):
            yield _condition(name, function + "({})", arguments[:1], output)
    elif len(arguments) > 1:
        yield _condition(name, _function(name, len(arguments) - 1), arguments[1:], arguments[0])
    else:
        raise UnusableError(f"the built-in {local_name(name)} has too few arguments")


def _function(name: str, count: int) -> str:
    places = ["{}"] * count
    if name == "stringConcat":
        return f"CONCAT({', '.join(['STR({})'] * count)})"
    if name == "substring" and count in (2, 3):
        return f"SUBSTR({', '.join(places)})"
    if name not in _FUNCTIONS:
        raise UnusableError(f"the built-in {local_name(name)} is not supported")
    form = _FUNCTIONS[name]
    return form[1:].join(places) if form.startswith("*") else form


def _condition(name: str, form: str, arguments: list[End], output: End | None) -> Condition:
    from doxa.ontology.written_rules.expressions import algebra_of, condition

    ends = {f"a{number}": end for number, end in enumerate(arguments)}
    if len(ends) != (form.count("{}") or 2):
        raise UnusableError(f"the built-in {name} cannot have that many arguments")
    text = form.format(*(f"?{each}" for each in ends))
    algebra = algebra_of(f"ASK {{ BIND({text} AS ?result) }}", {"xsd": XSD})
    return condition(algebra.p.p.expr, ends.__getitem__, output)
