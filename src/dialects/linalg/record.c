/* Reads an op's region once, into blocks of its own whose arguments are placeholders, and notes
 * each op as a step. If all of them only compute, the blocks are taken back and the steps are the
 * body.
 *
 * Some ops never reach `tap`, such as foreign ones. They show as IR that no step accounts for. */
#include "dialects/linalg/body.h"

#include "lower/floats/floats.h"
#include "lower/tensor/state.h"

const char tj_linalg_yield[] = "linalg.yield";

typedef struct Recorder {
    Script script;
    TJ_ARRAY(TypedValue) values; /* of each step */
    TJ_ARRAY(TypedValue) captures;
    TypedValue *indices;
    uint32_t num_loops;
    bool is_script; /* so far */
    Value first;    /* lower values are from outside */
    Value end;      /* of the IR that the steps account for */
    BlockId block;
} Recorder;

TypeRef tj_signless(Lowerer *l, TypeRef type)
{
    TypeRef signless = type->signedness ? tj_type_integer(l, type->bits, SIGNLESS) : NULL;
    return signless ? signless : type;
}

static bool is_number(TypeRef type)
{
    return tj_is_integer(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX;
}

/* These give a step's number. What they cannot do clears `is_script`. */

static uint16_t add_step(Lowerer *l, Recorder *r, Step step, TypedValue value)
{
    step.type = value.type = tj_signless(l, value.type);
    r->is_script = r->is_script && is_number(step.type) && r->values.count < MAX_STEPS &&
                   TJ_PUSH(&l->local, r->script.steps, step) &&
                   TJ_PUSH(&l->local, r->values, value);
    return (uint16_t)(r->values.count - 1);
}

static bool is_constant(const Lowerer *l, const TypedValue *value, int64_t *bits)
{
    if (!is_number(value->type) || value->type->num_parts > MAX_CONSTANT_PARTS)
        return false;
    for (uint32_t i = 0; i < value->type->num_parts; i++)
        if (!tj_is_const(l, tj_parts(value)[i], &bits[i]))
            return false;
    return true;
}

static uint16_t capture(Lowerer *l, Recorder *r, TypedValue value)
{
    for (uint32_t i = 0; i < value.type->num_parts; i++)
        r->is_script &= tj_parts(&value)[i] < r->first;
    r->is_script = r->is_script && TJ_PUSH(&l->local, r->captures, value);
    return add_step(l, r, (Step){.kind = STEP_INPUT, .number = r->script.num_inputs++}, value);
}

static uint16_t step_of(Lowerer *l, Recorder *r, TypedValue value)
{
    if (!r->is_script)
        return 0;
    value.type = tj_signless(l, value.type);
    Step constant = {.kind = STEP_CONSTANT};
    if (is_constant(l, &value, constant.bits))
        return add_step(l, r, constant, value);
    for (uint32_t i = r->values.count; i--;)
        if (r->values.at[i].type == value.type &&
            !memcmp(tj_parts(&r->values.at[i]), tj_parts(&value),
                    value.type->num_parts * sizeof(Value)))
            return (uint16_t)i;
    return capture(l, r, value);
}

static uint16_t add_index_op(Lowerer *l, Recorder *r, const char *name, uint16_t a, uint16_t b)
{
    Step step = {
        .kind = STEP_APPLY, .def = tj_row_named(name), .operands = {a, b}, .num_operands = 2};
    return add_step(l, r, step, tj_typed(l->index, 0));
}

static uint16_t add_affine_op(Lowerer *l, Recorder *r, AffineCode code, uint16_t a, uint16_t b)
{
    static const char names[][20] = {
        [AFFINE_ADD] = "arith.addi",           [AFFINE_SUB] = "arith.subi",
        [AFFINE_MUL] = "arith.muli",           [AFFINE_FLOOR_DIV] = "arith.floordivsi",
        [AFFINE_CEIL_DIV] = "arith.ceildivsi", [AFFINE_MIN] = "arith.minsi",
        [AFFINE_MAX] = "arith.maxsi"};
    if (code != AFFINE_MOD)
        return add_index_op(l, r, names[code], a, b);
    uint16_t quotient = add_affine_op(l, r, AFFINE_FLOOR_DIV, a, b);
    return add_affine_op(l, r, AFFINE_SUB, a, add_affine_op(l, r, AFFINE_MUL, quotient, b));
}

/* Its lowering has left its program in op->numbers. */
static void record_affine(Lowerer *l, Recorder *r, const Operation *op)
{
    uint16_t *stack = TJ_NEW(&l->local, uint16_t, op->numbers.count);
    uint32_t depth = 0;
    r->is_script &= stack != NULL;
    for (uint32_t i = 0; r->is_script && i < op->numbers.count; i++) {
        AffineCode code = (AffineCode)op->numbers.at[i];
        if (code > AFFINE_OPERAND) {
            depth--;
            stack[depth - 1] = add_affine_op(l, r, code, stack[depth - 1], stack[depth]);
            continue;
        }
        int64_t number = op->numbers.at[++i];
        stack[depth++] = step_of(l, r,
                                 code == AFFINE_OPERAND ? op->operands.at[number]
                                                        : tj_int_const(l, l->index, number));
    }
    if (r->is_script && depth && r->script.steps.at[*stack].kind == STEP_APPLY &&
        !r->values.at[*stack].one)
        r->values.at[*stack] = *op->results.at;
}

static uint16_t flags_of(Lowerer *l, const Operation *op)
{
    unsigned flags = tj_attr_flags(l, tj_fast_math_attr(op), FAST_MATH_WORDS " fast");
    if (l->options->is_fast_math && tj_family(op->def) == FAMILY_FLOAT)
        flags |= FLOAT_REASSOCIATE | FLOAT_CONTRACT;
    return (uint16_t)(flags > ALL_FAST_MATH ? ALL_FAST_MATH : flags);
}

static int number_of(Lowerer *l, const Operation *op)
{
    Attr predicate = tj_find_attr(op, "predicate");
    if (tj_family(op->def) == FAMILY_FLOAT_COMPARE)
        return tj_float_predicate(l, op);
    if (tj_family(op->def) == FAMILY_INT_COMPARE || tj_is_op_among(op->def, "index.cmp"))
        return tj_attr_enum(l, predicate, "eq ne slt sle sgt sge ult ule ugt uge");
    return tj_is_op_among(op->def, "arith.truncf arith.scaling_truncf") ? tj_rounding(l, op) : 0;
}

static void record_arithmetic(Lowerer *l, Recorder *r, const Operation *op)
{
    int64_t bits[MAX_CONSTANT_PARTS];
    if (op->results.count == 1 && is_constant(l, op->results.at, bits))
        return;
    Step step = {.kind = STEP_APPLY,
                 .def = op->def,
                 .number = (uint32_t)number_of(l, op),
                 .num_operands = (uint16_t)op->operands.count,
                 .flags = flags_of(l, op)};
    r->is_script &= op->operands.count && op->operands.count <= MAX_STEP_OPERANDS;
    for (uint32_t i = 0; r->is_script && i < op->operands.count; i++)
        step.operands[i] = step_of(l, r, op->operands.at[i]);
    uint16_t first = add_step(l, r, step, op->results.at[0]);
    if (op->results.count > 1)
        add_step(l, r, (Step){.kind = STEP_SECOND, .operands = {first}, .num_operands = 1},
                 op->results.at[1]);
}

static bool has_only_numbers(const Operation *op)
{
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!is_number(op->operands.at[i].type))
            return false;
    return true;
}

