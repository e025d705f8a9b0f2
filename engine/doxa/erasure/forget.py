"""Erasure with proof: delete, rewrite the files, search them, and sign for the result."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from doxa.erasure import reasons
from doxa.erasure.leftovers import loose_text
from doxa.erasure.mentions import Mentions, said_in, said_in_state
from doxa.erasure.phrases import Likenesses, Phrases
from doxa.erasure.plan import ErasurePlan
from doxa.erasure.removal import remove
from doxa.erasure.residue import look_for, needles_for
from doxa.erasure.targets import Planner
from doxa.integrity.seals import tenant_seal
from doxa.integrity.verification import parsed, signed
from doxa.model.errors import NotFoundError, StorageError
from doxa.model.policy import SLEEP
from doxa.model.receipts import Receipt
from doxa.model.rows import ClaimRow, EpisodeRow, ProcedureRow, ReceiptRow, RecordRow, WorkingRow
from doxa.model.terms import Literal, new_id
from doxa.model.time import moment
from doxa.model.vocabulary import ENTITY
from doxa.storage.state import UNWRITTEN
from doxa.tenant.snapshot import Access, Snapshot
from doxa.tenant.writer import Writer
from doxa.text import english
from doxa.text.sentences import sentences

Unverified = dict[str, set[bytes]]
"""What each of a tenant's unfinished erasures must still be searched for. It is never stored."""

_OUT_OF_REACH = (
    "other tenants",
    "backups and exports",
    "blocks that the file system or the disk has remapped",
)
_TEXT_UNKNOWN = "the text of the earlier erasure, which was never found gone and is no longer known"
_CUT_SHORT = "The records are deleted, but the end of the search for their bytes was not recorded"
# With a receipt's id, the name of a setting that lasts until a search has found nothing.
_UNSEARCHED = "unsearched "
_BRIEF_WAIT = 1.0
# Two records that share a shorter sentence, such as "Thank you", do not say the same thing.
_FEWEST_WORDS = 4


def forget(
    access: Access, planner: Planner, dry_run: bool, unverified: Unverified, expiring: bool = False
) -> Receipt:
    with Snapshot(access) as snapshot:
        if dry_run:
            return preview(snapshot, planner, dry_run)
        if snapshot.head is UNWRITTEN:
            return signed(preview(snapshot, planner, dry_run), access.context.signer)
    id = new_id("x")
    verb, source = ("expire", SLEEP) if expiring else ("forget", "user")
    with Writer(access, verb, source=source) as writer:
        planner(writer, plan := ErasurePlan(writer))
        writer.log([id])
        leftovers = remove(writer, plan)
        needles = needles_for([*_erased_text(plan), *leftovers])
        lost = _unsearched(writer, plan.repeats) - unverified.keys()
        writer.db.settings.put(_UNSEARCHED + id, "" if needles else None)
        receipt = _listing(writer, plan, id, lambda row: True)
        receipt = replace(receipt, unchecked=[_TEXT_UNKNOWN] if lost else [])
        so_far = signed(replace(receipt, incomplete=[_CUT_SHORT]), access.context.signer)
        writer.db.receipts.insert([ReceiptRow(id, writer.head.revision, _as_stored(so_far))])
        access.context.backend.expect_purge(writer.db.transaction)
    unverified[id] = needles
    return _purge_and_search(access, receipt, unverified)


def receipts(snapshot: Snapshot, limit: int) -> list[Receipt]:
    stored = (parsed(json.loads(row.body)) for row in snapshot.db.receipts.latest(limit)[::-1])
    return [each for each in stored if isinstance(each, Receipt)]


def erase_tenant(access: Access, unverified: Unverified) -> Receipt:
    with Snapshot(access) as snapshot:
        if snapshot.head is UNWRITTEN and not unverified:
            raise NotFoundError(f"There is no tenant {access.tenant!r:.80}")
    with Writer(access, "erase") as writer:
        erased, needles = [], needles_for([access.tenant, *loose_text(writer.db)])
        for page in chain(writer.db.record_pages(), [writer.db.working.all()]):
            erased += _ids(page)
            needles |= needles_for(_text_of(page))
        writer.db.empty()
        access.context.backend.expect_purge(writer.db.transaction)
    receipt = replace(_blank_receipt(access, new_id("x")), erased=erased)
    unverified[receipt.id] = needles
    receipt = _purge_and_search(access, receipt, unverified)
    if not receipt.incomplete:
        access.context.backend.discard(access.tenant)
    return receipt


def preview(snapshot: Snapshot, planner: Planner, dry_run: bool) -> Receipt:
    """It lists only what the caller is cleared for, or it would be a way to search secrets."""
    planner(snapshot, plan := ErasurePlan(snapshot, is_preview=True))
    return replace(
        _listing(snapshot, plan, new_id("x"), snapshot.sees),
        verified=not dry_run,
        checked=[] if dry_run else ["nothing has been written to this tenant"],
        dry_run=dry_run,
    )


def _listing(
    snapshot: Snapshot, plan: ErasurePlan, id: str, listed: Callable[[RecordRow | WorkingRow], bool]
) -> Receipt:
    """A receipt with the plan's ids. Of those that stay, it names only what the caller may see."""
    erased = _ids(filter(listed, [*plan.erased.values(), *plan.working]))
    redacted = _ids(filter(listed, plan.redacted.values()))
    staying = {row.id: row for row in _saying_the_same(snapshot, plan)}
    staying |= {row.id: row for row in snapshot.db.records_among("seq", list(plan.doubtful))}
    gone = {row.id for row in (*plan.erased.values(), *plan.working)}
    also_in = _ids(row for id, row in staying.items() if id not in gone and snapshot.sees(row))
    why = {id: plan.doubtful.get(getattr(staying[id], "seq", 0), reasons.ALIKE) for id in also_in}
    why |= {id: "; ".join(filter(None, (plan.why[id], why.get(id)))) for id in (*erased, *redacted)}
    blank = _blank_receipt(snapshot.access, id)
    return replace(blank, erased=erased, redacted=redacted, also_in=also_in, why=why)


