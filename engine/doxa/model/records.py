"""The records that users hold. All are frozen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from doxa.model.base import Frozen, FrozenList, Shown
from doxa.model.enums import (
    Action,
    Outcome,
    ProcedureKind,
    Reason,
    Result,
    Right,
    RulingKind,
    Sensitivity,
    StatementKind,
    Status,
    Verdict,
)
from doxa.model.errors import DoxaError, UsageError
from doxa.model.literals import PythonValue
from doxa.model.rdf import RdfTriple, triple_to_rdflib
from doxa.model.terms import Triple, one_line
from doxa.model.time import Moment

_DEEPEST_INDENT = 20


@dataclass(frozen=True)
class Claim(Frozen):
    """What one source said, exactly as it was stored."""

    id: str
    subject: str
    relation: str
    value: PythonValue
    negated: bool
    since: Moment | None
    until: Moment | None
    source: str
    authority: float
    said_at: Moment
    recorded_at: Moment
    evidence: Sequence[str]
    scope: str | None
    sensitivity: Sensitivity
    salience: float | None
    pinned: bool
    extracted: bool
    quote: str | None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)


@dataclass(frozen=True)
class Fact(Shown, Frozen):
    """A statement over a stretch of time, with the claims behind it.

    For an entailed fact, `claims` are those of its premises.
    """

    id: str
    subject: str
    relation: str
    value: PythonValue
    negated: bool
    since: Moment | None
    until: Moment | None
    status: Status
    authority: float
    entailed: bool
    superseded_by: str | None
    text: str
    claims: Sequence[Claim] = field(repr=False)
    _terms: Triple = field(repr=False)
    layer: str | None = None
    """The shared layer that it comes from, if it is not the tenant's own."""

    @property
    def evidence(self) -> Sequence[str]:
        """The ids of the episodes that the claims cite."""
        return FrozenList(dict.fromkeys(id for claim in self.claims for id in claim.evidence))

    @property
    def triple(self) -> RdfTriple:
        return triple_to_rdflib(self._terms)

    def __str__(self) -> str:
        until = f" until {self.until.brief}" if self.until else ""
        if self.since is None:
            return f"{self.text}{until}"
        since = f"as of {self.since.date()}" if self._is_undated() else f"since {self.since.brief}"
        return f"{self.text} {since}{until}"

    def _is_undated(self) -> bool:
        """Whether `since` is only when it was said, and it may have been true for longer."""
        return any(each.since is None and each.said_at == self.since for each in self.claims)


@dataclass(frozen=True)
class Axiom:
    """One statement of the ontology, in words and as the triple that heads it."""

    text: str
    _terms: Triple

    @property
    def triple(self) -> RdfTriple:
        return triple_to_rdflib(self._terms)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Proof(Frozen):
    """A statement, with the stated fact that says it or the axiom and premises that give it."""

    statement: str
    fact: Fact | None = None
    axiom: Axiom | None = None
    premises: Sequence[Proof] = ()

    def walk(self) -> Iterator[tuple[int, Proof]]:
        """Every step with its depth, parents first. A repeated step is opened once."""
        stack, opened = [(0, self)], set()
        while stack:
            depth, step = stack.pop()
            yield depth, step
            if id(step) not in opened:
                opened.add(id(step))
                stack.extend((depth + 1, premise) for premise in reversed(step.premises))

    def __str__(self) -> str:
        return "\n".join(
            "  " * min(depth, _DEEPEST_INDENT) + "- " * bool(depth) + one_line(step._sentence())
            for depth, step in self.walk()
        )

    def _sentence(self) -> str:
        if self.fact is not None:
            sources = ", ".join(dict.fromkeys(claim.source for claim in self.fact.claims))
            return f"{self.fact} (said by {sources})."
        explains = self.axiom is not None and self.axiom.text != self.statement
        because = f", because {self.axiom}" if explains else ""
        return f"{self.statement}{because}{':' if self.premises else '.'}"


@dataclass(frozen=True)
class Check(Shown, Frozen):
    """The verdict on a claim, with its proof. It is not a boolean: there are three verdicts."""

    verdict: Verdict
    reason: Reason
    proof: Proof = field(repr=False)
    facts: Sequence[Fact] = ()
    """The stated facts that the proof rests on, or the ones in dispute."""
    axioms: Sequence[Axiom] = ()
    challengers: Sequence[Fact] = ()
    """Held facts from credible sources that would unseat `facts` if they were approved."""

    @property
    def veto(self) -> bool:
        return self.verdict is Verdict.CONTRADICTION

    @property
    def explanation(self) -> str:
        return str(self.proof)

    def __bool__(self) -> NoReturn:
        raise UsageError(
            "A Check has three verdicts, so it is neither true nor false. "
            "Test `check.veto`, or compare `check.verdict`."
        )

    def __str__(self) -> str:
        return f"{self.verdict}: {self.explanation}"


@dataclass(frozen=True)
class Finding:
    """A claim that a text makes, with the words that make it and the verdict on it."""

    quote: str
    start: int
    end: int
    """`quote` is the text from `start` to here."""
    subject: str
    relation: str
    value: PythonValue
    negated: bool
    check: Check


