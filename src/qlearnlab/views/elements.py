"""HTML elements. MarkupSafe escapes all that is not already `Markup`, so users' text stays text."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any

from markupsafe import Markup


def tag(name: str, /, *children: Any, **attributes: Any) -> Markup:
    """An element. Its name may carry a class, as in "p.note"."""
    name, _, kind = name.partition(".")
    pairs = ({"class": kind} if kind else {}) | attributes
    listed = Markup().join(Markup(' {}="{}"').format(*pair) for pair in pairs.items())
    form = "<{0}{1}>" if name in ("br", "img", "meta") else "<{0}{1}>{2}</{0}>"
    return Markup(form).format(name, listed, Markup().join(children))


def picture(data: bytes, format: str, description: str) -> Markup:
    source = f"data:image/{format};base64,{base64.b64encode(data).decode()}"
    return tag("img", src=source, alt=description, style="max-width: 100%")


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Markup:
    """The first cell of each row names it. A cell that is `Markup` must be a whole <td>."""
    body = [
        tag("tr", tag("th", name, scope="row"), *(_cell(cell) for cell in cells))
        for name, *cells in rows
    ]
    head = tag("tr", *(tag("th", heading, scope="col") for heading in header))
    return tag("div.scrolls", tag("table", tag("thead", head), tag("tbody", *body)))


def _cell(cell: Any) -> Markup:
    return cell if isinstance(cell, Markup) else tag("td", cell)
