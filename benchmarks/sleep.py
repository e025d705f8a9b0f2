"""Measures `observe` against `remember`, the pace of `sleep`, and how its cost grows with a store.

The conversations are generated from a seed. Costs are given in CPU time as well as by the clock,
since the clock counts whatever else the machine is doing. A claim's cost follows the history of
its own subject and relation: here the owner's tastes recur, and homes and jobs are other people's.
"""

import argparse
import json
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import doxa

START = datetime(2020, 1, 1, tzinfo=UTC)
TURNS_PER_THREAD = 20
NEW_EPISODES = 100
ROUNDS = 5
WRITES = 500
STORED = {"claims": "accepted", "aliases": "aliases", "digests": "digests"}

SYLLABLES = "ka lo mi ren tor vel sha du bri no fal quin zo pa ther ul".split()
CITIES = "Porto Graz Oslo Leeds Lyon Turin Austin Osaka".split()
PASTIMES = "hiking chess jazz sushi cycling pottery baking sailing tennis opera".split()
TOPICS = "parser budget itinerary invoice migration essay garden schedule recipe dashboard".split()
FACTS = (
    "I really like {pastime}.",
    "My friend {name} lives in {city}.",
    "{name} works at {other} Labs.",
    "{name} moved to {city} last week.",
    "I use {other} for the {topic}.",
)
CHATTER = (
    "Can you help me with the {topic}? It has been bothering me since the {second} changed.",
    "The {topic} looks better now, but the {second} still needs another pass before Friday.",
    "Thanks, that helps. Let us go over the {topic} once more.",
)
REPLY = "Here is a plan for the {topic}: check the {second} first, and tell me what you find."
OUTCOMES = {
    "success": "Rebuilt the {topic} after clearing the {second} cache",
    "failure": "The {topic} job timed out while reading the {second}",
}


def name(rng):
    return "".join(rng.choices(SYLLABLES, k=3)).title()


def turn(rng, number):
    """Half are the assistant's. Of the user's, two in five state a fact and one in ten a result."""
    at = START + timedelta(days=number // TURNS_PER_THREAD, minutes=number % TURNS_PER_THREAD)
    entry = {"role": "user", "session": number // TURNS_PER_THREAD, "ts": at.isoformat()}
    draw = rng.random()
    if number % 2:
        entry["role"], template = "assistant", REPLY
    elif draw < 0.4:
        template = rng.choice(FACTS)
    elif draw < 0.5:
        entry["result"], template = rng.choice(list(OUTCOMES.items()))
    else:
        template = rng.choice(CHATTER)
    topic, second = rng.sample(TOPICS, 2)
    words = {"name": name(rng), "other": name(rng), "topic": topic, "second": second}
    text = template.format(city=rng.choice(CITIES), pastime=rng.choice(PASTIMES), **words)
    return entry | {"text": text}


def load_turns(memory, folder, first, count):
    rng, path = random.Random(first), Path(folder) / "turns.jsonl"
    lines = (json.dumps(turn(rng, number)) for number in range(first, first + count))
    path.write_text("\n".join(lines), encoding="utf-8")
    memory.load(path)


def timed(call, *arguments):
    """The result, and the seconds of CPU and of the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    result = call(*arguments)
    return result, time.process_time() - cpu, time.perf_counter() - clock


def milliseconds(runs):
    cpu, clock = (1000 * median(run[index] for run in runs) for index in (1, 2))
    return f"{cpu:.2f} ms of CPU, {clock:.2f} ms by the clock"


def compare_writes(memory):
    rng, observed, remembered = random.Random(0), [], []
    for number in range(WRITES):
        observed.append(timed(memory.observe, turn(rng, number)["text"]))
        remembered.append(timed(memory.remember, name(rng), "livesIn", rng.choice(CITIES)))
    print(f"observe, median: {milliseconds(observed)}")
    print(f"remember, median: {milliseconds(remembered)}")


def timed_sleep(memory):
    """Counts stand for the report, which would stay in memory and slow the garbage collector."""
    report, cpu, clock = timed(memory.sleep)
    return {kind: len(getattr(report, field)) for kind, field in STORED.items()}, cpu, clock


def measure_sleep(memory, folder, size):
    load_turns(memory, folder, 0, size)
    stored, cpu, clock = timed_sleep(memory)
    print(
        f"first sleep over {size:,} episodes ({stored['claims']:,} claims): "
        f"{size / cpu:,.0f} a second of CPU, {size / clock:,.0f} by the clock"
    )
    runs = []
    for number in range(ROUNDS):
        load_turns(memory, folder, size + number * NEW_EPISODES, NEW_EPISODES)
        runs.append(timed_sleep(memory))
    work = ", ".join(f"{median(run[0][kind] for run in runs)} {kind}" for kind in STORED)
    print(f"  then {NEW_EPISODES} new episodes, median: {milliseconds(runs)} ({work})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 20_000])
    sizes = parser.parse_args().sizes
    with (
        tempfile.TemporaryDirectory() as folder,
        doxa.open(Path(folder) / "store", embedder=None) as store,
    ):
        compare_writes(store.memory("writes"))
        warm = store.memory("warm", owner="Noor")
        load_turns(warm, folder, 0, NEW_EPISODES)
        warm.sleep()  # reads the dictionary and compiles the phrases
        for size in sizes:
            measure_sleep(store.memory(f"size-{size}", owner="Noor"), folder, size)


if __name__ == "__main__":
    main()
