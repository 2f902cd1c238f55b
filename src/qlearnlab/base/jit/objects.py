"""Objects with attributes and methods, as compiled code sees them.

Python hands such an object over as a tuple of its arrays and parts. Compiled code gets a pointer
to a copy, and its methods are inlined, so `world.step(...)` costs nothing more than the step. The
members never change. Numbers that may change live in a record, which is the member NUMBERS.
"""

import inspect
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    typeof_impl,
    unbox,
)

NUMBERS = "numbers of the object"  # No attribute can have this name.
INLINED = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
_OPERATORS = {"__getitem__": operator.getitem, "__setitem__": operator.setitem}

_array_types: dict[Any, Any] = {}


class ObjectType(numba.types.Type):
    """Numba finds methods by a type's class, so each of ours gets a subclass of this."""

    constants: Mapping[str, Any] = {}
    aliases: Mapping[str, str] = {}  # Other names for members

    def __init__(self, members: Mapping[str, Any]) -> None:
        self.members = dict(members)
        super().__init__(f"{type(self).__name__}({self.members})")

    @property
    def as_tuple(self) -> Any:
        return numba.types.Tuple(list(self.members.values()))

    @property
    def numbers(self) -> Mapping[str, Any]:
        """The fields of its record, by name."""
        return self.members[NUMBERS].dtype.fields if NUMBERS in self.members else {}


class _ObjectModel(models.PrimitiveModel):
    """A pointer to a struct of the members. Those that are objects lie inside it."""

    def __init__(self, manager: Any, kind: ObjectType) -> None:
        members = [(each, manager.lookup(each).get_value_type()) for each in kind.members.values()]
        fields = [held.pointee if isinstance(each, ObjectType) else held for each, held in members]
        super().__init__(manager, kind, ir.LiteralStructType(fields).as_pointer())


def new_type_class(
    name: str,
    methods: Mapping[str, Any],
    options: Mapping[str, Any],
    **namespace: Any,
) -> type[ObjectType]:
    """`methods` holds functions and properties. `name` must change whenever they do."""
    # The disk cache pickles types, so their classes must be found here by name.
    namespace["__module__"] = __name__
    type_class = globals()[name] = type(name, (ObjectType,), namespace)
    register_model(type_class)(_ObjectModel)
    for attribute, method in methods.items():
        if isinstance(method, property):
            overload_attribute(type_class, attribute, jit_options=options)(_giving(method.fget))
        elif attribute in _OPERATORS:
            overload(_OPERATORS[attribute], jit_options=options)(_giving(method, type_class))
        else:
            overload_method(type_class, attribute, jit_options=options)(_giving(method))
    return type_class


def register_named_tuple(cls: Any, options: Mapping[str, Any]) -> None:
    methods = inspect.getmembers(cls, inspect.isfunction)
    type_class = new_type_class(
        f"{cls.__module__}.{cls.__qualname__}".replace(".", "_"),
        {name: each for name, each in methods if name[0] != "_" or name in _OPERATORS},
        {**INLINED, **options},
    )

    @typeof_impl.register(cls)
    def typeof(value: Any, _: Any) -> ObjectType:
        return type_class(dict(zip(cls._fields, map(type_of, value))))


def type_of(value: Any) -> Any:
    """As `numba.typeof`, which is slow for arrays. Each run of a sweep asks about the same."""
    if type(value) is not np.ndarray:
        return numba.typeof(value)
    key = value.dtype, value.dtype.isalignedstruct, value.ndim, value.flags.num
    if key not in _array_types:
        _array_types[key] = numba.typeof(value)
    return _array_types[key]


def _giving(method: Any, only_for: type = object) -> Callable[..., Any]:
    """What Numba's overloads want: a function of the same signature that returns the method."""

    def choose(*types: Any, **_: Any) -> Any:
        return method if isinstance(types[0], only_for) else None

    choose.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    return choose


@unbox(ObjectType)
def _unbox(kind: ObjectType, value: Any, unboxer: Any) -> NativeValue:
    """The struct lives on the stack, for as long as the kernel runs."""
    builder, items = unboxer.builder, unboxer.unbox(kind.as_tuple, value)
    struct = cgutils.alloca_once(builder, unboxer.context.get_value_type(kind).pointee)
    for index, member in enumerate(kind.members.values()):
        item = builder.extract_value(items.value, index)
        item = builder.load(item) if isinstance(member, ObjectType) else item
        builder.store(item, cgutils.gep_inbounds(builder, struct, 0, index))
    return NativeValue(struct, items.is_error, items.cleanup)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, kind: ObjectType, name: str) -> Any:
        if name in kind.numbers:
            return kind.numbers[name].type
        if name in kind.constants:
            return numba.typeof(kind.constants[name])
        return kind.members.get(kind.aliases.get(name, name))


@lower_getattr_generic(ObjectType)
def _get(context: Any, builder: Any, kind: ObjectType, value: Any, name: str) -> Any:
    if name in kind.numbers:
        pointer = _pointer(context, builder, kind, value, name)
        return context.unpack_value(builder, kind.numbers[name].type, pointer)
    if name in kind.constants:
        constant = kind.constants[name]
        return context.get_constant_generic(builder, numba.typeof(constant), constant)
    name = kind.aliases.get(name, name)
    member = _member(context, builder, kind, value, name)
    return imputils.impl_ret_borrowed(context, builder, kind.members[name], member)


@lower_setattr_generic(ObjectType)
def _set(context: Any, builder: Any, types: Any, args: Any, name: str) -> None:
    (kind, value_type), (holder, value) = types.args, args
    if name in kind.numbers:
        pointer = _pointer(context, builder, kind, holder, name)
        context.pack_value(builder, value_type, value, pointer)
    else:
        array = _member(context, builder, kind, holder, name)
        copying = numba.void(value_type, value_type)
        context.compile_internal(builder, _copy_into, copying, (array, value))


def _copy_into(array: Any, values: Any) -> None:
    if array.shape != values.shape:
        raise ValueError("An array that compiled code keeps cannot change its shape.")
    if array.ctypes.data != values.ctypes.data:
        for index in range(array.size):
            array.flat[index] = values.flat[index]


def _member(context: Any, builder: Any, kind: ObjectType, value: Any, name: str) -> Any:
    pointer = cgutils.gep_inbounds(builder, value, 0, list(kind.members).index(name))
    return pointer if isinstance(kind.members[name], ObjectType) else _load(builder, pointer)


def _load(builder: Any, pointer: Any) -> Any:
    """Field by field, each marked as never changing, so that the compiler may keep or drop it."""
    held = pointer.type.pointee
    if not isinstance(held, ir.Aggregate):
        value = builder.load(pointer)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = held(ir.Undefined)
    for index in range(len(held.elements)):
        field = _load(builder, cgutils.gep_inbounds(builder, pointer, 0, index))
        value = builder.insert_value(value, field, index)
    return value


def _pointer(context: Any, builder: Any, kind: ObjectType, value: Any, name: str) -> Any:
    array = _member(context, builder, kind, value, NUMBERS)
    record = context.make_array(kind.members[NUMBERS])(context, builder, array).data
    field = kind.numbers[name]
    return cgutils.get_record_member(
        builder, record, field.offset, context.get_data_type(field.type)
    )
