"""Turns in which something ends or changes, and turns that only sound so."""

import pytest
from test_extractor import STARTER, claims, declaring, episode, extract

from doxa.extraction.open_endings import Recorded, with_endings
from doxa.model.errors import InputError

RECORD = {
    "worksAt": [Recorded("Brightwell", "2022-03-01", True)],
    "livesIn": [Recorded("Leeds", "2022-03-01", True)],
    "partnerOf": [Recorded("Sam", "2022-03-01", True)],
    "reportsTo": [Recorded("Priya", "2022-03-01", True)],
    "drives": [Recorded("Skoda Fabia", "2022-03-01", True)],
    "memberOf": [Recorded("PureGym", "2022-03-01", True)],
    "takesMedication": [Recorded("sertraline", "2022-03-01", True)],
    "hasCondition": [Recorded("asthma", "2022-03-01", True)],
    "hasPet": [
        Recorded("Biscuit", "2022-03-01", True, ("I have a cat, Miso, and a dog called Biscuit.",)),
        Recorded("Miso", "2022-03-01", True, ("I have a cat, Miso, and a dog called Biscuit.",)),
    ],
}


def changes(text, record=RECORD, relations=STARTER):
    """Each proposal in a line, once the record has settled the open endings."""
    read = extract.read(episode(text), [], relations)
    settled = with_endings(
        *read[:2], lambda who, what: record.get(what, []) if who == "Noor" else []
    )
    return {
        f"{'ends ' * bool(each.until or each.negated)}{each.relation} {each.value}"
        for each in settled
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Doctor took me off sertraline.", ["not takesMedication sertraline"]),
        ("I'm off sertraline now.", ["not takesMedication sertraline"]),
        (
            "They switched me from sertraline to fluoxetine.",
            ["not takesMedication sertraline", "takesMedication fluoxetine"],
        ),
        ("I guess I'm pescatarian now.", ["diet pescatarian"]),
        ("Gave up on being vegetarian.", ["diet vegetarian until now"]),
        ("First day at Northgate Labs went well.", ["worksAt Northgate Labs"]),
        ("First day at PyCon went well.", []),
        (
            "I got the offer from Northgate Health! I start on July 6th.",
            ["worksAt Northgate Health since 2025-07-06"],
        ),
        ("Got the job at Pennant! I start next Monday.", ["worksAt Pennant since 2025-06-16"]),
        ("Marcus took over as my manager.", ["reportsTo Marcus"]),
        ("Sam and I broke up on Sunday.", ["partnerOf Sam until 2025-06-08"]),
        ("I broke up with my boyfriend Sam.", ["partnerOf Sam until now"]),
    ],
)
def test_a_change_that_names_its_value(text, expected):
    assert claims(text) == {f"Noor {each}" for each in expected}


@pytest.mark.parametrize(
    ("text", "ended"),
    [
        ("I got laid off this morning.", "worksAt Brightwell"),
        ("Well, they fired me.", "worksAt Brightwell"),
        ("I've been unemployed since January.", "worksAt Brightwell"),
        ("We've left Leeds for good.", "livesIn Leeds"),
        ("I got dumped.", "partnerOf Sam"),
        ("Sam dumped me.", "partnerOf Sam"),
        ("My manager left the company.", "reportsTo Priya"),
        ("I sold my Skoda Fabia.", "drives Skoda Fabia"),
        ("Sold the Skoda, I cycle everywhere now.", "drives Skoda Fabia"),
        ("Got rid of the Fabia.", "drives Skoda Fabia"),
        ("Biscuit died on Monday.", "hasPet Biscuit"),
        ("My cat passed away last night.", "hasPet Miso"),
        ("Been off my meds for a month.", "takesMedication sertraline"),
        ("My asthma has cleared up.", "hasCondition asthma"),
        ("Let my PureGym membership lapse.", "memberOf PureGym"),
        ("I quit PureGym.", "memberOf PureGym"),
    ],
)
def test_the_record_says_what_ended(text, ended):
    assert changes(text) == {f"ends {ended}"}


