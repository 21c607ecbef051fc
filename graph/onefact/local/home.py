"""The two folders that onefact writes to: the home for data, the cache for downloads."""

import os
import secrets
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

import platformdirs

from onefact.local.files import keep_secret, writing_in


class Home:
    """Holds the database, the local key, logs and the ports in use. Made on first write."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser().resolve()

    @classmethod
    def from_env(cls) -> Self:
        return cls(
            os.environ.get("ONEFACT_HOME") or platformdirs.user_data_dir("onefact", appauthor=False)
        )

    def writing(self) -> AbstractContextManager[None]:
        """Report a file error inside the block as a fault of the home."""
        return writing_in(self.path, "ONEFACT_HOME")

    def folder(self, name: str = "") -> Path:
        """The home or a folder in it, made if need be. What we make, only this user can enter."""
        folder = self.path / name
        with self.writing():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def local_key(self) -> str:
        """The key with which commands on this machine reach the local server."""
        with self.writing():
            return keep_secret(
                self.folder() / "local.key", lambda: f"onefact_{secrets.token_urlsafe(32)}"
            )


def cache_dir() -> Path:
    """Where downloads go. Homes share it, and deleting it loses no data."""
    chosen = os.environ.get("ONEFACT_CACHE") or platformdirs.user_cache_dir(
        "onefact", appauthor=False
    )
    return Path(chosen).expanduser().resolve()
