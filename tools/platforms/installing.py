"""Installing the toolchains and programs of the slow checks. All but Debian's packages go into `.toolchains`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLCHAINS = ROOT / ".toolchains"


def shared_data() -> Path | None:
    """The real files that are not ours to distribute."""
    folder = os.environ.get("ITER_EXPAND_SHARED")
    return Path(folder, "data") if folder else None


def run(*command: object, environment: Mapping[str, str] | None = None, given: str = "") -> str:
    """What a program prints. If it fails, so does the check."""
    words = [str(word) for word in command]
    variables = os.environ | dict(environment or {})
    done = subprocess.run(words, env=variables, input=given, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)[:500]}\nexited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def debian(*packages: str) -> None:
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode == 0:
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    run(*as_root, "apt-get", "update")
    run(*as_root, "apt-get", "install", "--yes", "--no-install-recommends", *packages)


def conda(name: str, *packages: str, platform: str = "linux-64") -> Path:
    """The folder of an environment with these packages of conda-forge."""
    folder = TOOLCHAINS / name
    if not _has(folder, packages):
        if shutil.which("micromamba") is None:
            raise SystemExit("This needs micromamba: https://mamba.readthedocs.io")
        shutil.rmtree(folder, ignore_errors=True)
        # For another platform, micromamba cannot ask this machine which glibc it has.
        create = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        run(
            *create, "--platform", platform, "--prefix", folder, *packages, environment={"CONDA_OVERRIDE_GLIBC": "2.28"}
        )
        _note(folder, packages)
    return folder


def pip(name: str, *arguments: str) -> Path:
    """A folder with these packages of PyPI, to be put on PYTHONPATH."""
    folder = TOOLCHAINS / name
    if not _has(folder, arguments):
        shutil.rmtree(folder, ignore_errors=True)
        pip_into(folder, *arguments)
        _note(folder, arguments)
    return folder


def pip_into(folder: Path, *arguments: object) -> None:
    run(sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--no-compile", "--target", folder, *arguments)


def _has(folder: Path, wanted: tuple[str, ...]) -> bool:
    note = folder / "installed.txt"
    return note.is_file() and note.read_text() == "\n".join(wanted)


def _note(folder: Path, installed: tuple[str, ...]) -> None:
    (folder / "installed.txt").write_text("\n".join(installed))
