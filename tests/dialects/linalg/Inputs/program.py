"""Writes a program that runs ops on seeded data, and prints a digest of each result."""

import math
import random
import re
from dataclasses import dataclass


@dataclass
class Case:
    """In `op`, `$` is the operands, and `->$` the results. An operand is a type such as
    `2x3xf32`, or `xf32` for rank 0, or `f32` for a scalar."""

    op: str
    ins: list[str]
    outs: list[str]
    is_exact: bool = True


def element_of(operand: str) -> str:
    return re.sub(r"^\+?(x|(\d+x)*)", "", operand)


def sizes_of(operand: str) -> list[int] | None:
    prefix = operand.lstrip("+").removesuffix(element_of(operand))
    return [int(size) for size in prefix.split("x") if size] if prefix else None


def literal(rng: random.Random, operand: str) -> str:
    """A `+` before an operand makes its numbers positive."""
    element, least = element_of(operand), 1 if operand.startswith("+") else -100
    if element.startswith("complex"):
        return f"({rng.randint(-99, 99) / 8}, {rng.randint(-99, 99) / 8})"
    if element == "i1":
        return rng.choice(["true", "false"])
    return str(rng.randint(least, 100) if element[0] == "i" else rng.randint(least, 100) / 23)


def elements(rng: random.Random, operand: str, sizes: list[int]) -> str:
    if not sizes:
        return literal(rng, operand)
    return "[" + ", ".join(elements(rng, operand, sizes[1:]) for _ in range(sizes[0])) + "]"


def word_of(element: str, is_exact: bool) -> str:
    """Ops that turn %e into the i64 %w."""
    if element.startswith("complex"):
        part = element[8:-1]
        return (f"%re = complex.re %e : {element}\n%im = complex.im %e : {element}\n"
                f"%d = arith.subf %re, %im : {part}\n" + word_of(part, True).replace("%e", "%d"))
    if not is_exact:
        return (f"%k = arith.constant 1000.0 : {element}\n%m = arith.mulf %e, %k : {element}\n"
                f"%w = arith.fptosi %m : {element} to i64")
    if element == "index":
        return "%w = arith.index_cast %e : index to i64"
    bits = f"i{element[1:]}"
    return (f"%b = arith.bitcast %e : {element} to {bits}\n%l = arith.extui %b : {bits} to i256\n"
            "%w = arith.trunci %l : i256 to i64")


