/* The quant dialect. Its types are in mlir/held_types.h. */
#include "dialects/tosa/tosa.h"
#include "lower/tensor/state.h"
#include "mlir/held_types.h"

typedef enum Cast { QUANTIZE, DEQUANTIZE } Cast;

/* What decides a cast's body. Its bytes are the body's key, so it has no padding. */
typedef struct Conversion {
    TypeRef expressed, stored;
    Range range;
    uint32_t cast, is_unsigned;
} Conversion;

/* The inputs are the value, the scale and the zero point. The fraction is dropped, as by stock
 * MLIR. */
static TypedValue convert(Lowerer *l, const Conversion *c, const TypedValue *args)
{
    TypedValue scale = tj_convert_number(l, args[1], false, c->expressed);
    TypedValue zero_point = tj_convert_number(l, args[2], false, c->expressed);
    if (c->cast == QUANTIZE)
        return tj_float_into_range(l, add(l, binary(l, FP_DIV, args[0], scale), zero_point),
                                   c->stored, c->range);
    TypedValue stored = tj_convert_number(l, args[0], c->is_unsigned, c->expressed);
    return multiply(l, subtract(l, stored, zero_point), scale);
}

static bool build_body(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    *results = convert(l, body->context, args);
    return !tj_failed(l->diag);
}

/* The type of the tables, which holds each number at least as closely as the expressed type. */
static TypeRef table_element(const Lowerer *l, const Quantization *q)
{
    return q->expressed == l->f32 ? l->f32 : l->f64;
}

static double entry(const Quantization *q, bool is_scale, uint32_t index)
{
    return is_scale ? q->scales[index] : (double)q->zero_points[index];
}

enum { ALL_THE_SAME = INT32_MAX }; /* for a table's symbol */

static SymbolId add_table(Lowerer *l, const Quantization *q, bool is_scale)
{
    TypeRef element = table_element(l, q);
    uint32_t same = 1;
    while (same < q->count && entry(q, is_scale, same) == entry(q, is_scale, 0))
        same++;
    if (same == q->count)
        return ALL_THE_SAME;
    size_t size_bytes = q->count * element->size_bytes;
    uint8_t *bytes = TJ_NEW(&l->local, uint8_t, size_bytes);
    for (uint32_t i = 0; bytes && i < q->count; i++)
        tj_encode_float(element->format, entry(q, is_scale, i), bytes + i * element->size_bytes);
    return bytes ? tj_module_add_constant(l->module, bytes, size_bytes, 16) : 0;
}

/* Each table is made once, since an alias lets a few characters name a long one. Lowerer.tosa maps
 * its type's number to its symbol. */
static Access table_access(Lowerer *l, TypeRef quantized, bool is_scale, const Value *strides)
{
    const Quantization *q = quantized->quantization;
    if (!l->tosa)
        l->tosa = TJ_NEW_ZEROED(l->scratch, NameMap, 1);
    SymbolId *symbol =
        l->tosa ? tj_map_entry(l->tosa, l->scratch, 2 * quantized->id + is_scale, tj_text_of(""))
                : NULL;
    if (symbol && !*symbol)
        *symbol = add_table(l, q, is_scale);
    if (!symbol || *symbol == ALL_THE_SAME)
        return tj_scalar_access(tj_float_const(l, q->expressed, entry(q, is_scale, 0)));
    return (Access){.element = table_element(l, q),
                    .address = tj_ir_symbol(&l->ir, *symbol, 0),
                    .strides = strides};
}

/* The loops over a dense tensor, and how far each moves through the tables. */
typedef struct Loops {
    uint32_t count;
    Value *trips, *table_strides;
} Loops;

static void add_loop(Lowerer *l, Loops *loops, Value trips, int64_t table_stride)
{
    loops->trips[loops->count] = trips;
    loops->table_strides[loops->count++] = tj_i64(l, table_stride);
}

