"""Claims on their way in: resolved to terms, checked against their shape, then stored."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from doxa.model.forms import CLAIM, NAME
from doxa.model.reports import ShapeError, Violation
from doxa.model.rows import ClaimRow
from doxa.model.terms import Term, Triple, new_ids
from doxa.model.time import Instant, Time, parse_instant, parse_time
from doxa.model.vocabulary import TYPE
from doxa.ontology.record_shapes import violations
from doxa.tenant.arguments import WriteOptions, require_flag
from doxa.tenant.names import Resolver, is_bare_text
from doxa.tenant.writer import Writer


class Details(NamedTuple):
    """All of a claim but its triple."""

    write_options: WriteOptions = WriteOptions()
    negated: bool = False
    since: Time | None = None
    until: Time | None = None
    said_at: Instant | None = None
    evidence: tuple[str, ...] = ()
    line: int | None = None
    quote: str | None = None
    graph: Term | None = None


def statement(
    write_options: WriteOptions, negated: object, since: object, until: object, said_at: object
) -> Details:
    return Details(
        write_options,
        require_flag(negated, "negated"),
        None if since is None else parse_time(since, "since"),
        None if until is None else parse_time(until, "until"),
        parse_instant(said_at, "said_at"),
    )


class Drafts:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.resolver = Resolver(writer)
        self._ids = new_ids("c")

    def draft(self, subject: object, relation: object, value: object, said: Details) -> ClaimRow:
        resolver = self.resolver
        predicate = resolver.relation(relation)
        triple = resolver.entity(subject, "subject"), predicate, resolver.value(value, predicate)
        spelling = str.__str__(value) if is_bare_text(value) and predicate != TYPE else None
        return self.of_terms(triple, said, spelling)

    def of_terms(self, triple: Triple, said: Details, spelling: str | None = None) -> ClaimRow:
        """A row that has no `seq` until it is stored."""
        head, write_options = self._writer.head, said.write_options
        said_at = head.tick if said.said_at is None else said.said_at
        return ClaimRow(
            0,
            next(self._ids),
            *triple,
            said.negated,
            said.since.instant if said.since else said_at,
            said.since.precision.value if said.since else None,
            said.until.instant if said.until else None,
            said.until.precision.value if said.until else None,
            said_at,
            write_options.source,
            said.evidence,
            spelling,
            write_options.scope,
            write_options.sensitivity,
            write_options.salience,
            write_options.pinned,
            write_options.key,
            said.line,
            said.quote is not None,
            said.quote,
            head.revision,
            head.recorded_at,
            said.since.offset if said.since else None,
            said.until.offset if said.until else None,
            said.graph,
            write_options.metadata,
        )

    def faults(self, claims: list[ClaimRow]) -> dict[int, list[Violation]]:
        """What is wrong with each faulty claim, by its index."""
        names = list(self.resolver.fresh.values())
        bad_names = {names[index].iri: found for index, found in violations(NAME, names).items()}
        found = violations(CLAIM, claims)
        for index, claim in enumerate(claims) if bad_names else ():
            for field, term in (("subject", claim.subject), ("value", claim.value)):
                for violation in bad_names.get(term, ()):
                    renamed = replace(violation, focus="the claim", field=field)
                    found.setdefault(index, []).append(renamed)
        return found

    def require_sound(self, claim: ClaimRow) -> None:
        if faults := self.faults([claim]):
            raise ShapeError(faults[0])

    def store(self, claims: list[ClaimRow]) -> list[ClaimRow]:
        """Stores sound claims, with the names that they bring."""
        writer, fresh = self._writer, self.resolver.fresh
        used: dict[Term, None] = {
            t: None for c in claims for t in (c.subject, c.value) if t in fresh
        }
        writer.db.names.insert(map(fresh.pop, used))
        for claim in claims if self.resolver.respelt else ():
            self._take_spellings(claim)
        return writer.insert(claims)

    def _take_spellings(self, claim: ClaimRow) -> None:
        """A name is spelt as its least secret claim has it, so a spelling gives nothing away."""
        writer, seen = self._writer, self._writer.visibility()
        for term in (claim.subject, claim.value):
            spelling = self.resolver.respelt.pop(term, None)
            if spelling and not writer.knows(term, seen.up_to(seen.level(claim))):
                writer.respell(term, spelling)
