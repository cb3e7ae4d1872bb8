/* Puts a test before each marked loop that may be shared:
 *
 *     if (trips > 1 && trips * work >= MIN_SHARED_WORK) { share(part, inputs, ...); goto exit }
 *
 * So a small loop runs as it would with one thread. */
#include "lower/parallel/state.h"

/* What has become of a block. */
typedef enum Fate { AS_READ, FOR_SMALL_WORK, UNUSED } Fate;

static void call_runtime(Sharer *s, Value trips, Value work)
{
    Lowerer *l = s->l;
    SymbolId part;
    Value record = tj_outline_loop(s, &part);
    Value args[] = {tj_ir_symbol(&l->ir, part, 0), record, trips, work,
                    tj_i64(l, l->options->num_threads)};
    tj_call_runtime(l, SHARE_FUNCTION, TY_VOID, args, sizeof args / sizeof *args);
    s->share = tj_module_find_symbol(l->module, SHARE_FUNCTION, strlen(SHARE_FUNCTION));
}

static Fate share_loop(Sharer *s)
{
    Lowerer *l = s->l;
    IrBuilder *b = &l->ir;
    Counting c = s->counting;
    const Block *latch = &s->f->blocks[c.latch];
    Successor alone = {c.header, 1, &c.lower};
    BlockId test = tj_ir_new_block(b);
    b->source = s->f->sources[latch->end - 1];
    tj_ir_begin_block(b, test);
    Value trips = tj_trip_count(l, c.lower, c.upper, c.step), work = tj_estimate_trip(s);
    Value is_large = tj_ir_binary(
        b, OP_AND, tj_index_compare(l, ICMP_UGT, trips, tj_i64(l, 1)),
        tj_index_compare(l, ICMP_SGE, tj_work_product(l, trips, work), tj_i64(l, MIN_SHARED_WORK)));
    int64_t known;
    bool is_known = tj_is_const(l, is_large, &known);
    if (is_known && !known) {
        tj_ir_trap(b); /* nothing leads here */
        return AS_READ;
    }
    if (!is_known) {
        BlockId shared = tj_ir_new_block(b), preheader = tj_ir_new_block(b);
        tj_ir_branch(b, is_large, tj_plain_edge(shared), tj_plain_edge(preheader));
        tj_ir_begin_block(b, preheader);
        tj_ir_jump(b, alone);
        tj_ir_begin_block(b, shared);
    }
    call_runtime(s, trips, work);
    tj_ir_jump(b, tj_plain_edge(s->f->edges[latch->first_edge + 1].target));
    if (!tj_failed(l->diag))
        b->function.edges[c.entry] = (Edge){test, 0};
    return is_known ? UNUSED : FOR_SMALL_WORK;
}

static bool share_function(Sharer *s, const Mark *first, const Mark *end)
{
    Lowerer *l = s->l;
    const Symbol *symbol = &l->module->symbols.at[first->function];
    if (symbol->kind != SYMBOL_FUNCTION || !symbol->function || symbol->mode)
        return true;
    s->f = symbol->function;
    tj_arena_reset(&s->function_memory);
    uint8_t *fates = TJ_NEW_ZEROED(&s->function_memory, uint8_t, s->f->num_blocks);
    if (!fates || !tj_survey_function(s))
        return false;
    tj_ir_reopen(&l->ir, s->f);
    bool has_changed = false;
    for (s->mark = first; s->mark < end && !tj_failed(l->diag); s->mark++) {
        /* A loop of one trip may still hold a large kernel. */
        Fate around = fates[s->mark->header];
        if (!s->mark->header || around == UNUSED || (around && !s->mark->trip_work) ||
            !tj_survey_loop(s))
            continue;
        Fate fate = share_loop(s);
        has_changed |= fate != AS_READ;
        for (uint32_t i = 0; fate && i < s->blocks.count; i++)
            fates[s->blocks.at[i]] = fate;
    }
    Function *changed = has_changed ? tj_ir_finish(&l->ir, l->module->arena) : NULL;
    if (changed)
        l->module->symbols.at[first->function].function = changed;
    return !tj_failed(l->diag);
}

bool tj_share_loops(Lowerer *l)
{
    Sharer s = {.l = l,
                .module_memory = {.diag = l->diag},
                .function_memory = {.diag = l->diag},
                .num_callees = l->module->symbols.count};
    s.callees = TJ_NEW_ZEROED(&s.module_memory, Callee, s.num_callees);
    bool ok = s.callees && tj_ir_init(&s.part, l->module, &s.module_memory);
    const Mark *marks = l->sharing->marks.at;
    for (uint32_t first = 0, end = 0; ok && first < l->sharing->marks.count; first = end) {
        while (end < l->sharing->marks.count && marks[end].function == marks[first].function)
            end++;
        ok = share_function(&s, marks + first, marks + end);
    }
    tj_arena_free(&s.function_memory);
    tj_arena_free(&s.module_memory);
    return ok;
}
