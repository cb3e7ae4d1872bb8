// Tuples are laid out as C structs, and references, buffers and memrefs reach their members.
// REQUIRES: native, O1
// RUN: %build/lingodb/lingodb-host %build/lingodb/util.pack < %s | FileCheck %s --match-full-lines
!inner = tuple<i1, i128>
!row = tuple<i8, !inner, i32>
!rows = !util.ref<tuple<i8, tuple<i1, i128>, i32>>
!buffer = !util.buffer<tuple<i8, tuple<i1, i128>, i32>>
func.func private @print(i64)
func.func private @print_index(index)
func.func private @print_bool(i1 {llvm.zeroext})

func.func @main() {
  %true = arith.constant true
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  // CHECK: 64
  %size = "util.sizeof"() {type = !row} : () -> index
  call @print_index(%size) : (index) -> ()

  %rows = "util.alloc"(%c3) : (index) -> !rows
  %wide = arith.constant -55340232221128654843 : i128 // -3 * 2^64 + 5
  %inner = "util.pack"(%true, %wide) : (i1, i128) -> !inner
  %any = "util.undef"() : () -> i8
  %seven = arith.constant 7 : i32
  %row = "util.pack"(%any, %inner, %seven) : (i8, !inner, i32) -> !row
  "util.store"(%row, %rows, %c1) : (!row, !rows, index) -> ()

  // The second row's i128 is its fifth and sixth words.
  // CHECK-NEXT: 5
  // CHECK-NEXT: -3
  %words = "util.generic_memref_cast"(%rows) : (!rows) -> !util.ref<i64>
  %c12 = arith.constant 12 : index
  %low_at = "util.arrayelementptr"(%words, %c12) : (!util.ref<i64>, index) -> !util.ref<i64>
  %low = "util.load"(%low_at) : (!util.ref<i64>) -> i64
  %high = "util.load"(%low_at, %c1) : (!util.ref<i64>, index) -> i64
  call @print(%low) : (i64) -> ()
  call @print(%high) : (i64) -> ()

  // CHECK-NEXT: 3
  // CHECK-NEXT: 24
  %buffer = "util.buffer_create"(%rows, %c3) : (!rows, index) -> !buffer
  %as_words = "util.buffer_cast"(%buffer) : (!buffer) -> !util.buffer<i64>
  %num_rows = "util.buffer_getlen"(%buffer) : (!buffer) -> index
  %num_words = "util.buffer_getlen"(%as_words) : (!util.buffer<i64>) -> index
  call @print_index(%num_rows) : (index) -> ()
  call @print_index(%num_words) : (index) -> ()

  // CHECK-NEXT: true
  // CHECK-NEXT: 49
  %second = "util.buffer_getelementref"(%buffer, %c1) : (!buffer, index) -> !rows
  %key = "util.loadelement"(%second) {idx = 2 : i32} : (!rows) -> i32
  %square = arith.muli %key, %key : i32
  "util.storeelement"(%square, %second) {idx = 2 : i32} : (i32, !rows) -> ()
  %start = "util.buffer_getref"(%buffer) : (!buffer) -> !rows
  %loaded = "util.load"(%start, %c1) : (!rows, index) -> !row
  %parts:3 = "util.unpack"(%loaded) : (!row) -> (i8, !inner, i32)
  %flag = "util.get_tuple"(%parts#1) {offset = 0 : i32} : (!inner) -> i1
  %last = arith.extsi %parts#2 : i32 to i64
  call @print_bool(%flag) : (i1) -> ()
  call @print(%last) : (i64) -> ()

  // CHECK-NEXT: 56
  %field = "util.tupleelementptr"(%second) {idx = 2 : i32} : (!rows) -> !util.ref<i32>
  %cell = "util.to_memref"(%field) : (!util.ref<i32>) -> memref<i32>
  %before = memref.atomic_rmw addi %seven, %cell[] : (i32, memref<i32>) -> i32
  %after = "util.load"(%field) : (!util.ref<i32>) -> i32
  %sum = arith.extsi %after : i32 to i64
  call @print(%sum) : (i64) -> ()

  // CHECK-NEXT: 192
  // CHECK-NEXT: 5
  %c0 = arith.constant 0 : index
  %bytes = "util.buffer_get_memref"(%buffer) : (!buffer) -> memref<?xi8>
  %num_bytes = memref.dim %bytes, %c0 : memref<?xi8>
  %again = "util.to_generic_memref"(%bytes) : (memref<?xi8>) -> !util.ref<i64>
  %same = "util.load"(%again, %c12) : (!util.ref<i64>, index) -> i64
  call @print_index(%num_bytes) : (index) -> ()
  call @print(%same) : (i64) -> ()
  "util.dealloc"(%rows) : (!rows) -> ()
  return
}

// -----
// Stack memory, null references, tuples of none and of one, and tuples that a choice yields.
!one = tuple<i64>
func.func private @print(i64)
func.func private @print_index(index)
func.func private @print_bool(i1)

func.func @through_stack(%count: index, %x: i64) -> !one {
  %c1 = arith.constant 1 : index
  %last = arith.subi %count, %c1 : index
  %many = "util.alloca"(%count) : (index) -> !util.ref<i64>
  %single = "util.alloca"() : () -> !util.ref<tuple<i64>>
  "util.store"(%x, %many, %last) : (i64, !util.ref<i64>, index) -> ()
  %y = "util.load"(%many, %last) : (!util.ref<i64>, index) -> i64
  "util.storeelement"(%y, %single) {idx = 0 : i32} : (i64, !util.ref<tuple<i64>>) -> ()
  %whole = "util.load"(%single) : (!util.ref<tuple<i64>>) -> !one
  return %whole : !one
}

func.func @main() {
  // CHECK-NEXT: false
  // CHECK-NEXT: 9
  // CHECK-NEXT: 0
  %null = "util.invalid_ref"() : () -> !util.ref<i8>
  %is_valid = "util.is_ref_valid"(%null) : (!util.ref<i8>) -> i1
  call @print_bool(%is_valid) : (i1) -> ()
  %chosen = scf.if %is_valid -> !one {
    %any = "util.undef"() : () -> !one
    scf.yield %any : !one
  } else {
    %count = arith.constant 3000 : index
    %nine = arith.constant 9 : i64
    %one = func.call @through_stack(%count, %nine) : (index, i64) -> !one
    scf.yield %one : !one
  }
  %only = "util.unpack"(%chosen) : (!one) -> i64
  call @print(%only) : (i64) -> ()
  %nothing = "util.pack"() : () -> tuple<>
  %nowhere = "util.alloca"() : () -> !util.ref<tuple<>>
  "util.store"(%nothing, %nowhere) : (tuple<>, !util.ref<tuple<>>) -> ()
  "util.unpack"(%nothing) : (tuple<>) -> ()
  %size = "util.sizeof"() {type = tuple<>} : () -> index
  call @print_index(%size) : (index) -> ()
  return
}
