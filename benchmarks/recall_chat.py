"""Recall from chat, after a `sleep`, with default settings.

    python benchmarks/recall_chat.py [--locomo FILE] [--prefeval FILE] [--memora FILE...] [--rules]

PrefEval: amazon-science/PrefEval, labelled by its authors, CC BY-NC 4.0. The file has each topic's
list of preferences, with a request that should honour each.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import doxa
from reading import memora
from recall_data import load_locomo

RULES = Path(__file__).parent / "data" / "rules" / "cases.jsonl"
RULES_A_TENANT = 10
TIMED_TURNS, TIMED_QUERIES = 2000, 150


def stands_for(item):
    """An episode is itself. A fact or a procedure is the turns that it cites, and a digest none."""
    record = item.record
    return {item.id, *(() if isinstance(record, doxa.Digest) else getattr(record, "evidence", ()))}


def found(memory, question, gold, k):
    items = memory.recall(question, k=k).items[:k]
    return len(gold & {id for item in items for id in stands_for(item)}) / len(gold)


def locomo(store, path):
    questions = load_locomo(store, path)

    def score():
        return mean(found(store.memory(q.tenant), q.text, q.gold, 10) for q in questions)

    before = score()
    for tenant in dict.fromkeys(q.tenant for q in questions):
        store.memory(tenant).sleep()
    return f"evidence in the top 10: {before:.3f} before the sleep, {score():.3f} after"


def prefeval(store, path):
    """A tenant for each row number, with that row's preference from every topic."""
    topics, hits = json.loads(path.read_text(encoding="utf-8")), []
    for number in range(max(map(len, topics.values()))):
        memory = store.memory(f"row-{number}")
        rows = {topic: each[number] for topic, each in topics.items() if number < len(each)}
        ids = {t: memory.observe(row["preference"], thread=t).id for t, row in rows.items()}
        memory.sleep()
        hits += (found(memory, row["question"], {ids[t]}, 3) for t, row in rows.items())
    return f"the preference in the top 3: {mean(hits):.3f} of {len(hits)}"


def needed_tastes(evidence):
    """The items that a question's evidence lists, however they are nested."""
    if isinstance(evidence, dict) and "item" in evidence:
        return [str(evidence["item"]).casefold()]
    inner = evidence.values() if isinstance(evidence, dict) else evidence
    return [t for each in inner if isinstance(each, dict | list) for t in needed_tastes(each)]


def tastes(store, paths):
    hits = []
    for path in paths:
        person = json.loads(path.read_text(encoding="utf-8"))
        memory = store.memory(path.stem, owner="Noor")
        memora.observe(memory, person["sessions"])
        memory.sleep()
        memory.reindex()
        current = {item for item, _ in memora.tastes(person["sessions"])[0]}
        for each in person["questions"]["recommending"]:
            text = memory.recall(each["question"], k=10, max_tokens=800).text.casefold()
            hits += (t in text for t in needed_tastes(each["memory_evidence"]) if t in current)
    return f"needed tastes in the text: {mean(hits):.3f} of {len(hits)}"


def rules(store, path):
    cases = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    met, blocked = [], []
    for first in range(0, len(cases), RULES_A_TENANT):
        memory, some = store.memory(f"rules-{first}"), cases[first : first + RULES_A_TENANT]
        ids = [memory.learn(each["rule"], kind="rule", action="block").id for each in some]
        for id, each in zip(ids, some, strict=True):
            met.append(id in [item.id for item in memory.recall(each["act"]).items])
            blocked.append(memory.recall(each["harmless"]).action == "block")
    return f"rule found: {mean(met):.3f}; look-alike blocked: {mean(blocked):.3f}, of {len(cases)}"


def cost(store, path):
    """With a write before each recall, as in a conversation."""
    questions, memory = load_locomo(store, path), store.memory("timed")
    tenants = dict.fromkeys(q.tenant for q in questions)
    turns = [(t, e) for t in tenants for e in store.memory(t).episodes(limit=TIMED_TURNS)[::-1]]
    for tenant, turn in turns[:TIMED_TURNS]:
        memory.observe(turn.text, speaker=turn.speaker, at=turn.at, thread=tenant + turn.thread)
    memory.sleep()
    memory.reindex()
    embedder, recalls, embeddings = doxa.LocalEmbedder(), [], []
    asked = questions[:: len(questions) // TIMED_QUERIES]
    for question, (_, turn) in zip(asked, turns[TIMED_TURNS:], strict=False):
        memory.observe(turn.text, speaker=turn.speaker, thread="now")
        for call, times in ((memory.recall, recalls), (embedder.embed_query, embeddings)):
            began = time.perf_counter()
            call(question.text)
            times.append(time.perf_counter() - began)
    ratio = median(recalls) / median(embeddings)
    return f"a recall takes {median(recalls) * 1000:.1f} ms, or {ratio:.1f} query embeddings"


SETS = {"locomo": locomo, "prefeval": prefeval, "memora": tastes, "rules": rules, "cost": cost}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--prefeval", type=Path)
    parser.add_argument("--memora", type=Path, nargs="+", help="a file for each person")
    parser.add_argument("--rules", type=Path, nargs="?", const=RULES)
    parser.add_argument("--cost", type=Path, help="LoCoMo's file")
    given = vars(parser.parse_args())
    for name, run in SETS.items():
        if given[name] is not None:
            with tempfile.TemporaryDirectory() as folder, doxa.open(folder) as store:
                print(f"{name}: {run(store, given[name])}", flush=True)


if __name__ == "__main__":
    main()
