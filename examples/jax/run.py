"""Runs a JAX function with mlir-tjit, and checks the answer against XLA's."""

import subprocess
import tempfile
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.interpreters import mlir
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo

PASSES = "builtin.module(func.func(chlo-legalize-to-stablehlo), stablehlo-legalize-to-linalg)"
stablehlo.register_stablehlo_passes()


def to_linalg(function: Callable[..., Any], *arguments: Any) -> str:
    """The entry point has a parameter for each array in `arguments`, even one that is unused."""
    exported = jax.jit(function, keep_unused=True).lower(*arguments)
    with mlir.make_ir_context():
        module = ir.Module.parse(exported.as_text())
        passmanager.PassManager.parse(PASSES).run(module.operation)
        return str(module)


def layer(x: Any, weights: Any) -> Any:
    return jax.nn.softmax(jax.nn.gelu(x @ weights))


def main() -> None:
    random = np.random.default_rng(0)
    x, weights = (random.standard_normal(shape, np.float32) for shape in ((8, 64), (64, 10)))
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", x)
        np.save(f"{folder}/weights.npy", weights)
        command = ["mlir-tjit", "--input=x.npy,weights.npy", "--output=y.npy"]
        program = to_linalg(layer, x, weights)
        subprocess.run(command, input=program, text=True, cwd=folder, check=True)
        y = np.load(f"{folder}/y.npy")
    np.testing.assert_allclose(y, jax.jit(layer)(x, weights), atol=1e-5)
    print("classes:", y.argmax(axis=1))


if __name__ == "__main__":
    main()
