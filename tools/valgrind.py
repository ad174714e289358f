"""Runs the SQL tests in the DuckDB shell under valgrind, and fails on any invalid access or definite leak."""

import subprocess
import tempfile
from pathlib import Path

from iter_expand._commands.shell import shell_command
from sqllogic import cases

ROOT = Path(__file__).resolve().parent.parent
FOUND_ERRORS = 99

if __name__ == "__main__":
    for path in sorted((ROOT / "tests").glob("*/*.test")):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "examples").symlink_to(ROOT / "examples")
            log = Path(folder) / "valgrind.log"
            options = [
                f"--error-exitcode={FOUND_ERRORS}",
                f"--log-file={log}",
                "--leak-check=full",
                "--errors-for-leak-kinds=definite",
            ]
            script = ".bail off\n" + "".join(f"{case.sql};\n" for case in cases(path))
            done = subprocess.run(
                ["valgrind", *options, *shell_command()], input=script, cwd=folder, capture_output=True, text=True
            )
            # The shell itself exits with 1, as some statements are meant to fail.
            if done.returncode not in (0, 1):
                raise SystemExit(log.read_text())
            print(path.name, log.read_text().splitlines()[-1])
