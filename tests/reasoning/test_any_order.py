"""Random claims, told in any order, give the beliefs that the reference model gives."""

import itertools
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from reference import Claim, Model

pytestmark = pytest.mark.slow

RELATION = "keeps"
KINDS = {
    "functional": {"functional": True},
    "many-valued": {},
    "timeless": {"functional": True, "timeless": True},
    "inverse-functional": {"inverse_functional": True},
    "one-to-one": {"functional": True, "inverse_functional": True},
}
PEOPLE = ["Noor", "Ivo", "Mara"]
THINGS = ["amber", "birch", "cedar"]
NICKNAMES = {"Nono": "Noor", "the resin": "amber"}
SOURCES = ["user", "user", "user", "system", "agent", "agent", "crm", "web"]

# Few enough days that starts, ends and sayings often coincide.
DAYS = 10


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def cast(kind):
    """Subjects and values, weighted so that most claims have a rival."""
    if kind == "inverse-functional":
        return PEOPLE, ["amber"] * 5 + ["birch"]
    if kind == "one-to-one":
        return PEOPLE[:2], THINGS
    if kind == "many-valued":
        return PEOPLE[:1], THINGS[:2]
    return ["Noor"] * 7 + ["Ivo"], THINGS


def random_claim(rng, subjects, values, days=DAYS):
    since = rng.randrange(days) if rng.random() < 0.6 else None
    until = None
    if rng.random() < 0.3:
        until = rng.randrange(days) if since is None else since + rng.randint(1, 4)
    return Claim(
        subject=rng.choice(subjects),
        value=rng.choice(values),
        said_at=day(rng.randrange(days)),
        since=None if since is None else day(since),
        until=None if until is None else day(until),
        negated=rng.random() < (0.2 if len(set(subjects)) > 1 else 0.4),
        source=rng.choice(SOURCES),
    )


def random_claims(rng, kind):
    count = rng.randint(3, 7) if kind == "timeless" else rng.randint(6, 14)
    return list(dict.fromkeys(random_claim(rng, *cast(kind)) for _ in range(count)))


def long_succession(rng, kind):
    """One holder after another, every second day, with a few claims that fit no pattern."""
    length = rng.randint(34, 56)
    subjects, values = (PEOPLE, ["amber"]) if kind == "inverse-functional" else (["Noor"], THINGS)
    dated = rng.random() < 0.7
    claims = [
        Claim(
            subject=rng.choice(subjects),
            value=rng.choice(values),
            said_at=day(rng.randrange(2 * length) if dated else 2 * turn),
            since=day(2 * turn) if dated else None,
            until=day(2 * turn + rng.randint(1, 2)) if rng.random() < 0.05 else None,
            source="system",
        )
        for turn in range(length)
    ]
    claims += [random_claim(rng, subjects, values, 2 * length) for _ in range(rng.randint(1, 8))]
    return list(dict.fromkeys(claims)), 2 * length


def random_trust(rng):
    source = rng.choice(["system", "agent", "crm", "web"])
    return "trust", source, rng.choice([0.0, 0.3, 0.4, 0.6, 0.9, 1.0])


def random_rulings(rng, claims):
    ruled = rng.sample(claims, min(len(claims), rng.randint(2, 4)))
    rulings = [(rng.choice(["approve", "approve", "retract"]), claim) for claim in ruled]
    return shuffled(rng, [*rulings, random_trust(rng)])


def shuffled(rng, items):
    return rng.sample(items, len(items))


class Twins:
    """A tenant and the model, told the same things."""

    def __init__(self, store, tenant, kind):
        self.memory = store.memory(tenant)
        self.memory.define(RELATION, **KINDS[kind])
        self.model = Model(**KINDS[kind])
        self.stored = {}
        self.log = []

    def tell(self, claims):
        for claim in claims:
            self.log.append(claim)
            self.model.remember(claim)
            self.stored[claim] = self.memory.remember(
                claim.subject,
                RELATION,
                claim.value,
                since=claim.since,
                until=claim.until,
                negated=claim.negated,
                source=claim.source,
                said_at=claim.said_at,
            ).claim

    def rule(self, verb, *arguments):
        self.log.append((verb, *arguments))
        getattr(self.model, verb)(*arguments)
        return getattr(self.memory, verb)(*(self.stored.get(each, each) for each in arguments))

    def facts(self, at, **pattern):
        return [
            fact
            for negated in (False, True)
            for fact in self.memory.facts(relation=RELATION, at=at, negated=negated, **pattern)
        ]

    def statements(self, at, **pattern):
        return sorted(self.model.statement(fact) for fact in self.facts(at, **pattern))

    def timeline(self):
        return [self.statements(at) for at in instants()]

    def describe(self, question):
        return "\n".join([question, *map(str, self.log)])

    def assert_agree(self, days=DAYS):
        model = self.model
        lives = model.lives()
        subjects = sorted({claim.subject for claim in self.stored})
        values = sorted({claim.value for claim in self.stored})
        questions = list(itertools.product(subjects, values, (False, True)))
        for at, one_subject, one_value in zip(
            instants(days), itertools.cycle(subjects), itertools.cycle(values)
        ):
            believed = model.believed(lives, at)
            assert self.statements(at) == sorted(believed), self.describe(f"facts at {at}")
            assert self.statements(at, subject=one_subject) == sorted(
                each for each in believed if each[0] == model.entity(one_subject)
            ), self.describe(f"facts about {one_subject} at {at}")
            assert self.statements(at, value=one_value) == sorted(
                each for each in believed if each[1] == model.entity(one_value)
            ), self.describe(f"facts with the value {one_value} at {at}")
            for subject, value, negated in questions:
                check = self.memory.check(subject, RELATION, value, at=at, negated=negated)
                assert check.verdict == model.verdict(believed, subject, value, negated), (
                    self.describe(f"check of {subject}, {value}, {negated=} at {at}")
                )

    def assert_facts_are_in_the_history(self, days):
        def outline(fact):
            return fact.id, fact.subject, fact.value, fact.negated, fact.since, fact.until

        for subject in sorted({claim.subject for claim in self.stored}):
            history = [outline(fact) for fact in self.memory.history(subject, RELATION)]
            for at in instants(days):
                for fact in self.facts(at, subject=subject):
                    assert outline(fact) in history, self.describe(f"history at {at}")


