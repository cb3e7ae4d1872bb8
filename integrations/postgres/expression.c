/* Turns an expression's steps into one function, in one pass. Each step is compiled, or calls the
 * helper that the executor exports for it. */
#include "emit.h"

#include "access/stratnum.h"
#include "utils/expandeddatum.h"

/* ---- Jumps ---- */

static void jump_if_null(Emitter *e, Sql sql, int number)
{
    if (sql.isnull)
        leave_if(e, is_set(e, sql.isnull), to_step(e, number));
}

static void leave_unless_true(Emitter *e, Sql sql, tjit_edge edge)
{
    if (sql.isnull)
        leave_if(e, is_set(e, sql.isnull), edge);
    leave_unless(e, sql_as(e, sql, I1), edge);
}

static void emit_jump(Emitter *e, const ExprEvalStep *step)
{
    cells_flush(e);
    tjit_edge edge = to_step(e, step->d.jump.jumpdone);
    if (kind_of(e, step) == EEOP_JUMP) {
        tjit_build_jump(e->b, edge);
        e->is_reachable = false;
        return;
    }
    Sql sql = cell_peek(e, result_cell(step));
    if (kind_of(e, step) == EEOP_JUMP_IF_NOT_TRUE)
        leave_unless_true(e, sql, edge);
    else if (kind_of(e, step) == EEOP_JUMP_IF_NULL)
        leave_if(e, is_set(e, sql_isnull(e, sql)), edge);
    else
        leave_unless(e, is_set(e, sql_isnull(e, sql)), edge);
}

static void emit_return(Emitter *e, Sql sql)
{
    tjit_build_store(e->b, sql_isnull(e, sql), e->isnull_out, 0);
    tjit_build_return(e->b, sql_as(e, sql, I64));
}

/* A qualifier that fails always ends its expression. */
static void emit_qualifier(Emitter *e, const ExprEvalStep *step)
{
    if (!e->rejected)
        e->rejected = new_block(e, 0);
    leave_unless_true(e, cell_take(e, result_cell(step)), TO(e->rejected));
    cell_put(e, result_cell(step), (Sql){.constant = BoolGetDatum(true)});
}

/* ---- Logic ---- */

static Sql boolean(tjit_value bit, tjit_value isnull)
{
    return (Sql){.bits = bit, .type = I1, .isnull = isnull};
}

static tjit_value negate(Emitter *e, tjit_value bit)
{
    return binary(e, DO_XOR, bit, integer(e, I1, 1));
}

/* Whether the value is `truth`, and not NULL. */
static tjit_value is_exactly(Emitter *e, Sql sql, bool truth)
{
    tjit_value bit = truth ? sql_as(e, sql, I1) : negate(e, sql_as(e, sql, I1));
    if (!sql.isnull)
        return bit;
    return binary(e, DO_AND, bit, binary(e, DO_EQ, sql.isnull, integer(e, I8, 0)));
}

/* One operand of AND, which false decides, or of OR, which true does. */
static void emit_connective(Emitter *e, const ExprEvalStep *step, bool decider, bool is_first,
                            bool is_last)
{
    bool *anynull = step->d.boolexpr.anynull;
    Sql sql = cell_peek(e, result_cell(step));
    tjit_value decides = is_exactly(e, sql, decider);
    tjit_value seen_null =
        is_first ? sql_isnull(e, sql) : either_null(e, load_at(e, I8, anynull), sql.isnull);
    if (is_last) {
        tjit_value isnull = choose(e, decides, integer(e, I8, 0), seen_null);
        cell_put(e, result_cell(step), boolean(decider ? decides : negate(e, decides), isnull));
        return;
    }
    cell_put(e, result_cell(step), (Sql){.constant = BoolGetDatum(decider)});
    cells_flush(e);
    leave_if(e, decides, to_step(e, step->d.boolexpr.jumpdone));
    store_at(e, seen_null, anynull);
}

