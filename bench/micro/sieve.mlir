// Strided byte stores: Eratosthenes' sieve.
func.func @count_primes(%composite: memref<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %no = arith.constant 0 : i8
  %yes = arith.constant 1 : i8
  %n = memref.dim %composite, %c0 : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %no, %composite[%i] : memref<?xi8>
  }
  %total = scf.for %i = %c2 to %n step %c1 iter_args(%count = %c0) -> index {
    %mark = memref.load %composite[%i] : memref<?xi8>
    %is_prime = arith.cmpi eq, %mark, %no : i8
    %next = scf.if %is_prime -> index {
      %square = arith.muli %i, %i : index
      scf.for %multiple = %square to %n step %i {
        memref.store %yes, %composite[%multiple] : memref<?xi8>
      }
      %more = arith.addi %count, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %count : index
    }
    scf.yield %next : index
  }
  return %total : index
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = arith.constant 40 : index
  %n = arith.constant 250000 : index
  %composite = memref.alloc(%n) : memref<?xi8>
  %total = scf.for %round = %c0 to %rounds step %c1 iter_args(%sum = %c0) -> index {
    %count = func.call @count_primes(%composite) : (memref<?xi8>) -> index
    %next = arith.addi %sum, %count : index
    scf.yield %next : index
  }
  vector.print %total : index
  memref.dealloc %composite : memref<?xi8>
  %status = arith.constant 0 : i32
  return %status : i32
}
