"""A GIF of the trained agent beside a random one."""

import functools
import importlib.util
import io
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from qlearnlab.base.files import PathLike, atomic_write
from qlearnlab.views import words
from qlearnlab.views.elements import picture
from qlearnlab.views.games import Frame, race
from qlearnlab.views.subjects import run_of
from qlearnlab.worlds.grids.maps import marks_of
from qlearnlab.worlds.table import Grid
from qlearnlab.worlds.world import Scene

COLOURS = {
    "back": "#141a22",
    ".": "#232c38",
    "S": "#31465c",
    "#": "#6b7686",
    "G": "#f0c419",
    "H": "#b4441a",
    "trail": "#4a86ad",
    "body": "#2f8fd6",
    "agent": "#a5e3ff",
    "food": "#ff9f1c",
    "faint": "#a7b1bf",
    "text": "#ffffff",
}
INDEX = {name: index for index, name in enumerate(COLOURS)}
PALETTE = [channel for colour in COLOURS.values() for channel in ImageColor.getrgb(colour)]
POINTING = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}

SIDE, LARGEST_CELL, MARGIN, ABOVE, BELOW = 460, 64, 20, 56, 72  # In pixels
SECONDS, PAUSE = 14, 2


class Replay:
    """`gif` holds the file's bytes. It plays in Jupyter."""

    def __init__(self, gif: bytes) -> None:
        self.gif = gif

    def save(self, path: PathLike) -> None:
        with atomic_write(path) as file:
            file.write(self.gif)

    def _repr_html_(self) -> str:
        return picture(self.gif, "gif", "The trained agent beside a random one")


