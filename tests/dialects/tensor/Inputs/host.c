/* The host of ../host.mlir. It declares what it uses, as a host with no header would. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Matrix {
    int32_t *allocated, *aligned;
    int64_t offset, sizes[2], strides[2];
} Matrix;

typedef struct Three {
    Matrix at[3];
} Three;

void _mlir_ciface_marked(Matrix *result, Matrix *matrix);
void _mlir_ciface_repeated(Three *results, Matrix *matrix);
void _mlir_ciface_through_host(Matrix *result, Matrix *matrix);
void _mlir_ciface_writable(Matrix *result, Matrix *matrix);

static const int32_t *looked_at;

void _mlir_ciface_spoil(Matrix *result, Matrix *matrix)
{
    matrix->aligned[matrix->offset] = 0;
    *result = *matrix;
}

void _mlir_ciface_look(Matrix *matrix)
{
    looked_at = matrix->aligned + matrix->offset;
}

static void show(const char *name, Matrix m)
{
    printf("%s:", name);
    for (int64_t i = 0; i < m.sizes[0]; i++)
        for (int64_t j = 0; j < m.sizes[1]; j++)
            printf(" %d", m.aligned[m.offset + i * m.strides[0] + j * m.strides[1]]);
    printf("\n");
}

static void show_and_free(const char *name, Matrix matrix)
{
    show(name, matrix);
    free(matrix.allocated);
}

int main(void)
{
    int32_t data[] = {0, 1, 2, 3, 4, 5, 6};
    Matrix dense = {data, data, 1, {2, 3}, {3, 1}}, result;
    _mlir_ciface_marked(&result, &(Matrix){data, data, 1, {3, 2}, {1, 3}});
    show_and_free("strided", result);
    _mlir_ciface_marked(&result, &dense);
    show_and_free("dense", result);
    show("argument", dense);

    Three three;
    _mlir_ciface_repeated(&three, &dense);
    printf("results that share memory: %d\n",
           three.at[0].allocated == data || three.at[1].aligned == three.at[2].aligned);
    for (int i = 0; i < 3; i++)
        free(three.at[i].allocated);

    _mlir_ciface_through_host(&result, &dense);
    show_and_free("spoilt", result);
    printf("looked at the argument itself: %d\n", looked_at == data + 1);
    show("argument", dense);

    _mlir_ciface_writable(&result, &dense);
    printf("returned the argument itself: %d\n",
           result.allocated == data && result.aligned + result.offset == data + 1);
    show("argument", dense);
    return 0;
}