/* StableHLO's lowering passes each scalar of a reduction through a tensor of rank 0. That needs no
 * step, since the same scalar comes out again. */
static bool only_wraps(Lowerer *l, const Operation *op)
{
    if (op->operands.count != 1)
        return false;
    const View *view = tj_known_view(l, op->operands.at);
    return view ? view->splat.type && tj_is_op_among(op->def, "tensor.extract")
                : tj_is_op_among(op->def, "tensor.from_elements");
}

static bool is_accounted_for(const Lowerer *l, const Recorder *r)
{
    for (Value value = r->end; value < l->ir.function.num_ops; value++)
        if (!tj_op_is(tj_ir_op(&l->ir, value), IS_FLOATING))
            return false;
    return l->ir.block == r->block;
}

static bool tap(Lowerer *l, Operation *op)
{
    RegionCall *call = l->region;
    Recorder *r = call->context;
    bool is_arithmetic = tj_is_op_among(op->def, "arith. math. complex. index.");
    bool is_affine =
        !is_arithmetic && tj_is_op_among(op->def, "affine.apply affine.min affine.max");
    bool computes =
        has_only_numbers(op) &&
        (is_arithmetic || is_affine ||
         tj_is_op_among(op->def, "linalg.yield linalg.index builtin.unrealized_conversion_cast"));
    r->is_script &= is_accounted_for(l, r) && !(op->def->traits & TRAIT_OLDER) &&
                    (computes || only_wraps(l, op));
    call->lower = NULL;
    if (!tj_lower_checked(l, op) || tj_failed(l->diag))
        return r->is_script = false;
    if (r->is_script && is_arithmetic)
        record_arithmetic(l, r, op);
    else if (r->is_script && is_affine)
        record_affine(l, r, op);
    r->end = l->ir.function.num_ops;
    r->block = l->ir.block;
    call->lower = r->is_script ? tap : NULL;
    return true;
}

