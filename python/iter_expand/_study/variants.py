"""A variant's names, and the colour and marker that it has in every figure of every campaign."""

from typing import NamedTuple
from zlib import crc32

# Neighbours differ in lightness, so they stay apart in grey.
COLOURS = [
    *["#1b3a6b", "#9ec5e8", "#2a9d8f", "#b8d66b", "#6b4c9a", "#222222"],
    *["#f2b134", "#b5362f", "#d98cb3", "#8a5a2b", "#e8703a", "#8c8c8c"],
]
# By matplotlib's names.
MARKERS = "o^Dv<>sPX*phd"
# The common spawn strategies: none, thread, parallel, multiple and single.
STRATEGIES = ["0", "1", "5", "4", "2"]
FILLS = ["left", "bottom", "right", "top"]
COMPACT = 2


class Look(NamedTuple):
    colour: str
    marker: str
    # How much of the marker is filled, by matplotlib's names: all of it where no data moves in the background.
    fill: str = "full"

    @classmethod
    def numbered(cls, index: int) -> "Look":
        return cls(COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)])


class Variant(NamedTuple):
    """The fields are the columns of the view `variants`."""

    variant: str
    variant_name: str
    full_name: str
    spawn_method: int
    spawn_strategy: str
    redistribution_method: int
    redistribution_strategy: str
    adr_pct: float
    dist: int
    next_dist: int

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.variant.casefold(), self.variant_name.casefold(), self.full_name.casefold())

    def look(self) -> Look:
        """It follows from the codes alone. A change of any one code changes both the colour and the marker."""
        strategy = self.spawn_strategy
        is_common = strategy in STRATEGIES
        spawn = 6 * self.spawn_method + (STRATEGIES.index(strategy) if is_common else len(STRATEGIES))
        redistribution = 4 * self.redistribution_method + crc32(self.redistribution_strategy.encode()) % 7
        if self.redistribution_strategy.isdigit():
            redistribution = 4 * self.redistribution_method + int(self.redistribution_strategy)
        rest = (self.dist - COMPACT) * 2 + (self.next_dist - COMPACT) * 3
        if not is_common:
            rest += crc32(strategy.encode()) % 11
        colour = spawn + 2 * redistribution + redistribution // 6 + rest
        marker = spawn + 3 * redistribution + 2 * rest
        fill = {0: "full", 100: "none"}.get(round(self.adr_pct)) or FILLS[int(self.adr_pct) // 25 % len(FILLS)]
        return Look(COLOURS[colour % len(COLOURS)], MARKERS[marker % len(MARKERS)], fill)
