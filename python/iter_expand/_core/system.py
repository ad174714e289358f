"""All that differs between Unix and Windows."""

import io
import os
import signal
import sys

IS_WINDOWS = sys.platform == "win32"

# A batch system ends a job with SIGTERM, and a closed terminal with SIGHUP. Windows has Ctrl-Break in its place.
if sys.platform == "win32":
    ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
else:
    ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

SHELL_PROGRAM = "duckdb.exe" if IS_WINDOWS else "duckdb"


def with_slashes(path: str) -> str:
    """The path as the extension writes it, with `/` between its parts."""
    return path.replace("\\", "/") if IS_WINDOWS else path


def cores() -> int:
    """Those that this process may use, which in a batch job are not all of the node's."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def print_in_utf8() -> None:
    """Windows writes redirected output in an old code page, which lacks signs such as the arrow of `2→8`."""
    for stream in (sys.stdout, sys.stderr):
        if IS_WINDOWS and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")


def is_in_use(error: OSError) -> bool:
    """Whether a file could not be replaced because another program has it open, which only Windows minds."""
    return IS_WINDOWS and isinstance(error, PermissionError)
