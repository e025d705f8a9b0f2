"""Finding entities, and handing the beliefs to other graph libraries."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from doxa.memory.base import Handle
from doxa.model.errors import InputError
from doxa.model.rdf import triple_to_rdflib
from doxa.model.terms import Literal
from doxa.model.time import TimeLike, parse_instant
from doxa.model.vocabulary import TYPE
from doxa.records import questions
from doxa.records.entities import find_classes, find_entities
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import optional_text, require_count
from doxa.tenant.beliefs import believed_triples
from doxa.tenant.snapshot import Snapshot

if TYPE_CHECKING:
    import networkx
    import rdflib


@releasing_turns
class Graphs(Handle):
    def entities(
        self,
        search: str | None = None,
        *,
        type: str | None = None,
        limit: int = 100,
        offset: int = 0,
        scope: str | None = None,
    ) -> list[str]:
        """Entities by part of a name or a label, the closest first, or by class.

        Each is given as facts give it: its name, or its `IRI` if it has none.
        """
        if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
            raise InputError(f"limit must be a whole number from 1 up, not {limit!r:.60}")
        wanted, project = optional_text(search, "search"), optional_text(scope, "scope")
        with Snapshot(self._access) as snapshot:
            return list(
                find_entities(
                    snapshot, wanted or "", type, project, require_count(offset, "offset") + limit
                )
            )[offset:]

    def classes(self) -> list[str]:
        """The classes that have a member, stated or entailed."""
        with Snapshot(self._access) as snapshot:
            return find_classes(snapshot)

    def graph(self, *, at: TimeLike | None = None, scope: str | None = None) -> rdflib.Graph:
        """A copy of what SPARQL's default graph holds, with each literal as it was written."""
        import rdflib

        from doxa.sparql.graphs import default_graph

        instant, graph = parse_instant(at, "at"), rdflib.Graph()
        with Snapshot(self._access) as snapshot:
            for prefix, namespace in snapshot.setup.schema.naming.prefixes.items():
                graph.bind(prefix, namespace, replace=True)
            seen = snapshot.visibility(optional_text(scope, "scope"))
            beliefs = believed_triples(snapshot, snapshot.now if instant is None else instant, seen)
            graph += map(triple_to_rdflib, default_graph(snapshot, beliefs))
        return graph

    def to_networkx(
        self, *, at: TimeLike | None = None, scope: str | None = None
    ) -> networkx.MultiDiGraph[str]:
        """The facts between entities, as edges keyed by relation. Each has its `fact`."""
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        asked = questions.ask((None, None, None), False, at, None, scope)
        for fact in questions.facts_in(self._access, (), asked):
            _, relation, value = fact._terms
            if relation != TYPE and not isinstance(value, Literal):
                ends = fact.subject, cast("str", fact.value)
                graph.add_edge(*ends, key=fact.relation, relation=fact.relation, fact=fact)
        return graph
