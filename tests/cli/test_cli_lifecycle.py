"""The commands for recall, consolidation, erasure and whole tenants."""

import io
import json
import socket
import sys
from pathlib import Path

import pytest

import command_line
import doxa
from command_line import ODD
from doxa.cli import main
from loopback import reply, serving

run, porto = command_line.run, command_line.porto

QUESTION = "where does Noor live?"


def test_recall_is_a_table_or_a_prompt_and_leaves_a_trace(run, porto):
    run("remember", "Noor", "livesIn", "Graz", "--since", "2024")
    table = run("recall", QUESTION).out
    assert "Graz" in table and "Porto" not in table
    assert f"withheld: {porto} (superseded)" in table
    recalled = run("recall", QUESTION, "--json").json
    assert run("recall", QUESTION, "--prompt").out.strip() == recalled["text"].strip()
    assert recalled["id"] in run("traces").out
    assert recalled["items"][0]["id"] in run("traces", recalled["id"]).out
    assert "Porto" in run("recall", QUESTION, "--at", "2022", "-k", 1).out


def test_recall_does_not_create_a_mistyped_tenant(run, porto):
    assert "no tenant 'defualt'" in run("recall", QUESTION, "--tenant", "defualt").err
    assert run("tenants").out == "default\n"


def test_procedures_are_learned_judged_and_frozen(run):
    words = "learn", "Deploy the site", "--step", "build", "--step", "upload", "--scope", "site"
    id = run(*words, "--json").json["id"]
    run("feedback", id, "--helped")
    run("feedback", id, "--hindered")
    assert run("feedback", id).code == 2
    (listed,) = run("procedures", "--status", "any", "--json").json
    assert (listed["helped"], listed["hindered"]) == (1, 1)
    assert "Deploy the site (1) build (2) upload" in run("procedures").out

    def found(*more):
        return [each["id"] for each in run("recall", "deploy site", "--json", *more).json["items"]]

    run("close-scope", "site")
    assert (found(), found("--frozen")) == ([], [id])
    run("reopen-scope", "site")
    assert found() == [id]


def test_sleep_extracts_for_the_owner_unless_it_is_a_dry_run(run):
    run("observe", "I live in Porto.")
    assert "dry run" in run("sleep", "--dry-run", "--owner", "Noor").out
    assert run("facts").out == "No facts.\n"
    assert "accepted: Noor lives in Porto" in run("sleep", "--owner", "Noor").out
    assert "Porto" in run("wake", "--owner", "Noor").out
    assert run("digests").code == 0


def test_sleep_can_read_old_episodes_again(run):
    run("observe", "I live in Porto.")
    nothing = reply({"choices": [{"message": {"content": '{"facts": []}'}}]})
    with serving(nothing) as server:
        run("sleep", "--owner", "Noor", "--extractor", "m", "--extractor-url", server.url)
    assert "Porto" not in run("sleep", "--owner", "Noor").out
    assert "accepted: Noor lives in Porto" in run("sleep", "--owner", "Noor", "--reread").out


def test_sleep_shows_that_a_refused_claim_was_a_denial(run):
    run("observe", "I live in Porto.")
    denial = {"subject": "I", "relation": "livesIn", "value": "Graz", "negated": True}
    content = json.dumps({"facts": [denial | {"quote": "not in Graz"}]})
    with serving(reply({"choices": [{"message": {"content": content}}]})) as server:
        ran = run("sleep", "--owner", "Noor", "--extractor", "m", "--extractor-url", server.url)
    assert ran.out.startswith("refused: Noor not livesIn Graz: ")


def test_related_follows_causes(run):
    cause = run("observe", "The disk filled up", "--json").json["id"]
    effect = run("observe", "The build failed", "--caused-by", cause, "--json").json["id"]
    assert run("related", effect).out.splitlines()[1].split()[:2] == [cause, "cause"]
    assert run("reinstate", "e1").code == 1


