"""The version, which `Cargo.toml` sets for the extension and the package alike."""

import re
from importlib.metadata import version
from pathlib import Path

_MANIFEST = Path(__file__).resolve().parents[2] / "Cargo.toml"
_IS_INSTALLED = Path(__file__).with_name("lib").is_dir()

__version__: str = (
    version("iter-expand") if _IS_INSTALLED else re.findall(r'(?m)^version = "(.+)"', _MANIFEST.read_text())[0]
)
