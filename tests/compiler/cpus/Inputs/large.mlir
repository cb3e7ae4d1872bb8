// Too large to share pages. Sealing the constants must leave the data just after them writable.
memref.global constant @table : memref<9000xi32> = dense<7>
memref.global @sum : memref<i32> = dense<5>
func.func private @getpagesize() -> i32

func.func @main(%i: index) -> (i32, i32) {
  %table = memref.get_global @table : memref<9000xi32>
  %sum = memref.get_global @sum : memref<i32>
  %term = memref.load %table[%i] : memref<9000xi32>
  %before = memref.atomic_rmw addi %term, %sum[] : (i32, memref<i32>) -> i32
  %page = call @getpagesize() : () -> i32
  %after = memref.load %sum[] : memref<i32>
  return %page, %after : i32, i32
}
