"""Keys."""

import click

from onefact.model.actors import Role
from onefact_api.cli.call import Call, command

_CREATE = """mutation($owner: String!, $grants: [Grant!]!, $expires: String) {
    keyCreate(owner: $owner, grants: $grants, expires: $expires) { key userErrors { code message } }
}"""
_REVOKE = "mutation($id: ID!) { keyRevoke(id: $id) { userErrors { code message } } }"
_EXPIRE = """mutation($id: ID!, $at: String) {
    keyExpire(id: $id, at: $at) { userErrors { code message } }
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
@click.option("--expires", metavar="TIME", help="When it stops working.")
def create(
    call: Call, owner: str, role: str, also: tuple[tuple[str, str], ...], expires: str | None
) -> None:
    """Make a key. It is shown once.

    \b
    onefact key create --owner support --role writer
    """
    here = call.server.query("{ space { name } }")["space"]["name"]
    grants = [{"space": space, "role": name.upper()} for space, name in ((here, role), *also)]
    secret = call.server.query(_CREATE, owner=owner, grants=grants, expires=expires)["keyCreate"][
        "key"
    ]
    call.result({"key": secret}, lambda: click.echo(secret))
    call.note(("It is not shown again. Give it to the agent as ONEFACT_KEY.", "dim"))


@command("list")
def list_(call: Call) -> None:
    """List the keys of the space."""
    keys = call.server.query("{ keys { id owner role createdAt expiresAt } }")["keys"]

    def show() -> None:
        for each in keys:
            until = f", until {each['expiresAt'][:16]}" if each["expiresAt"] else ""
            told = f"  {each['owner']}, {each['role'].lower()}, made {each['createdAt'][:10]}"
            call.say((each["id"], "bold"), told + until)
        if not keys:
            call.say("Only the server's local key opens this space.")

    call.result({"keys": keys}, show)


@command()
@click.argument("key_id", metavar="ID")
def revoke(call: Call, key_id: str) -> None:
    """Take a key's role in the space, at once."""
    call.server.query(_REVOKE, id=key_id)
    call.result({"id": key_id}, lambda: call.say("Revoked."))


@command()
@click.argument("key_id", metavar="ID")
@click.argument("at", metavar="TIME")
def expire(call: Call, key_id: str, at: str) -> None:
    """Set when a key stops working: a date, a time, or "never"."""
    call.server.query(_EXPIRE, id=key_id, at=None if at == "never" else at)
    call.result({"id": key_id}, lambda: call.say("Set."))


for subcommand in (create, list_, revoke, expire):
    key.add_command(subcommand)
COMMANDS = [key]
