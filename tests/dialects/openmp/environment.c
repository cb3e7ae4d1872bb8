// The OMP_ variables give the first settings.
// RUN: c-to-mlir --target=%target -fopenmp %s -o %t.mlir
// DEFINE: %{gives} = mlir-tjit %t.mlir | FileCheck %s -D
// RUN: env OMP_NUM_THREADS=3 %{gives}IS='3 1 1, dynamic 0, schedule 1 0'
// RUN: env OMP_NUM_THREADS='2, 3' OMP_SCHEDULE=' Guided , 4' \
// RUN:   %{gives}IS='2 3 3, dynamic 0, schedule 3 4'
// RUN: env OMP_NUM_THREADS=2,3 OMP_MAX_ACTIVE_LEVELS=2 OMP_SCHEDULE=monotonic:dynamic \
// RUN:   %{gives}IS='2 3 1, dynamic 0, schedule 80000002 1'
// RUN: env OMP_NUM_THREADS=4 OMP_NESTED=TRUE OMP_THREAD_LIMIT=6 OMP_SCHEDULE=static,2 \
// RUN:   %{gives}IS='4 3 1, dynamic 0, schedule 1 2'
// RUN: env OMP_NUM_THREADS=1 OMP_DYNAMIC=true OMP_SCHEDULE=dynamic,none \
// RUN:   %{gives}IS='1 1 1, dynamic 1, schedule 1 0'
// RUN: env OMP_NUM_THREADS=2 OMP_STACKSIZE=100M mlir-tjit %t.mlir -- 80 \
// RUN:   | FileCheck %s -DIS='2 1 1, dynamic 0, schedule 1 0'
// CHECK: teams [[IS]]{{$}}
#include "Inputs/openmp.h"

#include <stdlib.h>

static int use_stack(int megabytes)
{
    volatile char bytes[1 << 20];
    bytes[0] = 1;
    return megabytes ? use_stack(megabytes - 1) + bytes[0] : 0;
}

static void nest(int depth, int megabytes)
{
    if (depth == 0)
        return;
#pragma omp parallel
    if (omp_get_thread_num() == 0) {
        printf(" %d", omp_get_num_threads());
        nest(depth - 1, 0);
    } else if (megabytes) {
        use_stack(megabytes);
    }
}

int main(int argc, char **argv)
{
    unsigned kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    printf("teams");
    nest(3, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0);
    printf(", dynamic %d, schedule %x %d\n", omp_get_dynamic(), kind, chunk);
}
