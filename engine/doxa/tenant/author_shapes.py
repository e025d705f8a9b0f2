"""Enforces the SHACL shapes that a tenant has loaded, on what is believed and entailed.

Facts arrive one at a time, so a property that is required and still missing is not refused: it
is reported as incomplete. Nor is a write refused for a fault that was there before it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from doxa.model.errors import ShapeError
from doxa.model.rdf import from_rdflib, to_rdflib
from doxa.model.reports import Violation
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.model.time import Instant
from doxa.model.vocabulary import SH, TYPE
from doxa.reasoning.listing import matching
from doxa.reasoning.presenter import Presenter
from doxa.reasoning.world import World
from doxa.schema.ontology import Schema
from doxa.tenant.writer import Writer

if TYPE_CHECKING:
    from pyshacl.shape import Shape

    from doxa.schema.shacl import Finding

REQUIREMENTS = ("sh:minCount", "sh:qualifiedMinCount", "sh:hasValue")


class _Targets(NamedTuple):
    shape: Shape
    nodes: set[Term | None]
    patterns: list[tuple[Term, Term | None, bool]]
    """Each is a relation, a value, and whether the focus stands as the value instead."""


@lru_cache(maxsize=32)
def targeted_shapes(schema: Schema) -> list[_Targets]:
    if not any(relation.startswith(SH) for _, relation, _ in schema.own):
        return []
    from doxa.schema.shacl import parse_shapes, require_usable

    found = []
    for shape in parse_shapes(schema.own).values():
        require_usable(shape)
        nodes, classes, implicit, objects_of, subjects_of = map(list, shape.target())  # type: ignore[no-untyped-call]
        patterns: list[tuple[Term, Term | None, bool]] = [
            *((TYPE, from_rdflib(cls), False) for cls in (*classes, *implicit)),
            *((str(relation), None, False) for relation in subjects_of),
            *((str(relation), None, True) for relation in objects_of),
        ]
        if nodes or patterns:
            found.append(_Targets(shape, set(map(from_rdflib, nodes)), patterns))
    return found


def findings(world: World, nodes: Iterable[Term], extra: Iterable[Triple] = ()) -> list[Finding]:
    """What the shapes find wrong with these nodes, if the `extra` triples held as well."""
    from doxa.schema.shacl import lazy_graph, validate

    added, focus = list(extra), list(dict.fromkeys(nodes))

    def lookup(subject: Term | None, relation: Term | None, value: Term | None) -> Iterator[Triple]:
        pattern = subject, relation, value
        found = dict.fromkeys(matching(world, *pattern))
        for triple in added:
            if all(asked in (None, term) for asked, term in zip(pattern, triple, strict=True)):
                found[triple] = None
        return iter(found)

    def targets(shape: _Targets, node: Term) -> bool:
        return node in shape.nodes or any(
            any(lookup(None, relation, node) if inverse else lookup(node, relation, value))
            for relation, value, inverse in shape.patterns
        )

    data, results = lazy_graph(lookup), []
    for shape in targeted_shapes(world.docket.schema):
        if chosen := [to_rdflib(node) for node in focus if targets(shape, node)]:
            results += validate(shape.shape, data, chosen)
    return results


def new_findings(before: World, after: World, claims: list[ClaimRow]) -> list[Finding]:
    """A claim that is not believed is judged as if it were, since approval may make it so."""
    nodes = [term for claim in claims for term in (claim.subject, claim.value)]
    found = findings(after, nodes)
    if held := [c for c in claims if not c.negated and not after.believes(c)]:
        supposed = findings(after, nodes, [(c.subject, c.relation, c.value) for c in held])
        # It would displace its rivals, so it does not count together with them.
        found += [each for each in supposed if each.rule != "sh:maxCount" and each not in found]
    if not found:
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
    return finding.binding and finding.rule not in REQUIREMENTS


def violation(presenter: Presenter, finding: Finding) -> Violation:
    naming, message = presenter.world.docket.schema.naming, finding.message
    for term in (finding.focus, finding.value):
        if term is not None and not isinstance(term, Literal):
            message = message.replace(f"<{term}>", presenter.words(term))
    field = naming.short(finding.path) if finding.path else None
    return Violation(presenter.words(finding.focus), field, finding.rule, message)


def judged_at(claim: ClaimRow, now: Instant) -> Instant:
    """The instant nearest the present at which a claim says that it holds."""
    at = max(claim.start, now)
    return at if claim.until is None else min(at, claim.until - 1)


def enforce_on_claim(writer: Writer, claim: ClaimRow) -> list[str]:
    """Raises ShapeError if a claim just stored breaks a shape. Gives the lesser findings."""
    if not targeted_shapes(writer.setup.schema):
        return []
    at = judged_at(claim, writer.now)
    before, after = writer.world(at, revision=writer.previous.revision), writer.world(at)
    found, presenter = new_findings(before, after, [claim]), Presenter(after)
    if refused := [violation(presenter, each) for each in found if refuses(each)]:
        raise ShapeError(refused)
    return [str(violation(presenter, each)) for each in found]
