"""A suite's results, as they are kept in JSON, and the ratios that summarise them."""

import json
import os
import platform
import re
import subprocess
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from statistics import geometric_mean

from .compilers import Figures, Saved
from .suites import ROOT
from .vector_programs import BORROWED

REFERENCE, BASELINE, DEFAULT = "LLVM -O2", "LLVM -O0", "tjit -O1"
COMPILERS = ("tjit -O0", DEFAULT, "tjit -O2", "TPDE", BASELINE, REFERENCE)
ENGINES = ("interpreter", "LLVM", "LLVM optimised", "tjit")  # of the postgres suite
LINGODB_MODES = ("LLVM cheap", "LLVM optimised", "TPDE", "tjit")
# Of the kernels suite.
RELAXED, BLAS = "tjit --fast-math", "OpenBLAS"
NETWORK, STOCK_TOOLS = "network", ("mlir-opt, mlir-runner -O0", "mlir-opt, mlir-runner -O2")
# Of the startup suite.
STOCK_LOWERING, FROM_TEXT, FROM_BYTECODE = "stock lowering", "tjit, text", "tjit, bytecode"
# Of the models suite. A name with the suffix ran on every CPU, and one without it on one.
EXACT, RUNTIME, FASTEST_BLAS, ALL_THREADS = "tjit -O2", "ONNX Runtime", "BLAS", ", all threads"
MODEL_MODES = EXACT, RELAXED
MODEL_FIGURES = {
    "run_us": "steady time, ms",
    "answer_us": "start to first answer, ms",
    "memory_bytes": "peak memory, MB",
}
VECTOR_OURS, VECTOR_PEER = "tjit -O2", "LLVM -O3"


def describe_machine() -> dict[str, str]:
    def first_line(*command: str) -> str:
        try:
            result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        except OSError:
            return "unknown"
        return result.stdout.partition("\n")[0] or "unknown"

    # Results do not count, since each suite of a run saves its own.
    is_dirty = first_line("git", "status", "--porcelain", "-uno", "--", ":!results") != "unknown"
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "date": f"{datetime.now(timezone.utc):%Y-%m-%d}",
        "processor": model[1] if model else platform.machine(),
        "cores": str(os.cpu_count()),
        "kernel": platform.release(),
        "commit": first_line("git", "describe", "--always") + ("-dirty" if is_dirty else ""),
        "llvm": first_line("llvm-config-22", "--version"),
        "cc": first_line("gcc", "--version"),
    }


@dataclass
class Results:
    suite: str
    target: str
    run_times_are_emulated: bool
    machine: dict[str, str] = field(default_factory=describe_machine)
    failures: list[str] = field(default_factory=list)
    # benchmark, compiler, figure: its value in each round
    samples: dict[str, dict[str, dict[str, list[float]]]] = field(default_factory=dict)

    @property
    def is_vector(self) -> bool:
        return self.suite.partition("-")[0] == "vector" and "cpu" in self.machine

    def add(self, benchmark: str, compiler: str, figures: Figures) -> None:
        series = self.samples.setdefault(benchmark, {}).setdefault(compiler, {})
        for name, value in figures.items():
            series.setdefault(name, []).append(round(value, 2))

    def best(self, compiler: str, figure: str) -> dict[str, float]:
        """The least of the rounds, by benchmark."""
        series = {name: each.get(compiler, {}).get(figure) for name, each in self.samples.items()}
        return {name: min(values) for name, values in series.items() if values}

    def ratios(self, figure: str, compiler: str, other: str) -> dict[str, float]:
        ours, theirs = self.best(compiler, figure), self.best(other, figure)
        return {name: ours[name] / theirs[name] for name in ours if theirs.get(name)}

    def ablation(self) -> dict[str, dict[str, float]]:
        """For each thing switched off, the run times against those with it on."""
        names = dict.fromkeys(name for each in self.samples.values() for name in each)
        return {
            name: self.ratios("run_us", name, name.partition(" without ")[0])
            for name in names
            if " without " in name
        }

    def per_op(self, compiler: str, figure: str) -> dict[str, dict[float, float]]:
        """Of the scaling suite: by shape, and then by number of ops."""
        shapes: dict[str, dict[float, float]] = {}
        ops = self.best(compiler, "ops")
        for name, value in self.best(compiler, figure).items():
            shapes.setdefault(name.rpartition("-")[0], {})[ops[name]] = value / ops[name]
        return shapes

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        text = json.dumps(asdict(self), indent=1, allow_nan=False)
        # Each list of numbers goes on one line. No string has a raw newline, so none matches.
        text = re.sub(r"\[\n[\d\s.,-]*\]", lambda numbers: "".join(numbers[0].split()), text)
        path = folder / f"{self.target}-{self.suite}.json"
        path.write_text(text + "\n")
        return path


