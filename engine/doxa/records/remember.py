"""The one way in for a single claim: shapes, then the checker, in one transaction."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from doxa.model.enums import Reason, RulingKind, Verdict
from doxa.model.errors import InputError
from doxa.model.records import Admission, Check, ContradictionError
from doxa.model.rows import ClaimRow
from doxa.model.terms import IRI, Literal, Term
from doxa.model.time import DAWN, Instant, Precision
from doxa.model.vocabulary import SAME_AS, TYPE
from doxa.ontology.rules import Kind
from doxa.ontology.schema import Schema
from doxa.reasoning.admission import assess, corrected_by
from doxa.reasoning.presenter import Presenter, parts_of
from doxa.reasoning.rivalry.authority import Trust
from doxa.records.activity import mark_surprising
from doxa.records.author_shapes import enforce_on_claim
from doxa.records.drafts import Details, Drafts
from doxa.records.episodes import require_episodes
from doxa.tenant.writer import Writer


def remember(
    writer: Writer,
    triple: tuple[object, object, object],
    said: Details,
    correct: bool = False,
    reject: bool = False,
) -> Admission:
    drafts = Drafts(writer)
    claim = drafts.draft(*triple, said)
    drafts.require_sound(claim)
    if claim.key is not None:
        for earlier in writer.db.claims.all(key=claim.key):
            return _repeated(writer, claim, earlier, correct)
    require_episodes(writer, claim.evidence, "evidence")
    corrected = _corrected(writer, claim) if correct else []
    if corrected and said.since is None:
        claim = _inheriting(writer, claim, corrected)
    (claim,) = drafts.store([claim])
    if corrected:
        writer.rule(RulingKind.CORRECTION, corrected, corrected_by=claim.id)
    warnings = [*enforce_on_claim(writer, claim), *_about_source(writer.setup.trust, claim.source)]
    warnings += deprecations(writer.setup.schema, claim)
    if claim.relation == SAME_AS and not claim.negated:
        _refuse_clashing_alias(writer, claim)
    admission = _assessed(writer, claim, writer.now)
    if reject and admission.check.veto:
        raise ContradictionError(admission.check)
    if admission.check.veto:
        mark_surprising(writer, claim)
    return replace(admission, warnings=(*admission.warnings, *warnings)) if warnings else admission


def alias(writer: Writer, name: object, other: object, said: Details) -> Admission:
    resolver = Drafts(writer).resolver
    one, two = resolver.entity(name, "name"), resolver.entity(other, "other")
    if isinstance(one, Literal) or isinstance(two, Literal):
        raise InputError("Only names and IRIs can be aliases, not literals")
    if one == two:
        raise InputError(f"{name!r} and {other!r} are already one name")
    return remember(writer, (name, IRI(SAME_AS), other), said)


def makes_alias(schema: Schema, relation: Term) -> bool:
    """Whether it is owl:sameAs, or a relation from which the ontology can derive that."""
    found = [SAME_AS]
    for each in found:
        for rule in schema.rules:
            gives = rule.head is not None and rule.head.predicate.relation == each
            if gives and rule.kind is not Kind.BLANK_MERGE:
                premises = {atom.predicate.relation for atom in rule.body}
                found.extend(premises - {TYPE, *found})
    return relation in found


def deprecations(schema: Schema, claim: ClaimRow) -> list[str]:
    used = [claim.relation, *[claim.value] * (claim.relation == TYPE)]
    return [
        f"{schema.naming.short(each)} is deprecated" for each in filter(schema.is_deprecated, used)
    ]


def _about_source(trust: Trust, source: str) -> Iterator[str]:
    """Sources match exactly, so "Web" and "web_search" are believed where "web" is not."""
    if source not in trust.ratings:
        first = "web" if "://" in source else re.split(r"[\W_]", source.strip().casefold())[0]
        if trust.of(first) != trust.of(source):
            yield (
                f"the source {source!r:.80} is not {first!r}, so its authority is "
                f"{trust.of(source):g} and not {trust.of(first):g}, until trust() rates it"
            )


def _corrected(writer: Writer, claim: ClaimRow) -> list[ClaimRow]:
    """An undated correction with an `until` is about the time just before that."""
    ends_first = claim.until is not None and claim.until <= claim.start
    probe = (
        claim._replace(start=claim.until - 1) if claim.until is not None and ends_first else claim
    )
    seen = writer.visibility()
    return list(filter(seen, corrected_by(writer.world(visible=seen).timeline, probe)))


def _inheriting(writer: Writer, claim: ClaimRow, corrected: list[ClaimRow]) -> ClaimRow:
    if writer.setup.schema.traits(claim.relation).timeless:
        return claim
    first = min(corrected, key=lambda rival: rival.start)
    precision = first.since_precision or Precision.INSTANT.value
    return claim._replace(
        start=first.start, since_precision=precision, since_offset=first.since_offset
    )


def _assessed(writer: Writer, claim: ClaimRow, now: Instant) -> Admission:
    visible = writer.visibility()
    visible = visible if visible(claim) else visible.with_own(claim.revision)
    ends = () if claim.until is None else (claim.until,)
    focus = DAWN if ends and claim.since_precision is None else min(claim.start, now, *ends) - 1
    before = writer.world(now, visible, focus, claim.revision - 1)
    return assess(before, writer.world(now, visible, focus, claim.revision), claim)


def _repeated(writer: Writer, claim: ClaimRow, earlier: ClaimRow, correct: bool) -> Admission:
    """A retry gets the answer that the first try got."""

    def content(row: ClaimRow) -> tuple[object, ...]:
        inherits = correct and claim.since_precision is None
        since = row.start if row.since_precision and not inherits else None
        return (
            *row[2:6],
            since,
            row.until,
            row.source,
            row.evidence,
            row.scope,
            row.sensitivity,
            row.metadata,
        )

    if content(claim) != content(earlier):
        raise InputError(f"The key {claim.key!r} was already used for a different claim")
    change = writer.db.changes.find(revision=earlier.revision)
    return _assessed(writer, earlier, change.tick if change else writer.now)


def _refuse_clashing_alias(writer: Writer, claim: ClaimRow) -> None:
    world = writer.world(visible=writer.visibility())
    if world.authority.counts(claim) and (clash := world.needed_in_clash(claim)):
        presenter = Presenter(world)
        denial = presenter.sentence((claim.subject, SAME_AS, claim.value), True)
        proof = presenter.refutation(denial, clash)
        facts, axioms = parts_of(proof)
        others = tuple(fact for fact in facts if fact.id != claim.id)
        raise ContradictionError(Check(Verdict.CONTRADICTION, Reason.CLASH, proof, others, axioms))
