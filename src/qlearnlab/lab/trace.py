"""One step of learning, with all that a student needs to work it out by hand."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from qlearnlab.errors import InputError
from qlearnlab.lab.paced_game import board
from qlearnlab.lab.senses import senses
from qlearnlab.runs.run import Run
from qlearnlab.runs.step import Step
from qlearnlab.views.subjects import unlearned

ANSWER_TERMS = ("td_target", "td_error", "new_value")


@dataclass
class Trace:
    steps: int  # The run's, after this one
    step: Step | None
    before: dict[str, Any]
    after: dict[str, Any]
    steered: bool = False
    guess: float | None = None
    revealed: bool = False

    @classmethod
    def none(cls) -> "Trace":
        return cls(0, None, {}, {})

    @classmethod
    def of_next_step(cls, run: Run, action: Any = None) -> "Trace":
        begin_episode(run)
        before = moment(run)
        step = run.step(action)
        after = moment(run)
        if step.next_state == step.state:  # The target was worked out before this row changed.
            after["values"] = before["values"]
        return cls(run.steps, step, before, after, steered=action is not None)

    @property
    def guessed_right(self) -> bool:
        """Allows for the rounding of the numbers shown, and of the answer to two decimals."""
        if self.step is None or self.guess is None:
            return False
        return abs(self.guess - self.step.new_value) <= 0.007

    def shown(self, run: Run, predicting: bool) -> dict[str, Any]:
        if self.step is None or self.steps != run.steps:
            return {"before": moment(run)}
        terms = dataclasses.asdict(self.step)
        del terms["state"], terms["next_state"]
        if predicting and not self.revealed:
            terms |= dict.fromkeys(ANSWER_TERMS)
        return {
            "number": self.steps,
            "before": self.before,
            "after": self.after,
            "terms": terms,
            "steered": self.steered,
            "reversed": self._was_overruled(run),
            "terminated": run.engine.ending is not None and run.history.records[-1]["ending"] > 0,
            "guess": self.guess,
            "guessed_right": self.guessed_right,
        }

    def _was_overruled(self, run: Run) -> bool:
        was, now = (each["board"]["heading"] for each in (self.before, self.after))
        asked = self.step and run.world.heading_asked(was, self.step.action)
        return asked not in (None, now)


def moment(run: Run) -> dict[str, Any]:
    """The board, what the agent senses of it, and that state's row of the table."""
    scene, row, values, untried = run.scene(), run.engine.state, None, []
    if run.has_table:
        pairs = zip(run.q.array[row].tolist(), run.q.allowed[row])
        values = [value if allowed else None for value, allowed in pairs]
        untried = unlearned(run.q, [row])[0].tolist()
    shown = {"board": board(scene, run.engine), "values": values, "untried": untried}
    return shown | senses(run, scene)


def action_towards(run: Run, direction: str) -> Any:
    """The action that an arrow key asks for."""
    begin_episode(run)
    action = run.world.action_towards(direction, run.scene(), run.engine.state)
    if action is None:
        raise InputError("No action goes that way from here.")
    return action


def begin_episode(run: Run) -> None:
    run.engine.begin(run.learner.ready()[0])
