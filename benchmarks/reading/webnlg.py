"""check_text on WebNLG's sentences: what it confirms, what it catches, and what it vetoes wrongly.

Each line of the file has an entry's "triples" and "texts".
"""

import json
import random
import time
from collections import Counter, defaultdict

from doxa.ontology.naming import spelling_key


def cases(entries):
    """Each sentence that has a triple's two ends in so many words, with another value to plant."""
    held, used = defaultdict(set), defaultdict(set)
    for subject, relation, value in (triple for entry in entries for triple in entry["triples"]):
        held[subject, relation].add(value)
        used[relation].add(value)
    functional = used.keys() - {
        relation for (_, relation), values in held.items() if len(values) > 1
    }
    rng = random.Random(1)
    found = [
        (text, (subject, relation, value), rng.choice(sorted(used[relation] - {value})))
        for entry in entries
        for text in entry["texts"]
        for subject, relation, value in entry["triples"]
        if relation in functional and len(used[relation]) > 2 and subject in text and value in text
    ]
    return functional, found


def fill(memory, entries, functional):
    triples = sorted({tuple(triple) for entry in entries for triple in entry["triples"]})
    for relation in sorted({relation for _, relation, _ in triples}):
        memory.define(relation, functional=relation in functional)
    return {triple: memory.remember(*triple).claim for triple in triples}


def score(memory, claims, chosen, verbose):
    counts, spent = Counter(), 0.0
    for text, triple, planted in chosen:
        began = time.perf_counter()
        true = memory.check_text(text)
        spent += time.perf_counter() - began
        proofs = (
            f
            for each in true.findings
            if each.check.verdict == "consistent"
            for f in each.check.facts
        )
        confirmed = any(
            (f.subject, spelling_key(f.relation), f.value)
            == (claims[triple].subject, spelling_key(claims[triple].relation), claims[triple].value)
            for f in proofs
        )
        memory.retract(claims[triple])
        swapped = memory.remember(*triple[:2], planted)
        vetoes = (each.check for each in memory.check_text(text).findings if each.check.veto)
        caught = any(fact.id == swapped.fact.id for check in vetoes for fact in check.facts)
        memory.retract(swapped.claim)
        claims[triple] = memory.remember(*triple).claim
        counts.update(confirmed=confirmed, caught=caught, vetoed=true.veto)
        if verbose and (true.veto or not (confirmed and caught)):
            wrong = [(f.subject, f.relation, f.value) for f in true.findings if f.check.veto]
            print(
                "unconfirmed" * (not confirmed),
                "missed" * (not caught),
                wrong or "",
                triple,
                planted,
                text,
            )
    return {name: counts[name] / len(chosen) for name in ("confirmed", "caught", "vetoed")}, spent


def run(store, given):
    lines = given.webnlg.read_text(encoding="utf-8").splitlines()
    entries = list(map(json.loads, lines))
    functional, found = cases(entries)
    chosen, memory = found[:: given.every], store.memory("webnlg")
    claims = fill(memory, entries, functional)
    memory.check_text(chosen[0][0])
    shares, spent = score(memory, claims, chosen, given.verbose)
    figures = ", ".join(f"{name} {share:.3f}" for name, share in shares.items())
    print(f"{len(chosen)} of {len(found)} cases: {figures}")
    print(f"a text takes {1000 * spent / len(chosen):.0f} ms")
