"""Statements on memory: global and local arrays, and a few bytes that are used at many types."""

from dataclasses import dataclass

from program import INDEX, Type, Value
from scalars import observe, without_nan

LENGTH = 48
PUNNED_BYTES = 24
STORED = [Type(name) for name in "i8 i16 i32 i64 f32 f64".split()]


@dataclass(frozen=True)
class Array:
    """LENGTH elements, with a memref type that may hide that."""

    value: Value
    element: Type
    type: str

    def load(self, b, index):
        return b.op(self.element, f"memref.load {self.value}[{index}] : {self.type}")

    def store(self, b, value, index):
        b.line(f"memref.store {value}, {self.value}[{index}] : {self.type}")


def declare_global(b):
    element = b.any_type(lambda t: t in STORED)
    name, type_ = f"@{b.name}_{b.fresh().name[1:]}", f"memref<{2 * LENGTH}x{element}>"
    numbers = ", ".join(element.spell(b.number(element)) for _ in range(2 * LENGTH))
    b.line(f'memref.global "private" {name} : {type_} = dense<[{numbers}]>')
    return name, element, type_


def open_global(b, name, element, type_):
    """A window on it. Two windows may overlap, at a distance known only when the program runs."""
    whole = b.op(None, f"memref.get_global {name} : {type_}")
    if b.chance(0.5):
        return Array(whole, element, type_)
    offset = b.arith("remui", b.pick(INDEX), b.constant(INDEX, b.random.choice([3, 9, LENGTH])))
    window = f"memref<{LENGTH}x{element}, strided<[1], offset: ?>>"
    text = f"memref.subview {whole}[{offset}] [{LENGTH}] [1] : {type_} to {window}"
    return Array(b.op(None, text), element, window)


def open_local(b):
    element = b.any_type(lambda t: t in STORED)
    type_ = f"memref<{LENGTH}x{element}>"
    array = Array(b.op(None, f"memref.alloca() : {type_}"), element, type_)
    index, filler = b.fresh(INDEX), b.pick(element)
    b.line(f"affine.for {index} = 0 to {LENGTH} {{")
    array.store(b, filler, index)
    b.line("}")
    return array


def open_variables(b):
    """Allocas for a pass to turn into values: one of each type, and the punned bytes."""
    b.variables = {}
    for type_ in b.random.sample(STORED, 3):
        b.variables[type_] = b.op(None, f"memref.alloca() : memref<{type_}>")
        b.line(f"memref.store {b.pick(type_)}, {b.variables[type_]}[] : memref<{type_}>")
    one = b.constant(Type("i32"), 1)
    b.punned = b.op(
        None, f"llvm.alloca {one} x !llvm.array<{PUNNED_BYTES // 8} x i64> : (i32) -> !llvm.ptr"
    )
    for offset in range(0, PUNNED_BYTES, 8):
        b.line(f"llvm.store {b.pick(Type('i64'))}, {punned_at(b, offset)} : i64, !llvm.ptr")


def punned_at(b, offset):
    return b.op(None, f"llvm.getelementptr {b.punned}[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8")


def any_index(b, limit=LENGTH):
    if b.chance(0.4):
        return b.constant(INDEX, b.random.randrange(b.random.choice([3, limit])))
    if b.chance(0.5):
        masked = b.arith("andi", b.pick(INDEX), b.constant(INDEX, 15))
        return b.arith("addi", masked, b.constant(INDEX, b.random.randrange(limit - 15)))
    return b.arith("remui", b.pick(INDEX), b.constant(INDEX, limit))


def access_array(b):
    array = b.random.choice(b.arrays)
    vector = b.any_type(lambda t: t.lanes and t.element == array.element.element, None)
    if vector and b.chance(0.5):
        place = f"{array.value}[{any_index(b, LENGTH - vector.lanes)}] : {array.type}, {vector}"
        if b.chance(0.5):
            return [b.op(vector, f"vector.load {place}")]
        return b.line(f"vector.store {b.pick(vector)}, {place}")
    if b.chance(0.6):
        return [array.load(b, any_index(b))]
    return array.store(b, b.pick(array.element), any_index(b))


def access_variable(b):
    type_, place = b.random.choice(list(b.variables.items()))
    if b.chance(0.5):
        return [b.op(type_, f"memref.load {place}[] : memref<{type_}>")]
    return b.line(f"memref.store {b.pick(type_)}, {place}[] : memref<{type_}>")


def access_punned(b):
    type_ = b.any_type(lambda t: t in STORED)
    size = type_.bits // 8
    place = punned_at(
        b, b.random.randrange(0, PUNNED_BYTES - size + 1, 1 if b.chance(0.1) else size)
    )
    if b.chance(0.5):
        value = b.op(type_, f"llvm.load {place} {{alignment = 1}} : !llvm.ptr -> {type_}")
        return [without_nan(b, value) if type_.is_float else value]
    value = without_nan(b, b.pick(type_)) if type_.is_float else b.pick(type_)
    return b.line(f"llvm.store {value}, {place} {{alignment = 1}} : {type_}, !llvm.ptr")


def observe_array(b, array):
    index = b.fresh(INDEX)
    b.line(f"affine.for {index} = 0 to {LENGTH} {{")
    observe(b, array.load(b, index))
    b.line("}")


ACCESSES = {access_array: 5, access_variable: 3, access_punned: 2}
