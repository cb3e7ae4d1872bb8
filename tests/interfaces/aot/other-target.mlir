// Either host makes and runs the other target's programs.
// REQUIRES: extra-tools
// RUN: mlir-tjit %s --target=%if x86_64 %{aarch64%} %else %{x86_64%} -o %t && llvm-readelf -h %t | FileCheck %s --check-prefix=ELF-%target
// ELF-x86_64: Machine: AArch64
// ELF-aarch64: Machine: Advanced Micro Devices X86-64
// ELF-riscv64: Machine: Advanced Micro Devices X86-64
// RUN: env -u QEMU_LD_PREFIX mlir-tjit %s --target=%if x86_64 %{aarch64%} %else %{x86_64%} --input=2xi32=4,5 --stats -- -1 2>&1 | FileCheck %s
// CHECK:      2xi32=[-1, 5]
// CHECK-NEXT: "run_us"
// RUN: not env -u QEMU_LD_PREFIX mlir-tjit %s --target=%if x86_64 %{aarch64%} %else %{x86_64%} --input=2xi32=4,5 --expect=0 -- 1 2>&1 | grep 'elements differ'
// RUN: sh -c 'env -u QEMU_LD_PREFIX mlir-tjit %s --target=%if x86_64 %{aarch64%} %else %{x86_64%} -e count -- --help b; test $? = 3'
// RUN: not --crash env -u QEMU_LD_PREFIX mlir-tjit %s --target=%if x86_64 %{aarch64%} %else %{x86_64%} -e stop
func.func @main(%a: memref<2xi32>, %x: i32) -> memref<2xi32> {
  affine.store %x, %a[0] : memref<2xi32>
  return %a : memref<2xi32>
}

llvm.func @count(%argc: i32, %argv: !llvm.ptr) -> i32 {
  llvm.return %argc : i32
}

llvm.func @stop() {
  llvm.intr.trap
  llvm.return
}
