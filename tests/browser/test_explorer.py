"""The report in a real browser. `make browser` runs these, as they need Chromium."""

import re
from pathlib import Path

import pytest
from exploring import HOSTILE, assert_each_box_gives_what_is_shown, choose, settled
from playwright.sync_api import expect

import iter_expand
import study
from support import rows, study_runs, write


@pytest.fixture
def visit(page):
    def opened(source, address="", condition=None, **options):
        report = iter_expand.open(source, condition=condition).report("report.html", force=True, **options)
        page.goto("about:blank")
        page.goto(report.absolute().as_uri() + address)
        return settled(page)

    return opened


def column(page, section, name):
    position = page.locator(f"#{section} th[data-column={name}]").last.evaluate("own => own.cellIndex")
    return page.locator(f"#{section} table").last.locator(f"tbody td:nth-child({position + 1})").all_text_contents()


def test_from_a_cell_to_a_run_and_back(visit, db):
    page = visit("examples/sample")
    expect(page.locator("#measured")).to_contain_text("0.4 s of compute, then an allreduce of 8 bytes")
    page.locator("#heatmap a[title^='4→2']").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#cell h2")).to_have_text("From 4 to 2 processes")
    expect(page.locator("#cell h2")).to_be_focused()
    expect(page.locator("#cell")).to_contain_text(re.compile("in the background.*Alpha.*1.47.*Omega.*1.30", re.DOTALL))

    link = page.locator("#cell a", has_text="R5_Global.out:3")
    page.locator("#cell button:visible").click()
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    link.click()
    expect(page.locator("#run h2")).to_be_focused()
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scrolled
    page.go_forward()
    page.reload()
    expect(page.locator("#run")).to_contain_text("resize to 2")
    drawn = page.locator("#times-0").evaluate("box => echarts.getInstanceByDom(box).getOption().series.at(-1).data")
    measured = rows(db, "SELECT t_iter FROM iter_expand('examples/sample') WHERE run_id = 43")
    assert [point["value"][1] for point in drawn] == pytest.approx([time for (time,) in measured])
    page.locator("#times-0").hover()
    before = page.evaluate("scrollY")
    page.mouse.wheel(0, -200)
    page.wait_for_timeout(500)
    assert page.evaluate("scrollY") < before


def test_a_click_opens_the_nearest_point_of_a_cluster(visit):
    page = visit("examples/sample")
    for index in range(8):
        left, top, address = page.locator("#repetitions").evaluate(
            """(box, index) => {
                const chart = echarts.getInstanceByDom(box);
                const item = chart.getOption().series[1].data[index];
                const [left, top] = chart.convertToPixel({seriesIndex: 1}, item.value);
                return [left, top + item.symbolOffset[1], item.selects.run];
            }""",
            index,
        )
        page.locator("#repetitions").click(position={"x": round(left), "y": round(top)})
        expect(page.locator("#run h2")).to_contain_text(address)


@pytest.mark.parametrize("metric", ["t_spawn", "t_total", "t_equal_progress", "t_spawn + t_sr"])
def test_each_sql_box_gives_what_is_shown_from_any_folder(visit, db, metric, monkeypatch):
    options = {"metric": "t_spawn + t_sr", "baseline": "Merge p2p", "drop_outliers": True, "level": 0.1}
    page = visit("examples/sample", condition="repetition <> 1", **options)
    choose(page, "#cell a")
    run = page.locator("#run h2").text_content()
    page.select_option("#metric", metric)
    expect(settled(page).locator("#run h2")).to_have_text(run)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert_each_box_gives_what_is_shown(page, db)


def test_total_time_says_what_it_hides_and_keeps_the_letters(visit):
    longer = study_runs([(2, 8)], study.VARIANTS[4:], 5, 6, 1)
    page = visit(write(study_runs([(2, 8), (8, 2)], study.VARIANTS[:2], 5, 3, 1) + longer))
    key = page.locator("#overview .key").first.text_content()
    page.select_option("#metric", "t_total")
    expect(page.locator("#notices")).to_contain_text("plan iters 3>3. Not shown: C (Merge ADR 75%)")
    assert page.locator("#overview .key").first.text_content() == key


