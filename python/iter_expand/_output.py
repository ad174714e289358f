"""Output files that appear whole or not at all."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UsageError(Exception):
    """A mistake that the user can mend, said in one line."""


def say(remark: str) -> None:
    print("iter-expand:", *remark.split(), file=sys.stderr)


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """A hidden folder on the target's file system, removed afterwards with all that is in it."""
    if not target.parent.is_dir():
        raise UsageError(f"{target}: the folder {target.parent} does not exist")
    with tempfile.TemporaryDirectory(prefix=".iter-expand-", dir=target.parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder).absolute()


@contextmanager
def whole_file(target: Path, force: bool) -> Iterator[Path]:
    """A path to write to, which is renamed to `target` if no error occurs."""

    def refuse_to_replace() -> None:
        if target.is_dir():
            raise UsageError(f"{target} is a folder")
        if os.path.lexists(target) and not force:
            raise UsageError(f"{target} exists; use --force to replace it")

    refuse_to_replace()
    with scratch_beside(target) as folder:
        partial = folder / f"partial{target.suffix}"
        yield partial
        refuse_to_replace()
        partial.replace(target)
