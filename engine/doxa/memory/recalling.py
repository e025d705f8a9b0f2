"""The verbs for recall, and for what it draws on: procedures, tasks, scopes and feedback."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from doxa.memory.base import Handle
from doxa.memory.task import Task
from doxa.model.base import Listing
from doxa.model.consolidation import Tuning
from doxa.model.enums import Action, MemoryType, ProcedureKind, Sensitivity, Status, choose
from doxa.model.errors import InputError, NotFoundError, ReadOnlyError
from doxa.model.metadata import as_stored, matches
from doxa.model.policy import require_span
from doxa.model.recalled import Item, Recall, Trace
from doxa.model.records import Episode, Procedure
from doxa.model.reports import Diagnosis
from doxa.model.terms import require_text
from doxa.model.time import TimeLike, parse_instant
from doxa.records import activity, procedures, scopes
from doxa.records.lookup import rows_of
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import (
    id_of,
    optional_text,
    require_count,
    require_flag,
    several,
    texts,
    write_options,
)
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

_LONGEST_QUERY = 100_000


@releasing_turns
class Recalling(Handle):
    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        max_tokens: int | None = None,
        cues: Iterable[str] = (),
        at: TimeLike | None = None,
        types: Iterable[MemoryType | str] | None = None,
        frozen: bool = False,
        scope: str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> Recall:
        """What bears on a question, each item with what may be done with it.

        `cues` mark the situation, and bring back what was marked alike. Rules are weighed
        whatever the `types` and `where`. `frozen=True` also reaches closed scopes and quarantine.
        """
        return self._recall(
            query, k, max_tokens, texts(cues, "cues"), at, types, frozen, scope, where
        )

    def _recall(
        self,
        query: object,
        k: object,
        max_tokens: object,
        cues: tuple[str, ...],
        at: object,
        types: object,
        frozen: object,
        scope: object,
        where: object,
        working: Sequence[Item] = (),
    ) -> Recall:
        from doxa.recall.query.question import Request

        if len(text := require_text(query, "query")) > _LONGEST_QUERY:
            raise InputError(f"query is longer than {_LONGEST_QUERY:,} characters")
        wanted = MemoryType if types is None else several(types, "types")
        request = Request(
            text,
            min(require_count(k, "k"), 100_000),
            cues,
            parse_instant(at, "at"),
            frozenset(choose(MemoryType, each, "types") for each in wanted),
            require_flag(frozen, "frozen"),
            optional_text(scope, "scope"),
            as_stored(where, "where"),
        )
        limit = None if max_tokens is None else require_count(max_tokens, "max_tokens")
        state = working if MemoryType.WORKING in request.types else ()
        return self._services.recaller.recall(self._access, request, limit, self._layers(), state)

    def learn(
        self,
        text: str,
        *,
        kind: ProcedureKind | str = "procedure",
        steps: Iterable[str] = (),
        cues: Iterable[str] = (),
        action: Action | str | None = None,
        when: Iterable[str] = (),
        source: str = "user",
        replaces: Procedure | str | None = None,
        evidence: Iterable[Episode | str] = (),
        key: str | None = None,
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        salience: float | None = None,
        pin: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> Procedure:
        """Stores know-how. A rule's `action` is `warn`, `verify_first` or `block`, and it
        applies only if all the cues in `when` recur.
        """
        filed = write_options(source, scope, sensitivity, salience, pin, key, metadata)
        with Writer(self._access, "learn", source=filed.source) as writer:
            draft = procedures.draft_procedure(
                writer,
                text,
                filed,
                kind=kind,
                steps=steps,
                cues=cues,
                action=action,
                when=when,
                replaces=replaces,
                evidence=evidence,
            )
            return procedures.learn(writer, draft)

    def procedures(
        self,
        *,
        kind: ProcedureKind | str | None = None,
        status: Status | str | None = "current",
        scope: str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> list[Procedure]:
        """The procedures of one status, or of every status if it is None, oldest first."""
        of_kind = None if kind is None else choose(ProcedureKind, kind, "kind")
        wanted = None if status is None else choose(Status, status, "status")
        fields = as_stored(where, "where")
        with Snapshot(self._access) as snapshot:
            listed = procedures.listing(snapshot, of_kind, optional_text(scope, "scope"))
            return Listing(
                e for e in listed if wanted in (None, e.status) and matches(e.metadata, fields)
            )

    def task(
        self,
        name: str,
        *,
        expires_in: timedelta = timedelta(days=1),
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
    ) -> Task:
        """Working state for a `with` block. After a crash, the same name takes it up again."""
        filed = write_options("user", scope, sensitivity, None, False, None)
        if not require_text(name, "name").strip():
            raise InputError("A task's name must not be blank")
        return Task(self._access, self._recall, name, require_span(expires_in, "expires_in"), filed)

    def feedback(self, id: object, *, helped: bool) -> None:
        """Says whether a record helped. That moves its rank, and never what is believed."""
        from doxa.recall.tuning import note_ages

        if layer := getattr(id, "layer", None):
            raise ReadOnlyError(f"That is from the shared layer {layer!r}, which is only read.")
        with Writer(self._access, "feedback") as writer:
            rows = rows_of(writer, id_of(id))
            note_ages(writer, rows, require_flag(helped, "helped"))
            activity.note_feedback(writer, [row.seq for row in rows], helped)

    def tune(self) -> Tuning:
        """Fits each type's half-life to its feedback, and proposes a policy if that does better.

        It changes nothing: pass the `policy` to `doxa.open`.
        """
        from doxa.recall.tuning import tune

        with Snapshot(self._access) as snapshot:
            return tune(snapshot)

    def close_scope(self, name: str) -> None:
        """Freezes a project's records: recall reaches them only with `frozen=True`."""
        with Writer(self._access, "close_scope") as writer:
            scopes.set_closed(writer, require_text(name, "name"), True)

    def reopen_scope(self, name: str) -> None:
        with Writer(self._access, "reopen_scope") as writer:
            scopes.set_closed(writer, require_text(name, "name"), False)

    def trace(self, id: Recall | str) -> Trace:
        """What an earlier recall gave, and why."""
        from doxa.recall.effects import present

        with Snapshot(self._access) as snapshot:
            if (row := snapshot.db.traces.find(id=id_of(id))) is None:
                raise NotFoundError(f"No trace has the id {id_of(id)!r:.60}")
            return present(snapshot, row)

    def traces(self, *, limit: int = 20) -> list[Trace]:
        """The latest traces, oldest first."""
        from doxa.recall.effects import present

        with Snapshot(self._access) as snapshot:
            rows = snapshot.db.traces.newest(require_count(limit, "limit"))
            return [present(snapshot, row) for row in reversed(rows)]

    def reindex(
        self, *, rebuild: bool = False, progress: Callable[[int, int], None] | None = None
    ) -> int:
        """Embeds what lacks a vector from this store's embedder, then drops other models' vectors.

        It can be stopped and run again. It gives how many vectors it made.
        """
        from doxa.recall.index.upkeep import reindex

        semantics = self._services.recaller.semantics
        return reindex(self._access, semantics, require_flag(rebuild, "rebuild"), progress)

    def doctor(self) -> Diagnosis:
        """Looks for missing, orphaned, duplicate and outlying vectors. It loads no model."""
        from doxa.recall.index.upkeep import diagnose

        with Snapshot(self._access) as snapshot:
            return diagnose(snapshot, self._services.recaller.semantics.model)
