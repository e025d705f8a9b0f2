"""Kills, full disks, read-only folders, damage and rival processes."""

import gc
import itertools
import linecache
import os
import random
import re
import shutil
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import doxa
from disk import database, on_disk, python, start

pytestmark = pytest.mark.slow

KILL_ROUNDS = int(os.environ.get("DOXA_KILL_ROUNDS", "3"))

WORKER = """
import doxa, itertools, pathlib, random, sys
folder, round = pathlib.Path(sys.argv[1]), sys.argv[2]
memory, chance = doxa.open(folder / "store", embedder=None).memory("noor"), random.Random(round)
memory.sleep()
for step in itertools.count():
    tag = f"r{round}s{step}z"
    verb = chance.choice(["remember", "observe", "load", "sleep", "forget"]) if step else "remember"
    if verb == "remember":
        memory.remember("Noor", "livesIn", tag)
    elif verb == "observe":
        memory.observe(f"I work at Acme. {tag}", speaker="Noor", thread="work")
    elif verb == "load":
        rows = "".join(f"{tag},owns,Thing {number}\\n" for number in range(5))
        (folder / "rows.csv").write_text("subject,relation,value\\n" + rows)
        memory.load(folder / "rows.csv")
    elif verb == "sleep":
        memory.sleep()
    else:
        assert memory.forget(memory.observe(f"Doomed {tag}")).verified
    print(verb, tag)
"""


def killed_at_work(folder, round, delay):
    """The verbs and tags that a worker acknowledged."""
    with start(WORKER, folder, round) as worker:
        first = worker.stdout.readline()
        time.sleep(delay)
        worker.kill()
        lines = [first, *worker.stdout]
    assert worker.returncode == -9
    return [line.split() for line in lines if line.endswith("\n")]


def stored_tags(memory):
    loaded = [fact.subject for fact in memory.facts(relation="owns")]
    assert all(loaded.count(tag) == 5 for tag in set(loaded)), "a load is half there"
    homes = (fact.value for fact in memory.history("Noor", "livesIn"))
    return {*loaded, *homes, *(e.text.split()[-1] for e in memory.episodes(limit=100_000))}


def test_kill_9_loses_no_acknowledged_write(tmp_path):
    chance, acknowledged = random.Random(0), []
    for round in range(KILL_ROUNDS):
        acknowledged += killed_at_work(tmp_path, round, chance.uniform(0, 0.6))
        kept = {tag for verb, tag in acknowledged if verb not in ("sleep", "forget")}
        erased = [tag for verb, tag in acknowledged if verb == "forget"]
        with doxa.open(tmp_path / "store", embedder=None) as store:
            memory = store.memory("noor")
            assert kept <= stored_tags(memory)
            assert on_disk(tmp_path / "store", ".erasing", *erased) == []
            if round % 25 == 24 or round == KILL_ROUNDS - 1:
                assert (memory.audit().problems, memory.verify().problems) == ([], [])


@pytest.fixture
def folder():
    """Outside pytest's own folder, which another user cannot enter."""
    with tempfile.TemporaryDirectory() as parent:
        Path(parent).chmod(0o755)
        with doxa.open(Path(parent, "store"), embedder=None) as store:
            store.memory("noor").observe("First.")
        yield Path(parent, "store")


def assert_unchanged(folder):
    with doxa.open(folder, embedder=None) as store:
        assert [episode.text for episode in store.memory("noor").episodes()] == ["First."]
        assert store.memory("noor").verify().ok and store.tenants() == ["noor"]


HINDERED = """
import doxa, os, resource, signal, sys, tempfile
with tempfile.TemporaryDirectory() as other, doxa.open(other, embedder=None) as warm:
    warm.memory("noor").observe("Imports all that a write needs.")
if sys.argv[2] == "full":
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
elif os.getuid() == 0:
    os.setuid(int(sys.argv[3]))
with doxa.open(sys.argv[1], embedder=None) as store:
    for tenant in ("noor", "new"):
        try:
            store.memory(tenant).observe("word " * 20_000)
        except doxa.StorageError as error:
            print(error)
"""
NOBODY = 65534


def test_a_full_disk_is_named_and_changes_nothing(folder):
    """A limit on the size of files stands in for it."""
    errors = python(HINDERED, folder, "full").splitlines()
    assert ["full" in error for error in errors] == [True, True]
    assert_unchanged(folder)


def test_a_read_only_folder_is_named_and_changes_nothing(folder):
    for path in (*folder.iterdir(), folder):
        if os.getuid() == 0:
            shutil.chown(path, NOBODY)
    folder.chmod(0o500)
    existing, new = python(HINDERED, folder, "read-only", NOBODY).splitlines()
    folder.chmod(0o700)
    assert "read-only" in existing and "Permission denied" in new
    assert_unchanged(folder)


