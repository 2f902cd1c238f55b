"""What a check can say about a file."""

from dataclasses import dataclass, field
from typing import Any

PARTS = ("update", "choice", "episode", "decay")  # What a file may hold, and may be required to

# By code: what is wrong, and what to do.
FINDINGS = {
    "min-for-max": ("It takes the lowest value, not the highest.", "Use max, not min."),
    "gamma-left-out": ("Gamma is left out.", "Multiply the best next value by gamma."),
    "alpha-gamma-swapped": (
        "Alpha and gamma are swapped.",
        "Gamma multiplies the best next value. Alpha multiplies the whole error.",
    ),
    "assigned-not-added": (
        "The change replaces the old value.",
        "Add the change to the old value: use +=, not =.",
    ),
    "old-value-not-subtracted": (
        "The old value is not subtracted from the target.",
        "The error is reward + gamma * best next value - old value.",
    ),
    "wrong-row": (
        "It uses the wrong state's row.",
        "Only the best next value comes from the next state. All else uses the present state.",
    ),
    "future-after-end": (
        "A future is counted after the episode has ended.",
        "On the step that ends an episode, the target is the reward alone.",
    ),
    "epsilon-reversed": (
        "Epsilon is reversed.",
        "Explore when the random number is less than epsilon.",
    ),
    "epsilon-ignored": (
        "Epsilon makes no difference.",
        "Take a random action with chance epsilon, and otherwise the best one.",
    ),
    "value-for-action": (
        "It returns the best value, not the best action.",
        "Return the action that has that value: use argmax, or max(actions, key=...).",
    ),
    "state-not-advanced": (
        "The state is never advanced.",
        "End each step with state = next_state.",
    ),
    "floor-wrong-way": (
        "Epsilon's floor is applied the wrong way.",
        "Keep the larger of the floor and the decayed epsilon: use max, not min.",
    ),
    "wrong-update": (
        "The update differs from Q-learning's. This is the smallest case found.",
        "The rule is Q(s, a) += alpha * (reward + gamma * best next value - Q(s, a)).",
    ),
    "wrong-choice": (
        "The choice is not epsilon-greedy.",
        "With chance epsilon take any action, each as likely. Otherwise take the best one.",
    ),
    "wrong-episode": (
        "The episode differs from the lesson's.",
        "Choose, step, update and add up the reward, until it is done or max_steps is reached.",
    ),
    "wrong-decay": (
        "Epsilon does not fall to its floor and stay there.",
        "After each episode, lower epsilon, but not below the floor.",
    ),
    "syntax-error": ("Python cannot read the file.", "Correct that line, or the one before it."),
    "error": ("It raised an error.", "Correct that line, and check again."),
    "missing-module": (
        "It needs a module that cannot be used here.",
        "Check the module's spelling, and that it is installed.",
    ),
    "asks-for-input": (
        "It waits for input().",
        "Take the value as an argument or a constant, since nobody can type here.",
    ),
    "never-ends": ("It did not finish in time.", "Look for a loop that never ends."),
    "exits": ("It ended the program.", "Return from the function, and do not exit."),
    "not-found": (
        "A part of the homework was not found.",
        "Use the lesson's names, as in update_q(state, action, reward, next_state).",
    ),
    "cannot-check": (
        "It is written in a way that cannot be checked.",
        "Use the lesson's arguments, and keep the values in a dict, a list or a NumPy array.",
    ),
}
NOTES = {
    "no-done-argument": (
        "The update is not told when an episode ends, as in the lessons.",
        "A crash can then look rewarding. Pass `done`, and count no future when it is true.",
    ),
    "first-of-ties": (
        "Of tied actions it always takes the same one, as in the lessons.",
        "All values start tied, so it explores better if it picks among them at random.",
    ),
    "trains-at-top": (
        "The file trains as soon as it is imported.",
        'Move the training under `if __name__ == "__main__":`.',
    ),
    "stand-in": (
        "A module is not installed.",
        "The check went on without it.",
    ),
}


@dataclass(frozen=True)
class Remark:
    """A finding, or a note."""

    code: str
    message: str
    example: str  # The case that shows it
    suggestion: str
    part: str = "file"  # Or one of PARTS
    where: str = ""  # The function and its line

    def __str__(self) -> str:
        lines = [*self.example.splitlines(), self.suggestion]
        return "\n    ".join([f"{self.where}{': ' * bool(self.where)}{self.message}", *lines])


def remark(code: str, example: str = "", part: str = "file", where: str = "") -> Remark:
    message, suggestion = (FINDINGS | NOTES)[code]
    return Remark(code, message, example, suggestion, part, where)


@dataclass
class Report:
    checked: dict[str, str] = field(default_factory=dict)  # For each part, its function's name
    findings: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Report":
        findings, notes = ([Remark(**each) for each in saved[key]] for key in ("findings", "notes"))
        return cls(saved["checked"], findings, notes)

    def add(self, new: Remark) -> None:
        """An error that two parts run into is reported once."""
        remarks = self.notes if new.code in NOTES else self.findings
        same = [old for old in remarks if (old.code, old.example) == (new.code, new.example)]
        if not same:
            remarks.append(new)
        elif same[0].part == "file":  # It was first met in the file's own training.
            remarks[remarks.index(same[0])] = new

    def faults_in(self, part: str) -> list[Remark]:
        return [finding for finding in self.findings if finding.part == part]


class FaultError(Exception):
    """Ends the check of one part, with a finding."""

    def __init__(self, code: str, example: str) -> None:
        super().__init__(example)
        self.code, self.example = code, example
