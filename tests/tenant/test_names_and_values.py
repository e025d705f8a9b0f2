"""How names, relations, literals and times are read, and what is refused."""

import pickle
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from rdflib import XSD, Literal, URIRef

import doxa

REFUSED = (doxa.InputError, doxa.ShapeError)


@pytest.fixture
def reading(memory, write):
    """Declare `reading`, a relation with one literal value at a time."""
    memory.load(write("meter.ttl", "rel:reading a owl:DatatypeProperty, owl:FunctionalProperty ."))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Noor", "NOOR"),
        ("Noor", "  Noor "),
        ("Noor", "Ｎｏｏｒ"),
        ("Zo\u00eb", "Zoe\u0308"),
        ("Strauß", "STRAUSS"),
        ("ﾉｰﾙ", "ノール"),
    ],
)
def test_spellings_of_a_name_are_one_entity_shown_as_first_spelled(memory, first, second):
    memory.remember(first, "livesIn", "Porto")

    assert memory.remember(second, "livesIn", "PORTO").outcome == "reinforced"
    (fact,) = memory.facts(second, "livesIn")
    assert (fact.subject, fact.value) == (first, "Porto")


@pytest.mark.parametrize("other", ["Zoe", "Zoë B", "Zoëy"])
def test_a_nearly_equal_name_is_someone_else(memory, other):
    memory.remember("Zoë", "livesIn", "Porto")

    assert memory.check(other, "livesIn", "Porto").reason == "unknown_subject"


@pytest.mark.parametrize("name", ["O'Brien; --", 'The "Owl" <1>', "100%_sure", "李明", "Re: lunch"])
def test_a_name_may_hold_any_punctuation_or_script(memory, name):
    memory.remember(name, "likes", name)

    assert [(fact.subject, fact.value) for fact in memory.facts(name, "likes")] == [(name, name)]


def test_an_entitys_iri_does_not_reveal_its_name(memory):
    subject, relation, value = memory.remember("Noor", "livesIn", "Porto").fact.triple

    assert relation == URIRef("urn:doxa:rel#livesIn")
    assert isinstance(subject, URIRef)
    assert "noor" not in subject.lower()
    assert "porto" not in value.lower()
    assert memory.check(subject, relation, value).verdict == "consistent"


def test_an_entity_without_a_name_comes_back_as_its_iri(memory):
    noor = URIRef("http://example.org/noor")

    fact = memory.remember(noor, "livesIn", "Porto").fact

    assert (str(fact.subject), fact.triple[0]) == (str(noor), noor)


@pytest.mark.parametrize(
    "spelling", ["lives_in", "lives in", "rel:livesIn", URIRef("urn:doxa:rel#livesIn")]
)
def test_spellings_of_a_relation_are_one_relation(memory, spelling):
    memory.remember("Noor", "livesIn", "Porto")

    admission = memory.remember("Noor", spelling, "Graz")

    assert (admission.outcome, admission.fact.relation) == ("superseded", "livesIn")


def test_spellings_of_an_undeclared_relation_are_one_relation_too(memory):
    memory.remember("Noor", "parks_at", "Bay 4")

    assert memory.remember("Noor", "parksAt", "Bay 4").outcome == "reinforced"


def test_another_ontologys_relation_is_not_confused_with_a_starter_one(memory):
    memory.remember("Noor", "livesIn", "Porto")

    foreign = memory.remember("Noor", "http://example.org/livesIn", "Graz")

    assert foreign.outcome == "accepted"
    assert foreign.fact.relation != "livesIn"
    assert [fact.value for fact in memory.facts("Noor", foreign.fact.relation)] == ["Graz"]
    assert [fact.value for fact in memory.facts("Noor", "livesIn")] == ["Porto"]


def test_a_misspelt_relation_gets_a_suggestion_and_changes_no_belief(memory):
    memory.remember("Noor", "livesIn", "Porto")

    slip = memory.remember("Noor", "livsIn", "Graz")

    assert (slip.outcome, slip.check.reason) == ("accepted", "undeclared_relation")
    assert "livesIn" in slip.check.explanation
    assert memory.check("Noor", "livesIn", "Porto").verdict == "consistent"


@pytest.mark.parametrize(
    "value",
    [0, 42, 2.5, True, False, "Text", date(1990, 4, 12), datetime(2024, 5, 1, 12, tzinfo=UTC)],
)
def test_a_literal_comes_back_as_the_python_value_it_was(memory, reading, value):
    memory.remember("Meter", "reading", value)

    (fact,) = memory.facts("Meter", "reading")
    assert (fact.value, type(fact.value)) == (value, type(value))
    assert isinstance(fact.triple[2], Literal)


