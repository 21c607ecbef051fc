"""The reference pages, as Markdown."""

import inspect
from collections.abc import Iterable, Iterator, Sequence

import click
from graphql import GraphQLField, GraphQLSchema, is_required_argument

_GENERATED = "<!-- Written by scripts/generate.py. Run `make docs` after changing the code. -->"


def page(title: str, *blocks: str) -> str:
    return "\n\n".join((_GENERATED, f"# {title}", *filter(None, blocks))) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def commands(context: click.Context) -> Iterator[str]:
    """Each command's usage, help and options."""
    command = context.command
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (inner := command.get_command(context, name)) and not inner.hidden:
                yield from commands(click.Context(inner, context, name))
        return
    yield f"## {context.command_path}"
    yield f"`{' '.join((context.command_path, *command.collect_usage_pieces(context)))}`"
    yield inspect.cleandoc(command.help or "").replace("\b\n", "")
    options = [
        (f"`{record[0]}`", record[1])
        for parameter in command.params
        if isinstance(parameter, click.Option)
        and parameter.opts[0] not in ("--space", "--json")
        and (record := parameter.get_help_record(context))
    ]
    if options:
        yield table(("Option", "Meaning"), options)


def root_fields(schema: GraphQLSchema) -> Iterator[str]:
    for root in filter(None, (schema.query_type, schema.mutation_type, schema.subscription_type)):
        yield f"## {root.name}"
        yield table(
            ("Field", "Arguments", "Gives", "Meaning"),
            (
                (f"`{name}`", _arguments(field), f"`{field.type}`", field.description or "")
                for name, field in root.fields.items()
            ),
        )


def _arguments(field: GraphQLField) -> str:
    return ", ".join(
        f"**{name}**" if is_required_argument(one) else name
        for name, one in field.args.items()
        if name not in ("dryRun", "requestId", "check", "reason", "seen", "validFrom")
    )
