"""Gives an ending such as "I got laid off" its value, from what is on record."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from doxa.extraction.open_endings import OpenEnding, Recorded, with_endings
from doxa.model.enums import Sensitivity, levels_up_to
from doxa.model.rows import ClaimRow, EpisodeRow
from doxa.model.terms import Term
from doxa.model.time import DAY, moment
from doxa.model.vocabulary import ENTITY, OWL
from doxa.reasoning.presenter import Presenter
from doxa.sleep.facts.vetting import Vetted
from doxa.tenant.names import Resolver
from doxa.tenant.writer import Writer

# For this long, "my dog died" may be told again of the same dog, and is not taken for the other.
_STILL_NEWS = 30 * DAY


def settled(
    writer: Writer, row: EpisodeRow, vetted: Sequence[Vetted], endings: Sequence[OpenEnding]
) -> Sequence[Vetted]:
    """A turn's proposals, with those of its open endings that fit one value."""
    if not endings:
        return vetted
    # The record must include the claims of this transaction.
    writer.next_revision()
    sound = [each.proposal for each in vetted if each.objection is None]
    proposals = with_endings(sound, endings, cache(partial(_record, writer, row)))
    return [*(Vetted(each, None) for each in proposals), *(v for v in vetted if v.objection)]


def _record(writer: Writer, row: EpisodeRow, subject: str, relation: str) -> list[Recorded]:
    # Turns that share one timestamp have their claims just after it.
    world = writer.world(row.at + row.seq)
    presenter, record = Presenter(world), []
    for value, claims in _claims_by_value(writer, subject, relation).items():
        spans = [span for claim in claims for span in world.timeline.spans(claim)]
        begun = [span for span in spans if span.start <= world.at]
        if lately := [span for span in begun if span.end > row.at - _STILL_NEWS]:
            usable = [each for each in claims if _may_inform(writer, each, row)]
            record.append(
                Recorded(
                    value=presenter.entity(value),
                    first_day=moment(min(span.start for span in lately)).date().isoformat(),
                    may_end=value.startswith(ENTITY) and any(map(world.believes, usable)),
                    quotes=tuple(each.quote for each in usable if each.quote),
                )
            )
    return record


def _claims_by_value(writer: Writer, subject: str, relation: str) -> dict[Term, list[ClaimRow]]:
    resolver = Resolver(writer)
    holder, predicate = resolver.subject(subject), resolver.relation(relation)
    claims = list(writer.ledger.claims(predicate, holder, None))
    if writer.setup.schema.graph.is_a(predicate, OWL + "SymmetricProperty"):
        claims += writer.ledger.claims(predicate, None, holder)
    by_value: dict[Term, list[ClaimRow]] = {}
    for claim in (each for each in claims if not each.negated):
        other = claim.value if claim.subject == holder else claim.subject
        by_value.setdefault(other, []).append(claim)
    return by_value


def _may_inform(writer: Writer, claim: ClaimRow, row: EpisodeRow) -> bool:
    """The ending repeats its value, to the caller and then to the ending's readers."""
    usual = writer.setup.schema.traits(claim.relation).sensitivity
    levels = {*levels_up_to(usual), *levels_up_to(Sensitivity(row.sensitivity or usual))}
    levels &= writer.access.levels
    return (claim.sensitivity or usual) in levels and claim.scope in (None, row.scope)
