"""Output files that appear whole or not at all, and remarks beside them."""

import atexit
import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from iter_expand._core.errors import UsageError
from iter_expand._core.system import is_in_use

LOGGER = logging.getLogger("iter_expand")


def say(remark: str) -> None:
    """Tells the user what a result does not show. The command prints it on stderr, and so does Python by default."""
    LOGGER.warning("%s", remark)


def sentence(remark: str) -> str:
    return f"{remark[0].upper()}{remark[1:].rstrip('.')}."


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """A hidden folder on the target's file system, removed afterwards with all that is in it."""
    if not target.parent.is_dir():
        raise UsageError(f"{target}: the folder {target.parent} does not exist")
    # The name is known before the folder is made, so that no signal can come between making it and owning it.
    folder = target.parent.absolute() / f".iter-expand-{uuid.uuid4().hex}"
    try:
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            # Windows keeps a file that an interrupted query still has open, until its connection is closed.
            atexit.register(shutil.rmtree, folder, ignore_errors=True)


def refuse_to_replace(target: Path, force: bool) -> None:
    if target.is_dir():
        raise UsageError(f"{target} is a folder")
    if os.path.lexists(target) and not force:
        raise UsageError(f"{target} exists; use force=True to replace it")


@contextmanager
def whole_file(target: Path, force: bool) -> Iterator[Path]:
    """A path to write to, which ends as `target` does. It is renamed to `target` if no error occurs."""

    refuse_to_replace(target, force)
    with scratch_beside(target) as folder:
        partial = folder / ("partial" + "".join(target.suffixes[-2:]))
        yield partial
        refuse_to_replace(target, force)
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
