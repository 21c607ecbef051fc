"""Real server processes on one Neo4j."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from onefact.model.refusals import Refusal
from tests.support import Server


@pytest.fixture(scope="module")
def second(neo4j, database, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("second"), neo4j) as running:
        yield running


def create(path):
    return {"documentCreate": {"path": path, "text": "Notes.", "when": "In a test."}}


def at_once(servers, space, clients, work):
    """What `work(connection, number)` gave or raised for each client."""
    barrier = threading.Barrier(clients)

    def client(number):
        with closing(servers[number % len(servers)].connect(space)) as connection:
            barrier.wait()
            try:
                return work(connection, number)
            except Refusal as refusal:
                return refusal

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(client, range(clients)))


def test_of_32_clients_on_two_servers_exactly_one_states_a_fact(server, second, space, cli):
    with closing(server.connect(space)) as connection:
        connection.change(*(create(f"d{number}") for number in range(32)))

    def state(connection, number):
        step = {"factState": {"into": f"d{number}", "text": "The gate opens at six."}}
        return connection.change(step)["records"][0]["ref"]

    results = at_once([server, second], space, 32, state)
    [winner] = [result for result in results if isinstance(result, str)]
    losers = [(r.code, r.refs) for r in results if isinstance(r, Refusal)]
    assert losers == [("ALREADY_OWNED", (winner,))] * 31
    assert cli.json("doctor")["violations"] == []


def test_w1_w4_a_reply_is_a_commit_and_a_retry_after_a_restart_returns_it(second, space):
    step = {"memoryStore": {"text": "Zorvath rang about the invoice."}}
    with closing(second.connect(space)) as connection:
        first = connection.change(step, requestId="one")
    second.kill()
    with closing(second.start().connect(space)) as connection:
        again = connection.change(step, requestId="one", select="replayed")
        found = connection.query(
            """{ search(text: "Zorvath", mode: KEYWORD) { hits { ref } }
                 memories { nodes { occurrences { at } } } }"""
        )
    assert (again["replayed"], again["records"]) == (True, first["records"])
    assert found["search"]["hits"] == [{"ref": first["ids"][0]}]
    assert [len(memory["occurrences"]) for memory in found["memories"]["nodes"]] == [1]


def test_c4_half_an_emoji_is_replaced(server, space):
    with closing(server.connect(space)) as connection:
        connection.change({"memoryStore": {"text": "pump \ud83c"}})
        search = "query($t: String!) { search(text: $t) { hits { text } } }"
        assert connection.query(search, t="pump \ud83c")["search"]["hits"] == [
            {"text": "pump \ufffd"}
        ]
        literal = connection.reply('{ search(text: "pump \\ud83c") { hits { text } } }')
        assert literal["errors"][0]["extensions"]["code"] == "INVALID"
