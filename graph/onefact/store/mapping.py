"""Between the model's values and the properties that Neo4j stores."""

import json
from dataclasses import asdict, fields
from typing import Any

from onefact.model.actors import Space
from onefact.model.findings import Finding, FindingKind, Place
from onefact.model.kinds import Freshness, Kind
from onefact.model.records import Change, Edge, EdgeType, Record
from onefact.store.database import Row

_RECORD_FIELDS = tuple(
    f.name for f in fields(Record) if f.name not in ("details", "freshness", "kind", "chain")
)
_BOOKKEEPING = ("uid", "space", "name")
_CAPTION_CHARS = 60


def to_space(node: Row) -> Space:
    settings = json.loads(node.get("settings") or "{}")
    expiry, restoring = node.get("next_expiry"), node.get("restoring", False)
    return Space(node["name"], node["change"], settings, expiry, node["epoch"], restoring)


def to_record(row: Row) -> Record:
    """From the `record` fragment's projection of a record or a revision."""
    details = {k: v for k, v in row.items() if v is not None and k not in _BOOKKEEPING}
    details["id"] = details.pop("record", details["id"])
    known = {name: details.pop(name) for name in _RECORD_FIELDS if name in details}
    return Record(
        kind=Kind(details.pop("kind")),
        freshness=Freshness(details.pop("freshness")),
        chain=tuple(details.pop("chain", ())),
        details=details,
        **known,
    )


def record_properties(record: Record) -> dict[str, Any]:
    properties = {name: getattr(record, name) for name in _RECORD_FIELDS}
    named = record.ref != record.id
    return {
        **record.details,
        **properties,
        "kind": record.kind.value,
        "chain": list(record.chain) or None,
        "retired": record.retired or None,
        # The caption in Neo4j Browser.
        "name": record.ref if named else " ".join(record.text[:_CAPTION_CHARS].split()),
    }


def to_edge(row: Row) -> Edge:
    """From the `edge` fragment's projection."""
    details = dict(row["properties"])
    return Edge(
        row["start"],
        EdgeType(row["type"]),
        row["end"],
        details.pop("written", None),
        details.pop("through", None),
        details.pop("pin", None),
        details.pop("fingerprint", None),
        details,
    )


def edge_properties(edge: Edge) -> dict[str, Any]:
    return {
        **edge.details,
        "written": edge.written,
        "through": edge.through,
        "pin": edge.pin,
        "fingerprint": edge.fingerprint,
    }


def to_finding(node: Row) -> Finding:
    details = {k: v for k, v in node.items() if k not in _BOOKKEEPING}
    spans = details.pop("spans")
    marks = details.pop("words", ())
    marked = list(zip(marks[::3], marks[1::3], marks[2::3], strict=True))
    words = (tuple((a, b) for at, a, b in marked if at == n) for n in range(len(spans) // 2))
    places = zip(details.pop("records"), spans[::2], spans[1::2], words, strict=True)
    return Finding(
        id=details.pop("id"),
        kind=FindingKind(details.pop("kind")),
        template=details.pop("template"),
        places=tuple(Place(*place) for place in places),
        scope=details.pop("scope", None),
        waits_for=details.pop("waits_for", None),
        score=details.pop("score"),
        dismissed=details.pop("dismissed"),
        change=details.pop("change"),
        details=details,
    )


def finding_properties(finding: Finding) -> dict[str, Any]:
    return {
        **finding.details,
        "name": finding.kind.value,
        "kind": finding.kind.value,
        "template": finding.template,
        "records": [place.record for place in finding.places],
        "spans": [offset for place in finding.places for offset in (place.start, place.end)],
        "words": [n for at, p in enumerate(finding.places) for w in p.words for n in (at, *w)]
        or None,
        "scope": finding.scope,
        "waits_for": finding.waits_for,
        "score": finding.score,
        "dismissed": finding.dismissed,
        "change": finding.change,
    }


def to_change(node: Row) -> Change:
    values: dict[str, Any] = {f.name: node[f.name] for f in fields(Change) if f.name in node}
    values |= {k: tuple(v) for k, v in values.items() if isinstance(v, list)}
    return Change(**values)


def change_properties(change: Change) -> dict[str, Any]:
    values = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(change).items()}
    return {**values, "name": f"change {change.number}"}
