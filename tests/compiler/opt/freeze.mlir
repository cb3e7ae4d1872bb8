// Every use of a frozen value sees the same bits, so each difference here is zero.
// RUN: mlir-tjit %s --no-generate -e main -- 1 | FileCheck %s --match-full-lines
// CHECK-COUNT-4: 0
// CHECK-NOT: {{.}}
llvm.func @main(%yes: i1) {
  %other = llvm.mlir.constant(12345 : i64) : i64

  %poison = llvm.mlir.poison : i64
  %scalar = llvm.freeze %poison : i64
  %chosen = llvm.select %yes, %scalar, %other : i1, i64
  %0 = llvm.sub %chosen, %scalar : i64
  vector.print %0 : i64

  %undefined = llvm.mlir.undef : !llvm.struct<(i8, i64)>
  %pair = llvm.freeze %undefined : !llvm.struct<(i8, i64)>
  %member = llvm.extractvalue %pair[1] : !llvm.struct<(i8, i64)>
  llvm.cond_br %yes, ^join(%member : i64), ^elsewhere
^elsewhere:
  vector.print %other : i64
  llvm.br ^join(%other : i64)
^join(%joined: i64):
  %1 = llvm.sub %joined, %member : i64
  vector.print %1 : i64

  %lanes = llvm.mlir.poison : vector<2xi64>
  %others = llvm.mlir.constant(dense<[77, 88]> : vector<2xi64>) : vector<2xi64>
  %vector = llvm.freeze %lanes : vector<2xi64>
  %picked = llvm.select %yes, %vector, %others : i1, vector<2xi64>
  %differences = llvm.xor %picked, %vector : vector<2xi64>
  %2 = vector.reduction <or>, %differences : vector<2xi64> into i64
  vector.print %2 : i64

  // A narrow value that is frozen has no stray bits above it.
  %narrow = llvm.mlir.undef : i8
  %byte = llvm.freeze %narrow : i8
  %wide = llvm.zext %byte : i8 to i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %3 = llvm.lshr %wide, %eight : i64
  vector.print %3 : i64
  llvm.return
}
