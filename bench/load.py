"""python -m bench.load: a hundred agents, with no pause, on two server processes and one space."""

import argparse
import os
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from bench import latency, rig
from onefact.local.daemon import Daemon
from onefact.local.home import Home
from onefact.local.neo4j import EmbeddedNeo4j
from onefact.model.refusals import Refusal
from onefact_api.connection import Connection, connect, start_local

_KEY = """mutation($owner: String!, $space: String!) {
    keyCreate(owner: $owner, grants: [{space: $space, role: WRITER}]) { key }
}"""
_START = "mutation { runStart { run briefing { text } userErrors { code message } } }"
_SEARCH = "query($text: String!) { search(text: $text, budget: 2000) { text } }"
_CLOSE = """mutation($run: String, $task: String!) {
    runClose(run: $run, task: $task) { ids userErrors { code message } }
}"""
_MEMORIES = """query($after: String) { memories(first: 1000, after: $after) {
    nodes { id occurrences { at } } pageInfo { hasNextPage endCursor }
} }"""


class Agent:
    def __init__(self, server: Connection, number: int) -> None:
        self.server, self.prose = server, rig.Prose(1_000 + number)
        self.times: dict[str, list[float]] = defaultdict(list)
        self.errors: Counter[str] = Counter()
        self.memories: list[str] = []
        self.revisions, self.closed, self.path = 0, 0, f"agents/agent-{number}"
        text = f"Agent {number} has done 0 runs. ^k\n"
        server.change({"documentCreate": {"path": self.path, "text": text, "when": "Always."}})
        self.said = text.replace("0 runs. ^k\n", "{} runs.")

    def ask(self, lean: rig.Lean, name: str, query: str, **variables: object):
        began = time.perf_counter()
        reply = lean.query(query, **variables)
        self.times[name].append(1000 * (time.perf_counter() - began))
        return next(iter(reply.values()))

    def work(self, until: float) -> None:
        lean = rig.Lean(self.server)
        while time.monotonic() < until:
            try:
                run = self.ask(lean, "Start a run", _START)["run"]
                for _ in range(2):
                    self.ask(lean, "Search", _SEARCH, text=self.prose.words(5))
                stored = self.ask(
                    lean, "Store a memory", latency.REMEMBER, text=self.prose.sentence()
                )
                self.memories += stored["ids"]
                ref, text = (
                    f"{self.path}#^k@{self.revisions + 1}",
                    self.said.format(self.revisions + 1),
                )
                self.ask(lean, "Revise a fact", latency.REVISE, ref=ref, text=text)
                self.revisions += 1
                self.ask(lean, "Close the run", _CLOSE, run=run, task=self.prose.words(6))
                self.closed += 1
            except (Refusal, OSError) as error:
                self.errors[str(error)[:80]] += 1
                lean = rig.Lean(self.server)


def _second_server(home: Home) -> tuple[Home, str]:
    at, second = EmbeddedNeo4j(home).start(), Home(f"{home.path}-second")
    named = {"NEO4J_URI": at.uri, "NEO4J_USERNAME": at.user, "NEO4J_PASSWORD": at.password}
    os.environ.update(named)
    try:
        return second, start_local(second)
    finally:
        for name in named:
            del os.environ[name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    home, space = rig.own_home("load"), rig.fresh_space("load")
    with closing(connect(space)) as curator, tempfile.TemporaryDirectory() as folder:
        latency.write_notes(Path(folder), rig.Prose(1), range(100))
        latency.import_until_found(curator, Path(folder))
        rig.settle(curator)
        second, url = _second_server(home)
        agents = []
        for number in range(options.agents):
            key = curator.query(_KEY, owner=f"agent-{number}", space=space)["keyCreate"]["key"]
            agents.append(Agent(Connection((curator.url, url)[number % 2], key, space), number))
        before, began = curator.query("{ space { change } }")["space"]["change"], time.monotonic()
        with ThreadPoolExecutor(len(agents)) as pool:
            list(pool.map(lambda agent: agent.work(began + options.seconds), agents))
        _report(curator, agents, before, time.monotonic() - began)
        Daemon(second).stop()


def _report(curator: Connection, agents: list[Agent], before: int, seconds: float) -> None:
    rows, requests = [], 0
    for name in agents[0].times:
        times = [taken for agent in agents for taken in agent.times[name]]
        cuts, requests = statistics.quantiles(times, n=100), requests + len(times)
        rows.append([name, f"{len(times):,}", f"{cuts[49]:,.0f} ms", f"{cuts[98]:,.0f} ms"])
    rig.table(["", "Requests", "p50", "p99"], rows)
    stored = [m["id"] for m in curator.pages(_MEMORIES, "memories") for _ in m["occurrences"]]
    searches = sum(len(agent.times["Search"]) for agent in agents)
    state = curator.query("{ space { change } violations { message } }")
    print(f"{requests / seconds:.1f} requests a second")
    print("Errors:", dict(sum((agent.errors for agent in agents), Counter())))
    print("Each memory once:", sorted(stored) == sorted(m for a in agents for m in a.memories))
    print("One change for each write:", state["space"]["change"] - before == requests - searches)
    print("Violations:", len(state["violations"]))


if __name__ == "__main__":
    main()
