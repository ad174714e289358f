"""Writes the synthetic sample in examples/sample."""

from collections.abc import Iterator
from pathlib import Path

import study
from raw_writer import write_set


def sets() -> Iterator[list[study.Run]]:
    variants = [study.VARIANTS[index] for index in (4, 1, 2, 0)]
    return study.configurations([(2, 8, 4), (4, 2), (8, 2)], variants, repetitions=8, iterations=6, stages=3)


if __name__ == "__main__":
    for set_id, runs in enumerate(sets()):
        write_set(Path(__file__).parent.parent / "examples" / "sample", set_id, runs)
