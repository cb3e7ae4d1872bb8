"""Compiles and runs one benchmark once, with mlir-tjit or with a peer."""

import ctypes
import hashlib
import json
import os
import platform
import re
import subprocess
import time
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Protocol

from .suites import ROOT, WORK, Benchmark, BenchmarkError

HOST = platform.machine()
TJIT = str(ROOT / "build/bin/mlir-tjit")
COUNTER = str(ROOT / "build/lib/libqemu-count.so")
LOWERING = "lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
SMALL_REPEATS = 10
STITCHER_FEATURES = ("register-cache", "immediates", "fused-forms")
# What each level adds to the one before, as /proc/cpuinfo names it.
X86_LEVELS = {
    "x86-64-v3": {"avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe"},
    "x86-64-v4": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
}

Figures = dict[str, float]


def cpus(target: str) -> list[str]:
    """Those worth measuring that this machine runs, by names that both compilers know. The best
    comes last."""
    if target != "x86_64":
        return ["rv64gc" if target == "riscv64" else "generic"]
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return list(takewhile(lambda name: X86_LEVELS[name] <= flags, X86_LEVELS)) or ["x86-64"]


def execute(command: list[str], folder: Path = ROOT) -> tuple[bytes, bytes]:
    result = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if result.returncode:
        message = result.stderr.decode(errors="replace").strip()[-400:]
        raise BenchmarkError(f"{' '.join(command)}: status {result.returncode}\n{message}")
    return result.stdout, result.stderr


def split_figures(errors: bytes) -> tuple[bytes, Figures]:
    """Takes the closing JSON off standard error."""
    start = errors.rfind(b'{"')
    if start < 0:
        raise BenchmarkError("the program ended without reporting its time")
    return errors[:start], json.loads(errors[start:])


@dataclass
class Job:
    """A benchmark for a target."""

    benchmark: Benchmark
    target: str
    mlir: Path
    cpu: str = ""  # for every compiler; by default each makes its own choice
    is_quick: bool = False

    @property
    def repeats(self) -> int:
        """A C program is timed on a process's first compile."""
        return SMALL_REPEATS if self.benchmark.text and not self.is_quick else 1

    def launch(self, command: list[str]) -> tuple[bytes, bytes, Figures]:
        """Returns its output, its errors and what it reports; QEMU adds a count of instructions."""
        is_native = self.target == HOST
        emulator = [] if is_native else [f"qemu-{self.target}", "-plugin", COUNTER]
        output, errors = execute([*emulator, *command], self.benchmark.folder)
        errors, counted = (errors, {}) if is_native else split_figures(errors)
        errors, figures = split_figures(errors)
        return output, errors, figures | counted

    def run(self, command: list[str]) -> tuple[Figures, str]:
        """Returns what the run reports, and its output: a digest, unless there is a tolerance."""
        benchmark = self.benchmark
        files = [benchmark.folder / name for name in benchmark.outputs]
        for file in files:
            file.unlink(missing_ok=True)
        output, errors, figures = self.launch([*command, *benchmark.arguments])
        text = (output + errors).decode("latin-1")
        varying = benchmark.ignore
        if benchmark.seconds:
            timing = re.search(benchmark.seconds, text, re.MULTILINE)
            if not timing:
                raise BenchmarkError(f"no line of the output matches {benchmark.seconds}")
            figures["run_us"] = float(timing[timing.lastindex or 0]) * 1e6
            varying = [*varying, benchmark.seconds]
        lines = re.split("[\r\n]", text)
        kept = [line for line in lines if not any(re.search(each, line) for each in varying)]
        if not any(kept) and not files:
            raise BenchmarkError("the program printed nothing to check")
        if benchmark.tolerance:
            return figures, "\n".join(kept)
        parts = ["\n".join(kept).encode("latin-1"), *(file.read_bytes() for file in files)]
        return figures, hashlib.sha256(b"".join(parts)).hexdigest()

    def link(self, object_file: Path) -> None:
        compiler = ["gcc"] if self.target == HOST else [f"{self.target}-linux-gnu-gcc", "-static"]
        inputs = [str(object_file), str(ROOT / "bench/timer.c"), "-lm"]
        execute([*compiler, "-Wl,--wrap=main", *inputs, "-o", str(object_file.with_suffix(""))])

    def run_linked(self, object_file: Path) -> tuple[Figures, str]:
        return self.run([str(object_file.with_suffix(""))])


class Compiler(Protocol):
    @property
    def name(self) -> str:
        """As the results have it."""

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        """Times in microseconds, with `compile_us` from its own IR to code and `total_us` from
        MLIR text; and the output's digest."""


