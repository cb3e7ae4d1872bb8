"""The kernels suite: single linalg ops against MLIR's loops and OpenBLAS, and a network from start
to answer against the stock tools."""

import math
import os
import re
import sys
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from .compilers import HOST, LOWERING, TJIT, Compiler, Figures, Job, execute
from .results import BLAS, DEFAULT, NETWORK, REFERENCE, RELAXED, STOCK_TOOLS
from .suites import ROOT, WORK, Benchmark, BenchmarkError

EXAMPLE = ROOT / "examples/network"
UNAIDED = ["--no-generate", f"--store={WORK / 'empty-store'}"]
BLAS_LIBRARY = f"/usr/lib/{HOST}-linux-gnu/openblas-serial/libopenblas.so.0"
BUFFERIZE = (
    "empty-tensor-to-alloc-tensor,one-shot-bufferize{bufferize-function-boundaries},"
    "convert-bufferization-to-memref,memref-expand"
)
TO_LLVM = "convert-linalg-to-loops,expand-strided-metadata,convert-vector-to-scf,"
TO_LLVM += f"convert-vector-to-llvm,{LOWERING}"
DECOMPOSE_SOFTMAX = """!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %ops = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %new = transform.structured.decompose_interface %ops : (!op) -> !op
    transform.yield
  }
}"""
REPEAT_NS = 50_000_000


@dataclass
class Kernel:
    """`op` works on %a, %b and so on, whose types are in `types`. The last is the output."""

    types: list[str]
    op: str
    blas: str = ""  # the same as a call of OpenBLAS
    is_exact: bool = True  # whatever the order of its sums, given small whole numbers


def named(name: str, *shapes: str, attributes: str = "", after: str = "") -> Kernel:
    types = [f"memref<{shape}>" for shape in shapes]
    names = [f"%{letter}" for letter in "abcd"[: len(types)]]
    operands = f"ins({', '.join(names[:-1])} : {', '.join(types[:-1])})"
    operands += f" outs({names[-1]} : {types[-1]})"
    return Kernel(types, f"linalg.{name} {attributes} {operands} {after}")


def gemm(element: str, size: int, maps: str = "") -> Kernel:
    """`maps` makes B transposed."""
    kernel = named("matmul", *[f"{size}x{size}x{element}"] * 3, attributes=maps)
    lines = [f"%k{n} = arith.constant {n} : i32" for n in (101, 111, 112, size)]
    lines.append(f"%unit = arith.constant 1.0 : {element}")
    for name in "abc":
        lines += [
            f"%{name}0 = memref.extract_aligned_pointer_as_index %{name}"
            f" : {kernel.types[0]} -> index"
        ]
    n = f"%k{size}"
    lines.append(
        f"func.call @cblas_{'s' if element == 'f32' else 'd'}gemm(%k101, %k111, "
        f"%k{112 if maps else 111}, {n}, {n}, {n}, %unit, %a0, {n}, %b0, {n}, %unit, %c0, {n})"
        f" : {gemm_signature(element)} -> ()"
    )
    kernel.blas = "\n".join(lines)
    return kernel


def gemm_signature(element: str) -> str:
    return f"({'i32, ' * 6}{element}, index, i32, index, i32, {element}, index, i32)"


def generic(maps: str, kinds: str, body: str, inputs: str, output: str) -> str:
    """On f32 buffers and two loops. The body makes %r from %x and %y, and perhaps %z."""
    all_maps = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps.split())
    arguments = ", ".join(f"%{letter}: f32" for letter in "xyz"[: len(maps.split())])
    return f"""linalg.generic {{indexing_maps = [{all_maps}],
        iterator_types = ["parallel", "{kinds}"]}} ins({inputs}) outs({output}) {{
        ^bb0({arguments}):\n{body}\nlinalg.yield %r : f32 }}\n"""


