"""Prepare, run or draw the benchmarks. The Makefile's benchmark targets come here."""

import argparse
import fnmatch
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import kernels, scaling, spec, suites, vector_programs, vector_suite
from .compilers import HOST, STITCHER_FEATURES, Compiler, Job, Llvm, Saved, Tjit, Tpde, cpus
from .results import VECTOR_OURS, VECTOR_PEER, Results, load_all, summary
from .suites import ROOT, WORK, Benchmark, BenchmarkError

SUITES = ("micro", "polyhedral", "programs", "vector", "scaling")
NAMED_SUITES = ("kernels", "startup", "models", "python")  # which run only when asked for


def choose(benchmarks: list[Benchmark], options: argparse.Namespace) -> list[Benchmark]:
    chosen = [each for each in benchmarks if fnmatch.fnmatch(each.name, options.only)]
    if not options.quick or not chosen:
        return chosen
    return chosen[:1] if chosen[0].sources else chosen[:: 1 if options.target == HOST else 8]


def prepare(suite: str, benchmarks: list[Benchmark], target: str) -> list[Job]:
    # What vectorised loops gain depends on the CPU, so there both compilers are told the same one.
    cpu = cpus(target)[-1] if suite == "polyhedral" else ""
    folder = WORK / target / suite
    jobs = [Job(each, target, folder / f"{each.name}.mlir", cpu) for each in benchmarks]
    for job in jobs:
        job.benchmark.prepare(job.mlir, target)
    return jobs


def ablations() -> list[Compiler]:
    """Each part is switched off at the lowest level that has it."""
    passes = re.findall(r'X\(\w+, "([\w-]+)"', (ROOT / "src/opt/passes.h").read_text())
    levels = dict.fromkeys(STITCHER_FEATURES, 0) | dict.fromkeys(passes, 1) | {"vectorize": 2}
    return [Tjit(level, name) for name, level in levels.items()]


def lineup(job: Job, options: argparse.Namespace) -> list[Compiler]:
    """The reference comes first, and TPDE after the compile whose input it shares."""
    compilers: list[Compiler] = [Llvm(2), Llvm(0), *(Tjit(level) for level in options.levels)]
    # Small inputs are compiled warm, which tpde-llc cannot do.
    if job.benchmark.sources and os.environ.get("TPDE_LLC"):
        compilers.append(Tpde(os.environ["TPDE_LLC"]))
    return compilers


def measure(job: Job, compilers: list[Compiler], rounds: int, results: Results) -> None:
    """Each round takes every compiler in turn. One that fails has no times at all. The first is the
    reference, and one that does not run the program has no digest."""
    name, reference, expected = job.benchmark.name, compilers[0].name, ""
    for number in range(rounds):
        for compiler in list(compilers):
            try:
                figures, digest = compiler.measure(job, number == 0)
                expected = expected or digest
                if digest and not job.benchmark.agrees(digest, expected):
                    raise BenchmarkError(f"its output differs from {reference}'s")
                results.add(name, compiler.name, figures)
            except (BenchmarkError, OSError) as error:
                results.failures.append(f"{compiler.name} on {name}: {error}")
                print(f"FAIL: {results.failures[-1]}", file=sys.stderr)
                results.samples.get(name, {}).pop(compiler.name, None)
                compilers.remove(compiler)
                if compiler.name == reference:
                    return


def print_run_times(results: Results, name: str, compilers: list[str]) -> None:
    times = {each: results.best(each, "run_us").get(name) for each in compilers}
    print("; ms to run:", ", ".join(f"{n} {us / 1e3:.1f}" for n, us in times.items() if us))


