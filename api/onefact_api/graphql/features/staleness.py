"""What is in doubt, and why."""

from typing import Annotated

import strawberry

from onefact.findings.showing import open_findings
from onefact.model.findings import FindingKind
from onefact.staleness.confirming import RecordConfirm
from onefact.staleness.report import Worklists, doubts
from onefact_api.graphql.context import Info
from onefact_api.graphql.findings import Finding
from onefact_api.graphql.paging import After, First, Page, page, position, size
from onefact_api.graphql.reports import Report, ReportItem, item_page, report, wanted

COMMANDS = [RecordConfirm]


@strawberry.type
class Query:
    @strawberry.field(description="The stale records, sources before what rests on them.")
    async def stale(
        self,
        info: Info,
        owner: str | None = None,
        suspect: Annotated[bool, strawberry.argument(description="List suspect ones too.")] = False,
        first: First = 50,
        after: After = None,
    ) -> Page[ReportItem]:
        session = info.context.session
        chosen, cache = wanted(first, after, owner), session.service.get(Worklists)
        return item_page(*await doubts(session, chosen, suspect=suspect, cache=cache))

    @strawberry.field(description="The propagation report of a change, or of all that is open.")
    async def report(
        self,
        info: Info,
        change: int | None = None,
        owner: Annotated[str | None, strawberry.argument(description="Only its items.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Report:
        return await report(info, change, wanted(first, after, owner))

    @strawberry.field(description="Open findings, by kind, the likeliest first.")
    async def findings(
        self,
        info: Info,
        kinds: list[FindingKind] | None = None,
        owner: str | None = None,
        first: First = 50,
        after: After = None,
    ) -> Page[Finding]:
        last = position(after, str, float, str)
        found = await open_findings(info.context.session, kinds, owner, size(first) + 1, last)
        return page(found, first, lambda shown: shown.position, lambda s: Finding(shown=s))
