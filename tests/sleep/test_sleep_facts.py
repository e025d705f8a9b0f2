"""What `sleep` makes of turns that state facts: time, names, echoes and authors' phrases."""

import pytest

import doxa
from doxa.model.errors import InputError


def tell(memory, *turns):
    """Each turn is a text, or a time and a text."""
    for turn in turns:
        at, text = turn if isinstance(turn, tuple) else (None, turn)
        memory.observe(text, at=at, thread="chat")
    return memory.sleep()


def spans(memory, relation):
    def day(when):
        return when and when.date().isoformat()

    return [(f.value, day(f.since), day(f.until)) for f in memory.history("noor", relation)]


def values(memory, relation, subject="noor"):
    return {fact.value for fact in memory.facts(subject, relation)}


def test_an_old_chat_imported_late_is_dated_then_and_recorded_now(memory, clock):
    tell(memory, ("2024-03-01", "I live in Graz."))
    (late,) = tell(memory, ("2019-06-12", "I moved to Porto two days ago.")).accepted
    assert (late.outcome, str(late.fact.since)) == ("historical", "2019-06-10")
    assert late.fact.claims[0].recorded_at == clock.now
    assert values(memory, "livesIn") == {"Graz"}


def test_each_claim_of_a_batch_is_judged_against_those_before_it(memory):
    report = tell(memory, "I live in Porto.", "I still live in Porto.", "I moved to Graz.")
    assert [each.outcome for each in report.accepted] == ["accepted", "reinforced", "superseded"]
    assert memory.verify().ok


def test_turns_with_no_times_keep_their_order(memory, write):
    cities = ["Porto", "Graz", "Oslo", "Leeds"]
    lines = [f'{{"role": "user", "content": "I live in {city}."}}' for city in cities]
    memory.load(write("chat.jsonl", "\n".join(lines)))
    assert memory.sleep().held == []
    assert values(memory, "livesIn") == {"Leeds"}


@pytest.mark.parametrize(
    ("turns", "until"),
    [
        (
            [
                ("2025-05-08", "I'm leaving Tern in June."),
                ("2025-06-19", "I left Tern last month."),
            ],
            "2025-06-01",
        ),
        (
            [("2025-05-08", "I quit Tern."), ("2025-09-01", "I used to work at Tern.")],
            "2025-05-08",
        ),
        (
            [("2025-05-20", "I still work at Tern."), ("2025-07-03", "I left Tern in May.")],
            "2025-06-01",
        ),
        (
            [
                ("2025-10-08", "I'm leaving Tern in March."),
                ("2025-12-10", "I left Tern yesterday."),
            ],
            "2025-12-09",
        ),
    ],
)
def test_an_ending_makes_no_second_fact(memory, turns, until):
    tell(memory, ("2024-01-10", "I work at Tern Labs."), *turns)
    jobs = [fact for fact in memory.history("noor", "worksAt") if not fact.negated]
    assert [(f.value, f.since.year, f.until.date().isoformat()) for f in jobs] == [
        ("Tern Labs", 2024, until)
    ]
    assert values(memory, "worksAt") == set()


def test_a_job_may_be_taken_up_again(memory):
    tell(
        memory,
        ("2020-01-10", "I work at Tern Labs."),
        ("2021-03-04", "I quit Tern."),
        ("2023-02-02", "I joined Tern Labs."),
        ("2024-06-06", "I quit Tern."),
    )
    assert spans(memory, "worksAt") == [
        ("Tern Labs", "2020-01-10", "2021-03-04"),
        ("Tern Labs", "2023-02-02", "2024-06-06"),
    ]


def test_a_guess_challenges_a_statement_and_does_not_retire_it(memory):
    memory.remember("noor", "livesIn", "Porto")
    (held,) = tell(memory, "I moved to Graz.").held
    assert "Porto" in held.reason
    assert values(memory, "livesIn") == {"Porto"}
    assert held.fact.id in [fact.id for fact in memory.pending()]


def test_a_retracted_fact_stays_retracted_and_the_others_stay(memory):
    report = tell(memory, "I like jazz, chess, sushi, hiking and opera.")
    memory.retract(next(each.fact for each in report.accepted if each.fact.value == "opera"))
    tell(memory, "Anyway, back to work.")
    assert values(memory, "likes") == {"jazz", "chess", "sushi", "hiking"}


@pytest.mark.parametrize(
    "fed_back",
    [
        lambda recall: f"As context: {recall.text}",
        lambda recall: recall.text.splitlines()[2],
        lambda recall: recall.items[0].text,
        lambda recall: recall.items[0].record.claims[0].quote,
    ],
    ids=["framed", "one line", "bare", "quote"],
)
def test_an_echo_is_not_evidence(memory, fed_back):
    tell(memory, "I live in Graz.", "The tram line there is being rebuilt.")
    before = memory.history("noor")
    for turn in range(50):
        memory.observe(fed_back(memory.recall("where do I live?", types=["fact"])))
        if turn % 25 == 24:
            assert memory.sleep().accepted == []
    assert memory.history("noor") == before
    assert len(before[0].claims) == 1


