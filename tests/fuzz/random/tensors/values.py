"""Elements, tensors and their types. A tensor here is immutable, so every op copies."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

Number = Any  # an int or a float, by the program's element type
Index = tuple[int, ...]
Shape = tuple[int, ...]


class Unsuitable(Exception):
    """The program runs for too long, or leaves the floats whose bits are certain."""


@dataclass(frozen=True)
class Element:
    name: str
    bits: int
    code: str  # for `array`

    @property
    def is_float(self) -> bool:
        return self.name[0] == "f"

    def fit(self, number: Number) -> Number:
        if not self.is_float:
            half = 1 << self.bits - 1
            return (number + half) % (2 * half) - half
        rounded = array(self.code, [number])[0]
        if not math.isfinite(rounded):
            raise Unsuitable
        return rounded

    def apply(self, op: str, a: Number, b: Number) -> Number:
        return self.fit(a + b if op == "add" else a - b if op == "sub" else a * b)

    def op(self, name: str) -> str:
        return f"arith.{name}{self.name[0]}"

    def literal(self, number: int) -> str:
        return f"{number}.0" if self.is_float else str(number)

    def word(self, number: Number) -> int:
        """Its bits, extended by their sign."""
        if not self.is_float:
            return int(number)
        return int.from_bytes(array(self.code, [number]).tobytes(), "little", signed=True)


I64 = Element("i64", 64, "q")
ELEMENTS = [Element("i8", 8, "b"), Element("i32", 32, "i"), I64,
            Element("f32", 32, "f"), Element("f64", 64, "d")]


def points(shape: Sequence[int]) -> Iterator[Index]:
    return product(*map(range, shape))


@dataclass(frozen=True)
class Tensor:
    shape: Shape
    data: tuple[Number, ...]

    @staticmethod
    def of(shape: Sequence[int], element: Callable[[Index], Number]) -> "Tensor":
        return Tensor(tuple(shape), tuple(map(element, points(shape))))

    def position(self, index: Sequence[int]) -> int:
        position = 0
        for i, size in zip(index, self.shape, strict=True):
            assert 0 <= i < size, "the generator has made an invalid program"
            position = position * size + i
        return position

    def at(self, index: Sequence[int]) -> Number:
        return self.data[self.position(index)]

    def has(self, index: Sequence[int]) -> bool:
        return all(0 <= i < size for i, size in zip(index, self.shape))

    def updated(self, changes: Iterator[tuple[Sequence[int], Number]]) -> "Tensor":
        data = list(self.data)
        for index, number in changes:
            data[self.position(index)] = number
        return Tensor(self.shape, tuple(data))

    def digest(self, element: Element) -> int:
        total = 0
        for word in (*self.shape, *map(element.word, self.data)):
            total = total * 31 + word & (1 << 64) - 1
        return int(I64.fit(total))


RAGGED = (-1,)  # the shape of a row whose length, at least 1, may differ from one run to the next


@dataclass(frozen=True)
class Type:
    """The generator knows a tensor's shape, however little of it the type shows."""

    element: Element
    shape: Shape
    hidden: tuple[bool, ...]
    is_unranked: bool = False

    @property
    def rank(self) -> int:
        return len(self.shape)

    def opaque(self) -> "Type":
        return replace(self, hidden=(True,) * self.rank, is_unranked=False)

    def __str__(self) -> str:
        sizes = "".join("?x" if h else f"{size}x" for size, h in zip(self.shape, self.hidden))
        return f"tensor<{'*x' if self.is_unranked else sizes}{self.element.name}>"