@pytest.mark.parametrize(
    ("stored", "asked", "verdict"),
    [
        (1, 1.0, "consistent"),
        (1, Literal("1.00", datatype=XSD.decimal), "consistent"),
        (
            datetime(2024, 5, 1, 12, tzinfo=UTC),
            datetime(2024, 5, 1, 14, tzinfo=timezone(timedelta(hours=2))),
            "consistent",
        ),
        (1, 2, "contradiction"),
        (1, True, "contradiction"),
        (2**53, 2**53 + 1, "contradiction"),
        ("Low", "Low", "consistent"),
        ("Low", "low", "contradiction"),
    ],
)
def test_literals_compare_by_value_and_strings_exactly(memory, reading, stored, asked, verdict):
    memory.remember("Meter", "reading", stored)

    assert memory.check("Meter", "reading", asked).verdict == verdict
    assert bool(memory.facts(value=asked)) == (verdict == "consistent")


@pytest.mark.parametrize(
    ("since", "shown"),
    [
        ("2021", "2021"),
        ("2021-03", "2021-03"),
        ("2021-03-05", "2021-03-05"),
        (date(2021, 3, 5), "2021-03-05"),
    ],
)
def test_a_time_keeps_its_precision(memory, since, shown):
    memory.remember("Noor", "livesIn", "Porto", since=since, until="2030-07")

    (fact,) = memory.facts("Noor", "livesIn")
    assert (str(fact.since), str(fact.until)) == (shown, "2030-07")


@pytest.mark.parametrize(
    "since",
    [
        "2021",
        "2021-01",
        date(2021, 1, 1),
        "2021-01-01T00:00:00",
        "2021-01-01T00:00:00Z",
        "2021-01-01T02:00:00+02:00",
        datetime(2021, 1, 1),  # noqa: DTZ001
    ],
)
def test_a_time_means_its_first_instant_in_utc_unless_it_has_a_zone(memory, since):
    first = datetime(2021, 1, 1, tzinfo=UTC)
    memory.remember("Noor", "livesIn", "Porto", since=since)

    assert len(memory.facts("Noor", "livesIn", at=first)) == 1
    assert memory.facts("Noor", "livesIn", at=first - timedelta(microseconds=1)) == []


def test_times_long_before_1970_work(memory):
    memory.remember("Ada", "livesIn", "London", since="1815-12-10", until="1852-11-27")

    assert memory.check("Ada", "livesIn", "London", at="1840").verdict == "consistent"
    assert memory.check("Ada", "livesIn", "London", at="1860").verdict == "unknown"


@pytest.mark.parametrize("time", ["last spring", "2021-13", "2021-02-30", "03/04/2021"])
def test_an_unreadable_time_is_refused_and_quoted(memory, time):
    for field in ("since", "until", "said_at"):
        with pytest.raises(doxa.InputError, match=time):
            memory.remember("Noor", "livesIn", "Porto", **{field: time})
    with pytest.raises(doxa.InputError, match=time):
        memory.check("Noor", "livesIn", "Porto", at=time)
    with pytest.raises(doxa.InputError, match=time):
        memory.facts(known_at=time)

    assert memory.history("Noor") == []


@pytest.mark.parametrize("until", ["2020", "2021-01-01"])
def test_an_interval_must_end_after_it_starts(memory, until):
    with pytest.raises(doxa.ShapeError, match=r"since|until"):
        memory.remember("Noor", "livesIn", "Porto", since="2021", until=until)

    assert memory.history("Noor") == []


@pytest.mark.parametrize(
    "triple",
    [
        ("", "livesIn", "Porto"),
        ("   ", "livesIn", "Porto"),
        (None, "livesIn", "Porto"),
        ("Noor", "", "Porto"),
        ("Noor", "livesIn", ""),
        ("Noor", "livesIn", None),
        ("Noor", "livesIn", ["Porto", "Graz"]),
    ],
)
def test_a_malformed_triple_is_refused(memory, triple):
    with pytest.raises(REFUSED):
        memory.remember(*triple)

    assert memory.facts() == []


def test_an_unknown_conflict_policy_is_refused(memory):
    with pytest.raises(doxa.InputError, match="overwrite"):
        memory.remember("Noor", "livesIn", "Porto", on_conflict="overwrite")


