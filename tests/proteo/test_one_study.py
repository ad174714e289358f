"""One answer by every route, the reviewer's options, and the doubts of the analyses."""

import json
import math
import random
from pathlib import Path

import duckdb
import pytest

import iter_expand
import study
from raw_writer import write_set
from support import cli, one, records, remarks, rows, study_runs, write

RUNS = study_runs([(2, 8), (8, 2), (4, 8)], repetitions=7, iterations=3, stages=1)
RUNS[3] |= {"T_Malleability": [40.0], "T_total": RUNS[3]["T_total"] + 40}
RUNS = [run | {"config_id": number // 7, "repetition": number % 7} for number, run in enumerate(RUNS)]
FIGURES = "cell, variant, n, median, rank, tied_with_best, chosen"


@pytest.mark.once
@pytest.mark.parametrize("seed", range(6))
def test_sql_python_tables_figures_and_the_report_agree(db, seed):
    rng = random.Random(seed)
    metric = rng.choice(["t_malleability", "t_equal_progress", "t_spawn + t_sr"])
    rules = {"drop_outliers": rng.random() < 0.5, "choose": rng.choice(["lowest", "most_cells"]), "level": 0.1}
    condition = rng.choice([None, "repetition > 0"])
    campaign = iter_expand.open(write(RUNS), condition=condition)
    names = [name for (name,) in rows(db, "SELECT DISTINCT variant_name FROM iter.variants('runs.parquet') ORDER BY 1")]
    variants = rng.sample(names, rng.choice([3, 5]))
    options = {"metric": metric, "variants": variants, "condition": condition} | rules
    call = ", ".join(f"{name} := ${name}" for name in options)
    expected = db.execute(f"SELECT {FIGURES} FROM iter.best_variants('runs.parquet', {call})", options).fetchall()
    assert len(expected) == 3 * len(variants)

    assert campaign.view("best_variants", **options).select(FIGURES).fetchall() == expected
    campaign.table("best_variants", "a.parquet", metric=metric, variant=variants, **rules)
    assert sorted(rows(db, f"SELECT {FIGURES} FROM 'a.parquet'")) == sorted(expected)
    figure = campaign.figure("heatmap", metric=metric, variant=variants, **rules)
    drawn = sorted(float(text.get_text().split()[0]) for text in figure.axes[0].texts)
    assert drawn == pytest.approx(sorted(row[3] for row in expected if row[-1]), rel=6e-3)

    if len(variants) == 5:
        page = campaign.report("a.html", metric=metric, **rules).read_text()
        data = json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])
        winners = data["cards"]["winners"]["columns"]
        own = winners["metric"]["words"].index(metric)
        medians = [
            median for median, pick in zip(winners["median"], winners["metric"]["picks"], strict=True) if pick == own
        ]
        assert sorted(medians) == pytest.approx(sorted(row[3] for row in expected if row[-1]))


@pytest.mark.once
def test_a_published_database_has_the_winners_of_sql(db):
    cli("publish", write(RUNS), "a.duckdb", "--where", "repetition > 0")
    expected = rows(db, f"SELECT {FIGURES} FROM iter.best_variants('runs.parquet', condition := 'repetition > 0')")
    assert rows(db, f"ATTACH 'a.duckdb' AS a; SELECT {FIGURES} FROM a.best_variants") == expected


@pytest.mark.parametrize("view", ["best_variants", "speedups", "equal_progress", "omega", "resize_summary"])
def test_variants_and_a_condition_equal_storing_those_runs(db, view):
    write(RUNS)
    write([run for run in RUNS if run["config_id"] % 5 in (1, 4) and run["repetition"] > 1], "apart.parquet")
    labels = [label for (label,) in rows(db, "SELECT DISTINCT variant FROM iter.variants('apart.parquet')")]
    db.execute("CREATE TABLE stored AS FROM read_runs('runs.parquet')")
    expected = records(db, f"FROM iter.{view}('apart.parquet')")
    for source in ("runs.parquet", "stored"):
        found = records(db, f"FROM iter.{view}(?, variants := ?, condition := 'repetition > 1')", source, labels)
        assert len(found) == len(expected) > 0
        assert found == [pytest.approx(row) for row in expected]


