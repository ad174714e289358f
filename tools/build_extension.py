"""Builds the library with cargo and leaves it in a folder as two DuckDB extensions and a SQLite one."""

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
    "iter_expand": ("C_STRUCT", "v1/load.rs", "API_VERSION"),
    "iter_expand_v2": ("C_STRUCT_UNSTABLE", "mod.rs", "PINNED_RELEASE"),
}
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def duckdb_platform(target: str) -> str:
    """DuckDB's name for a Rust target, as `PRAGMA platform` prints it."""
    architecture = ARCHITECTURES.get(target.partition("-")[0])
    system = "linux" if "-linux-" in target else "osx" if target.endswith("-darwin") else None
    if architecture is None or system is None:
        raise SystemExit(f"iter_expand builds on Linux and macOS, x86-64 and Arm, not for {target}")
    return f"{system}_{architecture}" + ("_musl" if target.endswith("-musl") else "")


def cross_target(host: str, wanted: str | None) -> str | None:
    """The Rust target for the platform that the community listing asks for, if it is not this machine's."""
    if not wanted or wanted == duckdb_platform(host):
        return None
    for architecture in ARCHITECTURES if host.endswith("-darwin") else ():
        if duckdb_platform(target := f"{architecture}-apple-darwin") == wanted:
            return target
    raise SystemExit(f"DUCKDB_PLATFORM is {wanted}, which cannot be built on {host}")


def trailer(name: str, version: str, platform: str) -> bytes:
    """What DuckDB expects after the library: a section header, eight fields, and room for a signature."""
    abi, file, constant = STAMPS[name]
    [api_version] = re.findall(f'const {constant}: &str = "(.*)"', (ROOT / "src/hosts/duckdb" / file).read_text())
    fields = ["", "", "", abi, f"v{version}", api_version, platform, "4"]
    header = b"\x00\x93\x04\x10duckdb_signature\x80\x04"
    return header + b"".join(field.encode().ljust(32, b"\0") for field in fields) + bytes(256)


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_whole(path: Path, content: bytes) -> None:
    """A new file, never an overwritten one: a running DuckDB may have the old one mapped."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def build(folder: Path, profile: str = "release") -> list[Path]:
    host = output_of("rustc", "-vV").partition("host: ")[2].split()[0]
    target = os.environ.get("CARGO_BUILD_TARGET") or cross_target(host, os.environ.get("DUCKDB_PLATFORM"))
    platform = duckdb_platform(target or host)
    options = ["--profile", profile, *(["--target", target] if target else [])]
    log = output_of("cargo", "build", "--locked", *options, "--message-format=json-render-diagnostics")
    artifact = [message for message in map(json.loads, log.splitlines()) if "filenames" in message][-1]
    library = next(Path(name) for name in artifact["filenames"] if name.endswith((".so", ".dylib")))
    version = artifact["package_id"].rpartition("#")[2].rpartition("@")[2]
    return install(library, folder, version, platform)


def install(library: Path, folder: Path, version: str, platform: str) -> list[Path]:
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
