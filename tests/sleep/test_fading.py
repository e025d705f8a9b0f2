"""Graduated forgetting, and retention limits."""

from datetime import timedelta

import pytest

import doxa

WEEK = timedelta(days=7)


def after(memory, clock, days):
    clock.advance(days=days)
    return memory.sleep()


def test_an_unused_record_is_demoted_then_quarantined_then_erased(memory, clock):
    note = memory.observe("Tool output: 14 rows.", source="agent")
    assert after(memory, clock, 179).demoted == []
    assert after(memory, clock, 2).demoted == [note.id]
    assert after(memory, clock, 91).quarantined == [note.id]
    assert not memory.recall("tool output rows").items
    assert after(memory, clock, 29).receipt is None
    assert after(memory, clock, 2).receipt.erased == [note.id]
    assert memory.verify().ok


def test_a_long_absence_skips_no_step_and_a_record_can_be_reinstated(memory, clock):
    note = memory.observe("Tool output: 14 rows.", source="agent")
    with pytest.raises(doxa.InputError, match="neither demoted"):
        memory.reinstate(note)
    assert after(memory, clock, 5000).demoted == [note.id]
    assert after(memory, clock, 5000).quarantined == [note.id]
    memory.reinstate(note)
    assert after(memory, clock, 100).receipt is None
    assert memory.recall("tool output rows").items[0].id == note.id


def test_a_record_that_helped_in_quarantine_starts_over(memory, clock):
    note = memory.observe("Tool output: 14 rows.", source="agent")
    after(memory, clock, 200), after(memory, clock, 100)
    memory.feedback(note, helped=True)
    report = after(memory, clock, 200)
    assert (report.demoted, report.receipt) == ([note.id], None)


def test_age_alone_erases_nothing_that_a_user_said_or_that_is_needed(memory, clock):
    memory.observe("A passing remark.")
    memory.learn("Water the ferns")
    memory.observe("Pinned output.", source="agent", pin=True)
    memory.learn("Never drop tables", kind="rule", source="agent")
    memory.remember("Ada", "likes", "Go", evidence=[memory.observe("Seen.", source="agent")])
    for _ in range(4):
        report = after(memory, clock, 4000)
        assert (report.demoted, report.receipt) == ([], None)


@pytest.mark.parametrize(
    ("limit", "doomed"),
    [
        ({"type": "episode"}, {"episode", "secret"}),
        ({"type": "procedure"}, {"procedure"}),
        ({"relation": "livesIn"}, {"home"}),
        ({"sensitivity": "secret"}, {"secret"}),
        ({"type": "fact", "sensitivity": "sensitive"}, {"allergy"}),
    ],
)
def test_retention_limits(tmp_path, clock, limit, doomed):
    policy = doxa.Policy(retention=[doxa.Retention(WEEK, **limit)])
    with doxa.open(tmp_path, clock=clock, policy=policy, embedder=None, extractor=None) as store:
        memory = store.memory("noor")
        episode = memory.observe("A remark about Graz.", pin=True)
        records = {
            "episode": episode,
            "secret": memory.observe("The code is 4417.", sensitivity="secret"),
            "procedure": memory.learn("Water the ferns"),
            "home": memory.remember("Noor", "livesIn", "Graz", evidence=[episode]).claim,
            "allergy": memory.remember("Noor", "allergicTo", "Nuts", sensitivity="sensitive").claim,
        }
        assert after(memory, clock, 6).receipt is None
        receipt = after(memory, clock, 2).receipt
        assert {name for name, record in records.items() if record.id in receipt.erased} == doomed
        assert receipt.verified and memory.verify().ok


def test_a_relation_can_carry_its_own_limit(memory, clock):
    memory.define("parkedAt", keep_for=WEEK)
    claim = memory.remember("Noor", "parkedAt", "Level 3").claim
    assert after(memory, clock, 8).receipt.erased == [claim.id]


@pytest.mark.parametrize(
    "text",
    [
        "Decided to keep billing on D1.",
        "We're going with Postgres for billing.",
        "The team agreed: invoices go out on the 5th.",
        "Billing will run in Frankfurt from now on.",
    ],
)
def test_a_decision_stops_at_quarantine_and_a_pinned_one_never_fades(memory, clock, text):
    observe = {tool.__name__: tool for tool in memory.tools()}["observe"]
    decision, pinned = observe(text)["id"], observe("Tuesdays are for releases.", pin=True)["id"]
    observe("Tool output: 14 rows.")

    reports = [after(memory, clock, 30) for _ in range(14)]

    assert [each.id for each in memory.episodes()] == [decision, pinned]
    assert [pinned in each.demoted for each in reports] == [False] * 14
    memory.reinstate(decision)
