"""A report's elements as one HTML page that needs nothing but a browser, or as a PDF."""

import io
import textwrap
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from iter_expand._study.figures.style import SETTINGS, save
from iter_expand._study.printed import Printed, as_html, shown
from iter_expand._study.report import Element, Heading

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 860px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.4em; border-bottom: 1px solid #ddd } h3 { margin: 1.2em 0 .3em } p { margin: .2em 0 .6em }
table { border-collapse: collapse; font-size: 13px; margin: .6em 0 }
th, td { text-align: left; padding: 2px 14px 2px 0; vertical-align: top }
th { border-bottom: 1px solid #bbb }
td, p, h1 { overflow-wrap: break-word } svg { display: block; width: 600px; max-width: 100%; height: auto }
"""
A4_INCHES = (8.27, 11.69)
MARGIN_INCHES = 0.8
TOP_INCHES = A4_INCHES[1] - MARGIN_INCHES
LINE_CHARACTERS = 112

# A figure, or a line with its size in points.
Piece = Figure | tuple[str, int]


def write_html(elements: Iterable[Element], title: str, path: Path) -> None:
    def html(element: Element) -> str:
        if isinstance(element, Heading):
            return f"<h{element.level}>{escape(element.text)}</h{element.level}>"
        if isinstance(element, Figure):
            save(element, drawn := io.StringIO(), "svg")
            return "<svg" + drawn.getvalue().partition("<svg")[2]
        return as_html(element) if isinstance(element, Printed) else f"<p>{escape(element)}</p>"

    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    body = "\n".join(map(html, elements))
    path.write_text(f'<!doctype html><html lang="en">{head}<style>{STYLE}</style>{body}</html>\n', encoding="utf-8")


def write_pdf(elements: Iterable[Element], title: str, path: Path) -> None:
    with rc_context(SETTINGS), PdfPages(path, metadata={"Title": title, "CreationDate": None}) as pages:
        page, top = Figure(figsize=A4_INCHES), TOP_INCHES
        for block in _blocks(elements):
            if top - sum(map(_height, block)) < MARGIN_INCHES and top < TOP_INCHES:
                pages.savefig(page)
                page, top = Figure(figsize=A4_INCHES), TOP_INCHES
            for piece in block:
                top -= _height(piece)
                _place(page, piece, top)
        pages.savefig(page)


def _blocks(elements: Iterable[Element]) -> Iterator[list[Piece]]:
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


def _lines(element: Heading | str | Printed) -> Iterator[tuple[str, int]]:
    """The smallest are of tables."""
    if isinstance(element, Heading):
        size = 18 - 3 * element.level
        yield from ((line, size) for line in textwrap.wrap(element.text, 750 // size))
    elif isinstance(element, str):
        yield from ((line, 8) for line in textwrap.wrap(element, LINE_CHARACTERS - 8))
    else:
        rows = [list(map(shown, row)) for row in [element.headings, *element.rows]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            line = "  ".join(map(str.ljust, row, widths))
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
        self.drawn.set_size_inches(self.drawn.get_figwidth(), height)
        self.drawn.draw_without_rendering()
        self.drawn.set_layout_engine("none")
        # A PDF is drawn in points.
        self.drawn.set_dpi(72)
        self.drawn.bbox_inches.bounds = (MARGIN_INCHES, self.bottom, self.drawn.get_figwidth(), height)
        self.drawn.draw(renderer)
