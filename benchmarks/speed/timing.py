"""Timing that compares fairly on a noisy machine."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROUNDS = 10


def side_by_side(cases: Sequence, **contenders: Callable) -> dict[str, float]:
    """The median seconds for a case. Contenders take turns, so a slow spell hits them all."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(ROUNDS):
        for name, run in contenders.items():
            for case in cases[turn::ROUNDS]:
                began = time.perf_counter()
                run(case)
                times[name].append(time.perf_counter() - began)
    return {name: statistics.median(taken) for name, taken in times.items()}


def once(run: Callable) -> float:
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def after_a_write(memory, people: Sequence, read: Callable) -> float:
    """The median seconds for a read that follows a superseding write."""
    times = []
    for rows in people:
        memory.remember(rows[0].subject, "livesIn", "Port Elsewhere")
        times.append(once(read))
    return statistics.median(times)


def cold(command: Sequence[str]) -> float:
    """The median seconds for a whole process."""

    def run(_):
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        if finished.returncode:
            raise RuntimeError(finished.stderr or finished.stdout)

    return side_by_side(range(7), cold=run)["cold"]


def peak_megabytes(pid: int | str = "self") -> float:
    """The most memory that a process has held, with that of its live children. Linux only."""
    folder = Path("/proc") / str(pid)
    (line,) = (each for each in (folder / "status").read_text().splitlines() if "VmHWM" in each)
    lists = folder.glob("task/*/children")
    children = [child for listed in lists for child in listed.read_text().split()]
    return int(line.split()[1]) / 1024 + sum(map(peak_megabytes, children))
