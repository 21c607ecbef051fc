"""python -m scripts.keep_release FOLDER: keeps what this release offers and writes, for the tests.

It loads the example brain into a new space, and asks it FOLDER's `query.graphql`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from onefact_api.mcp.tools import TOOLS
from scripts.generate import ROOT


def keep(folder: Path) -> None:
    space = f"release-{time.time_ns()}"

    def onefact(*arguments: str) -> bytes:
        command = [sys.executable, "-m", "onefact_api.cli", *arguments, "--space", space, "--json"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    onefact("demo")
    answer = json.loads(onefact("graphql", (folder / "query.graphql").read_text()))
    with tempfile.TemporaryDirectory() as export:
        onefact("export", export)
        shutil.make_archive(str(folder / "export"), "zip", export)
    tools = {
        name: {"properties": list(takes["properties"]), "required": takes.get("required", [])}
        for name, (_, takes) in TOOLS.items()
    }
    (folder / "answer.json").write_text(json.dumps(answer) + "\n")
    (folder / "tools.json").write_text(json.dumps(tools) + "\n")
    shutil.copy(ROOT / "schema.graphql", folder)


if __name__ == "__main__":
    keep(Path(sys.argv[1]))
