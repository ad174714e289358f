"""Ending a command on a signal, also in the middle of a query."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from weakref import WeakSet

import duckdb

# A batch system ends a job with SIGTERM, and a closed terminal with SIGHUP.
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_connections: WeakSet[duckdb.DuckDBPyConnection] = WeakSet()
_lock = threading.Lock()


def interruptible(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    with _lock:
        _connections.add(connection)
    return connection


def unwind_on_signals() -> threading.Event:
    """Unwinding removes partial files. The event tells whether a signal has come."""
    received = threading.Event()

    def unwind(*_: object) -> None:
        # An interrupted query may have begun the unwinding, whose clean-up must not be cut short.
        is_unwinding = received.is_set() and sys.exc_info()[1] is not None
        received.set()
        if not is_unwinding:
            raise KeyboardInterrupt

    for number in ENDINGS:
        # Under nohup it stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, unwind)
    # A handler runs only once the main thread is back from DuckDB, but the signal's number is written here at once.
    numbers, sink = os.pipe()
    os.set_blocking(sink, False)
    signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
    threading.Thread(target=_interrupt_queries, args=(numbers, received), daemon=True).start()
    return received


def _interrupt_queries(numbers: int, received: threading.Event) -> None:
    while os.read(numbers, 1)[0] not in ENDINGS:
        pass
    # Again and again, since a task that is under way may begin another query.
    while threading.main_thread().is_alive():
        time.sleep(0.05)
        received.set()
        with _lock:
            for connection in _connections:
                with suppress(duckdb.ConnectionException):
                    connection.interrupt()
