// Every way to write a location gives its first position, from text and from bytecode.
// RUN: mlir-tjit %s --profile=%t.csv && FileCheck %s --check-prefixes=CHECK,TEXT < %t.csv
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc
// RUN: mlir-tjit %t.mlirbc --no-generate --profile=%t.csv && FileCheck %s --check-prefixes=CHECK,BYTES < %t.csv
// RUN: mlir-opt %s --mlir-print-debuginfo --mlir-print-op-generic -o %t.generic
// RUN: mlir-tjit %t.generic --profile=%t.csv && FileCheck %s < %t.csv
// RUN: mlir-opt %s --mlir-print-debuginfo -o %t.printed
// RUN: mlir-tjit %t.printed --profile=%t.csv && FileCheck %s < %t.csv
// RUN: mlir-tjit %s --profile 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: mlir-tjit %s --profile=%t.json && FileCheck %s --check-prefix=JSON < %t.json
// RUN: mlir-tjit %t.mlirbc --profile --compile-only --dump=asm | FileCheck %s --check-prefix=ASM

// CHECK: own_ticks,location_file,location_line,location_column
// TABLE: @main  query.sql:1:2
// JSON: "name": "main", {{.*}}, "location": {"file": "query.sql", "line": 1, "column": 2}},
// JSON: "location": null}
// ASM: ; query.sql:3:4 scf.for
#early = loc("early.sql":5:6)
// TEXT: function,main,main,[[@LINE+2]],1,{{.*}},query.sql,1,2
// BYTES: function,main,main,1,2,{{.*}},query.sql,1,2
func.func @main() {
  %0 = arith.constant 0 : index loc("wrong":1:1)
  %1 = arith.constant 1 : index
  %n = arith.constant 3 : index
  %m = memref.alloca() : memref<3xindex>
  // TEXT: loop,scf.for,main,[[@LINE+2]],3,{{.*}},query.sql,3,4
  // BYTES: loop,scf.for,main,3,4,{{.*}},query.sql,3,4
  scf.for %i = %0 to %n step %1 {
    // CHECK: loop,scf.for,{{.*}},early.sql,5,6
    scf.for %j = %0 to %n step %1 {
      memref.store %i, %m[%j] : memref<3xindex> loc("wrong":2:2)
    } {my.note = "loc(\22wrong\22:3:3)", my.place = loc("wrong":4:4)} loc(#early)
  } loc("query.sql":3:4) // loc("wrong":5:5)
  // CHECK: loop,affine.for,{{.*}},late.sql,7,8
  affine.for %i = 0 to 3 {
  } loc(#late)
  // CHECK: loop,scf.for,{{.*}},callee.sql,9,10
  scf.for %i = %0 to %n step %1 {
  } loc(callsite("name"("callee.sql":9:10 to 11:1) at "wrong":6:6))
  // CHECK: loop,scf.for,{{.*}},"'=a,""b""",12,13
  scf.for %i = %0 to %n step %1 {
  } loc(fused<"wrong" : i32>["name", "=a,\22b\"":12:13, #early])
  // CHECK: loop,scf.for,{{.*}},,0,0
  scf.for %i = %0 to %n step %1 {
  } loc(unknown)
  return loc("wrong":7:7)
} loc("query.sql":1:2)
#inner = loc("late.sql":7:8)
#late = loc("name"(#inner))
