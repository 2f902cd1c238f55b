"""`no-reward` and `always-truncated`: training saw nothing to learn from."""

from qlearnlab.analysis.diagnosis.evidence import Evidence, cut_short
from qlearnlab.analysis.diagnosis.finding import Fault, Remedy
from qlearnlab.analysis.diagnosis.remedies import learn_more
from qlearnlab.base.numerals import counted
from qlearnlab.worlds.reach import outcomes_in_play
from qlearnlab.worlds.transitions import Transitions


def no_reward(evidence: Evidence) -> Fault | None:
    history, exact = evidence.history, evidence.exact
    if not len(history) or history.rewards.any() or evidence.run.engine.total_reward:
        return None
    # Gains and costs that cancel leave totals of 0, but move the values.
    began_at_zero = evidence.settings.initial_q == 0 and not evidence.run.imported_from
    if began_at_zero and evidence.learned.has_changed():
        return None
    message = (
        f"No reward was ever seen in {counted(len(history), 'episode')} "
        f"({counted(evidence.run.steps, 'step')}), so there was nothing to learn from."
    )
    if exact and not _has_rewards(exact.world.transitions):
        remedy = Remedy("No reward can be reached here. Reward something that the agent can do.")
        return Fault("no-reward", message, [remedy])
    return Fault("no-reward", message, learn_more(evidence))


def _has_rewards(table: Transitions) -> bool:
    return bool(table.reward[outcomes_in_play(table)].any())


def always_truncated(evidence: Evidence) -> Fault | None:
    history = evidence.history
    if not len(history) or history.count_endings().keys() != {"truncated"}:
        return None
    if evidence.can_play and not cut_short(evidence.greedy.history).all():
        return None
    if evidence.exact.goal.any() if evidence.exact else evidence.should_end:
        harm = "The agent has never finished, so it cannot know what finishing is worth."
    elif edge := _states_at_the_limit(evidence):
        harm = f"It met {counted(edge, 'state')} only on the last step, and never acted there."
    else:
        return None
    message = (
        f"Every episode hit the limit of {counted(history.lengths.max(), 'step')} "
        f"({len(history):,} of {len(history):,}). {harm}"
    )
    return Fault("always-truncated", message, learn_more(evidence))


def _states_at_the_limit(evidence: Evidence) -> int:
    """How many a low limit hides, where all that comes before it is well known."""
    run, world = evidence.run, evidence.world
    lists_only_met = world.size is None and run.has_table and not run.imported_from
    if not lists_only_met or evidence.settings.max_steps >= world.max_steps:
        return 0
    edge = int((~run.q.visits.any(axis=1)).sum())
    return edge if edge >= len(run.q) / 10 and evidence.learned.novelty() < 0.01 else 0
