/* The limits on what a text may ask for. docs/promises.md lists them all. */
#ifndef TJ_MLIR_LIMITS_H
#define TJ_MLIR_LIMITS_H

#include "mlir/lowerer.h"

enum {
    MAX_INITIALIZED_BYTES = INT32_MAX, /* code could not reach past one that is larger */
    MAX_GENERATED_INTEGER_BITS = 1 << 16,
};

/* Counts machine values that long vectors and wide integers have been split into. A few bytes of
 * text can ask for thousands, so past the limit this fails, and every later call too. */
bool tj_count_expansion(Lowerer *l, uint64_t num_values);

/* The same for a value that an edge or a call passes, or a block or a function receives. */
static inline bool tj_count_passed(Lowerer *l, TypeRef type)
{
    return TJ_LIKELY(type->num_parts <= MAX_PARTS) || tj_count_expansion(l, type->num_parts);
}

/* For a global or a constant that is not all zero, before any memory is taken for it. False after
 * an error, and also if it should be left unfilled for now: a few lines can ask for gigabytes, so a
 * text that asks for much is read to its end first, and filled on a second reading. */
bool tj_admit_data(Lowerer *l, uint64_t size_bytes);

/* Fails for regions, types and attributes that nest past MAX_DEPTH. */
__attribute__((cold)) bool tj_too_deep(Diag *diag, uint32_t source);

/* MLIR has no limit on nesting, and runs out of stack. So if the generator has failed on a text
 * that is past ours, that becomes the error. */
void tj_blame_nesting(Diag *diag, const char *text, size_t length);

#endif
