"""Checks that a tenant's log and records are as doxa wrote them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from doxa.integrity.log import COPY, ERASING_VERBS, hash_of, last_entry
from doxa.integrity.seals import SETUP, pages, seals_of, setup_seal
from doxa.model.errors import InputError, NotFoundError
from doxa.model.receipts import Checkpoint, Receipt, Signed, Verification
from doxa.model.reports import Problem
from doxa.model.signing import Signer, is_signed
from doxa.model.terms import name_key
from doxa.model.time import moment, parse_time
from doxa.storage.tables import LOG, NAMES, TEXT_TABLES
from doxa.tenant.snapshot import Access, Snapshot

Statement = TypeVar("Statement", bound=Signed)

_NOT_OUR_KEY = "not signed by this store's key"
_STRAY_RULINGS = (
    "SELECT count(*) FROM rulings WHERE NOT EXISTS (SELECT 1 FROM claims WHERE id = claim) "
    "AND NOT EXISTS (SELECT 1 FROM procedures WHERE id = claim)"
)


class BrokenSeal(NamedTuple):
    seq: int
    problem: Problem


def signed(statement: Statement, signer: Signer) -> Statement:
    statement = replace(statement, public_key=signer.public_key)
    return replace(statement, signature=signer.sign(statement._message()))


def tenant_seal(access: Access) -> str:
    return access.context.signer.seal(["tenant", access.tenant]).to_bytes(8, signed=True).hex()


def checkpoint(snapshot: Snapshot) -> Checkpoint:
    if (last := last_entry(snapshot.db)) is None:
        raise NotFoundError("Nothing has been written to this tenant, so it has no log")
    head = Checkpoint(number=last.number, hash=last.hash, at=moment(snapshot.now))
    return signed(head, snapshot.access.context.signer)


def verify(snapshot: Snapshot, kept: Sequence[object]) -> Verification:
    db, own_key = snapshot.db, snapshot.access.context.signer.public_key
    statements = list(map(_parsed, kept))
    entries, logged = db.execute("SELECT count(*), coalesce(sum(records), 0) FROM log").fetchone()
    (records,) = db.execute("SELECT count(*) FROM seals WHERE seq <> ?", (SETUP,)).fetchone()
    problems: list[Problem] = []
    try:
        problems += _problems(snapshot, statements)
    except (AttributeError, TypeError, ValueError) as error:
        problems.append(Problem("rows", f"one holds what doxa never writes: {error}"))
    if logged != records:
        problems.append(Problem("log", f"it accounts for {logged} records, not {records}"))
    return Verification(entries, records, own_key, problems)


def broken_seals(snapshot: Snapshot) -> Iterator[BrokenSeal]:
    stored = dict(snapshot.db.execute("SELECT seq, seal FROM seals").fetchall())
    if stored.pop(SETUP, None) != setup_seal(snapshot) and _has_history(snapshot):
        what = "the trust, the ontologies, the closed scopes, the sharing or the tenant's name"
        yield BrokenSeal(SETUP, Problem("setup", f"{what} was edited outside doxa"))
    for page in pages(snapshot, 0):
        due = seals_of(snapshot, page)
        for row in page:
            if (seal := stored.pop(row.seq, None)) != due[row.seq]:
                how = "added" if seal is None else "edited"
                yield BrokenSeal(row.seq, Problem(row.id, f"it was {how} outside doxa"))
    for seq in stored:
        yield BrokenSeal(seq, Problem(f"record {seq}", "it was deleted outside doxa"))


def _has_history(snapshot: Snapshot) -> bool:
    return snapshot.head.revision > 0


def _problems(snapshot: Snapshot, kept: list[Receipt | Checkpoint]) -> Iterator[Problem]:
    copies = LOG.select(snapshot.db, "WHERE verb = ? ORDER BY number", COPY)
    keys = [key for entry in copies for key in entry.ids[:1]]
    keys.append(snapshot.access.context.signer.public_key)
    yield from _chain(snapshot, keys)
    yield from (broken.problem for broken in broken_seals(snapshot))
    yield from _strays(snapshot)
    for statement in kept:
        yield from _kept(snapshot, statement, keys)


def _chain(snapshot: Snapshot, keys: list[str]) -> Iterator[Problem]:
    """`keys` has the key of each store that the tenant has been in, and ends with this one's."""
    signers, last, well_signed = iter(keys), None, True
    key = next(signers)
    # From the very first number, so that an entry which was put before the others shows.
    for row in LOG.scan(snapshot.db, after=-(2**63)):
        place = f"log entry {row.number}"
        if row.verb == COPY:
            key = next(signers, key)
        if row.number != (last.number + 1 if last else 1):
            yield Problem(place, "entries are missing before it, or it was added")
        elif hash_of(row, last.hash if last else "") != row.hash:
            yield Problem(place, "it has been edited: its hash does not match")
        so_far, well_signed = well_signed, is_signed(row.hash.encode(), row.signature, key)
        if so_far and not well_signed:
            yield Problem(place, f"it, and perhaps those after it, was {_NOT_OUR_KEY}")
        last = row
    if _has_history(snapshot) and (last is None or last.at < snapshot.head.tick):
        yield Problem("log", "it ends before the last write")


