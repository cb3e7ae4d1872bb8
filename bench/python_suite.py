"""The python suite: the package's first call beside jax.jit's, and a later one beside numpy.add."""

import json
from importlib.util import find_spec
from pathlib import Path

from .compilers import HOST, execute
from .models import find_peers
from .results import Results
from .suites import ROOT, WORK, BenchmarkError

FOLDER = WORK / "python"


def install(python: str) -> None:
    """A wheel is for one version of Python, so the peers' builds its own, with our pybind11."""
    pybind11 = find_spec("pybind11")
    if not pybind11 or not pybind11.origin:
        raise BenchmarkError("building the package needs pybind11; run scripts/setup python")
    link = FOLDER / "tools/pybind11"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(Path(pybind11.origin).parent)
    environment = ["env", f"TJIT_BUILD={ROOT / 'build'}", f"PYTHONPATH={link.parent}"]
    flags = ["--no-build-isolation", "--no-deps", "--no-index", "--upgrade", f"--target={FOLDER}"]
    execute([*environment, python, "-m", "pip", "install", *flags, str(ROOT)])


def run(named_peers: Path | None, rounds: int, is_quick: bool) -> Results:
    python = str(find_peers(named_peers) / "bin/python")
    install(python)
    results = Results("python", HOST, False)
    # With -P, the modules beside the script do not hide Python's own.
    command = ["env", f"PYTHONPATH={FOLDER}", python, "-P", str(ROOT / "bench/python_peer.py")]
    for _ in range(rounds):
        report = json.loads(execute([*command, "3" if is_quick else "30"])[0])
        results.machine |= report["versions"]
        for name, times in report["times"].items():
            for compiler, us in times.items():
                results.add(name, compiler, {"total_ns": 1000 * us})
    return results
