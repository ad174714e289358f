"""Damage that would otherwise change rows without a word."""

import random
import struct
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import in_child, make_run, naive_rows, random_runs, rows, write


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_no_flipped_byte_in_a_checksummed_page_changes_a_row(db, version):
    runs, rng, refusals = random_runs(30), random.Random(version), 0
    path = Path(write(runs, write_page_checksum=True, compression="none", data_page_version=version))
    sound, group = path.read_bytes(), pq.read_metadata(path).row_group(0)
    chunks = [group.column(index) for index in range(group.num_columns)]
    for chunk in rng.choices(chunks, k=80):
        # The last bytes of a chunk are values, whatever its pages.
        end = (chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size
        damaged = bytearray(sound)
        damaged[end - rng.randint(1, 3)] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            assert rows(db, "FROM iter_expand('runs.parquet')") == list(naive_rows(runs))
        except duckdb.Error as error:
            assert "runs.parquet" in str(error) and "checksum" in str(error).lower()
            refusals += 1
    assert refusals > 40


LOGS = {
    "swf": ("", "1 0 5 10 4 -1 -1 4 60 -1 1 1 1 -1 1 1 -1 -1\n"),
    "arff": ("@relation r\n@attribute a numeric\n@attribute b string\n@data\n", "1.5,some-longer-text\n"),
}


@pytest.mark.parametrize("kind", LOGS)
@pytest.mark.parametrize("change", ["emptied", "overwritten"])
def test_a_text_file_that_changes_during_a_scan_is_an_error(db, kind, change):
    head, line = LOGS[kind]
    path = Path(f"log.{kind}")
    path.write_text(head + line * 600_000)
    db.execute("SET threads = 1")
    with pytest.raises((duckdb.Error, OSError), match=rf"log\.{kind}.*changed"):
        batches = db.sql(f"FROM read_{kind}('{path}')").to_arrow_reader(2048)
        batches.read_next_batch()
        path.write_text("" if change == "emptied" else head + line.replace("5", "7") * 600_000)
        batches.read_all()


LIMITED = """
import resource, sys, duckdb, iter_expand
db = iter_expand.connect()
try:
    db.execute("FROM iter_expand('runs.arrow')").fetchall()
except duckdb.Error as error:
    print(error)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10) < 1000)
"""


def test_a_declared_length_is_checked_against_the_file():
    table = pa.Table.from_pylist([make_run()])
    with pa.ipc.new_file("runs.arrow", table.schema) as file:
        file.write_table(table)
    content = bytearray(Path("runs.arrow").read_bytes())
    [_, batch] = list(pa.ipc.MessageReader.open_stream(bytes(content[8:])))
    # The footer repeats the length of the batch's body.
    at = content.rindex(struct.pack("<q", batch.body.size))
    content[at + 4] ^= 1
    Path("runs.arrow").write_bytes(content)
    error, is_small = in_child(LIMITED).split("\n", 1)[0], in_child(LIMITED).endswith("True\n")
    assert "runs.arrow" in error and is_small


def test_a_column_nested_past_the_limit_names_the_limit(db):
    kind = pa.float64()
    for _ in range(40):
        kind = pa.list_(kind)
    table = pa.Table.from_pylist([make_run()]).append_column("deep", pa.nulls(1, kind))
    pq.write_table(table, "runs.parquet", store_schema=False)
    with pytest.raises(duckdb.Error, match="limit of 64"):
        rows(db, "SELECT deep FROM read_runs('runs.parquet')")
