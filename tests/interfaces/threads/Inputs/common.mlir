
// Enough work for the threads to start.
func.func private @warm_up() {
  %zero = arith.constant 0.0 : f32
  %all = memref.alloc() : memref<4096x2048xf32>
  linalg.fill ins(%zero : f32) outs(%all : memref<4096x2048xf32>)
  memref.dealloc %all : memref<4096x2048xf32>
  return
}

// Numbers whose sums depend on their order.
func.func private @numbers(%count: index) -> tensor<?xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %prime = arith.constant 1009 : index
  %scale = arith.constant 0.0137 : f32
  %empty = tensor.empty(%count) : tensor<?xf32>
  %all = scf.for %i = %zero to %count step %one iter_args(%t = %empty) -> tensor<?xf32> {
    %square = arith.muli %i, %i : index
    %rest = arith.remui %square, %prime : index
    %small = arith.index_cast %rest : index to i32
    %whole = arith.sitofp %small : i32 to f32
    %x = arith.mulf %whole, %scale : f32
    %next = tensor.insert %x into %t[%i] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %all : tensor<?xf32>
}

func.func private @matrix(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %count = arith.muli %rows, %columns : index
  %all = call @numbers(%count) : (index) -> tensor<?xf32>
  %m = tensor.expand_shape %all [[0, 1]] output_shape [%rows, %columns]
      : tensor<?xf32> into tensor<?x?xf32>
  return %m : tensor<?x?xf32>
}

// Prints a hash of every bit.
func.func private @show(%m: tensor<?x?xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %seed = arith.constant 1 : i32
  %factor = arith.constant 16777619 : i32
  %all = tensor.collapse_shape %m [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %count = tensor.dim %all, %zero : tensor<?xf32>
  %hash = scf.for %i = %zero to %count step %one iter_args(%h = %seed) -> i32 {
    %x = tensor.extract %all[%i] : tensor<?xf32>
    %bits = arith.bitcast %x : f32 to i32
    %spread = arith.muli %h, %factor : i32
    %next = arith.addi %spread, %bits : i32
    scf.yield %next : i32
  }
  vector.print %hash : i32
  return
}

func.func private @show_memref(%m: memref<?x?xf32>) {
  %t = bufferization.to_tensor %m restrict : memref<?x?xf32> to tensor<?x?xf32>
  call @show(%t) : (tensor<?x?xf32>) -> ()
  return
}

func.func private @new_memref(%rows: index, %columns: index) -> memref<?x?xf32> {
  %t = call @matrix(%rows, %columns) : (index, index) -> tensor<?x?xf32>
  %m = memref.alloc(%rows, %columns) : memref<?x?xf32>
  bufferization.materialize_in_destination %t in writable %m : (tensor<?x?xf32>, memref<?x?xf32>) -> ()
  return %m : memref<?x?xf32>
}