def test_saying_a_thing_again_is_evidence(memory):
    tell(memory, *["I live in Graz."] * 4)
    (fact,) = memory.facts("noor", "livesIn")
    assert len(fact.evidence) == 4


def test_a_short_form_needs_one_candidate(memory):
    tell(memory, "My friend Ivo Brandt is visiting.", "Ivo lives in Oslo.")
    assert values(memory, "livesIn", "Ivo Brandt") == {"Oslo"}
    report = tell(memory, "My colleague Ivo Novak called.", "Ivo lives in Leeds.")
    assert "any of 2 names" in report.refused[0].reason


def test_near_names_are_offered_as_aliases_once(memory):
    report = tell(memory, "Katharina lives in Oslo.", "Katherina works at Tern Labs.")
    (alias,) = report.aliases
    assert alias.id in [fact.id for fact in memory.pending()]
    assert values(memory, "worksAt", "Katharina") == set()
    memory.retract(alias)
    assert tell(memory, "Katherina likes jazz.").aliases == []
    found = memory.recall("Katherina Tern Labs", types=["episode"])
    assert "Katherina works at Tern Labs." in [item.text for item in found.items]


def test_numbered_names_are_not_near(memory):
    assert tell(memory, "I use Locker 17.", "I use Locker 18.").aliases == []


def test_the_owner_takes_their_own_spelling(memory):
    report = tell(memory, "I'm Noor, and I live in Graz.")
    assert {fact.subject for fact in memory.facts()} == {"Noor"}
    assert report.aliases == []


def test_a_given_name_is_the_owner_only_once_approved(store):
    memory = store.memory("u-17")
    (alias,) = tell(memory, "I'm Noor, and I live in Graz.", "Noor likes jazz.").aliases
    assert values(memory, "preferredName", "u-17") == {"Noor"}
    assert values(memory, "likes", "u-17") == set()
    memory.approve(alias)
    assert values(memory, "likes", "u-17") == {"jazz"}


@pytest.mark.parametrize(
    ("who", "text", "subjects"),
    [
        ({"speaker": "Ivo"}, "I live in Oslo.", {"Ivo"}),
        ({"source": "slack"}, "I live in Oslo.", {"noor"}),
        ({"source": "agent", "speaker": "user"}, "I live in Oslo.", {"noor"}),
        ({"speaker": "assistant"}, "I live in Oslo.", set()),
        ({"source": "travel-agent"}, "I live in Oslo.", set()),
        ({"source": "agent"}, "The user lives in Oslo.", {"noor"}),
        ({}, "The user lives in Oslo.", set()),
    ],
)
def test_who_is_meant(memory, who, text, subjects):
    memory.observe(text, **who)
    memory.sleep()
    assert {fact.subject for fact in memory.facts()} == subjects


ROWS_FOR = """rel:rowsFor a owl:ObjectProperty ; rdfs:label "rows for" ; doxa:valueKind "name" ;
    doxa:phrase "%s" ."""


@pytest.fixture(params=["define", "turtle"])
def declare(request, memory, write):
    if request.param == "define":
        return lambda phrase: memory.define("rowsFor", phrases=[phrase])
    return lambda phrase: memory.load(write("rowing.ttl", ROWS_FOR % phrase))


def test_an_authors_phrase_is_extracted(memory, declare):
    tell(memory, "I like jazz.")
    declare("{subject} pulls an oar for {value}")
    tell(memory, "I pull an oar for Larkmoor.", "Ivo rows for Fenwick.")
    assert {(f.subject, f.value) for f in memory.facts(relation="rowsFor")} == {
        ("noor", "Larkmoor"),
        ("Ivo", "Fenwick"),
    }


@pytest.mark.parametrize("phrase", ["{subject} rows", "{subject} (rows {value}", "{who} {value}"])
def test_a_bad_phrase_is_refused_when_it_is_declared(memory, declare, phrase):
    with pytest.raises(InputError, match="rowsFor"):
        declare(phrase)
    assert "rowsFor" not in [relation.name for relation in memory.relations()]
    assert len(tell(memory, "I like jazz.").accepted) == 1


def test_a_label_is_never_read_as_a_phrase(memory):
    memory.define("rowsFor", label="rows for http://example.org/(a")
    assert len(tell(memory, "I like jazz.").accepted) == 1


def test_phrases_survive_redeclaring_a_relation(memory, write):
    memory.define("livesIn", functional=True, phrases=["{subject} hangs my hat in {value}"])
    memory.load(write("work.ttl", "rel:worksAt a owl:ObjectProperty ."))
    report = tell(memory, "I moved to Graz.", "I hang my hat in Oslo.", "I joined Tern Labs.")
    assert [each.fact.value for each in report.accepted] == ["Graz", "Oslo", "Tern Labs"]


def test_with_no_extractor_turns_wait_for_one(tmp_path):
    with doxa.open(tmp_path, embedder=None, extractor=None) as store:
        report = tell(store.memory("noor"), "I live in Graz.")
        assert (report.episodes, report.accepted) == (1, [])
    with doxa.open(tmp_path, embedder=None) as store:
        assert len(store.memory("noor").sleep().accepted) == 1
