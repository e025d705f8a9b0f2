"""Every error that doxa raises descends from `DoxaError`.

Two carry a record, and stand beside it: `ContradictionError` and `ShapeError`.
"""


class DoxaError(Exception):
    """The root of doxa's errors."""


class InputError(DoxaError, ValueError):
    """An argument cannot be used. Nothing was stored."""


class LoadError(InputError):
    """A file cannot be read. Nothing was stored."""


class NotFoundError(DoxaError, LookupError):
    """No record that the caller may see has this id or name."""


class UsageError(DoxaError, TypeError):
    """An object was used in a way that it does not support."""


class ReadOnlyError(DoxaError):
    """A write was tried on a memory opened with `read_only=True`."""


class QueryError(DoxaError):
    """A SPARQL query is malformed, refused or failed."""


class QueryTimeoutError(QueryError, TimeoutError):
    """A SPARQL query was stopped at its timeout."""


class TooLargeError(DoxaError):
    """More facts follow from a tenant's claims than the policy's `largest_closure`."""


class StorageError(DoxaError):
    """The store cannot be read or written."""


class BusyError(StorageError):
    """Another writer held the tenant for longer than the policy's `write_timeout`."""


class FormatError(StorageError):
    """The store is in a format that this release does not know."""


class ProviderError(DoxaError):
    """A model cannot be downloaded, loaded or reached, or its answer cannot be used."""


class ExtractionError(ProviderError):
    """A language model answered, but not as asked. This is not the same as finding no facts."""


class ServerError(DoxaError):
    """A server cannot be reached, or refused a request. `status` is its HTTP status, if any."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class DoxaWarning(UserWarning):
    """doxa went on with less than it would like, such as no embedder."""


def shown(given: object) -> str:
    """An argument as an error quotes it. Python refuses to spell a very long whole number."""
    too_long = isinstance(given, int) and given.bit_length() > 200
    return "a number of over 60 digits" if too_long else repr(given)[:80]
