"""Writes a program that runs one family of ops on edge values: scalar_ops.py FAMILY TYPE...

Each op is run on every pair of values from memory, and on a few pairs of constants, which the
reader and the builder fold. It prints a line for each op, with a checksum of the results.
"""

import random
import sys

FLOAT_BITS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "f80": 80, "f128": 128}
WIDTHS = [1, 7, 8, 24, 32, 33, 64, 65, 128]
NUMBERS = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.5, 0.1, 100.7, -1e-3, 65504.0, 1e-7, 1e30, 1e-40]


def bits_of(type):
    return 64 if type == "index" else FLOAT_BITS.get(type) or int(type[1:])


def edge_values(type):
    bits = bits_of(type)
    if type in FLOAT_BITS:
        exponent = {"f16": 5, "bf16": 8, "f32": 8, "f64": 11}.get(type, 15)
        infinity = (2 ** (exponent + (type == "f80")) - 1) << bits - 1 - exponent - (type == "f80")
        quiet = infinity | (infinity & -infinity) >> 1
        special = [infinity, infinity | 1 << bits - 1, quiet] + [1] * (
            bits <= 64
        )  # text loses wider ones
        return [f"{x:.17e}" for x in NUMBERS] + [f"0x{x:X}" for x in special]
    top = 1 << bits - 1
    values = [0, 1, 2, 3, 7, 63, 64, 65, -1, -2, -7, top, top - 1, top + 1, 2**64 - 1, 2**64]
    values += [random.Random(seed).getrandbits(bits) >> seed * bits // 4 for seed in range(4)]
    return [str(x) for x in sorted({(x + top) % (2 * top) - top for x in values})]


class Body:
    """The ops of one case, whose inputs are %a and %b, and the values to sum."""

    def __init__(self, type):
        self.type, self.lines, self.results = type, [], []

    def op(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def same(self, name, *operands):
        return self.op(f"{name} {', '.join(operands)} : {self.type}")

    def const(self, value):
        return self.op(f"arith.constant {value} : {self.type}")

    def cast(self, name, value, source, target):
        return value if source == target else self.op(f"{name} {value} : {source} to {target}")

    def sum(self, value, type):
        bits = bits_of(type)
        if type in FLOAT_BITS:  # a NaN's sign and payload may differ
            is_nan = self.op(f"arith.cmpf uno, {value}, {value} : {type}")
            mark = self.op(f"arith.constant 77.0 : {type}")
            value = self.op(f"arith.select {is_nan}, {mark}, {value} : {type}")
        cast = "arith.index_cast" if type == "index" else "arith.bitcast"
        value = self.cast(cast, value, type, f"i{bits}")
        for low in range(0, bits, 64):
            amount = self.op(f"arith.constant {low} : i{bits}")
            word = self.op(f"arith.shrui {value}, {amount} : i{bits}")
            cast = "arith.trunci" if bits > 64 else "arith.extui"
            self.results.append(self.cast(cast, word, f"i{bits}", "i64"))


def divisor(body):
    """%b, or 1 where dividing by it is undefined."""
    least = body.const(-(1 << bits_of(body.type) - 1))
    overflows = body.op(
        f"arith.andi {body.same('arith.cmpi eq,', '%a', least)}, "
        f"{body.same('arith.cmpi eq,', '%b', body.const(-1))} : i1"
    )
    bad = body.op(f"arith.ori {overflows}, {body.same('arith.cmpi eq,', '%b', body.const(0))} : i1")
    return body.same("arith.select", bad, body.const(1), "%b")


def amount(body):
    return body.same("arith.remui", "%b", body.const(bits_of(body.type)))


def integer_cases(type, case):
    bits = bits_of(type)
    for name in "addi subi muli andi ori xori minsi maxsi minui maxui".split():
        body = case(name)
        body.sum(body.same(f"arith.{name}", "%a", "%b"), type)
    divisions = ["divui", "remui"] + (
        ["ceildivui", "divsi", "remsi", "ceildivsi"] if bits > 1 else []
    )
    divisions += ["floordivsi"] if 1 < bits <= 64 else []  # stock MLIR's -1 has only 64 bits
    for name in divisions:
        body = case(name)
        body.sum(body.same(f"arith.{name}", "%a", divisor(body)), type)
    for name in "shli shrui shrsi".split():
        body = case(name)
        body.sum(body.same(f"arith.{name}", "%a", amount(body)), type)
    body = case("cmpi")
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split():
        body.sum(body.same(f"arith.cmpi {predicate},", "%a", "%b"), "i1")
    for name in "absi ctlz cttz ctpop".split():
        body = case(name)
        body.sum(body.same(f"math.{name}", "%a"), type)
    for name, second in [("addui", "i1"), ("mulsi", type), ("mului", type)]:
        body = case(f"{name}_extended")
        types = f"{type}, i1" if name == "addui" else type
        body.lines.append(f"%low, %high = arith.{name}_extended %a, %b : {types}")
        body.sum("%low", type)
        body.sum("%high", second)
    body = case("casts")
    for width in WIDTHS:
        for name in ["trunci"] if width < bits else ["extsi", "extui"]:
            body.sum(body.cast(f"arith.{name}", "%a", type, f"i{width}"), f"i{width}")
    for name in ["index_cast", "index_castui"]:
        body.sum(body.cast(f"arith.{name}", "%a", type, "index"), "index")
    for target in ["f16", "f32", "f64", "f128"] if bits <= 128 else []:
        body = case(f"to {target}")
        for name in ["sitofp", "uitofp"]:
            body.sum(body.cast(f"arith.{name}", "%a", type, target), target)
    if bits > 1:
        body = case("ipowi")
        base = body.same(
            "arith.select", body.same("arith.cmpi eq,", "%a", body.const(0)), body.const(1), "%a"
        )
        body.sum(body.same("math.ipowi", base, "%b"), type)
    body = case("memory")
    body.lines += [
        f"%m = memref.alloca() : memref<{type}>",
        f"memref.store %a, %m[] : memref<{type}>",
    ]
    body.sum(body.op(f"memref.load %m[] : memref<{type}>"), type)


def index_cases(type, case):
    groups = {
        "add sub mul and or xor maxs maxu mins minu": lambda body: "%b",
        "divs divu rems remu ceildivu": divisor,
        "floordivs": lambda body: body.same(
            "arith.muli", body.same("arith.ori", "%b", body.const(1)), body.const(2)
        ),
        "shl shrs shru": amount,
    }
    for names, second in groups.items():
        for name in names.split():
            body = case(name)
            body.sum(body.op(f"index.{name} %a, {second(body)}"), type)
    body = case("ceildivs")  # stock MLIR negates the dividend, and traps on a divisor of -1
    dividend = body.same("arith.ori", "%a", body.const(1))
    body.sum(body.op(f"index.ceildivs {dividend}, {groups['floordivs'](body)}"), type)
    body = case("cmp")
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split():
        body.sum(body.op(f"index.cmp {predicate}(%a, %b)"), "i1")
    body = case("casts")
    for name in ["casts", "castu"]:
        narrow = body.cast(f"index.{name}", "%a", type, "i8")
        body.sum(body.cast(f"index.{name}", narrow, "i8", type), type)
    for text, result in [("sizeof", type), ("constant -5", type), ("bool.constant true", "i1")]:
        body.sum(body.op(f"index.{text}"), result)


def float_to_int_cases(type, case):
    for width in WIDTHS[1:]:
        body = case(f"to i{width}")
        limit = body.const(f"{min(2.0 ** (width - 2), 60000.0 if type == 'f16' else 1e38):e}")
        fits = body.same("arith.cmpf olt,", body.same("math.absf", "%a"), limit)
        value = body.same("arith.select", fits, "%a", limit)
        body.sum(body.cast("arith.fptosi", value, type, f"i{width}"), f"i{width}")
        large = body.same(
            "arith.mulf", body.same("math.absf", value), body.const(1.0 if type == "f16" else 3.0)
        )
        body.sum(body.cast("arith.fptoui", large, type, f"i{width}"), f"i{width}")


def float_cases(type, case):
    binary = ["addf", "subf", "mulf", "divf", "remf"]
    binary += ["minimumf", "maximumf"] if bits_of(type) <= 64 else []  # or LLVM crashes
    for name in [f"arith.{name}" for name in binary] + ["math.copysign", "math.powf", "math.atan2"]:
        body = case(name)
        body.sum(body.same(name, "%a", "%b"), type)
    for name in ["minnumf", "maxnumf"]:  # either zero may be chosen
        body = case(name)
        body.sum(
            body.same("arith.addf", body.same(f"arith.{name}", "%a", "%b"), body.const(0.0)), type
        )
    unary = "absf sqrt rsqrt ceil floor trunc round roundeven exp exp2 expm1 log log2 log10 log1p"
    unary += " sin cos tan asin acos atan sinh cosh tanh"
    unary += " cbrt asinh acosh atanh erf erfc" if bits_of(type) <= 64 else ""
    for name in ["arith.negf"] + [f"math.{name}" for name in unary.split()]:
        body = case(name)
        body.sum(body.same(name, "%a"), type)
    if type != "bf16":  # LLVM rounds that twice; tests/compiler/floats checks it
        body = case("fma")
        body.sum(body.same("math.fma", "%a", "%b", "%a"), type)
    body = case("fpowi")
    for exponent in [0, 1, 5, -3]:
        body.sum(
            body.op(f"math.fpowi %a, {body.op(f'arith.constant {exponent} : i32')} : {type}, i32"),
            type,
        )
    exponent = body.cast("arith.extsi", body.same("arith.cmpf olt,", "%a", "%b"), "i1", "i32")
    body.sum(body.op(f"math.fpowi %a, {exponent} : {type}, i32"), type)
    body = case("cmpf")
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split():
        body.sum(body.same(f"arith.cmpf {predicate},", "%a", "%b"), "i1")
    body = case("classes")
    for name in ["isnan", "isfinite"]:
        body.sum(body.same(f"math.{name}", "%a"), "i1")
    for target in ["f16", "f32", "f64", "f128"] + (["bf16"] if bits_of(type) <= 64 else []):
        if bits_of(target) != bits_of(type) and (type, target) != ("bf16", "f128"):  # LLVM crashes
            body = case(f"to {target}")
            name = "arith.extf" if bits_of(target) > bits_of(type) else "arith.truncf"
            body.sum(body.cast(name, "%a", type, target), target)
    float_to_int_cases(type, case)


def complex_cases(type, case):
    whole = f"complex<{type}>"
    unary = "neg conj exp expm1 log log1p sqrt rsqrt sign sin cos tan tanh abs angle".split()
    for name in unary + "add sub mul div pow atan2 eq neq".split():
        body = case(name)
        operands = [body.op(f"complex.create %a, %b : {whole}")]
        if name not in unary:
            operands.append(body.op(f"complex.create %a, {body.const(0.5)} : {whole}"))
        result = body.op(f"complex.{name} {', '.join(operands)} : {whole}")
        if name in ["abs", "angle", "eq", "neq"]:
            body.sum(result, "i1" if "eq" in name else type)
        else:
            body.sum(body.op(f"complex.re {result} : {whole}"), type)
            body.sum(body.op(f"complex.im {result} : {whole}"), type)


def intrinsic(body, name, *operands, result=None, attrs=""):
    """Each operand is a name, or a name and its type."""
    names, types = zip(*[x if isinstance(x, tuple) else (x, body.type) for x in operands])
    call = f'"llvm.intr.{name}"({", ".join(names)}) {attrs}'
    return body.op(f"{call} : ({', '.join(types)}) -> {result or body.type}")


def sum_pair(body, name, operands, second):
    pair = f"!llvm.struct<({body.type}, {second})>"
    value = intrinsic(body, name, *operands, result=pair)
    return [body.op(f"llvm.extractvalue {value}[{i}] : {pair}") for i in range(2)]


def integer_intrinsic_cases(type, case):
    for name in [sign + name for sign in "su" for name in "min max add.sat sub.sat".split()]:
        body = case(name)
        body.sum(intrinsic(body, name, "%a", "%b"), type)
    for name in [f"{sign}{name}.with.overflow" for sign in "su" for name in ["add", "sub", "mul"]]:
        body = case(name)
        value, wrapped = sum_pair(body, name, ["%a", "%b"], "i1")
        body.sum(value, type)
        body.sum(wrapped, "i1")
    for sign in "su":
        body = case(f"{sign}shl.sat, {sign}cmp")
        body.sum(intrinsic(body, f"{sign}shl.sat", "%a", amount(body)), type)
        body.sum(intrinsic(body, f"{sign}cmp", "%a", "%b", result="i2"), "i2")
    for name in ["ctpop", "bitreverse"] + ["bswap"] * (bits_of(type) % 16 == 0):
        body = case(name)
        body.sum(intrinsic(body, name, "%a"), type)
    for name, flag in [("abs", "int_min"), ("ctlz", "zero"), ("cttz", "zero")]:
        body = case(name)
        body.sum(intrinsic(body, name, "%a", attrs=f"<{{is_{flag}_poison = false}}>"), type)
    for name in ["fshl", "fshr"]:
        body = case(name)
        body.sum(intrinsic(body, name, "%a", body.same("llvm.mul", "%a", "%b"), "%b"), type)
        body.sum(intrinsic(body, name, "%a", "%a", "%b"), type)
        body.sum(intrinsic(body, name, "%a", "%b", body.const(bits_of(type) // 3)), type)


def float_intrinsic_cases(type, case):
    unary = "fabs sqrt ceil floor trunc round roundeven rint nearbyint exp exp2 exp10 log log2"
    for name in f"{unary} log10 sin cos tan asin acos atan sinh cosh tanh".split():
        body = case(name)
        body.sum(intrinsic(body, name, "%a"), type)
    signed_zeros = ["minimum", "maximum"] * (bits_of(type) <= 64)  # LLVM fails on wider ones
    for name in "copysign minnum maxnum pow atan2".split() + signed_zeros:
        body = case(name)  # adding zero hides which zero was chosen
        body.sum(body.same("llvm.fadd", intrinsic(body, name, "%a", "%b"), body.const(0.0)), type)
    body = case("is.fpclass")
    for mask in [1 << bit for bit in range(10)] + [0, 3, 96, 264, 504, 516, 519, 1023]:
        attrs = f"<{{bit = {mask} : i32}}>"
        body.sum(intrinsic(body, "is.fpclass", "%a", result="i1", attrs=attrs), "i1")
    body = case("sincos")
    for value in sum_pair(body, "sincos", ["%a"], type):
        body.sum(value, type)
    body = case("frexp, ldexp")
    is_small = body.same("arith.cmpf olt,", intrinsic(body, "fabs", "%a"), body.const(1000.0))
    small = body.same("arith.select", is_small, "%a", body.const(-2.5))
    fraction, exponent = sum_pair(body, "frexp", [small], "i32")
    body.sum(fraction, type)
    body.sum(intrinsic(body, "ldexp", "%b", (exponent, "i32")), type)
    for name in ["lround", "llround", "lrint", "llrint"]:
        body.sum(intrinsic(body, name, small, result="i64"), "i64")


def mixed(body, hash):
    lines = list(body.lines)
    for i, result in enumerate(body.results):
        lines.append(f"%h{i} = func.call @mix({hash}, {result}) : (i64, i64) -> i64")
        hash = f"%h{i}"
    return "\n".join(lines), hash


def write_case(symbol, title, body, values):
    type, table = body.type, f"memref<{len(values)}x{body.type}>"
    ops, hash = mixed(body, "%hash")
    print(f"func.func @{symbol}() {{\n%table = memref.get_global @{type}_values : {table}")
    print(f"%zero = arith.constant 0 : i64\n%sum = affine.for %i = 0 to {len(values)}")
    print(f"iter_args(%outer = %zero) -> i64 {{\n%row = affine.for %j = 0 to {len(values)}")
    print(f"iter_args(%hash = %outer) -> i64 {{\n%a = memref.load %table[%i] : {table}")
    print(f"%b = memref.load %table[%j] : {table}\n{ops}\naffine.yield {hash} : i64\n}}")
    print("affine.yield %row : i64\n}")
    total = "%sum"
    for i in range(0 if "math." in ops and type in FLOAT_BITS or "complex." in ops else 2):
        a, b = random.Random(f"{symbol} {i}").choices(values, k=2)
        ops, hash = mixed(body, total)
        print(f"%folded{i} = scf.execute_region -> i64 {{\n%a = arith.constant {a} : {type}")
        print(f"%b = arith.constant {b} : {type}\n{ops}\nscf.yield {hash} : i64\n}}")
        total = f"%folded{i}"
    print(f'vector.print str "{type} {title} "\nvector.print {total} : i64\nreturn\n}}')


def main():
    families = dict(
        integer=integer_cases, index=index_cases, float=float_cases, complex=complex_cases
    )
    families.update(llvm_integer=integer_intrinsic_cases, llvm_float=float_intrinsic_cases)
    print("func.func @mix(%hash: i64, %word: i64) -> i64 {")
    print("%odd = arith.constant 0x2545F4914F6CDD1D : i64\n%half = arith.constant 29 : i64")
    print("%x = arith.addi %hash, %word : i64\n%y = arith.muli %x, %odd : i64")
    print("%z = arith.shrui %y, %half : i64\n%r = arith.xori %y, %z : i64\nreturn %r : i64\n}")
    symbols = []
    for type in sys.argv[2:]:
        values, cases = edge_values(type), {}
        print(
            f"memref.global @{type}_values : memref<{len(values)}x{type}>",
            f"= dense<[{', '.join(values)}]>",
        )
        families[sys.argv[1]](type, lambda title: cases.setdefault(title, Body(type)))
        for title, body in cases.items():
            symbols.append(f"case{len(symbols)}")
            write_case(symbols[-1], title, body, values)
    calls = "\n".join(f"call @{symbol}() : () -> ()" for symbol in symbols)
    print(
        f"func.func @main() -> i32 {{\n{calls}\n%ok = arith.constant 0 : i32\nreturn %ok : i32\n}}"
    )


if __name__ == "__main__":
    main()
