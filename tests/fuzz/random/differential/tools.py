"""Where the tools are, and how to run them."""

import os
import platform
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
HOST = platform.machine()
TARGETS = ["x86_64", "aarch64", "riscv64"]


class ToolFailed(Exception):
    """A stock tool refused a program, or the program crashed or did not end under it."""


@cache
def llvm():
    return Path(subprocess.check_output(["llvm-config-22", "--prefix"], text=True).strip())


def emulator(target):
    return [] if target == HOST else [f"qemu-{target}", "-L", f"/usr/{target}-linux-gnu"]


def c_compiler(target):
    return "gcc" if target == HOST else f"{target}-linux-gnu-gcc"


def limited(command, seconds):
    """The limit is on CPU time, so that a busy machine changes no outcome."""
    return ["prlimit", f"--cpu={seconds}", "--core=0", *map(os.fspath, command)]


def run(command, seconds=600, **options):
    """Returns its standard output, as bytes."""
    done = subprocess.run(limited(command, seconds), capture_output=True, **options)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()[:600]
        raise ToolFailed(f"{Path(command[0]).name}: status {done.returncode}: {complaint}")
    return done.stdout
