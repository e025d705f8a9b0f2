"""An in-memory RDF dataset whose queries can be stopped, as it lives in a subprocess."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from doxa.model.errors import QueryError, QueryTimeoutError
from doxa.sparql.channel import Channel
from doxa.sparql.guard import unresolved_name
from doxa.sparql.lexer import escape_dots, tokens
from doxa.sparql.worker import Reply, Request

if TYPE_CHECKING:
    from rdflib.query import Result

_BATCH_CHARACTERS = 2**18
_START_SECONDS = 60
_PADDING = " " * 24
_POSITION = re.compile(r"error at (\d+):(\d+): ")
# Oxigraph lists its reasons among dozens of tokens that it would have accepted.
_REASON = re.compile(r"(?:expected |one of |, )(?!one of)([A-Z][A-Za-z]*(?: [^\s,]+){2,})")


class QueryProcess:
    """One worker and its dataset. It is not safe to share between threads without a lock.

    Once `alive` is false it stays so. That follows a timeout, a crash, an interruption, a fork
    (in the child only), and a change that failed, so that half a change is never queried.
    """

    def __init__(self) -> None:
        self._channel = Channel()
        with self._closing_on_failure():
            if not self._channel.wait(_START_SECONDS):
                raise QueryError(f"the SPARQL engine did not start in {_START_SECONDS} seconds")
            self._channel.receive()

    @property
    def alive(self) -> bool:
        return self._channel.alive

    def close(self) -> None:
        self._channel.close()

    def add(self, nquads: Iterable[str]) -> None:
        self._change(Request.ADD, _batches(nquads))

    def remove(self, nquads: Iterable[str]) -> None:
        self._change(Request.REMOVE, _batches(nquads))

    def query(self, sparql: str, prefixes: Mapping[str, str], timeout: float) -> Result:
        """Runs a query that `guard.inspect` has passed, for at most `timeout` seconds."""
        from doxa.sparql import results

        request = json.dumps([sparql, dict(prefixes), timeout]).encode()
        self._require_alive()
        with self._closing_on_failure():
            self._channel.send(Request.QUERY, request)
            if not self._channel.wait(timeout):
                raise QueryTimeoutError(f"the query was stopped at its timeout of {timeout:g} s")
            reply, content = self._channel.receive()
        match reply:
            case Reply.ROWS:
                return results.from_rows(content.decode())
            case Reply.TRIPLES:
                return results.from_triples(content.decode(), _graph_form(sparql), prefixes)
            case Reply.BOOLEAN:
                return results.from_boolean(bool(content[0]))
            case Reply.MALFORMED:
                if (escaped := escape_dots(sparql)) != sparql:
                    return self.query(escaped, prefixes, timeout)
                # Oxigraph's position can be a keyword's length past the fault, on the next line.
                if not sparql.endswith(_PADDING):
                    padded = sparql.replace("\r\n", "\n").replace("\n", f"{_PADDING}\n") + _PADDING
                    self.query(padded, prefixes, timeout)
                raise QueryError(_syntax_message(content.decode(), sparql, prefixes))
        raise QueryError(content.decode())

    def _change(self, request: Request, batches: Iterable[bytes]) -> None:
        self._require_alive()
        with self._closing_on_failure():
            # The next batch is made while the worker takes in the last.
            unconfirmed = False
            for batch in batches:
                if unconfirmed:
                    self._confirm()
                self._channel.send(request, batch)
                unconfirmed = True
            if unconfirmed:
                self._confirm()

    def _confirm(self) -> None:
        reply, content = self._channel.receive()
        if reply != Reply.DONE:
            raise QueryError(f"the SPARQL engine cannot take the data: {content.decode()}")

    def _require_alive(self) -> None:
        if not self.alive:
            self.close()
            raise QueryError("the SPARQL engine has stopped, or belongs to another process")

    @contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        """After half an exchange, the next request would get this one's reply."""
        try:
            yield
        except BaseException:
            self.close()
            raise


def _batches(lines: Iterable[str]) -> Iterator[bytes]:
    batch: list[str] = []
    size = 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if size >= _BATCH_CHARACTERS:
            yield "\n".join(batch).encode()
            batch, size = [], 0
    if batch:
        yield "\n".join(batch).encode()


def _graph_form(sparql: str) -> str:
    """Oxigraph's result does not say whether it answers a CONSTRUCT or a DESCRIBE."""
    for kind, text in tokens(sparql):
        is_declaration = text.endswith(":")
        if kind in ("word", "prefixed") and not is_declaration:
            for form in ("CONSTRUCT", "DESCRIBE"):
                if text.upper().startswith(form):
                    return form
    return "DESCRIBE"  # as in `DESCRIBEex:`


def _syntax_message(error: str, sparql: str, prefixes: Mapping[str, str]) -> str:
    position = _POSITION.match(error)
    if position is None:
        return f"the query is not valid SPARQL: {error}"
    lines = [text.removesuffix(_PADDING) for text in sparql.split("\n")]
    line = min(int(position[1]), len(lines))
    column = min(int(position[2]), len(lines[line - 1]) + 1)
    reason = unresolved_name(sparql, prefixes)
    # What is wrong with the query as a whole is only found at its end.
    if not reason and (whole := "; ".join(_REASON.findall(error))):
        return f"the query is not valid SPARQL: {whole}"
    offset = sum(len(text) + 1 for text in lines[: line - 1]) + column - 1
    excerpt = "\n".join(lines)[max(0, offset - 40) : offset + 10]
    message = f"the query is not valid SPARQL at line {line}, column {column}, near {excerpt!r}"
    return f"{message}: {reason}" if reason else message
