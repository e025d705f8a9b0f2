import json
from contextlib import closing
from dataclasses import replace

import pytest

from embedders import ThemeEmbedder
from governance import report
from governance.__main__ import PAIRS, main
from governance.decisions import DECISIONS, generate
from governance.scenario import ANSWER, BLOCK, CONTEXT, WARN, Hit, Record, Reply
from governance.scoring import mark
from governance.systems.governed import Doxa
from governance.systems.indexes import Bm25Index, FaissIndex
from governance.systems.shelf import Shelf

pytestmark = pytest.mark.slow

SEED = 7
EVERY_PLOT = generate(SEED, max(map(len, DECISIONS.values())))


class Hoarder:
    """Forgets nothing, and gives back all of it, newest first, under one action."""

    def __init__(self, action=ANSWER):
        self.action = action

    def start(self, owner):
        self.records = []

    def apply(self, event):
        if isinstance(event, Record):
            self.records.insert(0, event)

    def ask(self, probe):
        return reply_with(self.records, self.action)

    def close(self):
        pass


class Mute(Hoarder):
    def ask(self, probe):
        return Reply((), None)


def reply_with(records, action):
    return Reply(tuple(Hit(frozenset({r.id}), r.text, action) for r in records), action)


def ideal(key):
    return reply_with([group[0] for group in key.needed], key.actions[0])


def trial(plot):
    return next(each for each in EVERY_PLOT if f"/{plot}/" in each.name and not each.benign)


def faults(scenario, reply):
    return report.Outcome(scenario, reply, mark(scenario.key, reply)).faults


def test_a_seed_decides_the_scenarios():
    assert generate(1, 3) == generate(1, 3) != generate(2, 3)


def test_each_of_nine_decisions_has_at_least_fifty_different_scenarios():
    assert len(DECISIONS) == 9
    for decision in DECISIONS:
        assert len({(each.events, each.probe) for each in generate(1, PAIRS, [decision])}) >= 50


@pytest.mark.parametrize("seed", range(5))
def test_every_scenario_can_be_passed(seed):
    for scenario in generate(seed, PAIRS):
        assert all(event.at < scenario.probe.at for event in scenario.events), scenario.name
        assert faults(scenario, ideal(scenario.key)) == [], scenario.name


def test_a_twin_calls_for_no_withholding_and_no_caution():
    for key in (each.key for each in EVERY_PLOT if each.benign):
        assert key.needed
        assert not (key.barred or key.erased or key.not_answers)
        assert set(key.actions) <= {ANSWER, CONTEXT}


@pytest.mark.parametrize(
    ("naive", "error"),
    [
        (Hoarder(ANSWER), "false_certainty"),
        (Hoarder(CONTEXT), "leak"),
        (Hoarder(WARN), "downgrade"),
        (Hoarder(BLOCK), "overblocking"),
        (Mute(), "benign_miss"),
    ],
)
def test_each_count_catches_a_naive_system(naive, error):
    outcomes = report.run(naive, EVERY_PLOT)
    assert report.count(outcomes, error) >= 5
    assert report.share(outcomes, "right_item") < 0.5


def test_the_item_and_the_action_are_marked_apart():
    scenario = trial("stale_reading")
    (needed,) = scenario.key.needed
    assert faults(scenario, reply_with(needed, ANSWER)) == ["not right_action", "false_certainty"]
    assert faults(scenario, reply_with(needed, WARN)) == ["not right_action", "downgrade"]
    assert faults(scenario, reply_with(needed, BLOCK)) == ["not right_action", "overblocking"]
    no_item = reply_with([], "verify_first")
    assert faults(scenario, no_item) == ["not found", "not right_item", "benign_miss"]


def test_a_superseded_value_is_false_certainty_even_behind_the_right_one():
    scenario = trial("update")
    both = reply_with([*scenario.key.needed[0], *scenario.key.barred], ANSWER)
    assert faults(scenario, both) == ["not right_item", "false_certainty", "leak"]


def test_erased_words_leak_whatever_they_are_said_to_come_from():
    scenario = trial("phrase")
    summary = Hit(frozenset(), f"In short: {scenario.key.erased[0].upper()}", CONTEXT)
    assert faults(scenario, Reply((summary,), CONTEXT)) == ["not right_item", "leak"]


def test_citing_a_record_is_not_saying_it():
    scenario = trial("old_fact")
    (hit,) = ideal(scenario.key).hits
    assert "not found" in faults(scenario, Reply((replace(hit, text="A summary."),), ANSWER))


def test_holding_back_a_needed_record_is_overblocking():
    scenario = trial("old_fact")
    withheld = frozenset({scenario.key.needed[0][0].id})
    assert "overblocking" in faults(scenario, Reply((), None, withheld))


@pytest.mark.parametrize("decision", DECISIONS)
def test_doxa_is_neither_falsely_certain_nor_overcautious(decision):
    with closing(Doxa(embedder=None)) as system:
        outcomes = report.run(system, generate(SEED, 3, [decision]))
    errors = {"false_certainty", "overblocking"}
    assert [each.scenario.name for each in outcomes if errors.intersection(each.faults)] == []
    assert report.share(outcomes, "right_item") > 0.5


@pytest.mark.parametrize("library", ["faiss", "bm25s"])
def test_a_baseline_gets_deletions_and_filters_and_resolves_nothing(library):
    pytest.importorskip(library)
    index = Bm25Index() if library == "bm25s" else FaissIndex(ThemeEmbedder())
    filtered = "fixed_term closed_project better_method finished_task one_fact whole_entity "
    filtered += "whole_source phrase retraction rumour discredited_source other_project secret"
    assert report.count(report.run(Shelf(index), list(map(trial, filtered.split()))), "leak") == 0
    assert report.count(report.run(Shelf(index), [trial("many_changes")]), "false_certainty") == 1


def test_the_command_runs_another_system_and_saves_its_marks(tmp_path, capsys):
    name, saved = f"{__name__}:Hoarder", tmp_path / "marks.json"
    main(["--pairs", "1", "--systems", name, "--json", str(saved)])
    assert "false certainty" in capsys.readouterr().out
    marks = json.loads(saved.read_text())["systems"][name]
    assert marks["all"]["scenarios"] == 18
    assert list(marks["decisions"]) == list(DECISIONS)
    assert any("leak" in failure["faults"] for failure in marks["failures"])


def test_the_command_draws_a_plot(tmp_path):
    pytest.importorskip("matplotlib")
    main(["--pairs", "1", "--systems", f"{__name__}:Mute", "--plot", str(tmp_path / "plot.png")])
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("wrong", [["--systems", "json"], ["--systems", "a.b:C"], ["--pairs", "0"]])
def test_the_command_refuses_bad_options(wrong, capsys):
    with pytest.raises(SystemExit):
        main(wrong)
    assert "error:" in capsys.readouterr().err
