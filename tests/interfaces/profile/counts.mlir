// Calls and trips are the source's, at any level, under the JIT and in an executable.
// RUN: mlir-tjit %s --profile=%t.csv -- 10 | grep -x 55 && FileCheck %s < %t.csv
// RUN: mlir-tjit %s -O2 --profile=%t.csv -- 10 | grep -x 55 && FileCheck %s < %t.csv
// RUN: rm %t.csv && mlir-tjit %s --profile=%t.csv -o %t && %run %t 10 | grep -x 55 && FileCheck %s < %t.csv
// RUN: %run %t --profile=%t.json 10 && /usr/bin/python3 %S/Inputs/check_sums.py %t.json
// RUN: mlir-tjit %s --profile -- 10 2>&1 | FileCheck %s --check-prefix=TABLE --implicit-check-not=unused
// RUN: mlir-tjit %s --dump=ir --compile-only | not grep tjit_profile
// RUN: not mlir-tjit %s --profile=a.txt 2>&1 | grep 'name a .json or .csv file'
// CHECK: kind,name,function,line,column,depth,calls,trips,total_ticks,own_ticks
// TABLE: Profile of {{.*}}counts.mlir: {{[0-9]+}} ticks
// TABLE-NEXT: line calls trips total ticks own ticks
// TABLE: 177 {{.*}}% @fib
// TABLE: 9 45 {{.*}}% scf.for

// CHECK-NEXT: function,fib,fib,[[@LINE+1]],1,0,177,0,
func.func private @fib(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %small = arith.cmpi ule, %n, %c1 : index
  cf.cond_br %small, ^base, ^step
^base:
  return %n : index
^step:
  %a = arith.subi %n, %c1 : index
  %b = arith.subi %a, %c1 : index
  %x = call @fib(%a) : (index) -> index
  %y = call @fib(%b) : (index) -> index
  %sum = arith.addi %x, %y : index
  return %sum : index
}

// CHECK-NEXT: function,"unused, really","unused, really",[[@LINE+1]],1,0,0,0,0,0
func.func @"unused, really"() {
  return
}

// CHECK-NEXT: function,main,main,[[@LINE+1]],1,0,1,0,
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK-NEXT: loop,scf.for,main,[[@LINE+1]],3,1,1,10,
  scf.for %i = %c0 to %n step %c1 {
    // CHECK-NEXT: loop,scf.for,main,[[@LINE+1]],5,2,9,45,
    scf.for %j = %c0 to %i step %c1 {
    }
  }
  // CHECK-NEXT: loop,affine.parallel,main,[[@LINE+1]],3,1,1,30,
  affine.parallel (%i, %j) = (0, 0) to (3, %n) {
  }
  // CHECK-NEXT: loop,scf.while,main,[[@LINE+1]],10,1,1,10,
  %end = scf.while (%i = %c0) : (index) -> index {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  cf.br ^again(%c0 : index)
^again(%k: index):
  // CHECK-NEXT: loop,loop,main,[[@LINE+1]],{{[0-9]+}},1,1,10,
  %next = arith.addi %k, %c1 : index
  %more = arith.cmpi ult, %next, %end : index
  cf.cond_br %more, ^again(%next : index), ^done
^done:
  %r = call @fib(%next) : (index) -> index
  return %r : index
}
