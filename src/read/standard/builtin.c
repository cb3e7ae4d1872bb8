/* The builtin dialect: modules, and the casts that a partial lowering leaves. */
#include "read/core.h"
#include "read/verify/verify.h"

static bool parse_module(Reader *r, Operation *op)
{
    return (*r->at != '@' || tj_parse_symbol_attr(r, op, "sym_name")) &&
           tj_parse_attr_dict_with_keyword(r, op) && tj_parse_last_region(r, op);
}

static bool lower_module(Reader *r, Operation *op)
{
    if (op->regions.count != 1 || (op->is_generic && tj_region_is_empty(op, 0)))
        return tj_op_error(r, "needs one region, with one block");
    if (op->attrs.count && !tj_check_module_attrs(r, op))
        return false;
    if (r->result->num_ops == 1 && !tj_hindsight(r)->is_wrapped) {
        r->has_outer_module = true;
        return tj_read_module_region(r, op->regions.at);
    }
    Attr name = tj_find_attr(op, "sym_name");
    if (tj_needs_verifying(r, name) && !tj_declare_table(r, name))
        return false;
    uint32_t outer = tj_enter_module(r);
    bool is_read = tj_read_module_region(r, op->regions.at);
    tj_leave_module(r, outer);
    return is_read;
}

static bool parse_cast(Reader *r, Operation *op)
{
    return tj_parse_typed_operands(r, op) && tj_expect_word(r, "to") &&
           tj_parse_result_type_list(r, op) && tj_parse_attr_dict(r, op);
}

static bool has_parts_of(TypeRef type, const Value *parts, const Builder *builder)
{
    for (uint32_t i = 0; i < type->num_parts; i++)
        if (type->parts[i].type != tj_build_type(builder, parts[i]))
            return false;
    return true;
}

/* A value and its lowered form have the same parts: index and i64, a memref and its descriptor. */
static bool lower_cast(Reader *r, Operation *op)
{
    const Val *in = op->operands.at;
    TypeRef first = tj_result_type(r, op);
    if (op->operands.count == 1 && op->result_types.count == 1 &&
        (in->type->is_boxed || first->is_boxed) && in->type->kind != TYPE_POINTER &&
        first->kind != TYPE_POINTER && in->type->size_bytes == first->size_bytes) {
        Value memory = tj_frame_memory(r, first->size_bytes, 16);
        tj_store(r, *in, memory, 0, 0);
        return tj_result(r, op, tj_load(r, first, memory, 0, 0));
    }
    TJ_ARRAY(Value) parts = {0};
    bool fits = true;
    for (uint32_t i = 0; i < op->operands.count; i++)
        for (uint32_t k = 0; fits && k < in[i].type->num_parts; k++)
            fits = !in[i].type->is_boxed && TJ_PUSH(&r->local, parts, tj_parts(&in[i])[k]);
    uint32_t used = 0;
    for (uint32_t i = 0; fits && i < op->result_types.count; i++) {
        TypeRef type = op->result_types.at[i];
        fits = type->num_parts && !type->is_boxed && type->num_parts <= parts.count - used &&
               has_parts_of(type, parts.at + used, &r->builder) &&
               tj_result(r, op, tj_val_of_parts(r, type, parts.at + used));
        used += type->num_parts;
    }
    return (fits && used == parts.count) ||
           tj_needs_rewrite(r, op->start, "casts between types that are held differently");
}

const OpDef tj_builtin_ops[] = {
    {"builtin.module", parse_module, lower_module, 0, OP_IN_MODULE | OP_HAS_REGIONS, 0},
    {"builtin.unrealized_conversion_cast", parse_cast, lower_cast, VARIADIC, 0, 0},
    {0},
};
