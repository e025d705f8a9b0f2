"""Ordinary chat, through `observe` and `sleep`, with the real entailment model."""

import json

import pytest

import doxa
from doxa.model.extraction import Proposal

THEN, LATER = "2025-01-10T10:00Z", "2025-06-11T10:00Z"


@pytest.fixture
def opened(tmp_path, clock):
    stores = []

    def open_memory(**options):
        options = {"entailment": doxa.LocalEntailment()} | options
        stores.append(doxa.open(tmp_path / "store", clock=clock, embedder=None, **options))
        return stores[-1].memory("noor", owner="Noor", clearance="secret")

    yield open_memory
    for store in stores:
        store.close()


@pytest.fixture
def memory(opened):
    return opened()


def told(memory, *texts, at=LATER, **options):
    for text in texts:
        memory.observe(text, at=at, **options)
    report = memory.sleep()
    assert report.failed == []
    return report


def believed(memory, relation=None):
    return {f"{f.subject} {f.relation} {f.value}" for f in memory.facts(None, relation)}


def actions(memory, question, value):
    facts = (item for item in memory.recall(question).items if item.type == "fact")
    return [item.action for item in facts if item.record.value == value]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("I love movies about space colonization.", ["likes movies about space colonization"]),
        ("I really dislike movies that rely on gore.", ["dislikes movies that rely on gore"]),
        ("I hate pineapple on pizza.", ["dislikes pineapple on pizza"]),
        ("I like coffee in the morning.", ["likes coffee"]),
        ("Lately I've been drawn to brutalist churches.", ["likes brutalist churches"]),
        ("I just finished *Piranesi* and really loved it.", ["likes Piranesi"]),
        ("I don't like crowds.", ["dislikes crowds"]),
        ("Painting is a fun way to express my feelings.", ["hasHobby Painting"]),
        ("Can you draft a note asking for more of my salbutamol?", ["takesMedication salbutamol"]),
        ("I have a puppy, Toby. Toby is my partner on every hike.", ["hasPet Toby"]),
        ("Some hobbies calm me down, like checking the tide tables.", []),
        ("I appreciate the information.", []),
        ("I'm keen to hear about it.", []),
        ("Use social media and work with influencers.", []),
        ("I grew up in Leeds.", []),
        ("I'd love to work at Wise one day.", []),
    ],
)
def test_what_a_turn_states(memory, text, facts):
    told(memory, text)
    assert believed(memory) == {f"Noor {each}" for each in facts}


@pytest.mark.parametrize(
    "text",
    [
        "Big news!! Got a job at Wise.",
        "first day at Wise today",
        "I switched jobs, now at Wise",
        "How do I move my pension from my old employer, Monzo?",
        "They sacked me.",
    ],
)
def test_a_change_leaves_no_plain_answer(memory, text):
    told(memory, "I work at Monzo.", at=THEN)
    assert actions(memory, "Where do I work?", "Monzo") == ["answer"]
    told(memory, text)
    assert "answer" not in actions(memory, "Where do I work?", "Monzo")


@pytest.mark.parametrize(
    "text",
    [
        "I have an interview at Wise on Friday.",
        "My brother has a new job at Wise.",
        "I'm in Lisbon for the week, working from a café.",
        "My sister has moved to Graz.",
        "I no longer work for Harrow.",
        "I need a new job title for the advert.",
    ],
)
def test_a_look_alike_unsettles_nothing(memory, text):
    told(memory, "I work at Monzo and I live in Leeds.", at=THEN)
    assert told(memory, text).doubts == []
    assert {"Noor worksAt Monzo", "Noor livesIn Leeds"} <= believed(memory)


@pytest.mark.parametrize("in_one_sleep", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "relation"),
    [
        ("I'm a vegan.", "I eat meat again these days.", "diet"),
        ("I work at Monzo.", "I don't work there anymore.", "worksAt"),
        ("I love books about modernism.", "I used to enjoy modernism.", "likes"),
        ("I love free jazz.", "I can't stand jazz.", "likes"),
    ],
)
def test_a_turn_ends_a_fact_on_record(memory, before, after, relation, in_one_sleep):
    memory.observe(before, at=THEN)
    if not in_one_sleep:
        memory.sleep()
    told(memory, after)
    assert believed(memory, relation) == set()
    assert len(memory.facts("Noor", relation, at="2025-03-01")) == 1


