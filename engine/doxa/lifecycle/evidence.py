"""The evidence gate: a proposal becomes a claim only if its episode says it."""

from __future__ import annotations

from doxa.extraction.support import supports
from doxa.lifecycle.echoes import is_echo
from doxa.lifecycle.names import Names
from doxa.model.consolidation import Proposed, SleepReport
from doxa.model.enums import Outcome, Sensitivity
from doxa.model.errors import ContradictionError, InputError
from doxa.model.extraction import Proposal
from doxa.model.records import Admission, Episode
from doxa.model.rows import MUTED, EpisodeRow
from doxa.model.terms import IRI, Term, name_key
from doxa.model.words import terms
from doxa.storage.tables import MARKS
from doxa.tenant.drafts import Drafts, Statement, statement
from doxa.tenant.filing import Filing
from doxa.tenant.remember import remember
from doxa.tenant.writer import Writer

_LEVELS = list(Sensitivity)
_WAITING = (Outcome.HELD, Outcome.DISPUTED)
_SPEAKER = ("i", "me", "user", "the user")


class EvidenceGate:
    def __init__(self, writer: Writer, report: SleepReport) -> None:
        self._writer, self._report = writer, report
        self._names = Names(writer)

    def admit(self, row: EpisodeRow, episode: Episode, context: str, proposal: Proposal) -> None:
        """`context` is the text of the thread so far, in which the subject may have been named."""
        report = self._report
        try:
            with self._writer.attempt():
                admission = self._admission(row, episode, context, proposal)
        except (InputError, ContradictionError) as error:
            report.refused.append(Proposed(row.id, proposal, str(error)))
            return
        outcome, fact = admission.outcome, admission.fact
        why = (
            admission.check.explanation if admission.check.veto else "its source is under the floor"
        )
        if outcome in _WAITING:
            report.held.append(Proposed(row.id, proposal, why, outcome, fact))
        else:
            report.accepted.append(Proposed(row.id, proposal, outcome.value, outcome, fact))
            report.aliases.extend(self._names.propose_aliases(admission.claim))

    def _admission(
        self, row: EpisodeRow, episode: Episode, context: str, proposal: Proposal
    ) -> Admission:
        writer, drafts = self._writer, Drafts(self._writer)
        if not isinstance(proposal.quote, str) or not isinstance(proposal.subject, str):
            raise InputError("its subject and its quote must be text")
        if why := supports(proposal, episode):
            raise InputError(why)
        relation = drafts.resolver.relation(proposal.relation)
        subject = self._names.in_full(self._subject(proposal.subject, row, context))
        value = self._names.value_in_full(subject, relation, proposal.value)
        said = self._statement(row, relation, proposal)
        draft = drafts.draft(subject, IRI(relation), value, said)
        if MARKS.one(
            writer.db, "WHERE kind = ? AND seq = ? AND detail = ?", MUTED, row.seq, relation
        ):
            raise InputError("what this episode says of that relation was forgotten")
        alike = [
            c
            for c in writer.ledger.claims(relation, draft.subject, draft.value)
            if c.negated == draft.negated
        ]
        if any(row.id in claim.evidence and claim.until == draft.until for claim in alike):
            raise InputError("a claim that says this already cites the episode")
        if is_echo(writer, row, draft, alike):
            raise InputError("it repeats what memory gave out, and an echo is not evidence")
        self._names.note_new(drafts.resolver.fresh.values())
        return remember(writer, (subject, IRI(relation), value), said)

    def _subject(self, subject: str, row: EpisodeRow, context: str) -> str:
        owner, key = self._writer.access.owner, name_key(subject)
        if key in _SPEAKER:
            return row.speaker if row.speaker and name_key(row.speaker) not in _SPEAKER else owner
        if key in (name_key(owner), name_key(row.speaker or "")):
            return subject
        if terms(subject) and not set(terms(subject)) & set(terms(f"{context}\n{row.text}")):
            raise InputError(f"neither the episode nor its thread mentions {subject!r:.60}")
        return subject

    def _statement(self, row: EpisodeRow, relation: Term, proposal: Proposal) -> Statement:
        """A claim is kept as closely as its episode, or as its relation if that is closer."""
        writer, level = self._writer, row.sensitivity
        default = writer.setup.schema.traits(relation).sensitivity
        closer = level is not None and _LEVELS.index(Sensitivity(level)) > _LEVELS.index(default)
        filing = Filing(row.source, row.scope, level if closer else None, row.salience, row.pinned)
        # Turns that share one timestamp were still said one after another.
        (earlier,) = writer.db.execute(
            "SELECT count(*) FROM episodes WHERE at = ? AND seq < ?", (row.at, row.seq)
        ).fetchone()
        said_at = max(row.at, min(row.at + earlier, writer.now))
        said = statement(filing, proposal.negated, proposal.since, proposal.until, None)
        return said._replace(said_at=said_at, evidence=(row.id,), quote=proposal.quote)
