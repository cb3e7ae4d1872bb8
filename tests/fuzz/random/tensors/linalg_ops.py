"""Statements of the linalg dialect. An input may well be the destination too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .builder import Builder, Statement
from .program import Op, Value, join, typed, types
from .tensor_ops import ARITHMETIC
from .values import Index, Number, Tensor, points

Map = Sequence[int]  # the loop of each dimension
Body = Callable[[Index, list[Number]], Sequence[Number]]


def structured(trips: Sequence[int], maps: Sequence[Map], operands: Sequence[Tensor],
               num_inputs: int, body: Body) -> list[Tensor]:
    data = [list(t.data) for t in operands]
    for point in points(trips):
        places = [t.position([point[k] for k in map_]) for t, map_ in zip(operands, maps)]
        results = body(point, [elements[place] for elements, place in zip(data, places)])
        for k, result in enumerate(results, num_inputs):
            data[k][places[k]] = result
    return [Tensor(t.shape, tuple(d)) for t, d in zip(operands, data)][num_inputs:]


def named(b: Builder, name: str, ins: Sequence[Value], out: Value, tail: str,
          meaning: Callable[..., Tensor]) -> Value:
    result = b.make(out.tensor, f"linalg.{name} ins({typed(ins)}) outs({typed([out])}) "
                    f"{tail or f'-> {out.type}'}", [*ins, out], meaning)
    b.after_update(out, *ins)
    return result


def matching(b: Builder, source: Value, out: Value, dims: Map) -> Value:
    """Some ops want each dimension of the destination as static as the source's in `dims`."""
    hidden = dict(zip(dims, out.tensor.hidden))
    return b.cast(source, b.type(source.tensor.shape,
                                 [hidden.get(k, h) for k, h in enumerate(source.tensor.hidden)]))


def filled(b: Builder, shape: Sequence[int]) -> Value:
    return named(b, "fill", [b.scalar()], b.blank(shape), "",
                 lambda x, t: Tensor(t.shape, (x,) * len(t.data)))


def fill(b: Builder) -> None:
    filled(b, b.tensor().tensor.shape if b.chance(0.6) else b.shape())


def start(b: Builder, shape: Sequence[int]) -> Value:
    """For a sum."""
    return filled(b, shape) if b.chance(0.4) else b.shaped(shape)


def copy(b: Builder) -> None:
    source = b.tensor()
    named(b, "copy", [source], b.blank(source.tensor.shape), "",
          lambda s, _: Tensor(s.shape, s.data))


def binary(b: Builder) -> None:
    left, op, element = b.tensor(), b.random.choice(ARITHMETIC), b.element
    shape = left.tensor.shape
    named(b, op, [left, b.shaped(shape)], b.blank(shape), "",
          lambda s, t, _: Tensor.of(shape, lambda i: element.apply(op, s.at(i), t.at(i))))


def transpose(b: Builder) -> None:
    source = b.tensor([2, 3])
    order = b.random.sample(range(source.tensor.rank), source.tensor.rank)
    shape = [source.tensor.shape[k] for k in order]
    out = b.blank(shape)
    named(b, "transpose", [matching(b, source, out, order)], out, f"permutation = {order}",
          lambda t, _: Tensor.of(shape, lambda i: t.at([x for _, x in sorted(zip(order, i))])))


def broadcast(b: Builder) -> None:
    source = b.tensor([0, 1, 2])
    shape, k = list(source.tensor.shape), b.random.randint(0, source.tensor.rank)
    shape.insert(k, b.random.choice(b.plan.sizes))
    if b.plan.fits(shape):
        out, dims = b.blank(shape), list(range(source.tensor.rank))
        dims.insert(k, -1)
        named(b, "broadcast", [matching(b, source, out, dims)], out, f"dimensions = [{k}]",
              lambda t, _: Tensor.of(shape, lambda i: t.at(i[:k] + i[k + 1:])))


def matmul(b: Builder) -> None:
    left, apply = b.tensor([2]), b.element.apply
    m, k = left.tensor.shape
    n = b.random.choice([k, *b.plan.sizes])
    if b.plan.fits([max(m, k), n]):
        named(b, "matmul", [left, b.shaped([k, n])], start(b, [m, n]), "",
              lambda *ts: structured([m, n, k], [(0, 2), (2, 1), (0, 1)], ts, 2,
                                     lambda _, x: [apply("add", x[2], apply("mul", *x[:2]))])[0])


def convolve(b: Builder) -> None:
    image, apply = b.tensor([1, 2]), b.element.apply
    window = [b.random.randint(1, min(size, 3)) for size in image.tensor.shape]
    shape = [size - n + 1 for size, n in zip(image.tensor.shape, window)]

    def meaning(pixels: Tensor, weights: Tensor, old: Tensor) -> Tensor:
        def total(index: Index) -> Number:
            x = old.at(index)
            for step in points(window):
                pixel = pixels.at([i + k for i, k in zip(index, step)])
                x = apply("add", x, apply("mul", pixel, weights.at(step)))
            return x
        return Tensor.of(shape, total)

    named(b, f"conv_{len(shape)}d", [image, b.shaped(window)], start(b, shape), "", meaning)


