"""The measures by name, and what to call them. `{}` is the world's name for its score."""

from collections.abc import Callable
from typing import Any

from qlearnlab.base.declared import Choice, Several
from qlearnlab.errors import InputError

RECENT_EPISODES, MOST_MEASURES = 100, 10

OF_PLAY = {
    "greedy_score": "greedy {}",
    "greedy_reward": "greedy reward",
    "greedy_length": "greedy steps an episode",
    "exploring_score": "{} while exploring",
    "exploring_reward": "reward while exploring",
    "training_score": "{} over all of training",
    "training_reward": "reward over all of training",
}
EXACT = {  # These need a model.
    "gap": "gap to optimal",
    "regret": "regret",
    "value_error": "true error of the values",
    "td_error": "TD error",
    "optimal_actions": "share of optimal actions taken",
    "optimal_states": "share of states with an optimal action",
}
LOWER_IS_BETTER = ("gap", "regret", "value_error", "td_error")
RESERVED = ("episode", "step", "seed", "configuration", "error", "blocks", "curves")

Measures = dict[str, Callable[[Any], Any] | None]  # The user's functions, and None for ours


def measures_of(given: Any) -> Measures:
    """From a name, a function of the run, a list of those, or a dict that names functions."""
    if isinstance(given, dict):
        pairs = list(given.items())
    else:
        listed = Several().check("measure", given)
        pairs = [(_name_of(each), each) for each in listed]
    measures: Measures = {}
    for name, each in pairs:
        if isinstance(each, str) and name == each:
            each, name = None, Choice(OF_PLAY | EXACT).check("measure", name)
        elif not callable(each) or not isinstance(name, str):
            raise InputError(f"A measure is a name or a function of the run, not {each!r:.60}.")
        elif name in (*OF_PLAY, *EXACT, *RESERVED):
            raise InputError(f"Rename the measure {name}: qlearnlab uses that name.")
        if name in measures:
            raise InputError(f"Two measures are called {name}. Give a dict that names each one.")
        measures[name] = each
    if not 1 <= len(measures) <= MOST_MEASURES:
        raise InputError(f"Give from 1 to {MOST_MEASURES} measures, not {len(measures):,}.")
    return measures


def title_of(name: str, score_name: str) -> str:
    title = (OF_PLAY | EXACT).get(name)
    return title.format(score_name) if title else name.replace("_", " ")


def _name_of(measure: Any) -> str:
    name = measure if isinstance(measure, str) else getattr(measure, "__name__", "measure")
    return "measure" if name == "<lambda>" else name
