"""Figures, tables, the report, and the campaign object that gives them in Python."""

import csv
import re
import shutil
import subprocess
from itertools import permutations
from pathlib import Path
from typing import get_args

import pytest
from matplotlib.figure import Figure
from matplotlib.markers import CARETUP
from matplotlib.text import Text

import iter_expand
import study
from iter_expand._campaign import Kind
from support import cli, make_run, proteo_frame, remarks, run_cli, study_runs, views, write

pytestmark = pytest.mark.once

HOSTILE = r"=1+1 & \input{x} <b>50%</b> | $a_b$ #1 ~^"


def texts(figure):
    figure.draw_without_rendering()
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def two_variants(**changes):
    """In 2→4 the medians are 4 s for Baseline and 1 s for Merge. In 2→8 only Baseline ran."""

    def runs(method, sizes, median):
        settings = {"Spawn_Method": [0, method], "Spawn_Strategy": [0, 0], "Groups": sizes} | changes
        return [make_run(T_Malleability=[median + step / 100], **settings) for step in range(-3, 4)]

    return write(runs(0, [2, 4], 4) + runs(1, [2, 4], 1) + runs(0, [2, 8], 6))


@pytest.mark.parametrize("kind", get_args(Kind))
def test_a_figure_is_one_column_wide_and_its_caption_says_its_n(kind, capsys):
    figure = iter_expand.open("examples/sample").figure(kind, run=3)
    assert 3.2 < figure.get_figwidth() < 3.6
    assert re.search(r"\bn\s=", capsys.readouterr().out) and not re.search(r"\bn\s=", " ".join(texts(figure)))
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.02)
    assert page.contains(drawn.x0, drawn.y0) and page.contains(drawn.x1, drawn.y1)


def looks(figure):
    [legend] = figure.legends
    entries = zip(legend.get_texts(), legend.legend_handles, strict=True)
    return {text.get_text(): (line.get_marker(), line.get_markerfacecolor()) for text, line in entries}


def test_a_variant_has_one_name_and_one_look_everywhere():
    whole = looks(iter_expand.open("examples/sample").figure("box"))
    assert len(set(whole.values())) == 4
    other = iter_expand.open(write(study_runs([(4, 8)], study.VARIANTS[2:3], 2, 1, 1)))
    assert looks(other.figure("heatmap")) == {"Merge": whole["Merge p2p"]}
    assert other.figure("box").legends[0].get_title().get_text() == "All variants: p2p"


def test_choosing_ordering_and_renaming():
    campaign = iter_expand.open("examples/sample")
    choices = {"cell": ["8->4", "4→2"], "variant": ["Merge, p2p", "Baseline all-to-all"]}
    figure = campaign.figure("box", **choices, rename={"Merge p2p": "ours"}, scale="log", size=(5, 2), caption=True)
    [axes] = figure.axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["8→4", "4→2"]
    assert list(looks(figure)) == ["ours", "Baseline all-to-all"]
    assert (axes.get_yscale(), list(figure.get_size_inches())) == (
        "log",
        [5, 2],
    ) and "quartiles" in figure.get_suptitle()
    [_, *lines] = csv.reader(campaign.table("resize_summary", "a.csv", **choices).read_text().splitlines())
    assert [line[:2] for line in lines] == [
        [cell, name] for cell in ("8→4", "4→2") for name in ("Merge p2p", "Baseline all-to-all")
    ]
    for flag, known in [
        ("--cell", "'2→8', '4→2'"),
        ("--variant", "'Merge p2p'"),
        ("--direction", "'expand', 'shrink'"),
    ]:
        assert known in cli("figure", "examples/sample", "box", "a.pdf", flag, "9->9", status=2)
    assert "these runs have t_ar, " in cli(
        "table", "examples/sample", "best_variants", "a.md", "--metric", "t_rms", status=2
    )


