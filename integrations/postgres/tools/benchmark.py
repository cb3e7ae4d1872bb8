"""Times the TPC-H-shaped queries under the interpreter, PostgreSQL's LLVM provider and ours."""

import fnmatch
import json
import platform
import re
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from bench.results import ENGINES, Results

from .server import SQL, Failure, Session, installation_for, scratch_cluster

INTERPRETER, LLVM, LLVM_OPTIMISED, TJIT = ENGINES
Sessions = dict[str, Session]  # by engine
# Serial plans add floats in one order, so that rows can be compared exactly.
SETTINGS = {
    "shared_buffers": "768MB",
    "work_mem": "64MB",
    "max_wal_size": "4GB",
    "autovacuum": "off",
    "random_page_cost": 1.1,
    "max_parallel_workers_per_gather": 0,
    "jit_above_cost": 0,
    "jit": "off",
}
SLOW_ROUNDS = 2  # of optimised LLVM, which takes seconds a query


def read_queries(pattern: str) -> dict[str, str]:
    parts = re.split(r"^-- (q\d+):.*\n", (SQL / "queries.sql").read_text(), flags=re.MULTILINE)
    queries = dict(zip(parts[1::2], parts[2::2]))
    if not (names := fnmatch.filter(queries, pattern)):
        raise Failure(f"no query's name matches '{pattern}'; they are q01 to q22")
    return {name: queries[name] for name in names}


@contextmanager
def engines(options: Namespace) -> Iterator[Sessions]:
    """A server has one provider, so LLVM's gets a copy of the data."""
    with scratch_cluster(installation_for(options.provider)) as ours:
        print(f"generating data at scale {options.scale}", flush=True)
        with ours.running(**SETTINGS), ours.session() as session:
            session.ask(f"\\set scale {options.scale}\n\\set money {options.money}")
            session.ask((SQL / "data.sql").read_text())
        with (
            scratch_cluster(ours.installation, copy_of=ours) as theirs,
            ours.running(jit_provider=ours.provider(options.provider), **SETTINGS),
            theirs.running(jit_provider="llvmjit", **SETTINGS),
            ours.session() as tjit,
            theirs.session() as llvm,
        ):
            for session in tjit, llvm:
                if session.ask("SET jit = on; SELECT pg_jit_available();") != "t\n":
                    raise Failure("a server did not load its JIT provider")
            tjit.ask(f"SET tjit.warm_up = {options.warm_up};")
            yield {INTERPRETER: tjit, TJIT: tjit, LLVM: llvm, LLVM_OPTIMISED: llvm}


def select(session: Session, engine: str) -> None:
    cost = 0 if engine == LLVM_OPTIMISED else -1
    session.ask(
        f"SET jit = {engine != INTERPRETER};"
        f"SET jit_optimize_above_cost = {cost}; SET jit_inline_above_cost = {cost};"
    )


def compile_figures(session: Session, query: str) -> dict[str, float]:
    """Empty if nothing was compiled."""
    plan = json.loads(session.ask(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}"))[0]
    jit = plan.get("JIT")
    if not jit:
        return {}
    return {"compile_us": jit["Timing"]["Total"] * 1000, "functions": jit["Functions"]}


def measure(results: Results, sessions: Sessions, name: str, query: str, rounds: int) -> None:
    for engine in LLVM, INTERPRETER:  # warms both servers' buffers
        select(sessions[engine], INTERPRETER)
        expected = sessions[engine].ask(query)
    for number in range(rounds):
        for engine, session in sessions.items():
            if engine == LLVM_OPTIMISED and number >= SLOW_ROUNDS:
                continue
            select(session, engine)
            if number < (1 if engine == LLVM_OPTIMISED else 2) and engine != INTERPRETER:
                results.add(name, engine, compile_figures(session, query))
            cpu, start = session.cpu_us(), time.perf_counter()
            rows = session.ask(query)
            total = (time.perf_counter() - start) * 1e6
            if rows == expected:
                results.add(name, engine, {"total_us": total, "cpu_us": session.cpu_us() - cpu})
            else:
                results.failures.append(f"{engine} on {name}: its rows are not the interpreter's")
    results.add(name, INTERPRETER, {"rows": expected.count("\n")})


def print_row(results: Results, name: str) -> None:
    cells = []
    for engine in ENGINES:
        total, jit = (results.best(engine, each).get(name) for each in ("total_us", "compile_us"))
        cell = f"{total / 1000:.1f}" if total else "wrong"
        cells.append(f"{cell} ({jit / 1000:.2f})" if jit else cell)
    rows = results.best(INTERPRETER, "rows")[name]
    print(f"{name:5}{rows:7.0f}", *(f"{cell:>19}" for cell in cells), flush=True)


def run(options: Namespace) -> Results:
    queries = read_queries(options.only)
    results = Results("postgres", platform.machine(), False)
    with engines(options) as sessions:
        version = sessions[TJIT].ask("SHOW server_version;").strip()
        results.machine.update(postgres=version, scale=str(options.scale), money=options.money)
        results.machine.update(warm_up=sessions[TJIT].ask("SHOW tjit.warm_up;").strip())
        print("milliseconds a query (of which compiling)")
        print("query   rows", *(f"{engine:>19}" for engine in ENGINES))
        for name, query in queries.items():
            measure(results, sessions, name, query, options.rounds)
            print_row(results, name)
    return results
