"""What an owner sees of a proposal before deciding."""

from onefact.model.records import Record
from onefact.model.refusals import Refusal
from onefact.proposals.proposing import ProposalAccept
from onefact.service.session import Session
from onefact.staleness.report import Report
from onefact.store.database import Reader
from onefact.store.mapping import to_record


async def open_proposals(
    reader: Reader, *, first: int, owner: str | None = None, after: int = 0, after_id: str = ""
) -> list[Record]:
    """The oldest first. With `owner`, those that this owner is to decide."""
    rows = await reader.rows("proposals.open", owner=owner, after=[after, after_id], limit=first)
    return [to_record(row["record"]) for row in rows]


async def effect_of(session: Session, proposal: Record, target: Record | None) -> Report | None:
    """What accepting it would flag; None where it could not be accepted as it stands."""
    system = await session.service.open_as_system(session.space.name)
    accepting = ProposalAccept(ref=proposal.id, over_version=target.version if target else None)
    try:
        preview = (await system.change(accepting, dry_run=True)).preview
    except Refusal:
        return None
    return preview.report if preview else None
