"""Dead repetitions, bad clocks and older results: no run is lost, mispaired or pooled without a word."""

import random
import shutil
from pathlib import Path

import duckdb
import pytest

import study
from raw_writer import group_block, write_set
from support import cli, make_run, one, remarks, rows, run_cli, study_runs, views, write

BLOCKING = study.VARIANTS[:2]


def timed_run(first, second):
    """One iteration in each group. T_total leaves 0.02 s over, as a sound run does."""
    times = {"T_iter": [[first], [second]], "T_stages": [[[first]], [[second]]]}
    return make_run((1, 1), stages=1, T_Malleability=[1.0], T_total=first + second + 1.02, **times)


def write_damaged(folder, set_id, repetitions):
    """A repetition is a run and the number of groups that it finished; with None it finished altogether."""
    write_set(Path(folder), set_id, [run for run, reached in repetitions if reached is None])
    for group, size in enumerate(repetitions[0][0]["Groups"]):
        present = [run for run, reached in repetitions if reached is None or group < reached]
        lines = [line for run in present for line in group_block(run, group, "D")]
        Path(folder, f"R{set_id}_G{group}NP{size}ID0.out").write_text("\n".join(lines) + "\n")


@pytest.fixture
def damaged():
    """Id 0 is sound, id 1 never ran, and in id 2 the second of five repetitions died after its first group."""
    write_set(Path("results"), 0, [timed_run(first, 1) for first in (2, 3, 4, 5)])
    write_damaged("results", 2, [(timed_run(first, 1), 1 if first == 12 else None) for first in (11, 12, 13, 14, 15)])
    return "results"


def test_the_error_offers_a_repair_that_keeps_each_run_with_its_own_blocks(db, damaged):
    with pytest.raises(duckdb.Error, match=r"(?s)R2_Global.out.*repair := true"):
        rows(db, "FROM iter_expand('results')")
    first = "SELECT run_id, config_id, repetition, T_iter[1][1] FROM read_runs('results', {})"
    sound = [(0, 0, 0, 2), (1, 0, 1, 3), (2, 0, 2, 4), (3, 0, 3, 5)]
    assert rows(db, first.format("ignore_errors := true")) == sound
    repaired = [(4, 2, 0, 11), (5, 2, 1, 13), (6, 2, 2, 14), (7, 2, 3, 15)]
    assert rows(db, first.format("repair := true")) == sound + repaired
    [detail] = rows(db, "SELECT detail FROM check_runs('results') WHERE check_name = 'orphan_block'")
    assert "block 1 of R2_G0NP2ID0.out, at line 7" in detail[0]
    for view in views(db):
        rows(db, f"FROM {view}('results', repair := true, accept := ['mixed_sources'])")


def test_a_run_that_two_blocks_fit_is_withheld_and_named_beforehand(db):
    firsts = [1, 3, 3.01, 5, 7]
    write_damaged("results", 0, [(timed_run(first, 1), 1 if first == 3 else None) for first in firsts])
    assert rows(db, "SELECT run_id, T_iter[1][1] FROM read_runs('results', repair := true)") == [(0, 1), (2, 5), (3, 7)]
    assert rows(db, "SELECT run_id FROM check_runs('results') WHERE check_name = 'would_withhold'") == [(1,)]
    assert "repair left out 1 of 4 runs, and 3 blocks" in remarks("convert", "results", "runs.parquet", "--repair")


def test_wherever_repetitions_die_no_run_gets_the_blocks_of_another(db):
    rng = random.Random(1)
    for set_id in range(30):
        deaths = dict.fromkeys(range(10)) | {place: rng.choice([1, 2]) for place in rng.sample(range(10), 2)}
        runs = [timed_run(rng.randint(1, 40) / 8, rng.randint(1, 40) / 8) for _ in deaths]
        write_damaged("results", set_id, list(zip(runs, deaths.values(), strict=True)))
    left = "SELECT round(T_total - T_iter[1][1] - T_iter[2][1], 6), count(*) FROM read_runs('results', repair := true)"
    [(remainder, kept)] = rows(db, f"{left} GROUP BY ALL")
    assert remainder == 1.02 and kept > 200


