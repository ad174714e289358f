"""Writes docs/reference.md from the built extension."""

from collections.abc import Iterator
from pathlib import Path

import iter_expand
from iter_expand._core.glossary import Glossary
from surface import DATA_SHAPED, OTHER_SHAPES, columns, functions

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every function, view and macro, with its columns. `make docs` writes this page from the extension, where
`FROM iter.functions()` and `FROM iter.glossary()` give the same. [Reading runs](reading.md#options) explains the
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


if __name__ == "__main__":
    PAGE.write_text(page())