@dataclass
class Tjit:
    level: int
    disabled: str = ""
    store: Path = WORK / "empty-store"

    @property
    def name(self) -> str:
        return f"tjit -O{self.level}" + (f" without {self.disabled}" if self.disabled else "")

    def flags(self, job: Job) -> list[str]:
        flags = [str(job.mlir), f"-O{self.level}", f"--disable={self.disabled}", "--stats"]
        flags += [f"--store={self.store}", "--entry-point-result=exit"]
        return [*flags, f"--cpu={job.cpu}"] if job.cpu else flags

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        flags = [*self.flags(job), "--no-generate"]
        timed = [TJIT, *flags, f"--repeat={job.repeats}"]
        if job.target == HOST:
            figures, digest = job.run([*timed, "--"])
        else:
            emulated = [str(ROOT / f"build/{job.target}/bin/mlir-tjit"), *flags]
            ran, digest = job.run([*emulated, "--"])
            *_, compiled = job.launch([*emulated, "--compile-only"])
            _, errors = execute([*timed, f"--target={job.target}", "--compile-only"])
            figures = split_figures(errors)[1] | {"run_us": ran["run_us"]}
            figures["instructions"] = ran["instructions"] - compiled["instructions"]
        del figures["misses"], figures["rewritten"]
        return figures | {"total_us": figures["read_us"] + figures["compile_us"]}, digest


class Saved:
    """Loads what -O1 has saved, in a new process and from a file that is in the page cache."""

    name = "tjit, saved"

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        program, *flags = Tjit(1).flags(job)
        saved = str(job.mlir.with_suffix(".tjit"))
        if is_first:
            execute([TJIT, program, *flags, "-e", "main", "-o", saved])
        figures, digest = job.run([TJIT, saved, *flags, "--"])
        load_us = figures["read_us"] + figures["compile_us"]
        return {"compile_us": load_us, "total_us": load_us, "run_us": figures["run_us"]}, digest


@dataclass
class Llvm:
    level: int
    lowering: str = LOWERING

    @property
    def name(self) -> str:
        return f"LLVM -O{self.level}"

    def object_file(self, job: Job) -> Path:
        return job.mlir.with_suffix(f".O{self.level}.o")

    def compile(self, job: Job, is_first: bool) -> Figures:
        target = f"{job.target}:{job.cpu}" if job.cpu else job.target
        command = [str(ROOT / "build/bin/mlir-peer"), target, str(self.level)]
        command += [str(job.repeats), self.lowering if job.benchmark.text else ""]
        command += [str(job.mlir), str(self.object_file(job))]
        command += [f"{self.object_file(job)}.bc"] if is_first and not self.level else []
        figures: Figures = json.loads(execute(command)[0])
        figures["total_us"] = sum(figures.values())
        figures["compile_us"] = figures["optimize_us"] + figures["generate_us"]
        return figures

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        object_file = self.object_file(job)
        # Optimising takes so long that it is done in the first round only.
        figures = self.compile(job, is_first) if is_first or not self.level else {}
        if is_first:
            job.link(object_file)
        ran, digest = job.run_linked(object_file)
        return figures | ran, digest


def processor_us(process: int) -> float:
    """Another process's time on a processor, which leaves out the delay in waking it."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process, ctypes.byref(clock))
    return time.clock_gettime_ns(clock.value) / 1e3


@dataclass
class Tpde:
    """TPDE compiles the LLVM IR that LLVM -O0 was given, always as a process's first compile."""

    program: str
    name = "TPDE"

    def time_compile(self, job: Job, object_file: Path) -> float:
        """Its --time-trace would slow it. Instead it waits at the two signals meant for `perf`."""
        signals, signal_end = os.pipe()
        answer_end, answers = os.pipe()
        command = [self.program, str(job.mlir.with_suffix(".O0.o.bc")), "-o", str(object_file)]
        control = f"--perf-control=/dev/fd/{signal_end},/dev/fd/{answer_end}"
        with subprocess.Popen([*command, control], pass_fds=(signal_end, answer_end)) as process:
            os.close(signal_end)
            os.read(signals, 16)
            start = processor_us(process.pid)
            os.write(answers, b"ack\n\0")
            os.read(signals, 16)
            elapsed_us = processor_us(process.pid) - start
            os.write(answers, b"ack\n\0")
        for descriptor in signals, answers, answer_end:
            os.close(descriptor)
        if process.returncode:
            raise BenchmarkError(f"tpde-llc ended with status {process.returncode}")
        return elapsed_us

    def measure(self, job: Job, is_first: bool) -> tuple[Figures, str]:
        object_file = job.mlir.with_suffix(".tpde.o")
        compile_us = self.time_compile(job, object_file)
        if is_first:
            job.link(object_file)
        ran, digest = job.run_linked(object_file)
        return {"compile_us": compile_us} | ran, digest
