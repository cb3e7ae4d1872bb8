/* How the addresses in an innermost loop move from trip to trip.
 *
 * An address is taken apart into a constant and a sum of terms. Accesses that differ only in the
 * constant, such as a[i - 1] and a[i + 1], belong to one stream. */
#ifndef TJ_OPT_STREAMS_H
#define TJ_OPT_STREAMS_H

#include "opt/loops.h"

enum { MAX_TERMS = 6, MAX_STREAMS = 16, MAX_STREAM_ACCESSES = 64, NO_STREAM = MAX_STREAMS };

/* coefficient * value * factor, each value sign-extended. The factor is invariant, or 0 for none.
 */
typedef struct Term {
    Value value, factor;
    int64_t coefficient;
} Term;

typedef struct Stream {
    Term fixed[MAX_TERMS]; /* the invariant terms */
    uint32_t num_fixed;
    Term moving;     /* its value is 0 if the address is invariant */
    Counter counter; /* if the moving value is one; otherwise its `param` is 0 */
} Stream;

typedef struct StreamAccess {
    Value op;
    uint32_t stream; /* NO_STREAM if its address was not understood */
    int64_t offset;
} StreamAccess;

typedef struct Streams {
    LoopShape shape;
    Stream at[MAX_STREAMS];
    StreamAccess accesses[MAX_STREAM_ACCESSES]; /* every load and store, in the order of the code */
    uint32_t count, num_accesses;
    bool has_other_effects;
} Streams;

/* Sets the shape. False unless the loop is innermost, has a preheader and is not too large. */
bool tj_find_stream_loop(const Graph *graph, uint32_t index, Streams *streams);
/* Sets the rest. False if the loop has a call. */
bool tj_find_streams(Graph *graph, Streams *streams);

/* Calls `improve` for each loop that passes both, and has a stream.
 * It may add blocks, which the flow then lacks. Returns whether any call returned true. */
bool tj_for_each_streams(Graph *graph, bool improve(Graph *graph, const Streams *streams));

/* Whether a stream moves by a known number of bytes on each trip, which may be 0. */
bool tj_stream_stride(const Graph *graph, const Stream *stream, int64_t *stride);

/* The `carry` pass on one loop. The loads that it replaces become aliases. */
bool tj_carry_loads(Graph *graph, const Streams *streams);

/* These add ops at the cursor. */
Value tj_put_term(Graph *graph, Term term, Value value); /* with `value` for the term's own */
Value tj_put_fixed_terms(Graph *graph, const Stream *stream);
Value tj_put_first_address(Graph *graph, const Stream *stream); /* of a stream with a stride */

#endif
