"""Writes the fuzzer's seeds below a folder: raw results of each dialect, pickles and Parquet. fuzz_seeds.py FOLDER."""

import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import study
from campaign import as_proteo_frame
from raw_writer import Run, set_files


def write_raw(folder: Path, runs: list[Run]) -> None:
    def phased(run: Run) -> Run:
        sections = {"section_phases": [[0], [0]], "section_iters": [[len(times)] for times in run["T_iter"]]}
        return run | sections | {"phase_stages": [2], "phase_iters": [9], "stage_granularity": [1, 1]}

    for dialect in "CDE":
        written = map(phased, runs) if dialect == "E" else runs
        (folder / dialect).write_text("\f".join(set_files(written, dialect).values()))


def write_pickles(folder: Path, runs: list[Run]) -> None:
    frame = as_proteo_frame(pa.Table.from_pylist(runs)).assign(
        site=pd.Categorical(["north", "south"]),
        day=pd.to_datetime(["2025-01-01", "2025-01-02"]),
        note=pd.Series(["a", None]),
    )
    for protocol in range(2, 6):
        frame.to_pickle(folder / f"protocol-{protocol}", protocol=protocol)
    for stored in (Path(__file__).parent.parent / "tests" / "data").glob("*.pkl"):
        (folder / stored.stem).write_bytes(stored.read_bytes())


def write_parquet(folder: Path, runs: list[Run]) -> None:
    """Most are not compressed, so that a changed byte reaches the page decoder."""
    table = pa.Table.from_pylist([run | {"site": "north"} for run in runs])
    for version in ("1.0", "2.0"):
        for has_dictionary in (False, True):
            options = {"data_page_version": version, "use_dictionary": has_dictionary, "store_schema": False}
            pq.write_table(table, folder / f"pages-{version}-{has_dictionary}", compression="none", **options)
    pq.write_table(table, folder / "snappy", row_group_size=1, store_schema=False)


if __name__ == "__main__":
    sample = next(study.configurations([(2, 4)], study.VARIANTS[4:], repetitions=2, iterations=2, stages=2))
    for name, write in [("raw", write_raw), ("pickle", write_pickles), ("parquet", write_parquet)]:
        Path(sys.argv[1], name).mkdir(parents=True, exist_ok=True)
        write(Path(sys.argv[1], name), sample)
