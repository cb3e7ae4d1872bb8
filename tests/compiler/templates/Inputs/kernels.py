"""Writes a program that gives every pair of edge values to each op that the library may hold as a
kernel, and prints a checksum for each op. Usage: kernels.py TARGET"""

import sys
from itertools import permutations, product

IS_X86 = sys.argv[1] == "x86_64"
HALVES = ["f16", "bf16"] * (sys.argv[1] != "riscv64")  # which has no kernels for them
FLOATS = [*HALVES, "f32", "f64", *["f80"] * IS_X86, "f128"]
UNANSWERED = {"f80" if IS_X86 else "f128", "bf16"}  # stock LLVM cannot convert between these
INTEGERS = ["i32", "i64", "i128"]
PREDICATES = "oeq oge ogt ole olt one ord ueq uge ugt ule ult une uno".split()
REALS = "0.0 -0.0 1.0 -1.0 0.1 2.5 -3.5 65520.0 1.00390625 1.0e-40 1.0e-310 3.0e9 -1.0e19 1.0e38"
SPECIALS = ["0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"]
WHOLES = [
    0,
    1,
    -1,
    2,
    7,
    -10,
    2**24 + 1,
    2**31,
    2**53 + 1,
    2**63,
    2**64 - 1,
    2**64,
    3**80,
]
WHOLES += [-(3**50), 2**113 + 1, 2**127 - 1, -(2**127)]
COUNT = len(WHOLES)

HEAD = f"""
memref.global @reals : memref<{COUNT}xf64> = dense<[{", ".join(REALS.split() + SPECIALS)}]>
memref.global @wholes : memref<{COUNT}xi128> = dense<{WHOLES}>
llvm.mlir.global constant @format("%s %lx\\n\\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
"""

CHECK = """
llvm.mlir.global constant @name{n}("{name}\\00")
func.func @check{n}() {{
  %reals = memref.get_global @reals : memref<{count}xf64>
  %wholes = memref.get_global @wholes : memref<{count}xi128>
  %start = arith.constant 1 : i128
  %factor = arith.constant 0x2360ED051FC65DA44385DF649FCCF645 : i128
  %half = arith.constant 64 : i128
  %all = affine.for %k = 0 to {pairs} iter_args(%sum = %start) -> i128 {{
    %i = affine.apply affine_map<(k) -> (k mod {count})>(%k)
    %j = affine.apply affine_map<(k) -> (k floordiv {count})>(%k)
    {body}
    %mixed = arith.xori %sum, %bits : i128
    %product = arith.muli %mixed, %factor : i128
    %high = arith.shrui %product, %half : i128
    %next = arith.xori %product, %high : i128
    affine.yield %next : i128
  }}
  %low = arith.trunci %all : i128 to i64
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %name = llvm.mlir.addressof @name{n} : !llvm.ptr
  llvm.call @printf(%format, %name, %low) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, !llvm.ptr, i64) -> i32
  return
}}
"""


def width(t):
    return int(t.lstrip("bfi"))


def resized(name, value, source, to):
    if width(source) == width(to):
        return f"{name} = arith.bitcast {value} : {source} to {to}"
    op = "ext" if width(to) > width(source) else "trunc"
    op += "f" if to in FLOATS else "ui" if op == "ext" else "i"
    return f"{name} = arith.{op} {value} : {source} to {to}"


def load(name, index, t):
    table, kept = ("%reals", "f64") if t in FLOATS else ("%wholes", "i128")
    fetch = f"{name}_kept = memref.load {table}[{index}] : memref<{COUNT}x{kept}>"
    return [fetch, resized(name, f"{name}_kept", kept, t)]


def both(t):
    return load("%a", "%i", t) + load("%b", "%j", t)


def as_bits(name, value, t):
    """All NaNs are alike."""
    if t not in FLOATS:
        return [resized(name, value, t, "i128")]
    return [
        f"{name}_nan = arith.cmpf uno, {value}, {value} : {t}",
        f"{name}_own = arith.bitcast {value} : {t} to i{width(t)}",
        resized(f"{name}_wide", f"{name}_own", f"i{width(t)}", "i128"),
        f"{name} = arith.select {name}_nan, %factor, {name}_wide : i128",
    ]


def quotient(t):
    """A quotient uses every bit of a type that is wider than the table's."""
    return [*both(t), f"%q = arith.divf %a, %b : {t}"]


