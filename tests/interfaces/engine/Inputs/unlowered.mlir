// Three times the even numbers below 10, less the odd ones.
// do register triple
// do packed f i64 10
// CHECK: f: 35
func.func private @triple(i64) -> i64
func.func @f(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %sum = scf.for %i = %zero to %n step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %is_odd = func.call @is_odd(%i) : (i64) -> i1
    %next = scf.if %is_odd -> i64 {
      %less = arith.subi %so_far, %i : i64
      scf.yield %less : i64
    } else {
      %three = func.call @triple(%i) : (i64) -> i64
      %more = arith.addi %so_far, %three overflow<nsw> : i64
      scf.yield %more : i64
    }
    scf.yield %next : i64
  }
  return %sum : i64
}
func.func private @is_odd(%x: i64) -> i1 {
  %bit = arith.trunci %x : i64 to i1
  return %bit : i1
}

// -----
// do packed f i64 10
// CHECK-NEXT: f: 3628800
llvm.func @f(%n: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cells = llvm.alloca %one x !llvm.struct<(i8, i64)> : (i64) -> !llvm.ptr
  %cell = llvm.getelementptr %cells[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
  llvm.br ^loop(%n, %one : i64, i64)
^loop(%i: i64, %product: i64):
  %next = llvm.mul %product, %i : i64
  %left = llvm.sub %i, %one : i64
  %goes_on = llvm.icmp "sgt" %i, %one : i64
  llvm.cond_br %goes_on, ^loop(%left, %next : i64, i64), ^done(%product : i64)
^done(%result: i64):
  llvm.store %result, %cell : i64, !llvm.ptr
  %loaded = llvm.load %cell : !llvm.ptr -> i64
  llvm.return %loaded : i64
}

// -----
// The memref holds 1, 2, 3; the vector sums to 2.5 * 4.
// do invoke g i64 memref 10
// CHECK-NEXT: g: 40
func.func @g(%numbers: memref<?xi64>, %x: i64) -> i64 attributes {llvm.emit_c_interface} {
  %two = arith.constant 2 : index
  %last = memref.load %numbers[%two] : memref<?xi64>
  %low, %high = arith.mulsi_extended %last, %x : i64
  %lanes = arith.constant dense<2.5> : vector<4xf32>
  %sum = vector.reduction <add>, %lanes : vector<4xf32> into f32
  %whole = arith.fptosi %sum : f32 to i64
  %both = arith.addi %low, %high : i64
  %result = arith.addi %both, %whole : i64
  return %result : i64
}

// -----
// do packed f i64 10
// CHECK-NEXT: f: 17
memref.global "private" constant @seven : memref<i64> = dense<7>
func.func @f(%x: i64) -> i64 {
  %cell = memref.get_global @seven : memref<i64>
  %seven = memref.load %cell[] : memref<i64>
  %sum = arith.addi %x, %seven : i64
  return %sum : i64
}

// -----
// A use that comes before its definition.
// do packed f i64 10
// CHECK-NEXT: f: 100
func.func @f(%x: i64) -> i64 {
  cf.br ^first
^second:
  return %square : i64
^first:
  %square = arith.muli %x, %x : i64
  cf.br ^second
}

// -----
// 2^62 + 1 has no double.
// do packed f i64 10
// CHECK-NEXT: f: 4611686018427387905
func.func @f(%x: i64) -> i64 {
  %wide = arith.constant 0x403D0000000000000004000000000000 : f128
  %whole = arith.fptosi %wide : f128 to i64
  return %whole : i64
}

// -----
// Tensors need no generator. A large resource and a small one take different ways.
// do invoke g i64 memref 10
// CHECK-NEXT: g: 1730
func.func @g(%numbers: tensor<?xi64>, %x: i64) -> i64 attributes {llvm.emit_c_interface} {
  %c2 = arith.constant 2 : index
  %last = arith.constant 2500 : index
  %small = arith.constant dense_resource<small> : tensor<3xi64>
  %large = arith.constant dense_resource<large> : tensor<2501xi64>
  %three = tensor.cast %numbers : tensor<?xi64> to tensor<3xi64>
  %product = linalg.mul ins(%three, %small : tensor<3xi64>, tensor<3xi64>)
    outs(%three : tensor<3xi64>) -> tensor<3xi64>
  %a = tensor.extract %product[%c2] : tensor<3xi64>
  %b = tensor.extract %large[%last] : tensor<2501xi64>
  %c = arith.muli %b, %x : i64
  %sum = arith.addi %a, %c : i64
  return %sum : i64
}
{-# dialect_resources: { builtin: {
  small: "0x08000000000000000000000000000000000000000A00000000000000",
  large: "0x08000000ZEROSAA00000000000000" } } #-}

// -----
// CHECK-NEXT: no engine
// ERRORS: error: {{.*}}no data for
func.func @f(%x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense_resource<__elided__> : tensor<4000xi64>
  %y = tensor.extract %t[%c0] : tensor<4000xi64>
  return %y : i64
}

// -----
// A memref is an argument for each word, also beside a vector. Several results are a struct.
// do packed f 24 0 0 0 7 1 x0100000002000000
// CHECK-NEXT: f: 070000000000000002000000040000000100000000000000
func.func @f(%list: memref<?xi64>, %lanes: vector<2xi32>) -> (index, vector<2xi32>, i3) {
  %first = arith.constant 0 : index
  %size = memref.dim %list, %first : memref<?xi64>
  %twice = arith.addi %lanes, %lanes : vector<2xi32>
  %one = arith.constant 1 : i3
  return %size, %twice, %one : index, vector<2xi32>, i3
}
// do packed bare 16 memref x05000000000000000000000000000000
// CHECK-NEXT: bare: 0a000000000000000000000000000000
func.func @bare(%list: memref<3xi64>, %x: i128) -> i128 attributes {llvm.bareptr} {
  %twice = arith.addi %x, %x : i128
  return %twice : i128
}
// do invoke g 16 memref x0a000000000000001400000000000000
// CHECK-NEXT: g: 1e000000000000003c00000000000000
func.func @g(%list: tensor<?xi64>, %x: vector<2xi64>) -> vector<2xi64>
    attributes {llvm.emit_c_interface} {
  %two = arith.constant 2 : index
  %last = tensor.extract %list[%two] : tensor<?xi64>
  %factor = vector.broadcast %last : i64 to vector<2xi64>
  %product = arith.muli %x, %factor : vector<2xi64>
  return %product : vector<2xi64>
}

// -----
// MLIR must rewrite this one, and its symbols too may come late.
// do register triple
// do packed f i64 10
// CHECK-NEXT: f: 6
#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func private @triple(i64) -> i64
func.func @f(%x: i64) -> i64 {
  %dense = arith.constant dense<[0.0, 1.0, 0.0, 2.0]> : tensor<4xf64>
  %sparse = sparse_tensor.convert %dense : tensor<4xf64> to tensor<4xf64, #sparse>
  %count = sparse_tensor.number_of_entries %sparse : tensor<4xf64, #sparse>
  %number = arith.index_cast %count : index to i64
  %result = func.call @triple(%number) : (i64) -> i64
  return %result : i64
}
