// One of each thing that a saved module holds. It needs libstdc++.so.6.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @atexit(!llvm.ptr) -> i32
llvm.func @__cxa_allocate_exception(i64) -> !llvm.ptr
llvm.func @__cxa_throw(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
llvm.func @__cxa_end_catch()
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func extern_weak @absent()
llvm.mlir.global external constant @_ZTIl() : !llvm.ptr

llvm.mlir.global private constant @format("%ld\0A\00")
llvm.mlir.global @count(40 : i64) : i64
llvm.mlir.global thread_local @own(7 : i64) : i64
llvm.mlir.global constant @where() : !llvm.ptr {
  %count = llvm.mlir.addressof @count : !llvm.ptr
  llvm.return %count : !llvm.ptr
}
llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@finish], priorities = [0 : i32], data = [#llvm.zero]

llvm.func internal @show(%x: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func internal @step() {
  %where = llvm.mlir.addressof @where : !llvm.ptr
  %count = llvm.load volatile %where : !llvm.ptr -> !llvm.ptr
  %old = llvm.load %count : !llvm.ptr -> i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %new = llvm.add %old, %one : i64
  llvm.store %new, %count : i64, !llvm.ptr
  llvm.call @show(%new) : (i64) -> ()
  llvm.return
}

llvm.func internal @start() {
  llvm.call @step() : () -> ()
  %step = llvm.mlir.addressof @step : !llvm.ptr
  llvm.call @atexit(%step) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.func internal @finish() {
  %last = llvm.mlir.constant(-1 : i64) : i64
  llvm.call @show(%last) : (i64) -> ()
  llvm.return
}

llvm.func internal @throw(%x: i64) attributes {no_inline} {
  %size = llvm.mlir.constant(8 : i64) : i64
  %object = llvm.call @__cxa_allocate_exception(%size) : (i64) -> !llvm.ptr
  llvm.store %x, %object : i64, !llvm.ptr
  %type = llvm.mlir.addressof @_ZTIl : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.call @__cxa_throw(%object, %type, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.unreachable
}

llvm.func internal @catch(%x: i64) -> i64 attributes {personality = @__gxx_personality_v0} {
  %type = llvm.mlir.addressof @_ZTIl : !llvm.ptr
  llvm.invoke @throw(%x) to ^missed unwind ^caught : (i64) -> ()
^missed:
  llvm.unreachable
^caught:
  %pad = llvm.landingpad (catch %type : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %exception = llvm.extractvalue %pad[0] : !llvm.struct<(ptr, i32)>
  %object = llvm.call @__cxa_begin_catch(%exception) : (!llvm.ptr) -> !llvm.ptr
  %thrown = llvm.load %object : !llvm.ptr -> i64
  llvm.call @__cxa_end_catch() : () -> ()
  llvm.return %thrown : i64
}

memref.global "private" @squares : memref<1000000xi64>

// Prints 41 as it starts, then 7, 0, %index and that squared, and 42 and -1 as it ends.
func.func @main(%index: i64) -> f64 {
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %seven = llvm.load volatile %own : !llvm.ptr -> i64
  llvm.call @show(%seven) : (i64) -> ()
  %absent = llvm.mlir.addressof @absent : !llvm.ptr
  %null = llvm.ptrtoint %absent : !llvm.ptr to i64
  llvm.call @show(%null) : (i64) -> ()
  %caught = llvm.call @catch(%index) : (i64) -> i64
  llvm.call @show(%caught) : (i64) -> ()
  %squares = memref.get_global @squares : memref<1000000xi64>
  scf.forall (%i) in (1000000) {
    %n = arith.index_cast %i : index to i64
    %square = arith.muli %n, %n : i64
    memref.store %square, %squares[%i] : memref<1000000xi64>
  }
  %at = arith.index_cast %index : i64 to index
  %square = memref.load %squares[%at] : memref<1000000xi64>
  vector.print %square : i64
  %float = arith.sitofp %square : i64 to f64
  %root = math.sqrt %float : f64
  return %root : f64
}

func.func @crash(%address: i64) -> i64 {
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  %x = llvm.load %pointer : !llvm.ptr -> i64
  return %x : i64
}
