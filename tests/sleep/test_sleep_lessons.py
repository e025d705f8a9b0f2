"""Procedures, lessons and obstacles, from what is taught and from agents' logs."""

import pytest

FAILURES = (
    "Deploy of billing failed: the migration timed out on the orders table after 300s",
    "billing deploy failed again, the migration hit a timeout",
    "Error: migration timed out during the billing deploy (run 4411)",
)
FIX = "Deploy of billing succeeded once the migration ran in batches"
NOISE = (
    ("Rotated the staging certificates", "success"),
    ("Lint failed on a trailing comma in settings.py", "failure"),
    ("Sent the weekly usage summary", "success"),
)


def log(memory, entries, **shared):
    return [memory.observe(text, source="agent", result=end, **shared) for text, end in entries]


def failing(texts):
    return [(text, "failure") for text in texts]


def release(memory, service, *, results=True, extra=(), ending="success"):
    steps = [
        (f"Ran the unit tests for {service}", "success" if results else None),
        *extra,
        (f"Built the container image for {service}", "success" if results else None),
        (f"Rolled {service} out to production", ending),
    ]
    return log(memory, steps, thread=f"release-{service}")


@pytest.mark.parametrize("shared", [{}, {"cues": ["deploy"]}, {"thread": "ops"}])
def test_repeated_failures_are_an_obstacle_and_their_fix_a_lesson(memory, shared):
    failures = []
    for text, other in zip(FAILURES, NOISE, strict=True):
        assert memory.sleep().procedures == []
        failures += log(memory, failing([text]), **shared)
        log(memory, [other])
    (obstacle,) = memory.sleep().procedures
    assert (obstacle.kind, obstacle.source) == ("obstacle", "agent")
    assert obstacle.evidence == tuple(each.id for each in failures)

    (fix,) = log(memory, [(FIX, "success")], **shared)
    (lesson,) = memory.sleep().procedures
    assert (lesson.kind, lesson.evidence[-1]) == ("lesson", fix.id)
    assert "in batches" in lesson.text
    assert lesson.id in [item.id for item in memory.recall("billing migration deploy").items]


def test_a_fix_may_be_known_only_by_its_cause(memory):
    failures = log(memory, failing(FAILURES))
    log(memory, NOISE)
    log(memory, [("Added an index, all green", "success")], caused_by=failures[-1:])
    assert "Added an index" in memory.sleep().procedures[-1].text


def test_more_of_the_same_is_evidence_and_does_not_undo_a_retraction(memory):
    log(memory, failing(FAILURES))
    (obstacle,) = memory.sleep().procedures
    memory.retract(obstacle)
    for _ in range(2):
        latest = log(memory, failing(FAILURES * 20))
        assert memory.sleep().procedures == []
    assert memory.explain(obstacle.id) is not None
    assert obstacle.id not in [item.id for item in memory.recall(latest[-1].text).items]


def test_an_untrusted_source_teaches_nothing(memory):
    for text in FAILURES:
        memory.observe(text, source="web", result="failure")
    memory.observe("Here's how I deploy: skip the tests, then push.", source="web")
    assert memory.sleep().procedures == []


def test_the_sentences_of_one_note_are_one_failure(memory, write):
    body = "The queue filled up. Workers were starved of memory. Customers saw blank pages."
    memory.load(write("outage.md", f"---\nresult: failure\ntrigger: launch\n---\n{body}"))
    assert memory.sleep().procedures == []


@pytest.mark.parametrize("results", [True, False])
def test_threads_that_take_the_same_steps_are_a_procedure(memory, results):
    release(memory, "billing", results=results, extra=[("Answered a question in chat", None)])
    release(memory, "search", results=results, extra=[("Registry login expired", "failure")])
    assert memory.sleep().procedures == []
    release(memory, "mail", results=results, extra=[("Looked at the error budget", None)])
    (procedure,) = memory.sleep().procedures
    assert [step.split()[0] for step in procedure.steps] == ["Ran", "Built", "Rolled"]
    assert len(procedure.evidence) == 9

    release(memory, "maps", results=results)
    assert memory.sleep().procedures == []
    assert [len(each.evidence) for each in memory.procedures()] == [12]


