"""One query against one tenant: all that the sources of candidates share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from doxa.model.enums import Action
from doxa.model.metadata import fields_of, matches
from doxa.model.rows import ClaimRow
from doxa.model.terms import Term
from doxa.reasoning.inference.program import Program
from doxa.reasoning.inference.solver import Step, support
from doxa.reasoning.presenter import Presenter
from doxa.recall import ranker
from doxa.recall.gate import Gate
from doxa.recall.index.catalog import Catalog
from doxa.recall.index.cues import Recurrence
from doxa.recall.index.embedding import Semantics
from doxa.recall.index.keywords import Keywords
from doxa.recall.index.vectors import VectorIndex
from doxa.recall.query.filters import allowed_among, wanted_by
from doxa.recall.query.mentions import SELF, Mention, find_mentions, find_owners
from doxa.recall.query.probe import Probe
from doxa.recall.query.question import Question, Request
from doxa.recall.query.terms import content_terms, spans_of, unframed, without
from doxa.recall.query.wording import lexicon_of
from doxa.tenant.setup import program_for
from doxa.tenant.snapshot import Snapshot
from doxa.text.words import terms


@dataclass
class Candidate:
    """A relevant record that the gate has yet to see. An entailed fact's `seq` is 0."""

    seq: int
    features: dict[str, float]
    fact: ClaimRow | Step | None = None
    constraint: bool = False
    owed: frozenset[str] = frozenset()
    """The query's terms that a fact's text must have, or it is no more than context."""
    at_most: Action = Action.BLOCK
    """The most that a rule may do, if the query does not plainly propose to break it."""

    def rank(self) -> tuple[bool, float, int]:
        """Constraints come first, so that the gate sees them all. Of equals, the later wins."""
        return not self.constraint, -ranker.score(self.features), -self.seq


class Search:
    def __init__(
        self,
        snapshot: Snapshot,
        request: Request,
        catalog: Catalog,
        index: VectorIndex,
        semantics: Semantics,
    ) -> None:
        self.snapshot, self.request, self.catalog = snapshot, request, catalog
        query, at = request.query, snapshot.now if request.at is None else request.at
        self.world = snapshot.world(at, snapshot.visibility(request.scope))
        self.presenter = Presenter(self.world)
        self.lexicon = lexicon_of(_program_seen(snapshot, catalog))

        spans = list(spans_of(query))
        self.mentions: list[Mention] = []
        self.owners: list[Term] = []
        if catalog.facts:
            self.mentions = find_mentions(snapshot, self.world, catalog.labels, query, spans)
            self.owners = find_owners(snapshot, self.world, catalog.labels)
        if catalog.hides_facts:
            self.mentions = [each for each in self.mentions if snapshot.knows(each.entity)]
            self.owners = list(filter(snapshot.knows, self.owners))
        speakers = catalog.codes["speaker"]
        self.speakers = [span for span in spans if span.key in speakers and span.key not in SELF]
        self._names = [mention.span for mention in self.mentions if mention.proper]
        self.question = Question(query, at, self._names, self.lexicon.telling_terms)

        past = self.question.past
        self.gate = Gate(snapshot, self.presenter, request.scope, request.frozen, past)
        self.wanted = wanted_by(request, snapshot, catalog)
        self.allowed = allowed_among(self.wanted, request, snapshot, catalog)
        self.keywords = Keywords(snapshot, catalog, self.question.terms)
        self.cues = Recurrence(snapshot.db, catalog, request.cues, spans, at)
        # A speaker's name would draw the turns that greet them, and not those that they spoke.
        embedded = without(query, self.speakers, "someone") if self.topic else query
        self.probe = Probe(snapshot, catalog, index, semantics, unframed(embedded))

    @property
    def bars_any(self) -> bool:
        return self.allowed is not self.wanted or self.request.where is not None

    def has_fields(self, fact: ClaimRow | Step) -> bool:
        """Whether any claim behind a fact has the fields that were asked for."""
        if (where := self.request.where) is None:
            return True
        claims = support([fact]) if isinstance(fact, Step) else [fact]
        told = (each for claim in claims for each in self.presenter.runs.of(claim))
        return any(
            matches(fields_of(each.metadata), where) for each in self.presenter.seen([*told])
        )

    @cached_property
    def tiers(self) -> list[list[str] | None]:
        """The sources of facts, by authority. Each tier is searched by itself, so that none can
        crowd out a greater. None stands for all, if they are equal.
        """
        catalog, tiers = self.catalog, dict[float, list[str]]()
        for source in sorted(catalog.fact_sources):
            tiers.setdefault(self.snapshot.setup.trust.of(source), []).append(source)
        return [tiers[each] for each in sorted(tiers, reverse=True)] if len(tiers) > 1 else [None]

    def authority(self, fact: ClaimRow | Step) -> float:
        """Of a fact's source, or of its weakest premise's."""
        claims = support([fact]) if isinstance(fact, Step) else [fact]
        return min((self.snapshot.setup.trust.of(claim.source) for claim in claims), default=1)

    @cached_property
    def topic(self) -> list[str]:
        """The query's terms, less its date and the speakers whom it names, which have features."""
        period = self.question.period
        aside = {term for span in self.speakers for term in terms(span.key)}
        aside.update(terms(period.words) if period else ())
        return [term for term in self.question.terms if term not in aside]

    @cached_property
    def unnamed_topic(self) -> list[str]:
        """The topic, less every name."""
        rest = set(content_terms(without(self.request.query, self._names, " ")))
        rest.difference_update(terms(self.snapshot.access.owner))
        return [term for term in self.topic if term in rest]


def _program_seen(snapshot: Snapshot, catalog: Catalog) -> Program:
    """The tenant's, less the relations that only claims above the clearance use."""
    program = snapshot.setup.program
    if not catalog.hides_facts:
        return program
    seen = (usage for usage in program.signature if usage.relation in catalog.relations)
    return program_for(program.schema, frozenset(seen))
