/* The command line: mlir-runner's flags, and this command's own. */
#ifndef TJ_CLI_FLAGS_H
#define TJ_CLI_FLAGS_H

#include "tjit.h"

#include <stdbool.h>

typedef struct Strings {
    const char **at;
    size_t count;
} Strings;

typedef struct Flags {
    const char *file;
    const char *entry, *entry_result;
    const char *target, *cpu, *store, *disable, *object_filename;
    Strings libraries, packs, extensions;
    tjit_level level;
    uint32_t dumps;
    long repeat;
    bool no_generate, compile_only, stats, dump_object_file, gdb, perf_map;
    bool no_implicit_module, wants_baseline, store_info, clear_store;
    /* What follows `--`, after one spare entry for the program's name. It ends with NULL. */
    char **arguments;
    int num_arguments;
} Flags;

/* Exits after --help, --version, a command on the store, or a mistake. */
void parse_flags(Flags *flags, int argc, char **argv);

#endif