@dataclass(frozen=True)
class TextCheck(Frozen):
    """The verdict on a text: a contradiction if any finding is one, consistent if all are."""

    verdict: Verdict
    findings: Sequence[Finding]

    @property
    def veto(self) -> bool:
        return self.verdict is Verdict.CONTRADICTION

    @property
    def explanation(self) -> str:
        """The findings that decide the verdict, each with its proof."""
        deciding = (each for each in self.findings if each.check.verdict is self.verdict)
        lines = [f'"{one_line(each.quote)}": {each.check.explanation}' for each in deciding]
        return "\n".join(lines) or "Nothing checkable was found in the text."

    def __bool__(self) -> NoReturn:
        raise UsageError(
            "A TextCheck has three verdicts, so it is neither true nor false. "
            "Test its `veto`, or compare its `verdict`."
        )

    def __str__(self) -> str:
        return f"{self.verdict}: {self.explanation}"


@dataclass(frozen=True)
class Admission(Shown, Frozen):
    """What a write did. `check` is the verdict from before it."""

    outcome: Outcome
    check: Check
    claim: Claim
    fact: Fact
    superseded: Sequence[Fact] = ()
    """The rivals that it ended or corrected."""
    unseated: Sequence[Fact] = ()
    """Facts that were believed, and that it has left held or disputed."""
    warnings: Sequence[str] = ()

    @property
    def id(self) -> str:
        """Its claim's id, so that the verbs take what any write gives back."""
        return self.claim.id

    def __str__(self) -> str:
        effects = {"replaces": self.superseded, "unseats": self.unseated, "warning": self.warnings}
        lines = (f"  {label}: {each}" for label, listed in effects.items() for each in listed)
        return "\n".join((f"{self.outcome}: {self.fact}", *lines))


@dataclass(frozen=True)
class Episode(Shown, Frozen):
    """Something that was said or that happened. Episodes are never changed."""

    id: str
    text: str
    at: Moment
    speaker: str | None
    source: str
    thread: str | None
    cues: Sequence[str]
    result: Result | None
    caused_by: Sequence[str]
    recorded_at: Moment
    scope: str | None
    sensitivity: Sensitivity
    salience: float | None
    pinned: bool
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)

    def __str__(self) -> str:
        return f"{self.at.brief} {self.speaker or self.source}: {self.text}"


@dataclass(frozen=True)
class Procedure(Shown, Frozen):
    """Know-how: steps to follow, a preference, a lesson, an obstacle, a rule or a decision."""

    id: str
    text: str
    kind: ProcedureKind
    steps: Sequence[str]
    cues: Sequence[str]
    action: Action | None
    status: Status
    replaces: str | None
    superseded_by: str | None
    evidence: Sequence[str]
    source: str
    helped: int
    hindered: int
    recorded_at: Moment
    scope: str | None
    sensitivity: Sensitivity
    salience: float | None
    pinned: bool
    when: Sequence[str] = ()
    """The cues that must all recur for a rule to apply."""
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)

    def __str__(self) -> str:
        steps = (f"{number}. {step}" for number, step in enumerate(self.steps, start=1))
        return "\n".join((self.text, *steps))


@dataclass(frozen=True)
class Digest(Frozen):
    """A summary that `sleep` made of a thread, of a month, or of the months as a narrative."""

    id: str
    text: str
    kind: str
    label: str
    since: Moment
    until: Moment
    evidence: Sequence[str]
    scope: str | None
    sensitivity: Sensitivity

    @property
    def at(self) -> Moment:
        return self.until

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Working:
    """One entry of a task's working state."""

    id: str
    task: str
    name: str
    value: object
    expires_at: Moment


@dataclass(frozen=True)
class Ruling:
    """A decision about a claim. `corrected_by` is the claim that made a correction."""

    kind: RulingKind
    claim: str
    corrected_by: str | None
    recorded_at: Moment
    actor: str | None = None


@dataclass(frozen=True)
class Statement(Frozen):
    """A sentence, a list item or a block of code, by its place in an episode's text."""

    text: str
    start: int
    end: int
    kind: StatementKind | None
    claims: Sequence[str]
    """The ids of those that were read from it."""


@dataclass(frozen=True)
class Explanation(Shown, Frozen):
    """Why a record stands as it does, and where it came from."""

    record: Fact | Episode | Procedure | Digest
    proof: Proof
    claims: Sequence[Claim]
    episodes: Sequence[Episode]
    rulings: Sequence[Ruling]
    text: str
    statements: Sequence[Statement] = ()
    """Of an episode, once `sleep` has read it."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Token:
    """What the bearer of a secret may do, and in whose name. The secret itself is not kept."""

    id: str
    tenant: str
    source: str
    clearance: Sensitivity
    right: Right
    created_at: Moment
    relay: bool = False
    """Whether it may pass on a conversation, in which each role keeps its own source."""


class ContradictionError(DoxaError):
    """A write was vetoed because the beliefs contradict it. Nothing was stored."""

    def __init__(self, check: Check) -> None:
        super().__init__(check)
        self.check = check

    def __str__(self) -> str:
        return self.check.explanation
