"""Snake with the user's own sensors or reward. The rules stay compiled, and call Python."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from qlearnlab.base.arrays import Arrays
from qlearnlab.base.compiler import call_python, compiled, holds_gil
from qlearnlab.base.isolated_random import IsolatedRandom
from qlearnlab.base.rng import Rng, stream
from qlearnlab.errors import InputError
from qlearnlab.worlds.coded import CodedStates, spell
from qlearnlab.worlds.features.python import PlainFeatures
from qlearnlab.worlds.features.reading import Features
from qlearnlab.worlds.python.protocol import LARGEST_REWARD
from qlearnlab.worlds.snake import defaults, rules
from qlearnlab.worlds.snake.dynamics import SnakeDynamics
from qlearnlab.worlds.snake.game import STEPS, GameView
from qlearnlab.worlds.snake.plugins import OwnSensor, name_of
from qlearnlab.worlds.snake.world import SnakeSimulation, SnakeWorld, spans_of
from qlearnlab.worlds.states import SeenStates, States

REWARD, ENDING = range(2)
_WATCHED = ("head", "food", "heading", "hunger")
_NUMBERS: Any = (int, float, np.integer, np.floating, np.bool_)


@holds_gil
@compiled
class OwnDynamics(NamedTuple):
    game: SnakeDynamics
    reading: np.ndarray
    on_reset: int  # The addresses of Python functions. Each is given the row that the built-in
    on_move: int  # sensors found, and returns the state's.
    results: np.ndarray  # The step's REWARD, which Python may replace, and its ENDING

    def reset(self) -> Any:
        return np.uint32(call_python(self.on_reset, self.game.reset()))

    def step(self, state: int, action: int) -> tuple[Any, float, int]:
        row, reward, ending = self.game.step(state, action)
        self.results[REWARD], self.results[ENDING] = reward, ending
        return np.uint32(call_python(self.on_move, row)), self.results[REWARD], ending

    def score(self, total_reward: float, ending: int) -> float:
        return self.game.score(total_reward, ending)

    def allows(self, state: int, action: int) -> bool:
        return True

    def mask_may_change(self) -> bool:
        return False


class OwnSnakeWorld(SnakeWorld):
    """Each of the user's sensors adds its value to the state. Alone, its value is the state."""

    mode = "python"
    portable = False

    def __init__(
        self, sensors: Mapping[str, Any], reward: Callable[..., Any] | None, **others: Any
    ) -> None:
        super().__init__(sensors=sensors, **others)
        self.reward = reward
        self.own = {name: each for name, each in sensors.items() if isinstance(each, OwnSensor)}
        self.is_alone = len(self.own) == len(sensors) == 1
        if self.own:
            self.size = None
        if reward:
            self.options["rewards"] = name_of(reward)

    def table_defaults(self) -> dict[str, Any]:
        return defaults.for_table(None, self.width * self.height)

    def network_defaults(self) -> dict[str, Any]:
        return defaults.for_network(None if self.reward else self.rewards)

    def new_states(self) -> States:
        return SeenStates(plain=self.plain) if self.own else super().new_states()

    def simulation(self, rng: Rng, states: States, learning: bool) -> "OwnSimulation":
        if isinstance(states, SeenStates):
            return self.observing(rng, states.finder(learning))
        assert isinstance(states, CodedStates)
        return OwnSimulation(self, rng, states, learning, None)

    def observing(self, rng: Rng, locate: Callable[[Any], int]) -> "OwnSimulation":
        """A live copy in which `locate` turns each state into the number that the loop knows."""
        return OwnSimulation(self, rng, CodedStates(self.parts), False, locate)

    def features(self) -> Features:
        return PlainFeatures(self) if self.own else super().features()

    def sample(self, count: int) -> list[Any]:
        """The first states of some games."""
        states: list[Any] = []
        simulation = self.observing(stream(0, "sample"), lambda state: 0)
        for _ in range(count):
            simulation.reset()
            states.append(simulation.observation)
        return states

    def describe(self, state: Any) -> str:
        state, phrases = (state,) if self.is_alone else state, []
        lengths = {name: len(each.parts) or 1 for name, each in self.sensors.items()}
        for name, span in spans_of(lengths).items():
            words = state[span][0] if name in self.own else self.sensors[name].in_words(state[span])
            phrases.append(f"{name}: {words}")
        return "; ".join(phrases)

    def state_of(self, observation: Any) -> Any:
        return observation if self.own else super().state_of(observation)


