"""Renders a student's Markdown, maths and tables as HTML that can run nothing and fetch nothing.

The marking page calls it, on the host. Whatever is rendered passes through one allow-list.
"""

import base64
import binascii
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from grader.model.source import MAX_SOURCE
from grader.model.text import printable

MAX_FORMULA = 4000  # characters; a longer one is shown as it was typed
MAX_PICTURES = 40 << 20  # characters of pasted pictures on the page, for one file

_HTML = (
    "a b blockquote br caption center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img kbd "
    "li ol p pre s small span strong sub sup table tbody td tfoot th thead tr tt u ul"
)
_MATHML = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "accent"},
    "mspace": {"width"},
}
_PASTED = re.compile(r"data:image/(?:png|jpe?g|gif);base64,([A-Za-z0-9+/=]+)")
_BITMAPS = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}

FindPicture = Callable[[str], str]  # from a name in the text to an address, or to nothing


class Block(NamedTuple):
    """A paragraph, a list, a table or the like."""

    source: list[str]  # its lines, with any blank ones that follow
    html: Markup


def bitmap_type(content: bytes) -> str:
    return next((name for start, name in _BITMAPS.items() if content.startswith(start)), "")


def data_address(encoded: str) -> str:
    """The address of a bitmap that is given in Base64. Empty if it is none."""
    try:
        picture = base64.b64decode(encoded)
    except (binascii.Error, ValueError):
        return ""
    if kind := bitmap_type(picture):
        return f"data:{kind};base64,{base64.b64encode(picture).decode()}"
    return ""


class RichText:
    """Renders the texts of one file. `find_file` finds a picture that was handed in beside it."""

    def __init__(self, find_file: FindPicture) -> None:
        self._find_file = find_file
        self._pasted: dict[str, str] = {}  # in Base64, by the name that the text now has for each
        self._room = MAX_PICTURES

    def attach(self, name: str, encoded: str) -> None:
        self._pasted[f"attachment:{name}"] = encoded

    def blocks(self, text: str) -> Iterator[Block]:
        """Together, their sources are all the lines of the text, as far as MAX_SOURCE."""
        text = printable(_PASTED.sub(self._put_aside, text).replace("\r\n", "\n"), MAX_SOURCE)
        lines, environment = text.rstrip("\n").split("\n"), {"has_picture": self._address}
        tokens = _MARKDOWN.parse(text, environment)
        starts = [n for n, token in enumerate(tokens) if token.level == 0 and token.map]
        first_line = 0
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            following = tokens[end].map if end is not None else None
            last_line = following[0] if following else len(lines)
            html = _MARKDOWN.renderer.render(tokens[start:end], _MARKDOWN.options, environment)
            yield Block(lines[first_line:last_line], self.clean(html))
            first_line = last_line

    def clean(self, html: str) -> Markup:
        return Markup(
            nh3.clean(
                html,
                tags={*_HTML.split(), *_MATHML.split()},
                attributes=_ATTRIBUTES,
                attribute_filter=self._attribute,
                url_schemes={"http", "https", "attachment"},
                set_tag_attribute_values={"a": {"target": "_blank"}},
            )
        )

    def _put_aside(self, found: re.Match[str]) -> str:
        name = f"pasted-{len(self._pasted)}"
        self.attach(name, found[1])
        return f"attachment:{name}"

    def _address(self, name: str) -> str:
        name = unquote(name)
        return data_address(self._pasted[name]) if name in self._pasted else self._find_file(name)

    def _attribute(self, _tag: str, name: str, value: str) -> str | None:
        if name == "href":
            return value if value.startswith(("http://", "https://")) else None
        if name != "src":
            return value
        address = self._address(value) if self._room > 0 else ""
        self._room -= len(address)
        return address or None


@lru_cache(maxsize=2000)
def _mathml(formula: str, display: str) -> str:
    """A formula that defines commands could expand without end."""
    if len(formula) <= MAX_FORMULA and not re.search(r"\\(\w*new[ce]\w+|def)\b", formula):
        try:
            return convert(formula, display=display)
        except Exception:  # the converter has no one type for what it cannot read
            pass
    return f"<code>{escape(formula)}</code>"


def _maths(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    is_inline = tokens[index].type in ("math_inline", "math_single")
    return _mathml(tokens[index].content.strip(), "inline" if is_inline else "block")


def _typed_html(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """A tag that is not allowed, such as the one in `List<int>`, is shown as it was typed."""
    html = tokens[index].content
    if set(re.findall(r"</?(\w+)", html.lower())) <= set(_HTML.split()):
        return html
    return f"<pre>{escape(html)}</pre>" if tokens[index].block else str(escape(html))


def _picture(_renderer: Any, tokens: Sequence[Token], index: int, _: Any, environment: Any) -> str:
    name, description = str(tokens[index].attrs["src"]), tokens[index].content
    if environment["has_picture"](name):
        return f'<img src="{escape(name)}" alt="{escape(description)}">'
    return f"<code>[a picture that is not shown: {escape(name[:200])}]</code>"


def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, allow_digits=False, allow_labels=False, double_inline=True)
    markdown.use(amsmath_plugin).use(texmath_plugin, delimiters="brackets")
    for rule in ("inline", "inline_double", "single", "block", "block_eqno"):
        markdown.add_render_rule(f"math_{rule}", _maths)
    markdown.add_render_rule("amsmath", _maths)
    markdown.add_render_rule("html_inline", _typed_html)
    markdown.add_render_rule("html_block", _typed_html)
    markdown.add_render_rule("image", _picture)
    return markdown


_MARKDOWN = _markdown()
