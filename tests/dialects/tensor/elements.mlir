// Tensors of every kind of element, and with none, pass through calls, views and writes.
// DEFINE: %{edit} =
// DEFINE: %{run} = sed '%{edit}' %s | mlir-tjit - --no-generate --check | FileCheck %s
// REDEFINE: %{edit} = s/TYPE/i1/g; s/MAKE/arith.trunci %%n : i32 to i1/; s/SHOW/arith.extui %%x : i1 to i32/
// RUN: %{run}
// REDEFINE: %{edit} = s/TYPE/i3/g; s/MAKE/arith.trunci %%n : i32 to i3/; s/SHOW/arith.extsi %%x : i3 to i32/
// RUN: %{run}
// REDEFINE: %{edit} = s/TYPE/i200/g; s/MAKE/arith.extsi %%n : i32 to i200/; s/SHOW/arith.trunci %%x : i200 to i32/
// RUN: %{run}
// REDEFINE: %{edit} = s/TYPE/f8E5M2/g; s/MAKE/arith.sitofp %%n : i32 to f8E5M2/; s/SHOW/arith.fptosi %%x : f8E5M2 to i32/
// RUN: %{run}
// REDEFINE: %{edit} = s/TYPE/f128/g; s/MAKE/arith.sitofp %%n : i32 to f128/; s/SHOW/arith.fptosi %%x : f128 to i32/
// RUN: %{run}
// REDEFINE: %{edit} = s/TYPE/complex<f32>/g; s/MAKE/call @complex(%%n) : (i32) -> complex<f32>/; s/SHOW/call @imaginary(%%x) : (complex<f32>) -> i32/
// RUN: %{run}
// REDEFINE: %{edit} = s/TYPE/vector<2x3xi32>/g; s/MAKE/vector.broadcast %%n : i32 to vector<2x3xi32>/; s/SHOW/vector.extract %%x[1, 2] : i32 from vector<2x3xi32>/
// RUN: %{run}
func.func private @complex(%n: i32) -> complex<f32> {
  %x = arith.sitofp %n : i32 to f32
  %z = complex.create %x, %x : complex<f32>
  return %z : complex<f32>
}

func.func private @imaginary(%z: complex<f32>) -> i32 {
  %x = complex.im %z : complex<f32>
  %n = arith.fptosi %x : f32 to i32
  return %n : i32
}

func.func private @make(%n: i32) -> TYPE {
  %x = MAKE
  return %x : TYPE
}

func.func private @show(%x: TYPE) {
  %n = SHOW
  vector.print %n : i32 punctuation <comma>
  return
}

func.func private @grown(%t: tensor<?x?xTYPE>, %x: TYPE) -> tensor<?x?xTYPE> {
  %new = tensor.pad %t low[1, 2] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : TYPE
  } : tensor<?x?xTYPE> to tensor<?x?xTYPE>
  return %new : tensor<?x?xTYPE>
}

// CHECK: {{^}}1, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1, {{$}}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n0 = arith.constant 0 : i32
  %n1 = arith.constant 1 : i32
  %zero = call @make(%n0) : (i32) -> TYPE
  %one = call @make(%n1) : (i32) -> TYPE
  %nothing = ub.poison : tensor<?x?xTYPE>
  %zeros = call @grown(%nothing, %zero) : (tensor<?x?xTYPE>, TYPE) -> tensor<?x?xTYPE>
  %framed = call @grown(%zeros, %one) : (tensor<?x?xTYPE>, TYPE) -> tensor<?x?xTYPE>
  %marked = tensor.insert %one into %framed[%c1, %c3] : tensor<?x?xTYPE>
  %old = tensor.extract_slice %framed[0, 3] [6, 1] [1, 1] : tensor<?x?xTYPE> to tensor<6xTYPE>
  %new = tensor.extract_slice %marked[3, 3] [3, 1] [-1, 1] : tensor<?x?xTYPE> to tensor<3xTYPE>
  %row = tensor.extract_slice %framed[2, 4] [1, 2] [1, 1] : tensor<?x?xTYPE> to tensor<2xTYPE>
  %last = tensor.from_elements %one : tensor<1xTYPE>
  %all = tensor.concat dim(0) %old, %new, %row, %last
      : (tensor<6xTYPE>, tensor<3xTYPE>, tensor<2xTYPE>, tensor<1xTYPE>) -> tensor<12xTYPE>
  affine.for %i = 0 to 12 {
    %x = tensor.extract %all[%i] : tensor<12xTYPE>
    func.call @show(%x) : (TYPE) -> ()
  }
  vector.print punctuation <newline>
  return
}
