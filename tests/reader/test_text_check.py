import subprocess
import sys

import pytest

import doxa


class Counting:
    id = "counting"

    def __init__(self):
        self.pairs = []

    def entails(self, pairs):
        self.pairs += pairs
        return doxa.LocalEntailment().entails(pairs)


def filled(store):
    memory = store.memory("noor", owner="Noor")
    memory.remember("Noor", "livesIn", "Manchester", since="2018")
    memory.remember("Noor", "livesIn", "Porto", since="2024-03")
    memory.remember("Noor", "worksAt", "Wise")
    memory.remember("Noor", "allergicTo", "peanuts")
    memory.remember("Ana", "livesIn", "Graz")
    memory.remember("Ana", "worksAt", "Kestrel Labs")
    return memory


@pytest.fixture
def model():
    return Counting()


@pytest.fixture
def store(location, clock, model):
    with doxa.open(location, clock=clock, embedder=None, entailment=model) as opened:
        yield opened


@pytest.fixture
def memory(store):
    return filled(store)


def misjudged(memory, verdicts, texts):
    return [text for text in texts if memory.check_text(text).verdict not in verdicts]


def test_what_is_asserted_or_taken_for_granted_is_vetoed(memory):
    assert not misjudged(
        memory,
        ["contradiction"],
        [
            "Since you live in Manchester, try the curry mile.",
            "Since you live in Manchester, would you like a list of pubs?",
            "As a Monzo employee, you get a discount.",
            "Your home is in Leeds.",
            "The hills are a short drive from your home in Leeds.",
            "Will your Leeds flat be warm enough?",
            "Living in Leeds, you need a coat.",
            "Monzo employs you.",
            "At Monzo, where you work, there may be a budget.",
            "You don't live in Porto.",
            "You are not allergic to peanuts.",
            "You lived in Porto in 2020.",
            "Ana is based in Vienna.",
            "Ana lives in Graz. She works at Monzo.",
            "# Plan\n\n- You work at Monzo\n- **You live in Porto**",
        ],
    )


def test_what_is_true_at_its_own_time_is_confirmed(memory):
    assert not misjudged(
        memory,
        ["consistent"],
        [
            "You live in Porto.",
            "You no longer live in Manchester.",
            "You lived in Manchester in 2020.",
            "You used to live in Manchester.",
        ],
    )


def test_what_is_not_asserted_of_the_subject_vetoes_nothing(memory):
    assert not misjudged(
        memory,
        ["unknown"],
        [
            "",
            "Do you live in Manchester?",
            "I wish I lived in Paris.",
            'Ana wrote "Noor lives in Paris".',
            "Ana thinks that you live in Paris.",
            "If you lived in Paris, you could walk.",
            "You should move to Berlin.",
            "You will live in Paris.",
            "You visited Paris last week.",
            "Your sister lives in Paris.",
            "You have an interview at Monzo.",
            "You work at home on Fridays.",
            "You work with Ana.",
            "Ana is from Spain.",
            "You live in Portugal.",
            "Is your home in Leeds?",
            "Once you move, your home in Leeds will be near.",
        ],
    )


def test_a_name_that_grammar_does_not_tie_to_the_subject_vetoes_nothing(memory):
    memory.remember_all([("Noor", "jobTitle", "marine biologist"), ("Noor", "reportsTo", "Ivo")])
    assert not misjudged(
        memory,
        ["unknown", "consistent"],
        [
            "You work in research.",
            "You work in Braga on Mondays.",
            "As a scientist, you will want the raw data.",
            "Your job is demanding.",
            "Your Python job failed.",
            "Your Airbnb apartment is booked.",
            "As a doctor, Ana can help you.",
            "I hope your job at Monzo comes through.",
            "Your commute to Braga is a good time to read.",
            "Your contact at Monzo might help.",
            "Your brother moved to Leeds, so you could stay with him.",
            "Noor's sister lives in Leeds.",
            "While you are in Leeds for the month, call home.",
            "You sold your flat in Manchester.",
            "You may miss your home in Manchester.",
            "After living in Manchester, you will like the sun.",
            "Living in the Algarve hills, you need a hat.",
        ],
    )
    assert not misjudged(
        memory,
        ["contradiction"],
        ["As a pharmacist, you know this.", "Would your boss, Bea, like to come?"],
    )


def test_each_finding_has_its_span_and_proof_and_nothing_is_stored(memory):
    text, log = "Good. " * 200 + "Ana lives in Graz. You work at Monzo.", memory.log()
    true, false = memory.check_text(text).findings
    assert text[true.start : true.end] == true.quote == "Ana lives in Graz."
    assert (false.subject, false.relation, false.value) == ("Noor", "worksAt", "Monzo")
    assert [fact.value for fact in false.check.facts] == ["Wise"]
    assert memory.log() == log


def test_the_speaker_and_the_time_can_be_given(memory):
    assert memory.check_text("I live in Graz.").veto
    assert memory.check_text("I live in Graz.", speaker="Ana").verdict == "consistent"
    assert memory.check_text("You live in Manchester.", at="2020").verdict == "consistent"


