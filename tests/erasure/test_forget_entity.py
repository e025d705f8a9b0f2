"""Erasing an entity takes what is about it, and nothing that only shares its name."""

import os
import random

import pytest

import doxa
from disk import on_disk


def said(memory):
    return [each.text for each in memory.episodes()]


def test_an_entity_whose_name_contains_the_name_stays_and_is_listed(memory):
    elder = memory.remember("Ford Motor", "ledBy", "Henry Ford", since="1906", until="1945")
    younger = memory.remember("Ford Motor", "ledBy", "Henry Ford II", since="1945", until="1979")
    both = memory.observe("Henry Ford built the plant. Henry Ford II sold it.")

    receipt = memory.forget(entity="Henry Ford")

    assert (receipt.erased, receipt.redacted) == ([elder.id], [both.id])
    assert receipt.also_in == [younger.id, both.id]
    assert [fact.value for fact in memory.history("Ford Motor")] == ["Henry Ford II"]
    assert said(memory) == ["[forgotten] Henry Ford II sold it."]


@pytest.mark.parametrize(
    "name, text, goes",
    [
        ("Mark", "Please mark the invoice as paid", False),
        ("Mark", "Mark the invoice as paid.", False),
        ("Mark", "I am reading Mark Twain.", False),
        ("Mark", "Mark called about the roof.", True),
        ("Mark", "Mark's van broke down.", True),
        ("Mark", "I had lunch with Mark.", True),
        ("Mark", "Mark, are you there?", True),
        ("Mark", "Mark lives in Leeds.", True),
        ("Will", "Will you call? I will.", False),
        ("May", "We sail in May.", False),
        ("Rose", "Prices rose again.", False),
        ("Ford", "Gerald Ford was there.", False),
        ("Porto", "FC Porto won.", False),
        ("York", "We flew to New York.", False),
        ("Porto", "She grew up in Porto Alegre.", False),
        ("Marta", "saw marta at the gym", True),
        ("Marta", "Yesterday Marta rang, and Aunt Marta never does.", True),
        ("Marta", "I told Marta I was late.", True),
        ("Marta", "Dr. Marta is away.", True),
    ],
)
def test_a_name_is_told_from_a_word_and_from_a_longer_name(memory, name, text, goes):
    memory.remember(name, "likes", "tea")
    episode = memory.observe(text)

    receipt = memory.forget(entity=name)

    assert said(memory) == ([] if goes else [text])
    assert episode.id in (receipt.erased if goes else receipt.also_in)


def test_a_cue_scope_thread_or_source_loses_the_name_and_not_its_record(store, memory):
    memory.trust("porto-desk", 0.3)
    memory.remember("Noor", "visited", "Porto")
    memory.remember("Noor", "allergicTo", "peanuts", scope="Porto trip")
    memory.remember("Noor", "likes", "golf", source="porto-desk")
    memory.observe("The ferry was late.", thread="Porto", scope="Porto 2019", key="porto-1")
    memory.learn("Never drive in old towns", kind="rule", cues=["porto", "driving"])
    memory.close_scope("Porto 2019")

    receipt = memory.forget(entity="Porto")

    (allergy,) = memory.facts("Noor")
    assert (len(receipt.erased), len(receipt.redacted), receipt.verified) == (1, 4, True)
    assert allergy.claims[0].scope.endswith("] trip")
    assert [each.cues for each in memory.procedures()] == [["driving"]]
    assert [fact.value for fact in memory.pending()] == ["golf"]
    assert [each.reason for each in memory.recall("ferry").withheld] == ["frozen"]
    assert memory.forget(text="porto", dry_run=True).redacted == receipt.also_in == []
    assert memory.verify().ok


def test_only_her_sentence_goes_and_what_was_drawn_from_the_rest_stays(memory):
    turn = memory.observe("I am allergic to peanuts. Marta came round. She brought a cake.")
    memory.learn("Water the plants. Ask Marta first.", steps=["Fill the can", "Ring Marta"])
    memory.sleep()

    receipt = memory.forget(entity="Marta")

    assert said(memory) == ["I am allergic to peanuts. [forgotten] She brought a cake."]
    assert memory.facts("noor", "allergicTo")[0].evidence == [turn.id]
    assert memory.procedures()[0].steps == ["Fill the can", "[forgotten]"]
    assert "pronoun" in receipt.why[turn.id]


