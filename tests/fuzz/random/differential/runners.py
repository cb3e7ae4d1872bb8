"""The ways in which mlir-tjit is run on a batch."""

import random
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .tools import HOST, ROOT, emulator, limited

FEW_REGISTERS = "--disable=most-registers"
SETTINGS = ["-O0", "-O1", "-O2", "-O3", f"-O0 {FEW_REGISTERS}", f"-O2 {FEW_REGISTERS}"]
TARGET_SETTINGS = {
    "x86_64": ["-O2 --cpu=x86-64"],
    "aarch64": [],
    "riscv64": ["-O0 --cpu=rv64gc", "-O2 --cpu=rv64gc"],
}
STITCHER_PARTS = ["register-cache", "immediates", "fused-forms", "most-registers"]
EXIT_STATUS = "--entry-point-result=exit"


@dataclass(frozen=True)
class Outcome:
    lines: tuple
    complaint: str  # empty unless the command failed

    def is_right(self, batch):
        return not self.complaint and list(self.lines) == batch.answers


@cache
def switches():
    """What --disable takes."""
    passes = re.findall(r'X\(\w+, "([\w-]+)"', (ROOT / "src/opt/passes.h").read_text())
    return passes + STITCHER_PARTS


def build_folder(target):
    return ROOT / "build" / ("" if target == HOST else target)


def default_runners(target, binary, seed):
    """The last leaves out a few switches, which shows the others code that they seldom see."""
    binary = binary or build_folder(target) / "bin/mlir-tjit"
    hwprobe = build_folder(target) / "lib/libhwprobe.so"
    preload = ["-E", f"LD_PRELOAD={hwprobe}"] if target != HOST and hwprobe.exists() else []
    command = shlex.join([*emulator(target), *preload, str(binary), "--no-generate"])
    left_out = ",".join(random.Random(seed).sample(switches(), 3))
    settings = [*SETTINGS, *TARGET_SETTINGS[target], f"-O2 --disable={left_out}"]
    return [f"{command} {setting}" for setting in settings]


def outcome(runner, batch, seconds=20):
    with tempfile.TemporaryDirectory(prefix="batch.") as folder:
        command = [*shlex.split(runner), EXIT_STATUS]
        if batch.library:
            Path(folder, "library.so").write_bytes(batch.library)
            command.append(f"--shared-libs={folder}/library.so")
        Path(folder, "module.mlir").write_bytes(batch.module)
        with Path(folder, "module.mlir").open() as module:
            command = limited([*command, "-"], seconds)
            done = subprocess.run(command, stdin=module, capture_output=True)
    errors = done.stderr.decode(errors="replace").strip()[:400]
    complaint = f"status {done.returncode}: {errors}" if done.returncode else ""
    return Outcome(tuple(done.stdout.decode(errors="replace").splitlines()), complaint)
