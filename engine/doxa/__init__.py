"""Long-term memory for AI agents that governs what it holds.

What this module exports is the public API. Every submodule is private.
"""

from doxa.memory import Memory
from doxa.memory.files import lint
from doxa.model.enums import (
    OnConflict,
    Outcome,
    Reason,
    Result,
    RulingKind,
    Sensitivity,
    Status,
    Verdict,
)
from doxa.model.errors import (
    ContradictionError,
    DoxaError,
    FormatError,
    InputError,
    LoadError,
    NotFoundError,
    QueryError,
    QueryTimeoutError,
    ReadOnlyError,
    ShapeError,
    StorageError,
    UsageError,
)
from doxa.model.policy import Policy
from doxa.model.records import (
    Admission,
    Axiom,
    Check,
    Claim,
    Episode,
    Explanation,
    Fact,
    Proof,
    Ruling,
)
from doxa.model.reports import (
    Audit,
    Conflict,
    ExportReport,
    Lint,
    LoadReport,
    Ontology,
    Plan,
    Problem,
    Relation,
    Violation,
)
from doxa.model.terms import IRI
from doxa.model.time import Moment, Precision
from doxa.plain import as_json
from doxa.store import Store, open

__version__ = "0.1.0"

__all__ = [
    "IRI",
    "Admission",
    "Audit",
    "Axiom",
    "Check",
    "Claim",
    "Conflict",
    "ContradictionError",
    "DoxaError",
    "Episode",
    "Explanation",
    "ExportReport",
    "Fact",
    "FormatError",
    "InputError",
    "Lint",
    "LoadError",
    "LoadReport",
    "Memory",
    "Moment",
    "NotFoundError",
    "OnConflict",
    "Ontology",
    "Outcome",
    "Plan",
    "Policy",
    "Precision",
    "Problem",
    "Proof",
    "QueryError",
    "QueryTimeoutError",
    "ReadOnlyError",
    "Reason",
    "Relation",
    "Result",
    "Ruling",
    "RulingKind",
    "Sensitivity",
    "ShapeError",
    "Status",
    "StorageError",
    "Store",
    "UsageError",
    "Verdict",
    "Violation",
    "as_json",
    "lint",
    "open",
]
