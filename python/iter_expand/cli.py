"""The command `iter-expand`: its errors in one line, and its exit status."""

import argparse
import os
import sys
from collections.abc import Sequence

from iter_expand._arguments import parser
from iter_expand._output import say
from iter_expand._signals import unwind_on_signals

__all__ = ["main", "parser"]

EXTRAS = {
    "pandas": "pandas",
    "pyarrow": "pandas",
    "numpy": "pandas",
    "matplotlib": "plots",
    "dask": "dask",
    "distributed": "dask",
}


def main(words: Sequence[str] | None = None) -> int:
    words, rest = list(sys.argv[1:] if words is None else words), []
    if words[:1] == ["shell"] and "--" in words:
        words, rest = words[: words.index("--")], words[words.index("--") + 1 :]
    arguments = parser().parse_args(words, argparse.Namespace(rest=rest))
    signalled = unwind_on_signals()
    try:
        return int(arguments.run(arguments) or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except ModuleNotFoundError as error:
        extra = EXTRAS.get(str(error.name).partition(".")[0], "all")
        message = f"this needs {error.name}: pip install 'iter-expand[{extra}]'"
    except Exception as error:
        # DuckDB turns the interrupt into an error of its own.
        if signalled.is_set():
            return 130
        message = str(error) or type(error).__name__
    say(message)
    return 2
