"""Prints MLIR that counts where a division by a constant differs from one by a variable."""

OPS = ("divsi", "remsi", "divui", "remui")
SMALL = (2, 3, 5, 6, 7, 8, 10, 14, 19, 100, 125, 641, 1000000007, 10**18 + 9)


def divisors(bits):
    top = 1 << (bits - 1)
    magnitudes = [d for d in (*SMALL, top - 1, top // 2, top // 2 + 1, top // 3) if d < top]
    return sorted({*magnitudes, *(-d for d in magnitudes), -top})


def check(bits, divisor):
    """Tries the extremes, the neighbours of multiples, and random numbers."""
    t = f"i{bits}"
    name = f"check_{bits}_{divisor % (1 << bits)}"
    print(f"""func.func @{name}(%v: {t}) -> i64 attributes {{no_inline}} {{
  %d = arith.constant {divisor} : {t}
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %count = arith.constant 3000 : i64
  %wrong = scf.for %i = %zero to %count step %one iter_args(%n0 = %zero) -> i64 : i64 {{
    %x = func.call @sample_{bits}(%i, %v) : (i64, {t}) -> {t}""")
    for k, op in enumerate(OPS):
        print(f"""    %a{k} = arith.{op} %x, %d : {t}
    %b{k} = arith.{op} %x, %v : {t}
    %c{k} = arith.cmpi ne, %a{k}, %b{k} : {t}
    %e{k} = arith.extui %c{k} : i1 to i64
    %n{k + 1} = arith.addi %n{k}, %e{k} : i64""")
    print("    scf.yield %n4 : i64\n  }\n  return %wrong : i64\n}")


def sample(bits):
    t = f"i{bits}"
    print(f"""func.func @sample_{bits}(%i: i64, %d: {t}) -> {t} attributes {{no_inline}} {{
  %mixer = arith.constant 0x5851F42D4C957F2D : i64
  %three = arith.constant 3 : {t}
  %one = arith.constant 1 : {t}
  %top = arith.constant {-(1 << (bits - 1))} : {t}
  %product = arith.muli %i, %mixer : i64
  %random = arith.{"bitcast" if bits == 64 else "trunci"} %product : i64 to {t}
  %small = arith.{"bitcast" if bits == 64 else "trunci"} %i : i64 to {t}
  %jitter = arith.remui %small, %three : {t}
  %step = arith.subi %jitter, %one : {t}
  %few = arith.constant 12 : i64
  %is_early = arith.cmpi ult, %i, %few : i64
  %odd = arith.trunci %i : i64 to i1
  %quotient = arith.divui %random, %d : {t}
  %multiple = arith.muli %quotient, %d : {t}
  %none = arith.constant 0 : {t}
  %edge = arith.select %odd, %top, %none : {t}
  %later = arith.select %odd, %multiple, %random : {t}
  %base = arith.select %is_early, %edge, %later : {t}
  %x = arith.addi %base, %step : {t}
  return %x : {t}
}}""")


cases = [(bits, divisor) for bits in (8, 16, 32, 64) for divisor in divisors(bits)]
for width in (8, 16, 32, 64):
    sample(width)
for case in cases:
    check(*case)
print("func.func @main() -> i64 {\n  %s0 = arith.constant 0 : i64")
for n, (width, d) in enumerate(cases):
    print(f"""  %d{n} = arith.constant {d} : i{width}
  %w{n} = call @check_{width}_{d % (1 << width)}(%d{n}) : (i{width}) -> i64
  %s{n + 1} = arith.addi %s{n}, %w{n} : i64""")
print(f"  return %s{len(cases)} : i64\n}}")
