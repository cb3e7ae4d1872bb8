/* Probes go in before any pass, so the counts are the source's, whatever is inlined or unrolled.
 * A probe reads the ticks and calls runtime/profile.c: at a function's ends, around a kernel, and
 * on the edges into and out of a loop. Inside a loop there is only a count of its trips.
 *
 * A block's ops must be adjacent, so each block is copied with its probes, and the old ops become
 * aliases of the new. */
#include "profile/probes.h"

#include "ir/build.h"
#include "ir/cfg.h"
#include "profile/sites.h"

#include <string.h>

typedef struct LoopProbe {
    uint32_t source;
    /* The outermost loop of the same op, such as a dimension of scf.parallel. Only it has a site.
     */
    uint32_t owner;
    uint32_t site, depth;
    bool is_op; /* else it is made of branches */
    bool has_calls, has_inner_part;
    Value counter; /* frame memory with the address of the site's trips */
    Value tally;   /* frame memory with trips not yet added there, which passes make a register */
} LoopProbe;

typedef struct Prober {
    Module *module;
    Sites sites;
    IrBuilder builder;
    SymbolId profile, enter, leave, unwind;
    SignatureId enter_signature, leave_signature;
    bool *is_heavy; /* by SymbolId */
    uint32_t num_symbols;
    /* Of the current function. */
    const Function *old;
    Cfg cfg;
    LoopProbe *loops; /* loop 0 is the function */
    Value depth;      /* of the thread's stack of sites on entry, if the function catches */
} Prober;

static Value read_ticks(IrBuilder *b)
{
    return tj_ir_named(b, "profile.ticks", NULL);
}

static Value probe(Prober *p, bool enters, uint32_t site)
{
    IrBuilder *b = &p->builder;
    Value args[] = {tj_ir_symbol(b, p->profile, 0), tj_ir_const(b, TY_I64, site), read_ticks(b)};
    return tj_ir_call(b, tj_ir_symbol(b, enters ? p->enter : p->leave, 0),
                      enters ? p->enter_signature : p->leave_signature, args, EFFECT_ANY);
}

static Value unwind_to(Prober *p, Value depth)
{
    IrBuilder *b = &p->builder;
    Value args[] = {tj_ir_symbol(b, p->profile, 0), depth, read_ticks(b)};
    return tj_ir_call(b, tj_ir_symbol(b, p->unwind, 0), p->enter_signature, args, EFFECT_ANY);
}

static bool is_landing(const Op *op)
{
    return op->code == OP_RECEIVE && op->aux == RECEIVE_EXCEPTION;
}

static bool catches(const Function *f)
{
    for (Value value = 1; value < f->num_ops; value++)
        if (is_landing(&f->ops[value]))
            return true;
    return false;
}

static Value load(IrBuilder *b, Value address)
{
    return tj_ir_load(b, TY_I64, address, 0, 0);
}

static void add_to(IrBuilder *b, Value address, Value amount)
{
    tj_ir_store(b, tj_ir_binary(b, OP_ADD, load(b, address), amount), address, 0, 0);
}

static bool contains(const Prober *p, uint32_t loop, BlockId block)
{
    uint32_t position = p->cfg.blocks[block].position;
    return !loop || (position >= p->cfg.loops[loop].first && position < p->cfg.loops[loop].end);
}

static BlockId header_of(const Prober *p, uint32_t loop)
{
    return p->cfg.order[p->cfg.loops[loop].first];
}

/* An op that is a loop makes both the edge in and the edge back. Any other loop is at its header.
 */
static void find_source(const Prober *p, uint32_t loop, LoopProbe *found)
{
    const Function *f = p->old;
    const CfgBlock *header = &p->cfg.blocks[header_of(p, loop)];
    uint32_t sources[2] = {0, 1};
    for (uint32_t i = 0; i < header->num_preds; i++) {
        BlockId pred = p->cfg.preds[header->first_pred + i];
        sources[contains(p, loop, pred)] = f->sources[f->blocks[pred].end - 1];
    }
    Value first = f->blocks[header_of(p, loop)].first;
    while (f->ops[first].code == OP_PARAM || tj_op_is(&f->ops[first], IS_FLOATING))
        first++;
    found->is_op = sources[0] == sources[1] && tj_sites_is_op(&p->sites, sources[0]);
    found->source = found->is_op ? sources[0] : f->sources[first];
}

