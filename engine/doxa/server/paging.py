"""Pages of a listing. A cursor marks records, so writes between pages do not shift it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from operator import attrgetter
from typing import Any, Generic, TypeVar

from pydantic import Field

import doxa
from doxa.server.errors import Refusal
from doxa.server.fields import Fields, ReadScope

Record = TypeVar("Record")
Key = Callable[[Record], object]

_BY_ID = attrgetter("id")
_MARK_LENGTH = 16
_GROWTH = 4


class Paged(Fields):
    limit: int = Field(100, ge=1, le=1000, description="The most items on the page.")
    cursor: str | None = Field(
        None,
        pattern=f"^[0-9a-f]{{{2 * _MARK_LENGTH}}}$",
        description="The `next` of the page before.",
    )

    def filters(self) -> dict[str, Any]:
        given = self.model_dump(exclude={"limit", "cursor"})
        try:
            return given | ({"where": json.loads(given["where"])} if given.get("where") else {})
        except (ValueError, RecursionError) as error:
            raise doxa.InputError(f"where is not JSON: {error}") from None


class ScopedQuery(Paged):
    scope: ReadScope = None


@dataclass(frozen=True)
class Page(Generic[Record]):
    items: list[Record]
    next: str | None


def page_of(records: Sequence[Record], asked: Paged, key: Key[Record] = _BY_ID) -> Page[Record]:
    if (start := _start(records, asked.cursor, key)) is None:
        message = "The records at this cursor have left the list. Start from its first page."
        raise Refusal(HTTPStatus.GONE, message)
    end = start + asked.limit
    items = list(records[start:end])
    if end >= len(records):
        return Page(items, None)
    return Page(items, _mark(key(items[-1])) + _mark(key(records[end])))


def page_of_latest(
    listing: Callable[..., Sequence[Record]], asked: Paged, key: Key[Record] = _BY_ID
) -> Page[Record]:
    """A page, newest first, of a method that lists its latest `limit` records oldest first."""
    count = asked.limit + 1
    while len(records := listing(**asked.filters(), limit=count)[::-1]) == count:
        start = _start(records, asked.cursor, key)
        if start is not None and start + asked.limit < count:
            break
        count *= _GROWTH
    return page_of(records, asked, key)


def _start(records: Sequence[Record], cursor: str | None, key: Key[Record]) -> int | None:
    """A cursor marks the records on both sides of a page's end, in case one of them goes."""
    if cursor is None:
        return 0
    last, following = cursor[:_MARK_LENGTH], cursor[_MARK_LENGTH:]
    marks = [_mark(key(record)) for record in records]
    if last in marks:
        return marks.index(last) + 1
    return marks.index(following) if following in marks else None


def _mark(key: object) -> str:
    return hashlib.sha256(str(key).encode()).hexdigest()[:_MARK_LENGTH]
