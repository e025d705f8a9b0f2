"""Choosing a media type by a request's Accept header."""

from __future__ import annotations

import re
from collections.abc import Iterable

_QUALITY = re.compile(r";\s*q\s*=\s*([01](?:\.[0-9]*)?|\.[0-9]+)")


def acceptable(accept: str, offered: Iterable[str]) -> list[str]:
    """The offered types that the client takes, best first. Ties keep the order of the offer."""
    qualities = dict(map(_parse, (accept.strip().lower() or "*/*").split(",")))

    def quality(media_type: str) -> float:
        ranges = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next((qualities[each] for each in ranges if each in qualities), 0.0)

    return sorted(filter(quality, offered), key=quality, reverse=True)


def _parse(entry: str) -> tuple[str, float]:
    found = _QUALITY.search(entry)
    return entry.partition(";")[0].strip(), float(found[1]) if found else 1.0
