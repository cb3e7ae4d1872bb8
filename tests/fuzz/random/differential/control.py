"""Statements with regions or calls, and the functions that hold them. Every loop has a bound."""

from dataclasses import dataclass

from . import memory
from .builder import I32, I64, INDEX, arrow, declared, listed, types_of, with_types
from .checksum import observe_unused
from .idioms import IDIOMS
from .loops import ARRAY_LOOPS, any_loop
from .memory import ACCESSES
from .scalars import COMPUTATIONS, condition

MOST_REPEATS = 400  # of a statement that is not in a loop over arrays
CALL_REPEATS = 20  # of a call, and of a loop over arrays


def fill(b, most):
    """Adds up to `most` statements. Those with regions stop when the function has its size."""
    for _ in range(b.between(most // 3, most)):
        has_room = b.count < b.size
        if not has_room and b.chance(0.5):
            break
        is_control = has_room and b.chance(b.control_chance)
        b.statement(b.one_of(b.control_kinds if is_control else b.plain_kinds))


def yielded(b, types, most):
    fill(b, most)
    values = b.picks(types)
    observe_unused(b)
    return values


def region(b, types, most):
    with b.scope():
        b.line(f"scf.yield {with_types(yielded(b, types, most))}")


def branch(b):
    types = b.some_types(3)
    results = b.multiple(types, f"scf.if {condition(b)} {arrow(types)} {{")
    region(b, types, b.one_of([1, 2, 7]))
    if types or b.chance(0.5):
        b.line("} else {")
        region(b, types, b.one_of([0, 2, 7]))
    b.line("}")
    return results


def counted_loop(b):
    """What it carries may change places, so that its back edge has cycles of moves."""
    span = b.one_of([2, 5, 10, 18])
    if b.repeats * span > MOST_REPEATS:
        return branch(b)
    types = b.some_types(b.one_of([2, 2, 6, 20]))
    with any_loop(b, span, b.picks(types)) as loop, b.scope([loop.counter, *loop.carried], span):
        b.unused.clear()
        fill(b, 8)
        if b.chance(0.3):
            alike = {t: [v for v in loop.carried if v.type == t] for t in types}
            alike = {t: b.shuffled(values) for t, values in alike.items()}
            loop.yielded = [alike[t].pop() if b.chance(0.8) else b.pick(t) for t in types]
        else:
            loop.yielded = b.picks(types)
        observe_unused(b)
    return loop.results


def cases(b, count, type_):
    """Distinct numbers, dense or sparse, and a selector that often is one of them."""
    gap, first = b.one_of([1, 1, 2, 11]), b.one_of([0, 0, -2, b.between(-40, 40)])
    places = b.shuffled(range(count + 2))[:count]
    if b.chance(0.15):
        return [first + place * gap for place in places], b.pick(type_, 0)
    selector = b.by("remui", b.pick(type_, 0), count + 3)
    selector = b.by("muli", selector, gap) if gap > 1 else selector
    return [first + place * gap for place in places], b.by("addi", selector, first)


def switch(b):
    (numbers, selector), types = cases(b, b.between(1, 7), I32), b.some_types(2)
    head = f"scf.index_switch {b.resize(selector, INDEX)} {'->' * bool(types)} {listed(types)}"
    results = b.multiple(types, head)
    for label in [f"case {number}" for number in numbers] + ["default"]:
        b.line(label + " {")
        region(b, types, 1)
        b.line("}")
    return results


class Graph:
    """Any control flow, irreducible too. Block 0 is the entry; the last is the exit. A block sees
    the values of its ancestors, and edges are drawn so that those dominate it. Each block burns
    fuel, and leaves for the exit rather than go back without any."""

    FUEL = 20

    def __init__(self, b, size):
        self.b, self.exit = b, size
        self.parents = [None] + [b.between(0, b.one_of([0, i])) for i in range(size - 1)] + [0]
        self.label = "^" + b.fresh()[1:] + "_"
        most = b.one_of([1, 4, 10])
        self.arguments = [[b.fresh(t) for t in [I32, *b.some_types(most)]] for _ in self.parents]

    def ancestors(self, block):
        return [] if block is None else [block, *self.ancestors(self.parents[block])]

    def edge(self, target, fuel):
        values = [fuel, *self.b.picks(value.type for value in self.arguments[target][1:])]
        return f"{self.label}{target}({with_types(values)})"

    def jump(self, edges):
        b = self.b
        if len(edges) == 1:
            return f"cf.br {edges[0]}"
        if len(edges) == 2:
            return f"cf.cond_br {condition(b)}, {listed(edges)}"
        numbers, selector = cases(b, len(edges) - 1, b.one_of([I32, I64]))
        arms = listed(f"{number}: {edge}" for number, edge in zip(["default", *numbers], edges))
        return f"cf.switch {selector} : {selector.type}, [{arms}]"

    def terminate(self, block, fuel):
        b, above = self.b, self.ancestors(block)
        targets = [t for t in range(1, self.exit) if self.parents[t] == block]
        allowed = [t for t, parent in enumerate(self.parents) if parent in above]
        targets += [b.one_of(allowed) for _ in range(b.one_of([0, 1, 1, 2, 5]) or not targets)]
        if min(targets) <= block or block == 0:
            has_fuel, leave = b.compare("sgt", fuel, b.constant(I32, 0)), self.edge(self.exit, fuel)
            b.line(f"cf.cond_br {has_fuel}, {self.label}{block}_on, {leave}")
            b.line(f"{self.label}{block}_on:")
        jump = self.jump([self.edge(target, fuel) for target in b.shuffled(targets)])
        observe_unused(b)
        b.line(jump)

    def emit(self, types):
        b, seen = self.b, {None: self.b.visible}
        for block, parent in enumerate(self.parents):
            fuel, *arguments = self.arguments[block]
            b.visible = seen[block] = {**seen[parent]}
            if block:
                b.line(f"{self.label}{block}({declared(self.arguments[block])}):")
                b.show(arguments)
            if block == self.exit:
                return b.line(f"scf.yield {with_types(yielded(b, types, 2))}")
            fill(b, b.one_of([0, 2, 4]))
            self.terminate(block, b.by("subi", fuel, 1) if block else b.constant(I32, self.FUEL))


def graph(b):
    if b.repeats * Graph.FUEL > MOST_REPEATS:
        return branch(b)
    types = b.some_types(3)
    results = b.multiple(types, f"scf.execute_region {arrow(types)} {{")
    with b.scope(repeats=Graph.FUEL):
        Graph(b, b.between(2, 7)).emit(types)
    b.line("}")
    return results


def pressure(b):
    """More live values than either target has registers, across whatever comes next."""
    types = b.one_of([b.types, [b.any_type(lambda t: not t.lanes)]])
    with b.scope():
        for _ in range(b.one_of([12, 18, 34])):
            b.statement(lambda b, t: [crowd_member(b, t)], b.one_of(types))
        crowd = dict(b.unused)
        b.statement(b.one_of([branch, counted_loop, counted_loop, graph, call]))
        b.unused.update(crowd)
        observe_unused(b)


def crowd_member(b, type_):
    """It counts as no use of its operands."""
    candidates = b.visible.get(type_) or [b.unknown(type_)]
    name = b.one_of(["addf", "mulf"] if type_.is_float else ["addi", "subi", "xori"])
    return b.arith(name, b.one_of(candidates), b.one_of([*candidates, b.any_constant(type_)]))


@dataclass
class Function:
    """One that is recursive takes first how many calls deep it may go."""

    name: str
    parameters: list
    results: list
    arrays: list = ()  # like those that follow the parameters
    is_recursive: bool = False


def call_to(b, callee, first=()):
    arguments = [*first, *b.picks(callee.parameters[1:] if first else callee.parameters)]
    arguments += [memory.open_like(b, array) for array in callee.arrays]
    signature = f"({types_of(arguments)}) -> ({listed(callee.results)})"
    head = f"func.call {callee.name}"
    if not b.chance(0.85):
        head = "func.call_indirect " + b.op(None, f"func.constant {callee.name} : {signature}")
    return b.multiple(callee.results, f"{head}({listed(arguments)}) : {signature}")


def call(b):
    if not b.callees or b.repeats > CALL_REPEATS:
        return branch(b)
    callee = b.uncalled.pop() if b.uncalled else b.one_of(b.callees)
    return call_to(b, callee, [memory.bounded(b, I32, 3)] if callee.is_recursive else [])


def recurse(b, function, depth):
    types, is_deep = function.results, b.compare("eq", depth, b.constant(I32, 0))
    results = b.multiple(types, f"scf.if {is_deep} {arrow(types)} {{")
    b.line(f"scf.yield {with_types(b.picks(types))}")
    b.line("} else {")
    b.line(f"scf.yield {with_types(call_to(b, function, [b.by('subi', depth, 1)]))}")
    b.line("}")
    return results


def array_loop(b):
    return b.one_of(b.loop_kinds)(b) if b.repeats <= CALL_REPEATS else branch(b)


CONTROL = {branch: 4, counted_loop: 3, array_loop: 5, switch: 1, graph: 2, call: 4, pressure: 1}


def choose_kinds(b):
    """Each program has its own mixture, since what is rare in all is then common in some."""

    def mixture(weights):
        kinds = [k for k, w in weights.items() for _ in range(int(w * b.one_of([0, 5, 5, 15])))]
        return kinds or list(weights)

    b.plain_kinds = mixture({**COMPUTATIONS, **IDIOMS, **ACCESSES})
    b.control_kinds, b.loop_kinds = mixture(CONTROL), mixture(ARRAY_LOOPS)
    b.control_chance = b.one_of([0.1, 0.2, 0.3])
    b.call_chance, b.memref_chance = b.one_of([0, 0.1, 0.8]), b.one_of([0, 0.5, 1])


def define(b, function, size):
    """Adds a function of about `size` values."""
    arguments = [b.fresh(type_) for type_ in function.parameters]
    given = [type(array)(b.fresh(array.value.type), array.element) for array in function.arrays]
    head = declared([*arguments, *(array.value for array in given)])
    b.line(f"func.func private {function.name}({head}) {arrow(function.results)} {{")
    b.begin_function()
    b.size, b.repeats = b.count + size, CALL_REPEATS if arguments else 1
    b.show(arguments)
    for type_ in [] if arguments else dict.fromkeys([INDEX, I32, *b.types]):
        b.statement(lambda b, t: [b.unknown(t)], type_)
    local = memory.open_all(b, given, size)
    if function.is_recursive:
        b.statement(recurse, function, arguments[0])
    fill(b, 3)
    while b.count < b.size:
        fill(b, 3)
    while b.uncalled and not arguments:
        b.statement(call)
    if local:
        b.statement(memory.close_local, *local)
    returned = yielded(b, function.results, 0)
    b.line(f"return {with_types(returned)}")
    b.line("}")