@pytest.mark.parametrize("authority", [-0.1, 1.1, float("nan")])
def test_an_authority_outside_zero_to_one_is_refused(memory, authority):
    with pytest.raises(REFUSED, match="authority"):
        memory.trust("web", authority)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda memory, fact: memory.remember("Noor", "livesIn", "Graz"),
        lambda memory, fact: memory.retract(fact.id),
        lambda memory, fact: memory.approve(fact.id),
        lambda memory, fact: memory.alias("Nono", "Noor"),
        lambda memory, fact: memory.trust("user", 0),
        lambda memory, fact: memory.define("parksAt"),
        lambda memory, fact: memory.observe("Hello.", speaker="Noor"),
    ],
    ids=["remember", "retract", "approve", "alias", "trust", "define", "observe"],
)
def test_a_read_only_memory_reads_but_refuses_every_write(store, memory, attempt):
    fact = memory.remember("Noor", "livesIn", "Porto").fact
    reader = store.memory("noor", read_only=True)

    with pytest.raises(doxa.ReadOnlyError):
        attempt(reader, fact)

    assert reader.check("Noor", "livesIn", "Porto").verdict == "consistent"


@pytest.mark.parametrize(
    "name", ["InputError", "ShapeError", "NotFoundError", "ReadOnlyError", "ContradictionError"]
)
def test_one_except_clause_catches_every_error(name):
    assert issubclass(getattr(doxa, name), doxa.DoxaError)


def test_records_are_frozen(memory):
    episode = memory.observe("I live in Porto.", speaker="Noor")
    admission = memory.remember("Noor", "livesIn", "Porto", evidence=[episode.id])

    for record, field in [
        (episode, "text"),
        (admission, "outcome"),
        (admission.check, "verdict"),
        (admission.claim, "id"),
        (admission.fact, "value"),
    ]:
        with pytest.raises(AttributeError):
            setattr(record, field, "changed")
    for listed in (admission.fact.claims, admission.fact.evidence, memory.recall("home").items):
        with pytest.raises(doxa.UsageError, match="copy"):
            listed.clear()


def test_a_records_collections_equal_lists_and_tuples_alike(memory):
    procedure = memory.learn("Brew", steps=["grind", "pour"])
    results = [procedure, memory.recall("brew"), memory.sleep(), memory.forget(procedure)]

    assert procedure.steps == ["grind", "pour"] and procedure.steps == ("grind", "pour")
    assert procedure.steps != ("pour", "grind")
    steps = procedure.steps
    steps += ("serve",)
    assert (steps, procedure.steps) == (["grind", "pour", "serve"], ["grind", "pour"])
    assert set(results) == set(pickle.loads(pickle.dumps(results)))


def test_levels_and_rights_compare_by_rank_and_not_by_spelling():
    assert sorted(doxa.Sensitivity) == ["public", "personal", "sensitive", "secret"]
    assert doxa.Sensitivity.SECRET > "sensitive" >= doxa.Sensitivity.PUBLIC
    assert max(doxa.Right) == "manage"
    with pytest.raises(TypeError, match="only among public"):
        _ = doxa.Sensitivity.SECRET > "top secret"


@pytest.mark.parametrize("source", ["Web", "web_search", "https://example.org/a", "USER"])
def test_a_source_that_only_looks_like_a_rated_one_is_warned_of(memory, source):
    (warning,) = memory.remember("Noor", "likes", "tea", source=source).warnings
    memory.trust(source, 0.5)

    assert "its authority is 0.5" in warning
    for quiet in (source, "crm", "web"):
        assert not memory.remember("Noor", "likes", "jazz", source=quiet).warnings


def test_results_print_briefly(memory, write):
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    moved = memory.remember("Noor", "livesIn", "Graz")
    loaded = memory.load(write("a.csv", "subject,relation,value\nIvo,likes,tea\n,likes,tea\n"))

    assert str(moved).startswith(
        "superseded: Noor lives in Graz as of 2026-01-01\n  replaces: Noor lives in Porto"
    )
    assert str(loaded) == "records stored: 1; axioms: 0\nrejected: a.csv, line 3: subject is empty"
    assert str(memory.forget(moved)).endswith("verified: 1 erased, 0 redacted")


def test_a_long_duration_comes_back_as_it_was_given(memory):
    span = timedelta(days=12, microseconds=1)
    assert memory.remember("Pump", "ranFor", span).fact.value == span
