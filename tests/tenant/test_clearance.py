"""What is above a reader's clearance makes no difference to any answer.

The exceptions are those under "What a hidden record still reveals" in docs/concepts.md.
"""

import json
import os
import random
import re

import pytest

import doxa
from embedders import ThemeEmbedder

SECRET = {"sensitivity": "secret"}


@pytest.fixture
def cleared(store):
    return store.memory("noor", clearance="secret")


def answer(call, *arguments, **options):
    """As JSON, with ids numbered in the order in which they appear."""
    try:
        given = call(*arguments, **options)
    except doxa.DoxaError as error:
        given = error
    if hasattr(given, "bindings"):
        given = sorted(sorted(map(str, row.values())) for row in given.bindings)
    numbers = {}
    text = json.dumps(doxa.as_json(given), indent=1)
    return re.sub(r"[0-9a-f]{16,}", lambda id: f"#{numbers.setdefault(id[0], len(numbers))}", text)


def test_sleep_completes_no_name_from_a_secret(memory, cleared):
    cleared.remember("noor", "worksAt", "Tern Intelligence Agency", since="2019-04", **SECRET)
    memory.observe("I work at Tern.")

    told = repr([memory.sleep(), memory.recall("where do I work?"), memory.pending()])

    assert "works at Tern" in told
    assert "Intelligence" not in told
    assert "2019" not in told


def test_a_cleared_sleep_copies_no_secret_into_a_plain_record(memory, cleared):
    cleared.remember("noor", "worksAt", "Tern Intelligence Agency", **SECRET)
    memory.observe("I work at Tern.")
    cleared.sleep()

    assert "Intelligence" not in repr([memory.history("noor"), memory.pending()])


@pytest.mark.parametrize("relation", ["hasCondition", "livesIn", "bornIn"])
@pytest.mark.parametrize("negated", [False, True])
def test_a_right_guess_and_a_wrong_one_look_the_same(store, clock, relation, negated):
    def guessing(tenant, truth):
        clock.advance(days=1)
        guest = store.memory(tenant, owner="Noor")
        store.memory(tenant).remember("Noor", relation, truth, negated=negated, **SECRET)
        answers = [
            answer(guest.recall, "Vorna"),
            answer(guest.check, "noor", relation, "vorna"),
            answer(guest.remember, "Noor", relation, "vorna", source="agent", correct=True),
            answer(lambda: guest.observe("I live in Vorna.", source="agent").text),
            *(answer(guest.recall, "Vorna"), answer(guest.history, "Noor"), answer(guest.pending)),
        ]
        return [re.sub(r"2026-01-0\d", "", each) for each in answers]

    assert guessing("noor", "VORNA") == guessing("other", "Telsk")


def test_a_secret_successor_gives_neither_its_id_nor_its_date(memory, cleared):
    porto = memory.remember("Noor", "livesIn", "Porto", since="2019").fact
    graz = cleared.remember("Noor", "livesIn", "Graz", since="2024-06", **SECRET).fact

    (seen,) = memory.history("Noor")

    assert (seen.status, seen.until, seen.superseded_by) == ("superseded", None, None)
    assert "2024" not in repr(doxa.as_json(memory.explain(porto)))
    assert memory.check("Noor", "livesIn", "Porto").verdict == "unknown"
    assert cleared.history("Noor")[0].superseded_by == graz.id


def test_a_secret_that_agrees_with_a_fact_takes_nothing_from_it(memory, cleared):
    memory.remember("Porto", "locatedIn", "Portugal")
    fact = memory.remember("Noor", "livesIn", "Portugal", since="2019").fact
    cleared.remember("Noor", "livesIn", "Portugal", since="2010", **SECRET)
    cleared.remember("Noor", "livesIn", "Porto", since="2020", **SECRET)

    assert memory.facts("Noor", "livesIn") == [fact]


def test_a_secret_version_of_a_procedure_gives_neither_its_id_nor_its_cues(memory, cleared):
    first = memory.learn("Open the vault", cues=["vault"])
    cleared.learn("Open the vault at dawn", cues=["nightjar"], replaces=first, **SECRET)

    assert memory.procedures(status=None)[0].superseded_by is None
    third = memory.learn("Leave the vault shut", replaces=first)
    assert (third.cues, third.replaces) == (["vault"], None)


