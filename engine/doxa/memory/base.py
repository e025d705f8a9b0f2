"""What every group of verbs shares."""

from __future__ import annotations

from doxa.sparql.pool import Views
from doxa.tenant.snapshot import Access


class Handle:
    def __init__(self, access: Access, views: Views) -> None:
        self._access = access
        self._views = views
