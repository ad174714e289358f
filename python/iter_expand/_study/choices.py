"""What a user can choose for a figure or a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from iter_expand._core.errors import UsageError

# The metrics that a run records, each in words.
TIMERS = {
    "t_malleability": "resize time",
    "t_spawn": "spawn time",
    "t_redistribution": "redistribution time",
    "t_total": "total time",
    "t_sr": "sync redistribution time",
    "t_ar": "async redistribution time",
    "t_us": "user's redistribution time",
    "t_rms": "resource manager's time",
    "t_spawn_real": "second spawn timer",
}
EQUAL_PROGRESS = "t_equal_progress"
METRICS = TIMERS | {EQUAL_PROGRESS: "time to equal progress"}
# The timers that a resize is made of.
PARTS = ("t_rms", "t_spawn", "t_us", "t_sr", "t_ar")
DIRECTIONS = {"expand": "Expansions", "shrink": "Shrinks", "same": "Same size"}
# With fewer runs than this, a test tells little.
FEWEST_RUNS = 5

# One name, or several in the order in which they are shown.
Names = str | Sequence[str] | None


class NothingToShow(UsageError):
    """The data cannot give this figure or table."""


@dataclass
class Choices:
    metric: str = "t_malleability"
    baseline: str | None = None
    panel: int | None = None
    campaigns: list[str] = field(default_factory=list)
    directions: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)
    rename: Mapping[str, str] = field(default_factory=dict)
    run: int | None = None

    @classmethod
    def of(cls, campaign: Names, direction: Names, cell: Names, variant: Names, **others: Any) -> "Choices":
        """From the arguments as the user gives them."""
        return cls(
            campaigns=listed(campaign),
            directions=listed(direction),
            cells=listed(cell),
            variants=listed(variant),
            **others,
        )

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise UsageError(f"the metric must be one of {', '.join(METRICS)}, not {self.metric!r}")
        self.cells = listed([cell.replace(" ", "").replace("->", "→").replace(">", "→") for cell in self.cells])


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))
