/* NumPy's .npy files. Both functions end the command at a fault. */
#ifndef TJ_CLI_RUN_NPY_H
#define TJ_CLI_RUN_NPY_H

#include "cli/run/array.h"

/* The array has the file's own type and order of dimensions, in this machine's byte order. */
void read_npy(const char *path, Array *array);
void write_npy(const char *path, const Array *array);

#endif
