"""PostgreSQL against SQLite: the cost of a call with many tenants, and recall on LoCoMo.

    python benchmarks/postgres.py path/to/locomo.json [--tenants 1000]

It starts its own server on loopback, and measures it with the default, durable settings.
A call's allowance is three times its cost on SQLite, plus its round trips to the server.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import doxa
from doxa.storage.postgres.address import parse
from doxa.storage.postgres.connection import Connection
from recall_data import load_locomo

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from postgres_server import Server

FACTOR = 3
RECALL_MARGIN = 0.02
TOP = 10
TIMED_TENANTS = 10
CITIES = ["Porto", "Graz", "Oslo", "Lyon", "Cork", "Turku"]
CALLS = {
    "check": lambda memory, city: memory.check("Noor", "livesIn", city),
    "remember": lambda memory, city: memory.remember("Noor", "livesIn", city),
    "recall": lambda memory, city: memory.recall(f"Did Noor like living in {city}?"),
}


class Trips:
    """Counts the times that doxa waits for the server."""

    def __init__(self):
        self.count, run = 0, Connection.run

        def counted(connection, statements):
            self.count += 1
            return run(connection, statements)

        Connection.run = counted


def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def fill(memory):
    """Gives the cost of the write that creates the tenant."""
    creation = seconds(memory.remember, "Noor", "livesIn", CITIES[0])
    memory.remember("Noor", "worksAt", "Halden Labs")
    for city in CITIES[:2]:
        memory.observe(f"I liked living in {city}, apart from the rain.", speaker="Noor")
    return creation


@contextmanager
def without_fsync(server):
    server.sql("ALTER SYSTEM SET fsync = off")
    server.sql("SELECT pg_reload_conf()")
    yield
    server.sql("CHECKPOINT")
    os.sync()
    server.sql("ALTER SYSTEM RESET fsync")
    server.sql("SELECT pg_reload_conf()")


def populate(stores, tenants, server):
    """Most tenants are made in haste. Only the last few, made with fsync on, are timed."""
    hasty, timed = tenants[:-TIMED_TENANTS], tenants[-TIMED_TENANTS:]
    with without_fsync(server), ThreadPoolExecutor(len(stores) + 1) as threads:
        list(threads.map(fill, (s.memory(tenant) for tenant in hasty for s in stores.values())))
    for name, store in stores.items():
        cost = statistics.median(fill(store.memory(tenant)) for tenant in timed)
        print(f"{name}: {len(tenants):,} tenants. Making one more takes {1000 * cost:.0f} ms.")


def compare(stores, call, visits, trips, probe):
    """The back ends and a bare round trip take turns, so that a busy moment slows all three."""
    costs, waits, chance = defaultdict(list), [], random.Random(8)
    for tenant in visits:
        city, before = chance.choice(CITIES), trips.count
        for name, store in stores.items():
            costs[name].append(seconds(call, store.memory(tenant), city))
        waits.append(trips.count - before)
        costs["trip"].append(seconds(probe.ask, "SELECT 1"))
    samples = costs["SQLite"], costs["PostgreSQL"], waits, costs["trip"]
    return [statistics.median(each) for each in samples]


def report_calls(stores, tenants, calls, probe):
    chance, trips = random.Random(8), Trips()
    patterns = {
        "any tenant": chance.choices(tenants, k=calls),
        "one tenant": [tenants[0]] * calls,
    }
    # A process compiles each tenant's ontology once, and a connection reads its catalog once.
    for tenant in set(patterns["any tenant"]):
        for store in stores.values():
            CALLS["recall"](store.memory(tenant), CITIES[0])
    print(f"\nMedians of {calls} calls, in ms:\n")
    print("| Call | On | SQLite | PostgreSQL | Ratio | Round trips | Allowance | Within it |")
    print("|---|---|---|---|---|---|---|---|")
    for name, call in CALLS.items():
        for pattern, visits in patterns.items():
            sqlite, postgres, waits, trip = compare(stores, call, visits, trips, probe)
            allowance = FACTOR * sqlite + waits * trip
            print(
                f"| {name} | {pattern} | {1000 * sqlite:.2f} | {1000 * postgres:.2f} "
                f"| {postgres / sqlite:.1f} | {waits:.0f} of {1000 * trip:.3f} "
                f"| {1000 * allowance:.2f} | {'yes' if postgres <= allowance else 'NO'} |"
            )


def report_size(server, database, tenants):
    sizes = "SELECT pg_database_size(current_database()), count(*) FROM pg_class"
    (full,), (bare,) = server.sql(sizes, database), server.sql(sizes)
    size, relations = ((a - b) / tenants for a, b in zip(full, bare, strict=True))
    print(f"On PostgreSQL a tenant takes {size / 1e6:.2f} MB and {relations:.0f} relations.")


def evidence_recall(store, path):
    shares = []
    for tenant, text, gold in load_locomo(store, path):
        items = store.memory(tenant).recall(text, k=TOP, frozen=True).items
        shares.append(len(gold & {item.id for item in items}) / len(gold))
    return statistics.mean(shares), len(shares)


def report_recall(stores, path):
    (sqlite, questions), (postgres, _) = (evidence_recall(each, path) for each in stores.values())
    verdict = "within" if abs(sqlite - postgres) <= RECALL_MARGIN else "NOT within"
    print(
        f"\nLoCoMo evidence recall at {TOP}, with no embedder, over {questions} questions: "
        f"{sqlite:.4f} on SQLite and {postgres:.4f} on PostgreSQL, {verdict} {RECALL_MARGIN}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("locomo", type=Path, nargs="?", help="without it, recall is not measured")
    parser.add_argument("--tenants", type=int, default=1000)
    parser.add_argument("--calls", type=int, default=300)
    options = parser.parse_args()
    tenants = [f"tenant-{number}" for number in range(options.tenants)]
    with ExitStack() as stack:
        server = stack.enter_context(Server())
        database = stack.enter_context(server.database())
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stores = {
            name: stack.enter_context(doxa.open(location, embedder=None))
            for name, location in (("SQLite", folder), ("PostgreSQL", server.url(database)))
        }
        populate(stores, tenants, server)
        report_size(server, database, len(tenants))
        with closing(Connection(parse(server.url(database)))) as probe:
            report_calls(stores, tenants, options.calls, probe)
        if options.locomo:
            report_recall(stores, options.locomo)


if __name__ == "__main__":
    main()