def softmax(rows: int, columns: int) -> Kernel:
    """As MLIR decomposes it."""
    matrix, row = f"memref<{rows}x{columns}xf32>", f"memref<{rows}xf32>"
    a, b, c = f"%a : {matrix}", f"%b : {row}", f"%c : {matrix}"
    power = "%d = arith.subf %x, %y : f32\n%r = math.exp %d : f32"
    quotient = "%r = arith.divf %x, %y : f32"
    steps = (
        f"%least = arith.constant 0xFF800000 : f32\nlinalg.fill ins(%least : f32) outs({b})\n",
        generic("i,j i", "reduction", "%r = arith.maxnumf %x, %y : f32", a, b),
        generic("i,j i i,j", "parallel", power, f"%a, %b : {matrix}, {row}", c),
        f"%none = arith.constant 0.0 : f32\nlinalg.fill ins(%none : f32) outs({b})\n",
        generic("i,j i", "reduction", "%r = arith.addf %x, %y : f32", c, b),
        generic("i,j i i,j", "parallel", quotient, f"%c, %b : {matrix}, {row}", c),
    )
    return Kernel([matrix, row, matrix], "".join(steps), is_exact=False)


def bias_relu(rows: int, columns: int) -> Kernel:
    matrix, row = f"memref<{rows}x{columns}xf32>", f"memref<{columns}xf32>"
    body = """%none = arith.constant 0.0 : f32
        %s = arith.addf %x, %y : f32
        %more = arith.cmpf ugt, %s, %none : f32
        %r = arith.select %more, %s, %none : f32"""
    op = generic("i,j j i,j", "parallel", body, f"%a, %b : {matrix}, {row}", f"%c : {matrix}")
    return Kernel([matrix, row, matrix], op)


def reduce(op: str, shape: str, result: str, dimension: int) -> Kernel:
    return named(f"reduce {{ arith.{op} }}", shape, result, after=f"dimensions = [{dimension}]")


def window(name: str, stride: int, dilation: int, *shapes: str) -> Kernel:
    attributes = f"{{strides = dense<{stride}> : vector<2xi64>, "
    attributes += f"dilations = dense<{dilation}> : vector<2xi64>}}"
    return named(name, *(f"{shape}xf32" for shape in shapes), attributes=attributes)


TRANSPOSED = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in ("m, k", "n, k", "m, n"))
KERNELS = {
    "matmul-512": gemm("f32", 512),
    "matmul-250": gemm("f32", 250),
    "matmul-32": gemm("f32", 32),
    "matmul-f64": gemm("f64", 384),
    "matmul-transposed": gemm("f32", 384, f"indexing_maps = [{TRANSPOSED}]"),
    "matmul-i8": named("matmul", "256x256xi8", "256x256xi8", "256x256xi32"),
    "matmul-one-row": named("matmul", "1x512xf32", "512x500xf32", "1x500xf32"),
    "batch-matmul": named("batch_matmul", "12x128x64xf32", "12x64x128xf32", "12x128x128xf32"),
    "matvec": named("matvec", "500x512xf32", "512xf32", "500xf32"),
    "conv-nhwc": window("conv_2d_nhwc_hwcf", 1, 1, "1x30x30x64", "3x3x64x64", "1x28x28x64"),
    "conv-nchw": window("conv_2d_nchw_fchw", 1, 1, "1x64x30x30", "64x64x3x3", "1x64x28x28"),
    "conv-strided": window("conv_2d_nchw_fchw", 2, 2, "1x3x116x116", "32x3x3x3", "1x32x56x56"),
    "depthwise-nhwc": window(
        "depthwise_conv_2d_nhwc_hwc", 1, 1, "1x58x58x96", "3x3x96", "1x56x56x96"
    ),
    "depthwise-nchw": window(
        "depthwise_conv_2d_nchw_chw", 1, 1, "1x96x58x58", "96x3x3", "1x96x56x56"
    ),
    "max-pool-nhwc": window("pooling_nhwc_max", 2, 1, "1x56x56x64", "2x2", "1x28x28x64"),
    "max-pool-nchw": window("pooling_nchw_max", 2, 1, "1x64x57x57", "3x3", "1x64x28x28"),
    "softmax": softmax(128, 1000),
    "sum-rows": reduce("addf", "500x500xf32", "500xf32", 1),
    "sum-columns": reduce("addf", "500x500xf32", "500xf32", 0),
    "max-rows": reduce("maximumf", "500x500xf32", "500xf32", 1),
    "add": named("add", *["64x28x28xf32"] * 3),
    "bias-relu": bias_relu(784, 60),
    "transpose": named("transpose", *["512x512xf32"] * 2, after="permutation = [1, 0]"),
}


