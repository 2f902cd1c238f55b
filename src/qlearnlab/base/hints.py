"""Telling the compiler which branches are rare, so that it lays the usual path out straight."""

from typing import Any

import numba
from llvmlite import ir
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
