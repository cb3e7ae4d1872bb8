/* The quant dialect's types, in the encoding of QuantDialectBytecode.td. */
#include "front/bytecode/decoder.h"
#include "mlir/held_types.h"

enum { CODE_UNIFORM = 4, CODE_PER_AXIS, CODE_SUB_CHANNEL };
enum { FLAG_SIGNED = 1 };

static double take_double(Stream *s)
{
    int64_t bits = tj_take_signed(s);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void take_range(Stream *s, Quantization *q)
{
    q->least = tj_take_signed(s);
    q->greatest = tj_take_signed(s);
}

static TypeRef finish(Decoder *d, const Stream *s, const Quantization *q)
{
    return s->is_cut ? NULL : tj_type_quantized(d->l, q, NULL);
}

static TypeRef decode_per_layer(Decoder *d, Stream *s, Quantization q)
{
    double scale = take_double(s);
    int64_t zero_point = tj_take_signed(s);
    take_range(s, &q);
    q.count = 1;
    q.scales = &scale;
    q.zero_points = q.shape = &zero_point;
    q.axes = &(QuantizedAxis){0};
    return finish(d, s, &q);
}

static TypeRef decode_per_axis(Decoder *d, Stream *s, Quantization q)
{
    q.granularity = PER_AXIS;
    q.num_axes = q.rank = 1;
    q.axes = &(QuantizedAxis){(int64_t)tj_take_number(s), 1};
    take_range(s, &q);
    q.count = tj_take_count(s);
    q.shape = &(int64_t){q.count};
    double *scales = TJ_NEW(&d->l->local, double, q.count);
    int64_t *zero_points = TJ_NEW(&d->l->local, int64_t, q.count);
    if (!scales || !zero_points)
        return NULL;
    for (uint32_t i = 0; i < q.count; i++)
        scales[i] = take_double(s);
    s->is_cut |= tj_take_count(s) != q.count;
    for (uint32_t i = 0; i < q.count; i++)
        zero_points[i] = tj_take_signed(s);
    q.scales = scales;
    q.zero_points = zero_points;
    return finish(d, s, &q);
}

static const AttrRecord *take_table(Decoder *d, Stream *s)
{
    const AttrRecord *table = tj_attr_record(tj_take_attr(d, s));
    s->is_cut |= !table || table->kind != ATTR_DENSE || table->num_elements > INT32_MAX;
    return !s->is_cut && tj_charge(d, table->num_elements * sizeof(double)) ? table : NULL;
}

/* The scales have the expressed type, and the zero points the storage type. */
static bool take_tables(Decoder *d, Stream *s, Quantization *q)
{
    Lowerer *l = d->l;
    const AttrRecord *scales = take_table(d, s);
    const AttrRecord *zero_points = scales ? take_table(d, s) : NULL;
    Ints ints;
    if (!zero_points || (s->is_cut |= scales->num_elements != zero_points->num_elements) ||
        !tj_attr_ints(l, tj_record_attr(zero_points), &ints))
        return false;
    TypeRef element = scales->element;
    if (element->kind != TYPE_FLOAT || element->format > FLOAT_F64)
        return tj_refuse(l, "cannot read scales of type %s from bytecode",
                         tj_type_text(l, element));
    uint8_t *bytes = TJ_NEW(&l->local, uint8_t, ints.count * element->size_bytes);
    double *wide = TJ_NEW(&l->local, double, ints.count);
    if (!bytes || !wide || !tj_unpack_elements(scales->bytes, false, element, ints.count, bytes))
        return false;
    for (uint32_t i = 0; i < ints.count; i++) {
        wide[i] = tj_decode_float(element->format, bytes + i * element->size_bytes);
        ints.at[i] &= q->is_unsigned ? tj_greatest_stored(q) : -1;
    }
    q->rank = scales->type->rank;
    q->shape = scales->type->shape;
    q->count = ints.count;
    q->scales = wide;
    q->zero_points = ints.at;
    return true;
}

static TypeRef decode_per_block(Decoder *d, Stream *s, Quantization q)
{
    q.granularity = PER_BLOCK;
    take_range(s, &q);
    q.num_axes = tj_take_count(s);
    QuantizedAxis *axes = TJ_NEW(&d->l->local, QuantizedAxis, q.num_axes);
    if (!axes)
        return NULL;
    for (uint32_t i = 0; i < q.num_axes; i++)
        axes[i].dim = tj_take_signed(s);
    s->is_cut |= tj_take_count(s) != q.num_axes;
    for (uint32_t i = 0; i < q.num_axes; i++)
        axes[i].block_size = tj_take_signed(s);
    q.axes = axes;
    return take_tables(d, s, &q) ? finish(d, s, &q) : NULL;
}

TypeRef tj_decode_quantized(Decoder *d, Stream *s)
{
    uint64_t code = tj_take_number(s);
    if (code < CODE_UNIFORM || code > CODE_SUB_CHANNEL) {
        tj_needs_rewrite(d->l, NULL, "a quantized type that is not uniform");
        return NULL;
    }
    Quantization q = {.is_unsigned = !(tj_take_number(s) & FLAG_SIGNED)};
    TypeRef storage = tj_take_type(d, s);
    if (!storage || !(q.expressed = tj_take_type(d, s)))
        return NULL;
    q.bits = storage->bits;
    if ((s->is_cut |= storage->kind != TYPE_INTEGER || !q.bits || q.bits > MAX_STORAGE_BITS))
        return NULL;
    return code == CODE_UNIFORM    ? decode_per_layer(d, s, q)
           : code == CODE_PER_AXIS ? decode_per_axis(d, s, q)
                                   : decode_per_block(d, s, q);
}
