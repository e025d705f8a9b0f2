"""Verdicts, the outcome of a write, and what is believed when."""

import pytest

import doxa


def homes(memory, **when):
    return sorted(fact.value for fact in memory.facts("Noor", "livesIn", **when))


def statuses(memory):
    return [(fact.value, fact.status) for fact in memory.history("Noor", "livesIn")]


@pytest.fixture
def porto(memory):
    return memory.remember("Noor", "livesIn", "Porto", since="2021-03")


def test_a_first_claim_is_accepted_and_becomes_a_fact(memory, porto):
    (fact,) = memory.facts("Noor", "livesIn")

    assert (porto.outcome, porto.check.verdict, porto.superseded) == ("accepted", "unknown", ())
    assert (fact.subject, fact.relation, fact.value) == ("Noor", "livesIn", "Porto")
    assert (fact.status, fact.negated, fact.until) == ("current", False, None)
    assert fact.id == porto.fact.id == porto.claim.id


def test_a_believed_claim_is_consistent(memory, porto):
    check = memory.check("Noor", "livesIn", "Porto")

    assert (check.verdict, check.veto) == ("consistent", False)
    assert [fact.id for fact in check.facts] == [porto.fact.id]


def test_a_second_value_of_a_functional_relation_is_a_contradiction_with_a_proof(memory, porto):
    check = memory.check("Noor", "livesIn", "Graz")

    assert (check.verdict, check.veto) == ("contradiction", True)
    assert [fact.id for fact in check.facts] == [porto.fact.id]
    assert check.axioms
    assert "Porto" in check.explanation


def test_living_in_one_place_entails_not_living_in_another(memory, porto):
    assert memory.check("Noor", "livesIn", "Graz", negated=True).verdict == "consistent"
    assert memory.check("Noor", "livesIn", "Porto", negated=True).verdict == "contradiction"


def test_denying_one_value_says_nothing_of_the_others(memory):
    memory.remember("Noor", "livesIn", "Graz", negated=True)

    assert memory.check("Noor", "livesIn", "Graz").verdict == "contradiction"
    assert memory.check("Noor", "livesIn", "Porto").verdict == "unknown"
    assert memory.remember("Noor", "livesIn", "Porto").outcome == "accepted"


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (("Noor", "parksAt", "Bay 4"), "undeclared_relation"),
        (("Ivo", "livesIn", "Porto"), "unknown_subject"),
        (("Noor", "worksAt", "Acme"), "nothing_on_record"),
        (("Noor", "likes", "opera"), "many_valued"),
        (("Noor", "diet", "vegan"), "disputed"),
    ],
)
def test_an_unknown_verdict_gives_its_reason_and_no_veto(memory, porto, question, reason):
    memory.remember("Noor", "likes", "jazz")
    memory.remember("Noor", "diet", "vegan", since="2024")
    memory.remember("Noor", "diet", "pescatarian", since="2024")

    check = memory.check(*question)

    assert (check.verdict, check.reason, check.veto) == ("unknown", reason, False)
    assert check.explanation


def test_a_check_cannot_be_used_as_a_boolean(memory, porto):
    check = memory.check("Noor", "livesIn", "Graz")

    with pytest.raises((TypeError, doxa.DoxaError), match=r"verdict|veto"):
        bool(check)


def test_a_check_stores_nothing(memory):
    memory.check("Ivo", "livesIn", "Graz")

    assert memory.facts() == []
    assert memory.check("Ivo", "livesIn", "Graz").reason == "unknown_subject"


def test_repeating_a_belief_reinforces_the_same_fact(memory, porto):
    again = memory.remember("Noor", "livesIn", "Porto", source="agent")

    assert (again.outcome, again.check.verdict) == ("reinforced", "consistent")
    assert again.claim.id != porto.claim.id
    assert again.fact.id == porto.fact.id
    assert (len(again.fact.claims), str(again.fact.since)) == (2, "2021-03")


def test_a_later_value_supersedes_and_reports_the_verdict_from_before_the_write(memory, porto):
    graz = memory.remember("Noor", "livesIn", "Graz", since="2024-06-01")

    assert (graz.outcome, graz.check.verdict) == ("superseded", "contradiction")
    assert [fact.id for fact in graz.superseded] == [porto.fact.id]
    assert statuses(memory) == [("Porto", "superseded"), ("Graz", "current")]


