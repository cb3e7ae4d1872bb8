"""Writes the programs of the models suite, each with its inputs and NumPy's answers."""

import hashlib
import io
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import networks, quantized
from .compilers import execute
from .networks import Size
from .onnx_forms import TwinFunction
from .suites import WORK
from .torch_forms import Array, Function, Tensor

DECODING_BLOCKS = 4  # so that the weights, 113 MB, do not stay in a cache
IMAGE_SIDE = 2048  # of the element-wise programs
# Of the answer's standard deviation. One value that rounds the other way moves many in later
# layers by a step, which makes right answers differ by about 1%.
INT8_TOLERANCE = 0.03
# The types of a product's inputs and of its sums.
PRODUCT_TYPES = {
    "f32": ("f32", "f32"),
    "i8": ("i8", "i32"),
    "bf16": ("bf16", "bf16"),
    "bf16-f32": ("bf16", "f32"),
}
PRODUCTS = [f"f32-{64 << n}" for n in range(6)]
PRODUCTS += [f"{kind}-{side}" for kind in PRODUCT_TYPES if kind != "f32" for side in (128, 512)]


def decoding_step(f: Function, size: Size) -> Tensor:
    step = replace(size, tokens=1, past_tokens=2 * size.tokens - 1, blocks=DECODING_BLOCKS)
    return networks.gpt2(f, step)


NETWORKS: dict[str, Callable[[TwinFunction, Size], Tensor]] = {
    **networks.NETWORKS,
    "resnet18-int8": quantized.resnet18,
    "gpt2-decode": decoding_step,
}


def chain(f: Function, a: Tensor, b: Tensor) -> Tensor:
    x = f.binary("mulf", f.binary("addf", a, b), 0.7)
    x = f.relu(f.binary("subf", f.binary("mulf", x, a), b))
    x = f.binary("mulf", f.binary("addf", x, 1.5), b)
    return f.binary("addf", f.binary("mulf", f.binary("subf", x, a), 0.3), b)


ELEMENTWISE: dict[str, Callable[[Function, Tensor, Tensor], Tensor]] = {
    "add": lambda f, a, b: f.binary("addf", a, b),
    "chain": chain,
}


@dataclass
class Program:
    name: str
    folder: Path

    @property
    def bytecode(self) -> Path:
        return self.folder / "program.mlirbc"

    @property
    def onnx(self) -> Path:
        return self.folder / "program.onnx"

    @property
    def blas_call(self) -> Path:
        return self.folder / "blas.mlir"

    def flags(self, kind: str) -> list[str]:
        """Of `input` or `expect`."""
        return [f"--{kind}={path}" for path in sorted(self.folder.glob(f"{kind}-*.npy"))]

    @property
    def tolerances(self) -> list[str]:
        if self.name.endswith("-int8"):
            spread = np.load(self.folder / "expect-00.npy").std()
            return [f"--atol={INT8_TOLERANCE * spread}", "--rtol=0"]
        return ["--atol=0", "--rtol=0"] if self.name in PRODUCTS else networks.TOLERANCES

    @property
    def checked_flags(self) -> list[str]:
        return [*self.flags("input"), *self.flags("expect"), *self.tolerances]

    def save(self, text: str, inputs: Sequence[Array], answers: Sequence[Array]) -> None:
        source = self.folder / "program.mlir"
        source.write_text(text)
        execute(["mlir-opt-22", str(source), "--emit-bytecode", "-o", str(self.bytecode)])
        for kind, values in ("input", inputs), ("expect", answers):
            for number, value in enumerate(values):
                dense = np.ascontiguousarray(value, np.float32 if value.dtype.kind == "f" else None)
                np.save(self.folder / f"{kind}-{number:02}.npy", dense)

    def save_function(self, f: Function, result: Tensor) -> None:
        text = io.StringIO()
        f.write(text, result)
        answers = [each.value for each in (result, *f.further_results)]
        self.save(text.getvalue(), [each.value for each in f.arguments], answers)


