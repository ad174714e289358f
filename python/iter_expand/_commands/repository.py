"""Write a signed extension repository, and print the SQL that installs from it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from iter_expand._core.errors import UsageError
from iter_expand._export import repository


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("folder", metavar="FOLDER", type=Path, help="where to write it")
    command.add_argument("--key", required=True, metavar="KEY.pem", type=Path, help="a private RSA key of 2048 bits")
    command.add_argument(
        "--name", default="iter_expand", help="what the SQL calls the repository. The default is iter_expand"
    )
    command.add_argument("--url", help="where users will find FOLDER. The default is its absolute path")


def run(arguments: Namespace) -> None:
    if not repository.NAME.fullmatch(arguments.name):
        raise UsageError(f"--name may hold letters, digits, _ and -, with single dots between them: {arguments.name!r}")
    public_key = repository.write(arguments.folder, arguments.key)
    print(repository.statements(arguments.name, arguments.url or str(arguments.folder.absolute()), public_key))
