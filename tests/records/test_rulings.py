"""Retraction, correction, approval, trust, aliases and definitions, and explaining them."""

import pytest

import doxa


def homes(memory, subject="Noor", **when):
    return sorted(fact.value for fact in memory.facts(subject, "livesIn", **when))


def statuses(memory):
    return {fact.value: fact.status for fact in memory.history("Noor", "livesIn")}


@pytest.fixture
def porto(memory):
    return memory.remember("Noor", "livesIn", "Porto", since="2021-03")


def test_retracting_a_fact_brings_back_what_it_ended(memory, porto):
    graz = memory.remember("Noor", "livesIn", "Graz", since="2024")

    memory.retract(graz.fact.id)

    (fact,) = memory.facts("Noor", "livesIn")
    assert (fact.id, fact.until, fact.superseded_by) == (porto.fact.id, None, None)
    assert homes(memory, at="2024-06") == ["Porto"]
    assert statuses(memory) == {"Porto": "current", "Graz": "retracted"}


@pytest.mark.parametrize("by_id", [False, True])
def test_retracting_a_fact_withdraws_all_its_claims(memory, porto, by_id):
    fact = memory.remember("Noor", "livesIn", "Porto").fact

    memory.retract(fact.id if by_id else fact)

    assert homes(memory) == homes(memory, at="2022") == []


def test_retracting_one_claim_leaves_the_others_of_its_fact(memory, porto):
    memory.remember("Noor", "livesIn", "Porto", since="2023")

    memory.retract(porto.claim)

    assert (homes(memory, at="2022"), homes(memory)) == ([], ["Porto"])


def test_retracting_an_ending_reopens_the_fact(memory, porto):
    left = memory.remember("Noor", "livesIn", "Porto", until="2025")

    memory.retract(left.claim)

    assert homes(memory) == ["Porto"]


def test_a_retracted_fact_can_be_stated_afresh(memory, porto):
    memory.retract(porto.fact)

    assert memory.remember("Noor", "livesIn", "Porto").outcome == "accepted"
    assert (homes(memory, at="2022"), homes(memory)) == ([], ["Porto"])


def test_an_undated_correction_retracts_the_mistake_and_inherits_its_start(memory, porto):
    memory.remember("Noor", "livesIn", "Braga", correct=True)

    (fact,) = memory.facts("Noor", "livesIn", at="2022")
    assert (fact.value, str(fact.since)) == ("Braga", "2021-03")
    assert statuses(memory) == {"Porto": "retracted", "Braga": "current"}


