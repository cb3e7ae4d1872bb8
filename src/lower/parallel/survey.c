/* The program promises that the trips of a parallel loop do not depend on each other through its
 * own memory. That leaves what it cannot promise: output, atomics, thread-locals, and the counts of
 * tensors' owners. Code with none of those is *pure* here. */
#include "lower/parallel/state.h"
#include "lower/stop.h"
#include "lower/tensor/state.h"

enum { MAX_CALL_DEPTH = 16, MAX_INPUTS = 1024 };

SymbolId tj_callee_of(const Module *module, const Function *f, const Op *call)
{
    const Op *callee = &f->ops[call->a];
    int32_t offset = 0;
    return callee->code == OP_SYMBOL ? tj_module_final_symbol(module, callee->b, &offset) : 0;
}

bool tj_is_library_function(const Module *module, SymbolId id, const char *names)
{
    const Symbol *symbol = &module->symbols.at[id];
    if (!id || symbol->kind != SYMBOL_EXTERNAL || module->has_own_library)
        return false;
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == symbol->name_length && memcmp(names, symbol->name, length) == 0)
            return true;
    }
    return false;
}

/* NUM_HELPERS if it is none. */
static Helper helper_of(const Sharer *s, const Function *f, const Op *op)
{
    const Tensors *t = s->l->tensors;
    SymbolId id = t && op->code == OP_CALL ? tj_callee_of(s->l->module, f, op) : 0;
    Helper helper = id ? 0 : NUM_HELPERS;
    while (helper < NUM_HELPERS && t->helpers[helper] != id)
        helper++;
    return helper;
}

/* A buffer from outside is live in every trip, so it is retained before anything else changes its
 * count. Each call also retains what it passes. */
static bool is_pure_helper(const Sharer *s, const Function *f, const Op *call, Helper helper)
{
    if (helper != HELPER_RETAIN && helper != HELPER_BOX)
        return true;
    Value buffer = tj_list(f, call->b).at[0];
    Helper maker = helper_of(s, f, &f->ops[buffer]);
    return f->ops[buffer].code == OP_SYMBOL ||
           ((maker == HELPER_NEW || maker == HELPER_OWN) && (f != s->f || tj_is_inside(s, buffer)));
}

static bool is_pure_op(Sharer *s, const Function *f, const Op *op, uint32_t depth);

static bool is_pure_function(Sharer *s, SymbolId id, uint32_t depth)
{
    const Symbol *symbol = &s->l->module->symbols.at[id];
    if (symbol->kind != SYMBOL_FUNCTION || !symbol->function || !tj_symbol_is_settled(symbol) ||
        symbol->mode || id >= s->num_callees || depth == MAX_CALL_DEPTH)
        return false;
    Callee *callee = &s->callees[id];
    if (callee->purity)
        return callee->purity == PURE;
    callee->purity = IMPURE; /* a recursion could overflow another thread's stack */
    const Function *f = symbol->function;
    for (const Op *op = f->ops + 1; op < f->ops + f->num_ops; op++)
        if (op->code != OP_RETURN && !is_pure_op(s, f, op, depth + 1))
            return false;
    callee->purity = PURE;
    return true;
}

static bool is_pure_call(Sharer *s, const Function *f, const Op *call, uint32_t depth)
{
    const Lowerer *l = s->l;
    SymbolId id = tj_callee_of(l->module, f, call);
    Helper helper = helper_of(s, f, call);
    if (helper != NUM_HELPERS)
        return is_pure_helper(s, f, call, helper);
    if (!(call->effects & EFFECT_ORDERED) || (id && id == s->share))
        return true;
    if (l->result->stops && id == l->result->stops->function)
        return !l->options->checks_bounds; /* which should name the first bad index */
    return tj_is_library_function(
               l->module, id,
               "malloc aligned_alloc free memcpy memmove memset " TJIT_WEIGHTS_COPIED) ||
           is_pure_function(s, id, depth);
}

static bool is_pure_op(Sharer *s, const Function *f, const Op *op, uint32_t depth)
{
    const Module *module = s->l->module;
    int64_t offset = 0;
    switch (op->code) {
    case OP_CALL: return is_pure_call(s, f, op, depth);
    case OP_SYMBOL:
        return !(module->symbols.at[tj_module_aliasee(module, op->b, &offset)].flags &
                 SYMBOL_THREAD_LOCAL);
    case OP_NOP:
    case OP_ALLOCA:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE:
    case OP_JUMP:
    case OP_BRANCH:
    case OP_TABLE:
    case OP_TRAP: return true;
    default: return !(op->effects & EFFECT_ORDERED);
    }
}

typedef void UseVisitor(Sharer *s, Value value, uint32_t *count);

static void visit_list(Sharer *s, ListId id, UseVisitor *visit, uint32_t *count)
{
    List list = tj_list(s->f, id);
    for (uint32_t i = 0; i < list.count; i++)
        visit(s, list.at[i], count);
}

static void visit_uses(Sharer *s, BlockId id, UseVisitor *visit, uint32_t *count)
{
    const Function *f = s->f;
    Block block = f->blocks[id];
    for (const Op *op = f->ops + block.first; op < f->ops + block.end; op++) {
        for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
            visit(s, op->in[i], count);
        if (tj_op_is(op, HAS_LIST))
            visit_list(s, op->b, visit, count);
    }
    for (uint32_t i = 0; i < block.num_edges; i++)
        visit_list(s, f->edges[block.first_edge + i].args, visit, count);
}

static void count_use(Sharer *s, Value value, uint32_t *counts)
{
    (void)s;
    counts[value]++;
}

