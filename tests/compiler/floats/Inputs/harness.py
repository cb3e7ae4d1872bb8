"""Runs element-wise ops on arrays of bit patterns, through the command that the arguments name."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Case:
    """`body` makes %r from %a0, %a1..., with each type in <<>> so that it can take a shape."""
    body: str
    types: list  # of the operands, then the result
    inputs: list
    shape: tuple = ()


def width(name):
    return {"bf16": 16, "tf32": 19}.get(name) or int(re.match(r"[fi](\d+)", name)[1])


def function(index, case, first_in, first_out, count):
    lanes = int(np.prod(case.shape))
    row = f"vector<{lanes}xi64>"
    lines = [f"func.func private @case{index}(%in: memref<?xi64>, %out: memref<?xi64>) {{",
             f"affine.for %i = 0 to {count} step {lanes} {{"]
    for k, name in enumerate(case.types[:-1]):
        place = f"%in[%i + {first_in + k * count}] : memref<?xi64>"
        lines += ([f"%l{k} = affine.vector_load {place}, {row}",
                   f"%w{k} = vector.shape_cast %l{k} : {row} to <<i64>>"] if case.shape
                  else [f"%w{k} = affine.load {place}"])
        cut = "bitcast" if width(name) == 64 else "trunci"
        lines += [f"%n{k} = arith.{cut} %w{k} : <<i64>> to <<i{width(name)}>>",
                  f"%a{k} = arith.bitcast %n{k} : <<i{width(name)}>> to <<{name}>>"]
    bits = width(case.types[-1])
    place = f"%out[%i + {first_out}] : memref<?xi64>"
    lines += [case.body, f"%n = arith.bitcast %r : <<{case.types[-1]}>> to <<i{bits}>>",
              f"%w = arith.{'bitcast' if bits == 64 else 'extui'} %n : <<i{bits}>> to <<i64>>"]
    lines += ([f"%s = vector.shape_cast %w : <<i64>> to {row}",
               f"affine.vector_store %s, {place}, {row}"] if case.shape
              else [f"affine.store %w, {place}"])
    shaped = "vector<" + "".join(f"{n}x" for n in case.shape) + r"\1>" if case.shape else r"\1"
    return re.sub(r"<<(\w+)>>", shaped, "\n".join(lines + ["}", "return", "}"]))


def run(cases):
    """The bits of each case's results."""
    text, calls, data, places = [], [], [], []
    size_in = size_out = 0
    for index, case in enumerate(cases):
        length = len(case.inputs[0])
        count = length + -length % int(np.prod(case.shape))
        text.append(function(index, case, size_in, size_out, count))
        calls.append(f"call @case{index}(%in, %out) : (memref<?xi64>, memref<?xi64>) -> ()")
        data += [np.resize(np.asarray(bits).astype(np.uint64), count) for bits in case.inputs]
        places.append(slice(size_out, size_out + length))
        size_in, size_out = size_in + count * len(case.inputs), size_out + count
    text += ["func.func @main(%in: memref<?xi64>, %out: memref<?xi64>) {", *calls, "return", "}"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cases.mlir").write_text("\n".join(text))
        np.save(folder / "in.npy", np.concatenate(data).view(np.int64))
        subprocess.run([*sys.argv[1:], "--no-generate", folder / "cases.mlir",
                        f"--input={folder}/in.npy", f"--input={size_out}xi64=0",
                        f"--output={folder}/out.npy"], check=True)
        results = np.load(folder / "out.npy").view(np.uint64)
    return [results[place] for place in places]
