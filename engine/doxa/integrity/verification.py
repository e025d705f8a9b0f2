"""Checks that a tenant's log and records are as doxa wrote them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from doxa.integrity.log import COPY, ERASING_VERBS, hash_of, hash_of_actor
from doxa.integrity.seals import SETUP, Sealer, tenant_seal
from doxa.model.errors import InputError, NotFoundError
from doxa.model.receipts import Checkpoint, Receipt, Signed, Verification
from doxa.model.reports import Problem
from doxa.model.signing import Signer, is_signed
from doxa.model.terms import name_key
from doxa.model.time import Instant, moment, parse_time

Statement = TypeVar("Statement", bound=Signed)

_NOT_OUR_KEY = "not signed by this store's key"


class BrokenSeal(NamedTuple):
    seq: int
    problem: Problem


def signed(statement: Statement, signer: Signer) -> Statement:
    statement = replace(statement, public_key=signer.public_key)
    return replace(statement, signature=signer.sign(statement._message()))


def checkpoint(sealer: Sealer, now: Instant) -> Checkpoint:
    if (last := sealer.db.log.last()) is None:
        raise NotFoundError("Nothing has been written to this tenant, so it has no log")
    head = Checkpoint(number=last.number, hash=last.hash, at=moment(now))
    return signed(head, sealer.signer)


def verify(sealer: Sealer, kept: Sequence[object]) -> Verification:
    db, own_key = sealer.db, sealer.signer.public_key
    statements = list(map(parsed, kept))
    entries, logged = db.log.count(), db.log.records_accounted_for()
    records = db.seals.count() - db.seals.count(seq=SETUP)
    problems: list[Problem] = []
    try:
        problems += _problems(sealer, statements)
    except (AttributeError, TypeError, ValueError) as error:
        problems.append(Problem("rows", f"one holds what doxa never writes: {error}"))
    if logged != records:
        problems.append(Problem("log", f"it accounts for {logged} records, not {records}"))
    return Verification(entries, records, own_key, problems)


def broken_seals(sealer: Sealer) -> Iterator[BrokenSeal]:
    stored = dict(sealer.db.seals.all())
    if stored.pop(SETUP, None) != sealer.due_on_setup() and _has_history(sealer):
        what = "the trust, ontologies, closed scopes, sharing, owner or tenant's name"
        yield BrokenSeal(SETUP, Problem("setup", f"{what} was edited outside doxa"))
    for page in sealer.db.record_pages():
        due = sealer.due(page)
        for row in page:
            if (seal := stored.pop(row.seq, None)) != due[row.seq]:
                how = "added" if seal is None else "edited"
                yield BrokenSeal(row.seq, Problem(row.id, f"it was {how} outside doxa"))
    for seq in stored:
        yield BrokenSeal(seq, Problem(f"record {seq}", "it was deleted outside doxa"))


def _has_history(sealer: Sealer) -> bool:
    return sealer.db.changes.head().revision > 0


def _problems(sealer: Sealer, kept: list[Receipt | Checkpoint]) -> Iterator[Problem]:
    copies = sorted(sealer.db.log.all(verb=COPY))
    keys = [key for entry in copies for key in entry.ids[:1]]
    keys.append(sealer.signer.public_key)
    yield from _chain(sealer, keys)
    yield from (broken.problem for broken in broken_seals(sealer))
    yield from _strays(sealer)
    for statement in kept:
        yield from _kept(sealer, statement, keys)


def _chain(sealer: Sealer, keys: list[str]) -> Iterator[Problem]:
    """`keys` has the key of each store that the tenant has been in, and ends with this one's."""
    signers, last, well_signed = iter(keys), None, True
    key = next(signers)
    # From the very first number, so that an entry which was put before the others shows.
    for row in sealer.db.log.scan(after=-(2**63)):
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
    if _has_history(sealer) and (last is None or last.at < sealer.db.changes.head().tick):
        yield Problem("log", "it ends before the last write")


def _strays(sealer: Sealer) -> Iterator[Problem]:
    """Rulings and names are sealed with their records, so one that has none was put there."""
    db = sealer.db
    if rulings := len(db.rulings.without_record()):
        yield Problem("rulings", f"{rulings} are on no record")
    if renamed := [a for a in db.actors.all() if a.id != hash_of_actor(a.salt, a.name)]:
        yield Problem("actors", f"{len(renamed)} were renamed outside doxa")
    used = set(db.claims.terms())
    unused = {name.key for name in db.names.stream() if name.iri not in used}
    # A value that was once read as a name keeps that name on file.
    if strays := unused and unused - set(map(name_key, db.claims.values("spelling"))):
        yield Problem("names", f"{len(strays)} belong to no record")


def _kept(sealer: Sealer, kept: Receipt | Checkpoint, keys: list[str]) -> Iterator[Problem]:
    place = f"receipt {kept.id}" if isinstance(kept, Receipt) else f"checkpoint {kept.number}"
    if isinstance(kept, Receipt) and kept.dry_run:
        yield Problem(place, "it is from a dry run, which erased nothing")
    elif kept.public_key not in keys:
        yield Problem(place, f"it was {_NOT_OUR_KEY}")
    elif not is_signed(kept._message(), kept.signature, kept.public_key):
        yield Problem(place, "it has been edited: its signature does not match")
    elif isinstance(kept, Checkpoint):
        entry = sealer.db.log.find(number=kept.number)
        if entry is None or entry.hash != kept.hash:
            yield Problem(place, "the log has since been cut short or rewritten")
    elif not _was_issued_for(sealer, kept):
        yield Problem(place, "it was issued for another tenant")
    else:
        for row in sealer.db.records_among("id", kept.erased):
            yield Problem(place, f"{row.id} is on record again")


def _was_issued_for(sealer: Sealer, receipt: Receipt) -> bool:
    """A copy under another name or key has the receipt in its log."""
    return receipt.tenant_seal == tenant_seal(sealer.signer, sealer.tenant) or any(
        receipt.id in entry.ids for entry in sealer.db.log.among("verb", ERASING_VERBS)
    )


def parsed(given: object) -> Receipt | Checkpoint:
    """A receipt or a checkpoint, from itself or from what `as_json` made of it."""
    if isinstance(given, Receipt | Checkpoint):
        return given
    if not (isinstance(given, Mapping) and "at" in given):
        raise InputError(f"This is not a receipt or a checkpoint: {given!r:.60}")
    values: dict[str, Any] = {**given, "at": moment(parse_time(given["at"], "at")[0])}
    try:
        return Receipt(**values) if "erased" in values else Checkpoint(**values)
    except TypeError as error:
        raise InputError(f"This is not a receipt or a checkpoint: {error}") from error
