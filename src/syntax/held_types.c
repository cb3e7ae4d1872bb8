#include "syntax/held_types.h"

#include "mlir/held_types.h"

typedef struct Draft {
    Quantization q;
    QuantizedAxis axes[MAX_RANK];
    int64_t shape[MAX_RANK];
    TJ_ARRAY(double) scales;
    TJ_ARRAY(int64_t) zero_points;
} Draft;

/* `i8` or `u8`, and perhaps `<least:greatest>`. */
static bool parse_storage(Parser *p, Quantization *q)
{
    Text word = tj_word_at(p->at);
    size_t prefix = tj_starts_with(word, "si") || tj_starts_with(word, "ui") ? 2 : 1;
    int64_t bits = 0;
    q->is_unsigned = *word.at == 'u';
    if (!word.length || (prefix == 1 && *word.at != 'i' && !q->is_unsigned) ||
        tj_plain_decimal(word.at + prefix, &bits) != word.at + word.length || !bits ||
        bits > MAX_STORAGE_BITS)
        return tj_expected(p, "a storage type of 1 to 32 bits, such as i8 or u8");
    tj_advance(p, word.length);
    q->bits = (uint32_t)bits;
    q->least = tj_least_stored(q);
    q->greatest = tj_greatest_stored(q);
    return !tj_eat(p, '<') || (tj_parse_int(p, &q->least) && tj_expect(p, ':') &&
                               tj_parse_int(p, &q->greatest) && tj_expect(p, '>'));
}

/* `1`, or `{axis:block size, ...}`. */
static bool parse_axes(Parser *p, Draft *d)
{
    d->q.granularity = tj_eat(p, '{') ? PER_BLOCK : PER_AXIS;
    if (d->q.granularity == PER_AXIS) {
        d->axes[d->q.num_axes++].block_size = 1;
        return tj_parse_int(p, &d->axes->dim);
    }
    for (bool has_more = *p->at != '}'; has_more; has_more = tj_eat(p, ',')) {
        if (d->q.num_axes == MAX_RANK)
            return tj_past_limit(p->l, "a rank is above %d", MAX_RANK);
        QuantizedAxis *axis = &d->axes[d->q.num_axes++];
        if (!tj_parse_int(p, &axis->dim) || !tj_expect(p, ':') ||
            !tj_parse_int(p, &axis->block_size))
            return false;
    }
    return tj_expect(p, '}');
}

/* `scale` or `scale:zero point`. */
static bool parse_entry(Parser *p, Draft *d)
{
    double scale;
    int64_t zero_point = 0;
    if (!tj_parse_literal(p, p->l->f64, (uint8_t *)&scale) ||
        (tj_eat(p, ':') && !tj_parse_int(p, &zero_point)))
        return false;
    /* MLIR prints those of blocks as signed, whatever the storage type. */
    if (d->q.granularity == PER_BLOCK && d->q.is_unsigned)
        zero_point &= tj_greatest_stored(&d->q);
    return TJ_PUSH(&p->l->local, d->scales, scale) &&
           TJ_PUSH(&p->l->local, d->zero_points, zero_point);
}

static bool parse_entries(Parser *p, Draft *d, uint32_t dim)
{
    if (dim == d->q.rank)
        return parse_entry(p, d);
    const char *start = p->at;
    int64_t count = 0;
    if (!tj_expect(p, '{'))
        return false;
    do {
        if (!parse_entries(p, d, dim + 1))
            return false;
        count++;
    } while (tj_eat(p, ','));
    if (d->shape[dim] && d->shape[dim] != count)
        return tj_error_at(p->l, start, "this list of scales is not as long as those beside it");
    d->shape[dim] = count;
    return tj_expect(p, '}');
}

static uint32_t count_braces(const char *at)
{
    uint32_t count = 0;
    for (; *at == '{' && count < MAX_RANK; at = tj_skip_space(at + 1))
        count++;
    return count;
}

TypeRef tj_parse_quantized(Parser *p, const char *start)
{
    Draft *d = TJ_NEW_ZEROED(&p->l->local, Draft, 1);
    if (!d || !parse_storage(p, &d->q) || !(d->q.expressed = tj_parse_colon_type(p)) ||
        (tj_eat(p, ':') && !parse_axes(p, d)) || !tj_expect(p, ','))
        return NULL;
    d->q.rank = d->q.granularity == PER_BLOCK ? count_braces(p->at) : d->q.granularity == PER_AXIS;
    if (!parse_entries(p, d, 0))
        return NULL;
    d->q.axes = d->axes;
    d->q.shape = d->shape;
    d->q.count = d->scales.count;
    d->q.scales = d->scales.at;
    d->q.zero_points = d->zero_points.at;
    return tj_type_quantized(p->l, &d->q, start);
}

TypeRef tj_parse_shape_type(Parser *p, const char *start)
{
    int64_t length;
    bool is_valid = tj_parse_int(p, &length) &&
                    (length >= 0 || tj_error_at(p->l, start, "a shape's rank cannot be negative"));
    return is_valid ? tj_type_shape(p->l, length) : NULL;
}
