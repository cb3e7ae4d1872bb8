"""Ways to give a value or an address again, which a pass that misreads LangRef gets wrong."""

from .builder import I32, I64


def through_integers(b, pointer):
    """Made from the address of another object, and the distance to this one."""
    if not b.side.chance(0.06):
        return pointer
    other = b.address_of(b.side.one_of(["integers", "floats", "one"]))
    start, end = (b.op(I64, f"llvm.ptrtoint {p} : !llvm.ptr to i64") for p in (other, pointer))
    distance = b.arith("subi", end, start)
    if b.side.chance(0.8):
        distance = b.arith("muli", distance, b.opaque(I64, 1))
    return b.op("!llvm.ptr", f"llvm.inttoptr {b.arith('addi', start, distance)} : i64 to !llvm.ptr")


def unsettled(b):
    """Undefined, or poison."""
    kind = b.side.between(0, 3)
    if kind < 2:
        return b.op(I32, f"llvm.mlir.{('undef', 'poison')[kind]} : i32")
    if kind == 2:
        return b.by("addi", b.opaque(I32, 2**31 - 1), 5, " overflow<nsw>")
    never_written = f"llvm.alloca {b.constant(I64, 1)} x i32 : (i64) -> !llvm.ptr"
    return b.op(I32, f"llvm.load {b.once('!llvm.ptr', never_written)} : !llvm.ptr -> i32")


def with_frozen(b, value):
    """The integer, plus the difference between two uses of one frozen value."""
    if not b.side.chance(0.06):
        return value
    frozen, one = b.op(I32, f"llvm.freeze {unsettled(b)} : i32"), b.opaque(I32, 1)
    if b.side.chance(0.5):
        again = b.select(b.compare("eq", one, b.constant(I32, 1)), frozen, b.constant(I32, 12345))
    else:
        again = b.arith("muli", frozen, one)
    differs = b.compare("ne", b.resize(frozen, I64), b.resize(again, I64))
    return b.arith("xori", value, b.resize(differs, value.type, False))
