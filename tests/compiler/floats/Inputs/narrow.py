"""Checks ops on narrow floats against a table of each format's values. Usage: narrow.py COMMAND...

Every value is decoded; every value and every tie is encoded, with its neighbours on both sides;
and every pair of a type of up to 8 bits is computed on. Other inputs are seeded samples.
"""

import os
import itertools
import math
import operator
import sys
from fractions import Fraction

import numpy as np

from harness import Case, run, width

np.seterr(all="ignore")
rng = np.random.default_rng(1)
MODES = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]
SHAPES = [(), (16,), (2, 19), (3, 1)]
WIDE = {"f32": (np.float32, np.uint32), "f64": (np.float64, np.uint64)}


class Format:
    def __init__(self, name, exponent_bits, fraction_bits, bias):
        self.name = name
        self.has_infinity, self.is_signed = "FN" not in name, fraction_bits > 0
        self.has_nan = width(name) >= 8
        codes = np.arange(2 ** (exponent_bits + fraction_bits) + 1)
        exponent, fraction = codes >> fraction_bits, codes % 2 ** fraction_bits / 2 ** fraction_bits
        ladder = np.where((exponent == 0) & self.is_signed, np.ldexp(fraction, 1 - bias),
                          np.ldexp(1 + fraction, exponent - bias))
        self.least_normal = ladder[2 ** fraction_bits if self.is_signed else 0]
        self.has_one_zero = name.endswith("UZ")
        reserved = 2 ** fraction_bits if self.has_infinity else self.has_nan - self.has_one_zero
        # The finite magnitudes, and then the one that would come next.
        self.ladder = ladder[:len(ladder) - reserved]
        positive = np.concatenate([self.ladder[:-1], [np.nan] * reserved])
        if self.has_infinity:
            positive[-reserved] = np.inf
        self.values = np.concatenate([positive, -positive]) if self.is_signed else positive
        if self.has_one_zero:
            self.values[len(positive)] = np.nan

    def round(self, x, mode=MODES[0]):
        last = len(self.ladder) - 1
        size = np.clip(np.nan_to_num(abs(x), nan=np.inf), self.ladder[0], self.ladder[last])
        above = np.searchsorted(self.ladder, size)
        below = above - (self.ladder[above] != size)
        tie = (self.ladder[above] + self.ladder[below]) / 2
        is_negative = np.signbit(x) & self.is_signed
        tie_goes_out = (above % 2 == 0) | (not self.is_signed)
        goes_out = {"to_nearest_even": (size > tie) | (size == tie) & tie_goes_out,
                    "to_nearest_away": size >= tie, "toward_zero": False,
                    "downward": is_negative, "upward": ~is_negative}[mode]
        stays_finite = np.isfinite(x) & ("nearest" not in mode)
        inward = np.where(stays_finite, np.minimum(below, last - 1), below)
        code = np.where(goes_out, above, inward)
        largest = self.ladder[last - 1]
        overflow = np.inf if self.has_infinity else np.nan if self.has_nan else largest
        result = np.where(code == last, overflow, self.ladder[code])
        result = np.where(is_negative & ((code > 0) | (not self.has_one_zero)), -result, result)
        return np.where(np.isnan(x) & self.has_nan, np.nan, result)

    def sample(self, count):
        """Of the codes; all of them if there are so few."""
        total = len(self.values)
        return np.arange(total) if total <= count else rng.integers(total, size=count)


FORMATS = {row[0]: Format(*row) for row in [
    ("f16", 5, 10, 15), ("bf16", 8, 7, 127), ("tf32", 8, 10, 127), ("f8E5M2", 5, 2, 15),
    ("f8E4M3", 4, 3, 7), ("f8E3M4", 3, 4, 3), ("f8E4M3FN", 4, 3, 7), ("f8E5M2FNUZ", 5, 2, 16),
    ("f8E4M3FNUZ", 4, 3, 8), ("f8E4M3B11FNUZ", 4, 3, 11), ("f8E8M0FNU", 8, 0, 127),
    ("f6E2M3FN", 2, 3, 1), ("f6E3M2FN", 3, 2, 3), ("f4E2M1FN", 2, 1, 1)]}
SCALE = FORMATS["f8E8M0FNU"]


def values_of(name, bits):
    if name in WIDE:
        return bits.astype(WIDE[name][1]).view(WIDE[name][0]).astype(float)
    return FORMATS[name].values[bits] if name in FORMATS else bits.astype(float)


def rounded(name, x, mode=MODES[0]):
    return x.astype(WIDE[name][0]).astype(float) if name in WIDE else FORMATS[name].round(x, mode)


def to_odd(exact):
    """An f64 that every narrow format rounds as it would the exact number."""
    near = float(exact)
    if near == exact or int(np.float64(near).view(np.uint64)) % 2:
        return near
    return math.nextafter(near, math.inf if exact > near else -math.inf)


