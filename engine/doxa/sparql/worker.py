"""The subprocess that holds an Oxigraph store, and the messages that it exchanges.

It is run by file path and imports nothing of doxa, so that it starts quickly. Each request on
its standard input gets one reply on its standard output.
"""

from __future__ import annotations

import json
import os
import re
import signal
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

MAX_RESULT_ROWS = 2_000_000
MAX_RESULT_BYTES = 256 * 2**20
MAX_QUERY_MEMORY = 2 * 2**30

HEADER = struct.Struct("<BQ")  # a message's kind, and the length of what follows
OUT_OF_MEMORY = 75  # an exit code
SERVICE_REFUSAL = "SERVICE is refused: a query reads only this memory, and calls no other server"

# Oxigraph recurses over a query, and the default stack is 1 MB or less on some systems.
_STACK_BYTES = 64 * 2**20
_WATCH_SECONDS = 0.1
_GRACE_SECONDS = 2
_SERVICE = re.compile("(?<=ser)v(?=ice)", re.IGNORECASE | re.ASCII)


class Request(IntEnum):
    ADD = 1
    REMOVE = 2
    QUERY = 3


class Reply(IntEnum):
    DONE = 1
    ROWS = 2  # SPARQL's TSV
    TRIPLES = 3  # N-Triples
    BOOLEAN = 4
    MALFORMED = 5
    FAILED = 6


class _RefusedError(Exception):
    pass


class _CappedOutput:
    """Collects a result of one row a line, and stops its evaluation if it grows too large."""

    def __init__(self, header_lines: int) -> None:
        self.content = bytearray()
        self._rows = -header_lines

    def write(self, chunk: bytes) -> int:
        self._rows += chunk.count(b"\n")
        if self._rows > MAX_RESULT_ROWS or len(self.content) + len(chunk) > MAX_RESULT_BYTES:
            raise _RefusedError(
                f"the result is over the limit of {MAX_RESULT_ROWS:,} rows or "
                f"{MAX_RESULT_BYTES // 2**20} MB: narrow the query, or add a LIMIT"
            )
        self.content += chunk
        return len(chunk)

    def flush(self) -> None:
        """Oxigraph calls this, and nothing is held back."""


class _Dataset:
    def __init__(self) -> None:
        import pyoxigraph

        self._oxigraph = pyoxigraph
        self._store = pyoxigraph.Store()

    def add(self, nquads: bytes) -> None:
        # Store.load would give the blank nodes new labels.
        self._store.bulk_extend(self._oxigraph.parse(nquads, self._oxigraph.RdfFormat.N_QUADS))

    def remove(self, nquads: bytes) -> None:
        for quad in self._oxigraph.parse(nquads, self._oxigraph.RdfFormat.N_QUADS):
            self._store.remove(quad)
        # A graph that was emptied would still match `GRAPH ?g {}`.
        for graph in list(self._store.named_graphs()):
            if next(self._store.quads_for_pattern(None, None, None, graph), None) is None:
                self._store.remove_graph(graph)

    def query(self, sparql: str, prefixes: dict[str, str]) -> tuple[Reply, bytes | bytearray]:
        oxigraph = self._oxigraph
        if _SERVICE.search(sparql):
            self._refuse_service(sparql, prefixes)
        result = self._store.query(sparql, prefixes=prefixes)
        if isinstance(result, oxigraph.QueryBoolean):
            return Reply.BOOLEAN, bytes([bool(result)])
        if isinstance(result, oxigraph.QuerySolutions):
            output = _CappedOutput(header_lines=1)
            result.serialize(output, oxigraph.QueryResultsFormat.TSV)
            return Reply.ROWS, output.content
        output = _CappedOutput(header_lines=0)
        result.serialize(output, oxigraph.RdfFormat.N_TRIPLES)  # type: ignore[arg-type]
        return Reply.TRIPLES, output.content

    def _refuse_service(self, sparql: str, prefixes: dict[str, str]) -> None:
        """With "service" misspelled throughout, a query parses only if none was the keyword."""
        # The misspelling must be new, or it could turn the keyword into a declared prefix.
        names = " ".join([sparql, *prefixes]).lower()
        letter = next((each for each in "zqxjkwyhgfbmp" if f"ser{each}ice" not in names), None)
        if letter is None:
            raise _RefusedError(SERVICE_REFUSAL)

        def misspell(text: str) -> str:
            return _SERVICE.sub(lambda v: letter if v[0] == "v" else letter.upper(), text)

        try:
            self._parse(misspell(sparql), {misspell(name): iri for name, iri in prefixes.items()})
        except SyntaxError:
            self._parse(sparql, prefixes)  # a mere slip gets its own error
            raise _RefusedError(SERVICE_REFUSAL) from None

    def _parse(self, sparql: str, prefixes: dict[str, str]) -> None:
        """Raises SyntaxError for a malformed query, and evaluates nothing.

        pyoxigraph has no call that only parses. But it parses before it looks at the other
        arguments, and these two exclude each other. A text that cannot parse confirms the order.
        """

        def parse(text: str) -> SyntaxError | None:
            try:
                self._store.query(
                    text, prefixes=prefixes, use_default_graph_as_union=True, default_graph=[]
                )
            except SyntaxError as error:
                return error
            except ValueError as error:
                if "use_default_graph_as_union" not in str(error):
                    raise
                return None
            raise _RefusedError(unsupported)

        unsupported = "this release of pyoxigraph cannot check a query for SERVICE"
        if parse("?") is None or parse("ASK {}") is not None:
            raise _RefusedError(unsupported)
        if error := parse(sparql):
            raise error


