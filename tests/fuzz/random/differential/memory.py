"""Statements on memory: arrays that may overlap, variables, and bytes used at many types."""

from dataclasses import dataclass

from .builder import I8, I32, I64, INDEX, type_of
from .checksum import observe_memory
from .disguises import through_integers
from .idioms import either
from .scalars import INT_OPS, condition, without_nan

LENGTH = 96  # of an array; the globals that they are windows on are twice as long
POOL = 256  # edge values of each type, from which each round takes its inputs and its arrays
PUNNED_BYTES = 32
STORED = [type_of(name) for name in "i8 i16 i32 i64 f32 f64".split()]


@dataclass(frozen=True)
class Memref:
    value: str
    element: str

    def place(self, b, index):
        return f"{self.value}[{b.resize(index, INDEX, b.chance(0.8))}] : {self.value.type}"

    def load(self, b, index, type_=None):
        if type_:
            return b.op(type_, f"vector.load {self.place(b, index)}, {type_}")
        return b.op(self.element, f"memref.load {self.place(b, index)}")

    def store(self, b, value, index):
        if value.type.lanes:
            return b.line(f"vector.store {value}, {self.place(b, index)}, {value.type}")
        return b.line(f"memref.store {value}, {self.place(b, index)}")


@dataclass(frozen=True)
class Pointer:
    value: str
    element: str

    def place(self, b, index):
        if index.type == INDEX or b.chance(0.6):
            index = b.resize(index, I64, b.chance(0.8))
        types = f"(!llvm.ptr, {index.type}) -> !llvm.ptr, {self.element}"
        place = b.op("!llvm.ptr", f"llvm.getelementptr inbounds {self.value}[{index}] : {types}")
        return through_integers(b, place)

    def load(self, b, index, type_=None):
        type_, place = type_ or self.element, self.place(b, index)
        return b.op(type_, f"llvm.load {place} {{alignment = 1}} : !llvm.ptr -> {type_}")

    def store(self, b, value, index):
        place = self.place(b, index)
        b.line(f"llvm.store {value}, {place} {{alignment = 1}} : {value.type}, !llvm.ptr")


def bounded(b, type_, most):
    """From 0 to `most`."""
    if b.chance(0.35):
        return b.constant(type_, b.between(0, most))
    if most & most + 1:
        return b.by("remui", b.pick(type_, 0), most + 1)
    return b.by("andi", b.pick(type_, 0), most)


def whole_memref(b, element):
    type_ = f"memref<{2 * LENGTH}x{element}>"
    return b.once(type_, f"memref.get_global @memref_{element} : {type_}")


def view(b, element, offset, sizes, strides, type_):
    whole = whole_memref(b, element)
    layout = f"offset: [{offset}], sizes: [{sizes}], strides: [{strides}]"
    return b.op(type_, f"memref.reinterpret_cast {whole} to {layout} : {whole.type} to {type_}")


def open_global(b, element):
    """A window on one. Two may overlap, at a distance known only when the program runs."""
    is_memref = b.chance(b.memref_chance)
    if is_memref:
        whole = Memref(whole_memref(b, element), element)
    else:
        whole = Pointer(b.address_of(f"array_{element}"), element)
    if b.chance(0.35):
        return whole
    offset = bounded(b, INDEX if is_memref else I64, b.one_of([1, 3, 7, 15, 31, LENGTH - 1]))
    if not is_memref:
        return Pointer(whole.place(b, offset), element)
    stride = b.one_of(["?", "1", "1", "1"])
    type_ = f"memref<{LENGTH}x{element}, strided<[{stride}], offset: ?>>"
    step = 1 if stride == "1" else b.opaque(INDEX, 1)
    return Memref(view(b, element, offset, LENGTH, step, type_), element)


def parameter_array(b, element):
    """Only its type means anything."""
    if b.chance(b.memref_chance):
        return Memref(b.fresh(f"memref<?x{element}, strided<[1], offset: ?>>"), element)
    return Pointer(b.fresh("!llvm.ptr"), element)


def open_like(b, array):
    """What to pass for such a parameter."""
    offset, element = bounded(b, INDEX, b.one_of([3, 63])), array.element
    if isinstance(array, Memref):
        return view(b, element, offset, b.constant(INDEX, LENGTH), 1, array.value.type)
    own = [other for other in b.arrays if isinstance(other, Pointer) and other.element == element]
    if own and b.chance(0.5):
        return b.one_of(own).value
    return Pointer(b.address_of(f"array_{element}"), element).place(b, offset)


def alloca(b, type_):
    return b.once("!llvm.ptr", f"llvm.alloca {b.constant(I32, 1)} x {type_} : (i32) -> !llvm.ptr")


def copy(b, name, to, source, size):
    operands, types = f"{to}, {source}, {b.constant(I64, size)}", f"!llvm.ptr, {source.type}, i64"
    if name != "memset" and b.chance(0.4):
        b.line(f"llvm.call @{name}({operands}) : ({types}) -> !llvm.ptr")
    else:
        b.line(f'"llvm.intr.{name}"({operands}) <{{isVolatile = false}}> : ({types}) -> ()')


def open_local(b, element):
    """In the frame, on the stack beyond it, or on the heap."""
    size, kind = LENGTH * element.bits // 8, b.between(0, 2)
    if kind == 0:
        local = alloca(b, f"!llvm.array<{LENGTH} x {element}>")
    elif kind == 1:
        count = b.opaque(I32, LENGTH + b.between(0, 5))
        local = b.op("!llvm.ptr", f"llvm.alloca {count} x {element} : (i32) -> !llvm.ptr")
    else:
        local = b.op(
            "!llvm.ptr", f"llvm.call @malloc({b.constant(I64, size)}) : (i64) -> !llvm.ptr"
        )
    copy(b, "memcpy", local, b.address_of(f"array_{element}"), size)
    return Pointer(local, element), kind == 2


