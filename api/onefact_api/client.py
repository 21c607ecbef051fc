"""A small typed client.

    with Client() as memory, memory.run("Restore a volume") as run:
        print(run.briefing)
        keep = memory.read("ops/backups#^keep")
        run.infer("Three-week-old data can be restored.", sources=[keep])
        run.done = "Restored it."

A refusal is raised as `Refusal`, and a server that cannot be reached as `SetupError`.
"""

import contextlib
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from onefact.model.refusals import Code, Refusal, SetupError
from onefact_api.connection import Connection, connect

__all__ = ["Client", "Code", "Found", "Hit", "Record", "Refusal", "Run", "SetupError"]

_RECORD = "ref version text owner freshness"
_READ = f"query($ref: String!, $asOf: String) {{ record(ref: $ref, asOf: $asOf) {{ {_RECORD} }} }}"
_SEARCH = """query($text: String!, $budget: Int, $limit: Int, $asOf: String) {
    search(text: $text, budget: $budget, limit: $limit, asOf: $asOf) {
        hits { versioned_ref: versionedRef text freshness why } answerable confidence text
    }
}"""
_START = """mutation($task: String, $budget: Int, $id: String) {
    runStart(task: $task, budget: $budget, clientId: $id) {
        run briefing { text } userErrors { code message }
    }
}"""


@dataclass(frozen=True)
class Record:
    ref: str
    version: int
    text: str
    owner: str
    freshness: str

    @property
    def versioned_ref(self) -> str:
        return f"{self.ref}@{self.version}"


@dataclass(frozen=True)
class Hit:
    versioned_ref: str
    text: str
    freshness: str
    why: str


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    answerable: bool
    confidence: float
    text: str
    """All of it, printed for an agent."""


Source = str | Record | Hit
"""A ref, or what was read: then the version that was read is pinned."""


def _refs(sources: Sequence[Source]) -> list[str]:
    return [source if isinstance(source, str) else source.versioned_ref for source in sources]


class Client:
    """With no `url`, it uses ONEFACT_URL and ONEFACT_KEY, or else this machine's own server."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        space: str | None = None,
        owner: str | None = None,
    ) -> None:
        if bool(url) != bool(key):
            raise SetupError("Give both `url` and `key`, or neither.")
        self._server = Connection(url, key, space, owner) if url and key else connect(space, owner)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()

    def graphql(self, query: str, **variables: Any) -> Any:
        """The reply's data, for all that has no method here."""
        return self._server.query(query, **variables)

    def read(self, ref: str, *, as_of: str | None = None) -> Record:
        return Record(**self.graphql(_READ, ref=ref, asOf=as_of)["record"])

    def search(
        self,
        text: str,
        *,
        budget: int | None = None,
        limit: int | None = None,
        as_of: str | None = None,
    ) -> Found:
        found = self.graphql(_SEARCH, text=text, budget=budget, limit=limit, asOf=as_of)["search"]
        return Found(**found | {"hits": [Hit(**hit) for hit in found["hits"]]})

    def create(self, path: str, text: str, *, when: str) -> Record:
        return self._write({"documentCreate": {"path": path, "text": text, "when": when}})

    def state(
        self, into: str, text: str, *, key: str | None = None, sources: Sequence[Source] = ()
    ) -> Record:
        fact = {"into": into, "text": text, "key": key, "sources": _refs(sources)}
        return self._write({"factState": fact})

    def revise(
        self, record: Source, text: str, *, reason: str | None = None, confirm: bool = False
    ) -> Record:
        revision = {"ref": _refs([record])[0], "text": text, "confirm": confirm}
        return self._write({"recordRevise": revision}, reason=reason)

    def confirm(self, record: Source, *, seen: Sequence[Source] | None = None) -> Record:
        versions = None if seen is None else _refs(seen)
        return self._write({"recordConfirm": {"refs": _refs([record])}}, seen=versions)

    @contextlib.contextmanager
    def run(
        self, task: str, *, budget: int | None = None, client_id: str | None = None
    ) -> Iterator["Run"]:
        """Leaving the block closes the run. An exception only ends it, so the next is reminded."""
        started = self.graphql(_START, task=task, budget=budget, id=client_id)["runStart"]
        run = Run(self, started["run"], started["briefing"]["text"])
        try:
            yield run
        except BaseException:
            with contextlib.suppress(Refusal, SetupError):
                self._server.change({"runEnd": {"run": run.id}})
            raise
        entry = {"task": task, "done": run.done, "decision": run.decision, "open": run.open}
        self._write({"runClose": {"run": run.id, **entry}})

    def _write(self, step: dict[str, Any], **options: Any) -> Record:
        """Tried twice under one request id, so a lost reply neither loses nor doubles it."""
        options |= {"requestId": uuid.uuid4().hex, "select": f"record {{ {_RECORD} }}"}
        try:
            payload = self._server.change(step, **options)
        except SetupError:
            payload = self._server.change(step, **options)
        return Record(**payload["record"])


@dataclass
class Run:
    """What it learns is stored at once. `done`, `decision` and `open` go into its journal entry."""

    _client: Client = field(repr=False)
    id: str
    briefing: str
    done: str | None = None
    decision: str | None = None
    open: str | None = None

    def remember(
        self, text: str, *, sources: Sequence[Source] = (), contradicts: Sequence[Source] = ()
    ) -> Record:
        memory = {"text": text, "sources": _refs(sources), "contradicts": _refs(contradicts)}
        return self._client._write({"memoryStore": {**memory, "run": self.id}})

    def infer(self, text: str, *, sources: Sequence[Source]) -> Record:
        memory = {"text": text, "kind": "INFERENCE", "sources": _refs(sources)}
        return self._client._write({"memoryStore": {**memory, "run": self.id}})

    def learn(self, text: str, *, trigger: str, correction: str) -> Record:
        lesson = {"text": text, "trigger": trigger, "correction": correction}
        return self._client._write({"lessonLearn": {**lesson, "run": self.id}})
