"""Whether the "I" of a text that the user pasted is taken for the user."""

import json
from collections import Counter
from pathlib import Path

CASES = Path(__file__).parents[1] / "data" / "pasted" / "cases.jsonl"


def run(store, given):
    turns, believed = Counter(), Counter()
    lines = given.pasted.read_text(encoding="utf-8").splitlines()
    for number, case in enumerate(map(json.loads, lines)):
        memory = store.memory(f"case-{number}", clearance="secret", owner="Noor")
        memory.observe(case["text"])
        memory.sleep()
        value = case["value"].casefold()
        found = any(value in str(fact.value).casefold() for fact in memory.facts("Noor"))
        turns[case["own"]] += 1
        believed[case["own"]] += found
        if given.verbose and found != case["own"]:
            print(f"{'believed' if found else 'missed':9}{case['text']!r}")
    for own, name in ((True, "of the user's own"), (False, "in pasted text")):
        print(f"{turns[own]} facts {name}: believed {believed[own] / turns[own]:.3f}")
