"""What the commands do can be done from a notebook, and a caller of `main` gets its process back as it was."""

import gc
import inspect
import pickle
import signal
from pathlib import Path

import duckdb
import pytest

import iter_expand
from iter_expand.cli import main
from support import make_run, one, proteo_frame, write


def test_each_command_as_a_method():
    with iter_expand.open("examples/sample") as campaign:
        assert campaign.check().fetchall() == []
        assert {row[1] for row in campaign.check(repetitions=9).fetchall()} == {"few_repetitions"}
        assert (
            one(duckdb.connect(), "SELECT count(*) FROM read_parquet(?)", str(campaign.convert("runs.parquet"))) == 96
        )
        with duckdb.connect(campaign.publish("campaign.duckdb")) as published:
            assert one(published, "SELECT count(*) FROM parent_groups") == 128
        assert "| 2→8 | Merge" in campaign.table("omega", "omega.md").read_text(encoding="utf-8")
        with pytest.raises(iter_expand.Error, match="use force=True"):
            campaign.convert("runs.parquet")
    with pytest.raises(duckdb.ConnectionException):
        campaign.connection.execute("SELECT 1")
    comparison = iter_expand.compare("examples/sample", "runs.parquet", metric="t_spawn")
    assert str(comparison).startswith("**16 same**") and not comparison.is_slower


def test_where_keeps_the_runs_that_match_and_their_ids():
    runs = [
        make_run(site=site, T_total=float(index)) for index, site in enumerate(["north", "south", "north", "north"])
    ]
    with iter_expand.open(write(runs)) as campaign:
        north = campaign.where("site = 'north' -- a comment").where("T_total < 3")
        assert sorted(north.parent_groups.select("run_id").fetchall()) == [(0,), (2,)]
        assert north.sql("SELECT n FROM run_summary WHERE metric = 't_total'").fetchall() == [(2,)]
        assert iter_expand.open(north.convert("north.parquet")).runs.select("T_total").fetchall() == [(0,), (2,)]
        north.close()
        assert len(campaign.runs.fetchall()) == 4
        with pytest.raises(iter_expand.Error, match="nowhere"):
            campaign.where("nowhere = 1")


def test_an_option_of_view_overrides_that_of_open():
    write([make_run(), make_run(asynchronous=(9, 0))])
    lenient = iter_expand.open("runs.parquet", ignore_errors=True)
    assert len(lenient.view("parent_groups", ignore_errors=True).fetchall()) == 1
    with pytest.raises(duckdb.Error, match="Asynch_Iters is 9"):
        lenient.view("iterations", ignore_errors=False).fetchall()
    with pytest.raises(iter_expand.Error, match=r"omega has no option 'level'; it has .*skip_iters"):
        lenient.view("omega", level=0.01)


def test_a_dollar_in_an_option_stays_text():
    campaign = iter_expand.open("examples/sample")
    with pytest.raises(duckdb.Error, match=r"not '\$level'"):
        campaign.view("best_variants", method="$level").fetchall()


def test_an_error_is_ours():
    for mistake in [
        lambda: iter_expand.open("absent"),
        lambda: iter_expand.open(7),
        lambda: iter_expand.open("examples/sample").view("absent"),
    ]:
        with pytest.raises(iter_expand.Error) as caught:
            mistake()
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), iter_expand.Error)
    with pytest.raises(iter_expand.Error, match="ignore_errors=True"):
        iter_expand.open(write([make_run(asynchronous=(9, 0))])).convert("out.parquet")


def test_each_table_and_view_has_a_docstring():
    assert inspect.getdoc(iter_expand.Campaign.omega).startswith("How much a background resize slows")
    assert "\nt_iter: " in inspect.getdoc(iter_expand.Campaign.iterations)
    assert all(inspect.getdoc(member) for name, member in vars(iter_expand.Campaign).items() if name[0] != "_")


def test_close_removes_the_copy_of_a_dataframe():
    with iter_expand.open(proteo_frame([make_run()])) as campaign:
        [(copy,)] = campaign.view("runs", filename=True).select("filename").fetchall()
        assert Path(copy).exists()
    assert not Path(copy).exists()


def test_main_leaves_the_garbage_collector_and_the_signal_handlers_as_they_were(capsys):
    def state():
        return (
            gc.isenabled(),
            signal.getsignal(signal.SIGINT),
            signal.getsignal(signal.SIGTERM),
            signal.set_wakeup_fd(-1),
        )

    before = state()
    assert main(["expand", "examples/sample"]) == 0
    assert main(["check", "absent"]) == 2
    assert state() == before
    assert capsys.readouterr().err == "iter-expand: absent: No such file or directory\n"


def test_a_bug_of_ours_shows_its_traceback(monkeypatch):
    monkeypatch.setattr("iter_expand._export.runs.stored_runs", lambda *_, **__: "SELEC oops")
    with pytest.raises(duckdb.ParserException):
        main(["convert", "examples/sample", "runs.parquet"])


def test_expand_that_dies_leaves_the_earlier_parts_or_no_first_part(monkeypatch):
    from iter_expand._export import parts

    write([make_run()] * 3)
    main(["expand", "runs.parquet", "part", "5"])
    before = [path.read_bytes() for path in sorted(Path().glob("part*"))]
    write([make_run((4, 4))] * 3)
    write_part = parts._write
    monkeypatch.setattr(parts, "_write", lambda *given: write_part(*given) if given[-1].index < 2 else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        main(["expand", "runs.parquet", "part", "5", "--force"])
    assert [path.read_bytes() for path in sorted(Path().glob("part*"))] == before

    monkeypatch.setattr(parts, "_write", write_part)
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: 1 / 0 if Path(new).name == "part1.pkl" else rename(old, new))
    with pytest.raises(ZeroDivisionError):
        main(["expand", "runs.parquet", "part", "5", "--force"])
    assert [path.name for path in Path().glob("part*")] == ["part2.pkl"]
