import os
import shutil
from pathlib import Path

import pytest

import iter_expand
from support import IS_WINDOWS, ROOT, one

# These start Unix programs, or a cluster.
collect_ignore = ["project/test_docs.py", "python/test_cluster.py", "python/test_install.py"] if IS_WINDOWS else []

# `make browser` names that folder.
collect_ignore_glob = [] if os.environ.get("ITER_EXPAND_BROWSER") else ["browser/*"]


@pytest.fixture
def db():
    with iter_expand.connect() as connection:
        yield connection.execute("SET autoinstall_known_extensions = false")


@pytest.fixture
def pinned(db):
    """A connection that has the pinned file."""
    if one(db, "SELECT iter_expand_api()") != "v2":
        pytest.skip("the portable file works alone here")
    return db


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, but for a link to the examples."""
    if IS_WINDOWS:
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    else:
        (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shared():
    """Real files and Proteo's own script, which may not be committed."""
    if not os.environ.get("ITER_EXPAND_SHARED"):
        pytest.skip("ITER_EXPAND_SHARED is not set")
    return Path(os.environ["ITER_EXPAND_SHARED"])
