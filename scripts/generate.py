"""Writes the files that are generated from the code. A test holds each equal to it."""

from pathlib import Path

from graphql import build_schema, lexicographic_sort_schema, print_schema

from onefact_api.graphql.schema import schema

ROOT = Path(__file__).parents[1]


def generated() -> dict[str, str]:
    ordered = lexicographic_sort_schema(build_schema(schema().as_str()))
    return {"schema.graphql": print_schema(ordered) + "\n"}


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text, encoding="utf-8")
