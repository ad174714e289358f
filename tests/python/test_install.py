"""Both ways to install give a command that works outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support import PINNED_RELEASE, ROOT, one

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
        # A copy saves compiling the dependencies. In the original, the last commit's library would replace that of the
        # working tree, and the other tests would run on it.
        compiled = Path(environment.get("CARGO_TARGET_DIR", ROOT / "target"))
        shutil.copytree(compiled / "release", "target/release")
        environment["CARGO_TARGET_DIR"] = os.path.abspath("target")
    run(sys.executable, "-m", "venv", "fresh")
    run("fresh/bin/pip", "install", "--quiet", package)
    shutil.rmtree("target", ignore_errors=True)
    count = "SELECT count(*) FROM parent_groups"
    assert run("fresh/bin/iter-expand", "shell", "examples/sample", "--", "-csv", "-noheader", "-c", count) == "128\n"
    api = "import iter_expand; print(*iter_expand.connect().execute('SELECT iter_expand_api(), version()').fetchone())"
    active, version = run("fresh/bin/python", "-c", api).split()
    assert active == ("v2" if version == PINNED_RELEASE else "v1")
    run("fresh/bin/iter-expand", "publish", "examples/sample", "campaign.duckdb")
    assert Path(
        run("fresh/bin/python", "-c", "import iter_expand; print(iter_expand.extension_path())").strip()
    ).is_relative_to(Path.cwd())
    pickle = subprocess.run(
        ["fresh/bin/iter-expand", "expand", "examples/sample"], env=environment, capture_output=True, text=True
    )
    assert Path("dataL0.pkl").exists() if route == "wheel" else "pip install 'iter-expand[pandas]'" in pickle.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel is for Linux")
def test_the_tag_of_the_wheel_is_the_one_that_auditwheel_finds():
    wheel = max((ROOT / "dist").glob("*.whl"), key=os.path.getmtime)
    shown = subprocess.run([sys.executable, "-m", "auditwheel", "show", wheel], capture_output=True, text=True)
    tag = wheel.stem.rpartition("-")[2]
    assert tag.startswith("manylinux_2_") and f'platform tag: "{tag}"' in " ".join(shown.stdout.split()), shown


def test_the_steps_of_the_community_listing(db):
    """The listed file is alone in its folder, as it will be once installed."""
    platform = {"DUCKDB_PLATFORM": one(db, "PRAGMA platform"), "DUCKDB_GIT_VERSION": PINNED_RELEASE}
    for target in ["set_duckdb_version", "set_duckdb_tag", "configure_ci", "release", "test_release"]:
        done = subprocess.run(["make", "-C", ROOT, target], env=os.environ | platform, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert "2→8" in done.stdout
    assert os.listdir(ROOT / "build/release/extension/iter_expand") == ["iter_expand.duckdb_extension"]


def test_the_wheel_holds_the_library_twice_and_stripped():
    with zipfile.ZipFile(max((ROOT / "dist").glob("*.whl"), key=os.path.getmtime)) as wheel:
        libraries = [name for name in wheel.namelist() if "/lib/" in name]
        assert len(libraries) == 2
        assert b"\0.symtab\0" not in wheel.read(libraries[0])
