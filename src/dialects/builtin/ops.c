/* The builtin dialect: modules, and the casts that a partial lowering leaves. */
#include "dialects/tensor/tensor.h"

static bool parse_module(Parser *p, Operation *op)
{
    return (*p->at != '@' || tj_parse_symbol_attr(p, op, "sym_name")) &&
           tj_parse_attr_dict_with_keyword(p, op) && tj_parse_last_region(p, op);
}

static bool lower_module(Lowerer *l, Operation *op)
{
    if (op->regions.count != 1 || (op->is_generic && tj_region_is_empty(op, 0)))
        return tj_op_error(l, "needs one region, with one block");
    if (op->attrs.count && !tj_check_module_attrs(l, op))
        return false;
    if (l->is_outermost) {
        l->is_outermost = false;
        l->has_outer_module = true;
        if (tj_find_attr(op, BUILT_ATTR))
            l->is_transcript = l->is_lenient = l->widens_bools = true;
        return tj_read_module_region(l, op);
    }
    Attr name = tj_find_attr(op, "sym_name");
    if (tj_needs_verifying(l, name) && !tj_declare_table(l, name))
        return false;
    uint32_t outer = tj_enter_module(l);
    bool is_read = tj_read_module_region(l, op);
    tj_leave_module(l, outer);
    return is_read;
}

static bool parse_cast(Parser *p, Operation *op)
{
    return tj_parse_typed_operands(p, op) && tj_expect_word(p, "to") &&
           tj_parse_result_type_list(p, op) && tj_parse_attr_dict(p, op);
}

static bool has_parts_of(TypeRef type, const Value *parts, const IrBuilder *builder)
{
    for (uint32_t i = 0; i < type->num_parts; i++)
        if (type->parts[i].type != tj_ir_type(builder, parts[i]))
            return false;
    return true;
}

static bool has_tensor(const Operation *op)
{
    bool found = false;
    for (uint32_t i = 0; i < op->operands.count; i++)
        found |= tj_is_tensor(op->operands.at[i].type);
    for (uint32_t i = 0; i < op->result_types.count; i++)
        found |= tj_is_tensor(op->result_types.at[i]);
    return found;
}

/* Front ends change an integer's signedness this way. */
static bool cast_tensor(Lowerer *l, Operation *op)
{
    bool is_single = op->operands.count == 1 && op->result_types.count == 1;
    TypeRef from = is_single ? op->operands.at->type : l->none, to = tj_result_type(l, op);
    if (tj_is_tensor(from) && tj_is_tensor(to) && from->element->machine == to->element->machine &&
        from->element->size_bytes == to->element->size_bytes)
        return tj_retype_tensor(l, op);
    if (from->kind == TYPE_MEMREF || from->kind == TYPE_UNRANKED)
        return tj_lower_to_tensor(l, op);
    if (is_single && (to->kind == TYPE_MEMREF || to->kind == TYPE_UNRANKED))
        return tj_lower_to_buffer(l, op);
    return tj_needs_rewrite(l, op->start, "casts between types that are held differently");
}

/* A value and its lowered form have the same parts: index and i64, a memref and its descriptor. */
static bool lower_cast(Lowerer *l, Operation *op)
{
    l->result->keeps_addresses = true;
    if (has_tensor(op))
        return cast_tensor(l, op);
    const TypedValue *in = op->operands.at;
    TypeRef first = tj_result_type(l, op);
    if (op->operands.count == 1 && op->result_types.count == 1 &&
        (in->type->is_boxed || first->is_boxed) && in->type->kind != TYPE_POINTER &&
        first->kind != TYPE_POINTER && in->type->size_bytes == first->size_bytes) {
        Value memory = tj_frame_memory(l, first->size_bytes, 16);
        tj_store(l, *in, memory, 0, 0);
        return tj_result(l, op, tj_load(l, first, memory, 0, 0));
    }
    TJ_ARRAY(Value) parts = {0};
    bool fits = true;
    for (uint32_t i = 0; i < op->operands.count; i++)
        for (uint32_t k = 0; fits && k < in[i].type->num_parts; k++)
            fits = !in[i].type->is_boxed && TJ_PUSH(&l->local, parts, tj_parts(&in[i])[k]);
    uint32_t used = 0;
    for (uint32_t i = 0; fits && i < op->result_types.count; i++) {
        TypeRef type = op->result_types.at[i];
        fits = type->num_parts && !type->is_boxed && type->num_parts <= parts.count - used &&
               has_parts_of(type, parts.at + used, &l->ir) &&
               tj_result(l, op, tj_typed_of_parts(l, type, parts.at + used));
        used += type->num_parts;
    }
    return (fits && used == parts.count) ||
           tj_needs_rewrite(l, op->start, "casts between types that are held differently");
}

const OpDef tj_builtin_ops[] = {
    {"builtin.module", parse_module, lower_module, 0, TRAIT_IN_MODULE | TRAIT_REGIONS, 0},
    {"builtin.unrealized_conversion_cast", parse_cast, lower_cast, VARIADIC, 0, 0},
    {0},
};

static bool verify_module(Lowerer *l, const Operation *op)
{
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++) {
        Text name = {attr->name, attr->length};
        if (!memchr(name.at, '.', name.length) &&
            tj_word_index(name, "sym_name sym_visibility") < 0)
            return tj_op_error(l, "needs a dialect before the attribute '%.*s'", (int)name.length,
                               name.at);
    }
    return true;
}

const OpRule tj_builtin_rules[] = {
    {"builtin.module", verify_module},
    {0},
};
