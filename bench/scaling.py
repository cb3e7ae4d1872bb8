"""Programs of one shape and any size, to show that time and memory per op stay level."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .compilers import TJIT, Figures, execute, split_figures

SIZES = (1_000, 10_000, 100_000, 1_000_000)
MIXERS = ("addi", "xori", "muli", "subi")


def step(number: int, a: str, b: str) -> str:
    return f"%v{number} = arith.{MIXERS[number % len(MIXERS)]} {a}, {b} : i64"


def chain(count: int) -> Iterator[str]:
    """From %v0 and %v1 to %v{count + 1}."""
    return (step(i, f"%v{i - 1}", f"%v{i - 2}") for i in range(2, count + 2))


def function(name: str, body: Iterator[str], result: str) -> Iterator[str]:
    yield f"func.func @{name}(%v0: i64, %v1: i64, %cell: memref<i64>) -> i64 {{"
    yield from body
    yield f"return {result} : i64\n}}"


def many_functions(ops: int) -> Iterator[str]:
    for number in range(ops // 20):
        yield from function(f"f{number}", chain(18), "%v19")


def one_block(ops: int) -> Iterator[str]:
    return function("f", chain(ops), f"%v{ops + 1}")


def many_blocks(ops: int) -> Iterator[str]:
    """A row of diamonds."""

    def body() -> Iterator[str]:
        for i in range(2, ops // 6 + 2):
            yield f"%c{i} = arith.cmpi slt, %v{i - 1}, %v{i - 2} : i64"
            yield f"cf.cond_br %c{i}, ^l{i}, ^r{i}\n^l{i}:"
            yield f"%l{i} = arith.muli %v{i - 1}, %v0 : i64\ncf.br ^j{i}(%l{i} : i64)\n^r{i}:"
            yield f"memref.store %v{i - 1}, %cell[] : memref<i64>\ncf.br ^j{i}(%v{i - 2} : i64)"
            yield f"^j{i}(%v{i}: i64):"

    return function("f", body(), f"%v{ops // 6 + 1}")


def deep_loops(ops: int) -> Iterator[str]:
    """Up to a thousand nests, which grow deeper."""
    depth = max(ops // 3000, 1)

    def body() -> Iterator[str]:
        yield "%one = arith.constant 1 : i64"
        for _ in range(min(ops // 3, 1000)):
            for i in range(2, depth + 2):
                yield f"scf.for %i{i} = %v0 to %v{i - 1} step %one : i64 {{"
                yield step(i, f"%i{i}", "%v1")
                yield f"memref.store %v{i}, %cell[] : memref<i64>"
            yield "}" * depth

    return function("f", body(), "%v0")


def many_live(ops: int) -> Iterator[str]:
    """Makes every value, and then uses them from last to first."""
    half = ops // 2

    def body() -> Iterator[str]:
        yield from chain(half)
        for i in range(half):
            yield step(half + 2 + i, f"%v{half + 1 + i}", f"%v{half - i}")

    return function("f", body(), f"%v{2 * half + 1}")


TENSOR = "tensor<8x24xf32>"


def tensor_function(body: Iterator[str], last: int) -> Iterator[str]:
    yield f"func.func @f(%t0: {TENSOR}, %t1: {TENSOR}) -> {TENSOR} {{"
    yield from body
    yield f"return %t{last} : {TENSOR}\n}}"


def tensor_step(number: int, destination: str) -> str:
    inputs = f"%t{number - 1}, %t{number - 2} : {TENSOR}, {TENSOR}"
    name = ("add", "mul", "sub", "max")[number % 4]
    return f"%t{number} = linalg.{name} ins({inputs}) outs({destination} : {TENSOR}) -> {TENSOR}"


def tensor_chain(ops: int) -> Iterator[str]:
    """Each op writes over a result that it also reads."""
    return tensor_function((tensor_step(i, f"%t{i - 2}") for i in range(2, ops + 2)), ops + 1)


def shared_empty(ops: int) -> Iterator[str]:
    """Every op has the same destination, as after common subexpressions are merged."""

    def body() -> Iterator[str]:
        yield f"%empty = tensor.empty() : {TENSOR}"
        yield from (tensor_step(i, "%empty") for i in range(2, ops + 2))

    return tensor_function(body(), ops + 1)


SHAPES: dict[str, Callable[[int], Iterator[str]]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (
        many_functions, one_block, many_blocks, deep_loops, many_live, tensor_chain, shared_empty
    )
}


def write(path: Path, shape: str, ops: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(SHAPES[shape](ops)) + "\n")


def measure(path: Path, target: str, level: int) -> Figures:
    """A process's first compile, and how far it raises the peak of resident memory."""

    def compile_file(file: str) -> Figures:
        command = ["time", "-f", "%M", TJIT, file, f"-O{level}", f"--target={target}"]
        _, errors = execute([*command, "--compile-only", "--no-generate", "--stats"])
        stats, _, peak_kb = errors.rstrip().rpartition(b"\n")
        return split_figures(stats)[1] | {"memory_bytes": int(peak_kb) * 1024}

    figures = compile_file(str(path))
    figures["memory_bytes"] -= compile_file("examples/answer.mlir")["memory_bytes"]
    figures["total_us"] = figures["read_us"] + figures["compile_us"]
    return {key: figures[key] for key in ("ops", "compile_us", "total_us", "memory_bytes")}
