"""Each value by its repetition, which shows warm-up and drift."""

from functools import partial
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from iter_expand._core.sql import Rows
from iter_expand._study import captions
from iter_expand._study.figures.drawing import Drawing, Form, Plot
from iter_expand._study.figures.style import COLUMN_INCHES, legend_entry, marker, repetitions
from iter_expand._study.study import Study

# Unless cells are named, the first ones are drawn.
MOST_CELLS = 4


def by_repetition(study: Study, form: Form) -> Drawing:
    # Runs that keep no repetition are counted in their order.
    rows = study.shown(
        """SELECT cell, variant, list(position ORDER BY position, run_id), list(value ORDER BY position, run_id)
        FROM (
            SELECT *,
                coalesce(repetition, dense_rank() OVER (PARTITION BY cell, variant ORDER BY run_id) - 1) AS position
            FROM {values} JOIN (SELECT run_id, repetition FROM {run_variants}) USING (run_id)
        ) GROUP BY ALL"""
    )
    if not rows:
        raise study.without_metric()
    by_cell = {cell: list(own) for cell, own in groupby(rows, lambda row: row[0])}
    most = 1 if form.axes else len(study.choices.cells) or MOST_CELLS
    drawn = list(by_cell.values())[:most]
    lines = [row for of_cell in drawn for row in of_cell]
    metric = study.metric_as_heading
    caption = [
        f"{metric} of each repetition ({repetitions([len(row[3]) for row in lines])} runs).",
        *captions.of_cells(study, [row[0] for row in lines]),
        *captions.of_resizes(study),
    ]
    present = [own for label, own in study.variants.items() if any(row[1] == label for row in lines)]
    plots = [Plot(partial(_draw, study, form, metric + study.unit, of_cell), 1.5) for of_cell in drawn]
    legend = {study.name(own): legend_entry(own.look()) for own in present}
    return Drawing(plots, caption, dict(legend), form.width or COLUMN_INCHES)


def _draw(study: Study, form: Form, label: str, rows: Rows, axes: Axes) -> None:
    for _, variant, positions, values in rows:
        look = study.variants[variant].look()
        axes.plot(positions, values, color=look.colour, linewidth=0.5, **marker(look, 2.8))
    form.fit(axes, [value for row in rows for value in row[3]])
    axes.set_title(rows[0][0], loc="left")
    axes.set(xlabel="Repetition", ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
