/* Ops by handle, memory accesses and calls. */
#include "dialects/llvm/llvm.h"
#include "dialects/older/older.h"
#include "foreign/foreign.h"
#include "front/builder/transcript.h"
#include "lower/coerce.h"

static Operation *start_op(tjit_builder *b)
{
    tj_clear_operation(&b->op);
    return &b->op;
}

bool tj_builder_add_operands(tjit_builder *b, Operation *op, const tjit_value *values, size_t count)
{
    if ((TJ_UNLIKELY(!values || count > op->operands.capacity) &&
         !tj_builder_has_array(b, values, count)) ||
        !TJ_RESERVE(&b->scratch, op->operands, count))
        return false;
    for (size_t i = 0; values && i < count; i++)
        if (!tj_builder_use(b, values[i], &op->operands.at[i]))
            return false;
    op->operands.count = (uint32_t)count;
    return true;
}

static bool add_result_types(tjit_builder *b, Operation *op, tjit_type result)
{
    Lowerer *l = tj_lowerer_of(b);
    TypeRef type = tj_builder_any_type(b, result);
    if (!type || (type->kind != TYPE_TUPLE && type->kind != TYPE_NONE))
        return tj_add_result_type(l, op, type);
    for (uint32_t i = 0; i < type->num_members; i++)
        if (!tj_add_result_type(l, op, type->members[i].type))
            return false;
    return true;
}

/* On scalars the lowerings infer it themselves. */
static bool infer_vector_result(Lowerer *l, Operation *op)
{
    TypeRef type = op->operands.at[op->operands.count - 1].type;
    bool compares =
        tj_family(op->def) == FAMILY_INT_COMPARE || tj_family(op->def) == FAMILY_FLOAT_COMPARE;
    return tj_add_result_type(l, op, compares ? tj_type_like(l, type, l->i1) : type);
}

bool tj_builder_add_own_attrs(Lowerer *l, Operation *op, tjit_op handle)
{
    return !handle->attrs || tj_parse_dictionary(TJ_PARSER_AT(l, handle->attrs), op);
}

/* As the row would, but with the predicate already decoded. */
static bool lower_compare(Lowerer *l, Operation *op, unsigned predicate)
{
    const TypedValue *in = op->operands.at;
    bool is_int = tj_family(op->def) == FAMILY_INT_COMPARE;
    return tj_check_operands(l, op, is_int ? TYPE_POINTER : TYPE_FLOAT) &&
           tj_result(l, op,
                     tj_typed(l->i1, is_int ? tj_int_compare(l, predicate, in[0], in[1])
                                            : tj_float_compare(l, predicate, in[0], in[1])));
}

static bool lower_by_row(Lowerer *l, Operation *op, tjit_op handle)
{
    if (!op->result_types.count && op->operands.count) {
        bool is_vector = op->operands.at[op->operands.count - 1].type->kind == TYPE_VECTOR;
        if (!is_vector && handle->predicate != NO_PREDICATE && op->operands.count == 2)
            return lower_compare(l, op, (unsigned)handle->predicate);
        if (is_vector && op->def->traits & TRAIT_ELEMENTWISE && !infer_vector_result(l, op))
            return false;
    }
    return tj_builder_add_own_attrs(l, op, handle) && tj_lower_generic(l, op);
}

/* A host's MLIR may be an earlier one. If that row fails as well, the first error stands. */
static bool lower_as_older(Lowerer *l, Operation *op)
{
    const OpDef *older = op->regions.count ? NULL : tj_find_older_row(tj_word_at(op->start));
    if (!older || older == op->def || l->diag->status != TJIT_ERR_INPUT)
        return false;
    Diag first = *l->diag;
    l->diag->status = TJIT_OK;
    op->def = older;
    op->results.count = op->segments.count = 0;
    if (!(older->traits & TRAIT_ENDS_BLOCK) && tj_lower_generic(l, op) && !tj_failed(l->diag))
        return true;
    *l->diag = first;
    return false;
}

bool tj_builder_lower_otherwise(tjit_builder *b, Operation *op, const void *form)
{
    Lowerer *l = tj_lowerer_of(b);
    if (tj_failed(&b->diag))
        return op->def && l->op == op && lower_as_older(l, op);
    if (op->def && !l->is_declined)
        return tj_op_error(l, "is not well formed");
    uint32_t misses_before = tj_store_misses(l->module->store);
    l->ir.source = tj_builder_source(b, tj_word_at(op->start));
    bool is_lowered = tj_lower_foreign(l, op, form);
    l->ir.source = b->location - 1;
    b->num_misses += tj_store_misses(l->module->store) - misses_before;
    return is_lowered;
}

