"""Enforces the SHACL shapes that a tenant has loaded, on what is believed and entailed.

Facts arrive one at a time, so a property that is required and still missing is not refused: it
is reported as incomplete. Nor is a write refused for a fault that was there before it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from doxa.model.literals import literal
from doxa.model.rdf import from_rdflib, to_rdflib
from doxa.model.reports import ShapeError, Violation
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.model.time import Instant
from doxa.model.vocabulary import ENTITY, LABEL, SH, TYPE
from doxa.ontology.rules import Kind, Role, predicate_of
from doxa.ontology.schema import Schema
from doxa.ontology.shape_reach import query_prefixes, reads_periods, steps_inward
from doxa.reasoning.listing import matching
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.world import World
from doxa.records.periods import periods_matching
from doxa.tenant.writer import Writer

if TYPE_CHECKING:
    from pyshacl.shape import Shape

    from doxa.ontology.shacl import Finding

# How pyshacl's own messages spell a value, alone or as a member of a list.
_LITERAL = re.compile(r"""'?Literal\(("[^"]*")(?:, \w+=[^)]*)*\)'?""")
_IRI = re.compile(r"<([a-z]+:[^<>\s]+)>")
_MOST_UPSTREAM = 200
# Up to this many, asking about each class costs less than finding all of a node's.
_FEW_CLASSES = 8
_HIDDEN = "it breaks the shape together with facts above your clearance"


class _Targets(NamedTuple):
    shape: Shape
    nodes: set[Term]
    patterns: list[tuple[Term, Term | None, bool]]
    """Each is a relation, a value, and whether the focus stands as the value instead."""


@lru_cache(maxsize=32)
def targeted_shapes(schema: Schema) -> list[_Targets]:
    if not any(relation.startswith(SH) for _, relation, _ in schema.own):
        return []
    from doxa.ontology.shacl import parse_shapes, require_usable

    found = []
    for shape in parse_shapes(schema.own, query_prefixes(schema)).values():
        require_usable(shape)
        nodes, classes, implicit, objects_of, subjects_of = map(list, shape.target())  # type: ignore[no-untyped-call]
        patterns: list[tuple[Term, Term | None, bool]] = [
            *((TYPE, from_rdflib(cls), False) for cls in (*classes, *implicit)),
            *((str(relation), None, False) for relation in subjects_of),
            *((str(relation), None, True) for relation in objects_of),
        ]
        if nodes or patterns:
            found.append(_Targets(shape, {*filter(None, map(from_rdflib, nodes))}, patterns))
    return found


@lru_cache(maxsize=32)
def _targeting(
    schema: Schema,
) -> tuple[dict[Term, list[int]], dict[Role, list[int]], dict[Term, list[int]]]:
    """The numbers of the shapes that target each class, each role and each node."""
    by_class, by_node = (defaultdict[Term, list[int]](list) for _ in range(2))
    by_role = defaultdict[Role, list[int]](list)
    for number, shape in enumerate(targeted_shapes(schema)):
        for node in shape.nodes:
            by_node[node].append(number)
        for relation, cls, inverse in shape.patterns:
            (by_class[cls] if cls else by_role[Role(relation, inverse)]).append(number)
    return dict(by_class), dict(by_role), dict(by_node)


def findings(world: World, nodes: Iterable[Term], extra: Iterable[Triple] = ()) -> list[Finding]:
    """What the shapes find wrong with these nodes, if the `extra` triples held as well."""
    from doxa.ontology.shacl import validate
    from doxa.ontology.shacl_data import lazy_graph

    added, focus, axioms = list(extra), list(dict.fromkeys(nodes)), world.schema.own_graph
    periods = Presenter(world) if reads_periods(world.schema) else None

    def lookup(subject: Term | None, relation: Term | None, value: Term | None) -> Iterator[Triple]:
        pattern = subject, relation, value
        found = dict.fromkeys((*matching(world, *pattern), *axioms.matching(*pattern)))
        if periods:
            found |= dict.fromkeys(periods_matching(periods, *pattern))
        asks_name = (relation, value) == (LABEL, None)
        if subject and asks_name and (name := world.ledger.name(subject)):
            found[subject, LABEL, literal(name)] = None
        for triple in added:
            if all(asked in (None, term) for asked, term in zip(pattern, triple, strict=True)):
                found[triple] = None
        return iter(found)

    shapes, (by_class, by_role, by_node) = targeted_shapes(world.schema), _targeting(world.schema)
    chosen: dict[int, dict[Term, None]] = {}
    for node in focus:
        if len(by_class) > _FEW_CLASSES:
            classes = [cls for *_, cls in lookup(node, TYPE, None)]
        else:
            classes = [cls for cls in by_class if any(lookup(node, TYPE, cls))]
        numbers = [*by_node.get(node, ()), *(n for cls in classes for n in by_class.get(cls, ()))]
        for (relation, inverse), some in by_role.items():
            if any(lookup(None, relation, node) if inverse else lookup(node, relation, None)):
                numbers += some
        for number in numbers:
            chosen.setdefault(number, {})[node] = None
    data, results = lazy_graph(lookup), []
    for number in sorted(chosen):
        results += validate(shapes[number].shape, data, list(map(to_rdflib, chosen[number])))
    return [each for each in results if not is_beyond_closing(world, each)]


def is_beyond_closing(world: World, finding: Finding) -> bool:
    """`sh:closed` limits what may be stated. A name, and what merely follows, are not stated."""
    if finding.rule != "sh:closed" or finding.path is None or finding.value is None:
        return False
    if finding.path == LABEL and finding.value == literal(world.ledger.name(finding.focus) or ""):
        return True
    step = world.prove(predicate_of(finding.path, finding.value), finding.focus, finding.value)
    return (
        step is not None
        and step.claim is None
        and step.rule is not None
        and step.rule.kind is not Kind.EQUALITY
    )


def with_upstream(world: World, nodes: list[Term]) -> list[Term]:
    """The nodes, and the nearest of those whose shapes look as far as them."""
    reached, steps = (
        dict.fromkeys(nodes),
        sorted(
            each
            for each in steps_inward(world.schema)
            if each.relation in world.program.named_by_relation
        ),
    )
    queue, most = list(reached), len(reached) + _MOST_UPSTREAM
    for node in (each for each in queue if not isinstance(each, Literal)):
        for relation, inverse in steps:
            ends = (node, None) if inverse else (None, node)
            for subject, _, value in matching(world, ends[0], relation, ends[1]):
                if (other := value if inverse else subject) not in reached and len(queue) < most:
                    reached[other] = None
                    queue.append(other)
    return queue


def new_findings(
    before: World,
    after: World,
    claims: list[ClaimRow],
    wanted: Callable[[Finding], bool] | None = None,
) -> list[Finding]:
    """A claim that is not believed is judged as if it were, since approval may make it so."""
    ends = [claim[2:3] if claim.relation == TYPE else claim[2:5:2] for claim in claims]
    nodes = with_upstream(after, [term for terms in ends for term in terms])
    found = findings(after, nodes)
    if held := [c for c in claims if not c.negated and not after.believes(c)]:
        supposed = findings(after, nodes, [(c.subject, c.relation, c.value) for c in held])
        # It would displace its rivals, so it does not count together with them.
        found += [each for each in supposed if each.rule != "sh:maxCount" and each not in found]
    if not (found := list(filter(wanted, found))):
        return []
    old = {_identity(each) for each in findings(before, {each.focus for each in found})}
    stated = {(claim.subject, claim.relation) for claim in claims if not claim.negated}
    return [
        each
        for each in found
        if _identity(each) not in old
        or (
            each.rule == "sh:maxCount"
            and (each.focus, each.path) in stated
            and _grew(before, after, each)
        )
    ]


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.focus, finding.shape, finding.rule, finding.path, finding.value


def _grew(before: World, after: World, finding: Finding) -> bool:
    was, now = (len(list(matching(w, finding.focus, finding.path, None))) for w in (before, after))
    return now > was


def refuses(finding: Finding) -> bool:
    return finding.binding and not finding.missing


def violation(presenter: Presenter, finding: Finding) -> Violation:
    naming, message = presenter.world.schema.naming, finding.message
    message = _IRI.sub(lambda found: presenter.words(found[1]), _LITERAL.sub(r"\1", message))
    field = naming.short(finding.path) if finding.path else None
    wants_text = finding.rule == "sh:datatype" or _LITERAL.search(finding.message)
    if field and wants_text and (finding.value or "").startswith(ENTITY):
        message += f" (it was taken for a name: declare {field} an owl:DatatypeProperty)"
    return Violation(presenter.words(finding.focus), field, finding.rule, message)


def as_told(writer: Writer, at: Instant, found: list[Finding]) -> list[Violation]:
    """Shapes judge all the facts, but their messages quote only those that the caller may see."""
    if not found:
        return []
    world = writer.world(at, writer.visibility().with_own(writer.head.revision))
    nodes = {each.focus for each in found}
    whole, seen = ({*map(_identity, findings(w, nodes))} for w in (writer.world(at), world))
    return [
        Violation("this write", None, each.rule, _HIDDEN)
        if _identity(each) in whole and _identity(each) not in seen
        else violation(Presenter(world), each)
        for each in found
    ]


def judged_at(claim: ClaimRow, now: Instant) -> Instant:
    """The instant nearest the present at which a claim says that it holds."""
    at = max(claim.start, now)
    return at if claim.until is None else min(at, claim.until - 1)


def enforce_on_claim(writer: Writer, claim: ClaimRow) -> list[str]:
    """Raises ShapeError if a claim just stored breaks a shape. Gives the lesser findings."""
    if not targeted_shapes(writer.setup.schema):
        return []
    at = judged_at(claim, writer.now)
    before, after = writer.world(at, revision=claim.revision - 1), writer.world(at)
    found = new_findings(before, after, [claim])
    if refused := list(filter(refuses, found)):
        raise ShapeError(as_told(writer, at, refused))
    return [*map(str, as_told(writer, at, found)), *_retyped(writer, at, claim)]


def _retyped(writer: Writer, at: Instant, claim: ClaimRow) -> Iterator[str]:
    """A range makes any value a member of its class, so a `sh:class` beside it never objects."""
    graph = writer.setup.schema.graph
    shapes = (shape for shape, path in graph.pairs(SH + "path") if path == claim.relation)
    wanted = [cls for shape in shapes for cls in graph.values(shape, SH + "class")]
    if not wanted or claim.negated:
        return
    before = writer.world(at, writer.visibility(), revision=claim.revision - 1)
    types, words = (
        [cls for *_, cls in matching(before, claim.value, TYPE, None)],
        Presenter(before).words,
    )
    for cls in (each for each in wanted if types and each not in types):
        yield (
            f"{words(claim.value)} was known as {words(types[0])} and not as {words(cls)}. It "
            "meets sh:class only because the ontology now makes it one"
        )
