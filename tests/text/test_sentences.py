"""Where sentences end, in free text and in notes."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doxa.ingest.notes import markdown
from doxa.text.sentences import sentence_spans, sentences
from doxa.text.tokens import tokenized_sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["My cancer is treated at St. Luke's."],
        ["I am allergic to peanuts.", "Marta came round."],
        ["I saw plan B.", "Marta did not."],
        ["So did I.", "Marta did not."],
        ["John F. Kennedy met J. K. Rowling and J.R.R. Tolkien."],
        ["I live in the U.S.", "My sister is in the U.S. Navy."],
        ["We met at 9 a.m. on Monday.", "I left at 5 p.m.", "Marta stayed."],
        ["I live on High St.", "It is quiet."],
        ["Acme Inc. makes tools, e.g. Widget.", "I said no.", "See no. 5 on Jan. 3."],
        ["It costs 3.50 at https://example.com/a.b?c=d today.", "Mail a.b@example.com!"],
        ["i live in oslo.", "i love mondays... not"],
        ['I said "Stop!" and left.', "(She stayed.)", "Why?!"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我住在北京。你呢？「好！」", ["我住在北京。", "你呢？", "「好！」"]),
        ("I live in Oslo.I like it!what now", ["I live in Oslo.", "I like it!", "what now"]),
        ("To do:\r\n- ring Dr.\n  2. Pay. Leave\n\n", ["To do:", "ring Dr.", "Pay.", "Leave"]),
        ("1) Pay\n-5 is cold\n42.", ["Pay", "-5 is cold", "42."]),
        (" \n", []),
    ],
)
def test_lines_items_and_stops_without_a_space(text, expected):
    assert sentences(text) == expected


@given(st.text("aIB.!?…。\"') \n"))
def test_spans_are_in_order_and_lose_only_space(text):
    edges = [edge for span in sentence_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("piece", [".", "Dr. ", "a", " ", "\n", '."', "?a", "- "])
def test_a_long_text_is_split_in_linear_time(piece):
    began = time.process_time()
    sentences(piece * 100_000)
    assert time.process_time() - began < 5


def test_the_extractor_ends_no_sentence_inside_a_quotation():
    text = 'If he says "Go. You must go" I will.\n- I live in Oslo'
    found = [text[tokens[0].start : tokens[-1].end] for tokens in tokenized_sentences(text)]
    assert found == ['If he says "Go. You must go" I will.', "I live in Oslo"]


@pytest.mark.parametrize(
    "expected",
    [
        ["I saw plan B. Marta did not.", "I said no. Marta left."],
        ["We climbed Mt.", "Fuji…", "Nobody fell. It was fine. really.I mean it!yes I do"],
        ["1.", "Run `a. B` on [[St. Ives. Notes]].", "**Done.**", "好。", "Yes"],
    ],
)
def test_notes_are_cut_as_they_were_when_their_keys_were_stored(expected):
    assert list(markdown.sentences(" ".join(expected))) == expected
