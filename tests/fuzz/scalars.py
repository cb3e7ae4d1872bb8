"""Statements that compute one value, on scalars or lane by lane."""

from program import I1, I64, Type

INT_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()


def is_integer(type_):
    return not type_.is_float and type_.bits > 1


def without_nan(b, value):
    """A NaN's sign and payload are unspecified, so they must never be seen."""
    return b.select(b.compare("uno", value, value), b.constant(value.type, 3.0), value)


def integer_binary(b):
    type_ = b.any_type(lambda t: not t.is_float)
    names = "addi addi addi subi subi muli andi ori xori xori"
    name = b.random.choice((names + " minsi maxsi minui maxui" * b.chance(0.3)).split())
    return [b.arith(name, b.pick(type_), b.pick(type_, 0.35))]


def integer_unary(b):
    type_ = b.any_type(lambda t: is_integer(t) and t.element != "index")
    return [b.arith("math." + b.random.choice(["absi", "ctlz", "cttz", "ctpop"]), b.pick(type_))]


def extended(b):
    type_ = b.any_type(lambda t: is_integer(t) and t.element != "index")
    operands = f"{b.pick(type_)}, {b.pick(type_)} : {type_}"
    if b.chance(0.4):
        carry = type_.of("i1")
        return b.multiple([type_, carry], f"arith.addui_extended {operands}, {carry}")
    return b.multiple([type_, type_], f"arith.mul{b.random.choice('su')}i_extended {operands}")


def shift(b):
    type_ = b.any_type(is_integer)
    if b.chance(0.6):
        count = b.constant(type_, b.random.randrange(min(type_.bits, b.random.choice([4, 128]))))
    else:
        count = b.arith("remui", b.pick(type_), b.constant(type_, type_.bits))
    return [b.arith(b.random.choice(["shli", "shrsi", "shrui"]), b.pick(type_), count)]


def divide(b):
    type_ = b.any_type(is_integer)
    # Stock MLIR lowers floordivsi wrongly above 64 bits: it adds 2**64 - 1 for -1.
    names = "divsi divui remsi remui ceildivsi ceildivui" + " floordivsi" * (type_.bits <= 64)
    name = b.random.choice(names.split())
    number = b.number(type_)
    if b.chance(0.6) and type_.spell(number) not in ("0", "-1"):
        return [b.arith(name, b.pick(type_), b.constant(type_, number))]
    divisor, one = b.pick(type_), b.constant(type_, 1)
    is_bad = b.compare("ule", b.arith("addi", divisor, one), one)
    return [b.arith(name, b.pick(type_), b.select(is_bad, one, divisor))]


def comparison(b, type_=None):
    type_ = type_ or b.any_type()
    predicate = b.random.choice(FLOAT_PREDICATES if type_.is_float else INT_PREDICATES)
    left = b.pick(type_, 0.05)
    if not type_.is_float and b.chance(0.15):
        masked = b.arith("andi", left, b.any_constant(type_))
        return [b.compare(predicate, masked, b.constant(type_, 0))]
    return [b.compare(predicate, left, b.pick(type_, 0.4))]


def condition(b):
    if b.chance(0.25):
        return b.pick(I1, 0.05)
    return comparison(b, b.any_type(lambda t: not t.lanes))[0]


def choose(b):
    type_ = b.any_type()
    by_lane = type_.lanes and b.chance(0.7)
    chosen = comparison(b, type_)[0] if by_lane else condition(b)
    return [b.select(chosen, b.pick(type_), b.pick(type_))]


def float_arithmetic(b):
    type_ = b.any_type(lambda t: t.is_float, Type("f64"))
    x, y = b.pick(type_), b.pick(type_)
    if b.chance(0.7):
        return [b.arith(b.random.choice(["addf", "subf", "mulf", "divf"]), x, y)]
    if b.chance(0.5):
        names = "negf math.absf math.sqrt math.floor math.ceil math.trunc math.roundeven"
        return [b.arith(b.random.choice(names.split()), x)]
    name = b.random.choice("math.copysign math.fma minimumf maximumf minnumf maxnumf".split())
    if name == "math.fma":
        return [b.arith(name, x, y, b.pick(type_))]
    result = b.arith(name, x, without_nan(b, y) if name == "math.copysign" else y)
    # Adding +0 hides the sign of a zero, which these two leave open.
    return [b.arith("addf", result, b.constant(type_, 0.0)) if "num" in name else result]


