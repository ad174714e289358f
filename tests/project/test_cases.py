"""Small synthetic files, each with a trap of a real writer. `cases.json` has the query, the right answer and why."""

import json

import duckdb
import pytest

from support import ROOT, rows

FOLDER = ROOT / "tests" / "data" / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text())


def as_json(found):
    return json.loads(json.dumps(found, default=str))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(db, case):
    query = case["sql"].replace("{file}", str(FOLDER / case["file"]))
    if "expect" in case:
        assert as_json(db.execute(query).fetchall()) == case["expect"], case["why"]
    else:
        with pytest.raises(duckdb.Error, match=case["expect_error"]):
            rows(db, query)
