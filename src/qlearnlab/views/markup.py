"""Writing HTML. Whatever is not already `Html` is escaped, so users' text stays text."""

import base64
import html
from collections.abc import Iterable, Sequence
from typing import Any


class Html(str):
    """Markup that is safe to show as it is."""


def joined(*parts: Any) -> Html:
    return Html(
        "".join(each if isinstance(each, Html) else html.escape(str(each)) for each in parts)
    )


def tag(name: str, /, *children: Any, **attributes: Any) -> Html:
    """An element. Its name may carry a class, as in "p.note"."""
    name, _, kind = name.partition(".")
    pairs = ({"class": kind} if kind else {}) | attributes
    opening = name + "".join(f' {key}="{html.escape(str(value))}"' for key, value in pairs.items())
    return Html(
        f"<{opening}>"
        if name in ("br", "img", "meta")
        else f"<{opening}>{joined(*children)}</{name}>"
    )


def picture(data: bytes, format: str, description: str) -> Html:
    source = f"data:image/{format};base64,{base64.b64encode(data).decode()}"
    return tag("img", src=source, alt=description, style="max-width: 100%")


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Html:
    """The first cell of each row names it. A cell that is `Html` must be a whole <td>."""
    body = [
        tag("tr", tag("th", name, scope="row"), *(_cell(cell) for cell in cells))
        for name, *cells in rows
    ]
    head = tag("tr", *(tag("th", heading, scope="col") for heading in header))
    return tag("div.scrolls", tag("table", tag("thead", head), tag("tbody", *body)))


def _cell(cell: Any) -> Html:
    return cell if isinstance(cell, Html) else tag("td", cell)
