"""Job logs and lifecycles: published check figures, forms of the logs, and the parts adding up."""

import gzip
import random
from datetime import datetime
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from support import ROOT, one, rows

SACCT = (ROOT / "examples" / "jobs.sacct").read_text()
SWF = (ROOT / "examples" / "jobs.swf").read_text()


def test_real_swf_logs(db, shared):
    figures = (
        "SELECT count(*), count(state), sum(wait_s), sum(run_s), count(run_s), sum(proc_seconds), "
        "min(submit_time) FROM read_swf(?)"
    )
    folder = shared / "data" / "jobs"
    assert rows(db, figures, f"{folder}/hpc2n.swf") == [
        (3170, 3145, 55810420, 31853357, 3145, 503655194, datetime(2002, 7, 28, 7, 4, 5))
    ]
    assert rows(db, figures, f"{folder}/nasa_ipsc.swf") == [
        (1000, 0, None, 622120, 1000, 26473113, datetime(1993, 10, 1, 7, 0, 3))
    ]
    db.execute(f"CREATE VIEW jobs AS FROM read_swf('{folder}/hpc2n.swf')")
    assert one(db, "SELECT sum(proc_seconds) FROM iter.utilisation('jobs')") == pytest.approx(503655194)


@pytest.mark.parametrize("separator", ["|", ";", "\t"])
def test_sacct_with_another_separator(db, separator):
    lines = ["JobName|JobID|NNodes|NodeList", "a,b|1|2|n[1,3]", "|||", "|2|1|"]
    Path("log").write_bytes("\r\n".join(lines).replace("|", separator).encode())
    jobs = rows(db, "SELECT job_id, nodes, node_list FROM read_sacct('log')")
    assert jobs == [("1", 2, "n[1,3]"), ("2", 1, None)]


def test_real_sacct_output(db, shared):
    fox = f"{shared}/data/jobs/fox.sacct"
    states = {"COMPLETED": 49, "RUNNING": 32, "PENDING": 31, "CANCELLED": 5, "TIMEOUT": 3, "FAILED": 2}
    assert dict(rows(db, "SELECT slurm_state, count(*) FROM read_sacct(?) GROUP BY 1", fox)) == states
    assert rows(db, "SELECT count(start_time), sum(wait_s), sum(run_s) FROM read_sacct(?)", fox) == [
        (87, 3015365, 4646865)
    ]
    assert one(db, "SELECT count(*) FROM read_sacct(?, level := 'step')", fox) == 179
    first = (
        "SELECT procs, nodes, time_limit_s, req_mem_bytes, priority, end_time "
        "FROM read_sacct(?) WHERE job_id = '1879824'"
    )
    assert rows(db, first, fox) == [(32, 1, 20160 * 60, 128 << 30, "11429", None)]


def test_staged_slurm_jobs(db, shared):
    lab = f"{shared}/data/jobs/lab_duplicates.sacct"
    figures = (
        "SELECT job_id, [state, wait_s::INT::TEXT, run_s::INT::TEXT, paused_s::INT::TEXT, "
        "requeued_s::INT::TEXT, node_seconds::INT::TEXT] FROM read_sacct(?)"
    )
    found = {job: " ".join(map(str, cells)) for job, cells in rows(db, figures, lab)}
    assert len(found) == 16
    assert {job: found[job] for job in ["1", "2", "3", "4_3", "8+1", "10", "12", "13", "15_[1-5,8]"]} == {
        "1": "SUCCESS 0 17 0 0 39",
        "2": "SUCCESS 0 12 6 0 24",
        "3": "SUCCESS 0 16 0 8 32",
        "4_3": "FAILED 3 3 0 0 3",
        "8+1": "SUCCESS 18 2 0 0 4",
        "10": "CANCELED None 0 0 0 0",
        "12": "SUCCESS 1 8 0 7 8",
        "13": "INEXEC 1 8 0 0 32",
        "15_[1-5,8]": "QUEUED None 0 0 0 0",
    }
    assert rows(db, "SELECT nodes, run_s FROM read_sacct(?, level := 'segment') WHERE job_id = '1'", lab) == [
        (4, 6),
        (2, 4),
        (1, 7),
    ]
    assert one(db, "SELECT job_name FROM read_sacct(?) WHERE job_id = '10'", lab) == "never|ran"
    # The two outputs overlap in all but the earlier attempts.
    assert sorted(rows(db, figures, f"{shared}/data/jobs/lab_*.sacct"), key=str) == sorted(
        rows(db, figures, lab), key=str
    )


