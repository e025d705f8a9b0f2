"""What every group of verbs shares."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

from doxa.model.errors import DoxaWarning, ProviderError
from doxa.model.extraction import Extractor
from doxa.tenant.closures import Closures
from doxa.tenant.layers import require_shared
from doxa.tenant.snapshot import Access, Snapshot

if TYPE_CHECKING:
    from doxa.providers.embedders import Embedder
    from doxa.providers.entailment import Entailment
    from doxa.recall.recaller import Recaller
    from doxa.sparql.pool import Views


class Default:
    """Stands for the part that doxa comes with, where None turns the part off."""

    def __repr__(self) -> str:
        return "<built in>"


class Services:
    """What a store's tenants share above storage. Each part is made when it is first needed."""

    def __init__(
        self,
        embedder: Embedder | Default | None,
        extractor: Extractor | Default | None,
        entailment: Entailment | Default | None,
        closures: Closures,
    ) -> None:
        self._closures = closures
        self._views: Views | None = None
        self._embedder, self._extractor = embedder, extractor
        self._entailment, self._phrases_only = entailment, False
        self._recaller: Recaller | None = None
        self._unverified: dict[str, dict[str, set[bytes]]] = {}
        self._lock = threading.Lock()

    @property
    def views(self) -> Views:
        with self._lock:
            if self._views is None:
                from doxa.sparql.pool import Views

                self._views = Views()
            return self._views

    @property
    def recaller(self) -> Recaller:
        with self._lock:
            if self._recaller is None:
                from doxa.providers.embedders import LocalEmbedder
                from doxa.recall.recaller import Recaller

                embedder = self._embedder
                self._recaller = Recaller(
                    LocalEmbedder() if isinstance(embedder, Default) else embedder
                )
            return self._recaller

    @property
    def extractor(self) -> Extractor | None:
        with self._lock:
            if isinstance(self._extractor, Default):
                from doxa.extraction.phrases import PhraseExtractor

                self._extractor = PhraseExtractor()
            return self._extractor

    def entails(self, pairs: Sequence[tuple[str, str]]) -> Sequence[float]:
        """Without a working model nothing is entailed."""
        return self.judge(pairs) or [0.0] * len(pairs)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Sequence[float] | None:
        """None without a working model, and a warning says why."""
        from doxa.providers.entailment import LocalEntailment, probabilities

        model = LocalEntailment() if isinstance(self._entailment, Default) else self._entailment
        if not self._phrases_only:
            try:
                if model is None:
                    raise ProviderError("the store was opened with no entailment model")
                return probabilities(model, pairs) if pairs else []
            except ProviderError as error:
                # The local model will not mend by itself, and each try could be a long download.
                self._phrases_only = isinstance(model, LocalEntailment | None)
                warnings.warn(
                    f"Text is read by phrases alone, since {error}", DoxaWarning, stacklevel=2
                )
        return None

    def unverified(self, tenant: str) -> dict[str, set[bytes]]:
        """The erased text that a failed erasure has yet to be searched for."""
        return self._unverified.setdefault(tenant, {})

    def drop(self, tenant: str) -> None:
        """Lets go of what is held in memory for a tenant."""
        for part in (self._views, self._recaller, self._closures):
            if part is not None:
                part.drop(tenant)

    def close(self) -> None:
        self._closures.drop()
        if self._views is not None:
            self._views.close()


class Handle:
    def __init__(self, access: Access, services: Services, shared: Sequence[Access] = ()) -> None:
        self._access = access
        self._services = services
        self._shared = shared

    @property
    def owner(self) -> str:
        """The entity that "I" and "my" mean: the one that was named or stored, or the tenant."""
        with Snapshot(self._access):
            return self._access.owner

    def _layers(self) -> Sequence[Access]:
        """Checked at each read, since a layer may stop being shared while it is mounted."""
        for layer in self._shared:
            require_shared(layer)
        return self._shared
