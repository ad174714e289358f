"""Rows as LaTeX, Markdown, HTML or CSV. Whatever text a cell holds stays text in each."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any, NamedTuple

from iter_expand._core.sql import Rows

ROWS_ON_A_PAGE = 40
LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\rightarrow$",
    # These would be read as part of the `\\` that ends the row before.
    "[": "{[}",
    "*": "{*}",
} | {sign: "\\" + sign for sign in "&%$#_{}"}


class Printed(NamedTuple):
    headings: Sequence[str]
    rows: Rows
    # What a caption should say.
    notes: Sequence[str] = ()

    def are_numbers(self) -> list[bool]:
        def is_number(cell: Any) -> bool:
            return cell is None or (isinstance(cell, int | float) and not isinstance(cell, bool))

        return [all(is_number(row[index]) for row in self.rows) for index in range(len(self.headings))]


def shown(cell: Any) -> str:
    """For people: three digits, and no exponent for what is large."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:.0f}" if abs(cell) >= 99.95 or cell == 0 else f"{cell:#.3g}"
    return "" if cell is None else " ".join(str(cell).split())


def as_latex(table: Printed) -> str:
    def escaped(cell: Any) -> str:
        return re.sub("-(?=-)", "-{}", "".join(LATEX.get(sign, sign) for sign in shown(cell) if sign.isprintable()))

    def line(cells: Sequence[Any]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    columns = "".join("r" if is_number else "l" for is_number in table.are_numbers())
    notes = [f"% {shown(note)}" for note in table.notes]
    head = [r"\toprule", line(table.headings), r"\midrule"]
    environment = "tabular"
    if len(table.rows) > ROWS_ON_A_PAGE:
        environment = "longtable"
        notes.append(r"% This table breaks across pages. It needs \usepackage{longtable}, and must not be in a float.")
        head.append(r"\endhead")
    body = [*head, *map(line, table.rows), r"\bottomrule"]
    return "\n".join([*notes, rf"\begin{{{environment}}}{{{columns}}}", *body, rf"\end{{{environment}}}", ""])


def markdown_text(cell: Any) -> str:
    """A code span also keeps `@name`, `#1` and addresses from becoming links. Bars need escaping even there."""
    text = shown(cell)
    if not isinstance(cell, str) or not re.search(r"[\\`*\[\]<>|&~$@#!]|(?<!\w)_|_(?!\w)|__|:\S|www\.", text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}".replace("|", "\\|")


def as_markdown(table: Printed) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    rule = line(["--:" if is_number else "---" for is_number in table.are_numbers()])
    rows = [line([markdown_text(cell) for cell in row]) for row in [table.headings, *table.rows]]
    return "\n".join([rows[0], rule, *rows[1:], *(f"\n{markdown_text(note)}" for note in table.notes), ""])


def as_text(table: Printed) -> str:
    """In columns, for a terminal."""
    rows = [list(map(shown, row)) for row in [table.headings, *table.rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if is_number else str.ljust for is_number in table.are_numbers()]
    lines = ("  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def as_html(table: Printed) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(shown(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in table.rows)
    return f"<table><thead>{line('th', table.headings)}</thead><tbody>{body}</tbody></table>"


def as_csv(table: Printed) -> str:
    def inert(cell: Any) -> Any:
        """A spreadsheet would run text that starts like a formula."""
        return "'" + cell if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(inert, row) for row in [table.headings, *table.rows])
    return output.getvalue()


WRITERS: dict[str, Callable[[Printed], str]] = {".tex": as_latex, ".md": as_markdown, ".csv": as_csv}
