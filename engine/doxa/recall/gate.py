"""Decides what each relevant record may do. On any doubt, it withholds."""

from __future__ import annotations

import logging
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from doxa.model.enums import STANDING_KINDS, Action, ProcedureKind, Status, Withholding
from doxa.model.errors import StorageError
from doxa.model.literals import duration_of
from doxa.model.recalled import Record
from doxa.model.records import Fact
from doxa.model.rows import (
    ActivityRow,
    ClaimRow,
    DigestRow,
    EpisodeRow,
    ProcedureRow,
    RecordRow,
    TextRow,
)
from doxa.model.time import DAWN, NEVER, Instant, instant_of, microseconds
from doxa.model.vocabulary import DOXA
from doxa.reasoning.doubts import doubts_on
from doxa.reasoning.inference.solver import Step, support
from doxa.reasoning.presenter import Presenter
from doxa.recall.prompt import quoted
from doxa.recall.query.periods import Period
from doxa.recall.stated import Statements
from doxa.records import digests, episodes, procedures
from doxa.tenant.snapshot import Snapshot
from doxa.text.passages import excerpt
from doxa.text.sentences import sentence_spans

_BACKGROUND = (ProcedureKind.LESSON, ProcedureKind.OBSTACLE)
_PAST = (Withholding.SUPERSEDED, Withholding.ENDED)
_LONGEST_CHALLENGE = 200
_log = logging.getLogger("doxa")


class Pass(NamedTuple):
    record: Record
    action: Action
    caution: str | None = None
    frozen: bool = False
    withheld: Withholding | None = None
    """Why a part of an episode was left out of the record."""
    doubted_for: Sequence[int] = ()
    """The `seq` of each episode that suggests that a fact has changed."""


Decision = Pass | Withholding