static Sql tested(Emitter *e, const ExprEvalStep *step)
{
    Sql sql = cell_peek(e, result_cell(step));
    switch (kind_of(e, step)) {
    case EEOP_BOOL_NOT_STEP: return boolean(negate(e, sql_as(e, sql, I1)), sql.isnull);
    case EEOP_NULLTEST_ISNULL: return boolean(is_set(e, sql_isnull(e, sql)), NULL);
    case EEOP_NULLTEST_ISNOTNULL:
        return boolean(binary(e, DO_EQ, sql_isnull(e, sql), integer(e, I8, 0)), NULL);
    case EEOP_BOOLTEST_IS_TRUE:
    case EEOP_BOOLTEST_IS_FALSE:
        return boolean(is_exactly(e, sql, kind_of(e, step) == EEOP_BOOLTEST_IS_TRUE), NULL);
    default:
        sql.bits = is_exactly(e, sql, kind_of(e, step) == EEOP_BOOLTEST_IS_NOT_TRUE);
        return boolean(negate(e, sql.bits), NULL);
    }
}

/* ---- Columns and parameters ---- */

static Row row_of(Emitter *e, Source source)
{
    Row *row = &e->rows[source];
    if (!row->values) {
        row->values = GET(e, PTR, e->slots[source], TupleTableSlot, tts_values);
        row->nulls = GET(e, PTR, e->slots[source], TupleTableSlot, tts_isnull);
    }
    return *row;
}

static Sql get_column(Emitter *e, Row row, int number)
{
    tjit_value datum = tjit_build_load(e->b, I64, row.values, number * (int64)sizeof(Datum));
    return (Sql){datum, I64, tjit_build_load(e->b, I8, row.nulls, number), 0};
}

static void set_column(Emitter *e, int number, Sql sql)
{
    Row row = row_of(e, RESULT);
    tjit_build_store(e->b, sql_as(e, sql, I64), row.values, number * (int64)sizeof(Datum));
    tjit_build_store(e->b, sql_isnull(e, sql), row.nulls, number);
}

static Sql aggregate_result(Emitter *e, int number)
{
    Row row = {GET(e, PTR, e->econtext, ExprContext, ecxt_aggvalues),
               GET(e, PTR, e->econtext, ExprContext, ecxt_aggnulls)};
    return get_column(e, row, number);
}

Sql context_value(Emitter *e, bool is_case)
{
    if (is_case)
        return (Sql){GET(e, I64, e->econtext, ExprContext, caseValue_datum), I64,
                     GET(e, I8, e->econtext, ExprContext, caseValue_isNull), 0};
    return (Sql){GET(e, I64, e->econtext, ExprContext, domainValue_datum), I64,
                 GET(e, I8, e->econtext, ExprContext, domainValue_isNull), 0};
}

static Sql tested_value(Emitter *e, const ExprEvalStep *step)
{
    if (!step->d.casetest.value)
        return context_value(e, kind_of(e, step) == EEOP_CASE_TESTVAL);
    return cell_peek(e, (Cell){step->d.casetest.value, step->d.casetest.isnull});
}

static Sql constant(Emitter *e, Datum datum, bool isnull)
{
    return (Sql){.constant = datum, .isnull = isnull ? integer(e, I8, 1) : NULL};
}

static Sql read_only(Emitter *e, Sql sql)
{
    tjit_block done = tjit_build_block(e->b, 0, (tjit_type[]){I64}, 1);
    tjit_value datum = sql_as(e, sql, I64);
    if (sql.isnull)
        leave_if(e, is_set(e, sql.isnull), WITH(done, datum));
    arrive(e, WITH(done, CALL(e, I64, MakeExpandedObjectReadOnlyInternal, datum)));
    return (Sql){tjit_build_argument(e->b, done, 0), I64, sql.isnull, 0};
}

/* ---- Functions ---- */

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

/* A constant argument has no step: it was put in its cell once and for all. */
static bool is_constant(Emitter *e, NullableDatum *argument)
{
    Datum *cell = &argument->value;
    return !bsearch(&cell, e->written, e->state->steps_len, sizeof cell, compare_addresses);
}

static Sql take_argument(Emitter *e, NullableDatum *argument)
{
    if (is_constant(e, argument))
        return constant(e, argument->value, argument->isnull);
    return cell_take(e, argument_cell(argument));
}

