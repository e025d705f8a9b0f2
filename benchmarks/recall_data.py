"""Puts the two public recall sets into a store, through the public API.

LoCoMo: snap-research/locomo (Maharana et al., 2024), labelled by its authors, CC BY-NC 4.0.
FactConsolidation: MemoryAgentBench, built on MQuAKE, MIT.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

UNANSWERABLE = 5


class Question(NamedTuple):
    tenant: str
    text: str
    gold: set[str]
    """The ids of the evidence episodes, or the accepted answers."""


def load_locomo(store, path: Path) -> list[Question]:
    questions = []
    for number, sample in enumerate(json.loads(path.read_text(encoding="utf-8"))):
        tenant, talk, ids = f"conversation-{number}", sample["conversation"], {}
        memory = store.memory(tenant)
        for thread in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            when = datetime.strptime(talk[f"{thread}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
            for turn in talk[thread]:
                text = " ".join(filter(None, (turn["text"], turn.get("blip_caption"))))
                ids[turn["dia_id"]] = memory.observe(
                    text, speaker=turn["speaker"], at=when, thread=thread, key=turn["dia_id"]
                ).id
        questions += [
            Question(tenant, qa["question"], {ids[turn] for turn in qa["evidence"]})
            for qa in sample["qa"]
            if qa["category"] != UNANSWERABLE and qa["evidence"] and set(qa["evidence"]) <= set(ids)
        ]
    return questions


def load_facts(store, folder: Path, size: str) -> dict[str, list[Question]]:
    """The multi-hop ("mh") and single-hop ("sh") questions on the pools of one size."""
    templates = json.loads((folder / "cloze_templates.json").read_text(encoding="utf-8"))
    pools = json.loads((folder / "Conflict_Resolution.json").read_text(encoding="utf-8"))
    questions = {}
    for pool in pools:
        _, hops, pool_size, _ = pool["metadata"]["qa_pair_ids"][0].split("_")
        if pool_size == size:
            tenant = f"{hops}-{size}"
            _remember_pool(store.memory(tenant), pool["context"], templates)
            pairs = zip(pool["questions"], pool["answers"], strict=True)
            questions[hops] = [
                Question(tenant, text, {a.casefold() for a in gold}) for text, gold in pairs
            ]
    return questions


def _remember_pool(memory, context: str, templates: dict[str, str]) -> None:
    patterns = {}
    for relation, template in sorted(templates.items(), key=lambda item: -len(item[1])):
        label = " ".join(template.replace("[X]", " ").replace("__", " ").split())
        memory.define(relation, functional=True, label=label)
        pattern = re.escape(template).replace(r"\[X\]", "(.+)").replace("__", "(.+)")
        patterns[relation] = re.compile(pattern + r"\.")
    for serial, sentence in re.findall(r"^(\d+)\. (.*)$", context, re.MULTILINE):
        relation, found = next(
            (r, m) for r, p in patterns.items() if (m := p.fullmatch(sentence.strip()))
        )
        since = datetime(2000, 1, 1, tzinfo=UTC) + timedelta(hours=int(serial))
        memory.remember(found[1], relation, found[2], since=since, key=serial)
