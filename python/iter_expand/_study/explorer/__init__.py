"""The report as one page that works offline. `data` gathers its numbers, and the scripts here draw them."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from iter_expand._study.explorer.data import gather
from iter_expand._study.printed import Printed, as_html
from iter_expand._study.report import Heading, Report, Text

HERE = Path(__file__).parent
# Each uses those before it.
SCRIPTS = ["echarts/echarts.min.js", "elements.js", "overview.js", "cell.js", "run.js", "main.js"]


def write_explorer(report: Report, path: Path) -> None:
    data = gather(report)
    thinning = [data["thinning"]] if data["thinning"] else []
    page = Template(_read("page.html")).substitute(
        title=escape(report.title),
        style=_read("style.css"),
        measured=_html(report.measured()),
        left_out=_html([*report.left_out(), *thinning]),
        findings=_html(report.findings()),
        # Without a <, no text of the user's can end the script that holds it.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{_read(script)}</script>" for script in SCRIPTS),
    )
    path.write_text(page, encoding="utf-8")


def _read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")


def _html(texts: Iterable[Text]) -> str:
    parts = []
    for text in texts:
        if isinstance(text, Heading):
            parts.append(f"<h{text.level}>{escape(text.text)}</h{text.level}>")
        elif isinstance(text, Printed):
            parts.append(f'<div class="scrolls">{as_html(text)}</div>')
        else:
            parts.append(f"<p>{escape(text)}</p>")
    return "\n".join(parts)