def test_a_metric_is_any_expression_and_outliers_can_be_dropped(db):
    write(RUNS)
    first = "SELECT metric, n, n_excluded, max FROM iter.resize_summary('runs.parquet', {}) LIMIT 1"
    longest = max(run["T_spawn"][0] + 2 * run["T_SR"][0] for run in RUNS[:7])
    assert rows(db, first.format("metric := 't_spawn + 2 * t_sr'")) == [("t_spawn + 2 * t_sr", 7, 0, longest)]
    assert rows(db, first.format("metric := 'T_Malleability'")) == [("t_malleability", 7, 0, 40)]
    listed = one(db, "SELECT count(*) FROM iter.outliers('runs.parquet', metric := 't_malleability') WHERE run_id < 7")
    [(_, n, excluded, greatest)] = rows(db, first.format("metric := 't_malleability', drop_outliers := true"))
    assert (n, excluded) == (7 - listed, listed) and greatest < 2


def test_equal_progress_as_a_metric_has_the_medians_of_its_view(db):
    as_metric = "SELECT cell, variant, median FROM iter.resize_summary(?, metric := 't_equal_progress') ORDER BY 1, 2"
    of_view = "SELECT cell, variant, t_equal_progress FROM iter.equal_progress(?) ORDER BY 1, 2"
    assert rows(db, as_metric, write(RUNS)) == [pytest.approx(row) for row in rows(db, of_view, "runs.parquet")]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("metric := 't_spawn + t_rs'", "metric: there is no column t_rs. The columns are run_id, .* t_sr, "),
        ("condition := 'site = ''north'''", "condition: there is no column site. The columns are run_id, .* Groups, "),
        ("condition := 'site NOT LIKE ''n%'''", "condition: there is no column site"),
        ("condition := 'site IN (''north'', ''south'')'", "condition: there is no column site"),
        ("variants := ['Merge p3p']", "none is called 'Merge p3p'; there are .*'Merge p2p'"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(db, option, message):
    with pytest.raises(duckdb.Error, match=message):
        rows(db, f"FROM iter.speedups('examples/sample', {option})")


@pytest.mark.once
def test_a_run_that_is_stored_twice_counts_once(db):
    runs = study_runs([(2, 8)], study.VARIANTS[:1], repetitions=14, iterations=2, stages=1)
    write_set(Path("results"), 0, runs[:10])
    cli("convert", "results", "week1.parquet")
    write_set(Path("results"), 0, runs)
    assert "10 runs are copies of others" in remarks("convert", "week1.parquet", "results", "all.parquet")
    assert one(db, "SELECT count(*) FROM read_runs('all.parquet')") == 14
    remarks("convert", "week1.parquet", "results", "twice.parquet", "--accept", "duplicate_run")
    counted = "SELECT n FROM iter.resize_summary('twice.parquet', metric := 't_spawn'{})"
    assert [one(db, counted.format(option)) for option in ("", ", accept := ['duplicate_run']")] == [14, 24]
    assert rows(db, "SELECT sound, missing FROM iter.resubmit('twice.parquet', 20)") == [(14, 6)]
    assert "10 runs are copies" in remarks("status", "twice.parquet")
    assert cli("check", "twice.parquet").count("[duplicate_run]") == 10
    remarks("summarize", "twice.parquet", "summary.parquet", "--site", "a")
    assert one(db, "SELECT summary.n FROM 'summary.parquet' WHERE metric = 't_spawn'") == 14


@pytest.mark.once
def test_a_report_of_a_subset_says_what_was_left_out():
    damaged = [run | {"Asynch_Iters": [99, 0]} if number < 7 else run for number, run in enumerate(RUNS)]
    subset = iter_expand.open(write(damaged), ignore_errors=True).where("Groups[1] = 2")
    page = subset.report("a.html").read_text()
    assert "28 of 35 runs are analysed." in page and "Skipped 7 of 35 runs" in page and "None is left out" not in page


def test_in_a_contest_infinity_is_a_value_and_cell_may_be_left_out(db):
    db.execute("""CREATE TABLE runs AS SELECT variant, unnest(own::DOUBLE[]) AS value
        FROM (VALUES ('a', ['1', '2', 'inf']), ('b', ['3', 'inf', 'inf']), ('c', ['0', 'nan', 'nan', NULL]))
            AS t(variant, own)""")
    found = rows(db, "SELECT variant, n, median FROM iter.contest('runs')")
    assert found[:2] == [("a", 3, 2), ("b", 3, math.inf)] and found[2][:2] == ("c", 3) and math.isnan(found[2][2])
    assert rows(db, "SELECT variant FROM iter.contest('runs', higher_is_better := true)") == [("b",), ("a",), ("c",)]
