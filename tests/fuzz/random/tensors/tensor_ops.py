"""Statements of the tensor, arith and vector dialects."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from .builder import Builder, Statement
from .program import Value, join, types
from .values import RAGGED, Index, Shape, Tensor, Type, points

ARITHMETIC = ["add", "add", "sub", "mul"]


def constant(b: Builder) -> None:
    shape, element = b.shape(), b.element
    if b.chance(0.5):
        b.fresh(shape)
        return
    type_, number = b.type(shape, [False] * len(shape)), b.random.randint(-9, 9)
    b.make(type_, f"arith.constant dense<{element.literal(number)}> : {type_}", [],
           lambda: Tensor.of(shape, lambda _: element.fit(number)))


def splat(b: Builder) -> None:
    type_, x = b.type(b.tensor().tensor.shape), b.scalar()
    sizes = b.dynamic_sizes(type_)
    b.make(type_, f"tensor.splat {x}{f'[{join(sizes)}]' if sizes else ''} : {type_}", [x, *sizes],
           lambda x, *_: Tensor.of(type_.shape, lambda _: x))


def from_elements(b: Builder) -> None:
    shape = b.shape()
    if prod(shape) <= 12:
        type_, xs = b.type(shape, [False] * len(shape)), [b.scalar() for _ in points(shape)]
        b.make(type_, f"tensor.from_elements {join(xs)} : {type_}", xs,
               lambda *xs: Tensor(shape, xs))


def generate(b: Builder) -> None:
    """Reverses another tensor's dimensions."""
    source = b.tensor([1, 2, 3])
    type_ = b.type(source.tensor.shape[::-1])
    sizes, names = b.dynamic_sizes(type_), [f"$_{k}" for k in range(type_.rank)]
    b.make(type_, f"tensor.generate {join(sizes)} {{\n"
           f" ^bb0({join(f'{name}: index' for name in names)}):\n"
           f"  $_x = tensor.extract {source}[{join(names[::-1])}] : {source.type}\n"
           f"  tensor.yield $_x : {b.element.name}\n}} : {type_}", [source, *sizes],
           lambda t, *_: Tensor.of(type_.shape, lambda i: t.at(i[::-1])))


def extract(b: Builder) -> None:
    tensor = b.ranked(b.any_tensor())
    index = b.subscripts(tensor)
    x = b.define(b.element.name, f"tensor.extract {tensor}[{join(index)}] : {tensor.type}",
                 [tensor, *index], lambda t, *i: t.at(i))
    b.offer(x)
    if b.chance(0.7):
        b.observe_scalar(x)


def insert(b: Builder) -> None:
    tensor, x = b.ranked(b.any_tensor()), b.scalar()
    index = b.subscripts(tensor)
    b.make(tensor.tensor, f"tensor.insert {x} into {tensor}[{join(index)}] : {tensor.type}",
           [x, tensor, *index], lambda x, t, *i: t.updated(iter([(i, x)])))
    b.after_update(tensor)


@dataclass
class Slice:
    """Each entry is a number, or an operand."""

    offsets: list[int | Value]
    sizes: list[int | Value]
    steps: list[int | Value]
    type: Type

    @property
    def operands(self) -> list[Value]:
        return [x for x in self.offsets + self.sizes + self.steps if isinstance(x, Value)]

    def places(self, operands: Sequence[int]) -> list[Index]:
        given = iter(operands)
        offsets, sizes, steps = ([next(given) if isinstance(x, Value) else x for x in entries]
                                 for entries in (self.offsets, self.sizes, self.steps))
        return [tuple(o + i * s for o, i, s in zip(offsets, index, steps))
                for index in points(sizes)]

    def __str__(self) -> str:
        return f"[{join(self.offsets)}] [{join(self.sizes)}] [{join(self.steps)}]"


