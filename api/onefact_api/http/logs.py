"""The server's log: one JSON object a line, with the request's id and none of the users' text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from onefact.model.refusals import SetupError

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_LEVELS = ("info", "warning", "error")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An error's own message may quote a record, so only its kind and place are told.
            frames = traceback.extract_tb(error.__traceback__)[-12:]
            entry["error"] = type(error).__name__
            entry["code"] = str(getattr(error, "code", "")) or None
            entry["at"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps({name: value for name, value in entry.items() if value is not None})


def start_logging(level: str | None) -> None:
    if (level := (level or "warning").lower()) not in _LEVELS:
        raise SetupError(f"ONEFACT_LOG is {level!r}. Set it to one of: {', '.join(_LEVELS)}.")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for name in ("onefact", "onefact_api"):
        logging.getLogger(name).setLevel(level.upper())
    # These quote what they could not read.
    for name in ("mcp", "python_multipart"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
