"""What one reader may see of one tenant, held in a worker and kept in step with the store."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from doxa.model.literals import TEXT, literal
from doxa.model.rows import ChangeRow, ClaimRow
from doxa.model.terms import Literal, Term, Triple, ntriples
from doxa.model.time import Instant
from doxa.model.vocabulary import STRING
from doxa.reasoning.closure.cores import entry_of
from doxa.reasoning.closure.joins import OverflowedError
from doxa.reasoning.closure.tables import Entry
from doxa.reasoning.closure.view import ClosureView, Watch
from doxa.reasoning.difference import Cursor, neighbourhood
from doxa.reasoning.listing import as_held
from doxa.reasoning.world import World
from doxa.sparql import graphs
from doxa.sparql.derived import FACTS, LOADED, Derived
from doxa.sparql.process import QueryProcess
from doxa.storage.state import UNWRITTEN
from doxa.tenant.beliefs import believed_triples, closure_at, triples_in
from doxa.tenant.collector import in_bulk
from doxa.tenant.snapshot import Snapshot


class View:
    def __init__(self, snapshot: Snapshot, at: Instant, scope: str | None) -> None:
        self.process = QueryProcess()
        self.size = 0
        """Roughly how many quads the worker holds."""
        self._scope = scope
        self._basis = _basis(snapshot)
        self._revision = snapshot.head.revision
        self._source: Cursor | tuple[ClosureView, Watch]
        """Where changes are learnt of. A tenant with only plain relations has no closure."""
        self._records: ChangeRow | None = None
        self._derived = Derived(LOADED, scope), Derived(FACTS, scope)
        self._schema = snapshot.setup.schema
        self._spellings: dict[Term, dict[str, Literal]] = {}
        """How the worker may hold each value that is not plain text: `1` and `1.0` are one fact."""
        try:
            with in_bulk():
                self._fill(snapshot, at)
        except BaseException:
            self.process.close()
            raise

    def follow(self, snapshot: Snapshot, at: Instant) -> bool:
        """Catches up with a snapshot, unless a new view would be the better way."""
        if not self.process.alive or snapshot.head.revision < self._revision:
            return False
        if self._basis != _basis(snapshot):
            return False
        self._revision = snapshot.head.revision
        if isinstance(self._source, Cursor):
            return self._follow_claims(self._source, snapshot, at)
        return self._follow_closure(*self._source, snapshot, at)

    def add_named_graphs(self, snapshot: Snapshot, at: Instant, with_facts: bool) -> None:
        for derived in self._derived[: 1 + with_facts]:
            gone, come = derived.follow(snapshot, at)
            if gone or come:
                self.process.remove(gone)
                self._add(come)
        if self._records is None:
            self._add(graphs.vocabulary(snapshot.setup.schema))
        if (last := self._records or UNWRITTEN).revision < snapshot.head.revision:
            self._add(graphs.records(snapshot, self._scope, last.last_seq, last.revision))
        self._records = snapshot.head

    def _fill(self, snapshot: Snapshot, at: Instant) -> None:
        visible = snapshot.visibility(self._scope)
        if snapshot.setup.program.is_plain:
            self._source = Cursor(snapshot.db.claims, snapshot.head.revision, at)
            self._add_facts(graphs.default_graph(snapshot, believed_triples(snapshot, at, visible)))
            return
        with closure_at(snapshot, at, visible) as view:
            self._source = view, view.watch()
            self._add_facts(graphs.default_graph(snapshot, triples_in(view, snapshot, at, visible)))

    def _follow_claims(self, cursor: Cursor, snapshot: Snapshot, at: Instant) -> bool:
        if not snapshot.setup.program.is_plain:
            return False
        visible, (revision, then) = snapshot.visibility(self._scope), (cursor.revision, cursor.at)
        changed = cursor.advance(snapshot.db.claims, snapshot.head.revision, at)
        if not changed:
            return changed is not None
        # Of a long slot only the recent part is read, and most of that stands as it did.
        before = snapshot.world(then, visible, then + 1, revision)
        world, shown = snapshot.world(at, visible, at + 1), set[ClaimRow]()
        for each in (before, world):
            if (near := neighbourhood(each.finder, each.finder, changed)) is None:
                return False
            shown ^= {c for c in near if c.revision <= each.authority.revision and each.shows(c)}
        self._update(snapshot, world, dict.fromkeys(map(entry_of, (*changed, *sorted(shown)))))
        return True

    def _follow_closure(
        self, view: ClosureView, watch: Watch, snapshot: Snapshot, at: Instant
    ) -> bool:
        visible = snapshot.visibility(self._scope)
        with view.lock, suppress(OverflowedError):
            if view.move(snapshot.views(visible).place(at)) and watch.facts is not None:
                names = view.shown.names
                facts = {
                    (predicate, (one, other)): None
                    for predicate, (subject, value) in watch.facts
                    for one in names.of(subject)
                    for other in ([value] if predicate.cls else names.of(value))
                }
                if facts:
                    (world := snapshot.world(at, visible)).use(view)
                    self._update(snapshot, world, facts)
                watch.facts = {}
                return True
        return False

    def _update(self, snapshot: Snapshot, world: World, facts: Collection[Entry]) -> None:
        suspects = [
            (predicate, pair)
            for predicate, pair in facts
            if world.program.is_named(predicate)
            and not (predicate.negated or isinstance(pair[0], Literal))
        ]
        labels = list(graphs.labels(snapshot, (term for _, pair in facts for term in pair)))
        triples = ((subject, key.relation, value) for key, (subject, value) in suspects)
        spelt = (each for triple in triples for each in self._however_spelt(triple))
        removed = set(map(graphs.line, (*spelt, *labels)))
        self.process.remove(removed)
        self._add(removed & self._axioms)
        holding = [triple for fact in suspects for triple in as_held(world, *fact)]
        held = {term for triple in holding for term in triple}
        named = (each for each in labels if each[0] in held or _is_mentioned(world, each[0]))
        self._add_facts([*holding, *named])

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


def _is_mentioned(world: World, entity: Term) -> bool:
    claims = world.ledger.mentions(entity)
    return any(c.revision <= world.authority.revision and world.shows(c) for c in claims)
