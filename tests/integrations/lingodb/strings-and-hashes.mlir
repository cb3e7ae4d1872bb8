// Strings, hashes, tagged references and bit sets. The hashes were worked out in Python.
// REQUIRES: native, O1
// RUN: %build/lingodb/lingodb-host %build/lingodb/util.pack < %s | FileCheck %s --match-full-lines
!s = !util.varlen32
func.func private @print_index(index)
func.func private @print_bool(i1)
func.func private @print_string(!s)

func.func @compare(%a: !s, %b: !s) {
  %same, %is_open = "util.varlen32_cmp"(%a, %b) : (!s, !s) -> (i1, i1)
  call @print_bool(%same) : (i1) -> ()
  call @print_bool(%is_open) : (i1) -> ()
  return
}

func.func @main() {
  // CHECK: ''
  // CHECK-NEXT: 'twelve bytes'
  // CHECK-NEXT: 'thirteen long'
  // CHECK-NEXT: 13
  %empty = "util.varlen32_create_const"() {str = ""} : () -> !s
  %short = "util.varlen32_create_const"() {str = "twelve bytes"} : () -> !s
  %near = "util.varlen32_create_const"() {str = "twelve bites"} : () -> !s
  %long = "util.varlen32_create_const"() {str = "thirteen long"} : () -> !s
  %alike = "util.varlen32_create_const"() {str = "thirteen wide"} : () -> !s
  call @print_string(%empty) : (!s) -> ()
  call @print_string(%short) : (!s) -> ()
  call @print_string(%long) : (!s) -> ()
  %length = "util.varlen32_getlen"(%long) : (!s) -> index
  call @print_index(%length) : (index) -> ()

  // CHECK-NEXT: true
  // CHECK-COUNT-4: false
  // CHECK-NEXT: true
  call @compare(%short, %short) : (!s, !s) -> ()
  call @compare(%short, %near) : (!s, !s) -> ()
  call @compare(%long, %alike) : (!s, !s) -> ()

  // CHECK-NEXT: true
  %letters = arith.constant 0x6968 : i16
  %bytes = "util.alloca"() : () -> !util.ref<i16>
  "util.store"(%letters, %bytes) : (i16, !util.ref<i16>) -> ()
  %two = arith.constant 2 : i32
  %made = "util.varlen32_create"(%bytes, %two) : (!util.ref<i16>, i32) -> !s
  %hi = "util.varlen32_create_const"() {str = "hi"} : () -> !s
  %is_hi = "util.varlen32_cmp_simple"(%made, %hi) : (!s, !s) -> i1
  call @print_bool(%is_hi) : (i1) -> ()

  // CHECK-NEXT: true
  // CHECK-NEXT: false
  %none = "util.varlen32_invalid"() : () -> !s
  %is_none = "util.varlen32_is_invalid"(%none) : (!s) -> i1
  %is_empty_none = "util.varlen32_is_invalid"(%empty) : (!s) -> i1
  call @print_bool(%is_none) : (i1) -> ()
  call @print_bool(%is_empty_none) : (i1) -> ()

  // CHECK-NEXT: 6449689154101346649
  // CHECK-NEXT: 6449689154101346644
  // CHECK-NEXT: true
  // CHECK-NEXT: 4770171995948987202
  // CHECK-NEXT: false
  // CHECK-NEXT: 1013
  %hash = "util.hash_64"(%length) : (index) -> index
  %both = "util.hash_combine"(%length, %hash) : (index, index) -> index
  %is_done, %cheap = "util.varlen32_try_cheap_hash"(%short) : (!s) -> (i1, index)
  %of_long:2 = "util.varlen32_try_cheap_hash"(%long) : (!s) -> (i1, index)
  %full = "util.hash_varlen"(%long) : (!s) -> index
  call @print_index(%hash) : (index) -> ()
  call @print_index(%both) : (index) -> ()
  call @print_bool(%is_done) : (i1) -> ()
  call @print_index(%cheap) : (index) -> ()
  call @print_bool(%of_long#0) : (i1) -> ()
  call @print_index(%full) : (index) -> ()
  return
}

// -----
!ref = !util.ref<i8>
func.func private @print_index(index)
func.func private @print_bool(i1)

// The host's sixth mask is 0x0104.
func.func @show_tagged(%word: index) {
  %cell = "util.alloca"() : () -> !util.ref<index>
  %view = "util.generic_memref_cast"(%cell) : (!util.ref<index>) -> !util.ref<!util.ref<i8>>
  "util.store"(%word, %cell) : (index, !util.ref<index>) -> ()
  %tagged = "util.load"(%view) : (!util.ref<!util.ref<i8>>) -> !ref
  %hash = arith.constant 0x00a0000000000fff : index
  %matches = "util.ptr_tag_matches"(%tagged, %hash) : (!ref, index) -> i1
  call @print_bool(%matches) : (i1) -> ()
  %plain = "util.untag_ptr"(%tagged) : (!ref) -> !ref
  "util.store"(%plain, %view) : (!ref, !util.ref<!util.ref<i8>>) -> ()
  %address = "util.load"(%cell) : (!util.ref<index>) -> index
  call @print_index(%address) : (index) -> ()
  return
}

func.func @main() {
  // CHECK-NEXT: true
  // CHECK-NEXT: 7
  // CHECK-NEXT: false
  // CHECK-NEXT: 8
  %all = arith.constant 0x7f10c : index
  %one_missing = arith.constant 0x8fffb : index
  call @show_tagged(%all) : (index) -> ()
  call @show_tagged(%one_missing) : (index) -> ()

  // CHECK-NEXT: 129
  // CHECK-NEXT: true
  // CHECK-NEXT: false
  %true = arith.constant true
  %false = arith.constant false
  %five = arith.constant 5 : i8
  %more = "util.set_bit_const"(%five, %true) {bitpos = 7 : i32} : (i8, i1) -> i8
  %set = "util.set_bit_const"(%more, %false) {bitpos = 2 : i32} : (i8, i1) -> i8
  %number = arith.index_castui %set : i8 to index
  %has_7 = "util.is_bit_set_const"(%set) {bitpos = 7 : i32} : (i8) -> i1
  %has_2 = "util.is_bit_set_const"(%set) {bitpos = 2 : i32} : (i8) -> i1
  call @print_index(%number) : (index) -> ()
  call @print_bool(%has_7) : (i1) -> ()
  call @print_bool(%has_2) : (i1) -> ()
  return
}
