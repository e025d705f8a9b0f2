"""Lists of facts: those believed, those on record, and one found by its id."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from doxa.model.enums import Status
from doxa.model.records import Fact
from doxa.model.rows import ClaimRow
from doxa.model.terms import Literal, Term, Triple
from doxa.model.time import DAWN, NEVER
from doxa.model.vocabulary import ENTITY, SAME_AS
from doxa.ontology.rules import IDENTITY, Predicate, Role
from doxa.reasoning.doubts import is_doubt, is_open
from doxa.reasoning.inference.solver import Step
from doxa.reasoning.presenter import Presenter, entailed_id, subject_token, token_in
from doxa.reasoning.standing import Run, Standing
from doxa.reasoning.world import World


def entailments(
    world: World, predicate: Predicate, subject: Term | None = None, value: Term | None = None
) -> Iterator[Step]:
    """The facts of one predicate that can be written as triples, under every name."""
    steps = world.solve(predicate, subject, value)
    return (step for step in steps if is_worth_stating(world, predicate, step.triple[::2]))


def is_worth_stating(world: World, predicate: Predicate, pair: tuple[Term, Term]) -> bool:
    subject, value = pair
    if subject == value and predicate == IDENTITY:
        return any(not c.negated and world.shows(c) for c in world.finder.find(SAME_AS, *pair))
    return not isinstance(subject, Literal)


def matching(
    world: World, subject: Term | None, relation: Term | None, value: Term | None
) -> Iterator[Triple]:
    """The believed triples that match, under every name."""
    for predicate in _predicates(world, relation, value, negated=False):
        for pair in world.pairs(predicate, subject, value):
            if is_worth_stating(world, predicate, pair):
                yield pair[0], predicate.relation, pair[1]


def as_held(world: World, predicate: Predicate, pair: tuple[Term, Term]) -> Iterator[Triple]:
    """A fact if it holds, in each spelling that a believed claim gives its value."""
    (subject, value), (relation, _, negated) = pair, predicate
    if not (world.pairs(predicate, *pair) and is_worth_stating(world, predicate, pair)):
        return
    spellings = [value]
    if isinstance(value, Literal) and (proof := world.prove(predicate, *pair)):
        names = [subject, *(name for _, name in world.pairs(IDENTITY, subject, None))]
        claims = (claim for name in names for claim in world.finder.find(relation, name, value))
        spellings = [c.value for c in claims if c.negated == negated and world.shows(c)]
        spellings = spellings or [_spelling_in(proof)]
    yield from ((subject, relation, each) for each in spellings)


def _spelling_in(proof: Step) -> Term:
    """An entailed literal is spelt as the premise or the axiom that it comes from."""
    while premise := next((each for each in proof.premises if each.value == proof.value), None):
        proof = premise
    stated = proof.rule.head.value if proof.rule and proof.rule.head else None
    return stated if isinstance(stated, Literal) else proof.value


def _predicates(
    world: World, relation: Term | None, value: Term | None, negated: bool
) -> Iterator[Predicate]:
    for predicate in world.program.named_by_relation.get(relation, ()):
        wanted = predicate.negated == negated
        if wanted and (predicate.cls is None or value in (None, predicate.cls)):
            yield predicate


def believed(
    world: World, subject: Term | None, relation: Term | None, value: Term | None, negated: bool
) -> list[Step]:
    """The facts that match, each once whatever its names. Stated ones come first."""
    found = [
        step
        for predicate in _predicates(world, relation, value, negated)
        for step in world.distinct(predicate, subject, value)
        if is_worth_stating(world, predicate, (step.subject, step.value))
    ]
    return sorted(found, key=lambda step: step.claim.seq if step.claim else NEVER)


def on_record(presenter: Presenter, claims: Iterable[ClaimRow]) -> Iterator[tuple[Run, Standing]]:
    """The facts of these claims in every status, once for each stretch of time."""
    runs = {run[0].seq: run for run in map(presenter.runs.of, presenter.seen(list(claims)))}
    for run in runs.values():
        for standing in presenter.runs.standings(run, presenter.world):
            yield run, standing


def history(presenter: Presenter, subject: Term, relation: Term | None) -> list[Fact]:
    """With what was said by a relation's equivalents, as before it was renamed."""
    finder, above = presenter.world.finder, presenter.world.schema.roles.above
    relations = sorted(finder.program.claimed)
    if relation is not None:
        own = Role(relation)
        same = (r for r in relations if Role(r) in above(own) and own in above(Role(r)))
        relations = list(dict.fromkeys((relation, *same)))
    claims = [
        claim
        for alias in finder.identity.aliases(subject)
        for each in relations
        for claim in finder.find(each, alias, None)
    ]

    def order(item: tuple[Run, Standing]) -> tuple[int, int]:
        run, (_, span, *_) = item
        return span.end if span.start == DAWN and span.end != NEVER else span.start, run[0].seq

    return [presenter.stated(*item) for item in sorted(on_record(presenter, claims), key=order)]


def awaits_review(run: Run, standing: Standing, world: World) -> bool:
    """Undated claims are about the present, so once a later claim ends them they are moot."""
    if standing.status not in (Status.HELD, Status.DISPUTED):
        return False
    if all(map(is_doubt, run)):
        return any(is_open(world, doubt) for doubt in run)
    about_the_present = all(c.since_precision is None and c.until is None for c in run)
    return not (about_the_present and standing.span.end <= world.at)


def find_entailed(world: World, id: str) -> tuple[World, Step] | None:
    """An entailed fact by its id, with a world in which it holds: the present one if it can."""
    token, finder = token_in(id), world.finder
    axiomatic = (str(rule.head.subject) for rule in world.program.axiomatic if rule.head)
    named = [ENTITY + token] if finder.ledger.name(ENTITY + token) else []
    terms = chain(named, axiomatic, finder.schema.graph.subjects(), finder.ledger.terms())
    subject = next((term for term in terms if subject_token(term) == token), None)
    if subject is None:
        return None
    then, at = world, DAWN
    while True:
        for predicate in world.program.named:
            for step in entailments(then, predicate, subject):
                if entailed_id(step) == id:
                    return then, step
        if at == NEVER:
            return None
        if then is not world:
            at = then.next_change()
        then = world.at_instant(at, afresh=True)
