"""The version, which `Cargo.toml` sets for the extension and the package alike."""

import re
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_MANIFEST = _PACKAGE.parents[1] / "Cargo.toml"
_IS_INSTALLED = (_PACKAGE / "lib").is_dir()

__version__: str = (
    version("iter-expand") if _IS_INSTALLED else re.findall(r'(?m)^version = "(.+)"', _MANIFEST.read_text())[0]
)
