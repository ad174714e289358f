"""Proteo run records as SQL tables. This package carries the extension and loads it; the work is done in SQL."""

from iter_expand._campaign import Campaign, open
from iter_expand._loading import connect, extension_path, load, sqlite_extension_path
from iter_expand._version import __version__

__all__ = ["Campaign", "__version__", "connect", "extension_path", "load", "open", "sqlite_extension_path"]
