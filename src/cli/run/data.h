/* What the user writes for an array: a .npy file's name, or a spec such as 4x8xf32=1.5. */
#ifndef TJ_CLI_RUN_DATA_H
#define TJ_CLI_RUN_DATA_H

#include "cli/run/array.h"

/* Values with no shape before them take that of `usual`, if it is not NULL and is static. Ends the
 * command at a fault. */
void read_data(const char *text, const Array *usual, Array *array);

/* As a spec, on standard output. */
void print_array(const Array *array);

/* The length of `argN:`, which names a parameter, or 0 if the text does not start so. */
size_t parameter_prefix_length(const char *text);

/* The length of the first of several that are joined by commas. A file's name may have commas too:
 * one to be read is known since it exists, and one to be written goes on until `.npy`. */
size_t first_data_length(const char *text);
size_t first_output_length(const char *text);

#endif
