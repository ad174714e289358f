"""What each command does with its arguments. Modules that need an extra are imported only when they are used."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from iter_expand import (
    _compare,
    _convert,
    _expand,
    _merge,
    _overlap,
    _publish,
    _repository,
    _shell,
    _summaries,
    _tables,
)
from iter_expand._losses import Losses, counted
from iter_expand._output import UsageError, say, whole_file
from iter_expand._printed import WRITERS, Printed, as_csv
from iter_expand._source import Source
from iter_expand._sql import literal, quiet_connection, text
from iter_expand._study import Analyses, Study
from iter_expand._workers import working

FLAGS = {
    "repair := true": "--repair",
    "dialect := 'C' or 'D'": "--dialect C or D",
    "ignore_errors := true": "--ignore-errors",
    "bench_expand": "`iter-expand compare`",
}


class Opened(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    source: Source
    losses: Losses


def _source(arguments: Namespace, paths: str | Sequence[str]) -> Source:
    options = {
        key: value
        for key, value in vars(arguments).items()
        if key in ("ignore_errors", "repair", "dialect", "include_negative")
    }
    return Source(Source.absolute(paths), **options)


def _in_shell_terms(message: str) -> str:
    """The extension's words, with paths as the user wrote them and with flags for options."""
    for option, flag in FLAGS.items():
        message = message.replace(option, flag)
    return message.replace(os.path.join(os.getcwd(), ""), "") if os.getcwd() != "/" else message


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        message = str(error).partition("\n\nLINE ")[0]
        fact, has_advice, _ = (message.partition(" Error: ")[2] or message).partition("check_runs(")
        raise UsageError(_in_shell_terms(fact) + "`iter-expand check`." * bool(has_advice)) from error


@contextmanager
def _opened(arguments: Namespace, outputs: Sequence[Path] = ()) -> Iterator[Opened]:
    """The source, apart from the outputs. What was left out of it is said once the work is done."""
    with _plain_errors(), quiet_connection() as connection:
        source = _overlap.apart(_source(arguments, arguments.source), outputs, connection)
        losses = Losses.of(source, connection)
        yield Opened(connection, source, losses)
    for sentence in losses.sentences():
        say(sentence)


@contextmanager
def _writing(arguments: Namespace) -> Iterator[tuple[Opened, Path]]:
    with _opened(arguments, [arguments.output]) as opened, whole_file(arguments.output, arguments.force) as partial:
        yield opened, partial


def shell(arguments: Namespace) -> int:
    if arguments.source is None:
        return _shell.shell(None, arguments.rest)
    with _opened(arguments) as opened:
        opened.connection.execute(f"DESCRIBE FROM {opened.source.call('iter_expand')}")
    return _shell.shell(opened.source, arguments.rest)


def check(arguments: Namespace) -> int:
    source, counts = _source(arguments, arguments.source), {"error": 0, "warning": 0}
    with _plain_errors(), quiet_connection() as connection, working("checking"):
        checked = source.call("check_runs", repetitions=arguments.repetitions, max_t_iter=arguments.max_t_iter)
        findings = connection.execute(f"FROM {checked}").fetchall()
        again = _to_resubmit(connection, source, arguments.repetitions) if arguments.repetitions else []
    for severity, check_name, place, run, group, detail in findings:
        counts[severity] += 1
        place += "".join(f", {what} {index}" for what, index in (("run", run), ("group", group)) if index is not None)
        print(_in_shell_terms(f"{severity}: {place}: {detail} [{check_name}]"))
    for config_id, sound, missing, campaign in again:
        job = f"R{config_id} of {campaign}" if campaign else f"R{config_id}"
        print(f"resubmit: {job} has {counted(sound, 'sound run')} and needs {missing} more")
    print(", ".join(counted(count, severity) for severity, count in counts.items()))
    return 1 if counts["error"] else 0


