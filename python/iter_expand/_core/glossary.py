"""What the columns of a function or a view mean."""

import duckdb


class Glossary:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._own = {
            (function, column): meaning
            for function, column, meaning in connection.execute("FROM iter.glossary()").fetchall()
        }
        # An option adds it, so it is not listed.
        self._own["read_runs", "filename"] = self._own["check_runs", "filename"]
        self._views = {
            name for (name,) in connection.execute("SELECT name FROM iter.functions() WHERE kind = 'view'").fetchall()
        }

    def introduced(self, function: str) -> dict[str, str]:
        """The columns of a function, or those that a view adds to what it reads."""
        return {column: meaning for (owner, column), meaning in self._own.items() if owner == function}

    def meanings(self, function: str, columns: list[str]) -> list[str]:
        """A view's columns mean what they do in the nearest relation that it reads."""
        if function not in self._views:
            return [self._own.get((function, column), "From the source file") for column in columns]
        asked = """SELECT coalesce(iter_meaning($1, name),
                'Of the baseline: ' || iter_meaning($1, replace(name, 'baseline_', '')))
            FROM (SELECT unnest($2) AS name)"""
        return [
            meaning
            for (meaning,) in self._connection.execute(asked, [function.removeprefix("iter."), columns]).fetchall()
        ]
