"""Checking how epsilon falls. It may be multiplied, lowered by a step or follow a curve."""

import itertools
import math
from collections.abc import Iterable, Iterator
from numbers import Real

from qlearnlab.homework.episodes import in_corridor
from qlearnlab.homework.student import Student, default_of
from qlearnlab.homework.updates import Result, first_case, listed
from qlearnlab.homework.watch import Stop

FLOOR, EPISODES = 0.05, 100


def distinct(epsilons: Iterable[float | None]) -> list[float]:
    """Each new value in turn. An epsilon of 0 is a greedy test, and no part of the schedule."""
    return [float(value) for value, _ in itertools.groupby(filter(None, epsilons))]


def check_floor(epsilons: list[float], floor: float | None) -> Iterator[Result]:
    """With min for max, epsilon drops to the floor at once, and then goes on falling."""
    if len(epsilons) < 3:
        return
    first, second, third = epsilons[:3]
    is_at_floor = math.isclose(second, floor) if floor else second / first < third / second / 4
    if first > second > third and is_at_floor:
        yield "floor-wrong-way", _shown(epsilons, second)


def check_decay(student: Student, job: str) -> Iterator[Result]:
    function = student.functions[job]
    student.prepare()
    own_rate = default_of(function, "decay") or student.setting("decay")
    # A rate near 1 is a factor, and one near 0 a step. A larger one is a count of episodes.
    is_factor = own_rate is not None and 0.5 < own_rate < 1
    rate = 0.8 if is_factor else 0.25 if (own_rate or 0) <= 1 else own_rate
    floor = FLOOR if student.has(job, "floor") else None
    is_meant = job == "decay" and function.name != "end_episode"
    is_meant |= job == "train" and function.takes("decay")

    def schedule(start: float) -> list[float]:
        values = first_case(len(student.layout.actions)).values
        student.prepare(values, epsilon=start, floor=FLOOR, decay=rate, episodes=EPISODES)
        return distinct(train(student, 1) if job == "train" else _repeated(student, job, start))

    epsilons = schedule(1.0)
    if found := list(check_floor(epsilons, floor)):
        yield from found
    elif floor is None or not epsilons or not student.has(job, "decay"):
        return
    elif epsilons == [1.0, floor] or epsilons == [floor]:
        yield "floor-wrong-way", _shown([1.0, floor, floor], floor)
    elif len(epsilons) == 1:
        if min(schedule(floor / 2), default=floor) < floor / 2:  # It falls only below the floor.
            yield "floor-wrong-way", _shown(epsilons * 3, floor)
        elif is_meant:
            yield "wrong-decay", _shown(epsilons * 3, floor)
    else:
        falls = all(one > after for one, after in itertools.pairwise(epsilons))
        # `if epsilon > floor:` lets it dip below the floor once.
        stays = sum(each < floor - 1e-9 for each in epsilons) <= 1
        if not (falls and stays) or (
            is_factor and not math.isclose(epsilons[1] / epsilons[0], rate, rel_tol=0.1)
        ):
            yield "wrong-decay", f"The decay is {rate:g}. {_shown(epsilons, floor)}"


def train(student: Student, length: int) -> list[float | None]:
    """Run the student's training on episodes of this length. Returns epsilon at each step."""
    try:
        env, _ = in_corridor(student, "train", length, most_steps=20_000)
    except Stop as stop:
        if not student.watch.steps or stop.args[0] == "asks-for-input":
            raise
        return student.watch.epsilons  # It was training in a world of its own.
    return student.watch.epsilons or env.epsilons


def _repeated(student: Student, job: str, start: float) -> Iterator[float | None]:
    states, actions = student.layout.states, student.layout.actions
    step = {"state": states[0], "action": actions[0], "reward": 0.0, "next_state": states[1]}
    step |= {"done": True}
    step |= {"transition": tuple(step.values()), "truncated": False, "next_action": actions[0]}
    epsilon: float | None = start
    for episode in range(EPISODES):
        yield epsilon
        returned = student.call(job, epsilon=epsilon, episode=episode, **step)
        is_returned = job == "decay" and isinstance(returned, Real)
        epsilon = float(returned) if is_returned else student.setting("epsilon")


def _shown(epsilons: list[float], floor: float) -> str:
    rounded = [float(f"{each:.3g}") for each in epsilons]
    end = f", and ends at {rounded[-1]:g}" * (len(rounded) > 4)
    return (
        f"With a floor of {floor:g}:\nRight: epsilon falls step by step to {floor:g}, and stays\n"
        f"Yours: it goes {listed(rounded[:4])}{end}"
    )
