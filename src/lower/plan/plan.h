/* Plans a function with tensors, once it has been read.
 *
 * While it is read, each structured op on tensors only keeps a slot, as a *node*, and each use of a
 * buffer is an event. Then, in time linear in the function:
 *
 *     lives.c      finds each buffer's definition and uses
 *     lines.c      finds the writes that are surely in place
 *     versions.c   finds which node's results each node reads
 *     unused.c     drops the outputs that none reads
 *     fuse.c       joins nodes, so that what passes between them is never stored
 *     layouts.c    moves channels innermost in the buffers that only nodes reach
 *     bands.c      joins passes over the same rows
 *     ownership.c  finds where each buffer dies, and adds the retains and releases
 *     arena.c      gives those whose whole lives are known a place in one block of memory
 *     nodes.c      puts each node's code in its slot */
#ifndef TJ_LOWER_PLAN_PLAN_H
#define TJ_LOWER_PLAN_PLAN_H

#include "lower/kernel/kernel.h"
#include "lower/tensor/state.h"

typedef struct Node {
    Structured s;
    Value slot;
    BlockId block;
    const OpDef *def; /* of its op, which names its kernel */
    const char *start;
    /* From versions.c. Nodes of one stretch run one after another, with no other write between. */
    uint32_t stretch;
    uint32_t num_touches; /* of any buffer, by earlier ops that are not nodes */
    uint32_t *reads;      /* a version for each operand; for an output, the one that it replaces */
    int64_t *shifts; /* from layouts.c, if not NULL: bytes to add to the address of each access */
    struct Bands *bands; /* from bands.c: what runs in its place */
    bool is_absorbed;
} Node;

/* What a buffer holds between two writes. */
typedef struct Version {
    Node *writer; /* NULL unless one node, with one output, made it */
    uint32_t life, num_reads, next;
    Value replaced_at;
    bool is_needed; /* by other than the nodes that read it */
} Version;

/* Version 0 is memory that anything may write, and this one is a constant's. */
enum { CONSTANT_VERSION = 1 };

typedef struct Life {
    Value buffer;
    BlockId block;       /* that defines it */
    uint32_t last_event; /* a list through Plan.earlier_events, plus 1 */
    uint32_t first_pass; /* the same in Plan.passes */
    uint32_t num_uses, num_takes;
    uint32_t version; /* the current one, during the walk of versions.c */
    bool is_param, is_shared, is_lent, escapes;
    bool is_accessed, is_used_early;
} Life;

/* An edge gives a buffer to a parameter. */
typedef struct Pass {
    BlockId from;
    uint32_t edge, receiver, next;
} Pass;

/* A buffer that is live only between two ops, by their numbers. */
typedef struct Tenant {
    Value buffer, first, last;
    uint64_t size_bytes, offset;
} Tenant;

typedef struct Plan {
    Lowerer *l;
    Tensors *t;
    Function *f;
    uint32_t num_ops, num_blocks, num_edges; /* as it was read */
    uint32_t *numbers;                       /* by value: its life, or 0 */
    uint32_t *earlier_events;
    TJ_ARRAY(Life) lives;
    TJ_ARRAY(Pass) passes;
    /* By block: the first of the blocks that surely run with it, in order; 0 if it never runs. */
    BlockId *lines;
    uint32_t *owners; /* by value: the life that it is an address in, or 0 */
    uint32_t num_touches;
    TJ_ARRAY(Version) versions;
    TJ_ARRAY(Tenant) tenants;
    TJ_ARRAY(Event) late_releases; /* each after the node in its slot */
} Plan;

/* lives.c */
Value tj_unaliased(const Plan *p, Value value);
static inline uint32_t tj_life_of(const Plan *p, Value value)
{
    value = tj_unaliased(p, value);
    return value < p->num_ops ? p->numbers[value] : 0;
}
static inline bool tj_is_use(const Event *event)
{
    return event->kind >= EVENT_USES && event->kind <= EVENT_USES_IN_NODE;
}
/* From the events, afresh. */
bool tj_find_lives(Plan *p);
void tj_follow_loans(Plan *p);
bool tj_add_event(Plan *p, EventKind kind, Value buffer, const Node *node);
bool tj_is_helper_call(const Plan *p, Value value, Helper helper);
bool tj_stops_program(const Plan *p, BlockId block);

bool tj_find_lines(Plan *p);
void tj_resolve_takeovers(Plan *p);

#define IN_CONSTANT UINT32_MAX /* among Plan.owners */

bool tj_find_versions(Plan *p);
uint32_t tj_owner_of(const Plan *p, Value value);
/* Frees no memory for what nothing reaches any more, and takes none. */
bool tj_drop_unused_buffers(Plan *p);

bool tj_drop_unused_outputs(Plan *p);
bool tj_fuse(Plan *p);
bool tj_choose_layouts(Plan *p);
bool tj_find_bands(Plan *p);
bool tj_emit_bands(Plan *p, struct Bands *bands);

bool tj_settle_owners(Plan *p);

/* arena.c */
bool tj_may_have_arena(const Plan *p);
/* Whether the life is one that the arena could hold, and its size. */
bool tj_suits_arena(const Plan *p, const Life *life, uint64_t *size_bytes);
bool tj_lay_out_arena(Plan *p);

/* nodes.c */
bool tj_add_node(Lowerer *l, const Structured *structured, Value slot, BlockId block);
/* Its operands, its start, and those of its finish; NULL past the last. */
Access *tj_node_access(const Node *node, uint32_t index);
uint32_t tj_num_node_accesses(const Node *node);
bool tj_emit_nodes(Plan *p);

#endif