@pytest.mark.parametrize(
    ("relation", "value", "true", "false"),
    [
        ("birthPlace", "London", "Ada was born in London.", "Ada was born in Dublin."),
        ("score", -5, "The score of Ada is -5.", "The score of Ada is 5."),
        ("height", 1.5, "The height of Ada is 1.5.", "The height of Ada is 15."),
        ("codeName", "Red Fox", 'Ada has the code name "Red Fox".', 'Ada has the code name "Owl".'),
    ],
)
def test_a_relation_is_read_from_its_name_alone(memory, relation, value, true, false):
    memory.define(relation, functional=True)
    memory.remember("Ada", relation, value)
    assert memory.check_text(true).verdict == "consistent"
    assert memory.check_text(false).veto


def test_a_fact_above_the_clearance_reaches_neither_the_model_nor_the_answer(store, model):
    store.memory("spy", clearance="secret").remember("Ana", "livesIn", "Oslo", sensitivity="secret")
    result = store.memory("spy").check_text("Ana lives in Graz.")
    assert result.verdict == "unknown"
    assert "Oslo" not in repr((result, model.pairs))
    assert store.memory("spy", clearance="secret").check_text("Ana lives in Graz.").veto


def test_a_sentence_costs_at_most_twenty_pairs(memory, model):
    towns = "Oslo, Lima, Rome, Bern, Riga, Kyiv, Doha, Baku, Suva, Apia, Male and Lome"
    memory.define("base", functional=True)
    memory.remember_all([("Ana", "base", "Graz"), ("Ivo", "base", "Linz")])
    memory.check_text(f"Ivo and Ana work and live in {towns}.")
    assert 10 < len(model.pairs) <= 20


@pytest.mark.parametrize("absent", ["turned off", "not on disk"])
def test_without_the_model_it_warns_once_and_reads_by_phrases(tmp_path, absent):
    model = None if absent == "turned off" else doxa.LocalEntailment(tmp_path, download=False)
    with doxa.open(tmp_path / "store", embedder=None, entailment=model) as store:
        memory = filled(store)
        with pytest.warns(doxa.DoxaWarning, match="phrases alone") as warned:
            results = [memory.check_text("You live in Leeds.") for _ in range(2)]
    assert len(warned) == 1
    assert all(each.veto for each in results)


def test_a_model_that_answers_wrongly_is_named_as_the_cause(memory, model):
    model.entails = lambda pairs: [7.0] * len(pairs)
    with pytest.warns(doxa.DoxaWarning, match="one probability for each pair"):
        assert memory.check_text("You live in Leeds.").veto


def test_other_verbs_never_load_the_model(tmp_path):
    program = (
        "import sys, doxa\n"
        "model = doxa.LocalEntailment()\n"
        "memory = doxa.open(sys.argv[1], embedder=None, entailment=model).memory('a')\n"
        "memory.remember('Ana', 'livesIn', 'Graz'), memory.check('Ana', 'livesIn', 'Oslo')\n"
        "memory.recall('Ana')\n"
        "print('onnxruntime' in sys.modules)\n"
        "memory.check_text('Ana lives in Oslo.')\n"
        "print('onnxruntime' in sys.modules)\n"
    )
    ran = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, check=True)
    assert ran.stdout.split() == [b"False", b"True"]


def test_bad_arguments_are_refused(memory, tmp_path):
    with pytest.raises(doxa.InputError, match="text"):
        memory.check_text(b"You live in Porto.")
    with pytest.raises(doxa.InputError, match="entailment"):
        doxa.open(tmp_path, entailment="deberta")
    with pytest.raises(doxa.UsageError, match="three verdicts"):
        bool(memory.check_text("You live in Porto."))


def test_the_tool_lists_contradictions_first(memory):
    (tool,) = (each for each in memory.tools() if each.__name__ == "check_text")
    answer = tool("You live in Porto. I live in Rome. You work at Monzo.")
    assert answer["verdict"] == "contradiction"
    vetoed = [each["quote"] for each in answer["findings"] if each["verdict"] == "contradiction"]
    assert vetoed == [answer["findings"][0]["quote"]] == ["You work at Monzo."]


def test_over_http(site, memory):
    answer = site.client().post("/v1/check-text", json={"text": "Ana is based in Vienna."}).json()
    assert answer["verdict"] == "contradiction"
    assert answer["findings"][0]["check"]["facts"][0]["value"] == "Graz"


def test_a_part_of_the_value_on_record_vetoes_nothing(memory):
    memory.define("editor", functional=True)
    memory.remember("The Bugle", "editor", "A T Charlie Johnson")
    assert not memory.check_text("Charlie Johnson is the editor of The Bugle.").veto
    assert memory.check_text("Ruth Okafor is the editor of The Bugle.").veto


def test_a_description_of_the_value_is_no_rival_to_it(memory):
    memory.define("landlord", functional=True)
    memory.remember("Noor", "landlord", "Gordon Hale")
    sound = [
        "Your landlord is responsible for the boiler.",
        "Your landlord, Mr Hale, must give notice.",
        "Unlike Martin Voss, your landlord has a key.",
    ]
    assert not misjudged(memory, ["unknown", "consistent"], sound)
    assert memory.check_text("Martin Voss, your landlord, has a key.").veto
