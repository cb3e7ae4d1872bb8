// A kernel for any shape, with rules for its sizes.
func.func @copy(%from: memref<4x?xi8>, %to: memref<4x?xi8>) {
  linalg.copy ins(%from : memref<4x?xi8>) outs(%to : memref<4x?xi8>)
  return
}
