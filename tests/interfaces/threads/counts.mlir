// How many threads each kind of output uses. The program counts them after a large kernel.
// REQUIRES: native
// RUN: %cc -shared -fPIC %S/Inputs/count.c -o %t-count.so
// DEFINE: %{compile} = mlir-tjit %s -e work --shared-libs=%t-count.so
// RUN: %{compile} --threads=1 | grep -x 1
// RUN: %{compile} --threads=3 | grep -x 3
// RUN: env TJIT_THREADS=4 %{compile} | grep -x 4
// RUN: env TJIT_THREADS=4 %{compile} --threads=2 | grep -x 2
// RUN: %{compile} --threads=3 --profile 2> %t.profile | grep -x 1
// RUN: grep linalg.fill %t.profile

// RUN: %{compile} --threads=4 -o %t
// RUN: %t --threads=3 | grep -x 3
// RUN: %t --threads=8 | grep -x 4
// RUN: env TJIT_THREADS=1 %t | grep -x 1

// RUN: %{compile} --emit=shared --header= -o %t-alone.so
// RUN: %{compile} --emit=shared --header= --threads=3 -o %t-shared.so
// RUN: %{compile} --header= --threads=3 -o %t.o
// RUN: %cc %S/Inputs/call.c %t-alone.so -o %t && env TJIT_THREADS=3 %t | grep -x 1
// RUN: %cc %S/Inputs/call.c %t-shared.so -o %t && env TJIT_THREADS=3 %t | grep -x 3
// RUN: %cc %S/Inputs/call.c %t.o %t-count.so -lm -o %t && env TJIT_THREADS=3 %t | grep -x 1

// RUN: not mlir-tjit %s --threads=0 2>&1 | grep "'--threads=0': give a count from 1 to 1024"
// RUN: not env TJIT_THREADS=2x mlir-tjit %s 2>&1 | grep "TJIT_THREADS must be a count from 1 to 1024"
func.func private @count_threads() -> i32

func.func @work() -> i32 {
  %one = arith.constant 1.0 : f32
  %all = memref.alloc() : memref<4096x4096xf32>
  linalg.fill ins(%one : f32) outs(%all : memref<4096x4096xf32>)
  memref.dealloc %all : memref<4096x4096xf32>
  %count = call @count_threads() : () -> i32
  return %count : i32
}
