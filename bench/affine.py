"""Writes loop nests as `affine` MLIR, from Python that reads like their mathematics.

A kernel runs once, as a trace: each `for` over `Kernel.loop` opens an affine.for, and arithmetic
on array elements appends ops. Around the kernel goes a main that fills its arrays, calls it, and
prints each array's sum and a hash of its bits.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod


@dataclass
class Index:
    """A constant plus multiples of induction variables."""

    terms: dict[str, int]
    constant: int = 0

    def __add__(self, other: Index | int) -> Index:
        other = as_index(other)
        names = {**self.terms, **other.terms}
        terms = {name: self.terms.get(name, 0) + other.terms.get(name, 0) for name in names}
        return Index(terms, self.constant + other.constant)

    def __neg__(self) -> Index:
        return Index({name: -factor for name, factor in self.terms.items()}, -self.constant)

    def __sub__(self, other: Index | int) -> Index:
        return self + -other

    def __rsub__(self, other: int) -> Index:
        return -self + other

    def __str__(self) -> str:
        signs = {1: "", -1: "-"}
        parts = [signs.get(factor, f"{factor} * ") + name for name, factor in self.terms.items()]
        parts += [str(self.constant)] if self.constant or not parts else []
        return " + ".join(parts).replace("+ -", "- ")

    def as_bound(self) -> str:
        if not self.terms:
            return str(self)
        dimensions = Index({f"d{i}": f for i, f in enumerate(self.terms.values())}, self.constant)
        names = ", ".join(dimensions.terms)
        return f"affine_map<({names}) -> ({dimensions})>({', '.join(self.terms)})"


Subscript = Index | int | tuple[Index | int, ...]


def as_index(index: Index | int) -> Index:
    return Index({}, index) if isinstance(index, int) else index


@dataclass
class Number:
    """A value of the kernel's element type."""

    kernel: Kernel
    name: str

    def __add__(self, other: Operand) -> Number:
        return self.kernel.arith("add", self, other)

    def __sub__(self, other: Operand) -> Number:
        return self.kernel.arith("sub", self, other)

    def __mul__(self, other: Operand) -> Number:
        return self.kernel.arith("mul", self, other)

    def __truediv__(self, other: Operand) -> Number:
        return self.kernel.arith("div", self, other)

    def __rsub__(self, other: float) -> Number:
        return self.kernel.arith("sub", other, self)

    def __rmul__(self, other: float) -> Number:
        return self.kernel.arith("mul", other, self)

    def __rtruediv__(self, other: float) -> Number:
        return self.kernel.arith("div", other, self)


Operand = Number | float


@dataclass
class Array:
    kernel: Kernel
    name: str
    shape: tuple[int, ...]
    diagonal: float = 0  # added to a square matrix, to keep a solver well conditioned

    @property
    def type(self) -> str:
        return f"memref<{'x'.join([*map(str, self.shape), self.kernel.element])}>"

    def place(self, subscript: Subscript) -> str:
        indices = subscript if isinstance(subscript, tuple) else (subscript,)
        return f"{self.name}[{', '.join(map(str, indices))}] : {self.type}"

    def __getitem__(self, subscript: Subscript) -> Number:
        return self.kernel.op(f"affine.load {self.place(subscript)}")

    def __setitem__(self, subscript: Subscript, value: Operand) -> None:
        self.kernel.line(f"affine.store {self.kernel.name_of(value)}, {self.place(subscript)}")


class Kernel:
    def __init__(self) -> None:
        self.element = "f64"
        self.calls = 1  # how often main calls it
        self.arrays: list[Array] = []
        self.prologue: list[str] = []
        self.lines: list[str] = []
        self.constants: dict[float, str] = {}
        self.depth = 0

    def line(self, text: str) -> None:
        self.lines.append("  " * (self.depth + 1) + text)

    def op(self, text: str) -> Number:
        result = Number(self, f"%{len(self.lines)}")
        self.line(f"{result.name} = {text}")
        return result

    def name_of(self, value: Operand) -> str:
        if isinstance(value, Number):
            return value.name
        if value not in self.constants:
            name = self.constants[value] = f"%k{len(self.constants)}"
            literal = str(value) if self.element == "i32" else f"{value:.9e}"
            self.prologue.append(f"  {name} = arith.constant {literal} : {self.element}")
        return self.constants[value]

    def apply(self, op: str, *operands: Operand) -> Number:
        return self.op(f"{op} {', '.join(map(self.name_of, operands))} : {self.element}")

    def arith(self, op: str, left: Operand, right: Operand) -> Number:
        return self.apply(f"arith.{op}{self.element[0]}", left, right)

    def choose(self, predicate: str, a: Operand, b: Operand, yes: Operand, no: Operand) -> Number:
        condition = self.apply(f"arith.cmp{self.element[0]} {predicate},", a, b)
        return self.apply("arith.select", condition, yes, no)

    def array(self, *shape: int, diagonal: float = 0) -> Array:
        self.arrays.append(Array(self, f"%a{len(self.arrays)}", shape, diagonal))
        return self.arrays[-1]

    def several(self, count: int, *shape: int) -> list[Array]:
        return [self.array(*shape) for _ in range(count)]

    def scalar(self) -> Array:
        """A variable, indexed by ()."""
        variable = Array(self, f"%s{len(self.prologue)}", ())
        self.prologue.append(f"  {variable.name} = memref.alloca() : {variable.type}")
        return variable

    def loop(self, start: Index | int, stop: Index | int | None = None) -> Iterator[Index]:
        """As Python's range."""
        first, last = map(as_index, (0, start) if stop is None else (start, stop))
        variable = f"%i{self.depth}"
        self.line(f"affine.for {variable} = {first.as_bound()} to {last.as_bound()} {{")
        self.depth += 1
        yield Index({variable: 1})
        self.depth -= 1
        self.line("}")

    def down(self, start: int, stop: int) -> Iterator[Index]:
        """The same range, last first."""
        return (start + stop - 1 - i for i in self.loop(start, stop))

    def grid(self, rows: int, columns: int, border: int = 0) -> Iterator[tuple[Index, Index]]:
        for i in self.loop(border, rows - border):
            for j in self.loop(border, columns - border):
                yield i, j

    def text(self) -> str:
        parameters = ", ".join(f"{array.name}: {array.type}" for array in self.arrays)
        kernel = [f"func.func @kernel({parameters}) {{", *self.prologue, *self.lines]
        return "\n".join([*kernel, "  return", "}", helpers(self.element), *main(self), ""])


