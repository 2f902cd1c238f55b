"""How epsilon and alpha decay. A schedule is fixed when training starts, and saved with the run."""

from qlearnlab.runs.loop import MOST_HALVING_VISITS
from qlearnlab.runs.settings import WITH_EPSILON, Settings

DECAYING_SHARE = 0.8  # The rest of the budget is spent at the floor.
DEEPEST_DECAY = 1e-6  # Used in place of a minimum of 0, which multiplying never reaches.

Schedule = tuple[float, float, float, float]  # As the loop's SCHEDULE


def epsilon_schedule(settings: Settings) -> Schedule:
    if settings.exploration not in WITH_EPSILON:
        return _fixed(0.0)
    if settings.epsilon_start is None:
        return _fixed(settings.epsilon or 0.0)
    start, floor = settings.epsilon_start, settings.epsilon_min or 0.0
    if settings.decay_rate is None:
        return _over_budget(start, floor, settings)
    return start, floor, settings.decay_rate, 1.0


def alpha_schedule(settings: Settings) -> Schedule:
    if settings.alpha_decay != "budget":
        return settings.alpha, settings.alpha_min or 0.0, 1.0, 1.0
    if settings.alpha_min is None:
        return _fixed(settings.alpha)
    return _over_budget(settings.alpha, settings.alpha_min, settings)


def most_halving_visits(settings: Settings) -> float:
    """The most visits that it may take to halve alpha. It is 0 if visits do not count."""
    return {"budget": 0.0, "average": 1.0}.get(settings.alpha_decay, MOST_HALVING_VISITS)


def _fixed(value: float) -> Schedule:
    return value, value, 1.0, 1.0


def _over_budget(start: float, floor: float, settings: Settings) -> Schedule:
    budget = settings.episodes or settings.steps
    if not budget or start <= floor:
        return start, floor, 1.0, 1.0
    factor = max(floor / start, DEEPEST_DECAY) ** (1 / (DECAYING_SHARE * budget))
    return (start, floor, factor, 1.0) if settings.episodes else (start, floor, 1.0, factor)