static Value size_of(Lowerer *l, const TypedValue *tensor, int64_t dim)
{
    if (tj_known_rank(l, tensor) > dim)
        return tj_sizes_of(l, tensor)[dim];
    return tj_ir_load(&l->ir, TY_I64, tj_tensor_sizes(l, tensor), 8 * dim, 0);
}

static int64_t block_size_of(const Quantization *q, int64_t dim)
{
    for (uint32_t i = 0; i < q->num_axes; i++)
        if (q->axes[i].dim == dim)
            return q->axes[i].block_size;
    return 0;
}

static int64_t count_blocks(const Quantization *q, int64_t dim)
{
    return q->shape[q->granularity == PER_BLOCK ? dim : 0];
}

/* Each quantized axis is a loop over its blocks. One loop lies between two such, and at each end.
 */
static void plan_loops(Lowerer *l, const Quantization *q, const TypedValue *tensor, Value count,
                       Loops *loops)
{
    Value between = tj_i64(l, 1), covered = between;
    int64_t table_stride = q->count;
    for (int64_t dim = 0; loops->count < 2 * q->num_axes; dim++) {
        Value size = size_of(l, tensor, dim);
        int64_t block_size = block_size_of(q, dim);
        if (!block_size) {
            between = tj_index_mul(l, between, size);
            continue;
        }
        Value blocks = tj_i64(l, count_blocks(q, dim));
        Value wanted = tj_i64(l, count_blocks(q, dim) * block_size);
        tj_tosa_require(l, tj_index_compare(l, ICMP_EQ, size, wanted),
                        "has a size of %ld along an axis whose scales are for %ld", size, wanted);
        add_loop(l, loops, between, 0);
        add_loop(l, loops, blocks, table_stride /= count_blocks(q, dim));
        covered = tj_index_mul(l, covered, tj_index_mul(l, between, blocks));
        between = tj_i64(l, block_size);
    }
    Value divisor = with(l, tj_typed(l->i64, covered), INT_UMAX, 1).one;
    add_loop(l, loops, tj_ir_binary(&l->ir, OP_UDIV, count, divisor), 0);
}

static void require_rank(Lowerer *l, const Quantization *q, const TypedValue *tensor)
{
    Value rank = tj_tensor_rank(l, tensor);
    if (q->granularity == PER_AXIS)
        tj_tosa_require(l, tj_index_compare(l, ICMP_SGT, rank, tj_i64(l, q->axes->dim)),
                        "has no axis %ld in a tensor of rank %ld", tj_i64(l, q->axes->dim), rank);
    else if (q->granularity == PER_BLOCK)
        tj_tosa_require(l, tj_has_value(l, rank, q->rank),
                        "has scales of rank %ld for a tensor of rank %ld", tj_i64(l, q->rank),
                        rank);
}

/* The elements of `flat` in the shape of the op's operand. */
static bool give_shaped(Lowerer *l, Operation *op, const View *flat)
{
    const TypedValue *like = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    int rank = tj_known_rank(l, like);
    if (rank == ANY_RANK)
        return tj_result(
            l, op,
            tj_unranked_tensor(l, type, flat, tj_tensor_rank(l, like), tj_tensor_sizes(l, like)));
    View shaped = tj_reshaped(l, flat, (uint32_t)rank, tj_sizes_of(l, like));
    return tj_result(l, op, tj_tensor_of(l, type, &shaped));
}

