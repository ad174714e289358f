"""Every analysis against pandas, computed here from the records themselves."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

import iter_expand
from support import make_run, one, records, rows, study_runs, write

VARIANT = ["adr_pct", "spawn_method", "redistribution_method", "redistribution_strategy", "spawn_strategy"]
CELL = ["np", "nc"]
METRICS = ["t_spawn", "t_malleability", "t_redistribution", "t_total"]
STUDY = study_runs()


class Campaign:
    """Resizes, and times of iterations (stage -1) and stages, each with its group's way out and way in."""

    def __init__(self, source, runs):
        self.source, self.runs, resizes, times = source, runs, [], []
        for run_id, run in enumerate(runs):
            assert run["Total_Groups"] == 2
            variant = [round(100 * run["ADR"] / run["DR"], 1)] + [run[name.title()][1] for name in VARIANT[1:]]
            timers = [run["T_spawn"][0], run["T_Malleability"][0], run["T_SR"][0] + run["T_AR"][0], run["T_total"]]
            resizes.append([run_id, *run["Groups"], *variant, *timers, run["Asynch_Iters"][0]])
            for group, (own, stages) in enumerate(zip(run["T_iter"], run["T_stages"], strict=True)):
                for index, time in enumerate(own):
                    is_async = index >= len(own) - run["Asynch_Iters"][group]
                    for stage, value in enumerate([time, *stages[index]], -1):
                        times.append([run_id, group, run["Groups"][group], is_async, stage, value])
        self.resizes = pd.DataFrame(resizes, columns=["run_id", *CELL, *VARIANT, *METRICS, "n_async"])
        self.times = pd.DataFrame(times, columns=["run_id", "group", "size", "is_async", "stage_idx", "value"]).merge(
            self.resizes
        )
        self.long = self.resizes.melt(["run_id", *CELL, *VARIANT], METRICS, "metric")

    def view(self, name):
        with iter_expand.connect() as db:
            frame = pd.DataFrame(records(db, f"FROM iter.{name}(?)", self.source))
        if "stage_idx" in frame:
            frame["stage_idx"] = frame["stage_idx"].fillna(-1).astype(int)
        return frame[frame["metric"].isin([*METRICS, "t_iter", "t_stage"])] if "metric" in frame else frame


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    return Campaign(write(STUDY, tmp_path_factory.mktemp("study") / "study.parquet"), STUDY)


@pytest.fixture(params=["synthetic", "mnv", "nasp"])
def campaign(request, db):
    if request.param == "synthetic":
        return request.getfixturevalue("synthetic")
    folder = str(request.getfixturevalue("shared") / "data" / "proteo" / request.param)
    db.execute(f"COPY (FROM read_runs('{folder}', repair := true)) TO 'real.parquet'")
    return Campaign("real.parquet", records(db, "FROM read_runs('real.parquet')"))


def assert_same(found, expected, keys):
    expected = expected.set_index(keys) if keys[0] in expected else expected.rename_axis(keys)
    found = found.set_index(keys)[expected.columns]
    assert len(expected) > 0
    pd.testing.assert_frame_equal(
        found.sort_index().astype(float),
        expected.sort_index().astype(float),
        rtol=1e-9,
        atol=1e-15,
        check_index_type=False,
    )


@pytest.mark.parametrize("view", ["resize_summary", "run_summary"])
def test_summaries(campaign, view):
    keys = [*CELL, *VARIANT, "metric"]
    figures = {"n": "count", "stddev": "std", "q1": lambda x: x.quantile(0.25), "q3": lambda x: x.quantile(0.75)}
    figures |= {name: name for name in ["median", "mean", "min", "max"]}
    assert_same(campaign.view(view), campaign.long.groupby(keys)["value"].agg(**figures), keys)


def log_median_variance(sample):
    n, logs = len(sample), np.sort(np.log(sample))
    rank = max(1, round((n + 1) / 2 - n**0.5))
    return ((logs[n - rank] - logs[rank - 1]) / (2 * stats.norm.isf(stats.binom.cdf(rank - 1, n, 0.5)))) ** 2