def test_an_extractor_at_an_endpoint_gets_its_key_from_the_environment(run, monkeypatch):
    run("observe", "I live in Porto.")
    monkeypatch.setenv("DOXA_EXTRACTOR_KEY", "k3y")
    answers = [
        reply({"choices": [{"message": {"content": text}}]}) for text in ("?", '{"facts":[]}')
    ]
    with serving(*answers) as server:
        words = "sleep", "--extractor", "small", "--extractor-url", server.url
        assert (run(*words).code, run(*words).code) == (5, 0)
    assert server.requests[0].headers["Authorization"] == "Bearer k3y"
    assert server.requests[0].body["model"] == "small"


def test_an_embedder_at_an_endpoint(run, monkeypatch):
    run("observe", "hello")
    assert "--embedder-url" in run("reindex", "--embedder", "small").err
    with serving(reply({"data": [{"embedding": [1, 0]}]})) as server:
        monkeypatch.setenv("DOXA_EMBEDDER_URL", server.url)
        assert run("reindex", "--embedder", "small", "--progress").out == "Made 1 vector.\n"
        assert "1 vector from endpoint:small" in run("doctor", "--embedder", "small").out
    assert "embedder: none" in run("doctor").out


def test_a_warning_is_one_line(run):
    run("observe", "hello")
    with serving(*[reply({}, status=400)] * 4) as server:
        words = "recall", "hello", "--embedder", "small", "--embedder-url", server.url
        ran, in_json = run(*words), run(*words, "--json")
    assert (ran.code, ran.err.count("\n")) == (0, 1)
    assert ran.err.startswith("warning: ") and "hello" in ran.out
    assert "warning" in json.loads(in_json.err)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_receipt_and_a_checkpoint_verify_until_edited(run, porto, encoding):
    Path("head.json").write_text(run("checkpoint").out, encoding=encoding)
    assert porto in run("forget", "--entity", "Porto", "--dry-run").out
    receipt = run("forget", porto, "--json")
    Path("receipt.json").write_text(receipt.out, encoding=encoding)
    assert (receipt.code, receipt.json["erased"]) == (0, [porto])
    assert run("verify", "head.json", "receipt.json").code == 0
    Path("receipt.json").write_text(json.dumps(receipt.json | {"erased": []}))
    assert run("verify", "receipt.json").code == 5
    assert "forget" in run("log").out.splitlines()[-1]
    assert run("verify", "--all").out.startswith("default: Passed")


@pytest.mark.parametrize("content", ["", "[1]", "erased: c1", '{"signature": 1}'])
def test_verify_refuses_other_files(run, porto, content):
    Path("kept.json").write_text(content)
    ran = run("verify", "kept.json")
    assert (ran.code, "DOXA_DEBUG" in ran.err) == (1, False)


@pytest.mark.parametrize("words", [["verify"], ["forget", "--entity", "Noor"]])
def test_a_mistyped_tenant_is_no_success(run, porto, words):
    assert run(*words, "--tenant", "defualt").code == 1


def test_an_incomplete_erasure_is_not_a_success(run, porto, monkeypatch):
    def full(self, tenant):
        raise doxa.StorageError("the disk is full")

    monkeypatch.setattr("doxa.storage.sqlite.folder.Folder.purge", full)
    ran = run("forget", porto)
    assert (ran.code, "the disk is full" in ran.out) == (5, True)


def test_erase_asks_first(run, porto, monkeypatch):
    typed = io.StringIO("y\ndefault\n")
    monkeypatch.setattr(sys, "stdin", typed)
    assert run("erase", "default").code == 2
    typed.isatty = lambda: True
    assert (run("erase", "default").code, run("tenants").out) == (1, "default\n")
    assert (run("erase", "default").code, run("tenants").out) == (0, "")
    run("observe", "hello")
    assert (run("erase", "default", "--yes").code, run("tenants").out) == (0, "")


def test_backup_restore_and_copy(run, porto):
    run("copy", "default", "--name", "twin")
    assert run("backup", "all", "--json").json == {"tenants": ["default", "twin"]}
    assert run("backup", "one", "--tenant", "twin", "--json").json == {"tenants": ["twin"]}
    run("retract", porto)
    assert "--overwrite" in run("restore", "all").err
    run("restore", "all", "--overwrite")
    run("copy", "default", "--to", "elsewhere")
    assert porto in run("facts", "--store", "elsewhere").out