def random_slice(b: Builder, whole: Shape, sizes: Sequence[int]) -> Slice:
    result = Slice([], [], [], b.type(sizes))
    for limit, size, hidden in zip(whole, sizes, result.type.hidden):
        step = b.random.choice([s for s in (1, 1, 1, 2, 3) if (size - 1) * s < limit])
        room = limit - max(size - 1, 0) * step
        is_dynamic = b.chance(b.plan.dynamism)
        result.offsets.append(b.below(room) if b.chance(0.4) else b.random.randrange(room))
        result.sizes.append(b.index(size) if hidden else size)
        result.steps.append(b.index(step) if is_dynamic else step)
    kept = [(size, hidden) for size, hidden in zip(sizes, result.type.hidden)
            if hidden or size != 1 or b.chance(0.4)]
    result.type = b.type([size for size, _ in kept], [hidden for _, hidden in kept])
    return result


def part_sizes(b: Builder, whole: Shape) -> list[int]:
    return [b.random.choice([n for n in (1, limit, limit, limit - 1, *b.plan.sizes)
                             if 0 < n <= limit]) for limit in whole]


def take_slice(b: Builder, tensor: Value, part: Slice) -> Value:
    return b.define(part.type, f"tensor.extract_slice {tensor}{part} : {tensor.type} to "
                    f"{part.type}", [tensor, *part.operands],
                    lambda t, *rest: Tensor(part.type.shape, tuple(map(t.at, part.places(rest)))))


def put_slice(b: Builder, source: Value, tensor: Value, part: Slice) -> Value:
    return b.make(tensor.tensor, f"tensor.insert_slice {source} into {tensor}{part} : "
                  f"{source.type} into {tensor.type}", [source, tensor, *part.operands],
                  lambda s, t, *rest: t.updated(zip(part.places(rest), s.data)))


def extract_slice(b: Builder) -> None:
    tensor = b.tensor([1, 2, 3])
    shape = tensor.tensor.shape
    b.offer(take_slice(b, tensor, random_slice(b, shape, part_sizes(b, shape))))


def insert_slice(b: Builder) -> None:
    tensor = b.tensor([1, 2, 3])
    shape = tensor.tensor.shape
    part = random_slice(b, shape, part_sizes(b, shape))
    put_slice(b, b.tensor_of(part.type), tensor, part)
    b.after_update(tensor)


def move_slice(b: Builder) -> None:
    """Within one tensor, where the two may overlap or be empty."""
    tensor = b.tensor([1, 2, 3])
    shape = tensor.tensor.shape
    sizes = part_sizes(b, shape)
    if b.chance(0.1):
        sizes[b.random.randrange(len(sizes))] = 0
    source, target = random_slice(b, shape, sizes), random_slice(b, shape, sizes)
    target.sizes, target.type = source.sizes, source.type
    put_slice(b, take_slice(b, tensor, source), tensor, target)
    b.after_update(tensor)


def update_slice(b: Builder) -> None:
    """As tiling does: takes a slice, works on it, and puts it back."""
    tensor = b.tensor([1, 2, 3])
    shape = tensor.tensor.shape
    part = random_slice(b, shape, part_sizes(b, shape))
    b.offer(take_slice(b, tensor, part))
    if tensor in b.scope.tensors and b.chance(0.7):
        b.scope.tensors.remove(tensor)
    b.fill(2)
    put_slice(b, b.cast(b.shaped(part.type.shape), part.type), tensor, part)
    b.after_update(tensor)


def collapse(b: Builder) -> None:
    tensor = b.tensor([2, 3])
    old = tensor.tensor
    cuts = [0, *(k for k in range(1, old.rank) if b.chance(0.3)), old.rank]
    groups = [list(range(first, end)) for first, end in zip(cuts, cuts[1:])]
    if len(groups) < old.rank:
        type_ = b.type([prod(old.shape[k] for k in group) for group in groups],
                       [any(old.hidden[k] for k in group) for group in groups])
        b.make(type_, f"tensor.collapse_shape {tensor} {groups} : {old} into {type_}", [tensor],
               lambda t: Tensor(type_.shape, t.data))


