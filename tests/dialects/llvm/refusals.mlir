// What would change a result, and is not implemented, is refused. See docs/attributes.md.
// RUN: rm -rf %t && split-file %s %t
// RUN: ls %t/* | xargs -I{} sh -c 'not mlir-tjit --no-generate --compile-only {} 2>&1 | FileCheck {}'

//--- other-architecture
// CHECK: :2:1: error: {{.*}} has the target triple 'powerpc64le-unknown-linux-gnu', which is not that of
module attributes {llvm.target_triple = "powerpc64le-unknown-linux-gnu"} {}

//--- other-system
// CHECK: has the target triple 'x86_64-pc-windows-msvc'
module attributes {llvm.target_triple = "x86_64-pc-windows-msvc"} {}

//--- other-system-on-arm
// CHECK: has the target triple 'arm64-apple-macosx14.0.0'
module attributes {llvm.target_triple = "arm64-apple-macosx14.0.0"} {}

//--- short-pointers-by-triple
// CHECK: has the target triple 'x86_64-unknown-linux-gnux32'
module attributes {llvm.target_triple = "x86_64-unknown-linux-gnux32"} {}

//--- big-endian
// CHECK: has the data layout 'E'
module attributes {llvm.data_layout = "E-m:e-i64:64"} {}

//--- short-pointers
// CHECK: has the data layout 'p:32:32'
module attributes {llvm.data_layout = "e-p:32:32-i64:64"} {}

//--- loose-doubles
// CHECK: has the data layout 'f64:32:64'
module attributes {llvm.data_layout = "e-i64:64-f64:32:64"} {}

//--- short-index
// CHECK: has a data layout for 'index'
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i32>} {}

//--- big-endian-spec
// CHECK: has a data layout for {{.*}}dlti.endianness
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}

//--- layout-of-a-generic-module
// CHECK: has the data layout 'E'
"builtin.module"() ({
^entry:
}) {llvm.data_layout = "E"} : () -> ()

//--- module-assembly
// CHECK: has assembly outside any function
module attributes {llvm.module_asm = [".set alias, real"]} {}

//--- segment
// CHECK: cannot use the address space 257
llvm.func @f(%p: !llvm.ptr<257>) -> i32 {
  %0 = llvm.load %p : !llvm.ptr<257> -> i32
  llvm.return %0 : i32
}

//--- short-pointer-in-a-struct
// CHECK: cannot use the address space 271
llvm.mlir.global @g() : !llvm.struct<(i8, ptr<271>)>

//--- naked
// CHECK: cannot follow the attribute 'naked'
llvm.func @f() attributes {passthrough = ["cold", "naked"]} {
  llvm.unreachable
}

//--- soft-floats
// CHECK: cannot follow the attribute 'use-soft-float'
llvm.func @f(%x: f32) attributes {passthrough = [["use-soft-float", "true"]]} {
  llvm.return
}

//--- collector
// CHECK: cannot follow the attribute 'garbageCollector'
llvm.func @f() attributes {garbageCollector = "shadow-stack"} {
  llvm.return
}

//--- instrumented
// CHECK: cannot follow the attribute 'instrument_function_entry'
llvm.func @f() attributes {instrument_function_entry = "mcount"} {
  llvm.return
}

//--- global-for-a-target
// CHECK: cannot follow the attribute 'target_specific_attrs'
llvm.mlir.global @g(0 : i32) {target_specific_attrs = [["bss-section", "mine"]]} : i32

//--- convention
// CHECK: cannot follow the calling convention 'win64cc'
llvm.func win64cc @f(%x: i32) {
  llvm.return
}

//--- convention-of-a-call
// CHECK: cannot follow the calling convention 'swiftcc'
llvm.func @f(%p: !llvm.ptr) {
  llvm.call swiftcc %p() : !llvm.ptr, () -> ()
  llvm.return
}

//--- callee-that-pops
// CHECK: cannot follow 'tailcc' for a function that is defined elsewhere
llvm.func tailcc @f(i64)

//--- bundle
// CHECK: cannot follow the operand bundle 'ptrauth'
llvm.func @f(%p: !llvm.ptr, %key: i32, %salt: i64) {
  llvm.call %p() ["ptrauth"(%key, %salt : i32, i64)] : !llvm.ptr, () -> ()
  llvm.return
}

//--- inalloca
// CHECK: cannot pass an argument as 'llvm.inalloca'
llvm.func @f(%p: !llvm.ptr {llvm.inalloca = i32}) {
  llvm.return
}

//--- result-address-in-a-register
// CHECK: cannot pass a result's address as 'llvm.inreg'
llvm.func @f(%p: !llvm.ptr {llvm.sret = i32, llvm.inreg}) {
  llvm.return
}

//--- nest
// CHECK: can pass 'llvm.nest' only straight to a function of this module
llvm.func @f(%p: !llvm.ptr) {
  llvm.call %p(%p) : !llvm.ptr, (!llvm.ptr {llvm.nest}) -> ()
  llvm.return
}

//--- spliced-section
// CHECK: cannot go in the section '.init'
llvm.mlir.global @g(0 : i32) {section = ".init"} : i32

//--- largest
// CHECK: cannot choose the largest of several definitions
llvm.comdat @all {
  llvm.comdat_selector @small any
  llvm.comdat_selector @table largest
}

//--- bare-pointer-without-sizes
// CHECK: cannot pass memref<?xi8> as a bare pointer
func.func @f(%m: memref<?xi8>) attributes {llvm.bareptr} {
  return
}

//--- bare-pointer-function-as-a-value
// CHECK: @f cannot be a value, since its type does not show its convention
func.func private @f(memref<4xi8>) attributes {llvm.bareptr}
func.func @g() {
  %0 = func.constant @f : (memref<4xi8>) -> ()
  return
}
