import json
import os
import sys
import time

import pytest

from onefact.local.processes import PidFile, end, is_alive, log_tail, read_log, spawn

STUBBORN = """
import signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print("ready", flush=True)
time.sleep(60)
"""


def test_a_process_that_will_not_end_is_killed(tmp_path):
    log = tmp_path / "log"
    process = spawn([sys.executable, "-c", STUBBORN], log=log, cwd=tmp_path, env=os.environ)
    while is_alive(process) and "ready" not in read_log(log):
        time.sleep(0.01)
    assert os.getsid(process.pid) == process.pid  # Ctrl-C in our terminal does not reach it.

    end(process, grace=0.1)
    assert not is_alive(process)


def test_a_reused_process_id_is_not_taken_for_ours(tmp_path):
    pid_file = PidFile(tmp_path / "process.json")
    pid_file.write(os.getpid(), url="here")
    assert pid_file.read().notes == {"url": "here"}

    stranger = spawn(["sleep", "60"], log=tmp_path / "log", cwd=tmp_path, env=os.environ)
    record = json.loads(pid_file.path.read_text())
    pid_file.path.write_text(json.dumps(record | {"pid": stranger.pid}))
    try:
        assert pid_file.read() is None
    finally:
        end(stranger, grace=5)


@pytest.mark.parametrize("text", ["", "{", "[]", "null", '{"pid": -1}', '{"pid": "x"}', "\0\0"])
def test_a_damaged_pid_file_names_no_process(tmp_path, text):
    (tmp_path / "process.json").write_text(text)
    assert PidFile(tmp_path / "process.json").read() is None


def test_a_log_tail_shows_causes_without_frames_or_terminal_codes(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"Caused by: disk full\x1b[2J\n" + b"\tat org.neo4j.Frame\n" * 50)
    assert log_tail(log) == f"The end of {log}:\n  Caused by: disk full [2J"
