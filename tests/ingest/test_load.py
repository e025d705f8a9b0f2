"""Loading tables, and what holds for every kind of file."""

import json

import pytest

import doxa

HEADER = "subject,relation,value,since,until,source,sensitivity\n"


def homes(memory, **options):
    return {(fact.subject, fact.value) for fact in memory.facts(relation="livesIn", **options)}


def test_a_table_gives_the_same_beliefs_in_any_row_order(store, write):
    rows = ["Noor,livesIn,Porto,2021\n", "noor,lives in,Graz,2024-06\n", "Ivo,lives_in,Linz,\n"]
    for name, order in (("down", rows), ("up", rows[::-1])):
        memory = store.memory(name)
        report = memory.load(write("a.csv", "subject,relation,value,since\n" + "".join(order)))
        assert (report.stored, report.conflicts, report.rejected) == (3, [], [])
        assert [fact.value for fact in memory.facts("Noor", "livesIn", at="2022")] == ["Porto"]
        assert {value for _, value in homes(memory)} == {"Graz", "Linz"}


def test_json_lines_keep_the_types_of_their_values(memory, write):
    rows = [("Noor", "shoeSize", 38), ("Noor", "birthDate", "1990-04-02")]
    lines = (json.dumps(dict(zip(("subject", "relation", "value"), r, strict=True))) for r in rows)
    report = memory.load(write("a.jsonl", "\n".join(lines)))
    assert [repr(fact.value) for fact in memory.facts("Noor")] == [
        "38",
        "datetime.date(1990, 4, 2)",
    ]
    assert "shoeSize is not declared" in report.warnings[0].reason


def test_bad_rows_are_reported_by_line_and_the_rest_are_stored(memory, write):
    rows = [
        "Noor,livesIn,Porto,,,,",
        "Ivo,livesIn,Linz,someday,,,",
        ",livesIn,Graz,,,,",
        "",
        "Ada,livesIn,Oslo,2024,2020,,",
        "Ada,nope:likes,Tea,,,,",
        "Ada,likes,Tea,,,,top secret",
        "Ada,livesIn,Bergen,,,,",
    ]
    report = memory.load(write("a.csv", HEADER + "\n".join(rows)))
    assert [problem.line for problem in report.rejected] == [3, 4, 6, 7, 8]
    assert str(report.rejected[2]).startswith("a.csv, line 6: ")
    assert report.stored == 2
    assert homes(memory) == {("Noor", "Porto"), ("Ada", "Bergen")}


def test_two_undated_rivals_are_a_conflict_and_a_dispute(memory, write):
    text = "subject,relation,value\nNoor,livesIn,Porto\nIvo,livesIn,Linz\nNoor,livesIn,Graz\n"
    (conflict,) = memory.load(write("a.csv", text)).conflicts
    assert (conflict.line, {fact.value for fact in conflict.facts}) == (4, {"Porto", "Graz"})
    assert "functional" in conflict.axioms[0].text
    assert homes(memory) == {("Ivo", "Linz")}


def test_a_row_that_loses_to_an_earlier_claim_is_a_conflict(memory, write):
    memory.remember("Noor", "livesIn", "Porto")
    path = write("a.csv", "subject,relation,value\nNoor,livesIn,Graz\n")
    assert len(memory.load(path, source="agent").conflicts) == 1
    assert [fact.value for fact in memory.pending()] == ["Graz"]


def test_loading_again_stores_only_what_is_new(memory, write):
    first = "subject,relation,value\nNoor,livesIn,Porto\nNoor,likes,Tea\n"
    memory.load(write("a.csv", first))
    for text, counts, home in (
        (first, (0, 2), "Porto"),
        (first.replace("Porto", "Graz"), (1, 1), "Graz"),
        (first, (1, 1), "Porto"),
    ):
        report = memory.load(write("a.csv", text))
        assert ((report.stored, report.repeated), homes(memory)) == (counts, {("Noor", home)})


def test_loading_again_does_not_undo_a_retraction(memory, write):
    path = write("a.csv", "subject,relation,value\nNoor,livesIn,Porto\n")
    memory.load(path)
    memory.retract(memory.facts("Noor")[0])
    assert (memory.load(path).stored, homes(memory)) == (0, set())


