"""The models suite: whole networks beside ONNX Runtime, products beside the fastest BLAS, and a
chain of element-wise ops beside one addition."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .compilers import HOST, TJIT, Figures, execute
from .kernels import BLAS_LIBRARY
from .model_files import ELEMENTWISE, NETWORKS, PRODUCTS, Program, prepare
from .results import ALL_THREADS, EXACT, FASTEST_BLAS, RELAXED, RUNTIME, Results, plain_twin
from .suites import ROOT, WORK, BenchmarkError

NAMES = [*NETWORKS, *PRODUCTS, *ELEMENTWISE]
STORE = WORK / "models-store"
OWN_PEERS = ROOT / "build/peers"
PACKAGES = ["python=3.12", "onnxruntime", "jax"] + (["blis", "mkl"] if HOST == "x86_64" else [])
BLAS_PATTERNS = "libopenblas.so.0", "libblis.so.?", "libmkl_rt.so.?"
ONE_BLAS_THREAD = [f"{name}_NUM_THREADS=1" for name in ("OPENBLAS", "BLIS", "MKL", "OMP")]
BLAS_ENVIRONMENT = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", *ONE_BLAS_THREAD]

Measure = Callable[[], Figures]


def find_peers(named: Path | None) -> Path:
    """Only our own environment is ever installed."""
    folder = named.resolve() if named else OWN_PEERS
    if (folder / "bin/python").exists():
        return folder
    if named:
        raise BenchmarkError(f"{named} has no bin/python")
    if not shutil.which("micromamba"):
        raise BenchmarkError("install micromamba, or set PEERS to an environment with onnxruntime")
    print(f"models: installing {' '.join(PACKAGES)} from conda-forge in {folder}", flush=True)
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(folder)]
    if subprocess.run([*command, "--override-channels", "-c", "conda-forge", *PACKAGES]).returncode:
        shutil.rmtree(folder, ignore_errors=True)
        raise BenchmarkError("micromamba could not install the peers")
    return folder


def steady(command: list[str], program: Program) -> Figures:
    _, errors = execute([*command, *program.checked_flags, "--benchmark"])
    return {"run_us": float(re.findall(rb"minimum ([\d.]+) us", errors)[-1])}


def first_answer(command: list[str], program: Program) -> Figures:
    shutil.rmtree(STORE, ignore_errors=True)
    unwritten = ["--output="] * len(program.flags("expect"))
    start = time.perf_counter()
    _, errors = execute(["time", "-f", "%M", *command, *program.flags("input"), *unwritten])
    seconds = time.perf_counter() - start
    return {"answer_us": seconds * 1e6, "memory_bytes": int(errors.split()[-1]) * 1024}


def ours(program: Program, flags: list[str]) -> Figures:
    command = [TJIT, str(program.bytecode), "-O2", f"--store={STORE}", "--no-generate", *flags]
    first = first_answer(command, program) if program.name in NETWORKS else {}
    return first | steady(command, program)


def onnx_runtime(program: Program, peers: Path, threads: int) -> Figures:
    # Isolated, since the modules beside the script would hide Python's own.
    command = [str(peers / "bin/python"), "-I", str(ROOT / "bench/onnx_peer.py"), str(program.onnx)]
    command += [f"--threads={threads}", *program.checked_flags]
    figures: Figures = json.loads(execute([*BLAS_ENVIRONMENT, *command])[0])
    return figures


def blas(program: Program, library: Path) -> Figures:
    command = [TJIT, str(program.blas_call), f"--shared-libs={library}"]
    return steady([*BLAS_ENVIRONMENT, *command], program)


def fastest_blas(program: Program, peers: Path) -> Path:
    """Of Debian's OpenBLAS and those among the peers. The winner differs from size to size."""
    libraries = [path for pattern in BLAS_PATTERNS for path in (peers / "lib").glob(pattern)]
    libraries += filter(Path.exists, [Path(BLAS_LIBRARY)])
    if not libraries:
        raise BenchmarkError(f"there is no BLAS in {peers / 'lib'}, nor {BLAS_LIBRARY}")
    return min(libraries, key=lambda library: blas(program, library)["run_us"])


def lineup(program: Program, peers: Path, machine: dict[str, str]) -> dict[str, Measure]:
    is_network = program.name in NETWORKS
    counts = {"": 1}
    if is_network and len(os.sched_getaffinity(0)) > 1:
        counts[ALL_THREADS] = len(os.sched_getaffinity(0))
    measures: dict[str, Measure] = {}
    for suffix, threads in counts.items():
        if is_network:
            measures[RUNTIME + suffix] = partial(onnx_runtime, program, peers, threads)
        flags = [f"--threads={threads}"]
        measures[EXACT + suffix] = partial(ours, program, flags)
        measures[RELAXED + suffix] = partial(ours, program, [*flags, "--fast-math"])
    if program.blas_call.exists():
        library = fastest_blas(program, peers)
        machine[f"blas for {program.name}"] = library.resolve().name
        measures[FASTEST_BLAS] = partial(blas, program, library)
    return measures


def measure(name: str, measures: dict[str, Measure], rounds: int, results: Results) -> None:
    """Each round takes every compiler in turn. One that fails has no times at all."""
    for _ in range(rounds):
        for compiler in list(measures):
            try:
                results.add(name, compiler, measures[compiler]())
            except BenchmarkError as error:
                results.failures.append(f"{compiler} on {name}: {error}")
                print(f"FAIL: {results.failures[-1]}", file=sys.stderr)
                results.samples.get(name, {}).pop(compiler, None)
                del measures[compiler]


def run(chosen: list[str], named_peers: Path | None, rounds: int, is_quick: bool) -> Results:
    """A benchmark brings the one that it is compared with."""
    wanted = {*chosen, *map(plain_twin, chosen)}
    names = [name for name in NAMES if name in wanted]
    if is_quick and chosen == NAMES:
        names = [name for name in names if name not in PRODUCTS or name.endswith("-128")]
    results, peers = Results("models", HOST, False), find_peers(named_peers)
    if wanted.intersection(NETWORKS):
        script = "import onnxruntime; print(onnxruntime.__version__, end='')"
        version, _ = execute([str(peers / "bin/python"), "-I", "-c", script])
        results.machine["onnxruntime"] = version.decode()
    for number, name in enumerate(names, 1):
        print(f"[{number}/{len(names)}] models: {name}", flush=True)
        measure(name, lineup(prepare(name, is_quick), peers, results.machine), rounds, results)
    return results
