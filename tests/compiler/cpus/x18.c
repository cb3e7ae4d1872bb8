// No template, kernel or register choice touches x18, which some platforms reserve.
// REQUIRES: aarch64
// RUN: mlir-tjit-gen --cpu=aarch64 --store=%t.none --show '*' | FileCheck %s --check-prefix=CODE
// RUN: mlir-tjit %S/Inputs/mixed.mlir --dump=asm --compile-only | FileCheck %s --check-prefix=CODE
// RUN: c-to-mlir --target=aarch64 %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --dump=asm --compile-only | FileCheck %s --check-prefixes=CODE,CROWD
// CODE-NOT: {{[^0][xw]18[^0-9]}}
// CROWD: x28
// CODE: ret
// CODE-NOT: {{[^0][xw]18[^0-9]}}

#define EIGHT(X, p) X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7)
#define ALL(X) EIGHT(X, a) EIGHT(X, b) EIGHT(X, c) EIGHT(X, d) EIGHT(X, e)
#define LOAD(name) long name = *cell;
#define STORE(name) *cell = name;

/* Forty values are live at once. */
void crowd(volatile long *cell)
{
    ALL(LOAD)
    ALL(STORE)
}
