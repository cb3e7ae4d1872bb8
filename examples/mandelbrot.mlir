// Draws the Mandelbrot set:  mlir-tjit examples/mandelbrot.mlir
func.func private @putchar(i32) -> i32

// How many steps of z = z * z + c it takes to leave the circle of radius 2, up to %limit.
func.func private @steps(%cx: f64, %cy: f64, %limit: index) -> index {
  %zero = arith.constant 0.0 : f64
  %four = arith.constant 4.0 : f64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last:3 = scf.while (%n = %c0, %x = %zero, %y = %zero) : (index, f64, f64) -> (index, f64, f64) {
    %xx = arith.mulf %x, %x : f64
    %yy = arith.mulf %y, %y : f64
    %xy = arith.mulf %x, %y : f64
    %norm = arith.addf %xx, %yy : f64
    %inside = arith.cmpf ole, %norm, %four : f64
    %more = arith.cmpi ult, %n, %limit : index
    %go_on = arith.andi %inside, %more : i1
    %real = arith.subf %xx, %yy : f64
    %imaginary = arith.addf %xy, %xy : f64
    scf.condition(%go_on) %n, %real, %imaginary : index, f64, f64
  } do {
  ^bb0(%n: index, %real: f64, %imaginary: f64):
    %next = arith.addi %n, %c1 : index
    %x = arith.addf %real, %cx : f64
    %y = arith.addf %imaginary, %cy : f64
    scf.yield %next, %x, %y : index, f64, f64
  }
  return %last#0 : index
}

func.func private @coordinate(%cell: index, %start: f64, %step: f64) -> f64 {
  %integer = arith.index_cast %cell : index to i64
  %float = arith.sitofp %integer : i64 to f64
  %distance = arith.mulf %float, %step : f64
  %result = arith.addf %start, %distance : f64
  return %result : f64
}

// " .:-=+*#%@"
memref.global "private" constant @shades : memref<10xi32> =
    dense<[32, 46, 58, 45, 61, 43, 42, 35, 37, 64]>

func.func @main() {
  %left = arith.constant -2.125 : f64
  %top = arith.constant -1.125 : f64
  %width = arith.constant 0.0390625 : f64
  %height = arith.constant 0.09375 : f64
  %limit = arith.constant 36 : index
  %newline = arith.constant 10 : i32
  %shades = memref.get_global @shades : memref<10xi32>
  affine.for %row = 0 to 25 {
    %y = func.call @coordinate(%row, %top, %height) : (index, f64, f64) -> f64
    affine.for %column = 0 to 72 {
      %x = func.call @coordinate(%column, %left, %width) : (index, f64, f64) -> f64
      %steps = func.call @steps(%x, %y, %limit) : (f64, f64, index) -> index
      %c4 = arith.constant 4 : index
      %level = arith.divui %steps, %c4 : index
      %shade = memref.load %shades[%level] : memref<10xi32>
      func.call @putchar(%shade) : (i32) -> i32
    }
    func.call @putchar(%newline) : (i32) -> i32
  }
  return
}
