"""python -m bench.propagation: marking and clearing, through HTTP, beside a bare marking."""

import itertools
import random
import statistics

from bench import rig
from onefact_api.connection import connect

_RECORDS = """UNWIND $ids AS id MATCH (model:Stored {uid: $space + '/' + $root})
CREATE (n:Stored:Record:Memory) SET n = model {
  .*, uid: $space + '/' + id, id: id, ref: id, name: id, text: id, fingerprint: id, statement: id,
  owner: 'owner-' + right(id, 1)
}"""
_EDGES = """UNWIND $edges AS edge
MATCH (a:Stored {uid: $space + '/' + edge[0]}) MATCH (b:Stored {uid: $space + '/' + edge[1]})
CREATE (a)-[:DERIVED_FROM {pin: 1, fingerprint: b.fingerprint}]->(b)"""
_BARE = """MATCH (:Stored {uid: $space + '/' + $root})<-[:DERIVED_FROM*]-(n)
WITH DISTINCT n %s n:Marked"""
_COUNTS = "{ space { stale suspect } }"


class Graph:
    """Memories in levels, each derived from some of the level above. They are put in directly."""

    def __init__(self, bare, levels: int, width: int, sources: int) -> None:
        self.server = connect(space := rig.fresh_space("propagation"))
        self.root = self.server.change({"memoryStore": {"text": "It is high."}})["ids"][0]
        self.bare, self._named, self._version = bare, {"space": space, "root": self.root}, 1
        self.ids = [[f"m-{level}-{n}" for n in range(width)] for level in range(levels)]
        self.size, rng = levels * width, random.Random(1)
        edges = [[record, self.root] for record in self.ids[0]]
        for above, level in itertools.pairwise(self.ids):
            edges += ([record, s] for record in level for s in rng.sample(above, sources))
        records = [record for level in self.ids for record in level]
        for query, name, rows in ((_RECORDS, "ids", records), (_EDGES, "edges", edges)):
            for start in range(0, len(rows), 10_000):
                bare.run(query, {name: rows[start : start + 10_000]} | self._named).consume()

    def floor(self) -> float:
        taken = rig.seconds(lambda: self.bare.run(_BARE % "SET", self._named).consume())
        self.bare.run(_BARE % "REMOVE", self._named).consume()
        return taken

    def revise(self, text: str, in_doubt: int) -> float:
        step = {"recordRevise": {"ref": f"{self.root}@{self._version}", "text": text}}
        taken, self._version = rig.seconds(lambda: self.server.change(step)), self._version + 1
        assert sum(self.server.query(_COUNTS)["space"].values()) == in_doubt
        return taken

    def times(self, rounds: int) -> list[float]:
        """Of the floor, of marking, and of clearing. The first round only warms up."""
        taken = [
            (self.floor(), self.revise("It is low.", self.size), self.revise("It is high.", 0))
            for _ in range(rounds + 1)
        ]
        return [statistics.median(each) for each in zip(*taken[1:], strict=True)]


def main() -> None:
    rig.own_home("propagation")
    connect().close()
    with rig.driver() as driver, driver.session(database="neo4j") as bare:
        wide = Graph(bare, 100, 1_000, 3)
        graphs = {"100,000 dependents, 298,000 edges": wide}
        graphs |= {f"A chain of {n:,}": Graph(bare, n, 1, 1) for n in (1_000, 10_000)}
        rows = []
        for name, graph in graphs.items():
            floor, *ours = graph.times(3)
            rows.append([name, f"{floor:.2f} s", *(f"{s:.2f} s ({s / floor:.1f})" for s in ours)])
        rig.table(["", "Bare marking", "Mark", "Clear"], rows)

        wide.revise("It is low.", wide.size)
        server, prose, first = wide.server, rig.Prose(1), iter(wide.ids[0])
        change = server.query("{ space { change } }")["space"]["change"]
        page = "query($n: Int) { reportPage(change: $n, first: 50) }"
        small = rig.medians(
            {
                "Confirm one that frees nothing else": lambda: server.change(
                    {"recordConfirm": {"refs": [next(first)]}}
                ),
                "Store a memory": lambda: server.change(
                    {"memoryStore": {"text": prose.sentence()}}
                ),
            },
            20,
            20,
        )
        small |= rig.medians({"The report as a page": lambda: server.query(page, n=change)}, 3, 1)
        rig.table(["With 100,000 in doubt", ""], [[n, f"{ms:.0f} ms"] for n, ms in small.items()])


if __name__ == "__main__":
    main()
