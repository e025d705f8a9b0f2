"""Finds byte strings, in any ASCII case. As a script, it searches an SQLite file and its journals.

The script reads a JSON list of the strings in hexadecimal, and prints those that it found. It
imports nothing of doxa's, so that it starts at once.
"""

from __future__ import annotations

import json
import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

# A whole number of pages, whatever their size, and small enough to stay in the processor's cache.
_CHUNK = 1 << 16
# For this few needles, a search that skips overlaps uses SIMD and is ten times as fast. It finds
# something wherever the full search would, so it can rule a chunk out.
_MOST_SCREENED = 64
# A full table of transitions is three times as fast, and takes up to 1 KB for each needle's byte.
_MOST_TABULATED = 20_000

# The names are those of SQLite's file format.
_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 10, 13
_PAGE_SIZE_AT = 16
_PAGE_NUMBER_SIZE = 4
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)
_FIRST_STRING_TYPE = len(_NUMBER_SIZES)

Chance = Callable[[bytes, int, int], bool]
"""Whether a match, given by its place in a chunk, is a coincidence."""


class _Matcher:
    """Finds every occurrence of some needles, those that overlap included."""

    def __init__(self, needles: Sequence[bytes]) -> None:
        from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

        self.needles = needles
        table = Implementation.DFA if sum(map(len, needles)) <= _MOST_TABULATED else None
        self._every = BytesAhoCorasick(needles, implementation=table)
        self._screen = None
        if len(needles) <= _MOST_SCREENED:
            self._screen = BytesAhoCorasick(needles, MatchKind.LeftmostFirst)

    def matches(self, text: bytes) -> list[tuple[bytes, int, int]]:
        if self._screen is not None and not self._screen.find_matches_as_indexes(text):
            return []
        found = self._every.find_matches_as_indexes(text, overlapping=True)
        return [(self.needles[index], start, end) for index, start, end in found]


def search(
    needles: Sequence[bytes], chunks: Iterable[bytes], is_chance: Chance | None = None
) -> set[bytes]:
    """A needle may lie across two chunks."""
    matcher, found, repeats = _Matcher(needles), set[bytes](), 0
    overlap, tail = max(map(len, needles), default=0), b""
    for chunk in chunks if needles else ():
        text, shift = tail + chunk.lower(), len(tail)
        for needle, start, end in matcher.matches(text):
            if needle in found:
                repeats += 1
            elif end > shift and (
                start < shift or not (is_chance and is_chance(chunk, start - shift, end - shift))
            ):
                found.add(needle)
        if len(found) == len(needles):
            break
        tail = text[-overlap:]
        # A common word would otherwise be reported again for every chunk.
        if repeats > len(matcher.needles):
            matcher, repeats = _Matcher([each for each in needles if each not in found]), 0
    return found


def search_database(needles: Sequence[bytes], database: Path, *journals: Path) -> set[bytes]:
    with database.open("rb") as file:
        stated = int.from_bytes(file.read(_PAGE_SIZE_AT + 2)[_PAGE_SIZE_AT:])
    size = stated if stated > 1 else 1 << 16

    def is_chance(chunk: bytes, start: int, end: int) -> bool:
        top = start - start % size
        return _formed_by_layout(chunk[top : top + size], start - top, end - top)

    return search(needles, _chunks([database]), is_chance) | search(needles, _chunks(journals))


def _formed_by_layout(page: bytes, start: int, end: int) -> bool:
    """Whether bytes are in use, yet in no single text or blob.

    A row that ends in "car", next to one that is 100 bytes long, spells "card".
    """
    if page[0] == 0:
        return start < _PAGE_NUMBER_SIZE  # an overflow page opens with the next one's number
    cells = _cells(page)
    if any(start < cell < end for cell in cells):
        return True
    if not (before := [cell for cell in cells if cell <= start]):
        return False
    strings, cell_end = _strings_in_cell(page, max(before))
    return start < cell_end and not any(left <= start and end <= right for left, right in strings)


def _cells(page: bytes) -> Sequence[int]:
    if page[0] not in (_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF):
        return ()
    first, count = 12 if page[0] == _INDEX_INTERIOR else 8, int.from_bytes(page[3:5])
    return struct.unpack_from(f">{count}H", page, first) if first + 2 * count < len(page) else ()


def _strings_in_cell(page: bytes, place: int) -> tuple[list[tuple[int, int]], int]:
    """Where its texts and blobs lie, and where it ends."""
    if page[0] == _INDEX_INTERIOR:
        place += _PAGE_NUMBER_SIZE
    _, record = _varint(page, place)
    if page[0] == _TABLE_LEAF:
        _, record = _varint(page, record)
    header_size, place = _varint(page, record)
    strings, value = [], record + header_size
    while place < min(record + header_size, len(page)):
        serial_type, place = _varint(page, place)
        if serial_type < _FIRST_STRING_TYPE:
            value += _NUMBER_SIZES[serial_type]
        else:
            strings.append((value, value + (serial_type - _FIRST_STRING_TYPE) // 2))
            value = strings[-1][1]
    return strings, value


def _varint(page: bytes, place: int) -> tuple[int, int]:
    """The number, and the place after it."""
    number = 0
    for byte in page[place : place + 9]:
        number, place = number << 7 | byte & 0x7F, place + 1
        if byte < 0x80:
            break
    return number, place


def _chunks(paths: Iterable[Path]) -> Iterator[bytes]:
    for path in paths:
        try:
            with path.open("rb") as file:
                yield from iter(lambda: file.read(_CHUNK), b"")
        except FileNotFoundError:
            continue  # there is no journal


if __name__ == "__main__":
    asked = [bytes.fromhex(needle) for needle in json.load(sys.stdin)]
    present = search_database(asked, *map(Path, sys.argv[1:]))
    json.dump([needle.hex() for needle in present], sys.stdout)
