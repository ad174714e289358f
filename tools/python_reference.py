"""The reference of the Python package, from its signatures and docstrings."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import iter_expand
import iter_expand.dask

INTRODUCTION = """# Python reference

`make docs` writes this page from the docstrings, which `help()` shows too.
[Python and the command line](command-line.md) is the place to start.
"""


def public() -> Iterator[tuple[str, Any]]:
    for module in (iter_expand, iter_expand.dask):
        for name, member in vars(module).items():
            is_own = module is iter_expand or getattr(member, "__module__", None) == module.__name__
            if is_own and not name.startswith("_") and (inspect.isfunction(member) or inspect.isclass(member)):
                yield f"{module.__name__}.{name}", member
    for name, method in vars(iter_expand.Campaign).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            yield f"Campaign.{name}", method


def call(name: str, function: Any) -> str:
    """Without its types, whose text differs between versions of Python."""
    parameters = [own for own in inspect.signature(function).parameters.values() if own.name != "self"]
    return name + str(inspect.Signature([own.replace(annotation=own.empty) for own in parameters]))


def page() -> str:
    parts = [INTRODUCTION]
    for name, member in public():
        summary, _, arguments = (inspect.getdoc(member) or "").partition("\n\nArgs:\n")
        parts.append(f"## {name}\n")
        if inspect.isfunction(member):
            parts.append(f"`{call(name, member)}`\n")
        parts.append(f"{summary}\n")
        if arguments:
            entries = [" ".join(entry.split()).split(": ", 1) for entry in re.split(r"\n(?= {4}\S)", arguments)]
            rows = "".join(f"| `{argument}` | {meaning} |\n" for argument, meaning in entries)
            parts.append(f"| Argument | Meaning |\n|---|---|\n{rows}")
    return "\n".join(parts)
