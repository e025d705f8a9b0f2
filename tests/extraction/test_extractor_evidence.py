"""The test of a proposal's evidence, and the finding of requests to forget."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from test_extractor import episode

from doxa.extraction.requests import requests_to_forget
from doxa.extraction.support import mentions, quoted_words
from doxa.model.errors import InputError
from doxa.model.extraction import Proposal


def reason(text, value, quote=None):
    proposal = Proposal("Noor", "anything", value, text if quote is None else quote)
    said = episode(text)
    try:
        words = quoted_words(proposal, said)
    except InputError as error:
        return str(error)
    return None if mentions(words, value, said.at.date()) else "it does not mention the value"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I love to hike", "hiking"),
        ("Cherries make me ill", "cherry"),
        ("I work at St. Brannock’s", "St Brannock's"),
        ("I am thirty-four", 34),
        ("I am thirty four", "34"),
        ("We have two hundred and five staff", 205),
        ("It cost 1,250.50", 1250.5),
        ("I earn 80k", 80000),
        ("It was -4 outside", -4),
        ("It is due tomorrow", date(2025, 6, 12)),
        ("It is due on Friday", "2025-06-13"),
        ("Born on April 12th, 1990", date(1990, 4, 12)),
        ("I moved last month", "2025-05"),
        ("Tomorrow at 3pm", datetime(2025, 6, 12, 15, tzinfo=UTC)),
        ("I get up at 6:30", time(6, 30)),
        ("It takes forty minutes", timedelta(minutes=40)),
        ("Ring 202 555 0142", "2025550142"),
        ("Mail noor@example.org.", "noor@example.org"),
        ("私は東京に住んでいます", "東京"),
    ],
)
def test_a_value_may_be_put_in_another_form(text, value):
    assert reason(text, value) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I had a birthday", 34),
        ("I am 345", 34),
        ("I am thirty-four", 30),
        ("I live in New York", "New Jersey"),
        ("I am Parisian", "Paris"),
        ("I have a car", "care"),
        ("I write C", "C++"),
        ("It is at version 1.10", "1.1"),
        ("Born in April 1990", date(1990, 4, 1)),
        ("It is due tomorrow", "2025-06-13"),
        ("Ring 202 555 0142", "2025550"),
        ("Mail noor@example.org", "example@noor.org"),
        ("I live in Graz", ""),
    ],
)
def test_a_value_that_the_quote_lacks(text, value):
    assert "does not mention" in reason(text, value)


def test_the_quote_must_be_in_the_episode():
    text = "Well,  I’m in\nGraz , at number 45."
    assert reason(text, "Graz", '"i\'m in graz, at"') is None
    assert "not in the episode" in reason(text, "Graz", "I live in Graz")
    assert "not in the episode" in reason(text, 4, "number 4")
    assert "no quote" in reason(text, "Graz", " ")
    assert "does not mention" in reason(text, "Graz", "at number 45")


@pytest.mark.parametrize(
    "sentence",
    [
        "Please forget my phone number.",
        "Could you forget what I said about Ivo?",
        "Forget that I live in Graz.",
        "Forget about Ivo.",
        "Delete my old address.",
        "Remove that from your memory.",
        "Erase everything you know about me!",
        "I don't want that stored anywhere.",
        "I'd like you to forget where I work.",
        "Don't remember this.",
        "Stop storing my location.",
        "I want my data deleted.",
    ],
)
def test_a_request_to_forget(sentence):
    assert requests_to_forget(f"Thanks. {sentence} See you.") == [sentence]


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my keys.",
        "Don't forget my birthday.",
        "Never forget what I said.",
        "I always forget my password.",
        "I don't want you to forget my birthday.",
        "Forget it, let's move on.",
        "Delete the temp folder.",
        "Remove my name from the slide.",
        "How do I delete my history?",
        "I don't remember her name.",
        "I'd rather you remember my name.",
        "Take what I said as a compliment.",
        "Clear up what I said in the second line.",
    ],
)
def test_no_request_to_forget(text):
    assert requests_to_forget(text) == []