def float_to_integer(b, value, to, is_signed):
    limit = b.constant(value.type, 2.0 ** (min(to.bits, 100) - is_signed))
    zero = b.constant(value.type, 0.0)
    value = value if is_signed else b.arith("math.absf", value)
    fits = b.compare("olt", b.arith("math.absf", value), limit)
    return b.cast("fptosi" if is_signed else "fptoui", b.select(fits, value, zero), to)


def converted(b, value, to):
    source, is_signed = value.type, b.chance(0.5)
    if "index" in (source.element, to.element):
        name = "index_cast" if is_signed else "index_castui"
        if source.is_float or to.is_float:
            return converted(b, converted(b, value, to.of("i64")), to)
        return b.cast(name, value, to)
    if source.is_float and to.is_float:
        return b.cast("extf" if to.bits > source.bits else "truncf", value, to)
    if source.is_float != to.is_float and source.bits == to.bits and b.chance(0.4):
        if source.is_float:
            return b.cast("bitcast", without_nan(b, value), to)
        return without_nan(b, b.cast("bitcast", value, to))
    if source.is_float:
        return float_to_integer(b, value, to, is_signed)
    if to.is_float:
        return b.cast("sitofp" if is_signed else "uitofp", value, to)
    return b.cast(
        "trunci" if to.bits < source.bits else "extsi" if is_signed else "extui", value, to
    )


def convert(b):
    to = b.any_type()
    source = b.any_type(lambda t: t.lanes == to.lanes)
    return [converted(b, b.pick(source, 0.05), to)]


def as_word(b, value):
    """An i64 that depends on every specified bit of a scalar."""
    type_ = value.type
    if type_.is_float:
        value = b.cast("bitcast", without_nan(b, value), Type(f"i{type_.bits}"))
    if type_.bits > 64:
        high = b.arith("shrui", value, b.constant(type_, 63))
        return b.arith("addi", b.cast("trunci", value, I64), b.cast("trunci", high, I64))
    return b.cast("index_cast" if type_.element == "index" else "extsi", value, I64)


def observe(b, value):
    """Mixes a value into the checksum that the program prints."""
    place = b.op(None, f"memref.get_global @{b.name}_sum : memref<i64>")
    total = b.op(I64, f"memref.load {place}[] : memref<i64>")
    scalar = Type(value.type.element)
    parts = [
        b.op(scalar, f"vector.extract {value}[{lane}] : {scalar} from {value.type}")
        for lane in range(value.type.lanes)
    ]
    for part in parts or [value]:
        total = b.arith("muli", b.arith("xori", total, as_word(b, part)), b.constant(I64, 1000003))
        total = b.arith("xori", total, b.arith("shrui", total, b.constant(I64, 29)))
    b.line(f"memref.store {total}, {place}[] : memref<i64>")


def rearrange(b):
    type_ = b.any_type(lambda t: t.lanes, None)
    if not type_:
        return convert(b)
    scalar, lane = Type(type_.element), b.random.randrange(type_.lanes)
    x, y, one = b.pick(type_), b.pick(type_), b.pick(scalar)
    mask = [b.random.randrange(2 * type_.lanes) for _ in range(type_.lanes)]
    choices = [
        (type_, f"vector.broadcast {one} : {scalar} to {type_}"),
        (type_, f"vector.insert {one}, {x}[{lane}] : {scalar} into {type_}"),
        (scalar, f"vector.extract {x}[{lane}] : {scalar} from {type_}"),
        (type_, f"vector.shuffle {x}, {y} {mask} : {type_}, {type_}"),
    ]
    if not type_.is_float:
        kind = b.random.choice("add mul and or xor minsi maxui".split())
        choices.append((scalar, f"vector.reduction <{kind}>, {x} : {type_} into {scalar}"))
    return [b.op(*b.random.choice(choices))]


# Each kind of statement, and how common it is.
COMPUTATIONS = {
    integer_binary: 10,
    integer_unary: 1,
    extended: 0.5,
    shift: 3,
    divide: 2,
    comparison: 2,
    choose: 3,
    float_arithmetic: 3,
    convert: 4,
    rearrange: 2,
}
