import re
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from onefact.local.home import Home, cache_dir
from onefact.model.refusals import SetupError


def test_racing_callers_all_get_the_one_private_key(tmp_path):
    path = tmp_path / "new" / "home"
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(lambda _: Home(path).local_key(), range(32)))

    assert re.fullmatch(r"onefact_[\w-]{43}", key)
    assert key != Home(tmp_path / "other").local_key()
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    assert stat.S_IMODE((path / "local.key").stat().st_mode) == 0o600


def test_the_environment_names_home_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ONEFACT_HOME", "my brain")
    monkeypatch.setenv("ONEFACT_CACHE", "~/downloads")
    assert (Home.from_env().path, cache_dir()) == (tmp_path / "my brain", tmp_path / "downloads")


def test_by_default_the_cache_is_apart_from_the_home(monkeypatch):
    monkeypatch.setenv("ONEFACT_HOME", "")
    monkeypatch.setenv("ONEFACT_CACHE", "")
    home = Home.from_env().path
    assert not cache_dir().is_relative_to(home)
    assert not home.is_relative_to(cache_dir())


def test_a_home_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match=r"Cannot use .*file.*set ONEFACT_HOME"):
        Home(tmp_path / "file").local_key()


def test_importing_the_launchers_loads_nothing_heavy(python_env):
    script = "import sys, onefact.local.neo4j, onefact.local.daemon; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "onefact.local.jars" in loaded
    assert {"jgo", "rattler", "requests", "torch", "neo4j"}.isdisjoint(loaded)
