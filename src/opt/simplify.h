/* The parts of the `simplify` pass. Each looks at one op, whose operands are resolved and
 * simplified. New ops go before the cursor, and are looked at next. */
#ifndef TJ_OPT_SIMPLIFY_H
#define TJ_OPT_SIMPLIFY_H

#include "opt/graph.h"

/* A simpler value that equals an op from OP_ADD to OP_BITCAST, or 0. */
Value tj_simplify_algebra(Graph *graph, Value value);
/* One compare that equals `a code b`, where `code` is OP_AND or OP_OR; or 0. */
Value tj_join_compares(Graph *graph, Opcode code, Value a, Value b);
/* Moves the constant part of a load's or store's address into its offset, if it has one. */
bool tj_simplify_address(Graph *graph, Value access);
/* What a load of read-only data gives, or 0. */
Value tj_constant_load(Graph *graph, Value load);
/* A state of memory is the op that last wrote it, and Node.mark of a load or store is the state
 * before it. Returns the value of `load` if a recent store, or the equal load `earlier`, has it. */
Value tj_known_load(Graph *graph, Value load, Value earlier);
/* Replaces a call of memcpy, memmove or memset of a few bytes with loads and stores. */
bool tj_expand_library_call(Graph *graph, Value call);
/* Turns a block's terminator into a jump, if only one way is possible. */
bool tj_simplify_exit(Graph *graph, BlockId block);

#endif