static bool calls_kernel(const Prober *p, const Op *op)
{
    const Op *callee = &p->old->ops[op->code == OP_CALL ? op->a : 0];
    return callee->code == OP_SYMBOL && callee->b < p->num_symbols && p->is_heavy[callee->b];
}

/* Only a call that may have any effect can end the program, and so lose a tally. */
static void find_calls(Prober *p)
{
    for (uint32_t i = 0; i < p->cfg.num_ordered; i++) {
        const Block *block = &p->old->blocks[p->cfg.order[i]];
        for (const Op *op = p->old->ops + block->first; op < p->old->ops + block->end; op++)
            if (tj_op_is(op, IS_CALL) && op->effects & EFFECT_ORDERED)
                p->loops[p->cfg.blocks[p->cfg.order[i]].loop].has_calls = true;
    }
}

static void plan_loops(Prober *p)
{
    IrBuilder *b = &p->builder;
    for (uint32_t loop = 1; loop < p->cfg.num_loops; loop++) {
        LoopProbe *own = &p->loops[loop];
        uint32_t parent = p->cfg.loops[loop].parent;
        LoopProbe *outer = &p->loops[parent];
        find_source(p, loop, own);
        bool is_part =
            parent && own->source == outer->source && tj_sites_is_op(&p->sites, own->source);
        outer->has_inner_part |= is_part;
        own->owner = is_part ? outer->owner : loop;
        own->depth = outer->depth + !is_part;
        own->counter = is_part ? outer->counter : tj_ir_slot(b, 8, 8);
        if (p->cfg.loops[loop].is_innermost && !own->has_calls)
            own->tally = tj_ir_slot(b, 8, 8);
    }
}

/* Leaves and enters loops, in a block of the edge's own. */
static void probe_edge(Prober *p, BlockId from, uint32_t edge)
{
    IrBuilder *b = &p->builder;
    BlockId to = p->old->edges[edge].target;
    uint32_t common = p->cfg.blocks[from].loop;
    if (common == p->cfg.blocks[to].loop)
        return;
    BlockId between = tj_ir_new_block(b);
    tj_ir_begin_block(b, between);
    uint32_t left = 0;
    for (; !contains(p, common, to); common = p->cfg.loops[common].parent) {
        const LoopProbe *loop = &p->loops[common];
        if (loop->tally)
            add_to(b, load(b, loop->counter), load(b, loop->tally));
        left = loop->owner == common ? common : left;
    }
    if (left)
        probe(p, false, p->loops[left].site);
    /* More than one is entered only by a jump into the middle of a nest. */
    while (common != p->cfg.blocks[to].loop) {
        uint32_t next = p->cfg.blocks[to].loop;
        while (p->cfg.loops[next].parent != common)
            next = p->cfg.loops[next].parent;
        const LoopProbe *loop = &p->loops[common = next];
        if (loop->owner == next)
            tj_ir_store(b, probe(p, true, loop->site), loop->counter, 0, 0);
        if (loop->tally)
            tj_ir_store(b, tj_ir_const(b, TY_I64, 0), loop->tally, 0, 0);
    }
    List args = tj_list(p->old, p->old->edges[edge].args);
    tj_ir_jump(b, (Successor){to, args.count, args.at});
    b->function.edges[edge] = (Edge){between, 0};
}

/* A trip is complete in a block that can go back to the header. */
static void count_trips(Prober *p, BlockId id)
{
    IrBuilder *b = &p->builder;
    const Block *block = &p->old->blocks[id];
    uint32_t counted = 0;
    for (uint32_t i = 0; i < block->num_edges; i++) {
        BlockId target = p->old->edges[block->first_edge + i].target;
        uint32_t loop = p->cfg.blocks[target].loop;
        const LoopProbe *own = &p->loops[loop];
        if (!loop || loop == counted || target != header_of(p, loop) || !contains(p, loop, id) ||
            own->has_inner_part)
            continue;
        counted = loop;
        add_to(b, own->tally ? own->tally : load(b, own->counter), tj_ir_const(b, TY_I64, 1));
    }
}