/* Leaves the arguments in their cells. Returns an i8 for whether any is NULL, or NULL for never. */
static tjit_value pass_arguments(Emitter *e, FunctionCallInfo call)
{
    tjit_value any_null = NULL;
    for (NullableDatum *argument = call->args; argument < call->args + call->nargs; argument++) {
        Cell cell = argument_cell(argument);
        Sql sql = is_constant(e, argument) ? constant(e, 0, argument->isnull) : cell_peek(e, cell);
        any_null = either_null(e, any_null, sql.isnull);
        cell_release(e, cell);
    }
    return any_null;
}

Sql invoke(Emitter *e, FunctionCallInfo call, bool is_strict)
{
    tjit_value any_null = pass_arguments(e, call);
    tjit_block done = NULL;
    if (is_strict && any_null) {
        done = tjit_build_block(e->b, 0, (tjit_type[]){I64, I8}, 2);
        leave_if(e, is_set(e, any_null), WITH(done, integer(e, I64, 0), integer(e, I8, 1)));
    }
    memset(e->rows, 0, sizeof e->rows);
    store_at(e, integer(e, I8, 0), &call->isnull);
    Sql result = {.bits = CALL(e, I64, call->flinfo->fn_addr, pointer(e, call)), .type = I64};
    result.isnull = load_at(e, I8, &call->isnull);
    if (!done)
        return result;
    arrive(e, WITH(done, result.bits, result.isnull));
    return (Sql){tjit_build_argument(e->b, done, 0), I64, tjit_build_argument(e->b, done, 1), 0};
}

static Sql function_result(Emitter *e, const ExprEvalStep *step)
{
    FunctionCallInfo call = step->d.func.fcinfo_data;
    const Operator *op = find_operator(call->flinfo->fn_oid);
    if (!op)
        return invoke(e, call, kind_of(e, step) == EEOP_FUNCEXPR_STRICT);
    Sql left = take_argument(e, &call->args[0]);
    Sql right = call->nargs > 1 ? take_argument(e, &call->args[1]) : (Sql){0};
    return emit_operator(e, op, call, left, right);
}

/* IS [NOT] DISTINCT FROM, which is also how grouping compares its keys. */
static Sql sameness(Emitter *e, const ExprEvalStep *step)
{
    FunctionCallInfo call = step->d.func.fcinfo_data;
    const Operator *op = find_operator(call->flinfo->fn_oid);
    Sql left = take_argument(e, &call->args[0]), right = take_argument(e, &call->args[1]);
    tjit_block done = tjit_build_block(e->b, 0, (tjit_type[]){I1, I8}, 2);
    tjit_value any_null = either_null(e, left.isnull, right.isnull);
    if (any_null) {
        tjit_value both = binary(e, DO_EQ, sql_isnull(e, left), sql_isnull(e, right));
        leave_if(e, is_set(e, any_null), WITH(done, both, integer(e, I8, 0)));
    }
    left.isnull = right.isnull = NULL;
    if (!op) {
        cell_store(e, argument_cell(&call->args[0]), left);
        cell_store(e, argument_cell(&call->args[1]), right);
    }
    Sql equal = op ? emit_operator(e, op, call, left, right) : invoke(e, call, false);
    arrive(e, WITH(done, sql_as(e, equal, I1), sql_isnull(e, equal)));
    tjit_value same = tjit_build_argument(e->b, done, 0);
    return boolean(kind_of(e, step) == EEOP_DISTINCT ? negate(e, same) : same,
                   tjit_build_argument(e->b, done, 1));
}

static void emit_row_comparison(Emitter *e, const ExprEvalStep *step)
{
    FunctionCallInfo call = step->d.rowcompare_step.fcinfo_data;
    Sql order = invoke(e, call, call->flinfo->fn_strict);
    cell_put(e, result_cell(step), order);
    cells_flush(e);
    jump_if_null(e, order, step->d.rowcompare_step.jumpnull);
    leave_if(e, binary(e, DO_NE, sql_as(e, order, I32), integer(e, I32, 0)),
             to_step(e, step->d.rowcompare_step.jumpdone));
}

