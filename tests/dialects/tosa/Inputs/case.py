"""One op with its inputs and the right results, and the MLIR that runs it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
NAMES = {"bool": "i1", "int": "i", "uint": "ui", "float": "f"}


@dataclass
class Tensor:
    """`element` is for a type that NumPy lacks, whose values `data` has in a wider one."""

    data: Array
    element: str = ""

    def __post_init__(self) -> None:
        kind = self.data.dtype.name.rstrip("0123456789")
        self.element = self.element or NAMES[kind] + self.data.dtype.name[len(kind):]

    @property
    def storage(self) -> str:
        quantized = self.element.removeprefix("!quant.uniform<")
        if quantized == self.element:
            return self.element
        return "i" + quantized[1:].replace("<", ":").split(":")[0]

    def type(self, form: str = "static", element: str = "") -> str:
        sizes = {"static": [f"{size}x" for size in self.data.shape],
                 "dynamic": ["?x"] * self.data.ndim, "unranked": ["*x"]}[form]
        return f"tensor<{''.join(sizes)}{element or self.element}>"

    def literal(self) -> str:
        def spell(part: Any) -> str:
            if part.ndim:
                return f"[{', '.join(map(spell, part))}]"
            if part.dtype.kind != "f":
                return str(part).lower()
            if np.isfinite(part):
                return f"{float(part):.17e}"
            return hex(int(part.view(f"u{part.itemsize}")) >> (16 * (self.element == "bf16")))

        if self.element.startswith("!quant.uniform<u"):
            unsigned = self.data.view(f"u{self.data.itemsize}")
            return f"dense<{spell(unsigned)}> : {self.type(element='u' + self.storage)}"
        return f"dense<{spell(self.data)}> : {self.type(element=self.storage)}"

    def define(self, name: str) -> str:
        return f'{name} = "tosa.const"() <{{values = {self.literal()}}}> : () -> {self.type()}'


class Constant(Tensor):
    """An operand that is made beside its op, as a zero point is."""


@dataclass
class Shape:
    numbers: list[int]

    def type(self) -> str:
        return f"!tosa.shape<{len(self.numbers)}>"

    def define(self, name: str) -> str:
        values = f"dense<{self.numbers or ''}> : tensor<{len(self.numbers)}xindex>"
        return f"{name} = tosa.const_shape {{values = {values}}} : () -> {self.type()}"


Operand = Array | Tensor | Shape


@dataclass
class Case:
    op: str
    operands: list[Operand]
    results: Array | Tensor | list[Array]
    attrs: dict[str, object] = field(default_factory=dict)
    tolerance: float = 0
    is_as_stock: bool = True  # stock MLIR lowers it, to the same bits

    def inputs(self) -> list[Tensor | Shape]:
        return [x if isinstance(x, Tensor | Shape) else Tensor(np.asarray(x))
                for x in self.operands]

    def outputs(self) -> list[Tensor]:
        if isinstance(self.results, list):
            return [Tensor(x) for x in self.results]
        only = self.results
        return [only if isinstance(only, Tensor) else Tensor(np.asarray(only))]

    def line(self, operand_types: list[str], result_types: list[str]) -> str:
        names = ", ".join(f"%a{i}" for i in range(len(operand_types)))
        if self.op.startswith("quant."):
            return f"%r:1 = {self.op} {names} : {operand_types[0]} to {result_types[0]}"
        attrs = ", ".join(f"{name} = {attribute(value)}" for name, value in self.attrs.items())
        return (f"%r:{len(result_types)} = tosa.{self.op} {names} {{{attrs}}} : "
                f"({', '.join(operand_types)}) -> ({', '.join(result_types)})")


def attribute(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value} : i32"
    if isinstance(value, list):
        return f"array<i64: {str(value)[1:-1]}>"
    return str(value)
