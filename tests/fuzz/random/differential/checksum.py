"""Statements that mix values into the checksum, which is all that a program prints."""

from .builder import F32, F64, I64, INDEX, type_of
from .scalars import without_nan

MULTIPLIER = 1000003


def as_word(b, value):
    """An i64 that depends on every specified bit of a scalar."""
    if value.type.is_float:
        value = b.cast("bitcast", without_nan(b, value), type_of(f"i{value.type.bits}"))
    if value.type.bits > 64:
        high = b.resize(b.by("shrui", value, 63), I64)
        high = b.arith("xori", high, b.resize(b.by("shrui", value, value.type.bits - 1), I64))
        return b.arith("addi", b.resize(value, I64), high)
    return b.resize(value, I64, b.chance(0.5))


def mix(b, words):
    """In the llvm dialect, which costs stock MLIR least."""
    place, factor = b.address_of("checksum"), b.constant(I64, MULTIPLIER)
    total = b.op(I64, f"llvm.load {place} : !llvm.ptr -> i64")
    for word in words:
        total = b.arith("llvm.mul", b.arith("llvm.xor", total, word), factor)
    total = b.arith("llvm.xor", total, b.by("llvm.lshr", total, 29))
    b.line(f"llvm.store {total}, {place} : i64, !llvm.ptr")


def observe_memory(b, pointer, element, count):
    count = b.constant(INDEX, count)
    b.line(f"func.call @observe_{element}s({pointer}, {count}) : (!llvm.ptr, index) -> ()")


def observe_vector(b, value):
    type_ = value.type
    if type_.is_float:
        value = b.cast("extf", value, type_.of("f32")) if type_.bits < 32 else value
    elif type_.bits not in (8, 16, 32, 64):
        value = b.resize(value, type_.of("i8" if type_.bits < 8 else "i64"))
    place = b.address_of("scratch")
    b.line(f"llvm.store {value}, {place} {{alignment = 8}} : {value.type}, !llvm.ptr")
    observe_memory(b, place, value.type.element, type_.lanes)


def observe(b, values):
    """Integers of one type are first combined, in ways that lose no single error."""
    integers, words = {}, []
    for value in values:
        if value.type.lanes:
            observe_vector(b, value)
        elif value.type in (F32, F64) and b.chance(b.call_chance):
            b.line(f"func.call @observe_{value.type}({value}) : ({value.type}) -> ()")
        elif value.type.is_float or value.type.bits < 8:
            words.append(as_word(b, value))
        elif value.type in integers:
            integers[value.type] = b.arith(b.one_of(["addi", "subi"]), integers[value.type], value)
        else:
            integers[value.type] = value
    words += [as_word(b, value) for value in integers.values()]
    if len(words) <= 2 and b.chance(b.call_chance):
        for word in words:
            b.line(f"func.call @observe_i64({word}) : (i64) -> ()")
    elif words:
        mix(b, words)


def observe_unused(b):
    """Keeps alive, until the end of their scope, the values that nothing else needs."""
    values, b.unused = list(b.unused), {}
    if values:
        b.statement(observe, values)
