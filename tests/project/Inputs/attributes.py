"""Prints each attribute of a built-in dialect that is neither read nor listed, and each listed one
that MLIR lacks: attributes.py LLVM_FOLDER ROOT"""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

DEFINITIONS = """Arith/IR/ArithOps Math/IR/MathOps Index/IR/IndexOps Complex/IR/ComplexOps
ControlFlow/IR/ControlFlowOps Func/IR/FuncOps SCF/IR/SCFOps Affine/IR/AffineOps MemRef/IR/MemRefOps
Vector/IR/VectorOps UB/IR/UBOps LLVMIR/LLVMOps LLVMIR/LLVMIntrinsicOps Linalg/IR/LinalgOps
Linalg/IR/LinalgRelayoutOps Linalg/IR/LinalgStructuredOps""".split()
GENERATED = "intr.experimental.constrained."

llvm, root = map(Path, sys.argv[1:])


def attributes_in(file):
    command = [llvm / "bin/llvm-tblgen", "--dump-json", f"-I{llvm}/include", file]
    records = json.loads(subprocess.check_output(command))
    for op in (records[name] for name in records["!instanceof"]["Op"]):
        for kind, name in op["arguments"]["args"]:
            record = records[kind["def"]]
            if "OpVariable" in record["!superclasses"]:
                record = records[record["constraint"]["def"]]
            is_attribute = {"Attr", "Property"} & set(record["!superclasses"])
            if is_attribute and not op["opName"].startswith(GENERATED):
                yield name


def words_that_lowerings_quote():
    files = [f for folder in ("dialects", "lower", "syntax", "foreign")
             for f in root.glob(f"src/{folder}/**/*.c")
             if f.parent.name != "older" and not re.search("rules|check_", f.name)]
    quoted = [text for f in files for text in re.findall(r'"([\w ]+)"', f.read_text())]
    lists = [text.split() for text in quoted if all("_" in word for word in text.split())]
    return {*quoted, *(word for words in lists for word in words)}


def listed():
    lists = (root / "docs/attributes.md").read_text().split("## Modules")[0]
    rows = [line.split("|")[2] for line in lists.splitlines() if line.startswith("|")]
    return set(re.findall(r"`(\w+)`", " ".join(rows)))


defined = {a for d in DEFINITIONS for a in attributes_in(llvm / f"include/mlir/Dialect/{d}.td")}
print("dropped:", sorted(defined - words_that_lowerings_quote() - listed()))
print("skipped:", sorted(runpy.run_path(root / "cmake/op-schemas")["INERT"] - listed()))
print("unknown:", sorted(listed() - defined))
print("attributes:", len(defined))
