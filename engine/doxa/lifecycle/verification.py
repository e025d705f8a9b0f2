"""Checks that a tenant's log and records are as doxa wrote them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from doxa.model.errors import InputError, NotFoundError
from doxa.model.receipts import Checkpoint, Receipt, Signed, Verification
from doxa.model.reports import Problem
from doxa.model.signing import Signer, is_signed
from doxa.model.time import moment, parse_time
from doxa.storage.tables import LOG, marks
from doxa.tenant.log import COPY, hash_of, last_entry
from doxa.tenant.seals import SETUP, pages, seals_of, setup_seal
from doxa.tenant.snapshot import Snapshot

Statement = TypeVar("Statement", bound=Signed)


def signed(statement: Statement, signer: Signer) -> Statement:
    statement = replace(statement, public_key=signer.public_key)
    return replace(statement, signature=signer.sign(statement._message()))


def checkpoint(snapshot: Snapshot) -> Checkpoint:
    if (last := last_entry(snapshot.db)) is None:
        raise NotFoundError("Nothing has been written to this tenant, so it has no log")
    head = Checkpoint(number=last.number, hash=last.hash, at=moment(snapshot.now))
    return signed(head, snapshot.access.site.signer)


def verify(snapshot: Snapshot, kept: Sequence[object]) -> Verification:
    db, own_key = snapshot.db, snapshot.access.site.signer.public_key
    copies = LOG.select(db, "WHERE verb = ? ORDER BY number", COPY)
    keys = [*("".join(entry.ids[:1]) for entry in copies), own_key]
    problems = [*_chain(snapshot, keys), *_records(snapshot)]
    problems += (problem for each in kept for problem in _kept(snapshot, _parsed(each), keys))
    entries, logged = db.execute("SELECT count(*), coalesce(sum(records), 0) FROM log").fetchone()
    (records,) = db.execute("SELECT count(*) FROM seals WHERE seq <> ?", (SETUP,)).fetchone()
    if logged != records:
        problems.append(
            Problem("log", f"it accounts for {logged} records, and there are {records}")
        )
    return Verification(entries, records, own_key, problems)


def _chain(snapshot: Snapshot, keys: list[str]) -> Iterator[Problem]:
    previous, number, signers, at = "", 0, iter(keys), None
    key, unsigned = next(signers), False
    for row in LOG.scan(snapshot.db):
        place = f"log entry {row.number}"
        if row.verb == COPY:
            key = next(signers)
        if row.number != number + 1:
            yield Problem(place, "entries are missing before it")
        elif hash_of(row, previous) != row.hash:
            yield Problem(place, "it has been edited: its hash does not match")
        was_unsigned, unsigned = unsigned, not is_signed(row.hash.encode(), row.signature, key)
        if unsigned and not was_unsigned:
            yield Problem(
                place, "it, and perhaps those after it, was not signed by this store's key"
            )
        previous, number, at = row.hash, row.number, row.at
    if snapshot.head.revision > 0 and (at is None or at < snapshot.head.recorded_at):
        yield Problem("log", "it ends before the last write")


def _records(snapshot: Snapshot) -> Iterator[Problem]:
    db, sealed = snapshot.db, 0
    for page in pages(snapshot, 0):
        stored: dict[int, int] = {}
        for start in range(0, len(page), 500):
            seqs = [row.seq for row in page[start : start + 500]]
            stored.update(
                db.execute(f"SELECT seq, seal FROM seals WHERE seq IN ({marks(seqs)})", seqs)
            )
        sealed += len(stored)
        for row, (seq, seal) in zip(page, seals_of(snapshot, page), strict=True):
            if stored.get(seq) != seal:
                yield Problem(
                    row.id, f"it was {'edited' if seq in stored else 'added'} outside doxa"
                )
    (seals,) = db.execute("SELECT count(*) FROM seals WHERE seq <> ?", (SETUP,)).fetchone()
    if seals > sealed:
        yield Problem("records", f"{seals - sealed} were deleted outside doxa")
    found = db.execute("SELECT seal FROM seals WHERE seq = ?", (SETUP,)).fetchall()
    if snapshot.head.revision > 0 and [seal for (seal,) in found] != [setup_seal(snapshot)]:
        yield Problem("setup", "the trust, the ontologies or the scopes were edited outside doxa")


def _kept(snapshot: Snapshot, kept: Receipt | Checkpoint, keys: list[str]) -> Iterator[Problem]:
    place = f"receipt {kept.id}" if isinstance(kept, Receipt) else f"checkpoint {kept.number}"
    if kept.public_key not in keys:
        yield Problem(place, "it was not signed by this store's key")
    elif not is_signed(kept._message(), kept.signature, kept.public_key):
        yield Problem(place, "it has been edited: its signature does not match")
    elif isinstance(kept, Checkpoint):
        entry = LOG.one(snapshot.db, "WHERE number = ?", kept.number)
        if entry is None or entry.hash != kept.hash:
            yield Problem(place, "the log has since been cut short or rewritten")
    elif not kept.dry_run:
        erased = set(kept.erased)
        back = (row.id for page in pages(snapshot, 0) for row in page if row.id in erased)
        yield from (Problem(place, f"{id} is on record again") for id in back)


def _parsed(given: object) -> Receipt | Checkpoint:
    """Either of them, or what `as_json` made of it."""
    if isinstance(given, Receipt | Checkpoint):
        return given
    if isinstance(given, Mapping) and "at" in given:
        values: dict[str, Any] = {**given, "at": moment(parse_time(given["at"], "at")[0])}
        try:
            return Receipt(**values) if "erased" in values else Checkpoint(**values)
        except TypeError as error:
            raise InputError(f"This is not a receipt or a checkpoint: {error}") from error
    raise InputError(f"This is not a receipt or a checkpoint: {given!r:.60}")
