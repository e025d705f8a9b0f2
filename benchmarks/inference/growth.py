"""Shapes of data whose cost could grow faster than they do, each at a size and ten times that."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

import doxa
from speed.facts import word
from speed.timing import once

Verbs = dict[str, Callable[[], object]]

_DAY = datetime(2020, 1, 1, tzinfo=UTC)
_REPEATS = 7


def restated(memory: doxa.Memory, size: int) -> Verbs:
    for _ in range(size):
        memory.remember("noor", "livesIn", "Lisbon")
    return {
        "wake": memory.wake,
        "recall": partial(memory.recall, "Where does noor live?"),
        "check": partial(memory.check, "noor", "livesIn", "Lisbon"),
    }


def mixed_sources(memory: doxa.Memory, size: int) -> Verbs:
    for number in range(size):
        source, since = ("user", "agent", "web")[number % 3], _DAY + timedelta(days=number)
        memory.remember("noor", "worksAt", f"{word(number)} Labs", since=since, source=source)
    return {
        "check": partial(memory.check, "noor", "worksAt", "Acme"),
        "history": partial(memory.history, "noor", "worksAt"),
        "pending": memory.pending,
    }


def aliases(memory: doxa.Memory, size: int) -> Verbs:
    memory.remember("noor", "worksAt", "Acme")
    memory.remember("noor", "livesIn", "Lisbon")
    for number in range(size):
        memory.alias("noor", word(number))
    more = map(word, range(size, size + _REPEATS + 1))
    return {
        "facts": partial(memory.facts, "noor"),
        "alias": lambda: memory.alias("noor", next(more)),
    }


def chain(memory: doxa.Memory, size: int) -> Verbs:
    for number in range(size):
        memory.remember(word(number), "locatedIn", word(number + 1))
    return {
        "facts": partial(memory.facts, word(0)),
        "facts, by value": partial(memory.facts, None, "locatedIn", word(size)),
    }


def long_episode(memory: doxa.Memory, size: int) -> Verbs:
    numbers = iter(range(10**9))

    def sleep() -> None:
        text = ""
        while len(text) < 1000 * size:
            name = word(next(numbers) * 7919 % 20**5 + 20**5)
            text += f"{name} works at {name} Labs. We spoke about the {name.lower()} report today. "
        memory.observe(text[: 1000 * size])
        memory.sleep()

    return {"sleep": sleep}


SHAPES = {
    "One fact restated": (restated, 50),
    "A slot that mixes sources": (mixed_sources, 30),
    "Aliases of one entity": (aliases, 6),
    "A `locatedIn` chain": (chain, 30),
    "Kilobytes in one episode": (long_episode, 10),
}


def _times(shape: Callable[[doxa.Memory, int], Verbs], size: int) -> dict[str, float]:
    """Each read follows a write. There is no model, whose cost would hide the engine's."""
    with tempfile.TemporaryDirectory() as folder, doxa.open(folder, embedder=None) as store:
        found, verbs = {}, shape(memory := store.memory("noor"), size)
        for name, verb in verbs.items():
            times = []
            for number in range(1 + (_REPEATS if name != "sleep" else 1)):
                memory.remember("Ivo", "likes", word(number))
                times.append(once(verb))
            found[name] = statistics.median(times[1:])
        return found


def table() -> Iterator[list[str]]:
    yield ["Shape", "Sizes", "Verb", "Smaller", "Larger", "Ratio"]
    for title, (shape, size) in SHAPES.items():
        small, large = _times(shape, size), _times(shape, 10 * size)
        for verb in small:
            times = (f"{each[verb] * 1000:,.1f} ms" for each in (small, large))
            yield [title, f"{size}, {10 * size}", verb, *times, f"{large[verb] / small[verb]:.1f}×"]
