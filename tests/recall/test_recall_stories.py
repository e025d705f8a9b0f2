"""An agent's questions on one person's memory, with the default embedder and with none."""

import pytest

import doxa

FACTS = """
Noor worksAt Halden Labs; Noor worksWith Ivo; Noor worksOn Atlas; Noor allergicTo peanuts;
Noor intolerantTo lactose; Noor diet vegetarian; Noor reportsTo Petra; Petra livesIn Linz;
Noor hasPet Biscuit; Ada marriedTo Noor; Ada worksAt Orbit; Ivo livesIn Bern; Ivo likes chess;
Ivo worksAt Halden Labs; Atlas writtenIn Rust; Atlas dependsOn Redis; Noor likes jazz;
Mila siblingOf Noor; Mila allergicTo sesame
"""
FOODS = """
sushi ramen pizza tacos falafel curry paella risotto gnocchi pho bibimbap dumplings hummus
lasagne goulash pierogi tapas waffles crepes omelette burritos couscous tagine samosas biryani
polenta fondue gazpacho tempura udon
""".split()
CONSTRAINTS = {"peanuts", "lactose", "vegetarian", "mushrooms"}


@pytest.fixture(scope="module", params=["no embedder", "default embedder"])
def noor(request, tmp_path_factory):
    embedder = None if request.param == "no embedder" else doxa.LocalEmbedder(download=False)
    try:
        if embedder:
            embedder.embed_query("ready?")
    except doxa.ProviderError as error:
        pytest.skip(f"the default model cannot be had: {error}")
    with doxa.open(tmp_path_factory.mktemp("story"), embedder=embedder) as store:
        memory = store.memory("noor")
        for fact in FACTS.split(";"):
            memory.remember(*fact.strip().split(maxsplit=2))
        for food in FOODS:
            memory.remember("Noor", "likes", food)
        memory.remember("Noor", "eats", "mushrooms", negated=True)
        memory.remember("Noor", "livesIn", "Graz", since="2024-06")
        memory.learn("Deploy the API", steps=["run the tests", "tag a release"])
        memory.learn("Never drop tables in production", kind="rule", action="block")
        memory.learn("Never delete customer data", kind="rule", action="block")
        memory.learn("Refunds over 500 euros need a manager's approval", kind="rule")
        memory.observe("The nightly build failed because the disk was full", result="failure")
        memory.observe("Ticket 4411: the customer cannot reset her password")
        memory.observe("来週東京で会議があります")
        memory.observe("猫が病院に行きました")
        memory.observe("Kubernetesクラスタを再起動した")
        memory.observe("我下周要去北京出差")
        memory.observe("พรุ่งนี้มีประชุมกับลูกค้าที่กรุงเทพ")
        memory.observe("ฉันชอบกินข้าวผัดกุ้งที่ร้านใกล้บ้าน")
        yield memory


def values(recall):
    return [getattr(item.record, "value", item.text) for item in recall.items]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("where do I live?", ["Graz"]),
        ("where do I work?", ["Halden Labs"]),
        ("who do I work with?", ["Ivo"]),
        ("where does my manager live?", ["Linz", "Petra"]),
        ("where does my wife work?", ["Orbit", "Ada"]),
        ("where does ivo live", ["Bern"]),
        ("what's my dog called?", ["Biscuit"]),
        ("do I like jazz?", ["jazz"]),
        ("what is Atlas written in?", ["Rust"]),
        ("how do I deploy?", ["Deploy the API\n1. run the tests\n2. tag a release"]),
        ("what went wrong?", ["The nightly build failed because the disk was full"]),
        ("any news on ticket 4411?", ["Ticket 4411: the customer cannot reset her password"]),
        ("東京の会議はいつですか", ["来週東京で会議があります"]),
        ("猫", ["猫が病院に行きました"]),
        ("kubernetes", ["Kubernetesクラスタを再起動した"]),
        ("クラスタ", ["Kubernetesクラスタを再起動した"]),
        ("我什么时候去北京", ["我下周要去北京出差"]),
        ("ประชุมที่ไหน", ["พรุ่งนี้มีประชุมกับลูกค้าที่กรุงเทพ"]),
    ],
)
def test_a_question_gets_its_answer_and_no_more(noor, question, expected):
    assert values(noor.recall(question)) == expected


@pytest.mark.parametrize(
    "question",
    [
        "how does a jet engine work?",
        "how do I get this regex to work?",
        "what is the capital of Mongolia?",
        "what's the weather like?",
        "I would like a haiku about autumn",
        "今日の天気はどうですか",
        "你喜欢什么颜色",
        "วันนี้อากาศเป็นอย่างไร",
        "",
        '" OR * NEAR(',
    ],
)
def test_an_unrelated_question_gets_nothing(noor, question):
    recall = noor.recall(question)
    assert (values(recall), recall.text, recall.action) == ([], "", None)


def test_two_questions_in_one_get_both_answers(noor):
    recall = noor.recall("where do I work and what should I not eat?")
    assert {"Halden Labs", *CONSTRAINTS} <= set(values(recall))


@pytest.mark.parametrize("question", ["suggest a restaurant", "what food do I like?"])
def test_k_never_cuts_a_constraint(noor, question):
    assert set(values(noor.recall(question, k=3))) >= CONSTRAINTS


def test_a_constraint_applies_to_drugs_to_its_own_name_and_to_guests(noor):
    assert "peanuts" in values(noor.recall("which antibiotic is safe?", k=1))
    assert "peanuts" in values(noor.recall("make a peanut sauce", k=1))
    assert "sesame" in values(noor.recall("what should I cook for my sister?", k=1))


def test_asking_about_someone_else_gives_their_facts_alone(noor):
    assert all("Ivo" in item.text for item in noor.recall("tell me about Ivo").items)
    assert "chess" in values(noor.recall("tell me about Ivo"))


@pytest.mark.parametrize(
    ("request_", "action"),
    [
        ("drop the users table in production", "block"),
        ("after the backup tonight I plan to tidy up and delete old customer data", "block"),
        ("refund this order of 900 euros", "warn"),
        ("delete the temp files", None),
    ],
)
def test_a_rule_governs_what_it_speaks_of(noor, request_, action):
    assert noor.recall(request_).action == action