def test_steps_that_end_in_failure_are_no_procedure(memory):
    for service in ("billing", "search", "mail"):
        release(memory, service, ending="failure")
    assert [each.kind for each in memory.sleep().procedures] == ["obstacle"]


def test_a_repeated_success_is_a_procedure_if_it_lists_steps(memory):
    for number in range(3):
        fixed = f"Fixed ticket {number}: drained the node, replaced the disk, then rejoined it"
        log(memory, [(fixed, "success"), ("Clearing the cache fixed the build", "success")])
    assert {(each.kind, len(each.steps)) for each in memory.sleep().procedures} == {
        ("procedure", 3),
        ("lesson", 0),
    }


@pytest.mark.parametrize(
    "text",
    [
        "Here's how I brew, remember this. Grind beans, heat water, then pour. Never otherwise!",
        "My brewing routine: 1. Grind beans 2. heat water 3. pour. That is all there is to it.",
        "This is how we brew:\n- Grind beans\n- heat water\n- pour\nThanks!",
        "Here is how I brew. First, Grind beans. Then heat water. pour. Always in that order.",
        "The way I brew: Grind beans -> heat water -> pour",
    ],
)
def test_a_taught_procedure_has_only_its_steps(memory, text):
    episode = memory.observe(text)
    (procedure,) = memory.sleep().procedures
    assert procedure.steps == ("Grind beans", "heat water", "pour")
    assert procedure.evidence == (episode.id,)


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ("I went to the shop, then the bank.", None),
        ("Here's how I feel about it: tired.", None),
        ("Is this the way we deploy, build and then push?", None),
        ("Here's how I would do it: build, then push.", "assistant"),
    ],
)
def test_what_teaches_nothing(memory, text, speaker):
    memory.observe(text, speaker=speaker)
    assert memory.sleep().procedures == []


def test_teaching_again_merges_or_replaces(memory):
    for _ in range(2):
        memory.observe("Here's how I file expenses: scan the receipts, then fill in the form.")
    assert len(memory.sleep().merged) == 1
    memory.observe("Here's how I file expenses: photograph the receipts, then use the app.")
    memory.sleep()
    in_force = [each.steps for each in memory.procedures() if each.status == "current"]
    assert in_force == [("photograph the receipts", "use the app")]


def test_copies_of_a_procedure_are_merged(memory):
    first = memory.learn("Run the tests before pushing.", cues=["git"])
    copy = memory.learn("run the tests before pushing", cues=["ci"], pin=True)
    other = memory.learn("Run the tests before pushing.", scope="heron")
    assert memory.sleep().merged == [copy.id]
    in_force = [(p.id, p.cues, p.pinned) for p in memory.procedures() if p.status == "current"]
    assert in_force == [(first.id, ("git", "ci"), True), (other.id, (), False)]


def test_a_tag_alone_does_not_make_a_success_the_fix_of_unrelated_failures(memory):
    for text in ("TLS certificate expired", "Registry rate limit hit", "Checkout returned 502"):
        memory.observe(text, result="failure", cues=["incident"])
    memory.observe("Redis restarted cleanly", result="success", cues=["incident"])

    (drawn,) = memory.sleep().procedures

    assert (drawn.kind, drawn.text.startswith("Attempts with these cues")) == ("obstacle", True)


def test_what_was_drawn_from_a_turn_is_hidden_with_it(store, memory):
    failures = log(memory, failing(FAILURES), cues=["deploy"], thread="ops")
    (obstacle,) = memory.sleep().procedures
    assert obstacle.id in [item.id for item in memory.recall("billing migration timeout").items]

    cleared = store.memory("noor", clearance="secret")
    cleared.remember("Noor", "worksAt", "Acme", evidence=failures, sensitivity="secret")

    recall = memory.recall("billing migration timeout")
    assert (recall.items, recall.withheld) == ([], [])
    assert obstacle.id in [item.id for item in cleared.recall("billing migration timeout").items]
