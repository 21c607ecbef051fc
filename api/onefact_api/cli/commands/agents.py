"""Connecting an agent."""

import contextlib
import sys
from pathlib import Path

import click

from onefact_api.cli import claude_code
from onefact_api.cli.call import Call, command
from onefact_api.cli.hooks import Hooks

_OWNER = click.option("--owner", metavar="NAME", help="With a curator's key: whom to act as.")


@command()
@_OWNER
def mcp(call: Call, owner: str | None) -> None:
    """Serve MCP on standard input and output. The server is reached, or started, when needed."""
    import asyncio

    from onefact_api.mcp.server import serve_stdio

    asyncio.run(serve_stdio(call.space, owner))


@command()
@click.argument("event", type=click.Choice(["start", "end"]))
@_OWNER
def hook(call: Call, event: str, owner: str | None) -> None:
    """Brief an agent, or log that its run has ended. It always exits 0.

    It reads the client's JSON from standard input, and keys the run by its `session_id`.
    """
    # Whatever is wrong here must not stop the agent.
    with contextlib.suppress(Exception):
        hooks = Hooks(call.space, owner, "" if sys.stdin.isatty() else sys.stdin.read())
        if event == "start":
            click.echo(hooks.start().encode(errors="replace"), nl=False)
        else:
            hooks.end()


@command()
@click.argument("client", type=click.Choice(["claude-code"]))
@_OWNER
@click.option("--user", is_flag=True, help="For all your projects, not only this folder.")
@click.option("--undo", is_flag=True, help="Take onefact out again.")
def connect(call: Call, client: str, owner: str | None, user: bool, undo: bool) -> None:
    """Add the MCP server, and hooks that brief at the start and log the end of every run.

    It edits .mcp.json and .claude/settings.json, and keeps all else in them.
    """
    chosen = {"--space": call.space, "--owner": owner}
    flags = None if undo else [f"{flag}={value}" for flag, value in chosen.items() if value]
    changed = claude_code.configure(Path.home() if user else Path.cwd(), user=user, flags=flags)

    def show() -> None:
        for file in changed:
            call.say(f"Changed {file}")
        call.say(f"It takes effect when {client} starts." if changed else "Nothing had to change.")

    call.result({"changed": list(map(str, changed))}, show)


COMMANDS = [mcp, hook, connect]
