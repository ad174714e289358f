"""Figures for a paper. Each kind turns a study into a `Drawing`, and `layout` puts drawings on a figure."""

from collections.abc import Callable

from matplotlib import rc_context
from matplotlib.figure import Figure

from iter_expand._core.errors import UsageError
from iter_expand._study import captions
from iter_expand._study.figures import by_cell, by_repetition, heatmap, iterations, scaling, stacked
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
    "scaling": scaling.scaling,
}


def draw(studies: list[Study], kind: str, form: Form) -> tuple[Figure, str]:
    """The studies side by side, and the caption."""
    if kind not in KINDS:
        raise UsageError(f"KIND must be one of {', '.join(KINDS)}, not {kind!r}")
    form = form.shared_by(len(studies))
    drawings = [KINDS[kind](study, form) for study in studies]
    titles = [study.choices.rename.get(study.panel.campaign or "", study.panel.campaign or "") for study in studies]
    texts = [" ".join(drawing.caption) for drawing in drawings]
    if len(set(texts)) > 1:
        texts = [f"{title}: {text}" for title, text in zip(titles, texts, strict=True)]
    shared = ""
    if kind != "stages":
        texts += [sentence for study in studies for sentence in captions.unsaid_words(study)]
        shared = "; ".join(dict.fromkeys(filter(None, map(captions.shared_words, studies))))
    if form.ylim:
        texts.append(f"The axis shows only {form.ylim[0]:g} to {form.ylim[1]:g}.")
    caption = " ".join([*dict.fromkeys(texts), *captions.of_source(studies[0].analyses.source)])
    with rc_context(SETTINGS):
        return lay_out(drawings, titles, caption, shared, form), caption
