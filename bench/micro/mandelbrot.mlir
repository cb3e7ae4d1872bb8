// Floating point, with variables in memory as a simple front end leaves them: counts the steps
// over a grid on the Mandelbrot set.
func.func @main() -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %side = arith.constant 500 : i32
  %limit = arith.constant 200 : i32
  %zero = arith.constant 0.0 : f64
  %two = arith.constant 2.0 : f64
  %four = arith.constant 4.0 : f64
  %cell = arith.constant 0.008 : f64
  %x = memref.alloca() : memref<f64>
  %y = memref.alloca() : memref<f64>
  %total = memref.alloca() : memref<i32>
  memref.store %c0, %total[] : memref<i32>
  scf.for %row = %c0 to %side step %c1 : i32 {
    scf.for %column = %c0 to %side step %c1 : i32 {
      %r = arith.sitofp %row : i32 to f64
      %c = arith.sitofp %column : i32 to f64
      %down = arith.mulf %r, %cell : f64
      %across = arith.mulf %c, %cell : f64
      %cy = arith.subf %down, %two : f64
      %cx = arith.subf %across, %two : f64
      memref.store %zero, %x[] : memref<f64>
      memref.store %zero, %y[] : memref<f64>
      %steps = scf.while (%n = %c0) : (i32) -> i32 {
        %a = memref.load %x[] : memref<f64>
        %b = memref.load %y[] : memref<f64>
        %aa = arith.mulf %a, %a : f64
        %bb = arith.mulf %b, %b : f64
        %norm = arith.addf %aa, %bb : f64
        %inside = arith.cmpf ole, %norm, %four : f64
        %more = arith.cmpi slt, %n, %limit : i32
        %go_on = arith.andi %inside, %more : i1
        scf.condition(%go_on) %n : i32
      } do {
      ^bb0(%n: i32):
        %a = memref.load %x[] : memref<f64>
        %b = memref.load %y[] : memref<f64>
        %aa = arith.mulf %a, %a : f64
        %bb = arith.mulf %b, %b : f64
        %ab = arith.mulf %a, %b : f64
        %real = arith.subf %aa, %bb : f64
        %imaginary = arith.mulf %two, %ab : f64
        %next_x = arith.addf %real, %cx : f64
        %next_y = arith.addf %imaginary, %cy : f64
        memref.store %next_x, %x[] : memref<f64>
        memref.store %next_y, %y[] : memref<f64>
        %next = arith.addi %n, %c1 : i32
        scf.yield %next : i32
      }
      %before = memref.load %total[] : memref<i32>
      %after = arith.addi %before, %steps : i32
      memref.store %after, %total[] : memref<i32>
    }
  }
  %result = memref.load %total[] : memref<i32>
  vector.print %result : i32
  return %c0 : i32
}
