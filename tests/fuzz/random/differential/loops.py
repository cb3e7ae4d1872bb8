"""Nests of counted loops over arrays: those that are rotated, unrolled, strength-reduced and
vectorised. They are spelled as MLIR's front ends and as C compilers spell them."""

from contextlib import contextmanager
from dataclasses import dataclass

from .builder import F32, F64, I8, I16, I32, I64, INDEX
from .builder import arrow, declared, listed, types_of, with_types
from .memory import LENGTH, Memref, Pointer, bounded, view
from .scalars import EXTREMA, choose, condition, convert, float_arithmetic, integer_binary, shift

NO_SIGNED_WRAP = " overflow<nsw>"
MARGIN = 4  # elements that constant offsets may add


@dataclass
class Loop:
    counter: str  # less `base`, from 0 to below `span`
    base: int
    span: int
    carried: list
    results: list
    flags: str = ""  # that arithmetic on the counter may have
    yielded: list = ()


def assigned(values, starts):
    return listed(f"{value} = {start}" for value, start in zip(values, starts))


def limits(b, type_, base, span):
    """The upper one is above `base`, and mostly far above the lower."""
    low = b.constant(type_, base) if b.chance(0.7) else b.by("addi", bounded(b, type_, 1), base)
    if b.chance(0.2):
        return low, b.by("addi", bounded(b, type_, span - 1), base + 1)
    return low, b.arith("subi", b.constant(type_, base + span), bounded(b, type_, min(span - 1, 7)))


def new_loop(b, span, types):
    """Returns it and its sign. Some counters end near the top of their type, or pass its middle."""
    type_, sign = b.one_of([INDEX, INDEX, I64, I32, I32, I32, I16, I8]), b.one_of("sssu")
    half = 1 << type_.bits - 1
    bases = [-5, half - span - 4, 4 - half] if sign == "s" else [half - 3, 2 * half - span - 4]
    base = b.one_of(bases) if b.chance(0.15) else 0 if sign == "s" else 4
    flags = NO_SIGNED_WRAP if sign == "s" and b.chance(0.8) else ""
    return Loop(b.fresh(type_), base, span, [b.fresh(t) for t in types], [], flags), sign


@contextmanager
def for_loop(b, span, starts):
    types = [start.type for start in starts]
    loop, sign = new_loop(b, span, types)
    type_ = loop.counter.type
    low, high = limits(b, type_, loop.base, span)
    step = b.constant(type_, b.one_of([1, 1, 1, 1, 1, 2, 3]))
    carried = f"iter_args({assigned(loop.carried, starts)}) {arrow(types)}" * bool(types)
    head = f"{'unsigned ' * (sign == 'u')}{loop.counter} = {low} to {high} step {step} {carried}"
    loop.results = b.multiple(types, f"scf.for {head} : {type_} {{")
    yield loop
    b.line(f"scf.yield {with_types(loop.yielded)}")
    b.line("}")


def spelled(b, predicate, counter, bound):
    """The comparison, perhaps with its sides swapped, or as the negation of its opposite."""
    if b.chance(0.15):
        return b.compare(predicate.translate(str.maketrans("lg", "gl")), bound, counter)
    if b.chance(0.1):
        opposite = "eq" if predicate == "ne" else predicate.translate(str.maketrans("lgte", "glet"))
        return b.by("xori", b.compare(opposite, counter, bound), 1)
    return b.compare(predicate, counter, bound)


def go_on(b, test, values, arguments):
    b.line(f"scf.condition({test}) {with_types(values)}")
    b.line("} do {")
    b.line(f"^bb0({declared(arguments)}):")


def while_test(b, loop, sign):
    """The counter's start and step, and the predicate and bound that let the loop go on."""
    low, high = limits(b, loop.counter.type, loop.base, loop.span)
    step, kind = b.one_of([1, 1, 1, 1, 1, 2, 3]), b.between(0, 5)
    if kind <= 1:
        return low, step, sign + "lt", high
    if kind == 2:
        return b.constant(low.type, loop.base), 1, "ne", high
    last = b.by("addi", high, -1)
    if kind == 3:
        return low, step, sign + "le", last
    return last, -step, sign + b.one_of(["ge", "gt"]), low


