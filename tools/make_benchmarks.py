"""Writes examples/benchmarks: synthetic results in JMH's form, in which `parse` has become a fifth slower."""

import json
import random
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "benchmarks"
# Microseconds of an operation, before and after.
TIMES = {
    ("parse", "small"): (12.0, 14.4),
    ("parse", "large"): (950.0, 1140.0),
    ("render", "small"): (40.0, 40.0),
    ("sort", "large"): (310.0, 250.0),
}


def result(
    name: str, size: str, time: float, rng: random.Random, forks: int = 5, iterations: int = 4
) -> dict[str, Any]:
    """Forks differ more than the iterations within one, as in real results."""
    levels = [time * rng.lognormvariate(0, 0.015) for _ in range(forks)]
    values = [[round(level * rng.lognormvariate(0, 0.005), 3) for _ in range(iterations)] for level in levels]
    score = round(sum(map(sum, values)) / forks / iterations, 3)
    primary = {"score": score, "scoreUnit": "us/op", "rawData": values}
    return {
        "jmhVersion": "1.37",
        "benchmark": f"demo.{name}",
        "mode": "avgt",
        "threads": 1,
        "params": {"size": size},
        "primaryMetric": primary,
    }


if __name__ == "__main__":
    rng = random.Random(1)
    for index, side in enumerate(["old", "new"]):
        (FOLDER / side).mkdir(parents=True, exist_ok=True)
        results = [json.dumps(result(*key, times[index], rng)) for key, times in TIMES.items()]
        (FOLDER / side / "jmh.json").write_text("[\n" + ",\n".join(results) + "\n]\n")
