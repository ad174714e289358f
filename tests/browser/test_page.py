"""dist/iter-expand.html, with real drops. `make page` builds it and runs these."""

import csv
import json
import re
import shutil
import struct
from pathlib import Path

import pyarrow as pa
import pytest
from exploring import HOSTILE, assert_each_box_gives_what_is_shown, choose, settled
from playwright.sync_api import expect

import study
from raw_writer import write_set
from sqllogic import cases
from support import ROOT, proteo_frame, records, study_runs
from test_sql import as_text

CASES = ROOT / "tests" / "data" / "cases"


@pytest.fixture
def site(page):
    page.goto((ROOT / "dist" / "iter-expand.html").as_uri())
    return page


def done(page):
    page.wait_for_timeout(300)
    page.wait_for_selector("#progress", state="hidden", timeout=180_000)
    return settled(page)


def drop(page, *paths):
    """As the desktop would, through the browser's own handling of a drag."""
    data = {"items": [], "files": [str(Path(path).resolve()) for path in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data})
    return done(page)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    return done(page)


def run_sql(page, query):
    page.locator("#pane").evaluate("own => own.open = true")
    page.locator("#editor .cm-content").fill(query)
    page.keyboard.press("Control+Enter")
    return done(page).inner_text("#outcome")


def attempt(page, query):
    """The rows of a statement, or the message of its error."""
    return page.evaluate("query => database.rows(query).catch((error) => error.message)", query)


def test_a_dropped_folder_gives_the_native_numbers(site, db):
    shutil.copytree("examples/sample", "results")
    drop(site, "results")
    expect(site.locator("#left-out")).to_contain_text("96 of 96 runs are analysed")
    choose(site, "#cell a")
    site.select_option("#metric", "t_equal_progress")
    assert_each_box_gives_what_is_shown(done(site), db)
    site.locator("#winners summary").click()
    site.locator("#winners details button").click()
    assert done(site).inner_text("#outcome").startswith("4 rows")


def test_the_sample_and_the_saved_report(site, db):
    press(site, "Try the sample")
    with site.expect_download() as saving:
        site.click("#save")
    saving.value.save_as("report.html")
    assert Path("report.html").stat().st_size < 2_000_000
    shutil.make_archive("synthetic-sample", "tar", "examples/sample")
    site.goto(Path("report.html").absolute().as_uri())
    choose(settled(site), "#outliers a")
    assert_each_box_gives_what_is_shown(site, db)


def test_two_folders_are_two_campaigns_and_pooling_them_raises_the_doubt(site):
    runs = study_runs([(2, 8)], study.VARIANTS[:1], repetitions=12, iterations=2, stages=1)
    write_set(Path(HOSTILE), 0, runs)
    write_set(Path("west"), 0, [run | {"T_total": 3 * run["T_total"]} for run in runs])
    drop(site, HOSTILE, "west")
    assert [title.split(" · ")[0] for title in site.locator("#campaign option").all_text_contents()] == [
        HOSTILE,
        "west",
    ]
    expect(press(site, "Pool them").locator("#problem")).to_contain_text("runs that clearly differ")
    expect(press(site, "Pool them all the same").locator("#left-out")).to_contain_text("24 of 24 runs")
    assert site.locator("img").count() == 0


def test_the_ways_out_are_buttons(site):
    shutil.copytree("examples/sample", "results")
    first = Path("results/R5_G0NP4ID0.out")
    first.write_text(first.read_text() + "Config" + first.read_text().split("Config")[1])
    expect(drop(site, "results").locator("#problem")).to_contain_text("holds 9 blocks")
    expect(press(site, "still running").locator("#left-out")).to_contain_text("running := true")
    drop(site, CASES / "kept" / "mispaired")
    expect(site.locator("#heatmap")).to_be_visible()
    ways_out = site.locator("#problem button").all_text_contents()
    assert ways_out == ["Repair", "Accept the runs as they are paired", "Leave them out"]
    site.get_by_label("Repetitions that died").fill("third")
    expect(press(site, "Leave them out").locator("#problem")).to_contain_text("'R3:2'")
    drop(site, CASES / "kept" / "mispaired")
    expect(press(site, "Repair").locator("#problem")).to_be_empty()


def test_archives_pickles_and_loose_files(site):
    proteo_frame(study_runs(repetitions=2, iterations=2)).to_pickle("dataG.pkl")
    expect(drop(site, "dataG.pkl").locator("#left-out")).to_contain_text("40 of 40 runs")
    expect(drop(site, shutil.make_archive("a", "gztar", "examples/sample")).locator("#left-out")).to_contain_text(
        "96 of"
    )
    site.set_input_files("#files", sorted(Path("examples/sample").glob("R5_*")))
    expect(done(site).locator("#left-out")).to_contain_text("8 of 8 runs")


def test_other_files_open_as_their_tables(site):
    assert press(drop(site, "examples/training.jsonl"), "epochs.steps").inner_text("#outcome").startswith("360 rows")
    expect(site.locator("#grid")).to_contain_text("small-adam-0")
    expect(drop(site, "examples/benchmarks/old").locator("#grid")).to_contain_text("demo.parse")
    for log, column in [("jobs.sacct", "job_id"), ("jobs.swf", "job_id")]:
        expect(drop(site, f"examples/{log}").locator("#grid")).to_contain_text(column)
    Path("notes.txt").write_text("tried twice")
    expect(drop(site, "notes.txt").locator("#problem")).to_contain_text("notes.txt")


