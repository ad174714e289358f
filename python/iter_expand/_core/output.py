"""Output files that appear whole or not at all, and remarks beside them."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from iter_expand._core.errors import UsageError
from iter_expand._core.system import is_in_use

LOGGER = logging.getLogger("iter_expand")


def say(remark: str) -> None:
    """Tells the user what a result does not show. The command prints it on stderr, and so does Python by default."""
    LOGGER.warning("%s", remark)


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """A hidden folder on the target's file system, removed afterwards with all that is in it."""
    if not target.parent.is_dir():
        raise UsageError(f"{target}: the folder {target.parent} does not exist")
    with tempfile.TemporaryDirectory(prefix=".iter-expand-", dir=target.parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder).absolute()


@contextmanager
def whole_file(target: Path, force: bool) -> Iterator[Path]:
    """A path to write to, which ends as `target` does. It is renamed to `target` if no error occurs."""

    def refuse_to_replace() -> None:
        if target.is_dir():
            raise UsageError(f"{target} is a folder")
        if os.path.lexists(target) and not force:
            raise UsageError(f"{target} exists; use force=True to replace it")

    refuse_to_replace()
    with scratch_beside(target) as folder:
        partial = folder / ("partial" + "".join(target.suffixes[-2:]))
        yield partial
        refuse_to_replace()
        with replacing(target):
            partial.replace(target)


@contextmanager
def replacing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_in_use(error):
            raise UsageError(f"{target} is open in another program, or read-only; close it and try again") from error
        raise