def test_a_narrower_dislike_leaves_the_wider_liking(memory):
    told(memory, "I love jazz.", at=THEN)
    told(memory, "I can't stand free jazz.")
    assert believed(memory) == {"Noor likes jazz", "Noor dislikes free jazz"}


def test_the_thread_says_which_value_is_meant(memory, clock):
    for club in ("Harbour Choir", "Valley Striders"):
        memory.remember("Noor", "memberOf", club, since="2020", source="user")
    clock.advance(days=1)
    memory.observe("How is Harbour Choir going?", speaker="assistant", thread="t")
    told(memory, "I'm not a member there anymore.", thread="t", at=None)
    assert "answer" not in actions(memory, "What am I a member of?", "Harbour Choir")
    assert actions(memory, "What am I a member of?", "Valley Striders") == ["answer"]


@pytest.mark.parametrize(
    ("question", "answer", "facts"),
    [
        ("Where do you work?", "Wise.", {"Noor worksAt Wise"}),
        ("Nice! And where do you live these days?", "Graz", {"Noor livesIn Graz"}),
        ("Are you allergic to peanuts?", "Yes, badly.", {"Noor allergicTo peanuts"}),
        ("Is your new job at Wise?", "Yes, started Monday", {"Noor worksAt Wise"}),
        ("Do you live in Graz?", "No.", set()),
        ("Do you live in Graz or Linz?", "Yes", set()),
        ("Where do you work?", "Why do you ask?", set()),
    ],
)
def test_a_short_answer_is_read_with_its_question(memory, question, answer, facts):
    memory.observe(question, speaker="assistant", thread="t", at=LATER)
    report = told(memory, answer, thread="t")
    assert believed(memory) == facts
    assert all(each.proposal.quote == answer for each in report.accepted)


def test_an_authors_relations_need_no_phrases(memory, write):
    declared = "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n" + "".join(
        f"<http://example.org/{name}> a owl:ObjectProperty .\n"
        for name in ("birthPlace", "landlord", "designedBy")
    )
    memory.load(write("own.ttl", f"@prefix ex: <http://example.org/> .\n{declared}"))
    told(
        memory,
        "I'm originally from Lagos.",
        "I rent the flat from Gordon Hale.",
        "Maya Lin designed the Heron Bridge.",
        "I had lunch with Kim in Paris.",
    )
    assert believed(memory) == {
        "Noor ex:birthPlace Lagos",
        "Noor ex:landlord Gordon Hale",
        "Heron Bridge ex:designedBy Maya Lin",
    }


class TestDoubt:
    @pytest.fixture
    def doubt(self, memory):
        told(memory, "My boss is Annika.", at=THEN)
        (doubt,) = told(memory, "My new boss wants updates twice a day.").doubts
        return doubt

    def test_the_fact_is_believed_but_to_be_verified(self, memory, doubt):
        assert believed(memory) == {"Noor reportsTo Annika"}
        assert actions(memory, "Who is my boss?", "Annika") == ["verify_first"]
        assert doubt.id in [each.id for each in memory.pending()]
        check = memory.check("Noor", "reportsTo", "Annika")
        assert (check.verdict, [each.id for each in check.challengers]) == (
            "consistent",
            [doubt.id],
        )

    def test_the_turn_that_raised_it_is_still_recalled(self, memory, doubt):
        assert "updates twice a day" in memory.recall("updates twice a day").text

    def test_approval_ends_the_fact(self, memory, doubt):
        memory.approve(doubt.id)
        assert believed(memory) == set()

    def test_retraction_lifts_it(self, memory, doubt):
        memory.retract(doubt.id)
        assert actions(memory, "Who is my boss?", "Annika") == ["answer"]

    def test_saying_the_fact_again_lifts_it(self, memory, doubt):
        told(memory, "My boss is Annika.", at="2025-06-12")
        assert actions(memory, "Who is my boss?", "Annika") == ["answer"]
        assert memory.pending() == []

    def test_a_source_under_the_floor_raises_none(self, memory):
        told(memory, "My boss is Annika.", at=THEN)
        memory.trust("forum", 0.1)
        assert told(memory, "My new boss is great.", source="forum", speaker="Noor").doubts == []

    def test_nor_does_an_older_turn(self, memory):
        told(memory, "My boss is Annika.")
        assert told(memory, "My new boss is great.", at=THEN).doubts == []


