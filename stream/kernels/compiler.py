"""Compiles a kernel, with those that it calls. This is the one file that imports numba."""

import functools
from typing import Any

import numba
from numba.extending import typeof_impl

from newsfold.stream.kernels import llvm
from newsfold.stream.kernels.kernel import Kernel

# Without numba's runtime and its wrappers, the code needs nothing of numba or of Python to run.
OPTIONS: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compile_kernel(kernel: Kernel, arguments: tuple[object, ...]) -> bytes:
    dispatcher, signature = _dispatcher(kernel), tuple(map(numba.typeof, arguments))
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    # An address in this process means nothing to the next. Code that is not optimized keeps some that it never uses.
    holds_address = compiled.library.has_dynamic_globals and vars(numba.config)["OPT"]
    if compiled.signature.return_type not in (numba.none, numba.int64) or holds_address:
        raise TypeError(f"{kernel.__wrapped__.__name__} must return an int or nothing, and be handed any large array")
    return llvm.object_file(dispatcher.inspect_llvm(signature), compiled.fndesc.mangled_name)


@functools.cache
def _dispatcher(kernel: Kernel) -> Any:
    dispatcher: Any = numba.njit(**OPTIONS)(kernel.__wrapped__)
    # Left alone, numba compiles a function anew for each constant that it is called with.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(tuple(map(numba.types.unliteral, types)), named)
    return dispatcher


typeof_impl.register(Kernel, lambda kernel, _: numba.typeof(_dispatcher(kernel)))
