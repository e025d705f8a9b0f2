"""Finds byte strings, in any ASCII case. As a script, it searches the files that it is given.

The script reads a JSON list of the strings in hexadecimal, and prints those that it found.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_CHUNK = 1 << 20


def search(needles: Sequence[bytes], chunks: Iterable[bytes]) -> set[bytes]:
    """A needle may lie across two chunks."""
    from ahocorasick_rs import BytesAhoCorasick

    found: set[bytes] = set()
    left, overlap, tail = list(needles), max(map(len, needles), default=1) - 1, b""
    matcher = BytesAhoCorasick(left)
    for chunk in chunks if left else ():
        text = tail + chunk.lower()
        matches = matcher.find_matches_as_indexes(text, overlapping=True)
        found.update(left[index] for index, _, _ in matches)
        tail = text[len(text) - overlap :]
        if len(found) == len(needles):
            break
        # A common word would otherwise be reported again for every chunk.
        if len(matches) > len(left):
            left = [needle for needle in left if needle not in found]
            matcher = BytesAhoCorasick(left)
    return found


def _chunks(paths: Iterable[str]) -> Iterator[bytes]:
    for path in paths:
        try:
            with Path(path).open("rb") as file:
                yield from iter(lambda: file.read(_CHUNK), b"")
        except FileNotFoundError:
            continue  # there is no journal


if __name__ == "__main__":
    asked = [bytes.fromhex(needle) for needle in json.load(sys.stdin)]
    json.dump([needle.hex() for needle in search(asked, _chunks(sys.argv[1:]))], sys.stdout)
