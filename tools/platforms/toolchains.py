"""The compilers that build for Windows, for Arm and for glibc 2.28 on a Debian x86-64 machine."""

import os
from pathlib import Path

from platforms.installing import TOOLCHAINS, conda, debian, run

# conda-forge has the standard library of this Rust for all three targets.
RUST = "1.94.0"
WINDOWS = "x86_64-pc-windows-msvc"
MINGW = "x86_64-w64-mingw32"
# The system's libraries that Rust and our crates ask the linker for.
WINDOWS_LIBRARIES = (
    "advapi32 bcrypt cfgmgr32 dbghelp kernel32 mingw32 mingwex ntdll ole32 shell32 ucrt user32 userenv ws2_32"
)
# What Microsoft's start-up code would define: C++'s type information, the mark of floating point, and the stack probe.
WINDOWS_GLUE = """
.data
.globl "??_7type_info@@6B@"
"??_7type_info@@6B@": .quad 0
.globl _fltused
_fltused: .long 0
.text
.globl __chkstk
__chkstk: jmp ___chkstk_ms
"""


def compilers() -> Path:
    return conda(
        "compilers",
        f"rust={RUST}",
        f"rust-std-{WINDOWS}={RUST}",
        f"rust-std-aarch64-unknown-linux-gnu={RUST}",
        "gcc_impl_linux-64=14",
        "gcc_impl_linux-aarch64=14",
        "sysroot_linux-64=2.28",
        "sysroot_linux-aarch64=2.28",
    )


def sysroot(machine: str) -> Path:
    """glibc 2.28, with its loader."""
    return compilers() / f"{machine}-conda-linux-gnu" / "sysroot"


def for_linux(machine: str) -> dict[str, str]:
    """The environment in which cargo builds against glibc 2.28."""
    tools = compilers() / "bin" / f"{machine}-conda-linux-gnu"
    return _for_cargo(f"{machine}-unknown-linux-gnu", f"{tools}-gcc", f"{tools}-ar", linker=f"{tools}-gcc")


def for_windows() -> dict[str, str]:
    """The environment in which cargo builds for Microsoft's ABI, which is that of DuckDB's own Windows builds.

    Microsoft's SDK may not be downloaded by a script, so MinGW's import libraries and start-up code stand in for it.
    """
    debian("gcc-mingw-w64-x86-64-win32")
    folder = TOOLCHAINS / "windows-linker"
    folder.mkdir(parents=True, exist_ok=True)
    link = [compilers() / "lib/rustlib/x86_64-unknown-linux-gnu/bin/rust-lld", "-flavor", "link"]
    libraries = {name: f"/usr/{MINGW}/lib/lib{name}.a" for name in WINDOWS_LIBRARIES.split()}
    libraries["gcc"] = run(f"{MINGW}-gcc", "-print-libgcc-file-name").strip()
    for name, path in libraries.items():
        (folder / f"{name}.lib").write_bytes(Path(path).read_bytes())
    for name in ("msvcrt", "legacy_stdio_definitions"):
        (folder / f"{name}.lib").write_text("!<arch>\n")
    # Panics and DuckDB's exceptions unwind through this library, as they do in a build by Microsoft's tools.
    (folder / "unwind.def").write_text("LIBRARY vcruntime140.dll\nEXPORTS\n__CxxFrameHandler3\n_CxxThrowException\n")
    run(*link, "/lib", "/machine:x64", f"/def:{folder}/unwind.def", f"/out:{folder}/unwind.lib")
    run(f"{MINGW}-as", "-o", folder / "glue.o", given=WINDOWS_GLUE)

    lld = f'"{link[0]}" -flavor link'
    start = f'/entry:DllMainCRTStartup /usr/{MINGW}/lib/dllcrt2.o "{folder}/glue.o"'
    linked = f'"/libpath:{folder}" unwind.lib mingw32.lib gcc.lib mingwex.lib ucrt.lib kernel32.lib'
    options = "-lldmingw /alternatename:__image_base__=__ImageBase /debug:none"
    linker = _script(folder / "link", f'{lld} "$@" {options} {start} {linked}')
    archiver = _script(folder / "archive", f'{lld} /lib "$@"')
    return _for_cargo(WINDOWS, f"{MINGW}-gcc", archiver, linker) | {"CFLAGS_x86_64_pc_windows_msvc": "-D_UCRT"}


def _script(path: Path, command: str) -> str:
    path.write_text(f"#!/bin/sh\nexec {command}\n")
    path.chmod(0o755)
    return str(path)


def _for_cargo(target: str, compiler: str, archiver: str, linker: str) -> dict[str, str]:
    key = target.replace("-", "_")
    return {
        "PATH": f"{compilers() / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(TOOLCHAINS / "target"),
        "CARGO_BUILD_TARGET": target,
        # Otherwise this machine's SQLite is named to the linker, though nothing of it is used.
        "SQLITE3_NO_PKG_CONFIG": "1",
        f"CARGO_TARGET_{key.upper()}_LINKER": linker,
        f"CC_{key}": compiler,
        f"AR_{key}": archiver,
        # Build scripts run here, and use this linker for every target, so that they are built only once.
        "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER": str(compilers() / "bin/x86_64-conda-linux-gnu-gcc"),
    }
