"""Mazes drawn with posts and walls, as in micromouse contests. A wall lies between two cells.

+---+---+
| S     |
+---+   +
| G     |
+---+---+
"""

import itertools
import re

from qlearnlab.errors import InputError
from qlearnlab.worlds.grids.layout import (
    Layout,
    Line,
    Numbered,
    Tiles,
    check_size,
    count_marks,
    spelled,
    translated,
)
from qlearnlab.worlds.grids.marks import BLANK, Marks, as_option, legend_of

POSTS = "+o"


def is_drawn(lines: list[str], given: Marks) -> bool:
    """If the user gives | a meaning, each character is a cell instead."""
    top = lines[0].strip() if lines else ""
    has_walls = "-" in top and any("|" in line for line in lines)
    return has_walls and top[0] in POSTS and top[-1] == top[0] and "|" not in given


def read(lines: Numbered, given: Marks) -> Layout:
    top = lines[0][1].rstrip()
    check_size(len(lines), top.count(top[-1]))
    posts = [at for at, character in enumerate(top) if character == top[-1]]
    spans = [slice(left + 1, right) for left, right in itertools.pairwise(posts)]
    check_size(len(lines), 2 * len(posts) - 1)

    across, down, cells = [], [], []  # The walls above and beside the cells, and the cells
    for index, (number, line) in enumerate(lines):
        at_posts = [line[at : at + 1] or BLANK for at in posts]
        between = [line[span].ljust(span.stop - span.start) for span in spans]
        fits = not (line[: posts[0]] + line[len(top) :]).strip()
        if index % 2:
            fits &= set(at_posts) <= {"|", BLANK} and not re.search(
                r"\||\S +\S", "\n".join(between)
            )
            down.append(["#" if each == "|" else "." for each in at_posts])
            cells.append(Line(number, [spelled(each) for each in between]))
        else:
            fits &= set(at_posts) <= {top[-1], BLANK, "-", "|"}
            fits &= all(set(each) in ({"-"}, {BLANK}) for each in between)
            across.append(["#" if "-" in each else "." for each in between])
        if not fits:
            raise _misfit(number, top[-1], given)
    if len(across) == len(cells):  # No line of posts closes the last row.
        raise _misfit(lines[-1][0], top[-1], given)

    legend = legend_of(count_marks(cells), given)
    inside = translated(cells, {BLANK: "floor", **legend}, given)
    has_door = any("." in walls for walls in across + down)
    if not has_door and {"floor", "wall"} & {legend[mark] for mark in legend if mark != BLANK}:
        return inside  # It is a table, with a line around every cell.

    # The edge stops a move anyway, so a gap in the outer wall is closed.
    rows = ["#" * (2 * len(spans) + 1)]
    for row, beside, below in zip(inside.rows, down, across[1:]):
        rows.append("#" + "".join(map("".join, zip(row, [*beside[1:-1], "#"]))))
        rows.append("#" + "#".join(below) + "#")
    return Layout((*rows[:-1], rows[0]), inside.prizes, thin_walls=True)


def drawn(rows: Tiles) -> list[str]:
    """The smallest drawing that `read` turns into these rows."""
    lines = []
    for index, row in enumerate(rows):
        line = list(row)
        if index % 2:
            line[::2] = row[::2].replace("#", "|").replace(".", BLANK)
        else:
            line[::2] = "+" * len(row[::2])
            line[1::2] = row[1::2].replace("#", "-").replace(".", BLANK)
        lines.append("".join(line))
    return lines


def _misfit(number: int, post: str, given: Marks) -> InputError:
    option = as_option({**given, **dict.fromkeys([post, "-", "|"], "wall")})
    return InputError(
        f"Line {number} does not fit a maze of posts and walls. Lines of posts and lines of cells "
        "take turns, every | stands under a post, and a mark stands alone in a cell. "
        f"If each character is a cell, give {option}."
    )
