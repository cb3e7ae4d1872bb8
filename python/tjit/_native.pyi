from collections.abc import Callable, Sequence
from typing import Any

VERSION: str
ALLOW_GENERATOR: int
CHECK_BOUNDS: int
FILL_ELIDED: int
ALL_THREADS: int
GDB: int
PERF_MAP: int
PROFILE: int
LENT: int

class Code:
    def define(
        self, callbacks: dict[str, Callable[..., object]], addresses: dict[str, int], /
    ) -> None: ...
    def initialize(self) -> None: ...
    def close(self) -> None: ...
    def names(self) -> list[str]: ...
    def stats(self) -> tuple[int, int, int, int, int, bool]: ...
    def profile(self) -> list[tuple[Any, ...]]: ...

class Function:
    def __call__(self, *arguments: object) -> Any: ...

class Context:
    def __init__(
        self,
        flags: int,
        cpu: str,
        threads: int,
        elided_seed: int,
        extensions: Sequence[str],
        packs: Sequence[bytes],
        libraries: Sequence[bytes],
        /,
    ) -> None: ...
    def compile(
        self, code: Code, program: bytes, name: bytes, level: int, flags: int, saves: bool, /
    ) -> bytes: ...
    def load(self, code: Code, saved: bytes, name: bytes, flags: int, /) -> None: ...
    def find_function(self, code: Code, name: str, /) -> Function | None: ...
    def take_warnings(self) -> list[str]: ...
