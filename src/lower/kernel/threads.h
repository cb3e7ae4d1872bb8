/* Cuts a large structured op into chunks that threads can share. */
#ifndef TJ_LOWER_KERNEL_THREADS_H
#define TJ_LOWER_KERNEL_THREADS_H

#include "lower/kernel/kernel.h"

typedef bool StructuredEmitter(Lowerer *l, const Structured *structured);

/* Gives `emit` the op itself, or else each kind of chunk, inside a loop over them. */
bool tj_emit_in_chunks(Lowerer *l, const Structured *structured, StructuredEmitter *emit);

/* shifted.c: makes the body see the loop's index plus `shift`, an index or an i32. */
bool tj_shift_index(Lowerer *l, Structured *structured, uint32_t loop, TypedValue shift);

#endif