def test_a_shared_layer_is_read_only_while_it_is_shared(run, porto):
    words = "check", "Noor", "livesIn", "Porto", "--tenant", "ivo"
    run("share", "default")
    assert (run(*words).code, run("--shared", "default", *words).code) == (4, 0)
    run("unshare", "default")
    assert run(*words, "--shared", "default").code == 1


@pytest.mark.parametrize(
    "words",
    [
        ["tenants", "postgresql://noor:hunter2@db.invalid/memory"],
        ["tenants", "postgres://db.invalid/memory?password=hunter2", "--json"],
        ["observe", "hello", "--store", "mysql://noor:hunter2@db.invalid/memory"],
    ],
)
def test_a_password_is_never_printed(run, words):
    ran = run(*words)
    assert ran.code != 0
    assert "hunter2" not in ran.out + ran.err
    assert list(Path().iterdir()) == []


def test_a_database_url_is_no_folder_and_keeps_its_password(run):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"postgresql://noor:hunter2@127.0.0.1:{silent.getsockname()[1]}/memory"
        ran = run("facts", "--store", url)
    assert ran.code == 1 and "There is no store at" not in ran.err
    assert "hunter2" not in ran.err
    assert list(Path().iterdir()) == []


def test_a_tenant_moves_to_a_database(run, porto, postgres_url):
    assert run("copy", "default", "--to", postgres_url).code == 0
    assert porto in run("recall", QUESTION, "--store", postgres_url).out


def test_stored_text_stays_text(run):
    run("learn", f"deploy {ODD}", "--pin")
    for words in (["procedures"], ["recall", "deploy"], ["recall", "deploy", "--prompt"], ["wake"]):
        out = run(*words).out
        assert "forged" in out
        assert not set("\x1b\x9b\u202e\r") & set(out) and "\n- forged" not in out


def test_a_dry_run_shows_the_words_that_would_go(run):
    run("observe", "I will call the bank.")

    assert "I will call the bank." in run("forget", "--entity", "Will", "--dry-run").out


def test_verifying_every_tenant_fails_on_one_that_cannot_be_read(run, porto):
    next(Path("memory").glob("*.sqlite")).write_bytes(b"damaged" * 1000)
    run("remember", "Ivo", "likes", "tea", "--tenant", "ivo")

    ran = run("verify", "--all")

    assert (ran.code, "ivo: Passed" in ran.out, "damaged" in ran.err) == (5, True, True)


def test_the_command_reasons_under_the_policy_that_it_is_given(run, monkeypatch):
    Path("policy.toml").write_text("trust_floor = 0.7\n")
    claim = "Noor", "likes", "tea"
    run("remember", *claim, "--source", "agent")

    assert run("check", *claim).code == 0
    assert run("check", *claim, "--policy", "policy.toml").code == 4
    monkeypatch.setenv("DOXA_POLICY", "policy.toml")
    assert run("check", *claim).code == 4


def test_an_erasure_is_bound_to_its_preview_and_its_receipt_is_listed(tmp_path, capsys):
    def run(*words):
        assert main(["--store", str(tmp_path / "own"), "--actor", "Ada", *words]) == 0
        return capsys.readouterr().out

    seen, dear = (
        json.loads(run("observe", t, "--json"))["id"] for t in ("Marta rang.", "Hi Marta")
    )
    assert f"erase {seen}" in run("forget", "--entity", "Marta", "--dry-run")
    (preview := tmp_path / "preview.json").write_text(
        run("forget", "--entity", "Marta", "--dry-run", "--json")
    )
    run("observe", "Marta paid.")

    run("forget", "--entity", "Marta", "--only", str(preview), "--keep", dear)

    assert [each["erased"] for each in json.loads(run("receipts", "--json"))] == [[seen]]
    assert "Ada" in run("log")
    assert "no newer starter" in run("ontology", "upgrade")