static Sql row_order(Emitter *e, const ExprEvalStep *step)
{
    static const Op tests[] = {[BTLessStrategyNumber] = DO_LT,
                               [BTLessEqualStrategyNumber] = DO_LE,
                               [BTGreaterEqualStrategyNumber] = DO_GE,
                               [BTGreaterStrategyNumber] = DO_GT};
    tjit_value order = sql_as(e, cell_peek(e, result_cell(step)), I32);
    Op test = tests[ROW_STRATEGY(step)];
    return boolean(binary(e, test, order, integer(e, I32, 0)), NULL);
}

static void emit_nullif(Emitter *e, const ExprEvalStep *step)
{
    FunctionCallInfo call = step->d.func.fcinfo_data;
    Cell first = argument_cell(&call->args[0]);
    Sql value = take_argument(e, &call->args[0]);
    cell_store(e, first, GUARDS_ARGUMENT(step) ? read_only(e, value) : value);
    tjit_value equal = is_exactly(e, invoke(e, call, true), true);
    value.isnull = choose(e, equal, integer(e, I8, 1), sql_isnull(e, value));
    cell_put(e, result_cell(step), value);
}

/* A cast through text. The input function sees a NULL unless it is strict. */
static void emit_text_cast(Emitter *e, const ExprEvalStep *step)
{
    FunctionCallInfo out = step->d.iocoerce.fcinfo_data_out, in = step->d.iocoerce.fcinfo_data_in;
    Sql sql = cell_take(e, result_cell(step));
    tjit_block printed = tjit_build_block(e->b, 0, (tjit_type[]){I64}, 1);
    tjit_block done = tjit_build_block(e->b, 0, (tjit_type[]){I64}, 1);
    if (sql.isnull)
        leave_if(e, is_set(e, sql.isnull),
                 WITH(in->flinfo->fn_strict ? done : printed, integer(e, I64, 0)));
    cell_store(e, argument_cell(&out->args[0]), sql);
    arrive(e, WITH(printed, invoke(e, out, false).bits));
    Sql string = {tjit_build_argument(e->b, printed, 0), I64, sql.isnull, 0};
    cell_store(e, argument_cell(&in->args[0]), string);
    arrive(e, WITH(done, invoke(e, in, false).bits));
    cell_put(e, result_cell(step), (Sql){tjit_build_argument(e->b, done, 0), I64, sql.isnull, 0});
}

/* ---- Aggregates' inputs ---- */

static void emit_deserialize(Emitter *e, const ExprEvalStep *step)
{
    FunctionCallInfo call = step->d.agg_deserialize.fcinfo_data;
    ExprContext *scratch = castNode(AggState, e->state->parent)->tmpcontext;
    cells_flush(e);
    if (kind_of(e, step) == EEOP_AGG_STRICT_DESERIALIZE)
        jump_if_null(e, cell_peek(e, argument_cell(call->args)), step->d.agg_deserialize.jumpnull);
    tjit_value memory = load_at(e, PTR, &CurrentMemoryContext);
    store_at(e, pointer(e, scratch->ecxt_per_tuple_memory), &CurrentMemoryContext);
    cell_put(e, result_cell(step), invoke(e, call, false));
    store_at(e, memory, &CurrentMemoryContext);
}

/* The jump passes all that reads these inputs, and nothing else is held between aggregates. */
static void emit_input_check(Emitter *e, const ExprEvalStep *step)
{
    bool is_sorted = kind_of(e, step) == EEOP_AGG_STRICT_INPUT_CHECK_NULLS;
    if (is_sorted)
        cells_flush(e);
    for (int i = 0; i < step->d.agg_strict_input_check.nargs; i++) {
        Sql input = {0};
        if (is_sorted)
            input.isnull = load_at(e, I8, &step->d.agg_strict_input_check.nulls[i]);
        else
            input = cell_peek(e, argument_cell(&step->d.agg_strict_input_check.args[i]));
        jump_if_null(e, input, step->d.agg_strict_input_check.jumpnull);
    }
}