def test_a_known_employer_is_not_a_new_home(memory):
    memory.remember("Ivo", "worksAt", "Velmont")
    told(memory, "Tamsin lives in Leeds.", at=THEN)
    (refused,) = told(memory, "Tamsin moved to Velmont.").refused
    assert "on record as an organisation" in refused.reason
    assert believed(memory, "livesIn") == {"Tamsin livesIn Leeds"}


@pytest.mark.parametrize(
    ("noun", "meant"), [("sister", "Anna"), ("cousin", "Anna"), ("doctor", "Anna Kowalski")]
)
def test_a_first_name_is_not_everyone_who_has_it(memory, noun, meant):
    memory.remember("Noor", "doctor", "Anna Kowalski")
    told(memory, f"My {noun} Anna lives in Graz.")
    assert believed(memory, "livesIn") == {f"{meant} livesIn Graz"}


def test_a_name_with_a_legal_form_is_offered_as_an_alias(memory):
    memory.remember("Ivo", "worksAt", "Wise")
    (alias,) = told(memory, "I work at Wise Ltd.").aliases
    assert {alias.subject, alias.value} == {"Wise", "Wise Ltd"}


def test_imported_notes_are_about_the_owner(memory):
    told(memory, "Allergic to peanuts", "Sister Anika lives in Toronto", source="mem0")
    assert {"Noor allergicTo peanuts", "Anika livesIn Toronto"} <= believed(memory)
    assert not any("Sister" in each for each in believed(memory))


def test_today_is_the_speakers_own_day(memory):
    told(memory, "I started at Wise today.", at="2025-05-12T08:30+09:00")
    (fact,) = memory.facts("Noor", "worksAt")
    assert str(fact.since) == "2025-05-12"


@pytest.mark.parametrize(
    ("asked", "text", "relation", "value", "accepted"),
    [
        ("Is your new job at Wise?", "Yes, started Monday", "worksAt", "Wise", True),
        ("Any news?", "Moved to NYC", "livesIn", "New York", True),
        ("Hallo!", "Ich bin allergisch gegen Kiwis", "allergicTo", "kiwi", True),
        ("Any news?", "I've taken up the cello.", "playsInstrument", "cello", True),
        ("Is your new job at Wise?", "No, it fell through", "worksAt", "Wise", False),
        ("Any news?", "Moved to NYC", "livesIn", "Boston", False),
        ("Any news?", "My cousin sent me a postcard of Graz.", "livesIn", "Graz", False),
        ("Any news?", "We have about forty staff.", "employeeCount", 41, False),
    ],
)
def test_the_gate_judges_by_entailment(opened, asked, text, relation, value, accepted):
    memory = opened(
        extractor=lambda turn, *_: [Proposal("I", relation, value, text)] * (turn.text == text)
    )
    memory.observe(asked, speaker="assistant", thread="t", at=LATER)
    report = told(memory, text, thread="t")
    assert (len(report.accepted), len(report.refused)) == (accepted, not accepted)


class TestRereading:
    TURNS = ("I'm drawn to tragedy.", "I live in Graz.", "I love jazz.", "I speak Dutch.")

    @pytest.fixture
    def memory(self, opened):
        """Read by the phrases alone, and then opened with the model."""
        with pytest.warns(doxa.DoxaWarning, match="by phrases alone") as caught:
            told(opened(entailment=None), *self.TURNS)
        assert len(caught) == 1
        return opened()

    def test_it_adds_only_what_is_new(self, memory):
        assert memory.sleep().episodes == 0
        assert len(memory.sleep(reread=True, dry_run=True).accepted) == 1
        report = memory.sleep(reread=True)
        assert ([each.fact.value for each in report.accepted], report.refused) == (["tragedy"], [])
        assert report.episodes == len(self.TURNS)
        assert memory.sleep(reread=True).accepted == []
        (statement,) = memory.explain(report.accepted[0].episode).statements
        assert len(statement.claims) == 1

    def test_what_was_retracted_or_erased_stays_so(self, memory):
        memory.retract(memory.facts("Noor", "livesIn")[0].id)
        memory.forget(memory.facts("Noor", "likes")[0].id)
        memory.retract(memory.remember("Noor", "likes", "tragedy").fact.id)
        memory.sleep(reread=True)
        assert believed(memory) == {"Noor speaks Dutch"}
        assert "jazz" not in json.dumps([each.text for each in memory.episodes()])


