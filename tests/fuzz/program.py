"""The shape of a random program, and the builder that the other modules add statements to.

Every statement guards its own operands against undefined behaviour. So any statement can be
replaced by constants and the program stays valid, which is all that reduction needs.
"""

import math
import struct
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int = 0

    def __str__(self):
        return f"vector<{self.lanes}x{self.element}>" if self.lanes else self.element

    @property
    def is_float(self):
        return self.element[0] == "f"

    @property
    def bits(self):
        return 64 if self.element == "index" else int(self.element[1:])

    def of(self, element):
        return Type(element, self.lanes)

    def literal(self, *numbers):
        texts = [self.spell(number) for number in numbers]
        if not self.lanes:
            return texts[0] if self.element == "i1" else f"{texts[0]} : {self}"
        return f"dense<{texts[0] if len(texts) == 1 else '[' + ', '.join(texts) + ']'}> : {self}"

    def spell(self, number):
        if self.is_float:
            return "0x" + struct.pack(">f" if self.bits == 32 else ">d", number).hex()
        if self.bits == 1:
            return "true" if number & 1 else "false"
        half = 1 << self.bits - 1
        return str((number + half) % (2 * half) - half)


I1, I32, I64, INDEX = Type("i1"), Type("i32"), Type("i64"), Type("index")
FLOAT_EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 2.0**31, -(2.0**63), 1e-40, math.inf, math.nan]


@dataclass(frozen=True)
class Value:
    name: str
    type: Type

    def __str__(self):
        return self.name


@dataclass
class Statement:
    """Its parts are lines and inner statements."""

    parts: list = field(default_factory=list)
    results: list = field(default_factory=list)
    removed: bool = False

    def lines(self):
        if self.removed:
            yield from (f"{v} = arith.constant {v.type.literal(1)}" for v in self.results)
            return
        for part in self.parts:
            yield from part.lines() if isinstance(part, Statement) else [part]

    def inner(self):
        return [part for part in self.parts if isinstance(part, Statement) and not part.removed]


def listed(items):
    return ", ".join(map(str, items))


def types_of(values):
    return listed(value.type for value in values)


def with_types(values):
    return f"{listed(values)} : {types_of(values)}" if values else ""


def declared(values):
    return listed(f"{value}: {value.type}" for value in values)


class Builder:
    def __init__(self, random, name, types):
        self.random, self.name, self.types = random, name, types
        self.root = self.current = Statement()
        self.visible = []
        self.count = 0
        self.repeats = 1  # an upper bound on how often the current statement runs
        self.arrays, self.callees = [], []

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, type_=None):
        self.count += 1
        return Value(f"%v{self.count}", type_)

    def line(self, text):
        self.current.parts.append(text)

    def op(self, type_, text):
        value = self.fresh(type_)
        self.line(f"{value} = {text}")
        return value

    def multiple(self, types, text):
        values = [self.fresh(type_) for type_ in types]
        self.line(f"{listed(values)} = {text}" if values else text)
        return values

    def arith(self, name, a, *others):
        name = name if "." in name else "arith." + name
        return self.op(a.type, f"{name} {listed([a, *others])} : {a.type}")

    def cast(self, name, a, to):
        return a if a.type == to else self.op(to, f"arith.{name} {a} : {a.type} to {to}")

    def compare(self, predicate, a, b):
        name = "cmpf" if a.type.is_float else "cmpi"
        return self.op(a.type.of("i1"), f"arith.{name} {predicate}, {a}, {b} : {a.type}")

    def select(self, condition, a, b):
        types = f"{condition.type}, {a.type}" if condition.type.lanes else a.type
        return self.op(a.type, f"arith.select {condition}, {a}, {b} : {types}")

    def constant(self, type_, *numbers):
        return self.op(type_, f"arith.constant {type_.literal(*numbers)}")

    def number(self, type_):
        random = self.random
        if type_.is_float:
            return random.choice(FLOAT_EDGES) if self.chance(0.2) else random.randint(-999, 999) / 7
        power = 1 << random.choice([random.randrange(type_.bits), type_.bits - 1, 7, 8, 12, 31, 32])
        edge = power + random.randint(-1, 1)
        small = random.randint(-2, 9)
        return random.choice([small, small, edge, edge, -edge, random.getrandbits(type_.bits)])

    def any_constant(self, type_):
        count = type_.lanes if type_.lanes and self.chance(0.6) else 1
        return self.constant(type_, *(self.number(type_) for _ in range(count)))

    def any_type(self, accept=lambda type_: True, fallback=I32):
        return self.random.choice([type_ for type_ in self.types if accept(type_)] or [fallback])

    def some_types(self, most):
        return [self.any_type() for _ in range(self.random.randint(0, most))]

    def pick(self, type_, constant_chance=0.15):
        """Often a recent value, so that ops form chains for passes to match."""
        candidates = [value for value in self.visible if value.type == type_]
        if not candidates or self.chance(constant_chance):
            return self.any_constant(type_)
        return self.random.choice(candidates[-3:] if self.chance(0.6) else candidates)

    def picks(self, types):
        return [self.pick(type_) for type_ in types]

    def statement(self, make, *args):
        """`make` adds lines and returns the values that later statements may use."""
        outer, self.current = self.current, Statement()
        outer.parts.append(self.current)
        results = self.current.results = make(self, *args) or []
        self.current = outer
        # A result that was defined elsewhere, as by a cast to the same type, is not its own.
        results[:] = [value for value in results if value not in self.visible]
        self.visible += results

    @contextmanager
    def scope(self, arguments=(), repeats=1):
        outer = self.visible, self.repeats
        self.visible, self.repeats = [*self.visible, *arguments], self.repeats * repeats
        yield
        self.visible, self.repeats = outer