def test_speedups(synthetic):
    expected = []
    for cell, observed in synthetic.long.groupby([*CELL, "metric"]):
        for (own, a), (baseline, b) in permutations(observed.groupby(VARIANT)["value"], 2):
            speedup = b.median() / a.median()
            margin = np.exp(stats.norm.isf(0.025) * np.sqrt(log_median_variance(a) + log_median_variance(b)))
            expected.append([*cell, *own, *baseline, speedup, speedup / margin, speedup * margin, len(a), len(b)])
    keys = [*CELL, "metric", *VARIANT, *(f"baseline_{name}" for name in VARIANT)]
    columns = [*keys, "speedup", "ci_low", "ci_high", "n", "baseline_n"]
    assert_same(synthetic.view("speedups"), pd.DataFrame(expected, columns=columns), keys)


def test_the_interval_covers_the_true_speedup_95_times_in_100(db):
    rng = np.random.default_rng(1)
    runs = [
        make_run((0, 0), Groups=[1, size], Spawn_Method=[0, method], T_spawn=[rng.lognormal(np.log(median), 0.4)])
        for size in range(400)
        for method, median in [(0, 3), (1, 1)]
        for _ in range(20)
    ]
    covered = (
        "SELECT avg((3 BETWEEN ci_low AND ci_high)::INT) "
        "FROM iter.speedups(?) WHERE metric = 't_spawn' AND spawn_method = 1"
    )
    assert 0.93 < one(db, covered, write(runs)) < 0.98


def test_best_variants(synthetic):
    expected = []
    for cell, observed in synthetic.long.groupby([*CELL, "metric"]):
        variants, samples = zip(
            *((key, values.to_numpy()) for key, values in observed.groupby(VARIANT)["value"]), strict=True
        )
        medians = [np.median(sample) for sample in samples]
        best, overall = int(np.argmin(medians)), stats.kruskal(*samples)
        plain, holm = (
            scikit_posthocs.posthoc_conover(list(samples), p_adjust=how).iloc[best].to_numpy() for how in (None, "holm")
        )
        for i, variant in enumerate(variants):
            verdicts = [overall.pvalue > 0.05 or plain[i] >= 0.05, medians[i] <= 1.05 * medians[best]]
            expected.append([*cell, *variant, 20, medians[i], *overall, plain[i], holm[i], *verdicts])
    keys = [*CELL, "metric", *VARIANT]
    figures = [
        "n",
        "median",
        "kruskal_h",
        "kruskal_p",
        "p_vs_best",
        "p_vs_best_holm",
        "tied_with_best",
        "within_tolerance",
    ]
    frame = pd.DataFrame(expected, columns=keys + figures)
    frame["cells"] = frame.groupby(["metric", *VARIANT])["tied_with_best"].transform("sum")
    tied = frame[frame["tied_with_best"]].sort_values(["cells", "median"], ascending=[False, True])
    frame["chosen"] = frame.index.isin(tied.groupby([*CELL, "metric"]).head(1).index)
    found = synthetic.view("best_variants")
    assert_same(found, frame.drop(columns="cells"), keys)
    winners = found.query("chosen and metric == 't_spawn'")
    assert (len(winners), set(winners["spawn_method"]), set(winners["adr_pct"])) == (4, {1}, {0})


def test_omega(synthetic):
    keys, times = [*CELL, *VARIANT, "stage_idx"], synthetic.times
    during = times[times["is_async"]].groupby(keys)["value"].agg(n="count", median="median", total="sum").reset_index()
    sync = times[~times["is_async"]]
    pooled = (
        sync.groupby(["size", "stage_idx"])["value"]
        .agg(sync_n="count", sync_median="median")
        .rename_axis(["np", "stage_idx"])
    )
    own = sync[sync["group"] == 0].groupby(keys)["value"].median().rename("own_sync_median")
    expected = during.join(pooled, on=["np", "stage_idx"]).join(own, on=keys)
    expected = expected.eval(
        "omega = `median` / sync_median\nomega_own = `median` / own_sync_median\nasync_time_per_run = total / 20"
    )
    found = synthetic.view("omega")
    assert_same(found, expected.drop(columns="total"), keys)
    assert found["omega"].tolist() == pytest.approx(found["spawn_method"].map({0: 1.8, 1: 1.3}).tolist(), rel=0.03)


