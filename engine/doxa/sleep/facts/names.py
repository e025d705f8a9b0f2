"""Names in conversation: short forms of those on record, and near misses that may be the same."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import islice

from doxa.model.errors import InputError
from doxa.model.literals import PythonValue
from doxa.model.policy import SLEEP
from doxa.model.records import Claim, ContradictionError, Fact
from doxa.model.rows import ClaimRow, NameRow
from doxa.model.terms import Term, name_key
from doxa.model.vocabulary import DOXA, ENTITY, SAME_AS
from doxa.records.drafts import Details
from doxa.records.remember import alias
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.names import Resolver, is_bare_text
from doxa.tenant.visibility import Visibility
from doxa.tenant.writer import Writer
from doxa.text import english
from doxa.text.similar_names import is_listed_place, may_be_the_same
from doxa.text.words import words

_ALIKE = 0.87
_NEIGHBOURS = 20
_MOST_LONGER = 200
_SHORTEST = 4
_SHARED_START = 2
_LAST_CHARACTER = "\U0010ffff"


class Names:
    def __init__(self, writer: Writer, seen: Visibility) -> None:
        """Only the names in claims that are `seen` are on record here."""
        self._writer, self._seen = writer, seen
        self._new: list[NameRow] = []

    def subject_in_full(self, name: str, text: str) -> str:
        """A person's or a thing's whole name, if just one that the owner is tied to starts so."""
        if name == self._writer.access.owner:
            # A tenant is often a name in lower case, which its owner spells better.
            return name.title() if name.islower() and _mentions(text, name.title()) else name
        longer = self._longer(name)
        if not longer or (owner := self._named(self._writer.access.owner)) is None:
            return name
        claims, relations = self._writer.db.claims.claims, self._writer.setup.program.claimed
        # "My sister Anna" is not the doctor Anna Kowalski.
        if called := _introduced_as(text, name):
            relations = frozenset(each for each in relations if called in self._nouns(each))
        tied = [
            row
            for row in longer
            if any(self._seen(c) for r in relations for c in claims(r, owner.iri, row.iri))
        ]
        return _only(name, tied)

    def value_in_full(self, subject: str, relation: Term, value: PythonValue) -> PythonValue:
        """The context of a value is what its subject has had for the same relation."""
        if not is_bare_text(value) or self._writer.setup.schema.traits(relation).takes_literals:
            return value
        longer = self._longer(str(value))
        if not longer or (holder := self._named(subject)) is None:
            return value
        claims = self._writer.db.claims.claims
        held = [
            row for row in longer if any(map(self._seen, claims(relation, holder.iri, row.iri)))
        ]
        return _only(str(value), held)

    def require_kind(self, relation: Term, value: PythonValue) -> None:
        """To move to Velmont is not to live there, if Velmont is on record only as a firm."""
        if self._kind(relation) != "place" or not (row := self._named(str(value))):
            return
        mentions = islice(self._writer.db.claims.mentions(row.iri), _MOST_LONGER)
        kinds = {self._kind(c.relation) for c in mentions if c.value == row.iri and self._seen(c)}
        if "organisation" in kinds and "place" not in kinds and not is_listed_place(row.label):
            raise InputError(f"{row.label!r} is on record as an organisation, and not as a place")

    def _kind(self, relation: Term) -> str | None:
        return self._writer.setup.schema.graph.text(relation, DOXA + "valueKind")

    def _nouns(self, relation: Term) -> set[str]:
        schema = self._writer.setup.schema
        nouns = (
            str(getattr(each, "lexical", ""))
            for each in schema.graph.values(relation, DOXA + "noun")
        )
        return set(words(" ".join([schema.traits(relation).label, *nouns])))

    def note_new(self, fresh: Mapping[Term, NameRow], draft: ClaimRow) -> None:
        """Notes the names that the next claim brings, or is the first to bring into sight."""
        ends = [end for end in (draft.subject, draft.value) if end.startswith(ENTITY)]
        unseen = [end for end in ends if end not in fresh and not self._is_known(end)]
        self._new = [*fresh.values(), *self._writer.db.names.among("iri", unseen)]

    def propose_aliases(self, claim: Claim) -> list[Fact]:
        """Each is stored as a claim that is too weak to be believed, so it waits in `pending`."""
        said = Details(
            WriteOptions(SLEEP, claim.scope, claim.sensitivity), evidence=tuple(claim.evidence)
        )
        pairs = [*self._given_names(claim), *self._near_misses()]
        proposed = (self._propose(*pair, said) for pair in pairs if not self._on_record(*pair))
        return [fact for fact in proposed if fact is not None]

    def _given_names(self, claim: Claim) -> Iterator[tuple[str, str]]:
        """To say "I'm Noor" does not prove that every Noor is the speaker."""
        relation, name = Resolver(self._writer).relation(claim.relation), str(claim.value)
        names = self._writer.setup.schema.graph.flag(relation, DOXA + "namesSubject")
        if names and not claim.negated and name_key(name) != name_key(claim.subject):
            yield claim.subject, name

    def _near_misses(self) -> Iterator[tuple[str, str]]:
        for new in (each for each in self._new if len(each.key) >= _SHORTEST):
            yield from (
                (new.label, old.label)
                for old in self._around(new.key)
                if _near(new, old) and self._is_known(old.iri)
            )

    def _propose(self, name: str, other: str, said: Details) -> Fact | None:
        try:
            with self._writer.attempt():
                return alias(self._writer, name, other, said).fact
        except (ContradictionError, InputError):
            return None  # the ontology or a shape says that they are two things

    def _on_record(self, name: str, other: str) -> bool:
        """Whether the two were proposed before, whatever was decided."""
        one, two, claims = self._named(name), self._named(other), self._writer.db.claims.claims
        if one is None or two is None:
            return False
        proposed = (*claims(SAME_AS, one.iri, two.iri), *claims(SAME_AS, two.iri, one.iri))
        return any(map(self._seen.cleared, proposed))

    def _named(self, name: str) -> NameRow | None:
        row = self._writer.db.names.find(key=name_key(name))
        return row if row and self._is_known(row.iri) else None

    def _is_known(self, entity: Term) -> bool:
        return any(map(self._seen.cleared, self._writer.db.claims.mentions(entity)))

    def _longer(self, name: str) -> list[NameRow]:
        if self._named(name) is not None:
            return []
        start = name_key(name) + " "
        found = self._writer.db.names.between(start, start + _LAST_CHARACTER, _MOST_LONGER)
        return list(filter(_is_proper, found))

    def _around(self, key: str) -> list[NameRow]:
        """The nearest in alphabetical order, so that the cost does not grow with the store."""
        start, between = key[:_SHARED_START], self._writer.db.names.between
        before = between(start, key, _NEIGHBOURS, from_top=True)
        return before + between(key, start + _LAST_CHARACTER, _NEIGHBOURS)


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def _introduced_as(text: str, name: str) -> str | None:
    found = re.search(rf"(\w+),? {re.escape(name)}(?!\w)", text)
    return found[1].lower() if found and found[1].lower() in english.PEOPLE else None


def _only(name: str, candidates: list[NameRow]) -> str:
    if len(candidates) > 1:
        raise InputError(f"{name!r} could be any of {len(candidates)} names on record")
    return candidates[0].label if candidates else name


def _is_proper(row: NameRow) -> bool:
    parts = row.label.split()
    return not (parts[0][0].islower() or parts[-1][0].islower())


def _near(one: NameRow, other: NameRow) -> bool:
    """Names that differ in a number, such as two lockers, are never near."""
    if re.findall(r"\d+", one.key) != re.findall(r"\d+", other.key):
        return False
    if may_be_the_same(one.label, other.label):
        return True
    short, long = sorted((one, other), key=lambda row: len(row.key))
    if long.key.startswith(short.key + " "):
        # Much is named for a town that is not the town: its university, its club, its airport.
        is_town = is_listed_place(short.label) and short.key not in english.GIVEN_NAMES
        return _is_proper(short) and _is_proper(long) and not is_town
    matcher = SequenceMatcher(None, one.key, other.key)
    # Each estimate is an upper bound on the next, and quicker.
    estimates = matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio
    return all(estimate() >= _ALIKE for estimate in estimates)