static bool convert_tensor(Lowerer *l, Operation *op, const Quantization *q, const Conversion *c)
{
    View in, out;
    if (q->num_axes >= MAX_RANK / 2)
        return tj_refuse(l, "cannot take scales along so many axes");
    require_rank(l, q, op->operands.at);
    if (tj_failed(l->diag) || !tj_flat_view(l, op->operands.at, &in) ||
        !tj_new_buffer(l, c->cast == QUANTIZE ? c->stored : c->expressed, 1, in.sizes, &out))
        return false;
    Loops loops = {0, tj_new_values(l, 2 * q->num_axes + 1), tj_new_values(l, 2 * q->num_axes + 1)};
    plan_loops(l, q, op->operands.at, in.sizes[0], &loops);
    View from = tj_reshaped(l, &in, loops.count, loops.trips),
         to = tj_reshaped(l, &out, loops.count, loops.trips);
    from = tj_retyped(from, c->cast == QUANTIZE ? c->expressed : c->stored);
    TypeRef quantized =
        (c->cast == QUANTIZE ? tj_result_type(l, op) : op->operands.at->type)->element;
    Access operands[] = {tj_access(&from), table_access(l, quantized, true, loops.table_strides),
                         table_access(l, quantized, false, loops.table_strides), tj_access(&to)};
    const Conversion *kept = tj_arena_copy(&l->local, c, sizeof *c);
    Body body = {
        .build = build_body, .context = kept, .key = {(const char *)kept, sizeof *c}, .cost = 8};
    return !tj_failed(l->diag) &&
           tj_run_structured(l, &(Structured){.num_loops = loops.count,
                                              .trips = loops.trips,
                                              .num_inputs = 3,
                                              .num_outputs = 1,
                                              .operands = operands,
                                              .body = body}) &&
           give_shaped(l, op, &out);
}

static TypeRef element_of(TypeRef type)
{
    return tj_is_tensor(type) ? type->element : type;
}

/* Of one of the op's two types, if the other differs only in having plain elements. */
static const Quantization *check_cast(Lowerer *l, const Operation *op, bool gives_quantized,
                                      bool is_of_storage)
{
    TypeRef from = op->operands.at->type, to = tj_result_type(l, op);
    TypeRef quantized = gives_quantized ? to : from;
    const Quantization *q = element_of(quantized)->quantization;
    TypeRef plain = !q ? NULL : is_of_storage ? element_of(quantized)->element : q->expressed;
    if (!q || tj_type_like(l, quantized, plain) != (gives_quantized ? from : to))
        tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, from), tj_type_text(l, to));
    else if (q->granularity != PER_LAYER && !tj_is_tensor(quantized))
        tj_op_error(l, "can take scales along an axis only for a tensor");
    return tj_failed(l->diag) ? NULL : q;
}

static bool lower_conversion(Lowerer *l, Operation *op)
{
    const Quantization *q = check_cast(l, op, op->def->code == QUANTIZE, false);
    TypeRef stored = q ? tj_type_integer(l, q->bits, SIGNLESS) : NULL;
    if (!stored)
        return false;
    Conversion c = {
        q->expressed, stored, {q->least, (uint64_t)q->greatest}, op->def->code, q->is_unsigned};
    if (tj_is_tensor(op->operands.at->type))
        return convert_tensor(l, op, q, &c);
    TypedValue args[] = {op->operands.at[0], tj_float_const(l, q->expressed, entry(q, true, 0)),
                         tj_float_const(l, q->expressed, entry(q, false, 0))};
    args->type = c.cast == QUANTIZE ? c.expressed : stored;
    TypedValue result = convert(l, &c, args);
    result.type = tj_result_type(l, op);
    return tj_result(l, op, result);
}

/* The parts are the same. A tensor that is known as a view stays one. */
static bool lower_storage_cast(Lowerer *l, Operation *op)
{
    TypedValue value = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    View view;
    if (!check_cast(l, op, !element_of(value.type)->quantization, true))
        return false;
    if (!tj_known_view(l, &value)) {
        value.type = type;
        return tj_result(l, op, value);
    }
    if (!tj_view(l, &value, &view))
        return false;
    view = tj_retyped(view, type->element);
    return tj_result(l, op, tj_tensor_of(l, type, &view));
}

static bool parse_cast(Parser *p, Operation *op)
{
    return tj_parse_conversion(p, op, "to");
}

const OpDef tj_quant_ops[] = {
    {"quant.qcast", parse_cast, lower_conversion, 1, 0, QUANTIZE},
    {"quant.dcast", parse_cast, lower_conversion, 1, 0, DEQUANTIZE},
    {"quant.scast", parse_cast, lower_storage_cast, 1, 0, 0},
    {0},
};