def test_alpha(synthetic):
    keys = [*CELL, "spawn_method", "redistribution_method"]
    medians = synthetic.resizes.groupby([*keys, "adr_pct"])["t_malleability"].median()
    expected = (medians / medians.xs(0, level="adr_pct")).where(medians.index.get_level_values("adr_pct") > 0)
    found = synthetic.view("alpha").query("metric == 't_malleability'")
    assert_same(found, expected.to_frame("alpha"), [*keys, "adr_pct"])
    planted = found.dropna(subset="alpha")
    assert planted["alpha"].tolist() == pytest.approx(planted["spawn_method"].map({0: 1.25, 1: 1.5}).tolist(), rel=0.04)


@pytest.mark.parametrize(("dialect", "threaded", "blocking"), [("C", "6", "3"), ("D", "1/2", "2"), ("D", "1", "0")])
def test_the_twin_of_a_threaded_spawn_goes_by_the_dialect(db, dialect, threaded, blocking):
    times = {threaded: 3.0, blocking: 2.0, "5": 7.0}
    common = {"ADR": 0, "dialect": dialect, "Redistribution_Strategy": [1, 1]}
    runs = [make_run(**common, Spawn_Strategy=["1", code], T_spawn=[time]) for code, time in times.items()]
    found = "SELECT spawn_strategy, alpha FROM iter.alpha(?) WHERE metric = 't_spawn'"
    assert dict(rows(db, found, write(runs))) == {threaded: 1.5, blocking: None, "5": None}


def test_dynamic_coherence(campaign):
    keys, sync = ["n_parents", "np", *VARIANT, "stage_idx"], campaign.times.query("not is_async")
    launched = sync[sync["group"] == 0].groupby(["size", "stage_idx"])["value"].median().rename("initial_median")
    spawned = sync[sync["group"] == 1].groupby([*CELL, *VARIANT, "stage_idx"])["value"].agg(n="count", median="median")
    expected = spawned.rename_axis(keys).reset_index().join(launched, on=["np", "stage_idx"])
    assert_same(campaign.view("dynamic_coherence"), expected.eval("coherence = `median` / initial_median"), keys)


def test_stage_breakdown(campaign):
    expected = (
        campaign.times.query("stage_idx >= 0")
        .groupby(["size", "is_async", "stage_idx"])["value"]
        .agg(n="count", median="median")
    )
    expected["share"] = expected["median"] / expected.groupby(["size", "is_async"])["median"].transform("sum")
    assert_same(campaign.view("stage_breakdown"), expected, ["np", "is_async", "stage_idx"])


def test_timeline(campaign):
    times = campaign.times.query("stage_idx < 0").copy()
    times["run_iter_idx"] = times.groupby("run_id").cumcount()
    times["cumulative_time"] = times.groupby("run_id")["value"].cumsum()
    began = times.query("group == 0 and not is_async").groupby("run_id").size()
    times["resize_offset"] = (times["run_iter_idx"] - times["run_id"].map(began)).where(times["group"] == 0)
    keys = ["run_id", "run_iter_idx"]
    assert_same(campaign.view("timeline"), times[[*keys, "cumulative_time", "resize_offset", "is_async"]], keys)


def test_resize_payoff(campaign):
    sync = campaign.times.query("stage_idx < 0 and not is_async").groupby(["run_id", "group"])["value"]
    parent, child = (sync.median().xs(group, level="group") for group in (0, 1))
    cost = campaign.resizes["t_malleability"] - campaign.resizes["n_async"] * parent
    even = (cost / (parent - child)).where(child < parent)
    expected = pd.DataFrame(
        {"cost": cost, "break_even_iters": even, "paid_off": sync.count().xs(1, level="group") >= even}
    )
    assert_same(campaign.view("resize_payoff"), expected, ["run_id"])


