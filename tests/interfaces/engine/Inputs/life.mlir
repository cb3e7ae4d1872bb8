// Symbols may come after an early initialize and after other look-ups, and may replace the process's.
// do initialize
// do lookup later
// CHECK: later: absent
// do packed nothing 0
// CHECK-NEXT: nothing: failed
// do register later
// do register labs
// do lookup later
// CHECK-NEXT: later: found
// do lookup puts
// CHECK-NEXT: puts: found
// do direct ninefold -2
// CHECK-NEXT: ninefold: -18
// do invoke ninefold i64 5
// CHECK-NEXT: ninefold: 45
// do invoke later i64 5
// CHECK-NEXT: later: failed
// do lookup _mlir_ninefold
// CHECK-NEXT: _mlir_ninefold: found
// do lookup count
// CHECK-NEXT: count: found
// do lookup hidden
// CHECK-NEXT: hidden: absent
// do packed hidden i64 5
// CHECK-NEXT: hidden: failed
llvm.mlir.global @count(0 : i64) : i64
llvm.func @later(i64) -> i64
llvm.func @labs(i64) -> i64 attributes {passthrough = ["nobuiltin"]}
llvm.func internal @hidden(%x: i64) -> i64 {
  %y = llvm.call @labs(%x) : (i64) -> i64
  llvm.return %y : i64
}
llvm.func @ninefold(%x: i64) -> i64 attributes {sym_visibility = "private"} {
  %y = llvm.call @later(%x) : (i64) -> i64
  %z = llvm.call @hidden(%y) : (i64) -> i64
  llvm.return %z : i64
}
llvm.func @_mlir_ciface_ninefold(%x: i64) -> i64 {
  %y = llvm.call @ninefold(%x) : (i64) -> i64
  llvm.return %y : i64
}

// -----
// Constructors wait for initialize, and run once. Destructors run with the engine's end.
// do lookup start
// CHECK-NEXT: start: found
// do initialize
// CHECK-NEXT: started
// do initialize
// do lookup stop
// CHECK-NEXT: stop: found
// CHECK-NEXT: stopped
llvm.mlir.global internal constant @started("started\00")
llvm.mlir.global internal constant @stopped("stopped\00")
llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@stop], priorities = [0 : i32], data = [#llvm.zero]
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @start() {
  %text = llvm.mlir.addressof @started : !llvm.ptr
  llvm.call @puts(%text) : (!llvm.ptr) -> i32
  llvm.return
}
llvm.func @stop() {
  %text = llvm.mlir.addressof @stopped : !llvm.ptr
  llvm.call @puts(%text) : (!llvm.ptr) -> i32
  llvm.return
}

// -----
// Destructors alone need no initialize.
// do lookup stop
// CHECK-NEXT: stop: found
// CHECK-NEXT: stopped
llvm.mlir.global internal constant @stopped("stopped\00")
llvm.mlir.global_dtors dtors = [@stop], priorities = [0 : i32], data = [#llvm.zero]
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @stop() {
  %text = llvm.mlir.addressof @stopped : !llvm.ptr
  llvm.call @puts(%text) : (!llvm.ptr) -> i32
  llvm.return
}

// -----
// do packed f i64 1
// CHECK-NEXT: f: failed
// ERRORS: tjit: cannot compile the module: {{.*}}unresolved symbol 'never_given'; register it
llvm.func @never_given(i64) -> i64
llvm.func @f(%x: i64) -> i64 {
  %y = llvm.call @never_given(%x) : (i64) -> i64
  llvm.return %y : i64
}

// -----
// CHECK-NEXT: no engine
// ERRORS: error: {{.*}}'toy
llvm.func @f() {
  "toy.print"() : () -> ()
  llvm.return
}

// -----
// An op that is not built in needs no option.
// do direct f 255
// CHECK-NEXT: f: 256
// do dump dumped.o
llvm.func @f(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %y = llvm.call_intrinsic "llvm.ushl.sat"(%one, %one) : (i64, i64) -> i64
  %z = llvm.sub %y, %one : i64
  %sum = llvm.add %x, %z : i64
  llvm.return %sum : i64
}
llvm.func @double(%x: vector<2xi64>) -> vector<2xi64> {
  %y = llvm.add %x, %x : vector<2xi64>
  llvm.return %y : vector<2xi64>
}
