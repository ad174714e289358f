"""Proteo's own result files, in each dialect and as people keep them."""

import random
import re
from pathlib import Path

import duckdb
import pytest

from raw_writer import write_set
from support import TABLES, make_run, naive_rows, phased_run, random_runs, rows, write

RESULTS = Path("results")


def edit(name, change):
    for path in RESULTS.glob(name):
        path.write_bytes(change(path.read_text()).encode())


@pytest.mark.parametrize("dialect", "CD")
def test_sets_in_natural_order_with_subfolders_and_clutter(db, dialect):
    runs = random_runs()
    if dialect == "C":
        runs = [run | {"T_spawn_real": run["T_US"], "T_US": None, "T_Malleability": None} for run in runs]
        # As a product of primes, no strategy is 0.
        runs = [run | {key: [code + 1 for code in run[key]] for key in run if "Strategy" in key} for run in runs]
    # Each set mixes configurations, so a group has several files.
    for place, (folder, set_id) in enumerate([(".", 2), (".", 10), ("Run2", 1), ("Run10", 0)]):
        write_set(RESULTS / folder, set_id, runs[10 * place : 10 * place + 10], dialect)
    for clutter in ["slurm-12.out", "config.json", "errores.txt"]:
        (RESULTS / clutter).write_text("not results")
    for source in ["results", "results/", "results/**/R*_Global.out", ["results/*.out", "results/Run*"]]:
        assert rows(db, "FROM iter_expand(?)", source) == list(naive_rows(runs))
    assert rows(db, "SELECT DISTINCT dialect FROM read_runs('results')") == [(dialect,)]
    timers = "SELECT t_spawn, t_spawn_real, t_us, t_sr, t_ar, t_malleability, t_total FROM resize_expand(?)"
    assert rows(db, timers, "results") == rows(db, timers, write(runs))


def test_phases_and_their_round_trip(db):
    write_set(RESULTS, 0, [phased_run()], "E")
    columns = "group_idx, iter_idx, phase_idx, is_async, t_stages, stage_types, granularity, next_spawn_strategy"
    assert rows(db, f"SELECT {columns} FROM iter_expand('results')") == [
        (0, 0, 0, False, [0.1], [0], 10, None),
        (0, 1, 0, True, [0.2], [0], 10, "1/2"),
        (0, 2, 1, True, [0.3, 0.4], [1, 2], None, "1/2"),
        (0, 3, 1, True, [0.5, 0.6], [1, 2], None, "1/2"),
        (1, 0, 1, False, [0.7, 0.8], [1, 2], None, None),
        (1, 1, 1, False, [0.9, 1.0], [1, 2], None, None),
    ]
    db.execute("COPY (FROM read_runs('results')) TO 'stored.parquet'")
    for function in [*TABLES, "read_runs"]:
        assert rows(db, f"FROM {function}('stored.parquet')") == rows(db, f"FROM {function}('results')")
    assert rows(db, "SELECT dialect, t_rms FROM resize_expand('stored.parquet')") == [("E", 0.03125)]


def reverse_keys(text):
    return re.sub(r": (.*=.*)", lambda line: ": " + ", ".join(reversed(line[1].split(", "))), text)


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "stripped": lambda text: text.replace(" \n", "\n").rstrip(),
    "title": lambda text: "Results of the spring campaign\n" + text,
    "upper case": str.upper,
    "tabs": lambda text: re.sub(r"(\d) ", "\\1\t", text),
    "keys reordered": reverse_keys,
    "async count last": lambda text: re.sub(r"(Async_Iters.*\n)(T_iter.*\n)", r"\2\1", text),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(db, form):
    runs = [make_run((3, 0, 2), (1, 0, 0))] * 2
    write_set(RESULTS, 7, runs)
    edit("*", SAVED_AS[form])
    assert rows(db, "FROM iter_expand('results')") == list(naive_rows(runs))


def test_numbers_round_as_python_rounds_them(db):
    rng = random.Random(1)
    texts = [f"{rng.uniform(-1, 1) * 10 ** rng.randrange(13):.{rng.randrange(12)}f}" for _ in range(20_000)] + ["1e-3"]
    write_set(RESULTS, 7, [make_run((1,), stages=0)])
    edit("*G0*", lambda text: text.replace("T_iter: 0.000000", "T_iter: " + " ".join(texts)))
    assert rows(db, "SELECT t_iter FROM iter_expand('results')") == [(float(text),) for text in texts]


