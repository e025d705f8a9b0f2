import json
import tracemalloc

import pytest

from doxa.ingest.drafts import BadRow, FactRow
from doxa.ingest.encoding import open_text
from doxa.ingest.tables.facts import read_csv, read_json_lines
from doxa.model.errors import InputError, LoadError
from doxa.model.time import parse_time
from doxa.text.written_dates import iso_time

HEADER = "subject,relation,value,since,until\n"
BODY = "Noor,livesIn,Porto,1999-05-18,2006\nJosé,age,041,2021-03,\n"
CLEAN = HEADER + BODY
FACTS = [
    ("Noor", "livesIn", "Porto", "1999-05-18", "2006"),
    ("José", "age", "041", "2021-03", None),
]
OBJECTS = [
    dict(zip(("subject", "relation", "value", "since", "until"), fact, strict=True))
    for fact in FACTS
]
LINE = '{"subject": "a", "relation": "b", "value": "c"}\n'


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "facts"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def facts(rows):
    return [row[1:6] for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(codec) for codec in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n\n  \n,,,\n")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        CLEAN.rstrip(),
        CLEAN.replace("é", "e\u0301"),
        HEADER + BODY.replace("\n", ",\n"),
        "sep=^\n" + CLEAN.replace(",", "^"),
        'Our "facts\nSubject,people\n\n' + CLEAN,
        " Subject ,PREDICATE,Object,Valid From,valid_to\n" + BODY,
        CLEAN.replace("\nJosé", "\n\ufeff" + HEADER.upper() + "José"),
        CLEAN.replace(
            "José,age,041,2021-03,", "since,value,relation,subject\n2021-03,041,age,José"
        ),
        CLEAN.replace("Porto", ' "Porto" '),
        *(CLEAN.replace("03,", f"03,{blank}") for blank in ("NULL", "N/A", "-", "Present")),
        CLEAN.replace("03,", "03"),
        f"```csv\n{HEADER}---,---,---\n{BODY}```\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, content):
    assert facts(read_csv(write(content))) == FACTS


def test_every_column_is_read(write):
    path = write(
        "sensitivity,scope,source,negated,Said At,value,relation,subject\n"
        "Secret,NA,web,Yes,2024-01-15 10:30+01:00,N/A,code,NULL\n"
        ",NULL,,0,,1.50,code,b\n"
    )
    said_at = "2024-01-15T10:30:00+01:00"
    assert list(read_csv(path)) == [
        FactRow(2, "NULL", "code", "N/A", None, None, said_at, True, "web", "NA", "secret"),
        FactRow(3, "b", "code", "1.50"),
    ]


def test_long_and_multi_line_cells_keep_physical_line_numbers(write):
    long = "x" * 300_000
    path = write(f'Title\r\n{HEADER}a,b,"one,\r\n""two"""\r\n\r\na,b,{long}\na,b,6\'2"\n')
    assert [(row.line, row.value) for row in read_csv(path)] == [
        (3, 'one,\n"two"'),
        (6, long),
        (7, "6'2\""),
    ]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("a,b,c,,,,extra", "too many cells"),
        ("a,b,Acme, Inc.,,,", "too many cells"),
        (",b,c", "subject is empty"),
        ("a,b", "value is empty"),
        ("a,b,c,,soon", "since: 'soon' is not a date"),
        ("a,b,c,,,maybe", "negated must be"),
        ('a,b,"Big" Jim', "stray quote"),
    ],
)
def test_a_bad_row_spares_its_neighbours(write, row, reason):
    path = write(f"subject,relation,value,source,since,negated\n{row}\nx,y,z,,,\n")
    bad, good = read_csv(path)
    assert bad.line == 2
    assert reason in bad.reason
    assert good == FactRow(3, "x", "y", "z")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (BODY, "no header"),
        ("subject,relation\na,b\n", "value is missing"),
        ("subject,realtion,value\n", "did you mean 'relation'"),
        ("subject,relation,value,untill\n", "did you mean 'until'"),
        ("subject,relation,value,from,start\n", "since is given more than once"),
        (CLEAN + 'a,b,"open\nc,d,e\n', "line 4: an unbalanced quote"),
        (CLEAN + 'a,b,"open\nc,d,"e"\n', "line 4: an unbalanced quote"),
        (CLEAN + 'a,b,"cut sho', "line 4: an unbalanced quote"),
        (b"PK\x03\x04\x14\x00", "xlsx"),
        (CLEAN.encode("utf-16-le"), "line 1: a NUL byte"),
        (CLEAN.encode() + b"Zo\xeb,b,c\n", "line 4: some bytes are not UTF-8"),
        (CLEAN.encode("utf-16") + b"x", "line 4: some bytes are not UTF-16"),
        ((HEADER + "Наталья,b,c\n").encode("cp1251"), "line 2: the encoding is neither"),
    ],
)
def test_an_unreadable_table_fails_before_its_first_row(write, content, cause):
    with pytest.raises(LoadError, match=cause):
        next(read_csv(write(content)))


