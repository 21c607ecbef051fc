"""The state of a space's vectors, and waiting for them."""

import time
from typing import Any

from onefact.local.progress import Progress
from onefact_api.connection import Connection

VECTORS = "vectors { pending model runtime error }"
_POLL_SECONDS = (0.05, 1.0)


def wait_for_vectors(server: Connection, progress: Progress) -> str | None:
    """Returns once every passage has its vectors, or with the reason that it will not."""
    most, (pause, longest) = 0, _POLL_SECONDS
    while True:
        state = server.query(f"{{ {VECTORS} }}")["vectors"]
        if state["error"]:
            return str(state["error"])
        progress("Loading the model (the first time, a download)", int(bool(state["runtime"])), 1)
        if state["runtime"]:
            most = max(most, state["pending"])
            progress("Embedding", most - state["pending"], most)
            if not state["pending"]:
                return None
        time.sleep(pause)
        pause = min(pause * 1.5, longest)


def described(state: dict[str, Any]) -> tuple[str, str]:
    """One line, and its style."""
    if state["error"]:
        return f"by keyword only. {state['error']}", "red"
    waiting = f"{state['pending']:,} passages wait" if state["pending"] else "nothing waits"
    return f"{state['model']} ({state['runtime'] or 'loading'}); {waiting} for a vector", ""
