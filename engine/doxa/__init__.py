"""Long-term memory for AI agents that governs what it holds.

What this module exports is the public API. Every submodule is private, but for the adapters.
"""

import importlib as _importlib
import typing as _typing

from doxa.examples import run_examples
from doxa.memory import Memory
from doxa.memory.aio import AsyncMemory
from doxa.memory.files import lint
from doxa.memory.sleeper import Sleeper
from doxa.memory.task import Task
from doxa.model.base import Shown as _Shown
from doxa.model.consolidation import (
    ForgetRequest,
    HalfLife,
    Proposed,
    Related,
    SleepReport,
    Tuning,
    Wake,
)
from doxa.model.enums import (
    Action,
    Intent,
    MemoryType,
    OnConflict,
    Outcome,
    ProcedureKind,
    Reason,
    Result,
    Right,
    RulingKind,
    Sensitivity,
    StatementKind,
    Status,
    Temperature,
    Verdict,
    Withholding,
)
from doxa.model.errors import (
    BusyError,
    DoxaError,
    DoxaWarning,
    ExtractionError,
    FormatError,
    InputError,
    LoadError,
    NotFoundError,
    ProviderError,
    QueryError,
    QueryTimeoutError,
    ReadOnlyError,
    ServerError,
    StorageError,
    TooLargeError,
    UsageError,
)
from doxa.model.extraction import Extractor, Lexicon, Proposal, Wording
from doxa.model.policy import Policy, Retention
from doxa.model.recalled import Item, Ranked, Recall, Trace, Withheld
from doxa.model.receipts import Checkpoint, LogEntry, Receipt, Verification
from doxa.model.records import (
    Admission,
    Axiom,
    Check,
    Claim,
    ContradictionError,
    Digest,
    Episode,
    Explanation,
    Fact,
    Finding,
    Procedure,
    Proof,
    Ruling,
    Statement,
    TextCheck,
    Token,
    Working,
)
from doxa.model.reports import (
    Audit,
    Change,
    Conflict,
    Diagnosis,
    Examples,
    ExportReport,
    Lint,
    LoadReport,
    Ontology,
    Plan,
    Preview,
    Problem,
    Relation,
    ShapeError,
    Violation,
)
from doxa.model.terms import IRI
from doxa.model.time import Moment, Precision
from doxa.plain import as_json
from doxa.remote import RemoteMemory, connect
from doxa.store import Store, open

# Most programs never name these, so they are imported on first use.
_PROVIDERS = {
    "Embedder": "doxa.providers.embedders",
    "Entailment": "doxa.providers.entailment",
    "LocalEntailment": "doxa.providers.entailment",
    "LocalEmbedder": "doxa.providers.embedders",
    "ModelExtractor": "doxa.providers.chat_model",
    "MultilingualEmbedder": "doxa.providers.embedders",
    "OpenAIEmbedder": "doxa.providers.embedders",
}

if _typing.TYPE_CHECKING:
    from doxa.providers.chat_model import ModelExtractor
    from doxa.providers.embedders import (
        Embedder,
        LocalEmbedder,
        MultilingualEmbedder,
        OpenAIEmbedder,
    )
    from doxa.providers.entailment import Entailment, LocalEntailment
else:

    def __getattr__(name: str) -> object:
        if name not in _PROVIDERS:
            raise AttributeError(f"module 'doxa' has no attribute {name!r}")
        return getattr(_importlib.import_module(_PROVIDERS[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__ = "0.1.0"

__all__ = [
    "IRI",
    "Action",
    "Admission",
    "AsyncMemory",
    "Audit",
    "Axiom",
    "BusyError",
    "Change",
    "Check",
    "Checkpoint",
    "Claim",
    "Conflict",
    "ContradictionError",
    "Diagnosis",
    "Digest",
    "DoxaError",
    "DoxaWarning",
    "Embedder",
    "Entailment",
    "Episode",
    "Examples",
    "Explanation",
    "ExportReport",
    "ExtractionError",
    "Extractor",
    "Fact",
    "Finding",
    "ForgetRequest",
    "FormatError",
    "HalfLife",
    "InputError",
    "Intent",
    "Item",
    "Lexicon",
    "Lint",
    "LoadError",
    "LoadReport",
    "LocalEmbedder",
    "LocalEntailment",
    "LogEntry",
    "Memory",
    "MemoryType",
    "ModelExtractor",
    "Moment",
    "MultilingualEmbedder",
    "NotFoundError",
    "OnConflict",
    "Ontology",
    "OpenAIEmbedder",
    "Outcome",
    "Plan",
    "Policy",
    "Precision",
    "Preview",
    "Problem",
    "Procedure",
    "ProcedureKind",
    "Proof",
    "Proposal",
    "Proposed",
    "ProviderError",
    "QueryError",
    "QueryTimeoutError",
    "Ranked",
    "ReadOnlyError",
    "Reason",
    "Recall",
    "Receipt",
    "Related",
    "Relation",
    "RemoteMemory",
    "Result",
    "Retention",
    "Right",
    "Ruling",
    "RulingKind",
    "Sensitivity",
    "ServerError",
    "ShapeError",
    "SleepReport",
    "Sleeper",
    "Statement",
    "StatementKind",
    "Status",
    "StorageError",
    "Store",
    "Task",
    "Temperature",
    "TextCheck",
    "Token",
    "TooLargeError",
    "Trace",
    "Tuning",
    "UsageError",
    "Verdict",
    "Verification",
    "Violation",
    "Wake",
    "Withheld",
    "Withholding",
    "Wording",
    "Working",
    "as_json",
    "connect",
    "lint",
    "open",
    "run_examples",
]


def _html(result: object) -> str | None:
    from doxa.display.notebook import html

    return html(result)


_Shown._render = _html

# A traceback should name an error as it is caught: `doxa.InputError`.
for _public in map(globals().get, __all__):
    if isinstance(_public, type) and issubclass(_public, Exception):
        _public.__module__ = __name__
