"""The vector suite's programs: a kernel, and a main that fills its memrefs, calls it and checks it.

A file in bench/vector holds `@kernel`, whose parameters are all memrefs, and these comments:

    // calls: 1000        how often it is called
    // size: 251          what each `?` in its parameters stands for
    // tolerance: 1e-4    if its results may be approximate; otherwise every bit must agree
"""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from .suites import ROOT, Benchmark, BenchmarkError

BORROWED = "conformance-"
# Other projects' programs, read in place: the file, its function, the size that is written in that
# function if any, the size to run it at, and the calls. All of them are linalg.matmul.
CONFORMANCE = {
    "matmul": ("matmul-vectorization", "matmul_f32", 0, 120, 25),
    "blis": ("matmul-blis-vectorization", "matmul_blis_f32", 0, 250, 3),
    "transposed-f32": ("matmul-transpose-b-vectorization", "matmul_f32", 0, 120, 25),
    "transposed-f64": ("matmul-transpose-b-vectorization", "matmul_f64", 0, 120, 25),
    "prefill": ("dequant-matmul-vectorization-blis-prefill", "prefill_w8a32", 4, 120, 25),
    "decode": ("dequant-matmul-vectorization-decode", "decode_w8a32", 8, 250, 80),
}
# QEMU is slow, and its counts are exact however short the run.
EMULATED_SHARE = 20


@dataclass
class Buffer:
    name: str
    type: str
    size: int  # of each dynamic dimension

    @property
    def shape(self) -> list[str]:
        return re.findall(r"(\d+|\?)x", self.type)

    @property
    def element(self) -> str:
        return self.type.removesuffix(">").rpartition("x")[2]

    @property
    def count(self) -> int:
        return math.prod(self.size if each == "?" else int(each) for each in self.shape)

    @property
    def flat(self) -> str:
        return f"memref<{self.count}x{self.element}>"

    def allocate(self) -> str:
        sizes = ", ".join(["%size"] * self.shape.count("?"))
        return f"%{self.name} = memref.alloc({sizes}) {{alignment = 64}} : {self.type}"

    def flatten(self) -> str:
        return f"""%{self.name}_flat = memref.reinterpret_cast %{self.name}
      to offset: [0], sizes: [{self.count}], strides: [1] : {self.type} to {self.flat}"""


def fill(buffer: Buffer, seed: int) -> str:
    """Floats are multiples of 1/128 in [-1, 1), so that short sums are exact in any order."""
    element = buffer.element
    if element.startswith("i"):
        convert = f"%x = arith.{'bitcast' if element == 'i64' else 'trunci'} %bits"
        convert += f" : i64 to {element}"
    else:
        convert = f"""%byte = arith.trunci %bits : i64 to i8
    %whole = arith.sitofp %byte : i8 to {element}
    %unit = arith.constant 0.0078125 : {element}
    %x = arith.mulf %whole, %unit : {element}"""
    return f"""%{buffer.name}_seed = arith.constant {seed} : i64
  affine.for %i = 0 to {buffer.count} iter_args(%state = %{buffer.name}_seed) -> i64 {{
    %bits = func.call @mix(%state) : (i64) -> i64
    {convert}
    memref.store %x, %{buffer.name}_flat[%i] : {buffer.flat}
    affine.yield %bits : i64
  }}"""


def print_fold(buffer: Buffer, kind: str, start: str, step: str) -> str:
    """`step` makes %new from %old and the element %x."""
    name = buffer.name
    return f"""%{name}_start = arith.constant {start} : {kind}
  %{name}_end = affine.for %i = 0 to {buffer.count} iter_args(%old = %{name}_start) -> {kind} {{
    %x = memref.load %{name}_flat[%i] : {buffer.flat}
    {step}
    affine.yield %new : {kind}
  }}
  vector.print %{name}_end : {kind}"""


def print_hash(buffer: Buffer) -> str:
    word = "i" + buffer.element.lstrip("bfi")
    step = f"""%image = arith.bitcast %x : {buffer.element} to {word}
    %wide = arith.{"bitcast" if word == "i64" else "extui"} %image : {word} to i64
    %both = arith.xori %old, %wide : i64
    %new = func.call @mix(%both) : (i64) -> i64"""
    return print_fold(buffer, "i64", "0", step)


def print_magnitude(buffer: Buffer) -> str:
    """Without signs nothing cancels, so the sum is relatively as close as its terms."""
    step = f"""%wide = arith.extf %x : {buffer.element} to f64
    %magnitude = math.absf %wide : f64
    %new = arith.addf %old, %magnitude : f64"""
    return print_fold(buffer, "f64", "0.0", step)