def run_suite(suite: str, jobs: list[Job], options: argparse.Namespace) -> Results:
    results = Results(suite, options.target, options.target != HOST)
    if jobs[0].cpu:
        results.machine["cpu"] = jobs[0].cpu
    has_ablation = suite == "micro" and options.target == HOST and not options.no_ablation
    ablated = ablations() if has_ablation else []
    for number, job in enumerate(jobs, 1):
        name = job.benchmark.name
        print(f"[{number}/{len(jobs)}] {suite}: {name}", end="", flush=True)
        compilers = lineup(job, options)
        if suite == "programs" and options.target == HOST:
            compilers.append(Saved())
        shown = [compiler.name for compiler in compilers]
        measure(job, compilers + ablated, options.rounds, results)
        print_run_times(results, name, shown)
    return results


def run_scaling(options: argparse.Namespace) -> Results:
    results = Results("scaling", options.target, False)
    for shape in fnmatch.filter(scaling.SHAPES, options.only):
        for ops in scaling.SIZES[:1] if options.quick else scaling.SIZES:
            print(f"scaling: {shape}, {ops:,} ops", flush=True)
            path = WORK / "scaling" / f"{shape}-{ops}.mlir"
            scaling.write(path, shape, ops)
            for level in (0, 1) * min(options.rounds, 3):
                figures = scaling.measure(path, options.target, level)
                results.add(path.stem, Tjit(level).name, figures)
    return results


def run_kernels(options: argparse.Namespace) -> Results:
    if options.target != HOST:
        raise BenchmarkError("the kernels suite runs only on the host's own target")
    results = Results("kernels", HOST, False)
    results.machine["openblas"] = kernels.describe_blas()
    chosen = choose(kernels.benchmarks(), options)
    # The quick run keeps the first and the last: one with OpenBLAS, and the network.
    jobs = prepare("kernels", chosen[:-1:8] + chosen[-1:] if options.quick else chosen, HOST)
    for number, job in enumerate(jobs, 1):
        print(f"[{number}/{len(jobs)}] kernels: {job.benchmark.name}", flush=True)
        measure(job, kernels.lineup(job), options.rounds, results)
    return results


def run_startup(options: argparse.Namespace) -> Iterator[Results]:
    from . import startup  # only this needs NumPy

    if options.target != HOST:
        raise BenchmarkError("the startup suite runs only on the host's own target")
    results = Results("startup", HOST, False)
    results.machine["lowering"] = Path(startup.stock_lowering()[0]).name
    for name in fnmatch.filter(startup.BENCHMARKS, options.only):
        print(f"startup: {name}", flush=True)
        for compiler, figures in startup.measure(name, options.rounds, options.quick):
            results.add(name, compiler, figures)
    if results.samples:
        yield results


def run_models(options: argparse.Namespace) -> Iterator[Results]:
    from . import models  # it needs NumPy

    if options.target != HOST:
        raise BenchmarkError("the models suite runs only on the host's own target")
    if names := fnmatch.filter(models.NAMES, options.only):
        yield models.run(names, options.peers, options.rounds, options.quick)


def run_python(options: argparse.Namespace) -> Results:
    from . import python_suite  # it needs NumPy

    return python_suite.run(options.peers, options.rounds, options.quick)


def run_vector(suite: str, cpu: str, jobs: list[Job], options: argparse.Namespace) -> Results:
    results = Results(suite, options.target, options.target != HOST)
    results.machine["cpu"] = cpu
    for number, job in enumerate(jobs, 1):
        name = job.benchmark.name
        print(f"[{number}/{len(jobs)}] {suite}: {name}", end="", flush=True)
        job = replace(job, cpu=cpu, is_quick=options.quick)
        measure(job, vector_suite.lineup(job), options.rounds, results)
        print_run_times(results, name, [VECTOR_PEER, VECTOR_OURS])
    return results


def run_vector_for_each_cpu(options: argparse.Namespace) -> Iterator[Results]:
    """The first CPU's results are `vector`, and a later one's such as `vector-v4`."""
    programs = vector_programs.load(options.target != HOST)
    chosen = [each for each in programs if fnmatch.fnmatch(each.name, options.only)]
    is_sampled = options.quick and options.only == "*"
    jobs = prepare("vector", chosen[::8] if is_sampled else chosen, options.target)
    for number, cpu in enumerate(cpus(options.target) if jobs else []):
        suite = f"vector-{cpu.rpartition('-')[2]}" if number else "vector"
        yield run_vector(suite, cpu, jobs, options)


