/* Makes quantized types and tosa's shapes. Equal ones get one name, which can be parsed again. */
#include "mlir/held_types.h"

#include "mlir/type_table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int64_t tj_least_stored(const Quantization *parameters)
{
    return parameters->is_unsigned ? 0 : -((int64_t)1 << (parameters->bits - 1));
}

int64_t tj_greatest_stored(const Quantization *parameters)
{
    return ((int64_t)1 << (parameters->bits - !parameters->is_unsigned)) - 1;
}

static const char *fault_of_axes(const Quantization *q)
{
    uint64_t seen = 0;
    for (const QuantizedAxis *axis = q->axes; axis < q->axes + q->num_axes; axis++) {
        uint64_t rank = q->granularity == PER_BLOCK ? q->rank : MAX_RANK;
        if ((uint64_t)axis->dim >= rank || seen >> axis->dim & 1)
            return "axes that are in range, each once";
        if (axis->block_size <= 0 || axis->block_size > INT32_MAX)
            return "positive block sizes";
        seen |= (uint64_t)1 << axis->dim;
    }
    for (uint32_t dim = 0; q->granularity == PER_BLOCK && dim < q->rank; dim++)
        if (!(seen >> dim & 1) && q->shape[dim] != 1)
            return "one scale along each axis that has no block size";
    return NULL;
}

/* What it needs and lacks, or NULL. */
static const char *fault_of(const Quantization *q)
{
    if (!q->bits || q->bits > MAX_STORAGE_BITS)
        return "a storage type of 1 to 32 bits";
    if (q->least < tj_least_stored(q) || q->greatest > tj_greatest_stored(q) ||
        q->least >= q->greatest)
        return "a range within that of its storage type";
    if (q->expressed->kind != TYPE_FLOAT)
        return "a float as its expressed type";
    for (uint32_t i = 0; i < q->count; i++)
        if (!isfinite(q->scales[i]) || q->scales[i] <= 0)
            return "scales that are positive and finite";
    return q->count ? fault_of_axes(q) : "a scale";
}

typedef struct Namer {
    Arena *arena;
    Chars text;
} Namer;

static void add(Namer *n, const char *text)
{
    tj_append_string(n->arena, &n->text, text);
}

static void add_number(Namer *n, const char *before, int64_t number)
{
    add(n, before);
    tj_append_integer(n->arena, &n->text, number);
}

/* With seven digits if they are enough, as MLIR has it. The locale may have another point. */
static void add_scale(Namer *n, double scale)
{
    char digits[48];
    (void)snprintf(digits, sizeof digits, "%.6e", scale);
    if (strtod(digits, NULL) != scale)
        (void)snprintf(digits, sizeof digits, "%.16e", scale);
    add(n, (char[]){digits[0], '.', 0});
    add(n, digits + 1 + strcspn(digits + 1, "0123456789"));
}

/* The part of the tables that starts at entry `next`, which it moves on. */
static void add_entries(Namer *n, const Quantization *q, uint32_t dim, uint32_t *next)
{
    if (dim == q->rank) {
        add_scale(n, q->scales[*next]);
        if (q->zero_points[*next])
            add_number(n, ":", q->zero_points[*next]);
        ++*next;
        return;
    }
    for (int64_t i = 0; i < q->shape[dim]; i++) {
        add(n, i ? ", " : "{");
        add_entries(n, q, dim + 1, next);
    }
    add(n, "}");
}

static const char *name_of(Lowerer *l, const Quantization *q)
{
    Namer n = {.arena = &l->local};
    add_number(&n, q->is_unsigned ? "!quant.uniform<u" : "!quant.uniform<i", q->bits);
    if (q->least != tj_least_stored(q) || q->greatest != tj_greatest_stored(q)) {
        add_number(&n, "<", q->least);
        add_number(&n, ":", q->greatest);
        add(&n, ">");
    }
    add(&n, ":");
    tj_append_type(n.arena, &n.text, q->expressed);
    if (q->granularity == PER_AXIS)
        add_number(&n, ":", q->axes->dim);
    if (q->granularity == PER_BLOCK) {
        add(&n, ":{");
        for (uint32_t i = 0; i < q->num_axes; i++) {
            add_number(&n, i ? ", " : "", q->axes[i].dim);
            add_number(&n, ":", q->axes[i].block_size);
        }
        add(&n, "}");
    }
    add(&n, ", ");
    add_entries(&n, q, 0, &(uint32_t){0});
    add(&n, ">");
    return tj_failed(l->diag) ? NULL : n.text.at;
}

static const Quantization *copy_of(Arena *arena, const Quantization *q)
{
    Quantization copy = *q;
    copy.axes = tj_arena_copy(arena, q->axes, q->num_axes * sizeof *q->axes);
    copy.shape = tj_arena_copy(arena, q->shape, q->rank * sizeof *q->shape);
    copy.scales = tj_arena_copy(arena, q->scales, q->count * sizeof *q->scales);
    copy.zero_points = tj_arena_copy(arena, q->zero_points, q->count * sizeof *q->zero_points);
    return tj_arena_copy(arena, &copy, sizeof copy);
}

TypeRef tj_type_quantized(Lowerer *l, const Quantization *parameters, const void *place)
{
    const char *fault = fault_of(parameters);
    if (fault) {
        tj_error_at(l, place, "a quantized type needs %s", fault);
        return NULL;
    }
    SourceType key = {.kind = TYPE_FOREIGN,
                      .name = name_of(l, parameters),
                      .element = tj_type_integer(l, parameters->bits, SIGNLESS)};
    SourceType *type = key.name && key.element ? (SourceType *)tj_type_intern(l, &key) : NULL;
    if (type && !type->quantization)
        type->quantization = copy_of(l->module->arena, parameters);
    return tj_failed(l->diag) ? NULL : type;
}

TypeRef tj_type_shape(Lowerer *l, int64_t length)
{
    Namer n = {.arena = &l->local};
    add_number(&n, "!tosa.shape<", length);
    add(&n, ">");
    SourceType key = {.kind = TYPE_FOREIGN, .name = n.text.at};
    if (length <= MAX_PARTS)
        key.element = tj_type_array(l, l->i64, (uint64_t)length);
    return tj_failed(l->diag) ? NULL : tj_type_intern(l, &key);
}
