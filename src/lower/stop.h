/* Checks that a compiled program makes of itself. */
#ifndef TJ_LOWER_STOP_H
#define TJ_LOWER_STOP_H

#include "lower/lower.h"

#define OUT_OF_BOUNDS "has the index %ld, out of bounds for the size %ld"

typedef struct StopSite {
    const char *op, *format;
    uint32_t source;
} StopSite;

/* A module's checks. One that fails calls `function` with its index in `sites` and two numbers. */
typedef struct Stops {
    SymbolId function; /* see api/stops.h */
    SignatureId signature;
    TJ_ARRAY(StopSite) sites;
    uint32_t memory_site; /* that any op which makes a tensor may reach */
    bool tells_binding;
} Stops;

/* Stops the program unless the I1 `holds`, with the current op's place and name and then `format`,
 * in which each `%ld` is one of the I64s `a` and `b`. One that is always true costs nothing. */
void tj_stop_unless(Lowerer *l, Value holds, const char *format, Value a, Value b);
void tj_stop_unless_equal(Lowerer *l, const char *format, Value a, Value b);

/* Adds text to a format, so that it prints as it is. */
void tj_append_as_format(Arena *arena, Chars *format, Text text);

/* Two sizes that must be equal. If both are constants that differ and `is_static`, because types
 * fix them, that is an error now. Returns the one that is a constant, if either is. */
Value tj_agree(Lowerer *l, Value a, Value b, bool is_static);

/* Only under ReadOptions.checks_bounds: that 0 <= index < size, and that a run of `count` indices
 * from `first` by `step` lies within the size. */
void tj_check_index(Lowerer *l, Value index, Value size);
void tj_check_run(Lowerer *l, Value first, Value count, Value step, Value size);
void tj_check_size(Lowerer *l, Value size); /* that it is not negative */

#endif
