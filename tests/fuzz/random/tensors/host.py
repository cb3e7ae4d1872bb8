"""Builds host.c, and runs programs in it."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .program import Program, module_text

ROOT = Path(__file__).resolve().parents[4]
INPUTS = Path(__file__).resolve().parents[1] / "Inputs"
ALLOCATORS = ["malloc", "calloc", "realloc", "aligned_alloc", "free"]


@dataclass
class Host:
    command: list[str]

    @staticmethod
    def build(compiler: str, libraries: Sequence[Path], path: Path, emulator: str) -> "Host":
        subprocess.run([compiler, "-O1", "-D_GNU_SOURCE", f"-I{ROOT}/include", "-o", path,
                        INPUTS / "host.c", INPUTS / "guarded_heap.c", *libraries, "-lm",
                        *(f"-Wl,--wrap={name}" for name in ALLOCATORS)], check=True)
        return Host([*emulator.split(), str(path)])

    def arguments(self, path: object, setting: str, programs: Sequence[Program]) -> list[str]:
        names = [f"{program.entry.name}:{program.element.name}" for program in programs]
        return [*self.command, str(path), setting, *names]

    def run(self, text: str, setting: str, programs: Sequence[Program]) -> list[str]:
        """A line for each program, up to the first that goes wrong."""
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
            file.write(text)
            file.flush()
            try:
                done = subprocess.run(self.arguments(file.name, setting, programs), text=True,
                                      stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                      errors="replace", timeout=20 + len(programs))
            except subprocess.TimeoutExpired:
                return ["it does not end"]
        ending = f"(status {done.returncode})" if done.returncode else ""
        return (done.stdout.replace(file.name, "") + ending).splitlines()

    def outcome(self, program: Program, setting: str) -> str:
        return " ".join(self.run(module_text([program]), setting, [program]))
