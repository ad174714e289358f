"""The rules of the architecture page that the compiler does not enforce."""

import graphlib
import re
from collections import Counter

import pytest

from support import ROOT

pytestmark = pytest.mark.once
SOURCE = ROOT / "src"
SHARED = {"api", "files", "stats"}
CODE = {path: path.read_text().partition("#[cfg(test)]\nmod tests")[0] for path in SOURCE.rglob("*.rs")}


def test_imports_go_from_hosts_through_subjects_to_what_is_shared():
    allowed = {"api": set(), "files": {"api"}, "stats": {"api"}, "catalog": {"api", "files"}}
    allowed["hosts"] = {"api", "files", "catalog"}
    for path, code in CODE.items():
        own = path.relative_to(SOURCE).parts[0]
        assert set(re.findall(r"\bcrate::(\w+)", code)) <= allowed.get(own, SHARED) | {own}, path


def imports(path):
    """The files that one names by their paths, and the folders of others."""
    folder = path.parent.parent if path.name == "mod.rs" else path.parent
    for start, rest in re.findall(r"\b(crate|super)((?:::\w+)+)", CODE[path]):
        place = SOURCE if start == "crate" else folder
        for name in rest.split("::")[1:]:
            place = place.parent if name == "super" else place / name
            if place.with_suffix(".rs").exists():
                yield place.with_suffix(".rs")


def test_no_files_import_each_other():
    graph = {path: set(imports(path)) - {path} for path in CODE}
    assert sum(map(len, graph.values())) > 100
    graphlib.TopologicalSorter(graph).prepare()


def test_a_public_type_has_its_name_to_itself():
    declared = r"^pub (?:struct|enum|trait|type) (\w+)"
    names = Counter(name for code in CODE.values() for name in re.findall(declared, code, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_architecture_page_names_every_folder_and_only_paths_that_exist():
    named = set(re.findall(r"`((?:src|sql|tests|tools|python)/[\w./]*)`", (ROOT / "docs/architecture.md").read_text()))
    assert {f"src/{folder.name}" for folder in SOURCE.iterdir() if folder.is_dir()} <= named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_pythons_imports_go_downwards_only():
    """A layer may import those after it. Beside each other, `_study` and `_export` may not."""
    layers = {"__main__": 0, "__init__": 1, "cli": 1, "dask": 1, "_commands": 2, "_campaign": 3, "_nested": 3}
    layers |= {"_study": 4, "_export": 4, "_core": 5}
    package = ROOT / "python" / "iter_expand"
    for path in package.rglob("*.py"):
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for other in re.findall(r"from iter_expand(?:\.| import )(\w+)", path.read_text(encoding="utf-8")):
            assert other == own or layers[other] > layers[own], f"{path} imports {other}"
