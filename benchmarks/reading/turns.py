"""Precision and recall on labelled turns, through `observe` and `sleep`.

Each turn goes into an empty tenant. A proposal counts if the evidence gate let it in, and is
right if it agrees with a label that no other proposal has used on all of these:

- the subject, the relation and one of the values, apart from case;
- whether it is negated;
- whether it is over by the time of the turn.

A symmetric relation may be given either way round. An optional label can make a proposal right,
but recall does not ask for it. Start dates are scored apart.
"""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path

TURNS = Path(__file__).parents[1] / "data" / "turns"
OWNER = "I"
SYMMETRIC = {"partnerOf", "marriedTo", "siblingOf", "friendOf", "worksWith"}


def proposals_for(store, tenant, turn):
    memory = store.memory(tenant, clearance="secret", owner=OWNER)
    memory.observe(turn["text"], speaker=turn["speaker"], at=turn["at"])
    report = memory.sleep()
    if report.failed:
        raise RuntimeError(report.failed[0].reason)
    return [each.proposal for each in report.accepted + report.held]


def is_over(proposal, turn):
    said = datetime.fromisoformat(turn["at"]).isoformat()
    until = proposal.until
    return (
        until is not None and (until if isinstance(until, str) else until.isoformat())[:19] <= said
    )


def agrees(proposal, label, turn):
    ends = (proposal.subject.casefold(), str(proposal.value).casefold())
    wanted = {(label["subject"].casefold(), str(value).casefold()) for value in label["values"]}
    return (
        proposal.relation == label["relation"]
        and (ends in wanted or (proposal.relation in SYMMETRIC and ends[::-1] in wanted))
        and proposal.negated == label.get("negated", False)
        and is_over(proposal, turn) == label.get("past", False)
    )


def score_turn(turn, proposals):
    """The counts, the wrong proposals and the missed labels."""
    unused = sorted(turn["facts"], key=lambda label: label.get("optional", False))
    counts = Counter(turns=1, proposed=len(proposals), wanted=len(required(unused)))
    wrong = []
    for proposal in proposals:
        label = next((each for each in unused if agrees(proposal, each, turn)), None)
        if label is None:
            wrong.append(proposal)
            continue
        unused.remove(label)
        counts.update(right=1, found=len(required([label])))
        if label.get("since"):
            counts.update(dated=1, well_dated=int(str(proposal.since) == label["since"]))
    return counts, wrong, required(unused)


def required(labels):
    return [label for label in labels if not label.get("optional")]


def score_file(store, path, show_errors):
    total = Counter()
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
        turn = json.loads(line)
        proposals = proposals_for(store, f"{path.stem}-{number}", turn)
        counts, wrong, missed = score_turn(turn, proposals)
        total += counts
        if show_errors and (wrong or missed):
            print(turn["text"])
            print(
                *(f"  wrong:  {each}" for each in wrong),
                *(f"  missed: {each}" for each in missed),
                sep="\n",
            )
    return total


def summary(name, counts):
    def share(part, whole):
        return f"{counts[part] / (counts[whole] or 1):.3f} ({counts[part]}/{counts[whole]})"

    return (
        f"{name}: {counts['turns']} turns, precision {share('right', 'proposed')}, "
        f"recall {share('found', 'wanted')}, start dates {share('well_dated', 'dated')}"
    )


def run(store, given):
    total = Counter()
    for path in given.turns or sorted(TURNS.glob("*.jsonl")):
        counts = score_file(store, path, given.verbose)
        print(summary(path.name, counts))
        total += counts
    print(summary("all", total))
