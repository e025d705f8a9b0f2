"""From chat to a veto: whether `check_text` stops the drafts that are wrong, and only those."""

import json
from collections import Counter
from pathlib import Path

CASES = Path(__file__).parents[1] / "data" / "drafts" / "cases.jsonl"


def run(store, given):
    drafts, vetoes = Counter(), Counter()
    lines = given.drafts.read_text(encoding="utf-8").splitlines()
    for number, case in enumerate(map(json.loads, lines)):
        memory = store.memory(f"case-{number}", owner=case["owner"])
        for month, turn in enumerate(case["turns"], 1):
            memory.observe(turn, at=f"2025-{month:02}-10T10:00Z")
        memory.sleep()
        if given.verbose:
            print("\n", *case["turns"], "\n", *memory.facts(case["owner"]), sep=" | ")
        for label in ("sound", "wrong"):
            for draft in case[label]:
                check = memory.check_text(draft)
                drafts[label] += 1
                vetoes[label] += check.veto
                if given.verbose and check.veto != (label == "wrong"):
                    read = [(e.relation, e.value, e.check.verdict.value) for e in check.findings]
                    print(f"{label}: {draft}", read)
    for label, total in drafts.items():
        print(f"{total} {label} drafts: vetoed {vetoes[label] / total:.3f} ({vetoes[label]})")