def test_a_trace_shows_only_what_its_reader_may_see(memory, cleared):
    cleared.observe("The vault code is 4471.", **SECRET)
    recall = cleared.recall("vault code")

    assert (len(cleared.trace(recall).items), memory.trace(recall).items) == (1, [])


PEOPLE = ["Noor", "Ivo", "Ivo Lang", "Marta"]
THINGS = ["tea", "jazz", "Tern", "Tern Labs", "kiwi", "Porto", "Graz"]
MANY, ONE = ["likes", "hasCondition", "allergicTo", "uses", "knowsOf"], ["livesIn", "worksAt"]
LINES = ["I work at {}.", "I live in {}.", "I like {}.", "I don't like {} anymore.", "{} again?"]


def hidden_write(rng):
    """Nothing that could be a rival of a visible claim, or that a visible turn could state."""
    who, thing = rng.choice(PEOPLE), rng.choice(THINGS)
    spelt = rng.choice([thing, thing.upper(), f"{thing} Holdings"])
    line, thread = rng.choice(LINES).format(spelt), rng.choice("ab")
    relation, stranger = rng.choice(["hasCondition", "uses", "knowsOf", "owns"]), f"{who} Senior"
    return rng.choice(
        [
            lambda m: m.remember(who.upper(), relation, spelt, since="2011", **SECRET),
            lambda m: m.remember(who, "likes", f"{thing} Holdings", **SECRET),
            lambda m: m.remember(stranger, "worksAt", spelt, pin=True, **SECRET),
            lambda m: m.remember("Graz", "locatedIn", "Porto", **SECRET),
            lambda m: m.alias(who, stranger, **SECRET),
            lambda m: m.observe(line, thread=thread, cues=[thing], result="failure", **SECRET),
            lambda m: m.learn(f"Never use {spelt}", kind="rule", cues=[thing, "role"], **SECRET),
        ]
    )


def visible_call(rng):
    who, thing, relation = rng.choice(PEOPLE), rng.choice(THINGS), rng.choice(MANY + ONE)
    line, source = rng.choice(LINES).format(thing), rng.choice(["user", "user", "agent", "web"])
    since, negated, thread = (
        rng.choice([None, "2020", "2023"]),
        rng.random() < 0.2,
        rng.choice("ab"),
    )
    question = rng.choice([f"{thing}", f"what does {who} like?", "where do I work?", line])
    return rng.choice(
        [
            *[lambda m: m.remember(who, relation, thing, since=since, source=source)] * 3,
            *[lambda m: m.observe(line, thread=thread, cues=[thing], source=source)] * 3,
            *[lambda m: m.recall(question, cues=[thing] * negated)] * 3,
            lambda m: m.learn(f"Always check {thing}", kind="rule", source=source),
            lambda m: m.check(who.lower(), relation, thing.lower(), negated=negated),
            lambda m: m.sleep(),
            lambda m: m.wake(),
            lambda m: m.facts(),
            lambda m: m.history(who),
            lambda m: (m.pending(), m.digests(), m.episodes(), m.procedures(), m.relations()),
            lambda m: m.forget(entity=who, dry_run=True).why,
            lambda m: m.query("SELECT ?n ?p { [ rdfs:label ?n ] ?p [] }"),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("DOXA_CLEARANCE_ROUNDS", 6))))
def test_two_tenants_that_differ_only_in_secrets_answer_alike(tmp_path, clock, seed):
    rng, embedder = random.Random(seed), ThemeEmbedder() if seed % 2 else None
    with (
        doxa.open(tmp_path / "plain", clock=clock, embedder=embedder) as plain,
        doxa.open(tmp_path / "secretive", clock=clock, embedder=embedder) as secretive,
    ):
        readers = [store.memory("Noor") for store in (plain, secretive)]
        for reader in readers:
            reader.observe("Hello.")
        for _ in range(90):
            clock.advance(hours=1)
            if rng.random() < 0.3:
                hidden_write(rng)(secretive.memory("Noor", clearance="secret"))
            else:
                call = visible_call(rng)
                one, other = (answer(call, reader) for reader in readers)
                assert one == other
