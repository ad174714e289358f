"""A table or a view as an attribute of a campaign, with the extension's description of it as its docstring."""

from functools import cache
from typing import Any

import duckdb

from iter_expand._core.glossary import Glossary
from iter_expand._core.loading import connect
from iter_expand._core.source import Source


class View:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, campaign: Any, owner: type | None = None) -> duckdb.DuckDBPyRelation:
        if campaign is None:
            return self  # type: ignore[return-value]
        relation: duckdb.DuckDBPyRelation = campaign.view(self.name)
        return relation

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return _docstrings()[self.name]


@cache
def _docstrings() -> dict[str, str]:
    """They are fetched only when one is asked for, so that importing the package loads nothing."""
    with connect() as connection:
        glossary = Glossary(connection)
        docstrings = {}
        for definition in Source(("/",)).definitions(connection):
            columns = glossary.introduced(definition.function or f"iter.{definition.name}")
            lines = [f"{column}: {meaning}" for column, meaning in columns.items()]
            docstrings[definition.name] = "\n".join([definition.help, "", *lines]).strip()
        return docstrings
