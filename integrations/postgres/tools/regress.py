"""Runs PostgreSQL's own regression suite with JIT off, and then with everything compiled."""

import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

from .server import ENVIRONMENT, PREFIX, Failure, hand_over, run, scratch_cluster, unprivileged

INCLUDE = "/usr/include/postgresql/15/server"


def download(work: Path) -> None:
    """With the machine's own apt sources, as deb-src, but without changing its configuration."""
    for folder in "sources", "lists/partial", "cache":
        (work / folder).mkdir(parents=True, exist_ok=True)
    apt = Path("/etc/apt")
    for path in *apt.glob("sources.list"), *apt.glob("sources.list.d/*"):
        text = path.read_text()
        if "bookworm" in text and "/debian" in text:
            text = re.sub(r"^(Types: )?deb(?=\s)", r"\1deb-src", text, flags=re.MULTILINE)
            (work / "sources" / path.name).write_text(text)
    places = {
        "Etc::sourcelist": "/dev/null",
        "Etc::sourceparts": work / "sources",
        "State::lists": work / "lists",
        "Cache": work / "cache",
    }
    flags = [f"-oDir::{name}={value}" for name, value in places.items()]
    run("apt-get", *flags, "update")
    listing = run("apt-cache", *flags, "madison", "postgresql-15")
    offered: list[str] = re.findall(r"\| (\S+) \|", listing)
    installed = run("dpkg-query", "--show", "--showformat=${Version}", "postgresql-15")
    for version in sorted(offered, key=lambda each: each != installed):
        try:
            run("apt-get", *flags, "source", "-d", f"postgresql-15={version}", cwd=work)
            return
        except Failure:
            print(f"apt could not fetch the source of {version}")
    raise Failure(f"no source: put a postgresql-15_*.orig.tar.bz2 in {work}")


def prepare(work: Path) -> Path:
    suite = work / "src/test/regress"
    if (suite / "regress.so").exists():
        return suite
    if not any(work.glob("*.orig.tar.*")):
        download(work)
    archive = max(work.glob("*.orig.tar.*"))
    run("tar", "xf", archive, "--strip-components=1", "--wildcards", "*/src/test/regress", cwd=work)
    for name in "autoinc.so", "refint.so":
        shutil.copy(PREFIX / "lib" / name, suite)
    flags = "-O1 -shared -fPIC -fwrapv -fno-strict-aliasing -D_GNU_SOURCE".split()
    run("gcc", *flags, f"-I{INCLUDE}", "regress.c", "-o", "regress.so", cwd=suite)
    return suite


def children_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_suite(suite: Path, provider: Path, jit: str, kept: Path) -> tuple[set[str], float, float]:
    """Returns the tests that failed, and the seconds by the clock and of the processor."""
    with scratch_cluster() as cluster:
        folder = shutil.copytree(suite, cluster.folder / "regress")
        hand_over(folder)
        command = [str(PREFIX / "lib/pgxs/src/test/regress/pg_regress"), *cluster.address]
        command += [f"--bindir={PREFIX}/bin", "--dlpath=.", "--schedule=parallel_schedule"]
        cpu, start = children_cpu_seconds(), time.perf_counter()
        with cluster.running(jit=jit, jit_provider=cluster.provider(provider), jit_above_cost=0):
            plan = run(*cluster.psql("--command=EXPLAIN ANALYZE SELECT count(*) FROM pg_am"))
            if ("JIT:" in plan) != (jit == "on"):
                raise Failure(f"JIT is not {jit}:\n{plan}")
            result = subprocess.run(
                [*command, "--max-connections=4"],
                cwd=folder,
                env=ENVIRONMENT,
                capture_output=True,
                text=True,
                check=False,
                **unprivileged(),
            )
        seconds, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(folder / "results", kept)
        for path in cluster.log, *folder.glob("regression.diffs"):
            shutil.copy(path, kept)
    verdicts = dict(re.findall(r"(\S+) +\.\.\. (ok|FAILED)", result.stdout))
    if result.returncode not in (0, 1) or not verdicts:
        raise Failure(f"pg_regress failed:\n{result.stdout}{result.stderr}")
    failed = {name for name, verdict in verdicts.items() if verdict != "ok"}
    print(f"JIT {jit}: {len(verdicts) - len(failed)} of {len(verdicts)} pass", end=" ")
    print(f"in {seconds:.1f} s ({cpu:.1f} s of CPU); output in {kept}", flush=True)
    return failed, seconds, cpu


def compare(provider: Path, work: Path) -> bool:
    suite = prepare(work)
    failed_off, seconds_off, cpu_off = run_suite(suite, provider, "off", work / "off")
    failed_on, seconds_on, cpu_on = run_suite(suite, provider, "on", work / "on")
    print(f"with JIT: {seconds_on / seconds_off:.2f}x the time, {cpu_on / cpu_off:.2f}x the CPU")

    def is_alike(name: str) -> bool:
        off, on = ((work / jit / f"{name}.out").read_bytes() for jit in ("off", "on"))
        return off == on

    excused = {name for name in failed_on & failed_off if is_alike(name)}
    if excused:
        print("fail with the same output either way:", *sorted(excused))
    if failed_on - excused:
        print("FAILED with JIT:", *sorted(failed_on - excused))
    return failed_on == excused