def test_a_row_cannot_outrank_its_file_or_expose_itself(store, memory, write):
    path = write("a.csv", HEADER + "Noor,livesIn,Porto,,,user,public\nIvo,likes,Tea,,,web,\n")
    report = memory.load(path, source="agent", sensitivity="sensitive")
    (claim,) = memory.facts("Noor")[0].claims
    assert (claim.source, claim.sensitivity) == ("agent", "sensitive")
    assert "rows from 'user' were stored as from 'agent'" in report.warnings[0].reason
    assert [fact.value for fact in memory.pending()] == ["Tea"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"who,what\nNoor,Tea\n", "subject"),
        ("a.csv", HEADER.encode() + b"Noor,livesIn,Graz,01/02/2024,,,\n", "day_first"),
        ("a.csv", b"PK\x03\x04", "workbook"),
        ("a.json", b'[{"subject": "Noor", "relation": "likes", "value": "Tea"},', "never closed"),
        ("a.dat", b"Noor likes Tea", "format="),
    ],
)
def test_an_unreadable_file_changes_nothing(memory, tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(doxa.LoadError, match=cause):
        memory.load(path)
    assert memory.facts() == []


@pytest.mark.sqlite_only
def test_missing_files_wrong_formats_and_the_live_store_are_refused(memory, tmp_path, write):
    memory.remember("Noor", "likes", "Tea")
    with pytest.raises(doxa.LoadError, match="does not exist"):
        memory.load(tmp_path / "none.csv")
    with pytest.raises(doxa.InputError, match="format must be one of"):
        memory.load(write("a.csv", HEADER), format="xls")
    with pytest.raises(doxa.LoadError, match="live store"):
        memory.load(next(p for p in (tmp_path / "store").rglob("*") if p.is_file()), format="csv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "subject,relation,value\nNoor,likes,Tea\n"),
        ("a.ttl", "ex:noor rel:likes ex:tea ."),
        ("a.jsonld", '{"@id": "urn:x:noor",   "urn:doxa:rel#likes": "tea"}'),
    ],
)
def test_progress_reaches_the_end_and_an_interruption_stores_nothing(memory, write, name, text):
    path, told = write(name, text), []

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        memory.load(path, progress=interrupt)
    assert memory.facts() == []
    memory.load(path, progress=lambda *counts: told.append(counts))
    assert told[-1] == (path.stat().st_size,) * 2


def test_a_bar_is_drawn_only_on_standard_error(memory, write, capsys):
    path = write("[bold].csv", "subject,relation,value\nNoor,likes,Tea\n")
    assert memory.load(path, progress=True).stored == 1
    assert capsys.readouterr().out == ""


def test_a_value_that_must_be_a_date_is_read_in_the_usual_spellings(memory, write):
    rows = ["Ana,birthDate,14 June 1990", "Bo,birthDate,03/04/1991", "Cy,likes,14 June 1990"]
    path = write("people.csv", "\n".join(["subject,relation,value", *rows]))

    (doubt,) = memory.load(path).rejected
    memory.load(path, day_first=True)

    assert (doubt.line, "day or the month first" in doubt.reason) == (3, True)
    assert {fact.subject: str(fact.value) for fact in memory.facts() if not fact.entailed} == {
        "Ana": "1990-06-14",
        "Bo": "1991-04-03",
        "Cy": "14 June 1990",
    }


def test_a_cell_that_means_no_value_supersedes_nothing(memory, write):
    markers = (
        r"N/A n/a NULL null NaN None \N - (blank) <NA> #N/A #REF! #DIV/0! #NAME? #WERT! Err:502"
    )
    rows = [f"Noor,livesIn,{each},2024" for each in markers.split()] + ["#REF!,livesIn,Linz,"]
    memory.remember("Noor", "livesIn", "Porto", since="2021")
    report = memory.load(write("a.csv", HEADER + "\n".join(rows)))
    assert ["means no value" in each.reason for each in report.rejected] == [True] * len(rows)
    assert homes(memory) == {("Noor", "Porto")}


def test_real_values_that_look_like_none_are_stored(memory, write):
    values = "NA", "Null", "Nan", "Nil", "0", "-1", "A-", "#1", "#FFF", "C#", "None of these"
    report = memory.load(write("a.csv", HEADER + "".join(f"Null,likes,{v}\n" for v in values)))
    assert (report.stored, report.rejected) == (len(values), [])