@contextmanager
def while_loop(b, span, starts):
    """Tested at the top, or at the bottom and then perhaps left early. Its counter is a result."""
    types = [start.type for start in starts]
    loop, sign = new_loop(b, span, types)
    start, step, predicate, bound = while_test(b, loop, sign)
    state = [loop.counter, *loop.carried]
    other = [b.fresh(value.type) for value in state]
    is_tested_first = b.chance(0.6)
    head = assigned(other if is_tested_first else state, [start, *starts])
    signature = f"({types_of(state)}) -> ({types_of(state)})"
    loop.results = b.multiple([start.type, *types], f"scf.while ({head}) : {signature} {{")
    if is_tested_first:
        go_on(b, spelled(b, predicate, other[0], bound), other, state)
    yield loop
    following = [b.by("addi", loop.counter, step, loop.flags), *loop.yielded]
    if not is_tested_first:
        test = spelled(b, predicate, following[0], bound)
        if b.chance(0.15):
            test = b.arith("andi", test, b.compare("ne", loop.counter, b.pick(start.type)))
        go_on(b, test, following, other)
    b.line(f"scf.yield {with_types(following if is_tested_first else other)}")
    b.line("}")


def any_loop(b, span, starts):
    return (for_loop if b.chance(0.55) else while_loop)(b, span, starts)


def term(b, loop, factor, type_):
    value = b.by("subi", loop.counter, loop.base, loop.flags) if loop.base else loop.counter
    value = b.resize(value, type_, b.chance(0.8))
    if factor == 1:
        return value
    factor = b.opaque(type_, factor) if b.chance(0.3) else b.constant(type_, factor)
    return b.arith("muli", value, factor, flags=loop.flags)


def subscript(b, nest):
    """A sum of multiples of the counters, which stays within an array."""
    type_ = nest[-1].counter.type if b.chance(0.6) else b.one_of([INDEX, I64])
    loops = nest[::-1] if b.chance(0.85) else b.shuffled(nest)
    room = LENGTH - MARGIN - 1 - sum(loop.span - 1 for loop in nest)
    offset, index = b.one_of([0, 0, 1, b.between(0, MARGIN)]), None
    for loop in loops:
        most = loop.span - 1
        largest = 1 + room // most
        usual = 1 if loop is loops[0] else largest
        factor = usual if b.chance(0.8) else b.one_of([0, -1, b.between(-largest, largest)])
        room -= max(abs(factor) - 1, 0) * most
        offset += max(-factor, 0) * most
        if factor:
            part = term(b, loop, factor, type_)
            index = b.arith("addi", part, index, flags=loop.flags) if index else part
    if not index:
        return b.constant(type_, offset)
    return b.by("addi", index, offset, nest[-1].flags) if offset else index


def combine(b, x, y):
    if x.type.is_float:
        return b.arith(b.one_of(["addf", "addf", "subf", "mulf"]), x, y)
    names = ["addi", "addi", "addi", "subi", "xori", "xori", "ori", "muli"]
    return b.arith(b.one_of(EXTREMA if b.chance(0.1) else names), x, y)


def gathered(b, type_):
    """A value that depends on all of its type that would else be dead."""
    value = b.pick(type_, 0.02)
    for other in [other for other in b.unused if other.type == type_]:
        del b.unused[other]
        value = combine(b, value, other)
    return value


def stream_load(b, array, place):
    return [array.load(b, place())]


def stream_store(b, array, place):
    is_guarded = b.chance(0.08)
    if is_guarded:
        b.line(f"scf.if {condition(b)} {{")
    array.store(b, gathered(b, array.element), place())
    if is_guarded:
        b.line("}")


def stream_body(b, arrays, place, carried):
    """Loads, computes and stores. Returns the next of the carried values."""
    for _ in range(b.one_of([1, 1, 1, 2])):
        for _ in range(b.between(1, 3)):
            b.statement(stream_load, b.one_of(arrays), place)
        for _ in range(b.between(0, 2)):
            usual = float_arithmetic if b.types[0].is_float else integer_binary
            rare = [choose, convert, float_arithmetic if b.types[0].is_float else shift]
            b.statement(usual if b.chance(0.7) else b.one_of(rare))
        if not carried or b.chance(0.5):
            b.statement(stream_store, b.one_of(arrays), place)
    return [combine(b, *b.shuffled([value, gathered(b, value.type)])) for value in carried]


@contextmanager
def on_arrays(b):
    """Mostly on those of one element type, in which the statements within then compute."""
    element, all_types = b.one_of(b.arrays).element, b.types
    arrays = b.arrays if b.chance(0.2) else [a for a in b.arrays if a.element == element]
    b.types = [array.element for array in arrays]
    yield arrays
    b.types = all_types


def nested(b, arrays, spans, outer):
    with any_loop(b, spans[0], b.picks(b.some_types(b.one_of([0, 1, 2])))) as loop, b.scope():
        nest = [*outer, loop]
        if b.chance(0.2):
            b.show([loop.counter, *loop.carried])
        if spans[1:]:
            b.statement(nested, arrays, spans[1:], nest)
        if not spans[1:] or loop.carried or b.chance(0.3):
            loop.yielded = stream_body(b, arrays, lambda: subscript(b, nest), loop.carried)
    return loop.results


