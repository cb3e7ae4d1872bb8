/* What the runner knows of the program that is joined to it. The runner has one Manifest, in a
 * section of its own, and the command fills it in as it writes the file. */
#ifndef TJ_CLI_RUNNER_MANIFEST_H
#define TJ_CLI_RUNNER_MANIFEST_H

#include "tjit.h"

#define MANIFEST_SECTION ".tjit.manifest"

/* Counts from where the file is loaded; 0 is none. */
typedef uint64_t Address;

typedef struct Range {
    Address start;
    uint64_t size_bytes;
} Range;

/* Eight bytes that receive an address when the file is loaded. */
typedef struct Binding {
    Address at;
    Address name; /* of the symbol; none if it is simply `own` */
    int64_t addend;
    Address own; /* the program's definition, which stands if the process has no other */
    uint64_t is_weak;
} Binding;

typedef struct Manifest {
    char version[16]; /* of the runner */
    Address cpu;
    Range bindings;
    Range constants; /* read-only once they are bound */
    Range constructors, destructors;
    Range libraries; /* one string after another */

    /* The rest is for an executable. */
    Address call;
    Address entry, source_name, asked_result;
    Address types; /* as tjit_function has them */
    Address spellings;
    uint32_t num_params, num_results;
    Address profile, profile_file;
    tjit_place place;
} Manifest;

#endif
