"""Where stored runs come from. `convert` keeps a step with them, and the steps of its own sources before that."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from iter_expand._core.source import RunFile

# In the metadata of a Parquet file, and in the `attrs` of a pickled table. The extension reads it by this name too.
HISTORY_KEY = "iter_expand_history"


@dataclass
class Step:
    # As the user named them.
    sources: str
    options: dict[str, object]
    version: str
    # All runs of those sources, bad ones too.
    runs: int
    # What was left out or warned of, a sentence each.
    losses: list[str]

    def __str__(self) -> str:
        options = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        with_options = f" with {options}" if options else ""
        return f"stored from {self.sources} ({self.runs} runs){with_options}, by iter-expand {self.version}"


def history_of(files: Iterable[RunFile]) -> list[Step]:
    """`check_runs` warns of a history that cannot be read, so here it is passed over."""
    steps = []
    for text in dict.fromkeys(file.history for file in files if file.history):
        try:
            steps += [Step(*(step[key] for key in Step.__annotations__)) for step in json.loads(text)]
        except (ValueError, TypeError, KeyError):
            continue
    return steps


def as_json(steps: list[Step]) -> str:
    return json.dumps([asdict(step) for step in steps])
