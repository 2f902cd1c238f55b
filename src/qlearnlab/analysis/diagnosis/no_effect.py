"""`no-effect`: the world ignores its actions, most often because it expects other ones."""

from qlearnlab.analysis.diagnosis.evidence import Evidence, cut_short
from qlearnlab.analysis.diagnosis.finding import Fault, Remedy
from qlearnlab.analysis.diagnosis.replaying import next_transition

FEWEST_STEPS, PROBING_STEPS = 20, 200


def no_effect(evidence: Evidence) -> Fault | None:
    world, steps = evidence.world, min(PROBING_STEPS, evidence.steps_left)
    if not world.shared or "bins" in world.options or steps < FEWEST_STEPS:
        return None
    if evidence.learned.left_a_start():
        return None
    if (evidence.history.lengths[~cut_short(evidence.history)] == 1).any():
        return None  # One choice, and then the end: only the rewards can differ.
    game, paid = evidence.playback(random=True), dict[str, float]()
    for _ in range(steps):
        step = next_transition(game)
        pays_alike = paid.setdefault(step.scene.text, step.reward) == step.reward
        if step.after != step.scene or not pays_alike:
            return None
    sent = ", ".join(repr(world.gymnasium_action(at)) for at in range(len(world.actions)))
    message = f"No action ever changed the state or the reward. step() was sent {sent:.200}."
    if all(isinstance(action, int) for action in world.actions):
        remedy = Remedy("Check that step() expects these, and that it returns the new state.")
    else:
        numbers = {"actions": list(range(len(world.actions)))}
        remedy = Remedy("If step() expects the actions' numbers, say so: {}.", options=numbers)
    return Fault("no-effect", message, [remedy])