bool tj_survey_function(Sharer *s)
{
    const Function *f = s->f;
    Arena *arena = &s->function_memory;
    s->homes = TJ_NEW_ZEROED(arena, BlockId, f->num_ops);
    s->num_uses = TJ_NEW_ZEROED(arena, uint32_t, f->num_ops);
    s->value_marks = TJ_NEW_ZEROED(arena, const Mark *, f->num_ops);
    s->block_marks = TJ_NEW_ZEROED(arena, const Mark *, f->num_blocks);
    if (tj_failed(s->l->diag) || !tj_cfg_compute(&s->cfg, f, arena))
        return false;
    for (const BlockId *id = s->cfg.order; id < s->cfg.order + s->cfg.num_ordered; id++) {
        for (Value value = f->blocks[*id].first; value < f->blocks[*id].end; value++)
            s->homes[value] = tj_op_is(&f->ops[value], IS_FLOATING) ? 0 : *id;
        visit_uses(s, *id, count_use, s->num_uses);
    }
    return true;
}

bool tj_find_counting(const Function *f, const Cfg *cfg, uint32_t loop, Counting *counting)
{
    BlockId header = cfg->order[cfg->loops[loop].first];
    const BlockId *preds = cfg->preds + cfg->blocks[header].first_pred;
    if (!loop || cfg->blocks[header].num_preds != 2 || cfg->loops[loop].is_irreducible)
        return false;
    bool is_entry_first = cfg->blocks[preds[0]].position < cfg->loops[loop].first;
    const Block *before = &f->blocks[preds[!is_entry_first]];
    const Block *latch = &f->blocks[preds[is_entry_first]];
    const Op *branch = &f->ops[latch->end - 1];
    if (before->num_edges != 1 || branch->code != OP_BRANCH ||
        f->edges[latch->first_edge].target != header)
        return false;
    const Op *test = &f->ops[branch->a];
    List again = tj_list(f, f->edges[latch->first_edge].args);
    if (test->code != OP_ICMP || test->aux != ICMP_SLT || !again.count || again.at[0] != test->a)
        return false;
    const Op *next = &f->ops[test->a];
    *counting = (Counting){header,
                           preds[is_entry_first],
                           before->first_edge,
                           tj_list(f, f->edges[before->first_edge].args).at[0],
                           test->b,
                           next->b};
    return next->code == OP_ADD && next->a == f->blocks[header].first;
}

static bool add_block(Sharer *s, BlockId id)
{
    if (s->block_marks[id] == s->mark)
        return true;
    s->block_marks[id] = s->mark;
    return TJ_PUSH(&s->module_memory, s->blocks, id);
}

static bool find_blocks(Sharer *s)
{
    s->blocks.count = 0;
    bool ok = add_block(s, s->counting.header);
    for (uint32_t i = 0; ok && i < s->blocks.count; i++) {
        Block block = s->f->blocks[s->blocks.at[i]];
        for (uint32_t k = 0; ok && s->blocks.at[i] != s->counting.latch && k < block.num_edges; k++)
            ok = add_block(s, s->f->edges[block.first_edge + k].target);
    }
    return ok;
}

static void note_use(Sharer *s, Value value, uint32_t *num_inner_uses)
{
    if (tj_is_inside(s, value)) {
        ++*num_inner_uses;
    } else if (s->value_marks[value] != s->mark) {
        s->value_marks[value] = s->mark;
        TJ_PUSH(&s->module_memory, s->inputs, value);
    }
}

/* False if a value that it makes is used after it. */
static bool find_inputs(Sharer *s)
{
    uint32_t num_uses = 0, num_inner_uses = 0;
    s->inputs.count = 0;
    note_use(s, s->counting.lower, &num_inner_uses);
    for (const BlockId *id = s->blocks.at; id < s->blocks.at + s->blocks.count; id++) {
        visit_uses(s, *id, note_use, &num_inner_uses);
        for (Value value = s->f->blocks[*id].first; value < s->f->blocks[*id].end; value++)
            num_uses += s->homes[value] ? s->num_uses[value] : 0;
    }
    return num_uses == num_inner_uses && !tj_failed(s->l->diag);
}

static bool can_pass_inputs(Sharer *s)
{
    uint32_t count = 0;
    for (const Value *value = s->inputs.at; value < s->inputs.at + s->inputs.count; value++) {
        const Op *op = &s->f->ops[*value];
        count += s->homes[*value] != 0;
        if (s->homes[*value] ? tj_type_is_scalable(op->type) || tj_type_is_mask(op->type)
                             : !is_pure_op(s, s->f, op, 0))
            return false;
    }
    return count <= MAX_INPUTS;
}

static bool has_pure_ops(Sharer *s)
{
    const Function *f = s->f;
    for (const BlockId *id = s->blocks.at; id < s->blocks.at + s->blocks.count; id++)
        for (Value value = f->blocks[*id].first; value < f->blocks[*id].end; value++)
            if (s->homes[value] && !is_pure_op(s, f, &f->ops[value], 0))
                return false;
    return true;
}

bool tj_survey_loop(Sharer *s)
{
    const Function *f = s->f;
    const Counting *c = &s->counting;
    const CfgBlock *header = &s->cfg.blocks[s->mark->header];
    if (header->position == UNREACHABLE ||
        !tj_find_counting(f, &s->cfg, header->loop, &s->counting) || c->header != s->mark->header ||
        tj_list(f, f->edges[c->entry].args).count != 1 ||
        f->edges[f->blocks[c->latch].first_edge + 1].args)
        return false;
    return find_blocks(s) && has_pure_ops(s) && find_inputs(s) && can_pass_inputs(s);
}