def load_all(folder: Path) -> list[Results]:
    return [Results(**json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))]


def cell(ratios: dict[str, float], more_is_better: bool = False) -> str:
    """The geometric mean, and the worst case."""
    if not ratios:
        return ""
    worst = (min if more_is_better else max)(ratios, key=ratios.__getitem__)
    return f"{geometric_mean(ratios.values()):.3g}x ({ratios[worst]:.3g}x {worst})"


def comparison_rows(results: Results) -> Iterator[list[str]]:
    run = "emulated run time" if results.run_times_are_emulated else "run time"
    levels = [name for name in COMPILERS[:3] if results.best(name, "run_us")]
    yield ["geometric mean (worst case)", *levels]
    for label, figure, peer in (
        ("compiles faster than LLVM -O0's back end", "compile_us", BASELINE),
        ("compiles faster than LLVM -O2", "compile_us", REFERENCE),
        ("compiles faster than TPDE", "compile_us", "TPDE"),
        ("text to code, faster than stock -O0", "total_us", BASELINE),
    ):
        yield [label, *(cell(results.ratios(figure, peer, name), True) for name in levels)]
    for label, figure in (run, "run_us"), ("instructions executed", "instructions"):
        for peer in BASELINE, "TPDE", REFERENCE:
            cells = (cell(results.ratios(figure, name, peer)) for name in levels)
            yield [f"{label} against {peer}", *cells]


def scaling_rows(results: Results) -> Iterator[list[str]]:
    columns = [(name, figure) for name in COMPILERS[:2] for figure in ("total_us", "memory_bytes")]
    units = {"total_us": ("ns", 1000), "memory_bytes": ("bytes", 1)}
    yield ["per op, as size grows", *(f"{name}, {units[figure][0]}" for name, figure in columns)]
    for shape in results.per_op(*columns[0]):
        row = [shape]
        for name, figure in columns:
            values = results.per_op(name, figure).get(shape, {}).values()
            row.append(", ".join(f"{value * units[figure][1]:.0f}" for value in values))
        yield row


def postgres_rows(results: Results) -> Iterator[list[str]]:
    *peers, ours = ENGINES
    yield ["geometric mean (worst case)", *peers]
    for label, figure in ("query time", "total_us"), ("processor time", "cpu_us"):
        cells = (cell(results.ratios(figure, ours, peer)) for peer in peers)
        yield [f"{label}, with compiling, against", *cells]
    cells = (cell(results.ratios("compile_us", peer, ours), True) for peer in peers)
    yield ["compiles faster than", *cells]


def kernel_rows(results: Results) -> Iterator[list[str]]:
    ratios = {
        "faster than LLVM -O2's loops": results.ratios("run_us", REFERENCE, DEFAULT),
        "with --fast-math": results.ratios("run_us", REFERENCE, RELAXED),
        "of OpenBLAS's speed": results.ratios("run_us", BLAS, DEFAULT),
    }
    yield ["kernel", "µs", *ratios, "text to code, µs"]
    for name, time in results.best(DEFAULT, "run_us").items():
        cells = (f"{each[name]:.3g}x" if name in each else "" for each in ratios.values())
        total_us = results.best(DEFAULT, "total_us").get(name)
        yield [name, f"{time:.1f}", *cells, f"{total_us:.0f}" if total_us else ""]


def network_rows(results: Results) -> Iterator[list[str]]:
    yield ["the network, from start to answer", "ms", "against tjit"]
    for name in *STOCK_TOOLS, DEFAULT:
        for ratio in results.ratios("answer_us", name, DEFAULT).values():
            yield [name, f"{results.best(name, 'answer_us')[NETWORK] / 1e3:.1f}", f"{ratio:.3g}x"]


