/* The C side of c-interface.mlir. */
#include <stdio.h>

typedef struct {
    int *allocated, *data;
    long offset, size, stride;
} Memref;

int _mlir_ciface_last(Memref *numbers);

void _mlir_ciface_show(Memref *numbers, int place)
{
    printf("%d of %ld: ", place, numbers->size);
}

int main(void)
{
    int numbers[] = {10, 20, 30};
    printf("%d\n", _mlir_ciface_last(&(Memref){numbers, numbers, 0, 3, 1}));
    return 0;
}
