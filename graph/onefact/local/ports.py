"""Binding ports, with a preference for the ones used before."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from onefact.local.files import read_line, write_private

LOOPBACK = "127.0.0.1"


def bind(host: str, port: int) -> socket.socket:
    """Listen on exactly this port, or on any free one if it is 0."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns off Nagle's algorithm only on sockets that name TCP; otherwise replies lag.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows this option would let us take a port that is in use.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen(socket.SOMAXCONN)
    except BaseException:
        listener.close()
        raise
    return listener


def bind_first_free(host: str, preferred: Iterable[int | None]) -> socket.socket:
    for port in preferred:
        if port:
            with suppress(OSError):
                return bind(host, port)
    return bind(host, 0)


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])


def recall_port(path: Path) -> int | None:
    text = read_line(path)
    return int(text) if text.isdecimal() and 0 < int(text) < 65536 else None


def remember_port(path: Path, port: int) -> None:
    write_private(path, f"{port}\n")
