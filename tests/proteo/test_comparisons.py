"""Subsets, the ways to name a winner, and two campaigns side by side. SciPy is the oracle."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import study
from support import cli, make_run, one, proteo_frame, records, rows, run_cli, study_runs, views, write

CELL = "metric = 't_malleability' AND np = 2 AND nc = 8"


def resized(method, seconds, **changes):
    """Variants differ in their redistribution method."""
    return [make_run(Redistribution_Method=[0, method], T_Malleability=[float(own)], **changes) for own in seconds]


def winners(db, options, metric="t_malleability"):
    query = f"FROM iter.best_variants('runs.parquet', {options}) WHERE metric = ? ORDER BY redistribution_method"
    return pd.DataFrame(records(db, query, metric))


def test_a_view_of_runs_gives_what_a_file_of_them_gives(db):
    db.execute("CREATE VIEW small AS FROM read_runs('examples/sample') WHERE Groups[1] <= 4")
    db.execute("COPY (FROM small) TO 'stored.parquet'")
    assert one(db, "SELECT count(*) FROM small") == 64
    for view in views(db):
        named, stored = (db.execute(f"FROM {view}(?)", [source]).df() for source in ["small", "stored.parquet"])
        keys = [column for column in named if column == "run_id" or column.endswith("_idx")]
        ordered = [frame.sort_values(keys, kind="stable", ignore_index=True) for frame in (named, stored)]
        pd.testing.assert_frame_equal(*ordered, obj=view)


def test_a_dataframe_with_a_group_that_did_not_iterate(db):
    frame = proteo_frame([make_run((2, 0))])
    frame.at[0, "T_iter"], frame.at[0, "T_stages"] = ((0.5, 0.25), (0,)), (((0.1, 0.4), (0.1, 0.15)), (0,))
    db.register("frame", frame)
    assert rows(db, "SELECT group_idx, t_iter FROM iter.expand_table('frame')") == [(0, 0.5), (0, 0.25)]
    assert one(db, "SELECT median FROM iter.resize_summary('frame') WHERE metric = 't_spawn'") == 0.5


def test_a_source_that_is_neither_a_file_nor_a_table_is_named(db):
    with pytest.raises(duckdb.Error, match="resluts"):
        rows(db, "FROM iter.best_variants('resluts')")


def test_speedups_pairs_variants_up_to_a_limit(db):
    write([run for method in range(251) for run in resized(method, [1.0])])
    pairs = "SELECT count(*) FROM iter.speedups('runs.parquet', runs := [0, ?]) WHERE metric = 't_malleability'"
    assert one(db, pairs, 249) == 250 * 249
    with pytest.raises(duckdb.Error, match="more variants than the limit of 250"):
        one(db, pairs, 250)


def test_the_parametric_route(db):
    rng = np.random.default_rng(1)
    samples = [rng.normal(mean, 0.1, count) for mean, count in [(2.0, 8), (2.03, 6), (2.4, 9)]]
    write([run for method, sample in enumerate(samples) for run in resized(method, sample)])
    found, best = winners(db, "method := 'parametric'"), min(samples, key=np.mean)
    assert found["anova_p"][0] == pytest.approx(stats.f_oneway(*samples).pvalue)
    assert list(found["p_vs_best"]) == pytest.approx([stats.ttest_ind(best, sample).pvalue for sample in samples])
    assert list(found["tied_with_best"]) == [True, True, False]


def test_the_level_decides_who_ties(db):
    samples = [[1, 2, 3, 4, 6], [5, 7, 8, 9, 10]]
    write(resized(0, samples[0]) + resized(1, samples[1]))
    assert 0.01 < stats.kruskal(*samples).pvalue < 0.05
    assert list(winners(db, "level := 0.05")["tied_with_best"]) == [True, False]
    assert list(winners(db, "level := 0.01")["tied_with_best"]) == [True, True]
    with pytest.raises(duckdb.Error, match="level must be between 0 and 1"):
        winners(db, "level := 5")


def test_tolerance_and_a_resource_managers_bound(db):
    """The variant with the longest resize has the shortest run."""
    write(resized(0, [10], T_total=100.0) + resized(1, [10.4], T_total=90.0) + resized(2, [13], T_total=50.0))
    assert list(winners(db, "method := 'tolerance'")["tied_with_best"]) == [True, True, False]
    assert list(winners(db, "method := 'tolerance', tolerance := 0.01")["tied_with_best"]) == [True, False, False]
    assert list(winners(db, "method := 'tolerance'", "t_total")["chosen"]) == [False, False, True]
    assert list(winners(db, "method := 'tolerance', bound := 0.1", "t_total")["chosen"]) == [False, True, False]


def test_skipping_the_first_iterations_of_each_group(db):
    times = [[9.0, 1.0, 1.0, 4.0], [7.0, 2.0]]
    write([make_run((4, 2), (1, 0), 1, T_iter=times, T_stages=[[[time] for time in own] for own in times])])
    omega = "SELECT sync_n, omega FROM iter.omega('runs.parquet', skip_iters := {}) WHERE metric = 't_iter'"
    assert [rows(db, omega.format(skipped)) for skipped in (0, 1)] == [[(3, 4.0)], [(2, 4.0)]]
    stage = "SELECT n, median FROM iter.stage_breakdown('runs.parquet', skip_iters := {}) WHERE np = 4"
    assert [rows(db, stage.format(skipped)) for skipped in (0, 1)] == [[(2, 4.5)], [(1, 2.0)]]


def test_variants_are_named_in_the_fewest_words(db):
    names = f"SELECT cell, variant_name FROM iter.best_variants('examples/sample') WHERE {CELL} ORDER BY variant_idx"
    assert rows(db, names) == [
        ("2→8", "Baseline all-to-all"),
        ("2→8", "Merge all-to-all"),
        ("2→8", "Merge p2p"),
        ("2→8", "Merge all-to-all ADR 75%"),
    ]


def test_an_unknown_coding_keeps_its_codes_until_the_dialect_is_given(db):
    common = {"Redistribution_Strategy": [1, 1], "Spawn_Method": [0, 0], "T_US": None}
    write([make_run(Spawn_Strategy=[1, code], **common) for code in (1, 5)])
    names = "SELECT variant_name FROM iter.variants('runs.parquet'{})"
    assert rows(db, names.format("")) == [("Baseline SS=1",), ("Baseline SS=5",)]
    assert rows(db, names.format(", dialect := 'D'")) == [("Baseline thread",), ("Baseline parallel",)]


@pytest.fixture
def campaigns():
    """In the new one, the second variant resizes 20% slower in 2→8."""
    old, new = (study_runs([(2, 8), (8, 2)], study.VARIANTS[:2], 10, 2, seed=seed) for seed in (1, 2))
    for run in new[10:20]:
        run["T_Malleability"] = [1.2 * run["T_Malleability"][0]]
    write(old, "old.parquet")
    write(new, "new.parquet")
    return [np.log([run["T_Malleability"][0] for run in runs]).reshape(4, 10) for runs in (old, new)]


def test_two_campaigns(db, campaigns):
    changes = "FROM iter.compare_campaigns('old.parquet', 'new.parquet') WHERE metric = 't_malleability'"
    found = db.execute(f"{changes} ORDER BY np, variant").df()
    test = stats.ttest_ind(campaigns[1], campaigns[0], axis=1, equal_var=False)
    low, high = np.exp(test.confidence_interval())
    holm = np.maximum.accumulate(np.sort(test.pvalue) * [4, 3, 2, 1]).clip(max=1)
    np.testing.assert_allclose(found["ratio"], np.exp((campaigns[1] - campaigns[0]).mean(axis=1)))
    np.testing.assert_allclose(found[["ci_low", "ci_high", "p"]].T, [low, high, test.pvalue], rtol=1e-6)
    np.testing.assert_allclose(np.sort(found["p_adjusted"]), holm, rtol=1e-6)
    assert list(found["verdict"]) == ["same", "slower", "same", "same"]


@pytest.mark.once
def test_compare_exits_with_1_only_if_something_is_slower(campaigns):
    done = run_cli("compare", "old.parquet", "new.parquet", "--figure", "changes.svg")
    printed = done.stdout
    assert done.returncode == 1
    assert printed.startswith("**1 slower") and "| 2→8 | Merge | t_malleability | slower |" in printed
    assert "2→8 Merge t_malleability" in Path("changes.svg").read_text()
    back = run_cli("compare", "new.parquet", "old.parquet")
    assert back.returncode == 0 and back.stdout.startswith("**1 faster")
    assert "cannot be compared" in cli("compare", "old.parquet", "examples/benchmarks/new", status=2)


@pytest.mark.parametrize("name", ["mnv", "nasp"])
def test_two_halves_of_a_real_campaign_raise_no_alarm(db, shared, name):
    """The level is 5% for each metric, so another split, such as odd against even, can raise one by chance."""
    db.execute(
        "CREATE TABLE real AS FROM read_runs(?, accept := ['mispaired_repetitions'])",
        [str(shared / "data" / "proteo" / name)],
    )
    for half, kept in [("early", "< 10"), ("late", ">= 10")]:
        db.execute(f"CREATE VIEW {half} AS FROM real WHERE repetition {kept}")
    verdicts = dict(rows(db, "SELECT verdict, count(*) FROM iter.compare_campaigns('early', 'late') GROUP BY ALL"))
    assert sum(verdicts.values()) >= 9 and set(verdicts) <= {"same", "inconclusive"}
