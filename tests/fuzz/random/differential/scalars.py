"""Statements that compute a value or two, on scalars or lane by lane."""

from .builder import F64, I1, type_of

INT_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
INT_OPS = "addi addi addi subi subi muli muli andi ori xori xori".split()
EXTREMA = "minsi maxsi minui maxui".split()
SHIFTS = "shli shrsi shrui".split()
FLOAT_OPS = "addf addf subf mulf mulf divf".split()


def is_integer(type_):
    return not type_.is_float and type_.bits > 1


def is_sized_integer(type_):
    return is_integer(type_) and type_.element != "index"


def is_scalar_integer(type_):
    return is_integer(type_) and not type_.lanes


def without_nan(b, value):
    """A NaN's sign and payload are unspecified, so they must never be seen."""
    return b.select(b.compare("uno", value, value), b.constant(value.type, 3.0), value)


def integer_binary(b):
    type_ = b.any_type(lambda t: not t.is_float)
    name = b.one_of(EXTREMA if b.chance(0.1) else INT_OPS)
    return [b.arith(name, b.pick(type_, 0.05), b.pick(type_, 0.3))]


def integer_unary(b):
    name = b.one_of(["math.absi", "math.ctlz", "math.cttz", "math.ctpop"])
    return [b.arith(name, b.pick(b.any_type(is_sized_integer)))]


def intrinsic(b):
    type_ = b.any_type(lambda t: is_sized_integer(t) and t.bits in (8, 16, 32, 64))
    names = {"sadd.sat": 2, "uadd.sat": 2, "ssub.sat": 2, "usub.sat": 2, "fshl": 3, "fshr": 3}
    name = b.one_of([*names, "bitreverse", *["bswap"] * (type_.bits > 8)])
    types = [type_] * names.get(name, 1)
    signature = f"({', '.join(types)}) -> {type_}"
    return [b.op(type_, f"llvm.intr.{name}({', '.join(b.picks(types))}) : {signature}")]


def extended(b):
    type_ = b.any_type(is_sized_integer)
    operands, carry = f"{b.pick(type_)}, {b.pick(type_, 0.3)}", type_.of("i1")
    if type_.bits in (8, 16, 32, 64) and not type_.lanes and b.chance(0.5):
        name = b.one_of("su") + b.one_of(["add", "sub", "mul"])
        pair, parts = f"!llvm.struct<({type_}, i1)>", [type_, I1]
        signature = f"({type_}, {type_}) -> {pair}"
        both = b.op(None, f'"llvm.intr.{name}.with.overflow"({operands}) : {signature}')
        return [b.op(t, f"llvm.extractvalue {both}[{i}] : {pair}") for i, t in enumerate(parts)]
    if b.chance(0.4):
        return b.multiple([type_, carry], f"arith.addui_extended {operands} : {type_}, {carry}")
    return b.multiple([type_, type_], f"arith.mul{b.one_of('su')}i_extended {operands} : {type_}")


def shift_count(b, type_):
    if b.chance(0.65):
        return b.constant(type_, b.between(0, min(type_.bits - 1, b.one_of([3, 127]))))
    if type_.bits & type_.bits - 1:
        return b.by("remui", b.pick(type_), type_.bits)
    return b.by("andi", b.pick(type_), type_.bits - 1)


def shift(b):
    type_ = b.any_type(is_integer)
    return [b.arith(b.one_of(SHIFTS), b.pick(type_), shift_count(b, type_))]


def division(b, type_):
    # Stock MLIR lowers floordivsi wrongly above 64 bits: it adds 2**64 - 1 for -1.
    rounded = ["ceildivsi", "ceildivui", *["floordivsi"] * (type_.bits <= 64)]
    return b.one_of(rounded if b.chance(0.15) else ["divsi", "divui", "remsi", "remui"])


def is_divisor(b, value):
    """Neither 0 nor -1."""
    return b.compare("ugt", b.by("addi", value, 1), b.constant(value.type, 1))


def divide(b):
    type_ = b.any_type(is_integer)
    name, number = division(b, type_), b.number(type_)
    if b.chance(0.7) and type_.spell(number) not in ("0", "-1"):
        return [b.by(name, b.pick(type_), number)]
    divisor = b.pick(type_)
    divisor = b.select(is_divisor(b, divisor), divisor, b.constant(type_, 1))
    return [b.arith(name, b.pick(type_), divisor)]


def comparison(b, type_=None):
    type_ = type_ or b.any_type()
    predicate = b.one_of(FLOAT_PREDICATES if type_.is_float else INT_PREDICATES)
    left = b.pick(type_, 0.03)
    if not type_.is_float and b.chance(0.15):
        masked = b.arith("andi", left, b.any_constant(type_))
        return [b.compare(b.one_of([predicate, "eq", "ne"]), masked, b.constant(type_, 0))]
    return [b.compare(predicate, left, b.pick(type_, 0.4))]


