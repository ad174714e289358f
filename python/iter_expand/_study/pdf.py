"""A report on A4 pages, with each figure of each panel."""

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from iter_expand._core.output import counted
from iter_expand._core.workers import progress
from iter_expand._study.choices import NothingToShow
from iter_expand._study.figures import Form, draw
from iter_expand._study.figures.style import SETTINGS
from iter_expand._study.printed import Printed, as_text
from iter_expand._study.report import MISPAIRED, Heading, Report, Text, is_mispairing
from iter_expand._study.study import Study

MOST_PANELS = 8
TITLES = {
    "heatmap": "Winners",
    "box": "Spread",
    "speedup": "Speedups",
    "parts": "The parts of a resize",
    "alpha": "The cost of resizing in the background",
    "omega": "Slowdown during a resize",
    "timeline": "Iteration time across a resize",
    "stages": "Stages",
}
WINNERS = "SELECT cell, variant_name, median, n, contest FROM {winners}"
A4_INCHES = (8.27, 11.69)
MARGIN_INCHES = 0.8
TOP_INCHES = A4_INCHES[1] - MARGIN_INCHES
LINE_CHARACTERS = 112

# A figure, or a line with its size in points.
Piece = Figure | tuple[str, int]


def _elements(report: Report) -> Iterator[Text | Figure]:
    yield Heading(1, report.title)
    yield from report.measured()
    yield from report.left_out()
    studies = report.studies
    for number, study in enumerate(progress(studies[:MOST_PANELS], "figures"), 1):
        heading = f"Panel {number} of {len(studies)}: {counted(study.panel.runs, 'run')}"
        yield Heading(2, heading if len(studies) > 1 else "Results")
        yield from [str(study.panel), *study.coding_advice()]
        yield from _results(study)
    if len(studies) > MOST_PANELS:
        rest = len(studies) - MOST_PANELS
        yield f"The {rest} panels with the fewest runs are not drawn. Draw each with `iter-expand figure --panel`."
    yield from report.findings()


def _results(study: Study) -> Iterator[Text | Figure]:
    for kind, heading in TITLES.items():
        yield Heading(3, heading)
        try:
            figure, _ = draw([study], kind, Form(has_caption=True))
            yield figure
        except NothingToShow as reason:
            yield f"Not drawn: {reason}."
        except duckdb.Error as error:
            if not is_mispairing(error):
                raise
            yield MISPAIRED
        if kind == "heatmap" and (winners := study.rows(WINNERS)):
            yield Printed(["Cell", "Variant", f"Median {study.metric_in_words}{study.unit}", "n", "Contest"], winners)


def write_pdf(report: Report, path: Path) -> None:
    with rc_context(SETTINGS), PdfPages(path, metadata={"Title": report.title, "CreationDate": None}) as pages:
        page, top = Figure(figsize=A4_INCHES), TOP_INCHES
        for block in _blocks(_elements(report)):
            if top - sum(map(_height, block)) < MARGIN_INCHES and top < TOP_INCHES:
                pages.savefig(page)
                page, top = Figure(figsize=A4_INCHES), TOP_INCHES
            for piece in block:
                top -= _height(piece)
                _place(page, piece, top)
        pages.savefig(page)


def _blocks(elements: Iterable[Text | Figure]) -> Iterator[list[Piece]]:
    """What must stay on one page: a line or a figure, with the headings before it."""
    block: list[Piece] = []
    for element in elements:
        pieces: Iterable[Piece] = [element] if isinstance(element, Figure) else _lines(element)
        for piece in pieces:
            block.append(piece)
            if not isinstance(element, Heading):
                yield block
                block = []
    yield block


def _lines(element: Text) -> Iterator[tuple[str, int]]:
    """The smallest are of tables."""
    if isinstance(element, Heading):
        size = 18 - 3 * element.level
        yield from ((line, size) for line in textwrap.wrap(element.text, 750 // size))
    elif isinstance(element, str):
        yield from ((line, 8) for line in textwrap.wrap(element, LINE_CHARACTERS - 8))
    else:
        for line in as_text(element).splitlines():
            yield from ((part, 7) for part in textwrap.wrap(line, LINE_CHARACTERS, subsequent_indent=" " * 8))


def _height(piece: Piece) -> float:
    """In inches, with the space above it."""
    if isinstance(piece, Figure):
        return min(piece.get_figheight() + 0.1, TOP_INCHES - MARGIN_INCHES - 0.5)
    return piece[1] * (2.2 if piece[1] > 8 else 1.5) / 72


def _place(page: Figure, piece: Piece, bottom: float) -> None:
    if isinstance(piece, Figure):
        page.add_artist(_Inset(piece, bottom))
        return
    line, size = piece
    family, weight = "monospace" if size == 7 else "sans-serif", "bold" if size > 8 else "normal"
    x, y = MARGIN_INCHES / A4_INCHES[0], bottom / A4_INCHES[1]
    page.text(x, y, line, fontsize=size, family=family, fontweight=weight)


class _Inset(Artist):
    """A figure on a page, where it stays a vector drawing."""

    def __init__(self, drawn: Figure, bottom: float) -> None:
        super().__init__()
        self.drawn, self.bottom = drawn, bottom

    def draw(self, renderer: RendererBase) -> None:
        height = _height(self.drawn) - 0.1
        self.drawn.set_size_inches(min(self.drawn.get_figwidth(), A4_INCHES[0] - 2 * MARGIN_INCHES), height)
        self.drawn.draw_without_rendering()
        self.drawn.set_layout_engine("none")
        # A PDF is drawn in points.
        self.drawn.set_dpi(72)
        self.drawn.bbox_inches.bounds = (MARGIN_INCHES, self.bottom, self.drawn.get_figwidth(), height)
        self.drawn.draw(renderer)
