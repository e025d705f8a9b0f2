"""What one reader may see of one tenant, held in a worker and kept in step with the store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from doxa.model.literals import TEXT, literal
from doxa.model.rows import ChangeRow, ClaimRow
from doxa.model.terms import Literal, Term, Triple, ntriples
from doxa.model.time import Instant
from doxa.model.vocabulary import STRING
from doxa.ontology.rules import IDENTITY
from doxa.reasoning.difference import affected_facts
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.world import World
from doxa.sparql import graphs
from doxa.sparql.process import QueryProcess
from doxa.storage.state import UNWRITTEN
from doxa.tenant.snapshot import Snapshot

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
            self._add_facts(graphs.default_graph(snapshot, at, snapshot.visibility(scope)))
            self._steady = snapshot.db.claims.steady_span(at)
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
        claims, changed = snapshot.db.claims, []
        if snapshot.head.revision > self._head.revision:
            changed += claims.changed_since(self._head, _MOST_CHANGED)
        first, last = self._steady
        if first <= at < last:
            edges = [edge for c in changed for edge in (c.start, c.until) if edge is not None]
            first = max([first, *(edge for edge in edges if edge <= at)])
            self._steady = first, min([last, *(edge for edge in edges if edge > at)])
        else:
            changed += claims.starting_or_ending(
                min(self._at, at), max(self._at, at), _MOST_CHANGED
            )
            self._steady = snapshot.db.claims.steady_span(at)
        if len(changed) >= _MOST_CHANGED:
            return None
        return [claim for claim in changed if claim.revision <= snapshot.head.revision]

    def _update(self, snapshot: Snapshot, at: Instant, changed: list[ClaimRow]) -> bool:
        visible = snapshot.visibility(self._scope)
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
