"""`iter-expand expand`, to pickles against Proteo's script and to Parquet against polars; and `summarize`."""

import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from campaign import SHAPES, as_proteo_frame, make_runs
from harness import DATA, ROOT, Result, campaign, faster, larger, measure
from views import study_file

EXPAND = [sys.executable, "-m", "iter_expand", "expand"]


def run() -> Iterator[Result]:
    runs = campaign()
    with tempfile.TemporaryDirectory(dir=DATA) as scratch:
        folder = Path(scratch)
        ours, theirs = [], []
        for _ in range(3):
            ours.append(
                measure([*EXPAND, runs, "part", "--force", "--format", "parquet", "--layout", "default"], folder)
            )
            theirs.append(measure([sys.executable, ROOT / "benches" / "polars_peer.py", runs, "all.parquet"], folder))
        (took, peak), (their_time, their_peak) = sorted(ours)[1], sorted(theirs)[1]
        yield faster("`expand` to Parquet, speed against polars", took, their_time, 1)
        yield larger("Its memory against polars", peak, their_peak, 0.25)

        summarize = [*EXPAND[:-1], "summarize", str(study_file(10_080)), "site.parquet", "--site", "site", "--force"]
        took = statistics.median(measure(summarize, folder)[0] for _ in range(3))
        yield Result("`summarize`, a study of 10 million iterations", took, " s", "", 2, True, took)
        summarize[4] = str(runs)
        took = statistics.median(measure(summarize, folder)[0] for _ in range(3))
        yield Result("The same where every run is a workload of its own", took, " s", "", 2, True, took)

        if shared := os.environ.get("ITER_EXPAND_SHARED"):
            # Under pandas 3 the script works only on a table whose labels are positions.
            frame = as_proteo_frame(make_runs(1000, SHAPES["bench"]))
            frame.set_axis(range(frame.shape[1]), axis=1).to_pickle(folder / "runs.pkl")
            script = Path(shared).absolute() / "reference" / "CreateIterDataframe.py"
            took, their_time = (
                measure([*EXPAND, "runs.pkl"], folder)[0],
                measure([sys.executable, script, "runs.pkl"], folder)[0],
            )
            yield faster("`expand` to pickles, speed against Proteo's script, 1 million rows", took, their_time, 10)
