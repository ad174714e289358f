"""Ending a command on a signal, also in the middle of a query."""

import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from weakref import WeakSet

import duckdb

from iter_expand._core.system import ENDING_SIGNALS

_connections: WeakSet[duckdb.DuckDBPyConnection] = WeakSet()
_lock = threading.Lock()


def interruptible(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    with _lock:
        _connections.add(connection)
    return connection


@contextmanager
def unwinding_on_signals() -> Iterator[threading.Event]:
    """Meanwhile a signal raises KeyboardInterrupt, which removes partial files. The event says that one has come."""
    received = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        # Python gives signals only to the main thread.
        yield received
        return

    def unwind(*_: object) -> None:
        # An interrupted query may have begun the unwinding, whose clean-up must not be cut short.
        is_unwinding = received.is_set() and sys.exc_info()[1] is not None
        received.set()
        if not is_unwinding:
            raise KeyboardInterrupt

    with ExitStack() as undo:
        for number in ENDING_SIGNALS:
            # Under nohup it stays ignored. A handler that was not set from Python could not be put back.
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                undo.callback(signal.signal, number, signal.signal(number, unwind))
        # A handler runs only once the main thread is back from DuckDB, but the signal's number is sent here at once.
        numbers, sink = socket.socketpair()
        sink.setblocking(False)
        is_over = threading.Event()
        watcher = threading.Thread(target=_interrupt_queries, args=(numbers, received, is_over), daemon=True)
        watcher.start()
        undo.callback(watcher.join)
        undo.callback(sink.close)
        undo.callback(is_over.set)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(sink.fileno(), warn_on_full_buffer=False))
        yield received


def _interrupt_queries(numbers: socket.socket, received: threading.Event, is_over: threading.Event) -> None:
    with numbers:
        while (number := numbers.recv(1)) and number[0] not in ENDING_SIGNALS:
            pass
        # Again and again, since a task that is under way may begin another query.
        while not is_over.wait(0.05):
            received.set()
            with _lock:
                for connection in _connections:
                    with suppress(duckdb.ConnectionException):
                        connection.interrupt()
