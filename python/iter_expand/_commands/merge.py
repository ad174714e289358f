"""Print the figures of each site, and then those of all sites together, as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from iter_expand._commands import flags
from iter_expand._core.errors import users_errors
from iter_expand._core.output import whole_file
from iter_expand._core.sql import text
from iter_expand._export.merging import FIGURES, merge
from iter_expand._study.printed import Printed, as_csv


def add_arguments(command: ArgumentParser) -> None:
    flags.force(command)
    command.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="written by `summarize`, or by `merge` as Parquet"
    )
    command.add_argument("-o", "--output", type=Path, help="write to this .parquet or .csv file instead")


def run(arguments: Namespace) -> None:
    with users_errors(), merge(arguments.files) as merged:
        figures = Printed(merged.sql(FIGURES).columns, merged.execute(FIGURES).fetchall())
        if arguments.output is None:
            sys.stdout.write(as_csv(figures))
            return
        with whole_file(arguments.output, arguments.force) as partial:
            if partial.suffix.lower() == ".csv":
                partial.write_bytes(as_csv(figures).encode())
            else:
                merged.execute(f"COPY merged TO {text(partial)} (FORMAT parquet)")
