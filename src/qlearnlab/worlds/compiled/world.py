"""A world whose own code is compiled. Its states, bins and actions are those of a stepped one."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from qlearnlab.base.compiler import one_at_a_time
from qlearnlab.base.rng import Rng
from qlearnlab.errors import InputError
from qlearnlab.worlds.compiled import lockstep
from qlearnlab.worlds.compiled.features import CompiledFeatures
from qlearnlab.worlds.compiled.program import Program
from qlearnlab.worlds.compiled.sample import Sample, copy_of
from qlearnlab.worlds.compiled.simulation import CompiledSimulation
from qlearnlab.worlds.compiled.source import Refusal
from qlearnlab.worlds.compiled.states import (
    GridRows,
    HashedRows,
    HashedStates,
    PythonRows,
    bins_for,
)
from qlearnlab.worlds.plain import atoms, plain
from qlearnlab.worlds.python.bins import bins_for_sample
from qlearnlab.worlds.python.environment import Environment
from qlearnlab.worlds.python.world import MOST_LISTED, SAMPLED_STEPS, PythonWorld
from qlearnlab.worlds.states import ListedStates, SeenStates, States


class CompiledWorld(PythonWorld):
    """It works on copies, so the environment that it is given is never stepped."""

    mode = "compiled"
    measured_features = CompiledFeatures

    def __init__(self, name: str, env: Any, max_steps: int, **options: Any) -> None:
        self.name, self.max_steps = name, max_steps
        self._asked = options.get("actions"), options.get("masks", True)
        with self._refusing():
            self._original = copy_of(env)
        if (
            not options.keys() & {"bins", "bounds"}
            and getattr(env, "observation_space", None) is None
        ):
            options |= bins_for_sample(self.sample(SAMPLED_STEPS, SAMPLED_STEPS))
        fresh_env = functools.partial(copy_of, self._original)
        super().__init__(name, fresh_env(), max_steps, fresh_env, **options)

    @cached_property
    def program(self) -> Program:
        """Compiled, and checked against the environment."""
        with one_at_a_time, self._refusing():  # Playing in Python borrows the global generators.
            program = Program(self._original, Sample(self._original, *self._asked))
            program.compile()
            lockstep.check(program, self._original, self.max_steps)
        return program

    def check_can_play(self) -> None:
        _ = self.program

    def sample(self, steps: int, episodes: int = 1) -> list[Any]:
        environment = Environment(copy_of(self._original), *self._asked)
        with one_at_a_time:
            return environment.sample(steps, max(1, episodes), self.max_steps)

    def new_states(self) -> States:
        if self._listed is not None:
            return self._listed
        return HashedStates(plain(self.state_of(self.program.state)), self.program.words)

    def simulation(self, rng: Rng, states: Any, learning: bool) -> Any:
        words, count = self.program.words, len(self.program.arrays["state_"])
        edges = (
            self.sensing.edges
            if self.sensing and (self.size or "bins" in self.options)
            else [None] * count
        )
        if len(edges) != count:
            raise InputError(
                f"The observations of {self.name} do not fit {self.observation_space}."
            )
        if self._listed is not None:
            first, last = (list(atoms(words.encoded(states[row]))) for row in (0, -1))
            grid = GridRows(bins_for(edges, first, last))
            return self.playing(rng, lambda: grid)
        bins, key = bins_for(edges, [0] * count, [0] * count), states.new_key()
        return self.playing(
            rng, lambda: HashedRows(bins, states.lookup, key, key.view(float), learning)
        )

    def observing(self, rng: Rng, locate: Callable[[Any], int]) -> Any:
        def tell(_: int) -> int:
            return locate(simulation.observation)

        simulation = self.playing(rng, lambda: PythonRows(id(tell)))
        return simulation

    @cached_property
    def _listed(self) -> States | None:
        if self.sensing and self.size and self.size <= MOST_LISTED:
            return ListedStates(SeenStates(self.sensing.all_states()))
        return None

    def playing(self, rng: Rng, rows: Callable[[], Any]) -> CompiledSimulation:
        masked = self.has_masks and self.program.sample.is_masked
        return CompiledSimulation(self.program, rng, masked, rows, self._in_words)

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            advice = 'With mode="python" it can still be trained'
            raise InputError(f"Cannot compile {self.name}: {refusal}. {advice}.") from None
