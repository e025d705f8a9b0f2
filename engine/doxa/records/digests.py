"""Digests as they are stored and shown."""

from __future__ import annotations

from doxa.model.records import Digest
from doxa.model.rows import DigestRow
from doxa.model.time import moment
from doxa.tenant.visibility import stated_level


def present(row: DigestRow) -> Digest:
    level = stated_level(row)
    since, until = moment(row.since), moment(row.until)
    return Digest(
        row.id, row.text, row.kind, row.label, since, until, row.evidence, row.scope, level
    )
