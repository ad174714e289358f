"""Proteo run records as SQL tables. This package carries the extension and loads it; the work is done in SQL."""

from iter_expand._loading import connect, extension_path, load, sqlite_extension_path

__all__ = ["connect", "extension_path", "load", "sqlite_extension_path"]
