"""What a user can choose for a figure, a table or a report."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from iter_expand._core.errors import UsageError

EQUAL_PROGRESS = "t_equal_progress"
DIRECTIONS = {"expand": "Expansions", "shrink": "Shrinks", "same": "Same size"}
# With fewer runs than this, a test tells little.
FEWEST_RUNS = 5

# One name, or several in the order in which they are shown.
Names = str | Sequence[str] | None


class NothingToShow(UsageError):
    """The data cannot give this figure or table."""


@dataclass(frozen=True)
class Rules:
    """The options of the views that change their numbers or their winners. A caption names those that are set."""

    drop_outliers: bool = False
    choose: str = "lowest"
    method: str = "ranks"
    level: float = 0.05
    tolerance: float = 0.05
    bound: float | None = None
    skip_iters: int = 0

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Rules":
        known = [own.name for own in fields(cls)]
        if unknown := [option for option in options if option not in known]:
            raise UsageError(f"there is no option {unknown[0]!r}; the rules are {', '.join(known)}")
        return cls(**options)

    def changed(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value != getattr(Rules(), key)}

    def winner_in_words(self, metric: str) -> str:
        lowest = f"the lowest {'mean' if self.method == 'parametric' else 'median'} {metric}"
        words = f"The variant with {lowest} in each cell"
        if self.choose == "most_cells":
            words = f"Of the variants that tie for {lowest} in each cell, the one that ties in most cells"
        if self.bound is not None:
            words += f", among those whose resize is at most {100 * self.bound:g}% longer than the shortest"
        return words

    def ties_in_words(self) -> str:
        if self.method == "tolerance":
            return f"whose median is within {100 * self.tolerance:g}% of the lowest"
        test = "a test of means" if self.method == "parametric" else "a rank test"
        return f"that {test} at the {100 * self.level:g}% level cannot tell from the lowest"


@dataclass
class Choices:
    # A metric's name, or an expression.
    metric: str = "t_malleability"
    baseline: str | None = None
    panel: int | None = None
    campaigns: list[str] = field(default_factory=list)
    directions: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)
    rename: Mapping[str, str] = field(default_factory=dict)
    run: int | None = None
    rules: Rules = Rules()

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
        self.metric = self.metric.strip()
        if re.fullmatch(r"t_\w+", self.metric, re.IGNORECASE):
            self.metric = self.metric.lower()
        self.cells = listed([cell.replace(" ", "").replace("->", "→").replace(">", "→") for cell in self.cells])

    def uses(self, column: str) -> bool:
        return re.search(rf"\b{column}\b", self.metric, re.IGNORECASE) is not None


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))
