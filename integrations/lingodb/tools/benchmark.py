"""Times the TPC-H queries in each of LingoDB's execution modes, and compares their rows."""

import fnmatch
import platform
import re
import subprocess
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.results import LINGODB_MODES, Results
from integrations.postgres.tools.server import Failure

from .database import Build, tpch_database

CHEAP, OPTIMISED, TPDE, TJIT = LINGODB_MODES
# None of these runs MLIR's verifier between passes.
SETTINGS = {CHEAP: "CHEAP", OPTIMISED: "SPEED", TPDE: "BASELINE_SPEED", TJIT: "TJIT"}
BACK_END_PHASES = "lowerforbackend", "backendoptimize", "backendcodegen", "backendlink"


class Shell:
    """One `sql` process, which reports each statement's phases as two lines of CSV."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def time(self, query: str) -> dict[str, float]:
        assert self.process.stdin and self.process.stderr
        # LingoDB reads a line into a buffer of 4 KB.
        print(query.replace(", ", ",\n"), ";", file=self.process.stdin, flush=True)
        names, values = (self.process.stderr.readline().strip() for _ in range(2))
        if "execution" not in names.split(","):
            raise Failure(f"LingoDB did not run a query: {names}\n{values}")
        us = {n: float(v) * 1000 for n, v in zip(names.split(","), values.split(","))}
        compile_us = sum(us.get(phase, 0) for phase in BACK_END_PHASES)
        return {
            "compile_us": compile_us,
            "run_us": us["execution"],
            "total_us": compile_us + us["execution"],
            "shared_us": sum(us.values()) - compile_us - us["execution"],
        }


@contextmanager
def shell(build: Build, mode: str, database: Path) -> Iterator[Shell]:
    reports = {"LINGODB_SQL_REPORT_TIMES": "true", "LINGODB_SQL_REPORT_FORMAT": "csv"}
    with subprocess.Popen(
        [build.folder / "sql", database],
        env={**build.environment(SETTINGS[mode]), **reports},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Shell(process)
        finally:
            process.kill()


def digest(build: Build, mode: str, database: Path, query: str) -> str | None:
    """Of all the rows, sorted. The shell prints only some, but the tester, told to expect something
    else, says what it got."""
    test = database.parent / "query.test"
    test.write_text(f"query I rowsort\n{query}\n----\nsomething else\n\n")
    said = build.run(SETTINGS[mode], "sqlite-tester", test, database).stderr
    found = re.search(r'RESULT: "(\d+ values hashing to \w+)', said)
    return found[1] if found else None


def agreeing_modes(
    results: Results, build: Build, modes: list[str], database: Path, name: str, query: str
) -> list[str]:
    digests = {mode: digest(build, mode, database, query) for mode in modes}
    expected = digests[OPTIMISED]
    if not expected:
        raise Failure(f"{OPTIMISED} did not run {name}")
    results.add(name, OPTIMISED, {"values": int(expected.split()[0])})
    for mode, found in digests.items():
        if found != expected:
            fault = f"its rows are not those of {OPTIMISED}" if found else "it did not run"
            results.failures.append(f"{mode} on {name}: {fault}")
    return [mode for mode in modes if digests[mode] == expected]


def print_row(results: Results, modes: list[str], name: str) -> None:
    cells = []
    for mode in modes:
        jit, run = (results.best(mode, each).get(name) for each in ("compile_us", "run_us"))
        cells.append(f"{jit / 1000:.2f} + {run / 1000:.2f}" if jit and run else "wrong")
    values = results.best(OPTIMISED, "values")[name]
    print(f"{name:5}{values:8.0f}", *(f"{cell:>17}" for cell in cells), flush=True)


def run(options: Namespace, scale: float) -> Results:
    build = Build(options.build, options.threads)
    queries = build.queries()
    if not (names := fnmatch.filter(queries, options.only)):
        raise Failure(f"no query's name matches '{options.only}'; they are q01 to q22")
    modes = [mode for mode in LINGODB_MODES if build.has_mode(SETTINGS[mode])]
    for mode in (each for each in LINGODB_MODES if each not in modes):
        if mode != TPDE:
            raise Failure(f"this LingoDB cannot run mode {SETTINGS[mode]}: see docs/lingodb.md")
        print("this LingoDB was built without its TPDE mode")
    results = Results(f"lingodb-{scale:g}", platform.machine(), False)
    results.machine.update(scale=f"{scale:g}", threads=str(options.threads or "all"))
    print(f"generating data at scale {scale:g}", flush=True)
    with tpch_database(build, scale, SETTINGS[CHEAP]) as database, ExitStack() as stack:
        shells = {mode: stack.enter_context(shell(build, mode, database)) for mode in modes}
        print("milliseconds to compile + to run")
        print("query  values", *(f"{mode:>17}" for mode in modes))
        for name in names:
            agreeing = agreeing_modes(results, build, modes, database, name, queries[name])
            for _ in range(options.rounds):
                for mode in agreeing:
                    results.add(name, mode, shells[mode].time(queries[name]))
            print_row(results, modes, name)
    return results
