"""The public surface, read from the built extension and the package. As a program it prints that as JSON."""

import argparse
import inspect
from json import dumps
from typing import Any, NamedTuple

import duckdb

import iter_expand
import iter_expand.dask
from iter_expand.cli import parser

# Options that change the columns, beside the examples that `iter.functions()` gives.
OTHER_SHAPES = {
    "iter_expand": {"layout := 'proteo'": "FROM iter_expand('examples/sample', layout := 'proteo')"},
    "read_sacct": {
        f"level := '{level}'": f"FROM read_sacct('examples/jobs.sacct', level := '{level}')"
        for level in ["segment", "step"]
    },
}
# Their columns are those of the user's table.
DATA_SHAPED = ("nested_expand", "read_arff", "iter.encode_apply", "iter.encode_decode", "iter.from_vectors")


class Function(NamedTuple):
    name: str
    kind: str
    parameters: str
    help: str
    example: str


def functions(db: duckdb.DuckDBPyConnection) -> list[Function]:
    return [Function(*row) for row in db.execute("FROM iter.functions()").fetchall()]


def columns(example: str) -> list[tuple[str, str]]:
    """The names and types that an example gives when it runs."""
    with iter_expand.connect() as db:
        result = db.execute(example)
        # Which of a struct's field names are quoted depends on the keywords of the DuckDB version.
        described = [(column[0], str(column[1]).replace('"', "")) for column in result.description]
        result.fetchall()
        return described


def commands() -> dict[str, list[str]]:
    [choice] = [action for action in parser()._actions if isinstance(action, argparse._SubParsersAction)]
    return {
        name: [" ".join(action.option_strings) or action.dest for action in command._actions]
        for name, command in choice.choices.items()
    }


def surface() -> dict[str, Any]:
    """Every entry is a list that later releases may add to, but must keep in order."""
    entries: dict[str, list[str]] = {}
    for function in functions(iter_expand.connect()):
        entries[f"{function.name} takes"] = function.parameters.strip("()").split(", ")
        for shape, example in {"": function.example, **OTHER_SHAPES.get(function.name, {})}.items():
            described = columns(example)
            if function.kind in ("macro", "scalar function"):
                entries[f"{function.name} gives"] = [kind for _, kind in described]
            elif function.name not in DATA_SHAPED:
                entries[f"{function.name} gives {shape}".strip()] = [" ".join(column) for column in described]
    entries |= {f"iter-expand {name}": arguments for name, arguments in commands().items()}
    for module in (iter_expand, iter_expand.dask):
        for name in (name for name in module.__all__ if inspect.isfunction(getattr(module, name))):
            parameters = inspect.signature(getattr(module, name)).parameters.values()
            entries[f"{module.__name__}.{name}"] = [str(one.replace(annotation=one.empty)) for one in parameters]
    entries["iter_expand.Campaign"] = [name for name in vars(iter_expand.Campaign) if not name.startswith("_")]
    return entries


if __name__ == "__main__":
    print("{\n" + ",\n".join(f"{dumps(name)}: {dumps(entry)}" for name, entry in surface().items()) + "\n}")
