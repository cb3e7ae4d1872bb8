// Resources that have no data are an error, or with a flag get values from a seed.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: mlir-opt %s --emit-bytecode -o bytecode
// RUN: not mlir-tjit %s 2>&1 | FileCheck %s --check-prefixes=TEXT
// RUN: not mlir-tjit bytecode 2>&1 | FileCheck %s --check-prefix=BYTECODE
// BYTECODE: error: the file has no data for a resource; --fill-elided makes some up

// RUN: mlir-tjit %s --fill-elided --no-generate --output=a.npy,b.npy,c.npy,d.npy,e.npy
// RUN: /usr/bin/python3 %S/Inputs/check_elided.py a.npy b.npy c.npy d.npy e.npy
// RUN: mlir-tjit bytecode --fill-elided --expect=a.npy,b.npy,c.npy,d.npy,e.npy --atol=0 --rtol=0
// RUN: not mlir-tjit %s --fill-elided --elided-seed=1 --expect=a.npy,b.npy,c.npy,d.npy,e.npy 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER
// OTHER: a.npy
// RUN: not mlir-tjit %s --elided-seed=-1 2>&1 | FileCheck %s --check-prefix=SEED
// SEED: '-1' is not a whole number
!a = memref<64x32x3x3xf32>
!b = memref<1x64x1xf32>
!c = memref<100x24xf16>
!d = memref<40x40xi8>
!e = memref<50xi64>
// TEXT: :[[@LINE+1]]:44: error: the file has no data for the resource '__elided__'; --fill-elided
memref.global "private" constant @a : !a = dense_resource<__elided__>
memref.global "private" constant @b : !b = dense_resource<__elided__>
memref.global "private" @c : !c = dense_resource<__elided__>
memref.global "private" constant @d : !d = dense_resource<named_but_absent>
memref.global "private" constant @e : !e = dense_resource<__elided__>

func.func @main() -> (!a, !b, !c, !d, !e) {
  %a = memref.get_global @a : !a
  %b = memref.get_global @b : !b
  %c = memref.get_global @c : !c
  %d = memref.get_global @d : !d
  %e = memref.get_global @e : !e
  return %a, %b, %c, %d, %e : !a, !b, !c, !d, !e
}
