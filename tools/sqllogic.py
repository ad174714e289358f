"""The part of the sqllogictest format that the tests use: `statement ok`, `statement error` and `query`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    line: int
    kind: str
    sql: str
    expected: list[str]


def cases(path: Path) -> Iterator[Case]:
    text = path.read_text()
    for block in re.finditer(r"^(statement ok|statement error|query).*\n((?:.+\n)+)", text, re.MULTILINE):
        sql, _, expected = block[2].partition("----\n")
        yield Case(
            text.count("\n", 0, block.start()) + 1, block[1], sql.strip(), expected.replace("\t", " | ").splitlines()
        )
