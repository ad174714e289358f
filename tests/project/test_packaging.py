"""Tags, platforms and the signed repository."""

import ast
import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest

import iter_expand
from build_extension import cross_target
from support import ENVIRONMENT, PINNED_RELEASE, ROOT, cli, in_child, rows
from wheel_hook import macos_tag, manylinux_tag

pytestmark = pytest.mark.once

UNPRIVILEGED = """
import sys, duckdb
db = duckdb.connect(config={"extension_directory": "installed", "autoinstall_known_extensions": False})
try:
    db.execute(sys.argv[1])
    print(*db.execute("SELECT iter_expand_api(), count(*) FROM iter_expand('examples/sample')").fetchall()[0])
except duckdb.Error as error:
    print(error)
"""


def test_wheel_tags():
    assert manylinux_tag(b"\0GLIBC_2.2.5\0GLIBC_2.28\0GLIBC_2.9\0", "x86_64") == "manylinux_2_28_x86_64"
    assert manylinux_tag(b"\0GLIBC_2.2.5\0", "aarch64") == "manylinux_2_17_aarch64"
    assert manylinux_tag(b"\0libc.musl-x86_64.so.1\0", "x86_64") is None
    tags = [macos_tag(target, "arm64") for target in ["10.12", "11.0", "11.3", "14"]]
    assert tags == ["macosx_10_12_arm64", "macosx_11_0_arm64", "macosx_12_0_arm64", "macosx_14_0_arm64"]


def test_a_platform_that_is_asked_for_is_built_or_refused():
    assert cross_target("x86_64-unknown-linux-gnu", "linux_amd64") is None
    assert cross_target("aarch64-apple-darwin", "osx_amd64") == "x86_64-apple-darwin"
    with pytest.raises(SystemExit, match="linux_arm64, which cannot be built on x86_64"):
        cross_target("x86_64-unknown-linux-gnu", "linux_arm64")


def test_the_listing_has_this_version_and_an_example_that_needs_no_file(db):
    listing = (ROOT / "description.yml").read_text()
    assert re.findall(r"(?:version: |ref: v)(.*)", listing) == [iter_expand.__version__] * 2
    assert len(rows(db, listing.partition("hello_world: |")[2].partition("extended_description")[0])) > 50


def make_key(name, bits=2048):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    subprocess.run(["openssl", "genrsa", "-out", name, str(bits)], check=True, capture_output=True)
    return name


@pytest.mark.skipif(f"v{duckdb.__version__}" != PINNED_RELEASE, reason="repositories are for the pinned release")
def test_a_signed_repository_loads_without_unsigned():
    def user(script, home):
        os.makedirs(home, exist_ok=True)
        program = UNPRIVILEGED.replace('"installed"', repr(os.path.abspath(home)))
        return in_child(program, script, environment=ENVIRONMENT | {"HOME": os.path.abspath(home)})

    script = cli("repository", "site", "--key", make_key("key.pem"), "--name", "our-lab")
    assert user(script, "first") == "v2 1520\n"
    assert user(script, "first") == "v2 1520\n", "the script can be run again"
    assert user(script.splitlines()[-1], "first") == "v2 1520\n"
    published = json.loads(Path("site/.well-known/duckdb-extension-repo.json").read_text())
    assert published["signature_keys"][0] in script and "PRIVATE" not in script

    [packed] = Path("site").glob("*/*/iter_expand.duckdb_extension.gz")
    changed = bytearray(gzip.decompress(packed.read_bytes()))
    changed[len(changed) // 2] ^= 1
    packed.write_bytes(gzip.compress(changed, 1))
    assert "signature" in user(script, "second")


def test_a_key_that_cannot_sign_is_refused_and_nothing_is_written():
    assert "no RSA key of 2048 bits" in cli("repository", "site", "--key", make_key("short.pem", 1024), status=2)
    assert "missing.pem: not a private key" in cli("repository", "site", "--key", "missing.pem", status=2)
    assert "--name" in cli("repository", "site", "--key", make_key("key.pem"), "--name", "our lab", status=2)
    assert not Path("site").exists()


def test_the_build_script_needs_no_newer_python_than_old_clusters_have():
    """Its annotations are evaluated, and Python 3.6 cannot evaluate `list[Path]` or `str | None`."""
    tree = ast.parse((ROOT / "tools" / "build_extension.py").read_text(), feature_version=(3, 6))
    annotations = [getattr(node, "annotation", None) or getattr(node, "returns", None) for node in ast.walk(tree)]
    assert {type(annotation) for annotation in annotations if annotation} == {ast.Name, ast.Constant}
