"""The Python, and the command, that make a sweep again."""

import math
from collections.abc import Iterator
from typing import Any

import gymnasium

from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.analysis.sweeps.running import sweep as run_sweep
from qlearnlab.base.declared import declarations
from qlearnlab.learning.settings import Settings
from qlearnlab.views.recipe import Recipe, as_typed, call, command, flags
from qlearnlab.worlds.catalog import WORLDS


def sweep_recipe(sweep: Sweep) -> Recipe:
    design, grid, seeds, caveats = sweep.design, sweep.grid, sweep.seeds, []
    source, word = repr(sweep.world), sweep.world
    if word.isidentifier() and word not in WORLDS and word not in gymnasium.registry:
        source, word = word, f"my_world.py:{word}"
        caveats.append(f"{source} is your own world: put its file in the place of my_world.py.")

    usual: Any = run_sweep.__kwdefaults__
    rules = {name: vars(design)[name] for name in ("measure", "evaluation_episodes")}
    rules = {name: value for name, value in rules.items() if value != usual[name]}
    counted = {"seeds": len(seeds)} | ({"seed": seeds[0]} if seeds[0] else {})
    in_a_row = seeds == list(range(seeds[0], seeds[0] + len(seeds)))
    if not in_a_row:
        caveats.append("Only the Python can name these very seeds.")
    start = ["sweep", word, *flags(design.fixed)]
    for name, value in (counted | rules).items():
        start += [f"--{name.replace('_', '-')}", str(value)]

    given = [{n: v for n, v in each.items() if v is not None} for each in sweep.configurations]
    is_grid = given == sweep.configurations and math.prod(map(len, grid.values())) == len(given)
    if is_grid:
        shell = command(*start, *_axis_flags(grid))
    else:
        shell = "\n".join(command(*start, *flags(each)) for each in given)
        caveats.append("Each command repeats one configuration; the Python compares them too.")
    keywords = (counted if in_a_row else {"seeds": seeds}) | rules | design.fixed
    python = call("sweep = ql.sweep", source, repr(grid if is_grid else given), **keywords)
    lines = ["import qlearnlab as ql", "", python, "print(sweep.verdict())"]
    return Recipe("\n".join(lines), shell, " ".join(caveats))


def _axis_flags(grid: dict[str, list[Any]]) -> Iterator[str]:
    for name, values in grid.items():
        if name in declarations(Settings) and not isinstance(values[0], list):
            flag, text = f"--{name.replace('_', '-')}", as_typed(values)
            yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        else:
            yield from (word for value in values for word in flags({name: value}))
