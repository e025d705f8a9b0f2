"""Recall's quality beside FAISS alone and BM25, its latency, and what each feature adds.

    python benchmarks/recall.py LOCOMO.json FACTCONSOLIDATION_FOLDER [--records 2000 100000]

recall_data.py says where the data is published. Only the ablation goes past the public API.
"""

import argparse
import tempfile
from collections import defaultdict
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import doxa
from doxa.recall import ranker
from recall_baselines import Remembering, by_bm25, by_faiss
from recall_data import load_facts, load_locomo
from recall_latency import latency

K = 10
HOPS = 4
EVERYTHING = 1_000_000
TIMED_QUERIES = 200
ABLATIONS = {
    "keywords": "text exchange_text nearby_text",
    "similarity": "similarity",
    "neighbouring turns": "previous_turn next_turn earlier_turn answers exchange_text nearby_text",
    "thread": "thread",
    "speaker": "speaker",
    "dates": "date dated_words",
    "shape of a turn": "names length opening",
    "graph distance": "graph",
    "relation wording": "relation path",
}


def evidence_found(records, gold) -> float:
    return len(gold & {record.id for record in records}) / len(gold)


def answer_found(facts, gold) -> bool:
    return any(str(fact.value).casefold() in gold for fact in facts)


def answer_first(facts, gold) -> bool:
    return answer_found(facts[:1], gold)


def superseded_given(facts, gold) -> bool:
    return any(fact.status != "current" for fact in facts)


def score(measure, results, questions) -> float:
    return mean(float(measure(r, q.gold)) for r, q in zip(results, questions, strict=True))


def recalled(store, questions) -> list[list]:
    recalls = (store.memory(each.tenant).recall(each.text, k=K) for each in questions)
    return [[item.record for item in recall.items] for recall in recalls]


def everything_in(memory) -> list:
    """What a store that only appends would hold."""
    subjects = dict.fromkeys(fact.subject for fact in memory.facts())
    facts = [fact for subject in subjects for fact in memory.history(subject)]
    return list({each.id: each for each in (*memory.episodes(limit=EVERYTHING), *facts)}.values())


def baseline(search, store, questions) -> list[list]:
    results = []
    for tenant, asked in groupby(questions, lambda question: question.tenant):
        records = everything_in(store.memory(tenant))
        texts = [
            f"{each.speaker}: {each.text}" if isinstance(each, doxa.Episode) else each.text
            for each in records
        ]
        found = search(texts, [question.text for question in asked], K)
        results += [[records[place] for place in places] for places in found]
    return results


def answerable(store, questions) -> float:
    """The share whose gold answer current facts lead to. Others need one that was overridden."""
    values = defaultdict(set)
    for fact in store.memory(questions[0].tenant).facts():
        values[fact.subject.casefold()].add(str(fact.value).casefold())

    def reaches(question) -> bool:
        frontier, reached = {name for name in values if name in question.text.casefold()}, set()
        for _ in range(HOPS):
            frontier = {value for name in frontier for value in values.get(name, ())}
            reached |= frontier
        return bool(reached & question.gold)

    return mean(map(reaches, questions))


def print_table(head, rows) -> None:
    print("", f"| {' | '.join(head)} |", "|---" * len(head) + "|", sep="\n")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def quality(store, embedder, talk, pools):
    systems = (partial(baseline, partial(by_faiss, embedder)), partial(baseline, by_bm25), recalled)
    multi, single = pools["mh"], pools["sh"]
    for data, title, questions, measure in (
        (f"LoCoMo, {len(talk)} questions", "evidence turns in the top 10", talk, evidence_found),
        ("FactConsolidation, multi-hop", "answer in the top 10", multi, answer_found),
        ("the same, single-hop", "answer ranked first", single, answer_first),
        ("the same, both", "questions given a superseded fact", multi + single, superseded_given),
    ):
        yield data, title, *(score(measure, run(store, questions), questions) for run in systems)


def ablation(store, talk, pools):
    tasks = (evidence_found, talk), (answer_found, pools["mh"]), (answer_first, pools["sh"])
    for name, features in ABLATIONS.items():
        with patch.dict(ranker.WEIGHTS, dict.fromkeys(features.split(), 0.0)):
            row = name, *(score(measure, recalled(store, asked), asked) for measure, asked in tasks)
        yield row


def arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("factconsolidation", type=Path)
    parser.add_argument("--pool", default="32k", help="the size of FactConsolidation's pools")
    parser.add_argument("--records", type=int, nargs="*", default=[2_000, 100_000])
    parser.add_argument("--no-ablation", action="store_true")
    return parser.parse_args()


def main() -> None:
    given, embedder = arguments(), Remembering()
    with tempfile.TemporaryDirectory() as folder, doxa.open(folder, embedder=embedder) as store:
        talk = load_locomo(store, given.locomo)
        pools = load_facts(store, given.factconsolidation, given.pool)
        for tenant in store.tenants():
            store.memory(tenant).reindex()
        head = "Data", "Measure", "FAISS alone", "BM25", "doxa"
        print_table(head, quality(store, embedder, talk, pools))
        print(
            f"\nMulti-hop answers that current facts lead to: {answerable(store, pools['mh']):.2f}"
        )
        if not given.no_ablation:
            head = "Ranked without", "LoCoMo", "Multi-hop", "Single-hop"
            print_table(head, ablation(store, talk, pools))
        tenants = dict.fromkeys(question.tenant for question in talk)
        turns = [turn for tenant in tenants for turn in everything_in(store.memory(tenant))]
    queries = [question.text for question in talk[:: max(1, len(talk) // TIMED_QUERIES)]]
    timings = ((size, *latency(embedder, turns, queries, size)) for size in given.records)
    print_table(("Records", "Median, ms", "95th percentile, ms"), timings)


if __name__ == "__main__":
    main()
