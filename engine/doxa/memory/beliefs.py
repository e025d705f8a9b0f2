"""The verbs for facts."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from doxa.memory.base import Handle
from doxa.model.base import History, Listing
from doxa.model.enums import OnConflict, Sensitivity, choose
from doxa.model.errors import DoxaError, InputError
from doxa.model.literals import PythonValue
from doxa.model.metadata import as_stored, matches
from doxa.model.policy import require_seconds, require_share
from doxa.model.records import (
    Admission,
    Check,
    Claim,
    ContradictionError,
    Episode,
    Explanation,
    Fact,
    Procedure,
    TextCheck,
)
from doxa.model.reports import Preview
from doxa.model.terms import require_text
from doxa.model.time import TimeLike, parse_instant
from doxa.reasoning import listing
from doxa.records import drafts, explain, questions, remember, rulings
from doxa.storage.turns import releasing_turns
from doxa.tenant.arguments import id_of, ids, optional_text, require_flag, texts, write_options
from doxa.tenant.names import LONGEST_TEXT, Asker
from doxa.tenant.snapshot import Snapshot
from doxa.tenant.writer import Writer

if TYPE_CHECKING:
    from rdflib.query import Result


class _Statement(NamedTuple):
    triple: tuple[object, object, object]
    said: drafts.Details
    correct: bool
    reject: bool
    veto: Check | None
    """That of a shared layer."""


def _arguments(signature: inspect.Signature, claim: object) -> dict[str, Any]:
    if isinstance(claim, str) or not isinstance(claim, Sequence | Mapping):
        raise InputError(f"a claim is a subject, a relation and a value, not {claim!r:.60}")
    try:
        bound = signature.bind(**claim) if isinstance(claim, Mapping) else signature.bind(*claim)
    except TypeError as error:
        raise InputError(str(error)) from error
    bound.apply_defaults()
    return bound.arguments


@contextmanager
def _placed(index: int | None) -> Iterator[None]:
    """Says which of several claims an error is about."""
    try:
        yield
    except DoxaError as error:
        if index is not None and type(error) is InputError:
            raise InputError(f"claims[{index}]: {error}") from error
        if index is not None:
            error.add_note(f"It is about claims[{index}].")
        raise


def _having(facts: list[Fact], where: object) -> list[Fact]:
    """Fields choose among the beliefs, and never change them."""
    if (fields := as_stored(where, "where")) is None:
        return facts
    return [fact for fact in facts if any(matches(c.metadata, fields) for c in fact.claims)]


@releasing_turns
class Beliefs(Handle):
    def remember(
        self,
        subject: str,
        relation: str,
        value: PythonValue,
        *,
        since: TimeLike | None = None,
        until: TimeLike | None = None,
        negated: bool = False,
        source: str = "user",
        said_at: TimeLike | None = None,
        evidence: Iterable[Episode | str] = (),
        correct: bool = False,
        on_conflict: OnConflict | str = "resolve",
        key: str | None = None,
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        salience: float | None = None,
        pin: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> Admission:
        """Stores a claim, and reports what that did to the beliefs.

        `correct=True` says that its rivals were never true. `on_conflict="reject"` raises
        ContradictionError rather than store a claim that is contradicted. A retry with the same
        `key` stores nothing and gives the first answer again.
        """
        statement = self._statement(**{k: v for k, v in locals().items() if k != "self"})
        return self._remember([statement])[0]

    def remember_all(self, claims: Iterable[Sequence[Any] | Mapping[str, Any]]) -> list[Admission]:
        """Stores claims in one transaction, each judged after those before it, or else none.

        Each is a subject, a relation and a value, or a mapping of the arguments of `remember`.
        """
        if isinstance(claims, str | Mapping) or not isinstance(claims, Iterable):
            raise InputError(f"claims must be a list of claims, not {claims!r:.60}")
        signature, statements = inspect.signature(self.remember), []
        for index, claim in enumerate(claims):
            with _placed(index):
                statements.append(self._statement(**_arguments(signature, claim)))
        return self._remember(statements, numbered=True) if statements else []

    def _statement(self, **given: Any) -> _Statement:
        filed = write_options(
            *map(
                given.get, ("source", "scope", "sensitivity", "salience", "pin", "key", "metadata")
            )
        )
        said = drafts.statement(filed, *map(given.get, ("negated", "since", "until", "said_at")))
        said = said._replace(evidence=ids(given["evidence"], "evidence"))
        reject = choose(OnConflict, given["on_conflict"], "on_conflict") is OnConflict.REJECT
        correct = require_flag(given["correct"], "correct")
        triple = given["subject"], given["relation"], given["value"]
        veto = questions.layers_veto(self._access, self._layers(), triple, said)
        if reject and veto is not None:
            raise ContradictionError(veto)
        return _Statement(triple, said, correct, reject, veto)

    def _remember(self, statements: list[_Statement], numbered: bool = False) -> list[Admission]:
        admissions, source = [], statements[0].said.write_options.source
        with Writer(self._access, "remember", source=source) as writer:
            for index, (triple, said, correct, reject, veto) in enumerate(statements):
                if index:
                    writer.next_revision()
                with _placed(index if numbered else None):
                    admission = remember.remember(writer, triple, said, correct, reject)
                if veto is not None:
                    warning = f"a shared layer contradicts it, and is unchanged: {veto.facts[0]}"
                    admission = replace(
                        admission, check=veto, warnings=[*admission.warnings, warning]
                    )
                admissions.append(admission)
        return admissions

    def check(
        self,
        subject: str,
        relation: str,
        value: PythonValue,
        *,
        at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        negated: bool = False,
        scope: str | None = None,
    ) -> Check:
        """Rules a claim consistent, a contradiction or unknown, with proof. It stores nothing."""
        asked = questions.ask((subject, relation, value), negated, at, known_at, scope)
        return questions.check_in(self._access, self._layers(), asked)

    def check_text(
        self,
        text: str,
        *,
        speaker: str | None = None,
        at: TimeLike | None = None,
        scope: str | None = None,
    ) -> TextCheck:
        """Checks each claim that a text makes or takes for granted. It stores nothing.

        "You" is the owner, and "I" the speaker, who is the owner by default.
        """
        from doxa.reader.text_check import TextChecker

        if len(require_text(text, "text")) > LONGEST_TEXT:
            raise InputError(f"text is longer than {LONGEST_TEXT:,} characters")
        judge = self._services.entails
        who = (optional_text(speaker, "speaker") or "").strip() or self.owner
        when, project = parse_instant(at, "at"), optional_text(scope, "scope")
        return TextChecker(self._access, self._layers(), judge, who, when, project).check(text)

    def facts(
        self,
        subject: str | None = None,
        relation: str | None = None,
        value: PythonValue | None = None,
        *,
        at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        negated: bool = False,
        scope: str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> list[Fact]:
        """The believed facts that match, entailed ones last.

        `at` asks what was true then, and `known_at` what the store believed then.
        """
        asked = questions.ask((subject, relation, value), negated, at, known_at, scope)
        return Listing(_having(questions.facts_in(self._access, self._layers(), asked), where))

    def history(
        self,
        subject: str,
        relation: str | None = None,
        *,
        known_at: TimeLike | None = None,
        scope: str | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> list[Fact]:
        """A subject's stated facts of every status, oldest first."""
        with Snapshot(self._access, parse_instant(known_at, "known_at")) as snapshot:
            resolver = Asker(snapshot)
            presenter = snapshot.presenter(optional_text(scope, "scope"))
            predicate = None if relation is None else resolver.relation(relation)
            return History(
                _having(listing.history(presenter, resolver.subject(subject), predicate), where)
            )

    def pending(self, *, scope: str | None = None) -> list[Fact]:
        """The held and disputed facts, which `approve` or `retract` can settle."""
        with Snapshot(self._access) as snapshot:
            return Listing(rulings.pending(snapshot, optional_text(scope, "scope")))

    def approve(self, id: Fact | Claim | Admission | Procedure | str) -> Fact | Procedure:
        """Makes a fact beat the rivals that are now on record, and gives it as it then stands."""
        with Writer(self._access, "approve") as writer:
            return rulings.approve(writer, id)

    def retract(self, id: Fact | Claim | Admission | Procedure | str) -> Fact | Procedure:
        """Withdraws a fact, or one `Claim` of it, as never true. What it ended comes back."""
        with Writer(self._access, "retract") as writer:
            return rulings.retract(writer, id)

    def preview(
        self, id: Fact | Claim | Admission | Procedure | str, ruling: str = "approve"
    ) -> Preview:
        """Which beliefs `approve` or `retract` would change, and from when. Nothing is changed."""
        from doxa.records.preview import preview

        return preview(self._access, id, require_text(ruling, "ruling"))

    def alias(
        self,
        name: str,
        other: str,
        *,
        source: str = "user",
        key: str | None = None,
        scope: str | None = None,
        sensitivity: Sensitivity | str | None = None,
        salience: float | None = None,
        pin: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> Admission:
        """Says that two names are one entity. Retract the result's `fact` to part them again."""
        said = drafts.Details(
            write_options(source, scope, sensitivity, salience, pin, key, metadata)
        )
        with Writer(self._access, "alias", source=source) as writer:
            return remember.alias(writer, name, other, said)

    def makes_alias(self, relation: str) -> bool:
        """Whether a claim of this relation can make two entities one, as `alias` does."""
        with Snapshot(self._access) as snapshot:
            return remember.makes_alias(snapshot.setup.schema, Asker(snapshot).relation(relation))

    def trust(self, source: str, authority: float) -> None:
        """Sets a source's authority, from 0 to 1, for its past claims as well."""
        rating = require_text(source, "source"), require_share(authority, "authority")
        with Writer(self._access, "trust") as writer:
            rulings.rate(writer, *rating)

    def explain(self, id: object) -> Explanation:
        """The proof and provenance of a record, given as itself or by its id."""
        return explain.explain_in([self._access, *self._layers()], id_of(id))

    def query(
        self,
        sparql: str,
        *,
        at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        timeout: float | None = None,
        scope: str | None = None,
        bindings: Mapping[str, object] | None = None,
        graphs: Iterable[str] = (),
        named_graphs: Iterable[str] = (),
    ) -> Result:
        """Runs a SPARQL 1.1 SELECT, ASK, CONSTRUCT or DESCRIBE over the beliefs.

        `bindings` gives variables their values: text is a literal, and an `IRI` or an rdflib term
        is itself. `graphs` and `named_graphs` are IRIs, in place of any FROM and FROM NAMED.
        """
        if bindings is not None:
            from doxa.sparql.bindings import with_bindings

            sparql = with_bindings(require_text(sparql, "the query"), bindings)
        dataset = texts(graphs, "graphs"), texts(named_graphs, "named_graphs")
        if any(dataset):
            from doxa.sparql.bindings import with_dataset

            sparql = with_dataset(require_text(sparql, "the query"), *dataset)
        seconds = self._access.context.policy.query_timeout if timeout is None else timeout
        return self._services.views.query(
            self._access,
            sparql,
            parse_instant(at, "at"),
            parse_instant(known_at, "known_at"),
            optional_text(scope, "scope"),
            require_seconds(seconds, "timeout"),
        )
