"""Each file, run and column of a source is read, or is refused, or is listed with a reason."""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import iter_expand
from raw_writer import write_set
from support import ENVIRONMENT, cli, make_run, one, proteo_frame, rows, unix_only, write

WRITERS = {
    "parquet": lambda runs, path: write(runs, path),
    "parquet.gzip": lambda runs, path: write(runs, path, compression="gzip"),
    "parquet.bak": lambda runs, path: write(runs, path),
    "pkl": lambda runs, path: proteo_frame(runs).to_pickle(path),
    "csv.gz": lambda runs, path: proteo_frame(runs).to_csv(path),
    "jsonl": lambda runs, path: path.write_text("\n".join(map(json.dumps, runs))),
}
FOLDERS = ["Run0", "Run_7", "site=a", "site=b", "old", "tables", ".hidden"]


def grow_tree(folder, rng, homes, depth=0):
    """Each run has a T_total of its own. `homes` gets the file that holds each."""
    folder.mkdir()
    for number in range(rng.randrange(3)):
        total = 100.0 + len(homes)
        runs = [make_run(T_total=total)]
        kind = rng.choice([*WRITERS, "raw", "archive", "link"])
        if kind == "raw":
            write_set(folder, number, runs)
            homes[total] = folder / f"R{number}_Global.out"
        elif kind == "archive":
            homes[total] = folder / f"{number}.tar.gz"
            with tarfile.open(homes[total], "w:gz") as archive:
                archive.add(write(runs, "member.parquet"))
        elif kind == "link":
            write(runs, f"top/.targets/{total}.parquet")
            homes[total] = folder / f"{number}.parquet"
            homes[total].symlink_to(os.path.relpath(f"top/.targets/{total}.parquet", folder))
        else:
            homes[total] = folder / f"{number}.{kind}"
            WRITERS[kind](runs, homes[total])
    for name in rng.sample(FOLDERS, rng.randrange(3) if depth < 2 else 0):
        grow_tree(folder / name, rng, homes, depth + 1)
    if rng.random() < 0.3:
        (folder / rng.choice(["again", "loop=1"])).symlink_to(".")


@unix_only
@pytest.mark.parametrize("seed", range(25))
def test_each_run_of_a_random_tree_is_read_once_or_listed_as_skipped(db, seed):
    rng = random.Random(seed)
    homes = {}
    Path("top/.targets").mkdir(parents=True)
    grow_tree(Path("top/camp"), rng, homes)
    homes[99.0] = Path(write([make_run(T_total=99.0)], "top/camp/first.parquet"))
    shutil.make_archive("top", "gztar", "top")
    outcomes = []
    for top, source in [("top", "camp"), ("top.tar.gz", "camp"), ("top", "camp/**"), ("top.tar.gz", "camp/**")]:
        try:
            accepting = "SELECT T_total FROM read_runs(?, accept := ['skipped_file'])"
            totals = [total for (total,) in rows(db, accepting, f"{top}/{source}")]
        except duckdb.Error as error:
            assert "several folders below it hold results" in str(error)
            outcomes.append(None)
            continue
        listed = rows(db, "SELECT filename FROM run_files(?, skipped := true) WHERE reason <> ''", f"{top}/{source}")
        skipped = {Path("top", path[len(top) + 1 :]) for (path,) in listed}
        for total, home in homes.items():
            is_listed = not skipped.isdisjoint([home, *home.parents])
            assert totals.count(total) == (0 if is_listed else 1), (source, home)
        outcomes.append(totals)
    assert outcomes[0::2] == outcomes[1::2], "an archive reads as the folder that it was made from"


def test_what_may_hold_runs_is_warned_of_and_what_cannot_is_only_listed(db):
    Path("camp").mkdir()
    write([make_run()], "camp/a.parquet")
    proteo_frame([make_run(T_total=2e6)]).to_pickle("camp/b.pkl")
    pd.DataFrame({"x": [1]}).to_pickle("camp/derived.pkl")
    Path("camp/notes.txt").write_text("Rerun on Monday")
    assert rows(db, "SELECT filename, format, n_runs, reason IS NULL FROM run_files('camp', skipped := true)") == [
        ("camp/a.parquet", "parquet", 1, True),
        ("camp/b.pkl", "pickle", None, False),
        ("camp/derived.pkl", None, None, False),
        ("camp/notes.txt", None, None, False),
    ]
    assert one(db, "SELECT filename FROM run_files('camp')") == "camp/a.parquet"
    assert rows(db, "SELECT severity, check_name, filename FROM check_runs('camp')") == [
        ("warning", "skipped_file", "camp/b.pkl")
    ]
    assert "camp/b.pkl: it may hold runs" in cli("convert", "camp", "all.parquet", status=2)


def test_convert_fails_if_every_run_was_skipped():
    write([make_run(asynchronous=(9, 0))])
    assert "every run was skipped" in cli("convert", "runs.parquet", "out.parquet", "--ignore-errors", status=2)
    assert not Path("out.parquet").exists()


