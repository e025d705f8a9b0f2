"""Starts a worker, carries messages to and from it, and stops it."""

from __future__ import annotations

import importlib.util
import math
import os
import select
import signal
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import cast

from doxa.model.errors import QueryError
from doxa.sparql import worker
from doxa.sparql.worker import HEADER, Reply, Request

_POLL_SECONDS = 60.0
_EXIT_SECONDS = 2.0


class Channel:
    def __init__(self) -> None:
        self._process = _start()
        self._requests = cast(FileIO, self._process.stdin)
        self._replies = cast(FileIO, self._process.stdout)
        self._errors = cast(FileIO, self._process.stderr)
        self._stop = weakref.finalize(self, _stop, self._process)
        _channels.add(self)

    @property
    def alive(self) -> bool:
        return self._stop.alive and self._process.poll() is None

    def close(self) -> None:
        self._stop()

    def send(self, request: Request, content: bytes) -> None:
        unsent = memoryview(HEADER.pack(request, len(content)) + content)
        try:
            while unsent:
                unsent = unsent[self._requests.write(unsent) :]
        except OSError as error:
            raise self._crash() from error

    def wait(self, timeout: float | None) -> bool:
        """Whether a reply, or the worker's end, came in time."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while (left := deadline - time.monotonic()) > 0:
            if _readable(self._replies, min(left, _POLL_SECONDS)):
                return True
        return False

    def receive(self) -> tuple[Reply, bytearray]:
        reply, length = HEADER.unpack(self._read(HEADER.size))
        return Reply(reply), self._read(length)

    def disown(self) -> None:
        """In a forked child: lets go of the parent's worker, and leaves it running."""
        if self._stop.detach():
            self._process.returncode = 0  # or Popen would warn that nobody waited for it
            _close_pipes(self._process)

    def _read(self, length: int) -> bytearray:
        content = bytearray(length)
        unread = memoryview(content)
        while unread:
            count = self._replies.readinto(unread)
            if not count:
                raise self._crash()
            unread = unread[count:]
        return content

    def _crash(self) -> QueryError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        self._process.kill()
        code = self._process.wait()
        if code == worker.OUT_OF_MEMORY:
            limit = worker.MAX_QUERY_MEMORY // 2**30
            return QueryError(f"the query was stopped: it needed over {limit} GB of memory")
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        last_words = self._errors.readall().decode(errors="replace").strip().splitlines()[-1:]
        return QueryError(
            f"the SPARQL engine crashed ({': '.join([str(cause), *last_words])}). "
            "A query with a very long chain of operators or patterns can cause this"
        )


def _start() -> subprocess.Popen[bytes]:
    library = importlib.util.find_spec("pyoxigraph")
    if library is None or library.origin is None:
        raise QueryError("SPARQL needs the package pyoxigraph, which is not installed")
    # The worker is told where pyoxigraph is: `site` is slow, and a notebook may edit sys.path.
    folder = Path(library.origin).parent.parent
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    try:
        return subprocess.Popen(
            [sys.executable or "", "-S", "-P", worker.__file__, str(os.getpid()), str(folder)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
            creationflags=flags,
        )
    except OSError as error:
        raise QueryError(f"the SPARQL engine could not be started: {error}") from error


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    _close_pipes(process)
    process.wait()


def _close_pipes(process: subprocess.Popen[bytes]) -> None:
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        pipe.close()


_channels: weakref.WeakSet[Channel] = weakref.WeakSet()

if sys.platform == "win32":
    import _winapi
    import msvcrt

    def _readable(pipe: FileIO, seconds: float) -> bool:
        """Windows cannot wait on an anonymous pipe, so this looks, ever less often."""
        handle = msvcrt.get_osfhandle(pipe.fileno())
        start = time.monotonic()
        try:
            while not _winapi.PeekNamedPipe(handle)[0]:
                waited = time.monotonic() - start
                if waited >= seconds:
                    return False
                time.sleep(min(waited / 10, 0.02))
        except BrokenPipeError:
            return True
        return True

else:

    def _readable(pipe: FileIO, seconds: float) -> bool:
        poller = select.poll()  # select() fails once a process has over 1,024 open files
        poller.register(pipe, select.POLLIN)
        return bool(poller.poll(seconds * 1000))

    def _disown_all() -> None:
        for channel in list(_channels):
            channel.disown()

    os.register_at_fork(after_in_child=_disown_all)
