"""Loops, branches and calls, all of which carry tensors."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from .builder import Builder, Statement
from .program import BLOCK, Block, Frame, Function, Op, Return, Value, declared, join, typed, types
from .tensor_ops import Slice, put_slice, take_slice
from .values import Tensor, Type

MAX_DEPTH = 3
NESTED = f"  {BLOCK}"


def nests(statement: Statement) -> Statement:
    @wraps(statement)
    def guarded(b: Builder) -> None:
        if b.scope.depth < MAX_DEPTH:
            statement(b)
    return guarded


def like(b: Builder, values: Sequence[Value]) -> list[Value]:
    return [b.value(value.type) for value in values]


def wanted(values: Sequence[Value]) -> list[Type]:
    return [value.tensor for value in values]


def assigned(args: Sequence[Value], inits: Sequence[Value]) -> str:
    return join(f"{arg} = {init}" for arg, init in zip(args, inits))


def body(b: Builder, args: Sequence[Value], keyword: str, results: Sequence[Type]) -> Block:
    with b.inside(args) as block:
        b.offer(*args)
        b.fill(4)
        b.yield_like(keyword, results)
    return block


def finish(b: Builder, op: Op) -> None:
    b.add(op)
    b.offer(*op.results)
    b.after_update(*op.operands)


def repeat(block: Block) -> Callable[..., Sequence[Any]]:
    def run(frame: Frame, trips: int, *values: Any) -> Sequence[Any]:
        carried: Sequence[Any] = values
        for i in range(trips):
            carried = block.run(frame, [i, *carried])
        return carried
    return run


@nests
def for_loop(b: Builder) -> None:
    inits, trips, i = b.carried(), b.below(4), b.value("index")
    args, results = like(b, inits), like(b, inits)
    block = body(b, [i, *args], "scf.yield", wanted(inits))
    finish(b, Op(f"{i}_0 = arith.constant 0 : index\n{i}_1 = arith.constant 1 : index\n"
                 f"{join(results)} = scf.for {i} = {i}_0 to {trips} step {i}_1 "
                 f"iter_args({assigned(args, inits)}) -> ({types(inits)}) {{\n{NESTED}\n}}",
                 [trips, *inits], results, repeat(block), [block]))


@nests
def affine_loop(b: Builder) -> None:
    inits, trips, i = b.carried(), b.random.randrange(4), b.value("index")
    args, results = like(b, inits), like(b, inits)
    block = body(b, [i, *args], "affine.yield", wanted(inits))
    finish(b, Op(f"{join(results)} = affine.for {i} = 0 to {trips} "
                 f"iter_args({assigned(args, inits)}) -> ({types(inits)}) {{\n{NESTED}\n}}",
                 inits, results, lambda frame, *ts: repeat(block)(frame, trips, *ts), [block]))


def count_down(b: Builder, left: Value) -> list[Value]:
    """Whether any trips are left, and how many after one more."""
    zero = b.constant(0)
    return [b.define("i1", f"arith.cmpi ne, {left}, {zero} : index", [left, zero],
                     lambda n, _: n != 0),
            b.define("index", f"index.sub {left}, {b.one}", [left], lambda n: n - 1)]


@nests
def while_loop(b: Builder) -> None:
    inits = [b.below(4), *b.carried()]
    args = like(b, inits)
    with b.inside(args) as before:
        b.offer(*args)
        b.fill(3)
        goes_on, *passed = count_down(b, args[0]) + b.carried()
        b.end(f"scf.condition({goes_on}) {typed(passed)}", [goes_on, *passed])
    later, results = like(b, passed), like(b, passed)
    with b.inside(later) as after:
        b.offer(*later)
        b.fill(3)
        again = [later[0], *map(b.tensor_of, wanted(inits[1:]))]
        b.end(f"scf.yield {typed(again)}", again)

    def run(frame: Frame, *values: Any) -> Sequence[Any]:
        holds, *carried = before.run(frame, values)
        while holds:
            holds, *carried = before.run(frame, after.run(frame, carried))
        return carried

    b.add(Op(f"{join(results)} = scf.while ({assigned(args, inits)}) : ({types(inits)}) -> "
             f"({types(passed)}) {{\n{NESTED}\n}} do {{\n ^bb0({declared(later)}):\n{NESTED}\n}}",
             inits, results, run, [before, after]))
    b.offer(*results[1:])
    b.after_update(*inits)


def row_of(b: Builder, whole: Type, i: Value) -> Slice:
    inner = b.type(whole.shape[1:])
    sizes: list[int | Value] = [b.index(size) if hidden else size
                                for size, hidden in zip(inner.shape, inner.hidden)]
    return Slice([i, *[0] * inner.rank], [1, *sizes], [1] * whole.rank, inner)


@nests
def row_loop(b: Builder) -> None:
    """An scf.forall or scf.for, each of whose trips gives one row of the result."""
    shape = b.tensor([1, 2, 3]).tensor.shape
    if shape[0] > 6:
        return
    is_parallel, reads_rows = b.chance(0.6), b.chance(0.6)
    init = (b.shaped if reads_rows else b.blank)(shape)
    trips, i = b.index(shape[0]), b.value("index")
    shared, result = b.value(init.type), b.value(init.type)
    with b.inside([i, shared]) as block:
        row = row_of(b, init.tensor, i)
        b.offer(i, *([take_slice(b, shared, row)] if reads_rows else []))
        b.fill(3)
        source = b.tensor_of(row.type)
        if is_parallel:
            b.add(Op(f"scf.forall.in_parallel {{\n  tensor.parallel_insert_slice {source} into "
                     f"{shared}{row} : {source.type} into {shared.type}\n}}",
                     [source, shared, *row.operands], [],
                     lambda _, s, t, *rest: [t.updated(zip(row.places(rest), s.data))]))
        else:
            updated = put_slice(b, source, shared, row)
            b.end(f"scf.yield {typed([updated])}", [updated])
    head = (f"{result} = scf.forall ({i}) in ({trips}) shared_outs" if is_parallel else
            f"{i}_0 = arith.constant 0 : index\n"
            f"{result} = scf.for {i} = {i}_0 to {trips} step {b.one} iter_args")
    finish(b, Op(f"{head}({shared} = {init}) -> ({init.type}) {{\n{NESTED}\n}}", [trips, init],
                 [result], repeat(block), [block]))


def either(arms: Sequence[Block]) -> Callable[..., Sequence[Any]]:
    def run(frame: Frame, holds: bool) -> Sequence[Any]:
        return arms[not holds].run(frame, [])
    return run


@nests
def choice(b: Builder) -> None:
    results, which = like(b, b.carried()), b.condition()
    arms = [body(b, [], "scf.yield", wanted(results)) for _ in range(2)]
    finish(b, Op(f"{join(results)} = scf.if {which} -> ({types(results)}) {{\n{NESTED}\n}} else "
                 f"{{\n{NESTED}\n}}", [which], results,
                 either(arms), arms))


@nests
def switch(b: Builder) -> None:
    results, which = like(b, b.carried()), b.below(4)
    arms = [body(b, [], "scf.yield", wanted(results)) for _ in range(3)]
    cases = "".join(f"\n{case} {{\n{NESTED}\n}}" for case in ("case 0", "case 1", "default"))
    finish(b, Op(f"{join(results)} = scf.index_switch {which} -> {types(results)}{cases}", [which],
                 results, lambda frame, i: arms[min(int(i), 2)].run(frame, []), arms))


def with_labels(statement: Statement) -> Statement:
    """Where a region can have only one block, the statement gets an scf.execute_region."""
    @wraps(statement)
    def wrapped(b: Builder) -> None:
        if b.scope.allows_labels:
            statement(b)
            return
        with b.inside([], allows_labels=True) as block:
            statement(b)
            yielded = b.carried()
            b.end(f"scf.yield {typed(yielded)}", yielded)
        results = like(b, yielded)
        finish(b, Op(f"{join(results)} = scf.execute_region -> ({types(results)}) {{\n{NESTED}\n}}",
                     [], results, lambda frame: block.run(frame, []), [block]))
    return nests(wrapped)


@with_labels
def branch(b: Builder) -> None:
    """Each edge leads to a block of its own, or straight to the join."""
    results, join_label = like(b, b.carried()), b.label()
    is_switch = b.chance(0.3)
    which = b.below(4) if is_switch else b.condition()
    edges: list[tuple[str, list[Value], Block | None]] = []
    text = ""
    for _ in range(2 + is_switch):
        if b.chance(0.35):
            edges.append((join_label, [b.tensor_of(type_) for type_ in wanted(results)], None))
            continue
        label, passed = b.label(), b.carried(2)
        args = like(b, passed)
        with b.inside(args, allows_labels=True) as block:
            b.offer(*args)
            b.fill(3)
            given = [b.tensor_of(type_) for type_ in wanted(results)]
            b.end(f"cf.br {join_label}({typed(given)})", given)
        edges.append((label, passed, block))
        text += f"\n{label}({declared(args)}):\n{BLOCK}"

    def run(frame: Frame, selector: int, *values: Tensor) -> Sequence[Any]:
        k = min(selector, 2) if is_switch else not selector
        first = sum(len(passed) for _, passed, _ in edges[:k])
        given, block = values[first:first + len(edges[k][1])], edges[k][2]
        return block.run(frame, given) if block else given

    to = [f"{label}({typed(passed)})" for label, passed, _ in edges]
    flag = b.value("i32")
    head = (f"{flag} = arith.index_cast {which} : index to i32\n"
            f"cf.switch {flag} : i32, [default: {to[2]}, 0: {to[0]}, 1: {to[1]}]" if is_switch
            else f"cf.cond_br {which}, {join(to)}")
    finish(b, Op(f"{head}{text}\n{join_label}({declared(results)}):",
                 [which, *(value for _, passed, _ in edges for value in passed)], results, run,
                 [block for _, _, block in edges if block]))


@with_labels
def branch_loop(b: Builder) -> None:
    inits, head, exit_ = [b.below(3), *b.carried()], b.label(), b.label()
    args = like(b, inits)
    with b.inside(args, allows_labels=True) as block:
        b.offer(*args)
        b.fill(4)
        goes_on, *again = count_down(b, args[0]) + [b.tensor_of(t) for t in wanted(inits[1:])]
        leaving = b.carried()
        b.end(f"cf.cond_br {goes_on}, {head}({typed(again)}), {exit_}({typed(leaving)})",
              [goes_on, *again, *leaving])
    results = like(b, leaving)

    def run(frame: Frame, *values: Any) -> Sequence[Any]:
        holds, *given = block.run(frame, values)
        while holds:
            holds, *given = block.run(frame, given[:len(args)])
        return given[len(args):]

    finish(b, Op(f"cf.br {head}({typed(inits)})\n{head}({declared(args)}):\n{BLOCK}\n"
                 f"{exit_}({declared(results)}):", inits, results, run, [block]))


def early_return(b: Builder) -> None:
    if b.scope.block is not b.function.body or b.function.visibility == "":
        return
    which, leave, stay = b.condition(), b.label(), b.label()
    with b.inside([], allows_labels=True) as block:
        b.fill(2)
        b.yield_like("func.return", b.function.results)

    def run(frame: Frame, holds: bool) -> Sequence[Any]:
        if holds:
            raise Return(*block.run(frame, []))
        return ()

    b.add(Op(f"cf.cond_br {which}, {leave}, {stay}\n{leave}:\n{BLOCK}\n{stay}:", [which], [], run,
             [block]))


def call_of(b: Builder, callee: Function, depth: Value, args: Sequence[Value]) -> None:
    operands, results = [b.one, depth, *args], [b.value(type_) for type_ in callee.results]
    signature = f"({types(operands)}) -> ({types(results)})"
    text = f"{join(results)} = func.call @{callee.name}({join(operands)}) : {signature}"
    if b.chance(0.1):
        pointer = b.value(signature)
        text = (f"{pointer} = func.constant @{callee.name} : {signature}\n"
                f"{join(results)} = func.call_indirect {pointer}({join(operands)}) : {signature}")
    finish(b, Op(text, operands, results, callee.call, callee=callee))


def arguments_for(b: Builder, callee: Function) -> list[Value]:
    return [b.tensor_of(arg.tensor) for arg in callee.body.args[2:]]


def recurse(b: Builder) -> None:
    function = b.function
    goes_on, depth = count_down(b, function.body.args[1])
    with b.inside([]) as deeper:
        b.fill(2)
        call_of(b, function, depth, arguments_for(b, function))
        b.yield_like("scf.yield", function.results)
    arms = [deeper, body(b, [], "scf.yield", function.results)]
    results = [b.value(type_) for type_ in function.results]
    finish(b, Op(f"{join(results)} = scf.if {goes_on} -> ({types(results)}) {{\n{NESTED}\n}} else "
                 f"{{\n{NESTED}\n}}", [goes_on], results,
                 either(arms), arms))


def new_function(b: Builder, args: Sequence[Value]) -> Function:
    """It takes the number 1, how deep it may recurse, and tensors."""
    params = [b.value("index"), b.value("index"), *like(b, args)]
    function = Function(f"f{b.plan.seed}_{next(b.plan.numbers)}", Block(params),
                        b.random.choices(wanted(args), k=b.random.randint(1, 3)),
                        b.random.choice(["private", "private", "public"]),
                        b.random.choice(["", "attributes {no_inline}"]), b.chance(0.3))
    inner = Builder(b.plan, function, b.scope.depth + 1)
    inner.fill(3)
    if b.chance(0.25):
        recurse(inner)
    inner.fill(2)
    inner.yield_like("func.return", function.results)
    b.plan.functions.append(function)
    return function


@nests
def call(b: Builder) -> None:
    if b.plan.functions and b.chance(0.4):
        callee = b.random.choice(b.plan.functions)
        args = arguments_for(b, callee)
    else:
        args = b.carried()
        callee = new_function(b, args)
    call_of(b, callee, b.below(3), args)


STATEMENTS: list[Statement] = [for_loop, for_loop, affine_loop, while_loop, row_loop, choice,
                               choice, switch, branch, branch_loop, early_return, call, call, call]
