import hashlib
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from onefact.local.jars import Jar, ensure_jars, neo4j_jars
from onefact.local.progress import silent
from onefact.model.refusals import SetupError

CONTENT = {"core-1.0.jar": b"core" * 5000, "native-1.0-linux.jar": b"native" * 5000}


def jar(filename, *coordinate):
    content = CONTENT[filename]
    return Jar(hashlib.sha256(content).hexdigest(), len(content), "org.example", *coordinate)


JARS = [jar("core-1.0.jar", "core", "1.0"), jar("native-1.0-linux.jar", "native", "1.0", "linux")]


class Repository(BaseHTTPRequestHandler):
    """A Maven repository that spoils its replies for core-1.0.jar as `server.faults` lists."""

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        faults = self.server.faults
        fault = faults.pop(0) if faults and name == "core-1.0.jar" else None
        if name not in CONTENT or fault == "absent":
            return self.send_error(404)
        self.server.served[name] += 1
        body = CONTENT[name][::-1] if fault == "altered" else CONTENT[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if fault == "cut" else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.faults, server.served = [], Counter()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv(
            "ONEFACT_MAVEN_MIRROR", f"http://me:hunter2@127.0.0.1:{server.server_port}/maven/"
        )
        yield server
        server.shutdown()


def contents(lib):
    return {path.name: path.read_bytes() for path in lib.iterdir()}


def test_jars_are_fetched_once_with_progress_in_bytes(mirror, tmp_path):
    steps = []
    for _ in range(2):
        lib = ensure_jars(JARS, tmp_path, lambda *step: steps.append(step))

    assert contents(lib) == CONTENT
    assert mirror.served == dict.fromkeys(CONTENT, 1)
    assert [done for _, done, _ in steps] in ([0, 20_000, 50_000], [0, 30_000, 50_000])
    assert {(label, total) for label, _, total in steps} == {("Fetching Neo4j", 50_000)}


def test_two_fetches_at_once_share_one_download(mirror, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        (lib,) = set(pool.map(lambda _: ensure_jars(JARS, tmp_path, silent), range(2)))
    assert contents(lib) == CONTENT
    assert mirror.served == dict.fromkeys(CONTENT, 1)


def test_a_download_that_is_cut_or_altered_is_fetched_again(mirror, tmp_path):
    mirror.faults = ["cut", "altered"]
    assert contents(ensure_jars(JARS, tmp_path, silent)) == CONTENT
    assert mirror.served["core-1.0.jar"] == 3


def test_a_jar_damaged_in_the_cache_is_the_only_one_fetched_again(mirror, tmp_path):
    lib = ensure_jars(JARS, tmp_path, silent)
    (lib / "core-1.0.jar").write_bytes(b"eroc" * 5000)

    assert contents(ensure_jars(JARS, tmp_path, silent)) == CONTENT
    assert mirror.served == {"core-1.0.jar": 2, "native-1.0-linux.jar": 1}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("altered", "SHA-256 sum is wrong"), ("absent", "does not offer"), ("cut", "broken")],
)
def test_a_download_that_stays_broken_says_why_and_can_be_resumed(mirror, tmp_path, fault, cause):
    mirror.faults = [fault] * 3
    with pytest.raises(SetupError, match=f"core-1.0.jar.*{cause}.*ONEFACT_MAVEN_MIRROR") as raised:
        ensure_jars(JARS, tmp_path, silent)
    assert "hunter2" not in str(raised.value)
    assert list(tmp_path.rglob("core-1.0.jar")) == []

    assert contents(ensure_jars(JARS, tmp_path, silent)) == CONTENT
    assert mirror.served["native-1.0-linux.jar"] == 1


def test_the_shipped_jars_fit_in_one_folder():
    jars = neo4j_jars()
    assert len({jar.filename for jar in jars}) == len(jars)
    assert {"neo4j", "neo4j-browser"} <= {jar.artifact for jar in jars}
