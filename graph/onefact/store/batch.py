"""Collects a write's nodes and edges, so that they reach Neo4j in one statement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from onefact.model.records import Edge, owner_id
from onefact.store.mapping import edge_properties

_UNIQUE = ("claim", "path_key")


@dataclass
class Batch:
    space: str
    created: dict[str, tuple[Sequence[str], dict[str, Any]]] = field(default_factory=dict)
    updated: dict[str, dict[str, Any]] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    linked: dict[Edge, Edge] = field(default_factory=dict)
    unlinked: set[Edge] = field(default_factory=set)
    owners: set[str] = field(default_factory=set)
    edited: set[str] = field(default_factory=set)
    retired: set[str] = field(default_factory=set)
    revived: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return any(
            (self.created, self.updated, self.deleted, self.linked, self.unlinked, self.owners)
        )

    def create(self, node_id: str, labels: Sequence[str], properties: Mapping[str, Any]) -> None:
        self.created[node_id] = (labels, {**properties, "id": node_id})

    def update(self, node_id: str, properties: Mapping[str, Any]) -> None:
        """Sets these properties; None removes one."""
        if node_id in self.created:
            self.created[node_id][1].update(properties)
        else:
            self.updated.setdefault(node_id, {}).update(properties)

    def delete(self, node_id: str) -> None:
        if self.created.pop(node_id, None):
            self.linked = {e: e for e in self.linked.values() if node_id not in (e.start, e.end)}
        self.deleted.add(node_id)

    def link(self, edge: Edge) -> None:
        self.linked[edge] = edge

    def unlink(self, edge: Edge) -> None:
        self.linked.pop(edge, None)
        self.unlinked.add(edge)

    def parameters(self) -> dict[str, Any]:
        """For `writes.apply`."""
        prefix = f"{self.space}/"
        return {
            "edited": [prefix + node for node in self.edited],
            # Neo4j checks a constraint at each SET, so two nodes cannot swap a value in one pass.
            "released": [
                [prefix + node, dict.fromkeys(name for name in _UNIQUE if name in properties)]
                for node, properties in self.updated.items()
                if any(name in properties for name in _UNIQUE)
            ],
            "updated": [[prefix + node, properties] for node, properties in self.updated.items()],
            "retired": [prefix + node for node in self.retired],
            "revived": [prefix + node for node in self.revived],
            "unlinked": [
                [prefix + e.start, e.type.value, prefix + e.end, e.written or "", e.through or ""]
                for e in self.unlinked
            ],
            "deleted": [prefix + node for node in self.deleted],
            "owners": [[prefix + owner_id(name), owner_id(name), name] for name in self.owners],
            "created": [
                [list(labels), _present({**properties, "uid": prefix + node, "space": self.space})]
                for node, (labels, properties) in self.created.items()
            ],
            "linked": [
                [prefix + e.start, e.type.value, prefix + e.end, _present(edge_properties(e))]
                for e in self.linked.values()
            ],
        }


def _present(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value is not None}
