/* tensor.pad */
#include "dialects/tensor/tensor.h"

static bool parse_pad(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_flag(p, op, "nofold") && tj_expect_word(p, "low") &&
           tj_parse_mixed_list(p, op, '[') && tj_expect_word(p, "high") &&
           tj_parse_mixed_list(p, op, '[') && tj_parse_region(p, op) &&
           tj_parse_tensor_conversion(p, op, "to");
}

/* Loops that run the region for each element of the padding. `uniform` gets its value if that is
 * always the same. */
static bool pad_by_loops(Lowerer *l, Operation *op, const View *result, const View *source,
                         const Value *low, TypedValue *uniform)
{
    Value first = l->ir.function.num_ops;
    IndexNest nest;
    if (!tj_begin_index_nest(l, &nest, result->rank, result->sizes))
        return false;
    Value is_outside = tj_ir_const(&l->ir, TY_I1, 0);
    for (uint32_t i = 0; i < result->rank; i++) {
        Value inner = tj_index_sub(l, nest.indices[i], low[i]);
        is_outside = tj_ir_binary(&l->ir, OP_OR, is_outside,
                                  tj_index_compare(l, ICMP_UGE, inner, source->sizes[i]));
    }
    Guard pads = tj_begin_guard(l, is_outside, NULL, 0);
    Value first_of_body = l->ir.function.num_ops;
    if (!tj_read_element(l, op, &nest, result->element, uniform))
        return false;
    TypedValue value = *uniform;
    for (Value each = first_of_body; each < l->ir.function.num_ops; each++)
        if (tj_ir_op(&l->ir, each)->effects)
            uniform->type = NULL;
    for (uint32_t i = 0; i < value.type->num_parts; i++)
        if (tj_parts(&value)[i] >= first && tj_ir_op(&l->ir, tj_parts(&value)[i])->code != OP_CONST)
            uniform->type = NULL;
    Address at = tj_view_element(l, result, nest.indices);
    tj_store(l, value, at.base, at.offset, 0);
    tj_end_guard(l, pads);
    return tj_end_index_nest(l, &nest);
}

/* Whether the source's rows are long enough to be worth leaving out of a fill. */
static bool has_long_rows(Lowerer *l, const View *result, const View *source)
{
    enum { LONG_ROW_BYTES = 160 };
    int64_t bytes = (int64_t)result->element->size_bytes, size, padded;
    for (uint32_t i = source->rank; i-- && tj_is_const(l, source->sizes[i], &size) &&
                                    tj_is_const(l, result->sizes[i], &padded);) {
        if (__builtin_mul_overflow(bytes, size, &bytes) || bytes >= LONG_ROW_BYTES)
            return true;
        if (size != padded)
            break;
    }
    return false;
}

/* Two slabs for each dimension, which leave out what those of earlier ones have covered. */
static bool fill_border(Lowerer *l, const View *result, const View *source, const Value *low,
                        TypedValue element)
{
    View padding = tj_splat_view(l, element, result->rank, result->sizes), rest = *result;
    if (!has_long_rows(l, result, source))
        return tj_copy_view(l, result, &padding);
    for (uint32_t i = 0; i < result->rank; i++) {
        Value sizes[MAX_RANK], *offsets = tj_zeros(l, result->rank);
        memcpy(sizes, rest.sizes, result->rank * sizeof *sizes);
        Value end = tj_index_add(l, low[i], source->sizes[i]);
        Value bounds[] = {tj_i64(l, 0), low[i], end, result->sizes[i]};
        for (unsigned side = 0; side < 4; side += 2) {
            int64_t known;
            offsets[i] = bounds[side];
            sizes[i] = tj_index_sub(l, bounds[side + 1], bounds[side]);
            View slab = tj_slice(l, &rest, offsets, sizes, NULL);
            if ((!tj_is_const(l, sizes[i], &known) || known) && !tj_copy_view(l, &slab, &padding))
                return false;
        }
        offsets[i] = low[i];
        sizes[i] = source->sizes[i];
        rest = tj_slice(l, &rest, offsets, sizes, NULL);
    }
    return true;
}

/* Only reading the region shows whether a fill will do, and then nothing leads to the loops. */
static bool fill_padding(Lowerer *l, Operation *op, const View *result, const View *source,
                         const Value *low)
{
    IrBuilder *b = &l->ir;
    BlockId choice = tj_ir_new_block(b), loops = tj_ir_new_block(b), done = tj_ir_new_block(b);
    TypedValue uniform;
    tj_ir_jump(b, tj_plain_edge(choice));
    tj_ir_begin_block(b, loops);
    if (!pad_by_loops(l, op, result, source, low, &uniform))
        return false;
    tj_ir_jump(b, tj_plain_edge(done));
    tj_ir_begin_block(b, choice);
    if (uniform.type && !fill_border(l, result, source, low, uniform))
        return false;
    tj_ir_jump(b, tj_plain_edge(uniform.type ? done : loops));
    tj_ir_begin_block(b, done);
    return true;
}

static bool lower_pad(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    MixedCursor cursor = {.operand = 1};
    MixedList low, high;
    View source, result;
    if (!tj_require_operands(l, op, 1) || !tj_check_tensor(l, op->operands.at->type) ||
        !tj_check_tensor(l, type) || !tj_check_same_element(l, op->operands.at->type, type) ||
        !tj_view(l, op->operands.at, &source) ||
        !tj_take_mixed_list(l, op, "static_low", &cursor, &low) ||
        !tj_take_mixed_list(l, op, "static_high", &cursor, &high))
        return false;
    if (low.count != source.rank || high.count != source.rank || type->rank != source.rank ||
        cursor.operand != op->operands.count)
        return tj_op_error(l, "needs a low and a high padding for each dimension");
    Value sizes[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++) {
        Value either = tj_ir_binary(&l->ir, OP_OR, low.values[i], high.values[i]);
        tj_stop_unless(l, tj_index_compare(l, ICMP_SGE, either, tj_i64(l, 0)),
                       "has a negative padding: %ld and %ld", low.values[i], high.values[i]);
        bool is_static = op->operands.at->type->shape[i] != DYNAMIC && low.numbers[i] != DYNAMIC &&
                         high.numbers[i] != DYNAMIC;
        sizes[i] = tj_index_add(l, tj_index_add(l, low.values[i], source.sizes[i]), high.values[i]);
        sizes[i] = tj_declared_size(l, type, i, sizes[i], is_static);
    }
    return tj_new_buffer(l, type->element, type->rank, sizes, &result) &&
           fill_padding(l, op, &result, &source, low.values) &&
           tj_copy_into(l, &result, low.values, &source) && tj_tensor_result(l, op, &result);
}

const OpDef tj_tensor_pad_ops[] = {
    {"tensor.pad", parse_pad, lower_pad, VARIADIC, TRAIT_REGIONS, 0},
    {0},
};
