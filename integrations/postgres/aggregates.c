/* The steps that advance one aggregate of one group by a row. */
#include "emit.h"

#include "executor/nodeAgg.h"
#include "utils/fmgroids.h"

typedef struct Transition {
    Emitter *e;
    const ExprEvalStep *step;
    AggState *node;
    FunctionCallInfo call;
    tjit_value group; /* its AggStatePerGroupData */
    tjit_block done;
} Transition;

#define GROUP(t, type, field) GET((t)->e, type, (t)->group, AggStatePerGroupData, field)
#define SET_GROUP(t, field, value) SET((t)->e, (t)->group, AggStatePerGroupData, field, value)

/* A strict function with no initial state starts from its first input. */
static void start_group(const ExprEvalStep *step, AggState *node, AggStatePerGroup group)
{
    if (group->noTransValue)
        ExecAggInitGroup(node, step->d.agg_trans.pertrans, group, step->d.agg_trans.aggcontext);
}

/* A group that has not started has a NULL state too. `input` is for one that is not in its cell. */
static void skip_null_state(Transition *t, const Sql *input)
{
    Emitter *e = t->e;
    tjit_value isnull = is_set(e, GROUP(t, I8, transValueIsNull));
    if (kind_of(e, t->step) != EEOP_AGG_PLAIN_TRANS_INIT_STRICT_BYVAL &&
        kind_of(e, t->step) != EEOP_AGG_PLAIN_TRANS_INIT_STRICT_BYREF) {
        leave_if(e, isnull, TO(t->done));
        return;
    }
    tjit_block start = new_block(e, TJIT_BLOCK_COLD), started = new_block(e, 0);
    tjit_build_branch(e->b, isnull, TO(start), TO(started));
    tjit_build_enter(e->b, start);
    if (input)
        cell_store(e, argument_cell(&t->call->args[1]), *input);
    CALL(e, NONE, start_group, pointer(e, t->step), pointer(e, t->node), t->group);
    tjit_build_jump(e->b, TO(t->done));
    tjit_build_enter(e->b, started);
}

static void advance_inline(Transition *t, const Operator *op)
{
    Emitter *e = t->e;
    Sql input = {0};
    if (t->call->nargs > 1)
        input = cell_take(e, argument_cell(&t->call->args[1]));
    input.isnull = NULL; /* an earlier step has checked */
    skip_null_state(t, t->call->nargs > 1 ? &input : NULL);
    Sql state = {.bits = GROUP(t, I64, transValue), .type = I64};
    SET_GROUP(t, transValue, sql_as(e, emit_operator(e, op, t->call, state, input), I64));
}

/* The sum of small integers is not strict, and does not check its i64 for overflow. */
static void advance_sum(Transition *t, tjit_type type)
{
    Emitter *e = t->e;
    Sql input = cell_take(e, argument_cell(&t->call->args[1]));
    if (input.isnull)
        leave_if(e, is_set(e, input.isnull), TO(t->done));
    tjit_value is_first = is_set(e, GROUP(t, I8, transValueIsNull));
    tjit_value sum = choose(e, is_first, integer(e, I64, 0), GROUP(t, I64, transValue));
    tjit_value term = unary(e, DO_SEXT, I64, sql_as(e, input, type));
    SET_GROUP(t, transValue, binary(e, DO_ADD, sum, term));
    SET_GROUP(t, transValueIsNull, integer(e, I8, 0));
}

static Datum keep_state(const ExprEvalStep *step, AggState *node, AggStatePerGroup group,
                        Datum state)
{
    AggStatePerTrans aggregate = step->d.agg_trans.pertrans;
    return ExecAggCopyTransValue(node, aggregate, state, aggregate->transfn_fcinfo->isnull,
                                 group->transValue, group->transValueIsNull);
}

static void advance_by_call(Transition *t)
{
    Emitter *e = t->e;
    AggStatePerTrans aggregate = t->step->d.agg_trans.pertrans;
    cells_release(e);
    if (t->call->flinfo->fn_strict)
        skip_null_state(t, NULL);

    store_at(e, pointer(e, t->step->d.agg_trans.aggcontext), &t->node->curaggcontext);
    store_at(e, integer(e, I32, t->step->d.agg_trans.setno), &t->node->current_set);
    store_at(e, pointer(e, aggregate), &t->node->curpertrans);
    tjit_value memory = load_at(e, PTR, &CurrentMemoryContext);
    store_at(e, pointer(e, t->node->tmpcontext->ecxt_per_tuple_memory), &CurrentMemoryContext);

    Sql old = {GROUP(t, I64, transValue), I64, GROUP(t, I8, transValueIsNull), 0};
    cell_store(e, argument_cell(&t->call->args[0]), old);
    store_at(e, integer(e, I8, 0), &t->call->isnull);
    tjit_value state = CALL(e, I64, t->call->flinfo->fn_addr, pointer(e, t->call));
    if (!aggregate->transtypeByVal) {
        /* A state that was not updated in place must move to the group's memory. */
        tjit_block kept = tjit_build_block(e->b, 0, (tjit_type[]){I64}, 1);
        leave_if(e, binary(e, DO_EQ, state, GROUP(t, I64, transValue)), WITH(kept, state));
        state = CALL(e, I64, keep_state, pointer(e, t->step), pointer(e, t->node), t->group, state);
        arrive(e, WITH(kept, state));
        state = tjit_build_argument(e->b, kept, 0);
    }
    SET_GROUP(t, transValue, state);
    SET_GROUP(t, transValueIsNull, load_at(e, I8, &t->call->isnull));
    store_at(e, memory, &CurrentMemoryContext);
}

/* With grouping sets, several steps in a row share their inputs. */
static bool shares_inputs(Emitter *e, const ExprEvalStep *step)
{
    const ExprEvalStep *next = step + 1;
    if (kind_of(e, next) == EEOP_AGG_PLAIN_PERGROUP_NULLCHECK)
        return true;
    return kind_of(e, next) == kind_of(e, step) &&
           next->d.agg_trans.pertrans == step->d.agg_trans.pertrans;
}

void emit_transition(Emitter *e, const ExprEvalStep *step)
{
    Transition t = {.e = e,
                    .step = step,
                    .node = castNode(AggState, e->state->parent),
                    .call = step->d.agg_trans.pertrans->transfn_fcinfo,
                    .done = new_block(e, 0)};
    if (shares_inputs(e, step))
        cells_flush(e);
    tjit_value groups = load_at(e, PTR, &t.node->all_pergroups[step->d.agg_trans.setoff]);
    t.group = tjit_build_element(e->b, groups, integer(e, I64, step->d.agg_trans.transno),
                                 sizeof(AggStatePerGroupData));

    Oid function = t.call->flinfo->fn_oid;
    const Operator *op = find_operator(function);
    if (op)
        advance_inline(&t, op);
    else if (function == F_INT4_SUM || function == F_INT2_SUM)
        advance_sum(&t, function == F_INT4_SUM ? I32 : I16);
    else
        advance_by_call(&t);
    arrive(e, TO(t.done));
}
