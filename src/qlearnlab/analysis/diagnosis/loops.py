"""`loop`: greedy play repeats the same steps for ever, where it should finish."""

from collections.abc import Hashable, Sequence

import numpy as np

from qlearnlab.analysis.diagnosis import goals
from qlearnlab.analysis.diagnosis.evidence import Evidence, cut_short
from qlearnlab.analysis.diagnosis.exact_answers import ExactAnswers
from qlearnlab.analysis.diagnosis.finding import LONGEST_NAME, Fault, brief
from qlearnlab.analysis.diagnosis.remedies import learn_more
from qlearnlab.analysis.diagnosis.replaying import last_lap
from qlearnlab.base.numerals import counted, number, percent
from qlearnlab.worlds.table import HEADINGS, TableWorld
from qlearnlab.worlds.world import Transition

MOST_NAMED = 4
QUICK_EFFORT = 10**8  # Outcomes read for the best return: under a second
RARELY, OFTEN = 0.01, 0.2  # Of episodes, where the share is exact, and where it is sampled


def loop(evidence: Evidence) -> Fault | None:
    if not evidence.can_play:
        return None
    if evidence.exact:
        share, name = (
            trapped(evidence.exact, evidence.exact.policy) if evidence.exact.goal.any() else (0, "")
        )
    else:
        share = float(cut_short(evidence.greedy.history).mean())
        name = _watched(evidence) if share >= OFTEN else ""
    if share < RARELY or not name:
        return None
    how_often = "never finishes" if share > 0.995 else f"gets stuck in {percent(share)} of episodes"
    return Fault("loop", f"Greedy play {how_often}: it {name}.", learn_more(evidence))


def too_slow(evidence: Evidence) -> Fault | None:
    """The exact value knows no step limit, so at gamma 1 even endless wandering has no gap."""
    exact = evidence.exact if evidence.can_play else None
    if not exact or not exact.solution or not exact.goal.any():
        return None
    greedy = evidence.greedy
    late = int(cut_short(greedy.history).sum())
    if late <= greedy.episodes / 3 or exact.goal_chance < 0.5:
        return None
    best = exact.solution.best_return_for(QUICK_EFFORT)
    if best is not None and best - greedy.mean_reward <= abs(best) / 3:
        return None
    message = (
        f"Greedy play is too slow: {late:,} of {counted(greedy.episodes, 'game')} hit the limit of "
        f"{counted(evidence.settings.max_steps, 'step')}."
    )
    if best is not None:
        message += f" It earns {number(greedy.mean_reward)}, and {number(best)} is possible."
    return Fault("too-slow", message, learn_more(evidence))


def trapped(exact: ExactAnswers, policy: np.ndarray) -> tuple[float, str]:
    """The chance that a policy never ends its episode, and the loop nearest to the start."""
    world, chain = exact.world, exact.model.following(policy)
    distance = chain.forwards.distances(exact.start > 0)
    rows = np.flatnonzero(distance < np.inf)
    chain = chain.renumbered(rows)
    if not (stuck := ~chain.backwards.reach(chain.ends[:, 0])).any():
        return 0.0, ""
    ending_chance = chain.ends * (1 - chain.chance_of_going_on())
    share = 1 - goals.best_chance(chain, exact.start[rows], ending_chance)

    place, seen = int(np.where(stuck, distance[rows], np.inf).argmin()), dict[int, int]()
    while place not in seen:
        seen[place] = len(seen)
        place = chain.likeliest_next(place, 0)
    lap = list(seen)[seen[place] :]
    region = np.flatnonzero(chain.forwards.reach(np.arange(len(chain)) == place))
    if len(region) > len(lap):
        states = [_name(world, row) for row in rows[region[:MOST_NAMED]]]
        return share, _among(states, len(region))
    states = [_name(world, row) for row in rows[lap[:MOST_NAMED]]]
    return share, _cycle(states, [world.actions[column] for column in policy[rows[lap]]])


def _name(world: TableWorld, row: int) -> str:
    """Briefly, since a loop names several states."""
    grid, state = world.grid, world.states[row]
    if grid and grid.headings is not None:
        return f"{state[:2]} {HEADINGS[grid.headings[row]]}"
    return str(state) if grid else world.describe(state)


def lap_in_words(lap: list[Transition]) -> str:
    states = [str(step.scene.agent or step.scene.text) for step in lap]
    return _cycle(states, [step.action for step in lap])


def _watched(evidence: Evidence) -> str:
    if not _should_finish(evidence) or not (transitions := evidence.last_steps):
        return ""
    if lap := last_lap(transitions):
        return lap_in_words(lap)
    late = transitions[len(transitions) // 2 :]
    states = list(dict.fromkeys(step.scene.text for step in late))
    is_confined = len(states) <= min(MOST_NAMED, len(late) / 10) and late[0].scene.agent is None
    earns = sum(step.reward for step in late) > 0
    return _among(states, len(states)) if is_confined and not earns else ""


def _should_finish(evidence: Evidence) -> bool:
    """Surviving to the step limit may be the aim, unless finishing has earned more."""
    greedy, history = evidence.greedy.history, evidence.history
    if evidence.world.hints:  # With no goal to reach, a loop is a fault only if the score is low.
        return evidence.is_low
    finished = np.concatenate([each.rewards[~cut_short(each)] for each in (history, greedy)])
    if not len(finished):
        return evidence.should_end
    stuck = greedy.rewards[cut_short(greedy)]
    return bool(finished.max() > stuck.max() and (stuck.max() <= 0 or evidence.is_low))


def _cycle(states: Sequence[str], actions: Sequence[Hashable]) -> str:
    actions = [brief(action) for action in actions]
    if len(actions) == 1:
        where = f"{states[0]}, " * _can_name(states)
        return f"stays in one state, {where}always choosing {actions[0]}"
    more = len(actions) > MOST_NAMED
    route = " -> ".join([*states[:MOST_NAMED], *["..."] * more, states[0]])
    choices = ", ".join(map(str, actions[:MOST_NAMED])) + " and so on" * more
    choosing = f"always choosing {actions[0]}" if len(set(actions)) == 1 else f"choosing {choices}"
    where = f"{route}, " * _can_name(states)
    return f"goes round a loop of {len(actions):,} steps, {where}{choosing}"


def _among(states: Sequence[str], count: int) -> str:
    listed = (": " + "; ".join(states) + " and so on" * (count > len(states))) * _can_name(states)
    return f"loops among {counted(count, 'state')} that it never leaves{listed}"


def _can_name(states: Sequence[str]) -> bool:
    """Long states would all look alike if they were cut short, so they are left out."""
    return all(len(state) <= LONGEST_NAME for state in states[:MOST_NAMED])