static void copy_op(Prober *p, Value value)
{
    IrBuilder *b = &p->builder;
    b->source = p->old->sources[value];
    Value copy = tj_ir_copy(b, &p->old->ops[value]);
    b->function.ops[value] = (Op){.code = OP_ALIAS, .type = p->old->ops[value].type};
    tj_ir_resolve(b, value, copy);
}

/* Returns the op after the last that it copied. */
static Value copy_with_results(Prober *p, Value value, const LoopProbe *loop)
{
    uint32_t source = p->old->sources[value];
    bool is_probed =
        calls_kernel(p, &p->old->ops[value]) && !(loop->is_op && source == loop->source);
    uint32_t site = 0;
    if (is_probed) {
        site = tj_sites_add(&p->sites, TJIT_SITE_KERNEL, source, true, loop->depth + 1);
        probe(p, true, site);
    }
    do
        copy_op(p, value++);
    while (p->old->ops[value].code == OP_RESULT);
    if (is_probed)
        probe(p, false, site);
    return value;
}

static void copy_block(Prober *p, BlockId id)
{
    IrBuilder *b = &p->builder;
    const Block *block = &p->old->blocks[id];
    const Op *ops = p->old->ops;
    uint32_t loop = p->cfg.blocks[id].loop;
    LoopProbe *own = &p->loops[loop];
    if (loop && own->owner == loop && id == header_of(p, loop))
        own->site = tj_sites_add(&p->sites, TJIT_SITE_LOOP, own->source, own->is_op, own->depth);
    tj_ir_begin_block(b, id);
    Value value = block->first;
    for (; ops[value].code == OP_PARAM; value++)
        copy_op(p, value);
    if (id == ENTRY_BLOCK) {
        probe(p, true, p->loops[0].site);
        p->depth = catches(p->old) ? unwind_to(p, tj_ir_const(b, TY_I64, INT64_MAX)) : 0;
    } else if (is_landing(&ops[value])) {
        value = copy_with_results(p, value, own);
        unwind_to(p, tj_ir_binary(b, OP_ADD, p->depth, tj_ir_const(b, TY_I64, own->depth)));
    }
    while (value + 1 < block->end)
        value = tj_op_is(&ops[value], IS_FLOATING) ? value + 1 : copy_with_results(p, value, own);
    b->source = p->old->sources[value];
    count_trips(p, id);
    if (ops[value].code == OP_RETURN || ops[value].code == OP_TAIL_CALL)
        probe(p, false, p->loops[0].site);
    copy_op(p, value);
    b->function.blocks[id].end = b->function.num_ops;
}

/* Nothing may come between an invoke and its receive, so a loop is left only after that. */
static void keep_receives_in_loops(Prober *p)
{
    for (uint32_t i = 0; i < p->cfg.num_ordered; i++) {
        CfgBlock *block = &p->cfg.blocks[p->cfg.order[i]];
        if (p->old->ops[p->old->blocks[p->cfg.order[i]].first].code == OP_RECEIVE)
            block->loop = p->cfg.blocks[p->cfg.preds[block->first_pred]].loop;
    }
}