def test_a_dated_correction_retracts_only_the_rival_live_at_its_start(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2024")

    memory.remember("Noor", "livesIn", "Braga", since="2022", correct=True)

    assert statuses(memory) == {"Porto": "retracted", "Braga": "superseded", "Graz": "current"}
    assert (homes(memory, at="2021-06"), homes(memory, at="2023")) == ([], ["Braga"])


def test_a_weaker_source_cannot_correct_a_stronger_one(memory, porto):
    guess = memory.remember("Noor", "livesIn", "Braga", source="agent", correct=True)

    assert guess.outcome == "held"
    assert statuses(memory) == {"Porto": "current", "Braga": "held"}


def test_a_correction_replaces_a_timeless_value_without_a_dispute(memory):
    memory.remember("Noor", "birthDate", "1990-04-12")
    memory.remember("Noor", "birthDate", "1991-04-12", correct=True)

    assert memory.check("Noor", "birthDate", "1991-04-12").verdict == "consistent"
    assert memory.pending() == []


def test_pending_lists_held_and_disputed_facts_only(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", source="agent")
    memory.remember("Noor", "worksAt", "Acme", since="2024")
    memory.remember("Noor", "worksAt", "Globex", since="2024")

    assert sorted((fact.value, fact.status) for fact in memory.pending()) == [
        ("Acme", "disputed"),
        ("Globex", "disputed"),
        ("Graz", "held"),
    ]


@pytest.mark.parametrize("source", ["agent", "web"])
def test_approving_a_held_fact_makes_it_believed_from_its_start(memory, porto, source):
    graz = memory.remember("Noor", "livesIn", "Graz", since="2024", source=source)

    memory.approve(graz.fact.id)

    assert (homes(memory, at="2022"), homes(memory)) == (["Porto"], ["Graz"])
    assert memory.pending() == []


def test_retracting_a_held_fact_clears_the_challenge(memory, porto):
    memory.retract(memory.remember("Noor", "livesIn", "Graz", source="agent").fact.id)

    assert memory.pending() == []
    assert memory.check("Noor", "livesIn", "Porto").challengers == ()


@pytest.mark.parametrize(("verb", "winner"), [("approve", "Graz"), ("retract", "Porto")])
def test_a_ruling_on_one_side_settles_a_dispute(memory, porto, verb, winner):
    graz = memory.remember("Noor", "livesIn", "Graz", since="2021-03")

    getattr(memory, verb)(graz.fact.id)

    assert homes(memory) == [winner]


def test_the_later_of_two_approvals_stands(memory, porto):
    memory.approve(memory.remember("Noor", "livesIn", "Graz", since="2021-03").claim)
    memory.approve(porto.claim)

    assert homes(memory) == ["Porto"]


def test_an_approval_gives_no_advantage_over_later_news(memory, porto):
    memory.approve(memory.remember("Noor", "livesIn", "Graz", since="2024", source="agent").claim)

    assert memory.remember("Noor", "livesIn", "Lyon").outcome == "superseded"
    assert homes(memory) == ["Lyon"]


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [("user", "system"), ("system", "agent"), ("agent", "crm"), ("crm", "web")],
)
def test_sources_have_a_default_order_of_authority(memory, stronger, weaker):
    memory.remember("Noor", "livesIn", "Porto", source=stronger)

    assert memory.remember("Noor", "livesIn", "Graz", source=weaker).outcome == "held"
    assert homes(memory) == ["Porto"]


@pytest.mark.parametrize(("authority", "believed"), [(0.39, []), (0.4, ["Graz"])])
def test_a_source_is_believed_from_the_trust_floor_up(memory, authority, believed):
    memory.remember("Noor", "livesIn", "Graz", source="web")
    assert homes(memory) == []

    memory.trust("web", authority)

    assert homes(memory) == believed


def test_distrusting_a_source_brings_back_what_it_ended_until_it_is_trusted_again(memory):
    memory.remember("Noor", "livesIn", "Porto", since="2021", source="crm")
    memory.remember("Noor", "livesIn", "Graz", since="2024", source="agent")

    memory.trust("agent", 0)
    assert homes(memory) == ["Porto"]

    memory.trust("agent", 0.6)
    assert homes(memory) == ["Graz"]


def test_trust_in_one_tenant_does_not_reach_another(store, memory):
    memory.trust("web", 1)

    assert store.memory("ivo").remember("Ivo", "livesIn", "Graz", source="web").outcome == "held"


def test_aliased_names_share_their_facts(memory, porto):
    memory.alias("Nono", "Noor")

    assert homes(memory, "Nono") == homes(memory, "Nono", at="2022") == ["Porto"]
    assert memory.remember("Nono", "livesIn", "Graz").outcome == "superseded"
    assert homes(memory) == ["Graz"]


def test_aliases_chain(memory, porto):
    memory.alias("N. Haddad", "Nono")
    memory.alias("Nono", "Noor")

    assert homes(memory, "N. Haddad") == ["Porto"]


def test_aliasing_two_disputed_values_ends_the_dispute(memory, porto):
    memory.remember("Noor", "livesIn", "Oporto", since="2021-03")

    memory.alias("Oporto", "Porto")

    assert memory.pending() == []
    assert len(homes(memory)) == 1
    assert memory.check("Noor", "livesIn", "Oporto").verdict == "consistent"


def test_retracting_an_alias_gives_each_name_its_own_facts_back(memory, porto):
    alias = memory.alias("Nono", "Noor")
    memory.remember("Nono", "livesIn", "Graz")

    memory.retract(alias.fact)

    assert (homes(memory, "Noor"), homes(memory, "Nono")) == (["Porto"], ["Graz"])


def test_declaring_a_relation_functional_applies_to_claims_already_made(memory):
    memory.remember("Noor", "parksAt", "Bay 4", since="2024")
    memory.remember("Noor", "parksAt", "Bay 9", since="2025")

    memory.define("parksAt", functional=True)

    assert [fact.value for fact in memory.facts("Noor", "parksAt")] == ["Bay 9"]
    assert memory.check("Noor", "parksAt", "Bay 4").verdict == "contradiction"


def test_an_inverse_functional_value_passes_from_one_subject_to_the_next(memory):
    memory.define("holdsBadge", inverse_functional=True)
    memory.remember("Noor", "holdsBadge", "Badge 7", since="2024")

    assert memory.remember("Ivo", "holdsBadge", "Badge 7", since="2025").outcome == "superseded"
    assert memory.remember("Ivo", "holdsBadge", "Badge 8").outcome == "accepted"
    assert memory.check("Noor", "holdsBadge", "Badge 7").verdict == "contradiction"


def test_a_tenant_can_override_a_starter_relation_for_itself_alone(store, memory):
    other = store.memory("other")
    memory.define("livesIn", functional=False)

    for tenant in (memory, other):
        tenant.remember("Noor", "livesIn", "Porto")
        tenant.remember("Noor", "livesIn", "Graz")

    assert (homes(memory), homes(other)) == (["Graz", "Porto"], ["Graz"])


@pytest.mark.parametrize(
    ("change", "afterwards"),
    [
        (lambda memory, graz: memory.retract(graz.fact), ["Porto"]),
        (lambda memory, graz: memory.trust("agent", 0), ["Porto"]),
        (lambda memory, graz: memory.approve(memory.pending()[0].id), ["Oslo"]),
        (lambda memory, graz: memory.alias("Nono", "Noor"), ["Lyon"]),
        (lambda memory, graz: memory.define("livesIn", functional=False), ["Graz", "Porto"]),
    ],
    ids=["retract", "trust", "approve", "alias", "define"],
)
def test_a_later_change_does_not_rewrite_what_was_known(memory, clock, change, afterwards):
    memory.remember("Noor", "livesIn", "Porto", since="2021", source="crm")
    graz = memory.remember("Noor", "livesIn", "Graz", since="2024", source="agent")
    memory.remember("Noor", "livesIn", "Oslo", since="2025", source="web")
    memory.remember("Nono", "livesIn", "Lyon", since="2025")
    clock.advance(days=10)

    change(memory, graz)

    assert homes(memory) == afterwards
    assert homes(memory, known_at="2026-01-05") == ["Graz"]


def test_a_fact_is_explained_down_to_its_episodes(memory):
    episode = memory.observe("I have settled in Porto.", speaker="Noor")
    memory.observe("The weather is fine.", speaker="Noor")
    first = memory.remember("Noor", "livesIn", "Porto", evidence=[episode.id])
    second = memory.remember("Noor", "livesIn", "Porto", source="crm")

    explanation = memory.explain(first.fact.id)

    assert explanation.record.id == first.fact.id
    assert {claim.id for claim in explanation.claims} == {first.claim.id, second.claim.id}
    assert [each.id for each in explanation.episodes] == [episode.id]
    assert explanation.rulings == ()
    assert "Porto" in explanation.text
    assert "crm" in explanation.text


def test_the_explanation_of_a_superseded_fact_names_its_successor(memory, porto):
    memory.remember("Noor", "livesIn", "Graz", since="2024")

    explanation = memory.explain(porto.fact.id)

    assert explanation.record.status == "superseded"
    assert explanation.proof
    assert "Graz" in explanation.text


@pytest.mark.parametrize(("verb", "status"), [("approve", "current"), ("retract", "retracted")])
def test_an_explanation_shows_the_ruling_made(memory, porto, verb, status):
    graz = memory.remember("Noor", "livesIn", "Graz", source="agent")
    getattr(memory, verb)(graz.fact.id)

    explanation = memory.explain(graz.fact.id)

    assert (explanation.record.status, len(explanation.rulings)) == (status, 1)


@pytest.mark.parametrize("verb", ["approve", "retract", "explain"])
def test_an_id_that_is_not_this_tenants_is_not_found(store, memory, porto, verb):
    with pytest.raises(doxa.NotFoundError, match="no-such-id"):
        getattr(memory, verb)("no-such-id")
    with pytest.raises(doxa.NotFoundError):
        getattr(store.memory("ivo"), verb)(porto.fact.id)

    assert homes(memory) == ["Porto"]


@pytest.mark.parametrize("verb", ["retract", "forget"])
def test_an_admission_stands_for_its_own_claim_alone(memory, verb):
    first = memory.remember("Noor", "likes", "tea", source="agent")
    memory.remember("Noor", "likes", "tea")

    getattr(memory, verb)(first)

    assert [claim.source for claim in memory.facts("Noor", "likes")[0].claims] == ["user"]


def test_a_correction_can_end_at_the_start_of_1970(memory):
    memory.remember("Noor", "livesIn", "Porto", since="1960", until="1970")
    memory.remember("Noor", "livesIn", "Graz", until="1970", correct=True)

    assert memory.check("Noor", "livesIn", "Porto", at="1965").verdict != "consistent"