def test_an_interval_includes_its_start_and_excludes_its_end(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2024-06-01")

    assert homes(memory, at="2021-02-28T23:59:59") == []
    assert homes(memory, at="2021-03-01") == ["Porto"]
    assert homes(memory, at="2024-05-31T23:59:59") == ["Porto"]
    assert homes(memory, at="2024-06-01") == ["Graz"]


def test_a_status_is_relative_to_the_time_asked(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2024-06-01")

    (fact,) = memory.facts("Noor", "livesIn", at="2022")
    assert (fact.status, str(fact.until)) == ("current", "2024-06-01")


def test_an_until_ends_its_own_value(memory, porto):
    left = memory.remember("Noor", "livesIn", "Porto", until="2025-06")

    (fact,) = memory.facts("Noor", "livesIn", at="2025-05")
    assert left.outcome == "ended"
    assert (fact.id, str(fact.until), fact.superseded_by) == (porto.fact.id, "2025-06", None)
    assert homes(memory) == []
    assert statuses(memory)[0] == ("Porto", "ended")


def test_an_until_closes_a_claim_that_arrives_after_it(memory):
    memory.remember("Noor", "livesIn", "Porto", until="2025-06")
    memory.remember("Noor", "livesIn", "Porto", since="2021-03")

    assert (homes(memory, at="2025-05"), homes(memory)) == (["Porto"], [])


def test_a_weaker_source_cannot_end_a_fact(memory, porto):
    memory.remember("Noor", "livesIn", "Porto", until="2025-06", source="agent")

    assert homes(memory) == ["Porto"]


@pytest.mark.parametrize("at", ["2015", "2019-12-31", "2020", None])
def test_a_past_until_with_nothing_to_close_entails_nothing(memory, at):
    memory.remember("Noor", "livesIn", "Lyon", until="2020")

    assert memory.check("Noor", "livesIn", "Lyon", at=at).verdict == "unknown"
    assert [fact.value for fact in memory.history("Noor", "livesIn")] == ["Lyon"]


def test_an_earlier_value_fills_the_past_and_leaves_the_present(memory, porto):
    lyon = memory.remember("Noor", "livesIn", "Lyon", since="2015")

    assert lyon.outcome == "historical"
    assert (homes(memory, at="2018"), homes(memory)) == (["Lyon"], ["Porto"])
    assert statuses(memory) == [("Lyon", "superseded"), ("Porto", "current")]


def test_an_old_conversation_imported_late_does_not_replace_a_newer_one(memory):
    memory.remember("Noor", "livesIn", "Graz", said_at="2024-05-01")

    assert memory.remember("Noor", "livesIn", "Lyon", said_at="2019-05-01").outcome == "historical"
    assert (homes(memory, at="2020"), homes(memory)) == (["Lyon"], ["Graz"])


def test_a_weaker_rival_is_held_and_challenges_the_belief(memory, porto):
    guess = memory.remember("Noor", "livesIn", "Graz", source="agent")

    check = memory.check("Noor", "livesIn", "Porto")
    assert (guess.outcome, guess.fact.status, guess.superseded) == ("held", "held", ())
    assert check.verdict == "consistent"
    assert [fact.value for fact in check.challengers] == ["Graz"]


def test_a_rival_from_under_the_trust_floor_is_no_challenger(memory, porto):
    assert memory.remember("Noor", "livesIn", "Graz", source="web").outcome == "held"
    assert memory.check("Noor", "livesIn", "Porto").challengers == ()


def test_equal_rivals_with_one_start_are_disputed_until_a_later_value_arrives(memory, porto):
    assert memory.remember("Noor", "livesIn", "Graz", since="2021-03").outcome == "disputed"
    assert homes(memory) == []
    assert sorted(statuses(memory)) == [("Graz", "disputed"), ("Porto", "disputed")]

    memory.remember("Noor", "livesIn", "Lyon", since="2025")

    assert (homes(memory, at="2023"), homes(memory)) == ([], ["Lyon"])


def test_undated_claims_made_in_one_clock_tick_follow_each_other(memory):
    for city in ("Porto", "Graz", "Lyon"):
        memory.remember("Noor", "livesIn", city)

    assert homes(memory) == ["Lyon"]
    assert memory.pending() == []


def test_a_scheduled_value_takes_over_when_its_day_comes(memory, clock, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2026-02-01")
    assert homes(memory) == ["Porto"]
    assert statuses(memory) == [("Porto", "current"), ("Graz", "scheduled")]

    clock.advance(days=31)

    assert homes(memory) == ["Graz"]
    assert statuses(memory) == [("Porto", "superseded"), ("Graz", "current")]


def test_a_return_to_an_earlier_value_is_a_new_fact(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2023")
    back = memory.remember("Noor", "livesIn", "Porto", since="2025")

    assert back.fact.id != porto.fact.id
    assert statuses(memory) == [
        ("Porto", "superseded"),
        ("Graz", "superseded"),
        ("Porto", "current"),
    ]


def test_an_open_claim_does_not_resume_after_its_successor_ends(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2023", until="2024")

    assert (homes(memory, at="2023-06"), homes(memory)) == (["Graz"], [])


def test_a_claim_with_a_stated_end_resumes_after_an_interruption(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2020", until="2030")
    memory.remember("Noor", "livesIn", "Graz", since="2023", until="2024")

    assert (homes(memory, at="2023-06"), homes(memory)) == (["Graz"], ["Porto"])


def test_an_undated_claim_yields_to_a_backdated_rival_said_later(memory):
    memory.remember("Noor", "livesIn", "Porto", said_at="2025-03-01")
    memory.remember("Noor", "livesIn", "Graz", since="2025-02", said_at="2025-06-01")

    assert homes(memory, at="2025-04") == homes(memory) == ["Graz"]


def test_a_timeless_fact_holds_before_it_was_said(memory):
    memory.remember("Noor", "birthDate", "1990-04-12")

    assert memory.check("Noor", "birthDate", "1990-04-12", at="2000").verdict == "consistent"


def test_a_second_birth_date_is_a_dispute_and_not_a_change(memory, clock):
    memory.remember("Noor", "birthDate", "1990-04-12")
    clock.advance(days=1)

    assert memory.remember("Noor", "birthDate", "1991-04-12").outcome == "disputed"
    assert memory.facts("Noor", "birthDate") == []


def test_rejecting_conflicts_raises_and_stores_nothing(memory, porto):
    with pytest.raises(doxa.ContradictionError, match="Porto"):
        memory.remember("Noor", "livesIn", "Graz", on_conflict="reject")

    assert statuses(memory) == [("Porto", "current")]


def test_rejecting_conflicts_lets_other_claims_through(memory, porto):
    assert memory.remember("Noor", "livesIn", "Porto", on_conflict="reject").outcome == "reinforced"
    assert memory.remember("Ivo", "livesIn", "Graz", on_conflict="reject").outcome == "accepted"


def test_facts_can_be_filtered_by_any_part_of_the_triple(memory, porto):
    memory.remember("Noor", "likes", "jazz")
    memory.remember("Ivo", "livesIn", "Graz")
    memory.remember("Ivo", "likes", "jazz", negated=True)

    def found(**pattern):
        return {(fact.subject, fact.value) for fact in memory.facts(**pattern)}

    assert found() >= {("Noor", "Porto"), ("Noor", "jazz"), ("Ivo", "Graz")}
    assert {subject for subject, _ in found(subject="Noor")} == {"Noor"}
    assert found(relation="livesIn") == {("Noor", "Porto"), ("Ivo", "Graz")}
    assert found(value="jazz") == {("Noor", "jazz")}
    assert found(value="jazz", negated=True) == {("Ivo", "jazz")}
    assert found(subject="Mara") == set()


def test_a_subjects_history_spans_its_relations_oldest_first(memory, porto):
    memory.remember("Noor", "worksAt", "Acme", since="2023")
    memory.remember("Noor", "likes", "jazz", since="2010")
    memory.remember("Ivo", "likes", "opera", since="2000")

    assert [fact.value for fact in memory.history("Noor")] == ["jazz", "Porto", "Acme"]


def test_known_at_gives_what_was_believed_before_later_news(memory, clock, porto):
    clock.advance(days=10)
    memory.remember("Noor", "livesIn", "Graz", since="2024-06-01")

    assert homes(memory, at="2025") == ["Graz"]
    assert homes(memory, at="2025", known_at="2026-01-05") == ["Porto"]
    assert homes(memory, at="2025", known_at="2025-12-31") == []


def test_known_at_alone_also_sets_the_time_asked_about(memory, clock, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2026-02-01")
    clock.advance(days=60)

    assert (homes(memory, known_at="2026-01-05"), homes(memory)) == (["Porto"], ["Graz"])


def test_beliefs_survive_closing_the_store(tmp_path, clock):
    with doxa.open(tmp_path / "kept", clock=clock) as store:
        memory = store.memory("noor")
        memory.remember("Noor", "livesIn", "Porto", since="2021-03")
        memory.remember("Noor", "livesIn", "Graz")
        before = memory.history("Noor")
    clock.advance(days=1)

    with doxa.open(tmp_path / "kept", clock=clock) as store:
        assert store.memory("noor").history("Noor") == before
