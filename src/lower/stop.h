/* Checks that a compiled program makes of itself. */
#ifndef TJ_LOWER_STOP_H
#define TJ_LOWER_STOP_H

#include "lower/lower.h"

/* Stops the program unless the I1 `holds`, with the current op's place and name and then `format`,
 * in which each `%ld` is one of the I64s `a` and `b`. One that is always true costs nothing. */
void tj_stop_unless(Lowerer *l, Value holds, const char *format, Value a, Value b);

/* Two sizes that must be equal. If both are constants that differ and `is_static`, because types
 * fix them, that is an error now. Returns the one that is a constant, if either is. */
Value tj_agree(Lowerer *l, Value a, Value b, bool is_static);

/* Only under ReadOptions.checks_bounds: that 0 <= index < size, and that a run of `count` indices
 * from `first` by `step` lies within the size. */
void tj_check_index(Lowerer *l, Value index, Value size);
void tj_check_run(Lowerer *l, Value first, Value count, Value step, Value size);

#endif
