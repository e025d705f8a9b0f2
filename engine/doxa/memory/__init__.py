"""The public face of one tenant. Each module here holds one group of its verbs."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from doxa.memory.aio import AsyncMemory
from doxa.memory.beliefs import Beliefs
from doxa.memory.episodes import Episodes
from doxa.memory.files import Files
from doxa.memory.graphs import Graphs
from doxa.memory.lifecycle import Lifecycle
from doxa.memory.recalling import Recalling
from doxa.model.enums import Sensitivity
from doxa.model.terms import require_text


class Memory(Beliefs, Episodes, Files, Graphs, Recalling, Lifecycle):
    """One tenant's memory, from `Store.memory`. It is safe to share between threads."""

    @property
    def tenant(self) -> str:
        return self._access.tenant

    @property
    def clearance(self) -> Sensitivity:
        return self._access.clearance

    @property
    def read_only(self) -> bool:
        return self._access.read_only

    @property
    def aio(self) -> AsyncMemory:
        """The same verbs, awaitable."""
        return AsyncMemory(self)

    def tools(
        self, *, source: str = "agent", allow_forget: bool = False
    ) -> list[Callable[..., dict[str, Any]]]:
        """Plain typed functions for an agent framework, bound to this tenant and to one source.

        They are recall, check, relations, query, check_text, wake and pending; remember, observe
        and learn unless this memory is read-only; and forget if it is allowed. A refusal is
        returned under "error", not raised.
        """
        from doxa.memory.tools import tools

        access = copy(self._access)
        access.actor = access.actor or require_text(source, "source")
        return tools(Memory(access, self._services, self._shared), access, source, allow_forget)

    def __repr__(self) -> str:
        return f"<Memory of {self.tenant!r}, cleared for {self.clearance}>"
