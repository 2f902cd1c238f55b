"""The settings that every run has, declared once. Each algorithm declares its own in its file."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from qlearnlab.agents.agent import Agent
from qlearnlab.agents.algorithms import BUILT_IN, Algorithm, AlgorithmChoice
from qlearnlab.base.declared import Choice, Declared, Real, Whole, Wholes, checked, declarations
from qlearnlab.errors import InputError
from qlearnlab.runs.policies import RANDOM, Policy
from qlearnlab.worlds.options import Options

NEEDING_ROWS = ("patience", "alpha_decay")
NOT_FOR_NETWORKS = (*NEEDING_ROWS, "initial_q", "exploration", "tilings")
EPSILON_DECAY = ("epsilon_start", "decay_rate", "epsilon_min")
EPSILONS, WITH_EPSILON = ("epsilon", *EPSILON_DECAY), ("epsilon-greedy", "novelty")
# Settings that mean something only with some ways of exploring
EXPLORATION_OF: dict[str, tuple[str, ...]] = dict.fromkeys(EPSILONS, WITH_EPSILON)
EXPLORATION_OF |= {"temperature": ("softmax",), "confidence": ("ucb",), "policy": ("policy",)}
# With novelty, epsilon is the share of steps spent exploring. It needs to be higher than a chance.
BY_NOVELTY = {"exploration": "novelty", "epsilon_start": 1.0, "epsilon_min": 0.2}
AT_RANDOM = {"exploration": "epsilon-greedy", "epsilon_start": 1.0, "epsilon_min": 0.01}

SEED = Whole(0, 2**63 - 1)
SHARE = Real(0, 1)
ALGORITHM = AlgorithmChoice(BUILT_IN)


@dataclass(frozen=True)
class Settings:
    """What a run was trained with. A world's own defaults replace the values here.

    The algorithm's own settings are attributes too, such as `settings.planning_steps`.
    """

    algorithm: Annotated[Algorithm, ALGORITHM, "The update rule."] = BUILT_IN["q-learning"]
    seed: Annotated[int, SEED, "Fixes every random choice of the run."] = 0

    episodes: Annotated[int | None, Whole(0, 10**9), "How many episodes to train for."] = None
    steps: Annotated[int | None, Whole(0, 10**15), "How many steps, instead of episodes."] = None
    max_steps: Annotated[int, Whole(1, 2**32 - 1), "Cut an episode short after this many."] = 1000
    patience: Annotated[
        int | None, Whole(1, 10**9), "Stop once this many episodes in a row change nothing."
    ] = None

    alpha: Annotated[float, SHARE, "The learning rate: how far a value moves to its target."] = 0.1
    alpha_min: Annotated[float | None, SHARE, "Let alpha decay, down to this."] = None
    alpha_decay: Annotated[
        str,
        Choice(("budget", "visits", "reversals", "average")),
        "Decay alpha over the budget, or for each value: by visits, by reversals, or as 1/n.",
    ] = "budget"
    gamma: Annotated[float, SHARE, "The discount: what a reward one step later is worth."] = 0.99
    initial_q: Annotated[float, Real(), "The initial value. A high one makes it explore."] = 0.0

    tilings: Annotated[
        int | None, Whole(0, 256), "Tile coding: sum this many small tables. 0 keeps one table."
    ] = None
    tiles: Annotated[
        tuple[int, ...] | None,
        Wholes(Whole(1, 10_000), 32),
        "With tilings: the tiles across each, for all dimensions or for each.",
    ] = None

    exploration: Annotated[
        str,
        Choice(("epsilon-greedy", "softmax", "novelty", "ucb", "policy")),
        "How actions are chosen in training.",
    ] = "epsilon-greedy"
    epsilon: Annotated[float | None, SHARE, "A fixed chance of a random action."] = None
    epsilon_start: Annotated[float | None, SHARE, "Where a decaying epsilon starts."] = None
    decay_rate: Annotated[
        float | None,
        SHARE,
        "Multiplies epsilon after each episode. By default, it fits the budget.",
    ] = None
    epsilon_min: Annotated[float | None, SHARE, "Where a decaying epsilon stops."] = None
    temperature: Annotated[float, Real(1e-9, 1e9), "softmax: higher is more random."] = 1.0
    confidence: Annotated[float, Real(0, 1e9), "ucb: higher explores more (c)."] = 2.0
    policy: Annotated[Any, Policy(), "Follow this policy, and learn its values."] = RANDOM

    memory_limit: Annotated[
        int, Whole(1, 10**7), "The most megabytes that the learner, or the history, may take."
    ] = 2000

    own: Mapping[str, Any] = field(default_factory=dict)  # The algorithm's

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """From checked values. Those of other algorithms are left out."""
        common = {name: value for name, value in values.items() if name in declarations(Settings)}
        algorithm = common["algorithm"] = algorithm_in(common)
        usual = algorithm.usual
        return cls(
            **common, own={name: values.get(name, usual[name]) for name in own_settings(algorithm)}
        )

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["own"][name]
        except KeyError:
            raise AttributeError(f"These settings have no {name!r}") from None

    def all_values(self) -> dict[str, Any]:
        """Every setting that has a value, whether or not it applies to this run."""
        values = {name: getattr(self, name) for name in declarations(Settings)} | dict(self.own)
        return {name: value for name, value in values.items() if value is not None}

    def as_dict(self) -> dict[str, Any]:
        """The settings that apply to this run, as keywords for `ql.train`."""
        values = self.all_values()
        return {name: value for name, value in values.items() if applies(name, values)}


def algorithm_in(values: Mapping[str, Any]) -> Algorithm:
    return ALGORITHM.check("algorithm", values.get("algorithm") or Settings.algorithm)


def own_settings(algorithm: Algorithm) -> dict[str, Declared]:
    """What it declares. A name such as `alpha` only gives a common setting another default."""
    own = {
        name: each
        for name, each in algorithm.declared.items()
        if name not in declarations(Settings)
    }
    for name in own:
        if name in declarations(Options) or name in (*Agent.__annotations__, *dir(Agent), "own"):
            raise InputError(f"Rename the setting {name} of {algorithm}: qlearnlab uses that name.")
    return own


def known_settings(*algorithms: Algorithm) -> dict[str, Declared]:
    """The common settings, those of our algorithms, and those of these."""
    known = dict(_our_settings())
    for algorithm in algorithms:
        known |= own_settings(algorithm)
    return known


@functools.cache
def _our_settings() -> dict[str, Declared]:
    known = dict(declarations(Settings))
    for algorithm in BUILT_IN.values():
        for name, (kind, text) in algorithm.declared.items():
            owners = ", ".join(each for each in BUILT_IN.values() if name in each.declared)
            known.setdefault(name, Declared(kind, f"{owners}: {text[:1].lower()}{text[1:]}"))
    return known


def applies(name: str, values: Mapping[str, Any]) -> bool:
    """Whether a setting has any effect together with these, which may be incomplete."""
    algorithm = algorithm_in(values)
    if name in EXPLORATION_OF:
        return (values.get("exploration") or Settings.exploration) in EXPLORATION_OF[name]
    if name == "tiles":
        return bool(values.get("tilings"))
    if name in NEEDING_ROWS and values.get("tilings"):
        return False
    if name in NOT_FOR_NETWORKS:
        return not algorithm.agent.has_network
    return name in declarations(Settings) or name in algorithm.declared


def check_given(given: Mapping[str, Any], algorithm: Algorithm | None = None) -> dict[str, Any]:
    """The settings that someone asked for, checked for range and for conflicts.

    They are for the algorithm among them, or else for this one.
    """
    algorithm = algorithm_in({"algorithm": given.get("algorithm") or algorithm})
    known = known_settings(algorithm)
    for name in given.keys() - known.keys():
        if isinstance(value := getattr(algorithm.agent, name, None), int | float | str):
            raise InputError(
                f"To make {name} a setting of {algorithm}, give it a type in the class: "
                f"{name}: {type(value).__name__} = {value!r}"
            )
    given = checked(known, given, "setting")
    if "episodes" in given and "steps" in given:
        raise InputError("Give episodes or steps, not both.")
    for name in EPSILON_DECAY:
        if "epsilon" in given and name in given:
            raise InputError(
                f"epsilon is fixed and {name} belongs to a decaying one. "
                "Give epsilon alone, or epsilon_start, decay_rate and epsilon_min."
            )
    for floor, start in (("epsilon_min", "epsilon_start"), ("alpha_min", "alpha")):
        if given.get(floor, 0) > given.get(start, 1):
            raise InputError(f"{floor} ({given[floor]}) is above {start} ({given[start]}).")
    return given


def overlay(usual: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    """Checked settings on top of defaults. Defaults that conflict with them are dropped."""
    kept = {name: value for name, value in usual.items() if value is not None}

    def drop(*names: str) -> None:
        for name in names:
            kept.pop(name, None)

    if given.keys() & {"episodes", "steps"}:
        drop("episodes", "steps", "patience")
    if "alpha" in given:
        drop("alpha_min", "alpha_decay")
    if given.get("alpha_decay") == "average":
        drop("alpha_min")
        kept["alpha"] = 1.0
    # An epsilon that is given alone means epsilon-greedy.
    was_novelty = kept.get("exploration") == "novelty"
    is_novelty = was_novelty and given.keys().isdisjoint(EPSILONS)
    if "exploration" in given:
        is_novelty = given["exploration"] == "novelty"
    if is_novelty != was_novelty:
        drop(*EPSILONS)
        kept |= BY_NOVELTY if is_novelty else AT_RANDOM
    if "epsilon" in given:
        drop(*EPSILON_DECAY)
    if given.keys() & set(EPSILON_DECAY):
        drop("epsilon")
        start = max(kept.get("epsilon_start", 1.0), given.get("epsilon_min", 0))
        floor = min(kept.get("epsilon_min", 0.01), given.get("epsilon_start", 1))
        kept |= {"epsilon_start": start, "epsilon_min": floor}
    if given.get("alpha_min", 0) > kept.get("alpha", Settings.alpha):
        kept["alpha"] = given["alpha_min"]

    values = kept | dict(given)
    settings = Settings.of(values)
    for name in NOT_FOR_NETWORKS:
        if not applies(name, values) and getattr(settings, name) != getattr(Settings, name):
            value, algorithm = getattr(settings, name), settings.algorithm
            learner = algorithm if algorithm.agent.has_network else "a run with tilings"
            raise InputError(f"{name}={value!r} is for tables, and {learner} has none.")
    for name in given:
        if name not in NOT_FOR_NETWORKS and not applies(name, values):
            raise InputError(f"{name} applies only when {_condition_for(name)}.")
    return settings


def _condition_for(name: str) -> str:
    if name in EXPLORATION_OF:
        return f"exploration is {' or '.join(map(repr, EXPLORATION_OF[name]))}"
    if name == "tiles":
        return "tilings is given"
    owners = [repr(each) for each in BUILT_IN.values() if name in each.declared]
    return f"algorithm is {' or '.join(owners) or 'the class that declares it'}"
