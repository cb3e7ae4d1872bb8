"""Runs groups of cases.py, and compares each element: check.py WAYS GROUP...

WAYS has any of these between commas:

    static, dynamic, unranked    what the types say about shapes
    inferred                     only the results' types are unranked
    generic, bytecode            static types, as mlir-opt writes them
    stock                        the bits are those of tosa-to-linalg, where that is right
"""

import subprocess
import sys

import numpy as np
from case import Array, Case, Constant, Tensor
from cases import GROUPS

PASSES = """builtin.module(func.func(tosa-to-linalg-named, tosa-to-linalg,
tosa-to-arith{include-apply-rescale}, tosa-to-tensor, convert-elementwise-to-linalg),
convert-tensor-to-linalg, one-shot-bufferize{bufferize-function-boundaries},
convert-linalg-to-loops, expand-strided-metadata, lower-affine, convert-scf-to-cf, arith-expand,
convert-vector-to-llvm, convert-math-to-llvm, convert-math-to-libm, convert-to-llvm,
reconcile-unrealized-casts)"""


def printer(element: str, rank: int) -> str:
    """Prints the sizes and then the elements, a float as the bits of an f64."""
    tensor = f"tensor<{'?x' * rank}{element}>"
    lines = [f"func.func @print_{element}_{rank}(%t: {tensor}) {{"]
    lines += [f"%c{k} = arith.constant {k} : index" for k in range(rank + 2)]
    for k in range(rank):
        lines += [f"%n{k} = tensor.dim %t, %c{k} : {tensor}", f"vector.print %n{k} : index"]
    lines += [f"scf.for %i{k} = %c0 to %n{k} step %c1 {{" for k in range(rank)]
    lines += [f"%x = tensor.extract %t[{', '.join(f'%i{k}' for k in range(rank))}] : {tensor}"]
    if "f" not in element:
        return "\n".join([*lines, f"vector.print %x : {element}", "}" * rank, "return }"])
    widen = "bitcast" if element == "f64" else "extf"
    return "\n".join([*lines, f"%wide = arith.{widen} %x : {element} to f64",
                      "%bits = arith.bitcast %wide : f64 to i64", "vector.print %bits : i64",
                      "}" * rank, "return }"])


def functions(case: Case, name: str, way: str) -> str:
    """The op in a function of its own, and one that calls that and prints the results."""
    form = way if way in ("dynamic", "unranked") else "static"
    result_form = "unranked" if way == "inferred" else form
    inputs, outputs = case.inputs(), case.outputs()
    if way == "inferred" and case.op.startswith(("quant.", "apply_scale")):
        result_form = form
    passed = {i: x for i, x in enumerate(inputs)
              if isinstance(x, Tensor) and not isinstance(x, Constant)}
    types = [passed[i].type(form) if i in passed else x.type() for i, x in enumerate(inputs)]
    results = [x.type(result_form) for x in outputs]
    listed = ", ".join(results)
    parameters = ", ".join(f"%a{i}: {types[i]}" for i in passed)
    lines = [f"func.func @{name}({parameters}) -> ({listed}) {{",
             *(x.define(f"%a{i}") for i, x in enumerate(inputs) if i not in passed),
             case.line(types, results),
             f"return {', '.join(f'%r#{i}' for i in range(len(results)))} : {listed} }}",
             f"func.func @run_{name}() {{"]
    for i, x in passed.items():
        lines += [x.define(f"%c{i}"), f"%a{i} = tensor.cast %c{i} : {x.type()} to {types[i]}"]
    lines += [f"%r:{len(results)} = call @{name}({', '.join(f'%a{i}' for i in passed)}) : "
              f"({', '.join(types[i] for i in passed)}) -> ({listed})"]
    for i, x in enumerate(outputs):
        value, plain = f"%d{i}", x.type("dynamic", x.storage)
        lines += [f"{value} = tensor.cast %r#{i} : {results[i]} to {x.type('dynamic')}"]
        if x.storage != x.element:
            lines += [f"%s{i} = quant.scast {value} : {x.type('dynamic')} to {plain}"]
            value = f"%s{i}"
        lines += [f"call @print_{x.storage}_{x.data.ndim}({value}) : ({plain}) -> ()"]
    return "\n".join([*lines, "return }"])


def program(cases: list[Case], way: str) -> bytes:
    printed = sorted({(x.storage, x.data.ndim) for case in cases for x in case.outputs()})
    return "\n".join([*(printer(*kind) for kind in printed),
                      *(functions(case, f"case{i}", way) for i, case in enumerate(cases)),
                      "func.func @main() {",
                      *(f"call @run_case{i}() : () -> ()" for i in range(len(cases))),
                      "return }"]).encode()


def pipe(text: bytes, *command: str) -> bytes:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True,
                          timeout=300).stdout


def read(output: bytes, cases: list[Case]) -> list[list[Array]]:
    numbers = iter(map(int, output.split()))

    def take(like: Array) -> Array:
        shape = [next(numbers) for _ in like.shape]
        elements = [next(numbers) for _ in range(int(np.prod(shape)))]
        if like.dtype.kind == "f":
            return np.array(elements, np.int64).view(np.float64).reshape(shape)
        return np.array(elements, like.dtype).reshape(shape)

    return [[take(x.data) for x in case.outputs()] for case in cases]


def agrees(found: Array, right: Array, tolerance: float) -> bool:
    if found.shape != right.shape or right.dtype.kind != "f":
        return np.array_equal(found, right)
    return np.allclose(found, right, tolerance, tolerance, equal_nan=True)


def count_faults(cases: list[Case], way: str) -> int:
    cases = [case for case in cases if case.is_as_stock or way != "stock"]
    text = program(cases, way)
    rights = [[x.data for x in case.outputs()] for case in cases]
    if way == "stock":
        lowered = pipe(text, "mlir-opt", f"--pass-pipeline={''.join(PASSES.split())}")
        rights = read(pipe(lowered, "mlir-tjit", "-"), cases)
    elif way in ("generic", "bytecode"):
        flag = "--mlir-print-op-generic" if way == "generic" else "--emit-bytecode"
        text = pipe(text, "mlir-opt", flag)
    faults = 0
    results = read(pipe(text, "mlir-tjit", "-", "--no-generate"), cases)
    for number, (case, founds, wanted) in enumerate(zip(cases, results, rights)):
        for found, right in zip(founds, wanted):
            if not agrees(found, right, 0 if way == "stock" else case.tolerance):
                print(f"{way}: case {number}, {case.op} {case.attrs}, gives", found, "not", right)
                faults += 1
    return faults


def main() -> None:
    with np.errstate(all="ignore"):
        cases = [case for group in sys.argv[2:] for case in GROUPS[group]()]
    faults = sum(count_faults(cases, way) for way in sys.argv[1].split(","))
    print(f"{len(cases)} cases, {faults} wrong")
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