MIX = """func.func private @mix(%x: i64) -> i64 {
  %odd = arith.constant 6364136223846793005 : i64
  %shift = arith.constant 29 : i64
  %sum = arith.addi %x, %odd : i64
  %product = arith.muli %sum, %odd : i64
  %high = arith.shrui %product, %shift : i64
  %mixed = arith.xori %product, %high : i64
  return %mixed : i64
}"""


def parse_signature(text: str, size: int) -> tuple[list[Buffer], Buffer | None, int]:
    """The kernel's parameters, its result, and where its body opens."""
    found = re.search(r"@kernel\(([^)]*)\)\s*(?:-> (\S+))?\s*(?=\{)", text)
    if not found:
        raise BenchmarkError("a vector program has no @kernel")
    aliases = dict(re.findall(r"^(!\w+) = (.*)", text, re.MULTILINE))
    types = [aliases.get(each, each) for each in re.findall(r":\s*([^\s,]+)", found[1])]
    parameters = [Buffer(f"m{number}", each, size) for number, each in enumerate(types)]
    return parameters, Buffer("result", found[2], size) if found[2] else None, found.end()


def with_main(text: str, calls: int, size: int, is_exact: bool) -> str:
    parameters, result, body = parse_signature(text, size)
    call = f"func.call @kernel({', '.join(f'%{each.name}' for each in parameters)})"
    call += f" : ({', '.join(each.type for each in parameters)})"
    call += f" -> ({result.type if result else ''})"
    lines = [f"%size = arith.constant {size} : index"]
    for seed, buffer in enumerate(parameters):
        lines += [buffer.allocate(), buffer.flatten(), fill(buffer, seed)]
    lines.append(f"affine.for %call = 0 to {calls} {{\n    {call}\n  }}")
    if result:
        lines += [f"%result = {call}", result.flatten()]
    check = print_hash if is_exact else print_magnitude
    lines += [check(buffer) for buffer in (*parameters, result) if buffer]
    lines += ["%status = arith.constant 0 : i32", "return %status : i32"]
    main = "\n  ".join(["func.func @main() -> i32 {", *lines])
    # Inlined, the kernel would know its sizes, and calls that repeat its work could be dropped.
    apart = 'attributes {no_inline, passthrough = ["noinline"]} '
    return f"{text[:body]}{apart}{text[body:]}\n{MIX}\n\n{main}\n}}\n"


def own_program(path: Path, share: int) -> Benchmark:
    text = path.read_text()
    settings = dict(re.findall(r"^// (calls|size|tolerance): (\S+)$", text, re.MULTILINE))
    calls, tolerance = int(settings["calls"]) // share, float(settings.get("tolerance", 0))
    program = with_main(text, calls, int(settings.get("size", 0)), not tolerance)
    return Benchmark(path.stem, program, tolerance=tolerance)


def borrow_kernel(path: Path, function: str, old_size: int, size: int) -> str:
    """One function of the file. All of its dimensions but those of 1 grow alike, as do the index
    constants that bound its loops, so its shapes still agree."""
    pattern = rf"^( *)func\.func @{function}(\(.*?^\1\}})"
    found = re.search(pattern, path.read_text(), re.MULTILINE | re.DOTALL)
    if not found:
        raise BenchmarkError(f"{path} has no function @{function}")
    text = f"func.func @kernel{found[2]}\n"
    sizes = rf"(?<=[<x]){old_size}(?=x)|(?<=constant ){old_size}(?= : index)"
    return re.sub(sizes, str(size), text) if old_size else text


def conformance_programs(share: int) -> list[Benchmark]:
    folder = os.environ.get("CONFORMANCE", "")
    if not folder or not Path(folder, "cases").is_dir():
        print("vector: leaving out the conformance programs; CONFORMANCE names no folder of them")
        return []
    programs = []
    for name, (file, function, old_size, size, calls) in CONFORMANCE.items():
        text = borrow_kernel(Path(folder, f"cases/buddy-{file}.mlir"), function, old_size, size)
        programs.append(Benchmark(BORROWED + name, with_main(text, -(-calls // share), size, True)))
    return programs


def load(is_emulated: bool) -> list[Benchmark]:
    share = EMULATED_SHARE if is_emulated else 1
    files = sorted(ROOT.glob("bench/vector/*.mlir"))
    return [own_program(file, share) for file in files] + conformance_programs(share)
