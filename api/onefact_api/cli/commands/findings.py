"""Finding drift, listing findings and mending them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from onefact.model.findings import FindingKind
from onefact_api.cli import views
from onefact_api.cli.call import Call, command, styled

_FINDINGS = """query($kinds: [FindingKind!], $owner: String, $after: String) {
    findings(kinds: $kinds, owner: $owner, first: 500, after: $after) {
        nodes { id kind refs paths message owner score places { record { ref } line text words } }
        pageInfo { hasNextPage endCursor }
    }
}"""
_AUDIT = """mutation($all: Boolean!) { spaceAudit(everything: $all) {
    records statements raised closed limits userErrors { code message }
} }"""
_DRIFT = ("CONFLICT", "COPY", "LEFT_BEHIND")
_SHOWN_BY_AUDIT = 15


def _listed(call: Call, kinds: Sequence[str], owner: str | None = None) -> list[dict[str, Any]]:
    return list(call.server.pages(_FINDINGS, "findings", kinds=kinds or None, owner=owner))


def _show(call: Call, found: list[dict[str, Any]], most: int | None = None) -> None:
    for kind, number in Counter(finding["kind"] for finding in found).items():
        call.say((kind, "bold yellow"), (f"  {number:,}", "dim"))
        for finding in [finding for finding in found if finding["kind"] == kind][:most]:
            views.indented(call, styled(finding["message"], (f" [{finding['id']}]", "dim")), 2)
        if most and number > most:
            call.say(f"  And {number - most:,} more: {call.hint(f'findings --kind {kind}')}")
    if not found:
        call.say(("No findings.", "green"))
    elif any(finding["kind"] in _DRIFT for finding in found):
        call.say(("\nTo mend one: onefact mend ID correct|embed|derive|dismiss", "dim"))


@command()
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice([kind.value for kind in FindingKind], case_sensitive=False),
    help="Only this kind.",
)
@click.option("--owner", metavar="NAME", help="Only those that this owner is to mend.")
def findings(call: Call, kinds: tuple[str, ...], owner: str | None) -> None:
    """List what to look at beside staleness: copies, conflicts, broken links, overrun budgets."""
    found = _listed(call, kinds, owner)
    call.result({"findings": found}, lambda: _show(call, found))


@command()
@click.option("--all", "everything", is_flag=True, help="Also look again at what has not changed.")
def audit(call: Call, everything: bool) -> None:
    """Find the statements that repeat or contradict each other. It needs no markup.

    The first audit that needs it downloads a model of 560 MB.
    """
    server = call.server
    with call.progress() as progress:
        progress("Comparing statements", 0, 1)
        done = server.query(_AUDIT, all=everything)["spaceAudit"]
    found = _listed(call, _DRIFT)
    done.pop("userErrors")

    def show() -> None:
        read = f"{views.count(done['statements'], 'statement')} in {done['records']:,} records"
        call.say(f"Looked at {read}: {done['raised']:,} new findings.\n")
        _show(call, found, _SHOWN_BY_AUDIT)

    call.result({**done, "findings": found}, show)
    for limit in done["limits"]:
        call.note(("Some may be missing. ", "yellow"), limit)


@command()
@click.argument("finding", metavar="ID")
@click.argument(
    "action", type=click.Choice(["correct", "embed", "derive", "contradict", "dismiss"])
)
@click.option("--keep", type=int, metavar="N", help="The place that is right, counted from 0.")
@click.option("--text", help="For correct: the statement's new words.")
@click.option("--dry-run", is_flag=True, help="Show the edit, and change nothing.")
def mend(
    call: Call, finding: str, action: str, keep: int | None, text: str | None, dry_run: bool
) -> None:
    """Mend a finding. The place that its message names last is kept, unless --keep says otherwise.

    \b
    correct     gives the other places the value of the one that is kept
    embed       makes that one a fact, and the others show it
    derive      makes that one a fact, and the others cite it
    contradict  records a memory as evidence against it
    dismiss     closes the finding for good
    """
    step = {"findingMend": {"id": finding, "how": action.upper(), "keep": keep, "text": text}}
    payload = call.server.change(step, select=f"report {{ {views.REPORT} }}", dryRun=dry_run)

    def show() -> None:
        if payload["report"] and payload["report"]["edits"]:
            views.show_report(call, payload["report"])
        call.say("Nothing was changed." if dry_run else "Done.")

    call.result(payload, show)
    call.warn(payload["warnings"])


COMMANDS = [findings, audit, mend]
