"""Small private files that several processes read and write."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from onefact.model.refusals import SetupError


@contextmanager
def writing_in(folder: Path, setting: str) -> Iterator[None]:
    """Turn a full disk or a missing permission into an error that names the setting to change."""
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"Cannot use {error.filename or folder}: {error.strerror or error}. "
            f"Make {folder} a folder that you can write to, or set {setting} to another."
        ) from error


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, so that a reader or a crash never sees half of it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # mode 0600
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def read_line(path: Path) -> str:
    """A one-line file's text, or "" if there is no such file."""
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return ""


def keep_secret(path: Path, make: Callable[[], str]) -> str:
    """Read a secret, making it first if need be. Processes that race all get the same one."""
    if secret := read_line(path):
        return secret
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not (secret := read_line(path)):
            secret = make()
            write_private(path, secret + "\n")
        return secret
