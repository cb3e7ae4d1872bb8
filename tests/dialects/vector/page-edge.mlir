// Short, masked and out-of-bounds accesses touch nothing past their last active element, which here
// is the last one before a page that cannot be read.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: %if x86_64 %{ mlir-tjit %s --no-generate --cpu=x86-64 | FileCheck %s --match-full-lines %}
func.func private @mprotect(index, index, i32) -> i32
memref.global @pages : memref<32768xi32> = uninitialized {alignment = 65536}
memref.global @three : memref<index> = dense<3>

func.func @main() {
  %pages = memref.get_global @pages : memref<32768xi32>
  %start = memref.extract_aligned_pointer_as_index %pages : memref<32768xi32> -> index
  %page = arith.constant 65536 : index
  %second = arith.addi %start, %page : index
  %none = arith.constant 0 : i32
  %status = call @mprotect(%second, %page, %none) : (index, index, i32) -> i32
  vector.print %status : i32

  %cell = memref.get_global @three : memref<index>
  %n = memref.load %cell[] : memref<index>
  %end = memref.subview %pages[16381] [%n] [1] : memref<32768xi32> to memref<?xi32, strided<[1], offset: 16381>>
  %c0 = arith.constant 0 : index
  %values = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  vector.store %values, %end[%c0] : memref<?xi32, strided<[1], offset: 16381>>, vector<3xi32>
  %pad = arith.constant -1 : i32
  %read = vector.transfer_read %end[%c0], %pad : memref<?xi32, strided<[1], offset: 16381>>, vector<6xi32>
  vector.print %read : vector<6xi32>
  %one = arith.constant dense<1> : vector<6xi32>
  %mask = arith.cmpi sgt, %read, %one : vector<6xi32>
  %squares = arith.muli %read, %read : vector<6xi32>
  vector.maskedstore %end[%c0], %mask, %squares : memref<?xi32, strided<[1], offset: 16381>>, vector<6xi1>, vector<6xi32>
  %back = vector.load %end[%c0] : memref<?xi32, strided<[1], offset: 16381>>, vector<3xi32>
  vector.print %back : vector<3xi32>
  return
}

// CHECK:      0
// CHECK-NEXT: ( 1, 2, 3, -1, -1, -1 )
// CHECK-NEXT: ( 1, 4, 9 )