bool tj_linalg_index(Lowerer *l, int64_t loop, TypedValue *index)
{
    const RegionCall *call = l->region;
    while (call && call->terminator != tj_linalg_yield)
        call = call->parent;
    if (!call)
        return tj_op_error(l, "must be in the body of a linalg op");
    Recorder *r = call->context;
    if ((uint64_t)loop >= r->num_loops)
        return tj_op_error(l, "asks for loop %lld of an op that has %u", (long long)loop,
                           r->num_loops);
    if (!r->indices[loop].type) {
        r->indices[loop] = tj_typed(l->index, tj_ir_forward(&l->ir, TY_I64));
        add_step(l, r, (Step){.kind = STEP_INDEX, .number = (uint32_t)loop}, r->indices[loop]);
    }
    *index = r->indices[loop];
    return true;
}

static TypedValue *make_args(Lowerer *l, const Linalg *linalg, Recorder *r)
{
    const Operation *op = linalg->op;
    TypedValue *args = TJ_NEW(&l->local, TypedValue, op->operands.count);
    bool needs_dominance = l->needs_dominance;
    for (uint32_t i = 0; args && i < op->operands.count; i++) {
        if (!tj_make_placeholder(l, &args[i], tj_linalg_element(op->operands.at[i].type)))
            return NULL;
        Step step = {.kind = STEP_INPUT, .number = i};
        if (i >= linalg->num_inputs)
            step = (Step){.kind = STEP_OUTPUT, .number = i - linalg->num_inputs};
        add_step(l, r, step, args[i]);
    }
    l->needs_dominance = needs_dominance;
    return args;
}

static bool record_yields(Lowerer *l, const Linalg *linalg, Recorder *r, TypedValues yielded)
{
    uint32_t count = r->script.num_outputs;
    TypeRef *types = TJ_NEW(&l->local, TypeRef, count);
    uint16_t *steps = TJ_NEW(&l->local, uint16_t, count);
    if (!types || !steps)
        return false;
    for (uint32_t i = 0; i < count; i++)
        types[i] = linalg->op->operands.at[linalg->num_inputs + i].type->element;
    if (!tj_check_types(l, yielded, types, count, "yielded values"))
        return false;
    for (uint32_t i = 0; i < count; i++)
        steps[i] = step_of(l, r, yielded.at[i]);
    for (uint32_t i = 0; i < count; i++)
        add_step(l, r, (Step){.kind = STEP_YIELD, .operands = {steps[i]}, .num_operands = 1},
                 yielded.at[i]);
    return true;
}

/* The function as it was before the region. */
typedef struct Mark {
    BlockId block;
    uint32_t num_ops, num_blocks, num_edges, num_uses, num_events, num_deferred;
} Mark;

static Mark mark_of(const Lowerer *l)
{
    const Function *function = &l->ir.function;
    const Tensors *t = l->tensors;
    return (Mark){
        l->ir.block,   function->num_ops,       function->num_blocks,     function->num_edges,
        l->uses.count, t ? t->events.count : 0, t ? t->deferred.count : 0};
}

/* Opens the marked block again. A source may remember the numbers of blocks and of floating values,
 * so the first become blocks that were never begun, and the second stay. */