def _strays(snapshot: Snapshot) -> Iterator[Problem]:
    """Rulings and names are sealed with their records, so one that has none was put there."""
    db = snapshot.db
    if rulings := db.execute(_STRAY_RULINGS).fetchone()[0]:
        yield Problem("rulings", f"{rulings} are on no record")
    used = set(snapshot.ledger.terms())
    if unused := {name.key for name in NAMES.everything(db) if name.iri not in used}:
        # A value that was once read as a name keeps that name on file.
        spelt = db.execute("SELECT DISTINCT spelling FROM claims WHERE spelling IS NOT NULL")
        if strays := unused - {name_key(spelling) for (spelling,) in spelt.fetchall()}:
            yield Problem("names", f"{len(strays)} belong to no record")


def _kept(snapshot: Snapshot, kept: Receipt | Checkpoint, keys: list[str]) -> Iterator[Problem]:
    place = f"receipt {kept.id}" if isinstance(kept, Receipt) else f"checkpoint {kept.number}"
    if isinstance(kept, Receipt) and kept.dry_run:
        yield Problem(place, "it is from a dry run, which erased nothing")
    elif kept.public_key not in keys:
        yield Problem(place, f"it was {_NOT_OUR_KEY}")
    elif not is_signed(kept._message(), kept.signature, kept.public_key):
        yield Problem(place, "it has been edited: its signature does not match")
    elif isinstance(kept, Checkpoint):
        entry = LOG.one(snapshot.db, "WHERE number = ?", kept.number)
        if entry is None or entry.hash != kept.hash:
            yield Problem(place, "the log has since been cut short or rewritten")
    elif not _was_issued_for(snapshot, kept):
        yield Problem(place, "it was issued for another tenant")
    else:
        texts = (
            row for table in TEXT_TABLES for row in table.among(snapshot.db, "id", kept.erased)
        )
        for row in (*snapshot.ledger.among("id", kept.erased), *texts):
            yield Problem(place, f"{row.id} is on record again")


def _was_issued_for(snapshot: Snapshot, receipt: Receipt) -> bool:
    """A copy under another name or key has the receipt in its log."""
    return receipt.tenant_seal == tenant_seal(snapshot.access) or any(
        receipt.id in entry.ids for entry in LOG.among(snapshot.db, "verb", ERASING_VERBS)
    )


def _parsed(given: object) -> Receipt | Checkpoint:
    """Either of them, or what `as_json` made of it."""
    if isinstance(given, Receipt | Checkpoint):
        return given
    if not (isinstance(given, Mapping) and "at" in given):
        raise InputError(f"This is not a receipt or a checkpoint: {given!r:.60}")
    values: dict[str, Any] = {**given, "at": moment(parse_time(given["at"], "at")[0])}
    try:
        return Receipt(**values) if "erased" in values else Checkpoint(**values)
    except TypeError as error:
        raise InputError(f"This is not a receipt or a checkpoint: {error}") from error
