/* Counted loops and choices, which open and close around the caller's ops. */
#include "front/builder/transcript.h"
#include "lower/flow.h"

typedef enum NestingKind { IN_LOOP, IN_THEN, IN_ELSE } NestingKind;

typedef struct Nesting {
    struct Nesting *outer;
    NestingKind kind;
    CountedLoop loop;
    uint32_t source; /* of a loop */
    BlockId otherwise, join;
    TypedValues yielded; /* by the first arm that reaches the join; `at` is NULL until then */
    RecordedNesting recorded;
} Nesting;

static Nesting *open_nesting(tjit_builder *b, NestingKind kind)
{
    Nesting *nesting = TJ_NEW(&tj_lowerer_of(b)->local, Nesting, 1);
    if (nesting) {
        *nesting = (Nesting){.outer = b->nesting, .kind = kind};
        b->nesting = nesting;
    }
    return nesting;
}

static bool use_bounds(tjit_builder *b, CountedLoop *loop, tjit_value lower, tjit_value upper,
                       tjit_value step)
{
    Lowerer *l = tj_lowerer_of(b);
    if (!tj_builder_use(b, lower, &loop->lower))
        return false;
    TypeRef type = loop->lower.type;
    if (!tj_is_integer(type))
        return TJ_INVALID(b, "a loop counts in integers, not %s", tj_type_text(l, type));
    if (!tj_builder_use_as(b, upper, type, "the upper bound", &loop->upper) ||
        !tj_builder_use_as(b, step, type, "the step", &loop->step))
        return false;
    int64_t known;
    return type->num_parts != 1 || !tj_is_const(l, loop->step.one, &known) || known > 0 ||
           TJ_INVALID(b, "the step must be positive");
}

static bool begin_loop(tjit_builder *b, Nesting *nesting, TypedValues inits)
{
    Lowerer *l = tj_lowerer_of(b);
    l->ir.source = nesting->source = tj_builder_source(b, tj_text_of("scf.for"));
    bool is_begun = tj_begin_loop(l, &nesting->loop, inits);
    l->ir.source = b->location - 1;
    return is_begun;
}

tjit_block tjit_build_for(tjit_builder *builder, tjit_value lower, tjit_value upper,
                          tjit_value step, const tjit_value *carried, size_t count)
{
    Nesting *nesting = tj_in_block(builder) ? open_nesting(builder, IN_LOOP) : NULL;
    TypedValues inits;
    if (!nesting || !use_bounds(builder, &nesting->loop, lower, upper, step) ||
        !tj_builder_use_all(builder, carried, count, &inits) ||
        !begin_loop(builder, nesting, inits))
        return NULL;
    tjit_block body =
        tj_builder_name_block(builder, (TypedValues){nesting->loop.params, inits.count + 1});
    if (tj_is_recording(builder))
        nesting->recorded = tj_record_for(builder, body, (tjit_value[]){lower, upper, step},
                                          carried, count, nesting->loop.has_guard);
    return body;
}

void tjit_build_if(tjit_builder *builder, tjit_value condition)
{
    Nesting *nesting = tj_in_block(builder) ? open_nesting(builder, IN_THEN) : NULL;
    TypedValue test;
    if (!nesting ||
        !tj_builder_use_as(builder, condition, tj_lowerer_of(builder)->i1, "a condition", &test))
        return;
    IrBuilder *ir = &tj_lowerer_of(builder)->ir;
    BlockId then = tj_ir_new_block(ir);
    nesting->otherwise = tj_ir_new_block(ir);
    tj_ir_branch(ir, test.one, tj_plain_edge(then), tj_plain_edge(nesting->otherwise));
    tj_ir_begin_block(ir, then);
    if (tj_is_recording(builder))
        nesting->recorded = tj_record_if(builder, condition);
}