static void take_back(Lowerer *l, const Mark *mark)
{
    Function *function = &l->ir.function;
    for (Op *op = function->ops + mark->num_ops; op < function->ops + function->num_ops; op++)
        if (!tj_op_is(op, IS_FLOATING))
            *op = (Op){.code = OP_NOP};
    for (BlockId id = mark->num_blocks; id < function->num_blocks; id++)
        function->blocks[id] = (Block){0};
    Value first = function->blocks[mark->block].first;
    function->blocks[mark->block] = (Block){.first = first, .end = first};
    function->num_edges = mark->num_edges;
    l->ir.block = mark->block;

    uint32_t num_uses = mark->num_uses;
    for (uint32_t i = num_uses; i < l->uses.count; i++) {
        BlockUse use = l->uses.at[i];
        use.block = mark->block;
        if (use.definition < mark->num_blocks && use.definition != use.block)
            l->uses.at[num_uses++] = use;
    }
    l->uses.count = num_uses;
}

/* Those of only_wraps, whose ops have been taken back. */
static void forget_tensors(Lowerer *l, const Mark *mark)
{
    if (!l->tensors)
        return;
    l->tensors->events.count = mark->num_events;
    l->tensors->deferred.count = mark->num_deferred;
}

static bool read_region(Lowerer *l, const Linalg *linalg, Recorder *r, Reading *reading)
{
    Operation owner = *linalg->op;
    Region region = linalg->region;
    owner.regions.at = &region;
    owner.regions.count = 1;
    if (!(reading->args = make_args(l, linalg, r)))
        return false;
    RegionCall call = {
        .args = {reading->args, linalg->omits_outputs ? linalg->num_inputs : owner.operands.count},
        .terminator = tj_linalg_yield,
        .context = r,
        .lower = r->is_script ? tap : NULL,
        .builds_ir = true};
    /* Such a region takes the stack of several ordinary ones. */
    enum { FURTHER_LEVELS = 4 };
    l->depth += FURTHER_LEVELS;
    bool is_read = tj_read_allocation_scope(l, &owner, &call, true);
    l->depth -= FURTHER_LEVELS;
    if (!is_read)
        return false;
    if (!call.has_yielded)
        return tj_op_error(l, "needs its region to end with '%s'", tj_linalg_yield);
    r->is_script &= is_accounted_for(l, r);
    reading->yielded = call.yielded;
    return record_yields(l, linalg, r, call.yielded);
}

static Script *keep_script(Lowerer *l, Script script)
{
    script.steps.at = tj_arena_copy(&l->local, script.steps.at, script.steps.count * sizeof(Step));
    script.steps.capacity = script.steps.count;
    return script.steps.at ? tj_arena_copy(&l->local, &script, sizeof script) : NULL;
}

bool tj_linalg_read_body(Lowerer *l, const Linalg *linalg, Reading *reading)
{
    enum { ROOM = 8 }; /* for most bodies; the arena would keep it until the function ends */
    Step steps[ROOM];
    TypedValue values[ROOM];
    IrBuilder *b = &l->ir;
    Mark mark = mark_of(l);
    BlockId rest = tj_ir_new_block(b);
    *reading = (Reading){.first = tj_ir_new_block(b)};
    Recorder r = {.script = {.steps = {steps, 0, ROOM},
                             .num_inputs = linalg->num_inputs,
                             .num_outputs = linalg->op->operands.count - linalg->num_inputs},
                  .values = {values, 0, ROOM},
                  .indices = TJ_NEW_ZEROED(&l->local, TypedValue, linalg->num_loops),
                  .num_loops = linalg->num_loops,
                  .is_script = true,
                  .first = b->function.num_ops,
                  .block = reading->first};
    if (tj_failed(l->diag))
        return false;
    tj_ir_jump(b, tj_plain_edge(rest));
    tj_ir_begin_block(b, reading->first);
    r.end = b->function.num_ops;
    bool is_read = read_region(l, linalg, &r, reading);
    /* After a failure the op may be tried again, as an older or a foreign one. */
    if (!is_read || r.is_script) {
        take_back(l, &mark);
        if (is_read)
            forget_tensors(l, &mark);
        reading->captures = (TypedValues){r.captures.at, r.captures.count};
        return is_read && (reading->script = keep_script(l, r.script));
    }
    reading->indices = r.indices;
    reading->after = tj_ir_new_block(b);
    tj_ir_jump(b, tj_plain_edge(reading->after));
    tj_ir_begin_block(b, rest);
    return true;
}
