// Globals of each kind. A tensor that was loaded keeps its value after a store.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit - --no-generate --check \
// RUN:   | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --emit-bytecode -o %t && mlir-tjit %t --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-tjit %s -o %t.exe && %run %t.exe | FileCheck %s --match-full-lines
!large = tensor<2000xi32>

ml_program.global private mutable @count(40 : i64) : i64
ml_program.global private @half(0.5 : f32) : f32
ml_program.global private mutable @lanes(dense<[1, 2]> : vector<2xi32>) : vector<2xi32>
ml_program.global private mutable @seed(dense<7> : tensor<i32>) : tensor<i32>
ml_program.global private @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>) : tensor<2x2xi32>
ml_program.global private @vast(dense<3> : tensor<100000000000xi32>) : tensor<100000000000xi32>
ml_program.global private mutable @cache(dense<1> : !large) : !large
ml_program.global public mutable @shown : !large
ml_program.global private mutable @list(dense<[5, 6]> : tensor<2xi32>) : tensor<?xi32>
ml_program.global private mutable @unset : tensor<?x3xi32>
ml_program.global private mutable @any(dense<[[8, 9]]> : tensor<1x2xi32>) : tensor<*xi32>

// The rank, the number of elements and their sum.
func.func private @show(%t: tensor<*xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rank = tensor.rank %t : tensor<*xi32>
  %count = scf.for %d = %c0 to %rank step %c1 iter_args(%n = %c1) -> index {
    %size = tensor.dim %t, %d : tensor<*xi32>
    %next = arith.muli %n, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xi32>, tensor<1xindex>) -> tensor<?xi32>
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%old = %zero) -> i32 {
    %x = tensor.extract %flat[%i] : tensor<?xi32>
    %new = arith.addi %old, %x : i32
    scf.yield %new : i32
  }
  vector.print %rank : index punctuation <comma>
  vector.print %count : index punctuation <comma>
  vector.print %sum : i32
  return
}

func.func private @show_large(%t: !large) {
  %any = tensor.cast %t : !large to tensor<*xi32>
  call @show(%any) : (tensor<*xi32>) -> ()
  return
}

func.func private @show_list(%t: tensor<?xi32>) {
  %any = tensor.cast %t : tensor<?xi32> to tensor<*xi32>
  call @show(%any) : (tensor<*xi32>) -> ()
  return
}

func.func private @show_cache() {
  %t = ml_program.global_load @cache : !large
  call @show_large(%t) : (!large) -> ()
  return
}

// CHECK: 80
// CHECK-NEXT: 0.5
// CHECK-NEXT: ( 2, 4 )
func.func private @scalars() {
  %n = ml_program.global_load @count : i64
  %twice = arith.addi %n, %n : i64
  ml_program.global_store @count = %twice : i64
  %again = ml_program.global_load @count : i64
  vector.print %again : i64
  %half = ml_program.global_load_const @half : f32
  vector.print %half : f32
  %v = ml_program.global_load @lanes : vector<2xi32>
  %w = arith.addi %v, %v : vector<2xi32>
  ml_program.global_store @lanes = %w : vector<2xi32>
  %x = ml_program.global_load @lanes : vector<2xi32>
  vector.print %x : vector<2xi32>
  return
}

// CHECK-NEXT: 7
// CHECK-NEXT: 100
// CHECK-NEXT: 2, 4, 109
// CHECK-NEXT: 2, 4, 10
// CHECK-NEXT: 3
func.func private @small(%k: i32) {
  %c0 = arith.constant 0 : index
  %old = ml_program.global_load @seed : tensor<i32>
  %new = tensor.insert %k into %old[] : tensor<i32>
  ml_program.global_store @seed = %new : tensor<i32>
  %now = ml_program.global_load @seed : tensor<i32>
  %a = tensor.extract %old[] : tensor<i32>
  %b = tensor.extract %now[] : tensor<i32>
  vector.print %a : i32
  vector.print %b : i32
  %table = ml_program.global_load_const @table : tensor<2x2xi32>
  %changed = tensor.insert %k into %table[%c0, %c0] : tensor<2x2xi32>
  %c = tensor.cast %changed : tensor<2x2xi32> to tensor<*xi32>
  call @show(%c) : (tensor<*xi32>) -> ()
  %same = ml_program.global_load @table : tensor<2x2xi32>
  %d = tensor.cast %same : tensor<2x2xi32> to tensor<*xi32>
  call @show(%d) : (tensor<*xi32>) -> ()
  %vast = ml_program.global_load_const @vast : tensor<100000000000xi32>
  %e = tensor.extract %vast[%c0] : tensor<100000000000xi32>
  vector.print %e : i32
  return
}

