// A result that cannot be written is an error, with status 1.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{fails} = sh -c '"$@" 2>&1 >/dev/full; echo status $?' sh
// DEFINE: %{lost} = FileCheck %s --check-prefix=LOST
// LOST: error: cannot write {{.*}}: No space left on device
// LOST: status 1
// RUN: %{fails} mlir-tjit %s -e number | %{lost}
// RUN: %{fails} mlir-tjit %s -e array --input=1000xf32 | %{lost}
// RUN: %{fails} mlir-tjit %s -e print | %{lost}
// RUN: %{fails} mlir-tjit %s -e nothing --dump=ir | %{lost}
// RUN: %{fails} mlir-tjit --store-info | %{lost}
// RUN: %{fails} mlir-tjit --help | %{lost}
// RUN: %{fails} mlir-tjit --version | %{lost}
// RUN: mlir-tjit %s -e number -o number && %{fails} %run ./number | %{lost}

// What goes to standard error has only the status to say so.
// DEFINE: %{fails-quietly} = sh -c '"$@" 2>/dev/full; test $? = 1' sh
// RUN: %{fails-quietly} mlir-tjit %s -e nothing --stats
// RUN: %{fails-quietly} mlir-tjit %s -e nothing --profile
// RUN: %{fails-quietly} mlir-tjit %s -e nothing --benchmark=1

// Files are made to fail by a limit on their size: as root, a fault could replace a device.
// DEFINE: %{too-large} = sh -c '(ulimit -f 0; "$@"; echo status $?) 2>&1 | cat' sh mlir-tjit %s
// DEFINE: %{refused} = FileCheck %s -DWHY='File too large'
// RUN: %{too-large} -e nothing --profile=p.json | %{refused}
// RUN: %{too-large} -e nothing --dump-object-file --object-filename=a.o | %{refused}
// RUN: %{too-large} -o a.o | %{refused}

// A closed descriptor, a pipe with no reader, and a limit on file size, which spares the old file.
// RUN: sh -c 'mlir-tjit %s -e number 2>&1 >&-; echo status $?' | FileCheck %s -DWHY='Bad file descriptor'
// RUN: sh -c '{ mlir-tjit %s -e array --input=1000000xf32; echo status $? >&2; } | true' 2>&1 \
// RUN:   | FileCheck %s -DWHY='Broken pipe'
// RUN: echo old > kept.npy
// RUN: sh -c 'ulimit -f 1; mlir-tjit %s -e array --input=1000xf32 --output=kept.npy; echo status $?' 2>&1 \
// RUN:   | FileCheck %s -DWHY='File too large'
// RUN: grep -x old kept.npy && ls | not grep tmp
// CHECK: error: cannot write {{.*}}: [[WHY]]
// CHECK: status 1

// With no standard descriptors at all, what the program prints reaches no code and no file of ours.
// RUN: sh -c 'mlir-tjit %s -e print --profile=p.csv <&- >&- 2>&-'
// RUN: FileCheck %s --check-prefix=PROFILE < p.csv
// PROFILE: {{^}}kind,
// PROFILE: {{^}}loop,{{.*}},1,20000,
func.func @print() {
  affine.for %i = 0 to 20000 {
    vector.print %i : index
  }
  return
}

func.func @number() -> i32 {
  %n = arith.constant 3 : i32
  return %n : i32
}

func.func @array(%a: memref<?xf32>) -> memref<?xf32> {
  return %a : memref<?xf32>
}

func.func @nothing() {
  return
}
