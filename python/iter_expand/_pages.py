"""A report's elements as one HTML page that needs nothing but a browser, or as a PDF."""

import io
import textwrap
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from iter_expand._figures.style import SETTINGS, save
from iter_expand._printed import Printed, as_html, shown
from iter_expand._report import Element, Heading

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
LINE_CHARACTERS = 112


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
    """Text fills A4 pages. A figure keeps its own size and stays a vector drawing, so each has a page to itself."""
    with rc_context(SETTINGS), PdfPages(path, metadata={"Title": title, "CreationDate": None}) as pages:
        lines: list[tuple[str, int]] = []
        for element in elements:
            if not isinstance(element, Figure):
                lines += _lines(element)
                continue
            # Its caption says what its heading would.
            _write_text(pages, lines[:-1])
            pages.savefig(element)
            lines = []
        _write_text(pages, lines)


def _lines(element: Heading | str | Printed) -> Iterator[tuple[str, int]]:
    """Each with its size in points. The smallest are of tables."""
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


def _write_text(pages: PdfPages, lines: list[tuple[str, int]]) -> None:
    width, height = A4_INCHES
    while lines:
        page, top = Figure(figsize=A4_INCHES), height - MARGIN_INCHES
        while lines and top > MARGIN_INCHES:
            line, size = lines.pop(0)
            top -= size * (2.2 if size > 8 else 1.5) / 72
            family, weight = "monospace" if size == 7 else "sans-serif", "bold" if size > 8 else "normal"
            page.text(MARGIN_INCHES / width, top / height, line, fontsize=size, family=family, fontweight=weight)
        pages.savefig(page)