def cast(op, source, target, bits, expected, mode=""):
    body = f"%r = arith.{op} %a0 {mode} : <<{source}>> to <<{target}>>"
    return Case(body, [source, target], [bits]), expected


def edges(form, wide):
    """As bits of `wide`. Of the long tables, both ends and every 13th."""
    real, integer = WIDE[wide]
    points = np.sort(np.concatenate([form.ladder, (form.ladder[1:] + form.ladder[:-1]) / 2]))
    if len(points) > 70000:
        points = np.concatenate([points[:5000], points[::13], points[-5000:]])
    points = np.concatenate([points, [0, 1e-300, 1e-45, 3e38, 1e300, np.inf]])
    points = points.astype(real).view(integer)
    bits = np.concatenate([points, points + 1, points - 1]).view(real)
    return np.concatenate([bits, -bits]).view(integer)


def float_casts(form):
    name, codes = form.name, np.arange(len(form.values))
    for wide in WIDE:
        yield cast("extf", name, wide, codes, form.values)
        bits = edges(form, wide)
        for mode in MODES:
            some = bits if mode == MODES[0] or len(bits) < 9000 else bits[::11]
            yield cast("truncf", wide, name, some, form.round(values_of(wide, some), mode), mode)
    for other in FORMATS.values():
        if width(other.name) != width(name):
            op = "extf" if width(other.name) > width(name) else "truncf"
            codes = form.sample(4096)
            yield cast(op, name, other.name, codes, other.round(form.values[codes]))


def integer_casts(form):
    name = form.name
    ties = (form.ladder[1:] + form.ladder[:-1]) / 2
    for bits, op in itertools.product([8, 25, 32, 64, 128], ["sitofp", "uitofp"]):
        low, high = (-2 ** (bits - 1), 2 ** (bits - 1)) if op == "sitofp" else (0, 2 ** bits)
        usable = ties[(ties > 0.4) & (ties < float(high))]
        numbers = [sign * int(tie) + step for tie in rng.choice(usable, 150) for sign in (1, -1)
                   for step in (-1, 0, 1)]
        numbers = [n for n in numbers if low <= n < high] + [low, high - 1, 0]
        expected = form.round(np.array([to_odd(n) for n in numbers]))
        words = [np.array([n >> shift & 2 ** 64 - 1 for n in numbers], np.uint64)
                 for shift in (0, 64)]
        if bits <= 64:
            yield cast(op, f"i{bits}", name, words[0], expected)
            continue
        body = f"""%low = arith.extui %a0 : <<i64>> to <<i128>>
            %high = arith.extui %a1 : <<i64>> to <<i128>>
            %unit = arith.constant {{{2 ** 64}}} : <<i128>>
            %top = arith.muli %high, %unit : <<i128>>
            %whole = arith.ori %top, %low : <<i128>>
            %r = arith.{op} %whole : <<i128>> to <<{name}>>"""
        yield Case(body, ["i64", "i64", name], words), expected
    for op, low, high in ("fptosi", -2 ** 31, 2 ** 31), ("fptoui", 0, 2 ** 32):
        codes = form.sample(4096)
        codes = codes[(form.values[codes] >= low) & (form.values[codes] < high)]
        yield cast(op, name, "i32", codes, np.trunc(form.values[codes]) % 2 ** 32)


def pairs(form):
    if len(form.values) <= 256:
        return [grid.ravel() for grid in np.meshgrid(form.sample(256), form.sample(256))]
    a = form.sample(8192)
    return [np.tile(a, 2), np.concatenate([form.sample(8192), a ^ rng.integers(2048, size=len(a))])]


def fused(x, y, z):
    rough = x * y + z
    if not math.isfinite(rough) or not rough:
        return rough
    return to_odd(Fraction(x) * Fraction(y) + Fraction(z))


