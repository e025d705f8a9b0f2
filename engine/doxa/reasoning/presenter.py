"""Turns rows and inference steps into the records that users hold."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter

from doxa.model.enums import Sensitivity, Status
from doxa.model.literals import PythonValue, to_python
from doxa.model.metadata import fields_of
from doxa.model.records import Axiom, Claim, Fact, Proof
from doxa.model.rows import ClaimRow
from doxa.model.terms import IRI, Literal, Term, Triple, is_blank
from doxa.model.time import DAWN, NEVER, Instant, Moment, moment
from doxa.model.vocabulary import ENTITY, REL, TYPE
from doxa.ontology.rules import Kind
from doxa.reasoning.inference.solver import Clash, Step, in_order, support
from doxa.reasoning.standing import Run, Runs, Standing
from doxa.reasoning.world import World

ENTAILED = "i"
"""The first letter of an entailed fact's id."""

_TOKEN = 16
_SINCE, _UNTIL, _AUTHORITY, _CLAIMS = map(attrgetter, ("since", "until", "authority", "claims"))


class Presenter:
    def __init__(self, world: World) -> None:
        self.world = world
        self.runs = Runs(world.timeline)
        self._finder = world.finder
        self._schema = world.schema
        self._authority = world.authority
        self._facts: dict[int, Fact] = {}
        self._leaves: dict[Step, set[int]] = {}
        self._cited: dict[int, Fact] = {}

    def entity(self, term: Term) -> str:
        """An entity's name, or its IRI if it has none."""
        if term.startswith(ENTITY):
            return self._finder.ledger.name(term) or IRI(term)
        return term.lexical if isinstance(term, Literal) else IRI(term)

    def value(self, relation: Term, term: Term) -> PythonValue:
        if relation == TYPE and term.startswith(REL):
            return term[len(REL) :]
        return to_python(term) if isinstance(term, Literal) else self.entity(term)

    def words(self, term: Term) -> str:
        if isinstance(term, Literal) or term.startswith(ENTITY):
            return self.entity(term)
        if is_blank(term) and not self._schema.graph.about(term):
            return "something unnamed"
        return self._schema.naming.describe(term)

    def sentence(self, triple: Triple, negated: bool = False) -> str:
        subject, relation, value = triple
        text = f"{self.words(subject)} {self._schema.traits(relation).label} {self.words(value)}"
        return f"It is not true that {text}" if negated else text

    def claim(self, row: ClaimRow) -> Claim:
        traits = self._schema.traits(row.relation)
        return Claim(
            row.id,
            self.entity(row.subject),
            traits.name,
            self.value(row.relation, row.value),
            row.negated,
            moment(row.start, row.since_precision, row.since_offset)
            if row.since_precision
            else None,
            None if row.until is None else moment(row.until, row.until_precision, row.until_offset),
            row.source,
            max(self._authority.of(row), 0.0),
            moment(row.said_at),
            moment(row.recorded_at),
            row.evidence,
            row.scope,
            Sensitivity(row.sensitivity) if row.sensitivity else traits.sensitivity,
            row.salience,
            row.pinned,
            row.extracted,
            row.quote,
            fields_of(row.metadata),
        )

    def seen(self, run: Run) -> Run:
        visible = self.world.visible
        return run if visible is None else [claim for claim in run if visible(claim)]

    def fact(self, claim: ClaimRow) -> Fact:
        """The fact that a visible claim belongs to."""
        run = self.runs.of(claim)
        if (fact := self._facts.get(run[0].seq)) is None:
            fact = self._facts[run[0].seq] = self.stated(run, self.runs.standing(run, self.world))
        return fact

    def facts(self, claims: Iterable[ClaimRow]) -> tuple[Fact, ...]:
        """The facts of those claims that are visible, each once."""
        firsts = {self.runs.of(claim)[0].seq: claim for claim in self.seen(list(claims))}
        return tuple(map(self.fact, firsts.values()))

    def stated(self, run: Run, standing: Standing) -> Fact:
        status, span, rival, _ = standing
        rows = self.seen(run)
        claims = tuple(map(self.claim, rows))
        first, terms = claims[0], (rows[0].subject, rows[0].relation, rows[0].value)
        involved = (*run, rival) if rival else run
        unnamed = status in (Status.HELD, Status.DISPUTED) or (
            rival and not self._finder.cleared(rival)
        )
        successor = None if unnamed else rival
        return Fact(
            run[0].id,
            first.subject,
            first.relation,
            first.value,
            first.negated,
            self._edge(span.start, involved),
            self._edge(span.end, involved),
            status,
            max(claim.authority for claim in claims),
            False,
            self.runs.of(successor)[0].id if successor else None,
            self.sentence(terms, first.negated),
            claims,
            terms,
        )

    def _edge(self, instant: Instant, claims: Sequence[ClaimRow]) -> Moment | None:
        """An end of a span, as exact as the claim that set it. None if that is hidden."""
        if instant in (DAWN, NEVER):
            return None
        groups = self._finder.memberships(claims[0])
        others = (claim for group, _ in groups for claim in group.at_edge(instant))
        hidden = False
        for claim in chain(claims, others):
            if instant not in (claim.start, claim.until):
                continue
            if not self._finder.cleared(claim):
                hidden = True
                continue
            if claim.start == instant and claim.since_precision:
                return moment(instant, claim.since_precision, claim.since_offset)
            if claim.until == instant:
                return moment(instant, claim.until_precision, claim.until_offset)
            return moment(instant)
        return None if hidden else moment(instant)

    def premises(self, step: Step) -> tuple[Fact, ...]:
        """The stated facts that a step rests on. The steps of one listing share most of theirs."""
        leaves, cited = self._leaves, self._cited
        for each in in_order([step], leaves):
            leaves[each] = set[int]().union(*map(leaves.__getitem__, each.premises))
            if each.claim is not None and self.world.sees(each.claim):
                leaves[each].add(each.claim.seq)
                cited[each.claim.seq] = self.fact(each.claim)
        return tuple(
            {fact.id: fact for fact in map(cited.__getitem__, sorted(leaves[step]))}.values()
        )

    def of_step(self, step: Step) -> Fact:
        if step.claim is not None:
            return self.fact(step.claim)
        premises = self.premises(step)
        return Fact(
            entailed_id(step),
            self.entity(step.subject),
            self._schema.traits(step.predicate.relation).name,
            self.value(step.predicate.relation, step.value),
            step.predicate.negated,
            max(filter(None, map(_SINCE, premises)), default=None),
            min(filter(None, map(_UNTIL, premises)), default=None),
            Status.CURRENT,
            min(map(_AUTHORITY, premises), default=1.0),
            True,
            None,
            self.sentence(step.triple, step.predicate.negated),
            tuple(chain.from_iterable(map(_CLAIMS, premises))),
            step.triple,
        )

    def given(self, fact: Fact) -> Proof:
        return Proof(fact.text, fact)

    def cited(self, axiom: Axiom) -> Proof:
        return Proof(axiom.text, axiom=axiom)

    def proof(self, root: Step) -> Proof:
        # A loop, since a proof can be deeper than Python's stack.
        proofs: dict[Step, Proof] = {}
        stack = [root]
        while stack:
            premises = _premises(step := stack[-1])
            if pending := [premise for premise in premises if premise not in proofs]:
                stack.extend(pending)
                continue
            proofs[stack.pop()] = self._prove(step, tuple(proofs[each] for each in premises))
        return proofs[root]

    def _prove(self, step: Step, premises: tuple[Proof, ...]) -> Proof:
        if step.claim is not None:
            if self.seen([step.claim]):
                return self.given(self.fact(step.claim))
            return Proof("A fact that is withheld")
        statement = self.sentence(step.triple, step.predicate.negated)
        if step.rule is None:
            return Proof(f"Suppose that {statement}")
        return Proof(statement, None, step.rule.axiom, premises)

    def refutation(self, statement: str, clash: Clash) -> Proof:
        claims = support(clash.premises)
        if len(self.seen(claims)) < len(claims):
            return Proof(f"{statement}, because of a fact that is withheld")
        return Proof(statement, None, clash.axiom, tuple(map(self.proof, clash.premises)))


