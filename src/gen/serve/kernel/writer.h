/* Writes the text of one MLIR function, mostly in the llvm dialect, so that the C which writes a
 * kernel reads like the kernel. Numbers are i64 and addresses count in bytes. */
#ifndef TJ_GEN_SERVE_KERNEL_WRITER_H
#define TJ_GEN_SERVE_KERNEL_WRITER_H

#include "gen/util.h"

#include <stdint.h>

/* The value `%N`; 0 is none. */
typedef int Name;

enum { MAX_LANES = 64 };

/* All zero is empty. */
typedef struct Writer {
    Buffer entry, code; /* constants and stack memory; all the rest */
    Buffer constants, open, strings;
    Name last;
} Writer;

/* A value that changes. LLVM keeps it in a register. */
typedef struct Variable {
    Name address;
    const char *type;
} Variable;

/* Appends the function's body, with its braces, and frees the writer. */
void tj_writer_finish(Writer *w, Buffer *out);

/* A string that lasts as long as the writer. */
__attribute__((format(printf, 2, 3))) const char *tj_string(Writer *w, const char *format, ...);
/* For one lane, the element itself. */
const char *tj_vector_type(Writer *w, const char *element, int lanes);

/* Any op with one result. */
__attribute__((format(printf, 2, 3))) Name tj_write(Writer *w, const char *format, ...);

Name tj_number(Writer *w, int64_t number);
/* `verb` names an op of the llvm dialect, on two values of `type`. */
Name tj_binary(Writer *w, const char *verb, Name a, Name b, const char *type);
Name tj_add(Writer *w, Name a, Name b);
Name tj_subtract(Writer *w, Name a, Name b);
Name tj_multiply(Writer *w, Name a, Name b);
Name tj_least(Writer *w, Name a, Name b);
Name tj_greatest(Writer *w, Name a, Name b);
Name tj_compare(Writer *w, const char *predicate, Name a, Name b);
/* On conditions, of which the first may be none. */
Name tj_both(Writer *w, Name a, Name b);
Name tj_either(Writer *w, Name a, Name b);
Name tj_choose(Writer *w, Name condition, Name a, Name b);

Name tj_splat(Writer *w, Name scalar, const char *element, int lanes);
/* 0, step, 2 * step and so on, as i64. */
Name tj_ramp(Writer *w, int lanes, int64_t step);
Name tj_shuffle(Writer *w, Name a, Name b, const char *type, const int *picks, int count);

Name tj_stack_memory(Writer *w, int size_bytes);
Name tj_offset(Writer *w, Name address, Name bytes);
Name tj_read(Writer *w, Name address, const char *type);
void tj_put(Writer *w, Name address, Name value, const char *type);

Variable tj_variable(Writer *w, const char *type, Name initial);
Name tj_get(Writer *w, Variable variable);
void tj_set(Writer *w, Variable variable, Name value);

/* Each of these opens a construct. The loop runs while its index, which it returns, is below
 * `end`; LLVM neither unrolls nor vectorises it. */
Name tj_loop(Writer *w, Name start, Name end, int64_t step);
void tj_if(Writer *w, Name condition);
void tj_else(Writer *w);
/* Closes the last `count` constructs. */
void tj_end(Writer *w, int count);

#endif
