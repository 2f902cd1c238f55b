"""An environment's compiled program, and live copies of it."""

import ast
import contextlib
import copy
import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from qlearnlab.base import sequences
from qlearnlab.base.arrays import Arrays
from qlearnlab.base.compiler import JIT_IS_OFF, kernel
from qlearnlab.base.rng import Rng
from qlearnlab.worlds.compiled import helpers
from qlearnlab.worlds.compiled.draws import new_draws
from qlearnlab.worlds.compiled.encoding import form_of
from qlearnlab.worlds.compiled.rewriting import rewrite
from qlearnlab.worlds.compiled.sample import Sample
from qlearnlab.worlds.compiled.source import Refusal, function_in, holds_rules
from qlearnlab.worlds.compiled.translation import Translation
from qlearnlab.worlds.plain import atoms
from qlearnlab.worlds.python.masks import GIVE_MASKS
from qlearnlab.worlds.reading.refusals import line_at

# The way in. It leaves the state's numbers in `state_`, and the action mask in `mask_`.
ENTRY_FILE = "<entry>"
ENTRIES = """
def reset_(self):
    terminated, info = False, None
    {first} = {reset}()
    entries = flatten_into(self.mask_, 0, {mask})
    self.line_ = 0
    return flatten_into(self.state_, 0, state), entries

def step_(self, column):
    terminated, truncated, info = False, False, None
    {results} = {step}({action})
    entries = flatten_into(self.mask_, 0, {mask})
    self.line_ = 0
    count = flatten_into(self.state_, 0, state)
    return count, entries, only_number(reward), bool(terminated), bool(truncated)
"""
USED = ("reset_", "step_", "state_", "mask_", "line_")


class Program:
    """Raises `Refusal` if the environment cannot be translated. `compile` may do so too."""

    def __init__(self, env: Any, sample: Sample) -> None:
        self.sample, self.translation = sample, Translation(sample)
        translation, self.words = self.translation, self.translation.words
        self.state = self._first_state()
        self._write_entries()
        while translation.waiting:
            rewrite(translation, *translation.waiting.pop())

        held = translation.attributes_of(env)
        self.variables = [name for name in held if name.split("[")[0] in translation.changed]
        self.arrays = {n: v for n, v in held.items() if isinstance(v, np.ndarray)}
        self.arrays |= translation.constants
        self.arrays["state_"] = np.zeros(len(list(atoms(self.words.encoded(self.state)))))
        self.arrays["mask_"] = np.ones(len(sample.environment.actions))
        self._object = type("Translated", (), translation.methods | {"__module__": "__main__"})()
        draws = {f"{kind}_": each for kind, each in new_draws(Rng(np.zeros(1, np.uint64))).items()}
        vars(self._object).update(held | self.arrays | draws, line_=0)
        self._packed: Any = None

    def compile(self) -> None:
        if JIT_IS_OFF:
            return
        from qlearnlab.base.jit import plain_objects

        program = plain_objects.Program(type(self._object), USED)
        try:
            self._packed = plain_objects.pack(self._object, program, _compile_entries, {})
        except plain_objects.NotCompilableError as error:
            if error.place is None or error.place[0] == ENTRY_FILE:
                raise Refusal(
                    "it does something that compiled code cannot. Check that reset and step "
                    "always return the same kinds of value"
                ) from None
            problem = str(error).removeprefix("it ")
            if problem == "Numba cannot compile it":
                problem = "does something that compiled code cannot, or mixes kinds of value"
            raise Refusal(problem, error.place) from None

    def instance(self, rng: Rng) -> "Instance":
        """A live copy that draws from this stream."""
        own_rng = self._object.python_.rng.state
        return Instance(
            self, *copy.deepcopy((self._object, self._packed), {id(own_rng): rng.state})
        )

    def _first_state(self) -> Any:
        states = self.sample.observations
        try:
            forms = {form_of(self.words.encoded(state)) for state in states}
        except TypeError as error:
            kind = type(error.args[0]).__name__
            raise Refusal(f"its state holds a {kind}, and not only numbers and text") from None
        if len(forms) > 1:
            raise Refusal("its state is not always the same count of numbers")
        floats = [sum(type(n) is float for n in atoms(self.words.encoded(s))) for s in states]
        return states[int(np.argmax(floats))]

    def _write_entries(self) -> None:
        sample, translation = self.sample, self.translation
        actions = sample.environment.actions
        try:
            listing = ast.unparse(translation.constant(actions))
        except (TypeError, ValueError):
            raise Refusal(
                "its actions must all be numbers, text, or tuples of one length"
            ) from None
        is_numbered = all(type(action) is int and action == at for at, action in enumerate(actions))
        results = ["state", "reward", "terminated", "truncated", "info"][: len(sample.result)]
        if len(results) == 4 and not isinstance(sample.result[3], bool | np.bool_):
            results[3] = "info"
        text = ENTRIES.format(
            first="state, info" if sample.reset_gives_info else "state",
            reset=self._method("reset"),
            step=self._method("step"),
            results=", ".join(results),
            action="np.int64(column)" if is_numbered else f"{listing}[np.int64(column)]",
            mask=self._mask(listing),
        )
        translation.globals.update(np=np, find=helpers.find, flatten_into=sequences.flatten_into)
        translation.globals.update(only_number=sequences.only_number)
        for definition in ast.parse(text).body:
            translation.define(definition, ENTRY_FILE)  # type: ignore[arg-type]

    def _method(self, name: str) -> str:
        found = inspect.getattr_static(self.sample.env, name)
        if name in getattr(self.sample.env, "__dict__", ()) or not holds_rules(function_in(found)):
            raise Refusal(f"its {name} is not a method of its class")
        return ast.unparse(self.translation.method(found))

    def _mask(self, actions: str) -> str:
        """Code that gives the action mask, or None."""
        name = self.sample.mask_method
        if not self.sample.is_masked:
            return "None"
        if isinstance(self.state, Mapping) and "action_mask" in self.state:
            return f"state[{sorted(self.state, key=repr).index('action_mask')}][1]"
        if not name or self.sample.has_mask_in_info:
            return "info"
        method, bound = self._method(name), getattr(self.sample.env, name)
        takes_state = callable(bound) and any(
            each.default is each.empty for each in inspect.signature(bound).parameters.values()
        )
        call = f"{method}({'state' * takes_state})"
        if name not in GIVE_MASKS:
            call = f"[find(legal, action) >= 0 for legal in [{call}] for action in {actions}]"
        return f"None if terminated else {call}"