class Gate:
    def __init__(
        self,
        snapshot: Snapshot,
        presenter: Presenter,
        scope: str | None = None,
        frozen: bool = False,
        past: Period | None = None,
    ) -> None:
        """`past` is the time that a question about the past is about."""
        self._snapshot, self._presenter = snapshot, presenter
        self._visibility, self._frozen, self._past = snapshot.visibility(scope), frozen, past
        self._world = presenter.world
        self._decisions: dict[Hashable, Decision] = {}

    @cached_property
    def statements(self) -> Statements:
        return Statements(self._snapshot, self._world.at)

    def decide(self, given: TextRow | ClaimRow | Step, activity: ActivityRow) -> Decision:
        key = given.key if isinstance(given, Step) else given.seq
        if key not in self._decisions:
            self._decisions[key] = self._decide(given, activity)
        return self._decisions[key]

    def _decide(self, given: TextRow | ClaimRow | Step, activity: ActivityRow) -> Decision:
        try:
            if isinstance(given, ClaimRow | Step):
                return self.fact(given, activity)
            return self.text(given, activity)
        except StorageError:
            raise
        except Exception:  # noqa: BLE001 - whatever went wrong, the record must not get through
            _log.exception("The gate failed on a record, which is withheld")
            return Withholding.GATE_ERROR

    def may_lead_on(self, given: ClaimRow | Step) -> bool:
        """Whether a fact held at the time asked about, and so may steer the choice of others."""
        seq = given.seq if isinstance(given, ClaimRow) else 0
        passed = self.decide(given, self._snapshot.db.activity.of([seq])[seq])
        if not (isinstance(passed, Pass) and isinstance(passed.record, Fact)):
            return False
        return passed.record.status not in (Status.SCHEDULED, Status.DISPUTED)

    def fact(self, given: ClaimRow | Step, activity: ActivityRow) -> Decision:
        claims = support([given]) if isinstance(given, Step) else [given]
        frozen = False
        for claim in claims:
            frozen |= self._is_frozen(claim.scope, activity)
            if barred := self._barred(claim, frozen):
                return barred
        if isinstance(given, Step):
            fact = self._presenter.of_step(given)
        else:
            fact = self._presenter.fact(given)
        decision = self._by_status(fact, claims)
        return decision._replace(frozen=frozen) if isinstance(decision, Pass) else decision

    def _by_status(self, fact: Fact, claims: Sequence[ClaimRow]) -> Decision:
        if fact.status is Status.DISPUTED:
            return Pass(fact, Action.VERIFY_FIRST, "it is in dispute")
        if fact.status is Status.SCHEDULED:
            return Pass(fact, Action.CONTEXT)
        if fact.status is not Status.CURRENT:
            reason = Withholding(fact.status.value)
            return (
                Pass(fact, Action.CONTEXT) if reason in _PAST and self.held_then(fact) else reason
            )
        if self.statements.were_edited_out(fact.claims):
            return Withholding.STALE if self._past is None else Pass(fact, Action.CONTEXT)
        now = self._snapshot.now
        since, until = _span(fact)
        if not since <= now < until:  # it was current at the `at` of the call
            return Pass(fact, Action.CONTEXT)
        if self._past is not None and since >= self._past.end and not fact._is_undated():
            return Pass(fact, Action.CONTEXT)
        if self._is_overdue(claims):
            return Pass(fact, Action.VERIFY_FIRST, "it is past its relation's freshness limit")
        if turns := [row.seq for claim in claims for row in self._doubting(claim)]:
            caution = "something said later suggests a change"
            return Pass(fact, Action.VERIFY_FIRST, caution, doubted_for=turns)
        if other := next((other for claim in claims for other in self._challengers(claim)), None):
            says = quoted(self._presenter.sentence(other[2:5], other.negated)[:_LONGEST_CHALLENGE])
            return Pass(fact, Action.WARN, f"a later, credible claim says otherwise: {says}")
        return Pass(fact, Action.ANSWER)

    def held_then(self, fact: Fact) -> bool:
        """Whether a fact held at some past time that the question is about."""
        since, until = _span(fact)
        return self._past is not None and since < self._past.end and until > self._past.start

    def _is_overdue(self, claims: Sequence[ClaimRow]) -> bool:
        graph = self._snapshot.setup.schema.graph
        for claim in claims:
            if limit := duration_of(graph.value(claim.relation, DOXA + "freshFor")):
                run = self._presenter.runs.of(claim)
                if max(each.said_at for each in run) + microseconds(limit) < self._world.at:
                    return True
        return False

    def _doubting(self, claim: ClaimRow) -> Iterator[EpisodeRow]:
        cited = [id for doubt in doubts_on(self._world, claim) for id in doubt.evidence]
        return filter(self._visibility.may_use, self._snapshot.db.episodes.among("id", cited))

    def _challengers(self, claim: ClaimRow) -> Iterator[ClaimRow]:
        timeline, authority = self._world.timeline, self._world.authority
        return (
            other.claim
            for group, entry in self._world.finder.memberships(claim)
            for other in (timeline.live(group, self._world.at) if group.has_rivals else ())
            if group.opposed(entry.side, other.side)
            and authority.credible(other.claim)
            and other.claim.said_at > max(each.said_at for each in self._presenter.runs.of(claim))
            and not authority.approved_over(claim, other.claim)
            and self._presenter.seen([other.claim])
        )

    def text(self, row: TextRow, activity: ActivityRow) -> Decision:
        frozen = self._is_frozen(row.scope, activity)
        if barred := self._barred(row, frozen):
            return barred
        if isinstance(row, ProcedureRow):
            decision = self._procedure(row)
        elif isinstance(row, DigestRow):
            decision = self._digest(row)
        else:
            decision = self._episode(row)
        return decision._replace(frozen=frozen) if isinstance(decision, Pass) else decision

    def _digest(self, row: DigestRow) -> Decision:
        if self.is_stale(row):
            hidden = self._any_is_hidden(self._snapshot.db.episodes.among("id", row.evidence))
            return Withholding.OVER_CLEARANCE if hidden else Withholding.STALE
        return Pass(digests.present(row), Action.CONTEXT)

    def _episode(self, row: EpisodeRow) -> Decision:
        if not self._visibility.trusts(row.source):
            return Withholding.UNTRUSTED
        episode = episodes.present(row)
        if (objection := self.statements.objection(row)) is None:
            return Pass(episode, Action.CONTEXT)
        if objection.reason in _PAST and self._past is not None:
            return Pass(episode, Action.CONTEXT, "it is out of date")
        rest = [span for span in sentence_spans(row.text) if span not in objection.spans]
        if not (objection.spans and rest and objection.reason in _PAST):
            return objection.reason
        caution = "it was said beside something that has changed"
        left = replace(episode, text=excerpt(row.text, rest))
        return Pass(left, Action.CONTEXT, caution, withheld=objection.reason)

    def _procedure(self, row: ProcedureRow) -> Decision:
        cited = self._snapshot.db.episodes.among("id", row.evidence) if row.derived else []
        if self._any_is_hidden(cited):
            return Withholding.OVER_CLEARANCE
        procedure = procedures.present(self._snapshot, row)
        if procedure.status is Status.SUPERSEDED and self._past is not None and not row.action:
            return Pass(procedure, Action.CONTEXT, "a newer version has replaced it")
        if procedure.status is not Status.CURRENT:
            return Withholding(procedure.status.value)
        if not all(self._visibility.trusts(each.source) for each in cited):
            return Withholding.STALE
        if row.kind in STANDING_KINDS and cited and all(self._is_outdated(row, e) for e in cited):
            return Withholding.STALE
        if procedure.action is not None:
            return Pass(procedure, procedure.action)
        return Pass(procedure, Action.CONTEXT if procedure.kind in _BACKGROUND else Action.ANSWER)

    def _any_is_hidden(self, cited: Sequence[EpisodeRow]) -> bool:
        """What was drawn from an episode has its words, and so is hidden with it."""
        objections = filter(None, map(self.statements.objection, cited))
        return any(each.reason is Withholding.OVER_CLEARANCE for each in objections)

    def _is_outdated(self, row: ProcedureRow, episode: EpisodeRow) -> bool:
        """Whether the words that it was drawn from no longer stand."""
        objection = self.statements.objection(episode)
        if objection is None or not objection.spans:
            return objection is not None
        return any(row.text in episode.text[start:end] for start, end in objection.spans)

    def is_stale(self, digest: DigestRow) -> bool:
        """A digest is only as good as each episode whose words it rests on."""
        sources = self._snapshot.db.episodes.among("id", digest.evidence)
        activity = self._snapshot.db.activity.of(row.seq for row in sources)
        return len(sources) < len(digest.evidence) or not all(
            self.may_be_summed_up(row) and activity[row.seq].quarantined_at is None
            for row in sources
        )

    def may_be_summed_up(self, row: EpisodeRow) -> bool:
        return self._visibility.trusts(row.source) and self.statements.objection(row) is None

    def _barred(self, row: RecordRow, frozen: bool) -> Withholding | None:
        shut_away = Withholding.FROZEN if frozen and not self._frozen else None
        return self._visibility.objection(row) or shut_away

    def _is_frozen(self, scope: str | None, activity: ActivityRow) -> bool:
        return scope in self._snapshot.setup.closed_scopes or activity.quarantined_at is not None


def _span(fact: Fact) -> tuple[Instant, Instant]:
    since = instant_of(fact.since) if fact.since else DAWN
    return since, instant_of(fact.until) if fact.until else NEVER
