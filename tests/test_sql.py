"""Runs each subject's *.test in the Python client and in the shell. Expected rows are worked out by hand."""

import duckdb
import pytest

from sqllogic import cases
from support import ROOT, duckdb_shell

FILES = pytest.mark.parametrize("path", sorted((ROOT / "tests").glob("*/*.test")), ids=lambda path: path.stem)


def as_text(sql):
    cells = f"SELECT coalesce(COLUMNS(*)::VARCHAR, 'NULL') FROM ({sql})"
    return f"SELECT concat_ws(' | ', *COLUMNS(*)) FROM ({cells})"


@FILES
def test_in_python(db, path):
    for case in cases(path):
        if case.kind == "statement error":
            with pytest.raises(duckdb.Error) as error:
                db.execute(case.sql).fetchall()
            assert case.expected[0] in str(error.value), f"line {case.line}"
        elif case.kind == "query":
            assert [row for (row,) in db.execute(as_text(case.sql)).fetchall()] == case.expected, f"line {case.line}"
        else:
            db.execute(case.sql)


@FILES
def test_in_the_shell(path):
    script = "".join(f"{as_text(case.sql) if case.kind == 'query' else case.sql};\n" for case in cases(path))
    done = duckdb_shell(".bail off\n.mode list\n.headers off\n" + script)
    assert [row.strip("'") for row in done.stdout.splitlines()] == [
        row for case in cases(path) if case.kind == "query" for row in case.expected
    ]
    errors = [case.expected[0] for case in cases(path) if case.kind == "statement error"]
    assert [error for error in errors if error not in done.stderr] == []
    assert done.stderr.count(" Error: ") == len(errors)
