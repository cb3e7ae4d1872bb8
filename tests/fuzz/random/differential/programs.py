"""Whole programs from our own generator. They mean the same on every target, so that the host's
stock MLIR and LLVM give the answer for either."""

import re
import tempfile
from functools import cached_property

from . import harness
from .builder import I32, Builder, type_of
from .control import Function, choose_kinds, define
from .corpus import Batch, digest
from .kind import Kind
from .memory import STORED, parameter_array
from .tools import llvm, run

NATIVE = "i1 i8 i16 i32 i32 i32 i64 i64 index f32 f64".split()
LANES = (2, 2, 3, 4, 4, 8, 8, 16)
FEATURES = {
    "odd": [type_of(f"i{bits}") for bits in range(2, 64)],
    "wide": [type_of(f"i{bits}") for bits in (65, 96, 127, 128, 128, 128, 128, 128)],
    "halves": [type_of("f16"), type_of("bf16")],
    "vectors": [type_of(name, lanes) for name in NATIVE if name != "index" for lanes in LANES],
}
COUNTS = {
    "odd": [0, 0, 0, 1, 2],
    "wide": [0] * 7 + [1],
    "halves": [0] * 11 + [1],
    "vectors": [0, 0, 0, 0, 1, 3],
}
LOWERING = [
    "--lower-affine",
    "--convert-scf-to-cf=allow-pattern-rollback=false",
    "--convert-to-llvm=allow-pattern-rollback=false",
    "--reconcile-unrealized-casts",
]


def any_callee(b, name):
    is_recursive = b.chance(0.15)
    parameters = [I32 if is_recursive else b.any_type(), *b.some_types(b.one_of([2, 2, 20]))]
    arrays = [parameter_array(b, b.one_of(b.elements)) for _ in range(b.one_of([0, 0, 1, 2]))]
    return Function(name, parameters, b.some_types(3), arrays, is_recursive)


def tidied(text):
    """Drops the lines that only define unused values, and indents the rest."""
    lines, depth, used = [], 0, set()
    for line in reversed(text.splitlines()):
        pure = re.match(r"(%[sv]\d+) = (?:arith|memref|llvm\.(?:mlir|get|load))", line)
        if not pure or pure[1] in used:
            used.update(re.findall(r"%[sv]\d+", line))
            lines.append(line)
    for i, line in enumerate(reversed(lines[:])):
        depth -= line.startswith("}")
        lines[i] = "  " * (depth - line.startswith("^")) + line.rstrip()
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"


def stock_answers(module, is_optimized=False):
    """A campaign spends most of its time here. mlir-runner would take three times as long as llc,
    and the module is verified once, on translation."""
    tools, libraries, serially = llvm() / "bin", llvm() / "lib", "--mlir-disable-threading"
    unverified = ["--verify-each=0", "--mlir-very-unsafe-disable-verifier-on-parsing"]
    lower = [tools / "mlir-opt", serially, *unverified, *LOWERING, "--emit-bytecode"]
    translate = [tools / "mlir-translate", serially, "--mlir-to-llvmir"]
    generate = [tools / "llc", "-O0", "-disable-verify", "-relocation-model=pic", "-filetype=obj"]
    link = ["gcc", "a.o", f"-L{libraries}", f"-Wl,-rpath,{libraries},--allow-shlib-undefined"]
    with tempfile.TemporaryDirectory(prefix="stock.") as folder:
        translated = run(translate, input=run(lower, input=module))
        if is_optimized:
            translated = run([tools / "opt", "-O1"], input=translated)
        run([*generate, "-o", "a.o"], input=translated, cwd=folder)
        run([*link, "-lmlir_c_runner_utils", "-lmlir_float16_utils", "-lm"], cwd=folder)
        return run([f"{folder}/a.out"], 60).decode().splitlines()


class Programs(Kind):
    name = "programs"
    batch_size = 100
    is_portable = True
    prefix = "seed"
    sizes = [80] * 28 + [150] * 22 + [300] * 8 + [600, 1500]  # of the main function, in values
    choose_kinds = staticmethod(choose_kinds)

    def __init__(self, without=()):
        self.without = without

    @cached_property
    def version(self):
        return digest([harness.shared_text(), *(self.generate(seed).text() for seed in range(40))])

    def generate(self, seed):
        """Defines @programSEED, and the functions that it calls."""
        b = Builder(seed)
        b.types = [type_of(name) for name in b.shuffled(NATIVE)[: b.between(1, 5)]]
        for feature, types in FEATURES.items():
            chosen = [b.one_of(types) for _ in range(b.one_of(COUNTS[feature]))]
            b.types += [] if feature in self.without else chosen
        stored = [type_of(t.element) for t in b.types if t.element in STORED] or STORED
        b.elements = [b.one_of(stored) for _ in range(b.between(1, 2))]
        b.callees, b.uncalled = [], []
        self.choose_kinds(b)
        for i in range(b.one_of([0, 0, 0, 1, 1, 1, 2, 3])):
            callee = any_callee(b, f"@program{seed}_{i}")
            define(b, callee, b.one_of([0, 0, 0, 30, 30, 80]))
            b.callees.append(callee)
            b.uncalled.append(callee)
        define(b, Function(f"@program{seed}", [], []), b.one_of(self.sizes))
        return b.root

    def prepare(self, programs, target):
        """A program on its own is likely to be read."""
        spell = tidied if len(programs) == 1 else str
        return Batch(harness.module({s: spell(p.text()) for s, p in programs.items()}).encode())

    def answers(self, programs, target, batch):
        return stock_answers(batch.module)

    def second_answers(self, batch):
        return stock_answers(batch.module, is_optimized=True)
