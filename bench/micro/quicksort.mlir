// Unpredictable branches and recursion: quicksort with Lomuto's partition.
func.func private @swap(%a: memref<?xi32>, %i: index, %j: index) {
  %x = memref.load %a[%i] : memref<?xi32>
  %y = memref.load %a[%j] : memref<?xi32>
  memref.store %y, %a[%i] : memref<?xi32>
  memref.store %x, %a[%j] : memref<?xi32>
  return
}

func.func @sort(%a: memref<?xi32>, %first: index, %last: index) {
  %c1 = arith.constant 1 : index
  %has_work = arith.cmpi slt, %first, %last : index
  scf.if %has_work {
    %pivot = memref.load %a[%last] : memref<?xi32>
    %middle = scf.for %i = %first to %last step %c1 iter_args(%free = %first) -> index {
      %x = memref.load %a[%i] : memref<?xi32>
      %is_less = arith.cmpi slt, %x, %pivot : i32
      %next = scf.if %is_less -> index {
        func.call @swap(%a, %i, %free) : (memref<?xi32>, index, index) -> ()
        %after = arith.addi %free, %c1 : index
        scf.yield %after : index
      } else {
        scf.yield %free : index
      }
      scf.yield %next : index
    }
    func.call @swap(%a, %middle, %last) : (memref<?xi32>, index, index) -> ()
    %before = arith.subi %middle, %c1 : index
    %after = arith.addi %middle, %c1 : index
    func.call @sort(%a, %first, %before) : (memref<?xi32>, index, index) -> ()
    func.call @sort(%a, %after, %last) : (memref<?xi32>, index, index) -> ()
  }
  return
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 300000 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 1664525 : i32
  %increment = arith.constant 1013904223 : i32
  %a = memref.alloc(%n) : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 iter_args(%state = %zero) -> i32 {
    %scaled = arith.muli %state, %factor : i32
    %next = arith.addi %scaled, %increment : i32
    memref.store %next, %a[%i] : memref<?xi32>
    scf.yield %next : i32
  }
  %last = arith.subi %n, %c1 : index
  call @sort(%a, %c0, %last) : (memref<?xi32>, index, index) -> ()
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %zero) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %x : i32
    scf.yield %next : i32
  }
  vector.print %hash : i32
  memref.dealloc %a : memref<?xi32>
  return %zero : i32
}
