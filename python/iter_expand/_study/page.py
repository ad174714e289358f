"""The report as one page that works offline: the explorer's scripts, with the rows that they will ask for."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from iter_expand._study.embedded import embedded
from iter_expand._study.report import Heading, Report, Text

_PACKAGE = Path(__file__).parent.parent
# A wheel has them in the first folder, and a checkout in the second.
EXPLORER = _PACKAGE / "explorer" if (_PACKAGE / "explorer").is_dir() else _PACKAGE.parent.parent / "explorer"
# Each uses those before it.
SCRIPTS = [
    "echarts/echarts.min.js",
    *["elements.js", "charts.js", "queries.js", "address.js", "overview.js", "cell.js", "run.js", "explorer.js"],
]


def write_page(report: Report, path: Path, is_temporary: bool) -> None:
    """`is_temporary` says that the source's files will be gone, as those of a DataFrame are."""
    data = embedded(report, is_temporary)
    header = f"""<h1>{escape(report.title)}</h1><div class="columns summary">
        <section id="measured">{_html(report.measured())}</section>
        <section id="left-out">{_html([*report.left_out(), *data["thinning"]])}</section></div>"""
    # Without a <, no text of the user's can end the script that holds it.
    rows = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    scripts = f'<script id="data" type="application/json">{rows}</script>\n{script_tags([*SCRIPTS, "embedded.js"])}'
    path.write_text(page(report.title, header, scripts), encoding="utf-8")


def page(title: str, header: str, scripts: str, policy: str = "script-src 'unsafe-inline'") -> str:
    """`policy` says what the page may load besides its own styles and pictures."""
    template = Template(_read("page.html"))
    style = _read("style.css")
    return template.substitute(title=escape(title), style=style, header=header, scripts=scripts, policy=policy)


def script_tags(names: Iterable[str]) -> str:
    return "\n".join(f"<script>{_read(name)}</script>" for name in names)


def _read(name: str) -> str:
    return (EXPLORER / name).read_text(encoding="utf-8")


def _html(texts: Iterable[Text]) -> str:
    return "\n".join(
        f"<h2>{escape(text.text)}</h2>" if isinstance(text, Heading) else f"<p>{escape(str(text))}</p>"
        for text in texts
    )
