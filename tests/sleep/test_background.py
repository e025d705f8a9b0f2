"""Sleep in the background: when it is due, once, and with a clean stop."""

import queue
import threading

import pytest

import doxa
from doxa.memory.sleeper import Sleeper

QUICK = 0.02


def opened(location, extractor):
    return doxa.open(location, embedder=None, extractor=extractor)


def test_a_tenant_sleeps_once_it_is_quiet(store, memory, clock):
    slept = queue.Queue()
    memory.observe("I live in Leeds.")
    with store.sleep_in_background(quiet=QUICK, on_sleep=lambda *each: slept.put(each)):
        with pytest.raises(queue.Empty):
            slept.get(timeout=10 * QUICK)
        clock.advance(minutes=1)
        tenant, report = slept.get(timeout=30)

    assert (tenant, report.episodes, memory.facts()[0].value) == ("noor", 1, "Leeds")
    assert slept.empty()


def test_of_two_stores_only_one_reads_an_episode(location):
    read, slept, go = [], queue.Queue(), threading.Event()

    def extractor(episode, *_):
        read.append(episode.id)
        go.wait(20 * QUICK)
        return []

    with opened(location, extractor) as one, opened(location, extractor) as other:
        said = one.memory("noor").observe("I live in Leeds.")
        for each in (one, other):
            each.sleep_in_background(quiet=QUICK, on_sleep=lambda *done: slept.put(done))
        slept.get(timeout=30)

    assert read == [said.id]
    assert not any(thread.name == "doxa-sleep" for thread in threading.enumerate())


def test_a_failure_is_reported_and_tried_again(location):
    answers, slept = [OSError("the model is down"), []], queue.Queue()

    def extractor(*_):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    with opened(location, extractor) as store:
        store.memory("noor").observe("I live in Leeds.")
        sleeper = store.sleep_in_background(quiet=QUICK, on_sleep=lambda _, done: slept.put(done))
        first, second = (slept.get(timeout=30) for _ in range(2))

    assert isinstance(sleeper, Sleeper)
    assert "the model is down" in first.failed[0].reason
    assert (second.episodes, second.failed) == (1, [])