class _Watchdog:
    """Ends this process when its owner is gone, or when a query takes too much memory."""

    def __init__(self, owner: int) -> None:
        self._owner = owner
        self._memory_ceiling: int | None = None

    @contextmanager
    def over_query(self, timeout: float) -> Iterator[None]:
        if sys.platform != "win32":
            self._memory_ceiling = _peak_memory() + MAX_QUERY_MEMORY
            # Oxigraph parses with the interpreter locked, when only a signal can stop it.
            signal.setitimer(signal.ITIMER_REAL, timeout + _GRACE_SECONDS)
        try:
            yield
        finally:
            self._memory_ceiling = None
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_REAL, 0)

    def run(self) -> None:
        if sys.platform == "win32":
            import _winapi

            owner = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, self._owner)
            _winapi.WaitForSingleObject(owner, _winapi.INFINITE)
        else:
            parent = os.getppid()
            while os.getppid() == parent:
                time.sleep(_WATCH_SECONDS)
                ceiling = self._memory_ceiling
                if ceiling is not None and _peak_memory() > ceiling:
                    os._exit(OUT_OF_MEMORY)


if sys.platform != "win32":
    import resource

    def _peak_memory() -> int:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else peak * 1024


def _answer(
    dataset: _Dataset, watchdog: _Watchdog, request: int, content: bytes
) -> tuple[Reply, bytes | bytearray]:
    try:
        match request:
            case Request.ADD:
                dataset.add(content)
            case Request.REMOVE:
                dataset.remove(content)
            case Request.QUERY:
                sparql, prefixes, timeout = json.loads(content)
                with watchdog.over_query(timeout):
                    return dataset.query(sparql, prefixes)
    except SyntaxError as error:
        return Reply.MALFORMED, str(error).encode()
    except (_RefusedError, OSError, RuntimeError, ValueError) as error:
        return Reply.FAILED, str(error).encode()
    return Reply.DONE, b""


def _serve(watchdog: _Watchdog) -> None:
    dataset = _Dataset()
    reply: tuple[Reply, bytes | bytearray] = Reply.DONE, b""
    with open(0, "rb", closefd=False) as requests, open(1, "wb", closefd=False) as replies:
        while True:
            replies.write(HEADER.pack(reply[0], len(reply[1])))
            replies.write(reply[1])
            replies.flush()
            del reply  # it may be large, and the next request far off
            header = requests.read(HEADER.size)
            if len(header) < HEADER.size:
                os._exit(0)  # freeing a large store piece by piece takes seconds
            request, length = HEADER.unpack(header)
            reply = _answer(dataset, watchdog, request, requests.read(length))


def _die(failure: threading.ExceptHookArgs) -> None:
    print(f"{failure.exc_type.__name__}: {failure.exc_value}"[:1000], file=sys.stderr, flush=True)
    os._exit(1)


def main(owner: str, library_folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        # A core dump would leave a copy of the memory on disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path.append(library_folder)
    threading.excepthook = _die
    threading.stack_size(_STACK_BYTES)
    watchdog = _Watchdog(int(owner))
    threading.Thread(target=_serve, args=[watchdog], daemon=True).start()
    watchdog.run()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
