"""Brings a store to this release's schema, one numbered file in `migrations/` at a time.

Every statement in a migration can be run twice, so a start that was cut short, or two starts at
once, end in the same schema.
"""

from importlib.resources import files

from onefact.model.refusals import SetupError
from onefact.store.database import Database, Transaction
from onefact.store.queries import LANGUAGE, without_comments


def migrations() -> dict[int, list[str]]:
    found = {}
    for file in (files("onefact.store") / "migrations").iterdir():
        statements = without_comments(file.read_text(encoding="utf-8")).split(";")
        found[int(file.name.partition("_")[0])] = [s.strip() for s in statements if s.strip()]
    return dict(sorted(found.items()))


async def migrate(database: Database) -> None:
    known = migrations()
    applied = {row["number"] for row in await database.rows("schema.applied")}
    if unknown := applied - known.keys():
        raise SetupError(
            f"This store was written by a newer onefact (its schema is {max(unknown)}, this "
            f"release knows {max(known)}). It was left untouched. Upgrade onefact."
        )
    for number in (number for number in known if number not in applied):
        for statement in known[number]:

            async def run(transaction: Transaction, cypher: str = statement) -> None:
                await transaction.run(LANGUAGE + cypher)

            await database.transaction(run)
        await database.write("schema.await_indexes")
        await database.write("schema.record_migration", number=number)
