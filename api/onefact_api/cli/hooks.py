"""What an agent client runs at the start and end of a session. Nothing here blocks or fails."""

import contextlib
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import httpx

from onefact.local.files import write_private
from onefact.local.home import Home
from onefact.model.ids import digest
from onefact.model.refusals import Code, Refusal, SetupError
from onefact_api.connection import Connection, connect

_SHOWN_WHOLE = 9_500
"""Claude Code shows only a preview of anything over 10,000 characters."""
_START_SECONDS, _END_SECONDS = 5.0, 0.7
_REPLAYED = 20
_BUDGET = "{ settings { budgets { briefing } } }"
_START = """mutation($id: String, $budget: Int) {
    runStart(clientId: $id, budget: $budget) { briefing { text } userErrors { code message } }
}"""


class Hooks:
    def __init__(self, space: str | None, owner: str | None, event: str) -> None:
        self._space, self._owner, self._session = space, owner, _session_id(event)
        target = (os.environ.get("ONEFACT_URL"), os.environ.get("ONEFACT_KEY"), space, owner)
        self._prefix = digest(*(value or "" for value in target))

    def start(self) -> str:
        try:
            with contextlib.closing(self._connect(_START_SECONDS)) as server:
                self._replay(server)
                own = server.query(_BUDGET)["settings"]["budgets"]["briefing"]
                started = server.query(_START, id=self._session, budget=min(own, _SHOWN_WHOLE))
                return str(started["runStart"]["briefing"]["text"])
        except (Refusal, SetupError) as error:
            if isinstance(error, SetupError) and not os.environ.get("ONEFACT_URL"):
                _start_server()
            same = f" with client_id {json.dumps(self._session)}" if self._session else ""
            return f"onefact gave no briefing: {error}\nCall its start tool{same} to get one.\n"

    def end(self) -> None:
        """Written down first, so that the next hook reports it if this one cannot."""
        if self._session:
            ending = {"clientId": self._session, "happenedAt": datetime.now(UTC).isoformat()}
            write_private(
                self._spool() / f"{self._prefix}-{digest(self._session)}", json.dumps(ending)
            )
        with contextlib.closing(self._connect(_END_SECONDS)) as server:
            self._replay(server)

    def _connect(self, seconds: float) -> Connection:
        server = connect(self._space, self._owner, start=False)
        server.http.timeout = httpx.Timeout(seconds)
        return server

    def _spool(self) -> Path:
        return Home.from_env().folder("ended-runs")

    def _replay(self, server: Connection) -> None:
        for file in sorted(self._spool().glob(f"{self._prefix}-*"))[:_REPLAYED]:
            try:
                server.change({"runEnd": json.loads(file.read_bytes())})
            except Refusal as refusal:
                if refusal.code is Code.UNAVAILABLE:
                    raise
            except (OSError, ValueError):
                pass  # Another hook has taken it, or it was cut short.
            file.unlink(missing_ok=True)


def _session_id(event: str) -> str | None:
    try:
        return str(json.loads(event)["session_id"])[:200] or None
    except (ValueError, KeyError, TypeError):
        return None


def _start_server() -> None:
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-m", "onefact_api.cli", "up"]
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
