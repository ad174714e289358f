"""A seeded synthetic study of background resizes: one workload, repeated cells and variants, planted effects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Run = dict[str, Any]
DATA = 4_000_000_000
STAGES = [(0, 0.4, 0), (8, 0.0, 8), (6, 0.0, 1_000_000), (2, 0.0, 4096)]  # type, configured seconds, bytes
STAGE_SECONDS = np.array([0.4, 0.004, 0.012, 0.002])  # the first is divided among the processes


@dataclass(frozen=True)
class Variant:
    spawn_method: int
    spawn_strategy: str
    redistribution_method: int
    adr_share: float
    spawn_s: float
    alpha: float = 1.0  # how much longer the resize takes than its blocking twin
    omega: float = 1.0  # how much slower an async iteration is; 1 if there are none


VARIANTS = [
    Variant(0, "0", 0, 0.0, spawn_s=1.2),
    Variant(1, "0", 0, 0.0, spawn_s=0.4),
    Variant(1, "0", 1, 0.0, spawn_s=0.4),  # no different from the one before
    Variant(0, "1", 0, 0.75, spawn_s=1.2, alpha=1.25, omega=1.8),
    Variant(1, "1", 0, 0.75, spawn_s=0.4, alpha=1.5, omega=1.3),
]
CELLS = [(2, 8), (8, 2), (4, 8), (8, 4)]


def make_run(rng: np.random.Generator, sizes: Sequence[int], variant: Variant, iterations: int, stages: int) -> Run:
    def noisy(seconds: Any, *shape: int) -> Any:
        return np.round(seconds * rng.lognormal(0, 0.03, shape), 6)

    resizes = len(sizes) - 1
    spawn, moving = noisy(variant.spawn_s * variant.alpha, resizes), noisy(0.2 * variant.alpha, resizes)
    whole = np.round(spawn + moving + noisy(0.01, resizes), 6)
    t_stages, overlapped, total = [], [], whole.sum() + 0.02
    for group, size in enumerate(sizes):
        usual = (STAGE_SECONDS / [size, 1, 1, 1])[:stages]
        fits = whole[group] * 0.8 / (usual.sum() * variant.omega) if group < resizes and variant.omega > 1 else 0
        before, during = noisy(usual, iterations, stages), noisy(usual * variant.omega, int(fits), stages)
        t_stages.append(np.concatenate([before, during]))
        overlapped.append(len(during))
        total += before.sum()
    adr = int(DATA * variant.adr_share)
    return {
        "Total_Resizes": resizes,
        "Total_Groups": len(sizes),
        "Total_Stages": stages,
        "Granularity": 100_000,
        "SDR": DATA - adr,
        "ADR": adr,
        "DR": DATA,
        "Redistribution_Method": [0] + [variant.redistribution_method] * resizes,
        "Redistribution_Strategy": ["0"] + ["1" if adr else "0"] * resizes,
        "Spawn_Method": [0] + [variant.spawn_method] * resizes,
        "Spawn_Strategy": ["0"] + [variant.spawn_strategy] * resizes,
        "Groups": list(sizes),
        "FactorS": [1 / size for size in sizes],
        "Dist": [2] * len(sizes),
        "Stage_Types": [stage[0] for stage in STAGES[:stages]],
        "Stage_Times": [stage[1] for stage in STAGES[:stages]],
        "Stage_Bytes": [stage[2] for stage in STAGES[:stages]],
        "Iters": [iterations] * len(sizes),
        "Asynch_Iters": overlapped,
        "T_iter": [np.round(times.sum(axis=1), 6).tolist() for times in t_stages],
        "T_stages": [times.tolist() for times in t_stages],
        "T_spawn": spawn.tolist(),
        "T_US": [0.0] * resizes,
        "T_SR": np.round(moving * (1 - variant.adr_share), 6).tolist(),
        "T_AR": np.round(moving * variant.adr_share, 6).tolist(),
        "T_Malleability": whole.tolist(),
        "T_total": round(float(total), 6),
    }


def configurations(
    cells: Sequence[Sequence[int]] = CELLS,
    variants: Sequence[Variant] = VARIANTS,
    repetitions: int = 20,
    iterations: int = 12,
    stages: int = 4,
    seed: int = 1,
) -> Iterator[list[Run]]:
    """The repetitions of each cell and variant. A cell of more than two sizes is a run with several resizes."""
    rng = np.random.default_rng(seed)
    for sizes in cells:
        for variant in variants:
            yield [make_run(rng, sizes, variant, iterations, stages) for _ in range(repetitions)]
