"""Deleting a whole space."""

from onefact.model.actors import Role
from onefact.model.kinds import Kind
from onefact.model.refusals import Code, Refusal
from onefact.recall.rebuilding import remove_some
from onefact.service.session import Session
from onefact.store.database import Row, Transaction

_AT_ONCE = 5_000


class _Stepwise:
    """Commits each query by itself, so that a large space needs little memory."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def rows(self, name: str, /, **parameters: object) -> list[Row]:
        database = self._session.service.database
        return await database.write(name, space=self._session.space.name, **parameters)


async def delete_space(session: Session, name: str) -> dict[Kind, int]:
    """Returns how many records of each kind there were. If it is cut short, call it again."""
    session.actor.require(Role.CURATOR, "delete a space")
    if name != session.space.name:
        message = f"This request is for the space {session.space.name!r}. Repeat that name."
        raise Refusal(Code.INVALID, message, field="name")
    if not session.space_exists:
        raise Refusal(Code.NOT_FOUND, f"There is no space {name!r}.", field="name")
    steps = _Stepwise(session)

    async def held(transaction: Transaction) -> dict[Kind, int]:
        await session.lock(transaction, None)
        counts = {Kind(row["kind"]): row["count"] for row in await steps.rows("history.kinds")}
        while await remove_some(steps):
            pass
        while (await steps.rows("history.delete_some", limit=_AT_ONCE))[0]["deleted"]:
            pass
        await transaction.rows("history.delete_space", space=name)
        return counts

    async with session.service.turn(name):
        return await session.service.database.transaction(held)