def test_a_set_whose_times_prove_nothing_is_not_repaired(db):
    overlapped = timed_run(2, 1) | {"Asynch_Iters": [1, 0]}
    write_damaged("results", 0, [(overlapped, None), (overlapped, 1), (overlapped, None)])
    with pytest.raises(duckdb.Error, match="no async iterations"):
        rows(db, "FROM iter_expand('results', repair := true)")


def test_the_real_set_that_is_out_of_step(db, shared):
    folder = str(shared / "data" / "proteo" / "mnv")
    assert one(db, "SELECT count(*) FROM read_runs(?, repair := true) WHERE config_id = 10", folder) == 16
    others = "FROM read_runs(?, repair := {}, accept := ['mispaired_repetitions']) WHERE config_id <> 10"
    assert rows(db, others.format(True), folder) == rows(db, others.format(False), folder)


def test_the_ids_to_submit_again(db, damaged):
    again = "SELECT config_id, sound, missing FROM iter.resubmit(?, repetitions := 4, repair := {})"
    assert rows(db, again.format(False), "results") == [(1, 0, 4)]
    assert rows(db, again.format(True), "results") == [(1, 0, 4)]
    assert "resubmit: R1 has 0 sound runs and needs 4 more" in cli("check", "results", "--repetitions", 4, status=1)
    for stored in ["runs.parquet", "runs.pkl"]:
        remarks("convert", "results", stored, "--repair")
        assert rows(db, again.format(False), stored) == [(1, 0, 4)]
        identity = "SELECT config_id, repetition FROM resize_expand(?, repair := true)"
        assert rows(db, identity, stored) == rows(db, identity, "results")


def test_repetitions_are_counted_by_configuration_and_over_the_whole_source(db):
    write(study_runs([(2, 4)], BLOCKING, repetitions=4, iterations=2)[:-1])
    few = "SELECT count(*) FROM check_runs('runs.parquet', repetitions := {}) WHERE check_name = 'few_repetitions'"
    assert [one(db, few.format(options)) for options in ["3", "4", "5"]] == [0, 1, 2]
    for part in ["runs := [0, 1]", "shard := [0, 3]", "shard := [2, 3]"]:
        assert one(db, few.format(f"3, {part}")) == 0


COMMANDS = [
    ["convert", "results", "runs.parquet"],
    ["expand", "results"],
    ["publish", "results", "campaign.sqlite"],
    ["summarize", "results", "north.parquet", "--site", "north"],
    ["table", "results", "resize_summary", "table.csv"],
    ["figure", "results", "box", "box.svg"],
    ["report", "results", "report.html"],
    ["shell", "results"],
]


@pytest.mark.once
@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_every_command_says_what_it_skips(damaged, words):
    if words[0] != "shell":
        assert "--repair" in cli(*words, status=2)
    assert "skipped 4 of 8 runs" in remarks(*words, "--ignore-errors")
    if words[0] == "report":
        page = Path("report.html").read_text()
        assert page.index("4 of 8 runs are analysed") < page.index("Skipped 4 of 8 runs") < page.index("Winners")


def test_ignore_errors_does_not_hide_a_source_that_cannot_be_read(db):
    Path("a.parquet").write_text("no runs")
    with pytest.raises(duckdb.Error, match="No file of the source"):
        rows(db, "FROM iter_expand('*.parquet', ignore_errors := true)")
    write([make_run()], "b.parquet")
    assert one(db, "SELECT count(*) FROM iter_expand('*.parquet', ignore_errors := true)") == 5
    assert "skipped 1 file" in run_cli("convert", "*.parquet", "all.pkl", "--ignore-errors").stderr


def test_ignore_errors_does_not_hide_a_read_error(db):
    from fsspec.implementations.memory import MemoryFileSystem

    class Failing(MemoryFileSystem):
        protocol = "failing"

        def _open(self, path, *arguments, **options):
            if path.endswith("b.parquet"):
                raise OSError("Input/output error")
            return super()._open("/sound", *arguments, **options)

        def info(self, path, **options):
            return super().info("/sound")

    MemoryFileSystem().pipe("/sound", Path(write([make_run()])).read_bytes())
    db.register_filesystem(Failing())
    assert one(db, "SELECT count(*) FROM iter_expand('failing://a.parquet', ignore_errors := true)") == 5
    with pytest.raises(duckdb.Error, match=r"b\.parquet"):
        rows(db, "FROM iter_expand(['failing://a.parquet', 'failing://b.parquet'], ignore_errors := true)")


