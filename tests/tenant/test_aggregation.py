"""Aggregation shows what many tenants hold, and nothing rarer."""

import random
from collections import Counter

import pytest
import rdflib

import doxa

# None is a word of the starter ontology, which every export holds.
HOBBIES = ["quoits", "falconry", "origami", "curling", "macrame", "kendo"]


def fleet(store, *likings):
    for number, values in enumerate(likings):
        for value in values:
            store.memory(f"t{number}").remember(f"Person {number}", "likes", value)
    return [f"t{number}" for number in range(len(likings))]


def exported(memory, folder):
    memory.export(path := folder / "layer.trig")
    text = path.read_text().lower()
    path.unlink()
    return text


@pytest.mark.parametrize("seed", range(3))
def test_nothing_under_the_threshold_is_in_a_result_or_a_layer(store, tmp_path, seed):
    chance, names = random.Random(seed), [f"tenant-{number}" for number in range(6)]
    at_least, voted = chance.randint(2, 3), {name: set() for name in names}
    seen = set()
    for _ in range(4):
        for _ in range(14):
            memory = store.memory(name := chance.choice(names), clearance="secret")
            value, act = chance.choice(HOBBIES), chance.random()
            if act < 0.6:
                memory.remember(chance.choice(["Noor", "Ivo"]), "likes", value)
                voted[name].add(value)
            elif act < 0.7:
                memory.remember("Mila", "likes", value, sensitivity="sensitive")
            elif act < 0.8:
                memory.remember("Tomas", "likes", value, source="web")
            elif name in store and act < 0.95:
                for fact in memory.facts(relation="likes", value=value):
                    chance.choice([memory.forget, memory.retract])(fact)
                voted[name].discard(value)
            elif name in store:
                store.erase(name)
                voted[name].clear()
        votes = Counter(value for values in voted.values() for value in values)
        common = {value: count for value, count in votes.items() if count >= at_least}

        assert store.aggregate("likes", tenants=names, at_least=at_least, into="fleet") == common

        layer = store.memory("fleet")
        assert {fact.value for fact in layer.facts("likes", "commonValue")} == set(common)
        text = exported(layer, tmp_path)
        assert not [each for each in (*HOBBIES, *names) if each in text and each not in common]
        seen |= set(common)
    assert seen


def test_a_tenant_has_one_vote_however_often_it_is_named(store):
    fleet(store, ["chess"])
    store.memory("t0").remember("Ivo", "likes", "chess")

    assert store.aggregate("likes", tenants=["t0", "t0", "absent"], at_least=2) == {}
    assert store.tenants() == ["t0"]


def test_a_rare_spelling_is_not_shown(store):
    tenants = fleet(store, ["ChEsS"], ["CHESS"], ["Judo"], ["Judo"])

    assert store.aggregate("likes", tenants=tenants, at_least=2) == {"chess": 2, "Judo": 2}


def test_each_tenant_that_is_read_logs_it(store):
    tenants = fleet(store, ["chess"], ["judo"], ["judo"])

    store.aggregate("likes", tenants=tenants[:2], at_least=2, actor="ops")

    memories = list(map(store.memory, tenants))
    assert [each.log()[-1].verb for each in memories] == ["aggregate", "aggregate", "remember"]
    assert memories[0].log()[-1].actor == "ops"
    assert all(each.verify().ok for each in memories)


def test_a_layer_keeps_what_others_wrote_there(store):
    tenants = fleet(store, ["chess"], ["chess"])
    store.aggregate("likes", tenants=tenants, at_least=2, into="fleet")
    store.memory("fleet").remember("likes", "commonValue", "judo")
    reader = store.memory("reader", shared=["fleet"])
    assert {fact.value for fact in reader.facts("likes", "commonValue")} == {"chess", "judo"}

    store.erase("t0")
    store.aggregate("likes", tenants=tenants, at_least=2, into="fleet")

    assert [fact.value for fact in reader.facts("likes", "commonValue")] == ["judo"]