def test_campaigns_side_by_side_with_axes_for_each_direction_that_the_boxes_set():
    runs = study_runs([(2, 8), (8, 2)], study.VARIANTS[:2], 6, 1, 1)
    runs[0] |= {"T_Malleability": [900.0]}
    campaign = iter_expand.open(write([run | {"campaign": name} for name in "ab" for run in runs]))
    figure = campaign.figure("box", campaign=["b", "a"])
    assert [column.get_suptitle() for column in figure.subfigs] == ["b", "a"]
    assert [axes.get_title(loc="left") for axes in figure.subfigs[0].axes] == ["Expansions", "Shrinks"]
    for axes, marks in zip(figure.subfigs[0].axes, [1, 0], strict=True):
        assert axes.get_ylim()[1] < 10 and [line.get_marker() for line in axes.lines].count(CARETUP) >= marks


def test_a_pdf_saved_from_python_has_no_type_3_fonts():
    campaign = iter_expand.open("examples/sample")
    own = Figure()
    assert campaign.figure("speedup", ax=own.add_subplot()) is own and own.axes[0].has_data()
    for figure in (own, campaign.figure("timeline")):
        figure.savefig("a.pdf")
        assert b"/FontFile2" in Path("a.pdf").read_bytes() and b"/Type3" not in Path("a.pdf").read_bytes()


def test_too_few_runs_are_said(capsys):
    campaign = iter_expand.open(write(study_runs([(2, 8)], repetitions=2, iterations=1, stages=1)))
    campaign.figure("heatmap")
    outputs = [campaign.table("speedups", "a.md"), campaign.table("best_variants", "a.tex"), campaign.report("a.html")]
    for text in [capsys.readouterr().out, *(path.read_text() for path in outputs)]:
        assert "Too few runs to test in 2→8" in text


def test_figures_are_vector_drawings_in_the_form_that_the_name_asks_for():
    for name, start in [("a.pdf", b"%PDF"), ("a.svg", b"<?xml"), ("a.png", b"\x89PNG")]:
        cli("figure", "examples/sample", "heatmap", name)
        assert Path(name).read_bytes().startswith(start)
    assert b"/Subtype /Image" not in Path("a.pdf").read_bytes() and "<image" not in Path("a.svg").read_text()
    assert ".pdf, .svg or .png" in cli("figure", "examples/sample", "heatmap", "a.gif", status=2)


def test_a_kind_that_the_data_cannot_give_says_why():
    assert "during a resize" in cli("figure", two_variants(), "omega", "omega.pdf", status=2)
    assert "'Merge' (Merge, p2p" in cli("figure", "runs.parquet", "speedup", "s.pdf", "--baseline", "x", status=2)
    assert not list(Path().glob("*.pdf"))


def test_a_table_in_each_form():
    cli("table", two_variants(), "speedups", "t.csv")
    [_, row] = csv.reader(Path("t.csv").read_text().splitlines())
    assert row[:4] == ["2→4", "Merge", "7", "4.0"]
    cli("table", "runs.parquet", "speedups", "t.md", "--baseline", "merge")
    assert "| 2→4 | Baseline | 7 | 0.250 |" in (text := Path("t.md").read_text()) and "Baseline: Merge." in text
    cli("table", "runs.parquet", "best_variants", "t.tex")
    assert r"2$\rightarrow$8 & Baseline & 7 & 6.00 &  & only variant \\" in Path("t.tex").read_text()


def test_users_text_stays_text():
    for name in ["t.csv", "t.md", "t.tex"]:
        cli("table", two_variants(campaign=HOSTILE), "variants", name)
    assert {row["campaign"] for row in csv.DictReader(Path("t.csv").read_text().splitlines())} == {f"'{HOSTILE}"}
    assert "` " + HOSTILE.replace("|", r"\|") + " `" in Path("t.md").read_text()
    assert r"=1+1 \& \textbackslash{}input\{x\} \textless{}b\textgreater{}50\%" in Path("t.tex").read_text()
    cli("report", "runs.parquet", "report.html")
    assert "<b>50%" not in Path("report.html").read_text() and "&lt;b&gt;50%" in Path("report.html").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles():
    cli("table", two_variants(campaign=HOSTILE), "variants", "a.tex")
    cli("table", "examples/sample", "best_variants", "b.tex")
    body = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{a}\par\input{b}\end{document}"
    Path("paper.tex").write_text(body)
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-2000:]