def for_each_element(name: str, memref: str, body: str, carried: str = "") -> str:
    """The body sees %i and %flat, of type !flat."""
    *shape, element = memref.removeprefix("memref<").removesuffix(">").split("x")
    count = math.prod(map(int, shape))
    flat = f"memref<{count}x{element}>"
    start = "%hash = " if carried else ""
    return f"""%flat_{name}{len(carried)} = memref.reinterpret_cast %{name}
          to offset: [0], sizes: [{count}], strides: [1] : {memref} to {flat}
        {start}affine.for %i = 0 to {count} {carried} {{\n{body}\n}}
    """.replace("%flat[", f"%flat_{name}{len(carried)}[").replace("!flat", flat)


def element_of(memref: str) -> str:
    return memref.removesuffix(">").rpartition("x")[2]


def fill(name: str, memref: str) -> str:
    """With whole numbers from -8 to 7."""
    element = element_of(memref)
    convert = "sitofp" if element.startswith("f") else "trunci"
    body = f"""%n = arith.index_cast %i : index to i64
        %square = arith.muli %n, %n : i64
        %prime = arith.constant {6364136223846793005 + (ord(name) << 52)} : i64
        %mixed = arith.muli %square, %prime : i64
        %shift = arith.constant 60 : i64
        %small = arith.shrsi %mixed, %shift : i64
        %x = arith.{convert} %small : i64 to {element}
        memref.store %x, %flat[%i] : !flat"""
    return f"%{name} = memref.alloc() {{alignment = 64}} : {memref}\n" + for_each_element(
        name, memref, body
    )


def print_hash(name: str, memref: str) -> str:
    element = element_of(memref)
    bits = element[1:]
    body = f"""%x = memref.load %flat[%i] : !flat
        %image = arith.bitcast %x : {element} to i{bits}
        %wide = arith.{"bitcast" if bits == "64" else "extui"} %image : i{bits} to i64
        %half = arith.constant 32 : i64
        %high = arith.shrui %old, %half : i64
        %folded = arith.xori %old, %high : i64
        %product = arith.muli %folded, %seed : i64
        %new = arith.addi %product, %wide : i64
        affine.yield %new : i64"""
    loop = for_each_element(name, memref, body, "iter_args(%old = %seed) -> i64")
    return f"%seed = arith.constant 1099511628211 : i64\n{loop}vector.print %hash : i64"


def program(kernel: Kernel, op: str) -> str:
    """Prints a hash of the first run's output, and then the seconds of the fastest later run."""
    names = "abcd"[: len(kernel.types)]
    parameters = ", ".join(f"%{name}: {each}" for name, each in zip(names, kernel.types))
    call = f"func.call @kernel({', '.join(f'%{name}' for name in names)})"
    call += f" : ({', '.join(kernel.types)}) -> ()"
    return f"""
    func.func private @_mlir_ciface_nanoTime() -> i64
    func.func private @cblas_sgemm{gemm_signature("f32")}
    func.func private @cblas_dgemm{gemm_signature("f64")}
    func.func @kernel({parameters}) attributes {{no_inline}} {{\n{op}\nreturn\n}}
    func.func @main() -> i32 {{
      {"".join(map(fill, names, kernel.types))}
      {call}
      {print_hash(names[-1], kernel.types[-1])}
      %long = arith.constant {REPEAT_NS} : i64
      %never = arith.constant -1 : i64
      %begin = func.call @_mlir_ciface_nanoTime() : () -> i64
      %fastest = scf.while (%best = %never) : (i64) -> i64 {{
        %start = func.call @_mlir_ciface_nanoTime() : () -> i64
        {call}
        %end = func.call @_mlir_ciface_nanoTime() : () -> i64
        %took = arith.subi %end, %start : i64
        %least = arith.minui %best, %took : i64
        %spent = arith.subi %end, %begin : i64
        %again = arith.cmpi slt, %spent, %long : i64
        scf.condition(%again) %least : i64
      }} do {{
      ^bb0(%best: i64):
        scf.yield %best : i64
      }}
      %nanoseconds = arith.sitofp %fastest : i64 to f64
      %unit = arith.constant 1.0e-9 : f64
      %seconds = arith.mulf %nanoseconds, %unit : f64
      vector.print %seconds : f64
      %status = arith.constant 0 : i32
      return %status : i32
    }}"""


