"""The compiled forms of the few functions that Numba cannot compile from their Python."""

import inspect
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing import signature
from numba.extending import get_cython_function_address, lower_builtin, type_callable

from qlearnlab.base import blas, compiler

# Code that calls a name can be cached on disk. An address changes with each process.
SGEMM = "qlearnlab_sgemm"
binding.add_symbol(SGEMM, get_cython_function_address("scipy.linalg.cython_blas", "sgemm"))


def replaces(function: Any, typer: Callable[..., Any]) -> Callable[[Any], Any]:
    """A decorator for what writes the function's LLVM code. `typer` gives the type it returns."""
    type_callable(function)(lambda _: typer)
    return lower_builtin(function, *[numba.types.Any] * len(inspect.signature(typer).parameters))


@replaces(compiler.rarely, lambda condition: numba.boolean(numba.boolean))
def _rarely(context: Any, builder: Any, types: Any, args: Any) -> Any:
    bit = ir.IntType(1)
    expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2))
    return builder.call(expect, [args[0], bit(0)])


@replaces(
    compiler.unchecked_slice, lambda array, start, stop: signature(array, array, *[numba.intp] * 2)
)
def _unchecked_slice(context: Any, builder: Any, types: Any, args: Any) -> Any:
    part = context.make_array(types.args[0])(context, builder, args[0])
    part.data = builder.gep(part.data, [args[1]])
    part.nitems = builder.sub(args[2], args[1])
    part.shape = cgutils.pack_array(builder, [part.nitems])
    return part._getvalue()


@replaces(compiler.read_only, lambda array: array.copy(readonly=True))
def _read_only(context: Any, builder: Any, types: Any, args: Any) -> Any:
    return impl_ret_borrowed(context, builder, types.return_type, args[0])


@replaces(compiler.call_python, lambda address, argument: numba.int64(numba.int64, numba.int64))
def _call_python(context: Any, builder: Any, types: Any, args: Any) -> Any:
    """Quicker than a ctypes callback, and an exception comes out with the user's traceback."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    boxed = python.long_from_longlong(args[1])
    answer = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), [boxed])
    python.decref(boxed)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
        python.gil_release(gil)
        context.call_conv.return_exc(builder)
    result = python.long_as_longlong(answer)
    python.decref(answer)
    python.gil_release(gil)
    return result


@replaces(compiler.fold_product, lambda left, right: numba.uint64(numba.uint64, numba.uint64))
def _fold_product(context: Any, builder: Any, types: Any, args: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
    return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), ir.IntType(64))


@replaces(
    compiler.as_tuple,
    lambda index: index if isinstance(index, numba.types.BaseTuple) else numba.types.Tuple([index]),
)
def _as_tuple(context: Any, builder: Any, types: Any, args: Any) -> Any:
    if types.args[0] != types.return_type:
        args = [context.make_tuple(builder, types.return_type, args)]
    return impl_ret_borrowed(context, builder, types.return_type, args[0])


@replaces(compiler.or_else, lambda value, default: default)
def _or_else(context: Any, builder: Any, types: Any, args: Any) -> Any:
    (value, default), (value_type, wanted) = args, types.args
    present = ir.IntType(1)(1)
    if isinstance(value_type, numba.types.Optional):
        optional = context.make_helper(builder, value_type, value)
        value, value_type = optional.data, value_type.type
        present = cgutils.as_bool_bit(builder, optional.valid)
    if getattr(value_type, "instance_class", None) is not wanted.instance_class:
        return default
    return builder.select(present, context.cast(builder, value, value_type, wanted), default)


@replaces(blas.multiply, lambda a, a_form, b, b_form, product: numba.void)
def _multiply(context: Any, builder: Any, types: Any, args: Any) -> Any:
    """BLAS reads a matrix by columns, so it sees each one transposed: ask it for b' @ a'."""
    a, b, product = (
        context.make_array(types.args[at])(context, builder, args[at]) for at in (0, 2, 4)
    )
    a_shape, b_shape, (rows, columns) = (
        [builder.trunc(size, ir.IntType(32)) for size in cgutils.unpack_tuple(builder, each.shape)]
        for each in (a, b, product)
    )
    a_form, b_form = (builder.trunc(args[at], ir.IntType(8)) for at in (1, 3))
    is_plain = builder.icmp_signed("==", a_form, a_form.type(blas.PLAIN))
    shared = builder.select(is_plain, a_shape[1], a_shape[0])
    one, zero = ir.FloatType()(1), ir.FloatType()(0)
    values = b_form, a_form, columns, rows, shared, one, b, b_shape[1], a, a_shape[1], zero
    pointers = [  # Fortran takes a pointer to each argument.
        cgutils.alloca_once_value(builder, each) if isinstance(each, ir.Value) else each.data
        for each in (*values, product, columns)
    ]
    takes = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
    builder.call(cgutils.get_or_insert_function(builder.module, takes, SGEMM), pointers)
    return context.get_dummy_value()
