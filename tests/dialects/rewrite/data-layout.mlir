// Sizes and offsets are the target's in a module that goes through LLVM IR, which folds them.
// RUN: env MALLOC_PERTURB_=85 mlir-tjit %s | FileCheck %s --match-full-lines
// RUN: sed 's/^module {/module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {/' %s \
// RUN:   | mlir-tjit | FileCheck %s --match-full-lines
!mixed = !llvm.struct<(i8, i64, i8, i128, i8)>
module {
  func.func private @malloc_usable_size(!llvm.ptr) -> i64
  llvm.mlir.global internal @record() : !mixed {
    %zero = llvm.mlir.zero : !mixed
    %c = llvm.mlir.constant(77 : i128) : i128
    %record = llvm.insertvalue %c, %zero[3] : !mixed
    llvm.return %record : !mixed
  }

  func.func @opaque(%x: i128) -> i128 {
    return %x : i128
  }

  func.func @main() {
    // CHECK: 64
    %null = llvm.mlir.zero : !llvm.ptr
    %next = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !mixed
    %size = llvm.ptrtoint %next : !llvm.ptr to i64
    vector.print %size : i64

    // CHECK-NEXT: 77
    %record = llvm.mlir.addressof @record : !llvm.ptr
    %field = llvm.getelementptr %record[0, 3] : (!llvm.ptr) -> !llvm.ptr, !mixed
    %x = llvm.load %field : !llvm.ptr -> i128
    %low = arith.trunci %x : i128 to i64
    vector.print %low : i64

    // An i96 takes 16 bytes, not 12.
    // CHECK-NEXT: 1
    %buffer = memref.alloc() : memref<100xi96>
    %start = memref.extract_aligned_pointer_as_index %buffer : memref<100xi96> -> index
    %address = arith.index_cast %start : index to i64
    %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
    %usable = call @malloc_usable_size(%pointer) : (!llvm.ptr) -> i64
    %needed = arith.constant 1600 : i64
    %fits = arith.cmpi uge, %usable, %needed : i64
    vector.print %fits : i1

    // A coroutine's frame holds narrow and wide values in turn.
    // CHECK-NEXT: 6160
    %a = arith.trunci %x : i128 to i8
    %b = call @opaque(%x) : (i128) -> i128
    %c = arith.muli %b, %b : i128
    %token, %future = async.execute -> !async.value<i128> {
      %a128 = arith.extui %a : i8 to i128
      %low128 = arith.extui %low : i64 to i128
      %0 = arith.addi %a128, %b : i128
      %1 = arith.addi %0, %c : i128
      %2 = arith.addi %1, %low128 : i128
      async.yield %2 : i128
    }
    %sum = async.await %future : !async.value<i128>
    %shown = arith.trunci %sum : i128 to i64
    vector.print %shown : i64
    return
  }
}
