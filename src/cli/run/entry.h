/* Calls the program's entry point as its signature and the flags ask. */
#ifndef TJ_CLI_RUN_ENTRY_H
#define TJ_CLI_RUN_ENTRY_H

#include "cli/report.h"
#include "cli/run/array.h"
#include "cli/run/options.h"

/* A parameter or a result. */
typedef struct Value {
    EntryType type;
    Array array;  /* no element for a pointer that was given a string; a result's is set late */
    char *at;     /* the scalar or descriptor that the packed call reads or writes */
    char *memory; /* all that a parameter's array may touch */
    size_t memory_bytes;
} Value;

/* Where one --output or --expect applies. */
typedef struct Output {
    const Value *value;
    const char *text; /* a file, or a spec */
    Array expected;   /* no element until it has been read */
} Output;

typedef struct Entry {
    /* Set by the caller. */
    const char *name, *program_name;
    const char *asked_result; /* --entry-point-result, or NULL */
    const tjit_function *function;
    tjit_diagnostic (*locate)(void); /* the function's place, for errors */
    const RunOptions *options;
    tjit_packed_function call;

    Value *params, *results;
    bool takes_argv, result_is_status;
    void **arguments; /* for `call` */
    Output *outputs, *expected;
} Entry;

/* Both end the command at a fault, and run none of the program. The first looks only at the
 * signature, and the second reads the inputs. Neither needs `call`. */
void check_entry(Entry *entry);
void prepare_entry(Entry *entry);

/* Whether its one result has the type of this name, such as "i32". */
bool returns_only(const tjit_function *function, const char *name);

/* Once, or as often as --benchmark asks. */
void call_entry(const Entry *entry);

/* After the call: prints, writes and checks the outputs, and returns the exit status. */
int conclude_entry(const Entry *entry);

double now_us(void);

/* For the files of this folder. */
void pass_input(const Entry *entry, Value *param, const char *text);
void prepare_outputs(Entry *entry);
void benchmark_entry(const Entry *entry);

/* A ranked memref, as MLIR's C interface lays it out. */
typedef struct Descriptor {
    char *allocated, *aligned;
    int64_t offset;
    int64_t extents[]; /* the sizes, then the strides */
} Descriptor;

typedef struct Unranked {
    int64_t rank;
    Descriptor *descriptor;
} Unranked;

/* Of a memref, ranked or not. */
static inline Unranked view_memref(const Value *value)
{
    if (value->type.form == FORM_UNRANKED)
        return *(const Unranked *)value->at;
    return (Unranked){value->type.pattern.rank, (Descriptor *)value->at};
}

#endif