def loop_nest(b):
    longest = LENGTH - MARGIN
    spans = b.one_of([[longest]] * 5 + [[46], [30], [16], [4], [6, 15], [9, 9], [2, 44], [3, 3, 9]])
    with on_arrays(b) as arrays:
        return nested(b, arrays, spans, [])


def pointer_walk(b):
    """while (p != end) *q++ = f(*p++)"""
    with on_arrays(b) as arrays:
        arrays = [array for array in arrays if isinstance(array, Pointer)]
        if not arrays:
            return loop_nest(b)
        arrays = [b.one_of(arrays), b.one_of(arrays)]
        end = arrays[0].place(b, limits(b, I64, 0, LENGTH - MARGIN)[1])
        tested, moving = ([b.fresh(end.type) for _ in arrays] for _ in range(2))
        starts, types = assigned(tested, [array.value for array in arrays]), types_of(tested)
        b.multiple([end.type] * 2, f"scf.while ({starts}) : ({types}) -> ({types}) {{")
        test = b.op(None, f'llvm.icmp "{b.one_of(["ne", "ult"])}" {tested[0]}, {end} : !llvm.ptr')
        go_on(b, test, tested, moving)
        with b.scope():
            walked = [Pointer(value, array.element) for value, array in zip(moving, arrays)]
            stream_body(b, walked, lambda: b.constant(I64, b.one_of([0, 0, 1, 2])), [])
        b.line(f"scf.yield {with_types([b.offset(w.value, 1, w.element) for w in walked])}")
        b.line("}")


class Matrix(Memref):
    def load(self, b, subscripts):
        return b.op(self.element, f"affine.load {self.value}[{subscripts}] : {self.value.type}")

    def store(self, b, value, subscripts):
        b.line(f"affine.store {value}, {self.value}[{subscripts}] : {self.value.type}")


def open_matrix(b, element, rows, columns):
    offset = bounded(b, INDEX, min(2 * LENGTH - rows * columns, b.one_of([3, 63])))
    stride = b.opaque(INDEX, columns) if b.chance(0.4) else columns
    layout = f"strided<[{columns if stride == columns else '?'}, 1], offset: ?>"
    type_ = f"memref<{rows}x{columns}x{element}, {layout}>"
    return Matrix(view(b, element, offset, f"{rows}, {columns}", f"{stride}, 1", type_), element)


def affine_subscript(b, counters, spans, size):
    """`counters` are in order of preference."""
    fitting = [(counter, span) for counter, span in zip(counters, spans) if span < size]
    counter, span = fitting[0] if b.chance(0.7) else b.one_of(fitting)
    rare = [f"{counter} floordiv 2", f"({counter} * 3) mod {size}", f"{span} - {counter}", "1"]
    return b.one_of(rare) if b.chance(0.15) else f"{counter} + {b.between(0, size - span)}"


def affine_nest(b):
    """Stencils and products, some over triangles."""
    rows, columns = b.one_of([(12, 12), (4, 40), (8, 20)])
    spans = [rows - 1, *[rows - 2] * b.bits(1), columns - 2]
    counters = [b.fresh(INDEX) for _ in spans]
    with on_arrays(b) as arrays, b.scope():
        matrices = [open_matrix(b, b.one_of(arrays).element, rows, columns) for _ in range(2)]
        for i, (counter, span) in enumerate(zip(counters, spans)):
            low = f"affine_map<(i) -> (i)>({counters[0]})" if i and b.chance(0.25) else b.bits(1)
            b.line(f"affine.for {counter} = {low} to {span} step {b.one_of([1, 1, 1, 1, 2])} {{")

        def place():
            row = affine_subscript(b, counters, spans, rows)
            return f"{row}, {affine_subscript(b, counters[::-1], spans[::-1], columns)}"

        stream_body(b, matrices, place, [])
        for _ in spans:
            b.line("}")


def reassociated_sum(b):
    """Of small whole numbers, so that every order gives one result."""
    type_ = b.one_of([F32, F64])
    array, flags = Pointer(b.address_of(f"whole_{type_}"), type_), " fastmath<reassoc,contract>"
    zero = b.constant(type_, 0.0)
    with any_loop(b, LENGTH - MARGIN, [zero]) as loop:
        value = array.load(b, subscript(b, [loop]))
        if b.chance(0.6):
            value = b.arith("mulf", value, array.load(b, subscript(b, [loop])), flags=flags)
        loop.yielded = [b.arith("addf", *b.shuffled([loop.carried[0], value]), flags=flags)]
    return loop.results


ARRAY_LOOPS = {loop_nest: 5, pointer_walk: 0.5, affine_nest: 0.8, reassociated_sum: 0.2}