def parts_of(proof: Proof) -> tuple[tuple[Fact, ...], tuple[Axiom, ...]]:
    """The stated facts and the axioms in a proof, each once."""
    shallow = not any(premise.premises for premise in proof.premises)
    steps = (proof, *proof.premises) if shallow else [step for _, step in proof.walk()]
    facts = {step.fact.id: step.fact for step in steps if step.fact}
    return tuple(facts.values()), tuple(dict.fromkeys(step.axiom for step in steps if step.axiom))


def _premises(step: Step) -> Sequence[Step]:
    """A step's premises, with a chain of transitive steps laid out flat."""
    if step.rule is None or step.rule.kind is not Kind.TRANSITIVITY:
        return step.premises
    flat, stack = [], [step]
    while stack:
        if (link := stack.pop()).rule is step.rule:
            stack.extend(reversed(link.premises))
        else:
            flat.append(link)
    return flat


def subject_token(subject: Term) -> str:
    """The part of an entailed fact's id by which its subject is found again."""
    if subject.startswith(ENTITY) and len(subject) == len(ENTITY) + _TOKEN:
        return subject[len(ENTITY) :]
    return hashlib.sha256(subject.encode()).hexdigest()[:_TOKEN]


def entailed_id(step: Step) -> str:
    rest = hashlib.sha256(f"{step.predicate} {step.value}".encode()).hexdigest()[:10]
    return f"{ENTAILED}{subject_token(step.subject)}{rest}"


def token_in(id: str) -> str:
    return id[len(ENTAILED) :][:_TOKEN]
