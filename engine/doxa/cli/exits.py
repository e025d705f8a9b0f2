"""Exit codes."""

from enum import IntEnum


class Exit(IntEnum):
    """No verdict is 1 or 2, so neither a crash nor a mistyped option can pass for one."""

    OK = 0
    ERROR = 1
    USAGE = 2
    CONTRADICTION = 3
    UNKNOWN = 4
    FAULTS_FOUND = 5
    INTERRUPTED = 130
    PIPE_CLOSED = 141
