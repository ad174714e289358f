"""The errors that a user can mend. Any other exception is a bug of ours, and the command shows its traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import duckdb


class Error(Exception):
    """A source or an argument is wrong. The message names the place, the fact and a way out.

    Each is also an instance of the class that Python or DuckDB would raise, such as `ValueError` or `duckdb.Error`.
    """


class UsageError(Error, ValueError):
    """An argument has a value that cannot work."""


class WrongType(Error, TypeError):
    """An argument is of a kind that cannot work."""


class NotInstalled(Error, FileNotFoundError):
    """The package lacks its extension."""


class SourceError(Error):
    """What DuckDB or the extension refused. `__cause__` is DuckDB's own exception."""

    kind: type[duckdb.Error]

    def __reduce__(self) -> Any:
        return _source_error, (self.kind, str(self))


@cache
def _class_for(kind: type[duckdb.Error]) -> type[SourceError]:
    return type(kind.__name__, (SourceError, kind), {"kind": kind, "__module__": "iter_expand"})


def _source_error(kind: type[duckdb.Error], message: str) -> SourceError:
    return _class_for(kind)(message)  # type: ignore[arg-type]  # mypy does not know that a class is hashable


# Our own SQL is at fault in these, unless the user gave a part of it.
BUGS: tuple[type[Exception], ...] = (duckdb.ParserException, duckdb.CatalogException, duckdb.InternalException)


@contextmanager
def users_errors(has_users_sql: bool = False) -> Iterator[None]:
    """Raises DuckDB's errors as `Error` too, with their advice in Python's words and without our SQL."""
    try:
        yield
    except duckdb.Error as error:
        if isinstance(error, Error) or (isinstance(error, BUGS) and not has_users_sql):
            raise
        message = str(error) if has_users_sql else without_query(error)
        message = re.sub(r"(\w+) := ", r"\1=", message.replace(" := true", "=True"))
        raise _source_error(type(error), message) from error


def without_query(error: BaseException) -> str:
    return str(error).partition("\n\nLINE ")[0]
