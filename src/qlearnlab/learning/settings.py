"""Every setting of a run, declared once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from qlearnlab.base.declared import Choice, Real, Whole, Wholes, checked
from qlearnlab.errors import InputError

# Each algorithm's class, under qlearnlab.learning. It is imported when it is first used.
ALGORITHMS = {
    "q-learning": "rules:QLearning",
    "sarsa": "rules:Sarsa",
    "expected-sarsa": "rules:ExpectedSarsa",
    "double-q": "rules:DoubleQ",
    "q-lambda": "traces:QLambda",
    "dyna-q": "planning:DynaQ",
    "dqn": "dqn.learner:NetworkLearner",
}

NETWORK_ONLY = (
    *("hidden_layers", "batch_size", "replay_size", "learning_starts", "train_every"),
    *("target_every", "return_steps", "reward_unit", "huber_delta"),
    *("validate_every", "validation_episodes"),
)
TABLE_ONLY = ("patience", "alpha_decay", "initial_q", "exploration")

# Settings that mean something only when another has a certain value.
NEEDS = {
    "trace_decay": ("algorithm", "q-lambda"),
    "planning_steps": ("algorithm", "dyna-q"),
    "temperature": ("exploration", "softmax"),
    "epsilon": ("exploration", "epsilon-greedy"),
    "epsilon_start": ("exploration", "epsilon-greedy"),
    "decay_rate": ("exploration", "epsilon-greedy"),
    "epsilon_min": ("exploration", "epsilon-greedy"),
    **dict.fromkeys(NETWORK_ONLY, ("algorithm", "dqn")),
}
EPSILON_DECAY = ("epsilon_start", "decay_rate", "epsilon_min")

SEED = Whole(0, 2**63 - 1)
SHARE = Real(0, 1)
COUNT = Whole(1, 10**9)


@dataclass(frozen=True)
class Settings:
    """What a run was trained with. The values here yield to each world's own defaults."""

    algorithm: Annotated[str, Choice(ALGORITHMS), "The update rule."] = "q-learning"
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
        Choice(("budget", "visits")),
        "Decay alpha over the budget, or for each state and action as it is visited.",
    ] = "budget"
    gamma: Annotated[float, SHARE, "The discount: what a reward one step later is worth."] = 0.99
    initial_q: Annotated[float, Real(), "Every value at the start. A high one explores."] = 0.0

    exploration: Annotated[
        str, Choice(("epsilon-greedy", "softmax")), "How actions are chosen in training."
    ] = "epsilon-greedy"
    epsilon: Annotated[float | None, SHARE, "A fixed chance of a random action."] = None
    epsilon_start: Annotated[float | None, SHARE, "Where a decaying epsilon starts."] = None
    decay_rate: Annotated[
        float | None, SHARE, "Multiplies epsilon after each episode. Left out, it fits the budget."
    ] = None
    epsilon_min: Annotated[float | None, SHARE, "Where a decaying epsilon stops."] = None
    temperature: Annotated[float, Real(1e-9, 1e9), "softmax: higher is more random."] = 1.0

    trace_decay: Annotated[float, SHARE, "q-lambda: how far back an error reaches (λ)."] = 0.8
    planning_steps: Annotated[int, Whole(0, 10_000), "dyna-q: imagined steps per real one."] = 10

    hidden_layers: Annotated[
        tuple[int, ...], Wholes(Whole(1, 4096), 8), "dqn: the units in each hidden layer."
    ] = (64, 64)
    batch_size: Annotated[int, Whole(1, 4096), "dqn: remembered moves in each update."] = 64
    replay_size: Annotated[int, Whole(2, 10**9), "dqn: how many states are remembered."] = 100_000
    learning_starts: Annotated[int, Whole(0, 10**9), "dqn: steps before the first update."] = 500
    train_every: Annotated[int, COUNT, "dqn: steps from one update to the next."] = 4
    target_every: Annotated[int, COUNT, "dqn: updates between copies to the target network."] = 100
    return_steps: Annotated[int, Whole(1, 1000), "dqn: real rewards in each target (n-step)."] = 8
    reward_unit: Annotated[
        float, Real(1e-9, 1e100), "dqn: the size of a typical reward. The network counts in these."
    ] = 1.0
    huber_delta: Annotated[
        float, Real(1e-9, 1e9), "dqn: errors of more reward units than this pull no harder."
    ] = 10.0
    validate_every: Annotated[
        int, COUNT, "dqn: steps between the greedy games that choose which network to keep."
    ] = 5000
    validation_episodes: Annotated[int, Whole(1, 10**6), "dqn: the most games each time."] = 50

    memory_limit: Annotated[
        int, Whole(1, 10**7), "The most megabytes that the learner, or the history, may take."
    ] = 2000

    def as_dict(self) -> dict[str, Any]:
        """The settings that bear on this run. `ql.train` takes them back."""
        values = {name: value for name, value in vars(self).items() if value is not None}
        return {name: value for name, value in values.items() if _applies(name, vars(self))}


def check_given(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that someone asked for, each in range and none against another."""
    given = checked(Settings, given, "setting")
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
    """Checked settings on top of usual ones, less the usual ones that they contradict."""
    kept = {name: value for name, value in usual.items() if value is not None}

    def drop(*names: str) -> None:
        for name in names:
            kept.pop(name, None)

    if given.keys() & {"episodes", "steps"}:
        drop("episodes", "steps", "patience")
    if "alpha" in given:
        drop("alpha_min", "alpha_decay")
    if "epsilon" in given:
        drop(*EPSILON_DECAY)
    if given.keys() & set(EPSILON_DECAY):
        drop("epsilon")
        start = max(kept.get("epsilon_start", 1.0), given.get("epsilon_min", 0))
        floor = min(kept.get("epsilon_min", 0.01), given.get("epsilon_start", 1))
        kept |= {"epsilon_start": start, "epsilon_min": floor}
    if given.get("alpha_min", 0) > kept.get("alpha", Settings.alpha):
        kept["alpha"] = given["alpha_min"]

    settings = Settings(**{**kept, **given})
    for name in TABLE_ONLY:
        if settings.algorithm == "dqn" and getattr(settings, name) != getattr(Settings, name):
            raise InputError(f"{name}={getattr(settings, name)!r} is for tables, and dqn has none.")
    for name in given:
        if name in NEEDS and not _applies(name, vars(settings)):
            other, value = NEEDS[name]
            raise InputError(f"{name} applies only when {other} is {value!r}.")
    return settings


def _applies(name: str, values: Mapping[str, Any]) -> bool:
    if name in TABLE_ONLY:
        return values["algorithm"] != "dqn"
    return name not in NEEDS or values[NEEDS[name][0]] == NEEDS[name][1]
