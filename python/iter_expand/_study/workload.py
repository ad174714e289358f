"""A workload in words and units, such as "0.52 s of compute, then an allgather of 33 MB"."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

# Of a longer phase, only this many stages are named.
MOST_STAGES = 8


def in_words(
    names: Mapping[tuple[str, int], str],
    dialect: str,
    types: list[int],
    times: list[float],
    sizes: list[int],
    capped: list[int] | None,
    involved: list[int] | None,
    phase_stages: list[int] | None,
    data_bytes: int,
) -> str:
    """`names` gives the name of each stage type in each dialect. The rest are the columns of a run."""
    stages = [
        _stage(
            names.get((dialect, kind), f"stage of type {kind}"),
            times[index],
            sizes[index],
            bool(capped and capped[index]),
            involved[index] if involved else 0,
        )
        for index, kind in enumerate(types)
    ]
    ends = list(accumulate(phase_stages or [len(stages)], initial=0))
    phases = [_in_turn(stages[start:end]) for start, end in pairwise(ends)]
    if len(phases) > 1:
        phases = [f"in phase {number}, {phase}" for number, phase in enumerate(phases)]
    return f"{'; '.join(phases)}; {in_bytes(data_bytes)} to redistribute"


def _in_turn(stages: list[str]) -> str:
    if len(stages) > MOST_STAGES:
        stages = [*stages[:MOST_STAGES], f"{len(stages) - MOST_STAGES} more stages"]
    return ", then ".join(stages) or "no stages"


def _stage(name: str, seconds: float, size: int, is_capped: bool, ranks: int) -> str:
    if name.startswith("compute"):
        return f"{seconds:.2g} s of compute" if seconds < 10 else f"{seconds:.0f} s of compute"
    noun = f"{name} exchange" if name.endswith("point-to-point") else name
    words = f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
    if size:
        words += f" of {in_bytes(size)}"
    if seconds and (is_capped or not size):
        words += f" for {seconds:.2g} s"
    if ranks:
        words += " on 1 rank" if ranks == 1 else f" on {ranks} ranks"
    return words


def in_bytes(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if abs(count) < 999.5:
            return f"{count:.2g} {unit}" if abs(count) < 10 else f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:.3g} TB"
