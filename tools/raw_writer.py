"""Writes run records as Proteo's raw result files, for tests, benchmarks and the sample."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

Run = dict[str, Any]
TIMERS = ["T_RMS", "T_spawn", "T_spawn_real", "T_SR", "T_AR", "T_US", "T_Malleability"]


def reals(label: str, values: Iterable[float]) -> str:
    return f"{label}: " + "".join(f"{value:.6f} " for value in values)


def stage_lines(run: Run) -> Iterator[str]:
    def stage(index: int, place: int) -> str:
        own = f"Granularity={run['stage_granularity'][place]}, Involved_Procs=0, " if is_phased else ""
        kind, seconds, size = run["Stage_Types"][place], run["Stage_Times"][place], run["Stage_Bytes"][place]
        return f"Stage {index}: PT={kind}, T_stage={seconds:.6f}, bytes={size}, {own}T_capped=0"

    is_phased = bool(run.get("phase_stages"))
    counts = run["phase_stages"] if is_phased else [run["Total_Stages"]]
    for phase, (count, first) in enumerate(zip(counts, accumulate([0, *counts]), strict=False)):
        if is_phased:
            yield f"Phase {phase}: Qty_Stages={count}, Qty_Iters={run['phase_iters'][phase]}"
        yield from (("\t" if is_phased else "") + stage(index, first + index) for index in range(count))


def group_line(run: Run, group: int, dialect: str) -> str:
    columns = {
        "RM": "Redistribution_Method",
        "SM": "Spawn_Method",
        "RS": "Redistribution_Strategy",
        "SS": "Spawn_Strategy",
    }
    keys = ["RM", "RS", "SM", "SS"] if dialect == "C" else list(columns)
    return (
        f"Group {group}: Iters={run['Iters'][group]}, Procs={run['Groups'][group]}, "
        f"Factors={run['FactorS'][group]:.6f}, Dist={run['Dist'][group]}, "
    ) + ", ".join(f"{key}={run[columns[key]][group]}" for key in keys)


def settings(run: Run, dialect: str) -> str:
    granularity = "" if dialect == "E" else f"granularity={run['Granularity']}, "
    return f"{granularity}SDR={run['SDR']}, ADR={run['ADR']}, Rigid=1, Capture_Method=0"


def global_block(run: Run, dialect: str) -> Iterator[str]:
    size = f"Phases={len(run['phase_stages'])}" if dialect == "E" else f"S={run['Total_Stages']}"
    yield f"Config loaded: R={run['Total_Resizes']}, {size}, {settings(run, dialect)}"
    yield from stage_lines(run)
    yield from (group_line(run, group, dialect) for group in range(run["Total_Groups"]))
    yield from (reals(timer, run[timer]) for timer in TIMERS if run.get(timer) is not None)
    yield f"T_total: {run['T_total']:.6f}"


def group_block(run: Run, group: int, dialect: str) -> Iterator[str]:
    def timings(start: int, end: int, stages: int) -> Iterator[str]:
        first_async = len(run["T_iter"][group]) - run["Asynch_Iters"][group]
        yield f"Async_Iters: {max(0, end - max(start, first_async))}"
        yield reals("T_iter", run["T_iter"][group][start:end])
        for stage in range(stages):
            yield reals(f"T_stage {stage}", (times[stage] for times in run["T_stages"][group][start:end]))

    sizes = [0, *run["Groups"], 0]
    yield f"Config: {settings(run, dialect)}"
    yield from stage_lines(run)
    yield f"{group_line(run, group, dialect)}, parents={sizes[group]}, children={sizes[group + 2]}"
    if dialect != "E":
        yield from timings(0, len(run["T_iter"][group]), run["Total_Stages"])
        return
    counts = run["section_iters"][group]
    for phase, count, start in zip(run["section_phases"][group], counts, accumulate([0, *counts]), strict=False):
        yield f"R_Phase {phase}"
        yield f"\tIters: {count}"
        yield from ("\t" + line for line in timings(start, start + count, run["phase_stages"][phase]))


def set_files(runs: Iterable[Run], dialect: str = "D") -> dict[str, str]:
    """The text of each file of a set, by what follows `R<id>` in its name. The Global file comes first."""
    files: dict[str, list[str]] = defaultdict(list)
    for run in runs:
        files["_Global.out"] += global_block(run, dialect)
        for group, size in enumerate(run["Groups"]):
            files[f"_G{group}NP{size}ID0.out"] += group_block(run, group, dialect)
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


def write_set(folder: Path, set_id: int, runs: Iterable[Run], dialect: str = "D") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in set_files(runs, dialect).items():
        (folder / f"R{set_id}{name}").write_text(text)