def float_checks(t):
    for op in "addf subf mulf divf".split():
        yield f"{op}.{t}", [*quotient(t), f"%r = arith.{op} %q, %a : {t}"], t
    for op in ["arith.negf", "math.absf"]:
        yield f"{op}.{t}", [*quotient(t), f"%r = {op} %q : {t}"], t
    for p in PREDICATES:
        yield f"cmpf.{p}.{t}", [*both(t), f"%r = arith.cmpf {p}, %a, %b : {t}"], "i1"
    power = [*load("%a", "%i", t), *load("%n", "%j", "i32")]
    yield f"fpowi.{t}", [*power, f"%r = math.fpowi %a, %n : {t}, i32"], t


def rounding_checks(t):
    for op in "ceil floor round roundeven trunc".split():
        yield f"{op}.{t}", [*quotient(t), f"%r = math.{op} %q : {t}"], t
    for op in "nearbyint rint".split():
        yield f"{op}.{t}", [*quotient(t), f"%r = llvm.intr.{op}(%q) : ({t}) -> {t}"], t
    yield f"fma.{t}", [*quotient(t), f"%r = math.fma %q, %b, %a : {t}"], t


def conversion_checks(t, whole, sign):
    cast = f"%r = arith.{sign}itofp %a : {whole} to {t}"
    yield f"{sign}itofp.{whole}.{t}", [*load("%a", "%i", whole), cast], t
    yield f"fpto{sign}i.{t}.{whole}", [
        *quotient(t),
        f"%limit = arith.constant {2.0 ** (width(whole) - 1):.17e} : {t}",
        f"%size = math.absf %q : {t}",
        f"%zero = arith.constant 0.0 : {t}",
        f"%fits = arith.cmpf olt, %size, %limit : {t}",
        f"%x = arith.select %fits, {'%q' if sign == 's' else '%size'}, %zero : {t}",
        f"%r = arith.fpto{sign}i %x : {t} to {whole}",
    ], whole


def division_check(op):
    """By neither 0 nor -1."""
    guard = ["%c = arith.addi %b, %start : i128", "%ok = arith.cmpi ugt, %c, %start : i128"]
    guard.append("%d = arith.select %ok, %b, %start : i128")
    return f"{op}.i128", [*both("i128"), *guard, f"%r = arith.{op} %a, %d : i128"], "i128"


def complex_checks(t):
    z = f"complex<{t}>"
    made = [*quotient(t), f"%z = complex.create %a, %b : {z}", f"%w = complex.create %b, %q : {z}"]
    for op in "abs angle".split():
        yield f"complex.{op}.{t}", [*made, f"%r = complex.{op} %z : {z}"], t
    ops = dict.fromkeys("exp expm1 log log1p sqrt rsqrt sign sin cos tan tanh".split(), "%z")
    ops |= dict.fromkeys("div pow atan2".split(), "%z, %w")
    for (op, operands), part in product(ops.items(), ["re", "im"]):
        lines = [f"%y = complex.{op} {operands} : {z}", f"%r = complex.{part} %y : {z}"]
        yield f"complex.{op}.{part}.{t}", made + lines, t


def checks():
    """A name, the lines that give %r, and its type."""
    yield from map(division_check, "divsi divui remsi remui".split())
    for t in FLOATS[2:]:
        yield from float_checks(t)
        for whole, sign in product(INTEGERS, "su"):
            yield from conversion_checks(t, whole, sign)
    for source, to in permutations(FLOATS, 2):
        if width(source) != width(to) and {source, to} != UNANSWERED:
            yield f"{source}.{to}", [*quotient(source), resized("%r", "%q", source, to)], to
    for t in ["f32", "f64"]:
        yield from rounding_checks(t)
        yield from complex_checks(t)


def main():
    print(HEAD)
    calls = ""
    for n, (name, lines, t) in enumerate(checks()):
        body = "\n    ".join(lines + as_bits("%bits", "%r", t))
        print(CHECK.format(n=n, name=name, body=body, count=COUNT, pairs=COUNT**2))
        calls += f"  call @check{n}() : () -> ()\n"
    print(
        f"func.func @main() -> i32 {{\n{calls}  %0 = arith.constant 0 : i32\n  return %0 : i32\n}}"
    )


main()
