"""Fetching Neo4j's jars by Maven coordinate, each checked against a SHA-256 sum that we ship."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from filelock import FileLock

from onefact.local.files import writing_in
from onefact.local.progress import Progress
from onefact.model.refusals import SetupError

_ATTEMPTS = 3
_THREADS = 8
_LABEL = "Fetching Neo4j"


@dataclass(frozen=True, slots=True)
class Jar:
    sha256: str
    size: int
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        return "-".join(filter(None, (self.artifact, self.version, self.classifier))) + ".jar"

    def is_at(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except FileNotFoundError:
            return False


def neo4j_jars() -> list[Jar]:
    """Neo4j, its runtime dependencies and Neo4j Browser, as listed by scripts/list_jars.py."""
    listing = resources.files("onefact.local").joinpath("neo4j-jars.txt").read_text("utf-8")
    rows = (line.split() for line in listing.splitlines() if not line.startswith("#"))
    return [Jar(sha256, int(size), *coordinate.split(":")) for sha256, size, coordinate in rows]


def ensure_jars(jars: Sequence[Jar], cache: Path, progress: Progress, of: str = "neo4j") -> Path:
    """Return a folder that holds exactly these jars, fetching any that is missing or damaged."""
    # A folder for each list, since a whole folder goes on the class path.
    name = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:12]
    lib = cache / f"{of}-{name}"
    with writing_in(cache, "ONEFACT_CACHE"):
        missing = _missing(jars, lib)
        if missing:
            lib.mkdir(parents=True, exist_ok=True)
            total = sum(jar.size for jar in jars)
            progress(_LABEL, total - sum(jar.size for jar in missing), total)
            with FileLock(cache / f"{of}.lock"):
                # Another process may have fetched them while we waited.
                _fetch_all(_missing(missing, lib), lib, total, progress)
            progress(_LABEL, total, total)
    return lib


def _missing(jars: Sequence[Jar], lib: Path) -> list[Jar]:
    return [jar for jar in jars if not jar.is_at(lib / jar.filename)]


def _fetch_all(jars: Sequence[Jar], lib: Path, total: int, progress: Progress) -> None:
    staging = lib / "partial"
    done = total - sum(jar.size for jar in jars)
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for fetched in as_completed([pool.submit(_fetch, jar, staging, lib) for jar in jars]):
            done += fetched.result().size
            if done < total:
                progress(_LABEL, done, total)
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(staging, ignore_errors=True)


def _fetch(jar: Jar, staging: Path, lib: Path) -> Jar:
    from jgo.maven import MavenContext, PythonResolver

    mirror = os.environ.get("ONEFACT_MAVEN_MIRROR", "").rstrip("/")
    maven = MavenContext(
        resolver=PythonResolver(),
        repo_cache=staging,
        remote_repos={"mirror": mirror} if mirror else None,
        timeout=30,
    )
    release = maven.project(jar.group, jar.artifact).at_version(jar.version)
    artifact = release.artifact(classifier=jar.classifier)
    for _ in range(_ATTEMPTS):
        # jgo writes straight to the final name, and trusts whatever it finds there.
        if artifact.cached_path:
            artifact.cached_path.unlink(missing_ok=True)
        try:
            path = artifact.resolve()
        except RuntimeError:
            cause = "the repository does not offer it"
        except OSError as error:
            if error.errno is not None:  # The disk's fault: network errors come with no number.
                raise
            cause = str(error)
        else:
            if jar.is_at(path):
                os.replace(path, lib / jar.filename)
                return jar
            cause = "its SHA-256 sum is wrong, so it was damaged or altered on the way"
    message = (
        f"Cannot fetch {jar.filename} from {mirror or 'Maven Central'}: {cause}. "
        "Check the connection and try again; what has arrived is kept. Or set "
        "ONEFACT_MAVEN_MIRROR to a Maven repository in reach, or NEO4J_URI to a running Neo4j."
    )
    raise SetupError(re.sub(r"://[^/\s]*@", "://", message))  # A mirror's URL may hold a password.
