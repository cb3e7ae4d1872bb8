/* A function in the form that passes edit: the ops of each block are a ring through its
 * terminator, so that moving, adding or removing one takes constant time.
 *
 * Compared with ir.h, Block.first is the list of the block's parameters, which are in no ring, and
 * Block.end is 0 once the block is removed. A replaced op becomes an OP_ALIAS, so operands are
 * read through `resolve`. Adding anything may move the arrays. When memory runs out, additions
 * give 0, and value 0, block 0 and list 0 are harmless to use. */
#ifndef TJ_OPT_GRAPH_H
#define TJ_OPT_GRAPH_H

#include "ir/build.h"
#include "ir/cfg.h"

typedef struct Node {
    Value prev, next;
    BlockId block; /* 0 for a floating op */
    uint32_t mark; /* for the running pass, which must write it before reading it */
} Node;

typedef struct Incoming {
    BlockId from;
    uint32_t edge;
} Incoming;

typedef struct Flow {
    Cfg cfg;
    Dominators dominators;
    BlockId *preorder;   /* of the dominator tree; only edges to loop headers go backwards in it */
    Incoming *incoming;  /* indexed like Cfg.preds */
    uint32_t num_blocks; /* when it was found; 0 if it has not been */
} Flow;

/* Much cheaper than a Flow. */
typedef struct Reachable {
    BlockId *blocks; /* each comes after its dominators */
    uint32_t count;
    uint32_t *num_incoming; /* by block */
} Reachable;

typedef enum FlowState {
    FLOW_EXACT,
    FLOW_PRUNED, /* edges and blocks were removed, but its dominators and order still fit the values
                  */
    FLOW_REACHED, /* stale, but nothing has changed since tj_find_reachable */
    FLOW_STALE,
} FlowState;

typedef struct Graph {
    IrBuilder builder; /* owns the arrays and the floating ops */
    Node *nodes;
    uint32_t node_capacity;
    Value cursor;  /* new ops go before this one */
    Arena scratch; /* reset after each pass */
    Arena flow_memory;
    Flow flow;
    FlowState flow_state;
    Reachable reachable; /* its count is 0 unless it is right, or the flow is stale */
    uint32_t reachable_capacity;
    /* Whether `inline` or `promote` might find more to do, once the graph is simplified. */
    bool has_new_callees, has_new_cells;
    bool is_simplified, has_final_loops;        /* how far the passes have come */
    bool may_keep_short_loops, has_short_loops; /* that `unroll` leaves to `vectorize` */
    unsigned level;
    uint32_t disabled; /* passes, by bit */
    const struct CallGraph *call_graph;
    SymbolId symbol; /* of the function */
} Graph;

/* Where tj_graph_append put a function: its ids plus these are the graph's. */
typedef struct Placement {
    uint32_t ops, blocks;
} Placement;

bool tj_graph_init(Graph *graph, Module *module, Arena *arena);
void tj_graph_free(Graph *graph);
/* Makes room for as many more items as `more` counts. */
bool tj_graph_reserve(Graph *graph, const Function *more);
bool tj_graph_load(Graph *graph, const Function *function);
bool tj_graph_append(Graph *graph, const Function *function, Placement *placement);
/* Overwrites `function` with the reachable blocks. Its arrays are reused where they are large
 * enough; others come from `arena`. */
bool tj_graph_store(Graph *graph, Function *function, Arena *arena);
/* Makes Graph.flow at least as good as `needed`. */
bool tj_graph_flow(Graph *graph, FlowState needed);

/* The result lasts until the next call. Whoever changes it must make the flow stale. */
bool tj_find_reachable(Graph *graph, Reachable *reachable);

/* Appends an op that is in no ring yet. */
Value tj_graph_add(Graph *graph, Op op, uint32_t source);
Value tj_graph_floating(Graph *graph, Op op);
Value tj_graph_const(Graph *graph, Type type, int64_t bits);
Value tj_graph_add_slot(Graph *graph, uint32_t size_bytes, uint32_t align_bytes);
/* tj_fold, for any op whose operands are resolved. */
Value tj_graph_fold(Graph *graph, Op *op);
/* A list of `count` items that starts with those of `start`; the caller fills in the rest. */
ListId tj_graph_list(Graph *graph, ListId start, uint32_t count);

/* These put an op before the cursor, unless it folds away. */
Value tj_put(Graph *graph, Op op);
Value tj_put_binary(Graph *graph, Opcode code, Value a, Value b);
Value tj_put_constant(Graph *graph, Opcode code, Value a, int64_t constant);
Value tj_put_unary(Graph *graph, Opcode code, Type type, Value a);
Value tj_put_freeze(Graph *graph, Value a);
Value tj_put_compare(Graph *graph, IntPredicate predicate, Value a, Value b);
Value tj_put_load(Graph *graph, Type type, Value address, uint32_t offset);
void tj_put_store(Graph *graph, Value value, Value address, uint32_t offset);
/* The template has inputs, and at most one result. */
Value tj_put_template(Graph *graph, uint32_t use, const Value *inputs);

