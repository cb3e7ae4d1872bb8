"""Statements with regions or calls, and whole programs. Every loop has a bound."""

import random

import memory
from memory import ACCESSES, LENGTH
from program import I32, I64, INDEX, Builder, Type, declared, listed, types_of, with_types
from scalars import COMPUTATIONS, condition, observe

MOST_REPEATS = 3000
NATIVE = "i1 i8 i16 i32 i32 i64 i64 index f32 f64".split()
FEATURES = {
    "odd": [Type(name) for name in "i3 i7 i13 i24 i33 i48 i63".split()],
    "wide": [Type("i128")],
    "vectors": [
        Type(name, lanes) for name in NATIVE if name != "index" for lanes in (2, 3, 4, 8, 16)
    ],
}


def fill(b, most, kinds=None):
    """Adds up to `most` statements, and observes some of their results last, so that they live."""
    first = len(b.visible)
    for _ in range(b.random.randint(most // 3, most)):
        weights = kinds or {**COMPUTATIONS, **ACCESSES}
        if not kinds and b.count < b.size:
            weights.update(CONTROL)
        b.statement(b.random.choices(list(weights), list(weights.values()))[0])
    for value in b.visible[first:]:
        if not kinds and b.chance(b.observed):
            b.statement(observe, value)


def region(b, types, terminator="scf.yield", arguments=(), repeats=1, most=6):
    with b.scope(arguments, repeats):
        fill(b, most)
        b.line(f"{terminator} {with_types(b.picks(types))}")


def arrow(types):
    return f"-> ({listed(types)})" if types else ""


def branch(b):
    types = b.some_types(3)
    results = b.multiple(types, f"scf.if {condition(b)} {arrow(types)} {{")
    region(b, types, most=b.random.choice([1, 3, 8]))
    if types or b.chance(0.5):
        b.line("} else {")
        region(b, types, most=b.random.choice([0, 3, 8]))
    b.line("}")
    return results


def begin_loop(b, head, types):
    carried = [b.fresh(type_) for type_ in types]
    starts = listed(f"{value} = {start}" for value, start in zip(carried, b.picks(types)))
    arguments = f"iter_args({starts}) {arrow(types)}" if types else ""
    return carried, b.multiple(types, head.replace("ARGUMENTS", arguments) + " {")


def bounded(b, type_, most):
    if b.chance(0.4):
        return b.constant(type_, b.random.randint(0, most))
    return b.arith("remui", b.pick(type_), b.constant(type_, most + 1))


def counted_loop(b):
    if b.repeats * 12 > MOST_REPEATS:
        return branch(b)
    counter = b.fresh(b.random.choice([INDEX, INDEX, I32, I64, Type("i8")]))
    low = b.constant(counter.type, b.random.choice([0, 0, 1, -3]))
    high, step = bounded(b, counter.type, 9), b.constant(
        counter.type, b.random.choice([1, 1, 2, 3])
    )
    types = b.some_types(b.random.choice([2, 8]))
    head = f"scf.for {counter} = {low} to {high} step {step} ARGUMENTS : {counter.type}"
    carried, results = begin_loop(b, head, types)
    region(b, types, arguments=[counter, *carried], repeats=12, most=8)
    b.line("}")
    return results


def element_at(b, counter, span):
    """An index that moves with the counter, which is below `span`."""
    stride = b.random.choice([1, 1, 1, 1, 2, -1, 0] if span <= LENGTH // 2 else [1, 1, 1, -1])
    offset = b.random.randint(0, min(4, LENGTH - abs(stride) * span)) + (span - 1) * (stride < 0)
    scaled = b.arith("muli", counter, b.constant(INDEX, stride))
    return b.arith("addi", scaled, b.constant(INDEX, offset))


def stream_load(b, counter, span):
    return [b.random.choice(b.arrays).load(b, element_at(b, counter, span))]


def stream_store(b, counter, span):
    array = b.random.choice(b.arrays)
    array.store(b, b.pick(array.element), element_at(b, counter, span))


def stream_loop(b):
    """The kind of loop that is strength-reduced, unrolled and vectorised."""
    span = b.random.choice([LENGTH // 2, LENGTH - 4])
    if b.repeats * span > MOST_REPEATS:
        return branch(b)
    all_types, b.types = b.types, [array.element for array in b.arrays]
    counter, types = b.fresh(INDEX), b.some_types(2)
    low, high, one = bounded(b, INDEX, 2), bounded(b, INDEX, span), b.constant(INDEX, 1)
    carried, results = begin_loop(
        b, f"scf.for {counter} = {low} to {high} step {one} ARGUMENTS", types
    )
    with b.scope([counter], span):
        for _ in range(b.random.randint(1, 3)):
            b.statement(stream_load, counter, span)
        fill(b, 3, COMPUTATIONS)
        for _ in range(b.random.randint(0 if types else 1, 2)):
            b.statement(stream_store, counter, span)
        names = {True: ["addf"], False: ["addi", "addi", "xori", "maxsi", "muli"]}
        sums = [
            b.arith(b.random.choice(names[v.type.is_float]), v, b.pick(v.type)) for v in carried
        ]
        b.line(f"scf.yield {with_types(sums)}")
    b.line("}")
    b.types = all_types
    return results


def cases(b, count):
    spread = b.random.choice([count + 1, 16, 5000])
    return b.random.sample(range(-2, spread), count), spread


def selector(b, spread):
    return b.arith("remsi", b.pick(I32, 0.05), b.constant(I32, min(spread + 1, 20)))


def switch(b):
    numbers, spread = cases(b, b.random.randint(1, 7))
    types, index = b.some_types(2), b.cast("index_cast", selector(b, spread), INDEX)
    results = b.multiple(types, f"scf.index_switch {index} {'->' * bool(types)} {listed(types)}")
    for label in [f"case {number}" for number in numbers] + ["default"]:
        b.line(label + " {")
        region(b, types, most=2)
        b.line("}")
    return results


class Graph:
    """Any control flow, irreducible too. Block 0 is the entry; the last is the exit. A block sees
    the values of its ancestors, and edges are drawn so that those dominate it. Each block burns
    fuel, and leaves for the exit rather than go back without any."""

    def __init__(self, b, size):
        self.b, self.exit = b, size
        self.parents = [None] + [b.random.randrange(i) for i in range(1, size)] + [0]
        self.label = "^" + b.fresh().name[1:] + "_"
        self.arguments = [[b.fresh(t) for t in [I32, *b.some_types(5)]] for _ in self.parents]

    def ancestors(self, block):
        return [] if block is None else [block, *self.ancestors(self.parents[block])]

    def edge(self, target, fuel):
        values = [fuel, *self.b.picks(value.type for value in self.arguments[target][1:])]
        return f"{self.label}{target}({with_types(values)})"

    def terminate(self, block, fuel):
        b, above = self.b, self.ancestors(block)
        targets = [t for t in range(1, self.exit) if self.parents[t] == block]
        allowed = [t for t, parent in enumerate(self.parents) if parent in above]
        targets += b.random.choices(allowed, k=b.random.choice([0, 1, 1, 2, 5]) or not targets)
        b.random.shuffle(targets)
        if min(targets) <= block or block == 0:
            has_fuel, leave = b.compare("sgt", fuel, b.constant(I32, 0)), self.edge(self.exit, fuel)
            b.line(f"cf.cond_br {has_fuel}, {self.label}{block}_on, {leave}")
            b.line(f"{self.label}{block}_on:")
        edges = [self.edge(target, fuel) for target in targets]
        if len(edges) <= 2:
            b.line(
                f"cf.br {edges[0]}"
                if len(edges) == 1
                else f"cf.cond_br {condition(b)}, {listed(edges)}"
            )
            return
        numbers, spread = cases(b, len(edges) - 1)
        arms = listed(f"{number}: {edge}" for number, edge in zip(["default", *numbers], edges))
        b.line(f"cf.switch {selector(b, spread)} : i32, [{arms}]")

    def emit(self, types):
        b, seen = self.b, {None: self.b.visible}
        for block, parent in enumerate(self.parents):
            fuel, *arguments = self.arguments[block]
            if block:
                b.line(f"{self.label}{block}({declared(self.arguments[block])}):")
            b.visible = seen[block] = [*seen[parent], *(arguments if block else [])]
            fill(b, b.random.choice([0, 2, 5]))
            if block == self.exit:
                b.line(f"scf.yield {with_types(b.picks(types))}")
            else:
                self.terminate(
                    block,
                    b.arith("subi", fuel, b.constant(I32, 1)) if block else b.constant(I32, 20),
                )


def graph(b):
    if b.repeats * 20 > MOST_REPEATS:
        return branch(b)
    types = b.some_types(3)
    results = b.multiple(types, f"scf.execute_region {arrow(types)} {{")
    with b.scope(repeats=20):
        Graph(b, b.random.randint(2, 8)).emit(types)
    b.line("}")
    return results


def call(b):
    if not b.callees or b.repeats > 20:
        return branch(b)
    name, parameters, results = b.random.choice(b.callees)
    signature = f"({listed(parameters)}) -> ({listed(results)})"
    return b.multiple(results, f"func.call {name}({listed(b.picks(parameters))}) : {signature}")


CONTROL = {branch: 2, counted_loop: 1.2, stream_loop: 1.2, switch: 0.4, graph: 0.8, call: 2}


def unknown(b, type_):
    """A value that no pass can know."""
    one, word = b.constant(I32, 1), I64 if type_ == INDEX else type_
    place = b.op(None, f"llvm.alloca {one} x {word} : (i32) -> !llvm.ptr")
    b.line(f"llvm.store volatile {b.any_constant(word)}, {place} : {word}, !llvm.ptr")
    return [
        b.cast("index_cast", b.op(word, f"llvm.load volatile {place} : !llvm.ptr -> {word}"), type_)
    ]


def function(b, name, parameters, results, global_arrays, size):
    arguments = [b.fresh(type_) for type_ in parameters]
    b.line(f"func.func private {name}({declared(arguments)}) {arrow(results)} {{")
    b.visible, b.size, b.repeats = arguments, b.count + size, 1 if size > 200 else 20
    for type_ in [INDEX, I32, *b.types] if not parameters else []:
        b.statement(unknown, type_)
    b.arrays = [memory.open_global(b, *b.random.choice(global_arrays)) for _ in range(3)]
    if size > 200 and b.chance(0.4):
        b.arrays.append(memory.open_local(b))
    memory.open_variables(b)
    fill(b, 3 + size // 15)
    for array in b.arrays if size > 200 else []:
        b.statement(memory.observe_array, array)
    returned = b.picks(results)
    b.line(f"return {listed(returned)} {':' * bool(results)} {types_of(returned)}")
    b.line("}")


def generate(seed, features):
    """A statement that defines @programSEED, which leaves a checksum in @programSEED_sum."""
    dice = random.Random(seed)
    types = [Type(name) for name in dice.sample(NATIVE, dice.randint(2, 6))]
    for feature, further in FEATURES.items():
        chosen = dice.choices(further, k=dice.choice([0, 0, 0, 1, 3]))
        types += chosen if feature in features else []
    b = Builder(dice, f"program{seed}", types)
    b.observed = dice.choice([0.15, 0.4, 0.9])
    b.line(f'memref.global "private" @{b.name}_sum : memref<i64> = dense<1>')
    global_arrays = [memory.declare_global(b) for _ in range(dice.randint(1, 3))]
    for i in range(dice.randint(0, 3)):
        callee = (
            f"@{b.name}_f{i}",
            [b.any_type(), *b.some_types(dice.choice([2, 20]))],
            b.some_types(3),
        )
        function(b, *callee, global_arrays, dice.choice([0, 0, 60, 200]))
        b.callees.append(callee)
    function(b, "@" + b.name, [], [], global_arrays, dice.choice([250, 400, 800]))
    return b.root