def benchmarks() -> list[Benchmark]:
    seconds = r"^(\d\.[\d.e-]+|\de-\d+)$"
    each = [Benchmark(name, program(k, k.op), seconds=seconds) for name, k in KERNELS.items()]
    return [*each, Benchmark(NETWORK, (EXAMPLE / "network.mlir").read_text())]


def compile_stock(source: Path, object_file: Path) -> None:
    peer = [str(ROOT / "build/bin/mlir-peer"), HOST, "2", "1", TO_LLVM]
    execute([*peer, str(source), str(object_file)])


@dataclass
class Loops:
    name = REFERENCE

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        object_file = job.mlir.with_suffix(".O2.o")
        if is_first:
            compile_stock(job.mlir, object_file)
            job.link(object_file)
        return job.run_linked(object_file)


@dataclass
class Kernels:
    name: str
    flags: list[str] = field(default_factory=list)

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        command = [TJIT, str(job.mlir), "--stats", *UNAIDED, *self.flags]
        figures, digest = job.run([*command, "--entry-point-result=exit"])
        total_us = figures["read_us"] + figures["compile_us"]
        return {"run_us": figures["run_us"], "total_us": total_us}, digest


@dataclass
class Blas:
    name = BLAS

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        kernel = KERNELS[job.benchmark.name]
        source = job.mlir.with_suffix(".blas.mlir")
        source.write_text(program(kernel, kernel.blas))
        command = [TJIT, str(source), "--stats", f"--shared-libs={BLAS_LIBRARY}"]
        figures, digest = job.run([*command, "--entry-point-result=exit"])
        return {"run_us": figures["run_us"]}, digest


@dataclass
class Pipeline:
    """Commands that take the network from its text to its answer, timed from outside."""

    name: str
    commands: list[list[str]]

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        start = time.perf_counter()
        outputs = [execute(command)[0] for command in self.commands]
        seconds = time.perf_counter() - start
        check = [sys.executable, str(EXAMPLE / "reference.py")]
        if subprocess.run(check, input=outputs[-1], capture_output=True, check=False).returncode:
            raise BenchmarkError("its answer is not NumPy's")
        return {"answer_us": seconds * 1e6}, outputs[-1].decode()


def network_lineup(job: Job) -> list[Compiler]:
    script, lowered = job.mlir.with_suffix(".script.mlir"), job.mlir.with_suffix(".llvm.mlir")
    script.write_text(DECOMPOSE_SOFTMAX)
    passes = f"transform-preload-library{{transform-library-paths={script}}},transform-interpreter,"
    passes += f"{BUFFERIZE},{TO_LLVM}"
    lower = ["mlir-opt-22", str(job.mlir), f"--pass-pipeline=builtin.module({passes})"]
    libraries = execute(["llvm-config-22", "--libdir"])[0].decode().strip()
    runner = ["mlir-runner-22", str(lowered), "--entry-point-result=void"]
    runner.append(f"--shared-libs={libraries}/libmlir_c_runner_utils.so")
    compilers: list[Compiler] = [
        Pipeline(name, [[*lower, "-o", str(lowered)], [*runner, name[-3:]]]) for name in STOCK_TOOLS
    ]
    return [*compilers, Pipeline(DEFAULT, [[TJIT, str(job.mlir), *UNAIDED]])]


def lineup(job: Job) -> list[Compiler]:
    if job.benchmark.name == NETWORK:
        return network_lineup(job)
    kernel = KERNELS[job.benchmark.name]
    compilers: list[Compiler] = [Loops(), Kernels(DEFAULT)]
    if kernel.is_exact:
        compilers.append(Kernels(RELAXED, ["--fast-math"]))
    return compilers + ([Blas()] if kernel.blas else [])


def describe_blas() -> str:
    """Lets OpenBLAS choose its kernel, unless it does not know the processor and falls back."""
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(name, None)
    script = f"import ctypes; f = ctypes.CDLL({BLAS_LIBRARY!r}).openblas_get_config\n"
    script += "f.restype = ctypes.c_char_p; print(f().decode())"
    config = execute([sys.executable, "-c", script])[0].decode().strip()
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
    if has_avx2 and not re.search("Haswell|Zen|SkylakeX|Cooperlake|Sapphire|Excavator", config):
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"
        config = execute([sys.executable, "-c", script])[0].decode().strip()
    return config
