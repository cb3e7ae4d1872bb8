"""Writes a program that passes one of the reader's limits: limits.py NAME"""

import sys

DEEP = 100000
LONG = "vector<65536xi64>"
BYTES = "!llvm.array<900000000 x i8>"
DOUBLING = "".join(f"!t{i + 1} = !llvm.struct<(!t{i}, !t{i})>\n" for i in range(1000))
NESTING = "".join(f"!t{i + 1} = !llvm.struct<(!t{i})>\n" for i in range(2000))
SPELLING = "".join(f"!t{i + 1} = tensor<1xi8, [!t{i}, !t{i}]>\n" for i in range(100))
ALLOCA = "%p{0} = llvm.alloca %n x !llvm.array<1000000000 x i8> : (i64) -> !llvm.ptr\n" \
    "llvm.store volatile %p{0}, %q : !llvm.ptr, !llvm.ptr\n"


def function(body):
    return f"func.func @main(%c: i1, %q: !llvm.ptr) {{ {body} return }}"


def chain(op, kind):
    steps = "".join(f"%v{i + 1} = {op} %v{i}, %v0 : {kind}\n" for i in range(2000))
    return function(f"%v0 = llvm.load %q : !llvm.ptr -> {kind} {steps}")


def with_vector(step, end=""):
    steps = "".join(step.format(i=i, T=LONG) for i in range(5000))
    return function(f"%v = llvm.load %q : !llvm.ptr -> {LONG} {steps} {end}")


PROGRAMS = {
    "vector-edges": with_vector("cf.cond_br %c, ^x(%v : {T}), ^b{i} ^b{i}: ",
                                f"return ^x(%w: {LONG}):"),
    "vector-calls": f"func.func private @g({LONG})" + with_vector("call @g(%v) : ({T}) -> ()"),
    "vector-parameters": "".join(f"func.func @f{i}(%v: {LONG}) {{ return }}" for i in range(5000)),
    "globals": "".join(f"memref.global @g{i} : memref<1000000000xi8> = dense<1>" for i in range(4)),
    "constants": function(4 * f"llvm.mlir.constant(dense<1> : tensor<900000000xi8>) : {BYTES} "),
    "attributes": "#a = " + "[" * DEEP + "]" * DEEP,
    "locations": "#a = loc(" + '"a"(' * DEEP + "unknown" + ")" * DEEP + ")",
    "generic-regions": function('"scf.if"(%c) ({' * DEEP + "}, {}) : (i1) -> ()" * DEEP),
    "foreign-regions": function('"my.op"() ({' * DEEP + "}) : () -> ()" * DEEP),
    "frames": function("%n = arith.constant 1 : i64 " + "".join(map(ALLOCA.format, range(9)))),
    "vector-ops": chain("arith.addi", "vector<65536xi64>"),
    "vector-types": "".join(f"!t{i} = vector<{65536 - i}xi256>\n" for i in range(1000)),
    "wide-products": chain("arith.muli", "i4096"),
    "memref-global": "memref.global @g : memref<4000000000xi8> = dense<1>",
    "llvm-global": "llvm.mlir.global @g(dense<1> : tensor<4000000000xi8>)"
                   " : !llvm.array<4000000000 x i8>",
    "integer": "!t = i65537",
    "regions": "func.func @main(%c: i1) {" + "scf.if %c {" * DEEP + "}" * DEEP + "return }",
    "modules": "module {" * DEEP + "}" * DEEP,
    "types": "!t = " + "tuple<" * DEEP + ">" * DEEP,
    "nested-aliases": "!t0 = i8\n" + NESTING,
    "doubled-aliases": "!t0 = i8\n" + DOUBLING,
    "spelling": "!t0 = i8\n" + SPELLING,
    "rank": "!t = memref<" + "1x" * 65 + "f32>",
    "frame": "func.func @main() { %x = llvm.mlir.zero : !llvm.array<9999999999 x i8> return }",
}
print(PROGRAMS[sys.argv[1]])