// An update is in place only if nothing can see the old value: not a later use, a call, a load,
// or the code after a store that may not happen.
// CHECK-NEXT: 1, 2000, 2099
// CHECK-NEXT: 1, 2000, 2198
// CHECK-NEXT: 1, 2000, 2198
// CHECK-NEXT: 1, 2000, 2297
// CHECK-NEXT: 1, 2000, 2396
// CHECK-NEXT: 1, 2000, 2396
func.func private @updates(%k: i32, %no: i1) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %0 = ml_program.global_load @cache : !large
  %1 = tensor.insert %k into %0[%c0] : !large
  ml_program.global_store @cache = %1 : !large

  %2 = ml_program.global_load @cache : !large
  %3 = tensor.insert %k into %2[%c1] : !large
  ml_program.global_store @cache = %3 : !large
  call @show_large(%2) : (!large) -> ()
  call @show_cache() : () -> ()

  %4 = ml_program.global_load @cache : !large
  %5 = tensor.insert %k into %4[%c2] : !large
  call @show_cache() : () -> ()
  ml_program.global_store @cache = %5 : !large

  %6 = ml_program.global_load @cache : !large
  %7 = tensor.insert %k into %6[%c3] : !large
  %8 = ml_program.global_load @cache : !large
  ml_program.global_store @cache = %7 : !large
  call @show_large(%8) : (!large) -> ()

  %9 = ml_program.global_load @cache : !large
  %10 = tensor.insert %k into %9[%c4] : !large
  scf.if %no {
    ml_program.global_store @cache = %10 : !large
  }
  call @show_cache() : () -> ()
  %yes = arith.cmpi sgt, %k, %k : i32
  %true = arith.cmpi eq, %yes, %no : i1
  scf.if %true {
    %11 = ml_program.global_load @cache : !large
    %12 = tensor.insert %k into %11[%c4] : !large
  } else {
    ml_program.global_store @cache = %10 : !large
  }
  call @show_cache() : () -> ()
  return
}

// CHECK-NEXT: 1, 2000, 0
// CHECK-NEXT: 1, 2000, 200000
func.func private @visible(%k: i32) {
  %old = ml_program.global_load @shown : !large
  %new = tensor.splat %k : !large
  ml_program.global_store @shown = %new : !large
  %now = ml_program.global_load @shown : !large
  call @show_large(%old) : (!large) -> ()
  call @show_large(%now) : (!large) -> ()
  return
}

// CHECK-NEXT: 1, 2, 11
// CHECK-NEXT: 1, 4, 22
// CHECK-NEXT: 2, 0, 0
// CHECK-NEXT: 2, 2, 17
// CHECK-NEXT: 1, 4, 22
func.func private @resized() {
  %old = ml_program.global_load @list : tensor<?xi32>
  %new = tensor.concat dim(0) %old, %old : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  ml_program.global_store @list = %new : tensor<?xi32>
  %now = ml_program.global_load @list : tensor<?xi32>
  call @show_list(%old) : (tensor<?xi32>) -> ()
  call @show_list(%now) : (tensor<?xi32>) -> ()
  %unset = ml_program.global_load @unset : tensor<?x3xi32>
  %a = tensor.cast %unset : tensor<?x3xi32> to tensor<*xi32>
  call @show(%a) : (tensor<*xi32>) -> ()
  %first = ml_program.global_load @any : tensor<*xi32>
  %b = tensor.cast %now : tensor<?xi32> to tensor<*xi32>
  ml_program.global_store @any = %b : tensor<*xi32>
  %second = ml_program.global_load @any : tensor<*xi32>
  call @show(%first) : (tensor<*xi32>) -> ()
  call @show(%second) : (tensor<*xi32>) -> ()
  return
}

// Ops that could be fused read what was loaded, and not what has been stored since.
// CHECK-NEXT: 1, 2000, 20400000
// CHECK-NEXT: 1, 2000, 40000000
func.func private @fused() {
  %old = ml_program.global_load @shown : !large
  %twice = arith.addi %old, %old : !large
  %square = arith.muli %old, %old : !large
  ml_program.global_store @shown = %square : !large
  %now = ml_program.global_load @shown : !large
  %sum = arith.addi %twice, %now : !large
  %more = arith.addi %now, %now : !large
  ml_program.global_store @cache = %more : !large
  call @show_large(%sum) : (!large) -> ()
  call @show_cache() : () -> ()
  return
}

// These are declared further on.
// CHECK-NEXT: 1, 2000, 4000
// CHECK-NEXT: 1, 2000, 4098
// CHECK-NEXT: 1, 3, 6
func.func private @early(%k: i32) {
  %c0 = arith.constant 0 : index
  %old = ml_program.global_load @late : !large
  %new = tensor.insert %k into %old[%c0] : !large
  ml_program.global_store @late = %new : !large
  %now = ml_program.global_load @late : !large
  call @show_large(%old) : (!large) -> ()
  call @show_large(%now) : (!large) -> ()
  %list = ml_program.global_load_const @late_list : tensor<?xi32>
  call @show_list(%list) : (tensor<?xi32>) -> ()
  return
}

ml_program.global private mutable @late(dense<2> : !large) : !large
ml_program.global private @late_list(dense<[1, 2, 3]> : tensor<3xi32>) : tensor<?xi32>

func.func @main() {
  %k = arith.constant 100 : i32
  %no = arith.constant false
  call @scalars() : () -> ()
  call @small(%k) : (i32) -> ()
  call @updates(%k, %no) : (i32, i1) -> ()
  call @visible(%k) : (i32) -> ()
  call @resized() : () -> ()
  call @fused() : () -> ()
  call @early(%k) : (i32) -> ()
  return
}