class OwnSimulation(SnakeSimulation):
    world: OwnSnakeWorld

    def __init__(
        self,
        world: OwnSnakeWorld,
        rng: Rng,
        states: CodedStates,
        learning: bool,
        locate: Callable[[Any], int] | None,
    ) -> None:
        super().__init__(world, rng, states, learning)
        self.game, self.locate, self.results = GameView(self.board), locate, np.zeros(2)
        self.observation: Any = None
        self._body: list[tuple[int, int]] = []  # The user gets copies, and may do what they like.
        self._sense, self._chance = self._senser(), IsolatedRandom(int(rng.state[0]))
        self._callbacks = (self._on_reset, self._mover())  # Held, so that their addresses last

    @property
    def dynamics(self) -> OwnDynamics:
        on_reset, on_move = map(id, self._callbacks)
        return OwnDynamics(super().dynamics, self.reading, on_reset, on_move, self.results)

    def running(self) -> contextlib.AbstractContextManager[object]:
        return self._chance

    def sensed(self) -> Any:
        if self.locate is None:
            return super().sensed()
        return self.world.plain(self._sense() if self.observation is None else self.observation)

    def snapshot(self) -> Arrays:
        return super().snapshot() | {"chance": self._chance.snapshot()}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        super().restore(saved)
        self._chance.restore(saved["chance"])
        self._show()

    def _show(self) -> None:
        self.game.read_board()
        self._body[:] = self.game.snake.body

    def _on_reset(self, row: int) -> int:
        self._show()
        if self.locate is None:
            return row
        self.observation = self._sense()
        if self.observation is None:
            raise _returned_none(*self.world.own)
        return self.locate(self.observation)

    def _mover(self) -> Callable[[int], int]:
        """The hot path: a closure, which changes only what a move has changed."""
        game, body, sense, locate = self.game, self._body, self._sense, self.locate
        snake, food, get_reward = game.snake, game.food, self.world.reward
        places = rules.places_of(self.board)
        now = self.board.now.base
        # A memoryview is quicker to reach than an array.
        results: Any = self.results.data
        head, meal, heading, hunger = (now[name].data for name in _WATCHED)

        def on_move(row: int) -> int:
            ate = died = False
            if results[ENDING]:
                game.running, died = False, results[ENDING] in (rules.WALL, rules.BODY)
            if not died:
                body.insert(0, places[head[0]])
                if hunger[0]:
                    body.pop()
                else:
                    ate, game.score = True, len(body) - rules.START_LENGTH
            snake.body = body.copy()
            snake.dx, snake.dy = STEPS[heading[0]]
            food.x, food.y = places[meal[0]]

            if get_reward:
                reward = get_reward(game, ate, died)
                if not (type(reward) in (float, int) and abs(reward) < LARGEST_REWARD):
                    reward = _checked(reward, get_reward)
                results[REWARD] = reward
            if locate is None:
                return row
            self.observation = state = sense()
            if state is None:
                raise _returned_none(*self.world.own)
            return locate(state)

        return on_move

    def _senser(self) -> Callable[[], Any]:
        world = self.world
        readers = [(name, self._reader(name), name in world.own) for name in world.sensors]
        if world.is_alone:
            return readers[0][1]

        def sense() -> tuple[Any, ...]:
            state: tuple[Any, ...] = ()
            for name, read, is_own in readers:
                if (value := read()) is None:
                    raise _returned_none(name)
                state += (value,) if is_own else value
            return state

        return sense

    def _reader(self, name: str) -> Callable[[], Any]:
        game, world = self.game, self.world
        if own := world.own.get(name):
            shown = (game,) if own.takes_game else (game.snake, game.food)
            return functools.partial(own.function, *shown)
        digits, parts = self.reading[world.spans[name]].data, world.sensors[name].parts.values()
        spelled = functools.lru_cache(4096)(functools.partial(spell, parts))
        return lambda: spelled(digits.tobytes())


def _checked(reward: Any, function: Any) -> float:
    if not (isinstance(reward, _NUMBERS) and abs(reward) < LARGEST_REWARD):
        raise InputError(f"{name_of(function)} must return a finite number, not {reward!r:.60}.")
    return float(reward)


def _returned_none(sensor: str) -> InputError:
    return InputError(f"The sensor {sensor} returned None. Is a return missing?")
