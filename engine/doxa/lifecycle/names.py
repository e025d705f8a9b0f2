"""Names in conversation: short forms of those on record, and near misses that may be the same."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from doxa.model.errors import ContradictionError, InputError
from doxa.model.literals import PythonValue
from doxa.model.policy import SLEEP
from doxa.model.records import Claim, Fact
from doxa.model.rows import NameRow
from doxa.model.terms import Term, name_key
from doxa.model.vocabulary import SAME_AS
from doxa.storage.tables import NAMES
from doxa.tenant.drafts import Statement
from doxa.tenant.filing import Filing
from doxa.tenant.remember import alias
from doxa.tenant.resolver import is_bare_text
from doxa.tenant.writer import Writer

_ALIKE = 0.87
_MOST_COMPARED = 200
_SHORTEST = 4


class Names:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._new: list[NameRow] = []

    def in_full(self, name: str) -> str:
        """A person's or a thing's whole name, if just one that the owner is tied to starts so."""
        longer = self._longer(name)
        owner = self._named(self._writer.access.owner)
        if not longer or owner is None:
            return name
        ledger, relations = self._writer.ledger, self._writer.setup.program.claimed
        tied = [
            row for row in longer if any(ledger.claims(r, owner.iri, row.iri, 1) for r in relations)
        ]
        return self._only(name, tied)

    def value_in_full(self, subject: str, relation: Term, value: PythonValue) -> PythonValue:
        """The context of a value is what its subject has had for the same relation."""
        if not is_bare_text(value) or self._writer.setup.schema.traits(relation).takes_literals:
            return value
        longer, holder = self._longer(str(value)), self._named(subject)
        if not longer or holder is None:
            return value
        claims = self._writer.ledger.claims
        return self._only(
            str(value), [row for row in longer if claims(relation, holder.iri, row.iri, 1)]
        )

    def note_new(self, names: Iterable[NameRow]) -> None:
        self._new = list(names)

    def propose_aliases(self, claim: Claim) -> Iterator[Fact]:
        """Each is stored as a claim that is too weak to be believed, so it waits in `pending`."""
        writer, said = (
            self._writer,
            Statement(Filing(SLEEP, claim.scope, claim.sensitivity), evidence=claim.evidence),
        )
        for new in self._new:
            for old in self._starting(new.key[:2]) if len(new.key) >= _SHORTEST else ():
                if old.key != new.key and _near(new, old) and not self._proposed(new, old):
                    try:
                        with writer.attempt():
                            yield alias(writer, new.label, old.label, said).fact
                    except (ContradictionError, InputError):
                        continue  # the ontology or a shape says that they are two things

    def _proposed(self, new: NameRow, old: NameRow) -> bool:
        current = self._named(new.label)
        ends = (current.iri if current else new.iri, old.iri)
        return any(self._writer.ledger.claims(SAME_AS, *pair) for pair in (ends, ends[::-1]))

    def _named(self, name: str) -> NameRow | None:
        return NAMES.one(self._writer.db, "WHERE key = ?", name_key(name))

    def _longer(self, name: str) -> list[NameRow]:
        if self._named(name) is not None:
            return []
        return [row for row in self._starting(name_key(name) + " ") if _is_proper(row)]

    def _starting(self, start: str) -> list[NameRow]:
        within = f"WHERE key >= ? AND key < ? ORDER BY key LIMIT {_MOST_COMPARED}"
        return NAMES.select(self._writer.db, within, start, start + "\U0010ffff")

    @staticmethod
    def _only(name: str, candidates: list[NameRow]) -> str:
        if len(candidates) > 1:
            raise InputError(f"{name!r} could be any of {len(candidates)} names on record")
        return candidates[0].label if candidates else name


def _is_proper(row: NameRow) -> bool:
    return all(not word[0].islower() for word in (row.label.split()[0], row.label.split()[-1]))


def _near(one: NameRow, other: NameRow) -> bool:
    """Names that differ in a number, such as two lockers, are never near."""
    if re.findall(r"\d+", one.key) != re.findall(r"\d+", other.key):
        return False
    short, long = sorted((one, other), key=lambda row: len(row.key))
    if long.key.startswith(short.key + " "):
        return _is_proper(short) and _is_proper(long)
    matcher = SequenceMatcher(None, one.key, other.key)
    return matcher.real_quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE
