/* What the inliner needs to know of a callee. */
#ifndef TJ_OPT_INLINE_H
#define TJ_OPT_INLINE_H

#include "opt/graph.h"
#include "opt/program.h"

/* Of the function in `graph`, whose flow is exact; 0 if it is never to be inlined. */
uint32_t tj_inline_cost(Graph *graph, SymbolId symbol);

#endif