def test_the_sql_pane(site):
    press(site, "Try the sample")
    assert run_sql(site, "CREATE TABLE t AS FROM async_iterations; FROM t").startswith("176 rows")
    assert run_sql(site, "SELECT 'é';\nSELECT 'é', nowhere FROM t").startswith("Line 2, column 13: ")
    expect(site.locator(".cm-lintRange-error")).to_have_text("nowhere")
    assert run_sql(site, "SELECT range AS n, 'row ' || range AS text FROM range(1000000)").startswith("1,000,000 rows")
    site.locator("regular-table").evaluate("own => own.scrollTo(0, own.scrollHeight)")
    expect(site.locator("#grid")).to_contain_text("row 999999")
    run_sql(site, """SELECT '=1+1' AS "@a", -2 AS n, '<img src=x>' AS "<img src=y>" """)
    with site.expect_download() as saving:
        site.click("#download")
    lines = list(csv.reader(Path(saving.value.path()).read_text().splitlines()))
    assert lines == [["'@a", "n", "<img src=y>"], ["'=1+1", "-2", "<img src=x>"]] and site.locator("img").count() == 0


def test_long_work_can_be_cancelled_and_too_much_is_refused(site):
    press(site, "Try the sample")
    site.locator("#pane summary").click()
    site.locator("#editor .cm-content").fill("SELECT sum(hash(range)) FROM range(1000000000000)")
    site.click("#run-sql")
    site.wait_for_timeout(500)
    assert press(site, "Cancel").inner_text("#outcome").startswith("Cancelled")
    assert "emory" in run_sql(site, "SELECT len(list(repeat('x', 1000000) || range)) FROM range(9000)")
    assert run_sql(site, "FROM iterations").startswith("1,520 rows")


def test_nothing_can_be_fetched(site):
    """The browser itself refuses, and says that the policy is why."""
    refused = site.evaluate(
        """() => new Promise((resolve) => {
            document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
            fetch('data:text/plain,a').catch(() => {});
        })"""
    )
    assert refused == "connect-src"
    press(site, "Try the sample")
    assert "Error" not in run_sql(site, "FROM best_variants")


def test_it_fits_a_phone(site):
    site.set_viewport_size({"width": 380, "height": 700})
    run_sql(press(site, "Try the sample"), "FROM iterations")
    assert site.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize("path", sorted((ROOT / "tests").glob("*/*.test")), ids=lambda path: path.stem)
def test_sql_files(site, path, db):
    """DuckDB-Wasm lacks DuckDB's own Parquet and JSON, so Parquet is written natively, and their reads left out."""
    shutil.copytree(ROOT / "examples", "own/examples")
    for case in cases(path):
        if case.kind == "statement ok":
            db.execute(case.sql)
    written = [(file.name, list(file.read_bytes())) for file in Path().glob("*.parquet")]
    drop(site, "own/examples").evaluate(
        """(more) => database.open([
            ...database.files, ...more.map(([path, bytes]) => ({ path, file: new File([new Uint8Array(bytes)], path) }))
        ])""",
        written,
    )
    for case in cases(path):
        if re.search(r"^COPY .*parquet'|expand_table\('bad.parquet|profiles", case.sql):
            continue
        found = attempt(site, as_text(case.sql) if case.kind == "query" else case.sql)
        if case.kind == "statement error":
            assert case.expected[0] in found, f"line {case.line}"
        else:
            assert isinstance(found, list), f"line {case.line}: {found}"
            assert case.kind != "query" or [next(iter(row.values())) for row in found] == case.expected, (
                f"line {case.line}"
            )


def test_the_cases_give_what_they_give_natively(site, db, monkeypatch):
    drop(site, CASES)
    monkeypatch.chdir(CASES.parent)
    for case in json.loads((CASES / "cases.json").read_text()):
        *before, query = case["sql"].replace("{file}", f"cases/{case['file']}").split("; ")
        for statement in ["DROP TABLE IF EXISTS mine", "RESET file_search_path", *before]:
            attempt(site, statement), db.execute(statement)
        if "expect" in case:
            found, native = (attempt(site, as_text(query)), records(db, as_text(query)))
            assert isinstance(found, list), (case["name"], found)
            assert [[*row.values()] for row in found] == [[*row.values()] for row in native], case["name"]
        else:
            assert re.search(case["expect_error"], attempt(site, query)), case["name"]


def test_an_arrow_length_past_32_bits_is_refused(site):
    with pa.ipc.new_file("a.arrow", pa.schema([("x", pa.list_(pa.int64()))])) as writer:
        writer.write_table(pa.table({"x": [list(range(77))]}))
    sound = Path("a.arrow").read_bytes()
    for number in (77, 77 * 8):
        assert struct.pack("<q", number) in sound
        Path(f"{number}.arrow").write_bytes(
            sound.replace(struct.pack("<q", number), struct.pack("<q", number + 2**32), 1)
        )
        said = attempt(drop(site, f"{number}.arrow"), f"FROM nested_expand('{number}.arrow', 'x')")
        assert re.search("length is damaged|outside its message", said)
