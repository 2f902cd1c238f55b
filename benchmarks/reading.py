"""How long classes take to read as tables, and how fast they then train."""

import time
from pathlib import Path

from measure import show

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

problems = load_script(Path(__file__).parents[1] / "tests/reading/problems.py")
NAMES = ("Pits", "LoggedPits", "River", "Corridor", "Gambler", "Shop", "KeyAndDoor")


def measure(name, source):
    began = time.process_time()
    world = ql.world(source, mode="table")
    reading = time.process_time() - began
    ql.train(world, steps=10)  # Compile first.
    began = time.process_time()
    run = ql.train(world, steps=10**7, patience=10**9)
    return name, world.size, reading, run.steps / (time.process_time() - began) / 1e6


if __name__ == "__main__":
    sources = {name: getattr(problems, name) for name in NAMES}
    sources |= {"Pits(slip=0.2)": problems.Pits(slip=0.2), "Blackjack-v1": "Blackjack-v1"}
    headings = ("class", "states", "reading, CPU s", "M steps/s")
    show(headings, [measure(*each) for each in sources.items()])
