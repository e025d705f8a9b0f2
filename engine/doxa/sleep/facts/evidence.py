"""The second half of the evidence gate: a vetted proposal meets the shapes and the checker."""

from __future__ import annotations

from doxa.model.consolidation import Proposed
from doxa.model.enums import Outcome, Sensitivity, levels_up_to
from doxa.model.errors import InputError
from doxa.model.extraction import Held, Proposal
from doxa.model.policy import SLEEP
from doxa.model.records import Admission, Claim, ContradictionError
from doxa.model.rows import MUTED, REDIGEST, ClaimRow, EpisodeRow
from doxa.model.terms import IRI, Term
from doxa.model.time import SECOND, Instant, Precision, Time, instant_of, moment
from doxa.model.vocabulary import DOXA, OWL, RDFS
from doxa.reader.changes import Change
from doxa.records.drafts import Details, Drafts, statement
from doxa.records.remember import remember
from doxa.sleep.echoes import is_echo
from doxa.sleep.facts.endings import fitted_to_record, informing, may_end
from doxa.sleep.facts.names import Names
from doxa.sleep.facts.vetting import Vetted
from doxa.sleep.progress import Tally, mark
from doxa.tenant.arguments import WriteOptions
from doxa.tenant.writer import Writer
from doxa.text.speakers import is_machine

_MOST_OUTDATED = 50


class _NoNewsError(InputError):
    """What a first reading lists as refused, and a second passes over."""


