"""What one reader may see of one tenant, held in a worker and kept in step with the store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from doxa.model.literals import TEXT, literal
from doxa.model.rows import ChangeRow, ClaimRow
from doxa.model.terms import Literal, Term, Triple, ntriples
from doxa.model.time import DAWN, NEVER, Instant
from doxa.model.vocabulary import STRING
from doxa.ontology.rules import IDENTITY
from doxa.reasoning.difference import affected_facts
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.world import World
from doxa.sparql import graphs
from doxa.sparql.process import QueryProcess
from doxa.tenant.snapshot import UNWRITTEN, Snapshot

_MOST_CHANGED = 5000


class View:
    def __init__(self, snapshot: Snapshot, at: Instant, scope: str | None) -> None:
        self.process = QueryProcess()
        self.size = 0
        """Roughly how many quads the worker holds."""
        self._scope = scope
        self._basis = _basis(snapshot)
        self._head, self._at = snapshot.head, at
        self._records: ChangeRow | None = None
        self._schema = snapshot.setup.schema
        self._spellings: dict[Term, dict[str, Literal]] = {}
        """How the worker may hold each value that is not plain text: `1` and `1.0` are one fact."""
        try:
            self._add_facts(graphs.default_graph(snapshot, at, snapshot.visible(scope)))
            self._steady = _steady_span(snapshot, at)
        except BaseException:
            self.process.close()
            raise

    def follow(self, snapshot: Snapshot, at: Instant) -> bool:
        """Catches up with a snapshot, unless a new view would be the better way."""
        head = snapshot.head
        if not self.process.alive or head.revision < self._head.revision:
            return False
        if self._basis != _basis(snapshot):
            return False
        changed = self._changed(snapshot, at)
        if changed is None or (changed and not self._update(snapshot, at, changed)):
            return False
        self._head, self._at = head, at
        return True

    def add_named_graphs(self, snapshot: Snapshot) -> None:
        if self._records is None:
            self._add(graphs.vocabulary(snapshot.setup.schema))
        if (last := self._records or UNWRITTEN).revision < snapshot.head.revision:
            self._add(graphs.records(snapshot, self._scope, last.last_seq, last.revision))
        self._records = snapshot.head

    def _changed(self, snapshot: Snapshot, at: Instant) -> list[ClaimRow] | None:
        """The claims that were made or ruled on, or that started or ended, since the last look."""
        changed, select, limit = [], snapshot.ledger.select, f"LIMIT {_MOST_CHANGED}"
        if snapshot.head.revision > self._head.revision:
            changed += select(f"WHERE seq > ? {limit}", self._head.last_seq)
            ruled = "SELECT claim FROM rulings WHERE revision > ?"
            changed += select(f"WHERE id IN ({ruled}) {limit}", self._head.revision)
            # A correction lapses when the claim that made it is retracted.
            if any(claim.ruled for claim in changed):
                corrected = f"SELECT claim FROM rulings WHERE corrected_by IN ({ruled})"
                changed += select(f"WHERE id IN ({corrected}) {limit}", self._head.revision)
        first, last = self._steady
        if first <= at < last:
            edges = [edge for c in changed for edge in (c.start, c.until) if edge is not None]
            first = max([first, *(edge for edge in edges if edge <= at)])
            self._steady = first, min([last, *(edge for edge in edges if edge > at)])
        else:
            between = "WHERE (start > ? AND start <= ?) OR (until > ? AND until <= ?)"
            changed += select(f"{between} {limit}", *sorted((self._at, at)) * 2)
            self._steady = _steady_span(snapshot, at)
        if len(changed) >= _MOST_CHANGED:
            return None
        return [claim for claim in changed if claim.revision <= snapshot.head.revision]

    def _update(self, snapshot: Snapshot, at: Instant, changed: list[ClaimRow]) -> bool:
        visible = snapshot.visible(self._scope)
        before = snapshot.world(self._at, visible, revision=self._head.revision)
        after = snapshot.world(at, visible)
        steps = affected_facts(before, after, changed)
        if steps is None:
            return False
        shown = {each for each in after.program.named if not each.negated}
        suspects = {
            step.key: step
            for step in steps
            if step.predicate in shown and not isinstance(step.subject, Literal)
        }.values()
        entities = {term for step in steps for term in (step.subject, step.value)}
        labels = list(graphs.labels(snapshot, entities))
        spelt = (triple for step in suspects for triple in self._however_spelt(step.triple))
        removed = set(map(graphs.line, (*spelt, *labels)))
        self.process.remove(removed)
        self._add(removed & self._axioms)
        holding = [triple for step in suspects for triple in _as_held(after, step)]
        self._add_facts([*holding, *(label for label in labels if _is_mentioned(after, label[0]))])
        return True

    @cached_property
    def _axioms(self) -> frozenset[str]:
        """A claim may say what the ontology says too, which stays when the claim goes."""
        return frozenset(map(graphs.line, graphs.axioms(self._schema)))

    def _however_spelt(self, triple: Triple) -> Iterator[Triple]:
        subject, relation, value = triple
        yield triple
        if isinstance(value, Literal) and value.startswith(TEXT):
            yield subject, relation, literal(value.lexical)
        yield from ((subject, relation, each) for each in self._spellings.get(value, {}).values())

    def _add_facts(self, triples: Iterable[Triple]) -> None:
        def noted() -> Iterator[str]:
            for triple in triples:
                if isinstance(value := triple[2], Literal) and value.datatype != STRING:
                    self._spellings.setdefault(value, {})[ntriples(value)] = value
                yield graphs.line(triple)

        self._add(noted())

    def _add(self, lines: Iterable[str]) -> None:
        def counted() -> Iterable[str]:
            for line in lines:
                self.size += 1
                yield line

        self.process.add(counted())


def _basis(snapshot: Snapshot) -> tuple[object, ...]:
    setup = snapshot.setup
    documents = [document.digest for document in setup.schema.documents]
    return setup.epoch, documents, setup.trust.ratings


def _as_held(world: World, step: Step) -> Iterator[Triple]:
    """A fact if it holds, in each spelling that a believed claim gives it."""
    subject, relation, value = step.triple
    if (proof := world.solver.prove(*step.key)) is None:
        return
    if not isinstance(value, Literal):
        yield step.triple
        return
    names = [subject, *(same.value for same in world.solver.solve(IDENTITY, subject, None))]
    claims = (claim for name in names for claim in world.finder.find(relation, name, value))
    stated = [claim.value for claim in claims if not claim.negated and world.shows(claim)]
    yield from ((subject, relation, each) for each in stated or [_spelling_in(proof)])


def _spelling_in(proof: Step) -> Term:
    """An entailed literal is spelt as the premise or the axiom that it comes from."""
    while premise := next((each for each in proof.premises if each.value == proof.value), None):
        proof = premise
    stated = proof.rule.head.value if proof.rule and proof.rule.head else None
    return stated if isinstance(stated, Literal) else proof.value


def _is_mentioned(world: World, entity: Term) -> bool:
    claims = world.ledger.mentions(entity)
    return any(c.revision <= world.authority.revision and world.shows(c) for c in claims)


def _steady_span(snapshot: Snapshot, at: Instant) -> tuple[Instant, Instant]:
    """The time around an instant in which no claim starts or ends."""
    edges = snapshot.db.execute(
        "SELECT max(CASE WHEN start <= ? THEN start END), max(CASE WHEN until <= ? THEN until END),"
        " min(CASE WHEN start > ? THEN start END), min(CASE WHEN until > ? THEN until END)"
        " FROM claims",
        (at,) * 4,
    ).fetchone()
    past, future = ([edge for edge in pair if edge is not None] for pair in (edges[:2], edges[2:]))
    return max(past, default=DAWN), min(future, default=NEVER)