def condition(b):
    if I1 in b.visible and b.chance(0.3):
        return b.pick(I1, 0.05)
    return comparison(b, b.any_type(lambda t: not t.lanes))[0]


def choose(b):
    type_ = b.any_type()
    chosen = comparison(b, type_)[0] if b.chance(0.7 if type_.lanes else 0.4) else condition(b)
    return [b.select(chosen, b.pick(type_, 0.2), b.pick(type_, 0.2))]


def float_arithmetic(b):
    type_ = b.any_type(lambda t: t.is_float, None)
    if not type_:
        return integer_binary(b)
    x = b.pick(type_)
    if type_.bits == 16 or b.chance(0.7):
        return [b.arith(b.one_of(FLOAT_OPS), x, b.pick(type_, 0.2))]
    if b.chance(0.5):
        names = "negf math.absf math.sqrt math.floor math.ceil math.trunc math.roundeven"
        return [b.arith(b.one_of(names.split()), x)]
    y = b.pick(type_)
    name = b.one_of("math.copysign math.fma minimumf maximumf minnumf maxnumf".split())
    if name == "math.fma":
        return [b.arith(name, x, y, b.pick(type_))]
    if "num" in name:
        # Adding +0 hides the sign of a zero, which these two leave open.
        return [b.by("addf", b.arith(name, x, y), 0.0)]
    return [b.arith(name, x, without_nan(b, y) if name == "math.copysign" else y)]


def float_to_integer(b, value, to, is_signed):
    limit = b.constant(value.type, 2.0 ** (min(to.bits, 100) - is_signed))
    size = b.arith("math.absf", value)
    fits = b.compare("olt", size, limit)
    value = b.select(fits, value if is_signed else size, b.constant(value.type, 0.0))
    return b.cast("fptosi" if is_signed else "fptoui", value, to)


def converted(b, value, to):
    source, is_signed = value.type, b.chance(0.5)
    if not source.is_float and not to.is_float:
        return b.resize(value, to, is_signed)
    ends = {source.element, to.element}
    # A half is rounded only from f32: from anything wider, libraries differ.
    for odd, step in (("index", "i64"), ("f16", "f32"), ("bf16", "f32")):
        if odd in ends and step not in ends:
            return converted(b, converted(b, value, to.of(step)), to)
    if source.is_float and to.is_float:
        return b.cast("extf" if to.bits > source.bits else "truncf", value, to)
    if source.bits == to.bits and b.chance(0.4):
        if source.is_float:
            return b.cast("bitcast", without_nan(b, value), to)
        return without_nan(b, b.cast("bitcast", value, to))
    if source.is_float:
        return float_to_integer(b, value, to, is_signed)
    return b.cast("sitofp" if is_signed else "uitofp", value, to)


def convert(b):
    to = b.any_type()
    fallback = to.of(F64 if to.element == "i32" else "i32")
    source = b.any_type(lambda t: t.lanes == to.lanes and t != to, fallback)
    return [converted(b, b.pick(source, 0.03), to)]


def rearrange(b):
    type_ = b.any_type(lambda t: t.lanes, None)
    if not type_:
        return convert(b)
    scalar, lane, kind = type_of(type_.element), b.between(0, type_.lanes - 1), b.between(0, 5)
    if kind == 0:
        return [b.op(type_, f"vector.broadcast {b.pick(scalar)} : {scalar} to {type_}")]
    x = b.pick(type_)
    if b.chance(0.2):
        lane = b.by("remui", b.pick(type_of("index")), type_.lanes)
    if kind == 1:
        text = f"vector.insert {b.pick(scalar)}, {x}[{lane}] : {scalar} into {type_}"
        return [b.op(type_, text)]
    if kind == 2:
        return [b.op(scalar, f"vector.extract {x}[{lane}] : {scalar} from {type_}")]
    if kind == 3 and not type_.is_float:
        name = b.one_of("add mul and or xor minsi maxsi minui maxui".split())
        return [b.op(scalar, f"vector.reduction <{name}>, {x} : {type_} into {scalar}")]
    to = b.any_type(lambda t: t.lanes and t.element == type_.element)
    start, step = b.between(0, type_.lanes), b.one_of([0, 1, 2, -1, None, None])
    places = [b.bits(8) if step is None else start + i * step for i in range(to.lanes)]
    mask = [place % (2 * type_.lanes) for place in places]
    return [b.op(to, f"vector.shuffle {x}, {b.pick(type_)} {mask} : {type_}, {type_}")]


# Each kind of statement, and how common it is.
COMPUTATIONS = {
    integer_binary: 16,
    integer_unary: 2,
    intrinsic: 1,
    extended: 1,
    shift: 5,
    divide: 3,
    comparison: 3,
    choose: 5,
    float_arithmetic: 7,
    convert: 6,
    rearrange: 4,
}
