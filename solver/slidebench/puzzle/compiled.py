"""How hot loops are compiled and cached, and the machine instructions that numba lacks.

Kernels check no bounds: callers validate first. All of them release the GIL.
"""

import hashlib
import os
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable

from slidebench.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from slidebench\.([\w.]+) import ([\w, ]*)", re.MULTILINE)
_configuring = threading.Lock()


@cache
def _fingerprint(source: Path) -> str:
    """A hash of a module and of all that it imports from this package.

    Numba's own cache notices edits to a kernel's file, but not to its callees or constants
    in other files; after an upgrade it would run stale code.
    """
    text = source.read_text(encoding="utf-8")
    imported = [
        _PACKAGE / f"{dotted.replace('.', '/')}.py"
        for module, names in _IMPORT.findall(text)
        for dotted in [module, *(f"{module}.{name}" for name in names.split(", "))]
    ]
    parts = [text, str(numba.config.BOUNDSCHECK)]
    parts += [_fingerprint(module) for module in imported if module.exists()]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


def _compile(function: Function, **options: bool) -> Function:
    jit = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    dispatcher = jit(function)
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
    with _configuring:
        users_folder = numba.config.CACHE_DIR
        try:
            folder = root / _fingerprint(Path(function.__code__.co_filename))
            folder.mkdir(parents=True, exist_ok=True)
            numba.config.CACHE_DIR = str(folder)
            dispatcher.enable_caching()
        except (OSError, RuntimeError):
            pass  # nowhere to write: each process compiles for itself
        finally:
            numba.config.CACHE_DIR = users_folder
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a loop that makes and returns no arrays, and so needs no reference counts."""
    return _compile(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """Compile a loop that makes arrays."""
    return _compile(function, _nrt=True)


def inlined(function: Function) -> Function:
    """Mark a helper of kernels. LLVM inlines it, which compiles far faster than numba's inlining.

    Called from Python it stays plain Python.
    """
    helper = register_jitable(_nrt=False, forceinline=True, error_model="numpy")
    return cast(Function, helper(function))


def compile_time(function: Callable[[str], int]) -> Callable[[str], int]:
    """Let kernels call `function` on a literal string; it runs once, while compiling."""

    def typed(_context: Any, text: Any) -> Any:
        if not hasattr(text, "literal_value"):
            return None
        value = function(text.literal_value)
        return types.int64(text), lambda context, *_: context.get_constant(types.int64, value)

    return cast(Callable[[str], int], intrinsic(prefer_literal=True)(typed))


def _instruction(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(_context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, context.cast(builder, arguments[0], word, types.int64))

        return result(word), generate

    return cast(Callable[[int], int], intrinsic(typed))


popcount = _instruction(types.int64, lambda builder, word: builder.ctpop(word))
lowest_bit = _instruction(types.int64, lambda builder, word: builder.cttz(word, cgutils.false_bit))
# An unsigned index skips numba's test for negative ones, and unsigned products may wrap.
# Numba turns arithmetic that mixes the two kinds into floats, so convert back with `signed`.
unsigned = _instruction(types.uint64, lambda _builder, word: word)
signed = _instruction(types.int64, lambda _builder, word: word)


def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        hint = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = flag(0), flag(3), flag(1)
        builder.call(hint, [address, for_reading, keep_close, as_data])
        return context.get_dummy_value()

    return types.void(array, index), generate


# prefetch(array, index) starts loading an item of a flat array that is needed soon.
prefetch = cast(Callable[[Any, int], None], intrinsic(_prefetch))


@inlined
def scatter(value: int) -> int:
    """SplitMix64's output function: a bijection of 64-bit words that looks random."""
    word = unsigned(value) + unsigned(0x9E3779B97F4A7C15)
    word = (word ^ word >> unsigned(30)) * unsigned(0xBF58476D1CE4E5B9)
    word = (word ^ word >> unsigned(27)) * unsigned(0x94D049BB133111EB)
    return signed(word ^ word >> unsigned(31))