def instants(days=DAYS):
    """Each instant at which a belief can change, one before them all and one long after.

    Of a long history, the older part is only sampled.
    """
    recent = max(-1, days - DAYS - 1)
    return [day(number) for number in [*range(-1, recent, 7), *range(recent, days + 4), 1000]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_the_same_claims_in_any_order_give_the_same_beliefs(store, kind, seed):
    rng = random.Random(f"claims {kind} {seed}")
    claims = random_claims(rng, kind)
    first, second = Twins(store, "first", kind), Twins(store, "second", kind)

    first.tell(claims)
    second.tell(shuffled(rng, claims))

    assert first.timeline() == second.timeline()
    first.assert_agree()
    second.assert_agree()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_rulings_have_the_same_effect_whatever_order_the_claims_came_in(store, kind, seed):
    rng = random.Random(f"rulings {kind} {seed}")
    claims = random_claims(rng, kind)
    rulings = random_rulings(rng, claims)
    first, second = Twins(store, "first", kind), Twins(store, "second", kind)

    for twins in (first, second):
        twins.tell(shuffled(rng, claims))
        for ruling in rulings:
            twins.rule(*ruling)

    assert first.timeline() == second.timeline()
    first.assert_agree()
    second.assert_agree()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_beliefs_are_right_at_every_stage_when_claims_and_rulings_alternate(store, kind, seed):
    rng = random.Random(f"stages {kind} {seed}")
    claims = random_claims(rng, kind)
    half = len(claims) // 2
    twins = Twins(store, "noor", kind)

    for batch in (claims[:half], claims[half:]):
        twins.tell(batch)
        twins.assert_agree()
        standing = [claim for claim in twins.stored if claim not in twins.model.retracted]
        unruled = [claim for claim in standing if claim not in twins.model.approved]
        for ruling in random_rulings(rng, unruled):
            twins.rule(*ruling)
        twins.assert_agree()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_an_alias_joins_claims_whenever_it_is_made_and_parts_them_when_retracted(store, kind, seed):
    rng = random.Random(f"aliases {kind} {seed}")
    spellings = {name: [name, nickname] for nickname, name in NICKNAMES.items()}
    claims = [
        replace(
            claim,
            subject=rng.choice(spellings.get(claim.subject, [claim.subject])),
            value=rng.choice(spellings.get(claim.value, [claim.value])),
        )
        for claim in random_claims(rng, kind)
    ]
    cut = rng.randint(0, len(claims))
    twins = Twins(store, "noor", kind)

    twins.tell(claims[:cut])
    aliases = [twins.rule("alias", *pair) for pair in NICKNAMES.items()]
    twins.tell(claims[cut:])
    twins.assert_agree()

    for admission in aliases:
        twins.memory.retract(admission.fact)
    twins.model.aliases.clear()
    twins.assert_agree()


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        *(("functional", seed) for seed in range(6)),
        *(("inverse-functional", seed) for seed in range(2)),
        ("many-valued", 0),
    ],
)
def test_a_long_succession_with_a_few_oddities_is_read_correctly(store, kind, seed):
    rng = random.Random(f"long {kind} {seed}")
    claims, days = long_succession(rng, kind)
    twins = Twins(store, "noor", kind)

    twins.tell(claims if seed % 3 == 0 else shuffled(rng, claims))
    if seed % 2:
        for ruling in random_rulings(rng, claims):
            if ruling[:2] != ("trust", "system"):  # that would silence the whole succession
                twins.rule(*ruling)

    twins.assert_agree(days)
    twins.assert_facts_are_in_the_history(days)
