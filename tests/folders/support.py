"""Folders on disk, as tests see them."""


def fill(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def contents(folder, hidden=False):
    """Each file's bytes by path; with `hidden`, also what onefact keeps beside them."""
    found = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    return {
        path: file.read_bytes()
        for path, file in sorted(found.items())
        if hidden or not path.startswith((".", "_onefact/"))
    }