@pytest.mark.parametrize("text", ["I sold my car.", "I don't have a car anymore."])
def test_a_common_noun_stands_for_the_value_on_record(text):
    assert changes(text) == {"ends drives Skoda Fabia", "ends owns car"}


@pytest.mark.parametrize(
    "text",
    [
        "Handed in my notice at Brightwell today.",
        "I left Brightwell early today.",
        "I might get laid off.",
        "I didn't get laid off.",
        "I'm quitting my job.",
        "My brother got laid off.",
        "I got fired up about the match.",
        "I got fired once.",
        "I was laid off years ago.",
        "I got laid off in 2009.",
        "I was unemployed for a year.",
        "I lost my job and then got it back.",
        "I got an offer from Corvid Labs.",
        "I got an offer from Aston University! I start in September.",
        "I got offers from Corvid Labs and Pennant. I start in July.",
        "I start on Monday.",
        "I'm single this weekend.",
        "We broke up for Easter.",
        "At the museum we split up.",
        "Sam dumped me at the station.",
        "I'm selling my car.",
        "I sold my Skoda roof rack.",
        "My phone died.",
        "My hamster died.",
        "My dog died when I was ten.",
        "Biscuit was put to sleep for his dental cleaning.",
        "Doctor won't take me off sertraline.",
        "I'm not on any medication, apart from sertraline.",
    ],
)
def test_nothing_changes(text):
    assert changes(text) == set()


def test_an_ending_must_fit_one_value_that_may_end():
    skoda, kia = Recorded("Skoda", "2022-03-01", True), Recorded("Kia", "2022-03-01", True)
    assert changes("I scrapped my car.", {"drives": [skoda, kia]}) == set()
    assert changes("I scrapped my car.", {"drives": [skoda._replace(may_end=False)]}) == set()
    assert changes("I scrapped my Skoda Fabia.", {"drives": [skoda, kia]}) == {"ends drives Skoda"}


def test_an_ending_spares_what_its_turn_says_of_other_values():
    assert changes("I used to work at Tern but got laid off.") == {"ends worksAt Tern"}
    assert changes("I got laid off. I work at Brightwell now.") == {"worksAt Brightwell"}


def test_an_authors_open_endings():
    own = declaring("""
        rel:rowsFor a owl:ObjectProperty ;
            doxa:endPhrase "{subject} shelved my oars", "{former} disbanded" .
    """)
    record = {"rowsFor": [Recorded("Larkmoor Eights", "2022-03-01", True)]}
    for text in ("I shelved my oars.", "Larkmoor disbanded."):
        assert changes(text, record, own) == {"ends rowsFor Larkmoor Eights"}
    assert changes("Tern disbanded.", record, own) == set()


@pytest.mark.parametrize(
    "annotation",
    [
        'doxa:phrase "{subject} rows for {former}"',
        'doxa:endPhrase "{subject} leaves {coming}"',
        'doxa:endPhrase "{subject} swaps {former} for {value}"',
        'doxa:endPhrase "{subject}"',
    ],
)
def test_a_slot_in_the_wrong_kind_of_phrase_is_refused(annotation):
    with pytest.raises(InputError, match=r"rowsFor needs one \{value\}"):
        extract.prepare(declaring(f"rel:rowsFor a owl:ObjectProperty ; {annotation} ."))


def test_a_pronoun_finds_someone_who_was_described_with_an_adjective():
    assert claims("Dev Patel is my oldest friend, he works at Monzo.") == {
        "Noor friendOf Dev Patel",
        "Dev Patel worksAt Monzo",
    }


@pytest.mark.parametrize(
    ("words", "since"),
    [
        ("moved to Graz on the 31st", "2025-05-31"),
        ("move to Graz on the 31st", "2025-07-31"),
        ("moved to Graz last night", "2025-06-10"),
        ("moved to Graz the day before yesterday", "2025-06-09"),
        ("moved to Graz this past March", "2025-03"),
    ],
)
def test_relative_days(words, since):
    assert claims(f"I {words}.") == {f"Noor livesIn Graz since {since}"}
