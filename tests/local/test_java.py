import pytest

from onefact.local.java import best_java, ensure_java, install_java
from onefact.local.progress import silent
from onefact.model.refusals import SetupError


@pytest.fixture
def java(tmp_path):
    """Makes a program that answers `-version` as that Java would."""

    def make(version):
        program = tmp_path / f"jdk {version}" / "bin" / "java"
        program.parent.mkdir(parents=True)
        program.write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\" 2026-01-20' >&2\n")
        program.chmod(0o755)
        return program

    return make


def test_an_old_java_is_passed_over_for_a_supported_one_beside_it(java, tmp_path):
    too_old = [tmp_path / "missing", java("1.8.0_402"), java("17.0.15")]
    untested, supported = java("26-ea"), java("21.0.2")

    assert best_java(too_old) is None
    assert best_java([*too_old, untested]) == untested
    assert best_java([*too_old, untested, supported]) == supported


def test_the_chosen_java_wins_over_java_home(java, tmp_path, monkeypatch):
    at_home, chosen = java("25"), java("22.0.1")
    monkeypatch.setenv("JAVA_HOME", str(at_home.parents[1]))
    monkeypatch.setenv("ONEFACT_JAVA", "")
    assert ensure_java(tmp_path, silent) == at_home

    for name in (chosen, chosen.parents[1]):
        monkeypatch.setenv("ONEFACT_JAVA", str(name))
        assert ensure_java(tmp_path, silent) == chosen


def test_a_chosen_java_that_is_too_old_is_refused(java, tmp_path, monkeypatch):
    monkeypatch.setenv("ONEFACT_JAVA", str(java("17.0.15")))
    with pytest.raises(SetupError, match=r"is Java 17\. Neo4j needs Java 21"):
        ensure_java(tmp_path, silent)


def test_a_java_that_cannot_be_fetched_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("ONEFACT_CONDA_CHANNEL", (tmp_path / "no channel").as_uri())
    with pytest.raises(SetupError, match=r"(?s)fetching one failed.*install Java yourself"):
        install_java(tmp_path / "cache", silent)
