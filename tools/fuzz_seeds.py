"""Writes the fuzzer's seeds below a folder: raw results of each dialect, and pickles. fuzz_seeds.py FOLDER."""

import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa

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


if __name__ == "__main__":
    sample = next(study.configurations([(2, 4)], study.VARIANTS[4:], repetitions=2, iterations=2, stages=2))
    for name, write in [("raw", write_raw), ("pickle", write_pickles)]:
        Path(sys.argv[1], name).mkdir(parents=True, exist_ok=True)
        write(Path(sys.argv[1], name), sample)
