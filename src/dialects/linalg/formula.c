/* The regions that custom syntax leaves out. Each lowers the ops that MLIR would have put there. */
#include "dialects/linalg/body.h"

#include "foreign/foreign.h"

#include <stdlib.h>

enum { MAX_PENDING = 16 };

static bool lower_as_foreign(Lowerer *l, Operation *op)
{
    Operation *outer = l->op;
    if (op->def && !(op->start = tj_padded_copy(l->scratch, tj_text_of(op->def->name))))
        return false;
    l->op = op;
    bool is_lowered = tj_lower_foreign(l, op, NULL) && tj_check_each_result(l, op);
    l->op = outer;
    return is_lowered;
}

/* An op with one result. */
static bool lower_inner(Lowerer *l, Operation *op, TypedValue *result)
{
    bool is_lowered = op->def && tj_lower_generic(l, op);
    if (tj_failed(l->diag) ||
        !(is_lowered || ((!op->def || l->is_declined) && lower_as_foreign(l, op))))
        return false;
    *result = op->results.at[0];
    return true;
}

/* Its errors name the linalg op. */
static bool apply(Lowerer *l, const char *name, TypeRef type, TypedValue *args, uint32_t count,
                  TypedValue *result)
{
    TypedValue made;
    Operation op = {.def = tj_row_named(name),
                    .start = l->op->start,
                    .is_generic = true,
                    .operands = {args, count, count},
                    .result_types = {&type, 1, 1},
                    .results = {&made, 0, 1}};
    return lower_inner(l, &op, result);
}

static const char *cast_op(TypeRef from, TypeRef to, bool is_unsigned)
{
    if (from->kind == TYPE_INDEX || to->kind == TYPE_INDEX)
        return "arith.index_cast";
    if (from->kind == TYPE_FLOAT && to->kind == TYPE_FLOAT)
        return from->bits < to->bits ? "arith.extf" : "arith.truncf";
    if (from->kind == TYPE_FLOAT)
        return is_unsigned ? "arith.fptoui" : "arith.fptosi";
    if (to->kind == TYPE_FLOAT)
        return is_unsigned ? "arith.uitofp" : "arith.sitofp";
    return from->bits > to->bits ? "arith.trunci" : is_unsigned ? "arith.extui" : "arith.extsi";
}

static bool cast(Lowerer *l, TypedValue *value, TypeRef to, bool is_unsigned)
{
    TypeRef from = value->type;
    if (from == to)
        return true;
    if (to->kind != TYPE_COMPLEX)
        return apply(l, cast_op(from, to, is_unsigned), to, value, 1, value);
    TypedValue parts[] = {*value, tj_zero(l, to->element)};
    if (from->kind == TYPE_COMPLEX &&
        !(apply(l, "complex.re", from->element, value, 1, &parts[0]) &&
          apply(l, "complex.im", from->element, value, 1, &parts[1])))
        return false;
    return cast(l, &parts[0], to->element, is_unsigned) &&
           cast(l, &parts[1], to->element, is_unsigned) &&
           apply(l, "complex.create", to, parts, 2, value);
}

enum { FOR_FLOAT, FOR_INTEGER, FOR_BOOL, FOR_COMPLEX, NUM_KINDS };
enum { RECIPROCAL_FUNCTION = 6, SQUARE_FUNCTION = 10 };

/* The op for each of ALL_FUNCTIONS but the last. */
static const char function_ops[SELECT_FUNCTION][NUM_KINDS][16] = {
    {"math.exp"},
    {"math.log"},
    {"math.absf"},
    {"math.ceil"},
    {"math.floor"},
    {"arith.negf"},
    [RECIPROCAL_FUNCTION] = {"arith.divf"},
    {"math.round"},
    {"math.sqrt"},
    {"math.rsqrt"},
    [SQUARE_FUNCTION] = {"arith.mulf"},
    {"math.tanh"},
    {"math.erf"},
    [FIRST_BINARY_FUNCTION] = {"arith.addf", "arith.addi", "arith.ori", "complex.add"},
    {"arith.subf", "arith.subi", "", "complex.sub"},
    {"arith.mulf", "arith.muli", "arith.andi", "complex.mul"},
    {"arith.divf", "arith.divsi", "", "complex.div"},
    {"", "arith.divui"},
    {"arith.maximumf", "arith.maxsi", "arith.maxsi"},
    {"arith.minimumf", "arith.minsi", "arith.minsi"},
    {"arith.maximumf", "arith.maxui", "arith.maxui"},
    {"arith.minimumf", "arith.minui", "arith.minui"},
    {"math.powf"},
};