static bool probe_function(Prober *p, SymbolId id, Arena *scratch)
{
    IrBuilder *b = &p->builder;
    p->old = p->module->symbols.at[id].function;
    tj_arena_reset(scratch);
    if (!tj_ir_init(b, p->module, scratch) || !tj_cfg_compute(&p->cfg, p->old, scratch) ||
        !(p->loops = TJ_NEW_ZEROED(scratch, LoopProbe, p->cfg.num_loops)))
        return false;
    tj_ir_reopen(b, p->old);
    b->has_aliases = true;
    b->source = p->module->symbols.at[id].source;
    p->loops[0].site = tj_sites_add_function(&p->sites, &p->module->symbols.at[id]);
    keep_receives_in_loops(p);
    find_calls(p);
    plan_loops(p);
    for (uint32_t i = 0; i < p->cfg.num_ordered && !tj_failed(p->module->diag); i++)
        copy_block(p, p->cfg.order[i]);
    for (uint32_t i = 0; i < p->cfg.num_ordered && !tj_failed(p->module->diag); i++) {
        const Block *block = &p->old->blocks[p->cfg.order[i]];
        b->source = p->old->sources[block->end - 1];
        for (uint32_t k = 0; k < block->num_edges; k++)
            probe_edge(p, p->cfg.order[i], block->first_edge + k);
    }
    Function *probed = tj_ir_finish(b, p->module->arena);
    if (probed)
        p->module->symbols.at[id].function = probed;
    return probed != NULL;
}

/* A kernel that only computes, such as math.exp, would cost less than its probes. */
static bool find_heavy_kernels(Prober *p)
{
    const Module *module = p->module;
    p->num_symbols = module->symbols.count;
    p->is_heavy = TJ_NEW_ZEROED(module->arena, bool, p->num_symbols);
    for (SymbolId id = 1; p->is_heavy && id < p->num_symbols; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        p->is_heavy[id] =
            symbol->is_kernel ||
            (symbol->kind == SYMBOL_KERNEL &&
             (symbol->kernel->by_address ||
              (symbol->kernel->effects & EFFECT_WRITES && !symbol->kernel->num_results)));
    }
    return p->is_heavy != NULL;
}

static SymbolId add_symbol(Module *module, const char *name)
{
    return tj_module_add_symbol(module, name, strlen(name), TJ_NO_SOURCE);
}

static SignatureId add_signature(Module *module, uint32_t num_params, uint32_t num_results)
{
    AbiValue words[] = {{.type = TY_I64}, {.type = TY_I64}, {.type = TY_I64}};
    Signature signature = {
        .params = words, .results = words, .num_params = num_params, .num_results = num_results};
    return tj_module_add_signature(module, &signature);
}

static SymbolId define_tick_reader(Prober *p, Arena *scratch)
{
    IrBuilder *b = &p->builder;
    if (!tj_ir_init(b, p->module, scratch))
        return 0;
    b->source = TJ_NO_SOURCE;
    tj_ir_begin(b, add_signature(p->module, 0, 1));
    Value ticks = read_ticks(b);
    tj_ir_return(b, &ticks, 1);
    Function *function = tj_ir_finish(b, p->module->arena);
    SymbolId id = function ? add_symbol(p->module, "__tjit_profile_ticks") : 0;
    if (id) {
        p->module->symbols.at[id].kind = SYMBOL_FUNCTION;
        p->module->symbols.at[id].flags = SYMBOL_PRIVATE;
        p->module->symbols.at[id].function = function;
    }
    return id;
}

SymbolId tj_add_probes(Module *module, SourceMap *sources, Arena *scratch)
{
    Prober p = {.module = module, .sites = {.arena = module->arena, .sources = sources}};
    if (!find_heavy_kernels(&p))
        return false;
    p.profile = add_symbol(module, TJIT_PROFILE_SYMBOL);
    p.enter = add_symbol(module, PROFILE_ENTER);
    p.leave = add_symbol(module, PROFILE_LEAVE);
    p.unwind = add_symbol(module, PROFILE_UNWIND);
    p.enter_signature = add_signature(module, 3, 1);
    p.leave_signature = add_signature(module, 3, 0);
    for (SymbolId id = 1; id < p.num_symbols && !tj_failed(module->diag); id++)
        if (module->symbols.at[id].kind == SYMBOL_FUNCTION && module->symbols.at[id].function &&
            !p.is_heavy[id])
            probe_function(&p, id, scratch);
    SymbolId reader = define_tick_reader(&p, scratch);
    return reader && tj_sites_define(&p.sites, module, p.profile, reader) ? p.profile : 0;
}
