"""The tastes that are believed after weeks of chat, and how fast `sleep` reads it.

Memora: geniesinc/Memora (Uddin et al., 2026), generated, Apache-2.0. A taste counts if the user
named it in so many words, and is believed if a current fact has it in its value.
"""

import json
import resource
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

RELATIONS = {"like": "likes", "dislike": "dislikes"}


def observe(memory, sessions):
    """Gives how many turns there were."""
    count = 0
    for number, session in enumerate(sessions):
        day = datetime.fromisoformat(session["date"]).replace(tzinfo=UTC)
        for turn in session["conversation"]:
            count, own = count + 1, turn["speaker"] == "user_agent"
            memory.observe(
                turn["message"],
                speaker="user" if own else "assistant",
                source="user" if own else "agent",
                at=day + timedelta(seconds=count),
                thread=str(number),
            )
    return count


def tastes(sessions):
    """Those that hold at the end, and those that were dropped or reversed."""
    held, ever, named = {}, set(), set()
    for session in (each for each in sessions if each["session_type"] == "preference"):
        details = session["operation_details"]
        item = str(details["item"]).casefold()
        turns = (each for each in session["conversation"] if each["speaker"] == "user_agent")
        if any(item in turn["message"].casefold() for turn in turns):
            named.add(item)
        held.pop(str(details.get("old_item")).casefold(), None)
        held.pop(item, None)
        if session["operation"] != "delete":
            held[item] = RELATIONS[details["preference"]]
            ever.add((item, held[item]))
    current = {each for each in held.items() if each[0] in named}
    return current, {each for each in ever - current if each[0] in named}


def run(store, given):
    counts, spent = Counter(), 0.0
    for path in given.memora:
        sessions = json.loads(path.read_text(encoding="utf-8"))["sessions"]
        memory = store.memory(path.stem, clearance="secret", owner="Noor")
        counts["turns"] += observe(memory, sessions)
        began = time.perf_counter()
        report = memory.sleep()
        spent += time.perf_counter() - began
        counts.update(facts=len(report.accepted), doubts=len(report.doubts))
        facts = [each for each in memory.facts("Noor") if not each.negated]
        for name, some in zip(("current", "dropped"), tastes(sessions), strict=True):
            for item, relation in sorted(some):
                found = any(
                    each.relation == relation and item in str(each.value).casefold()
                    for each in facts
                )
                counts.update({name: 1, f"{name} believed": found})
                if given.verbose and found != (name == "current"):
                    print(f"{path.stem}: {name}, {relation} {item}")
    for name in ("current", "dropped"):
        believed, total = counts[f"{name} believed"], counts[name]
        print(f"{name} tastes believed: {believed / total:.3f} ({believed}/{total})")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{counts['turns']:,} turns, {counts['facts']} claims, {counts['doubts']} doubts; "
        f"{counts['turns'] / spent:.0f} turns a second, in at most {megabytes:.0f} MB"
    )