static bool lower(tjit_builder *b, Operation *op, tjit_op handle)
{
    enum { STRUCTURAL = TRAIT_ENDS_BLOCK | TRAIT_IN_MODULE | TRAIT_REGIONS | TRAIT_SUCCESSORS };
    Lowerer *l = tj_lowerer_of(b);
    Operation *outer = l->op;
    BlockId block = l->ir.block;
    Value first = l->ir.function.num_ops;
    op->def = handle->def;
    op->start = handle->name;
    op->is_generic = true;
    l->op = op;
    if (TJ_UNLIKELY(op->def && op->def->traits & STRUCTURAL))
        tj_unsupported(
            l, "has regions, ends a block or belongs in a module; use tjit_build_operation()");
    else if (TJ_UNLIKELY(op->def ? !lower_by_row(l, op, handle)
                                 : tj_builder_add_own_attrs(l, op, handle)))
        tj_builder_lower_otherwise(b, op, handle);
    if (TJ_UNLIKELY(l->ir.block != block))
        tj_builder_claim_ops(b, handle, first);
    l->op = outer;
    return !tj_failed(&b->diag);
}

static tjit_value define_several(tjit_builder *b, const Operation *op)
{
    Lowerer *l = tj_lowerer_of(b);
    TypeRef *members = TJ_NEW(&l->local, TypeRef, op->results.count);
    for (uint32_t i = 0; members && i < op->results.count; i++)
        members[i] = op->results.at[i].type;
    TypeRef type = members ? tj_type_struct(l, members, op->results.count, false) : NULL;
    if (!type)
        return NULL;
    TypedValue whole = tj_undef(l, type);
    for (uint32_t i = 0; i < op->results.count; i++)
        whole = tj_insert(l, whole, i, op->results.at[i]);
    return tj_builder_define(b, whole);
}

static tjit_value define_results(tjit_builder *b, const Operation *op)
{
    if (TJ_LIKELY(op->results.count == 1))
        return tj_builder_define(b, op->results.at[0]);
    return op->results.count ? define_several(b, op) : NULL;
}

bool tj_builder_check_op(tjit_builder *b, tjit_op op)
{
    return TJ_LIKELY(op && op->context == b->context) ||
           TJ_MISUSE(b, op ? "an op belongs to another context" : "an op is NULL");
}

static inline bool start_by_handle(tjit_builder *b, tjit_op op)
{
    return tj_in_block(b) && tj_builder_check_op(b, op);
}

static tjit_value build_op(tjit_builder *builder, tjit_op op, tjit_type result,
                           const tjit_value *operands, size_t count)
{
    Operation *operation = start_op(builder);
    if (!tj_builder_add_operands(builder, operation, operands, count) ||
        (result != TJIT_TYPE_NONE && !add_result_types(builder, operation, result)) ||
        !lower(builder, operation, op))
        return NULL;
    tjit_value value = define_results(builder, operation);
    if (tj_is_recording(builder))
        tj_record_op(builder, value, operation->results.count, op, operands, count);
    return value;
}

tjit_value tjit_build_op(tjit_builder *builder, tjit_op op, tjit_type result,
                         const tjit_value *operands, size_t count)
{
    return start_by_handle(builder, op) ? build_op(builder, op, result, operands, count) : NULL;
}

tjit_value tjit_build_unary(tjit_builder *builder, tjit_op op, tjit_type result, tjit_value operand)
{
    return tjit_build_op(builder, op, result, &operand, 1);
}

static bool is_plain(const Lowerer *l, tjit_op op, TypeRef type)
{
    return (type == l->i64 || type == l->index || type == l->f64 || type == l->i32 ||
            type == l->f32) &&
           op->plain_types >> type->machine & 1;
}

/* Most of a query's ops are one op of the IR, and need no Operation. */
tjit_value tjit_build_binary(tjit_builder *builder, tjit_op op, tjit_value left, tjit_value right)
{
    if (!start_by_handle(builder, op))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    const BuiltValue *a = tj_builder_find(builder, left);
    const BuiltValue *b = tj_builder_find(builder, right);
    if (!a || !b)
        return NULL;
    TypeRef type = a->val.type;
    if (type != b->val.type || !is_plain(l, op, type) || TJ_UNLIKELY(builder->transcript))
        return build_op(builder, op, TJIT_TYPE_NONE, (tjit_value[]){left, right}, 2);
    if (op->predicate == NO_PREDICATE)
        return tj_builder_define(
            builder, tj_typed(type, tj_ir_binary(&l->ir, op->code, a->val.one, b->val.one)));
    Value holds = tj_ir_compare(&l->ir, op->code, (unsigned)op->predicate, a->val.one, b->val.one);
    return tj_builder_define(builder, tj_typed(l->i1, holds));
}

/* Opens a call whose first operand is an address. */
static inline bool start_at(tjit_builder *b, tjit_value address, TypedValue *out)
{
    return tj_in_block(b) &&
           tj_builder_use_as(b, address, tj_lowerer_of(b)->ptr, "an address", out);
}

tjit_value tjit_build_load(tjit_builder *builder, tjit_type type, tjit_value address,
                           int64_t offset)
{
    TypedValue from;
    TypeRef found = start_at(builder, address, &from) ? tj_builder_type(builder, type) : NULL;
    if (!found)
        return NULL;
    tjit_value value =
        tj_builder_define(builder, tj_load(tj_lowerer_of(builder), found, from.one, offset, 0));
    if (tj_is_recording(builder))
        tj_record_load(builder, value, address, offset);
    return value;
}

