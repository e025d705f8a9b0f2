"""What is found, in what order, and what a recall leaves behind."""

import pytest

import doxa
from doxa.recall import ranker


def ids(recall):
    return [item.id for item in recall.items]


def test_a_score_is_the_weighted_sum_that_the_trace_keeps(memory):
    memory.observe("the boiler was serviced")
    recall = memory.recall("boiler zeppelin")
    (item,), trace = recall.items, memory.trace(recall)
    assert item.score == pytest.approx(sum(ranker.WEIGHTS[n] * v for n, v in item.features.items()))
    assert (trace.ranker, ids(trace), trace.items[0].score) == (
        ranker.VERSION,
        [item.id],
        item.score,
    )
    assert "boiler" not in repr(trace)
    assert memory.recall("zeppelin").items == []


def test_read_only_recall_is_repeatable_and_records_nothing(store, memory):
    for number in range(20):
        memory.observe(f"boiler reading {number}", cues=["heating"])
    reader = store.memory("noor", read_only=True)
    first, second = (reader.recall("boiler", cues=["heating", "winter"]) for _ in range(2))
    assert first.items == second.items
    assert memory.traces() == []
    assert memory.recall("holiday", cues=["winter"]).items == []


def test_a_reply_is_found_through_its_question(memory):
    memory.observe("Which venue did you pick for the party?", speaker="Ada", thread="t")
    reply = memory.observe("The old boathouse.", speaker="Ivo", thread="t")
    assert reply.id in ids(memory.recall("which venue did Ivo pick for the party?"))


def test_a_date_picks_among_like_episodes(memory):
    march = memory.observe("Saw the dentist", at="2025-03-10")
    memory.observe("Saw the dentist", at="2025-09-10")
    assert ids(memory.recall("dentist in March 2025"))[0] == march.id
    assert ids(memory.recall("what happened in March 2025?")) == [march.id]


def test_failures_come_first_and_bring_their_causes(memory):
    cause = memory.observe("Certificates expired overnight")
    failed = memory.observe("Ran the migration", result="failure", caused_by=[cause], cues=["db"])
    memory.observe("Ran the migration", result="success", cues=["db"])
    found = ids(memory.recall("past attempts at the migration that failed"))
    assert found[0] == failed.id
    assert cause.id in found
    assert memory.episodes(cues=["db"], result="failure") == [failed]


def test_age_cools_but_never_buries_the_only_answer(memory, clock):
    old = memory.observe("The spare key is under the blue pot")
    pinned = memory.observe("The alarm code is 4471", pin=True)
    clock.advance(days=3650)
    for number in range(30):
        memory.observe(f"Key points of meeting {number}", salience=1)
    first = memory.recall("where is the spare key?", k=3).items[0]
    assert (first.id, first.temperature) == (old.id, "cool")
    assert [(e.id, e.temperature) for e in memory.recall("alarm code").items] == [
        (pinned.id, "hot")
    ]


@pytest.mark.parametrize(
    ("cue", "query", "cues", "days"),
    [
        ("Acme", "draft a note to Acme", [], 0),
        ("ECONNRESET", "got ECONNRESET again", [], 0),
        ("deploy", "we are deploying", [], 0),
        ("task:close", "plan the day", ["Task:Close"], 0),
        ("month-end", "plan the day", [], 20),
    ],
)
def test_a_cue_brings_back_and_strengthens_a_faded_memory(memory, clock, cue, query, cues, days):
    faded = memory.observe("The ledger locks at noon", cues=[cue], at="2019")
    clock.advance(days=9)
    assert memory.recall("plan the day").items == []
    clock.advance(days=days)
    before, after = (memory.recall(query, cues=cues).items[0] for _ in range(2))
    assert (before.id, before.temperature, after.temperature) == (faded.id, "cool", "hot")


def test_a_reactivated_memory_takes_on_the_new_context_once(memory):
    note = memory.observe("The ledger locks at noon", cues=["audit"])
    memory.recall("plan", cues=["audit", "payroll"])
    assert ids(memory.recall("plan", cues=["payroll", "lunch"])) == [note.id]
    assert memory.recall("plan", cues=["lunch"]).items == []


def test_feedback_reorders_equals_but_stays_under_provenance(memory):
    older, newer = (memory.observe("Restart the router") for _ in range(2))
    agents = memory.observe("Restart the router", source="agent")
    for _ in range(30):
        memory.feedback(agents.id, helped=True)
        memory.feedback(newer.id, helped=False)
    assert ids(memory.recall("router")) == [older.id, newer.id, agents.id]


def test_exploration_varies_the_winner_as_its_seed_says(tmp_path, clock):
    def winners(folder, seed):
        policy = doxa.Policy(exploration=0.5, seed=seed)
        with doxa.open(tmp_path / folder, embedder=None, policy=policy, clock=clock) as store:
            memory = store.memory("noor")
            for number in range(5):
                memory.observe(f"router tip {number}")
            return [memory.recall("router", k=1).items[0].text for _ in range(10)]

    first = winners("a", 1)
    assert len(set(first)) > 1
    assert first == winners("b", 1) != winners("c", 2)


def test_an_owner_with_thousands_of_facts(memory, write):
    memory.remember("Noor", "allergicTo", "peanuts")
    memory.remember("Noor", "eats", "olives", negated=True)
    memory.remember("Noor", "livesIn", "Graz")
    memory.remember("Noor", "likes", "bebop")
    rows = (f"Noor,{relation},thing{n}" for n in range(1000) for relation in ("likes", "eats"))
    memory.load(write("many.csv", "subject,relation,value\n" + "\n".join(rows)))
    assert memory.recall("where do I live?").items[0].record.value == "Graz"
    assert memory.recall("do I like bebop?").items[0].record.value == "bebop"
    dinner = {item.record.value for item in memory.recall("plan my dinner", k=3).items}
    assert {"peanuts", "olives"} <= dinner


def test_entities_known_by_iri_and_label(memory, write):
    people = """
        ex:p1 rdfs:label "Ada Marsh" ; rel:worksAt ex:o7 .
        ex:p2 rdfs:label "Noor" ; rel:worksAt ex:o8 .
        ex:o7 rdfs:label "Werft"@de, "Shipyard"@en ; rel:headquarteredIn ex:Kiel .
    """
    memory.load(write("people.ttl", people))
    assert (
        memory.recall("where does Ada Marsh work?").items[0].text == "Ada Marsh works at Shipyard"
    )
    assert "Kiel" in memory.recall("headquarters of the employer of Ada Marsh").items[0].text
    assert "o8" in memory.recall("where do I work?").items[0].text


def test_a_relation_is_found_by_its_own_wording_and_owner_names_the_self(store):
    memory = store.memory("tenant-7", owner="Noor")
    memory.define("p17", label="is on the plan", alt_labels=["subscription"])
    memory.remember("Noor", "p17", "Gold")
    memory.remember("Ivo", "p17", "Basic")
    assert [e.record.value for e in memory.recall("what is my subscription?").items] == ["Gold"]


@pytest.mark.parametrize("runs", [9, 150])
def test_routine_runs_do_not_crowd_out_the_one_that_failed(memory, runs):
    failure = memory.observe("The archive backup stopped, as a disk had died.", result="failure")
    for run in range(runs):
        memory.observe(f"Archive backup {run} is done.", result="success")

    recall = memory.recall("archive backup", k=5)

    assert [item.record.result for item in recall.items] == ["success"] * 4 + ["failure"]
    assert recall.items[-1].id == failure.id
