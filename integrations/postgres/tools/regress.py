"""Runs PostgreSQL's own regression suite with JIT off, and then with jit_above_cost = 0."""

import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .server import (
    DEBIAN_PG_CONFIG,
    ENVIRONMENT,
    SQL,
    Failure,
    Installation,
    hand_over,
    installation_for,
    run,
    scratch_cluster,
    unprivileged,
)

MODES = {
    "off": {"jit": "off"},
    "eager": {"jit": "on", "tjit.warm_up": "0"},  # compiles every expression that runs
    "default": {"jit": "on"},
}
PROBE = "EXPLAIN ANALYZE SELECT sum(n) FROM generate_series(1, 5000) AS n"


def download(work: Path) -> None:
    """From the machine's own apt sources, but without changing its configuration.

    Expected output differs between minor versions. If apt lacks the installed one's source, it
    fetches the server, client and headers that match the source it has.
    """
    for folder in "sources", "lists/partial", "cache":
        (work / folder).mkdir(parents=True, exist_ok=True)
    apt = Path("/etc/apt")
    for path in *apt.glob("sources.list"), *apt.glob("sources.list.d/*"):
        text = path.read_text()
        if "bookworm" in text and "/debian" in text:
            text = re.sub(r"(?m)^Types: .*", "Types: deb deb-src", text)
            text = re.sub(r"(?m)^deb (.*)", r"deb \1\ndeb-src \1", text)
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
    offered: list[str] = re.findall(r"\| +(\S+) \|.* Sources", listing)
    installed = run("dpkg-query", "--show", "--showformat=${Version}", "postgresql-15")
    for version in sorted(offered, key=lambda each: each != installed):
        try:
            run("apt-get", *flags, "source", "-d", f"postgresql-15={version}", cwd=work)
        except Failure:
            print(f"apt could not fetch the source of {version}")
            continue
        if version != installed:
            packages = (f"postgresql{part}-15={version}" for part in ("", "-client", "-server-dev"))
            run("apt-get", *flags, "download", *packages, cwd=work)
        return
    raise Failure("apt has no source; give PostgreSQL's source archive as SOURCE")


def find_source(work: Path, installation: Installation) -> Path:
    if installation.programs != DEBIAN_PG_CONFIG.parent:
        raise Failure("give the source archive of this version of PostgreSQL as SOURCE")
    if not any(work.glob("*.orig.tar.*")):
        download(work)
    return max(work.glob("*.orig.tar.*"))


def prepare(work: Path, archive: Path, installation: Installation) -> Path:
    suite = work / "src/test/regress"
    shutil.rmtree(suite, ignore_errors=True)
    run("tar", "xf", archive, "--strip-components=1", "--wildcards", "*/src/test/regress", cwd=work)
    flags = "-O1 -shared -fPIC -fwrapv -fno-strict-aliasing -D_GNU_SOURCE".split()
    flags += [f"-I{installation.headers}", f"-idirafter{SQL.with_name('fallback')}"]
    run("gcc", *flags, "regress.c", "-o", "regress.so", cwd=suite)
    return suite


@contextmanager
def matching_server(packages: list[Path], installed: Installation) -> Iterator[Installation]:
    """Fetched packages are only unpacked, where the server's user can read them."""
    with tempfile.TemporaryDirectory(prefix="tjit-postgres-", dir="/tmp") as root:
        for package in packages:
            run("dpkg-deb", "--extract", package, root)
        Path(root).chmod(0o755)
        yield Installation(Path(f"{root}{DEBIAN_PG_CONFIG}")) if packages else installed


def children_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def read_verdicts(report: str) -> dict[str, bool]:
    """Whether each test passed. From version 16 on, pg_regress writes TAP."""
    verdicts = re.findall(r"(\S+) +\.\.\. (ok|FAILED)", report)
    verdicts += [pair[::-1] for pair in re.findall(r"(?m)^(ok|not ok) \d+ +[-+] (\S+)", report)]
    return {name: verdict == "ok" for name, verdict in verdicts}


def run_suite(
    suite: Path, server: Installation, provider: Path, kept: Path
) -> tuple[set[str], float, float]:
    """Returns the tests that failed, and the seconds by the clock and of the processor."""
    mode = kept.name
    with scratch_cluster(server) as cluster:
        folder = shutil.copytree(suite, cluster.folder / "regress")
        for name in "autoinc.so", "refint.so":
            shutil.copy(server.libraries / name, folder)
        hand_over(folder)
        command = [str(server.libraries / "pgxs/src/test/regress/pg_regress"), *cluster.address]
        command += [f"--bindir={server.programs}", "--dlpath=.", "--schedule=parallel_schedule"]
        cpu, start = children_cpu_seconds(), time.perf_counter()
        library = cluster.provider(provider)
        with cluster.running(jit_provider=library, jit_above_cost=0, **MODES[mode]):
            plan = run(*cluster.psql(f"--command={PROBE}"))
            if ("JIT:" in plan) == (mode == "off"):
                raise Failure(f"JIT is not {MODES[mode]['jit']}:\n{plan}")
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
    verdicts = read_verdicts(result.stdout)
    if result.returncode not in (0, 1) or not verdicts:
        raise Failure(f"pg_regress failed:\n{result.stdout}{result.stderr}")
    failed = {name for name, has_passed in verdicts.items() if not has_passed}
    print(f"{mode}: {len(verdicts) - len(failed)} of {len(verdicts)} pass", end=" ")
    print(f"in {seconds:.1f} s ({cpu:.1f} s of CPU); output in {kept}", flush=True)
    return failed, seconds, cpu


def compare_modes(suite: Path, server: Installation, provider: Path, work: Path) -> bool:
    failed_off, seconds_off, cpu_off = run_suite(suite, server, provider, work / "off")
    passes = True
    for mode in "eager", "default":
        failed, seconds, cpu = run_suite(suite, server, provider, work / mode)
        print(f"  {seconds / seconds_off:.2f}x the time with JIT off, {cpu / cpu_off:.2f}x the CPU")
        for name in sorted(failed):
            off, on = ((work / each / f"{name}.out").read_bytes() for each in ("off", mode))
            is_excused = name in failed_off and on == off
            print(f"  {name}:", "fails in the same way with JIT off" if is_excused else "FAILED")
            passes &= is_excused
    return passes


def compare(provider: Path, source: Path | None) -> bool:
    installed = installation_for(provider)
    work = provider.resolve().with_name(f"regress-{installed.major}")
    work.mkdir(exist_ok=True)
    archive = source.resolve() if source else find_source(work, installed)
    with matching_server([] if source else list(work.glob("*.deb")), installed) as server:
        return compare_modes(prepare(work, archive, server), server, provider, work)