static void emit_group_check(Emitter *e, const ExprEvalStep *step)
{
    AggState *node = castNode(AggState, e->state->parent);
    int set = step->d.agg_plain_pergroup_nullcheck.setoff;
    cells_flush(e);
    leave_if(e, binary(e, DO_EQ, load_at(e, I64, &node->all_pergroups[set]), integer(e, I64, 0)),
             to_step(e, step->d.agg_plain_pergroup_nullcheck.jumpnull));
}

/* ---- The executor's helpers ---- */

/* Each takes the state and the step, and some the context and then a slot. */
static const void *const helpers[EEOP_LAST] = {
    [EACH_SOURCE(EEOP_INNER_SYSVAR)] = ExecEvalSysVar,
    [EEOP_WHOLEROW] = ExecEvalWholeRowVar,
    [EEOP_FUNCEXPR_FUSAGE] = ExecEvalFuncExprFusage,
    [EEOP_FUNCEXPR_STRICT_FUSAGE] = ExecEvalFuncExprStrictFusage,
    [EEOP_NULLTEST_ROWISNULL] = ExecEvalRowNull,
    [EEOP_NULLTEST_ROWISNOTNULL] = ExecEvalRowNotNull,
    [EEOP_PARAM_EXEC] = ExecEvalParamExec,
    [EEOP_PARAM_EXTERN] = ExecEvalParamExtern,
    [EEOP_SQLVALUEFUNCTION] = ExecEvalSQLValueFunction,
    [EEOP_CURRENTOFEXPR] = ExecEvalCurrentOfExpr,
    [EEOP_NEXTVALUEEXPR] = ExecEvalNextValueExpr,
    [EEOP_ARRAYEXPR] = ExecEvalArrayExpr,
    [EEOP_ARRAYCOERCE] = ExecEvalArrayCoerce,
    [EEOP_ROW] = ExecEvalRow,
    [EEOP_MINMAX] = ExecEvalMinMax,
    [EEOP_FIELDSELECT] = ExecEvalFieldSelect,
    [EEOP_FIELDSTORE_DEFORM] = ExecEvalFieldStoreDeForm,
    [EEOP_FIELDSTORE_FORM] = ExecEvalFieldStoreForm,
    [EEOP_DOMAIN_NOTNULL] = ExecEvalConstraintNotNull,
    [EEOP_DOMAIN_CHECK] = ExecEvalConstraintCheck,
    [EEOP_CONVERT_ROWTYPE] = ExecEvalConvertRowtype,
    [EEOP_SCALARARRAYOP] = ExecEvalScalarArrayOp,
    [EEOP_HASHED_SCALARARRAYOP] = ExecEvalHashedScalarArrayOp,
    [EEOP_XMLEXPR] = ExecEvalXmlExpr,
    [EEOP_GROUPING_FUNC] = ExecEvalGroupingFunc,
    [EEOP_SUBPLAN] = ExecEvalSubPlan,
    [EEOP_AGG_ORDERED_TRANS_DATUM] = ExecEvalAggOrderedTransDatum,
    [EEOP_AGG_ORDERED_TRANS_TUPLE] = ExecEvalAggOrderedTransTuple,
#if PG_MAJORVERSION_NUM >= 16
    [EEOP_JSON_CONSTRUCTOR] = ExecEvalJsonConstructor,
    [EEOP_IS_JSON] = ExecEvalJsonIsPredicate,
#endif
#if PG_MAJORVERSION_NUM >= 17
    [EEOP_IOCOERCE_SAFE] = ExecEvalCoerceViaIOSafe,
    [EEOP_JSONEXPR_COERCION] = ExecEvalJsonCoercion,
    [EEOP_JSONEXPR_COERCION_FINISH] = ExecEvalJsonCoercionFinish,
    [EEOP_MERGE_SUPPORT_FUNC] = ExecEvalMergeSupportFunc,
#endif
#if PG_MAJORVERSION_NUM >= 18
    [EEOP_PARAM_SET] = ExecEvalParamSet,
#endif
};