def test_the_report_as_a_pdf():
    two_variants()
    cli("report", "runs.parquet", "report.pdf")
    pdf = Path("report.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf
    assert set(re.findall(rb"/MediaBox \[ 0 0 (\d+)\S* (\d+)", pdf)) == {(b"595", b"841")}, "A4"


def test_a_long_table_breaks_across_pages():
    cells = list(permutations([2, 4, 8, 12, 16, 24, 32], 2))
    cli("table", write(study_runs(cells, repetitions=5, iterations=1, stages=1)), "resize_summary", "a.tex")
    text = Path("a.tex").read_text()
    assert r"\begin{longtable}" in text and r"\endhead" in text and text.count("rightarrow") == 5 * 42


def test_runs_that_cannot_be_compared_are_separate_panels():
    longer, shorter = (study_runs([(2, 8)], study.VARIANTS[:2], *size) for size in [(6, 4, 1), (5, 4, 2)])
    assert "2 panels" in remarks("table", write(longer + shorter), "resize_summary", "a.csv")
    cli("table", "runs.parquet", "resize_summary", "b.csv", "--panel", 2)
    for name, count in [("a.csv", "6"), ("b.csv", "5")]:
        assert [row["n"] for row in csv.DictReader(Path(name).read_text().splitlines())] == [count] * 2


def test_a_caption_names_every_rule_and_what_is_not_drawn(capsys):
    campaign = iter_expand.open("examples/sample", accept="mixed_sources", condition="repetition > 0")
    campaign.figure("heatmap", choose="most_cells", level=0.01, drop_outliers=True, metric="t_equal_progress")
    caption = capsys.readouterr().out
    for words in ["ties in most cells", "1% level", "Outliers are dropped", "2 to 8 iterations", "repetition > 0"]:
        assert words in caption
    assert "Accepted mixed_sources" in caption
    campaign.figure("timeline")
    assert re.search(r"These are \d of 4 cells", capsys.readouterr().out)


def test_a_reviewers_flags():
    asked = ["--where", "repetition > 0", "--metric", "t_spawn + t_sr", "--drop-outliers"]
    caption = run_cli("figure", "examples/sample", "scaling", "a.svg", *asked, "--ylim", "0,3").stdout
    assert caption.startswith("t_spawn + t_sr by") and "Outliers are dropped: 7 values" in caption
    run_cli("table", "examples/sample", "best_variants", "a.md", *asked, "--rename", "Merge p2p=Ours")
    table = Path("a.md").read_text()
    assert "| Ours | " in table and "Only the runs where repetition > 0." in table
    for flag, wrong in [("--metric", "t_spawn +"), ("--metric", "t_spwan"), ("--where", "nowhere = 1")]:
        assert "config_id, repetition" in cli("figure", "examples/sample", "box", "b.svg", flag, wrong, status=2)
    axes = iter_expand.open("examples/sample").figure("speedup", ylim=(1, 2), metric="t_spawn").axes[0]
    assert axes.get_ylim() == (1, 2)
    assert axes.get_ylabel().replace("\n", " ") == "Speedup of the spawn time over Baseline all-to-all"


def test_no_two_variants_share_a_colour():
    many = [
        study.Variant(spawn, strategy, method, 0, 1) for spawn in (0, 1) for strategy in "045" for method in (0, 1, 2)
    ]
    drawn = looks(iter_expand.open(write(study_runs([(2, 8)], many, 1, 1, 1))).figure("box"))
    assert len({colour for _, colour in drawn.values()}) == 18


def test_a_campaign_has_every_table_and_view(db):
    campaign = iter_expand.open("examples/sample")
    for view in views(db):
        assert (
            getattr(campaign, view.removeprefix("iter.")).columns == db.sql(f"FROM {view}('examples/sample')").columns
        )
    assert len(campaign.iterations.df()) == 1520
    assert campaign.sql("SELECT count(*) FROM parent_groups").fetchall() == [(128,)]
    assert campaign.view("best_variants", level=1e-9).filter("NOT tied_with_best AND rank > 0").fetchall() == []
    assert "96 runs" in campaign._repr_html_()


def test_a_campaign_from_a_dataframe():
    campaign = iter_expand.open(proteo_frame([make_run((2, 1))]))
    assert list(campaign.iterations.df()["t_iter"]) == [0, 1e-6, 1]
    with pytest.raises(iter_expand.Error, match="DataFrame"):
        iter_expand.open(7)
