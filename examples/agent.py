"""An agent that gets better at a job because it remembers: wake, recall, act, observe, sleep.

Each day it must back up three folders, and it is not told which archiver suits which. It really
runs them. Nothing but its memory lasts from one day to the next.

    python examples/agent.py
    python examples/agent.py --model qwen3:8b --url http://localhost:11434/v1

Without a model, a few lines of rules choose. An endpoint's key is read from DOXA_AGENT_KEY.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

from agent_world import ARCHIVERS, FOLDERS, BackupError, back_up, make_folders

import doxa

DAYS = 4
SECONDS_TO_WAIT = 120

Chooser = Callable[[str, doxa.Wake, doxa.Recall, list[str]], str]
"""Picks an archiver for a task from those not yet tried, given what memory says."""


def work_a_day(memory: doxa.Memory, choose: Chooser, root: Path) -> int:
    """Gives the number of failed attempts."""
    opening = memory.wake()
    failures = sum(do_task(memory, choose, opening, root / name) for name in FOLDERS)
    for procedure in memory.sleep().procedures:
        print(f"  learned in sleep: {procedure.text}")
    return failures


def do_task(memory: doxa.Memory, choose: Chooser, opening: doxa.Wake, folder: Path) -> int:
    task, cues = f"Back up {folder.name}", [folder.name]
    recalled = memory.recall(task, cues=cues, max_tokens=600)
    if recalled.action is doxa.Action.BLOCK:
        print(f"  {task}: refused, as a rule forbids it")
        return 0
    untried, failures = list(ARCHIVERS), 0
    while untried:
        untried.remove(archiver := choose(task, opening, recalled, untried))
        outcome, result = attempt(archiver, folder)
        print(f"  {outcome}")
        memory.observe(outcome, source="agent", result=result, cues=[*cues, archiver])
        for item in successes(recalled, folder.name, archiver):
            memory.feedback(item.id, helped=result == "success")
        if result == "success":
            break
        failures += 1
    return failures


def attempt(archiver: str, folder: Path) -> tuple[str, str]:
    try:
        back_up(folder, archiver)
    except BackupError as error:
        return f"Backing up {folder.name} with {archiver} failed: {error}.", "failure"
    return f"Backing up {folder.name} with {archiver} worked.", "success"


def successes(recalled: doxa.Recall, folder: str, archiver: str) -> list[doxa.Item]:
    """The recalled episodes in which this archiver worked on this folder."""
    return [
        item
        for item in recalled.items
        if isinstance(item.record, doxa.Episode)
        and item.record.result == "success"
        and {folder, archiver} <= set(item.record.cues)
    ]


def choose_by_rule(task: str, opening: doxa.Wake, recalled: doxa.Recall, untried: list[str]) -> str:
    """What is remembered to have worked, or else the next in line."""
    folder = task.split()[-1]
    return max(untried, key=lambda archiver: len(successes(recalled, folder, archiver)))


def choose_by_model(
    model: str, url: str, task: str, opening: doxa.Wake, recalled: doxa.Recall, untried: list[str]
) -> str:
    question = f"{task}. Which archiver is likeliest to work? Answer with one of: {untried}"
    messages = [
        {"role": "system", "content": f"You make backups.\n{opening.text}"},
        {"role": "user", "content": f"{recalled.text}\n{question}"},
    ]
    answer = chat(model, url, messages).lower()
    named = [archiver for archiver in untried if archiver in answer]
    if not named:
        raise SystemExit(f"The model named none of {untried}: {answer!r:.200}")
    # A model that thinks aloud gives its conclusion last.
    return max(named, key=answer.rindex)


def chat(model: str, url: str, messages: list[dict[str, str]]) -> str:
    body = json.dumps({"model": model, "messages": messages}).encode()
    request = Request(f"{url.rstrip('/')}/chat/completions", body)
    request.add_header("Content-Type", "application/json")
    if key := os.environ.get("DOXA_AGENT_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urlopen(request, timeout=SECONDS_TO_WAIT) as response:
            return str(json.load(response)["choices"][0]["message"]["content"])
    except (OSError, ValueError, LookupError) as error:
        raise SystemExit(f"The model gave no answer: {error}") from error


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="An agent that learns from its own attempts.")
    parser.add_argument("--model", help="a model at an OpenAI-compatible endpoint")
    parser.add_argument("--url", help="that endpoint, such as http://localhost:11434/v1")
    parser.add_argument("--store", help="a folder to keep the memory in, between runs")
    parser.add_argument("--days", type=int, default=DAYS)
    options = parser.parse_args()
    if bool(options.model) != bool(options.url):
        parser.error("--model and --url go together")
    return options


def main() -> None:
    options = read_options()
    by_model = partial(choose_by_model, options.model, options.url)
    choose: Chooser = by_model if options.model else choose_by_rule
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        make_folders(root)
        for day in range(1, options.days + 1):
            print(f"Day {day}")
            with doxa.open(options.store or root / "memory", embedder=None) as store:
                failures = work_a_day(store.memory("backups"), choose, root)
            print(f"  failed attempts: {failures}")


if __name__ == "__main__":
    main()
