"""Markdown notes: front matter, statements, steps and links."""

import pytest

from doxa.ingest.notes.vault import read_notes
from doxa.model.errors import LoadError

RUNBOOK = """\
---
Type: Procedure
trigger: disk full
result: success
date: 18 May 2024
tags: "#ops #on-call"
aliases: [Full disk, no]
caused_by: [[Log growth]], [[Backups]]
---
# Freeing space

Dr. Okafor wrote this for v1.2, e.g. for staging. Logs fill
the disk. They are kept for a year. Never run `rm -rf /. Really` here.

## Steps

1. Stop the service.
2. Rotate the logs:
   ```sh
   rotate. [[Not a link]]

   sync
   ```

Take a breath.

3. Start it.

## Hosts

Avoid these:
- db1

| Host | Size |
|---|---|
| web | 20 GB |
"""


@pytest.fixture
def note(tmp_path):
    def note(text, name="Outage.md", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        (read,) = read_notes(tmp_path / name, **options)
        return read

    return note


def texts(note):
    return [statement.text for statement in note.statements]


def test_front_matter(note):
    read = note(RUNBOOK)
    assert read[:8] == (
        *("Outage", "Freeing space", "Outage.md", "procedure", ("disk full",), "success"),
        *("2024-05-18", ("ops", "on-call")),
    )
    assert read.aliases == ("Full disk", "no")
    assert read.links == (("Log growth", 0.8, "caused_by"), ("Backups", 0.8, "caused_by"))
    first = read.statements[0]
    assert (first.line, first.at, first.thread) == (12, "2024-05-18", "Outage")
    assert first.cues == ("disk full", "ops", "on-call")


def test_statements_stand_alone(note):
    assert texts(note(RUNBOOK)) == [
        "Freeing space: Dr. Okafor wrote this for v1.2, e.g. for staging.",
        "Freeing space: Logs fill the disk. They are kept for a year.",
        "Freeing space: Never run `rm -rf /. Really` here.",
        "Steps: Stop the service.",
        "Steps: Rotate the logs:",
        "Steps:\n```sh\nrotate. [[Not a link]]\n\nsync\n```",
        "Steps: Take a breath.",
        "Steps: Start it.",
        "Hosts: Avoid these: db1",
        "Hosts: Host: web; Size: 20 GB",
    ]


def test_other_scripts_and_bare_notes(note):
    assert texts(note("東京に住む。猫が好き。")) == ["東京に住む。", "猫が好き。"]
    assert texts(note("---\n\nA rule above\n\n---\n")) == ["A rule above"]
    assert texts(note("# Only a title")) == ["Only a title"]
    assert texts(note("")) == []
    assert note("Rain.", "2024-03-01 walk.md").at == "2024-03-01"


def test_steps(note):
    first, second, third = note(RUNBOOK).steps
    assert (first, third) == ("Stop the service.", "Start it.")
    assert second.startswith("Rotate the logs:\n```sh\n")
    assert note("# Symptoms\n1. a\n2. b\n3. c\n# Steps\n1. d\n2. e").steps == ("d", "e")
    assert note("- a\n- b").steps == ()


def test_keys_survive_edits_and_moving(note):
    before = note("# Log\nFine. Fine.")
    after = note("# Log\nNew first. Fine. Fine. New last.", "moved.md")
    old, new = ({statement.key for statement in each.statements} for each in (before, after))
    assert (len(old), len(new)) == (2, 4)
    assert old < new
    assert after.key != before.key == note("# Log\nFine. Fine.", "copy.md").key
    assert note("# Other\nFine.").statements[0].key not in old


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("[[A|an alias]] [[ops/B.md#Part]] ![[C]]", dict.fromkeys("ABC", "related")),
        ("`[[A]]` ``[[B]]`` \\[[C]] ![[d.png]] [[#Part]] [[outage]]\n\n    [[E]]", {}),
        ("It was caused by a full [[A]] and the [[B]].", dict.fromkeys("AB", "caused_by")),
        ("Due to [[A]], and it led to [[B]].", {"A": "caused_by", "B": "causes"}),
        ("**Root cause:** [[A]]. See [[B]].", {"A": "caused_by", "B": "related"}),
        ("This was the root cause of [[A]].", {"A": "causes"}),
        ("It wasn't caused by [[A]] but was due to [[B]].", {"A": "related", "B": "caused_by"}),
        ("The root cause of it was [[A]].", {"A": "caused_by"}),
        ("[[A]] causes [[B]].", dict.fromkeys("AB", "related")),
        ("[[Outage]] resulted in [[A]].", {"A": "causes"}),
        ("It led to:\n- [[A]]\n- [[B]]\n\n[[C]]", {"A": "causes", "B": "causes", "C": "related"}),
        ("## Root cause\n- [[A]]", {"A": "caused_by"}),
        (
            "---\ncauses:\n  - A\n  - [[B]]\nup: '[[C]]'\n---",
            {"A": "causes", "B": "causes", "C": "related"},
        ),
    ],
)
def test_links(note, text, kinds):
    assert {link.target: link.kind for link in note(text).links} == kinds


