"""What is measured: each benchmark, and how its MLIR is made."""

import argparse
import glob
import math
import os
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from . import polyhedral

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build/bench"


class BenchmarkError(Exception):
    """Something that the user can read and put right."""


@dataclass
class Benchmark:
    """Its main returns an exit status. It is either MLIR `text`, or C that `sources` names."""

    name: str
    text: str = ""
    sources: list[str] = field(default_factory=list)  # and the C compiler's flags
    arguments: list[str] = field(default_factory=list)
    folder: Path = ROOT  # in which it is built and run
    ignore: list[str] = field(default_factory=list)  # patterns of output lines that may differ
    seconds: str = ""  # a pattern that captures the program's own timing
    outputs: list[str] = field(default_factory=list)  # files that it writes
    tolerance: float = 0  # if set, it prints only numbers, which may differ by this fraction

    def agrees(self, digest: str, expected: str) -> bool:
        if not self.tolerance:
            return digest == expected
        ours, theirs = ([float(word) for word in each.split()] for each in (digest, expected))
        return len(ours) == len(theirs) and all(
            math.isclose(x, y, rel_tol=self.tolerance) for x, y in zip(ours, theirs)
        )

    def prepare(self, path: Path, target: str) -> None:
        """Writes its MLIR, unless the files named have not changed."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if self.text:
            path.write_text(self.text)
            return
        command = [str(ROOT / "scripts/c-to-mlir"), f"--target={target}", *self.sources]
        files = filter(os.path.isfile, (self.folder / word for word in command))
        times = [file.stat().st_mtime for file in files]
        stamp, state = path.with_suffix(".stamp"), repr((command, times))
        if path.is_file() and stamp.is_file() and stamp.read_text() == state:
            return
        if subprocess.run([*command, "-o", str(path)], cwd=self.folder, check=False).returncode:
            raise BenchmarkError(f"cannot turn {self.name} into MLIR")
        stamp.write_text(state)


def parse_program(line: str, folder: Path) -> Benchmark:
    name, *words = shlex.split(line, comments=True)
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(prog=name, add_help=False, allow_abbrev=False)
    parser.add_argument("--folder", default=".")
    parser.add_argument("--ignore", action="append", default=[])
    parser.add_argument("--seconds", default="")
    parser.add_argument("--output", action="append", default=[])
    options, rest = parser.parse_known_args(words[:end])
    folder = folder / options.folder
    sources = [each for word in rest for each in sorted(glob.glob(word, root_dir=folder)) or [word]]
    if not any(source.endswith(".c") for source in sources):
        raise BenchmarkError(f"the program '{name}' has no .c file: give NAME SOURCES [-- ARGS]")
    return Benchmark(
        name,
        sources=sources,
        arguments=words[end + 1:],
        folder=folder,
        ignore=options.ignore,
        seconds=options.seconds,
        outputs=options.output,
    )


def read_programs(path: Path) -> list[Benchmark]:
    lines = [line for line in path.read_text().splitlines() if shlex.split(line, comments=True)]
    return [parse_program(line, path.resolve().parent) for line in lines]


def load(suite: str) -> list[Benchmark]:
    if suite == "micro":
        files = sorted(ROOT.glob("bench/micro/*.mlir"))
        return [Benchmark(file.stem, file.read_text()) for file in files]
    if suite == "polyhedral":
        return [Benchmark(name, polyhedral.program(name)) for name in polyhedral.KERNELS]
    return read_programs(ROOT / "bench/programs.txt")
