"""The errors that a user can mend. Any other exception is a bug of ours, and the command shows its traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb


class Error(Exception):
    """A source or an argument is wrong. The message names the place, the fact and a way out."""


class UsageError(Error):
    """An argument cannot work."""


class SourceError(Error):
    """What DuckDB or the extension refused. `__cause__` is DuckDB's own exception."""


# Our own SQL is at fault in these, unless the user gave a part of it.
BUGS: tuple[type[Exception], ...] = (duckdb.ParserException, duckdb.CatalogException, duckdb.InternalException)


@contextmanager
def users_errors(has_users_sql: bool = False) -> Iterator[None]:
    """Raises DuckDB's errors as `Error`, with their advice in Python's words and without our SQL."""
    try:
        yield
    except duckdb.Error as error:
        if isinstance(error, BUGS) and not has_users_sql:
            raise
        message = str(error) if has_users_sql else without_query(error)
        raise SourceError(re.sub(r"(\w+) := ", r"\1=", message.replace(" := true", "=True"))) from error


def without_query(error: BaseException) -> str:
    return str(error).partition("\n\nLINE ")[0]