def startup_rows(results: Results) -> Iterator[list[str]]:
    labels = "stock lowering, ms", "from text, ms", "from bytecode, ms"
    yield ["network", "weights, MB", *labels, "peak beyond the weights, MB", "run, ms"]
    for name, stock_us in results.best(STOCK_LOWERING, "total_us").items():
        times = (results.best(form, "total_us")[name] for form in (FROM_TEXT, FROM_BYTECODE))
        samples = results.samples[name][FROM_BYTECODE]
        weights = samples["weight_bytes"][0]
        yield [
            name,
            f"{weights / 1e6:.0f}",
            f"{stock_us / 1e3:.0f}",
            *(f"{us / 1e3:.1f} ({stock_us / us:.0f}x)" for us in times),
            f"{(max(samples['memory_bytes']) - weights) / 1e6:.0f}",
            f"{min(samples['run_us']) / 1e3:.0f}",
        ]


def model_rows(results: Results, figure: str) -> Iterator[list[str]]:
    unit = 1e6 if figure == "memory_bytes" else 1e3
    peers = {
        name + threads: RUNTIME + threads
        for threads in ("", ALL_THREADS)
        for name in (RUNTIME, *MODEL_MODES)
        if results.best(RUNTIME + threads, figure)
    }
    ratios = {n: results.ratios(figure, n, peer) if n != peer else {} for n, peer in peers.items()}

    def entry(compiler: str, network: str) -> str:
        value, ratio = results.best(compiler, figure).get(network), ratios[compiler].get(network)
        return (f"{value / unit:.2f}" if value else "") + (f" ({ratio:.3g}x)" if ratio else "")

    yield [MODEL_FIGURES[figure], *peers]
    for network in results.best(RUNTIME, figure):
        yield [network, *(entry(compiler, network) for compiler in peers)]
    yield ["geometric mean (worst case)", *map(cell, ratios.values())]
    if figure == "run_us":
        gains = (results.ratios(figure, n.removesuffix(ALL_THREADS), n) for n in peers)
        cells = (cell(each, True) if ALL_THREADS in n else "" for n, each in zip(peers, gains))
        yield ["faster than on one thread", *cells]


def plain_twin(name: str) -> str:
    """The benchmark that this one is compared with, if any."""
    narrow = re.fullmatch(r"(i8|bf16|bf16-f32)-(\d+)", name)
    return f"f32-{narrow[2]}" if narrow else "add" if name == "chain" else ""


def against_plain(results: Results, mode: str) -> dict[str, float]:
    """The time of each narrow product against f32's, and of the chain against one addition."""
    times = results.best(mode, "run_us")
    pairs = ((name, plain_twin(name)) for name in times)
    return {name: times[name] / times[twin] for name, twin in pairs if twin in times}


def blas_rows(results: Results) -> Iterator[list[str]]:
    speeds = [results.ratios("run_us", FASTEST_BLAS, mode) for mode in MODEL_MODES]
    yield ["of the fastest BLAS's speed", "its GFLOP/s", *MODEL_MODES]
    for name, us in results.best(FASTEST_BLAS, "run_us").items():
        rate = 2 * int(name.rpartition("-")[2]) ** 3 / us / 1e3
        yield [name, f"{rate:.1f}", *(f"{x[name]:.3g}x" if name in x else "" for x in speeds)]
    yield ["geometric mean (worst case)", "", *(cell(each, True) for each in speeds)]


def against_plain_rows(results: Results) -> Iterator[list[str]]:
    columns = [against_plain(results, mode) for mode in MODEL_MODES]
    yield ["time against f32's, or one addition's", *MODEL_MODES]
    for name in columns[0] | columns[1]:
        yield [name, *(f"{each[name]:.3g}x" if name in each else "" for each in columns)]


def single_op_rows(results: Results) -> Iterator[list[str]]:
    columns = [results.best(mode, "run_us") for mode in MODEL_MODES]
    yield ["µs", *MODEL_MODES]
    for name in columns[0] | columns[1]:
        if not results.best(EXACT, "answer_us").get(name):
            yield [name, *(f"{each[name]:.1f}" if name in each else "" for each in columns)]


def model_tables(results: Results) -> Iterator[str]:
    tables = [model_rows(results, figure) for figure in MODEL_FIGURES]
    tables += [blas_rows(results), against_plain_rows(results), single_op_rows(results)]
    for heading, *rows in tables:
        if any(any(row[1:]) for row in rows):
            yield table([heading, *rows])


