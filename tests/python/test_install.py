"""Both ways to install give a command that works outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

pytestmark = [
    pytest.mark.once,
    pytest.mark.skipif(not os.environ.get("ITER_EXPAND_TEST_INSTALL"), reason="ITER_EXPAND_TEST_INSTALL is not set"),
]


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_install(route):
    def run(*command):
        done = subprocess.run(command, env=environment, capture_output=True, text=True, input="")
        assert done.returncode == 0, done.stderr
        return done.stdout

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if route == "wheel":
        package = f"{max((ROOT / 'dist').glob('*.whl'), key=os.path.getmtime)}[all]"
        folders = environment["PATH"].split(os.pathsep)
        environment["PATH"] = os.pathsep.join(folder for folder in folders if not shutil.which("cargo", path=folder))
    else:
        package = f"git+file://{ROOT}"
        # The dependencies have been compiled once already.
        environment.setdefault("CARGO_TARGET_DIR", str(ROOT / "target"))
    run(sys.executable, "-m", "venv", "fresh")
    run("fresh/bin/pip", "install", "--quiet", package)
    count = "SELECT count(*) FROM parent_groups"
    assert run("fresh/bin/iter-expand", "shell", "examples/sample", "--", "-csv", "-noheader", "-c", count) == "128\n"
    run("fresh/bin/iter-expand", "publish", "examples/sample", "campaign.duckdb")
    assert Path(
        run("fresh/bin/python", "-c", "import iter_expand; print(iter_expand.sqlite_extension_path())").strip()
    ).is_relative_to(Path.cwd())
    pickle = subprocess.run(
        ["fresh/bin/iter-expand", "expand", "examples/sample"], env=environment, capture_output=True, text=True
    )
    assert Path("dataL0.pkl").exists() if route == "wheel" else "pip install 'iter-expand[pandas]'" in pickle.stderr
