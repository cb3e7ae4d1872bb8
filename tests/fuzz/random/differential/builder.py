"""Types and values, and the builder that the generator's other modules add statements to.

Every statement guards its own operands against undefined behaviour. So any statement can be
replaced by constants and the program stays valid, which is all that reduction needs.
"""

import math
import random
import struct
from contextlib import contextmanager
from functools import cache

from .statement import Statement

FLOAT_FORMATS = {"f16": ">e", "bf16": ">f", "f32": ">f", "f64": ">d"}
FLOAT_EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 2.0**31, -(2.0**63), 1e-40, math.inf, math.nan]
NUM_INPUTS = 64  # words in each of @integers and @floats


class Type(str):
    """Its spelling. Make one with `type_of`."""

    __slots__ = ("element", "lanes", "bits", "is_float")

    def of(self, element):
        return type_of(element, self.lanes)

    def literal(self, *numbers):
        texts = [self.spell(number) for number in numbers]
        if not self.lanes:
            return texts[0] if self.element == "i1" else f"{texts[0]} : {self}"
        return f"dense<{texts[0] if len(texts) == 1 else '[' + ', '.join(texts) + ']'}> : {self}"

    def spell(self, number):
        if self.is_float:
            if self.element == "f16" and abs(number) > 65504:
                number *= math.inf
            return "0x" + struct.pack(FLOAT_FORMATS[self.element], number)[: self.bits // 8].hex()
        if self.bits == 1:
            return "true" if number & 1 else "false"
        half = 1 << self.bits - 1
        return str((number + half) % (2 * half) - half)


@cache
def type_of(element, lanes=0):
    type_ = Type(f"vector<{lanes}x{element}>" if lanes else element)
    type_.element, type_.lanes, type_.is_float = element, lanes, element in FLOAT_FORMATS
    type_.bits = 64 if element == "index" else int(element.lstrip("bfi"))
    return type_


I1, I8, I16, I32, I64, INDEX, F32, F64 = map(type_of, "i1 i8 i16 i32 i64 index f32 f64".split())


class Value(str):
    """Its name."""

    __slots__ = ("type",)


class StandIn(list):
    """A statement's results, which read as the lines that make them constants."""

    def __iter__(self):
        return (f"{value} = arith.constant {value.type.literal(1)}" for value in self[:])


def listed(items):
    return ", ".join(map(str, items))


def types_of(values):
    return ", ".join([value.type for value in values])


def with_types(values):
    return f"{listed(values)} : {types_of(values)}" if values else ""


def declared(values):
    return ", ".join([f"{value}: {value.type}" for value in values])


def arrow(types):
    return f"-> ({listed(types)})" if types else ""


class Dice:
    """Only `random()` and `getrandbits()` are used: they are fast, and the same in any Python."""

    def __init__(self, source):
        self.uniform, self.bits = source.random, source.getrandbits

    def chance(self, probability):
        return self.uniform() < probability

    def between(self, low, high):
        return low + int(self.uniform() * (high - low + 1))

    def one_of(self, items):
        return items[int(self.uniform() * len(items))]

    def shuffled(self, items):
        return sorted(items, key=lambda _: self.uniform())

    def number(self, type_):
        if type_.is_float:
            return self.one_of(FLOAT_EDGES) if self.chance(0.2) else self.between(-999, 999) / 7
        kind = self.uniform()
        if kind < 0.33:
            return self.between(-2, 9)
        if kind > 0.85:
            return self.bits(type_.bits)
        power = self.one_of([self.between(0, type_.bits - 1), type_.bits - 1, 7, 8, 12, 16, 31, 32])
        edge = (1 << power) + self.between(-1, 1)
        return edge if kind < 0.7 else -edge


class Builder(Dice):
    def __init__(self, seed):
        super().__init__(random.Random(seed))
        # For disguises, which so leave the rest of a seed's program as it is.
        self.side = Dice(random.Random(f"side {seed}"))
        self.root = Statement()
        self.line = self.root.parts.append
        self.count = 0  # of values so far
        self.types = []  # that statements compute in
        self.visible = {}  # a tuple of values for each type
        self.unused = {}  # the values, in order, that nothing has picked
        self.repeats = 1  # an upper bound on how often the current statement runs
        self.entry, self.shared = [], {}  # the function's first lines, and their values

    def begin_function(self):
        self.visible, self.unused, self.entry, self.shared = {}, {}, [], {}
        self.line(Statement(self.entry, self.entry))

    def fresh(self, type_=None, prefix="v"):
        self.count += 1
        value = Value(f"%{prefix}{self.count}")
        value.type = type_
        return value

    def op(self, type_, text):
        value = self.fresh(type_)
        self.line(f"{value} = {text}")
        return value

    def multiple(self, types, text):
        values = [self.fresh(type_) for type_ in types]
        self.line(f"{listed(values)} = {text}" if values else text)
        return values

    def once(self, type_, text):
        """An op at the function's start, which all of its statements share."""
        if text not in self.shared:
            self.shared[text] = self.fresh(type_, "s")
            self.entry.append(f"{self.shared[text]} = {text}")
        return self.shared[text]

    def arith(self, name, a, *others, flags=""):
        name = name if "." in name else "arith." + name
        return self.op(a.type, f"{name} {', '.join((a, *others))}{flags} : {a.type}")

    def by(self, name, a, number, flags=""):
        return self.arith(name, a, self.constant(a.type, number), flags=flags)

    def cast(self, name, a, to):
        return a if a.type == to else self.op(to, f"arith.{name} {a} : {a.type} to {to}")

    def resize(self, a, to, is_signed=True):
        if "index" in (a.type.element, to.element):
            return self.cast("index_cast" if is_signed else "index_castui", a, to)
        name = "trunci" if to.bits < a.type.bits else "extsi" if is_signed else "extui"
        return self.cast(name, a, to)

    def compare(self, predicate, a, b):
        name = "cmpf" if a.type.is_float else "cmpi"
        return self.op(a.type.of("i1"), f"arith.{name} {predicate}, {a}, {b} : {a.type}")

    def select(self, condition, a, b):
        types = f"{condition.type}, {a.type}" if condition.type.lanes else a.type
        return self.op(a.type, f"arith.select {condition}, {a}, {b} : {types}")

    def constant(self, type_, *numbers):
        return self.once(type_, f"arith.constant {type_.literal(*numbers)}")

    def any_constant(self, type_):
        count = type_.lanes if type_.lanes and self.chance(0.6) else 1
        return self.constant(type_, *[self.number(type_) for _ in range(count)])

    def address_of(self, name):
        return self.once("!llvm.ptr", f"llvm.mlir.addressof @{name} : !llvm.ptr")

    def offset(self, pointer, count, element="i8"):
        text = f"llvm.getelementptr {pointer}[{count}] : (!llvm.ptr) -> !llvm.ptr, {element}"
        return self.op("!llvm.ptr", text)

    def unknown(self, type_):
        """A value that no pass can know. Narrow ones are cut from words, and so have dirt above."""
        word = type_.of("f64" if type_.is_float else "i128" if type_.bits > 64 else "i64")
        table = self.address_of("floats" if type_.is_float else "integers")
        place = self.offset(table, self.between(0, NUM_INPUTS // 2 - 1), "i64")
        value = self.op(word, f"llvm.load {place} {{alignment = 8}} : !llvm.ptr -> {word}")
        if not type_.is_float:
            return self.resize(value, type_)
        single = self.cast("truncf", value, type_.of("f32")) if type_.bits < 32 else value
        return self.cast("truncf", single, type_)

    def opaque(self, type_, number):
        """The number, but no pass can know that."""
        one = self.once(I64, f"llvm.load {self.address_of('one')} : !llvm.ptr -> i64")
        value = self.once(I64, f"arith.muli {one}, {self.constant(I64, number)} : i64")
        name = "index_cast" if type_ == INDEX else "trunci"
        return value if type_ == I64 else self.once(type_, f"arith.{name} {value} : i64 to {type_}")

    def any_type(self, accept=None, fallback=I32):
        return self.one_of([*filter(accept, self.types)] or [fallback])

    def some_types(self, most):
        return [self.one_of(self.types) for _ in range(self.between(0, most))]

    def pick(self, type_, constant_chance=0.1):
        """Often a recent value, so that ops form chains for passes to match."""
        if self.uniform() < constant_chance:
            return self.any_constant(type_)
        candidates = self.visible.get(type_)
        if not candidates:
            return self.unknown(type_)
        value = self.one_of(candidates[-2:] if self.uniform() < 0.55 else candidates)
        self.unused.pop(value, None)
        return value

    def picks(self, types):
        return [self.pick(type_) for type_ in types]

    def show(self, values):
        for value in values:
            self.visible[value.type] = (*self.visible.get(value.type, ()), value)
            self.unused[value] = True

    def statement(self, make, *args):
        """`make` adds lines, and returns the values that it defined for later statements."""
        statement, outer, first = Statement(), self.line, self.count
        outer(statement)
        self.line = statement.parts.append
        results = make(self, *args) or ()
        self.line = outer
        # A cast to the same type gives a value that was defined elsewhere.
        results = [v for v in results if v[1] == "v" and int(v[2:]) > first]
        statement.stand_in = StandIn(results)
        self.show(results)
        return results

    @contextmanager
    def scope(self, arguments=(), repeats=1):
        outer = self.visible, self.unused, self.repeats
        self.visible, self.unused, self.repeats = {**self.visible}, {}, self.repeats * repeats
        self.show(arguments)
        yield
        self.visible, self.unused, self.repeats = outer
