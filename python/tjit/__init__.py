"""Compiles MLIR to functions that take and return NumPy arrays.

    module = tjit.compile(text)
    y = module.main(x)
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Union

from . import _native
from ._errors import CheckError, CompileError, Error, Place
from ._module import Code, Module, Settings, code_of, make_module
from ._native import Function

__all__ = [
    "CheckError", "CompileError", "Error", "Function", "Module", "Place", "Site", "Stats",
    "compile", "load", "profile", "save", "stats",
]
__version__ = _native.VERSION

_Path = Union[str, "os.PathLike[str]"]
_Symbols = Mapping[str, Union[Callable[..., object], int]]

_BYTECODE_MAGIC = b"ML\xefR"
_FILE_NAME = re.compile(r"(?!\s*//)[^\n{]*")  # no program that ends in .mlir matches


class Stats(NamedTuple):
    ops: int
    read_ns: int
    compile_ns: int
    code_bytes: int
    misses: int
    rewritten: bool


class Site(NamedTuple):
    """A function, loop or kernel of a profile."""

    kind: Literal["function", "loop", "kernel"]
    name: str
    function: str
    line: int
    column: int
    depth: int
    calls: int
    trips: int
    total_ticks: int
    own_ticks: int
    location: Place | None


def _paths(paths: Iterable[_Path]) -> tuple[bytes, ...]:
    if isinstance(paths, (str, bytes)):
        raise TypeError(f"give a list of paths, not {paths!r}")
    return tuple(map(os.fsencode, paths))


def _count_threads(threads: int | Literal["all"] | None) -> int:
    if threads is None or threads == "all":
        return _native.ALL_THREADS if threads else 0
    if not isinstance(threads, int) or not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, or 'all', not {threads!r}")
    return threads


def _path_in(source: object) -> Path | None:
    if isinstance(source, str):
        is_name = source.endswith((".mlir", ".mlirbc")) and _FILE_NAME.fullmatch(source)
        return Path(source) if is_name else None
    return Path(source) if isinstance(source, os.PathLike) else None


def _read(source: object) -> bytes:
    if isinstance(source, str):
        return source.encode()
    if isinstance(source, Path):
        return source.read_bytes()
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    raise TypeError(f"cannot read a {type(source).__name__}; give text, bytes or a path")


def compile(
    source: str | bytes | bytearray | memoryview | os.PathLike[str],
    *,
    level: int = 1,
    fast_math: bool = False,
    check: bool = False,
    threads: int | Literal["all"] | None = None,
    symbols: _Symbols | None = None,
    libraries: Iterable[_Path] = (),
    name: str | None = None,
    cpu: str | None = None,
    generate: bool = True,
    packs: Iterable[_Path] = (),
    elided_seed: int | None = None,
    saveable: bool = False,
    profile: bool = False,
    gdb: bool = False,
    perf_map: bool = False,
) -> Module:
    """Compiles text, bytecode or a file, and runs its global constructors.

    level: from 0, which compiles fastest, to 3.
    fast_math: approximate math functions, and let kernels reorder sums.
    check: check each access and view. A failure raises CheckError.
    threads: how many may share a kernel or a parallel loop; by default $TJIT_THREADS, or else 1.
    symbols: a callable for a function that is only declared, or an address for any symbol.
    libraries: shared libraries in which to seek other symbols.
    name: of the program, in errors.
    cpu: a CPU level, such as "x86-64-v3"; by default the best here.
    generate: an op that is not built in may start mlir-tjit-gen.
    packs: files of templates for such ops.
    elided_seed: make up values from this for weights that have no data.
    saveable: keep what tjit.save() gives.
    profile: count and time the code, for tjit.profile().
    gdb, perf_map: name the functions to GDB or to `perf`.
    """
    if level not in (0, 1, 2, 3):
        raise ValueError(f"level must be from 0 to 3, not {level!r}")
    settings = Settings(
        (_native.ALLOW_GENERATOR if generate else 0)
        | (_native.CHECK_BOUNDS if check else 0)
        | (_native.FILL_ELIDED if elided_seed is not None else 0),
        cpu or "",
        _count_threads(threads),
        elided_seed or 0,
        ("--fast-math",) if fast_math else (),
        _paths(packs),
        _paths(libraries),
    )
    flags = _native.PROFILE if profile else 0
    flags |= (_native.GDB if gdb else 0) | (_native.PERF_MAP if perf_map else 0)
    code = Code(symbols)
    path = _path_in(source)
    program = _read(path or source)
    if program.startswith(_BYTECODE_MAGIC):
        code.lent = program
        flags |= _native.LENT
    else:
        code.source = path.absolute() if path else source if isinstance(source, str) else program
    file = os.fsencode(name or path or "<string>")

    def fill(context: _native.Context) -> None:
        code.saved = context.compile(code, program, file, level, flags, bool(saveable))

    return make_module(code, settings, len(program), fill)


def save(module: Module) -> bytes:
    """The module as it was before any of it ran, for tjit.load() in any process."""
    saved = code_of(module).saved
    if not saved:
        raise ValueError("the module was not kept; compile it with saveable=True")
    return saved


def load(
    source: bytes | bytearray | memoryview | _Path,
    *,
    symbols: _Symbols | None = None,
    libraries: Iterable[_Path] = (),
) -> Module:
    """Takes what tjit.save() gave, or the path of a file with that. It holds machine code, so trust
    it as you would a library."""
    path = Path(source) if isinstance(source, (str, os.PathLike)) else None
    code = Code(symbols)
    code.saved = _read(path or source)
    file = os.fsencode(path or "<bytes>")

    def fill(context: _native.Context) -> None:
        context.load(code, code.saved, file, _native.LENT)

    return make_module(code, Settings(0, libraries=_paths(libraries)), 0, fill)


def stats(module: Module) -> Stats:
    """What it took to compile."""
    return Stats(*code_of(module).stats())


def profile(module: Module) -> list[Site]:
    """Each function, and after it the sites in it, with the counts so far."""
    sites = code_of(module).profile()
    if not sites and any(module):
        raise ValueError("the module has no counts; compile it with profile=True")
    kinds = "function", "loop", "kernel"
    return [
        Site._make((kinds[kind], *fields, Place(*origin) if origin[1] else None))
        for kind, *fields, origin in sites
    ]
