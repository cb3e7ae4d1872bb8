"""Compiled modules, and the contexts that make them."""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from . import _errors, _native
from ._native import Function


class Settings(NamedTuple):
    """Of a context."""

    flags: int
    cpu: str = ""
    threads: int = 0
    elided_seed: int = 0
    extensions: tuple[str, ...] = ()
    packs: tuple[bytes, ...] = ()
    libraries: tuple[bytes, ...] = ()


MAX_IDLE_CONTEXTS = 8
MAX_WARM_BYTES = 1 << 20  # a context that has read more holds too much memory to keep

# A warm context compiles a small function several times faster than a new one.
_idle: dict[Settings, _native.Context] = {}


def _take_context(settings: Settings) -> _native.Context:
    context = _idle.pop(settings, None)
    return context or _native.Context(*settings)


def _keep_context(settings: Settings, context: _native.Context) -> None:
    if len(_idle) >= MAX_IDLE_CONTEXTS:
        _idle.clear()
    _idle[settings] = context


class Code(_native.Code):
    """It lasts as long as its module or any of its functions, and holds all that they need."""

    def __init__(self, symbols: Mapping[str, Any] | None) -> None:
        super().__init__()
        self.source: str | bytes | Path = b""  # for the lines of failed checks
        self.lent = self.saved = b""
        self.symbols = dict(symbols or {})
        callbacks: dict[str, Callable[..., object]] = {}
        addresses: dict[str, int] = {}
        for name, value in self.symbols.items():
            if name in ("malloc", "free"):
                raise ValueError(f"'{name}' cannot be replaced, since results come from it")
            if isinstance(value, (int, ctypes._CFuncPtr)):  # type: ignore[attr-defined]
                addresses[name] = ctypes.cast(value, ctypes.c_void_p).value or 0
            elif callable(value):
                callbacks[name] = value
            else:
                raise TypeError(f"the symbol '{name}' must be a callable or an address")
        self.define(callbacks, addresses)

    def __del__(self) -> None:
        self.close()  # while the callbacks that its destructors may call are still alive

    def explain(self, report: str) -> _errors.Error:
        return _errors.from_check(report, self.source)


class Module:
    """Its public functions are its attributes and its items. It has no methods to hide them."""

    def __init__(self, code: Code, settings: Settings) -> None:
        self.__code, self.__settings = code, settings
        self.__functions: dict[str, Function] = {}

    def __getitem__(self, name: str) -> Function:
        function = self.__functions.get(name)
        if function is None:
            context = _take_context(self.__settings)
            function = context.find_function(self.__code, name)
            _keep_context(self.__settings, context)
            if function is None:
                raise KeyError(name)
            self.__functions[name] = function
        return function

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_Module__"):  # as `copy` asks, of an object that is still empty
            raise AttributeError(name)
        try:
            function = self.__dict__[name] = self[name]
        except KeyError:
            raise AttributeError(f"the module has no public function '{name}'") from None
        return function

    def __iter__(self) -> Iterator[str]:
        return iter(self.__code.names())

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return f"<tjit.Module of {', '.join(self) or 'no functions'}>"


def code_of(module: Module) -> Code:
    code: Code = vars(module)["_Module__code"]
    return code


def make_module(
    code: Code, settings: Settings, size_bytes: int, fill: Callable[[_native.Context], None]
) -> Module:
    context = _take_context(settings)
    try:
        fill(context)
    finally:
        messages = context.take_warnings()
        if size_bytes <= MAX_WARM_BYTES:
            _keep_context(settings, context)
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    code.initialize()
    return Module(code, settings)