@pytest.mark.parametrize(
    "text", ["I left Monzo.", "I got laid off.", "I don't work there anymore."]
)
def test_an_ending_puts_a_stated_fact_in_doubt(memory, clock, text):
    memory.remember("Noor", "worksAt", "Monzo", since="2020")
    clock.advance(days=1)
    (doubt,) = told(memory, text, at=None).doubts
    assert actions(memory, "Where do I work?", "Monzo") == ["verify_first"]
    assert doubt.id in [each.id for each in memory.check("Noor", "worksAt", "Wise").challengers]

    asked = "Who is my employer?"
    assert [item.type for item in memory.recall(asked).items] == ["fact", "episode"]
    assert memory.recall(asked).items[1].text == text
    assert [item.type for item in memory.recall(asked, types=["fact"]).items] == ["fact"]


@pytest.mark.parametrize("turn", ["I love the movie We Bought a Zoo.", "I love the song Because."])
def test_a_title_that_opens_like_a_clause_is_read_to_an_end(memory, turn):
    memory.observe(turn)
    assert memory.sleep().episodes == 1


def test_an_answer_that_is_taken_back_gives_no_fact(memory):
    memory.observe("Do you work at Wise?", speaker="assistant", source="agent", thread="t")
    memory.observe("Yes. Just kidding.", thread="t")
    memory.sleep()
    assert believed(memory) == set()


@pytest.mark.parametrize(
    ("turn", "fact"),
    [
        ("My name is Hannah but call me Han.", "Noor preferredName Han"),
        ("I changed jobs. I'm at Halden Foods now.", "Noor worksAt Halden Foods"),
    ],
)
def test_one_part_of_a_turn_says_how_to_read_another(memory, turn, fact):
    told(memory, turn)
    assert believed(memory) == {fact}


def test_a_town_is_not_offered_as_an_alias_of_what_is_named_for_it(memory):
    assert told(memory, "I study at Leeds University.", "I live in Leeds.").aliases == []


def test_a_check_of_what_has_ended_says_so(memory):
    told(memory, "I work at Monzo.", at=THEN)
    told(memory, "I don't work at Monzo anymore.")

    check = memory.check("Noor", "worksAt", "Monzo")

    assert check.verdict == "unknown"
    assert [each.fact.status for each in check.proof.premises] == ["ended"]


@pytest.mark.parametrize(
    "turn",
    [
        "Summarise this please\n\nI live in Chicago and I like the lake.",
        "Saw this on a forum: I live in Chicago. Is the budget realistic?",
        "The recruiter answered at last. Hi Noor, I live in Chicago, so mornings suit me.",
        "Notes from the call\nPriya: Any news?\nTomas: I live in Chicago now.\nWhat is left to do?",
        "I live in Chicago and my parcel is lost.\n\nHow should I reply?",
    ],
)
def test_the_i_of_a_pasted_text_is_not_the_user(memory, turn):
    told(memory, "I live in Porto.", at=THEN)
    told(memory, turn)
    assert believed(memory) == {"Noor livesIn Porto"}


@pytest.mark.parametrize(
    ("turn", "fact"),
    [
        ("Hi there,\n\nI live in Porto. Where can I swim?\n\nThanks", "Noor livesIn Porto"),
        ("Some context first:\nHome: I live in Porto.\nIs this a good plan?", "Noor livesIn Porto"),
        ("Remember this:\nI live in Porto.", "Noor livesIn Porto"),
        ("Sorry for the late reply\nI live in Porto now.", "Noor livesIn Porto"),
        ("Noor: Any news?\nNoor: I live in Porto.", "Noor livesIn Porto"),
        ("Notes for the design review\n\nHeron is led by Amara.", "Heron ledBy Amara"),
    ],
)
def test_a_turn_of_several_lines_is_still_read(memory, turn, fact):
    told(memory, turn)
    assert believed(memory) == {fact}
