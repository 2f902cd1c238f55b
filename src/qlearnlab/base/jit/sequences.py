"""The compiled forms of `base/sequences.py`. Each is chosen by the types of its arguments."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from qlearnlab.base import sequences
from qlearnlab.base.jit.objects import INLINED
from qlearnlab.base.sequences import flatten_into

_NUMBER = (types.Number, types.Boolean)


def _compiles(function: Any) -> Callable[[Any], Any]:
    return overload(function, jit_options=INLINED | {"_nrt": True}, strict=False)


@intrinsic
def _present(_: Any, optional: Any) -> Any:
    def cast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = context.cast(builder, args[0], optional, optional.type)
        context.nrt.incref(builder, optional.type, value)
        return value

    return optional.type(optional), cast


@_compiles(flatten_into)
def _flatten_into(numbers: Any, at: Any, value: Any) -> Any:
    def number(numbers: Any, at: Any, value: Any) -> Any:
        if at < len(numbers):
            numbers[at] = value
        return at + 1

    def each(numbers: Any, at: Any, value: Any) -> Any:
        for part in value:
            at = flatten_into(numbers, at, part)
        return at

    def first_and_rest(numbers: Any, at: Any, value: Any) -> Any:
        return flatten_into(numbers, flatten_into(numbers, at, value[0]), value[1:])

    def if_present(numbers: Any, at: Any, value: Any) -> Any:
        return at if value is None else flatten_into(numbers, at, _present(value))

    match value:
        case types.Number() | types.Boolean():
            return number
        case types.NoneType() | types.Tuple(count=0):
            return lambda numbers, at, value: at
        case types.Optional():
            return if_present
        case types.Array():
            return lambda numbers, at, value: flatten_into(numbers, at, value.flat)
        case types.Tuple():
            return first_and_rest
    return each


@_compiles(sequences.same)
def _same(left: Any, right: Any) -> Any:
    def each(left: Any, right: Any) -> bool:
        if len(left) != len(right):
            return False
        for index in range(len(left)):  # noqa: SIM110 - Numba compiles no generator.
            if not sequences.same(left[index], right[index]):
                return False
        return True

    return (lambda left, right: left == right) if isinstance(left, _NUMBER) else each


@_compiles(sequences.clip)
def _clip(value: Any, a_min: Any, a_max: Any) -> Any:
    numbers = sequences.as_numbers
    if isinstance(a_min, types.NoneType):
        return lambda value, a_min, a_max: np.minimum(numbers(value), numbers(a_max))
    if isinstance(a_max, types.NoneType):
        return lambda value, a_min, a_max: np.maximum(numbers(value), numbers(a_min))
    if all(isinstance(each, _NUMBER) for each in (value, a_min, a_max)):
        return lambda value, a_min, a_max: min(max(value, a_min), a_max)
    return lambda value, a_min, a_max: np.minimum(
        np.maximum(numbers(value), numbers(a_min)), numbers(a_max)
    )


@_compiles(sequences.only_number)
def _only_number(value: Any) -> Any:
    if isinstance(value, types.Array):
        return lambda value: np.float64(value.item())
    return lambda value: np.float64(value)


@_compiles(sequences.options_in)
def _options_in(options: Any) -> Any:
    if isinstance(options, types.Integer):
        return lambda options: np.arange(options)
    return lambda options: options


@_compiles(sequences.shape_of)
def _shape_of(size: Any, parameters: Any) -> Any:
    if not isinstance(size, types.NoneType):
        return lambda size, parameters: size
    if isinstance(parameters, types.Array):
        return lambda size, parameters: parameters.shape
    return lambda size, parameters: None


@_compiles(sequences.as_numbers)
def _as_numbers(value: Any) -> Any:
    if isinstance(value, types.BaseTuple | types.List):
        return lambda value: np.array(value)
    return lambda value: value


@_compiles(sequences.not_an_array)
def _not_an_array(value: Any) -> Any:
    return None if isinstance(value, types.Array) else lambda value: value


@_compiles(sequences.new_array)
def _new_array(value: Any, dtype: Any = None) -> Any:
    if not isinstance(value, types.Array):
        return lambda value, dtype=None: np.array(value, dtype)
    if dtype is None or isinstance(dtype, types.NoneType | types.Omitted):
        return lambda value, dtype=None: value.copy()
    return lambda value, dtype=None: value.astype(dtype)


@_compiles(sequences.repeated)
def _repeated(draw: Any, size: Any, arguments: Any) -> Any:
    if isinstance(size, types.NoneType):
        return lambda draw, size, arguments: draw(*arguments)
    return lambda draw, size, arguments: np.array(
        [draw(*arguments) for _ in range(np.empty(size).size)]
    ).reshape(size)


@_compiles(sequences.picked)
def _picked(options: Any, at: Any) -> Any:
    if isinstance(at, types.Array):
        return lambda options, at: sequences.as_numbers(options)[at]
    return lambda options, at: options[at]
