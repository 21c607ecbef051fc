"""Keys."""

import click

from onefact.model.actors import Role
from onefact_api.cli.call import Call, command

_CREATE = """mutation($owner: String!, $grants: [Grant!]!) {
    keyCreate(owner: $owner, grants: $grants) { key userErrors { code message } }
}"""
_ROLES = click.Choice([role.value for role in Role], case_sensitive=False)


@click.group()
def key() -> None:
    """Manage the keys that agents and people sign in with."""


@command()
@click.option("--owner", required=True, metavar="NAME", help="Whom the key speaks for.")
@click.option("--role", required=True, type=_ROLES, help="Its role in the space.")
@click.option(
    "--also",
    type=(str, _ROLES),
    multiple=True,
    metavar="SPACE ROLE",
    help="A role in another space.",
)
def create(call: Call, owner: str, role: str, also: tuple[tuple[str, str], ...]) -> None:
    """Make a key. It is shown once.

    \b
    onefact key create --owner support --role writer
    """
    here = call.server.query("{ space { name } }")["space"]["name"]
    grants = [{"space": space, "role": name.upper()} for space, name in ((here, role), *also)]
    secret = call.server.query(_CREATE, owner=owner, grants=grants)["keyCreate"]["key"]
    call.result({"key": secret}, lambda: click.echo(secret))
    call.note(("It is not shown again. Give it to the agent as ONEFACT_KEY.", "dim"))


key.add_command(create)
COMMANDS = [key]
