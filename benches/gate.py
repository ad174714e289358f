"""False alarms and power of the benchmark gate on a busy machine, by wall time, by its minimum, and by CPU time."""

import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import Result, fetch

TRIALS = 20
FILES = 5
WAYS = {"medians": "statistic := 'median'", "minima": "statistic := 'min'", "`user`": "metric := 'user'"}


def measure_side(folder: Path, loops: int, rng: random.Random) -> None:
    """All of one side in a row, beside up to four busy processes, as a shared runner has them."""
    folder.mkdir()
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(rng.randrange(5))]
    try:
        for file in range(FILES):
            job = f"awk 'BEGIN {{ for (i = 0; i < {loops}; i++) s += i }}'"
            options = ["-N", "--runs=6", "--command-name=job", f"--export-json={folder}/{file}.json"]
            subprocess.run(["hyperfine", *options, job], check=True, capture_output=True)
    finally:
        for process in busy:
            process.kill()
            process.wait()


def run() -> Iterator[Result]:
    if shutil.which("hyperfine") is None:
        return
    rng = random.Random(1)
    called: Counter[tuple[str, str]] = Counter()
    for _ in range(TRIALS):
        with tempfile.TemporaryDirectory() as folder:
            for side, loops in {"old": 400_000, "same": 400_000, "slower": 480_000}.items():
                measure_side(Path(folder, side), loops, rng)
            for way, option in WAYS.items():
                for side in ("same", "slower"):
                    [(verdict,)] = fetch(
                        f"SELECT verdict FROM iter.bench_compare('{folder}/old', '{folder}/{side}', {option})"
                    )
                    called[way, side] += verdict in (("slower", "faster") if side == "same" else ("slower",))
    for way in WAYS:
        for side, what in {"same": "False alarms", "slower": "Slowdowns of 20% found"}.items():
            count = called[way, side]
            yield Result(f"{what} by {way}, under load", 100 * count / TRIALS, "%", f"{count} of {TRIALS}")
