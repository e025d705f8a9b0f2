"""The body of a written rule: patterns to match, and then conditions to work out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple

from doxa.model.records import Axiom
from doxa.model.terms import Literal, Term, local_name
from doxa.model.vocabulary import NOTHING, OWL, RDFS, THING, TYPE
from doxa.ontology.rules import Atom, Binding, Namer, Rule, Variable, link, member

End = Variable | Term

_MOST_ALTERNATIVES = 64
_OF_TERMS = {
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in ("equivalentClass", "equivalentProperty", "inverseOf")),
}


class UnusableError(Exception):
    """Says why a rule is not enforced."""


class Condition(NamedTuple):
    """A test, or with an `output` the working out of a value."""

    evaluate: Callable[[Mapping[str, Term]], Term | None]
    """Gives None for an error, and for a test that fails."""
    inputs: Mapping[str, End]
    output: End | None = None

    @property
    def variables(self) -> set[Variable]:
        return {end for end in self.inputs.values() if isinstance(end, int)}


class Body(NamedTuple):
    atoms: tuple[Atom, ...] = ()
    conditions: tuple[Condition, ...] = ()

    @property
    def matched(self) -> set[Variable]:
        return {end for atom in self.atoms for end in atom[1:] if isinstance(end, int)}

    @property
    def variables(self) -> set[Variable]:
        outputs = (each.output for each in self.conditions)
        return self.matched | {output for output in outputs if isinstance(output, int)}


class Variables:
    """Those of one rule, by name. Some may be fixed to a term."""

    def __init__(self, **fixed: Term) -> None:
        self._ends: dict[str, End] = dict(fixed)
        self._numbers = count()

    def __call__(self, name: str) -> End:
        if name not in self._ends:
            self._ends[name] = self.fresh()
        return self._ends[name]

    def fresh(self) -> Variable:
        return next(self._numbers)

    def name(self, variable: Variable) -> str:
        return next(
            (f"?{local_name(n)}" for n, end in self._ends.items() if end == variable), "a node"
        )


def pattern(subject: End, relation: End, value: End) -> Atom:
    if not isinstance(relation, str) or isinstance(relation, Literal):
        raise UnusableError("a relation must be named, and cannot be a variable or text")
    if relation in _OF_TERMS:
        raise UnusableError("rules read and give facts, and the ontology's own statements are none")
    if relation != TYPE:
        return link(relation, subject, value)
    if not isinstance(value, str) or isinstance(value, Literal):
        raise UnusableError("a class must be named, and cannot be a variable or text")
    return member(subject, value)


def all_of(parts: Iterable[list[Body]]) -> list[Body]:
    """Each part is a list of alternatives, and so is the result."""
    whole = [Body()]
    for part in parts:
        whole = [Body(a[0] + b[0], a[1] + b[1]) for a, b in product(whole, part)]
        if len(whole) > _MOST_ALTERNATIVES:
            raise UnusableError(f"it has over {_MOST_ALTERNATIVES} alternatives")
    return whole


@dataclass(frozen=True, eq=False)
class Computation:
    """The conditions of a rule, which are worked out once its patterns have matched."""

    conditions: tuple[Condition, ...]
    matched: frozenset[Variable]
    outputs: tuple[Variable, ...]
    """The variables of the head that no pattern binds."""

    def __call__(self, bound: Binding, first_name: Namer) -> Binding | None:
        known = {variable: bound[variable] for variable in self.matched}
        for evaluate, inputs, output in self.conditions:
            terms = {name: e if isinstance(e, str) else known.get(e) for name, e in inputs.items()}
            result = evaluate({name: first_name(term) for name, term in terms.items() if term})
            if isinstance(output, int) and output not in known:
                known |= {output: result} if result else {}
                continue
            wanted = known[output] if isinstance(output, int) else output
            if result is None or (wanted is not None and result != first_name(wanted)):
                return None
        for output in self.outputs:
            # A search may come with the head's value, and asks whether that is the one.
            if output not in known or bound.get(output, known[output]) != known[output]:
                return None
        return known

    @property
    def terms(self) -> set[Term]:
        return {e for each in self.conditions for e in each.inputs.values() if isinstance(e, str)}

    def sources(self, output: Variable) -> set[Variable]:
        """The variables that a value is worked out from."""
        found = {output}
        for condition in reversed(self.conditions):
            if condition.output in found and condition.output not in self.matched:
                found |= condition.variables
        return found & self.matched


def rule_of(head: Atom | None, body: Body, axiom: Axiom, variables: Variables) -> list[Rule]:
    """None, if the rule can say nothing."""
    if head is not None and head.predicate.cls == NOTHING:
        head = None
    ends = [end for end in (head[1:] if head else ()) if isinstance(end, int)]
    if unbound := [end for end in ends if end not in body.variables]:
        raise UnusableError(f"nothing gives {variables.name(unbound[0])} a value")
    if head is not None and (head.predicate.cls == THING or isinstance(head.subject, Literal)):
        return []
    atoms = tuple(dict.fromkeys(body.atoms))
    if not body.conditions:
        return [Rule(head, atoms, axiom)]
    outputs = tuple(dict.fromkeys(end for end in ends if end not in body.matched))
    compute = Computation(body.conditions, frozenset(body.matched), outputs)
    if atoms:
        return [Rule(head, atoms, axiom, compute=compute)]
    if (bound := compute({}, lambda term: term)) is None:
        return []
    if head is not None:
        head = Atom(head.predicate, *(e if isinstance(e, str) else bound[e] for e in head[1:]))
    return [Rule(head, (), axiom)]
