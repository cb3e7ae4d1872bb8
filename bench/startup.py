"""The startup suite: how soon whole networks become code, and in how much memory they run."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import networks
from .compilers import TJIT, Figures, execute, split_figures
from .kernels import BUFFERIZE, TO_LLVM
from .results import FROM_BYTECODE, FROM_TEXT, STOCK_LOWERING
from .suites import WORK, BenchmarkError

FOLDER = WORK / "startup"
STORE = FOLDER / "store"
# Each has its network and its number of blocks.
BENCHMARKS = {name: (name, 1) for name in networks.NETWORKS} | {"gpt2-12": ("gpt2", 12)}


def time_us(command: list[str], source: Path) -> float:
    """From the command's start to its exit, with `source` as its standard input."""
    with source.open("rb") as file:
        start = time.perf_counter()
        result = subprocess.run(command, stdin=file, stdout=subprocess.DEVNULL, check=False)
        seconds = time.perf_counter() - start
    if result.returncode:
        raise BenchmarkError(f"{' '.join(command)}: status {result.returncode}")
    return seconds * 1e6


def stock_lowering() -> list[str]:
    script = Path(os.environ.get("CONFORMANCE", FOLDER)) / "lower"
    passes = f"--pass-pipeline=builtin.module({BUFFERIZE},{TO_LLVM})"
    return [str(script)] if script.exists() else ["mlir-opt-22", passes]


def measure_ours(program: Path, written: networks.Written) -> Figures:
    shutil.rmtree(STORE, ignore_errors=True)
    command = [TJIT, str(program), f"--store={STORE}", "--no-generate"]
    total_us = time_us([*command, "--compile-only"], program)
    command += [f"--input={written.input}", f"--expect={written.expected}", *networks.TOLERANCES]
    _, errors = execute(["time", "-f", "%M", *command, "--stats"])
    stats, _, peak_kb = errors.rstrip().rpartition(b"\n")
    figures = {key: split_figures(stats)[1][key] for key in ("read_us", "compile_us", "run_us")}
    sizes = {"memory_bytes": int(peak_kb) * 1024, "weight_bytes": written.weight_bytes}
    return figures | sizes | {"total_us": total_us}


def measure(name: str, rounds: int, is_quick: bool) -> Iterator[tuple[str, Figures]]:
    network, blocks = BENCHMARKS[name]
    size = replace(networks.SMALL if is_quick else networks.Size(), blocks=blocks)
    written = networks.write(network, FOLDER / (f"{name}-small" if is_quick else name), size)
    bytecode = written.text.with_suffix(".mlirbc")
    execute(["mlir-opt-22", str(written.text), "--emit-bytecode", "-o", str(bytecode)])
    for number in range(rounds):
        if number < 2:
            yield STOCK_LOWERING, {"total_us": time_us(stock_lowering(), written.text)}
        yield FROM_TEXT, measure_ours(written.text, written)
        yield FROM_BYTECODE, measure_ours(bytecode, written)
