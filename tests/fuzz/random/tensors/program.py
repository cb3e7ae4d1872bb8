"""A program is a tree of ops, each with its text and its meaning."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from .values import Element, Tensor, Type, Unsuitable

MAX_STEPS = 3000
BLOCK = "<block>"  # a line of an op's text, for its next block


@dataclass(eq=False)
class Value:
    name: str
    type: Type | str

    @property
    def tensor(self) -> Type:
        assert isinstance(self.type, Type)
        return self.type

    def __str__(self) -> str:
        return self.name


def join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types(values: Iterable[Value]) -> str:
    return join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    return f"{join(values)} : {types(values)}" if values else ""


def declared(values: Iterable[Value]) -> str:
    return join(f"{value}: {value.type}" for value in values)


class Return(Exception):
    """Leaves a function from any of its blocks."""


@dataclass
class Frame:
    """One call of a function."""

    observed: list[int]
    steps: list[int]  # one number, for the whole run
    values: dict[Value, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Op:
    text: str
    operands: list[Value]
    results: list[Value]
    run: Callable[..., Sequence[Any]]  # takes the Frame and then each operand
    blocks: Sequence["Block"] = ()
    callee: "Function | None" = None

    def replace(self, old: Value, new: Value) -> None:
        if old in self.operands:
            self.operands = [new if value is old else value for value in self.operands]
            self.text = re.sub(re.escape(old.name) + r"\b", new.name, self.text)

    def lines(self) -> Iterator[str]:
        blocks = iter(self.blocks)
        for line in self.text.split("\n"):
            if line.strip() == BLOCK:
                indent = line.removesuffix(BLOCK)
                yield from (indent + inner for inner in next(blocks).lines())
            else:
                yield line


@dataclass(eq=False)
class Block:
    args: list[Value]
    ops: list[Op] = field(default_factory=list)  # the last gives what the block yields

    def run(self, frame: Frame, args: Sequence[Any]) -> Sequence[Any]:
        values = frame.values
        values.update(zip(self.args, args, strict=True))
        frame.steps[0] += len(self.ops)
        if frame.steps[0] > MAX_STEPS:
            raise Unsuitable
        results: Sequence[Any] = ()
        for op in self.ops:
            results = op.run(frame, *[values[operand] for operand in op.operands])
            values.update(zip(op.results, results))
        return results

    def lines(self) -> Iterator[str]:
        for op in self.ops:
            yield from op.lines()

    def walk(self) -> Iterator["Block"]:
        yield self
        for op in self.ops:
            for block in op.blocks:
                yield from block.walk()


@dataclass(eq=False)
class Function:
    name: str
    body: Block
    results: list[Type]
    visibility: str = ""
    attributes: str = ""
    is_shuffled: bool = False  # its blocks are in any order, so uses may precede definitions

    def call(self, caller: Frame, *args: Any) -> Sequence[Any]:
        try:
            return self.body.run(Frame(caller.observed, caller.steps), args)
        except Return as early:
            return early.args

    def __str__(self) -> str:
        entry, *others = re.split(r"(?m)^(?=  \^)", "".join(f"  {x}\n" for x in self.body.lines()))
        if self.is_shuffled:
            Random(self.name).shuffle(others)
        return (f"func.func {self.visibility} @{self.name}({declared(self.body.args)}) -> "
                f"({join(self.results)}) {self.attributes} {{\n{entry}{''.join(others)}}}\n")


ARGUMENT_SIZES = (12, 6)  # as host.c has them


@dataclass
class Program:
    seed: int
    element: Element
    entry: Function

    def functions(self) -> list[Function]:
        found = [self.entry]
        for function in found:
            for block in function.body.walk():
                for op in block.ops:
                    if op.callee and op.callee not in found:
                        found.append(op.callee)
        return found

    def answer(self) -> str:
        """The line that host.c prints."""
        frame = Frame([], [0])
        args = [Tensor.of([size], lambda i: self.element.fit(size + i[0]))
                for size in ARGUMENT_SIZES]
        results = self.entry.call(frame, 1, *args)
        numbers = frame.observed + [result.digest(self.element) for result in results]
        return "".join(f"{number} " for number in numbers) + "end"

    def __str__(self) -> str:
        return "".join(map(str, self.functions()))


def word_text(element: Element, value: object, word: str) -> str:
    """Defines the i64 `word`, as Element.word does."""
    integer = f"i{element.bits}"
    text = f"{word}_bits = arith.bitcast {value} : {element.name} to {integer}\n"
    cast = "bitcast" if element.bits == 64 else "extsi"
    return text + f"{word} = arith.{cast} {word}_bits : {integer} to i64"


def digest_text(value: Value, prefix: str) -> str:
    """Ops that observe Tensor.digest, whose names start with the prefix."""
    tensor = value.tensor
    element, rank = tensor.element, tensor.rank
    lines = ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index",
             "%base = arith.constant 31 : i64", "%s0 = arith.constant 0 : i64"]
    for k in range(rank):
        lines += [f"%k{k} = arith.constant {k} : index",
                  f"%n{k} = tensor.dim $, %k{k} : {tensor}",
                  f"%w{k} = arith.index_cast %n{k} : index to i64",
                  f"%m{k} = arith.muli %s{k}, %base : i64",
                  f"%s{k + 1} = arith.addi %m{k}, %w{k} : i64"]
    for k in range(rank):
        lines.append(f"%r{k} = scf.for %i{k} = %c0 to %n{k} step %c1 "
                     f"iter_args(%s{rank + k + 1} = %s{rank + k}) -> i64 {{")
    lines += [f"%x = tensor.extract $[{join(f'%i{k}' for k in range(rank))}] : {tensor}",
              word_text(element, "%x", "%w"), f"%m = arith.muli %s{2 * rank}, %base : i64",
              f"%r{rank} = arith.addi %m, %w : i64"]
    lines += [f"scf.yield %r{k} : i64 }}" for k in range(rank, 0, -1)]
    text = "\n".join([*lines, "func.call @observe(%r0) : (i64) -> ()"])
    return text.replace("%", prefix).replace("$", value.name)


def digest_function(element: Element, rank: int) -> str:
    tensor = Value("%t", Type(element, (0,) * rank, (True,) * rank))
    return (f"func.func private @digest_{element.name}_{rank}({declared([tensor])}) {{\n"
            f"{digest_text(tensor, '%')}\nreturn }}\n")


def module_text(programs: Sequence[Program]) -> str:
    text = "".join(map(str, programs))
    elements = {program.element.name: program.element for program in programs}
    digests = sorted(set(re.findall(r"@digest_(\w+)_(\d)", text)))
    return (text + "func.func private @observe(i64)\n"
            + "".join(digest_function(elements[name], int(rank)) for name, rank in digests))
