/* Keeps structured ops while their function is read, and later puts their code in their slots. */
#include "lower/plan/plan.h"
#include "lower/vector/vector.h"

#include <stdlib.h>

bool tj_add_node(Lowerer *l, const Structured *structured, Value slot, BlockId block)
{
    Node node = {.s = *structured,
                 .slot = slot,
                 .block = block,
                 .def = l->op ? l->op->def : NULL,
                 .start = l->op ? l->op->start : "func.func"};
    uint32_t count = node.s.num_inputs + node.s.num_outputs;
    size_t row_bytes = node.s.num_loops * sizeof(Value);
    Access *operands = tj_arena_copy(&l->local, node.s.operands, count * sizeof *operands);
    node.s.operands = operands;
    node.s.trips = tj_arena_copy(&l->local, node.s.trips, row_bytes);
    node.s.body.key.at = tj_arena_copy(&l->local, node.s.body.key.at, node.s.body.key.length);
    for (uint32_t i = 0; operands && i < count; i++)
        if (!operands[i].scalar.type)
            operands[i].strides = tj_arena_copy(&l->local, operands[i].strides, row_bytes);
    return !tj_failed(l->diag) && TJ_PUSH(l->scratch, l->tensors->nodes, node);
}

bool tj_run_structured(Lowerer *l, const Structured *structured)
{
    if (structured->may_overlap || !l->tensors || !l->tensors->num_open_ops || !l->ir.block)
        return tj_emit_structured(l, structured);
    return tj_add_node(l, structured, tj_new_slot(l), l->ir.block);
}

uint32_t tj_num_node_accesses(const Node *node)
{
    const Structured *s = &node->s;
    return s->num_inputs + s->num_outputs + (s->start != NULL) +
           (s->finish ? s->finish->num_inputs + 1 : 0);
}

Access *tj_node_access(const Node *node, uint32_t index)
{
    const Structured *s = &node->s;
    uint32_t num_own = s->num_inputs + s->num_outputs;
    if (index >= tj_num_node_accesses(node))
        return NULL;
    if (index < num_own)
        return (Access *)&s->operands[index];
    index -= num_own;
    return (Access *)(s->start && !index ? s->start
                                         : &s->finish->operands[index - (s->start != NULL)]);
}

/* Addresses that were equal stay so, which lets a kernel know that it works in place. */
static void shift_addresses(Lowerer *l, const Node *node)
{
    uint32_t count = tj_num_node_accesses(node);
    for (uint32_t i = 0; i < count; i++) {
        if (!node->shifts[i])
            continue;
        Value old = tj_node_access(node, i)->address;
        Value moved = tj_offset_address(l, old, node->shifts[i]);
        for (uint32_t k = i; k < count; k++)
            if (node->shifts[k] && tj_node_access(node, k)->address == old) {
                tj_node_access(node, k)->address = moved;
                node->shifts[k] = 0;
            }
    }
}

/* The one op of a block that has not ended, or 0. */
static Value only_op(const Function *f, BlockId block)
{
    Value found = 0;
    for (Value value = f->blocks[block].first; value < f->num_ops; value++) {
        if (tj_op_is(&f->ops[value], IS_FLOATING))
            continue;
        if (found)
            return 0;
        found = value;
    }
    return found;
}

/* The code is built in blocks of its own. The slot becomes a jump to them, and what follows it a
 * block to which they lead. */
static void link_code(Lowerer *l, const Node *node, BlockId code)
{
    IrBuilder *b = &l->ir;
    Function *f = &b->function;
    Block whole = f->blocks[node->block];
    BlockId rest = tj_ir_new_block(b);
    tj_ir_jump(b, tj_plain_edge(rest));
    tj_ir_begin_block(b, node->block);
    tj_ir_jump(b, tj_plain_edge(code));
    if (tj_failed(l->diag))
        return;
    f->ops[node->slot] = f->ops[--f->num_ops];
    f->blocks[node->block].first = whole.first;
    f->blocks[node->block].end = whole.first = node->slot + 1;
    f->blocks[rest] = whole;
}

static void finish_code(Lowerer *l, const Node *node, BlockId code)
{
    Function *f = &l->ir.function;
    Value only = l->ir.block == code && f->num_blocks == code + 1 ? only_op(f, code) : 0;
    if (!only) {
        link_code(l, node, code);
        return;
    }
    f->ops[node->slot] = f->ops[only];
    f->ops[only] = (Op){.code = OP_NOP};
    f->num_blocks--;
    l->ir.block = 0;
}

static bool emit(Plan *p, Node *node)
{
    Lowerer *l = p->l;
    Operation op = {.def = node->def, .start = node->start}, *outer = l->op;
    l->op = &op;
    l->ir.source = p->f->sources[node->slot];
    if (l->vectors) /* the ops before this are not those that run before it */
        tj_simd_of(l)->scanned = tj_simd_of(l)->last_write = p->f->num_ops;
    Access *operands = (Access *)node->s.operands;
    for (uint32_t i = 0; i < node->s.num_inputs + node->s.num_outputs; i++)
        operands[i].address = tj_unaliased(p, operands[i].address);
    BlockId code = tj_ir_new_block(&l->ir);
    tj_ir_begin_block(&l->ir, code);
    if (node->shifts)
        shift_addresses(l, node);
    bool is_emitted = node->bands ? tj_emit_bands(p, node->bands) : tj_emit_structured(l, &node->s);
    l->op = outer;
    for (; p->late_releases.count &&
           p->late_releases.at[p->late_releases.count - 1].slot == node->slot;
         p->late_releases.count--)
        tj_call_helper(l, HELPER_RELEASE, &p->late_releases.at[p->late_releases.count - 1].buffer);
    if (is_emitted && !tj_failed(l->diag))
        finish_code(l, node, code);
    return is_emitted && !tj_failed(l->diag);
}

static int compare_slots(const void *left, const void *right)
{
    const Event *a = left, *b = right;
    return a->slot != b->slot ? (a->slot > b->slot) - (a->slot < b->slot)
                              : (a->buffer > b->buffer) - (a->buffer < b->buffer);
}

bool tj_emit_nodes(Plan *p)
{
    if (p->late_releases.count)
        qsort(p->late_releases.at, p->late_releases.count, sizeof(Event), compare_slots);
    /* Last first, so that each slot is still in the block that it was made in. */
    for (uint32_t i = p->t->nodes.count; i--;) {
        Node *node = &p->t->nodes.at[i];
        p->f->ops[node->slot].effects = 0;
        if ((!node->is_absorbed || node->bands) && !emit(p, node))
            return false;
    }
    return true;
}