/* A new block that holds only `terminator`, with edges for the caller to fill in. */
BlockId tj_graph_add_block(Graph *graph, Op terminator, uint32_t num_edges, uint32_t source);
/* Gives `block` a new terminator and new edges. */
bool tj_graph_set_terminator(Graph *graph, BlockId block, Op terminator, uint32_t num_edges);
/* The caller adds an argument to each edge that leads to `block`. */
Value tj_graph_add_param(Graph *graph, BlockId block, Type type);
void tj_graph_add_argument(Graph *graph, uint32_t edge, Value value);
/* A new block that takes the same parameters as `target` and passes them on to it. */
BlockId tj_graph_add_join(Graph *graph, BlockId target, uint32_t source);
/* Removes the parameters that have become aliases, with their arguments. Needs the flow. */
void tj_graph_drop_params(Graph *graph, BlockId block);
/* Ends a block with a jump along one of its edges. */
void tj_graph_take_edge(Graph *graph, BlockId id, uint32_t index);
/* Puts a new block on an edge. The arguments move to the new block's jump. */
BlockId tj_graph_split_edge(Graph *graph, uint32_t edge, uint32_t source);

/* Copying from `block` to the cursor. Node.mark of each value of `block` holds its copy; the caller
 * sets that of the parameters first. */
Value tj_graph_copied(const Graph *graph, BlockId block, Value value);
ListId tj_graph_copy_list(Graph *graph, BlockId block, ListId list);
void tj_graph_copy_body(Graph *graph, BlockId block);

/* `size_bytes` is 1, 2, 4 or 8. */
static inline Type int_type(unsigned size_bytes)
{
    return (Type)(TY_I8 + __builtin_ctz(size_bytes));
}

static inline bool graph_failed(const Graph *graph)
{
    return tj_failed(graph->scratch.diag);
}

static inline Op *op_at(const Graph *graph, Value value)
{
    return &graph->builder.function.ops[value];
}

static inline Type type_of(const Graph *graph, Value value)
{
    return op_at(graph, value)->type;
}

static inline uint32_t source_of(const Graph *graph, Value value)
{
    return graph->builder.function.sources[value];
}

static inline Block *block_at(const Graph *graph, BlockId block)
{
    return &graph->builder.function.blocks[block];
}

static inline Edge *edge_at(const Graph *graph, uint32_t edge)
{
    return &graph->builder.function.edges[edge];
}

static inline Edge *edges_of(const Graph *graph, BlockId block)
{
    return edge_at(graph, block_at(graph, block)->first_edge);
}

static inline List list_at(const Graph *graph, ListId list)
{
    return tj_list(&graph->builder.function, list);
}

static inline List params_of(const Graph *graph, BlockId block)
{
    return list_at(graph, block_at(graph, block)->first);
}

static inline Value terminator_of(const Graph *graph, BlockId block)
{
    uint32_t end = block_at(graph, block)->end;
    return end ? end - 1 : 0;
}

static inline Value first_op(const Graph *graph, BlockId block)
{
    return graph->nodes[terminator_of(graph, block)].next;
}

/* Each op before the terminator. The body may move or remove that op, and add others before it. */
#define FOR_EACH_OP(graph, block, value)                                                           \
    for (Value last_ = terminator_of(graph, block), (value) = (graph)->nodes[last_].next, next_;   \
         next_ = (graph)->nodes[value].next, (value) != last_; (value) = next_)

static inline Value resolve(const Graph *graph, Value value)
{
    Op *ops = graph->builder.function.ops;
    while (TJ_UNLIKELY(ops[value].code == OP_ALIAS)) {
        Value next = ops[value].a;
        if (ops[next].code == OP_ALIAS)
            next = ops[value].a = ops[next].a;
        value = next;
    }
    return value;
}

static inline Value operand(const Graph *graph, Value value, unsigned index)
{
    return resolve(graph, op_at(graph, value)->in[index]);
}

static inline Value argument(const Graph *graph, uint32_t edge, uint32_t index)
{
    List args = list_at(graph, edge_at(graph, edge)->args);
    return index < args.count ? resolve(graph, args.at[index]) : 0;
}

static inline bool is_const(const Graph *graph, Value value, int64_t *bits)
{
    *bits = tj_const_bits(op_at(graph, value));
    return op_at(graph, value)->code == OP_CONST;
}

/* Whether `value` is `something code constant`. */
static inline bool is_with_const(const Graph *graph, Value value, Opcode code, int64_t *bits)
{
    return op_at(graph, value)->code == code && is_const(graph, operand(graph, value, 1), bits);
}

/* An invoke is a terminator, so in the body of a block its receive stands for it. */
static inline bool is_call_in_body(const Op *op)
{
    return op->code == OP_CALL || op->code == OP_RECEIVE;
}