def test_a_fact_about_another_outlives_the_turn_that_she_spoke(memory):
    memory.observe("Ivo works at Quillfern Labs.", speaker="Marta")
    memory.sleep()

    memory.forget(entity="Marta")

    assert said(memory) == []
    assert memory.facts("Ivo", "worksAt")[0].evidence == []


def test_a_value_that_identifies_him_is_redacted_or_listed(memory):
    memory.remember("Ivo Lang", "phone", "+44 7700 900123")
    memory.remember("Ivo Lang", "livesIn", "Split")
    memory.observe("The roof leaks. Call him on +44 7700 900123. Split is lovely.")
    local = memory.observe("Try 07700-900-123 after six.")

    receipt = memory.forget(entity="Ivo Lang")

    assert said(memory)[0] == "The roof leaks. [forgotten] Split is lovely."
    assert receipt.also_in == [local.id]


def test_what_may_point_to_him_is_listed_and_not_erased(memory):
    memory.remember("Ivo Lang", "address", "12 Elm Street")
    memory.remember("Ivo Lang", "website", "https://git.example.org")
    memory.remember("Ivo Lang", "phone", "020 7946 0018", source="web")
    texts = "Mr. Lang has flu.", "ivo.lang joined", "Send it to 12 Elm Street", "Ring 020 7946 0018"
    staying = [memory.observe(text).id for text in (*texts, "Push to https://git.example.org/app")]

    receipt = memory.forget(entity="Ivo Lang")

    assert (receipt.also_in, receipt.redacted) == (staying, [])


def test_a_lesser_source_s_alias_does_not_widen_an_erasure(memory):
    allergy = memory.remember("Ivo", "allergicTo", "nuts")
    alias = memory.alias("Spam Bot", "Ivo", source="agent")

    receipt = memory.forget(entity="Spam Bot")

    assert (receipt.erased, receipt.also_in) == ([alias.id], [allergy.id])


def test_a_preview_confirms_no_secret_alias(memory):
    memory.remember("Noor", "livesIn", "Porto")
    memory.alias("Noor", "Falcon", sensitivity="secret")

    assert memory.forget(entity="Falcon", dry_run=True).why == {}
    assert len(memory.forget(entity="Falcon").erased) == 2


def test_an_entity_is_found_by_its_label_and_its_iri(memory, write):
    facts = """ex:p1 rdfs:label "Ivo Lang" ; ex:owns ex:boat . ex:IvoLangTrust ex:owns ex:yard ."""
    memory.load(write("people.ttl", facts))

    memory.forget(entity="Ivo Lang")

    assert [fact.subject for fact in memory.facts()] == ["http://example.org/IvoLangTrust"]


@pytest.mark.parametrize("where", ["at St. ", "by Prof. Dr. med. ", "at Univ. Hosp. ", "at\n"])
def test_a_sentence_with_an_abbreviation_or_a_line_break_goes_whole(memory, where):
    turn = memory.observe(f"My cancer is treated {where}Luke's. The bus is free.")
    memory.forget(memory.remember("Noor", "treatedAt", "Luke's", evidence=[turn]).fact)

    assert said(memory) == ["[forgotten] The bus is free."]


def test_a_preview_says_why_and_keep_spares_a_record(memory):
    fact = memory.remember("Marta", "likes", "tea").fact
    dear, other = memory.observe("Marta won the prize."), memory.observe("Marta was late.")
    preview = memory.forget(entity="Marta", dry_run=True)
    assert preview.why.keys() == {fact.id, dear.id, other.id}
    assert preview.why[fact.id] == "it is a claim about the entity"
    with pytest.raises(doxa.NotFoundError, match="e123"):
        memory.forget(entity="Marta", keep=["e123"])

    receipt = memory.forget(entity="Marta", keep=[dear])

    assert (receipt.erased, receipt.also_in) == ([fact.id, other.id], [dear.id])
    assert receipt.why[dear.id] == "it was to be kept"


