"""How slow set-up steps report to whoever waits for them."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Takes a label, the work done and the total. A step ends with done equal to total."""


def silent(label: str, done: int, total: int) -> None:
    """Report nothing."""