class EvidenceGate:
    def __init__(self, writer: Writer, tally: Tally, *, rereading: bool) -> None:
        self._writer, self._tally, self._rereading = writer, tally, rereading

    def admit(self, row: EpisodeRow, vetted: Vetted) -> None:
        proposal, objection = vetted
        if objection is None:
            try:
                with self._writer.attempt():
                    admission, names = self._admission(row, proposal)
            except (InputError, ContradictionError) as error:
                self._refuse(row, proposal, error)
                return
            else:
                self._account_for(row, proposal, admission, names)
                if admission.outcome is Outcome.HELD and _is_over(admission.claim, row):
                    # It cannot end what a greater source stated, but is a reason to ask.
                    self._doubt(
                        row,
                        Held(proposal.subject, proposal.relation, str(admission.claim.value)),
                        proposal.quote,
                    )
                return
        self._tally.refused.append(Proposed(row.id, proposal, objection))

    def admit_change(self, row: EpisodeRow, change: Change) -> None:
        """Ends the fact, or puts it in doubt, if it still held when the turn was said."""
        if not change.settled:
            self._doubt(row, change.fact, change.quote)
        elif may_end(self._writer, row, change.fact):
            ending = Proposal(
                *change.fact, change.quote, until=moment(row.at, offset=row.at_offset)
            )
            self.admit(row, Vetted(ending, None))

    def _doubt(self, row: EpisodeRow, fact: Held, quote: str) -> None:
        writer, drafts = self._writer, Drafts(self._writer)
        if not (writer.visibility().trusts(_source(row)) and may_end(writer, row, fact)):
            return
        denial = Proposal(*fact, quote, negated=True)
        try:
            with writer.attempt():
                relation = drafts.resolver.relation(denial.relation)
                said = self._statement(row, relation, denial)
                said = said._replace(write_options=said.write_options._replace(source=SLEEP))
                triple = denial.subject, IRI(relation), denial.value
                self._require_news(row, drafts.draft(*triple, said))
                doubt = remember(writer, triple, said).fact
        except (InputError, ContradictionError) as error:
            self._refuse(row, denial, error)
        else:
            doubts = self._tally.doubts
            doubts[:] = [*(each for each in doubts if each.id != doubt.id), doubt]

    def _refuse(self, row: EpisodeRow, proposal: Proposal, error: Exception) -> None:
        if not (self._rereading and isinstance(error, _NoNewsError)):
            self._tally.refused.append(Proposed(row.id, proposal, str(error)))

    def _admission(self, row: EpisodeRow, proposal: Proposal) -> tuple[Admission, Names]:
        writer, drafts = self._writer, Drafts(self._writer)
        # Each claim is judged against all before it, those of this transaction included.
        writer.next_revision()
        relation = drafts.resolver.relation(proposal.relation)
        if relation.startswith((OWL, RDFS, DOXA)):
            raise InputError("an extractor states facts, and neither aliases nor axioms")
        seen = informing(writer, row, relation)
        names = Names(writer, seen)
        subject = names.subject_in_full(proposal.subject, row.text)
        value = names.value_in_full(subject, relation, proposal.value)
        names.require_kind(relation, value)
        said = self._statement(row, relation, proposal)
        draft = drafts.draft(subject, IRI(relation), value, said)
        self._require_news(row, draft)
        names.note_new(drafts.resolver.fresh, draft)
        said = fitted_to_record(writer, seen, draft, said, row.at)
        return remember(writer, (subject, IRI(relation), value), said), names

    def _require_news(self, row: EpisodeRow, draft: ClaimRow) -> None:
        writer = self._writer
        if writer.db.marks.exists(kind=MUTED, seq=row.seq, detail=draft.relation):
            raise InputError("what this episode says of that relation was forgotten")
        same = writer.db.claims.claims(draft.relation, draft.subject, draft.value)
        if any(row.id in each.evidence and _gist(each) == _gist(draft) for each in same):
            raise _NoNewsError("a claim that says this already cites the episode")
        if self._rereading:
            # Today's wording of a retracted claim may differ from the one that was stored.
            ruled = writer.db.claims.ruled_citing(row.id)
            alike = [*same, *(each for each in ruled if each.relation == draft.relation)]
            if any(map(writer.world().authority.retracted, alike)):
                raise InputError("it was retracted")
        if is_echo(writer, row, draft):
            raise InputError("it repeats what memory gave out, and an echo is not evidence")

    def _statement(self, row: EpisodeRow, relation: Term, proposal: Proposal) -> Details:
        write_options = WriteOptions(
            _source(row),
            row.scope,
            self._level(row, relation),
            row.salience,
            row.pinned,
            metadata=row.metadata,
        )
        said = statement(write_options, proposal.negated, proposal.since, proposal.until, None)
        return said._replace(
            since=_by_the_speakers_clock(said.since, row),
            until=_by_the_speakers_clock(said.until, row),
            said_at=self._said_at(row),
            evidence=(row.id,),
            quote=proposal.quote,
        )

    def _level(self, row: EpisodeRow, relation: Term) -> str | None:
        """A claim is kept as closely as its episode, or as its relation if that is closer."""
        default = self._writer.setup.schema.traits(relation).sensitivity
        level = Sensitivity(row.sensitivity or default)
        return None if level in levels_up_to(default) else level.value

    def _said_at(self, row: EpisodeRow) -> Instant:
        """Turns that share one timestamp were still said one after another."""
        first = self._writer.db.episodes.first_seq_at(row.at)
        return max(row.at, min(row.at + row.seq - first, self._writer.now))

    def _account_for(
        self, row: EpisodeRow, proposal: Proposal, admission: Admission, names: Names
    ) -> None:
        outcome, fact, tally = admission.outcome, admission.fact, self._tally
        if outcome in (Outcome.HELD, Outcome.DISPUTED):
            why = self._why_held(admission)
            tally.held.append(Proposed(row.id, proposal, why, outcome, fact))
            return
        tally.accepted.append(Proposed(row.id, proposal, outcome.value, outcome, fact))
        tally.aliases.extend(names.propose_aliases(admission.claim))
        over = (fact,) if outcome is Outcome.ENDED else admission.superseded
        outdated = [id for each in over for id in each.evidence[-_MOST_OUTDATED:]]
        mark(self._writer, REDIGEST, self._writer.db.episodes.among("id", outdated))

    def _why_held(self, admission: Admission) -> str:
        if not self._writer.visibility().trusts(admission.claim.source):
            return "its source is under the trust floor"
        return admission.check.explanation


def _by_the_speakers_clock(time: Time | None, row: EpisodeRow) -> Time | None:
    """A date starts at midnight in UTC, unless the speaker would differ on whether it has come."""
    if time is None or time.precision is Precision.INSTANT or time.offset or not row.at_offset:
        return time
    local = Time(time.instant - row.at_offset * SECOND, time.precision, row.at_offset)
    return local if (local.instant <= row.at) != (time.instant <= row.at) else time


def _is_over(claim: Claim, row: EpisodeRow) -> bool:
    return not claim.negated and claim.until is not None and instant_of(claim.until) <= row.at


def _source(row: EpisodeRow) -> str:
    """`observe` takes the user as the source by default, even of the assistant's turn."""
    return "agent" if row.source == "user" and is_machine(row.speaker, row.source) else row.source


def _gist(claim: ClaimRow) -> tuple[object, ...]:
    return claim.subject, claim.relation, claim.value, claim.negated, claim.until is None