def test_older_results_beside_the_campaign(db):
    now = study_runs([(2, 4)], BLOCKING[:1], repetitions=12, iterations=2)
    before = [run | {"T_Malleability": [3 * run["T_Malleability"][0]], "T_total": run["T_total"] + 3} for run in now]
    for folder, runs in [("results/Run0", now), ("results/runs_old", before)]:
        write_set(Path(folder), 0, runs)
    assert one(db, "SELECT count(*) FROM read_runs('results', accept := ['skipped_file'])") == 12

    gaps = "SELECT detail FROM iter.campaign_gaps(?) WHERE gap = 'mixed_sources'"
    detail = one(db, gaps, ["results/Run0", "results/runs_old"])
    assert "results/Run0" in detail and "results/runs_old" in detail
    write_set(Path("again"), 0, study_runs([(2, 4)], BLOCKING[:1], repetitions=12, iterations=2, seed=2))
    assert rows(db, gaps, ["results/Run0", "again"]) == []

    shutil.copytree("results/Run0", "named/campaign=now")
    shutil.copytree("results/runs_old", "named/campaign=before")
    assert rows(db, gaps, "named") == []
    apart = "SELECT campaign, n, n_ranked FROM iter.best_variants('named') WHERE metric = 't_malleability'"
    assert rows(db, apart) == [("before", 12, 1), ("now", 12, 1)]


def test_runs_with_a_negative_timer_are_left_out_and_counted(db):
    write([timed_run(1, 1), timed_run(2, 1), timed_run(3, 1) | {"T_spawn": [-3600.0], "T_total": -500.0}])
    total = "SELECT n, n_excluded, round(mean, 2) FROM iter.run_summary('runs.parquet'{}) WHERE metric = 't_total'"
    assert rows(db, total.format("")) == [(2, 1, 3.52)]
    assert rows(db, total.format(", include_negative := true")) == [(3, 0, -164.32)]
    assert rows(db, "SELECT DISTINCT n, n_excluded FROM iter.best_variants('runs.parquet') WHERE n > 0") == [(2, 1)]
    assert one(db, "SELECT count(*) FROM read_runs('runs.parquet')") == 3


def test_the_same_code_in_both_codings_is_two_variants(db):
    """1 is no strategy as a product of primes, and a thread as a list."""
    same_codes = {"Spawn_Strategy": [1, 1], "Redistribution_Strategy": [1, 1], "T_US": None}
    write([timed_run(1, 1) | same_codes | {"dialect": dialect} for dialect in "CD"])
    assert rows(db, "SELECT coding IS NOT NULL, n_resizes FROM iter.variants('runs.parquet')") == [(True, 1)] * 2
    assert one(db, "SELECT count(DISTINCT variant_name) FROM iter.variants('runs.parquet')") == 2

    write([timed_run(1, 1), timed_run(1, 1) | same_codes])
    assert rows(db, "SELECT check_name FROM check_runs('runs.parquet')") == [("unknown_coding",)]
    assert rows(db, "FROM check_runs('runs.parquet', dialect := 'D')") == []


def test_a_variant_is_missed_only_in_a_direction_in_which_it_ran(db):
    def missing(*lacking):
        cells = [cell for cell in [(2, 4), (2, 8), (4, 2), (8, 2)] if cell not in lacking]
        everywhere = study_runs([(2, 4), (2, 8), (4, 2), (8, 2)], BLOCKING[:1], repetitions=2, iterations=1)
        write(everywhere + study_runs(cells, BLOCKING[1:], repetitions=2, iterations=1, seed=2))
        return rows(db, "SELECT gap, np, nc FROM iter.campaign_gaps('runs.parquet')")

    assert missing((4, 2), (8, 2)) == []
    assert missing((8, 2)) == [("missing_variant", 8, 2)]
