"""Measures the approximate functions against the C library. Usage: approximate.py COMMAND...

The reference is libm's long double function, or for erf a series in long double. SAMPLES in the
environment is the number of inputs from each distribution.
"""

import os
import sys

import numpy as np

from harness import Case, run

np.seterr(all="ignore")
rng = np.random.default_rng(1)
SAMPLES = int(os.environ.get("SAMPLES", 10000))
TYPES = {"f32": (np.float32, np.uint32), "f64": (np.float64, np.uint64)}
# In units in the last place, as in docs/floats.md.
BOUNDS = {"exp": 1.5, "log": 1.5, "tanh": 3, "erf": 3.5, "powf": 2, "sin": 3, "cos": 3,
          "rsqrt": 1.5}


def erf(x):
    """Every term has one sign, so nothing cancels."""
    x = np.clip(x, -7, 7)
    total = term = x
    for k in range(1, 160):
        term = term * (2 * x * x) / (2 * k + 1)
        total = total + term
    return total * np.exp(-x * x) / np.sqrt(np.arctan(np.longdouble(1)))


EXACT = {"exp": np.exp, "log": np.log, "tanh": np.tanh, "erf": erf, "powf": np.power, "sin": np.sin,
         "cos": np.cos, "rsqrt": lambda x: 1 / np.sqrt(x)}


def specials(real):
    info = np.finfo(real)
    whole = 2.0 ** info.nmant
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1 - info.epsneg, 1, 1 + info.eps, 2, 2.5,
             3, whole - 1,
             whole - 0.5, whole + 1, 2 * whole - 1, 2 * whole + 2, info.max, np.inf, np.nan]
    return np.array(sizes + [-size for size in sizes], real)


def any_bits(real, integer):
    """No NaN is signalling: libm's pow treats those apart."""
    x = rng.integers(np.iinfo(integer).max, size=SAMPLES, dtype=integer).view(real)
    return np.where(np.isnan(x), real(np.nan), x)


def inputs(name, real, integer):
    reach = float(np.log(np.finfo(real).max)) * 1.2
    signs = rng.choice([-1, 1], SAMPLES)
    spreads = [rng.uniform(-1, 1, SAMPLES), rng.uniform(-8, 8, SAMPLES),
               rng.uniform(-reach, reach, SAMPLES),
               signs * 2 ** rng.uniform(-30, 32, SAMPLES),
               1 + signs * 2 ** rng.uniform(-30, -1, SAMPLES)]
    if name in ("sin", "cos"):
        quarters = np.concatenate([np.arange(SAMPLES), np.rint(2 ** rng.uniform(10, 31, SAMPLES))])
        spreads.append(quarters * 2 * np.arctan(np.longdouble(1)))
    x = np.concatenate([any_bits(real, integer)] + [spread.astype(real) for spread in spreads])
    if name != "powf":
        return [np.concatenate([specials(real), x])]
    in_range = (rng.uniform(-reach, reach, len(x)) / np.log(abs(x))).astype(real)
    grid = np.meshgrid(specials(real), specials(real))
    return [np.concatenate([grid[0].ravel(), abs(x), x, x]),
            np.concatenate([grid[1].ravel(), in_range, np.rint(in_range), rng.permutation(x)])]


def errors(got, exact):
    """In units in the last place. A zero, an infinity or a NaN must be just that."""
    info = np.finfo(got.dtype)
    unit = np.ldexp(np.longdouble(1), np.frexp(exact)[1] - info.nmant - 1)
    limit = np.ldexp(np.longdouble(1), info.maxexp)
    distance = abs(np.clip(np.longdouble(got), -limit, limit) - np.clip(exact, -limit, limit))
    distance /= np.maximum(unit, info.smallest_subnormal)
    is_special = (exact == 0) | np.isinf(exact)
    is_wrong = (np.signbit(got) != np.signbit(exact)) | is_special & (got != exact) | np.isnan(got)
    return np.where(np.isnan(exact), np.where(np.isnan(got), 0, np.inf),
                    np.where(is_wrong, np.inf, distance))


def checks(type_name, real, integer):
    """Each is a label, a bound, an op, its inputs and the exact results."""
    for name, bound in BOUNDS.items():
        args = inputs(name, real, integer)
        exact = EXACT[name](*(arg.astype(np.longdouble) for arg in args))
        op = f"%r = math.{name} {', '.join(f'%a{k}' for k in range(len(args)))}"
        yield name, bound, f"{op} fastmath<afn> : <<{type_name}>>", args, exact
        finite = np.all([np.isfinite(x) for x in args + [exact.astype(real)]], axis=0)
        args = [x[finite] for x in args]
        yield name, bound, f"{op} fastmath<fast> : <<{type_name}>>", args, exact[finite]
    x = inputs("log", real, integer)[0]
    for power in -8, -3, -1, -0.5, 0, 0.5, 1, 2, 3, 8:
        body = f"""%y = arith.constant {{{power:.1f}}} : <<{type_name}>>
                   %r = math.powf %a0, %y fastmath<afn> : <<{type_name}>>"""
        exact = np.power(x.astype(np.longdouble), power)
        yield f"powf({power})", max(1.5, 2 * abs(power)), body, [x], exact


def check(type_name, real, integer):
    rows = [(row, shape) for row in checks(type_name, real, integer) for shape in [(), (2, 17)]]
    cases = [Case(body.replace("{", "dense<" if shape else "").replace("}", ">" if shape else ""),
                  [type_name] * (len(args) + 1), [arg.view(integer) for arg in args], shape)
             for (_, _, body, args, _), shape in rows]
    worst, ok = {}, True
    for ((label, bound, body, args, exact), shape), bits in zip(rows, run(cases)):
        got = bits.astype(integer).view(real)
        error = errors(got, exact)
        i = np.argmax(error)
        worst[label] = max(worst.get(label, 0), error[i])
        if error[i] > bound:
            print(f"{body} {shape}: {[arg[i] for arg in args]} gives {got[i]}, not {exact[i]}")
            ok = False
    print(type_name, *(f"{label}={error:.2f}" for label, error in worst.items()))
    return ok


sys.exit(not all([check(name, *types) for name, types in TYPES.items()]))
