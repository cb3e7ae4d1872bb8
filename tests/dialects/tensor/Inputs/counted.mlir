// The program's own malloc and free, which count, and spoil what is freed.
llvm.func @__libc_malloc(i64) -> !llvm.ptr
llvm.func @__libc_free(!llvm.ptr)
llvm.func @malloc_usable_size(!llvm.ptr) -> i64
memref.global "private" @counts : memref<2xi64> = dense<0>

func.func private @count(%which: index, %change: i64) {
  %counts = memref.get_global @counts : memref<2xi64>
  %old = memref.load %counts[%which] : memref<2xi64>
  %new = arith.addi %old, %change : i64
  memref.store %new, %counts[%which] : memref<2xi64>
  return
}

func.func @malloc(%bytes: i64) -> !llvm.ptr {
  %made = arith.constant 0 : index
  %live = arith.constant 1 : index
  %one = arith.constant 1 : i64
  call @count(%made, %one) : (index, i64) -> ()
  call @count(%live, %one) : (index, i64) -> ()
  %memory = llvm.call @__libc_malloc(%bytes) : (i64) -> !llvm.ptr
  return %memory : !llvm.ptr
}

func.func @free(%memory: !llvm.ptr) {
  %live = arith.constant 1 : index
  %null = llvm.mlir.zero : !llvm.ptr
  %is_block = llvm.icmp "ne" %memory, %null : !llvm.ptr
  %less = arith.extsi %is_block : i1 to i64
  call @count(%live, %less) : (index, i64) -> ()
  %bytes = llvm.call @malloc_usable_size(%memory) : (!llvm.ptr) -> i64
  %junk = arith.constant 85 : i8
  "llvm.intr.memset"(%memory, %junk, %bytes) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
  llvm.call @__libc_free(%memory) : (!llvm.ptr) -> ()
  return
}

// Prints how many blocks were made since the last call, and how many are live.
func.func private @tally() {
  %c0 = arith.constant 0 : index
  %counts = memref.get_global @counts : memref<2xi64>
  %both = vector.load %counts[%c0] : memref<2xi64>, vector<2xi64>
  vector.print str "made, live: "
  vector.print %both : vector<2xi64>
  %zero = arith.constant 0 : i64
  memref.store %zero, %counts[%c0] : memref<2xi64>
  return
}

!row = tensor<4xi32>

func.func private @show(%t: !row) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : !row, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