/* The further results of an op follow it in its ring, and must stay there. */
static inline bool has_more_results(const Graph *graph, Value value)
{
    return op_at(graph, graph->nodes[value].next)->code == OP_RESULT;
}

static inline void link_before(Graph *graph, Value value, Value before)
{
    Node *nodes = graph->nodes;
    if (TJ_UNLIKELY(!value || !before))
        return;
    nodes[value].prev = nodes[before].prev;
    nodes[value].next = before;
    nodes[value].block = nodes[before].block;
    nodes[nodes[before].prev].next = value;
    nodes[before].prev = value;
}

static inline void unlink_op(Graph *graph, Value value)
{
    Node *nodes = graph->nodes;
    nodes[nodes[value].prev].next = nodes[value].next;
    nodes[nodes[value].next].prev = nodes[value].prev;
    nodes[value].prev = 0;
}

static inline bool is_linked(const Graph *graph, Value value)
{
    return graph->nodes[value].prev != 0;
}

static inline void move_before(Graph *graph, Value value, Value before)
{
    if (TJ_UNLIKELY(!before))
        return;
    unlink_op(graph, value);
    link_before(graph, value, before);
}

static inline void make_alias(Graph *graph, Value value, Value replacement)
{
    if (TJ_LIKELY(value))
        *op_at(graph, value) =
            (Op){.code = OP_ALIAS, .type = type_of(graph, value), .a = replacement};
}

static inline void replace_op(Graph *graph, Value value, Value replacement)
{
    unlink_op(graph, value);
    make_alias(graph, value, replacement);
}

/* Returns what the operand, which is resolved, becomes. It must add nothing to the graph. */
typedef Value OperandVisitor(void *user, Value operand);

/* `value` is the field's, or 0 if the field is no operand. */
__attribute__((always_inline)) static inline void
visit_field(Graph *graph, Value *field, Value value, OperandVisitor *visit, void *user)
{
    if (TJ_UNLIKELY(op_at(graph, value)->code == OP_ALIAS))
        *field = value = resolve(graph, value);
    Value replacement = visit(user, value);
    if (replacement != value)
        *field = replacement;
}

__attribute__((always_inline)) static inline void visit_list(Graph *graph, ListId id,
                                                             OperandVisitor *visit, void *user)
{
    List list = list_at(graph, id);
    for (uint32_t i = 0; i < list.count; i++)
        visit_field(graph, &list.at[i], list.at[i], visit, user);
}

/* A terminator's operands do not include the arguments of its edges. An op with fewer than two has
 * value 0 visited for the rest: a branch on the count would often be mispredicted. */
__attribute__((always_inline)) static inline void visit_operands(Graph *graph, Value value,
                                                                 OperandVisitor *visit, void *user)
{
    Op *op = op_at(graph, value);
    const OpcodeInfo *info = &tj_opcodes[op->code];
    visit_field(graph, &op->a, op->a & -(uint32_t)(info->num_values > 0), visit, user);
    visit_field(graph, &op->b, op->b & -(uint32_t)(info->num_values > 1), visit, user);
    if (TJ_UNLIKELY(info->num_values > 2))
        visit_field(graph, &op->c, op->c, visit, user);
    if (info->traits & HAS_LIST)
        visit_list(graph, op->b, visit, user);
}

/* Visits the operands of the terminator and the arguments of its edges. */
__attribute__((always_inline)) static inline void visit_exit(Graph *graph, BlockId block,
                                                             OperandVisitor *visit, void *user)
{
    visit_operands(graph, terminator_of(graph, block), visit, user);
    for (uint32_t i = 0; i < block_at(graph, block)->num_edges; i++)
        visit_list(graph, edges_of(graph, block)[i].args, visit, user);
}

static inline Value keep_operand(void *user, Value value)
{
    (void)user;
    return value;
}

static inline bool dominates(const Graph *graph, BlockId a, BlockId b)
{
    return tj_dominates(&graph->flow.dominators, a, b);
}

static inline uint32_t num_incoming(const Graph *graph, BlockId block)
{
    return graph->flow.cfg.blocks[block].num_preds;
}

static inline const Incoming *incoming_of(const Graph *graph, BlockId block)
{
    return graph->flow.incoming + graph->flow.cfg.blocks[block].first_pred;
}

/* False once pruning has removed it. */
static inline bool is_present(const Graph *graph, Incoming incoming)
{
    const Block *from = block_at(graph, incoming.from);
    return incoming.edge - from->first_edge < from->num_edges;
}

static inline const Loop *loop_around(const Graph *graph, BlockId block)
{
    return &graph->flow.cfg.loops[graph->flow.cfg.blocks[block].loop];
}

static inline bool is_header(const Graph *graph, BlockId block)
{
    return block != ENTRY_BLOCK &&
           loop_around(graph, block)->first == graph->flow.cfg.blocks[block].position;
}

static inline bool loop_has(const Graph *graph, const Loop *loop, BlockId block)
{
    return graph->flow.cfg.blocks[block].position - loop->first < loop->end - loop->first;
}

#endif
