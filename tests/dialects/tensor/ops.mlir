// Each op of the tensor dialect, from text, generic text and bytecode.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// RUN: mlir-tjit %s --no-generate --check | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit - --no-generate | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc && mlir-tjit %t.mlirbc --no-generate | FileCheck %s

// The sizes, and then the elements on one line.
func.func private @show(%t: tensor<*xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %t : tensor<*xi32>
  %count = scf.for %d = %c0 to %rank step %c1 iter_args(%n = %c1) -> index {
    %size = tensor.dim %t, %d : tensor<*xi32>
    vector.print %size : index punctuation <comma>
    %next = arith.muli %n, %size : index
    scf.yield %next : index
  }
  vector.print punctuation <open>
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xi32>, tensor<1xindex>) -> tensor<?xi32>
  scf.for %i = %c0 to %count step %c1 {
    %x = tensor.extract %flat[%i] : tensor<?xi32>
    vector.print %x : i32 punctuation <comma>
  }
  vector.print punctuation <newline>
  return
}

func.func private @show1(%t: tensor<?xi32>) {
  %u = tensor.cast %t : tensor<?xi32> to tensor<*xi32>
  call @show(%u) : (tensor<*xi32>) -> ()
  return
}

func.func private @show2(%t: tensor<?x?xi32>) {
  %u = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @show(%u) : (tensor<*xi32>) -> ()
  return
}

func.func private @counting(%rows: index, %columns: index) -> tensor<?x?xi32> {
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %n = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    %x = arith.index_cast %n : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32>
  return %t : tensor<?x?xi32>
}

func.func private @slices(%t: tensor<?x?xi32>, %two: index) {
  // CHECK: 2, 2, ( 1, 3, 21, 23,
  %a = tensor.extract_slice %t[0, 1] [%two, %two] [2, %two] : tensor<?x?xi32> to tensor<?x?xi32>
  call @show2(%a) : (tensor<?x?xi32>) -> ()
  // CHECK-NEXT: 2, ( 12, 22,
  %column = tensor.extract_slice %t[1, 2] [%two, 1] [1, 1] : tensor<?x?xi32> to tensor<?xi32>
  call @show1(%column) : (tensor<?xi32>) -> ()
  // CHECK-NEXT: 2, ( 13, 11,
  %back = tensor.extract_slice %t[1, 3] [1, %two] [1, -2] : tensor<?x?xi32> to tensor<?xi32>
  call @show1(%back) : (tensor<?xi32>) -> ()
  // CHECK-NEXT: 3, 4, ( 0, 1, 2, 3, 10, 11, 12, 13, 12, 21, 22, 23,
  %b = tensor.insert_slice %column into %t[2, 0] [1, %two] [1, 2] : tensor<?xi32> into tensor<?x?xi32>
  call @show2(%b) : (tensor<?x?xi32>) -> ()
  return
}

func.func private @shapes(%t: tensor<?x?xi32>, %two: index) {
  // CHECK-NEXT: 3, 2, 2, ( 0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23,
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %t, %c0 : tensor<?x?xi32>
  %a = tensor.expand_shape %t [[0], [1, 2]] output_shape [%rows, %two, 2] : tensor<?x?xi32> into tensor<?x?x2xi32>
  %ua = tensor.cast %a : tensor<?x?x2xi32> to tensor<*xi32>
  call @show(%ua) : (tensor<*xi32>) -> ()
  // CHECK-NEXT: 6, ( 1, 3, 11, 13, 21, 23,
  %odd = tensor.extract_slice %a[0, 0, 1] [%rows, %two, 1] [1, 1, 1] : tensor<?x?x2xi32> to tensor<?x?x1xi32>
  %b = tensor.collapse_shape %odd [[0, 1, 2]] : tensor<?x?x1xi32> into tensor<?xi32>
  call @show1(%b) : (tensor<?xi32>) -> ()
  // CHECK-NEXT: 1, 3, 2, ( 1, 3, 11, 13, 21, 23,
  %fixed = arith.constant dense<[1, 3, 2]> : tensor<3xi16>
  %shape = tensor.cast %fixed : tensor<3xi16> to tensor<?xi16>
  %c = tensor.reshape %b(%shape) : (tensor<?xi32>, tensor<?xi16>) -> tensor<*xi32>
  call @show(%c) : (tensor<*xi32>) -> ()
  // CHECK-NEXT: 1, 3, 2, ( 1, 9, 121, 169, 441, 529,
  %squares = arith.muli %c, %c : tensor<*xi32>
  call @show(%squares) : (tensor<*xi32>) -> ()
  // CHECK-NEXT: 2, ( 1065353216, 1065353216,
  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one[%two] : tensor<?xf32>
  %bits = tensor.bitcast %ones : tensor<?xf32> to tensor<?xi32>
  call @show1(%bits) : (tensor<?xi32>) -> ()
  return
}