def test_crlf_split_across_buffers_counts_one_line(db):
    write_set(RESULTS, 7, [make_run()])
    edit("*Global*", lambda text: "x" * (128 * 1024 - 1) + "\r\n" + text.replace("Dist=2", "Dist=two"))
    with pytest.raises(duckdb.Error, match="line 5: Dist: 'two'"):
        rows(db, "FROM iter_expand('results')")


def last_block(text):
    return text[text.rindex("Config") :]


DAMAGE = {
    "orphan block": (
        "*G0*",
        lambda text: text + last_block(text),
        [0, 1, 2],
        "group 0: R7_G0NP2ID0.out holds 4 blocks but the Global file calls for 3",
    ),
    "cut in a number": (
        "*G1*",
        lambda text: text[:-4],
        [2],
        "group 1: R7_G1NP4ID0.out: line 24: the file is cut short",
    ),
    "cut Global": ("*Global*", lambda text: text[: text.rindex("T_total")], [2], "no T_total line"),
    "not a number": ("*G0*", lambda text: text.replace("0.000001", "0,000001", 1), [0], "line 6: T_iter: '0,000001'"),
    "short stage line": (
        "*G0*",
        lambda text: text.replace("1000.000001 ", "", 1),
        [0],
        "T_stage 0 holds 2 values but T_iter holds 3",
    ),
    "another run's block": ("*G1*", lambda text: text.replace("SDR=400", "SDR=5", 1), [0], "SDR is 5 here but 400"),
    "absurd stage count": (
        "*Global*",
        lambda text: text.replace("S=2", "S=1000000000000", 1),
        [0],
        "S=1000000000000 is outside the limits",
    ),
    "dialect A": (
        "*Global*",
        lambda text: "Config loaded: resizes=2, matrix=500, time=0.2 || grp=1\n",
        [0],
        "dialect A",
    ),
    "dialect B": ("*Global*", lambda text: text.replace("RM=", "AT="), [0, 1, 2], "dialect B"),
    "empty Global": ("*Global*", lambda text: "", [None], "the file is empty"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_and_spoils_only_its_runs(db, damage):
    name, change, bad, message = DAMAGE[damage]
    for set_id in (7, 8):
        write_set(RESULTS, set_id, [make_run()] * 3)
    edit(f"R7{name}", change)
    with pytest.raises(duckdb.Error, match=f"results/R7_Global.out.*{re.escape(message)}"):
        rows(db, "FROM iter_expand('results')")
    assert rows(db, "SELECT run_id FROM check_runs('results') WHERE severity = 'error'") == [(run,) for run in bad]
    kept = rows(db, "SELECT run_id, filename FROM read_runs('results', ignore_errors := true, filename := true)")
    assert not {run for run, _ in kept} & set(bad)
    assert sum("R8" in name for _, name in kept) == 3


@pytest.mark.parametrize(
    ("gone", "message"),
    [
        ("R7_G1NP4ID0.out", "run 0, group 1: group file R7_G1NP4ID0.out is missing"),
        ("R7_Global.out", "R7_Global.out: No such file"),
    ],
)
def test_a_missing_file_is_not_passed_over(db, gone, message):
    write_set(RESULTS, 7, [make_run()])
    (RESULTS / gone).unlink()
    with pytest.raises(duckdb.Error, match=message):
        rows(db, "FROM iter_expand('results')")


def test_an_endless_line_is_refused(db):
    with open("R0_Global.out", "wb") as file:
        file.truncate(1 << 32)
    with pytest.raises(duckdb.Error, match="line 1 is longer than the limit"):
        rows(db, "FROM iter_expand('R0_Global.out')")


def test_only_the_real_set_that_is_out_of_step_is_called_mispaired(db, shared):
    found = rows(db, "SELECT DISTINCT severity, filename FROM check_runs(?)", f"{shared}/data/proteo/*/R*_Global.out")
    assert found == [("warning", f"{shared}/data/proteo/mnv/R10_Global.out")]


def test_a_group_file_that_gives_other_methods_is_a_warning(db):
    write_set(RESULTS, 7, [make_run()] * 2)
    edit("*G1*", lambda text: text.replace("SM=1", "SM=0", 1))
    found = rows(db, "SELECT severity, check_name, run_id, group_idx FROM check_runs('results')")
    assert found == [("warning", "config_mismatch", 0, 1)]
    assert rows(db, "SELECT spawn_method FROM resize_expand('results')") == [(1,), (1,)]
