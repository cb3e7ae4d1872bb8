/* A product of f16 or bf16 is done in f32, so that no element is widened more than once. Sums of
 * the narrow type are still rounded to it after each multiplication and each addition, unless the
 * op's flags let them stay wide. f32 has enough bits for the second rounding not to show. */
#include "lower/floats/formula.h"
#include "lower/sums/sum.h"
#include "target/target.h"

enum { MIN_ROWS = 6, BF16_DROPPED_BITS = 16, ROUNDING_COST = 5 };

/* It has no padding, since it is its body's key. */
typedef struct Arithmetic {
    TypeRef rounds_to; /* or NULL */
    uint64_t is_fused;
} Arithmetic;

/* A NaN that comes from bf16 has none of the dropped bits, so it needs no test. */
static TypedValue round_to(Lowerer *l, TypedValue a, TypeRef narrow)
{
    if (!narrow)
        return a;
    if (narrow->format != FLOAT_BF16)
        return tj_apply_cast(l, CAST_FPEXT, tj_apply_cast(l, CAST_FPTRUNC, a, narrow), l->f32);
    TypedValue bits = bits_of(l, a);
    TypedValue is_odd = with(l, with(l, bits, INT_LSHR, BF16_DROPPED_BITS), INT_AND, 1);
    bits = with(l, bits, INT_ADD, (1 << (BF16_DROPPED_BITS - 1)) - 1);
    return float_of(
        l, with(l, tj_apply_int(l, INT_ADD, bits, is_odd), INT_AND, -(1 << BF16_DROPPED_BITS)));
}

static bool build_wide(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Arithmetic *how = body->context;
    TypedValue a = tj_apply_cast(l, CAST_FPEXT, args[0], l->f32);
    TypedValue b = tj_apply_cast(l, CAST_FPEXT, args[1], l->f32);
    if (tj_failed(l->diag))
        return false;
    *results = how->is_fused
                   ? tj_multiply_add(l, a, b, args[2])
                   : round_to(l, add(l, args[2], round_to(l, multiply(l, a, b), how->rounds_to)),
                              how->rounds_to);
    return !tj_failed(l->diag);
}

static bool is_half(TypeRef type)
{
    return type->kind == TYPE_FLOAT && (type->format == FLOAT_F16 || type->format == FLOAT_BF16);
}

static void widen_body(Lowerer *l, Body *body, TypeRef sums)
{
    bool stays_wide = sums == l->f32 || (body->may_fuse && body->is_order_free);
    Arithmetic how = {stays_wide ? NULL : sums,
                      stays_wide && body->may_fuse && l->options->has_fma};
    body->build = build_wide;
    body->context = body->key.at = tj_arena_copy(&l->local, &how, sizeof how);
    body->key.length = sizeof how;
    body->cost = how.is_fused ? 1 : stays_wide ? 2 : 2 + 2 * ROUNDING_COST;
    body->is_order_free &= stays_wide;
    body->takes_wide_inputs = true;
}

/* The wide sums start from the narrow ones, and are finished by becoming them. */
static void widen_sums(Sum *wide, Scratch *scratch)
{
    Lowerer *l = wide->l;
    Access narrow = *tj_sums_of(wide), start = wide->parts.has_start ? *tj_start_of(wide) : narrow;
    Value *strides = tj_copy_strides(wide, NULL);
    Value count = tj_make_dense(wide, wide->parallel, tj_i64(l, 1), strides);
    Value address = tj_take_scratch(l, scratch, tj_ir_scaled(&l->ir, count, sizeof(float)));
    *tj_sums_of(wide) = (Access){l->f32, address, strides, {0}};
    tj_drop_finish(wide);
    tj_drop_start(wide);
    if (start.scalar.type) {
        wide->parts.has_start = true;
        wide->operands[wide->num_operands++] =
            tj_scalar_access(tj_apply_cast(l, CAST_FPEXT, start.scalar, l->f32));
    } else {
        Conversion conversion = tj_plain_conversion(l->f32);
        tj_convert(wide, &conversion, 0, start, *tj_sums_of(wide));
    }
    wide->parts.finish = tj_float_cast_body(narrow.element);
    wide->parts.num_last = 1;
    wide->operands[wide->num_operands++] = narrow;
}

/* The instruction for pairs of bf16 rounds in its own way, and flushes subnormals. A zero that
 * filled a pair would turn a sum of -0 into +0. */
static bool emit_by_pairs(Sum *wide, const Roles *roles, Scratch *scratch)
{
    Lowerer *l = wide->l;
    Dot dot = {{SIMD_BFDOT, TY_I16, false}, (uint8_t)roles->packed};
    Access *spread = &wide->operands[!roles->packed];
    int loop = tj_choose_grouped_loop(wide, spread, 2);
    bool repays = tj_count_points(wide, roles->rows) >= MIN_ROWS ||
                  tj_is_constant_input(wide, &wide->operands[roles->packed]);
    if (!repays || !l->options->is_fast_math || spread->element->format != FLOAT_BF16 ||
        !tj_can_pack(wide, roles) || tj_trips_of(wide, loop) % 2 ||
        !tj_has_dot(l, dot.instruction) ||
        l->module->platform.features & l->module->target->cpus->slow_float_dots)
        return false;
    Packing packing = {*roles, {l->f32, 2, loop, .lane = l->i16}, .count = tj_trips_of(wide, loop)};
    wide->trips[loop] = tj_i64(l, packing.count / 2);
    wide->parts.body = tj_dot_body(l, dot);
    *spread = tj_converted(wide, &packing.conversion, packing.count, *spread, scratch);
    tj_emit_packed(wide, &packing);
    return true;
}

static void emit_widened(Sum *wide, const Roles *roles, TypeRef sums, Scratch *scratch)
{
    Access *spread = &wide->operands[!roles->packed];
    Conversion conversion = tj_plain_conversion(wide->l->f32);
    widen_body(wide->l, &wide->parts.body, sums);
    *spread = tj_converted(wide, &conversion, 0, *spread, scratch);
    tj_emit_sum(wide);
}

bool tj_emit_narrow_floats(Sum *sum, const Roles *roles)
{
    Lowerer *l = sum->l;
    TypeRef element = sum->operands[0].element, sums = tj_sums_of(sum)->element;
    if (!sum->parts.body.has_multiplicands || sum->parts.num_inputs != 2 || !is_half(element) ||
        sum->operands[1].element != element || (sums != element && sums != l->f32))
        return false;
    Scratch scratch = {0};
    Sum wide = *sum;
    if (sums == element)
        widen_sums(&wide, &scratch);
    if (!emit_by_pairs(&wide, roles, &scratch))
        emit_widened(&wide, roles, sums, &scratch);
    tj_return_scratch(l, &scratch);
    if (sums == element && sum->parts.num_last) {
        Structured finish = tj_finish_as_op(sum);
        tj_emit_structured(l, &finish);
    }
    return true;
}
