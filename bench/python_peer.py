"""Times the Python package beside JAX and NumPy, in one process, and prints the figures as JSON."""

import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

import tjit

FUNCTIONS, CALLS = int(sys.argv[1]), 20_000
TEXT = """!t = tensor<{size}xf32>
func.func @f(%a: !t, %b: !t) -> !t {{
  %scale = arith.constant dense<{scale}> : !t
  %product = arith.mulf %a, %scale : !t
  %sum = arith.addf %product, %b : !t
  return %sum : !t
}}"""


def ours(a: Any, b: Any, scale: float) -> Any:
    return tjit.compile(TEXT.format(size=a.size, scale=scale)).f(a, b)


def theirs(a: Any, b: Any, scale: float) -> Any:
    return jax.jit(lambda a, b: a * scale + b)(a, b).block_until_ready()


def first_call_us(run: Callable[[Any, Any, float], Any]) -> float:
    """The median over functions that each have a new size and constant. The process's first, which
    starts the compiler, is left out."""
    times = []
    for number in range(FUNCTIONS + 1):
        a, scale = np.arange(8 + number, dtype=np.float32), 2.0 + number
        start = time.perf_counter()
        result = run(a, a, scale)
        times.append(time.perf_counter() - start)
        np.testing.assert_array_equal(result, a * scale + a)
    return statistics.median(times[1:]) * 1e6


def later_calls_us(callees: dict[str, Callable[[Any, Any], Any]]) -> dict[str, float]:
    a = np.arange(8, dtype=np.float32)
    timers = {name: timeit.Timer("f(a, a)", globals=dict(f=f, a=a)) for name, f in callees.items()}
    rounds = [{name: timer.timeit(CALLS) for name, timer in timers.items()} for _ in range(7)]
    return {name: min(each[name] for each in rounds) / CALLS * 1e6 for name in timers}


first = {"tjit": first_call_us(ours), "jax.jit": first_call_us(theirs)}
compiled = tjit.compile(TEXT.format(size=8, scale=2.0)).f
later = later_calls_us({"tjit": compiled, "numpy.add": np.add})
versions = {"python": sys.version.split()[0], "jax": jax.__version__, "numpy": np.__version__}
json.dump({"versions": versions, "times": {"first call": first, "later call": later}}, sys.stdout)
