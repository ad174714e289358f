"""`iter-expand report`: one page that needs nothing but a browser."""

import io
from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import Path

import duckdb
from matplotlib import rc_context
from matplotlib.figure import Figure

from iter_expand import _charts
from iter_expand._sql import Source
from iter_expand._workers import progress

MOST_ROWS = 50
MOST_WORKLOADS = 8
STORED = (
    "findings",
    "campaign_gaps",
    "best_variants",
    "speedups",
    "stage_breakdown",
    "run_variants",
    "variants",
    "groups",
)

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 960px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ddd } h3 { margin: 1.2em 0 0 } p { margin: .2em 0 .6em; color: #555 }
table { border-collapse: collapse; font-size: 13px }
th, td { text-align: left; padding: 2px 12px 2px 0; vertical-align: top }
th { border-bottom: 1px solid #bbb }
td, code { overflow-wrap: break-word } svg { max-width: 100%; height: auto }
"""

CHARTS = [
    (
        "Best variant",
        "The chosen variant of each cell by t_malleability, its median, and how many tie.",
        _charts.best_variants,
    ),
    (
        "Speedups",
        (
            f"Against each cell's first variant in code order, "
            f"with 95% intervals. At most {_charts.MOST_SPEEDUPS} are shown."
        ),
        _charts.speedups,
    ),
    (
        "Iteration time across resizes",
        f"One run of up to {_charts.MOST_RUNS} variants. Dots mark async iterations.",
        _charts.timeline,
    ),
    ("Stages", "The first 20 stages. Their medians need not add up to an iteration's.", _charts.stages),
]


def report(source: Source, title: str, path: Path) -> None:
    with (
        source.connect() as connection,
        rc_context({"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "0"}),
    ):
        for view in progress(STORED, "analyses"):
            connection.execute(f"CREATE TABLE {view} AS FROM {view}; DROP VIEW temp.{view}")
        # A pickle is read through a temporary file, whose name means nothing to the reader.
        connection.execute("UPDATE findings SET filename = replace(filename, ?, ?)", [source.path, title])
        body = "\n".join(_sections(connection, title))
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    path.write_text(f'<!doctype html><html lang="en">{head}<style>{STYLE}</style>{body}</html>\n', encoding="utf-8")


def _sections(connection: duckdb.DuckDBPyConnection, title: str) -> Iterator[str]:
    workloads = connection.execute(
        "SELECT workload, count(*) FROM run_variants GROUP BY 1 ORDER BY 2 DESC, 1"
    ).fetchall()
    yield f"<h1>{escape(title)}</h1><p>Runs: {sum(runs for _, runs in workloads)}. Workloads: {len(workloads)}.</p>"
    yield "<h2>Findings</h2>"
    yield _table(connection, "FROM findings ORDER BY severity, run_id", "No errors and no warnings.")
    gaps = "SELECT gap, sizes, variant, n, expected, run_id, duplicate_of FROM campaign_gaps"
    yield _table(connection, gaps, "No missing repetitions, missing variants or duplicates.")
    for workload, runs in progress(workloads[:MOST_WORKLOADS], "charts"):
        yield f"<h2>Workload of {runs} runs</h2><p><code>{escape(workload)}</code></p>"
        for heading, caption, draw in CHARTS:
            figure = draw(partial(_rows, connection, workload))
            yield f"<h3>{heading}</h3>" + (
                f"<p>{caption}</p>{_svg(figure)}" if figure else "<p>Nothing to compare.</p>"
            )
    if len(workloads) > MOST_WORKLOADS:
        yield f"<p>The {len(workloads) - MOST_WORKLOADS} workloads with the fewest runs are not drawn.</p>"


def _rows(connection: duckdb.DuckDBPyConnection, workload: str, query: str) -> _charts.Rows:
    return connection.execute(query, [workload] if "$1" in query else []).fetchall()


def _table(connection: duckdb.DuckDBPyConnection, query: str, if_empty: str) -> str:
    rows = connection.execute(query).fetchall()
    if not rows:
        return f"<p>{if_empty}</p>"
    head = "".join(f"<th>{escape(column[0])}</th>" for column in connection.description)
    body = (
        "".join(f"<td>{'' if cell is None else escape(str(cell))}</td>" for cell in row) for row in rows[:MOST_ROWS]
    )
    more = f"<p>And {len(rows) - MOST_ROWS} more.</p>" if len(rows) > MOST_ROWS else ""
    return f"<table><tr>{head}</tr><tr>{'</tr><tr>'.join(body)}</tr></table>{more}"


def _svg(figure: Figure) -> str:
    drawn = io.StringIO()
    figure.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + drawn.getvalue().partition("<svg")[2]