class Program:
    def __init__(self, kind: str, is_dynamic: bool) -> None:
        self.kind = kind
        self.wants_dynamic = self.is_dynamic = is_dynamic
        self.top: list[str] = []
        self.main: list[str] = []
        self.digests: dict[str, str] = {}

    def type_of(self, operand: str, is_dynamic: bool = False) -> str:
        sizes = sizes_of(operand)
        if sizes is None:
            return element_of(operand)
        shape = "".join("?x" if is_dynamic and size != 1 else f"{size}x" for size in sizes)
        return f"{self.kind}<{shape}{element_of(operand)}>"

    def define(self, name: str, operand: str) -> str:
        rng, sizes, static = random.Random(name), sizes_of(operand), self.type_of(operand)
        if sizes is None:
            value = literal(rng, operand)
            if value.startswith("("):
                parts = [f"{part} : {static[8:-1]}" for part in value[1:-1].split(",")]
                self.main.append(f"%{name} = complex.constant [{', '.join(parts)}] : {static}")
            else:
                suffix = "" if static == "i1" else f" : {static}"
                self.main.append(f"%{name} = arith.constant {value}{suffix}")
            return f"%{name}"
        dense = f"dense<{elements(rng, operand, sizes) if math.prod(sizes) else ''}>"
        if self.kind == "tensor":
            self.main.append(f"%{name}s = arith.constant {dense} : {static}")
        else:
            self.top.append(f'memref.global "private" @{name} : {static} = {dense}')
            self.main.append(f"%{name}s = memref.get_global @{name} : {static}")
        self.main.append(f"%{name} = {self.kind}.cast %{name}s : {static} to "
                         f"{self.type_of(operand, self.is_dynamic)}")
        return f"%{name}"

    def digest(self, value: str, operand: str, is_exact: bool) -> None:
        sizes, element = sizes_of(operand) or [], element_of(operand)
        kind = self.type_of(operand, self.is_dynamic)
        indices = ", ".join(f"%i{dim}" for dim in range(len(sizes)))
        lines = ["%zero = arith.constant 0 : index", "%one = arith.constant 1 : index",
                 "%h0 = arith.constant 1 : i64", "%prime = arith.constant 1000003 : i64"]
        for dim in range(len(sizes)):
            lines += [f"%d{dim} = arith.constant {dim} : index",
                      f"%n{dim} = {self.kind}.dim %x, %d{dim} : {kind}",
                      f"%r{dim} = scf.for %i{dim} = %zero to %n{dim} step %one "
                      f"iter_args(%h{dim + 1} = %h{dim}) -> i64 {{"]
        load = "tensor.extract" if self.kind == "tensor" else "memref.load"
        lines += [f"%e = {load} %x[{indices}] : {kind}", word_of(element, is_exact),
                  f"%p = arith.muli %h{len(sizes)}, %prime : i64",
                  f"%r{len(sizes)} = arith.addi %p, %w : i64"]
        lines += [f"scf.yield %r{dim} : i64\n}}" for dim in range(len(sizes), 0, -1)]
        text = f"(%x: {kind}) {{\n" + "\n".join(lines) + "\nvector.print %r0 : i64\nreturn\n}"
        name = self.digests.setdefault(text, f"@digest{len(self.digests)}")
        self.main.append(f"call {name}({value}) : ({kind}) -> ()")

    def spell(self, case: Case, types: list[str], results: str) -> tuple[str, str]:
        """The ops that define run-time tile sizes, and then the op."""
        names, count = [f"%x{i}" for i in range(len(types))], len(case.ins)
        groups = [f"{word}({', '.join(names[part])} : {', '.join(types[part])})"
                  for word, part in [("ins", slice(count)), ("outs", slice(count, None))]
                  if names[part]]
        arrow = f"-> ({results})" if len(case.outs) > 1 else f"-> {results}"
        op = case.op.replace("->$", arrow if results else "")
        op = re.sub(r"\$(\d)", lambda match: types[int(match[1])], op)
        op = op.replace("$", " ".join(groups))
        tiles = re.search(r"(?<=inner_tiles = \[)[\d, ]+", op) if self.is_dynamic else None
        if not tiles:
            return "", op
        sizes = "".join(f"%c{n} = arith.constant {n} : index\n"
                        f"%t{n} = call @same(%c{n}) : (index) -> index\n"
                        for n in tiles[0].split(", "))
        return sizes, op[:tiles.start()] + re.sub(r"\d+", r"%t\g<0>", tiles[0]) + op[tiles.end():]

    def add(self, number: int, case: Case) -> None:
        # MLIR wants the sides of such a filter in its type.
        self.is_dynamic = self.wants_dynamic and "winograd_filter" not in case.op
        operands, count = case.ins + case.outs, len(case.ins)
        types = [self.type_of(operand, self.is_dynamic) for operand in operands]
        results = ", ".join(types[count:]) if self.kind == "tensor" else ""
        sizes, op = self.spell(case, types, results)
        made = [f"%y#{i}" for i in range(len(case.outs))] if results else []
        body = (f"%y:{len(made)} = {op}\nreturn {', '.join(made)} : {results}" if made
                else f"{op}\nreturn")
        parameters = ", ".join(f"%x{i}: {kind}" for i, kind in enumerate(types))
        self.top.append(
            f"func.func @case{number}({parameters}, %outside: f32) -> ({results}) {{\n"
            "%table = arith.constant dense<[3., 1., 4., 1., 5., 9., 2., 6., 5.]> : tensor<9xf32>\n"
            f"{sizes}{body}\n}}")
        args = [self.define(f"v{number}_{i}", operand) for i, operand in enumerate(operands)]
        self.main.append(f"%y{number}:{len(made)} = " * bool(made)
                         + f"call @case{number}({', '.join(args)}, %outside) : "
                         f"({', '.join(types)}, f32) -> ({results})")
        self.main.append(f'vector.print str "{number} {case.op.split()[0]}\\n"')
        for i, out in enumerate(case.outs):
            self.digest(f"%y{number}#{i}" if made else args[count + i], out, case.is_exact)

    def text(self) -> str:
        return "\n".join([
            *self.top, *(f"func.func {name}{text}" for text, name in self.digests.items()),
            "func.func @twice(%x: f32) -> f32 {\n%r = arith.addf %x, %x : f32\nreturn %r : f32\n}",
            "func.func @same(%x: index) -> index {\nreturn %x : index\n}",
            "func.func @main() {\n%outside = arith.constant -2.5 : f32", *self.main, "return\n}"])
