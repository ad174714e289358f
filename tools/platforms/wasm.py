"""Builds the extension for DuckDB-Wasm."""

import os
import re
from pathlib import Path

from build_extension import trailer, write_whole
from platforms.installing import ROOT, TOOLCHAINS, conda, run

RUST = "1.93.1"
EMSCRIPTEN = "4.0.9"
TARGET = "wasm32-unknown-emscripten"
EXTENSION = ROOT / "dist" / "iter_expand.duckdb_extension.wasm"


def build_extension() -> Path:
    rust = conda("rust-wasm", f"rust={RUST}", f"rust-std-{TARGET}={RUST}")
    # Only zstd's C needs it.
    emscripten = conda("emscripten", f"emscripten={EMSCRIPTEN}")
    folder = TOOLCHAINS / "target-wasm"
    environment = {
        "PATH": os.pathsep.join([str(rust / "bin"), os.environ["PATH"], str(emscripten / "bin")]),
        "CARGO_TARGET_DIR": str(folder),
        f"CFLAGS_{TARGET.replace('-', '_')}": "-fPIC",
    }
    # As a static library, since cargo would link a dynamic one with all of Emscripten's runtime.
    options = ["--manifest-path", ROOT / "Cargo.toml", "--locked", "--release", "--lib", "--crate-type", "staticlib"]
    run("cargo", "rustc", *options, "--target", TARGET, environment=environment)
    # A side module, which takes the C library and what unwinding needs from DuckDB-Wasm.
    [linker] = rust.glob("lib/rustlib/*/bin/rust-lld")
    module = folder / "iter_expand.wasm"
    shared = ["--shared", "--experimental-pic", "-Bsymbolic", "--unresolved-symbols=import-dynamic"]
    exports = ["--no-export-dynamic", "--export=iter_expand_init_c_api", "--strip-all"]
    run(linker, "-flavor", "wasm", *shared, *exports, folder / TARGET / "release" / "libiter_expand.a", "-o", module)
    [version] = re.findall('^version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)
    EXTENSION.parent.mkdir(exist_ok=True)
    write_whole(EXTENSION, module.read_bytes() + trailer("iter_expand", version, "wasm_eh"))
    return EXTENSION


if __name__ == "__main__":
    print(build_extension())
