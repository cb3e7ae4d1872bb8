"""Adds ops to a function, and finds or makes the operands that they need."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from math import prod
from random import Random
from typing import Any

from .program import Block, Function, Op, Value, digest_text, join, typed, word_text
from .values import RAGGED, Element, Shape, Tensor, Type

Statement = Callable[["Builder"], object]


@dataclass
class Plan:
    """What the functions of one program share."""

    seed: int
    random: Random
    element: Element
    sizes: list[int]
    dynamism: float  # the chance that a type hides a size
    statements: list[Statement]
    budget: int
    curiosity: float  # the chance that an old value is observed just after its update
    functions: list[Function] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=count)

    def fits(self, shape: Sequence[int]) -> bool:
        return prod(shape) <= max(400, max(self.sizes) ** 2)


@dataclass
class Scope:
    block: Block
    tensors: list[Value]
    empties: list[Value]  # their elements are unspecified, so they are only overwritten
    scalars: list[Value]
    indices: list[Value]  # none is negative
    allows_labels: bool
    depth: int


class Builder:
    def __init__(self, plan: Plan, function: Function, depth: int) -> None:
        self.plan, self.function = plan, function
        self.random, self.element = plan.random, plan.element
        self.one = function.body.args[0]  # at run time, 1
        self.scope = Scope(function.body, [], [], [], [], True, depth)
        self.offer(*function.body.args)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def value(self, type_: Type | str) -> Value:
        return Value(f"%v{next(self.plan.numbers)}", type_)

    def label(self) -> str:
        return f"^b{next(self.plan.numbers)}"

    def offer(self, *values: Value) -> None:
        for value in values:
            scope = self.scope
            (scope.tensors if isinstance(value.type, Type)
             else scope.indices if value.type == "index" else scope.scalars).append(value)

    def add(self, op: Op) -> None:
        self.scope.block.ops.append(op)

    def define(self, type_: Type | str, text: str, operands: Sequence[Value],
               meaning: Callable[..., Any]) -> Value:
        """An op with one result, which `$` also names in the text."""
        result = self.value(type_)
        before, _, last = text.replace("$", result.name).rpartition("\n;")
        self.add(Op(f"{before}\n{result} = {last}".lstrip(), list(operands), [result],
                    lambda _, *args: (meaning(*args),)))
        return result

    def make(self, type_: Type, text: str, operands: Sequence[Value],
             meaning: Callable[..., Any]) -> Value:
        """The same for a tensor that later statements may use."""
        result = self.define(type_, text, operands, meaning)
        self.offer(result)
        return result

    def end(self, text: str, operands: Sequence[Value]) -> None:
        self.add(Op(text, list(operands), [], lambda _, *args: args))

    @contextmanager
    def inside(self, args: Sequence[Value], allows_labels: bool = False) -> Iterator[Block]:
        outer = self.scope
        self.scope = Scope(Block(list(args)), outer.tensors[:], outer.empties[:], outer.scalars[:],
                           outer.indices[:], allows_labels, outer.depth + 1)
        yield self.scope.block
        self.scope = outer

    def fill(self, most: int) -> None:
        for _ in range(self.random.randint(most // 3, most)):
            if self.plan.budget > 0:
                self.plan.budget -= 1
                self.random.choice(self.plan.statements)(self)

    def yield_like(self, keyword: str, wanted: Sequence[Type]) -> None:
        values = [self.tensor_of(type_) for type_ in wanted]
        self.end(f"{keyword} {typed(values)}", values)

    # ---- Scalars ----

    def constant(self, number: int) -> Value:
        return self.define("index", f"arith.constant {number} : index", [], lambda: number)

    def index(self, number: int) -> Value:
        """Mostly one that the compiler cannot know."""
        known = self.constant(number)
        if self.chance(0.3):
            return known
        return self.define("index", f"arith.muli {known}, {self.one} : index", [known],
                           lambda n: n)

    def varying(self, limit: Value) -> Value:
        """An index below the limit, which may change from one trip to the next."""
        base, shift = self.recent(self.scope.indices), self.random.randrange(8)
        return self.define("index", f"$_k = arith.constant {shift} : index\n"
                           f"$_sum = arith.addi {base}, $_k : index\n"
                           f";arith.remui $_sum, {limit} : index",
                           [base, limit], lambda i, n: (i + shift) % n)

    def below(self, limit: int) -> Value:
        if self.chance(0.5):
            return self.index(self.random.randrange(limit))
        return self.varying(self.constant(limit))

    def condition(self) -> Value:
        bit, zero = self.below(2), self.constant(0)
        return self.define("i1", f"arith.cmpi ne, {bit}, {zero} : index", [bit, zero],
                           lambda a, b: a != b)

    def scalar(self) -> Value:
        if self.scope.scalars and self.chance(0.5):
            return self.recent(self.scope.scalars)
        number, element = self.random.randint(-9, 9), self.element
        return self.define(element.name, f"arith.constant {element.literal(number)} : "
                           f"{element.name}", [], lambda: element.fit(number))

    def from_index(self, index: str, name: str) -> str:
        """The text that converts an index to an element."""
        if not self.element.is_float:
            return f"{name} = arith.index_cast {index} : index to {self.element.name}"
        return (f"{name}_i = arith.index_cast {index} : index to i32\n"
                f"  {name} = arith.sitofp {name}_i : i32 to {self.element.name}")

    def dim(self, tensor: Value, k: int) -> Value:
        which = self.index(k)
        return self.define("index", f"tensor.dim {tensor}, {which} : {tensor.type}",
                           [tensor, which], lambda t, i: t.shape[i])

    def subscripts(self, tensor: Value) -> list[Value]:
        return [self.varying(self.dim(tensor, k)) if size < 0 else self.below(size)
                for k, size in enumerate(tensor.tensor.shape)]

    # ---- Tensors ----

    def recent(self, values: Sequence[Value]) -> Value:
        return values[-1 - int(self.random.expovariate(0.5)) % len(values)]

    def shape(self, rank: int | None = None) -> Shape:
        rank = self.random.choice([0, 1, 1, 1, 2, 2, 2, 3]) if rank is None else rank
        shape = tuple(self.random.choices(self.plan.sizes, k=rank))
        return shape if self.plan.fits(shape) else (*shape[:-1], 1)

    def type(self, shape: Sequence[int], hidden: Sequence[bool] | None = None) -> Type:
        if hidden is None:
            hidden = [size < 0 or self.chance(self.plan.dynamism) for size in shape]
        return Type(self.element, tuple(shape), tuple(hidden))

    def size(self, size: int) -> Value:
        """Often that of another tensor, so that the compiler can know the two to agree."""
        found = [t for t in self.scope.tensors if size in t.tensor.shape]
        if not found or self.chance(0.4):
            return self.index(size)
        tensor = self.recent(found)
        which = self.constant(tensor.tensor.shape.index(size))
        return self.define("index", f"tensor.dim {tensor}, {which} : {tensor.type}",
                           [tensor, which], lambda t, k: t.shape[k])

    def dynamic_sizes(self, type_: Type) -> list[Value]:
        return [self.size(size) for size, hidden in zip(type_.shape, type_.hidden) if hidden]

    def cast(self, tensor: Value, type_: Type) -> Value:
        if tensor.type == type_:
            return tensor
        return self.define(type_, f"tensor.cast {tensor} : {tensor.type} to {type_}", [tensor],
                           lambda t: t)

    def ranked(self, tensor: Value) -> Value:
        type_ = tensor.tensor
        return self.cast(tensor, self.type(type_.shape)) if type_.is_unranked else tensor

    def fresh(self, shape: Shape) -> Value:
        element, type_ = self.element, self.type(shape, [False] * len(shape))
        numbers = Tensor.of(shape, lambda _: self.random.randint(-9, 9))

        def nest(index: Shape) -> str:
            if len(index) == len(shape):
                return element.literal(numbers.at(index))
            return f"[{join(nest((*index, i)) for i in range(shape[len(index)]))}]"

        tensor = Tensor(shape, tuple(map(element.fit, numbers.data)))
        return self.make(type_, f"arith.constant dense<{nest(())}> : {type_}", [], lambda: tensor)

    def any_tensor(self) -> Value:
        """It may be unranked or ragged."""
        return self.recent(self.scope.tensors) if self.scope.tensors else self.fresh(self.shape())

    def tensor(self, ranks: Sequence[int] = range(4)) -> Value:
        """It is neither."""
        found = [t for t in self.scope.tensors
                 if t.tensor.rank in ranks and t.tensor.shape != RAGGED]
        if not found:
            return self.fresh(self.shape(self.random.choice(ranks)))
        return self.ranked(self.recent(found))

    def shaped(self, shape: Sequence[int]) -> Value:
        found = [t for t in self.scope.tensors if t.tensor.shape == tuple(shape)]
        if found:
            return self.ranked(self.recent(found))
        return self.fresh(tuple(shape)) if tuple(shape) != RAGGED else self.ragged()

    def ragged(self) -> Value:
        row = self.tensor([1])
        return self.define(self.type(RAGGED), f"tensor.cast {row} : {row.type} to "
                           f"{self.type(RAGGED)}", [row], lambda t: t)

    def tensor_of(self, type_: Type) -> Value:
        same = [t for t in self.scope.tensors if t.type == type_]
        if same and self.chance(0.6):
            return self.recent(same)
        return self.cast(self.shaped(type_.shape), type_)

    def blank(self, shape: Sequence[int]) -> Value:
        """A destination that will be overwritten."""
        if self.chance(0.3):
            return self.shaped(shape)
        found = [t for t in self.scope.empties if t.tensor.shape == tuple(shape)]
        if found and self.chance(0.8):
            return self.recent(found)
        type_ = self.type(shape)
        sizes = self.dynamic_sizes(type_)
        op = "tensor.empty" if self.chance(0.8) else "bufferization.alloc_tensor"
        self.scope.empties.append(self.define(type_, f"{op}({join(sizes)}) : {type_}", sizes,
                                              lambda *_: Tensor.of(shape, lambda _: None)))
        return self.scope.empties[-1]

    def carried(self, most: int = 3) -> list[Value]:
        """Tensors to pass on, of which two may be one."""
        values = [self.any_tensor() for _ in range(self.random.randint(1, most))]
        return [self.cast(t, replace(t.tensor.opaque(), is_unranked=True))
                if not t.tensor.is_unranked and self.chance(0.08) else t for t in values]

    def observe(self, tensor: Value) -> None:
        """By a call, or else in place, where the tensor may stay a view or a temporary."""
        element = self.element
        if self.chance(0.5):
            tensor = self.cast(tensor, tensor.tensor.opaque())
            text = (f"func.call @digest_{element.name}_{tensor.tensor.rank}({tensor}) : "
                    f"({tensor.type}) -> ()")
        else:
            tensor = self.ranked(tensor)
            text = digest_text(tensor, f"{self.value('')}_")
        self.add(Op(text, [tensor], [],
                    lambda frame, t: frame.observed.append(t.digest(element)) or ()))

    def observe_scalar(self, scalar: Value) -> None:
        element, word = self.element, self.value("i64").name
        self.add(Op(f"{word_text(element, scalar, word)}\nfunc.call @observe({word}) : (i64) -> ()",
                    [scalar], [], lambda frame, x: frame.observed.append(element.word(x)) or ()))

    def after_update(self, *olds: Value) -> None:
        """An old value is read at once, is left for later, or dies."""
        for old in olds:
            if isinstance(old.type, Type) and old in self.scope.tensors:
                if self.chance(self.plan.curiosity):
                    self.observe(old)
                elif self.chance(0.6):
                    self.scope.tensors.remove(old)
