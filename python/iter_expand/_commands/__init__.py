"""A module for each command. Its docstring is its help, `add_arguments` declares its flags, and `run` does it."""

from iter_expand._commands import (
    check,
    compare,
    convert,
    expand,
    figure,
    merge,
    publish,
    report,
    repository,
    shell,
    summarize,
    table,
)

# In the order of `--help`.
COMMANDS = [shell, check, convert, expand, publish, report, figure, table, compare, summarize, merge, repository]