def vector_columns(results: Results) -> dict[str, dict[str, float]]:
    """Each as a multiple of the peer's. An emulated run's time says little, so its count stands."""
    is_counted = results.run_times_are_emulated
    label, figure = ("instructions", "instructions") if is_counted else ("run time", "run_us")
    return {
        f"{label} against {VECTOR_PEER}": results.ratios(figure, VECTOR_OURS, VECTOR_PEER),
        "text to code against stock -O0": results.ratios("total_us", VECTOR_OURS, BASELINE),
    }


def vector_rows(results: Results) -> Iterator[list[str]]:
    """The conformance programs have their own mean: LLVM gets them as linalg's plain loops."""
    columns, misses = vector_columns(results), results.best(VECTOR_OURS, "misses")
    yield [f"{VECTOR_OURS} for {results.machine['cpu']}", *columns, "misses"]
    for name, count in misses.items():
        cells = (f"{each[name]:.3g}x" if name in each else "" for each in columns.values())
        yield [name, *cells, f"{count:.0f}"]
    borrowed = [name for name in misses if name.startswith(BORROWED)]
    own = [name for name in misses if name not in borrowed]
    groups = {"bench/vector": own, "conformance": borrowed} if own and borrowed else {}
    for label, names in (groups | {"all": list(misses)}).items():
        cells = (cell({n: each[n] for n in names if n in each}) for each in columns.values())
        total = sum(misses[name] for name in names)
        yield [f"{label}: geometric mean (worst case)", *cells, f"{total:.0f}"]


def lingodb_rows(results: Results) -> Iterator[list[str]]:
    *peers, ours = LINGODB_MODES
    yield ["geometric mean (worst case)", *peers]
    cells = (cell(results.ratios("compile_us", peer, ours), True) for peer in peers)
    yield ["compiles faster than", *cells]
    for label, figure in ("run time", "run_us"), ("compile and run time", "total_us"):
        yield [f"{label} against", *(cell(results.ratios(figure, ours, peer)) for peer in peers)]


def saved_rows(results: Results) -> Iterator[list[str]]:
    columns = [results.ratios(figure, DEFAULT, Saved.name) for figure in ("compile_us", "total_us")]
    yield ["saved module", "ms to load", "faster than -O1's compile time", "than its text to code"]
    for name, us in results.best(Saved.name, "total_us").items():
        cells = (f"{each[name]:.3g}x" if name in each else "" for each in columns)
        yield [name, f"{us / 1e3:.2f}", *cells]


def python_rows(results: Results) -> Iterator[list[str]]:
    yield ["from Python", "µs", "peer", "its µs", "as a multiple of the peer's"]
    for peer in "jax.jit", "numpy.add":
        for name, ratio in results.ratios("total_ns", "tjit", peer).items():
            ours, theirs = (results.best(each, "total_ns")[name] / 1e3 for each in ("tjit", peer))
            multiple = f"{ratio:.3g}x" if ratio > 0.1 else f"1/{1 / ratio:.0f}"
            yield [name, f"{ours:.2f}", peer, f"{theirs:.2f}", multiple]


def table(rows: list[list[str]]) -> str:
    rows = [row for row in rows if any(row[1:])]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def summary(results: Results) -> str:
    """As Markdown."""
    own_rows = {"scaling": scaling_rows, "postgres": postgres_rows, "kernels": kernel_rows}
    own_rows |= {"startup": startup_rows, "python": python_rows}
    rows = own_rows.get(results.suite, comparison_rows)
    if results.suite.startswith("lingodb-"):
        rows = lingodb_rows
    if results.is_vector:
        rows = vector_rows
    tables = model_tables(results) if results.suite == "models" else [table(list(rows(results)))]
    parts = [f"## {results.suite} on {results.target}\n", *tables]
    if results.best(DEFAULT, "answer_us"):
        parts.append(table(list(network_rows(results))))
    if results.best(Saved.name, "total_us"):
        parts.append(table(list(saved_rows(results))))
    if ablation := results.ablation():
        losses = [[name, cell(ratios)] for name, ratios in ablation.items()]
        parts.append(table([["switched off", "run time (worst case)"], *losses]))
    parts += [f"Failed: {failure.splitlines()[0]}\n" for failure in results.failures]
    return "\n".join(parts)
