"""The vector suite's compilers: mlir-tjit -O2 against LLVM -O3, for the same CPU."""

import shutil
from dataclasses import dataclass

from .compilers import LOWERING, TJIT, Compiler, Figures, Job, Llvm, Tjit, execute, split_figures
from .suites import WORK

STORE = WORK / "vector-store"
# By default a contraction becomes dot products, and a transfer a loop through memory.
TO_LLVM = (
    "convert-linalg-to-loops,func.func(lower-vector-multi-reduction),"
    "convert-vector-to-scf{full-unroll},expand-strided-metadata,"
    f"convert-vector-to-llvm{{vector-contract-lowering=outerproduct}},{LOWERING}"
)
# LLVM alone would call a library function to round each lane. arith-emulate-unsupported-floats
# would do as much for arithmetic in bf16, but then the rounding between two ops is folded away.
EXPAND_BF16 = "arith-expand{include-bf16},"


@dataclass
class CountingTjit(Tjit):
    """The first round counts the misses from an empty store. The times are with it filled."""

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        counted = {"misses": self.fill_store(job)} if is_first else {}
        figures, digest = super().measure(job, is_first)
        return figures | counted, digest

    def fill_store(self, job: Job) -> float:
        shutil.rmtree(self.store, ignore_errors=True)
        command = [TJIT, *self.flags(job), f"--target={job.target}", "--compile-only"]
        return split_figures(execute(command)[1])[1]["misses"]


@dataclass
class UnrunLlvm(Llvm):
    """For its compile time alone: at -O0 its code would take most of the suite's time."""

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        return self.compile(job, is_first), ""


def lineup(job: Job) -> list[Compiler]:
    lowering = (EXPAND_BF16 if "bf16" in job.benchmark.text else "") + TO_LLVM
    return [Llvm(3, lowering), UnrunLlvm(0, lowering), CountingTjit(2, store=STORE)]
