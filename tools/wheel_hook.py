"""Builds the extension into the wheel, which therefore fits one platform and any Python."""

import runpy
import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class ExtensionHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("cargo") is None:
            raise SystemExit("Building iter-expand from source needs Rust (https://rustup.rs). A wheel does not.")
        root = Path(self.root)
        for library in runpy.run_path(str(root / "tools" / "build_extension.py"))["build"](root / "build" / "wheel"):
            build_data["force_include"][str(library)] = f"iter_expand/lib/{library.name}"
        # Whether the library fits other Linux systems is for auditwheel to say.
        platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
