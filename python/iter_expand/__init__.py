"""Proteo's run records as SQL tables. This package carries the extension and loads it; the work is done in SQL.

Start with `iter_expand.open("results")`, which gives a `Campaign`.
"""

from iter_expand._campaign import Campaign, open
from iter_expand._core.errors import Error
from iter_expand._core.loading import connect, extension_path, load
from iter_expand._core.version import __version__
from iter_expand._nested import nested
from iter_expand._study.comparison import compare

__all__ = [
    "Campaign",
    "Error",
    "__version__",
    "compare",
    "connect",
    "extension_path",
    "load",
    "nested",
    "open",
]
