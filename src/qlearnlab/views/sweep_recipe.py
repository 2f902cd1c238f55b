"""The Python code and the command that reproduce a sweep."""

from collections.abc import Iterator
from typing import Any

from qlearnlab.agents.algorithms import BUILT_IN
from qlearnlab.analysis.measures.names import EXACT, OF_PLAY
from qlearnlab.analysis.sweeps.plan import as_data, configurations_of
from qlearnlab.analysis.sweeps.results import Sweep
from qlearnlab.analysis.sweeps.running import sweep as run_sweep
from qlearnlab.errors import InputError
from qlearnlab.runs.settings import known_settings
from qlearnlab.views.recipe import Recipe, as_typed, call, command, flags, naming


def sweep_recipe(sweep: Sweep) -> Recipe:
    design, grid, seeds = sweep.design, _as_grid(sweep), sweep.seeds
    source, word, plugin, caveats = naming(sweep.world, design.needs_code)
    fixed = design.fixed | plugin
    named: set[Any] = {each.get("algorithm") for each in (fixed, *sweep.configurations)}
    if own := sorted(named - {None, *BUILT_IN}):
        caveats.append(
            f"Give your class in place of the name {own[0]}; in a command, as FILE.py:{own[0]}."
        )

    usual: Any = run_sweep.__kwdefaults__
    rules = {
        name: getattr(design, name) for name in ("measure", "measure_every", "evaluation_episodes")
    }
    if len(measures := list(dict.fromkeys([design.measure, *design.more_measures]))) > 1:
        rules["measure"] = ",".join(measures)
    if own := [name for name in measures if name not in OF_PLAY | EXACT]:
        caveats.append(f"Give your function in place of the name {own[0]}, which only Python can.")
    rules = {name: value for name, value in rules.items() if value != usual[name]}
    counted = {"seeds": len(seeds)} | ({"seed": seeds[0]} if seeds[0] else {})
    in_a_row = seeds == list(range(seeds[0], seeds[0] + len(seeds)))
    if not in_a_row:
        caveats.append("Only the Python can give exactly these seeds.")
    start = ["sweep", word, *flags(fixed)]
    for name, value in (counted | rules).items():
        start += [f"--{name.replace('_', '-')}", str(value)]

    given = [{n: v for n, v in each.items() if v is not None} for each in sweep.configurations]
    if grid is not None:
        shell = command(*start, *_axis_flags(grid))
    else:
        shell = "\n".join(command(*start, *flags(each)) for each in given)
        caveats.append("Each command repeats one configuration; the Python compares them too.")
    keywords = (counted if in_a_row else {"seeds": seeds}) | rules | fixed
    python = call("sweep = ql.sweep", source, repr(given if grid is None else grid), **keywords)
    lines = ["import qlearnlab as ql", "", python, "print(sweep.verdict())"]
    return Recipe("\n".join(lines), shell, " ".join(caveats))


def _as_grid(sweep: Sweep) -> dict[str, list[Any]] | None:
    """The grid that gives just these configurations, if one does."""
    grid = {name: [v for v in values if v is not None] for name, values in sweep.grid.items()}
    try:
        again = configurations_of(grid, sweep.design.fixed)
    except InputError:
        return None
    same = [as_data({name: each[name] for name in grid}) for each in again] == sweep.configurations
    return grid if same else None


def _axis_flags(grid: dict[str, list[Any]]) -> Iterator[str]:
    for name, values in grid.items():
        if name in known_settings() and not isinstance(values[0], list):
            flag, text = f"--{name.replace('_', '-')}", as_typed(values)
            yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        else:
            yield from (word for value in values for word in flags({name: value}))