void tjit_build_store(tjit_builder *builder, tjit_value value, tjit_value address, int64_t offset)
{
    TypedValue to;
    TypedValue stored;
    if (!start_at(builder, address, &to) || !tj_builder_use(builder, value, &stored))
        return;
    if (tj_is_recording(builder))
        tj_record_store(builder, value, address, offset);
    tj_store(tj_lowerer_of(builder), stored, to.one, offset, 0);
}

tjit_value tjit_build_element(tjit_builder *builder, tjit_value address, tjit_value index,
                              int64_t stride)
{
    TypedValue base;
    TypedValue position;
    if (!start_at(builder, address, &base) || !tj_builder_use(builder, index, &position))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    if (!tj_is_integer(position.type)) {
        TJ_INVALID(builder, "an index must be an integer, not %s", tj_type_text(l, position.type));
        return NULL;
    }
    Value wide = tj_llvm_index(l, position, true);
    int64_t known;
    base.one = tj_is_const(l, wide, &known)
                   ? tj_offset_address(l, base.one, (int64_t)((uint64_t)known * (uint64_t)stride))
                   : tj_ir_binary(&l->ir, OP_ADD, base.one, tj_ir_scaled(&l->ir, wide, stride));
    tjit_value value = tj_builder_define(builder, base);
    if (tj_is_recording(builder))
        tj_record_element(builder, value, address, index, stride);
    return value;
}

static bool describe_call(tjit_builder *b, Operation *op, tjit_type result)
{
    Lowerer *l = tj_lowerer_of(b);
    if (result != TJIT_TYPE_NONE && !tj_add_result_type(l, op, tj_builder_type(b, result)))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!TJ_PUSH(l->scratch, op->passing, tj_builder_passing(op->operands.at[i].type)))
            return false;
    op->is_generic = false;
    return true;
}

static bool describe_c_call(tjit_builder *b, Operation *op, SymbolId symbol)
{
    Lowerer *l = tj_lowerer_of(b);
    TypeRef type = tj_call_type(l, tj_operands_from(op, 0), op->result_types.at,
                                op->result_types.count, false);
    if (!type || !TJ_PUSH(l->scratch, op->passing, (Passing){0}) ||
        !tj_pass_structs_as_c(l, type, op->passing.at))
        return false;
    const SymbolInfo *info = tj_symbol_info(l, symbol);
    if (!symbol || tj_passing_has(info->passing, info->type, PASS_COERCED))
        return true;
    Passing *wanted = TJ_NEW_ZEROED(&l->local, Passing, info->type->num_members);
    return wanted && tj_pass_structs_as_c(l, info->type, wanted) &&
           (!tj_passing_has(wanted, info->type, PASS_COERCED) ||
            TJ_INVALID(b, "@%s is declared without TJIT_SYMBOL_C_STRUCTS",
                       l->module->symbols.at[symbol].name));
}

static tjit_value build_call(tjit_builder *builder, tjit_value callee, tjit_type result,
                             const tjit_value *arguments, size_t count, bool has_c_structs)
{
    static const OpDef row = {.name = "func.call"};
    TypedValue address;
    if (!start_at(builder, callee, &address))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    Operation *op = start_op(builder);
    if (!tj_builder_add_operands(builder, op, arguments, count) ||
        !describe_call(builder, op, result))
        return NULL;
    SymbolId symbol = builder->values.at[tj_handle_index(callee, builder->function_serial)].symbol;
    TypeRef declared = tj_symbol_info(l, symbol)->type;
    if (symbol && !declared) {
        TJ_INVALID(builder, "@%s is not a function", l->module->symbols.at[symbol].name);
        return NULL;
    }
    Call call = {.symbol = symbol,
                 .address = address.one,
                 .args = tj_operands_from(op, 0),
                 .variadic = symbol && declared->is_variadic ? declared : NULL};
    op->def = &row;
    op->start = row.name;
    Operation *outer = l->op;
    l->op = op;
    bool is_called =
        (!has_c_structs || describe_c_call(builder, op, symbol)) && tj_lower_call(l, op, &call);
    l->op = outer;
    tjit_value value = is_called ? define_results(builder, op) : NULL;
    if (tj_is_recording(builder))
        tj_record_call(builder, value, callee, symbol, arguments, count, has_c_structs);
    return value;
}

tjit_value tjit_build_call(tjit_builder *builder, tjit_value callee, tjit_type result,
                           const tjit_value *arguments, size_t count)
{
    return build_call(builder, callee, result, arguments, count, false);
}

tjit_value tjit_build_c_call(tjit_builder *builder, tjit_value callee, tjit_type result,
                             const tjit_value *arguments, size_t count)
{
    return build_call(builder, callee, result, arguments, count, true);
}
