"""What is on record about the entities that an assertion names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from doxa.model.rows import ClaimRow
from doxa.model.terms import IRI, Literal, Term, name_key
from doxa.model.time import Instant
from doxa.model.vocabulary import DIFFERENT_FROM, DOXA, NAMING, SAME_AS, SKOS, TYPE
from doxa.reader.assertion import Assertion
from doxa.reader.candidates import candidates
from doxa.reasoning.presenter import Presenter
from doxa.recall.index import labels
from doxa.tenant.names import AmbiguousLabelError, Asker
from doxa.tenant.snapshot import Snapshot
from doxa.text import english
from doxa.text.words import terms

_MOST_SUBJECTS, _MOST_CLAIMS, _LONGEST_NAME = 6, 300, 14
_NOT_READ = (TYPE, SAME_AS, DIFFERENT_FROM, *NAMING)


class Value(NamedTuple):
    text: str
    given: object
    """As `check` takes it."""
    since: Instant | None
    """The start of the last claim of it, if that was dated or has ended."""


class Slot(NamedTuple):
    """The values that one subject has had for one relation."""

    subject: str
    given: object
    named_at: tuple[int, int] | None
    """Where the assertion names the subject, unless it has a pronoun for it."""
    is_addressed: bool
    """Whether the subject is "you" or "I"."""
    relation: Term
    name: str
    label: str
    wording: frozenset[str]
    """The terms of all its labels."""
    frames: frozenset[tuple[str, str]]
    """The last term of each of its labels and nouns, with the preposition after it, if any."""
    kinds: str
    """Its `doxa:valueKind`, if it has one."""
    functional: bool
    timeless: bool
    is_dated: bool
    values: list[Value]


def slots_for(snapshot: Snapshot, assertion: Assertion, scope: str | None) -> list[Slot]:
    presenter, seen = snapshot.presenter(scope), snapshot.visibility(scope)
    identity, found = presenter.world.identity, []
    for entity, name, where in islice(_subjects(snapshot, assertion), _MOST_SUBJECTS):
        about = (
            c
            for alias in identity.aliases(entity)
            for c in snapshot.db.claims.about(alias, _MOST_CLAIMS)
        )
        claims = [
            c
            for c in islice(filter(seen, about), _MOST_CLAIMS)
            if c.relation not in _NOT_READ and not presenter.world.authority.retracted(c)
        ]
        claims.sort(key=lambda claim: (claim.relation, claim.start))
        addressed = where is None and name in map(assertion.persons.get, ("i", "you"))
        subject = name, IRI(entity), where, addressed
        for relation, slot in groupby(claims, lambda claim: claim.relation):
            found.append(_slot(presenter, subject, relation, list(slot)))
    return found


def _subjects(
    snapshot: Snapshot, assertion: Assertion
) -> Iterator[tuple[Term, str, tuple[int, int] | None]]:
    """Those that pronouns stand for, then those named. Of two names that overlap, the longer."""
    asker, count = Asker(snapshot), len(assertion.tokens)
    for name in dict.fromkeys(
        assertion.persons[w] for w in assertion.words if w in assertion.persons
    ):
        yield asker.entity(name, "a name"), name, None
    runs = {
        (first, end): name_key(assertion.said(first, end))
        for first in range(count)
        for end in range(first + 1, min(count, first + _LONGEST_NAME) + 1)
        if not english.FUNCTION_WORDS.issuperset(assertion.words[first:end])
    }
    named = {row.key: row.iri for row in snapshot.db.names.among("key", set(runs.values()))}
    found = {
        run: named[key] for run, key in runs.items() if key in named and snapshot.knows(named[key])
    }
    for each in candidates(assertion) if snapshot.setup.program.claimed & {*NAMING} else ():
        # A label that fits two entities names neither for certain.
        with suppress(AmbiguousLabelError):
            if each.form == "name" and (term := asker.entity(each.text, "name")) not in asker.fresh:
                found.setdefault((each.first, each.end), term)
    for (first, end), entity in sorted(found.items()):
        if not any(a <= first and end <= b and (a, b) != (first, end) for a, b in found):
            yield entity, assertion.said(first, end), (first, end)


def _slot(
    presenter: Presenter,
    subject: tuple[str, object, tuple[int, int] | None, bool],
    relation: Term,
    claims: list[ClaimRow],
) -> Slot:
    world = presenter.world
    traits, graph = world.schema.traits(relation), world.schema.graph
    synonyms, nouns = (
        [each.lexical for each in graph.values(relation, name) if isinstance(each, Literal)]
        for name in (SKOS + "altLabel", DOXA + "noun")
    )
    wordings = [traits.label, *synonyms, *",".join(nouns).split(",")]
    values: dict[str, Value] = {}
    for claim in claims:
        given = (
            presenter.value(relation, claim.value)
            if isinstance(claim.value, Literal)
            else IRI(claim.value)
        )
        over = claim.since_precision is not None or not world.shows(claim)
        began = claim.start if claim.until is None else min(claim.start, claim.until - 1)
        for alias in world.identity.aliases(claim.value):
            text = presenter.words(labels.labelled(world, alias))
            values.pop(text, None)  # a value that comes back is the latest
            values[text] = Value(text, given, began if over else None)
    return Slot(
        *subject,
        relation,
        traits.name,
        traits.label,
        frozenset(terms(" ".join([traits.label, *synonyms]))),
        frozenset(filter(None, map(_frame, wordings))),
        graph.text(relation, DOXA + "valueKind") or "",
        traits.functional,
        traits.timeless,
        any(each.since is not None for each in values.values()),
        list(values.values()),
    )


def _frame(wording: str) -> tuple[str, str] | None:
    if not (said := terms(wording)):
        return None
    last = wording.split()[-1].lower()
    return said[-1], last if last in english.PREPOSITIONS else ""
