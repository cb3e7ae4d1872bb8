/* What the inliner needs to know of a callee. */
#ifndef TJ_OPT_INLINE_H
#define TJ_OPT_INLINE_H

#include "opt/call_graph.h"
#include "opt/graph.h"

/* Lets the function in `graph` be inlined from now on, if it can be. */
void tj_inline_summarize(Graph *graph, Summary *summary);

#endif
