"""How many facts LoCoMo's conversations give, with a seeded sample of them for someone to judge."""

import random

from recall_data import load_locomo

SAMPLE = 100


def run(store, given):
    tenants = dict.fromkeys(question.tenant for question in load_locomo(store, given.locomo))
    reports = [store.memory(tenant, clearance="secret").sleep() for tenant in tenants]
    facts = {each.fact.id: each for report in reports for each in report.accepted}
    turns = sum(report.episodes for report in reports)
    doubts = sum(len(report.doubts) for report in reports)
    print(f"{len(facts)} facts and {doubts} doubts from {turns:,} turns")
    if given.verbose:
        for each in random.Random(given.seed).sample(list(facts.values()), min(SAMPLE, len(facts))):
            print(f"{each.fact.text}\t{each.proposal.quote}")
