import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

from onefact.local.daemon import Daemon
from onefact.local.home import Home
from onefact.local.processes import end, is_alive
from onefact.model.refusals import SetupError

SERVER = """
import os
from onefact.local.daemon import Daemon
from onefact.local.home import Home

with Daemon(Home.from_env()).listen("127.0.0.1", None) as (listener, url):
    while True:
        with listener.accept()[0] as client:
            client.sendall(str(os.getpid()).encode())
"""
SERVE = [sys.executable, "-c", SERVER]


def server_at(url):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30) as connection:
        return psutil.Process(int(connection.recv(20)))


def alive(url):
    return server_at(url).is_running()


def spawned_in(home):
    children = psutil.Process().children()
    return [c for c in children if is_alive(c) and c.cwd().startswith(str(home.path))]


@pytest.fixture
def home(tmp_path, python_env):
    home = Home(tmp_path / "my home")
    yield home
    Daemon(home).stop()


def test_many_starts_at_once_run_one_server_and_stop_leaves_none(home):
    with ThreadPoolExecutor(4) as pool:
        (url,) = set(pool.map(lambda _: Daemon(home).start(SERVE, alive=alive), range(4)))
    assert Daemon(home).running() == url
    assert spawned_in(home) == [server_at(url)]

    Daemon(home).stop()
    assert Daemon(home).running() is None
    assert spawned_in(home) == []


def test_a_killed_server_is_started_again_at_the_same_address(home):
    daemon = Daemon(home)
    with daemon.listen("127.0.0.1", 0) as (_, url):
        pass
    assert daemon.start(SERVE, alive=alive) == url
    first = server_at(url)
    first.kill()
    end(first, grace=5)

    assert daemon.running() is None
    assert daemon.start(SERVE, alive=alive) == url
    assert server_at(url) != first


def test_a_server_that_fails_shows_the_end_of_its_log(home):
    with pytest.raises(SetupError, match=r"(?s)stopped while starting.*console\.log.*No database"):
        Daemon(home).start([sys.executable, "-c", "raise SystemExit('No database')"], alive=alive)


def test_a_command_that_does_not_exist_is_named(home):
    with pytest.raises(SetupError, match="Cannot run no-such-program"):
        Daemon(home).start(["no-such-program"], alive=alive)


def test_a_server_that_hangs_before_it_listens_is_not_doubled_and_can_be_stopped(home):
    daemon = Daemon(home, patience=0.1)
    for _ in range(2):
        with pytest.raises(SetupError, match=r"(?s)has not answered.*onefact down"):
            daemon.start(["sleep", "60"], alive=alive)
    assert len(spawned_in(home)) == 1

    daemon.stop()
    assert spawned_in(home) == []


def test_a_home_has_one_server_at_a_time(home):
    with Daemon(home).listen("127.0.0.1", 0) as (listener, url):
        with (
            pytest.raises(SetupError, match=f"already runs.*{url}"),
            Daemon(home).listen("127.0.0.1", 0),
        ):
            pass
        assert Daemon(home).running() == url
    assert Daemon(home).running() is None
    assert listener.fileno() == -1


def test_a_taken_port_is_avoided_unless_it_was_asked_for(home):
    daemon = Daemon(home)
    with daemon.listen("127.0.0.1", 0) as (_, url):
        port = urlsplit(url).port

    with socket.create_server(("127.0.0.1", port)):
        with (
            pytest.raises(SetupError, match=f"port {port}.*in use.*--port"),
            daemon.listen("127.0.0.1", port),
        ):
            pass
        with daemon.listen("127.0.0.1", None) as (listener, other):
            assert other == f"http://127.0.0.1:{listener.getsockname()[1]}" != url


def test_a_number_that_is_no_port_is_refused(home):
    with (
        pytest.raises(SetupError, match="70000 is not a port"),
        Daemon(home).listen("127.0.0.1", 70000),
    ):
        pass


def test_asking_and_stopping_make_no_home(home):
    assert Daemon(home).running() is None
    Daemon(home).stop()
    assert not home.path.exists()
