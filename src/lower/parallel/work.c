/* Estimates a trip's work from its ops, its calls and its inner loops. Only the bounds of those
 * loops that are known before the whole loop starts are left for run time. */
#include "lower/parallel/state.h"

enum {
    GUESSED_TRIPS = 32,
    LIBRARY_WORK = 40,
    DIVISION_WORK = 8,
    OPS_PER_WORK = 2, /* since the passes have yet to remove some, and to take vectors */
};

/* `known` plus `rest`, which may be 0. */
typedef struct Amount {
    uint64_t known;
    Value rest;
} Amount;

typedef struct Estimate {
    Sharer *s;
    const Function *f;
    const Cfg *cfg;
    bool is_callee; /* so that only constants are known */
} Estimate;

static uint64_t capped(uint64_t work)
{
    return work < MAX_WORK ? work : MAX_WORK;
}

static Value capped_value(Lowerer *l, Value work)
{
    Value most = tj_i64(l, MAX_WORK);
    return tj_ir_select(&l->ir, tj_index_compare(l, ICMP_ULT, work, most), work, most);
}

Value tj_work_product(Lowerer *l, Value a, Value b)
{
    return capped_value(l, tj_index_mul(l, capped_value(l, a), capped_value(l, b)));
}

Value tj_trip_count(Lowerer *l, Value lower, Value upper, Value step)
{
    IrBuilder *b = &l->ir;
    Value zero = tj_i64(l, 0), one = tj_i64(l, 1);
    Value goes_up = tj_index_compare(l, ICMP_SGT, step, zero);
    Value reach = tj_ir_binary(b, OP_SUB, tj_ir_binary(b, OP_SUB, upper, lower), one);
    Value steps = tj_ir_binary(b, OP_UDIV, reach, tj_ir_select(b, goes_up, step, one));
    Value runs = tj_ir_binary(b, OP_AND, goes_up, tj_index_compare(l, ICMP_SLT, lower, upper));
    return tj_ir_select(b, runs, tj_ir_binary(b, OP_ADD, steps, one), zero);
}

static Value value_of(Lowerer *l, Amount amount)
{
    Value known = tj_i64(l, (int64_t)capped(amount.known));
    return amount.rest ? tj_index_add(l, amount.rest, known) : known;
}

static bool is_constant(const Function *f, Value value, int64_t *number)
{
    *number = tj_const_bits(&f->ops[value]);
    return f->ops[value].code == OP_CONST;
}

/* The bounds may also be those of a tile, from `i` to `i + 32`. */
static bool has_known_reach(const Function *f, const Counting *c, int64_t *reach)
{
    const Op *upper = &f->ops[c->upper];
    int64_t first, end;
    if (is_constant(f, c->lower, &first) && is_constant(f, c->upper, &end))
        return !__builtin_sub_overflow(end, first, reach);
    return upper->code == OP_ADD && upper->a == c->lower && is_constant(f, upper->b, reach);
}

static Amount trips_of(const Estimate *e, uint32_t loop)
{
    Lowerer *l = e->s->l;
    Counting c;
    int64_t reach, step;
    if (!tj_find_counting(e->f, e->cfg, loop, &c))
        return (Amount){GUESSED_TRIPS, 0};
    if (has_known_reach(e->f, &c, &reach) && is_constant(e->f, c.step, &step) && step > 0)
        return (Amount){reach > 0 ? capped((uint64_t)((reach - 1) / step) + 1) : 0, 0};
    if (e->is_callee || e->f->ops[c.upper].type != TY_I64 || tj_is_inside(e->s, c.upper) ||
        tj_is_inside(e->s, c.step))
        return (Amount){GUESSED_TRIPS, 0};
    Value lower = tj_is_inside(e->s, c.lower) ? tj_i64(l, 0) : c.lower;
    return (Amount){0, tj_trip_count(l, lower, c.upper, c.step)};
}

static Amount estimate_loop(const Estimate *e, uint32_t outermost);

/* In ops. The callee is pure, so it does not lead back to itself. */
static uint64_t call_cost(Sharer *s, SymbolId id)
{
    const Symbol *symbol = &s->l->module->symbols.at[id];
    uint64_t noted = tj_map_find(&s->l->sharing->kernel_works, id, (Text){"", 0});
    if (noted)
        return OPS_PER_WORK * noted;
    if (id && id == s->share)
        return (uint64_t)OPS_PER_WORK * MIN_SHARED_WORK;
    if (id >= s->num_callees || s->callees[id].purity != PURE)
        return LIBRARY_WORK;
    Cfg cfg;
    if (!s->callees[id].work && tj_cfg_compute(&cfg, symbol->function, &s->function_memory))
        s->callees[id].work =
            (uint32_t)capped(estimate_loop(&(Estimate){s, symbol->function, &cfg, true}, 0).known);
    return s->callees[id].work;
}

/* Subscripts mostly come free. */
static uint64_t op_cost(const Estimate *e, const Op *op)
{
    if (op->code == OP_CALL)
        return call_cost(e->s, tj_callee_of(e->s->l->module, e->f, op));
    if (op->code == OP_FDIV || (op->code >= OP_SDIV && op->code <= OP_UREM))
        return DIVISION_WORK;
    bool is_subscript =
        op->type == TY_I64 && (op->code == OP_ADD || op->code == OP_MUL || op->code == OP_SHL);
    return !tj_op_is(op, IS_FLOATING) && op->code != OP_PARAM && !is_subscript;
}

static void add_loop(Lowerer *l, Amount *sum, Amount trips, Amount each)
{
    if (!trips.rest && !each.rest) {
        sum->known += capped(trips.known * capped(each.known));
        return;
    }
    Value all = tj_work_product(l, value_of(l, trips), value_of(l, each));
    sum->rest = sum->rest ? tj_index_add(l, sum->rest, all) : all;
}

/* Backwards, so that an inner loop is whole when its header comes. */
static Amount estimate_loop(const Estimate *e, uint32_t outermost)
{
    const Cfg *cfg = e->cfg;
    const Loop *whole = &cfg->loops[outermost];
    Amount *by_depth = TJ_NEW_ZEROED(&e->s->function_memory, Amount, whole->end - whole->first + 1);
    if (!by_depth)
        return (Amount){0};
    for (uint32_t position = whole->end; position-- > whole->first;) {
        const Block *block = &e->f->blocks[cfg->order[position]];
        uint32_t loop = cfg->blocks[cfg->order[position]].loop;
        Amount *sum = &by_depth[cfg->loops[loop].depth - whole->depth];
        for (const Op *op = e->f->ops + block->first; op < e->f->ops + block->end; op++)
            sum->known += op_cost(e, op);
        if (loop != outermost && position == cfg->loops[loop].first) {
            add_loop(e->s->l, sum - 1, trips_of(e, loop), *sum);
            *sum = (Amount){0};
        }
    }
    return by_depth[0];
}

Value tj_estimate_trip(Sharer *s)
{
    Lowerer *l = s->l;
    Value given = s->mark->trip_work;
    while (s->f->ops[given].code == OP_ALIAS)
        given = s->f->ops[given].a;
    if (given)
        return given;
    Amount ops =
        estimate_loop(&(Estimate){s, s->f, &s->cfg, false}, s->cfg.blocks[s->counting.header].loop);
    return tj_ir_binary(&l->ir, OP_UDIV, value_of(l, ops), tj_i64(l, OPS_PER_WORK));
}
