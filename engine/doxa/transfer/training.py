"""Procedures and their outcomes as JSON Lines, for fine-tuning."""

from __future__ import annotations

import json
from pathlib import Path
from typing import BinaryIO

from doxa.model.enums import Status
from doxa.model.records import Procedure
from doxa.records import episodes, procedures
from doxa.tenant.snapshot import Snapshot
from doxa.transfer.files import replacing


def export_procedures(snapshot: Snapshot, path: Path | BinaryIO, scope: str | None) -> int:
    listed = procedures.listing(snapshot, None, scope)
    current = [each for each in listed if each.status is Status.CURRENT]
    with replacing(path, snapshot.access.context.backend) as stream:
        # Escaped to ASCII, so that no reader can take a character for a line break.
        stream.writelines(f"{json.dumps(_example(snapshot, e, scope))}\n".encode() for e in current)
    return len(current)


def _example(snapshot: Snapshot, procedure: Procedure, scope: str | None) -> dict[str, object]:
    """Episodes that recall would withhold are left out: a model cannot be made to forget them."""
    rows = episodes.by_id(snapshot, procedure.evidence)
    cited = map(episodes.present, filter(snapshot.visibility(scope).may_use, rows))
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
