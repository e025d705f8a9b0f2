"""The hook by which a notebook shows a result. `display` draws it, and is imported only then."""

from __future__ import annotations

from typing import TypeVar

_Record = TypeVar("_Record")


class Shown:
    def _repr_html_(self) -> str | None:
        from doxa.display.notebook import html

        return html(self)


class Listing(Shown, list[_Record]):
    """A list like any other, which a notebook shows as a table."""


class History(Listing[_Record]):
    """A list like any other, which a notebook shows as a timeline."""