def test_a_column_that_cannot_be_read_costs_only_itself(db):
    proteo_frame([make_run()] * 2).assign(odd=[1j, 2j], site="north").to_pickle("runs.pkl")
    assert rows(db, "SELECT site FROM read_runs('runs.pkl')") == [("north",)] * 2
    assert rows(db, "SELECT odd, site FROM read_runs('runs.pkl', ignore_errors := true)") == [(None, "north")] * 2
    assert rows(db, "SELECT DISTINCT severity, check_name FROM check_runs('runs.pkl')") == [
        ("warning", "unreadable_column")
    ]
    with pytest.raises(duckdb.Error, match=r"runs\.pkl, run 0: your column odd cannot be read"):
        rows(db, "FROM read_runs('runs.pkl')")


def test_the_users_columns_and_indexes_of_a_pickle(db):
    frame = proteo_frame([make_run()] * 2).assign(
        site=["north", "south"], node=[3, 4], size=pd.cut([1, 7], [0, 5, 10]), seed=[2**64 + 1, 5], hash=[2**63, 1]
    )
    frame.set_index(["site", "node"]).to_pickle("runs.pkl")
    assert rows(db, "SELECT site, node, size, seed, hash FROM read_runs('runs.pkl')") == [
        ("north", 3, "(0, 5]", str(2**64 + 1), 2**63),
        ("south", 4, "(5, 10]", "5", 1),
    ]


def test_na_in_csv_is_missing(db):
    frame = proteo_frame([make_run()] * 2).assign(T_total=[1.5, None], T_US=[(0.5,), None], load=[None, 2.0])
    frame.to_csv("runs.csv", na_rep="NA")
    assert rows(db, "SELECT T_total, T_US, load FROM read_runs('runs.csv')") == [(1.5, [0.5], None), (None, None, 2.0)]


@pytest.mark.parametrize("name", ["x.pkl.tar.gz", "x.pkl.tar", "x.pkl.zip", "x.pkl.tar.xz"])
def test_a_pickle_as_pandas_archives_it(db, name):
    proteo_frame([make_run()]).to_pickle(name)
    assert one(db, "SELECT count(*) FROM iter_expand(?)", name) == 5


@pytest.mark.parametrize(("form", "ending"), [("xztar", "txz"), ("bztar", "tbz2")])
def test_the_short_endings_of_tar(db, form, ending):
    os.rename(shutil.make_archive("sample", form, "examples/sample"), f"sample.{ending}")
    assert one(db, "SELECT count(*) FROM iter.parent_groups(?)", f"sample.{ending}") == 128


def test_a_tar_that_is_cut_between_two_members_is_refused(db):
    whole = Path(shutil.make_archive("sample", "tar", "examples/sample"))
    with tarfile.open(whole) as archive:
        cut = archive.getmembers()[5].offset
    whole.write_bytes(whole.read_bytes()[:cut])
    with pytest.raises(duckdb.Error, match=r"sample\.tar.*cut short"):
        rows(db, "FROM read_runs('sample.tar', ignore_errors := true)")


def test_a_filtered_scan_of_a_compressed_file_reaches_its_checksum(db):
    packed = bytearray(gzip.compress((json.dumps(make_run()) + "\n").encode() * 3000))
    packed[-6] ^= 1
    Path("runs.jsonl.gz").write_bytes(packed)
    with pytest.raises(duckdb.Error, match=r"runs\.jsonl\.gz.*checksum"):
        rows(db, "SELECT sum(t_iter) FROM iter_expand('runs.jsonl.gz', runs := [0, 0])")


def test_a_quoted_name_means_the_table_although_a_folder_has_it(db):
    write_set(Path("mine"), 0, [make_run()])
    db.execute("CREATE TABLE mine AS FROM read_runs('examples/sample')")
    counts = [one(db, "SELECT count(*) FROM iter.parent_groups(?)", name) for name in ["./mine", '"mine"', "main.mine"]]
    assert counts == [1, 128, 128]
    assert one(db, "SELECT count(*) FROM iter.expand_table('mine')") == 1520


IN_SPANISH = """
import locale, iter_expand
locale.setlocale(locale.LC_ALL, "")
try:
    open("absent")
except OSError as error:
    assert error.strerror != "No such file or directory"
print(iter_expand.connect().execute("SELECT count(*) FROM iter_expand('results')").fetchall())
"""


@unix_only
@pytest.mark.once
def test_a_missing_file_is_missing_in_any_language():
    """The group files are looked for without .gz first."""
    if not Path("/usr/share/locale/es/LC_MESSAGES/libc.mo").exists():
        pytest.skip("the C library has no Spanish messages")
    write_set(Path("results"), 0, [make_run()])
    for path in list(Path("results").glob("*NP*")):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    spanish = ENVIRONMENT | {"LC_ALL": "en_US.UTF-8", "LANGUAGE": "es"}
    done = subprocess.run([sys.executable, "-c", IN_SPANISH], env=spanish, capture_output=True, text=True)
    if "unsupported locale" in done.stderr:
        pytest.skip("there is no locale but C")
    assert done.stdout == "[(5,)]\n", done.stderr


def test_a_bare_option_in_sqlite_says_how_to_give_it():
    import apsw

    connection = iter_expand.load(apsw.Connection(":memory:"))
    with pytest.raises(apsw.Error, match="write ignore_errors = 1"):
        rows(connection, "SELECT run_id FROM iter_expand('examples/sample') WHERE ignore_errors")