/* `out->at` is NULL if the region has ended with a terminator instead. */
static bool take_yield(tjit_builder *b, const tjit_value *values, size_t count, TypedValues *out)
{
    *out = (TypedValues){0};
    b->op_number++;
    if (tj_lowerer_of(b)->region->is_block_ended)
        tj_next_block(tj_lowerer_of(b));
    if (tj_lowerer_of(b)->ir.block)
        return tj_builder_use_all(b, values, count, out);
    return !count || TJ_INVALID(b, "a region cannot yield values after its terminator");
}

static bool leave_arm(tjit_builder *b, Nesting *nesting, TypedValues yielded)
{
    Lowerer *l = tj_lowerer_of(b);
    if (!yielded.at)
        return true;
    if (!nesting->yielded.at)
        nesting->yielded = yielded;
    if (!tj_builder_check_types(b, yielded, nesting->yielded, "yielded values"))
        return false;
    tj_ir_jump(&l->ir, tj_edge(l, nesting->join, yielded));
    return true;
}

void tjit_build_else(tjit_builder *builder, const tjit_value *values, size_t count)
{
    TypedValues yielded;
    if (!tj_in_function(builder) || !take_yield(builder, values, count, &yielded))
        return;
    IrBuilder *ir = &tj_lowerer_of(builder)->ir;
    Nesting *nesting = builder->nesting;
    if (!nesting || nesting->kind != IN_THEN) {
        TJ_MISUSE(builder, "tjit_build_else() needs a tjit_build_if() of its own");
        return;
    }
    nesting->kind = IN_ELSE;
    nesting->join = tj_ir_new_block(ir);
    if (leave_arm(builder, nesting, yielded))
        tj_ir_begin_block(ir, nesting->otherwise);
    if (tj_is_recording(builder))
        tj_record_else(builder, &nesting->recorded, yielded.at, values, count);
}

/* `*values` are those yielded, and become the results. */
static bool end_choice(tjit_builder *b, Nesting *nesting, TypedValues *values)
{
    if (nesting->kind == IN_THEN) {
        if (values->count)
            return TJ_INVALID(b, "a choice that yields values needs tjit_build_else()");
        nesting->join = nesting->otherwise;
    }
    if (!leave_arm(b, nesting, *values))
        return false;
    *values = nesting->yielded;
    return tj_begin_block(tj_lowerer_of(b), nesting->join, (TypedValue *)values->at, values->count);
}

static bool end_loop(tjit_builder *b, const Nesting *nesting, TypedValues *values)
{
    Lowerer *l = tj_lowerer_of(b);
    const CountedLoop *loop = &nesting->loop;
    if (!values->at) {
        /* The step and the test are unreachable, but the exit may not be. */
        tj_ir_begin_block(&l->ir, tj_ir_new_block(&l->ir));
        *values = tj_loop_carried(loop);
    }
    /* The step uses the counter, which a jump into the body from outside would bypass. */
    BlockUse counter = {loop->body, l->ir.block, tj_builder_place(b)};
    if (!TJ_PUSH(&b->scratch, l->uses, counter) ||
        !tj_builder_check_types(b, *values, tj_loop_carried(loop), "yielded values"))
        return false;
    l->ir.source = nesting->source;
    bool is_ended = tj_end_loop(l, loop, values);
    l->ir.source = b->location - 1;
    return is_ended;
}

tjit_block tjit_build_end(tjit_builder *builder, const tjit_value *values, size_t count)
{
    TypedValues results;
    if (!tj_in_function(builder) || !take_yield(builder, values, count, &results))
        return NULL;
    Nesting *nesting = builder->nesting;
    if (!nesting) {
        TJ_MISUSE(builder, "tjit_build_end() has no loop or choice to end");
        return NULL;
    }
    builder->nesting = nesting->outer;
    bool yields = results.at;
    bool is_ended = nesting->kind == IN_LOOP ? end_loop(builder, nesting, &results)
                                             : end_choice(builder, nesting, &results);
    tjit_block after = is_ended ? tj_builder_name_block(builder, results) : NULL;
    if (tj_is_recording(builder))
        tj_record_end(builder, &nesting->recorded, yields, values, count, after);
    return after;
}
