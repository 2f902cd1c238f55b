"""What the marks on a map mean: the usual ones, and those that the user explains."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Mapping

Meaning = str | float  # A name in TILES, or an exit's prize
Marks = Mapping[str, Meaning]

BLANK = " "  # A space in text, or an empty cell in a table
TILES = {"start": "S", "goal": "G", "wall": "#", "floor": ".", "hole": "H"}
USUAL = (
    {"S": "start", "G": "goal", "H": "hole"}
    | dict.fromkeys("#1█▓■⬛", "wall")
    | dict.fromkeys(".F0·□⬜", "floor")
)
# These mean other things too, so they count only where the rest of the map leaves no doubt.
OTHER_MARKS = {"wall": "X%*", "floor": "-_"}
OTHER_ENDS = ("AB", "SE")  # A start and its goal
COMMON = {*USUAL, *"".join([*OTHER_MARKS.values(), *OTHER_ENDS])}

# A run of ones is a wall, and a leading zero starts a row of digits. Neither is a number.
NUMBER = re.compile(r"(?!11+$)[-+]?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d\d)?", re.I | re.ASCII)
MOST_MARKS = 40


def plain_mark(mark: str) -> str:
    """One spelling for each number, since NumPy and spreadsheets write 1 as 1.0."""
    return f"{float(mark):.15g}" if NUMBER.fullmatch(mark) else mark


def legend_of(counts: Counter[str], given: Marks) -> dict[str, Meaning]:
    """The meaning of each of a map's marks that has one. `counts` says how often each occurs."""
    # If walls or floor have another mark, 1 and 0 may mean anything.
    usual = {
        mark: meaning
        for mark, meaning in USUAL.items()
        if not (mark.isdigit() and meaning in given.values())
    }
    legend: dict[str, Meaning] = {}
    for mark in counts:
        plain = plain_mark(mark)
        if (meaning := given.get(plain, usual.get(plain.upper()))) is not None:
            legend[mark] = meaning

    for name, others in OTHER_MARKS.items():
        found = [mark for mark in counts if mark.upper() in {*others} and mark not in legend]
        if len(found) == 1 and counts[found[0]] > 1 and name not in legend.values():
            legend[found[0]] = name
    for pair in OTHER_ENDS:
        found = [mark for letter in pair for mark in counts if mark.upper() == letter]
        if [mark.upper() for mark in found] == [*pair]:
            ends = dict(zip(found, ("start", "goal")))
            taken = {meaning for mark, meaning in legend.items() if mark not in ends}
            if all(counts[mark] == 1 for mark in ends) and taken.isdisjoint(ends.values()):
                legend = {**ends, **legend}

    if "floor" not in legend.values():  # Otherwise a blank may be a cell that was forgotten.
        legend.setdefault(BLANK, "floor")
    return legend


def guess(counts: Counter[str], legend: Marks, given: Marks) -> dict[str, Meaning]:
    """Marks to try, for a map that cannot be read. The user must check them."""
    unclear = [mark for mark in counts if mark not in legend]
    if any(NUMBER.fullmatch(mark) for mark in unclear):  # A code of its own: 1 may be anything.
        unclear += [mark for mark in legend if plain_mark(mark) == "1"]
    floor = [mark for mark in counts if legend.get(mark) == "floor"]
    if BLANK in unclear and "goal" not in legend.values() and sum(counts[m] for m in floor) == 1:
        unclear = [*(mark for mark in unclear if mark != BLANK), *floor]  # As Pacman's one dot
    unclear = [mark for mark in unclear if plain_mark(mark) not in given][:MOST_MARKS]

    found = {meaning for mark, meaning in legend.items() if mark in counts and mark not in unclear}
    guesses = dict(given)
    for mark in sorted(unclear, key=lambda mark: -counts[mark]):
        if mark == BLANK:
            choices = ["floor"]
        elif counts[mark] == 1:
            choices = ["start", "goal", "wall", "hole" if mark.isalnum() else "wall"]
        else:
            choices = ["floor", "wall"] if BLANK not in counts else ["wall"]
        meaning = next((each for each in choices if each not in found), choices[-1])
        guesses[plain_mark(mark)[:20]] = meaning
        found.add(meaning)
    return guesses


def as_option(marks: Marks) -> str:
    """Marks as the user would type them."""
    typed = ",".join(f"{'space' if mark == BLANK else mark}={each}" for mark, each in marks.items())
    python = json.dumps(marks, ensure_ascii=False)
    return f"marks={python} (--marks {shlex.quote(typed)} on the command line)"
