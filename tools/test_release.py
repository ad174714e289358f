"""Runs the demo in a fresh DuckDB shell with a built extension, for the CI of DuckDB's community extensions.

That CI starts it with Python 3.6, for which no DuckDB is published, so the shell is installed by the newest Python
that the machine has.
"""

import glob
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST_MINOR = 10


def recent_python() -> str:
    """A manylinux image keeps its other interpreters in /opt/python, and not on the PATH."""
    if sys.version_info.minor >= OLDEST_MINOR:
        return sys.executable
    for minor in range(20, OLDEST_MINOR - 1, -1):
        found = [shutil.which(f"python3.{minor}"), *glob.glob(f"/opt/python/cp3{minor}-cp3{minor}/bin/python")]
        for python in filter(None, found):
            return python
    raise SystemExit(f"the test needs Python 3.{OLDEST_MINOR} or later on the PATH, to install DuckDB's shell")


if __name__ == "__main__":
    requirements = (ROOT / "requirements-dev.txt").read_text().splitlines()
    shell = [line for line in requirements if line.startswith("duckdb-cli")]
    with tempfile.TemporaryDirectory() as folder, (ROOT / "examples" / "demo.sql").open() as demo:
        programs = Path(folder, "Scripts" if os.name == "nt" else "bin")
        subprocess.check_call([recent_python(), "-m", "venv", folder])
        subprocess.check_call([str(programs / "python"), "-m", "pip", "install", "--quiet", *shell])
        load = "LOAD '{}'".format(sys.argv[1].replace("'", "''"))
        subprocess.check_call([str(programs / "duckdb"), "-unsigned", "-bail", "-cmd", load], stdin=demo, cwd=str(ROOT))
