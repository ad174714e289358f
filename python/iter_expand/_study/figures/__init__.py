"""Figures for a paper. Each kind turns a study into a `Drawing`, and `layout` puts drawings on a figure."""

from collections.abc import Callable

from matplotlib import rc_context
from matplotlib.figure import Figure

from iter_expand._core.errors import UsageError
from iter_expand._core.losses import accepted_in_words
from iter_expand._core.output import sentence
from iter_expand._study.figures import by_cell, by_repetition, heatmap, iterations, stacked
from iter_expand._study.figures.drawing import Drawing, Form
from iter_expand._study.figures.layout import lay_out
from iter_expand._study.figures.style import SETTINGS
from iter_expand._study.study import Study

__all__ = ["Form", "draw"]

KINDS: dict[str, Callable[[Study, Form], Drawing]] = {
    "heatmap": heatmap.heatmap,
    "box": by_cell.box,
    "speedup": by_cell.speedup,
    "alpha": by_cell.alpha,
    "omega": by_cell.omega,
    "timeline": iterations.timeline,
    "stages": stacked.stages,
    "parts": stacked.parts,
    "repetitions": by_repetition.by_repetition,
    "run": iterations.one_run,
}


def draw(studies: list[Study], kind: str, form: Form) -> tuple[Figure, str]:
    """The studies side by side, and the caption."""
    if kind not in KINDS:
        raise UsageError(f"KIND must be one of {', '.join(KINDS)}, not {kind!r}")
    form = form.shared_by(len(studies))
    drawings = [KINDS[kind](study, form) for study in studies]
    titles = [study.choices.rename.get(study.panel.campaign or "", study.panel.campaign or "") for study in studies]
    captions = [" ".join([drawing.caption, *study.too_few()]) for drawing, study in zip(drawings, studies, strict=True)]
    if len(set(captions)) > 1:
        captions = [f"{title}: {caption}" for title, caption in zip(titles, captions, strict=True)]
    accepted = map(sentence, accepted_in_words(studies[0].analyses.source))
    caption = " ".join([*dict.fromkeys(captions), *accepted])
    with rc_context(SETTINGS):
        return lay_out(drawings, titles, caption, form), caption
