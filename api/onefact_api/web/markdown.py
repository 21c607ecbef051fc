"""Users' Markdown as HTML. Raw HTML and images are off, and so are links that run scripts."""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

_WIKI = re.compile(r"!?\[\[([^\[\]|\n]{1,500}?)\\?(?:\|([^\[\]\n]{0,500}))?\]\]")
_KEY = re.compile(r"(?<!\S)\^[A-Za-z0-9-]+$")
_OUTSIDE = ("http", "https", "mailto")


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if not (link := _WIKI.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("link_open", "a", 1).meta["ref"] = link[1]
        state.push("text", "", 0).content = link[2] or link[1]
        state.push("link_close", "a", -1)
    state.pos = link.end()
    return True


def _key(state: StateInline, silent: bool) -> bool:
    if not (key := _KEY.match(state.src, state.pos)):
        return False
    if not silent:
        state.push("key_open", "small", 1).attrSet("class", "key")
        state.push("text", "", 0).content = key[0]
        state.push("key_close", "small", -1)
    state.pos = key.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default").disable("image")
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.inline.ruler.push("key", _key)
    return parser


def rendered(text: str, path: str | None, address: Callable[[str], str]) -> Markup:
    """`address` gives the page of a ref."""
    parser = _parser()
    blocks = parser.parse(text)
    for block in blocks:
        # A table's alignment would be an inline style, which the pages' policy forbids.
        block.attrs.pop("style", None)
        for link in (token for token in block.children or () if token.type == "link_open"):
            href = str(link.attrs.pop("href", ""))
            if _scheme(href) in _OUTSIDE:
                link.attrs |= {"href": href, "rel": "noreferrer"}
            elif not _scheme(href):
                link.attrs["href"] = address(_ref(link.meta.get("ref"), unquote(href), path or ""))
    return Markup(parser.renderer.render(blocks, parser.options, {}))


def _scheme(href: str) -> str:
    try:
        return urlsplit(href).scheme
    except ValueError:
        return "invalid"


def _ref(wiki: str | None, href: str, path: str) -> str:
    if (target := wiki or href).startswith("#"):
        return path + target
    return wiki or posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