def collect(options: argparse.Namespace) -> dict[str, list[Job]]:
    others = "scaling", "kernels", "vector", "startup", "models", "python"
    names = [name for name in options.suite if name not in others]
    lists = {name: suites.load(name) for name in names}
    lists |= {path.stem: suites.read_programs(path) for path in options.programs}
    chosen = {name: choose(each, options) for name, each in lists.items()}
    return {name: prepare(name, each, options.target) for name, each in chosen.items() if each}


def run_all(options: argparse.Namespace) -> Iterator[Results]:
    for suite, jobs in collect(options).items():
        yield run_suite(suite, jobs, options)
    if "vector" in options.suite:
        yield from run_vector_for_each_cpu(options)
    if "scaling" in options.suite and fnmatch.filter(scaling.SHAPES, options.only):
        yield run_scaling(options)
    if "kernels" in options.suite and choose(kernels.benchmarks(), options):
        yield run_kernels(options)
    if "startup" in options.suite:
        yield from run_startup(options)
    if "models" in options.suite:
        yield from run_models(options)
    if "python" in options.suite:
        yield run_python(options)


def run(options: argparse.Namespace) -> int:
    verdicts = []
    for results in run_all(options):
        print(f"\n{summary(results)}\nsaved in {results.save(options.results)}\n")
        verdicts.append(all(failure.startswith(Tpde.name) for failure in results.failures))
    if not verdicts:
        raise BenchmarkError(f"no benchmark's name matches '{options.only}'")
    return 0 if all(verdicts) else 1


def viz(options: argparse.Namespace) -> int:
    from .viz import draw  # only this needs matplotlib

    everything = load_all(options.results)
    if not everything:
        raise BenchmarkError(f"{options.results} has no results; run `make benchmark` first")
    draw(everything, options.results)
    heading = "# Results\n\n`make viz` writes this from the JSON, which names the machine.\n"
    (options.results / "README.md").write_text("\n".join([heading, *map(summary, everything)]))
    return 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("action", choices=("prepare", "run", "viz"))
    parser.add_argument("--target", choices=sorted({HOST, "aarch64", "riscv64"}), default=HOST)
    parser.add_argument("--suite", action="append", choices=SUITES + NAMED_SUITES)
    parser.add_argument("--programs", action="append", type=Path, default=[], metavar="FILE")
    parser.add_argument("--spec", type=Path, metavar="DIR", help="SPEC CPU 2017's benchspec")
    parser.add_argument("--peers", type=Path, metavar="DIR", help="for models and python")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="of benchmark names")
    parser.add_argument("--levels", type=int, nargs="+", choices=range(3), default=[0, 1, 2])
    parser.add_argument("--rounds", type=int, help="default: 5, or 2 under emulation")
    parser.add_argument("--no-ablation", action="store_true")
    parser.add_argument("--quick", action="store_true", help="one round, for correctness alone")
    parser.add_argument("--results", type=Path, metavar="DIR", help="default: results")
    options = parser.parse_args()
    if not options.suite:
        options.suite = [] if options.programs or options.spec else SUITES
    if not options.rounds:
        options.rounds = 1 if options.quick else 5 if options.target == HOST else 2
    if not options.results:
        is_partial = options.quick or options.only != "*"
        options.results = (WORK if is_partial else ROOT) / "results"
    return options


def main() -> int:
    options = parse_options()
    os.environ["TJIT_THREADS"] = "1"  # as the peers have, unless a suite gives --threads
    try:
        if options.spec:
            options.programs.append(spec.prepare(options.spec, options.target))
        if options.action != "prepare":
            return run(options) if options.action == "run" else viz(options)
        for suite, jobs in collect(options).items():
            print(f"{suite}: {len(jobs)} prepared in {jobs[0].mlir.parent}")
        return 0
    except (BenchmarkError, OSError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