def test_a_missing_file_is_a_load_error(tmp_path):
    with pytest.raises(LoadError, match="cannot be opened"):
        next(read_csv(tmp_path / "absent.csv"))


def test_what_is_ignored_or_assumed_is_said_once(write):
    warnings = []
    table = "subject,relation,value,score\nJosé,b,c,1\n"
    rows = read_csv(write((table * 2).encode("cp1252")), warn=warnings.append)
    assert [row.subject for row in rows] == ["José", "José"]
    assert warnings == [
        "facts is not UTF-8 (line 2), so it was read as Windows-1252",
        "facts: ignored the column 'score'",
    ]


def test_open_text_drops_the_mark_and_evens_line_ends(write):
    with open_text(write("é\r\n流\r".encode("utf-16"))) as stream:
        assert stream.read() == "é\n流\n"


@pytest.mark.parametrize(
    ("other", "day_first", "since"),
    [
        ("18/05/2024", None, "2024-02-01"),
        ("05/18/2024", None, "2024-01-02"),
        ("", True, "2024-02-01"),
        ("", False, "2024-01-02"),
    ],
)
def test_the_order_of_dates_is_given_or_proved(write, other, day_first, since):
    path = write(f"{HEADER}a,b,c,01/02/2024\na,b,c,,{other}\n")
    assert next(read_csv(path, day_first=day_first)).since == since


@pytest.mark.parametrize("others", ["", "2024-05-18", "45/05/2024", "18/05/2024,05/18/2024"])
def test_the_order_of_dates_is_never_guessed(write, others):
    with pytest.raises(LoadError, match=r"line 2: since '01/02/2024'.*day_first=True.*--day-first"):
        next(read_csv(write(f"{HEADER}a,b,c,01/02/2024\na,b,c,{others}\n")))


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("1999", ["1999", " 1999.0 "]),
        ("1999-05", ["1999-05", "1999/5", "05/1999", "May 1999", "1999 May"]),
        ("1999-05-05", ["05/05/1999"]),
        ("1999-05-18", ["18 May 1999", "May 18, 1999", "18-MAY-1999", "Tue, 18th of May 1999"]),
        ("1999-05-18", ["1999/05/18", "18.05.1999", "5/18/1999", "19990518"]),
        ("1999-05-18", ["1999-05-18 00:00:00", "5/18/1999 12:00 AM"]),
        ("1999-09-01", ["Sept. 1, 1999"]),
        ("1999-05-18T00:00:00Z", ["1999-05-18T00:00Z"]),
        ("1999-05-18T05:30:00+05:30", ["1999-05-18 05:30+0530"]),
        ("1999-05-18T21:30:00Z", ["May 18, 1999 at 9:30 PM", "1999-05-18 21:30:00 UTC"]),
        ("1999-05-18T16:30:00.250000-05:00", ["1999-05-18T16:30:00.25-05:00"]),
    ],
)
def test_dates_keep_their_precision(expected, spellings):
    assert {iso_time(text, day_first=None) for text in spellings} == {expected}
    parse_time(expected, "since")


