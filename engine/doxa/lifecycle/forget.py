"""Erasure with proof: delete, rewrite the files, search them, and sign for the result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doxa.lifecycle.erasure_plan import ErasurePlan, Record, said_in
from doxa.lifecycle.phrases import Phrases
from doxa.lifecycle.removal import remove
from doxa.lifecycle.residue import look_for, needles_for, saying_the_same
from doxa.lifecycle.targets import Planner
from doxa.lifecycle.verification import signed
from doxa.model.errors import NotFoundError, StorageError
from doxa.model.receipts import Receipt
from doxa.model.rows import ClaimRow, DigestRow
from doxa.model.terms import Literal, new_id
from doxa.model.time import moment
from doxa.storage import tables
from doxa.tenant.seals import pages
from doxa.tenant.snapshot import UNWRITTEN, Access, Snapshot
from doxa.tenant.writer import Writer

_OUT_OF_REACH = ("backups and exports", "blocks that the file system or the disk has remapped")
_MOST_PHRASES = 200

Unverified = set[bytes]
"""What a tenant's unfinished erasures must still be searched for. It is never stored."""


def forget(
    access: Access, planner: Planner, dry_run: bool, unverified: Unverified, verb: str = "forget"
) -> Receipt:
    with Snapshot(access) as snapshot:
        if dry_run or snapshot.head is UNWRITTEN:
            return preview(snapshot, planner, dry_run)
    id = new_id("x")
    with Writer(access, verb) as writer:
        planner(writer, plan := ErasurePlan(writer))
        writer.logged.append(id)
        working = _working_ids(writer, plan.phrases)
        names = remove(writer, plan)
        access.site.backend.expect_purge(writer.db)
    texts = [*_texts(plan.erased.values()), *plan.struck, *plan.phrases.texts, *plan.values, *names]
    unverified.update(needles_for(texts))
    with Snapshot(access) as snapshot:
        also_in = sorted(set(saying_the_same(snapshot, _gist(plan))))
    erased = [*_ids(plan.erased.values()), *working]
    return _see_through(access, unverified, id, erased, _ids(plan.redacted.values()), also_in)


def erase_tenant(access: Access, unverified: Unverified) -> Receipt:
    with Snapshot(access) as snapshot:
        if snapshot.head is UNWRITTEN and not unverified:
            raise NotFoundError(f"There is no tenant {access.tenant!r:.80}")
    with Writer(access, "erase") as writer:
        erased = [row.id for row in tables.WORKING.select(writer.db)]
        unverified.update(needles_for(r.label for r in tables.NAMES.everything(writer.db)))
        unverified.update(needles_for([access.tenant]))
        for page in pages(writer, 0):
            erased += (row.id for row in page)
            unverified.update(needles_for(_texts(page)))
        tables.empty_tenant(writer.db)
        access.site.backend.expect_purge(writer.db)
    receipt = _see_through(access, unverified, new_id("x"), erased, [], [])
    if not receipt.incomplete:
        access.site.backend.discard(access.tenant)
    return receipt


def preview(snapshot: Snapshot, planner: Planner, dry_run: bool) -> Receipt:
    """It lists only what the caller is cleared for, or it would be a way to search secrets."""
    planner(snapshot, plan := ErasurePlan(snapshot))
    visible = snapshot.visible()

    def cleared(row: Record) -> bool:
        return (
            visible(row) if isinstance(row, ClaimRow) else snapshot.access.clears(row.sensitivity)
        )

    others = set(saying_the_same(snapshot, _gist(plan)))
    others -= {row.id for row in (*plan.erased.values(), *plan.redacted.values())}
    rows = [*snapshot.ledger.among("id", list(others))]
    rows += (row for table in tables.TEXT_TABLES for row in table.among(snapshot.db, "id", others))
    return Receipt(
        id=new_id("x"),
        at=moment(snapshot.now),
        erased=_ids(filter(cleared, plan.erased.values())),
        redacted=_ids(filter(cleared, plan.redacted.values())),
        also_in=_ids(filter(cleared, rows)),
        verified=not dry_run,
        checked=[] if dry_run else ["nothing has been written to this tenant"],
        unchecked=[],
        incomplete=[],
        dry_run=dry_run,
    )


def _see_through(
    access: Access,
    unverified: Unverified,
    id: str,
    erased: list[str],
    redacted: list[str],
    also_in: list[str],
) -> Receipt:
    needles = sorted(unverified)
    incomplete: list[str] = []
    checked: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    beyond: tuple[str, ...] = ()
    try:
        access.site.backend.purge(access.tenant)
    except StorageError as error:
        incomplete.append(f"The records are deleted, but their bytes were not cleared: {error}")
    try:
        residue, (_, checked, unchecked, beyond) = look_for(access, needles)
    except StorageError as error:
        incomplete.append(f"The search for erased text failed: {error}")
    else:
        if residue:
            incomplete.append(f"{residue} erased words or passages are still in the tenant's files")
    if not needles:
        checked, unchecked = (
            (),
            ("the erased text, which is no longer known and so was not sought",),
        )
    if not incomplete:
        unverified.difference_update(needles)
    receipt = Receipt(
        id=id,
        at=moment(access.site.now()),
        erased=erased,
        redacted=redacted,
        also_in=also_in,
        verified=bool(checked) and not incomplete and not unchecked,
        checked=list(checked),
        unchecked=[*unchecked, *beyond, *_OUT_OF_REACH],
        incomplete=incomplete,
    )
    return signed(receipt, access.site.signer)


def _ids(rows: Iterable[Record]) -> list[str]:
    return [row.id for row in sorted(rows, key=lambda row: row.seq)]


def _texts(rows: Iterable[Record]) -> Iterator[str]:
    for row in rows:
        yield from said_in(row).split("\n")
        if isinstance(row, ClaimRow):
            yield row.value.lexical if isinstance(row.value, Literal) else ""


def _gist(plan: ErasurePlan) -> Phrases:
    """What another record would have to hold, to be saying the same thing."""
    rows = (row for row in plan.erased.values() if not isinstance(row, ClaimRow | DigestRow))
    said = plan.phrases.texts or [
        *plan.values,
        *(row.text[:500].rpartition(" ")[0] if len(row.text) > 500 else row.text for row in rows),
    ]
    return Phrases(said[:_MOST_PHRASES])


def _working_ids(snapshot: Snapshot, phrases: Phrases) -> list[str]:
    rows = tables.WORKING.select(snapshot.db) if phrases else ()
    return [row.id for row in rows if phrases.in_text(f"{row.task}\n{row.name}\n{row.value}")]