static const char *op_for(int function, TypeRef type)
{
    if (tj_is_integer(type))
        return function_ops[function][type->bits == 1 ? FOR_BOOL : FOR_INTEGER];
    if (type->kind == TYPE_COMPLEX)
        return function_ops[function][FOR_COMPLEX];
    return type->kind == TYPE_FLOAT ? function_ops[function][FOR_FLOAT] : "";
}

static uint32_t arity_of(int function)
{
    return 1 + (function >= FIRST_BINARY_FUNCTION) + (function == SELECT_FUNCTION);
}

/* Leaves the result in `args`. */
static bool call(Lowerer *l, int function, TypedValue *args)
{
    if (function == SELECT_FUNCTION)
        return apply(l, "arith.select", args[1].type, args, 3, args);
    TypeRef type = args->type;
    const char *name = op_for(function, type);
    if (!*name)
        return tj_op_error(l, "does not apply to elements of type %s", tj_type_text(l, type));
    if (function != RECIPROCAL_FUNCTION && function != SQUARE_FUNCTION)
        return apply(l, name, type, args, arity_of(function), args);
    TypedValue left = function == SQUARE_FUNCTION ? *args : tj_float_const(l, type, 1);
    return apply(l, name, type, (TypedValue[]){left, *args}, 2, args);
}

/* `5:i32` */
static TypedValue constant_at(Lowerer *l, const char *at)
{
    char *colon;
    int64_t bits = strtoll(at, &colon, 10);
    TypeRef type = colon[1] == 'f' ? l->f64 : colon[2] == '3' ? l->i32 : l->i64;
    return tj_typed(type, tj_ir_const(&l->ir, type->machine, bits));
}

/* `*top` is just past the pending values. */
static bool evaluate(Lowerer *l, const NamedFormula *formula, Text word, TypedValue **top)
{
    switch (*word.at) {
    case '%': *(*top)++ = l->region->args.at[word.at[1] - '0']; return true;
    case '=': *(*top)++ = constant_at(l, word.at + 1); return true;
    case '#': return tj_linalg_index(l, word.at[1] - '0', (*top)++);
    default: break;
    }
    if (tj_starts_with(word, "cast")) {
        bool is_unsigned =
            tj_text_is(word, "cast") ? formula->is_unsigned : tj_text_is(word, "cast_unsigned");
        --*top;
        return cast(l, *top - 1, (*top)->type, is_unsigned);
    }
    int function = tj_word_index(word, ALL_FUNCTIONS);
    function = function < 0 ? formula->function : function;
    *top -= arity_of(function) - 1;
    return call(l, function, *top - 1);
}

static bool yield(Lowerer *l, RegionCall *call, TypedValue value)
{
    call->yielded = (TypedValues){tj_arena_copy(&l->local, &value, sizeof value), 1};
    return call->has_yielded = call->yielded.at != NULL;
}

static bool read_formula(Lowerer *l, const Operation *op, const Region *region, RegionCall *call)
{
    (void)op;
    const NamedFormula *formula = region->at;
    TypedValue pending[MAX_PENDING] = {0}, *top = pending;
    for (const char *words = formula->spelling; *words;)
        if (!evaluate(l, formula, tj_next_word(&words), &top))
            return false;
    return yield(l, call, *pending);
}

Region tj_linalg_formula_region(const NamedFormula *formula)
{
    return (Region){.read = read_formula, .at = formula};
}

/* That of `linalg.reduce` takes its last output first. That of `linalg.map` takes no output. */
static bool read_payload(Lowerer *l, const Operation *op, const Region *region, RegionCall *call)
{
    Operation *payload = region->source, *outer = l->op;
    const TypedValue *args = call->args.at;
    uint32_t count = op->operands.count;
    bool reduces = tj_is_op_among(op->def, "linalg.reduce");
    if (!count || call->args.count != count)
        return tj_op_error(l, "needs an output");
    payload->operands.count = payload->result_types.count = payload->results.count = 0;
    for (uint32_t i = !reduces; i < count; i++)
        if (!TJ_PUSH(l->scratch, payload->operands, args[(i + count - 1) % count]))
            return false;
    TypedValue result;
    l->op = payload;
    bool is_lowered =
        tj_add_result_type(l, payload, args[count - 1].type) && lower_inner(l, payload, &result);
    l->op = outer;
    return is_lowered && yield(l, call, result);
}

Region tj_linalg_payload_region(Operation *payload)
{
    return (Region){.read = read_payload, .source = payload, .at = payload->start};
}
