"""`make cross`: writes the wheels for Windows, Arm and glibc 2.28 into dist/, and installs and tries each."""

import argparse
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import iter_expand
from platforms import mission, toolchains, wine
from platforms.installing import ROOT, conda, debian, pip, pip_into, run

# What the tests that run on Windows import.
TEST_PACKAGES = """apsw duckdb-engine fastparquet fsspec matplotlib pandas polars psutil pyarrow pytest colorama
    tzdata scikit-learn scikit-posthocs scipy sqlalchemy pyperf pytest-benchmark hatchling"""
# Those of paths, outputs, Ctrl-C and the hosts. Wine takes seconds to start each command, so others run only if asked.
WINDOWS_TESTS = ["tests/files/test_windows.py", "tests/python/test_outputs.py", "tests/hosts"]
IN_PYTHON = """
import sys, iter_expand
connection = iter_expand.connect()
print(connection.execute("SELECT iter_expand_api()").fetchall(), connection.execute(sys.stdin.read()).fetchall())
"""


def build_wheel(environment: dict[str, str], tag: str) -> Path:
    print(f"Building for {tag}", flush=True)
    wheel = ROOT / "dist" / f"iter_expand-{iter_expand.__version__}-py3-none-{tag}.whl"
    wheel.unlink(missing_ok=True)
    run(
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        ROOT / "dist",
        ROOT,
        environment=environment,
    )
    if not wheel.exists():
        raise SystemExit(f"{wheel.name} was not written, so the library asks for another glibc than 2.28")
    return wheel


def for_platform(*tags: str) -> list[str]:
    """The arguments by which pip takes the wheels of another system."""
    return [*(f"--platform={tag}" for tag in tags), "--python-version=3.11", "--only-binary=:all:"]


def try_linux(machine: str, platform: str, emulator: list[str], runs: Path, scratch: Path) -> None:
    """Every program is started by glibc 2.28's own loader, so that no newer library can stand in."""
    wheel = build_wheel(toolchains.for_linux(machine), f"manylinux_2_28_{machine}")
    packages = scratch / machine
    tags = [f"manylinux_2_{minor}_{machine}" for minor in range(28, 16, -1)]
    pip_into(packages, *for_platform(*tags, f"manylinux2014_{machine}"), wheel)
    python = conda(f"python-{machine}", "python=3.11", "libstdcxx", platform=platform)
    glibc = toolchains.sysroot(machine) / "lib64"
    [loader] = glibc.glob("ld-linux-*.so.*")
    start = [*emulator, loader, "--inhibit-cache", "--library-path", f"{glibc}:{python / 'lib'}"]
    query = mission.query(str(runs))
    variables = {"PYTHONPATH": str(packages), "PYTHONHOME": str(python)}

    printed = run(*start, python / "bin/python3.11", "-c", IN_PYTHON, environment=variables, given=query)
    ensure_pinned(printed)
    mission.expect(f"Python on {machine} with glibc 2.28", printed, runs)
    load = f"LOAD '{packages}/iter_expand/lib/iter_expand.duckdb_extension';"
    printed = run(*start, packages / "duckdb_cli/duckdb", "-unsigned", "-bail", "-csv", given=load + query)
    mission.expect(f"The DuckDB shell on {machine} with glibc 2.28", printed, runs)
    command = [*start, python / "bin/python3.11", "-m", "iter_expand"]
    run(*command, "publish", ROOT / "examples/sample", scratch / f"{machine}.duckdb", environment=variables)


def try_windows(runs: Path, tests: list[str]) -> None:
    wheel = build_wheel(toolchains.for_windows(), "win_amd64")
    python = wine.python()
    packages = python / "Lib" / "site-packages"
    windows = for_platform("win_amd64")
    try:
        if not (packages / "pytest").exists():
            pip_into(packages, *windows, *TEST_PACKAGES.split())
        pip_into(packages, *windows, wheel)
        query = mission.query(wine.windows_path(runs))
        printed = run("wine", python / "python.exe", "-c", IN_PYTHON, environment=wine.ENVIRONMENT, given=query)
        ensure_pinned(printed)
        mission.expect("Python on Windows", printed, runs)
        load = f"LOAD '{wine.windows_path(packages)}\\iter_expand\\lib\\iter_expand.duckdb_extension';"
        for release in ("1.5.0", "1.5.5", "2.0.1"):
            shell = pip(f"duckdb-windows-{release}", *windows, f"duckdb-cli=={release}") / "duckdb_cli/duckdb.exe"
            variables = wine.ENVIRONMENT | {"WINEPATH": wine.windows_path(python)}
            printed = run("wine", shell, "-unsigned", "-bail", "-csv", environment=variables, given=load + query)
            mission.expect(f"The shell of DuckDB {release} on Windows", printed, runs)
        # The tests import the installed package, and not that of this checkout.
        options = ["-q", "-p", "no:cacheprovider", "-o", "pythonpath=tools tests", *tests]
        variables = wine.ENVIRONMENT | {"ITER_EXPAND_TEST_INSTALLED": "1", "PYTHONUTF8": "1"}
        printed = run("wine", python / "python.exe", "-m", "pytest", *options, environment=variables)
        print("The tests on Windows:", printed.strip().splitlines()[-1])
    finally:
        wine.stop()


def ensure_pinned(printed: str) -> None:
    if not re.search(r"'v2'", printed):
        raise SystemExit(f"The pinned file did not load: {printed}")


def main() -> None:
    systems = ["x86_64", "aarch64", "windows"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=systems, default=systems)
    parser.add_argument("--tests", nargs="+", default=WINDOWS_TESTS, help="which tests to run on Windows")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        runs = mission.write_runs(scratch)
        if "x86_64" in arguments.only:
            try_linux("x86_64", "linux-64", [], runs, scratch)
        if "aarch64" in arguments.only:
            debian("qemu-user")
            try_linux("aarch64", "linux-aarch64", ["qemu-aarch64"], runs, scratch)
        if "windows" in arguments.only:
            try_windows(runs, arguments.tests)


if __name__ == "__main__":
    main()
