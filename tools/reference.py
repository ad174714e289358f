"""Writes the three references in docs/: of SQL from the built extension, of Python, and of the commands."""

from collections.abc import Iterator
from pathlib import Path

import command_reference
import iter_expand
import python_reference
from iter_expand._core.glossary import Glossary
from surface import DATA_SHAPED, OTHER_SHAPES, columns, functions

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
PYTHON_PAGE = PAGE.with_name("reference-python.md")
COMMANDS_PAGE = PAGE.with_name("reference-commands.md")
INTRODUCTION = """# SQL reference

Every function, view and macro, with its columns. `make docs` writes this page from the extension, where
`FROM iter.functions()` and `FROM iter.glossary()` give the same. [The manual](reading.md#options) explains the
options.
Functions named `iter_*` that are not listed here serve the macros and may change.
"""


def lines() -> Iterator[str]:
    db = iter_expand.connect()
    glossary, listed = Glossary(db), functions(db)
    yield INTRODUCTION
    yield " · ".join(f"[{function.name}](#{function.name.replace('.', '')})" for function in listed)
    described: dict[tuple[tuple[str, str], ...], str] = {}
    for name, kind, parameters, summary, example in listed:
        yield f"\n## {name}\n\n{kind.capitalize()} `{name}{parameters}`\n\n{summary}\n"
        yield "```sql\n" + example.replace("; ", ";\n") + ";\n```"
        if kind in ("macro", "scalar function") or name in DATA_SHAPED:
            continue
        own = tuple(columns(example))
        if described.setdefault(own, name) != name:
            yield f"\nThe columns are those of `{described[own]}`."
            continue
        yield "\n| Column | Type | Meaning |\n|---|---|---|"
        for (column, sql_type), meaning in zip(
            own, glossary.meanings(name, [column for column, _ in own]), strict=True
        ):
            yield f"| `{column}` | {sql_type.partition('(')[0]} | {meaning} |"
        for option, other in OTHER_SHAPES.get(name, {}).items():
            added = [f"`{column}` {sql_type}" for column, sql_type in columns(other) if (column, sql_type) not in own]
            yield f"\nWith `{option}`: {', '.join(added)}."


def page() -> str:
    return "\n".join(lines()) + "\n"


def pages() -> dict[Path, str]:
    return {PAGE: page(), PYTHON_PAGE: python_reference.page(), COMMANDS_PAGE: command_reference.page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
