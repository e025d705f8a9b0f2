"""Keeping the stored vectors whole: embedding what lacks one, and looking for faults."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from doxa.model.errors import UsageError
from doxa.model.reports import Diagnosis, Problem
from doxa.model.terms import new_id
from doxa.recall.index.embedding import Semantics
from doxa.recall.index.vectors import decode, embed_records
from doxa.storage.table import batched
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer

_BATCH = 500
# An outlier is this many deviations out, among enough vectors for that to mean something.
_FAR_OUT, _ENOUGH_TO_COMPARE = 6, 50
_DEVIATIONS_A_MAD, _LEAST_DEVIATION = 1.4826, 0.02
_UNIT_TOLERANCE = 0.05


def embed_missing(
    access: Access,
    semantics: Semantics,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Commits a batch at a time, holding no lock while it embeds, so it can stop and resume."""
    model, made = str(semantics.model), 0
    with Snapshot(access) as snapshot:
        missing = snapshot.db.vectors.missing(model)
    for done, seqs in enumerate(batched(missing, _BATCH)):
        with Snapshot(access) as snapshot:
            stored, epoch = embed_records(snapshot, semantics, seqs), snapshot.setup.epoch
        with Writer(access, "reindex") as writer:
            if writer.setup.epoch == epoch:
                writer.db.vectors.save(model, stored)
                writer.db.settings.put("reindexed", new_id(""))
                made += len(stored)
        if progress:
            progress(done * _BATCH + len(seqs), len(missing))
    return made


def reindex(
    access: Access, semantics: Semantics, rebuild: bool, progress: Callable[[int, int], None] | None
) -> int:
    """The old model's vectors stay until the new model's are complete."""
    if semantics.model is None:
        raise UsageError(
            "There is nothing to reindex with: the store was opened with embedder=None."
        )
    with Writer(access, "reindex") as writer:
        if rebuild:
            writer.db.vectors.delete(model=semantics.model)
            writer.renew_epoch()
    made = embed_missing(access, semantics, progress=progress)
    with Writer(access, "reindex") as writer:
        writer.db.vectors.keep_only(semantics.model)
    return made


def diagnose(snapshot: Snapshot, model: str | None) -> Diagnosis:
    db = snapshot.db
    ids = db.vectors.record_ids()
    counts = {name: db.vectors.count(model=name) for name in db.vectors.models()}
    missing = len(db.vectors.missing(model)) if model else 0
    orphans, duplicates, outliers = list[Problem](), list[Problem](), list[Problem]()
    for name in counts:
        stored = [each[:2] for page in db.vectors.of_model(name) for each in page]
        first: dict[bytes, int] = {}
        for seq, vector in stored:
            if seq not in ids:
                orphans.append(Problem(f"vector {seq}", f"its record is gone ({name})"))
            elif (earlier := first.setdefault(vector, seq)) != seq and not ids[seq].startswith("c"):
                duplicates.append(Problem(ids[seq], f"it has the same vector as {ids[earlier]}"))
        outliers.extend(
            Problem(ids[seq], why) for seq, why in _outliers([e for e in stored if e[0] in ids])
        )
    return Diagnosis(model, counts, missing, orphans, duplicates, outliers)


def _outliers(stored: list[tuple[int, bytes]]) -> list[tuple[int, str]]:
    if not stored:
        return []
    width = int(np.median([len(vector) for _, vector in stored])) // 2 * 2
    found = [
        (seq, "its vector has the wrong size") for seq, vector in stored if len(vector) != width
    ]
    if not (sized := [each for each in stored if len(each[1]) == width and width]):
        return found
    vectors = np.nan_to_num(decode([vector for _, vector in sized]), nan=0, posinf=0, neginf=0)
    unit = np.abs(np.linalg.norm(vectors, axis=1) - 1) < _UNIT_TOLERANCE
    closeness = vectors @ vectors.mean(axis=0)
    middle = np.median(closeness)
    spread = max(_DEVIATIONS_A_MAD * float(np.median(np.abs(closeness - middle))), _LEAST_DEVIATION)
    for (seq, _), is_unit, close in zip(sized, unit, closeness, strict=True):
        if not is_unit:
            found.append((seq, "its vector is not of unit length"))
        elif len(sized) >= _ENOUGH_TO_COMPARE and close < middle - _FAR_OUT * spread:
            found.append((seq, "its vector is far from all the others"))
    return found
