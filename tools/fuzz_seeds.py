"""Writes a seed of each dialect for the fuzzer into a folder: fuzz_seeds.py FOLDER."""

import sys
from pathlib import Path

import study
from raw_writer import set_files

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    runs = next(study.configurations([(2, 4)], study.VARIANTS[4:], repetitions=2, iterations=2, stages=2))
    for run in runs:
        counts = [[count] for count in map(len, run["T_iter"])]
        run |= {"phase_iters": [9], "section_phases": [[0], [0]], "section_iters": counts, "stage_granularity": [1, 1]}
    for dialect in "CDE":
        written = [run | {"phase_stages": [2] if dialect == "E" else None} for run in runs]
        (folder / dialect).write_text("\f".join(set_files(written, dialect).values()))
