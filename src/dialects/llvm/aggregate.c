/* Members of structs and arrays: by value, and by address. */
#include "dialects/llvm/llvm.h"
#include "dialects/older/older.h"
#include "lower/scalable/scalable.h"

#include <inttypes.h>

#define DYNAMIC_INDEX INT32_MIN /* in rawConstantIndices: take the next operand */

static bool is_aggregate(TypeRef type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY;
}

/* Steps into member or element `index`, adding its offset. */
static TypeRef member(Lowerer *l, TypeRef whole, int64_t index, uint64_t *offset_bytes)
{
    if (whole->kind == TYPE_STRUCT && (uint64_t)index < whole->num_members) {
        *offset_bytes += whole->members[index].offset_bytes;
        return whole->members[index].type;
    }
    if (whole->kind == TYPE_ARRAY && (uint64_t)index < whole->count) {
        *offset_bytes += (uint64_t)index * whole->element->size_bytes;
        return whole->element;
    }
    tj_op_error(l, "asks for member %" PRId64 " of %s, which has none such", index,
                tj_type_text(l, whole));
    return NULL;
}

/* The type at the op's position (op->numbers) in `whole`. */
static TypeRef member_at(Lowerer *l, const Operation *op, TypeRef whole, uint64_t *offset_bytes)
{
    *offset_bytes = 0;
    if (!is_aggregate(whole)) {
        tj_op_error(l, "needs a struct or an array, not %s", tj_type_text(l, whole));
        return NULL;
    }
    for (uint32_t i = 0; whole && i < op->numbers.count; i++)
        whole = member(l, whole, op->numbers.at[i], offset_bytes);
    return whole;
}

/* `[1, %a]`, into op->numbers. */
static bool parse_indices(Parser *p, Operation *op, bool may_be_dynamic)
{
    if (!tj_expect(p, '['))
        return false;
    if (!may_be_dynamic && tj_eat(p, ']'))
        return true;
    do {
        int64_t index = DYNAMIC_INDEX;
        const char *start = p->at;
        if (may_be_dynamic && *start == '%') {
            if (!tj_parse_operand(p, op))
                return false;
        } else if (!tj_parse_int(p, &index)) {
            return false;
        } else if (may_be_dynamic && (index <= DYNAMIC_INDEX || index > INT32_MAX)) {
            return tj_error_at(p->l, start,
                               "this index does not fit in 32 bits; pass it as a value");
        }
        if (!TJ_PUSH(p->l->scratch, op->numbers, index))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, ']');
}

/* `%whole[0, 1] : T`. Returns the member's type. */
static TypeRef parse_position(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !parse_indices(p, op, false) || !tj_parse_attr_dict(p, op))
        return NULL;
    TypeRef whole = tj_parse_colon_type(p);
    uint64_t offset_bytes;
    return tj_resolve(p, op, op->operands.count - 1, whole)
               ? member_at(p->l, op, whole, &offset_bytes)
               : NULL;
}

static bool parse_extract(Parser *p, Operation *op)
{
    return tj_add_result_type(p->l, op, parse_position(p, op));
}

static bool parse_insert(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_expect(p, ',') ||
        !tj_resolve(p, op, 0, parse_position(p, op)))
        return false;
    tj_llvm_swap_operands(op);
    return tj_add_result_type(p->l, op, op->operands.at[0].type);
}

static bool lower_extract(Lowerer *l, Operation *op)
{
    TypedValue value = op->operands.at[0];
    uint64_t offset_bytes;
    if (!tj_llvm_find_numbers(l, op, "position") || !member_at(l, op, value.type, &offset_bytes))
        return false;
    for (uint32_t i = 0; i < op->numbers.count; i++)
        value = tj_extract(l, value, (uint64_t)op->numbers.at[i]);
    if (op->operands.at[0].type->is_boxed && !value.type->is_boxed)
        tj_end_box_use(l, op->operands.at[0]);
    return tj_result(l, op, value);
}

bool tj_llvm_check_insert(Lowerer *l, Operation *op, uint64_t *offset_bytes)
{
    if (!tj_llvm_find_numbers(l, op, "position"))
        return false;
    TypeRef type = member_at(l, op, op->operands.at[0].type, offset_bytes);
    TypeRef given = op->operands.at[1].type;
    return type && (type == given || tj_op_error(l, "puts %s in the place of %s",
                                                 tj_type_text(l, given), tj_type_text(l, type)));
}