def test_a_run_that_lost_its_time_in_the_spawn_shows_it(visit):
    runs = study_runs([(2, 8)], study.VARIANTS[:1], 7, 3, 1)
    runs[2] |= {key: [runs[2][key][0] + 45] for key in ("T_spawn", "T_Malleability")}
    page = choose(visit(write(runs)), "#outliers a")
    assert page.locator("#run tr.marked", has_text="spawn time").locator("td").last.text_content() == "+45.0"


def test_a_variant_without_runs_and_a_step_that_was_not_performed_are_called_that(visit):
    runs = study_runs([(2, 8)], study.VARIANTS[:2], 5, 2, 1)
    page = visit(write([run | {"T_US": [-1.0]} for run in runs[:5]] + runs[5:]), "#run=gone.out:1")
    assert column(page, "winners", "contest") == ["no contest; Baseline: all runs left out"]
    expect(page.locator("#overview")).to_contain_text("no rival competed")
    expect(page.locator("#notices")).to_contain_text("the run gone.out:1, which is not among")
    assert column(visit("runs.parquet", metric="t_ar"), "cell", "value") and "not performed" in page.inner_text("#cell")


def test_workloads_that_differ_only_in_granularity_stay_apart(visit):
    fine = [run | {"Granularity": 7} for run in study_runs([(2, 8)], study.VARIANTS[:1], 5, 2, 1, seed=2)]
    page = visit(write(study_runs([(2, 8)], study.VARIANTS[1:2], 6, 2, 1) + fine))
    titles = page.locator("#campaign option").all_text_contents()
    assert [title.split(" · ")[0] for title in titles] == ["granularity 100000", "granularity 7"]
    page.select_option("#campaign", "2")
    settled(page).select_option("#metric", "t_spawn")
    expect(settled(page).locator("#parts")).to_contain_text("Baseline")
    assert page.input_value("#campaign") == "2"


def test_tables_sort(visit):
    page = visit("examples/sample")
    page.locator("#outliers th[data-column=value]").click()
    values = list(map(float, column(page, "outliers", "value")))
    assert values == sorted(values) and len(values) > 3


def test_users_text_stays_text_and_nothing_hides_on_a_phone(visit):
    runs = study_runs([(2, 8)], repetitions=2, iterations=2, stages=1)
    page = visit(write([run | {"campaign": name} for name in (f"</script>{HOSTILE}", "plain") for run in runs]))
    titles = page.locator("#campaign option").all_text_contents()
    assert [title.split(" · ")[0] for title in titles] == [f"</script>{HOSTILE}", "plain"]
    expect(page.locator("#overview")).to_contain_text("too few runs to test")
    page.set_viewport_size({"width": 380, "height": 700})
    page.reload()
    choose(settled(page), "#cell a")
    overflowing = (
        "[...document.querySelectorAll('html, .card, .wide')].filter((own) => own.scrollWidth > own.clientWidth)"
    )
    assert page.evaluate(f"{overflowing}.length") == 0 and page.locator("img").count() == 0


def test_thinning_is_said_and_keeps_the_slow_iteration(visit):
    runs = study_runs([(2, 8)], study.VARIANTS[:1], repetitions=7, iterations=40_000, stages=1)
    runs[3]["T_iter"][1][12_345] = 30.0
    runs[3]["T_total"] += 300
    page = visit(write(runs), metric="t_total")
    expect(page.locator("#left-out")).to_contain_text("the slowest of every 2 iterations")
    choose(page, "#outliers a")
    slowest = page.locator("#times-0").evaluate(
        "box => echarts.getInstanceByDom(box).getOption().series.at(-1).data.find((own) => own.value[1] > 9).value"
    )
    assert slowest == [52_345, 30]
