"""Did it get slower? Against SciPy, a worked example, and a simulation of unchanged code."""

import json
import re
from pathlib import Path

import duckdb
import numpy as np
import pytest
from pytest import approx
from scipy import stats

from support import cli, records, rows

COMPARE = "FROM iter.bench_compare('old.json', 'new.json')"


def save(side, benchmarks):
    """Each benchmark's seconds, by process."""
    entries = [
        {"benchmark": name, "mode": "avgt", "primaryMetric": {"scoreUnit": "s/op", "rawData": list(map(list, forks))}}
        for name, forks in benchmarks.items()
    ]
    Path(f"{side}.json").write_text(json.dumps(entries))


def compared(db, old, new):
    save("old", old)
    save("new", new)
    return {row["benchmark"]: row for row in records(db, COMPARE)}


def test_a_worked_example(db):
    old, new = ([[median, median, 99] for median in side] for side in ([10, 10.2, 9.9], [11, 11.4, 11.1, 11.3]))
    row = compared(db, {"a": old}, {"a": new})["a"]
    assert [row[name] for name in ["ratio", "ci_low", "ci_high"]] == approx([1.1163, 1.0816, 1.1520], abs=5e-5)
    assert row["p"] == approx(0.000378, abs=5e-7)
    assert (row["n_old"], row["n_new"], row["verdict"], row["unit_of_replication"]) == (3, 4, "slower", "process")


def processes(rng, benchmarks, count, spread):
    """Processes differ by `spread`, far more than the iterations within one."""
    return rng.lognormal(0, spread, (benchmarks, count, 1)) * rng.lognormal(0, 0.01, (benchmarks, count, 20))


def named(values):
    return {f"b{index:03}": forks for index, forks in enumerate(values.tolist())}


def test_against_scipy(db):
    rng = np.random.default_rng(1)
    old, new = processes(rng, 30, 4, 0.03), processes(rng, 30, 7, 0.08) * np.linspace(0.7, 1.4, 30)[:, None, None]
    found = compared(db, named(old), named(new)).values()
    test = stats.ttest_ind(*(np.log(np.median(side, axis=2)) for side in (new, old)), axis=1, equal_var=False)
    order = np.argsort(test.pvalue)
    holm = np.maximum.accumulate(test.pvalue[order] * np.arange(30, 0, -1)).clip(max=1)[np.argsort(order)]
    expected = np.transpose([*np.exp(test.confidence_interval()), test.pvalue, holm])
    figures = [[row[name] for name in ["ci_low", "ci_high", "p", "p_adjusted"]] for row in found]
    np.testing.assert_allclose(figures, expected, rtol=1e-6)
    assert {row["verdict"] for row in found} == {"slower", "faster", "inconclusive"}


def test_unchanged_code_is_seldom_called_changed(db):
    rng = np.random.default_rng(2)
    old, new = (processes(rng, 1000, 5, 0.1) for _ in range(2))
    found = compared(db, named(old), named(new)).values()
    pooled = stats.ttest_ind(old.reshape(1000, -1), new.reshape(1000, -1), axis=1).pvalue
    assert np.mean(pooled < 0.05) > 0.5
    assert 0.025 < np.mean([row["p"] < 0.05 for row in found]) < 0.065
    assert sum(row["verdict"] in ("slower", "faster") for row in found) <= 1


def test_verdicts_and_notes_where_the_data_are_thin(db):
    steady, cooling = [1, 1.001, 0.999, 1, 1.001, 0.999], [2, 2, 1, 1, 1, 1]
    old = {name: [steady] for name in ["gone", "little", "much"]} | {"once": [[1]], "warm": [steady] * 2}
    new = {"come": [steady], "little": [np.multiply(steady, 1.2)], "much": [np.multiply(steady, 1.3)]}
    found = compared(db, old, new | {"once": [[2]], "warm": [cooling] * 2})
    assert {name: row["verdict"] for name, row in found.items()} == {
        "come": "added",
        "gone": "removed",
        "little": "inconclusive",
        "much": "slower",
        "once": "inconclusive",
        "warm": "same",
    }
    assert "changes under 25% are not called" in found["little"]["note"]
    assert (found["once"]["ratio"], found["once"]["p"]) == (approx(2), None)
    assert found["warm"]["note"] == "still warming up (new)"
    with pytest.raises(duckdb.Error, match="margin"):
        rows(db, "FROM iter.bench_compare('old.json', 'new.json', margin := -1)")


def test_machines_that_differ_are_noted(db):
    for side in ["old", "new"]:
        Path(f"{side}.json").write_text(f"cpu: {side} model\n" + "BenchmarkA 1 5 ns/op\nPASS\n" * 2)
    assert rows(db, f"SELECT verdict, note {COMPARE}") == [("same", "machines differ")]


@pytest.mark.once
def test_markdown_and_exit_status():
    name, forks = "a|b <img src=x> @team $x$", np.array([[1], [1.01], [0.99]])
    save("old", {"calm": forks, name: forks})
    save("new", {"calm": forks, name: 2 * forks})
    lines = cli("compare", "old.json", "new.json", "--figure", "ratios.svg", status=1).splitlines()
    assert lines[0] == "**1 slower, 1 same**"
    assert re.match(
        r"\| ` a\\\|b <img src=x> @team \$x\$ ` \| mode=avgt \| slower \| 1.00 (\S+) \| 2.00 \1 \| 2.00 ", lines[6]
    )
    assert "@team $x$" in Path("ratios.svg").read_text()
    assert cli("compare", "new.json", "old.json").startswith("**1 faster")
    assert cli("compare", "old.json", "new.json", "--margin", 1.5).startswith("**2 same")
    assert "missing.json" in cli("compare", "old.json", "missing.json", status=2)
    assert "no ratio" in cli("compare", "old.json", "examples/benchmarks/new", status=2)
