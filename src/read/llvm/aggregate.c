/* Members of structs and arrays: by value, and by address. */
#include "read/llvm/llvm.h"
#include "read/older/older.h"
#include "read/scalable/scalable.h"

#include <inttypes.h>

#define DYNAMIC_INDEX INT32_MIN /* in rawConstantIndices: take the next operand */

static bool is_aggregate(TypeRef type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY;
}

/* Steps into member or element `index`, adding its offset. */
static TypeRef member(Reader *r, TypeRef whole, int64_t index, uint64_t *offset_bytes)
{
    if (whole->kind == TYPE_STRUCT && (uint64_t)index < whole->num_members) {
        *offset_bytes += whole->members[index].offset_bytes;
        return whole->members[index].type;
    }
    if (whole->kind == TYPE_ARRAY && (uint64_t)index < whole->count) {
        *offset_bytes += (uint64_t)index * whole->element->size_bytes;
        return whole->element;
    }
    tj_op_error(r, "asks for member %" PRId64 " of %s, which has none such", index,
                tj_type_text(r, whole));
    return NULL;
}

/* The type at the op's position (op->numbers) in `whole`. */
static TypeRef member_at(Reader *r, const Operation *op, TypeRef whole, uint64_t *offset_bytes)
{
    *offset_bytes = 0;
    if (!is_aggregate(whole)) {
        tj_op_error(r, "needs a struct or an array, not %s", tj_type_text(r, whole));
        return NULL;
    }
    for (uint32_t i = 0; whole && i < op->numbers.count; i++)
        whole = member(r, whole, op->numbers.at[i], offset_bytes);
    return whole;
}

/* `[1, %a]`, into op->numbers. */
static bool parse_indices(Reader *r, Operation *op, bool may_be_dynamic)
{
    if (!tj_expect(r, '['))
        return false;
    if (!may_be_dynamic && tj_eat(r, ']'))
        return true;
    do {
        int64_t index = DYNAMIC_INDEX;
        const char *start = r->at;
        if (may_be_dynamic && *start == '%') {
            if (!tj_parse_operand(r, op))
                return false;
        } else if (!tj_parse_int(r, &index)) {
            return false;
        } else if (may_be_dynamic && (index <= DYNAMIC_INDEX || index > INT32_MAX)) {
            return tj_error_at(r, start, "this index does not fit in 32 bits; pass it as a value");
        }
        if (!TJ_PUSH(r->scratch, op->numbers, index))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, ']');
}

/* `%whole[0, 1] : T`. Returns the member's type. */
static TypeRef parse_position(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !parse_indices(r, op, false) || !tj_parse_attr_dict(r, op))
        return NULL;
    TypeRef whole = tj_parse_colon_type(r);
    uint64_t offset_bytes;
    return tj_resolve(r, op, op->operands.count - 1, whole) ? member_at(r, op, whole, &offset_bytes)
                                                            : NULL;
}

static bool parse_extract(Reader *r, Operation *op)
{
    return tj_add_result_type(r, op, parse_position(r, op));
}

static bool parse_insert(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_expect(r, ',') ||
        !tj_resolve(r, op, 0, parse_position(r, op)))
        return false;
    tj_llvm_swap_operands(op);
    return tj_add_result_type(r, op, op->operands.at[0].type);
}

static bool lower_extract(Reader *r, Operation *op)
{
    Val value = op->operands.at[0];
    uint64_t offset_bytes;
    if (!tj_llvm_find_numbers(r, op, "position") || !member_at(r, op, value.type, &offset_bytes))
        return false;
    for (uint32_t i = 0; i < op->numbers.count; i++)
        value = tj_extract(r, value, (uint64_t)op->numbers.at[i]);
    return tj_result(r, op, value);
}

bool tj_llvm_check_insert(Reader *r, Operation *op, uint64_t *offset_bytes)
{
    if (!tj_llvm_find_numbers(r, op, "position"))
        return false;
    TypeRef type = member_at(r, op, op->operands.at[0].type, offset_bytes);
    TypeRef given = op->operands.at[1].type;
    return type && (type == given || tj_op_error(r, "puts %s in the place of %s",
                                                 tj_type_text(r, given), tj_type_text(r, type)));
}