def replay(subject: Any, *, seed: int = 1) -> Replay:
    run = run_of(subject, "A replay")
    games, score_name = race(run, seed), run.world.score_name
    grid = run.world.grid
    panels = [
        Panel(title, game[0].scene, score_name, grid)
        for title, game in zip(("Trained", "Random"), games)
    ]
    images = []
    for frames in zip(*games):
        left, right = (np.asarray(panel.draw(frame)) for panel, frame in zip(panels, frames))
        images.append(Image.fromarray(np.hstack([left, right[:, MARGIN // 2 :]])))
        images[-1].putpalette(PALETTE)

    each = min(300, 1000 * SECONDS // len(images))
    file, milliseconds = io.BytesIO(), [each] * (len(images) - 1) + [1000 * PAUSE]
    images[0].save(
        file, "GIF", save_all=True, append_images=images[1:], duration=milliseconds, loop=0,
        optimize=False,
    )  # fmt: skip
    return Replay(file.getvalue())


class Panel:
    """One agent's side. A world without a board shows its state in words."""

    def __init__(self, title: str, first: Scene, score_name: str, grid: Grid | None) -> None:
        self.grid = grid
        self.score_name, self.font = score_name, _font("DejaVuSans", 20)
        rows, columns = (len(first.tiles), len(first.tiles[0])) if first.tiles else (3, 8)
        self.cell = min(LARGEST_CELL, SIDE / max(rows, columns))
        self.cell = int(self.cell) if self.cell >= 4 else self.cell
        width, self.height = (max(1, round(self.cell * count)) for count in (columns, rows))
        size = (SIDE + 2 * MARGIN, ABOVE + self.height + BELOW)
        self.ground = Image.new("L", size, INDEX["back"])  # Its values are places in PALETTE.
        self.ground.paste(INDEX["."], (MARGIN, ABOVE, MARGIN + width, ABOVE + self.height))
        pen = _pen(self.ground)
        pen.text((MARGIN, 14), title, INDEX["text"], _font("DejaVuSans-Bold", 26))
        if first.tiles:
            self._lay(marks_of(first.tiles), width)

    def draw(self, frame: Frame) -> Image.Image:
        scene, image = frame.scene, self.ground.copy()
        pen = _pen(image)
        if scene.tiles and scene.agent is not None:
            self._pieces(pen, scene, scene.agent)
        else:
            lines = "\n".join(textwrap.wrap(scene.text, 36, max_lines=6))
            pen.text((MARGIN + 14, ABOVE + 14), lines, INDEX["agent"], self.font)
        score = f"{self.score_name} {words.number(frame.score)}"
        caption = f"{score},  {words.counted(frame.length, 'step')}"
        below = ABOVE + self.height + 10
        pen.text((MARGIN, below), caption, INDEX["text"], self.font)
        if frame.ending:
            pen.text((MARGIN, below + 28), f"ended: {frame.ending}", INDEX["faint"], self.font)
        return image

    def _lay(self, marks: np.ndarray, width: int) -> None:
        tiles = np.select(
            [marks == mark for mark in "S#GH"], [INDEX[m] for m in "S#GH"], INDEX["."]
        )
        board = Image.fromarray(tiles.astype(np.uint8))
        board = board.resize((width, self.height), Image.Resampling.NEAREST)
        pixels, pen = np.array(board), _pen(self.ground)
        if self.cell >= 10:
            pixels[:: int(self.cell)] = pixels[:, :: int(self.cell)] = INDEX["back"]
        self.ground.paste(Image.fromarray(pixels), (MARGIN, ABOVE))
        if self.cell < 16:  # Too small for letters, and a goal might vanish.
            for place in np.argwhere(marks == "G")[:100]:
                pen.rectangle(self._box(place, 0.5, least=4), INDEX["G"])
            return
        for mark, ink in (("S", "faint"), ("G", "back"), ("H", "text")):
            for place in np.argwhere(marks == mark):
                label = self.grid.label(*place) if self.grid else mark
                font = _font("DejaVuSans-Bold", int(self.cell * min(0.5, 1.2 / len(label))) or 1)
                pen.text(self._centre(place), label, INDEX[ink], font, anchor="mm")

    def _pieces(self, pen: ImageDraw.ImageDraw, scene: Scene, agent: tuple[int, int]) -> None:
        for one, other in zip((agent, *scene.body), scene.body):
            wraps = abs(one[0] - other[0]) + abs(one[1] - other[1]) > 1
            first, last = (other, other) if wraps else sorted((one, other))
            pen.rectangle(self._box(first, 0.34)[:2] + self._box(last, 0.34)[2:], INDEX["body"])
        if scene.food:
            pen.ellipse(self._box(scene.food, 0.38, least=3), INDEX["food"])
        if not scene.body and scene.tiles[agent[0]][agent[1]] == ".":
            _pen(self.ground).ellipse(self._box(agent, 0.08, least=1), INDEX["trail"])
        pen.ellipse(self._box(agent, 0.46 if scene.body else 0.38, least=4), INDEX["agent"])
        if scene.heading:
            x, y = self._centre(agent)
            dx, dy = np.array(POINTING[scene.heading]) * self.cell / 7
            tip = (x + 2 * dx, y + 2 * dy)
            corners = [(x - dx + side * dy, y - dy + side * dx) for side in (-1.4, 1.4)]
            pen.polygon([tip, *corners], INDEX["back"])

    def _centre(self, place: Any) -> tuple[float, float]:
        return MARGIN + (place[1] + 0.5) * self.cell, ABOVE + (place[0] + 0.5) * self.cell

    def _box(self, place: Any, share: float, least: float = 0) -> tuple[int, ...]:
        (x, y), reach = self._centre(place), max(least, share * self.cell)
        return tuple(map(round, (x - reach, y - reach, x + reach, y + reach)))


def _pen(image: Image.Image) -> ImageDraw.ImageDraw:
    pen = ImageDraw.Draw(image)
    pen.fontmode = "1"  # No anti-aliasing: blended palette indexes give wrong colours.
    return pen


@functools.cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """One of Matplotlib's fonts, without the wait for Matplotlib."""
    package: Any = importlib.util.find_spec("matplotlib")
    path = Path(package.origin).parent / f"mpl-data/fonts/ttf/{name}.ttf"
    return ImageFont.truetype(str(path), size)  # Pillow 10.1 takes no Path.