def _to_resubmit(
    connection: duckdb.DuckDBPyConnection, source: Source, repetitions: int
) -> list[tuple[int, int, int, str | None]]:
    try:
        return connection.execute(
            f"FROM iter.resubmit({literal(source.paths)}, {repetitions}, repair := {source.repair})"
        ).fetchall()
    except duckdb.Error as error:
        # The findings have said all there is to say of these.
        if "have no config_id" in str(error) or "No file of the source" in str(error):
            return []
        raise


def convert(arguments: Namespace) -> None:
    output, suffix = arguments.output, arguments.output.suffix.lower()
    if suffix in (".json", ".jsonl", ".csv", ".arrow", ".feather", ".gz", ".zst", ".zip", ".tar", ".out"):
        raise UsageError(f"{output}: convert writes Parquet or a pickle, so name the output *.parquet or *.pkl")
    named = _source(arguments, arguments.source)
    is_itself = (
        len(named.paths) == 1 and output.exists() and os.path.exists(named.paths[0]) and output.samefile(named.paths[0])
    )
    loses_nothing = is_itself and not (named.ignore_errors or named.repair)
    with (
        _opened(arguments, [] if loses_nothing else [output]) as opened,
        whole_file(output, arguments.force) as partial,
        working("converting"),
    ):
        if suffix in _convert.PICKLES:
            _convert.to_pickle(opened.connection, opened.source, partial)
        else:
            _convert.to_parquet(opened.connection, opened.source, partial, _overlap.origin(named, output))


def expand(arguments: Namespace) -> None:
    if arguments.max_rows < 1:
        raise UsageError(f"MAX_ROWS must be at least 1, not {arguments.max_rows}")
    if arguments.format == "pkl" and arguments.layout != "proteo":
        raise UsageError("--layout default needs --format parquet or csv")
    # The collector would walk millions of new tuples and lists again and again, and none of them is part of a cycle.
    gc.disable()
    prefix, form = (
        arguments.name or _expand.TABLES[arguments.table][1],
        _expand.Form(arguments.table, arguments.format, arguments.layout),
    )
    earlier = _expand.existing_parts(prefix, form.suffix)
    with _opened(arguments, earlier) as opened:
        written = _expand.expand(opened.source, prefix, arguments.max_rows, form, arguments.scheduler)
    names = [f"{prefix}{index}.{form.suffix}" for index in sorted({0, len(written) - 1})]
    print(f"Wrote {' to '.join(names)}" if written else f"The source has no {form.table}, so nothing was written")
    stale = sorted(set(map(Path.absolute, earlier)) - set(written), key=lambda path: (len(path.name), path.name))
    for path in stale if arguments.force else ():
        path.unlink()
    if stale:
        listed = ", ".join(path.name for path in stale)
        warning = f"warning: left from earlier, and not part of this output: {listed}. --force removes them"
        say(f"removed {listed}, left from earlier" if arguments.force else warning)


def publish(arguments: Namespace) -> None:
    if arguments.live and arguments.output.suffix.lower() in _publish.SQLITE_SUFFIXES:
        raise UsageError("--live writes a DuckDB file; in SQLite, iter_create_views gives live views")
    # DuckDB or SQLite would replay the old file's log onto the new one.
    for log in (Path(f"{arguments.output}{ending}") for ending in (".wal", "-wal", "-journal")):
        if log.exists():
            raise UsageError(f"{log} exists, so {arguments.output} is in use or was not closed; close or remove both")
    with _writing(arguments) as (opened, partial):
        _publish.publish(opened.source, partial, arguments.source, opened.losses, arguments.live)


def report(arguments: Namespace) -> None:
    from iter_expand import _pages, _report

    write = _pages.write_pdf if arguments.output.suffix.lower() == ".pdf" else _pages.write_html
    with _writing(arguments) as (opened, partial):
        analyses = Analyses(opened.connection, opened.source)
        write(
            _report.elements(analyses, arguments.source, opened.losses, arguments.metric, arguments.baseline),
            arguments.source,
            partial,
        )


