"""Finding a Java that can run Neo4j, and installing one if there is none."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from onefact.local.files import writing_in
from onefact.local.progress import Progress
from onefact.model.refusals import SetupError

MINIMUM = 21
_SUPPORTED = (25, 21)  # The releases that Neo4j is tested on. The first is the one we install.
_LABEL = "Fetching Java"
_PROGRAM = "java.exe" if os.name == "nt" else "java"
_USUAL_HOMES = (
    ("/usr/lib/jvm", "*"),
    ("/usr/lib64/jvm", "*"),
    ("/usr/java", "*"),
    ("/opt/java", "*"),
    ("/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
    ("~/Library/Java/JavaVirtualMachines", "*/Contents/Home"),
    ("/opt/homebrew/opt", "openjdk*"),
    ("/usr/local/opt", "openjdk*"),
    ("~/.sdkman/candidates/java", "*"),
    ("~/.jdks", "*"),
)


def ensure_java(cache: Path, progress: Progress) -> Path:
    if chosen := os.environ.get("ONEFACT_JAVA"):
        return _checked(chosen)
    return best_java(_installed()) or install_java(cache, progress)


def best_java(candidates: Iterable[Path]) -> Path | None:
    """The first release that Neo4j supports, else the first that is new enough."""
    fallback = None
    for java in candidates:
        release = java_release(java)
        if release in _SUPPORTED:
            return java
        if fallback is None and release is not None and release >= MINIMUM:
            fallback = java
    return fallback


def java_release(java: Path) -> int | None:
    """The feature release, such as 21, or None if this is no working Java."""
    try:
        answer = subprocess.run(
            [java, "-version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb'version "(?:1\.)?(\d+)', answer.stderr + answer.stdout)
    return int(found[1]) if found and answer.returncode == 0 else None


def _checked(chosen: str) -> Path:
    java = Path(shutil.which(chosen) or chosen).expanduser().absolute()
    if java.is_dir():
        java = java / "bin" / _PROGRAM
    release = java_release(java)
    if release is None or release < MINIMUM:
        found = "does not run as Java" if release is None else f"is Java {release}"
        raise SetupError(
            f"ONEFACT_JAVA names {java}, which {found}. Neo4j needs Java {MINIMUM} or later. "
            "Name another, or unset ONEFACT_JAVA to let onefact find or fetch one."
        )
    return java


def _installed() -> Iterator[Path]:
    if java_home := os.environ.get("JAVA_HOME"):
        yield Path(java_home, "bin", _PROGRAM).absolute()
    if on_path := shutil.which("java"):
        yield Path(on_path).absolute()
    for parent, pattern in _USUAL_HOMES:
        homes = Path(os.path.expanduser(parent))
        yield from sorted(homes.glob(f"{pattern}/bin/{_PROGRAM}"), reverse=True)


def install_java(cache: Path, progress: Progress) -> Path:
    """Install conda-forge's OpenJDK into the cache, unless it is there already."""
    prefix = cache / f"java-{_SUPPORTED[0]}"
    complete = prefix / ".complete"
    with writing_in(cache, "ONEFACT_CACHE"):
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "java.lock"):
            if complete.exists() and (java := _java_in(prefix)):
                return java
            progress(_LABEL, 0, 1)
            shutil.rmtree(prefix, ignore_errors=True)
            _install_openjdk(prefix, cache / "java-packages")
            if not (java := _java_in(prefix)):
                raise SetupError(
                    f"The Java fetched into {prefix} does not run on this machine. "
                    f"Install Java {MINIMUM} or later, or set NEO4J_URI to a running Neo4j."
                )
            complete.touch()
    progress(_LABEL, 1, 1)
    return java


def _java_in(prefix: Path) -> Path | None:
    folders = ("lib/jvm/bin", "Library/lib/jvm/bin", "bin")
    return best_java(prefix / folder / _PROGRAM for folder in folders)


def _install_openjdk(prefix: Path, downloads: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            [os.environ.get("ONEFACT_CONDA_CHANNEL") or "conda-forge"],
            [f"openjdk {_SUPPORTED[0]}.*"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        # rattler checks each package against the sum in the channel's index.
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)

    try:
        with ThreadPoolExecutor(1) as pool:  # The caller's thread may have an event loop.
            pool.submit(lambda: asyncio.run(install())).result()
    except Exception as error:  # rattler's errors share no narrower base class.
        raise SetupError(
            f"Neo4j needs Java {MINIMUM} or later. None is installed, and fetching one failed: "
            f"{str(error).strip()}. Try again, install Java yourself, or set "
            "ONEFACT_CONDA_CHANNEL to a mirror of conda-forge."
        ) from error
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
