"""What records share: collections that are frozen too, and a view for notebooks."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, NoReturn, TypeVar

from doxa.model.errors import UsageError

_Member = TypeVar("_Member")


class FrozenList(list[_Member]):
    """A list that cannot be changed. It is hashable, and also equals a tuple of the same items."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (list(self),)

    def __copy__(self) -> list[_Member]:
        return list(self)

    def __iadd__(self, more: Iterable[_Member]) -> list[_Member]:  # type: ignore[misc, override]
        """As with a tuple, the name is given a new collection."""
        return [*self, *more]

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise UsageError("A record's lists cannot be changed. Make a copy with list().")

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __imul__ = _refuse


class Frozen:
    """For a frozen dataclass. Each field that is annotated as a `Sequence` holds a `FrozenList`."""

    _sequences: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        declared = inspect.get_annotations(cls).items()
        cls._sequences += tuple(
            name for name, kind in declared if str(kind).startswith("Sequence[")
        )

    def __post_init__(self) -> None:
        values = vars(self)
        for name in self._sequences:
            values[name] = FrozenList(values[name])


_Record = TypeVar("_Record")


class Shown:
    """Gives a result its HTML in a notebook."""

    _render: ClassVar[Callable[[object], str | None]]
    """Set by the package, since `display` builds on these records."""

    def _repr_html_(self) -> str | None:
        return Shown._render(self)


class Listing(Shown, list[_Record]):
    """A list like any other, which a notebook shows as a table."""


class History(Listing[_Record]):
    """A list like any other, which a notebook shows as a timeline."""


class Sent(NamedTuple):
    """A file or a data frame that a client has sent to be loaded."""

    name: str
    uri: str
    content: bytes
    rows: list[Any] | None
