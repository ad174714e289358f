"""The papers' heat map: the variant that wins each cell."""

import math
from functools import partial
from itertools import groupby
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from iter_expand._core.errors import UsageError
from iter_expand._study import captions
from iter_expand._study.choices import FEWEST_RUNS
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, legend_entry, marker, repetitions
from iter_expand._study.looks import Look
from iter_expand._study.printed import shown
from iter_expand._study.study import Study

# With more ties than this, a cell gives their number.
MOST_TIES = 3


class Entry(NamedTuple):
    cell: str
    variant: str
    np: int
    nc: int
    n: int
    median: float
    is_chosen: bool
    is_tied: bool | None


class Square(NamedTuple):
    winner: Entry
    ties: list[Look]
    is_alone: bool
    has_too_few: bool


def heatmap(study: Study, form: Form) -> Drawing:
    if form.ylim:
        raise UsageError("a heat map has no axis of values for ylim to set")
    query = "SELECT cell, variant, np, nc, n, median, chosen, tied_with_best FROM {best_variants} WHERE rank > 0"
    entries = list(map(Entry._make, study.shown(query)))
    if not entries:
        raise study.without_metric()
    squares = []
    for _, of_cell in groupby(entries, lambda entry: entry.cell):
        field = list(of_cell)
        ties = [study.variants[own.variant].look() for own in field if own.is_tied and not own.is_chosen]
        has_too_few = any(own.n < FEWEST_RUNS for own in field)
        squares.append(Square(next(own for own in field if own.is_chosen), ties, len(field) == 1, has_too_few))

    rules = study.choices.rules
    among = " of those shown" if study.choices.variants else ""
    caption = [
        f"{rules.winner_in_words(study.metric_in_words)}{among}, and its median{' in seconds' if study.unit else ''} "
        f"({repetitions([entry.n for entry in entries])} runs).",
        "The darker the band, the greater the median, on a log scale.",
    ]
    if any(square.ties for square in squares):
        caption.append(f"Small markers, or their number, are variants {rules.ties_in_words()}.")
    if any(square.is_alone for square in squares):
        caption.append("In a white cell, only one variant competed.")
    if any(square.has_too_few for square in squares):
        caption.append("A ? marks too few runs.")
    caption += captions.of_cells(study, [entry.cell for entry in entries], "in the others no variant took this step")
    caption += captions.of_resizes(study)
    sources = sorted({entry.np for entry in entries})
    targets = sorted({entry.nc for entry in entries})
    present = [own for label, own in study.variants.items() if any(entry.variant == label for entry in entries)]
    plot = Plot(partial(_draw, study, squares, sources, targets), 0.5 + 0.36 * len(sources))
    width = form.width or max(COLUMN_INCHES, 0.6 + 0.4 * len(targets))
    return Drawing([plot], caption, {study.name(own): legend_entry(own.look()) for own in present}, width)


def _draw(study: Study, squares: list[Square], sources: list[int], targets: list[int], axes: Axes) -> None:
    logarithms = [math.log(square.winner.median) for square in squares]
    # The scale spans a factor of two at least, or noise would look large.
    least, greatest = min(logarithms), max(logarithms)
    for winner, ties, is_alone, has_too_few in squares:
        x = targets.index(winner.nc)
        y = sources.index(winner.np)
        look = study.variants[winner.variant].look()
        # The colour is thinned so that markers and figures can be read on it.
        colour = "white" if is_alone else look.colour + "55"
        axes.add_patch(Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, facecolor=colour, edgecolor="0.3", linewidth=0.4))
        depth = (math.log(winner.median) - least) / max(greatest - least, math.log(2))
        band = str(0.98 - 0.78 * depth)
        axes.add_patch(Rectangle((x - 0.48, y + 0.08), 0.96, 0.39, facecolor=band, edgecolor="0.3", linewidth=0.4))
        beside = ties if len(ties) <= MOST_TIES else []
        step = min(0.2, 0.04 * len(targets))
        left = x - step * (len(beside) or bool(ties)) / 2
        axes.plot(left - (0.03 if ties else 0), y - 0.2, **marker(look, 5.5))
        for place, tied in enumerate(beside, 1):
            axes.plot(left + step * place + 0.02, y - 0.2, **marker(tied, 3.2))
        if ties and not beside:
            axes.text(left + step * 0.7, y - 0.18, f"+{len(ties)}", va="center", fontsize=5.5)
        figure = shown(winner.median) + (" ?" if has_too_few else "")
        axes.text(
            x, y + 0.29, figure, ha="center", va="center", fontsize=5.5, color="white" if depth > 0.6 else "black"
        )
    axes.set(xlim=(-0.5, len(targets) - 0.5), xlabel="Processes after the resize")
    axes.set(ylim=(len(sources) - 0.5, -0.5), ylabel="Processes before")
    axes.set_xticks(range(len(targets)), map(str, targets))
    axes.set_yticks(range(len(sources)), map(str, sources))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
