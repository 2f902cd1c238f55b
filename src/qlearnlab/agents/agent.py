"""What every algorithm is: ours, and yours."""

from typing import Any, ClassVar

import numpy as np

from qlearnlab.agents.update import Update, td_update
from qlearnlab.base.compiler import rarely
from qlearnlab.base.rng import Rng


class Agent:
    """An algorithm. Subclass it, write `learn`, and give the class to `ql.train` as `algorithm`.

    An agent never sees a world. States and actions are whole numbers, counted from 0: the rows and
    the columns of `q`. A class attribute with a type and a value, such as `boost: float = 1.0`, is
    a setting of the algorithm.
    """

    # The run sets these before it calls `setup`.
    q: Any  # [state, action]: the values. Greedy play takes the highest in a state's row.
    visits: Any  # [state, action]: how often each was taken before this step
    n_actions: int
    alpha: float  # For the state and the action that `learn` is given
    gamma: float
    epsilon: float
    rng: Rng  # Has random(), below(count) and normal()
    noisy: bool  # Whether the same action in the same state may turn out differently
    truncated: bool  # Whether a limit has just cut the episode short
    explored: bool  # Whether `explore` last picked its action to explore
    watched: bool  # Whether the terms of this step's update will be shown

    # What the methods below work with
    values: Any  # The `Values` that `q` belongs to
    explorer: Any
    explores_apart: bool  # Whether exploring is kept out of the policy that is being learned
    reversals: Any  # With alpha_decay="reversals", these count in place of visits.
    first_alpha: float  # With alpha_decay="visits": alpha before any visit...
    least_alpha: float  # ...its floor...
    halving_visits: float  # ...and the visits that halve it. Otherwise this is 0.
    most_halving_visits: float  # At 1, each value is the mean of its targets.

    has_network: ClassVar[bool] = False  # Whether its values live in a network, or in a table
    delays_updates: ClassVar[bool] = False  # Whether a step's value changes only at a later step
    scratch: ClassVar[tuple[str, ...]] = ()  # Attributes that need not be saved

    # An algorithm writes `learn`, and any of the next four.

    def learn(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> Update | None:
        """Learn from one step. If the episode `terminated`, `next_state` has no future.

        Return what `update` returns, and `run.step()` shows the terms of that update.
        """
        raise NotImplementedError

    def choose(self, state: int) -> int:
        """The action to take in training."""
        return self.explore(state)

    def setup(self) -> None:
        """Make what else it keeps, such as `self.counts = np.zeros(self.q.shape)`.

        It runs in plain Python. It runs again whenever the table grows, and what was kept so far
        is then copied in.
        """

    def start_episode(self) -> None:
        """Called before an episode's first `choose`."""

    def end_episode(self) -> None:
        """Called after an episode's last `learn`."""

    # Those methods may call these.

    def best(self, state: int) -> float:
        """The highest value in a state, of the actions that are allowed there."""
        return self.values.best(state)

    def best_action(self, state: int) -> Any:
        """The first of the allowed actions that have that value."""
        return np.int64(self.values.first_best(state))

    def expected(self, state: int) -> float:
        """The mean value in a state, weighing each action by its chance under `explore`."""
        return self.explorer.expected(self.values, state, self.epsilon)

    def allows(self, state: int, action: int) -> bool:
        """Whether the world's action mask allows an action in a state."""
        return self.values.allows(state, action)

    def explore(self, state: int) -> int:
        """An action, picked in the way that the run's `exploration` says."""
        action, self.explored = self.explorer.choose(self.values, state, self.epsilon, self.rng)
        return action

    def update(self, state: int, action: int, reward: float, future: float) -> Update:
        """Q(s, a) += alpha × (reward + gamma × future - Q(s, a))."""
        update = td_update(self.q[state, action], reward, future, self.alpha, self.gamma)
        self.q[state, action] = update.new_value
        return update

    def alpha_for(self, state: int, action: int) -> float:
        """The learning rate of any state and action. It differs only if each decays by itself."""
        if not rarely(self.halving_visits > 0):
            return self.alpha
        if self.reversals.are_counted():
            left = self.reversals.share(state, action, self.halving_visits)
            return max(self.least_alpha, self.first_alpha * left)
        return self.alpha_after(self.values.visits_to(state, action))

    def alpha_after(self, updates: int) -> float:
        """The learning rate of a value that has had this many updates."""
        if not self.halving_visits > 0:
            return self.alpha
        share = self.halving_visits / (self.halving_visits + updates)
        return max(self.least_alpha, self.first_alpha * share)

    # These run in plain Python, and few algorithms need them.

    def follow_q(self) -> None:
        """Called before training goes on, since the user may have set values of `run.q`."""

    def is_sound(self) -> Any:
        """Whether what it keeps, which may have come from a file, holds only valid indices."""
        return True