def helpers(element: str) -> str:
    """@fill makes floats in [0, 1) or integers below 1024; @show prints a sum and a hash."""
    bits = "i64" if element == "f64" else "i32"
    if element == "i32":
        make, add, zero = "%x = arith.trunci %top : i64 to i32", "addi", "0"
    else:
        add, zero = "addf", "0.0"
        make = f"""%whole = arith.sitofp %top : i64 to {element}
    %scale = arith.constant 0.0009765625 : {element}
    %x = arith.mulf %whole, %scale : {element}"""
    return f"""
func.func private @fill(%a: memref<?x{element}>, %n: index, %seed: i64) {{
  %factor = arith.constant 6364136223846793005 : i64
  %c54 = arith.constant 54 : i64
  affine.for %i = 0 to %n iter_args(%state = %seed) -> i64 {{
    %next = arith.muli %state, %factor : i64
    %top = arith.shrui %next, %c54 : i64
    {make}
    affine.store %x, %a[%i] : memref<?x{element}>
    affine.yield %next : i64
  }}
  return
}}

func.func private @show(%a: memref<?x{element}>, %n: index) {{
  %zero = arith.constant {zero} : {element}
  %c31 = arith.constant 31 : {bits}
  %r:2 = affine.for %i = 0 to %n iter_args(%sum = %zero, %hash = %c31) -> ({element}, {bits}) {{
    %x = affine.load %a[%i] : memref<?x{element}>
    %bits = arith.bitcast %x : {element} to {bits}
    %scaled = arith.muli %hash, %c31 : {bits}
    %mixed = arith.addi %scaled, %bits : {bits}
    %total = arith.{add} %sum, %x : {element}
    affine.yield %total, %mixed : {element}, {bits}
  }}
  vector.print %r#0 : {element}
  vector.print %r#1 : {bits}
  return
}}
"""


def main(kernel: Kernel) -> list[str]:
    flat = f"memref<?x{kernel.element}>"
    body = Kernel()
    body.element = kernel.element
    for number, array in enumerate(kernel.arrays):
        name, shape = array.name, list(array.shape)
        strides = [prod(shape[i + 1:]) for i in range(len(shape))]
        body.line(f"{name}.n = arith.constant {prod(shape)} : index")
        body.line(f"{name}.seed = arith.constant {2 * number + 1} : i64")
        body.line(f"{name}.flat = memref.alloc({name}.n) : {flat}")
        body.line(f"call @fill({name}.flat, {name}.n, {name}.seed) : ({flat}, index, i64) -> ()")
        body.line(
            f"{name} = memref.reinterpret_cast {name}.flat to offset: [0], sizes: {shape}, "
            f"strides: {strides} : {flat} to {array.type}"
        )
        if array.diagonal:
            for i in body.loop(shape[0]):
                Array(body, name, array.shape)[i, i] += array.diagonal
    names, types = zip(*((array.name, array.type) for array in kernel.arrays))
    for _ in body.loop(kernel.calls):
        body.line(f"func.call @kernel({', '.join(names)}) : ({', '.join(types)}) -> ()")
    for name in names:
        body.line(f"call @show({name}.flat, {name}.n) : ({flat}, index) -> ()")
        body.line(f"memref.dealloc {name}.flat : {flat}")
    body.line("%status = arith.constant 0 : i32")
    body.line("return %status : i32")
    return ["func.func @main() -> i32 {", *body.prologue, *body.lines, "}"]
