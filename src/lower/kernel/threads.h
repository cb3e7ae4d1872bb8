/* Cuts a large structured op into chunks that threads can share. */
#ifndef TJ_LOWER_KERNEL_THREADS_H
#define TJ_LOWER_KERNEL_THREADS_H

#include "lower/kernel/nest.h"

typedef bool StructuredEmitter(Lowerer *l, const Structured *structured);

/* Gives `emit` the op itself, or else each kind of chunk, inside a loop over them. */
bool tj_emit_in_chunks(Lowerer *l, const Structured *structured, StructuredEmitter *emit);

StructuredEmitter tj_emit_on_one_thread; /* in sums/stages.c */

/* For a loop over chunks that another file writes. The first starts an op at a later trip. */
bool tj_move_op(Lowerer *l, Structured *structured, uint32_t loop, Value first);
Structured tj_with_trips(Lowerer *l, Structured structured, uint32_t loop, Value trips);
double tj_estimate_work(const Lowerer *l, const Structured *structured);
void tj_emit_chunk(Lowerer *l, Structured structured, StructuredEmitter *emit);

/* shifted.c: makes the body see the loop's index plus `shift`, an index or an i32. */
bool tj_shift_index(Lowerer *l, Structured *structured, uint32_t loop, TypedValue shift);

#endif
