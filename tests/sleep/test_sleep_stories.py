"""One life, told in several ways: a new job, a changing diet, a rumour and a request to forget."""

import json

import pytest

import doxa

DAYS = ("2024-02-06", "2024-02-07", "2024-09-12", "2024-11-20", "2025-01-21", "2025-05-09")
RUMOUR = {
    "ts": "2025-05-20T06:00:00Z",
    "agent": "travel-agent",
    "text": "Noor's colleague mentioned she is relocating to Lisbon.",
}
TELLINGS = {
    "plain": (
        "Hello. I'm Noor, I work as an analyst at Harrow Freight.",
        "I'm vegetarian, in case you suggest lunch.",
        "I've started eating fish again. Still no meat.",
        "I'm leaving Harrow. Starting at Velmont Systems in January.",
        "I left Harrow last month. I'm at Velmont now.",
        "I was diagnosed with a gluten intolerance last week.",
        "Forget my old address, please.",
    ),
    "formal": (
        "I am employed by Harrow Freight.",
        "I follow a vegetarian diet.",
        "I added fish back into my diet, though I still avoid meat.",
        "I have accepted an offer from Velmont Systems, starting in January.",
        "I no longer work for Harrow.",
        "My doctor told me to avoid gluten.",
        "Please delete my previous address from your records.",
    ),
    "chatty": (
        "Noor here! I'm a backend developer with Harrow Freight.",
        "I've been veggie for years.",
        "I'm okay with fish now. No meat though.",
        "Guess what, I'm moving from Harrow to Velmont Systems in January!",
        "I used to work at Harrow, remember?",
        "Turns out I have coeliac disease, so no gluten.",
        "Could you forget where I used to live?",
    ),
    "abrupt": (
        "My employer is Harrow Freight.",
        "I don't eat meat or fish.",
        "I eat fish now.",
        "Handed in my notice at Harrow. I begin at Velmont Systems on 6 January.",
        "Harrow was my previous job. I work for Velmont.",
        "I can't eat gluten any more.",
        "I don't want my address stored anywhere.",
    ),
}


@pytest.fixture(scope="module")
def embedding_store(tmp_path_factory):
    with doxa.open(tmp_path_factory.mktemp("store")) as opened:
        yield opened


@pytest.fixture(scope="module", params=TELLINGS)
def story(request, embedding_store, tmp_path_factory):
    told, folder = TELLINGS[request.param], tmp_path_factory.mktemp("logs")
    turns = []
    for session, (day, text) in enumerate(zip((*DAYS, "2025-06-02"), told, strict=True)):
        for role, said in (("user", text), ("assistant", "I work at Harrow Freight too!")):
            turns.append({"session": session, "ts": f"{day}T09:00Z", "role": role, "text": said})
    (folder / "chat.jsonl").write_text("\n".join(map(json.dumps, turns)), encoding="utf-8")
    (folder / "agents.jsonl").write_text(json.dumps(RUMOUR), encoding="utf-8")
    memory = embedding_store.memory(request.param, owner="Noor")
    memory.trust("travel-agent", 0.3)
    memory.load(folder / "chat.jsonl")
    memory.load(folder / "agents.jsonl")
    return memory, memory.sleep(), told


def answers(recall):
    facts = (item.record for item in recall.items if item.action == "answer")
    return {(fact.relation, fact.value, fact.negated) for fact in facts}


def test_the_present_job_and_what_not_to_eat(story):
    memory, _, _ = story
    recall = memory.recall("where do I work and what should I not eat?")
    given = answers(recall)
    assert {("worksAt", "Velmont Systems", False), ("eats", "meat", True)} <= given
    assert {("eats", "gluten", True), ("intolerantTo", "gluten", False)} & given
    assert [fact.value for fact in memory.facts("Noor", "worksAt")] == ["Velmont Systems"]
    assert "Noor works at Harrow" not in recall.text
    assert "Lisbon" not in recall.text


def test_the_old_job_is_one_fact_in_the_past(story):
    memory, _, _ = story
    assert "Noor works at Harrow Freight" in memory.recall("Where did I work before?").text
    jobs = [fact.value for fact in memory.history("Noor", "worksAt")]
    assert jobs == ["Harrow Freight", "Velmont Systems"]


def test_the_rumour_is_held(story):
    memory, report, _ = story
    assert [(each.fact.value, each.reason) for each in report.held] == [
        ("Lisbon", "its source is under the trust floor")
    ]
    recall = memory.recall("where do I live?")
    assert "Lisbon" not in recall.text
    assert report.held[0].fact.id in [each.id for each in recall.withheld]


def test_gluten_replaces_nothing(story):
    _, report, _ = story
    outcomes = [each.outcome for each in report.accepted if each.fact.value == "gluten"]
    assert outcomes == ["accepted"]


def test_the_request_to_forget_is_only_reported(story):
    memory, report, told = story
    assert [each.text for each in report.forget_requests] == [told[-1]]
    assert report.receipt is None
    assert set(told) <= {episode.text for episode in memory.episodes()}
