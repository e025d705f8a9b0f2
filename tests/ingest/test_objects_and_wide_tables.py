"""`load` takes streams, graphs, data frames, workbooks, packed files and wide tables."""

import gzip
import io
from datetime import date

import openpyxl
import pandas
import pytest
import rdflib

import doxa

LONG = "subject,relation,value\nNoor,livesIn,Porto\n"
WIDE = {("Noor", "worksAt", "Acme"), ("Noor", "livesIn", "Porto"), ("Ivo", "livesIn", "Graz")}


def stated(memory):
    return {(f.subject, f.relation, f.value) for f in memory.facts() if not f.entailed}


def saved(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    return path


@pytest.mark.parametrize(
    "text",
    [
        "name,works at,lives_in\nNoor,Acme,Porto\nIvo,,Graz\n",
        "Staff list\n\nemployee;worksAt;livesIn\nNoor;Acme;Porto\nIvo;N/A;Graz\n",
        "worksAt,livesIn,name\nAcme,Porto,Noor\n,Graz,Ivo\n",
        ",name,worksAt,livesIn\n0,Noor,Acme,Porto\n1,Ivo,,Graz\n",
        "who\tworksAt\tlivesIn\nNoor\tAcme\tPorto\nwho\tworksAt\tlivesIn\nIvo\t\tGraz\n",
    ],
)
def test_a_wide_table(memory, tmp_path, text):
    assert memory.load(saved(tmp_path, "t.csv", text)).rejected == []
    assert stated(memory) == WIDE


def test_a_wide_tables_times_types_and_namesakes(memory, tmp_path):
    text = "id,name,type,livesIn,since\n1,Noor,Person,Porto,2021\n2,Noor,Person,Graz,2022\n"

    report = memory.load(saved(tmp_path, "t.csv", text))

    assert str(memory.facts("Noor", "livesIn")[0]) == "Noor lives in Porto since 2021"
    assert ("Noor", "rdf:type", "Person") in stated(memory)
    assert [(each.line, "two ids" in each.reason) for each in report.rejected] == [(3, True)]


@pytest.mark.parametrize(
    "text", ["Noor,worksAt,Acme\nIvo,livesIn,Graz\n", "Noor,rank,1\nIvo,rank,2\n", "a,b\nc,d\n"]
)
def test_data_is_not_taken_for_a_wide_header(memory, tmp_path, text):
    with pytest.raises(doxa.LoadError, match="no header"):
        memory.load(saved(tmp_path, "t.csv", text))


def test_grouped_digits_and_serial_dates(memory, tmp_path):
    memory.define("headcount", range=int)
    memory.define("price", range=float)
    text = 'name,headcount,price,birthDate\nAcme,"1,250","1.250,50",\nIvo,,"1,250",43970\n'

    report = memory.load(saved(tmp_path, "t.csv", text))

    assert stated(memory) == {("Acme", "headcount", 1250), ("Acme", "price", 1250.5)}
    assert "thousands or decimals" in report.rejected[0].reason
    assert "2020-05-19" in report.rejected[1].reason


def test_a_workbook_keeps_its_types_and_names_the_sheet_at_fault(memory, tmp_path):
    memory.define("postcode", range=str)
    path = workbook(
        tmp_path,
        People=[
            ["Our people"],
            [],
            ["name", "birthDate", "height", "postcode"],
            ["Noor", date(1990, 6, 14), 1.7, 1010],
        ],
        Notes=[["Ask Ivo first"]],
        Homes=[["subject", "relation", "value", "since"], ["Ivo", "livesIn", "Graz", "soon"]],
    )

    report = memory.load(path)

    assert stated(memory) == {
        ("Noor", "birthDate", date(1990, 6, 14)),
        ("Noor", "height", 1.7),
        ("Noor", "postcode", "1010"),
    }
    assert str(report.rejected[0]).startswith("book.xlsx, line 2: sheet 'Homes': since")
    assert any("ignored sheet 'Notes'" in each.reason for each in report.warnings)


def test_a_data_frame_with_gaps_and_an_index(memory):
    frame = pandas.DataFrame(
        {
            "age": [34, None],
            "birthDate": pandas.to_datetime(["1990-06-14", None]),
            "likes": [["jazz", "tea"], []],
            "livesIn": pandas.array([None, "Graz"], dtype="string"),
        },
        index=["Noor", "Ivo"],
    )

    assert memory.load(frame).rejected == []
    assert stated(memory) == {
        ("Noor", "age", 34),
        ("Noor", "birthDate", date(1990, 6, 14)),
        ("Noor", "likes", "jazz"),
        ("Noor", "likes", "tea"),
        ("Ivo", "livesIn", "Graz"),
    }
    assert memory.load(frame).stored == 0


def test_a_named_frame_can_be_replaced(memory):
    frame = pandas.DataFrame({"name": ["Noor", "Ivo"], "likes": ["jazz", "tea"]})
    memory.load(frame, name="tastes")

    with pytest.raises(doxa.InputError, match="name="):
        memory.load(frame[:1], replace=True)
    assert memory.load(frame[:1], name="tastes", replace=True).retracted == 1
    assert stated(memory) == {("Noor", "likes", "jazz")}


def test_streams_and_packed_files(store, tmp_path):
    plain = saved(tmp_path, "t.csv", LONG)
    packed = saved(tmp_path, "t.csv.gz", gzip.compress(LONG.encode("utf-16")))
    with plain.open() as text, packed.open("rb") as raw, gzip.open(packed) as unpacking:
        for number, (given, options) in enumerate(
            [
                *((each, {}) for each in (packed, text, raw, unpacking)),
                (io.StringIO(LONG), {"format": "csv"}),
                (io.BytesIO(LONG.encode()), {"name": "t.csv"}),
            ]
        ):
            (memory := store.memory(f"t{number}")).load(given, **options)
            assert stated(memory) == {("Noor", "livesIn", "Porto")}


def test_a_dataset_keeps_its_prefixes_axioms_and_graphs(memory):
    graph = rdflib.Graph().parse(
        data="@prefix ex: <http://e.org/> . ex:a ex:in ex:b . ex:b ex:in ex:c ."
        "ex:in a <http://www.w3.org/2002/07/owl#TransitiveProperty> ."
    )
    dataset = rdflib.Dataset()

    memory.load(graph)

    assert memory.check("ex:a", "ex:in", "ex:c").reason == "entailed"
    dataset.graph(rdflib.URIRef("urn:x:g")).parse(data='<urn:x:a> <urn:x:p> "}" .', format="nt")
    memory.load(dataset)
    assert memory.query('ASK { GRAPH <urn:x:g> { <urn:x:a> <urn:x:p> "}" } }').askAnswer


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv.gz", gzip.compress(LONG.encode())[:-6], "cannot be unpacked"),
        ("t.xlsx", b"not a zip", "not a readable .xlsx"),
        ("t.ods", b"PK", "Save it as .xlsx"),
    ],
    ids=["cut", "false", "other"],
)
def test_a_damaged_file_is_named_with_the_cause(memory, tmp_path, name, content, cause):
    with pytest.raises(doxa.LoadError, match=f"{name}.*{cause}"):
        memory.load(saved(tmp_path, name, content))


def test_an_empty_frame_is_a_load_error(memory):
    with pytest.raises(doxa.LoadError, match="empty"):
        memory.load(pandas.DataFrame())
