"""Finds the written rules of an ontology, and sets aside those that cannot be enforced."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from doxa.model.literals import from_python
from doxa.model.records import Axiom
from doxa.model.terms import Term, Triple, is_blank
from doxa.model.vocabulary import DOXA, LABEL, RDFS, SH, SWRL, TYPE
from doxa.ontology.graph import Graph, reachable
from doxa.ontology.naming import Naming
from doxa.ontology.rules import Predicate, Rule, Variable
from doxa.ontology.written_rules.bodies import UnusableError
from doxa.ontology.written_rules.shacl_rules import ShaclRule
from doxa.ontology.written_rules.swrl import SwrlRule

SWITCHED_ON = DOXA + "switchedOn"
"""Marks a rule as it is loaded. Format 1 stored rules without running them, and those lack it."""

_Place = tuple[Predicate, int]


def rules_in(triples: Sequence[Triple]) -> dict[Term, Triple]:
    """Each rule, with the triple that makes it one."""
    return {
        triple[0] if triple[1] == TYPE else triple[2]: triple
        for triple in triples
        if triple[1] == SH + "rule" or (triple[1] == TYPE and triple[2] == SWRL + "Imp")
    }


def switched_on(triples: Sequence[Triple]) -> list[Triple]:
    marks = [
        (rule, SWITCHED_ON, from_python(True)) for rule in rules_in(triples) if not _is_text(rule)
    ]
    present = set(triples) if marks else ()
    return [*triples, *(mark for mark in marks if mark not in present)]


class WrittenRules:
    """`rules` are enforced, beside those of the `axioms`. `unused` says why any is not."""

    def __init__(self, graph: Graph, naming: Naming, axioms: Sequence[Rule]) -> None:
        self.unused: dict[Term, tuple[str, str]] = {}
        """By rule: its name, and the reason."""
        compiled: dict[Term, tuple[str, list[Rule]]] = {}
        for node, triple in rules_in(graph.triples).items():
            name = _name(graph, naming, node, triple)
            says = graph.text(node, RDFS + "comment") or graph.text(node, SH + "description")
            axiom = Axiom(f"{name} says so" + f" ({says})" * bool(says), triple)
            try:
                if not (graph.flag(node, SWITCHED_ON) or _is_text(node)):
                    raise UnusableError("an earlier release stored it: upgrade() switches it on")
                if triple[1] == TYPE:
                    compiled[node] = name, SwrlRule(graph, node, axiom).compile()
                else:
                    compiled[node] = name, ShaclRule(graph, naming.prefixes, node, axiom).compile()
            except UnusableError as error:
                self.unused[node] = name, str(error)
        written = [rule for _, rules in compiled.values() for rule in rules]
        flows = _flows([*axioms, *written]) if any(rule.compute for rule in written) else {}
        self.rules: list[Rule] = []
        for node, (name, rules) in compiled.items():
            if any(_feeds_itself(rule, flows) for rule in rules):
                self.unused[node] = (
                    name,
                    "it works out a value from its own results, so it might not end",
                )
            else:
                self.rules += rules


def _is_text(node: Term) -> bool:
    return node.startswith('"')


def _name(graph: Graph, naming: Naming, node: Term, triple: Triple) -> str:
    if label := graph.text(node, LABEL) or graph.text(node, SH + "name"):
        return f"the rule {label!r}"
    if not is_blank(node):
        return f"the rule {naming.describe(node)}"
    if triple[1] == TYPE or is_blank(triple[0]):
        return "an unnamed rule"
    return f"a rule of {naming.short(triple[0])}"


def _flows(rules: Sequence[Rule]) -> dict[_Place, list[_Place]]:
    """From each end of a predicate, the ends that its terms reach, as they are or worked on."""
    flows: dict[_Place, list[_Place]] = {}
    for rule in rules:
        for target, sources in _sources(rule):
            for source in sources:
                flows.setdefault(source, []).append(target)
    return flows


def _sources(rule: Rule) -> Iterator[tuple[_Place, list[_Place]]]:
    for place, end in enumerate(rule.head[1:]) if rule.head else ():
        if rule.head and isinstance(end, int):
            variables: set[Variable] = rule.compute.sources(end) if rule.compute else {end}
            ends = ((atom, at) for atom in rule.body for at in (0, 1) if atom[1 + at] in variables)
            yield (rule.head.predicate, place), [(atom.predicate, at) for atom, at in ends]


def _feeds_itself(rule: Rule, flows: dict[_Place, list[_Place]]) -> bool:
    """The test is weak acyclicity (Fagin, Kolaitis, Miller and Popa, 2005)."""
    return any(
        not set(sources).isdisjoint(reachable([target], lambda place: flows.get(place, ())))
        for target, sources in _sources(rule)
        if rule.head and rule.compute and rule.head[1 + target[1]] in rule.compute.outputs
    )