@pytest.mark.parametrize(
    ("text", "day_first", "cause"),
    [
        ("01.02.2024", None, "day or the month first"),
        ("05/18/1999", True, "with the day first"),
        ("18/05/99", True, "four-digit year"),
        ("May-99", None, "four-digit year"),
        ("36298", None, "serial number"),
        ("2023-02-29", None, "out of range"),
        ("2023-00", None, "month must be"),
        ("2023 09:30", None, "no day"),
        ("2023-02-01 09:30 CST", None, "is not a date"),
        ("0001-01-01T00:00+01:00", None, "out of range"),
    ],
)
def test_doubtful_dates_are_refused(text, day_first, cause):
    with pytest.raises(InputError, match=cause):
        iso_time(text, day_first=day_first)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("\n\n".join(map(json.dumps, OBJECTS)), [1, 3]),
        ("// facts\r" + ",\r".join(map(json.dumps, OBJECTS)), [2, 3]),
        ("\n".join(json.dumps(each, indent=2) for each in OBJECTS), [1, 8]),
        (json.dumps(OBJECTS), [1, 1]),
        (json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode("utf-16"), [2, 9]),
    ],
)
def test_json_reads_the_same_in_any_layout(write, content, lines):
    rows = list(read_json_lines(write(content)))
    assert facts(rows) == FACTS
    assert [row.line for row in rows] == lines


@pytest.mark.parametrize("value", [41, 1.5, False, 0, "41", pytest.param("x" * 10**6, id="long")])
def test_json_values_keep_their_type(write, value):
    fact = {"Subject": 7, "predicate": "b", "object": value, "from": 2021, "negated": True}
    [row] = read_json_lines(write(json.dumps(fact)))
    assert row == FactRow(1, "7", "b", value, since="2021", negated=True)
    assert type(row.value) is type(value)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"subject": "a", "relation":\n', "broken JSON"),
        ('{"subject": "a\n', "broken JSON"),
        ('{\n  "subject": oops,\n  "value": [\n    {}\n  ]\n}\n', "broken JSON"),
        pytest.param("[" * 100_000 + "\n", "nesting too deep", id="deep"),
        ('["a", "b", "c"]\n', "expected a JSON object"),
        ('{"subject": "a", "value": "c"}\n', "relation is missing"),
        (LINE.replace('"c"', '"c", "value": "d"'), "value is given more than once"),
        (LINE.replace('"c"', "[1]"), "value is a list"),
        (LINE.replace('"c"', "{}"), "value is an object"),
        (LINE.replace('"c"', "null"), "value is empty"),
        (LINE.replace('"c"', "NaN"), "value is not a finite number"),
        (LINE.replace('"a"', '"\\ud83d"'), "subject has half"),
    ],
)
def test_a_bad_json_record_spares_its_neighbours(write, text, reason):
    before, bad, after = read_json_lines(write(LINE + text + LINE))
    assert isinstance(bad, BadRow)
    assert bad.line == 2
    assert reason in bad.reason
    assert before == FactRow(1, "a", "b", "c")
    assert after == FactRow(2 + text.count("\n"), "a", "b", "c")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "empty"),
        (CLEAN, "No object in the file"),
        (f'{{"facts": [{LINE}]}}', "found 'facts'"),
        (f"[{LINE},", "never closed"),
        (f"[{LINE},{{oops}}]", "line 2: broken JSON"),
        (LINE + LINE.replace("}", ', "sinse": 2021}'), "line 2.*did you mean 'since'"),
    ],
)
def test_unreadable_json_fails_before_its_first_row(write, content, cause):
    with pytest.raises(LoadError, match=cause):
        next(read_json_lines(write(content)))


@pytest.mark.parametrize("read", [read_csv, read_json_lines])
def test_a_large_file_streams_and_reports_progress(write, read):
    count, value = 3000, "x" * 2000
    if read is read_csv:
        path = write(HEADER + f"a,b,{value}\n" * count)
    else:
        path = write(json.dumps([{"subject": "a", "relation": "b", "value": value}] * count))
    done = []
    tracemalloc.start()
    try:
        assert sum(row.value == value for row in read(path, progress=done.append)) == count
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 4
    assert done == sorted(done)
    assert done[0] < done[-1] == path.stat().st_size
