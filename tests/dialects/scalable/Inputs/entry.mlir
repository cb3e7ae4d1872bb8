// The entry point streams, and changes the ordinary length.
func.func private @setArmVLBits(i32)

func.func @ordinary() {
  %scale = vector.vscale
  vector.print %scale : index
  return
}

func.func @main() attributes {arm_streaming} {
  %scale = vector.vscale
  vector.print %scale : index
  %bits = arith.constant 256 : i32
  call @setArmVLBits(%bits) : (i32) -> ()
  call @ordinary() : () -> ()
  return
}