def close_local(b, array, is_on_heap):
    observe_memory(b, array.value, array.element, LENGTH)
    if is_on_heap:
        b.line(f"llvm.call @free({array.value}) : (!llvm.ptr) -> ()")


def open_variables(b, size):
    """Allocas for a pass to turn into values."""
    b.variables, b.punned = [], None
    for _ in range(b.one_of([0, 0, 1, 3]) * (size > 20)):
        type_ = b.any_type(lambda t: t != INDEX)
        place = b.op(None, f"llvm.alloca {b.constant(I32, 1)} x {type_} : (i32) -> !llvm.ptr")
        b.line(f"llvm.store {b.pick(type_)}, {place} : {type_}, !llvm.ptr")
        b.variables.append((type_, place))
    if size > 20 and b.chance(0.3):
        b.punned = alloca(b, f"!llvm.array<{PUNNED_BYTES // 8} x i64>")
        copy(b, "memcpy", b.punned, b.address_of("integers"), PUNNED_BYTES)


def open_all(b, given, size):
    """All that a function of this size accesses. Returns what `close_local` takes, if anything."""
    is_large = size >= 80
    b.arrays = given + [open_global(b, b.one_of(b.elements)) for _ in range(3 if is_large else 1)]
    local = open_local(b, b.one_of(b.elements)) if is_large and b.chance(0.25) else ()
    b.arrays += local[:1]
    open_variables(b, size)
    return local


def any_index(b, limit=LENGTH):
    type_ = b.one_of([INDEX, b.any_type(lambda t: t in (INDEX, I64, I32), INDEX)])
    if b.chance(0.4):
        return b.constant(type_, b.between(0, b.one_of([2, limit - 1])))
    index = bounded(b, type_, b.one_of([1, 3, 15]))
    return b.by("addi", index, b.between(0, b.one_of([2, limit - 16]))) if b.chance(0.5) else index


def access_array(b):
    array = b.one_of(b.arrays)
    vector = b.any_type(lambda t: t.lanes and t.element == array.element, None)
    vector = vector if "[?]" not in array.value.type and b.chance(0.5) else None
    index = any_index(b, LENGTH - (vector.lanes if vector else 0))
    if b.chance(0.55):
        return [array.load(b, index, vector)]
    return array.store(b, b.pick(vector or array.element), index)


def update_array(b):
    """A load whose one use may take it as an operand, perhaps with a store in the way."""
    array, other, index = b.one_of(b.arrays), b.one_of(b.arrays), any_index(b)
    value = array.load(b, index)
    if b.chance(0.4):
        other.store(b, b.pick(other.element), index)
    name = b.one_of(["addf", "subf", "mulf"] if value.type.is_float else INT_OPS)
    value = b.arith(name, *b.shuffled([value, b.pick(value.type, 0.3)]))
    return [value] if b.chance(0.5) else array.store(b, value, index)


def look_up(b):
    """In constant data."""
    element = b.any_type(lambda t: t in STORED)
    type_ = f"memref<{POOL}x{element}>"
    table = b.once(type_, f"memref.get_global @pool_{element} : {type_}")
    return [Memref(table, element).load(b, any_index(b))]


def guarded_load(b):
    """It faults if it is moved out of its branch."""
    array, index = b.one_of(b.arrays), b.pick(INDEX, 0)
    is_inside = b.compare("ult", index, b.constant(INDEX, LENGTH))
    arms = [lambda: array.load(b, index), lambda: b.pick(array.element)]
    return [either(b, is_inside, array.element, *arms)]


def access_variable(b):
    if not b.variables:
        return access_array(b)
    type_, place = b.one_of(b.variables)
    if b.chance(0.05):
        other = b.one_of([place for other, place in b.variables if other == type_])
        place = b.op(None, f"llvm.select {condition(b)}, {place}, {other} : i1, !llvm.ptr")
    if not str(type_).endswith("xi1>"):  # LLVM stores a mask wrongly unless it is promoted
        place = through_integers(b, place)
    volatile = "volatile " * b.chance(0.03)
    if b.chance(0.5):
        return [b.op(type_, f"llvm.load {volatile}{place} : !llvm.ptr -> {type_}")]
    return b.line(f"llvm.store {volatile}{b.pick(type_)}, {place} : {type_}, !llvm.ptr")


def access_punned(b):
    if not b.punned:
        return access_variable(b)
    type_, is_run = b.any_type(lambda t: t in STORED), b.chance(0.2)
    size = b.between(1, 24) if is_run else type_.bits // 8
    step = 1 if is_run or b.chance(0.1) else size
    place = b.offset(b.punned, b.between(0, PUNNED_BYTES - size) // step * step)
    if is_run and b.chance(0.4):
        return copy(b, "memset", place, b.pick(I8, 0.6), size)
    if is_run:
        source = b.offset(b.punned, b.between(0, PUNNED_BYTES - size))
        return copy(b, "memmove", place, source, size)
    if b.chance(0.5):
        value = b.op(type_, f"llvm.load {place} {{alignment = 1}} : !llvm.ptr -> {type_}")
        return [without_nan(b, value) if type_.is_float else value]
    value = without_nan(b, b.pick(type_)) if type_.is_float else b.pick(type_)
    return b.line(f"llvm.store {value}, {place} {{alignment = 1}} : {type_}, !llvm.ptr")


ACCESSES = {
    access_array: 6,
    update_array: 2,
    look_up: 1,
    guarded_load: 1,
    access_variable: 5,
    access_punned: 5,
}