@contextmanager
def _studying(arguments: Namespace) -> Iterator[tuple[Study, Path]]:
    """What the output does not show of the source is said afterwards."""
    with _writing(arguments) as (opened, partial):
        analyses = Analyses(opened.connection, opened.source)
        study = Study.of(analyses, arguments.panel or 1, arguments.metric, arguments.baseline)
        yield study, partial
        [(negative,)] = study.rows("SELECT count(*) FROM {run_variants} WHERE is_excluded")
        remarks = study.coding_advice() + [f"left out {counted(negative, 'run')} with a negative timer"] * (
            negative > 0
        )
        if not arguments.panel and len(panels := analyses.panels()) > 1:
            remarks.append(
                f"the runs form {len(panels)} panels that cannot be compared. "
                f"This is the largest ({study.panel}); choose another with --panel"
            )
    for remark in remarks:
        say(remark)


def figure(arguments: Namespace) -> None:
    from iter_expand._figures import draw, style

    form = style.file_format(arguments.output)
    with _studying(arguments) as (study, partial):
        style.save(draw(study, arguments.kind), partial, form)


def table(arguments: Namespace) -> None:
    if (write := WRITERS.get(arguments.output.suffix.lower())) is None:
        raise UsageError(f"{arguments.output}: a table is written as .tex, .md or .csv")
    with _studying(arguments) as (study, partial):
        partial.write_text(write(_tables.table(study, arguments.view)), encoding="utf-8")


def compare(arguments: Namespace) -> int:
    old, new = (_source(arguments, side) for side in (arguments.old, arguments.new))
    with _plain_errors(), quiet_connection() as connection:
        for side in (old, new) if arguments.figure and arguments.figure.exists() else ():
            if any(os.path.exists(path) and arguments.figure.samefile(path) for path in side.paths):
                raise UsageError(f"{arguments.figure} is part of the source, so it cannot be the output")
        comparison = _compare.compare(connection, old, new, arguments.margin, arguments.metric)
        for side, label in ((old, "old"), (new, "new")):
            is_lossy = (side.ignore_errors or side.repair) and not _compare.is_harness(connection, side)
            for sentence in Losses.of(side, connection).sentences() if is_lossy else ():
                say(f"{label}: {sentence}")
    measured = [
        (" ".join(filter(None, change.names)), change.ratio, change.low, change.high, change.verdict)
        for change in comparison.changes
        if change.ratio
    ]
    if measured and arguments.figure:
        from iter_expand._figures import changes, style

        form = style.file_format(arguments.figure)
        with whole_file(arguments.figure, arguments.force) as partial:
            style.save(changes.changes(measured, arguments.margin), partial, form)
    if comparison.changes:
        print(_compare.markdown(comparison))
    if not measured:
        raise UsageError("nothing was measured on both sides, so there is no ratio")
    return int(any(change.verdict == "slower" for change in comparison.changes))


def summarize(arguments: Namespace) -> None:
    with _writing(arguments) as (opened, partial):
        _summaries.summarize(opened.source, arguments.site, partial, arguments.scheduler)
        left_out = (
            f"SELECT count(*) FROM {opened.source.call('group_expand')} WHERE group_idx = 0 AND has_negative_timer"
        )
        [(negative,)] = [(0,)] if arguments.include_negative else opened.connection.execute(left_out).fetchall()
    if negative:
        say(f"left out {counted(negative, 'run')} with a negative timer; --include-negative keeps them")


def merge(arguments: Namespace) -> None:
    merged = _merge.merge(arguments.files)
    figures = Printed(merged.sql(_merge.FIGURES).columns, merged.execute(_merge.FIGURES).fetchall())
    if arguments.output is None:
        sys.stdout.write(as_csv(figures))
        return
    with whole_file(arguments.output, arguments.force) as partial:
        if partial.suffix.lower() == ".csv":
            partial.write_bytes(as_csv(figures).encode())
        else:
            merged.execute(f"COPY merged TO {text(partial)} (FORMAT parquet)")


def repository(arguments: Namespace) -> None:
    if not _repository.NAME.fullmatch(arguments.name):
        raise UsageError(f"--name may hold letters, digits, _ and -, with single dots between them: {arguments.name!r}")
    public_key = _repository.write(arguments.folder, arguments.key)
    print(_repository.statements(arguments.name, arguments.url or str(arguments.folder.absolute()), public_key))
