"""One look for every plot: large enough for a projector, and safe for colour-blind readers."""

import contextlib
import io
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter

from qlearnlab.views import words

INK, FAINT_INK, RULE, PAPER = "#1c2530", "#5b6775", "#dde2e8", "#fefefe"
# Okabe and Ito's palette. Lines differ in their dashes too, so that colour is never the only clue.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8f98")
DASHES = ("-", "--", "-.", ":")
BLUE, RED, GREEN = COLOURS[:3]
LOW_TO_HIGH = matplotlib.colormaps["viridis"]

STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 14,
    "text.color": INK,
    "text.parse_math": False,  # A world may well be called "$5 or $10".
    "text.usetex": False,
    "figure.facecolor": PAPER,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.titlesize": 18,
    "figure.titleweight": "bold",
    "axes.facecolor": "none",
    "axes.edgecolor": FAINT_INK,
    "axes.labelcolor": INK,
    "axes.titlesize": 16,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": RULE,
    "xtick.color": FAINT_INK,
    "ytick.color": FAINT_INK,
    "lines.linewidth": 2.5,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "qlearnlab",  # The same picture gives the same file.
}
_NOT_XML = bytes(code for code in range(32) if code not in b"\t\n\r")
_ONE_AT_A_TIME = threading.RLock()  # Matplotlib's settings are shared by all threads.


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Draw in this style, and leave the user's own as it was. Also a decorator: `@styled()`."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(STYLE):
        yield


class Plot(Figure):
    """A Matplotlib figure that keeps its style whenever it is drawn, and shows in Jupyter."""

    @styled()
    def draw(self, renderer: Any) -> None:
        super().draw(renderer)

    @styled()
    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        return picture_bytes(self, "png", dpi=90)


def new_figure(width: float = 10, height: float = 5.6) -> Plot:
    """An empty figure, sized in inches. Make it and fill it inside `styled`."""
    return Plot(figsize=(width, height), layout="constrained")


def picture_bytes(figure: Figure, format: str, **keywords: Any) -> bytes:
    """The figure as a "png" or "svg" file."""
    file, undated = io.BytesIO(), {"Date": None} if format == "svg" else None
    with warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box, so no warning is needed.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(file, format=format, metadata=undated, **keywords)
    return file.getvalue().translate(None, _NOT_XML) if format == "svg" else file.getvalue()


def line_style(index: int) -> dict[str, Any]:
    """The colour and dashes of the index-th line in a plot."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def ink_on(colour: Any) -> str:
    """Black or white, whichever reads better on this colour."""
    red, green, blue = matplotlib.colors.to_rgb(colour)
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "#ffffff"


def count_ticks() -> FuncFormatter:
    """Labels for an axis of episodes or steps: 2,500 and 1.5M."""
    return FuncFormatter(lambda n, _: f"{n / 1e6:g}M" if n >= 1e6 else words.number(n))