static bool lower_insert(Reader *r, Operation *op)
{
    uint64_t offset_bytes;
    if (!tj_llvm_check_insert(r, op, &offset_bytes))
        return false;
    if (op->operands.at[0].type->is_boxed)
        return tj_result(r, op,
                         tj_insert_in_box(r, op->operands.at[0], offset_bytes, op->operands.at[1]));
    uint32_t depth = op->numbers.count;
    Val *levels = TJ_NEW(&r->local, Val, depth + 1);
    if (!levels)
        return false;
    levels[0] = op->operands.at[0];
    for (uint32_t i = 1; i < depth; i++)
        levels[i] = tj_extract(r, levels[i - 1], (uint64_t)op->numbers.at[i - 1]);
    Val value = op->operands.at[1];
    while (depth--)
        value = tj_insert(r, levels[depth], (uint64_t)op->numbers.at[depth], value);
    return tj_result(r, op, value);
}

static bool parse_element_address(Reader *r, Operation *op)
{
    while (*r->at != '%') {
        if (!tj_eat_word(r, "inbounds") && !tj_eat_word(r, "nuw") &&
            tj_eat_one_of(r, "nusw none") < 0)
            break;
        tj_eat(r, '|');
    }
    if (!tj_parse_operand(r, op) || !parse_indices(r, op, true) || !tj_parse_attr_dict(r, op) ||
        !tj_expect(r, ':') || !tj_parse_function_type(r, op, 0))
        return false;
    op->type = tj_eat(r, ',') ? tj_parse_type(r) : tj_older_pointee(r, op, "','");
    return op->type != NULL;
}

/* The constant part is added last, so that it can become a displacement. */
typedef struct Address {
    Value base;
    uint64_t offset_bytes;
    uint32_t next_operand;
} Address;

static bool add_scaled(Reader *r, const Operation *op, Address *address, int64_t index,
                       TypeRef element)
{
    Value wide = 0;
    if (index == DYNAMIC_INDEX) {
        if (address->next_operand == op->operands.count)
            return tj_op_error(r, "has fewer operands than dynamic indices");
        Val operand = op->operands.at[address->next_operand++];
        if (operand.type->kind != TYPE_INTEGER)
            return tj_op_error(r, "needs integer indices, not %s", tj_type_text(r, operand.type));
        if (!tj_llvm_is_constant(r, operand, &index))
            wide = tj_llvm_index(r, operand, true);
    }
    if (TJ_UNLIKELY(element->is_scalable)) {
        Value bytes = tj_build_binary(&r->builder, OP_MUL, wide ? wide : tj_i64(r, index),
                                      tj_size_of(r, element));
        address->base = tj_build_binary(&r->builder, OP_ADD, address->base, bytes);
    } else if (wide) {
        Value bytes = tj_build_scaled(&r->builder, wide, (int64_t)element->size_bytes);
        address->base = tj_build_binary(&r->builder, OP_ADD, address->base, bytes);
    } else {
        address->offset_bytes += (uint64_t)index * element->size_bytes;
    }
    return true;
}

/* Applies any index but the first, and returns the type that it selects. */
static TypeRef step_into(Reader *r, const Operation *op, Address *address, TypeRef whole,
                         int64_t index)
{
    if (whole->kind == TYPE_ARRAY || whole->kind == TYPE_VECTOR)
        return add_scaled(r, op, address, index, whole->element) ? whole->element : NULL;
    if (whole->is_scalable) {
        tj_op_error(r, "cannot index a struct of scalable vectors");
        return NULL;
    }
    if (index != DYNAMIC_INDEX)
        return member(r, whole, index, &address->offset_bytes);
    tj_op_error(r, "cannot index %s with a value", tj_type_text(r, whole));
    return NULL;
}

static bool lower_element_address(Reader *r, Operation *op)
{
    TypeRef type = tj_llvm_element_type(r, op);
    if (!type || !tj_llvm_find_numbers(r, op, "rawConstantIndices") ||
        !tj_llvm_check_operands(r, op, "p"))
        return false;
    Val base = op->operands.at[0];
    Address address = {.base = base.one, .next_operand = 1};
    if (op->numbers.count && !add_scaled(r, op, &address, op->numbers.at[0], type))
        return false;
    for (uint32_t i = 1; type && i < op->numbers.count; i++)
        type = step_into(r, op, &address, type, op->numbers.at[i]);
    if (!type)
        return false;
    if (address.next_operand != op->operands.count)
        return tj_op_error(r, "has more operands than dynamic indices");
    base.one = tj_offset_address(r, address.base, (int64_t)address.offset_bytes);
    return tj_result(r, op, base);
}

const OpDef tj_llvm_aggregate_ops[] = {
    {"llvm.extractvalue", parse_extract, lower_extract, 1, 0, 0},
    {"llvm.insertvalue", parse_insert, lower_insert, 2, 0, 0},
    {"llvm.getelementptr", parse_element_address, lower_element_address, VARIADIC, OP_ELEMENTWISE,
     0},
    {0},
};