def write_network(program: Program, size: Size) -> None:
    f = TwinFunction(program.name, 0)
    result = NETWORKS[program.name](f, size)
    program.save_function(f, result)
    program.onnx.write_bytes(f.onnx(result))


def write_elementwise(program: Program, side: int) -> None:
    f = Function(program.name, 0, "resource")
    a, b = f.argument(side, side), f.argument(side, side)
    program.save_function(f, ELEMENTWISE[program.name](f, a, b))


def blas_call(side: int) -> str:
    matrix = "!llvm.ptr, i32"
    signature = f"({'i32, ' * 6}f32, {matrix}, {matrix}, f32, {matrix}) -> ()"
    memref = f"memref<{side}x{side}xf32>"
    addresses = "".join(
        f"""%{m}_index = memref.extract_aligned_pointer_as_index %{m} : {memref} -> index
        %{m}_bits = arith.index_cast %{m}_index : index to i64
        %{m}_at = llvm.inttoptr %{m}_bits : i64 to !llvm.ptr\n"""
        for m in "abc"
    )
    return f"""func.func private @cblas_sgemm{signature}
    func.func @main(%a: {memref}, %b: {memref}) -> {memref} {{
        %c = memref.alloc() {{alignment = 64}} : {memref}
        {addresses}
        %by_rows = arith.constant 101 : i32
        %as_is = arith.constant 111 : i32
        %n = arith.constant {side} : i32
        %zero = arith.constant 0.0 : f32
        %one = arith.constant 1.0 : f32
        func.call @cblas_sgemm(%by_rows, %as_is, %as_is, %n, %n, %n, %one, %a_at, %n, %b_at, %n,
            %zero, %c_at, %n) : {signature}
        return %c : {memref}
    }}"""


def write_product(program: Program) -> None:
    """Its floats are -1, 0 and 1, so every sum is exact in any order, even in bf16."""
    kind, _, digits = program.name.rpartition("-")
    side, (element, total) = int(digits), PRODUCT_TYPES[kind]
    given, result = (f"tensor<{side}x{side}x{each}>" for each in (element, total))
    text = f"""func.func @main(%a: {given}, %b: {given}) -> {result} {{
        %zero = arith.constant {"0" if kind == "i8" else "0.0"} : {total}
        %empty = tensor.empty() : {result}
        %zeros = linalg.fill ins(%zero : {total}) outs(%empty : {result}) -> {result}
        %c = linalg.matmul ins(%a, %b : {given}, {given}) outs(%zeros : {result}) -> {result}
        return %c : {result}
    }}"""
    low, high = (-128, 128) if kind == "i8" else (-1, 2)
    a, b = np.random.default_rng(0).integers(low, high, (2, side, side)).astype(np.float64)
    if kind == "i8":
        program.save(text, [a.astype(np.int8), b.astype(np.int8)], [(a @ b).astype(np.int32)])
    else:
        program.save(text, [a, b], [a @ b])
    if kind == "f32":
        program.blas_call.write_text(blas_call(side))


def writers_digest() -> str:
    names = "model_files", "networks", "onnx_file", "onnx_forms", "quantized", "torch_forms"
    sources = (Path(__file__).with_name(f"{name}.py").read_bytes() for name in names)
    return hashlib.sha256(b"".join(sources)).hexdigest()


def prepare(name: str, is_small: bool) -> Program:
    """Keeps the files of an earlier run, unless the code that wrote them has changed."""
    program = Program(name, WORK / ("models-small" if is_small else "models") / name)
    stamp = program.folder / writers_digest()
    if not stamp.exists():
        shutil.rmtree(program.folder, ignore_errors=True)
        program.folder.mkdir(parents=True)
        if name in NETWORKS:
            write_network(program, networks.SMALL if is_small else Size())
        elif name in ELEMENTWISE:
            write_elementwise(program, IMAGE_SIDE // 16 if is_small else IMAGE_SIDE)
        else:
            write_product(program)
        stamp.touch()
    return program
