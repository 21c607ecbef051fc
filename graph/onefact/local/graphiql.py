"""GraphiQL's files. They are fetched once, as Neo4j's are, and then served with no network."""

import zipfile
from pathlib import Path

from onefact.local.jars import Jar, ensure_jars
from onefact.local.progress import silent

_GRAPHIQL = Jar(
    "f197ffb3eeb438e056e14b1f7647b7b6e625e0982bcc7b656401fd1f01b56f9b",
    *(3_563_494, "org.mvnpm", "graphiql", "3.2.0"),
)
_REACT = Jar(
    "18590234b5081b389dfceee69ffaa364a796db8e05c371953445171113e1fbc2",
    *(98_876, "org.webjars.npm", "react", "18.3.1"),
)
_REACT_DOM = Jar(
    "4fb1597d26fe78d91eac19e59b5b57d6b99c4dcd2463db336e0c4e060ec21f69",
    *(1_128_424, "org.webjars.npm", "react-dom", "18.3.1"),
)
FILES = {
    "react.production.min.js": _REACT,
    "react-dom.production.min.js": _REACT_DOM,
    "graphiql.min.js": _GRAPHIQL,
    "graphiql.min.css": _GRAPHIQL,
}


def ensure_graphiql(cache: Path) -> Path:
    return ensure_jars([_GRAPHIQL, _REACT, _REACT_DOM], cache, silent, "graphiql")


def graphiql_file(cache: Path, name: str) -> bytes:
    with zipfile.ZipFile(ensure_graphiql(cache) / FILES[name].filename) as jar:
        for_browsers = (entry for entry in jar.namelist() if "/cjs/" not in entry)
        return jar.read(next(entry for entry in for_browsers if entry.endswith(f"/{name}")))
