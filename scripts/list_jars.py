"""Write the list of jars that make up the embedded Neo4j, from Maven's own resolution.

Needs `mvn`. To move to another Neo4j, change the versions here and in docker-compose.yml,
then run `make jars`.
"""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

NEO4J_VERSION = "2026.08.1"
BROWSER_VERSION = "5.24.0"
LISTING = Path(__file__).parents[1] / "graph" / "onefact" / "local" / "neo4j-jars.txt"

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>onefact</groupId><artifactId>jars</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId>
      <version>{NEO4J_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>{BROWSER_VERSION}</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
"""

# group:artifact:jar[:classifier]:version:scope:path
RESOLVED = re.compile(
    r"([\w.-]+):([\w.-]+):jar:(?:([\w.-]+):)?([\w.-]+):(?:compile|runtime):(.+\.jar)"
)


def resolve() -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM)
        command = [
            "mvn",
            "--batch-mode",
            "--quiet",
            "--strict-checksums",
            "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:list",
            "-DincludeScope=runtime",
            "-DoutputAbsoluteArtifactFilename=true",
            "-DoutputFile=resolved.txt",
        ]
        subprocess.run(command, cwd=folder, check=True)
        return Path(folder, "resolved.txt").read_text()


def rows(resolved: str) -> list[str]:
    by_filename: dict[str, str] = {}
    for group, artifact, classifier, version, location in RESOLVED.findall(resolved):
        jar = Path(location)
        if jar.name in by_filename:
            raise SystemExit(f"Two jars are named {jar.name}, and all have to share one folder.")
        content = jar.read_bytes()
        coordinate = ":".join(filter(None, (group, artifact, version, classifier)))
        by_filename[jar.name] = f"{hashlib.sha256(content).hexdigest()} {len(content)} {coordinate}"
    return [by_filename[name] for name in sorted(by_filename)]


def main() -> None:
    jars = rows(resolve())
    header = "# Made by `make jars`. SHA-256, bytes, group:artifact:version[:classifier]"
    LISTING.write_text("\n".join([header, *jars]) + "\n")
    print(f"Listed {len(jars)} jars in {LISTING}")


if __name__ == "__main__":
    main()
