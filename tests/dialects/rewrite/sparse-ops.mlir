// Sparse tensors are built, walked and reshaped, and are values too.
// RUN: env MALLOC_PERTURB_=85 mlir-tjit %s | FileCheck %s
#list = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#csc = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>
#blocks = #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed,
                                                    i mod 2 : dense, j mod 2 : dense)}>
!list = tensor<4xi32, #list>
!csr = tensor<2x2xi32, #csr>
#each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

func.func @show(%s: !list) {
  %t = sparse_tensor.convert %s : !list to tensor<4xi32>
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func @show_matrix(%m: !csr) {
  %s = tensor.collapse_shape %m [[0, 1]] : !csr into !list
  call @show(%s) : (!list) -> ()
  return
}

func.func private @tripled(%s: !list) -> !list {
  %three = arith.constant 3 : i32
  %r = linalg.generic #each outs(%s : !list) {
  ^bb0(%x: i32):
    %y = arith.muli %x, %three : i32
    linalg.yield %y : i32
  } -> !list
  return %r : !list
}

func.func @twice(%s: !list) -> (!list, !list) {
  return %s, %s : !list, !list
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index

  // CHECK: ( 0, 1, 0, 3 )
  %empty = tensor.empty() : !list
  %filled = scf.for %i = %c1 to %c4 step %c2 iter_args(%s = %empty) -> !list {
    %x = arith.index_cast %i : index to i32
    %more = tensor.insert %x into %s[%i] : !list
    scf.yield %more : !list
  }
  %odd = sparse_tensor.load %filled hasInserts : !list
  call @show(%odd) : (!list) -> ()

  // CHECK-NEXT: ( 0, 3, 0, 9 )
  // CHECK-NEXT: ( 0, 1, 0, 3 )
  %pair:2 = call @twice(%odd) : (!list) -> (!list, !list)
  %changed = call @tripled(%pair#0) : (!list) -> !list
  call @show(%changed) : (!list) -> ()
  call @show(%pair#1) : (!list) -> ()

  // The empty tensor is still empty.
  // CHECK-NEXT: ( 0, 3, 0, 9 )
  %copied = sparse_tensor.foreach in %changed init(%empty) : !list, !list -> !list do {
  ^bb0(%i: index, %x: i32, %s: !list):
    %more = tensor.insert %x into %s[%i] : !list
    sparse_tensor.yield %more : !list
  }
  %loaded = sparse_tensor.load %copied hasInserts : !list
  call @show(%loaded) : (!list) -> ()

  // The buffers that it is assembled from are constants, which an update must leave alone.
  // CHECK-NEXT: ( 15, 0, 21, 0 )
  // CHECK-NEXT: ( 5, 0, 7, 0 )
  %positions = arith.constant dense<[0, 2]> : tensor<2xindex>
  %coordinates = arith.constant dense<[0, 2]> : tensor<2xindex>
  %values = arith.constant dense<[5, 7]> : tensor<2xi32>
  %assembled = sparse_tensor.assemble (%positions, %coordinates), %values
    : (tensor<2xindex>, tensor<2xindex>), tensor<2xi32> to !list
  %scaled = call @tripled(%assembled) : (!list) -> !list
  call @show(%scaled) : (!list) -> ()
  call @show(%assembled) : (!list) -> ()

  // CHECK-NEXT: {{^21$}}
  // CHECK-NEXT: {{^7$}}
  %p, %k, %v, %pn, %kn, %vn = sparse_tensor.disassemble %scaled : !list
    out_lvls(%positions, %coordinates : tensor<2xindex>, tensor<2xindex>) out_vals(%values : tensor<2xi32>)
    -> (tensor<2xindex>, tensor<2xindex>), tensor<2xi32>, (index, index), index
  %new = tensor.extract %v[%c1] : tensor<2xi32>
  %old = tensor.extract %values[%c1] : tensor<2xi32>
  vector.print %new : i32
  vector.print %old : i32

  // A product with a sparse result, of operands in other formats.
  // CHECK-NEXT: ( 1, 8, 0, 9 )
  %dense = arith.constant dense<[[1, 2], [0, 3]]> : tensor<2x2xi32>
  %a = sparse_tensor.convert %dense : tensor<2x2xi32> to !csr
  %by_columns = sparse_tensor.convert %a : !csr to tensor<2x2xi32, #csc>
  %by_blocks = sparse_tensor.convert %by_columns : tensor<2x2xi32, #csc> to tensor<2x2xi32, #blocks>
  %b = sparse_tensor.convert %by_blocks : tensor<2x2xi32, #blocks> to !csr
  %none = tensor.empty() : !csr
  %product = linalg.matmul ins(%a, %b : !csr, !csr) outs(%none : !csr) -> !csr
  call @show_matrix(%product) : (!csr) -> ()

  // Two products start from one dense tensor.
  // CHECK-NEXT: ( 2, 10, 0, 12 )
  // CHECK-NEXT: ( 2, 28, 0, 30 )
  %start = sparse_tensor.convert %a : !csr to tensor<2x2xi32>
  %first = linalg.matmul ins(%a, %dense : !csr, tensor<2x2xi32>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  %second = linalg.matmul ins(%product, %dense : !csr, tensor<2x2xi32>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  %first_sparse = sparse_tensor.convert %first : tensor<2x2xi32> to !csr
  %second_sparse = sparse_tensor.convert %second : tensor<2x2xi32> to !csr
  call @show_matrix(%first_sparse) : (!csr) -> ()
  call @show_matrix(%second_sparse) : (!csr) -> ()

  // CHECK-NEXT: {{^4$}}
  %joined = sparse_tensor.concatenate %odd, %scaled {dimension = 0 : index} : !list, !list to tensor<8xi32, #list>
  %count = sparse_tensor.number_of_entries %joined : tensor<8xi32, #list>
  vector.print %count : index

  // Other dialects that need rewriting may stand beside it.
  // CHECK-NEXT: {{^4$}}
  %token = async.execute {
    vector.print %count : index
    async.yield
  }
  async.await %token : !async.token
  bufferization.dealloc_tensor %joined : tensor<8xi32, #list>
  bufferization.dealloc_tensor %changed : !list
  return
}
