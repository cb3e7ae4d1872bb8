// What --output does to the file that it names.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{two} = mlir-tjit %s -e two --input=2xi32=1,2 --input=2xi32=3,4

// A replaced file keeps its mode, also behind a link, and a new one follows the umask.
// RUN: touch private.npy open.npy && chmod 600 private.npy && chmod 666 open.npy && ln -s open.npy link.npy
// RUN: %{two} --output=private.npy,link.npy
// RUN: %{two} --expect=private.npy,open.npy
// RUN: sh -c 'umask 027; %{two} --output=new.npy'
// RUN: stat -c '%%a %%F' private.npy open.npy link.npy new.npy | FileCheck %s --check-prefix=MODES
// MODES:      600 regular file
// MODES-NEXT: 666 regular file
// MODES-NEXT: symbolic link
// MODES-NEXT: 640 regular file

// So do those of -o and --profile. A program becomes executable for whoever may read it.
// RUN: touch two.o two.h two p.json && chmod 640 two.o two.h two p.json
// RUN: mlir-tjit %s -o two.o && mlir-tjit %s -e two -o two && %{two} --profile=p.json
// RUN: stat -c %%a two.o two.h two p.json | xargs | FileCheck %s --check-prefix=OTHERS
// OTHERS: 640 640 750 640

// A comma ends a name only after .npy. Such files can be read back.
// RUN: mkdir commas && cd commas && mkdir x,y
// RUN: %{two} --output=a,b.npy,x,y/c,1.npy
// RUN: %{two} --output=,arg0:d,.npy --output=e,f
// RUN: find . -type f | sort | xargs | FileCheck %s --check-prefix=NAMES
// NAMES: {{^}}./a,b.npy ./d,.npy ./e,f ./x,y/c,1.npy{{$}}
// RUN: mlir-tjit %s -e two --input=a,b.npy,x,y/c,1.npy --expect=2xi32=1,2,@e,f,arg0:d,.npy

// The longest name that a folder takes, a link to a file that is not there yet, and a descriptor.
// RUN: sh -c 'name=$(printf %%0251d 0).npy; %{two} --output=$name && %{two} --expect=$name'
// RUN: ln -s later.npy early.npy && %{two} --output=early.npy && test -L early.npy && test -f later.npy
// RUN: sh -c '{ echo before; %{two} --output=/dev/stdout; } > log; tail -c +8 log | cmp - later.npy'
func.func @two(%a: memref<2xi32>, %b: memref<2xi32>) -> (memref<2xi32>, memref<2xi32>) {
  return %a, %b : memref<2xi32>, memref<2xi32>
}
