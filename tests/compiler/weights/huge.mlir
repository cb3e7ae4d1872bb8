// Bytecode's constants may pass 4 GiB each, and take no memory until they are read. The file has
// holes, so it takes no room either.
// RUN: mlir-opt %s --emit-bytecode -o %t && /usr/bin/python3 %S/Inputs/enlarge.py %t
// RUN: %S/../read/Inputs/bounded mlir-tjit %t --no-generate -- 4831838207 | FileCheck %s
// RUN: not %S/../read/Inputs/bounded mlir-tjit %t -o %t.exe 2>&1 | FileCheck %s --check-prefix=OBJECT
// RUN: rm %t
// OBJECT: error: an object file holds at most 2 GiB
// CHECK: {{^}}7
// CHECK-NEXT: 9
// CHECK-NEXT: 7
// CHECK-NEXT: 9
// CHECK-NEXT: 9
// CHECK-NEXT: 6
!huge = memref<4831838208xi8>
memref.global "private" constant @dense : !huge = dense<0xAB>
memref.global "private" constant @resource : !huge = dense_resource<blob>
memref.global "private" @small : memref<i32> = dense<6>

func.func private @show(%m: !huge, %i: index) {
  %x = memref.load %m[%i] : !huge
  vector.print %x : i8
  return
}

func.func @main(%last: index) {
  %first = arith.constant 0 : index
  %known = arith.constant 4831838207 : index
  %dense = memref.get_global @dense : !huge
  %resource = memref.get_global @resource : !huge
  call @show(%dense, %first) : (!huge, index) -> ()
  call @show(%dense, %last) : (!huge, index) -> ()
  call @show(%resource, %first) : (!huge, index) -> ()
  call @show(%resource, %last) : (!huge, index) -> ()
  call @show(%resource, %known) : (!huge, index) -> ()
  %small = memref.get_global @small : memref<i32>
  %six = memref.load %small[] : memref<i32>
  vector.print %six : i32
  return
}

{-# dialect_resources: { builtin: { blob: "0x01000000AB" } } #-}
