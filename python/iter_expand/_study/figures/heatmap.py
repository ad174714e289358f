"""The papers' heat map: the variant that wins each cell."""

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from iter_expand._study.figures.style import COLUMN_INCHES, looks, new, repetitions
from iter_expand._study.printed import shown
from iter_expand._study.study import METRICS, NothingToShow, Study


def heatmap(study: Study) -> Figure:
    cells = study.rows(
        """SELECT np, nc, max(variant_name) FILTER (chosen), max(median) FILTER (chosen),
            list(variant_name ORDER BY variant_idx) FILTER (tied_with_best AND NOT chosen), max(n_ranked), list(n)
        FROM {best_variants} WHERE metric = $metric AND rank IS NOT NULL GROUP BY np, nc"""
    )
    if not cells:
        raise NothingToShow(f"no resize has a {study.metric} above 0")
    look, sources, targets = (
        looks(study.names()),
        sorted({cell[0] for cell in cells}),
        sorted({cell[1] for cell in cells}),
    )
    runs = repetitions([n for cell in cells for n in cell[6]])
    caption = f"The winner by {METRICS[study.metric]} and its median in seconds ({runs} runs)."
    caption += " After = come the variants that tie with it at the 5% level." * any(cell[4] for cell in cells)
    caption += " In brackets: the only variant that ran." * any(cell[5] == 1 for cell in cells)
    legend = [
        (Patch(facecolor=own.colour, edgecolor="black", linewidth=0.4), f"{own.letter}  {name}")
        for name, own in look.items()
    ]
    figure = new(0.4 + 0.36 * len(sources), caption, legend, max(COLUMN_INCHES, 0.6 + 0.4 * len(targets)))
    axes = figure.add_subplot()
    for np, nc, winner, median, tied, ranked, _ in cells:
        x, y, own = targets.index(nc), sources.index(np), look[winner]
        axes.add_patch(
            Rectangle(
                (x - 0.48, y - 0.47),
                0.96,
                0.94,
                facecolor=own.colour if ranked > 1 else "white",
                edgecolor="black",
                linewidth=0.4,
            )
        )
        ties = "".join(look[name].letter for name in tied or ())
        label = (
            f"({own.letter})"
            if ranked == 1
            else own.letter + (f"={ties if len(ties) <= 4 else len(tied)}" if tied else "")
        )
        ink = own.ink() if ranked > 1 else "black"
        axes.text(
            x,
            y - 0.17,
            label,
            ha="center",
            va="center",
            color=ink,
            fontweight="bold",
            fontsize=7 if len(label) < 5 else 5.5,
        )
        axes.text(x, y + 0.24, shown(median), ha="center", va="center", color=ink, fontsize=5.5)
    axes.set(
        xlim=(-0.5, len(targets) - 0.5),
        ylim=(len(sources) - 0.5, -0.5),
        xlabel="Processes after the resize",
        ylabel="Processes before",
    )
    axes.set_xticks(range(len(targets)), map(str, targets))
    axes.set_yticks(range(len(sources)), map(str, sources))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