/* Both targets pass these in registers, so a helper may ignore the last. */
tjit_value call_helper(Emitter *e, const ExprEvalStep *step, const void *helper, tjit_type result)
{
    cells_release(e);
    if (helper == ExecEvalSysVar)
        return CALL(e, result, helper, e->base, pointer(e, step), e->econtext,
                    e->slots[kind_of(e, step) - EEOP_INNER_SYSVAR]);
    return CALL(e, result, helper, e->base, pointer(e, step), e->econtext);
}

/* ---- Steps ---- */

/* Of a step that only yields a value; false for any other. */
static bool evaluate(Emitter *e, const ExprEvalStep *step, Sql *out)
{
    switch (kind_of(e, step)) {
    case EACH_SOURCE(EEOP_INNER_VAR):
        *out = get_column(e, row_of(e, kind_of(e, step) - EEOP_INNER_VAR), step->d.var.attnum);
        return true;
    case EEOP_CONST:
        *out = constant(e, step->d.constval.value, step->d.constval.isnull);
        return true;
    case EEOP_FUNCEXPR:
    case EEOP_FUNCEXPR_STRICT: *out = function_result(e, step); return true;
    case EEOP_BOOL_NOT_STEP:
    case EEOP_NULLTEST_ISNULL:
    case EEOP_NULLTEST_ISNOTNULL:
    case EEOP_BOOLTEST_IS_TRUE ... EEOP_BOOLTEST_IS_NOT_FALSE: *out = tested(e, step); return true;
    case EEOP_CASE_TESTVAL:
    case EEOP_DOMAIN_TESTVAL: *out = tested_value(e, step); return true;
    case EEOP_MAKE_READONLY:
        *out = cell_peek(e, (Cell){step->d.make_readonly.value, step->d.make_readonly.isnull});
        *out = read_only(e, *out);
        return true;
    case EEOP_DISTINCT:
    case EEOP_NOT_DISTINCT: *out = sameness(e, step); return true;
    case EEOP_ROWCOMPARE_FINAL: *out = row_order(e, step); return true;
    case EEOP_AGGREF: *out = aggregate_result(e, step->d.aggref.aggno); return true;
    case EEOP_WINDOW_FUNC:
        *out = aggregate_result(e, step->d.window_func.wfstate->wfuncno);
        return true;
    default: return false;
    }
}

