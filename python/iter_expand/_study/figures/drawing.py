"""What a kind of figure gives, and the form that the user wants it in."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from iter_expand._core.errors import UsageError
from iter_expand._study.figures.style import COLUMN_INCHES, log_ticks

LARGEST_INCHES = 60


class Plot(NamedTuple):
    """One pair of axes."""

    draw: Callable[[Axes], None]
    # The inches of height that it needs.
    height: float


@dataclass
class Drawing:
    # From top to bottom.
    plots: list[Plot]
    # Its sentences.
    caption: list[str]
    legend: dict[str, Artist] = field(default_factory=dict)
    width: float = COLUMN_INCHES


@dataclass(frozen=True)
class Form:
    scale: str | None = None
    # Width and height in inches.
    size: tuple[float, float] | None = None
    has_caption: bool = False
    # The user's own, one for each campaign.
    axes: Sequence[Axes] = ()
    # The ends of the axis of values.
    ylim: tuple[float, float] | None = None
    # The inches that each drawing has, where that is not the drawing's to decide.
    width: float | None = None

    def __post_init__(self) -> None:
        if self.scale not in (None, "log", "linear"):
            raise UsageError(f"the scale must be log or linear, not {self.scale!r}")
        if self.size and not (len(self.size) == 2 and all(1 <= side <= LARGEST_INCHES for side in self.size)):
            raise UsageError(f"the size must be a width and a height from 1 to {LARGEST_INCHES} inches")
        if self.ylim and not (len(self.ylim) == 2 and -math.inf < self.ylim[0] < self.ylim[1] < math.inf):
            raise UsageError("ylim must be a low end and a high end, in that order")

    def shared_by(self, campaigns: int) -> "Form":
        if self.axes and len(self.axes) != campaigns:
            raise UsageError(f"ax must hold one Axes for each campaign, so {campaigns} and not {len(self.axes)}")
        if self.size:
            return replace(self, width=self.size[0] / campaigns)
        return replace(self, width=COLUMN_INCHES) if campaigns > 1 else self

    def fit(self, axes: Axes, values: Collection[float], is_ratio: bool = False) -> None:
        """Gives the vertical axis a scale and limits that show every value, unless the user gave limits."""
        if self.ylim:
            self._fit_around(axes, self.ylim, is_ratio, self.scale or "linear")
            axes.set_ylim(self.ylim)
        else:
            self._fit_around(axes, values, is_ratio, self.scale)

    def _fit_around(self, axes: Axes, values: Collection[float], is_ratio: bool, scale: str | None) -> None:
        least = min(values)
        greatest = max(values)
        if scale == "log" and least <= 0:
            raise UsageError(f"a log scale cannot show the value {least:g}; use the linear one")
        is_wide = least > 0 and greatest > (4 if is_ratio else 20) * least
        if scale == "log" or (scale is None and is_wide):
            room = max((greatest / least) ** 0.07, 1.02)
            axes.set_yscale("log")
            axes.set_ylim(least / room, greatest * room)
            log_ticks(axes.yaxis, values)
        else:
            # Times that lie close together would be one line on an axis that starts at 0.
            if not is_ratio and least < greatest / 3:
                least = min(least, 0)
            room = 0.06 * (greatest - least) or 0.1
            axes.set_ylim(least - room if least else 0, greatest + room)
