"""Statements in the shapes that passes and fused forms look for, and in shapes that nearly are."""

from functools import partial

from .builder import I1, I8, I16, I32, I64
from .disguises import with_frozen
from .scalars import INT_OPS, INT_PREDICATES, SHIFTS
from .scalars import condition, division, is_divisor, is_scalar_integer, shift_count


def step(b, value):
    type_, kind = value.type, b.uniform()
    if kind < 0.25:
        return b.arith(b.one_of(SHIFTS), value, b.constant(type_, b.between(0, type_.bits - 1)))
    if kind < 0.45:
        ones = (1 << b.one_of([8, 16, 32, b.between(1, type_.bits)])) - 1
        return b.by(b.one_of(["andi", "andi", "ori"]), value, ones << b.one_of([0, 0, 1, 8]))
    if kind < 0.65:
        return b.resize(value, b.one_of([I8, I16, I32, I64]), b.chance(0.5))
    if kind < 0.7 and type_.bits > 4:
        return b.by(division(b, type_), value, b.one_of([2, 3, 4, 7, 8, 10]))
    operands = [value, b.pick(type_, 0.6 if type_ in b.visible else 1)]
    return b.arith(b.one_of(INT_OPS), *(operands[::-1] if b.chance(0.2) else operands))


def chain(b):
    """Each op's one use is the next."""
    value = b.pick(b.any_type(is_scalar_integer), 0)
    for _ in range(b.between(2, 4)):
        value = with_frozen(b, step(b, value))
    if b.chance(0.25):
        return [b.compare(b.one_of(INT_PREDICATES), value, b.any_constant(value.type))]
    return [value]


def rotation(b):
    type_ = b.any_type(lambda t: is_scalar_integer(t) and t.bits > 4)
    x = b.pick(type_, 0)
    if b.chance(0.7):
        amount = b.between(2, type_.bits - 1)
        up, down = (b.constant(type_, n) for n in (amount, type_.bits - amount + b.chance(0.15)))
    else:
        up = b.arith("maxui", shift_count(b, type_), b.constant(type_, 1))
        up, down = b.shuffled([up, b.arith("subi", b.constant(type_, type_.bits), up)])
    halves = [b.arith("shli", x, up), b.arith("shrsi" if b.chance(0.1) else "shrui", x, down)]
    return [b.arith(b.one_of(["ori", "ori", "xori", "addi"]), *b.shuffled(halves))]


def related_compares(b):
    """Functions that each compare one value, with the same bound or one near it."""
    type_ = b.any_type(is_scalar_integer)
    x, number = b.pick(type_, 0), b.number(type_)
    bounds = [b.constant(type_, number + gap) for gap in (0, b.one_of([0, 1, 2, 9, 200]))]
    bounds = [b.pick(type_)] * 2 if b.chance(0.3) else b.shuffled(bounds)
    predicates = b.one_of([INT_PREDICATES, INT_PREDICATES[2:6], INT_PREDICATES[6:]])
    return [lambda y=y: b.compare(b.one_of(predicates), x, y) for y in bounds]


def range_test(b):
    first, second = related_compares(b)
    return [b.arith(b.one_of(["andi", "ori"]), first(), second())]


def truth_values(b):
    """Numbers that stand for conditions, as C's do."""
    type_, kind = b.any_type(lambda t: is_scalar_integer(t) and t.bits > 4), b.between(0, 2)
    numbers = [b.any_constant(type_) for _ in range(2)]
    if kind == 0:
        value, other = b.select(condition(b), *numbers), b.one_of(numbers)
    elif kind == 1:
        value, other = b.by("remsi", b.pick(type_, 0), b.one_of([2, 4, 6])), b.constant(type_, 0)
    else:
        bits = [b.resize(condition(b), type_, b.chance(0.2)) for _ in range(2)]
        return [b.arith(b.one_of(["andi", "ori", "xori"]), *bits)]
    return [b.compare(b.one_of(["eq", "ne", b.one_of(INT_PREDICATES)]), value, other)]


def either(b, test, type_, if_true, if_false):
    result = b.op(type_, f"scf.if {test} -> {type_} {{")
    b.line(f"scf.yield {if_true()} : {type_}")
    b.line("} else {")
    b.line(f"scf.yield {if_false()} : {type_}")
    b.line("}")
    return result


def implied_branch(b):
    (first, second), type_ = related_compares(b), b.any_type()
    plain = partial(b.pick, type_, 0.5)
    arms = b.shuffled([plain, lambda: either(b, second(), type_, plain, plain)])
    return [either(b, first(), type_, *arms)]


def short_circuit(b):
    """A branch on what an earlier branch made constant."""
    known = b.constant(I1, b.bits(1))
    test = either(b, condition(b), I1, *b.shuffled([lambda: known, lambda: condition(b)]))
    type_ = b.any_type(is_scalar_integer)
    arms = [lambda: b.arith(b.one_of(INT_OPS), *b.picks([type_] * 2))] * 2
    return [either(b, test, type_, *arms)]


def guarded_division(b):
    """It traps if it is moved out of its branch."""
    type_ = b.any_type(is_scalar_integer)
    x, y, name = b.pick(type_), b.pick(type_, 0), division(b, type_)
    return [either(b, is_divisor(b, y), type_, lambda: b.arith(name, x, y), lambda: x)]


def promoted(b):
    """As C computes: in a wider type, where nothing overflows."""
    narrow, wide = b.one_of([(I8, I32), (I16, I32), (I16, I64), (I32, I64)])
    x, y = (b.resize(b.pick(narrow), wide, is_signed) for is_signed in (b.chance(0.5), True))
    name = b.one_of(INT_OPS)
    result = b.arith(name, x, y, flags=" overflow<nsw>" * (name in ("addi", "subi", "muli")))
    return [b.resize(result, narrow) if b.chance(0.5) else result]


IDIOMS = {
    chain: 8,
    rotation: 1,
    range_test: 1,
    truth_values: 1,
    implied_branch: 1,
    short_circuit: 1,
    guarded_division: 1,
    promoted: 1,
}
