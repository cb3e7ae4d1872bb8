/* What the passes know of the module as a whole. */
#ifndef TJ_OPT_CALL_GRAPH_H
#define TJ_OPT_CALL_GRAPH_H

#include "ir/module.h"

typedef enum LibraryRole { ROLE_NONE, ROLE_ALLOCATE, ROLE_COPY, ROLE_FILL } LibraryRole;

typedef struct Summary {
    uint32_t num_calls; /* direct calls in the program as it was read */
    uint32_t cost;      /* of inlining it; 0 while that is not possible */
    uint8_t role;       /* LibraryRole */
    bool is_referenced;
    bool makes_calls, may_loop; /* as it was read */
    bool may_be_hot;            /* a loop may hold one of its calls */
    bool is_address_taken;      /* by some data */
    bool returns_twice;         /* it calls setjmp or its like */
    bool is_leaf;               /* it calls only on the way to a trap */
    bool cannot_throw;          /* it calls nothing at all */
    bool has_loop;              /* an innermost one without a call */
    bool calls_indirectly;
    bool is_small_recursion; /* it calls itself and nothing else */
    bool is_reached;
    bool is_unfinished; /* its loops wait until it is known not to be inlined everywhere */
} Summary;

typedef struct CallGraph {
    Module *module;
    Summary *summaries; /* by SymbolId */
    uint32_t num_symbols;
    SymbolId *order; /* the functions in use, callees first */
    uint32_t num_ordered;
    struct Visit *stack;
} CallGraph;

bool tj_call_graph_init(CallGraph *call_graph, Module *module, Arena *arena);
/* Finds the order again, and drops the private functions that nothing uses. */
void tj_call_graph_prune(CallGraph *call_graph);

/* Of the function that `callee` is the address of. */
static inline LibraryRole tj_library_role(const CallGraph *call_graph, const Op *callee)
{
    bool is_known = callee->code == OP_SYMBOL && !callee->c && callee->b < call_graph->num_symbols;
    return is_known ? call_graph->summaries[callee->b].role : ROLE_NONE;
}

#endif