static bool lower_insert(Lowerer *l, Operation *op)
{
    uint64_t offset_bytes;
    if (!tj_llvm_check_insert(l, op, &offset_bytes))
        return false;
    if (op->operands.at[0].type->is_boxed)
        return tj_result(l, op,
                         tj_insert_in_box(l, op->operands.at[0], offset_bytes, op->operands.at[1]));
    uint32_t depth = op->numbers.count;
    TypedValue *levels = TJ_NEW(&l->local, TypedValue, depth + 1);
    if (!levels)
        return false;
    levels[0] = op->operands.at[0];
    for (uint32_t i = 1; i < depth; i++)
        levels[i] = tj_extract(l, levels[i - 1], (uint64_t)op->numbers.at[i - 1]);
    TypedValue value = op->operands.at[1];
    while (depth--)
        value = tj_insert(l, levels[depth], (uint64_t)op->numbers.at[depth], value);
    return tj_result(l, op, value);
}

static bool parse_element_address(Parser *p, Operation *op)
{
    while (*p->at != '%') {
        if (!tj_eat_word(p, "inbounds") && !tj_eat_word(p, "nuw") &&
            tj_eat_one_of(p, "nusw none") < 0)
            break;
        tj_eat(p, '|');
    }
    if (!tj_parse_operand(p, op) || !parse_indices(p, op, true) || !tj_parse_attr_dict(p, op) ||
        !tj_expect(p, ':') || !tj_parse_function_type(p, op, 0))
        return false;
    op->type = tj_eat(p, ',') ? tj_parse_type(p) : tj_older_pointee(p, op, "','");
    return op->type != NULL;
}

/* The constant part is added last, so that it can become a displacement. */
typedef struct Address {
    Value base;
    uint64_t offset_bytes;
    uint32_t next_operand;
} Address;

static bool add_scaled(Lowerer *l, const Operation *op, Address *address, int64_t index,
                       TypeRef element)
{
    Value wide = 0;
    if (index == DYNAMIC_INDEX) {
        if (address->next_operand == op->operands.count)
            return tj_op_error(l, "has fewer operands than dynamic indices");
        TypedValue operand = op->operands.at[address->next_operand++];
        if (operand.type->kind != TYPE_INTEGER)
            return tj_op_error(l, "needs integer indices, not %s", tj_type_text(l, operand.type));
        if (!tj_llvm_is_constant(l, operand, &index))
            wide = tj_llvm_index(l, operand, true);
    }
    if (TJ_UNLIKELY(element->is_scalable)) {
        Value bytes =
            tj_ir_binary(&l->ir, OP_MUL, wide ? wide : tj_i64(l, index), tj_size_of(l, element));
        address->base = tj_ir_binary(&l->ir, OP_ADD, address->base, bytes);
    } else if (wide) {
        Value bytes = tj_ir_scaled(&l->ir, wide, (int64_t)element->size_bytes);
        address->base = tj_ir_binary(&l->ir, OP_ADD, address->base, bytes);
    } else {
        address->offset_bytes += (uint64_t)index * element->size_bytes;
    }
    return true;
}

/* Applies any index but the first, and returns the type that it selects. */
static TypeRef step_into(Lowerer *l, const Operation *op, Address *address, TypeRef whole,
                         int64_t index)
{
    if (whole->kind == TYPE_ARRAY || whole->kind == TYPE_VECTOR)
        return add_scaled(l, op, address, index, whole->element) ? whole->element : NULL;
    if (whole->is_scalable) {
        tj_op_error(l, "cannot index a struct of scalable vectors");
        return NULL;
    }
    if (index != DYNAMIC_INDEX)
        return member(l, whole, index, &address->offset_bytes);
    tj_op_error(l, "cannot index %s with a value", tj_type_text(l, whole));
    return NULL;
}

static bool lower_element_address(Lowerer *l, Operation *op)
{
    TypeRef type = tj_llvm_element_type(l, op);
    if (!type || !tj_llvm_find_numbers(l, op, "rawConstantIndices") ||
        !tj_llvm_check_operands(l, op, "p"))
        return false;
    TypedValue base = op->operands.at[0];
    Address address = {.base = base.one, .next_operand = 1};
    if (op->numbers.count && !add_scaled(l, op, &address, op->numbers.at[0], type))
        return false;
    for (uint32_t i = 1; type && i < op->numbers.count; i++)
        type = step_into(l, op, &address, type, op->numbers.at[i]);
    if (!type)
        return false;
    if (address.next_operand != op->operands.count)
        return tj_op_error(l, "has more operands than dynamic indices");
    base.one = tj_offset_address(l, address.base, (int64_t)address.offset_bytes);
    return tj_result(l, op, base);
}

const OpDef tj_llvm_aggregate_ops[] = {
    {"llvm.extractvalue", parse_extract, lower_extract, 1, TRAIT_LLVM, 0},
    {"llvm.insertvalue", parse_insert, lower_insert, 2, TRAIT_LLVM, 0},
    {"llvm.getelementptr", parse_element_address, lower_element_address, VARIADIC,
     TRAIT_ELEMENTWISE | TRAIT_LLVM, 0},
    {0},
};