def test_lessons_are_pooled_without_their_rare_cues(store):
    lesson, tenants = "Prune old archives before a backup", ["a", "b", "c"]
    store.memory("a").learn(lesson, kind="lesson", cues=["backup", "kestrel"])
    store.memory("b").learn(lesson, kind="lesson", cues=["backup"])
    store.memory("c").learn("Ask Ivo for the key", kind="lesson")

    assert store.aggregate(kind="lesson", tenants=tenants, at_least=2, into="fleet") == {lesson: 2}
    (pooled,) = store.memory("fleet").procedures()
    assert (pooled.text, pooled.cues, pooled.source) == (lesson, ["backup"], "aggregate:lesson")

    store.erase("b")
    store.aggregate(kind="lesson", tenants=tenants, at_least=2, into="fleet")
    assert store.memory("fleet").procedures(status=None) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"at_least": 1}, "at_least"),
        ({"into": "t0"}, "vote for itself"),
        ({"into": "private"}, "shared"),
        ({"kind": "lesson"}, "either"),
        ({"tenants": "t0,t1"}, "list"),
        ({"relation": "ex:likes"}, "unknown prefix"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_read(store, arguments, cause):
    tenants = fleet(store, ["chess"], ["chess"])
    store.memory("private").remember("Noor", "likes", "judo")

    with pytest.raises(doxa.DoxaError, match=cause):
        store.aggregate(**{"relation": "likes", "tenants": tenants, **arguments})

    assert store.memory("t0").log()[-1].verb == "remember"


def published(store):
    return [fact.value for fact in store.memory("fleet").facts(relation="commonValue")]


@pytest.mark.parametrize("spelling", ["lives_in", "Lives in", "rel:livesIn"])
def test_another_spelling_of_the_relation_withdraws_too(store, spelling):
    for name in "abc":
        store.memory(name).remember("Noor", "livesIn", "Graz")
        store.memory(name).remember("Noor", "likes", "judo")
    store.aggregate("likes", tenants=["a", "b", "c"], at_least=3, into="fleet")
    for relation in (spelling, "livesIn"):
        store.aggregate(relation, tenants=["a", "b", "c"], at_least=3, into="fleet")
    assert sorted(published(store)) == ["Graz", "judo"]

    store.erase("a")
    store.aggregate(spelling, tenants=["a", "b", "c"], at_least=3, into="fleet")

    assert published(store) == ["judo"]


def test_literals_are_published_as_they_are_and_only_once(store):
    values = ["AB", "ab", "<http://example.org/a>", "", rdflib.Literal("chat", lang="fr"), 7, 2.5]
    for memory in map(store.memory, "ab"):
        memory.define("code", range=rdflib.RDFS.Literal)
        memory.remember_all(("Noor", "code", each) for each in values)
    ids = []

    for _ in range(2):
        store.aggregate("code", tenants=["a", "b"], at_least=2, into="fleet")
        ids.append([fact.id for fact in store.memory("fleet").facts(relation="commonValue")])

    assert sorted(map(repr, published(store))) == sorted(map(repr, [*values[:4], "chat", 7, 2.5]))
    assert ids[0] == ids[1]


def test_a_tenant_votes_for_the_aliases_that_it_believes_and_may_show(store):
    tenants = fleet(store, ["judo"], ["jiu-do"], ["jujitsu"])
    store.memory("t1").alias("jiu-do", "judo")
    store.memory("t2").alias("jujitsu", "judo", sensitivity="sensitive")

    assert store.aggregate("likes", tenants=tenants, at_least=2) == {"judo": 2}


def test_a_tenant_without_the_prefix_has_no_vote(store, write):
    for name in "ab":
        store.memory(name).load(write("tools.ttl", 'ex:noor ex:tool "lathe" .'))
    store.memory("c").remember("Noor", "likes", "judo")

    assert store.aggregate("ex:tool", tenants=["c", "a", "b"], at_least=2) == {"lathe": 2}


def test_a_pooled_lesson_keeps_its_action_and_occasion(store):
    terms = {"kind": "lesson", "action": "warn", "when": ["production"], "steps": ["Wait", "Retry"]}
    for name in "ab":
        store.memory(name).learn("Retry the upload", **terms)
    store.memory("c").learn("Retry the upload", kind="lesson")
    pool = {"kind": "lesson", "tenants": ["a", "b", "c"], "at_least": 2, "into": "fleet"}

    assert store.aggregate(**pool) == {"Retry the upload": 2}

    (pooled,) = store.memory("fleet").procedures()
    assert {name: getattr(pooled, name) for name in terms} == terms
    store.aggregate(**pool)
    assert store.memory("fleet").procedures() == [pooled]


def test_lessons_with_the_same_words_give_the_greater_count_and_stay_put(store):
    for name, when, step in zip("abcdef", "xxyyyy", "ppqqrr", strict=True):
        store.memory(name).learn("Wait", kind="lesson", action="warn", when=[when], steps=[step])
    pool = {"kind": "lesson", "tenants": list("abcdef"), "at_least": 2, "into": "fleet"}

    assert store.aggregate(**pool) == {"Wait": 4}

    pooled = store.memory("fleet").procedures()
    store.aggregate(**pool)
    assert store.memory("fleet").procedures() == pooled
