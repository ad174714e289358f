"""A module for each command. Its docstring is its help, `add_arguments` declares its flags, and `run` does it."""

from iter_expand._commands import (
    check,
    compare,
    contest,
    convert,
    expand,
    figure,
    merge,
    publish,
    report,
    repository,
    shell,
    status,
    summarize,
    table,
)

# In the order of `--help`.
COMMANDS = [
    shell,
    status,
    check,
    convert,
    expand,
    publish,
    report,
    figure,
    table,
    compare,
    contest,
    summarize,
    merge,
    repository,
]
