/* Whether two loads or stores can touch the same byte. */
#ifndef TJ_OPT_ALIAS_H
#define TJ_OPT_ALIAS_H

#include "opt/graph.h"

/* The type that a load or store moves. */
static inline Type access_type(const Graph *graph, Value access)
{
    const Op *op = op_at(graph, access);
    return op->code == OP_LOAD ? op->type : type_of(graph, op->b);
}

/* An op other than a plain store after which nothing is known of memory. */
static inline bool clobbers_memory(const Op *op)
{
    return op->effects & EFFECT_ORDERED || (op->effects & EFFECT_WRITES && op->code != OP_STORE);
}

/* Whether a load makes a pointer of what `access` takes for something else. It must then be frozen,
 * as a pointer made from an integer is. */
static inline bool puns_pointer(const Op *load, const Op *access)
{
    return load->aux & ~access->aux & ACCESS_POINTER;
}

/* Whether addresses made from these two are in different objects, whenever each is computed. */
bool tj_distinct_objects(const Graph *graph, Value a, Value b);
/* Takes a value that both addresses use to be the same for both. */
bool tj_may_alias(const Graph *graph, Value a, Value b);
bool tj_same_address(const Graph *graph, Value a, Value b);
/* Whether a load can run anywhere without a fault. */
bool tj_cannot_fault(const Graph *graph, Value load);

#endif
