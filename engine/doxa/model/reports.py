"""What the verbs that work on a whole file or a whole tenant report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from doxa.model.base import Frozen
from doxa.model.enums import Sensitivity
from doxa.model.errors import InputError
from doxa.model.records import Axiom, Fact, Procedure
from doxa.model.time import Moment


class Findings:
    """True only if it is `ok`, so that `assert memory.audit()` can fail."""

    @property
    def ok(self) -> bool:
        raise NotImplementedError

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Violation:
    """One broken SHACL constraint."""

    focus: str
    field: str | None
    rule: str
    message: str

    def __str__(self) -> str:
        where = f"{self.field} of {self.focus}" if self.field else self.focus
        return f"{where} breaks {self.rule}: {self.message}"


@dataclass(frozen=True)
class Problem:
    """Something wrong, and where. `line` is set for rows of a table."""

    place: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class Conflict(Problem, Frozen):
    """Statements that cannot all hold."""

    facts: Sequence[Fact] = ()
    axioms: Sequence[Axiom] = ()


@dataclass(frozen=True)
class LoadReport(Frozen):
    """What `load` did with a file."""

    stored: int
    """Records stored: claims, whether or not they are believed, episodes and procedures."""
    episodes: int = 0
    procedures: int = 0
    axioms: int = 0
    """Triples kept as ontology and shapes."""
    repeated: int = 0
    """Statements skipped because an earlier load of the file stored them."""
    ontology: str | None = None
    """The name that the axioms are kept under."""
    restored: bool = False
    """Whether the file was an export, and the tenant is now a copy of its origin."""
    conflicts: Sequence[Conflict] = ()
    rejected: Sequence[Problem] = ()
    not_enforced: Sequence[Problem] = ()
    warnings: Sequence[Problem] = ()
    retracted: int = 0
    """With `replace`, the claims of earlier loads that the file no longer makes."""

    def __str__(self) -> str:
        counts = f"records stored: {self.stored:,}; axioms: {self.axioms:,}"
        counts += f"; retracted: {self.retracted:,}" * bool(self.retracted)
        lists = ("conflicts", "rejected", "not_enforced", "warnings")
        return "\n".join((counts, *(f"{n}: {each}" for n in lists for each in getattr(self, n))))


@dataclass(frozen=True)
class ExportReport:
    """What `export` wrote."""

    records: int
    withheld: int
    """Records left out because they are above the caller's clearance."""


@dataclass(frozen=True)
class Plan(Frozen):
    """How the beliefs change with a file that is loaded, or with a newer starter."""

    gained: Sequence[Fact]
    lost: Sequence[Fact]
    report: LoadReport


@dataclass(frozen=True)
class Audit(Findings, Frozen):
    """A second opinion on a tenant, from owlrl and pyshacl."""

    problems: Sequence[Problem]
    incomplete: Sequence[Problem]
    """Entities that lack a property which an author's shape requires. These do not fail it."""

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class Diagnosis(Findings, Frozen):
    """The state of a tenant's vectors. `reindex` mends what is missing or orphaned."""

    model: str | None
    """The id of the store's embedder."""
    vectors: dict[str, int]
    """How many are stored, by model."""
    missing: int
    orphans: Sequence[Problem]
    duplicates: Sequence[Problem]
    outliers: Sequence[Problem]

    @property
    def ok(self) -> bool:
        """Duplicates are only the same words said twice, and the next recall embeds the missing."""
        return not (self.orphans or self.outliers)


@dataclass(frozen=True)
class Examples(Findings, Frozen):
    """How an author's examples came out."""

    passed: int
    failures: Sequence[Problem]

    @property
    def ok(self) -> bool:
        return not self.failures


@dataclass(frozen=True)
class Lint(Findings, Frozen):
    """Faults in an ontology file. Warnings do not fail it."""

    errors: Sequence[Problem]
    warnings: Sequence[Problem]

    @property
    def ok(self) -> bool:
        return not self.errors


@dataclass(frozen=True)
class Relation(Frozen):
    """A relation that is declared, in use, or both."""

    name: str
    label: str
    definition: str | None
    declared: bool
    functional: bool
    timeless: bool
    sensitivity: Sensitivity
    claims: int
    looks_functional: bool
    """Undeclared, and no subject has been given two values for the same time."""
    did_you_mean: str | None
    axioms: Sequence[str] = ()
    """What the ontology says that it means, rules included."""
    shapes: Sequence[str] = ()
    """What shapes ask of it."""


@dataclass(frozen=True)
class Change:
    """One belief, as it stands and as it would. An entailed one comes or goes."""

    before: Fact | None
    after: Fact | None
    since: Moment | None
    """The first time at which the two differ. None is for all time."""


@dataclass(frozen=True)
class Preview(Frozen):
    """What a ruling would do."""

    ruling: str
    record: Fact | Procedure
    """As it would then stand."""
    changes: Sequence[Change]
    """Entailed facts are compared at the present alone."""
    refusal: str | None = None
    """Why the ruling cannot be made, or would not make the record believed."""


@dataclass(frozen=True)
class Ontology:
    """An ontology in force: the starter, a loaded file or a definition."""

    name: str
    kind: str
    triples: int
    added_at: Moment | None


class ShapeError(InputError):
    """A write breaks a SHACL shape. Nothing was stored."""

    def __init__(self, violations: Sequence[Violation]) -> None:
        super().__init__(violations)
        self.violations = tuple(violations)

    def __str__(self) -> str:
        return "; ".join(map(str, self.violations))