def reduce(b: Builder) -> None:
    source, element = b.tensor([1, 2, 3]), b.element
    shape = source.tensor.shape
    loops = range(len(shape))
    gone = sorted(b.random.sample(loops, b.random.randint(1, len(shape))))
    kept = [k for k in loops if k not in gone]
    out = start(b, [shape[k] for k in kept])
    named(b, "reduce", [matching(b, source, out, kept)], out,
          f"dimensions = {gone} ($_x: {element.name}, $_y: {element.name}) {{\n"
          f"  $_z = {element.op('add')} $_x, $_y : {element.name}\n"
          f"  linalg.yield $_z : {element.name}\n}}",
          lambda *ts: structured(shape, [loops, kept], ts, 1,
                                 lambda _, x: [element.apply("add", *x)])[0])


@dataclass
class Formula:
    """The body of a linalg.generic. Each step combines two earlier terms into another."""

    lines: list[str]
    steps: list[tuple[str, int, int]]
    yielded: list[int]


def random_formula(b: Builder, terms: list[str], usable: list[int], num_results: int) -> Formula:
    formula = Formula([], [], [])
    for _ in range(b.random.randint(0, 3)):
        op, x, y = b.random.choice(ARITHMETIC), usable[-1], b.random.choice(usable)
        usable.append(len(terms))
        terms.append(b.value("").name)
        formula.steps.append((op, x, y))
        formula.lines.append(f"{terms[-1]} = {b.element.op(op)} {terms[x]}, {terms[y]} : "
                             f"{b.element.name}")
    formula.yielded = [usable[-1], b.random.choice(usable)][:num_results]
    formula.lines.append(f"linalg.yield {join(terms[k] for k in formula.yielded)} : "
                         f"{join([b.element.name] * num_results)}")
    return formula


def generic(b: Builder) -> None:
    """Its body may also use its index, a scalar from outside, or the destination's old value."""
    first, element = b.tensor([1, 2, 3]), b.element
    trips = first.tensor.shape
    loops = list(range(len(trips)))

    def some_map(count: int) -> list[int]:
        return b.random.sample(loops, count) if b.chance(0.4) else loops[:count]

    in_maps = [loops] + [some_map(b.random.choice([len(loops), b.random.choice(loops)]))
                         for _ in range(b.random.randint(0, 2))]
    out_maps = [some_map(len(loops) - b.chance(0.25))] * b.random.choice([1, 1, 1, 2])
    reads_outs = len(out_maps[0]) < len(loops) or b.chance(0.4)
    ins = [first] + [b.shaped([trips[k] for k in map_]) for map_ in in_maps[1:]]
    outs = [(b.shaped if reads_outs else b.blank)([trips[k] for k in map_]) for map_ in out_maps]
    num_inputs, maps = len(ins), in_maps + out_maps
    args = [b.value(element.name).name for _ in maps]

    extra, kind = b.value("").name, b.random.choice(["", "", "index", "scalar", "peek"])
    captured, before, loop = [], [], b.random.choice(loops)
    if kind == "index":
        before = [f"{extra}_at = linalg.index {loop} : index", b.from_index(f"{extra}_at", extra)]
    elif kind == "scalar":
        captured = [b.scalar()]
        before = [f"{extra} = arith.bitcast {captured[0]} : {element.name} to {element.name}"]
    elif kind == "peek":
        peeked = outs[0] if reads_outs else first
        captured = [peeked, *b.subscripts(peeked)]
        before = [f"{extra} = tensor.extract {peeked}[{join(captured[1:])}] : {peeked.type}"]
    usable = list(range(len(maps) if reads_outs else num_inputs)) + [len(maps)] * bool(kind)
    b.random.shuffle(usable)
    formula = random_formula(b, [*args, extra], usable, len(outs))

    def run(_: object, *operands: Number) -> list[Tensor]:
        outer = operands[len(maps):]
        fixed = outer[0].at(outer[1:]) if kind == "peek" else outer[0] if outer else None

        def body(point: Index, terms: list[Number]) -> list[Number]:
            terms.append(element.fit(point[loop]) if kind == "index" else fixed)
            for op, x, y in formula.steps:
                terms.append(element.apply(op, terms[x], terms[y]))
            return [terms[k] for k in formula.yielded]

        return structured(trips, maps, operands[:len(maps)], num_inputs, body)

    dims = join(f"d{k}" for k in loops)
    spelled = join(f"affine_map<({dims}) -> ({join(f'd{k}' for k in map_)})>" for map_ in maps)
    iterators = join('"parallel"' if k in out_maps[0] else '"reduction"' for k in loops)
    results = [b.value(out.type) for out in outs]
    b.add(Op(f"{join(results)} = linalg.generic {{indexing_maps = [{spelled}], "
             f"iterator_types = [{iterators}]}}\n    ins({typed(ins)}) outs({typed(outs)}) {{\n"
             f" ^bb0({join(f'{arg}: {element.name}' for arg in args)}):\n"
             + "".join(f"  {line}\n" for line in before + formula.lines) + f"}} -> ({types(outs)})",
             ins + outs + captured, results, run))
    b.offer(*results)
    b.after_update(*outs, *ins)


STATEMENTS: list[Statement] = [fill, fill, copy, binary, transpose, broadcast, matmul, convolve,
                               reduce, generic, generic, generic]
