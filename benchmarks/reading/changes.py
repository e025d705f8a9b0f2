"""Whether a later turn unsettles a fact when it tells of a change, and only then.

A fact is a plain answer if `recall` gives it, or the turn that stated it, with the action `answer`.
A case counts only if its fact was one before the later turn.
"""

import json
from collections import Counter
from pathlib import Path

CASES = Path(__file__).parents[1] / "data" / "changes" / "cases.jsonl"


def is_plain_answer(memory, case, first):
    def is_it(item):
        value = str(getattr(item.record, "value", "")).casefold()
        cited = item.type == "fact" and first.id in item.record.evidence
        return item.id == first.id or (cited and case["value"].casefold() in value)

    items = memory.recall(case["question"]).items
    return any(item.action == "answer" and is_it(item) for item in items)


def outcome(memory, case):
    first = memory.observe(case["before"], at="2025-01-10T10:00Z", thread="first")
    if not (memory.sleep().accepted and is_plain_answer(memory, case, first)):
        return "unread"
    memory.observe(case["turn"], at="2025-06-11T10:00Z", thread="second")
    report = memory.sleep()
    if is_plain_answer(memory, case, first):
        return "answer"
    return "doubted" if report.doubts else "ended"


def run(store, given):
    counts = {True: Counter(), False: Counter()}
    lines = given.changes.read_text(encoding="utf-8").splitlines()
    for number, case in enumerate(map(json.loads, lines)):
        found = outcome(store.memory(f"case-{number}", clearance="secret", owner="Noor"), case)
        counts[case["changed"]][found] += 1
        if given.verbose and (found == "unread" or (found == "answer") == case["changed"]):
            print(f"{found:8}{case['before']} | {case['turn']}")
    for changed, name in ((True, "changes"), (False, "look-alikes")):
        each = counts[changed]
        read = each.total() - each["unread"]
        shares = (f"{o} {each[o] / read:.3f} ({each[o]})" for o in ("answer", "doubted", "ended"))
        print(f"{read} {name}, and {each['unread']} with no fact to change:", ", ".join(shares))
