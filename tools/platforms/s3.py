"""Reads runs from a MinIO that it starts on loopback, with dummy keys: s3.py MINIO HTTPFS RUNS.parquet."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

import campaign
import iter_expand
from platforms import mission
from platforms.installing import ROOT, run

USER = "dummyuser"
SECRET = "dummysecret"
CURL = [
    "curl",
    "--silent",
    "--fail",
    "--noproxy",
    "*",
    "--aws-sigv4",
    "aws:amz:us-east-1:s3",
    "--user",
    f"{USER}:{SECRET}",
]
CURL += ["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
TRAFFIC = """SELECT count(*), sum(response.headers['Content-Length']::BIGINT) FILTER (request.type = 'GET')
    FROM duckdb_logs_parsed('HTTP')"""
# What a scan of one column may cost, as a multiple of what DuckDB's own reader needs.
MOST_REQUESTS = 2
MOST_BYTES = 1.3


@contextmanager
def serving(minio: str, files: Path, home: Path) -> Iterator[str]:
    """The address of a server that has these files in the bucket `lab`."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
    settings = {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": SECRET, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    command = [minio, "server", "--quiet", "--address", address, str(home / "data")]
    with subprocess.Popen(command, env=settings | {"HOME": str(home)}, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 60
            while subprocess.run([*CURL, "--request", "PUT", f"http://{address}/lab"]).returncode != 0:
                if time.monotonic() > deadline:
                    raise SystemExit("MinIO did not start")
                time.sleep(0.5)
            for file in filter(Path.is_file, files.rglob("*")):
                run(*CURL, "--upload-file", file, f"http://{address}/lab/{file.relative_to(files)}")
            yield address
        finally:
            server.terminate()


def connect(httpfs: str, address: str) -> duckdb.DuckDBPyConnection:
    """A new one has nothing in its caches."""
    return iter_expand.connect().execute(
        f"""SET autoinstall_known_extensions = false; LOAD '{httpfs}'; SET http_proxy = ''; CALL enable_logging('HTTP');
        CREATE SECRET (TYPE s3, KEY_ID '{USER}', SECRET '{SECRET}', ENDPOINT '{address}', REGION 'us-east-1',
            URL_STYLE 'path', USE_SSL false)"""
    )


def write_files(files: Path, runs: Path) -> None:
    """`broken` has the sets R0 and R1, and lacks a group file of R1."""
    sample = ROOT / "examples" / "sample"
    (files / "broken").mkdir(parents=True)
    for file in sample.glob("R[01]_*"):
        if not file.name.startswith("R1_G1"):
            shutil.copy(file, files / "broken")
    shutil.copy(runs, files)
    shutil.make_archive(str(files / "sample"), "gztar", sample)
    campaign.write_campaign(files / "long.parquet", 1500)


def check(what: str, found: object, holds: bool) -> None:
    if not holds:
        raise SystemExit(f"On S3, {what}: {found}")
    print(f"On S3, {what}")


def error_of(connection: duckdb.DuckDBPyConnection, query: str) -> str:
    try:
        return f"no error, but {connection.execute(query).fetchall()}"
    except duckdb.Error as error:
        return str(error)


def check_sources(connection: duckdb.DuckDBPyConnection, runs: Path) -> None:
    mission.expect("Parquet on S3", str(connection.execute(mission.query("s3://lab/runs.parquet")).fetchall()), runs)
    found = connection.execute("SELECT count(*) FROM iter.parent_groups('s3://lab/sample.tar.gz')").fetchall()
    check("an archive is read", found, found == [(128,)])
    # This is the way out that the error for a folder gives.
    connection.execute("SET VARIABLE files = (SELECT list(file) FROM glob('s3://lab/broken/*_Global.out'))")
    found = connection.execute(
        "SELECT count(*) FROM iter_expand(getvariable('files'), ignore_errors := true)"
    ).fetchall()
    check("a missing group file costs only its set", found, found == [(224,)])
    for source, words in [("broken", "*_Global.out"), ("broken/", "*_Global.out"), ("absent.parquet", "No such file")]:
        error = error_of(connection, f"FROM iter_expand('s3://lab/{source}')")
        check(f"the error for {source} says {words}", error, words in error)
    error = error_of(connection, "FROM iter_expand('s3://lab/broken/*_Global.out')")
    check("the error for a glob says how to list it", error, "FROM glob('s3://lab/broken/*_Global.out')" in error)


def check_traffic(httpfs: str, address: str) -> None:
    queries = [
        "SELECT round(sum(t_iter), 3) FROM iter_expand('s3://lab/long.parquet')",
        "SELECT round(sum(list_sum(flatten(T_iter))), 3) FROM 's3://lab/long.parquet'",
    ]
    measured: list[tuple[Any, ...]] = []
    for query in queries:
        with connect(httpfs, address) as connection:
            measured.append((connection.execute(query).fetchall(), *connection.execute(TRAFFIC).fetchall()[0]))
    (answer, requests, size), (own_answer, own_requests, own_size) = measured
    check(
        f"one column takes {requests} requests and {size:,} bytes, "
        f"and in DuckDB's reader {own_requests} and {own_size:,}",
        measured,
        answer == own_answer and requests <= MOST_REQUESTS * own_requests and size <= MOST_BYTES * own_size,
    )


def main(minio: str, httpfs: str, runs: str) -> None:
    with TemporaryDirectory() as folder:
        write_files(Path(folder, "files"), Path(runs))
        with serving(minio, Path(folder, "files"), Path(folder)) as address:
            check_sources(connect(httpfs, address), Path(runs))
            check_traffic(httpfs, address)


if __name__ == "__main__":
    main(*sys.argv[1:])
