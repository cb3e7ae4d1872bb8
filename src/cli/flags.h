/* The command line: mlir-runner's flags, and this command's own. */
#ifndef TJ_CLI_FLAGS_H
#define TJ_CLI_FLAGS_H

#include "cli/run/options.h"
#include "tjit.h"

#include <stdbool.h>

typedef enum Emit { EMIT_NOTHING, EMIT_OBJECT, EMIT_SHARED, EMIT_EXECUTABLE } Emit;

typedef struct Flags {
    const char *file;
    const char *entry, *entry_result;
    const char *target, *cpu, *store, *disable, *object_filename;
    Strings features; /* of --mattr, each with its sign */
    Strings libraries, packs, extensions;
    tjit_level level;
    uint32_t dumps;
    long repeat;
    bool fill_elided;
    uint64_t seed; /* for that */
    bool no_generate, compile_only, stats, dump_object_file, gdb, perf_map;
    bool check, strict, no_implicit_module, store_info, clear_store;
    bool is_foreign; /* the target is not this machine */
    bool saves;      /* -o writes a saved module; `emit` is then EMIT_NOTHING */
    Emit emit;       /* an executable with no `output_file` is for QEMU */
    const char *output_file, *header;
    RunOptions run;
} Flags;

/* Exits after --help, --version, a command on the store, or a mistake. */
void parse_flags(Flags *flags, int argc, char **argv);

#endif