def test_outliers(campaign):
    observed = campaign.long.copy()
    keys = [observed[key] for key in [*CELL, *VARIANT, "metric"]]
    distance = (observed["value"] - observed["value"].groupby(keys).transform("median")).abs()
    observed["score"] = 0.6745 * distance / distance.groupby(keys).transform("median").replace(0, np.nan)
    assert_same(
        campaign.view("outliers"), observed.query("score > 3.5")[["run_id", "metric", "score"]], ["run_id", "metric"]
    )


def test_campaign_gaps(db, synthetic):
    assert synthetic.view("campaign_gaps").empty
    # The first configuration loses 3 runs, the second all, and a run of the third stands in for another.
    runs = STUDY[3:20] + STUDY[40:59] + [STUDY[40]] + STUDY[60:]
    assert rows(
        db, "SELECT gap, sizes, variant[:13], n, expected, run_id, duplicate_of FROM iter.campaign_gaps(?)", write(runs)
    ) == [
        ("duplicate_run", "2>8", "Merge SS=0, p", 2, 1, 36, 17),
        ("missing_repetitions", "2>8", "Baseline SS=0", 17, 20, None, None),
        ("missing_repetitions", "2>8", "Merge SS=0, p", 19, 20, None, None),
        ("missing_variant", "2>8", "Merge SS=0, a", 0, 20, None, None),
    ]


def test_workloads_are_never_pooled_but_dr_counts_to_six_digits(db):
    changes = [
        {"DR": 3947883504},
        {"DR": 3947883503, "Spawn_Method": [0, 0]},
        {"DR": 3947883504, "Granularity": 7, "Spawn_Strategy": [0, 3]},
    ]
    write([make_run(**change) for change in changes])
    assert rows(db, "SELECT DISTINCT workload[:31] FROM iter.speedups('runs.parquet')") == [
        ("granularity 1000, DR 3947880000",)
    ]
    assert one(db, "SELECT count(*) FROM iter.speedups('runs.parquet') WHERE metric = 't_spawn'") == 2


def test_nan_is_missing_and_a_step_not_performed_neither_wins_nor_divides(db):
    spawns = [(0, 1.0), (0, float("nan")), (0, 3.0), (1, 0.0)]
    write([make_run(Spawn_Method=[0, method], T_spawn=[seconds], SDR=15, ADR=1) for method, seconds in spawns])
    spawn = "WHERE metric = 't_spawn' ORDER BY spawn_method"
    assert rows(db, f"SELECT n, median, chosen, adr_pct FROM iter.best_variants('runs.parquet') {spawn}") == [
        (2, 2, True, 6.2),
        (1, 0, False, 6.2),
    ]
    assert rows(db, f"SELECT speedup, ci_low FROM iter.speedups('runs.parquet') {spawn}") == [(0, None), (None, None)]


def test_runs_with_several_resizes_or_none(db):
    write(
        [
            make_run((1, 1, 1, 1), Groups=[2, 4, 2, 4], Redistribution_Method=[0] * 4, Spawn_Strategy=[0] * 4),
            make_run((1,)),
        ]
    )
    summary = "SELECT sizes, n, median FROM iter.run_summary('runs.parquet') WHERE metric = 't_spawn' ORDER BY 1"
    assert rows(db, summary) == [("2", 0, None), ("2>4>2>4", 1, 1.5)]
    counts = (
        "SELECT metric, n FROM iter.resize_summary('runs.parquet') WHERE nc = 4 AND metric IN ('t_spawn', 't_total')"
    )
    assert rows(db, counts) == [("t_spawn", 2), ("t_total", 1)]


def test_all_columns_suit_bi_tools(db):
    views = [
        name
        for (name,) in rows(
            db, "SELECT name FROM iter.functions() WHERE kind = 'view' AND name NOT LIKE '%sync_iterations'"
        )
    ]
    types = {column[1] for view in views for column in rows(db, f"DESCRIBE FROM {view}('examples/sample')")}
    assert types == {"BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "VARCHAR"}
