"""Builds the library with cargo and leaves it in a folder as two DuckDB extensions and a SQLite one.

It runs on any Python from 3.6 on, which is what old clusters and the CI of DuckDB's community extensions have.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each file's ABI, and the constant in the source that holds the version to go with it.
STAMPS = {
    "iter_expand": ("C_STRUCT", "v1/releases.rs", "STAMPED_API"),
    "iter_expand_v2": ("C_STRUCT_UNSTABLE", "mod.rs", "PINNED_RELEASE"),
}
# DuckDB's name for each Rust target, as `PRAGMA platform` prints it.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": "linux_amd64",
    "aarch64-unknown-linux-gnu": "linux_arm64",
    "x86_64-unknown-linux-musl": "linux_amd64_musl",
    "aarch64-unknown-linux-musl": "linux_arm64_musl",
    "x86_64-apple-darwin": "osx_amd64",
    "aarch64-apple-darwin": "osx_arm64",
    "x86_64-pc-windows-msvc": "windows_amd64",
}


def duckdb_platform(target: str) -> str:
    # Linux distributions put their own name in place of `unknown`.
    usual = re.sub(r"-\w+-linux-", "-unknown-linux-", target)
    if usual not in PLATFORMS:
        raise SystemExit(f"iter_expand builds for {', '.join(PLATFORMS)}, not for {target}")
    return PLATFORMS[usual]


def cross_target(host: str, wanted: "str | None") -> "str | None":
    """The Rust target for the platform that the community listing asks for, if it is not this machine's."""
    if not wanted or wanted == duckdb_platform(host):
        return None
    for target, platform in PLATFORMS.items():
        if platform == wanted and target.endswith("-darwin") and host.endswith("-darwin"):
            return target
    raise SystemExit(f"DUCKDB_PLATFORM is {wanted}, which cannot be built on {host}")


def host_target() -> str:
    return output_of("rustc", "-vV").partition("host: ")[2].split()[0]


def wanted_target() -> "str | None":
    """The Rust target that the environment asks for, if any."""
    return os.environ.get("CARGO_BUILD_TARGET") or cross_target(host_target(), os.environ.get("DUCKDB_PLATFORM"))


def trailer(name: str, version: str, platform: str) -> bytes:
    """What DuckDB expects after the library: a section header, eight fields, and room for a signature."""
    abi, file, constant = STAMPS[name]
    source = (ROOT / "src/hosts/duckdb" / file).read_text(encoding="utf-8")
    [api_version] = re.findall(f'const {constant}: &str = "(.*)"', source)
    fields = ["", "", "", abi, f"v{version}", api_version, platform, "4"]
    header = b"\x00\x93\x04\x10duckdb_signature\x80\x04"
    return header + b"".join(field.encode().ljust(32, b"\0") for field in fields) + bytes(256)


def output_of(*command: str) -> str:
    return subprocess.check_output(command, cwd=str(ROOT)).decode()


def write_whole(path: Path, content: bytes) -> None:
    """A new file, never an overwritten one: a running DuckDB may have the old one mapped."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def build(folder: Path, profile: str = "release") -> "list[Path]":
    """Gives the portable file, the pinned file, and the bare library for SQLite."""
    target = wanted_target()
    platform = duckdb_platform(target or host_target())
    command = ["cargo", "build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics"]
    if target:
        command += ["--target", target]
    messages = [json.loads(line) for line in output_of(*command).splitlines()]
    artifact = [message for message in messages if "filenames" in message][-1]
    library = next(Path(name) for name in artifact["filenames"] if name.endswith((".so", ".dylib", ".dll")))
    version = artifact["package_id"].rpartition("#")[2].rpartition("@")[2]
    return install(library, folder, version, platform)


def install(library: Path, folder: Path, version: str, platform: str) -> "list[Path]":
    folder.mkdir(parents=True, exist_ok=True)
    endings = {f"{name}.duckdb_extension": trailer(name, version, platform) for name in STAMPS}
    endings[f"iter_expand{library.suffix}"] = b""
    for name, ending in endings.items():
        write_whole(folder / name, library.read_bytes() + ending)
    return [folder / name for name in endings]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="release")
    try:
        print(*build(ROOT / "build", parser.parse_args().profile), sep="\n")
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