def arithmetic(form):
    name = form.name

    def op(text, inputs, exact):
        operands = ", ".join(f"%a{k}" for k in range(len(inputs)))
        # A NaN has no sign to keep where the format has no NaN.
        kept = np.ones(len(exact), bool) if form.has_nan else ~np.isnan(exact)
        case = Case(f"%r = {text} {operands} : <<{name}>>", [name] * (len(inputs) + 1),
                    [x[kept] for x in inputs])
        return case, form.round(exact[kept])

    a, b = pairs(form)
    x, y = form.values[a], form.values[b]
    for text, function in [("addf", np.add), ("subf", np.subtract), ("mulf", np.multiply),
                           ("divf", np.divide),
                           ("remf", np.fmod)]:
        yield op(f"arith.{text}", [a, b], function(x, y))
    yield op("arith.maximumf", [a, b], np.where((x == 0) & (y == 0), x + y, np.maximum(x, y)))
    signed = ~np.isnan(y)
    yield op("math.copysign", [a[signed], b[signed]], np.copysign(x, y)[signed])
    for predicate, function in [("olt", operator.lt), ("oeq", operator.eq), ("une", operator.ne)]:
        body = f"%r = arith.cmpf {predicate}, %a0, %a1 : <<{name}>>"
        yield Case(body, [name, name, "i1"], [a, b]), function(x, y) * 1.0
    a = form.sample(4096)
    x = form.values[a]
    unary = [("arith.negf", np.negative), ("math.absf", abs), ("math.sqrt", np.sqrt),
             ("math.floor", np.floor),
             ("math.roundeven", np.rint)]
    if width(name) <= 8 and form.is_signed:
        unary += [("math.exp", np.exp), ("math.tanh", np.tanh),
                  ("math.rsqrt", lambda v: 1 / np.sqrt(v))]
    for text, function in unary:
        yield op(text, [a], function(x))
    is_normal = np.isfinite(x) & (abs(x) >= form.least_normal)
    yield Case(f"%r = math.isnormal %a0 : <<{name}>>", [name, "i1"], [a]), is_normal * 1.0
    # Three halves of an odd significand is a tie, which the least addend must decide.
    codes = [rng.integers(len(form.values), size=1500) for _ in range(3)]
    if form.is_signed:
        codes[1][:500] = np.flatnonzero(form.values == 1.5)[0]
        codes[2][:500] = rng.choice([1, len(form.values) // 2 + 1], 500)
    rows = zip(*(form.values[column].tolist() for column in codes))
    yield op("math.fma", codes, np.array([fused(*row) for row in rows]))


def scaling(form):
    def op(text, source, scale, target, inputs, expected, mode=""):
        body = (f"%r = arith.scaling_{text} %a0, %a1 {mode}"
                f" : <<{source}>>, <<{scale}>> to <<{target}>>")
        return Case(body, [source, scale, target], inputs), expected

    name = form.name
    a, s = (grid.ravel() for grid in np.meshgrid(form.sample(64), np.arange(256)))
    for target in ["f16", "bf16", "f32", "f64"]:
        if width(target) > width(name):
            yield op("extf", name, SCALE.name, target, [a, s],
                     rounded(target, form.values[a] * SCALE.values[s]))
    scales = rng.uniform(0.01, 100, len(a)).astype(np.float32)
    yield op("extf", name, "f32", "f32", [a, scales.view(np.uint32)],
             rounded("f32", form.values[a] * SCALE.round(scales.astype(float))))
    s = rng.integers(255, size=4096)
    quotients = values_of("f32", rng.choice(edges(form, "f32"), len(s)))
    near_edges = (quotients * SCALE.values[s]).astype(np.float32)
    bits = np.concatenate([near_edges.view(np.uint32),
                           rng.integers(2 ** 32, size=len(s), dtype=np.uint32)])
    s = np.tile(s, 2)
    exact = values_of("f32", bits) / SCALE.values[s]
    kept = ~np.isnan(exact) | form.has_nan
    for mode in "to_nearest_even", "upward":
        yield op("truncf", "f32", SCALE.name, name, [bits[kept], s[kept]],
                 form.round(exact[kept], mode), mode)


def with_shape(case, expected, shape):
    """The odd shapes take other paths through the same formulas, so a sample serves."""
    step = len(expected) // 2000 + 1 if len(shape) > 1 else 1
    body = case.body.replace("{", "dense<" if shape else "").replace("}", ">" if shape else "")
    return Case(body, case.types, [bits[::step] for bits in case.inputs], shape), expected[::step]


def check(form):
    checks = [with_shape(case, expected, shape)
              for group in (float_casts, integer_casts, arithmetic, scaling)
              for case, expected in group(form) for shape in SHAPES]
    num_wrong = 0
    for (case, expected), bits in zip(checks, run([case for case, _ in checks])):
        got = values_of(case.types[-1], bits)
        is_same = (got == expected) & (np.signbit(got) == np.signbit(expected))
        is_right = is_same | np.isnan(got) & np.isnan(expected)
        if "riscv64" in os.environ.get("TEST_EMULATOR", "") and "truncf" in case.body:
            # It loses the sign of an f64 NaN, which shows in a format that has no NaN.
            is_right |= (got == -expected) & (case.inputs[0] > np.uint64(0xFFF0 << 48))
        for i in np.flatnonzero(~is_right)[:1]:
            operands = [hex(int(column[i])) for column in case.inputs]
            print(f"{case.body} {case.shape}: {operands} gives {got[i]}, not {expected[i]}")
            num_wrong += 1
    num_results = sum(len(expected) for _, expected in checks)
    print(f"{form.name}: {num_results} results, {num_wrong} ops wrong")
    return num_wrong


sys.exit(sum(map(check, FORMATS.values())) > 0)