def test_weight_grows_with_repeats_and_prominence(note):
    read = note("Intro.\n\n## On [[Head]]\nOf [[Once]], **[[Bold]]**, [[Twice]] and [[twice]].")
    weight = {link.target: link.weight for link in read.links}
    assert 0 < weight["Once"] < weight["Twice"] < 1
    assert weight["Once"] < weight["Bold"] < weight["Head"] < 1


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"---\n{BOMB}---", "alias"),
        ("---\na: " + "[" * 9000 + "\n---", "deep"),
        ("---\na: " + "x" * 70_000 + "\n---", "long"),
        ("---\ntitle: 'a' b\n---", "not YAML on line 2"),
        ('---\ntitle: "\\UFFFFFFFF"\n---', "not YAML"),
        ('---\ntitle: "\\ud800"\n---', "surrogate"),
        ("---\ntype: lesson\n\nText.", "never closed"),
        ("---\ndate: 01/02/2024\n---", "day or the month"),
        (">" * 5000 + " deep", "deep"),
        ("x" * 3_000_000, "split it"),
        ("\0", "NUL"),
    ],
    ids=lambda text: ascii(text[:16]),
)
def test_a_bad_note_fails_alone(note, tmp_path, text, reason):
    with pytest.raises(LoadError, match=reason):
        note(text, "bad.md")
    (tmp_path / "good.md").write_text("Fine.")
    bad, good = read_notes(tmp_path)
    assert bad.reason.startswith("bad.md: ")
    assert texts(good) == ["Fine."]


def test_yaml_tags_build_nothing(note):
    assert note("---\ntitle: !!python/object/apply:str.upper [plain]\n---").title == "plain"


def test_hidden_folders_and_symbolic_links_are_not_followed(tmp_path):
    vault, outside = tmp_path / "vault", tmp_path / "outside"
    for file in (vault / "a/b.MD", vault / ".trash/c.md", vault / "d.txt", outside / "e.md"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("Text.")
    (vault / "folder").symlink_to(outside)
    (vault / "file.md").symlink_to(outside / "e.md")
    warnings = []
    assert [note.path for note in read_notes(vault, warn=warnings.append)] == ["a/b.MD"]
    assert len(warnings) == 2


def test_nothing_to_read_is_an_error(tmp_path):
    with pytest.raises(LoadError, match="no Markdown notes"):
        next(read_notes(tmp_path))
    with pytest.raises(LoadError, match="cannot be opened"):
        next(read_notes(tmp_path / "missing.md"))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Shown. %% Hidden. %%", ["Shown."]),
        ("I like %%not%% tea <!-- or not -->.", ["I like tea."]),
        ("# Day %% x %%\n%%\n# Hidden\n\n1. [[Too]]\n%%\nShown.", ["Day: Shown."]),
        ("Shown.\n\n%% Never closed.\n\nHidden.", ["Shown."]),
        ("Type `%%a` or `%%b`, 100%% sure.", ["Type `%%a` or `%%b`, 100%% sure."]),
        ("```\n%%time\n```\n%% Hidden. %%", ["```\n%%time\n```"]),
    ],
)
def test_comments_are_left_out(note, text, kept):
    read = note(text)
    assert (texts(read), read.steps, read.links) == (kept, (), ())


def test_keys_are_those_that_stored_tenants_hold(note):
    read = note("---\nsource: https://example.org\n---\n# A %%b%%\nOne. %% Two. %%\n\nI %%do%% go.")
    assert [each.key[:8] for each in (read, *read.statements)] == [
        "38f09bfc",
        "85361972",
        "464a1562",
    ]
