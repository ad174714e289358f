"""Every example in the README and the docs runs, and the reference says what the extension does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import reference
from support import ENVIRONMENT, ROOT, duckdb_shell, one, rows, views

PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {reference.PAGE})]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)

# Stand-ins for a Slurm cluster: a job runs on this machine, and the accounts are those of the example.
PROGRAMS = {
    "iter-expand": f'exec {sys.executable} -m iter_expand "$@"',
    "sbatch": 'cp "$1" "job$$"; bash "job$$" >/dev/null 2>&1 & echo "Submitted batch job $!"',
    "scancel": 'kill "$@" 2>/dev/null; true',
    "sacct": "cat examples/jobs.sacct",
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page):
    """A page's blocks run in order in one folder. A text block right after one is what it must print."""
    Path("bin").mkdir()
    for name, script in PROGRAMS.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    Path("build").symlink_to(ROOT / "build")
    environment = ENVIRONMENT | {
        "PATH": os.pathsep.join([str(Path("bin").absolute()), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "DASK_JOBQUEUE__SLURM__INTERFACE": "lo0" if sys.platform == "darwin" else "lo",
    }
    for language, code, printed in BLOCK.findall(page.read_text()):
        if language == "text" or ("sqlite3 " in code and not shutil.which("sqlite3")):
            continue
        if code.startswith("make "):
            # These build and install the project. CI runs them, and test_install.py what they leave.
            targets = re.findall(r"^make (\w+)", code, re.MULTILINE)
            done = subprocess.run(["make", "-n", "-C", ROOT, *targets], capture_output=True, text=True)
        elif language == "sql":
            done = duckdb_shell(code, "-bail", "-csv", "examples.duckdb")
        else:
            program = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
            done = subprocess.run(
                [*program, code], env=environment, capture_output=True, text=True, input="", timeout=120
            )
        assert done.returncode == 0, code + done.stderr
        assert not printed or done.stdout.split() == printed.split(), code + done.stdout


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_reference_is_current_and_its_examples_run():
    for path, page in reference.pages().items():
        assert page == path.read_text(), "run `make docs`"
        assert "From the source file" not in page and "| None |" not in page, "something has no meaning"


def test_the_list_of_functions_is_what_is_registered(db):
    catalog = "SELECT DISTINCT if(database_name = 'iter', 'iter.', '') || function_name, function_type"
    names = f"{catalog} FROM duckdb_functions()"
    added = set(rows(db, names)) - set(rows(duckdb.connect(), names))
    listed = {name for (name,) in rows(db, "SELECT name FROM iter.functions() WHERE help <> '' AND example <> ''")}
    serving = {
        name for name, kind in added if name.startswith("iter_") and name not in listed and kind != "table_macro"
    }
    bare = {name[5:] for name in views(db)} if one(db, "SELECT iter_expand_api()") == "v2" else set()
    assert {name for name, _ in added} - serving == listed | bare


def test_stated_limits_are_those_of_the_code():
    stated = (ROOT / "docs" / "limits.md").read_text()
    code = (ROOT / "src" / "api" / "limits.rs").read_text()
    limits = re.findall(r"pub const (\w+): usize = (ROOM \* )?\(?([\d_]+)( << 20)?\)?;", code)
    assert len(limits) == code.count("pub const")
    for name, scaled, number, shift in limits:
        assert f"| {int(number) * (4 if scaled else 1):,}{' MiB' * bool(shift)} | `{name}` |" in stated
