"""The public question sets, as their README describes them."""

import json
from dataclasses import dataclass

from bench.rig import shared_data

NAMES = ("locomo", "xquad-de", "xquad-en", "xquad-de-en", "aws-docs")
_TUNING_CONVERSATIONS = ("conv-26", "conv-30", "conv-41")


@dataclass(frozen=True)
class Item:
    id: str
    group: str
    parent: str
    title: str
    text: str
    date: str | None = None
    speaker: str | None = None

    @property
    def said(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True)
class Query:
    id: str
    text: str
    relevant: tuple[str, ...]
    held_out: bool
    """No weight or threshold was fitted to it."""


@dataclass(frozen=True)
class Group:
    """A store of its own, with its answerable questions."""

    set: str
    name: str
    items: dict[str, Item]
    queries: list[Query]

    def removals(self) -> dict[str, list[Query]]:
        """Every second question, under the article that is taken away for it."""
        by_article: dict[str, list[Query]] = {}
        for query in self.queries[1::2]:
            by_article.setdefault(self.items[query.relevant[0]].parent, []).append(query)
        return by_article


def load(name: str, every: int = 1) -> list[Group]:
    """With `every`, a sample of the questions."""
    items = [Item(**row) for row in _rows(name, "corpus")]
    asked = [row for row in _rows(name, "queries") if row["answerable"]]
    parents = {item.id: item.parent for item in items}
    tuning = set(sorted(set(parents.values()))[::2])

    def query(row: dict) -> Query:
        tuned = parents[row["relevant"][0]] in tuning
        if name == "locomo":
            tuned = row["group"] in _TUNING_CONVERSATIONS
        return Query(row["id"], row["text"], tuple(row["relevant"]), not tuned)

    return [
        Group(
            name,
            group,
            {item.id: item for item in items if item.group == group},
            [query(row) for row in asked if row["group"] == group][::every],
        )
        for group in dict.fromkeys(item.group for item in items)
    ]


def _rows(name: str, part: str) -> list[dict]:
    with shared_data("retrieval", name, f"{part}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
