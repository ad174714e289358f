"""The extension as a signed repository, which DuckDB 2.0.1 loads without `-unsigned`."""

import gzip
import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path

from iter_expand._core.errors import UsageError
from iter_expand._core.loading import extension_path
from iter_expand._core.output import whole_file
from iter_expand._core.sql import name, text

SIGNATURE_BYTES = 256
FIELD_BYTES = 32
PINNED = "iter_expand_v2"
# What DuckDB takes as the name of a repository.
NAME = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)


def write(folder: Path, key: Path) -> str:
    """Gives the public key."""
    public_key = _openssl("pkey", "-pubout", "-in", str(key)).decode()
    files = {path.name: path.read_bytes() for path in (extension_path(), extension_path().with_stem(PINNED))}
    # The fields before the signature end in the release, the platform and a mark.
    trailer = files[f"{PINNED}.duckdb_extension"][:-SIGNATURE_BYTES]
    release, platform = (trailer[-FIELD_BYTES * back :][:FIELD_BYTES].rstrip(b"\0").decode() for back in (3, 2))
    contents = {
        f"{release}/{platform}/{file}.gz": gzip.compress(_signed(content, key), 6, mtime=0)
        for file, content in files.items()
    }
    contents[".well-known/duckdb-extension-repo.json"] = json.dumps({"signature_keys": [public_key]}).encode()
    for path, content in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with whole_file(folder / path, force=True) as partial:
            partial.write_bytes(content)
    return public_key


def statements(repository: str, prefix: str, public_key: str) -> str:
    repository = name(repository)
    return f"""SET allow_extension_repositories = 'allowed';
CREATE OR REPLACE EXTENSION REPOSITORY {repository} WITH PREFIX {text(prefix)} USING PUBLIC KEY {text(public_key)};
FORCE INSTALL {PINNED} FROM {repository};
FORCE INSTALL iter_expand FROM {repository};
LOAD iter_expand FROM {repository};"""


def _signed(content: bytes, key: Path) -> bytes:
    """DuckDB hashes each MiB of the file, and checks the signature of the hash of those hashes."""
    body = content[:-SIGNATURE_BYTES]
    digests = b"".join(hashlib.sha256(body[start : start + 2**20]).digest() for start in range(0, len(body), 2**20))
    signature = _openssl("dgst", "-sha256", "-sign", str(key), given=digests)
    if len(signature) != SIGNATURE_BYTES:
        raise UsageError(f"{key} is no RSA key of 2048 bits; make one with `openssl genrsa -out KEY.pem 2048`")
    return body + signature


def _openssl(*arguments: str, given: bytes = b"") -> bytes:
    if shutil.which("openssl") is None:
        raise UsageError("signing needs the program openssl")
    done = subprocess.run(["openssl", *arguments], input=given, capture_output=True)
    if done.returncode:
        raise UsageError(f"{arguments[-1]}: not a private key that openssl can read")
    return done.stdout