static void emit_step(Emitter *e, const ExprEvalStep *step)
{
    Cell whole = whole_cell(e);
    int kind = kind_of(e, step);
    Sql sql;
    switch (kind) {
    case EEOP_DONE_RETURN: emit_return(e, cell_take(e, whole)); break;
    case EACH_SOURCE(EEOP_INNER_FETCHSOME): emit_fetch(e, step, kind - EEOP_INNER_FETCHSOME); break;
    case EACH_SOURCE(EEOP_ASSIGN_INNER_VAR):
        sql = get_column(e, row_of(e, kind - EEOP_ASSIGN_INNER_VAR), step->d.assign_var.attnum);
        set_column(e, step->d.assign_var.resultnum, sql);
        break;
    case EEOP_ASSIGN_TMP: set_column(e, step->d.assign_tmp.resultnum, cell_take(e, whole)); break;
    case EEOP_ASSIGN_TMP_MAKE_RO:
        set_column(e, step->d.assign_tmp.resultnum, read_only(e, cell_take(e, whole)));
        break;
    case EEOP_BOOL_AND_STEP_FIRST ... EEOP_BOOL_AND_STEP_LAST:
        emit_connective(e, step, false, kind == EEOP_BOOL_AND_STEP_FIRST,
                        kind == EEOP_BOOL_AND_STEP_LAST);
        break;
    case EEOP_BOOL_OR_STEP_FIRST ... EEOP_BOOL_OR_STEP_LAST:
        emit_connective(e, step, true, kind == EEOP_BOOL_OR_STEP_FIRST,
                        kind == EEOP_BOOL_OR_STEP_LAST);
        break;
    case EEOP_QUAL: emit_qualifier(e, step); break;
    case EEOP_JUMP ... EEOP_JUMP_IF_NOT_TRUE: emit_jump(e, step); break;
    case EEOP_PARAM_CALLBACK: call_helper(e, step, step->d.cparam.paramfunc, NONE); break;
    case EEOP_IOCOERCE: emit_text_cast(e, step); break;
    case EEOP_NULLIF: emit_nullif(e, step); break;
    case EEOP_ROWCOMPARE_STEP: emit_row_comparison(e, step); break;
    case EEOP_SBSREF_SUBSCRIPTS:
        sql.bits = call_helper(e, step, step->d.sbsref_subscript.subscriptfunc, I8);
        leave_unless(e, is_set(e, sql.bits), to_step(e, step->d.sbsref_subscript.jumpdone));
        break;
    case EEOP_SBSREF_OLD ... EEOP_SBSREF_FETCH:
        call_helper(e, step, step->d.sbsref.subscriptfunc, NONE);
        break;
    case EEOP_AGG_STRICT_DESERIALIZE:
    case EEOP_AGG_DESERIALIZE: emit_deserialize(e, step); break;
    case EEOP_AGG_STRICT_INPUT_CHECK_ARGS:
    case EEOP_AGG_STRICT_INPUT_CHECK_NULLS: emit_input_check(e, step); break;
    case EEOP_AGG_PLAIN_PERGROUP_NULLCHECK: emit_group_check(e, step); break;
    case EEOP_AGG_PLAIN_TRANS_INIT_STRICT_BYVAL ... EEOP_AGG_PLAIN_TRANS_BYREF:
        emit_transition(e, step);
        break;
    default:
        if (evaluate(e, step, &sql))
            cell_put(e, result_cell(step), sql);
        else if (kind < EEOP_LAST && helpers[kind])
            call_helper(e, step, helpers[kind], NONE);
        else if (!emit_later_step(e, step))
            tjit_builder_fail(e->b, TJIT_ERR_UNSUPPORTED, "it has an unknown kind of step");
    }
}

static void begin_function(Emitter *e, const char *name)
{
    tjit_symbol symbol = tjit_build_declare(e->b, name, 0, I64, (tjit_type[]){PTR, PTR, PTR}, 3);
    tjit_block entry = tjit_build_function(e->b, symbol);
    e->base = tjit_build_argument(e->b, entry, 0);
    e->econtext = tjit_build_argument(e->b, entry, 1);
    e->isnull_out = tjit_build_argument(e->b, entry, 2);
    /* A subplan may change the context's slots; the expression keeps those it started with. */
    for (Source source = INNER; source < RESULT; source++)
        e->slots[source] = tjit_build_load(e->b, PTR, e->econtext, slot_offset(source));
    e->slots[RESULT] = GET(e, PTR, e->base, ExprState, resultslot);
    e->is_reachable = true;
}

static void enter_label(Emitter *e, tjit_block label)
{
    cells_release(e);
    if (e->is_reachable)
        tjit_build_jump(e->b, TO(label));
    tjit_build_enter(e->b, label);
    e->is_reachable = true;
}

void emit_expression(Emitter *e, const char *name)
{
    int count = e->state->steps_len;
    e->labels = palloc0(count * sizeof(tjit_block));
    e->written = palloc(count * sizeof(Datum *));
    e->kinds = palloc(count);
    for (int i = 0; i < count; i++) {
        e->written[i] = e->state->steps[i].resvalue;
        /* The interpreter has replaced each opcode with an address of its own. */
        e->kinds[i] = general_kind(ExecEvalStepOp(e->state, &e->state->steps[i]));
    }
    qsort(e->written, count, sizeof(Datum *), compare_addresses);

    begin_function(e, name);
    for (int i = 0; i < count; i++) {
        if (e->labels[i])
            enter_label(e, e->labels[i]);
        if (e->is_reachable)
            emit_step(e, &e->state->steps[i]);
    }
    if (e->rejected) {
        tjit_build_enter(e->b, e->rejected);
        emit_return(e, (Sql){.constant = BoolGetDatum(false)});
    }
    pfree(e->labels);
    pfree(e->written);
    pfree(e->kinds);
}
