from pathlib import Path

import pytest

import onefact


@pytest.fixture
def python_env(monkeypatch):
    """Lets child processes import the onefact under test."""
    monkeypatch.setenv("PYTHONPATH", str(Path(onefact.__file__).parents[1]))
