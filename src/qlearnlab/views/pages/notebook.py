"""HTML for Jupyter. Displaying an object never plays or solves it."""

from typing import Any

from markupsafe import Markup
from matplotlib.figure import Figure

from qlearnlab.runs.run import Run
from qlearnlab.values.qtable import QTable
from qlearnlab.views import words
from qlearnlab.views.elements import picture, tag
from qlearnlab.views.pages import run as run_page
from qlearnlab.views.pages.parts import q_table
from qlearnlab.views.plots.curve import draw_curve
from qlearnlab.views.plots.policy import policy_map
from qlearnlab.views.plots.style import picture_bytes

MOST_ROWS = 20


def run_html(run: Run) -> Markup:
    figures = "; ".join(f"{name}: {each}" for name, each in run_page.figures(run, None).items())
    curve = _png(draw_curve(run, None), "The learning curve") if run.episodes else ""
    return _card(run_page.title(run), figures, curve)


def table_html(q: QTable) -> Markup:
    return _card(f"Q-table of {q.world.name}", "", q_table(q, MOST_ROWS))


def solution_html(solution: Any) -> Markup:
    on_map = solution.world.grid
    body = _png(policy_map(solution), "The map") if on_map else q_table(solution.q, MOST_ROWS)
    start = f"At gamma {solution.gamma:g}, the start is worth {words.number(solution.start_value)}."
    return _card(f"Exact solution of {solution.world.name}", start, body)


def sweep_html(sweep: Any) -> Markup:
    from qlearnlab.views.pages import sweep as page

    curves = _png(page.plot_sweep_curves(sweep), "The learning curves") if sweep.has_curves else ""
    return _card(page.title(sweep), "", page.summary(sweep, MOST_ROWS), curves)


def _card(title: str, line: str, *body: Any) -> Markup:
    # Jupyter would typeset whatever lies between two dollar signs.
    heading = tag("p", tag("b", title), *[tag("br"), line] * bool(line))
    return tag("div.tex2jax_ignore mathjax_ignore", heading, *body)


def _png(figure: Figure, description: str) -> Markup:
    return picture(picture_bytes(figure, "png", dpi=72), "png", description)
