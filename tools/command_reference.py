"""The reference of the command line, from its parser."""

from argparse import Action, ArgumentParser

from iter_expand._commands import COMMANDS

INTRODUCTION = """# Command reference

`make docs` writes this page from the commands, which `iter-expand COMMAND --help` describes too.
[Python and the command line](command-line.md) is the place to start.
"""


def written(action: Action) -> str:
    value = action.metavar or (", ".join(action.choices) if action.choices else action.dest.upper())
    if not action.option_strings:
        return str(value)
    return action.option_strings[-1] if action.nargs == 0 else f"{action.option_strings[-1]} {value}"


def page() -> str:
    parts = [INTRODUCTION]
    for module in COMMANDS:
        command = ArgumentParser(add_help=False)
        module.add_arguments(command)
        rows = "".join(f"| `{written(action)}` | {action.help} |\n" for action in command._actions)
        name = module.__name__.rpartition(".")[2]
        parts.append(f"## iter-expand {name}\n\n{module.__doc__}\n\n| Argument | Meaning |\n|---|---|\n{rows}")
    return "\n".join(parts)
