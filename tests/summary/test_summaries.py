"""Merged summaries equal DuckDB's own aggregates, in SQL and through the commands."""

import csv
import io
import statistics

import numpy as np
import pandas as pd
import pytest

import study
from support import cli, one, rows, write


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("carrier", ["parquet", "json"])
def test_any_split_gives_the_pooled_figures(db, seed, carrier):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, 1 + seed, 2001) * rng.choice([-1, 0, 1, 1, 1], 2001)
    db.register(
        "t",
        pd.DataFrame(
            {"x": pd.Series(values).mask(rng.random(2001) < 0.1), "site": rng.integers(0, 2 + 9 * seed, 2001)}
        ),
    )
    db.execute(f"COPY (SELECT site, iter.partial_summary(x) AS s FROM t GROUP BY site) TO 'sites.{carrier}'")
    db.execute(
        f"CREATE TABLE whole AS SELECT iter.merge_summaries(s) AS s "
        f"FROM (SELECT iter.merge_summaries(s) AS s FROM 'sites.{carrier}' GROUP BY site % 3)"
    )
    [pooled] = rows(
        db, "SELECT count(x), count(*) - count(x), fsum(x), avg(x), min(x), max(x), var_samp(x), var_pop(x) FROM t"
    )
    assert list(one(db, "SELECT iter.summary_stats(s) FROM whole").values())[:-1] == pytest.approx(pooled, rel=1e-12)
    for share in [0, 0.01, 0.1, 0.3, 0.5, 0.9, 1]:
        exact = one(db, f"SELECT quantile_cont(x, {share}) FROM t")
        assert one(db, "SELECT iter.summary_approx_quantile(s, ?) FROM whole", share) == pytest.approx(
            exact, rel=0.005, abs=0
        )


def test_values_that_json_cannot_hold_survive_it(db):
    db.execute(
        "COPY (SELECT k, iter.partial_summary(x) AS s FROM (VALUES (1, '-inf'::DOUBLE), (2, "
        "NULL)) AS t(k, x) GROUP BY k) TO 's.json'"
    )
    figures = one(db, "SELECT iter.summary_stats(iter.merge_summaries(s)) FROM 's.json'")
    assert (figures["n"], figures["nulls"], figures["max"]) == (1, 1, -np.inf)


def test_sites_merge_in_the_order_given(db):
    sites = {"west": 3, "=east": 7}
    runs = {
        site: next(study.configurations([(2, 8)], study.VARIANTS[4:], count, seed=count))
        for site, count in sites.items()
    }
    for site in sites:
        cli("summarize", write(runs[site]), "--site", site, f"{site}.parquet")
    merged = list(csv.DictReader(io.StringIO(cli("merge", "west.parquet", "=east.parquet"))))
    spawns = [row for row in merged if row["metric"] == "t_spawn"]
    assert [(row["scope"], row["site"], row["n"]) for row in spawns] == [
        ("site", "west", "3"),
        ("site", "'=east", "7"),
        ("global", "", "10"),
    ]
    everything = runs["west"] + runs["=east"]
    assert float(spawns[2]["mean"]) == pytest.approx(np.mean([run["T_spawn"] for run in everything]), rel=1e-12)
    counted = sum(int(row["n"]) for row in merged if row["scope"] == "global" and row["metric"].endswith("t_iter"))
    assert counted == sum(len(times) for run in everything for times in run["T_iter"])

    cli("merge", "west.parquet", "=east.parquet", "-o", "both.parquet")
    assert list(csv.DictReader(io.StringIO(cli("merge", "both.parquet")))) == merged
    assert "the site 'west' is given twice" in cli("merge", "both.parquet", "west.parquet", status=2)
    db.execute("COPY (SELECT * REPLACE (3 AS format_version) FROM 'west.parquet') TO 'future.parquet'")
    assert "future.parquet: its format version is 3" in cli("merge", "future.parquet", status=2)
    assert "runs.parquet was not written by" in cli("merge", "runs.parquet", status=2)


@pytest.mark.parametrize("mean", [1e4, 1e9])
def test_a_merged_variance_is_as_exact_as_the_docs_say(db, mean):
    values = mean + np.random.default_rng(1).normal(size=1000)
    db.register("t", pd.DataFrame({"x": values, "site": np.arange(1000) % 7}))
    sites = "SELECT iter.partial_summary(x) AS s FROM t GROUP BY site"
    merged = one(db, f"SELECT iter.summary_stats(iter.merge_summaries(s)).var_samp FROM ({sites})")
    assert merged == pytest.approx(statistics.variance(values.tolist()), rel=1e-16 * mean)


@pytest.mark.parametrize(
    ("aggregate", "column"),
    [("merge_summaries", "s"), ("merge_list_summaries", "[s]"), ("partial_list_summaries", "[s.sum]")],
)
def test_the_order_in_which_rows_arrive_changes_no_digit(db, aggregate, column):
    db.register("t", pd.DataFrame({"x": np.random.default_rng(2).lognormal(size=400), "site": np.arange(400) % 40}))
    db.execute("CREATE TABLE sites AS SELECT site, iter.partial_summary(x) AS s FROM t GROUP BY site")
    db.execute("SET threads = 1")
    results = []
    for turn in range(10):
        db.execute(f"CREATE OR REPLACE TABLE shuffled AS FROM sites ORDER BY hash(site + {40 * turn})")
        results.append(one(db, f"SELECT iter.{aggregate}({column}) FROM shuffled"))
    assert results == [results[0]] * 10
