"""Telling the compiler which branches are rare, so that it lays the usual path out straight."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.typing import signature
from numba.extending import intrinsic


@intrinsic
def rarely(_: Any, condition: Any) -> Any:
    """The condition itself. It changes speed, never a result. For compiled code only."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2)
        )
        return builder.call(expect, [args[0], bit(0)])

    return numba.boolean(numba.boolean), generate


@intrinsic
def unchecked_slice(_: Any, array: Any, start: Any, stop: Any) -> Any:
    """`array[start:stop]` of a flat array, without the clipping that is slow to compile and run."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        part = context.make_array(array)(context, builder, args[0])
        part.data = builder.gep(part.data, [args[1]])
        part.nitems = builder.sub(args[2], args[1])
        part.shape = cgutils.pack_array(builder, [part.nitems])
        return part._getvalue()

    return signature(array, array, numba.intp, numba.intp), generate
