/* The generator's commands on templates files and packs. Each returns an exit status. */
#ifndef TJ_GEN_LIBRARY_H
#define TJ_GEN_LIBRARY_H

#include "gen/util.h"
#include "target/cpu.h"

/* Each input is a pack, or a templates file that is compiled for `cpu`. */
typedef struct LibraryInputs {
    const Cpu *cpu;
    const char *const *paths;
    size_t num_paths;
    bool as_reference; /* as in GenerateOptions */
    const char *store; /* NULL for the user's own */
} LibraryInputs;

/* Writes one pack with every key of the inputs. */
int tj_gen_write_library(const LibraryInputs *inputs, const char *output);
/* Lists the keys, or shows those that match a shell pattern. No input means the built-in library
 * and the store. */
int tj_gen_describe_library(const LibraryInputs *inputs, const char *pattern);

/* Prints an error. Returns the exit status for it. */
__attribute__((format(printf, 1, 2))) int tj_gen_complain(const char *format, ...);

#endif
