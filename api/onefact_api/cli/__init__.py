"""The command line: a GraphQL client. Each module in `commands` adds those in its `COMMANDS`."""

import importlib
import pkgutil
from functools import cache

import click

from onefact_api.cli import commands


@cache
def group() -> click.Group:
    @click.group(context_settings={"help_option_names": ["-h", "--help"]})
    @click.version_option(package_name="onefact")
    @click.option("--space", metavar="NAME", hidden=True)
    @click.option("--json", "as_json", is_flag=True, hidden=True)
    def onefact(space: str | None, as_json: bool) -> None:
        """A shared memory for AI agents: one owner per fact, and every change followed downstream.

        \b
        Start with:
          onefact demo
          onefact import ~/notes
        """

    for found in pkgutil.iter_modules(commands.__path__):
        for command in importlib.import_module(f"{commands.__name__}.{found.name}").COMMANDS:
            onefact.add_command(command)
    return onefact


def main() -> None:
    group()(prog_name="onefact")