@pytest.mark.parametrize("kept", [0, 100, 4096])
def test_a_damaged_file_is_named_left_alone_and_spares_the_others(folder, kept):
    path = database(folder)
    path.write_bytes(damaged := path.read_bytes()[:kept].ljust(path.stat().st_size, b"\xee"))
    with doxa.open(folder, embedder=None) as store:
        memory = store.memory("noor")
        for use in (memory.episodes, memory.verify, lambda: memory.observe("Second.")):
            with pytest.raises(doxa.StorageError, match="damaged"):
                use()
        store.memory("ivo").observe("Unharmed.")
        with pytest.warns(doxa.DoxaWarning, match=f"{path.name}.*damaged"):
            assert store.tenants() == ["ivo"]
    assert path.read_bytes() == damaged


RIVAL = """
import doxa, sys
with doxa.open(sys.argv[1], embedder=None) as store:
    memory = store.memory("noor")
    print("ready")
    sys.stdin.readline()
    for number in range(5):
        memory.remember("Noor", "livesIn", f"Town {sys.argv[2]} {number}")
        assert len(memory.facts("Noor", "livesIn")) == 1
"""


def test_eight_processes_never_leave_two_current_values(tmp_path):
    with ExitStack() as running:
        rivals = [running.enter_context(start(RIVAL, tmp_path, number)) for number in range(8)]
        for rival in rivals:
            rival.stdout.readline()
        for rival in rivals:
            rival.stdin.close()
    assert [rival.returncode for rival in rivals] == [0] * 8
    with doxa.open(tmp_path, embedder=None) as store:
        statuses = [fact.status for fact in store.memory("noor").history("Noor")]
        assert (len(statuses), statuses.count("current")) == (40, 1)
        assert store.memory("noor").verify().ok


def test_an_emptied_file_is_damaged_and_not_an_empty_tenant(folder, tmp_path):
    with doxa.open(folder, embedder=None) as store:
        memory = store.memory("noor")
        assert memory.verify().ok
        os.truncate(database(folder), 0)

        for call in (memory.verify, memory.audit, lambda: memory.observe("Second.")):
            with pytest.raises(doxa.StorageError, match="damaged"):
                call()
        with pytest.raises(doxa.StorageError, match="incomplete"):
            store.backup(tmp_path / "backup")
    with doxa.open(folder) as store, pytest.raises(doxa.StorageError, match="damaged"):
        store.memory("noor").facts()
    assert database(folder).stat().st_size == 0


def interrupted(step, call):
    """Raises KeyboardInterrupt at a line of the storage or the writer, and keeps the traceback."""
    steps = itertools.count()

    def trace(frame, event, argument):
        if not re.search(r"doxa.(storage|tenant.(writer|snapshot))", frame.f_code.co_filename):
            return None
        # A signal is never handled between a `with` block's last line and the release of a lock.
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
        harmless = frame.f_code.co_name.startswith(("<", "released")) or line.startswith("with ")
        if event in ("call", "line") and not harmless and next(steps) == step:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt as error:
        return error
    finally:
        sys.settrace(None)
    return None


def test_an_interrupt_at_any_line_of_a_write_keeps_no_lock(location):
    hasty = {"embedder": None, "policy": doxa.Policy(write_timeout=2)}
    with doxa.open(location, **hasty) as store, ThreadPoolExecutor(1) as elsewhere:
        task, kept = store.memory("noor").task("count"), []
        task["step"] = 0
        stride = 1 if isinstance(location, Path) else 7
        while error := interrupted(len(kept) * stride, lambda: task.update(step=-1)):
            kept.append(error)
            elsewhere.submit(task.update, step=len(kept)).result()

        assert len(kept) > 50
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        kept.clear()  # an idle connection may be left to the collector
        gc.collect()


def test_audit_raises_no_alarm_after_another_has_written(folder):
    with doxa.open(folder, embedder=None) as one, doxa.open(folder, embedder=None) as other:
        for number in range(20):
            other.memory("noor").observe(f"Reading number {number} of the boiler.")
            assert one.memory("noor").audit().problems == []


def test_the_journal_stays_short_while_the_store_is_open(folder):
    with doxa.open(folder, embedder=None) as store:
        for number in range(60):
            store.memory("noor").observe(f"{number} " + "x" * 300_000)
        assert Path(f"{database(folder)}-wal").stat().st_size < 6 << 20
