"""Taking measures of a run, which is left exactly as it was."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from qlearnlab.analysis.measures.exact import Exact, model_for
from qlearnlab.analysis.measures.names import EXACT, RECENT_EPISODES, Measures, measures_of
from qlearnlab.errors import InputError
from qlearnlab.runs.evaluation import EPISODES, USUAL_GAMES, USUAL_SEED
from qlearnlab.runs.run import Run
from qlearnlab.worlds.world import World


def measure(run: Run, measure: Any = "greedy_score") -> Any:
    """One measure of a run as it stands, such as "gap". For a list of them, a dict by name."""
    if not isinstance(run, Run):
        raise InputError(f"A measure needs a run, not {run!r:.60}.")
    values = Meter(run, measures_of(measure)).read()
    return values if isinstance(measure, list | tuple | dict) else values.popitem()[1]


class Meter:
    """Greedy play is `games` episodes, the same ones each time."""

    def __init__(
        self, run: Run, measures: Measures, games: int = USUAL_GAMES, seed: int = USUAL_SEED
    ) -> None:
        self.run, self.measures, self.seed = run, measures, seed
        self.games = EPISODES.check("evaluation_episodes", games)
        self._exact: Exact | None = None

    def read(self) -> dict[str, Any]:
        """A number for each measure, or NaN. The user's function may give an array instead."""
        run, values, greedy = self.run, dict[str, Any](), None
        for name, function in self.measures.items():
            if function:
                values[name] = _checked(name, function(run))
            elif name in EXACT:
                values[name] = float(getattr(self._exact_for(name), name)())
            else:
                when, _, what = name.partition("_")
                if when == "greedy":
                    games = 1 if _always_the_same(run.world) else self.games
                    history = greedy = greedy or run.playback(self.seed).play(games)
                else:
                    history = run.history[-RECENT_EPISODES if when == "exploring" else 0 :]
                each = getattr(history, f"{what}s")
                values[name] = float(each.sum()) / len(each) if len(each) else np.nan
        return values

    def _exact_for(self, name: str) -> Exact:
        world, old = model_for(self.run.world, name), self._exact
        if old and old.world is world and old.settings is self.run.settings:
            return old
        self._exact = Exact(self.run, world)
        self._exact.counted = old.counted if old else 0
        return self._exact


@contextlib.contextmanager
def playing_in_copies(world: World) -> Iterator[None]:
    """A test in the user's only object would end the episode that training has under way."""
    world.plays_in_copies = True
    try:
        yield
    finally:
        world.plays_in_copies = False


def _checked(name: str, value: Any) -> Any:
    with contextlib.suppress(TypeError, ValueError):
        if not isinstance(value, str | None) and (array := np.array(value, float)).ndim <= 1:
            return array if array.ndim else float(array)
    raise InputError(f"The measure {name} must return a number, not {value!r:.60}.")


def _always_the_same(world: World) -> bool:
    """Whether every greedy episode repeats the first."""
    if not world.model or world.noisy:
        return False
    return np.count_nonzero(world.model.transitions.start) == 1
