"""Asks stock MLIR about many programs at once."""

import os
import re
import subprocess
from bisect import bisect
from itertools import accumulate

SPLIT = "// -----\n"
LOWERING = """--lower-vector-mask --lower-vector-multi-reduction --convert-vector-to-scf
--scf-forall-to-for --expand-realloc --memref-expand --expand-strided-metadata --lower-affine
--convert-scf-to-cf --convert-complex-to-standard --arith-expand --convert-vector-to-llvm
--convert-math-to-llvm --convert-math-to-libm --convert-to-llvm --reconcile-unrealized-casts"""
CRASHED = "mlir-opt crashed"


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace",
                          env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}, check=False)


def each(programs, *flags):
    """For each program, its output and its first error, with the line that it is on, or None."""
    texts = [program + "\n" for program in programs]
    result = run(["mlir-opt-22", "--split-input-file", "--mlir-disable-threading", *flags],
                 SPLIT.join(texts))
    outputs = result.stdout.split(SPLIT)
    if result.returncode not in (0, 1) or len(outputs) != len(texts):
        half = len(programs) // 2
        if not half:
            return [("", CRASHED)] * len(programs)
        return each(programs[:half], *flags) + each(programs[half:], *flags)
    messages = re.findall(r"^<stdin>:(\d+):\d+: error: (.*\n.*)", result.stderr, re.M)
    starts = list(accumulate((text.count("\n") + 1 for text in texts), initial=0))
    first_errors = {bisect(starts, int(line)) - 1: error for line, error in reversed(messages)}
    return [(output, None if output.strip() else first_errors.get(index, "an error with no place"))
            for index, output in enumerate(outputs)]


def errors(programs, batch=250):
    starts = range(0, len(programs), batch)
    return [error for at in starts for _, error in each(programs[at:at + batch])]


def reprint(programs, is_generic):
    """The valid ones, without aliases."""
    flags = ["--mlir-print-local-scope", *["--mlir-print-op-generic"] * is_generic]
    return [output for output, error in each(programs, *flags) if not error]


def compiles(programs):
    """Whether the stock pipeline makes machine code of each."""
    for lowered, error in each(programs, *LOWERING.split()):
        translated = None if error else run(["mlir-translate-22", "--mlir-to-llvmir"], lowered)
        yield (translated is not None and not translated.returncode
               and not run(["llc-22", "-O0", "-o", "/dev/null"], translated.stdout).returncode)
