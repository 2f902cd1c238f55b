"""Calling Python from compiled code.

A ctypes callback would do, but it is slower and swallows exceptions. This goes through Numba's own
bridge to Python, so an exception leaves the kernel as itself, with the user's traceback.
"""

from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def call_python(_: Any, address: Any, argument: Any) -> Any:
    """Call the function whose `id` is `address` with one integer, and return the integer it gives.

    Whoever took the address must keep the function alive.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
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

    return numba.int64(numba.int64, numba.int64), generate
