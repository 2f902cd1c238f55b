"""Drawing one table on a map. A walker's state is a cell; a robot's is a quarter of one."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, AffineDeltaTransform

from qlearnlab.views import words
from qlearnlab.views.plots import style
from qlearnlab.worlds.grids.maps import marks_of
from qlearnlab.worlds.table import HEADINGS, Grid, TableWorld

TILES = {"#": "#59626e", "G": "#fff6d6", "H": "#2a1512"}
UNVISITED, ROUTE, WRONG = "#d3d8de", "#e5489f", "#ff5a00"
# The smallest cell, in inches, with room for arrows, quarters and numbers.
ROOM_FOR_ARROWS, ROOM_FOR_QUARTERS, ROOM_FOR_NUMBERS = 0.15, 0.38, 0.55

AHEAD = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])  # As (x, y), in the order of HEADINGS
SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
QUARTERS = np.array([[(0, 0), SQUARE[side], SQUARE[(side + 1) % 4]] for side in range(4)])
_HALF_ARROW = [(0.1, 0.5), (0.1, -0.02), (0.32, -0.02)]
ARROW = np.array([*_HALF_ARROW, (0, -0.5), *[(-x, y) for x, y in reversed(_HALF_ARROW)]])
SIGNS = {"turn_left": "↺", "turn_right": "↻", "stop": "▪"}


class MapLayer(NamedTuple):
    """What one panel shows. Each array has a row for each state."""

    title: str
    values: np.ndarray
    policy: np.ndarray
    known: np.ndarray
    wrong: np.ndarray | None = None
    ties: np.ndarray | None = None  # (states, actions): all that are as good as the policy's


class Chart:
    def __init__(self, world: TableWorld, grid: Grid, cell_inches: float) -> None:
        self.world, self.grid, self.inches = world, grid, cell_inches
        self.marks, self.centres = marks_of(grid.tiles), grid.places[:, ::-1].astype(float)
        self.in_play = ~np.isin(self.marks[*grid.places.T], list(TILES))
        room = ROOM_FOR_ARROWS if grid.headings is None else ROOM_FOR_QUARTERS
        self.detailed, self.numbered = cell_inches >= room, cell_inches >= ROOM_FOR_NUMBERS
        self.lift = (0, 0.12 * (self.numbered and grid.headings is None))  # Above the number
        self.key: dict[str, Any] = {}  # What has been drawn, for the legend

    def drawn(self, layer: MapLayer) -> np.ndarray:
        return self.in_play & layer.known & np.isfinite(layer.values)

    def draw(self, axes: Axes, layer: MapLayer, colours: ScalarMappable) -> None:
        rows = np.flatnonzero(self.drawn(layer))
        self._ground(axes, layer, rows, colours)
        if (self.in_play & ~layer.known).any():
            self.key["not learned"] = Patch(color=UNVISITED)
        if self.detailed:
            fills = colours.to_rgba(layer.values[rows])
            self._outlines(axes, layer, rows, fills)
            inks = np.array([style.ink_on(fill) for fill in fills], str)
            (self._walker if self.grid.headings is None else self._robot)(axes, layer, rows, inks)
        if not self.world.noisy and np.count_nonzero(self.world.transitions.start) == 1:
            x, y = (self.centres[self._route(layer.policy)] - self.lift).T
            look: Any = {"c": ROUTE, "lw": max(2.5, 8 * self.inches), "solid_capstyle": "butt"}
            (self.key["greedy route"],) = axes.plot(x, y, zorder=2, **look)
        self._letters(axes)
        axes.set(title=layer.title)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=12)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(
                MaxNLocator(12 if self.detailed else 5, integer=True, min_n_ticks=1)
            )
        if self.grid.spacing > 1:  # Number the cells, and not the walls between them.
            for set_ticks, tiles in zip((axes.set_yticks, axes.set_xticks), self.marks.shape):
                cells = np.arange(0, tiles // 2, tiles // 24 + 1)
                set_ticks(2 * cells + 1, labels=list(map(str, cells)))

    def _ground(
        self, axes: Axes, layer: MapLayer, rows: np.ndarray, colours: ScalarMappable
    ) -> None:
        """Each cell in the colour of its best state."""
        values = np.full(self.marks.shape, np.nan)
        np.fmax.at(values, tuple(self.grid.places[rows].T), layer.values[rows])
        image = colours.to_rgba(values, bytes=True)
        quartered = self.detailed and self.grid.headings is not None
        image[np.isnan(values) | quartered] = np.multiply(to_rgba(UNVISITED), 255)
        if self.grid.spacing > 1:  # A gap in a wall is no state.
            image[::2] = image[:, ::2] = np.multiply(to_rgba(style.PAPER), 255)
        for mark, colour in TILES.items():
            image[self.marks == mark] = np.multiply(to_rgba(colour), 255)
        axes.imshow(image, interpolation="nearest" if max(values.shape) < 400 else "auto")
        axes.autoscale(False)
        if self.detailed:
            lines: Any = {"colors": style.PAPER, "linewidth": 2 * self.inches, "zorder": 1.5}
            axes.hlines(np.arange(len(values)) + 0.5, *axes.get_xlim(), **lines)
            axes.vlines(np.arange(len(values.T)) + 0.5, *axes.get_ylim(), **lines)

    def _outlines(self, axes: Axes, layer: MapLayer, rows: np.ndarray, fills: np.ndarray) -> None:
        headings = self.grid.headings
        shapes = self.centres[rows, None] + (
            SQUARE if headings is None else QUARTERS[headings[rows]]
        )
        if headings is not None:
            axes.add_collection(PolyCollection(list(shapes), fc=fills, ec="#ffffff40", lw=0.6))
        if layer.wrong is not None and len(wrong := shapes[layer.wrong[rows]]):
            look: Any = {"fc": "none", "ec": WRONG}
            middles = wrong.mean(axis=1, keepdims=True)
            inset = list(middles + 0.86 * (wrong - middles))
            width = min(2.5 if headings is None else 1.3, 4 * self.inches)
            axes.add_collection(PolyCollection(inset, lw=width, zorder=3, **look))
            self.key["not an optimal action"] = Patch(lw=2.5, **look)

    def _walker(self, axes: Axes, layer: MapLayer, rows: np.ndarray, inks: np.ndarray) -> None:
        chosen = layer.policy[rows, None] == np.arange(len(self.world.actions))
        chosen = chosen if layer.ties is None else layer.ties[rows]
        moves = np.array([HEADINGS.index(move) for move in self.grid.moves or ()])
        pointing = np.column_stack([chosen[:, moves == way].any(axis=1) for way in range(4)])
        alone, room = pointing.sum(axis=1) == 1, 0.62 if self.numbered else 0.85
        centres = self.centres[rows] - self.lift
        for way in range(4):
            one, several = pointing[:, way] & alone, pointing[:, way] & ~alone
            _stamp(axes, _arrow(way), 0.75 * room, centres[one], inks[one])
            _stamp(
                axes, _arrow(way), room / 2, centres[several] + room / 4 * AHEAD[way], inks[several]
            )
        for (x, y), value, ink in zip(centres if self.numbered else (), layer.values[rows], inks):
            size = min(15, 15 * self.inches + 1)
            axes.text(x, y + 0.45, words.number(value), c=ink, size=size, ha="center", va="center")

    def _robot(self, axes: Axes, layer: MapLayer, rows: np.ndarray, inks: np.ndarray) -> None:
        assert self.grid.headings is not None
        headings = self.grid.headings[rows]
        centres = self.centres[rows] + 0.32 * AHEAD[headings]
        for column, action in enumerate(map(str, self.world.actions)):
            takes = layer.policy[rows] == column
            for way in range(4):
                here = takes & (headings == way)
                sign = _sign(SIGNS[action]) if action in SIGNS else _arrow(way)
                _stamp(axes, sign, 0.12 if action == "stop" else 0.24, centres[here], inks[here])
            if takes.any():
                upright = _sign(SIGNS[action]) if action in SIGNS else _arrow(0)
                marker: Any = upright.transformed(Affine2D().scale(1, -1))
                name = action if action in SIGNS else f"{action} (each quarter is a heading)"
                self.key[name] = Line2D([], [], ls="", marker=marker, ms=12, mew=0, c=style.INK)

    def _letters(self, axes: Axes) -> None:
        halo = [patheffects.withStroke(linewidth=3, foreground="black")]
        for mark in "SGH" if self.detailed else "SG":
            for row, column in np.argwhere(self.marks == mark)[: None if self.detailed else 20]:
                label = self.grid.label(row, column)
                size = max(9, 24 * self.inches * min(1, 2.5 / len(label)))
                look: Any = {"c": "white", "size": size}
                if not self.detailed or mark == "S":
                    look |= {"size": 13, "path_effects": halo}
                    shift = 0.33 * (self.numbered and self.grid.headings is None)
                    row, column = row - shift, column - shift
                elif mark == "G":
                    look["c"] = "black"
                axes.text(column, row, label, weight="bold", ha="center", va="center", **look)

    def _route(self, policy: np.ndarray) -> list[int]:
        """The states from the start until the episode ends, or comes back to one of them."""
        table = self.world.transitions
        route, seen = [int(table.start.argmax())], set[int]()
        while route[-1] not in seen:
            seen.add(state := route[-1])
            outcome = table.first[state, policy[state]]  # The only one, in a world with no chance
            route.append(int(table.next_state[outcome]))
            if table.ending[outcome]:
                break
        return route


def _arrow(way: int) -> Path:
    return Path([*ARROW, ARROW[0]], closed=True).transformed(Affine2D().rotate_deg(90 * way))


def _sign(letter: str) -> Path:
    """A letter's outline, one unit wide, for axes on which y runs downward."""
    outline = TextPath((0, 0), letter, prop=FontProperties(family="DejaVu Sans", weight="bold"))
    x, y, width, height = outline.get_extents().bounds
    centred = Affine2D().translate(-x - width / 2, -y - height / 2)
    return outline.transformed(centred.scale(1 / width, -1 / width))


def _stamp(axes: Axes, sign: Path, size: float, centres: np.ndarray, inks: np.ndarray) -> None:
    """Copies of a sign, sized in cells."""
    if len(centres):
        in_cells = Affine2D().scale(size) + AffineDeltaTransform(axes.transData)  # type: ignore[arg-type]
        stamps = PathCollection([sign], offsets=centres, offset_transform=axes.transData, zorder=4)
        stamps.set(transform=in_cells, facecolor=inks, linewidth=0)
        axes.add_collection(stamps, autolim=False)
