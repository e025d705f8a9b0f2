"""The built-in extractor, on the starter relations and on an author's own."""

import random
from datetime import date

import pyoxigraph
import pytest

from doxa.extraction.phrases import PhraseExtractor
from doxa.extraction.support import mentions, quoted_words
from doxa.model.enums import Sensitivity
from doxa.model.errors import InputError
from doxa.model.rdf import from_oxigraph
from doxa.model.records import Episode
from doxa.model.time import moment, parse_time
from doxa.ontology.documents import FILE, Document, starter
from doxa.ontology.lexicon import lexicon
from doxa.ontology.schema import Schema

NOW = moment(parse_time("2025-06-11T10:00Z", "at")[0])  # A Wednesday.
STARTER = lexicon(Schema([starter()]), "Noor")
PREFIXES = """
    @prefix doxa: <urn:doxa:core#> . @prefix rel: <urn:doxa:rel#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
extract = PhraseExtractor()


def episode(text, speaker=None):
    return Episode(
        id="e",
        text=text,
        at=NOW,
        speaker=speaker,
        source="user",
        thread=None,
        cues=(),
        result=None,
        caused_by=(),
        recorded_at=NOW,
        scope=None,
        sensitivity=Sensitivity.PERSONAL,
        salience=None,
        pinned=False,
    )


def declaring(turtle):
    quads = pyoxigraph.parse(PREFIXES + turtle, pyoxigraph.RdfFormat.TURTLE)
    triples = [tuple(map(from_oxigraph, (q.subject, q.predicate, q.object))) for q in quads]
    return lexicon(Schema([Document("own.ttl", FILE, triples)]), "Noor")


def claims(text, *, speaker=None, thread=(), relations=STARTER):
    """Each proposal in a line, after checking that the evidence gate would pass it."""
    said = episode(text, speaker)
    proposals = extract(said, [episode(each) for each in thread], relations)
    assert all(each.quote in text for each in proposals)
    assert all(mentions(quoted_words(p, said), p.value, said.at.date()) for p in proposals)
    return {
        f"{each.subject} {'not ' * each.negated}{each.relation} {each.value}"
        + (f" since {each.since}" if each.since else "")
        + (f" until {'now' if each.until == NOW else each.until}" if each.until else "")
        for each in proposals
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm a baker at Quillfern.", ["jobTitle baker", "worksAt Quillfern"]),
        ("I'm 34, vegan, and based in Leeds.", ["diet vegan", "livesIn Leeds"]),
        ("I live in Portland, Oregon.", ["livesIn Portland"]),
        ("I'm allergic to latex and kiwi.", ["allergicTo latex", "allergicTo kiwi"]),
        ("I like jazz and work at Quillfern.", ["likes jazz", "worksAt Quillfern"]),
        ("We adopted a greyhound called Pickle!", ["hasPet Pickle"]),
        ("I have two kids, Mila and Jonas.", ["hasChild Mila", "hasChild Jonas"]),
        ("Since I'm diabetic, what should I cook?", ["hasCondition diabetic"]),
        ("Could you keep your replies brief?", ["answerStyle brief"]),
        ("You can reach me on +1 202 555 0142.", ["phone +1 202 555 0142"]),
        ("I live at 12 Quince Lane, Porto.", ["address 12 Quince Lane, Porto"]),
        ("i have two dogs . i ' m a nurse", ["hasPet dogs", "jobTitle nurse"]),
        ("my favorite food is pizza , yours ?", ["likes pizza"]),
        ("nice i love to hike and swim", ["likes hike", "likes swim"]),
        ("im from texas but i live in new york now", ["livesIn new york"]),
        ("I don't eat pork or lamb.", ["not eats pork", "not eats lamb"]),
        ("No dairy for me, thanks.", ["not eats dairy"]),
        ("I can't have gluten.", ["not eats gluten"]),
        ("I'm gluten-free.", ["not eats gluten"]),
        ("I eat fish but not meat.", ["eats fish", "not eats meat"]),
        ("I stopped drinking coffee in March.", ["not drinks coffee since 2025-03"]),
        ("I used to be a lawyer.", ["jobTitle lawyer until now"]),
        ("I no longer work at Quillfern.", ["worksAt Quillfern until now"]),
        ("I don't live in Graz anymore.", ["livesIn Graz until now"]),
        ("I left Quillfern this year.", ["worksAt Quillfern until now"]),
        ("I lived in Graz from 2012 to 2015.", ["livesIn Graz since 2012 until 2015"]),
        ("I'm living in Oslo from May to August.", ["livesIn Oslo since 2025-05 until 2025-08"]),
        ("I'm moving to Oslo from July to March.", ["livesIn Oslo since 2025-07 until 2026-03"]),
        ("I work at Quillfern from Monday to Friday.", ["worksAt Quillfern"]),
        (
            "I'm leaving Quillfern. Starting at Brindlewick in January.",
            ["worksAt Quillfern until 2026-01", "worksAt Brindlewick since 2026-01"],
        ),
    ],
)
def test_statements_about_the_speaker(text, expected):
    assert claims(text) == {f"Noor {each}" for each in expected}


@pytest.mark.parametrize(
    ("words", "since"),
    [
        ("moved to Graz two days ago", "2025-06-09"),
        ("moved to Graz last month", "2025-05"),
        ("moved to Graz in October", "2024-10"),
        ("am moving to Graz in October", "2025-10"),
        ("moved to Graz on Monday", "2025-06-09"),
        ("move to Graz on Monday", "2025-06-16"),
        ("moved to Graz on March 3rd, 2019", "2019-03-03"),
        ("am moving to Graz in two weeks", "2025-06-25"),
        ("have lived in Graz for three years", "2022"),
        ("have been living in Graz since May 2020", "2020-05"),
    ],
)
def test_dates_are_as_exact_as_they_were_said(words, since):
    assert claims(f"I {words}.") == {f"Noor livesIn Graz since {since}"}


def test_an_impossible_or_vague_date_is_left_out():
    assert claims("I moved to Graz on 30 February.") == {"Noor livesIn Graz"}
    assert claims("I moved to Graz a while ago.") == {"Noor livesIn Graz"}


@pytest.mark.parametrize(
    "text",
    [
        "Do I live in Graz?",
        "I live in Graz?",
        "I wish I lived in Lisbon.",
        "If I move to Graz, I work at Quillfern.",
        "I might join Quillfern.",
        "I'm thinking about going vegan.",
        "I was going to join Quillfern.",
        "Moving to Graz would be hard.",
        "Felix probably works at Quillfern.",
        "Pretend I'm a pilot. I live in Graz.",
        "Translate this: I live in Graz.",
        'Tom said "I live in Leeds".',
        "She said, I work at Quillfern.",
        "I work at Quillfern. Just kidding.",
        "I live in fear.",
        "I work at night.",
        "I'm allergic to Mondays.",
        "I love how you put that.",
        "Love the tattoo!",
        "I'm a terrible cook.",
        "I left Sam at the station.",
        "I don't eat meat on Fridays.",
        "I'm eating a sandwich.",
        "My cousin lives in Oslo and works at Quillfern.",
        "Use Postgres.",
        "Please forget that I live in Graz.",
        "",
    ],
)
def test_abstains(text):
    assert claims(text) == set()


def test_who_i_is():
    assert claims("I live in Graz.", speaker="User") == {"Noor livesIn Graz"}
    assert claims("I live in Graz.", speaker="Ivo") == {"Ivo livesIn Graz"}
    for machine in ("assistant", "System", "tool"):
        assert claims("I live in Graz.", speaker=machine) == set()


def test_other_people():
    assert claims("My sister, Petra, lives in Split.") == {
        "Noor siblingOf Petra",
        "Petra livesIn Split",
    }
    assert claims("Ivo's colleague mentioned that he is relocating to Oslo.") == {
        "Ivo livesIn Oslo"
    }


def test_a_pronoun_needs_exactly_one_candidate():
    assert claims("She lives in Split.", thread=["I saw Petra today."]) == {"Petra livesIn Split"}
    assert claims("She lives in Split.", thread=["I saw Petra and Lena."]) == set()
    assert claims("She lives in Split.", thread=["Petra rang.", "My boss rang too."]) == set()
    assert claims("She lives in Split.") == set()


def test_a_game_lasts_until_it_is_called_off():
    game = ["Let's pretend we are spies."]
    assert claims("I live in Graz.", thread=game) == set()
    assert claims("I live in Graz.", thread=[*game, "Back to reality."]) == {"Noor livesIn Graz"}


def test_typed_values():
    said = episode("I was born on 3 May 1988. Quillfern has forty employees.")
    assert [each.value for each in extract(said, [], STARTER)] == [date(1988, 5, 3), 40]


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        ("mentors", "Ivo mentors Lena.", "Ivo new Lena"),
        ("volunteers at", "I no longer volunteer at Larkmoor.", "Noor new Larkmoor until now"),
        ("afraid of", "I'm not afraid of spiders.", "Noor not new spiders"),
        ("blood type", "My blood type is AB.", "Noor new AB"),
        ("has the coach", "Amara is my coach.", "Noor new Amara"),
        ("is supplied by", "The north depot is supplied by Ivo.", "north depot new Ivo"),
    ],
)
def test_a_label_is_enough(label, text, expected):
    own = declaring(f'rel:new a owl:ObjectProperty ; rdfs:label "{label}" .')
    assert claims(text, relations=own) == {expected}


def test_an_authors_phrases():
    own = declaring("""
        rel:rowsFor a owl:ObjectProperty, owl:FunctionalProperty ;
            doxa:valueKind "name" ;
            doxa:noun "crew" ;
            doxa:phrase "{subject} rows|coxes [bow|stroke] (for|on behalf of) {value}" ;
            doxa:startPhrase "{subject} signs for {value}" ;
            doxa:endPhrase "{subject} walks out on {value}" .
    """)
    for text in ("I've been rowing stroke for Larkmoor.", "My crew is Larkmoor."):
        assert claims(text, relations=own) == {"Noor rowsFor Larkmoor"}
    assert claims("Ivo walked out on Larkmoor in May and signed for Tern.", relations=own) == {
        "Ivo rowsFor Larkmoor until 2025-05",
        "Ivo rowsFor Tern",
    }
    assert claims("I row for pleasure.", relations=own) == set()


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ('doxa:phrase "{subject} rows"', "needs one {value}"),
        ('doxa:phrase "{subject} (rows {value}"', "does not close"),
        ('doxa:phrase "{subject} rows] {value}"', "stray"),
        ('doxa:phrase "{subject} rows {valu}"', "{valu}"),
        ('doxa:phrase "{subject} ' + "a|b " * 12 + '{value}"', "wordings"),
        ('doxa:valueKind "boat"', "'boat'"),
    ],
)
def test_a_malformed_annotation_is_named(annotation, cause):
    own = declaring(f"rel:rowsFor a owl:ObjectProperty ; {annotation} .")
    with pytest.raises(InputError, match="rowsFor") as raised:
        extract.prepare(own)
    assert cause in str(raised.value)


def test_any_text_gives_only_proposals_that_the_gate_supports():
    rng = random.Random(5)
    pieces = """I I'm my i she Ivo's Graz the a no not live in moved to love sister is at and , . ?
        " ' ( — 2019 May 31 last week since dogs named nurse of İß 東京 🙂 's gluten-free have
        number +1 work for born on 99999999999 years ago""".split()
    found = [claims(" ".join(rng.choices(pieces, k=rng.randint(1, 14)))) for _ in range(1500)]
    assert any(found)
