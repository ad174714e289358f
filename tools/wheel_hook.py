"""Builds the extension into the wheel, which therefore fits one platform and any Python."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# The oldest that Rust's standard library supports.
OLDEST_GLIBC = 17


def manylinux_tag(library: bytes, machine: str) -> str | None:
    """By the newest version of glibc that the library asks the loader for. None if it is for another libc."""
    versions = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", library)]
    return f"manylinux_2_{max(OLDEST_GLIBC, *versions)}_{machine}" if versions else None


def macos_tag(deployment_target: str, machine: str) -> str:
    """From macOS 11 on, pip knows only whole versions, so 11.3 needs 12."""
    major, minor = map(int, f"{deployment_target}.0".split(".")[:2])
    return f"macosx_{major}_{minor}_{machine}" if major < 11 else f"macosx_{major + (minor > 0)}_0_{machine}"


def platform_tag(library: Path, target: str) -> str:
    machine = target.partition("-")[0]
    if "-windows-" in target:
        return "win_amd64"
    if target.endswith("-darwin"):
        setting = subprocess.check_output(["rustc", "--print", "deployment-target", "--target", target], text=True)
        return macos_tag(setting.rpartition("=")[2].strip(), machine.replace("aarch64", "arm64"))
    return manylinux_tag(library.read_bytes(), machine) or next(iter(platform_tags()))


class ExtensionHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("cargo") is None:
            raise SystemExit("Building iter-expand from source needs Rust (https://rustup.rs). A wheel does not.")
        root = Path(self.root)
        builder = runpy.run_path(str(root / "tools" / "build_extension.py"))
        target = builder["wanted_target"]() or builder["host_target"]()
        # SQLite loads the portable file too, so the bare library stays out.
        portable, pinned, _ = builder["build"](root / "build" / "wheel" / target)
        for file in (portable, pinned):
            build_data["force_include"][str(file)] = f"iter_expand/lib/{file.name}"
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag(portable, target)}")