class Instance:
    """`for_loop` is what the loop takes. Its numbers live in a record, unless the JIT is off."""

    def __init__(self, program: Program, thing: Any, packed: Any) -> None:
        self.program, self.held = program, vars(thing)
        self.for_loop = packed.value if packed else thing
        self._record = packed.numbers if packed else np.zeros(1, [])

    def __getitem__(self, name: str) -> Any:
        in_record = name in (self._record.dtype.names or ())
        return self._record[name][0] if in_record else self.held[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in (self._record.dtype.names or ()):
            self._record[name] = value
        elif name in self.program.arrays:
            self.held[name][...] = value
        else:
            self.held[name] = np.asarray(value).item()

    def snapshot(self) -> Arrays:
        """All that may have changed. Most large arrays never do."""
        arrays = self.program.arrays
        changed = [name for name in arrays if self[name].tobytes() != arrays[name].tobytes()]
        return {name: np.array(self[name]) for name in (*self.program.variables, *changed)}

    def restore(self, saved: Mapping[str, np.ndarray]) -> bool:
        """Whether they fit, as they may not once the class has been edited."""
        names = {*self.program.variables, *self.program.arrays}
        fits = names >= saved.keys() >= set(self.program.variables) and all(
            value.shape == np.shape(self[name])
            and value.dtype.kind in "biuf"
            and (JIT_IS_OFF or np.can_cast(value.dtype, np.asarray(self[name]).dtype))
            for name, value in saved.items()
        )
        for name, value in saved.items() if fits else ():
            self[name] = value
        return fits

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """An error in compiled code has no traceback, so this adds its line."""
        try:
            yield
        except Exception as error:
            if line := int(self["line_"]):
                place, self["line_"] = self.program.translation.places[line - 1], 0
                error.args = (f"{' '.join(map(str, error.args))} (in {line_at(*place)})".strip(),)
            raise


def _compile_entries(env: Any) -> None:
    call_entry.for_types_of(env, 0)


@kernel
def call_entry(env: Any, column: int) -> tuple[int, int, float, bool, bool]:
    """A step, or a reset if `column` is negative."""
    if column >= 0:
        return env.step_(np.uint32(column))
    count, entries = env.reset_()
    return count, entries, 0.0, False, False