def _as_stored(receipt: Receipt) -> str:
    return json.dumps(receipt._plain())


def _blank_receipt(access: Access, id: str) -> Receipt:
    return Receipt(
        id=id,
        tenant_seal=tenant_seal(access.context.signer, access.tenant),
        at=moment(access.context.now()),
        erased=[],
        redacted=[],
        also_in=[],
        verified=False,
        checked=[],
        unchecked=[],
        incomplete=[],
    )


def _purge_and_search(access: Access, receipt: Receipt, unverified: Unverified) -> Receipt:
    """Purges and searches, for this erasure and for the unfinished ones before it."""
    pending = dict(unverified)
    checked, unchecked, incomplete = list[str](), list(receipt.unchecked), list[str]()
    beyond = list(_OUT_OF_REACH)
    try:
        access.context.backend.purge(access.tenant)
    except StorageError as error:
        incomplete.append(f"The records are deleted, but their bytes were not cleared: {error}")
    try:
        residue, inspection = look_for(access, sorted(set[bytes]().union(*pending.values())))
    except StorageError as error:
        incomplete.append(f"The search for erased text failed: {error}")
    else:
        checked += inspection.checked
        unchecked += inspection.unchecked
        beyond = [*inspection.beyond, *beyond]
        if residue:
            incomplete.append(f"{residue} erased words or passages are still in the tenant's files")
    finished = replace(
        receipt,
        verified=bool(checked) and not incomplete and not unchecked,
        checked=checked,
        unchecked=[*unchecked, *beyond],
        incomplete=incomplete,
    )
    finished = signed(finished, access.context.signer)
    _note_outcome(access, finished, () if incomplete else list(pending), unverified)
    return finished


def _unsearched(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    return {id for id in ids if snapshot.db.settings.get(_UNSEARCHED + id) is not None}


def _note_outcome(
    access: Access, receipt: Receipt, searched: Sequence[str], unverified: Unverified
) -> None:
    """If this cannot be written now, the next erasure repeats the searches."""
    with suppress(StorageError):
        with Writer(access, "forget", _BRIEF_WAIT) as writer:
            if writer.previous.revision == 0:
                writer.abandon()  # the tenant is erased, and a write would found it anew
            writer.db.receipts.update({"body": _as_stored(receipt)}, id=receipt.id)
            for id in searched:
                writer.db.settings.put(_UNSEARCHED + id, None)
        for id in searched:
            unverified.pop(id, None)


def _ids(rows: Iterable[RecordRow | WorkingRow]) -> list[str]:
    """In order of arrival."""
    return [row.id for row in sorted(rows, key=lambda row: getattr(row, "seq", 0))]


def _erased_text(plan: ErasurePlan) -> Iterator[str]:
    yield from _text_of([*plan.erased.values(), *plan.working])
    yield from (*plan.mentions.phrases.texts, *plan.values, *plan.struck)


def _text_of(rows: Iterable[RecordRow | WorkingRow]) -> Iterator[str]:
    for row in rows:
        yield from said_in_state(row) if isinstance(row, WorkingRow) else said_in(row)
        if isinstance(row, ClaimRow):
            for term in (row.subject, row.relation, row.value):
                if not term.startswith(ENTITY):
                    yield term.lexical if isinstance(term, Literal) else term


def _saying_the_same(snapshot: Snapshot, plan: ErasurePlan) -> Iterator[RecordRow | WorkingRow]:
    """The records that will still have what was asked for: a phrase, value, sentence or triple."""
    if asked := plan.mentions.phrases:
        handles = (joint.join(name.split()) for name in plan.names for joint in ("", "."))
        mentions = Mentions(snapshot, Likenesses([*asked.texts, *plan.names, *handles]))
    else:
        mentions = Mentions(snapshot, Phrases([*plan.values, *_statements(plan)]))
    for row in (*mentions.texts(), *mentions.claims()):
        if (left := plan.staying(row)) is not None and mentions.in_record(left):
            yield left
    yield from mentions.working()
    yield from _by_part_of_a_name(snapshot, plan)
    for row in () if asked else plan.erased.values():
        if isinstance(row, ClaimRow):
            alike = snapshot.db.claims.claims(row.relation, row.subject, row.value)
            yield from (claim for claim in alike if claim.negated == row.negated)


def _by_part_of_a_name(snapshot: Snapshot, plan: ErasurePlan) -> Iterator[RecordRow]:
    """ "Dev" or "Mr. Patel" may be Dev Patel: too unsure to erase, and too likely to keep quiet."""
    split = (name.split() for name in plan.names)
    for part in {p for parts in split if len(parts) > 1 for p in (parts[0], parts[-1])}:
        if part.istitle() and part.isalpha() and part.lower() not in english.STOPWORDS:
            alone = re.compile(rf"(?<!\w){re.escape(part)}(?!\w| [A-Z]\w)")
            rows = filter(None, map(plan.staying, Mentions(snapshot, Phrases([part])).texts()))
            yield from (row for row in rows if alone.search(getattr(row, "text", "")))


def _statements(plan: ErasurePlan) -> Iterator[str]:
    for row in plan.erased.values():
        if isinstance(row, EpisodeRow | ProcedureRow):
            yield row.text
            long = (each for each in sentences(row.text) if len(each.split()) >= _FEWEST_WORDS)
            yield from (sentence.rstrip(".!?") for sentence in long)