def lines(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


SACCT_FORMS = {
    "parsable": lines(lambda line: line + "|"),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
    "title and lower-case header": lambda text: "January\n" + text.splitlines()[0].lower() + text[text.index("\n") :],
    "name first": lines(lambda line: "|".join(line.split("|", 10)[::-1])),
    "appended to itself": lambda text: text * 2,
    "no Elapsed": lines(lambda line: "|".join(line.split("|")[:5] + line.split("|")[6:])),
    "no Suspended": lines(lambda line: "|".join(line.split("|")[:6] + line.split("|")[7:])),
    "Start reset by the resize": lambda text: text.replace(
        "09:12:00|2026-01-05T09:02:00|2026-01-05T09:32:00|00:30",
        "09:12:00|2026-01-05T09:12:00|2026-01-05T09:32:00|00:20",
    ),
    "Start = End if cancelled in the queue": lambda text: text.replace("|None|", "|2026-01-05T09:09:00|"),
    "epoch seconds": lambda text: text.replace("2026-01-05T09:00:00", "1767603600"),
}


@pytest.mark.parametrize("form", SACCT_FORMS)
def test_forms_of_sacct_output(db, form):
    Path("log").write_text(SACCT_FORMS[form](SACCT))
    for level in ["job", "segment"]:
        query = "FROM read_sacct(?, level := ?) ORDER BY ALL"
        assert rows(db, query, "log", level) == rows(db, query, "examples/jobs.sacct", level)


def sacct(db, text, columns, options=""):
    Path("log").write_text(text)
    return rows(db, f"SELECT {columns} FROM read_sacct('log'{options})")


def test_few_columns_give_what_they_can(db):
    assert sacct(db, "JobID|State\n5|WEIRD\n", "state, wait_s, run_s, end_time") == [("WEIRD", None, None, None)]
    assert sacct(
        db, "5|1-00:00:01|cpu=4,node=2\n", "run_s, procs, start_time", ", names := 'jobid%20,elapsed,alloctres'"
    ) == [(86401, 4, None)]
    assert sacct(db, "JobID|SubmitLine|TotalCPU\n5|sh -c 'a\nb|c'|22:53.824\n", "submitline, total_cpu_s") == [
        ("sh -c 'a\nb|c'", 1373.824)
    ]


def test_a_number_reused_long_after_is_another_job(db):
    record = "7|COMPLETED|{0}T00:00:00|{0}T00:00:00|{0}T00:01:00\n"
    assert sacct(
        db, "JobID|State|Submit|Start|End\n" + record.format("2025-01-01") + record.format("2025-06-01"), "run_s"
    ) == [(60,), (60,)]


def test_a_time_zone_puts_waits_right_across_a_clock_change(db):
    text = "JobID|Submit|Start\n1|2025-03-30T01:59:00|2025-03-30T03:01:00\n"
    assert sacct(db, text, "wait_s, submit_time", ", timezone := 'Europe/Madrid'") == [
        (120, datetime(2025, 3, 30, 0, 59))
    ]


def test_swf_gzip_globs_and_summary_lines(db):
    summary = "3 120 5 600 4 -1 -1 4 1200 -1 1 1 1 -1 1 -1 -1 -1 extra\n"
    jobs = "SELECT * EXCLUDE (status) FROM read_swf(?)"
    Path("a1.swf.gz").write_bytes(gzip.compress(SWF.encode()))
    Path("a2.swf").write_text(SWF.replace("3  120", summary + "3  120").replace("\n", "\r\n"))
    assert rows(db, jobs, "a*") == rows(db, jobs, "examples/jobs.swf") * 2
    Path("cut.swf.gz").write_bytes(gzip.compress(SWF.encode())[:-12])
    with pytest.raises(duckdb.Error, match=r"cut\.swf\.gz: cannot read"):
        rows(db, "FROM read_swf('cut.swf.gz')")


@pytest.mark.parametrize(
    ("reader", "text", "message", "kept"),
    [
        ("swf", SWF.replace(" 64 ", " 6.4 "), "line 4: field 5 is 6.4, not a whole number", 3),
        ("swf", SWF + "5 1 2\n", "line 8: 3 fields, where SWF has 18", 4),
        ("swf", SWF.replace(" 850", " 8,5"), "line 4: field 3 is '8,5'", 3),
        ("sacct", SACCT + "74|FAILED\n", "line 7: 2 fields for 11 columns", 3),
        ("sacct", SACCT.replace("2026-01-05T09:05:00", "05/01/2026 09:05"), "line 4: Submit is '05/01/2026 09:05'", 2),
        ("sacct", "JobID|JobName|Comment\n1|a|b|c\n2|a|b\n", "line 2: 4 fields for 3 columns, and more than one", 2),
    ],
)
def test_a_malformed_line_is_named_or_skipped(db, reader, text, message, kept):
    Path("log").write_text(text)
    with pytest.raises(duckdb.Error, match=f"log, {message}"):
        rows(db, f"FROM read_{reader}('log')")
    assert one(db, f"SELECT count(*) FROM read_{reader}('log', ignore_errors := true)") == kept


@pytest.mark.parametrize("is_valid", [True, False])
def test_the_parts_add_up_to_turnaround(db, is_valid):
    follows = {"QUEUED": ["INEXEC"], "PAUSED": ["RESUMED", "QUEUED"]}
    follows |= dict.fromkeys(["INEXEC", "RESUMED", "NEW_EXEC_PHASE"], ("PAUSED", "QUEUED", "NEW_EXEC_PHASE"))
    rng, events, running = random.Random(1), [], []
    for job in range(300):
        states = ["QUEUED", "INEXEC"]
        for _ in range(rng.randrange(12)):
            states.append(rng.choice(follows[states[-1]] if is_valid else [*follows, "SUCCESS", "CREATED"]))
        times = sorted(rng.uniform(0, 1000) for _ in range(len(states) + 1))
        events += [(job, time, state) for time, state in zip(times, [*states, "failed"], strict=True)]
        running.append(
            sum(times[i + 1] - times[i] for i, state in enumerate(states) if state not in ("QUEUED", "PAUSED"))
        )
    rng.shuffle(events)
    db.register("events", pd.DataFrame(events, columns=["job_id", "time", "state"]))
    jobs = db.execute("FROM iter.job_lifecycle('events')").df()
    assert jobs[["wait_s", "run_s", "paused_s", "requeued_s"]].sum(axis=1).tolist() == pytest.approx(
        jobs["turnaround_s"].tolist()
    )
    assert (jobs["invalid_transitions"].map(len).sum() == 0) == is_valid
    if is_valid:
        assert jobs["run_s"].tolist() == pytest.approx(running)
        stretches = rows(db, "SELECT sum(duration_s) FROM iter.job_stretches('events') GROUP BY job_id ORDER BY job_id")
        assert [total for (total,) in stretches] == pytest.approx(jobs["turnaround_s"].tolist())


def test_the_repeated_hour_is_read_so_that_a_job_lasts_as_long_as_it_ran(db):
    text = "JobID|State|Submit|Start|End|Elapsed\n"
    text += "1|COMPLETED|2026-10-25T01:00:00|2026-10-25T02:40:00|2026-10-25T02:10:00|00:30:00\n"
    assert sacct(db, text, "wait_s, run_s, paused_s, turnaround_s", ", timezone := 'Europe/Madrid'") == [
        (6000, 1800, 0, 7800)
    ]
    assert sacct(db, text.replace("|Elapsed", "").replace("|00:30:00", ""), "run_s, turnaround_s") == [(None, None)]


def test_a_text_in_doubt_fails_only_the_queries_that_use_it(db):
    text = "JobID|State|JobName|SubmitLine\n1|COMPLETED|wrap|sort | uniq\n"
    with pytest.raises(duckdb.Error, match="more than one column can hold"):
        sacct(db, text, "job_name")
    assert sacct(db, text, "state, job_name", ", ignore_errors := true") == [("SUCCESS", None)]


def test_a_line_cut_within_a_name_does_not_swallow_the_next(db):
    with pytest.raises(duckdb.Error, match="line 2: 2 fields for 3 columns"):
        sacct(db, "JobID|JobName|State\n1|cut\n2|whole|COMPLETED\n", "job_id")


def test_a_job_that_was_swapped_out_is_not_busy_meanwhile(db):
    rest = " -1" * 7
    Path("a.swf").write_text(f"1 0 0 10 4 -1 -1 -1 -1 -1 2{rest}\n1 -1 10 10 4 -1 -1 -1 -1 -1 3{rest}\n")
    db.execute("CREATE VIEW jobs AS FROM read_swf('a.swf')")
    assert rows(db, "SELECT busy_procs FROM iter.utilisation('jobs', bucket_s := 10) LIMIT 3") == [(4,), (0,), (4,)]
