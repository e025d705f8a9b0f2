"""The word lists, and the indexed terms that stored tenants depend on."""

import hashlib
import re
from pathlib import Path

import pytest
from py_rust_stemmers import SnowballStemmer

from doxa.text import english
from doxa.text.words import stem, terms

FOLDER = Path(english.__file__).parent
REDUCED = """
    ate began begun bought broke broken brought built came caught children chose chosen drank drawn
    drew driven drove eaten fallen fell felt flew flown forgot forgotten fought gave given goes gone
    got gotten grew grown heard held kept knew known led lost made met paid people ran ridden rode
    said sang saw seen sent slept sold spent spoke spoken sung swam taken taught thought told took
    went won wore worn written wrote
""".split()


def digest(words):
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def test_the_stopwords_are_those_of_the_stored_format():
    assert digest(sorted(english.STOPWORDS)) == "e434db8f82eb6f90"


def test_the_irregular_forms_are_those_of_the_stored_format():
    assert digest(map(stem, REDUCED)) == "848a2807bb8cfccc"
    others = {*english.verb_forms(), *english.table("irregular plurals")} - {*REDUCED}
    regular = SnowballStemmer("english").stem_word
    assert [form for form in others if stem(form) != regular(form)] == []


def test_terms_are_those_of_the_stored_format():
    text = "The children went running, and left Zoë's CAFÉ in 東京 at 9am"
    assert terms(text) == ["child", "go", "run", "left", "zoe", "cafe", "東", "京", "東京", "9am"]


@pytest.mark.parametrize(
    ("file", "use"),
    [
        ("word_lists.ini", r'(?:english\.|in_order\(")([A-Z_]+)'),
        ("phrase_patterns.ini", r'\bpattern\("([A-Z_]+)'),
    ],
)
def test_each_entry_that_is_used_exists_and_each_that_exists_is_used(file, use):
    data = (FOLDER / file).read_text(encoding="utf-8")
    source = "".join(path.read_text(encoding="utf-8") for path in FOLDER.parent.rglob("*.py"))
    used = {*re.findall(use, source), *re.findall(r"%\((\w+)\)s", data)} - {"NAME"}
    assert used == {*re.findall(r"^([A-Z_]+) =", data, re.MULTILINE)}
