// A catch leaves the sites that the exception passed, so what follows is not counted as theirs.
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --shared-libs=libstdc++.so.6 --profile=%t.csv
// RUN: awk -F, '{ t[$2] = $9 } END { exit t["fail"] * 2 > t["work"] }' %t.csv
// RUN: FileCheck %s < %t.csv
// CHECK-DAG: function,fail,fail,{{[0-9]+,[0-9]+}},0,3,0,
// CHECK-DAG: loop,loop,main,{{[0-9]+,[0-9]+}},1,1,3,
// CHECK-DAG: function,work,work,{{[0-9]+,[0-9]+}},0,3,0,
#include <unistd.h>

extern "C" void fail()
{
    throw 1;
}

extern "C" void work()
{
    usleep(200000);
}

int main()
{
    for (int i = 0; i < 3; i++) {
        try {
            fail();
        } catch (int) {
            work();
        }
    }
}
