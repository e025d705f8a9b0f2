"""Encodings that are detected, and those that the caller names."""

import pytest

import doxa
from doxa.ingest.encoding import open_text

TABLE = "subject,relation,value\nNoor,likes,Чай\n"
SAMPLES = {
    "a.csv": TABLE,
    "a.json": '{"subject": "Noor", "relation": "likes", "value": "Чай"}',
    "chat.json": '{"role": "user", "content": "Чай"}',
    "a.md": "Чай",
    "a.ttl": '<urn:a> <urn:p> "Чай" .',
    "a.rdf": '<?xml version="1.0" encoding="latin-1"?>'
    '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e:">'
    '<r:Description r:about="urn:a" e:p="Чай"/></r:RDF>',
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le"])
def test_every_format_is_read_in_the_encoding_given(memory, tmp_path, name, encoding):
    (path := tmp_path / name).write_bytes(SAMPLES[name].encode(encoding))
    memory.load(path, encoding=encoding)
    read = [fact.value for fact in memory.facts()] + [each.text for each in memory.episodes()]
    assert read == ["Чай"]


def test_plan_and_lint_take_an_encoding_and_the_next_load_does_not_keep_it(memory, tmp_path):
    (path := tmp_path / "a.ttl").write_bytes(SAMPLES["a.ttl"].encode("utf-16-le"))
    assert [fact.value for fact in memory.plan(path, encoding="utf-16-le").gained] == ["Чай"]
    assert doxa.lint(path, encoding="utf-16-le").errors == []
    with pytest.raises(doxa.LoadError, match=r"NUL.*--encoding"):
        memory.load(path)


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        *((name, "is not an encoding") for name in ("klingon", "hex", "", 8)),
        ("utf-8", "line 2: some bytes are not UTF-8"),
        ("utf-16", "cannot be read as utf-16"),
    ],
)
def test_a_wrong_encoding_is_named(memory, tmp_path, encoding, cause):
    (path := tmp_path / "a.csv").write_bytes(TABLE.encode("cp1251"))
    with pytest.raises(doxa.LoadError, match=cause):
        memory.load(path, encoding=encoding)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        pytest.param("a\n" * 100_000 + "é", "cp1252", id="late"),
        pytest.param("a" * 65_535 + "流" * 50_000, "utf-8", id="long"),
        ("“£5” ½ ± § µ", "cp1252"),
        ("\x1b[0m é€é", "utf-8"),
        ("é charset=cp1252", "utf-8"),
        *(("😊上\n", wide) for wide in ("utf-16", "utf-32", "utf-8-sig")),
    ],
)
def test_detection_does_not_depend_on_what_the_text_says(tmp_path, text, encoding):
    (path := tmp_path / "a").write_bytes(text.encode(encoding))
    with open_text(path) as stream:
        assert stream.read() == text


def test_utf8_after_windows_1252_is_refused(tmp_path):
    (path := tmp_path / "a").write_bytes("Zoë\n".encode("cp1252") + "José\n".encode())
    with pytest.raises(doxa.LoadError, match="line 2"):
        open_text(path)
