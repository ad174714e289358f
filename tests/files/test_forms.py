"""A source gives the same rows compressed, archived, piped, or found by a setting."""

import bz2
import gzip
import io
import json
import lzma
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from iter_expand._commands.shell import shell_command
from raw_writer import write_set
from support import make_run, naive_rows, one, proteo_frame, random_runs, rows, unix_only, write

RUNS = random_runs(12)
ROWS = list(naive_rows(RUNS))
CODECS = {
    "gz": gzip.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "bz2": bz2.compress,
    "xz": lzma.compress,
}


def write_stream(path):
    table = pa.Table.from_pylist(RUNS)
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table, max_chunksize=5)


WRITERS = {
    "runs.pkl": lambda path: proteo_frame(RUNS).to_pickle(path),
    "runs.csv": lambda path: proteo_frame(RUNS).to_csv(path),
    "runs.jsonl": lambda path: proteo_frame(RUNS).to_json(path, orient="records", lines=True),
    "runs.json": lambda path: Path(path).write_text(json.dumps(RUNS)),
    "runs.arrows": write_stream,
}
OTHERS = {
    "examples/jobs.sacct": "SELECT job_id, state, run_s FROM read_sacct",
    "examples/jobs.swf": "SELECT job_id, state, run_s FROM read_swf",
    "examples/weather.arff": "FROM read_arff",
    "examples/benchmarks/old/jmh.json": "FROM bench_expand",
}


def source_and_query(name):
    if name in WRITERS:
        WRITERS[name](name)
    return Path(name), OTHERS.get(name, "FROM iter_expand")


@pytest.mark.parametrize("name", [*WRITERS, *OTHERS])
def test_compressed_files(db, name):
    path, query = source_and_query(name)
    plain = rows(db, f"{query}(?)", name)
    assert plain == ROWS or (plain and name in OTHERS)
    for ending, compress in CODECS.items():
        packed = Path(f"{path.name}.{ending}")
        packed.write_bytes(compress(path.read_bytes()))
        assert rows(db, f"{query}(?)", str(packed)) == plain
        packed.write_bytes(packed.read_bytes()[:-20])
        with pytest.raises(duckdb.Error, match=packed.name):
            rows(db, f"{query}(?)", str(packed))


def piped(path, query):
    line = f"cat {path} | " + shlex.join([*shell_command(), "-csv", "-c", f"{query}('/dev/stdin')"])
    return subprocess.run(line, shell=True, capture_output=True, text=True)


@unix_only
@pytest.mark.parametrize("name", [*WRITERS, *OTHERS])
def test_a_pipe(name):
    path, query = source_and_query(name)
    plain = subprocess.run([*shell_command(), "-csv", "-c", f"{query}('{path}')"], capture_output=True, text=True)
    assert piped(path, query).stdout == plain.stdout and plain.stdout.count("\n") > 2


@unix_only
def test_parquet_through_a_pipe():
    assert piped(write(RUNS), "SELECT count(*) AS n FROM iter_expand").stdout == f"n\n{len(ROWS)}\n"


@pytest.mark.parametrize("form", ["tar", "gztar", "xztar", "zip"])
def test_a_campaign_in_an_archive(db, form):
    for set_id in range(3):
        write_set(Path("MNV/raw_data", f"Run{set_id}"), set_id, RUNS[4 * set_id : 4 * set_id + 4])
    Path("MNV/README.txt").write_text("The spring campaign")
    archive = shutil.make_archive("spring", form, ".", "MNV")
    shutil.rmtree("MNV")
    assert rows(db, "FROM iter_expand(?)", archive) == ROWS
    assert rows(db, "SELECT DISTINCT config_id FROM read_runs(?)", f"{archive}/MNV/raw_data/Run1") == [(1,)]
    Path(archive).write_bytes(Path(archive).read_bytes()[: Path(archive).stat().st_size // 3])
    with pytest.raises(duckdb.Error, match="spring"):
        rows(db, "FROM iter_expand(?, ignore_errors := true)", archive)


def test_compressed_raw_files(db):
    write_set(Path("results"), 0, RUNS)
    for path in list(Path("results").iterdir()):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert rows(db, "FROM iter_expand('results')") == ROWS


def test_an_archive_that_expands_past_the_limit_is_refused(db):
    member = tarfile.TarInfo("R0_Global.out")
    member.size = 10**12
    Path("huge.tar.gz").write_bytes(gzip.compress(member.tobuf() + bytes(10**6)))
    with pytest.raises(duckdb.Error, match=r"huge\.tar\.gz.*limit of 200 times"):
        rows(db, "FROM iter_expand('huge.tar.gz')")


@pytest.mark.parametrize(
    "options",
    [{"index": False}, {"sep": ";"}, {"sep": "\t"}, {"lineterminator": "\r\n", "encoding": "utf-8-sig"}],
    ids=str,
)
def test_csv_as_pandas_writes_it(db, options):
    proteo_frame(RUNS).to_csv("runs.csv", **options)
    assert rows(db, "FROM iter_expand('runs.csv')") == ROWS


def test_a_column_named_columns_is_the_users_own(db):
    Path("runs.json").write_text(json.dumps([make_run(columns=3)]))
    Path("runs.jsonl").write_text(json.dumps({"columns": 3} | make_run()))
    for path in ["runs.json", "runs.jsonl"]:
        assert one(db, 'SELECT "columns" FROM read_runs(?)', path) == 3


def test_partition_folders_are_columns(db):
    for folder in ["all/site=north/year=2024", "all/site=s%C3%BCd/year=2025"]:
        Path(folder).mkdir(parents=True)
        write([make_run()], f"{folder}/part.parquet")
    assert rows(db, "SELECT run_id, site, year FROM read_runs('all')") == [(0, "north", 2024), (1, "süd", 2025)]


def test_a_folder_stands_for_the_one_below_it_that_has_results(db):
    write_set(Path("Results/MNV/raw_data"), 0, RUNS)
    assert rows(db, "FROM iter_expand('Results')") == ROWS
    Path("Results/tables").mkdir()
    write(RUNS, "Results/tables/runs.parquet")
    Path("Results/tables/config.json").write_text('{"nodes": 8}')
    assert rows(db, "FROM iter_expand('Results/tables')") == ROWS
    with pytest.raises(duckdb.Error, match="Results/MNV/raw_data, Results/tables"):
        rows(db, "FROM iter_expand('Results')")


def test_settings_and_urls_that_say_where_a_path_leads(db):
    write_set(Path("far/results"), 0, RUNS)
    write(RUNS, "far/runs.parquet")
    db.execute(f"SET file_search_path = 'nowhere,far'; SET home_directory = '{Path('far').absolute()}'")
    for source in ["results", "runs.parquet", "r*.parquet", "~/results", Path("far/results").absolute().as_uri()]:
        assert rows(db, "FROM iter_expand(?)", source) == ROWS


def test_tables_in_an_archive(db):
    with tarfile.open("tables.tgz", "w:gz") as archive:
        for name, runs in [("part10.parquet", RUNS[6:]), ("part2.parquet", RUNS[:6])]:
            content = Path(write(runs)).read_bytes()
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    assert rows(db, "FROM iter_expand('tables.tgz')") == ROWS
