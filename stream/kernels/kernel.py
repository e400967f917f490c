"""Functions that run as machine code, without the interpreter lock.

numba compiles each one once. After that it is loaded without numba, whose import would be a third of a command's start.
"""

import ctypes
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from newsfold.stream.kernels import cache

Function = TypeVar("Function", bound=Callable[..., Any])

_loading = threading.Lock()


def kernel(function: Function) -> Function:
    """A kernel makes no arrays: its caller hands in those that it fills.

    Python may give it arrays, numbers and tuples of those, and gets back an int or nothing. Other kernels may call it
    with whatever numba allows.
    """
    return cast("Function", Kernel(function))


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self._loaded: dict[tuple[object, ...], Any] = {}

    def __call__(self, *arguments: object) -> int:
        kinds, values, returned = list[object](), list[object](), ctypes.c_int64()
        _flatten(arguments, kinds, values)
        native = self._loaded.get(tuple(kinds)) or self._load(tuple(kinds), arguments, values)
        # numba's calling convention: where to put the result and an exception, and then the arguments.
        if native(ctypes.byref(returned), ctypes.byref(ctypes.c_void_p()), *values) > 0:
            raise RuntimeError(f"the kernel {self.__wrapped__.__name__} raised an exception")
        return returned.value

    def _load(self, kinds: tuple[object, ...], arguments: tuple[object, ...], values: list[Any]) -> Any:
        from newsfold.stream.kernels import llvm  # Only now, so that Redis has work while it loads.

        def compiled() -> bytes:
            from newsfold.stream.kernels.compiler import compile_kernel

            return compile_kernel(self, arguments)

        with _loading:
            if kinds not in self._loaded:
                code = cache.cached(self.__wrapped__, f"{kinds} {llvm.PROCESSOR}", compiled)
                types = (np.ctypeslib.as_ctypes_type(type(value)) for value in values)
                prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *types)
                self._loaded[kinds] = prototype(llvm.load(code))
            return self._loaded[kinds]


def _flatten(arguments: tuple[Any, ...], kinds: list[object], values: list[object]) -> None:
    """Add all that decides the arguments' types to `kinds`, and the numbers that numba passes them as to `values`."""
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            flags = argument.flags
            layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
            kinds += argument.dtype, argument.ndim, layout, flags.writeable
            values += 0, 0, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides
        elif isinstance(argument, tuple):
            kinds += type(argument), len(argument)
            _flatten(argument, kinds, values)
        else:
            kinds.append(type(argument))
            values.append(argument)