func.func private @pieces(%t: tensor<?x?xi32>, %two: index, %nine: i32) {
  %small = tensor.extract_slice %t[1, 1] [1, %two] [1, 1] : tensor<?x?xi32> to tensor<1x?xi32>
  // CHECK-NEXT: 2, 4, ( 9, 9, 9, 9, 11, 12, 9, 9,
  %a = tensor.pad %small low[1, 0] high[0, %two] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<1x?xi32> to tensor<2x?xi32>
  %padded = tensor.cast %a : tensor<2x?xi32> to tensor<?x?xi32>
  call @show2(%padded) : (tensor<?x?xi32>) -> ()
  // CHECK-NEXT: 1, 5, ( 0, 1, 11, 12, 4,
  %b = tensor.pad %small nofold low[0, %two] high[0, 1] {
  ^bb0(%i: index, %j: index):
    %x = arith.index_cast %j : index to i32
    tensor.yield %x : i32
  } : tensor<1x?xi32> to tensor<1x?xi32>
  %numbered = tensor.cast %b : tensor<1x?xi32> to tensor<?x?xi32>
  call @show2(%numbered) : (tensor<?x?xi32>) -> ()
  // CHECK-NEXT: 1, 7, ( 11, 12, 0, 1, 11, 12, 4,
  %c = tensor.concat dim(1) %small, %numbered : (tensor<1x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  call @show2(%c) : (tensor<?x?xi32>) -> ()
  // CHECK-NEXT: 2, ( 23, 10,
  %points = arith.constant dense<[[2, 3], [1, 0]]> : tensor<2x2xi8>
  %d = tensor.gather %t[%points] gather_dims([0, 1]) : (tensor<?x?xi32>, tensor<2x2xi8>) -> tensor<2xi32>
  %ud = tensor.cast %d : tensor<2xi32> to tensor<*xi32>
  call @show(%ud) : (tensor<*xi32>) -> ()
  // CHECK-NEXT: 2, 3, 1, ( 3, 13, 23, 0, 10, 20,
  %columns = arith.constant dense<[[3], [0]]> : tensor<2x1xindex>
  %e = tensor.gather %t[%columns] gather_dims([1]) unique : (tensor<?x?xi32>, tensor<2x1xindex>) -> tensor<2x?x1xi32>
  %ue = tensor.cast %e : tensor<2x?x1xi32> to tensor<*xi32>
  call @show(%ue) : (tensor<*xi32>) -> ()
  // CHECK-NEXT: 3, 4, ( 0, 3, 0, 3, 10, 13, 10, 13, 20, 23, 20, 23,
  %targets = arith.constant dense<[[1], [2]]> : tensor<2x1xindex>
  %f = tensor.scatter %e into %t[%targets] scatter_dims([1]) unique
      : (tensor<2x?x1xi32>, tensor<?x?xi32>, tensor<2x1xindex>) -> tensor<?x?xi32>
  call @show2(%f) : (tensor<?x?xi32>) -> ()
  return
}

func.func private @parallel(%t: tensor<?x?xi32>, %two: index) {
  // CHECK-NEXT: 3, 4, ( 0, 2, 4, 6, 20, 22, 24, 26, 20, 21, 22, 23,
  %r = scf.forall (%i, %j) in (%two, 2) shared_outs(%o = %t) -> tensor<?x?xi32> {
    %at = arith.muli %j, %two : index
    %s = tensor.extract_slice %o[%i, %at] [1, 2] [1, 1] : tensor<?x?xi32> to tensor<2xi32>
    %twice = arith.addi %s, %s : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %o[%i, %at] [1, 2] [1, 1] : tensor<2xi32> into tensor<?x?xi32>
    }
  }
  call @show2(%r) : (tensor<?x?xi32>) -> ()
  return
}

func.func private @vectors(%t: tensor<?x?xi32>, %two: index, %nine: i32) {
  // CHECK-NEXT: ( 22, 23, 9 )
  %v = vector.transfer_read %t[%two, %two], %nine : tensor<?x?xi32>, vector<3xi32>
  vector.print %v : vector<3xi32>
  // CHECK-NEXT: 3, 4, ( 22, 1, 9, 3, 10, 11, 12, 13, 20, 21, 22, 23,
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %w = vector.mask %mask { vector.transfer_write %v, %t[%c0, %c0] : vector<3xi32>, tensor<?x?xi32> }
      : vector<3xi1> -> tensor<?x?xi32>
  call @show2(%w) : (tensor<?x?xi32>) -> ()
  // CHECK-NEXT: ( 21, 23, 20 )
  %offsets = arith.constant dense<[1, 2, 0]> : vector<3xi32>
  %g = vector.gather %t[%two, %c0] [%offsets], %mask, %v
      : tensor<?x?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %g : vector<3xi32>
  // CHECK-NEXT: 3, 4, ( 9, 22, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23,
  %s = vector.scatter %t[%c0, %c0] [%offsets], %mask, %v
      : tensor<?x?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> -> tensor<?x?xi32>
  call @show2(%s) : (tensor<?x?xi32>) -> ()
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %nine = arith.constant 9 : i32
  %t = call @counting(%c3, %c4) : (index, index) -> tensor<?x?xi32>
  call @slices(%t, %c2) : (tensor<?x?xi32>, index) -> ()
  call @shapes(%t, %c2) : (tensor<?x?xi32>, index) -> ()
  call @pieces(%t, %c2, %nine) : (tensor<?x?xi32>, index, i32) -> ()
  call @parallel(%t, %c2) : (tensor<?x?xi32>, index) -> ()
  call @vectors(%t, %c2, %nine) : (tensor<?x?xi32>, index, i32) -> ()
  // None of that has changed it.
  // CHECK-NEXT: 3, 4, ( 0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23,
  call @show2(%t) : (tensor<?x?xi32>) -> ()
  return
}