def factors(b: Builder, number: int) -> list[int]:
    first = b.random.choice([n for n in range(1, number + 1) if number % n == 0])
    return [first, number // first]


def expand(b: Builder) -> None:
    tensor = b.tensor([1, 2])
    old = tensor.tensor
    k = b.random.randrange(old.rank)
    pair = b.random.choice([(True, False), (False, True), (True, True)])
    type_ = b.type([*old.shape[:k], *factors(b, old.shape[k]), *old.shape[k + 1:]],
                   [*old.hidden[:k], *(h and old.hidden[k] for h in pair), *old.hidden[k + 1:]])
    groups = [[d, d + 1] if d == k else [d + (d > k)] for d in range(old.rank)]
    sizes = [b.index(size) if hidden else size for size, hidden in zip(type_.shape, type_.hidden)]
    b.make(type_, f"tensor.expand_shape {tensor} {groups} output_shape [{join(sizes)}] : {old} "
           f"into {type_}", [tensor, *(size for size in sizes if isinstance(size, Value))],
           lambda t, *_: Tensor(type_.shape, t.data))


def reshape(b: Builder) -> None:
    tensor = b.tensor()
    count = prod(tensor.tensor.shape)
    type_ = b.type(factors(b, count) if b.chance(0.6) else [count])
    sizes, listed = [b.index(size) for size in type_.shape], f"tensor<{type_.rank}xindex>"
    b.make(type_, f"$_shape = tensor.from_elements {join(sizes)} : {listed}\n"
           f";tensor.reshape {tensor}($_shape) : ({tensor.type}, {listed}) -> {type_}",
           [tensor, *sizes], lambda t, *_: Tensor(type_.shape, t.data))


def cast(b: Builder) -> None:
    (tensor,) = b.carried(1)
    b.offer(tensor if tensor.tensor.is_unranked else b.cast(tensor, b.type(tensor.tensor.shape)))


def pad(b: Builder) -> None:
    tensor, x = b.tensor([1, 2, 3]), b.scalar()
    old = tensor.tensor
    low, high = ([b.random.choice([0, 0, 1, 2]) for _ in old.shape] for _ in range(2))
    shape = [sum(parts) for parts in zip(low, old.shape, high)]
    if not b.plan.fits(shape):
        return
    given = [b.index(n) if b.chance(b.plan.dynamism / 2) else n for n in low + high]
    type_ = b.type(shape, [hidden or any(isinstance(n, Value) for n in given[k::old.rank])
                           for k, hidden in enumerate(old.hidden)])

    def meaning(t: Tensor, x: Any, *_: int) -> Tensor:
        inner = ([i - n for i, n in zip(index, low)] for index in points(shape))
        return Tensor(type_.shape, tuple(t.at(i) if t.has(i) else x for i in inner))

    b.make(type_, f"tensor.pad {tensor} low[{join(given[:old.rank])}] "
           f"high[{join(given[old.rank:])}] {{\n"
           f" ^bb0({join(f'$_{k}: index' for k in range(old.rank))}):\n"
           f"  tensor.yield {x} : {x.type}\n}} : {old} to {type_}",
           [tensor, x, *(n for n in given if isinstance(n, Value))], meaning)


def joined(k: int, parts: Sequence[Tensor]) -> Tensor:
    shape = list(parts[0].shape)
    shape[k] = sum(part.shape[k] for part in parts)
    runs = [(part.data, prod(part.shape[k:])) for part in parts]
    return Tensor(tuple(shape), tuple(x for i in range(prod(shape[:k])) for data, run in runs
                                      for x in data[i * run:(i + 1) * run]))


def concat(b: Builder) -> None:
    first = b.tensor([1, 2, 3])
    shape = list(first.tensor.shape)
    parts = [first, *(b.shaped(shape) for _ in range(b.random.randint(0, 2)))]
    k = b.random.randrange(len(shape))
    shape[k] *= len(parts)
    if b.plan.fits(shape):
        type_ = b.type(shape)
        b.make(type_, f"tensor.concat dim({k}) {join(parts)} : ({types(parts)}) -> {type_}", parts,
               lambda *ts: joined(k, ts))


def resize(b: Builder) -> None:
    """A row grows or shrinks, so one that a loop carries has another length on each trip."""
    row = b.shaped(RAGGED)
    type_ = row.tensor
    if b.chance(0.5):
        parts = b.random.sample([row, b.tensor([1])], 2)
        b.make(type_, f"tensor.concat dim(0) {join(parts)} : ({types(parts)}) -> {type_}", parts,
               lambda *ts: joined(0, ts))
        return
    length = b.dim(row, 0)
    start = b.varying(length)
    b.make(type_, f"$_n = arith.subi {length}, {start} : index\n"
           f";tensor.extract_slice {row}[{start}] [$_n] [1] : {type_} to {type_}",
           [row, length, start], lambda t, n, i: Tensor((n - i,), t.data[i:n]))


def elementwise(b: Builder) -> None:
    left, element, op = b.tensor(), b.element, b.random.choice(ARITHMETIC)
    right = b.tensor_of(left.tensor)
    b.make(left.tensor, f"{element.op(op)} {left}, {right} : {left.type}", [left, right],
           lambda s, t: Tensor(s.shape, tuple(element.apply(op, x, y)
                                              for x, y in zip(s.data, t.data))))
    b.after_update(left, right)


def select(b: Builder) -> None:
    (left,) = b.carried(1)
    right, which = b.tensor_of(left.tensor), b.condition()
    b.make(left.tensor, f"arith.select {which}, {left}, {right} : {left.type}",
           [which, left, right], lambda c, s, t: s if c else t)
    b.after_update(left, right)


def select_each(b: Builder) -> None:
    left = b.tensor()
    right = b.tensor_of(left.tensor)
    mask = str(left.type).replace(b.element.name + ">", "i1>")
    less = "cmpf olt" if b.element.is_float else "cmpi slt"
    b.make(left.tensor, f"$_less = arith.{less}, {left}, {right} : {left.type}\n"
           f";arith.select $_less, {left}, {right} : {mask}, {left.type}", [left, right],
           lambda s, t: Tensor(s.shape, tuple(x if x < y else y for x, y in zip(s.data, t.data))))


def transfer(b: Builder) -> None:
    """Reads a vector, and writes it after other statements, which may change its source."""
    source, padding = b.tensor([1, 2, 3]), b.scalar()
    rank = b.random.randint(1, min(source.tensor.rank, 2))
    tile = [b.random.choice([1, 2, 3, 4, 8]) for _ in range(rank)]
    vector = f"vector<{''.join(f'{n}x' for n in tile)}{b.element.name}>"

    def places(start: Index) -> list[Index]:
        return [(*start[:-rank], *(i + k for i, k in zip(start[-rank:], lane)))
                for lane in points(tile)]

    start = b.subscripts(source)
    lanes = b.define(vector, f"vector.transfer_read {source}[{join(start)}], {padding} : "
                     f"{source.type}, {vector}", [source, padding, *start],
                     lambda t, x, *i: [t.at(p) if t.has(p) else x for p in places(i)])
    b.fill(1)
    target = b.tensor(range(rank, 4))
    start = b.subscripts(target)
    b.make(target.tensor, f"vector.transfer_write {lanes}, {target}[{join(start)}] : {vector}, "
           f"{target.type}", [lanes, target, *start],
           lambda v, t, *i: t.updated((p, x) for p, x in zip(places(i), v) if t.has(p)))
    b.after_update(target)


def observe(b: Builder) -> None:
    b.observe(b.random.choice(b.scope.tensors or [b.any_tensor()]))


STATEMENTS: list[Statement] = [
    constant, splat, from_elements, generate, extract, extract, insert, insert, insert,
    extract_slice, extract_slice, insert_slice, move_slice, update_slice, collapse, expand, reshape,
    cast, pad, concat, resize, elementwise, elementwise, select, select_each, transfer, observe]
