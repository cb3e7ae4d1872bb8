"""JAX functions, each with its arguments."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

random = np.random.default_rng(0)
CASES: dict[str, tuple[Callable[..., Any], tuple[Any, ...]]] = {}


def floats(*shape: int, dtype: Any = np.float32) -> Any:
    return random.standard_normal(shape).astype(dtype)


def integers(low: int, high: int, *shape: int, dtype: Any = np.int32) -> Any:
    return random.integers(low, high, shape).astype(dtype)


def case(*arguments: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return lambda function: CASES.setdefault(function.__name__, (function, arguments))[0]


@case(floats(37, 53), floats(53))
def chain(x: Any, y: Any) -> Any:
    return jnp.where(x > y, (x * y + 1) / (2 + y * y), jnp.abs(x - y) * 0.5).clip(-1, 2)


@case(floats(19, 45))
def gelu(x: Any) -> Any:
    return jax.nn.gelu(x)


@case(floats(19, 45))
def exact_gelu(x: Any) -> Any:
    return jax.nn.gelu(x, approximate=False)


@case(floats(300))
def activations(x: Any) -> Any:
    return [f(x) for f in (jax.nn.sigmoid, jax.nn.silu, jax.nn.softplus, jax.nn.elu, jax.nn.relu)]


@case(floats(100), floats(100))
def elementary(x: Any, y: Any) -> Any:
    unary = jnp.sin, jnp.cos, jnp.tan, jnp.log, jnp.sqrt, jnp.cbrt, jnp.expm1, lax.rsqrt
    return [f(x) for f in unary], jnp.arctan2(x, y), jnp.abs(x) ** y, x % y


@case(floats(100) * 0.4)
def special(x: Any) -> Any:
    return jnp.arcsin(x), jnp.sinh(x), jnp.arctanh(x), lax.erf(x), lax.lgamma(x + 3)


@case(np.array([0.5, -0.5, 1.5, 2.5, -0.0, 1e10, -1e10, np.inf, np.nan], np.float32))
def rounding(x: Any) -> Any:
    unary = jnp.round, lax.round, jnp.floor, jnp.ceil, jnp.sign, jnp.isnan, jnp.isfinite
    return [f(x) for f in unary], jnp.maximum(x, 1), lax.reduce_precision(x * 1.001, 5, 4)


@case(floats(5, 7, 33))
def softmax(x: Any) -> Any:
    return jax.nn.softmax(x), jax.nn.log_softmax(x, axis=1), jax.nn.logsumexp(x, axis=0)


@case(floats(9, 70), floats(70), floats(70))
def layer_norm(x: Any, scale: Any, bias: Any) -> Any:
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5) * scale + bias


@case(floats(33, 47), floats(47, 29), floats(47))
def products(a: Any, b: Any, v: Any) -> Any:
    return a @ b, a @ v, v @ b, v @ v, a @ a.T, jnp.outer(v, v)


@case(floats(3, 9, 4, 17), floats(3, 4, 17, 21))
def einsum(a: Any, b: Any) -> Any:
    return jnp.einsum("bihk,bhkj->bhij", a, b), jnp.einsum("bihk,bhkj->ji", a, b)


@case(integers(-128, 128, 20, 50, dtype=np.int8), integers(-128, 128, 50, 24, dtype=np.int8))
def int8_product(a: Any, b: Any) -> Any:
    return jnp.matmul(a, b, preferred_element_type=jnp.int32)


@case(floats(2, 13, 11, 5), floats(3, 3, 5, 18))
def convolution(x: Any, w: Any) -> Any:
    layout = "NHWC", "HWIO", "NHWC"
    strided = lax.conv_general_dilated(x, w, (2, 1), "SAME", dimension_numbers=layout)
    return strided, lax.conv_general_dilated(x, w, (1, 1), "VALID", None, (2, 2), layout)


@case(floats(2, 6, 9, 10), floats(8, 3, 3, 3))
def grouped_convolution(x: Any, w: Any) -> Any:
    return lax.conv_general_dilated(x, w, (1, 1), "SAME", feature_group_count=2)


@case(floats(1, 10, 10, 12), floats(3, 3, 1, 12))
def depthwise_convolution(x: Any, w: Any) -> Any:
    return lax.conv_general_dilated(x, w, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC"), 12)


@case(floats(1, 5, 6, 4), floats(3, 3, 4, 7))
def transposed_convolution(x: Any, w: Any) -> Any:
    return lax.conv_transpose(x, w, (2, 2), "SAME")


@case(floats(2, 11, 12, 9))
def pooling(x: Any) -> Any:
    largest = lax.reduce_window(x, -np.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
    return largest, lax.reduce_window(x, 0.0, lax.add, (1, 2, 2, 1), (1, 2, 2, 1), "VALID") / 4


@case(floats(6, 17, 23))
def reductions(x: Any) -> Any:
    return x.sum(), x.max((0, 2)), x.min(1), x.prod(0), x.std(2), (x > 2).any(1), (x > -2).all(2)


@case(integers(0, 9, 14, 31).astype(np.float32))
def argmax(x: Any) -> Any:
    return x.argmax(1), x.argmin(0), x.argmax()


@case(floats(7, 40))
def cumulative(x: Any) -> Any:
    return x.cumsum(1), lax.cummax(x, 0), lax.cumprod(x, 0, reverse=True)


@case(floats(50, 12), integers(-50, 50, 4, 9), integers(0, 12, 50, 3))
def gather(table: Any, rows: Any, columns: Any) -> Any:
    return table[rows], jnp.take_along_axis(table, columns, 1), jnp.take(table, rows * 2, 0)


@case(floats(20, 6), integers(0, 20, 30), floats(30, 6))
def scatter(table: Any, rows: Any, updates: Any) -> Any:
    diagonal, partly_outside = table.at[jnp.arange(6), jnp.arange(6)], table.at[rows * 2, 1:4]
    return table.at[rows].add(updates), diagonal.set(1), partly_outside.max(0.5)


@case(floats(4, 9, 3), integers(0, 12, 4, 5, dtype=np.uint32), floats(4, 5, 3))
def batched_scatter(tables: Any, rows: Any, factors: Any) -> Any:
    return jax.vmap(lambda table, i, x: table.at[i].multiply(x))(tables, rows, factors)


@case(floats(50, 12), integers(0, 50, 4, 9), integers(0, 12, 4, 9, 1))
def embedding_gradient(table: Any, tokens: Any, labels: Any) -> Any:
    def loss(table: Any) -> Any:
        return -jnp.take_along_axis(jax.nn.log_softmax(table[tokens]), labels, 2).sum()

    return jax.grad(loss)(table)


@case(floats(12, 20), floats(3, 5), np.int32(4), np.int32(18))
def dynamic_slices(x: Any, patch: Any, i: Any, j: Any) -> Any:
    return lax.dynamic_slice(x, (i, j), (4, 7)), lax.dynamic_update_slice(x, patch, (i, j)), x


@case(floats(6, 8, 10))
def rearranging(x: Any) -> Any:
    joined = jnp.concatenate([x[::2, 1:, ::-1], x[:3, :7] + jnp.arange(10)], 2)
    padded = lax.pad(x, 7.0, ((1, -2, 0), (0, 1, 2), (-1, 0, 1)))
    return joined.transpose(2, 0, 1).reshape(4, -1), padded, jnp.roll(x, 3, 1), jnp.tril(x)


@case(floats(5, 37), integers(0, 6, 16, 9))
def sort(x: Any, keys: Any) -> Any:
    return jnp.sort(x), jnp.argsort(keys, 0), lax.top_k(x, 4), jnp.median(x, 0), x[:, :1].sort()


@case(floats(16), floats(10, 16), floats(16, 16) / 4)
def scan(state: Any, inputs: Any, w: Any) -> Any:
    def step(h: Any, x: Any) -> Any:
        h = jnp.tanh(h @ w + x)
        return h, h * 2

    return lax.scan(step, state, inputs)


@case(integers(1, 60, 25))
def while_loop(start: Any) -> Any:
    def step(state: Any) -> Any:
        x, count = state
        return jnp.where(x == 1, 1, jnp.where(x % 2 == 0, x // 2, 3 * x + 1)), count + (x != 1)

    return lax.while_loop(lambda state: (state[0] != 1).any(), step, (start, 0 * start))


@case(floats(30), np.int32(1))
def cond(x: Any, i: Any) -> Any:
    chosen = lax.cond(x.sum() > 0, jnp.sin, lambda x: x * x, x)
    return chosen, lax.switch(i, [jnp.exp, jnp.negative, jnp.abs], x)


@case(np.uint32(42))
def random_bits(seed: Any) -> Any:
    a, b = jax.random.split(jax.random.key(seed))
    return jax.random.bits(a, (5, 21)), jax.random.uniform(b, (33,))


@case(np.uint32(7))
def random_normal(seed: Any) -> Any:
    return jax.random.normal(jax.random.key(seed), (100,))


@case(integers(0, 1 << 32, 70, dtype=np.uint32), integers(0, 256, 70, dtype=np.uint8))
def unsigned(a: Any, b: Any) -> Any:
    bits = lax.population_count(a), lax.clz(a >> 9), a >> (b % 40), a ^ ~(a << 3)
    return bits, a // b, a % b, a.max(), b * b + 200, a.astype(np.float32), a > np.uint32(1 << 31)


@case(integers(-99, 99, 70), integers(-4, 5, 70))
def signed(a: Any, b: Any) -> Any:
    return a // b, a % b, a >> b, a**3, jnp.power(a, jnp.abs(b)), jnp.sign(a), a.astype(np.int8)


@case(floats(9, 40, dtype=jnp.bfloat16), floats(40, 24, dtype=jnp.bfloat16))
def bfloat16(a: Any, b: Any) -> Any:
    return jnp.tanh(a) * a + 1, jnp.matmul(a, b, preferred_element_type=np.float32), a.sum(1)


@case(floats(9, 40, dtype=np.float16))
def float16(x: Any) -> Any:
    return jax.nn.softmax(x), lax.bitcast_convert_type(x, np.uint16)


@case(floats(30), floats(30))
def complex_numbers(x: Any, y: Any) -> Any:
    z = lax.complex(x, y)
    return z * z.conj() + jnp.exp(z) / (z + 5), jnp.abs(z)


@case(*(floats(2, 12, 3, 16) for _ in range(3)))
def attention(query: Any, key: Any, value: Any) -> Any:
    return jax.nn.dot_product_attention(query, key, value, is_causal=True)


@case((floats(20, 32) / 4, floats(32), floats(32, 10) / 4), floats(16, 20), integers(0, 10, 16))
def gradient(layers: Any, x: Any, labels: Any) -> Any:
    def loss(w1: Any, bias: Any, w2: Any) -> Any:
        scores = jax.nn.log_softmax(jax.nn.relu(x @ w1 + bias) @ w2)
        return -(scores * jax.nn.one_hot(labels, 10)).sum(1).mean()

    return jax.value_and_grad(loss, (0, 1, 2))(*layers)


@case(floats(8, 8) / 3, floats(6, 8))
def checkpointed_gradient(w: Any, inputs: Any) -> Any:
    def total(w: Any) -> Any:
        step = jax.checkpoint(lambda h, x: (jnp.tanh(h @ w + x), None))
        return lax.scan(step, inputs[0], inputs)[0].sum()

    return jax.grad(total)(w)


@case(floats(2, 8, 8, 3), floats(3, 3, 3, 4) / 4)
def convolution_gradient(x: Any, w: Any) -> Any:
    def energy(x: Any, w: Any) -> Any:
        y = lax.conv_general_dilated(x, w, (2, 2), "SAME", None, None, ("NHWC", "HWIO", "NHWC"))
        return jnp.tanh(y).sum()

    return jax.grad(energy, (0, 1))(x, w)


@case(floats(2, 8, 8, 3))
def pooling_gradient(x: Any) -> Any:
    window = 1, 2, 2, 1
    return jax.grad(lambda x: lax.reduce_window(x, -np.inf, lax.max, window, window).std())(x)


@case(floats(40, 30), floats(40, 30), floats(40, 30), floats(40, 30) ** 2, np.int32(3))
def adam_step(w: Any, gradient: Any, mean: Any, variance: Any, step: Any) -> Any:
    mean, variance = 0.9 * mean + 0.1 * gradient, 0.999 * variance + 0.001 * gradient**2
    change = mean / (1 - 0.9**step) / (jnp.sqrt(variance / (1 - 0.999**step)) + 1e-8)
    return w - 0.01 * change, mean, variance, step + 1
