/* A check is a likely branch around one call, with the number of its site and two values. The
 * messages are written later, for the sites that the passes have left; see api/stops.c. */
#include "lower/stop.h"

#include "lower/flow.h"
#include "lower/tensor/state.h"

#include <inttypes.h>

static Stops *stops_of(Lowerer *l)
{
    static const char name[] = "tjit.stop";
    if (l->result->stops)
        return l->result->stops;
    Stops *stops = TJ_NEW_ZEROED(l->module->arena, Stops, 1);
    if (!stops)
        return NULL;
    AbiValue params[] = {{.type = TY_I64}, {.type = TY_I64}, {.type = TY_I64}};
    stops->signature =
        tj_module_add_signature(l->module, &(Signature){.params = params, .num_params = 3});
    stops->function = tj_module_add_symbol(l->module, name, strlen(name), TJ_NO_SOURCE);
    stops->tells_binding = l->options->binding;
    return l->result->stops = stops;
}

void tj_stop_unless(Lowerer *l, Value holds, const char *format, Value a, Value b)
{
    int64_t known;
    if ((tj_is_const(l, holds, &known) && known) || tj_failed(l->diag))
        return;
    IrBuilder *ir = &l->ir;
    Stops *stops = stops_of(l);
    StopSite site = {.op = l->op && l->op->def ? l->op->def->name : NULL,
                     .format = tj_arena_string(l->module->arena, format, strlen(format)),
                     .source = ir->source};
    if (!stops || !site.format || !TJ_PUSH(l->module->arena, stops->sites, site))
        return;
    if (l->options->binding && l->tensors)
        l->tensors->num_calls++; /* the globals may be used after it */
    Successor edges[] = {{.block = tj_ir_new_block(ir)}, {.block = tj_ir_new_block(ir)}};
    tj_ir_terminator(ir, (Op){.code = OP_BRANCH, .aux = BRANCH_LIKELY, .a = holds}, edges, 2);
    tj_ir_begin_block(ir, edges[1].block);
    Value args[] = {tj_i64(l, stops->sites.count - 1), a ? a : tj_i64(l, 0), b ? b : tj_i64(l, 0)};
    tj_ir_call(ir, tj_ir_symbol(ir, stops->function, 0), stops->signature, args, EFFECT_ANY);
    tj_ir_trap(ir);
    tj_ir_begin_block(ir, edges[0].block);
}

void tj_stop_unless_equal(Lowerer *l, const char *format, Value a, Value b)
{
    if (a != b)
        tj_stop_unless(l, tj_index_compare(l, ICMP_EQ, a, b), format, a, b);
}

void tj_append_as_format(Arena *arena, Chars *format, Text text)
{
    const char *at = text.at, *end = at + text.length;
    for (const char *percent; at < end && (percent = memchr(at, '%', (size_t)(end - at)));
         at = percent + 1) {
        tj_append(arena, format, (Text){at, (size_t)(percent - at)});
        tj_append_string(arena, format, "%%");
    }
    tj_append(arena, format, (Text){at, (size_t)(end - at)});
}

Value tj_agree(Lowerer *l, Value a, Value b, bool is_static)
{
    int64_t first, second;
    bool is_first_known = tj_is_const(l, a, &first);
    bool is_second_known = tj_is_const(l, b, &second);
    if (is_static && is_first_known && is_second_known && first != second)
        tj_op_error(l, "has sizes that disagree: %" PRId64 " and %" PRId64, first, second);
    else
        tj_stop_unless_equal(l, "has sizes that disagree: %ld and %ld", a, b);
    return is_second_known ? b : a;
}

void tj_check_index(Lowerer *l, Value index, Value size)
{
    if (l->options->checks_bounds)
        tj_stop_unless(l, tj_index_compare(l, ICMP_ULT, index, size), OUT_OF_BOUNDS, index, size);
}

void tj_check_size(Lowerer *l, Value size)
{
    if (l->options->checks_bounds)
        tj_stop_unless(l, tj_index_compare(l, ICMP_SGE, size, tj_i64(l, 0)),
                       "has the negative size %ld", size, 0);
}

/* A sum that wraps could land inside the bounds again. */
static Value last_of_run(Lowerer *l, Value first, Value count, Value step, Value *wraps)
{
    int64_t known_count, known_step;
    if (tj_is_const(l, count, &known_count) && tj_is_const(l, step, &known_step) &&
        known_count == (int32_t)known_count && known_step == (int32_t)known_step) {
        *wraps = tj_ir_const(&l->ir, TY_I1, 0);
        return tj_offset_address(l, first, (known_count - 1) * known_step);
    }
    TypedValue steps = tj_typed(l->i64, tj_offset_address(l, count, -1));
    TypedValue distance = tj_int_overflow(l, INT_MUL, true, steps, tj_typed(l->i64, step), wraps);
    return tj_ir_binary(&l->ir, OP_ADD, first, distance.one);
}

void tj_check_run(Lowerer *l, Value first, Value count, Value step, Value size)
{
    if (!l->options->checks_bounds)
        return;
    IrBuilder *ir = &l->ir;
    tj_check_size(l, count);
    Value wraps;
    Value last = last_of_run(l, first, count, step, &wraps);
    tj_stop_unless(l, tj_ir_binary(ir, OP_XOR, wraps, tj_ir_const(ir, TY_I1, 1)),
                   "overflows an index, with %ld steps of %ld", count, step);
    Value is_empty = tj_index_compare(l, ICMP_EQ, count, tj_i64(l, 0));
    Value ends[] = {first, last};
    for (int i = 0; i < 1 + (last != first); i++)
        tj_stop_unless(
            l, tj_ir_binary(ir, OP_OR, is_empty, tj_index_compare(l, ICMP_ULT, ends[i], size)),
            OUT_OF_BOUNDS, ends[i], size);
}
