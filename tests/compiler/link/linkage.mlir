// Among nested modules a strong definition wins, weak ones merge, and internal ones stay apart.
// RUN: mlir-tjit %s --no-generate --link-nested-modules | FileCheck %s --match-full-lines
// RUN: mlir-tjit %s --link-nested-modules -o %t && %run %t | FileCheck %s --match-full-lines
module {
  llvm.mlir.global common @tentative(0 : i64) : i64
  llvm.mlir.global weak constant @limit(1 : i64) : i64
  llvm.mlir.global linkonce_odr @merged(0 : i64) : i64
  llvm.mlir.global internal @own(3 : i64) : i64
  llvm.func extern_weak @nowhere()
  llvm.func @change()
  llvm.func weak @later_wins() -> i64 {
    %0 = llvm.mlir.constant(1 : i64) : i64
    llvm.return %0 : i64
  }
  llvm.func @earlier_wins() -> i64 {
    %0 = llvm.mlir.constant(30 : i64) : i64
    llvm.return %0 : i64
  }
  llvm.func available_externally @copy() -> i64 {
    %0 = llvm.mlir.constant(50 : i64) : i64
    llvm.return %0 : i64
  }
  llvm.func @show(%p: !llvm.ptr) {
    %0 = llvm.load %p : !llvm.ptr -> i64
    vector.print %0 : i64
    llvm.return
  }
  llvm.func @main() {
    // CHECK: 30
    llvm.call @change() : () -> ()
    // CHECK-NEXT: 20
    %later = llvm.call @later_wins() : () -> i64
    vector.print %later : i64
    // CHECK-NEXT: 50
    %copy = llvm.call @copy() : () -> i64
    vector.print %copy : i64
    // CHECK-NEXT: 11
    %tentative = llvm.mlir.addressof @tentative : !llvm.ptr
    llvm.call @show(%tentative) : (!llvm.ptr) -> ()
    // CHECK-NEXT: 12
    %limit = llvm.mlir.addressof @limit : !llvm.ptr
    llvm.call @show(%limit) : (!llvm.ptr) -> ()
    // CHECK-NEXT: 30
    %merged = llvm.mlir.addressof @merged : !llvm.ptr
    llvm.call @show(%merged) : (!llvm.ptr) -> ()
    // CHECK-NEXT: 3
    %own = llvm.mlir.addressof @own : !llvm.ptr
    llvm.call @show(%own) : (!llvm.ptr) -> ()
    // CHECK-NEXT: 0
    %nowhere = llvm.mlir.addressof @nowhere : !llvm.ptr
    %address = llvm.ptrtoint %nowhere : !llvm.ptr to i64
    vector.print %address : i64
    llvm.return
  }
  module {
    llvm.mlir.global @tentative(11 : i64) : i64
    llvm.mlir.global constant @limit(12 : i64) : i64
    llvm.mlir.global linkonce_odr @merged(0 : i64) : i64
    llvm.mlir.global internal @own(4 : i64) : i64
    llvm.func @later_wins() -> i64 {
      %0 = llvm.mlir.constant(20 : i64) : i64
      llvm.return %0 : i64
    }
    llvm.func linkonce @earlier_wins() -> i64 {
      %0 = llvm.mlir.constant(2 : i64) : i64
      llvm.return %0 : i64
    }
    llvm.func @copy() -> i64 {
      %0 = llvm.mlir.constant(50 : i64) : i64
      llvm.return %0 : i64
    }
    llvm.func @change() {
      %value = llvm.call @earlier_wins() : () -> i64
      vector.print %value : i64
      %merged = llvm.mlir.addressof @merged : !llvm.ptr
      llvm.store %value, %merged : i64, !llvm.ptr
      %own = llvm.mlir.addressof @own : !llvm.ptr
      llvm.store %value, %own : i64, !llvm.ptr
      llvm.return
    }
  }
}
