"""A world's board. Every mark is ASCII, so it reads without colour and in any encoding."""

from rich.text import Text

from qlearnlab.worlds.world import Scene

# Each cell is two characters wide, which makes it about square.
TILES = {
    ".": (" .", "grey42"),
    "S": (" S", "grey58"),
    "#": ("##", "grey50 on grey50"),
    "G": (" G", "bold black on gold1"),
    "H": (" H", "bold white on red3"),
}
HEADS = {"north": "/\\", "east": "=>", "south": "\\/", "west": "<=", None: "@@"}
HEAD, BODY, FOOD = (
    "bold black on cyan1",
    ("[]", "deep_sky_blue4 on dodger_blue2"),
    ("()", "bold black on dark_orange"),
)
# If the board is too wide, a cell is one character: its last, or one of these.
THIN = {"/\\": "^", "\\/": "v", "<=": "<", "[]": "o", "()": "*"}


def board_text(scene: Scene, most_columns: int = 10**6, most_rows: int = 10**6) -> Text:
    """The board; or, if it is too large, the part of it around the agent."""
    if not scene.tiles or scene.agent is None:
        return Text(scene.text)
    marks = dict.fromkeys(scene.body, BODY) | {scene.agent: (HEADS[scene.heading], HEAD)}
    if scene.food:
        marks[scene.food] = FOOD
    rows = window(scene.agent[0], len(scene.tiles), most_rows)
    width = len(scene.tiles[0])
    thin = width <= most_columns < 2 * width
    columns = window(scene.agent[1], width, most_columns if thin else most_columns // 2)

    text = Text(no_wrap=True)
    for row in rows:
        for column in columns:
            mark = scene.tiles[row][column]
            cell, style = marks.get((row, column)) or TILES.get(mark, (f" {mark}", ""))
            text.append(THIN.get(cell, cell[-1]) if thin else cell, style)
        text.append("\n" * (row != rows[-1]))
    return text


def window(centre: int, size: int, most: int) -> range:
    shown = max(1, min(size, most))
    first = min(max(0, centre - shown // 2), size - shown)
    return range(first, first + shown)
