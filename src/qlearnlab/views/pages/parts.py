"""The pieces that pages share."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from qlearnlab.values.qtable import QTable
from qlearnlab.views import words
from qlearnlab.views.elements import table, tag
from qlearnlab.views.plots import style
from qlearnlab.views.recipe import Recipe
from qlearnlab.views.shades import SHADES, shades_of
from qlearnlab.views.subjects import UNLEARNED, leading_rows, learned_values, visits_of, which_rows

MOST_ACTIONS = 24
# The page's own names for these colours, which change with its theme.
THEMED = {
    style.INK: "ink",
    style.FAINT_INK: "faint",
    style.RULE: "rule",
    style.PAPER: "card",
    style.BLUE: "accent",
}


def section(title: str, *children: Any) -> Markup:
    return tag("section", tag("h2", title), *children)


def note(text: str) -> Markup:
    return tag("p.note", text)


def reproduction(recipe: Recipe) -> Markup:
    ways = {"Command": recipe.shell, "Python": recipe.python}
    blocks = [tag("h3", way) + tag("pre", tag("code", text)) for way, text in ways.items()]
    return section("Reproduce it", *blocks, note(recipe.caveat) if recipe.caveat else "")


def facts(kind: str, pairs: Mapping[str, Any]) -> Markup:
    items = (tag("div", tag("dt", name), tag("dd", fact)) for name, fact in pairs.items())
    return tag(f"dl.{kind}", *items)


def drawing(figure: Figure, description: str) -> Markup:
    """A figure as SVG that follows the page from light to dark. Matplotlib escapes its text."""
    svg = style.picture_bytes(figure, "svg").decode()
    svg = re.sub(
        r'(?s)<metadata>.*?</metadata>|(?<=<g) id="[^"]*"| xmlns(:xlink)?="[^"]*"', "", svg
    )
    for colour, name in THEMED.items():
        svg = svg.replace(f": {colour}", f": var(--{name})")
    return tag(
        "figure", Markup(svg[svg.index("<svg") :]), role="img", **{"aria-label": description}
    )


def q_table(q: QTable, most_rows: int) -> Markup:
    rows, visits = leading_rows(q, most_rows), visits_of(q)
    values, best = learned_values(q, rows)
    looks = zip(values, q.allowed[rows], best, shades_of(values))
    body = [
        [
            q.world.describe(q.states[row]),
            *map(_value, *(each[:MOST_ACTIONS] for each in look)),
            *([] if visits is None else [f"{visits[row]:,}"]),
        ]
        for row, look in zip(rows.tolist(), looks)
    ]
    header = ["state", *q.actions[:MOST_ACTIONS], *["visits"] * (visits is not None)]
    shown = which_rows(q, len(rows)).capitalize()
    if len(q.actions) > MOST_ACTIONS:
        shown += f", and the first {MOST_ACTIONS} of {len(q.actions):,} actions"
    untried = f"; {UNLEARNED}" * bool(np.isnan(values).any())
    key = f"Blue is above zero and orange below; * marks the best actions{untried}."
    return table(header, body) + note(f"{shown}. {key}")


def _value(value: float, allowed: bool, is_best: bool, shade: int) -> Markup:
    if not allowed:
        return tag("td", "–", title="forbidden")
    if np.isnan(value):
        return tag("td", "?", title="never tried")
    text = tag("b", f"*{words.number(value)}") if is_best else words.number(value)
    return tag("td", text, style=f"background: {SHADES[shade]}; color: #000")
