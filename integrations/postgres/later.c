/* The steps that PostgreSQL 16, 17 and 18 added, apart from those that only call a helper. */
#include "emit.h"

#if PG_MAJORVERSION_NUM >= 16

/* Skips an aggregate's input if it repeats the one before. */
static void emit_distinct_check(Emitter *e, const ExprEvalStep *step)
{
    bool is_single = kind_of(e, step) == EEOP_AGG_PRESORTED_DISTINCT_SINGLE;
    cells_release(e);
    tjit_value is_new = CALL(
        e, I8, is_single ? ExecEvalPreOrderedDistinctSingle : ExecEvalPreOrderedDistinctMulti,
        pointer(e, e->state->parent), pointer(e, step->d.agg_presorted_distinctcheck.pertrans));
    leave_unless(e, is_set(e, is_new),
                 to_step(e, step->d.agg_presorted_distinctcheck.jumpdistinct));
}

#endif
#if PG_MAJORVERSION_NUM >= 17

/* The helper returns the number of the next step. A step that the expression lacks is negative. */
static void emit_json_path(Emitter *e, const ExprEvalStep *step)
{
    const JsonExprState *json = step->d.jsonexpr.jsestate;
    const int targets[] = {json->jump_eval_coercion, json->jump_empty, json->jump_error};
    tjit_value next = call_helper(e, step, ExecEvalJsonExprPath, I32);
    for (size_t i = 0; i < lengthof(targets); i++)
        if (targets[i] >= 0)
            leave_if(e, binary(e, DO_EQ, next, integer(e, I32, targets[i])),
                     to_step(e, targets[i]));
    tjit_build_jump(e->b, to_step(e, json->jump_end));
    e->is_reachable = false;
}

#endif
#if PG_MAJORVERSION_NUM >= 18

/* Where the byte is set, goes to that step with a NULL in the cell. */
static void jump_with_null(Emitter *e, tjit_value byte, Cell cell, int number)
{
    tjit_block taken = new_block(e, TJIT_BLOCK_COLD), next = new_block(e, 0);
    cells_flush(e);
    tjit_build_branch(e->b, is_set(e, byte), TO(taken), TO(next));
    tjit_build_enter(e->b, taken);
    cell_store(e, cell, (Sql){.isnull = integer(e, I8, 1)});
    tjit_build_jump(e->b, to_step(e, number));
    tjit_build_enter(e->b, next);
}

/* OLD or NEW in RETURNING, where the command may have no such row. */
static void emit_row_check(Emitter *e, const ExprEvalStep *step)
{
    tjit_value flags = GET(e, I8, e->base, ExprState, flags);
    tjit_value flag = integer(e, I8, (int8)step->d.returningexpr.nullflag);
    jump_with_null(e, binary(e, DO_AND, flags, flag), result_cell(step),
                   step->d.returningexpr.jumpdone);
}

/* An i32, which is 0 for a NULL. */
static tjit_value hash_of(Emitter *e, FunctionCallInfo call, Sql key)
{
    tjit_block done = tjit_build_block(e->b, 0, (tjit_type[]){I32}, 1);
    if (key.isnull)
        leave_if(e, is_set(e, key.isnull), WITH(done, integer(e, I32, 0)));
    key.isnull = NULL;
    cell_store(e, argument_cell(call->args), key);
    arrive(e, WITH(done, sql_as(e, invoke(e, call, false), I32)));
    return tjit_build_argument(e->b, done, 0);
}

/* One key of a hash table. The hash of the keys before is rotated by a bit and mixed in. */
static void emit_hash(Emitter *e, const ExprEvalStep *step, bool is_first, bool is_strict)
{
    FunctionCallInfo call = step->d.hashdatum.fcinfo_data;
    Sql key = cell_take(e, argument_cell(call->args));
    Sql earlier = is_first ? (Sql){0} : cell_take(e, argument_cell(step->d.hashdatum.iresult));
    if (is_strict && key.isnull) {
        jump_with_null(e, key.isnull, whole_cell(e), step->d.hashdatum.jumpdone);
        key.isnull = NULL;
    }
    tjit_value hash = hash_of(e, call, key);
    if (!is_first) {
        tjit_value bits = sql_as(e, earlier, I32);
        tjit_value top = binary(e, DO_SHR, bits, integer(e, I32, 31));
        hash = binary(e, DO_XOR, hash, binary(e, DO_OR, binary(e, DO_ADD, bits, bits), top));
    }
    cell_put(e, result_cell(step), (Sql){.bits = unary(e, DO_ZEXT, I64, hash), .type = I64});
}

#endif

bool emit_later_step(Emitter *e, const ExprEvalStep *step)
{
    switch (kind_of(e, step)) {
#if PG_MAJORVERSION_NUM >= 16
    case EEOP_AGG_PRESORTED_DISTINCT_SINGLE:
    case EEOP_AGG_PRESORTED_DISTINCT_MULTI: emit_distinct_check(e, step); return true;
#endif
#if PG_MAJORVERSION_NUM >= 17
    case EEOP_JSONEXPR_PATH: emit_json_path(e, step); return true;
#endif
#if PG_MAJORVERSION_NUM >= 18
    /* The caller has no place for `isnull`. */
    case EEOP_DONE_NO_RETURN: tjit_build_return(e->b, integer(e, I64, 0)); return true;
    case EEOP_CASE_TESTVAL_EXT:
    case EEOP_DOMAIN_TESTVAL_EXT:
        cell_put(e, result_cell(step), context_value(e, kind_of(e, step) == EEOP_CASE_TESTVAL_EXT));
        return true;
    case EEOP_RETURNINGEXPR: emit_row_check(e, step); return true;
    case EEOP_HASHDATUM_SET_INITVAL:
        cell_put(e, result_cell(step), (Sql){.constant = step->d.hashdatum_initvalue.init_value});
        return true;
    case EEOP_HASHDATUM_FIRST: emit_hash(e, step, true, false); return true;
    case EEOP_HASHDATUM_FIRST_STRICT: emit_hash(e, step, true, true); return true;
    case EEOP_HASHDATUM_NEXT32: emit_hash(e, step, false, false); return true;
    case EEOP_HASHDATUM_NEXT32_STRICT: emit_hash(e, step, false, true); return true;
#endif
    default: return false;
    }
}
