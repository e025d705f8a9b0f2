"""Several processes that serve one socket."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any

import doxa
from doxa.server.running import discreet_logging, log

# One that dies sooner than this would do so again and again.
_SHORTEST_LIFE = 5.0


def supervise(work: Callable[[], None], count: int) -> None:
    """Replaces a worker that dies. Told to stop, it lets each finish its requests."""
    if not hasattr(os, "fork"):
        raise doxa.UsageError("--workers needs fork, which Windows lacks. Start several servers")
    started: dict[Any, float] = {}
    # Only this process keeps the writing end, so the workers see it close if it is killed.
    lifeline = os.pipe()

    def start() -> None:
        process = multiprocessing.get_context("fork").Process(target=_work, args=(work, *lifeline))
        process.start()
        started[process] = time.monotonic()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with discreet_logging():
            for _ in range(count):
                start()
            while ended := wait([process.sentinel for process in started]):
                for process in [each for each in started if each.sentinel in ended]:
                    process.join()
                    if time.monotonic() - started.pop(process) < _SHORTEST_LIFE:
                        raise doxa.UsageError(f"A worker ended at once, with {process.exitcode}")
                    log.error("A worker ended with %s, and is replaced", process.exitcode)
                    start()
    except KeyboardInterrupt:
        return
    finally:
        for process in started:
            process.terminate()
        for process in started:
            process.join()


def _work(work: Callable[[], None], reading: int, writing: int) -> None:
    def end_with_parent() -> None:
        os.read(reading, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    os.close(writing)
    threading.Thread(target=end_with_parent, daemon=True).start()
    # The web server stops on the signal, and then raises it again.
    with contextlib.suppress(KeyboardInterrupt):
        work()
