"""onefact, through its public API, used as its replies tell a writer to."""

from bench import rig
from bench.handover.interface import Event, Question, Reply, Shown
from onefact.model.refusals import Code, Refusal
from onefact_api.connection import Connection, connect

_SEARCH = """query($text: String!, $budget: Int!) { search(text: $text, budget: $budget) {
    text answerable hits { text freshness disputed standing }
} }"""
_VERSION = "query($ref: String!) { record(ref: $ref) { version } }"
_STALE = "{ stale(first: 1000) { nodes { record { id } } } }"


class Onefact:
    def __init__(self) -> None:
        self._space = rig.fresh_space("handover")
        self._curator = connect(self._space)
        self._writers: dict[str, Connection] = {}
        self._topics: set[str] = set()
        self._facts: dict[str, str] = {}
        self._embeds: set[str] = set()
        self._settled = False

    def tell(self, event: Event) -> None:
        if event.kind == "note":
            self._note(event)
        elif event.kind == "lesson":
            lesson = {"text": event.text, "trigger": event.when, "correction": "It went wrong."}
            self._change(event, "lessonLearn", lesson)
        elif event.kind == "journal":
            self._change(event, "journalAppend", {"task": event.text})
        elif event.kind == "gap":
            self._change(event, "gapMark", {"since": event.when, "until": str(event.until)})
        else:
            self._change(event, "areaSet", {"area": event.topic, "lifetime": "ARCHIVED"})

    def _change(self, event: Event, action: str, arguments: dict) -> list[str]:
        if event.owner not in self._writers:
            self._writers[event.owner] = connect(self._space, event.owner)
        return self._writers[event.owner].change({action: arguments}, validFrom=str(event.day))[
            "ids"
        ]

    def _note(self, event: Event) -> None:
        if event.topic not in self._topics:
            self._topics.add(event.topic)
            title = f"# {event.topic.rpartition('/')[2]}\n"
            self._change(
                event, "documentCreate", {"path": event.topic, "text": title, "when": event.when}
            )
        said = {"text": event.text, "sources": [self._facts[note] for note in event.cites] or None}
        if event.id in self._embeds:
            return
        try:
            if event.id in self._facts:
                self._revise(event, said)
            else:
                [self._facts[event.id]] = self._change(
                    event, "factState", {"into": event.topic, **said}
                )
        except Refusal as refusal:
            if refusal.code is not Code.ALREADY_OWNED:
                raise
            if event.id not in self._facts:
                self._embeds.add(event.id)
                self._change(
                    event, "documentAppend", {"ref": event.topic, "text": f"![[{refusal.refs[0]}]]"}
                )

    def _revise(self, event: Event, said: dict) -> None:
        fact, before = self._facts[event.id], self._stale()
        version = self._curator.query(_VERSION, ref=fact)["record"]["version"]
        self._change(event, "recordRevise", {"ref": f"{fact}@{version}", "confirm": True, **said})
        # Whoever only rewords a rule confirms what that alone has flagged.
        if event.same_meaning and (flagged := self._stale() - before):
            self._change(event, "recordConfirm", {"refs": sorted(flagged)})

    def _stale(self) -> set[str]:
        return {node["record"]["id"] for node in self._curator.query(_STALE)["stale"]["nodes"]}

    def ask(self, question: Question, budget: int) -> Reply:
        if not self._settled:
            rig.settle(self._curator)
            self._settled = bool(self._curator.query("mutation { spaceAudit { raised } }"))
        found = self._curator.query(_SEARCH, text=question.text, budget=budget)["search"]
        shown = [
            Shown(h["text"], bool(h["disputed"]) or (h["freshness"], h["standing"]) != _SOUND)
            for h in found["hits"]
        ]
        return Reply(shown, len(found["text"]), not found["answerable"])

    def close(self) -> None:
        for connection in (self._curator, *self._writers.values()):
            connection.close()


_SOUND = ("FRESH", "CURRENT")
