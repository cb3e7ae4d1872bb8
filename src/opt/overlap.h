/* Whether neighbouring trips of a loop can run side by side. Each stream must move on by one
 * element a trip, or have a constant stride and only be read. */
#ifndef TJ_OPT_OVERLAP_H
#define TJ_OPT_OVERLAP_H

#include "opt/streams.h"

enum { VECTOR_BYTES = 16 };

/* False if they cannot, or if finding out would take too many checks at run time. */
bool tj_may_run_together(const Graph *graph, const Streams *streams);
/* Emits those checks and returns their I1. `starts` has the first address of each stream. */
Value tj_put_overlap_checks(Graph *graph, const Streams *streams, const Value *starts,
                            Value num_trips, unsigned element_bytes);

#endif
