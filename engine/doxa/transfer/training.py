"""Procedures and their outcomes as JSON Lines, for fine-tuning."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

from doxa.model.enums import Status
from doxa.model.errors import InputError, StorageError
from doxa.model.records import Procedure
from doxa.records import episodes, procedures
from doxa.tenant.snapshot import Snapshot


def export_procedures(snapshot: Snapshot, path: Path, scope: str | None) -> int:
    if snapshot.access.context.backend.owns(path):
        raise InputError(f"{path} is part of the live store, and cannot be written over")
    listed = procedures.listing(snapshot, None, scope)
    current = [each for each in listed if each.status is Status.CURRENT]
    _write(path, (_example(snapshot, each, scope) for each in current))
    return len(current)


def _example(snapshot: Snapshot, procedure: Procedure, scope: str | None) -> dict[str, object]:
    """Episodes that recall would withhold are left out: a model cannot be made to forget them."""
    trust = snapshot.setup.trust
    cited = [
        episodes.present(row)
        for row in episodes.by_id(snapshot, procedure.evidence)
        if trust.of(row.source) >= trust.floor and (scope is None or row.scope in (None, scope))
    ]
    return {
        "id": procedure.id,
        "kind": procedure.kind,
        "text": procedure.text,
        "steps": procedure.steps,
        "cues": procedure.cues,
        "action": procedure.action,
        "source": procedure.source,
        "helped": procedure.helped,
        "hindered": procedure.hindered,
        "outcomes": [
            {"id": each.id, "at": str(each.at), "text": each.text, "result": each.result}
            for each in cited
        ],
    }


def _write(path: Path, examples: Iterable[dict[str, object]]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".doxa-") as folder:
            draft = Path(folder) / "export"
            draft.touch(0o600)
            # Escaped to ASCII, so that no reader can take a character for a line break.
            with draft.open("w", encoding="ascii", newline="\n") as stream:
                stream.writelines(json.dumps(example) + "\n" for example in examples)
            draft.replace(path)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror or error}") from error
