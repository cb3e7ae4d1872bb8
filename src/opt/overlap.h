/* Whether neighbouring trips of a loop can run side by side. Each stream must be invariant and only
 * read, or move on by one element a trip. */
#ifndef TJ_OPT_OVERLAP_H
#define TJ_OPT_OVERLAP_H

#include "opt/streams.h"

enum { VECTOR_BYTES = 16 };

/* False if they cannot, or if finding out would take too many checks at run time. */
bool tj_may_run_together(const Graph *graph, const Streams *streams);
/* Emits those checks and returns their I1. `starts` has the first address of each stream, and
 * `length` is how many bytes the moving ones will advance. */
Value tj_put_overlap_checks(Graph *graph, const Streams *streams, const Value *starts,
                            Value length);

#endif
