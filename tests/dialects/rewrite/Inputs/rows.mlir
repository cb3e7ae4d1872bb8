// Rows so long that, under MALLOC_MMAP_THRESHOLD_=65536, each is a mapping: it can be counted, and
// faults once it is freed.
!row = tensor<32768xi32>
!mallinfo = !llvm.array<10 x i64>
llvm.func @mallinfo2(!llvm.ptr {llvm.sret = !mallinfo})

// Element i is `first + i`.
func.func private @count_from(%first: i32) -> !row {
  %t = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %x = arith.addi %first, %n : i32
    tensor.yield %x : i32
  } : !row
  return %t : !row
}

func.func private @last(%t: !row) -> i32 {
  %i = arith.constant 32767 : index
  %x = tensor.extract %t[%i] : !row
  %base = arith.constant 32767 : i32
  %y = arith.subi %x, %base : i32
  return %y : i32
}

func.func private @num_mappings() -> i64 {
  %one = arith.constant 1 : i64
  %info = llvm.alloca %one x !mallinfo : (i64) -> !llvm.ptr
  llvm.call @mallinfo2(%info) : (!llvm.ptr {llvm.sret = !mallinfo}) -> ()
  %at = llvm.getelementptr %info[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %count = llvm.load %at : !llvm.ptr -> i64
  return %count : i64
}

// Prints what @work gives, and then whether calls of it leak. The last tasks may not have ended.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %calls = arith.constant 20 : index
  %before = call @num_mappings() : () -> i64
  %none = arith.constant dense<0> : vector<4xi32>
  %answer = scf.for %i = %c0 to %calls step %c1 iter_args(%old = %none) -> vector<4xi32> {
    %new = func.call @work() : () -> vector<4xi32>
    scf.yield %new : vector<4xi32>
  }
  vector.print %answer : vector<4xi32>
  %after = call @num_mappings() : () -> i64
  %more = arith.subi %after, %before : i64
  %few = arith.constant 10 : i64
  %leaks = arith.cmpi sgt, %more, %few : i64
  vector.print str "leaks: "
  vector.print %leaks : i1
  return
}
