"""Figures for a paper: one column wide, and told apart by lightness, marker and letter as well as by colour."""

from collections.abc import Callable

from matplotlib import rc_context
from matplotlib.figure import Figure

from iter_expand._core.errors import UsageError
from iter_expand._study.figures import by_cell, heatmap, iterations
from iter_expand._study.figures.style import SETTINGS
from iter_expand._study.study import Study

KINDS: dict[str, Callable[[Study], Figure]] = {
    "heatmap": heatmap.heatmap,
    "box": by_cell.box,
    "speedup": by_cell.speedup,
    "alpha": by_cell.alpha,
    "omega": by_cell.omega,
    "timeline": iterations.timeline,
    "stages": iterations.stages,
}


def draw(study: Study, kind: str) -> Figure:
    if kind not in KINDS:
        raise UsageError(f"KIND must be one of {', '.join(KINDS)}, not {kind!r}")
    with rc_context(SETTINGS):
        return KINDS[kind](study)