def test_a_kept_fact_loses_only_its_citation(memory):
    turn = memory.observe("I live in Graz.")
    fact = memory.remember("Noor", "livesIn", "Graz", evidence=[turn]).fact

    memory.forget(turn, keep=[fact])

    assert memory.facts()[0].evidence == []
    assert memory.audit().ok


@pytest.mark.parametrize("target", [{"entity": "Marta"}, {"text": "marta"}, {"source": "user"}])
def test_only_takes_nothing_that_was_written_after_the_preview(store, memory, target):
    seen = memory.observe("Marta was late.")
    preview = doxa.as_json(memory.forget(**target, dry_run=True))
    since = memory.observe("The bus came. Marta paid."), memory.remember("Marta", "likes", "tea")
    with pytest.raises(doxa.InputError, match="another tenant"):
        store.memory("ivo").forget(**target, only=preview)

    receipt = memory.forget(**target, only=preview)

    assert (receipt.erased, receipt.redacted) == ([seen.id], [])
    assert receipt.also_in == [each.id for each in since]
    with pytest.raises(doxa.InputError, match="dry run"):
        memory.forget(**target, only=receipt)


def test_receipts_are_listed_afterwards_and_still_verify(memory):
    given = [memory.forget(memory.observe(text)) for text in ("One thing.", "Another.")]
    memory.forget(text="thing", dry_run=True)

    assert memory.receipts() == given
    assert memory.receipts(limit=1) == given[1:]
    assert memory.verify(*map(doxa.as_json, memory.receipts())).ok


PEOPLE = ["Zorblat", "Quenby Vask", "Ilmari", "Жмыхов"]
PLACES = ["Porto", "Graz", "Leeds"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("DOXA_FORGET_ROUNDS", 6))))
def test_no_belief_about_others_goes_and_no_byte_of_its_own_stays(tmp_path, clock, seed):
    rng = random.Random(seed)
    target = rng.choice(PEOPLE)

    def sentence():
        who, whom = rng.sample(PEOPLE, 2)
        place = rng.choice(PLACES)
        lines = f"{who} lives in {place}.", f"{who} met {whom}.", f"I visited {place}."
        return rng.choice([*lines, f"{who} is allergic to kiwi.", "The train was late."])

    def beliefs():
        facts = (f for at in ("2021", "2024", None) for f in memory.facts(at=at))
        return sorted((f.text, f.id) for f in facts if target not in (f.subject, f.value))

    with doxa.open(tmp_path / "store", clock=clock, embedder=None) as store:
        memory = store.memory("noor", clearance="secret", actor=rng.choice(PEOPLE))
        for _ in range(40):
            clock.advance(hours=1)
            who, whom = rng.sample(PEOPLE, 2)
            filed = {
                "scope": rng.choice([None, None, f"{whom} project"]),
                "source": rng.choice(["user", "user", "agent", whom]),
                "sensitivity": rng.choice([None, None, "secret"]),
            }
            year = str(rng.randint(2019, 2025))
            match rng.randrange(6):
                case 0:
                    memory.remember(who, "livesIn", rng.choice(PLACES), since=year, **filed)
                case 1:
                    memory.remember(who, rng.choice(["friendOf", "reportsTo"]), whom, **filed)
                case 2:
                    memory.learn(f"{sentence()} {sentence()}", cues=[who, "travel"], **filed)
                case 3:
                    memory.sleep()
                case _:
                    voice = {"speaker": rng.choice([None, who]), "thread": f"with {whom}"}
                    memory.observe(" ".join(sentence() for _ in range(3)), **voice, **filed)
        before = beliefs()

        receipt = memory.forget(entity=target)

        assert beliefs() == before
        assert (receipt.verified, receipt.also_in) == (True, [])
        assert memory.verify().ok
    assert on_disk(tmp_path / "store", *target.split()) == []
