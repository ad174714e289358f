"""The report in a real browser. `make browser` runs these, as they need Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import iter_expand
from iter_expand._study.explorer import data
from iter_expand._study.printed import shown
from support import rows, study_runs, write

HOSTILE = "</script><img src=x onerror=alert(1)> {a|b} $title '"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens the report of a source. No page may fail, ask the network for anything, or raise a dialog."""
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    problems = []
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request))

    def opened(source):
        page.goto(iter_expand.open(source).report("report.html").absolute().as_uri())
        return page

    yield opened
    page.close()
    assert problems == []


def click(page, chart, **selects):
    """On the square or the point that selects this."""
    box = page.locator(f"#{chart}")
    left, top = box.evaluate(
        """(box, [name, value]) => {
            const chart = echarts.getInstanceByDom(box);
            const item = chart.getOption().series.flatMap((own) => own.data)
                .find((own) => own.selects?.[name] === value);
            const [left, top] = chart.convertToPixel({seriesIndex: 0}, item.value);
            return [left, top + (item.symbolOffset?.[1] ?? 0)];
        }""",
        list(*selects.items()),
    )
    box.click(position={"x": left, "y": top})


def table(page, section):
    return [row.split("\t") for row in page.locator(f"#{section} tbody tr").all_inner_texts()]


def test_from_a_cell_to_a_run_and_back_by_the_address(visit, db):
    page = visit("examples/sample")
    expect(page.locator("#measured")).to_contain_text("0.4 s of compute, then an allreduce of 8 bytes")
    click(page, "heatmap", cell="4→2")
    expect(page.locator("#cell h2")).to_have_text("From 4 to 2 processes")
    of_cell = "WHERE metric = 't_malleability' AND np = 4 AND nc = 2"
    medians = rows(db, f"SELECT median FROM iter.resize_summary('examples/sample') {of_cell}")
    assert [row[2] for row in table(page, "cell")] == [shown(median) for (median,) in medians]

    [(run_id,)] = rows(
        db,
        f"SELECT run_id FROM iter.resize_metrics('examples/sample') {of_cell} "
        "AND variant LIKE 'Baseline%' ORDER BY value LIMIT 1",
    )
    click(page, "repetitions", run=run_id)
    expect(page.locator("#run h2")).to_contain_text(f"Run {run_id}: 4→2 processes")
    expect(page.locator("#run")).to_contain_text(f"R{run_id // 8}_Global.out, repetition {run_id % 8}")
    page.reload()
    expect(page.locator("#run")).to_contain_text("resize to 2")
    drawn = page.locator("#times-0").evaluate("box => echarts.getInstanceByDom(box).getOption().series.at(-1).data")
    measured = rows(db, "SELECT t_iter FROM iter_expand('examples/sample') WHERE run_id = ?", run_id)
    assert [point["value"][1] for point in drawn] == pytest.approx([time for (time,) in measured], rel=1e-3)


@pytest.mark.parametrize("metric", ["t_spawn", "t_total", "t_equal_progress"])
def test_each_view_shows_sql_that_gives_its_numbers(visit, db, metric):
    page = visit("examples/sample")
    page.locator("#outliers a").first.click()
    page.select_option("#metric", metric)
    expect(page).to_have_url(re.compile(f"metric={metric}"))
    expect(page.locator("#overview h2")).not_to_have_text("Winners by resize time")
    for query in page.locator("pre").all_text_contents():
        assert rows(db, query) or "outliers" in query, query
    winners = rows(db, page.locator("#winners pre").text_content())
    assert {row[0]: row[2] for row in table(page, "winners")} == {cell: shown(median) for cell, *_, median in winners}


def test_tables_sort_and_points_have_tooltips(visit):
    page = visit("examples/sample")
    page.get_by_role("columnheader", name="Value (s)").click()
    values = [float(row[3]) for row in table(page, "outliers")]
    assert values == sorted(values) and len(values) > 3
    page.locator("#heatmap text", has_text="0.606").hover(force=True)
    expect(page.locator("#heatmap")).to_contain_text("median 0.606 s of 8 runs")


def test_users_text_stays_text_and_a_phone_needs_no_scrolling_sideways(visit):
    runs = study_runs([(2, 8)], repetitions=2, iterations=2, stages=1)
    page = visit(write([run | {"campaign": name} for name in (HOSTILE, "plain") for run in runs]))
    assert page.locator("#campaign option").all_text_contents() == [HOSTILE, "plain"]
    expect(page.locator("#overview")).to_contain_text("Too few runs to test in 2→8")
    page.select_option("#campaign", label="plain")
    expect(page.locator("#winners pre")).to_contain_text("campaign = 'plain'")
    page.set_viewport_size({"width": 380, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380 and page.locator("img").count() == 0


def test_a_large_campaign_is_thinned_and_says_so(visit, monkeypatch):
    monkeypatch.setattr(data, "MOST_TIMES", 2000)
    page = visit(write(study_runs([(2, 8)], repetitions=2, iterations=200, stages=1)))
    expect(page.locator("#left-out")).to_contain_text("one iteration in 5")
    assert Path("report.html").stat().st_size < 1_250_000
