"""A Windows Python under Wine."""

import os
import shutil
import subprocess
from pathlib import Path

from platforms.installing import TOOLCHAINS, conda, debian, run
from platforms.toolchains import MINGW

PREFIX = TOOLCHAINS / "wine"
ENVIRONMENT = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Wine's own C runtime lacks functions that NumPy calls, so Microsoft's is used, which comes with Python.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b",
    "LC_ALL": "C.UTF-8",
    "PYTHONPATH": "",
}
# Rust takes its random numbers from a library that Wine 8 lacks.
RANDOM_NUMBERS = """
unsigned char SystemFunction036(void *buffer, unsigned long length);
__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long length) {
    return SystemFunction036(buffer, length);
}
"""


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def python() -> Path:
    """Starts Wine, and gives the folder of python.exe."""
    debian("wine", "wine64")
    folder = conda("python-windows", "python=3.11", platform="win-64")
    # On Windows this would be the same folder as `Lib`.
    shutil.rmtree(folder / "lib", ignore_errors=True)
    # Wine's services would hold the output of the first program open, so they start apart from it.
    for command in (["wineboot", "--init"], ["wineserver", "--persistent=600"], ["wine", "cmd", "/c", "exit"]):
        quiet = subprocess.DEVNULL
        subprocess.run(command, env=os.environ | ENVIRONMENT, stdin=quiet, stdout=quiet, stderr=quiet)
    library = PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        run(f"{MINGW}-gcc", "-shared", "-x", "c", "-", "-ladvapi32", "-o", library, given=RANDOM_NUMBERS)
    return folder


def stop() -> None:
    subprocess.run(["wineserver", "--kill"], env=os.environ | ENVIRONMENT)
