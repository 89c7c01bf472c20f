"""The `micromouse` command.

Each subcommand imports numpy, numba and the like inside its function, so that `--help` is quick.
"""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from micromouse.errors import InputError

COMMANDS = (
    "race",
    "solve",
    "bench",
    "replay",
    "explain",
    "generate",
    "convert",
    "mms",
    "calibrate",
    "emulate",
    "pair",
)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """The command NAME is the function NAME in the module `micromouse.cli.NAME`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"micromouse.cli.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, OSError) as error:
            raise _BadInput(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="micromouse")
def main() -> None:
    """Race, solve and study micromouse mazes.

    Exit status: 0 done, 1 no route or a failed race, 2 bad input.
    """
    # Sweeping up numba's many objects would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
