/* stablehlo.sort. The positions along each line are sorted by merging ever longer runs, which is
 * stable and needs the comparison in one place only. */
#include "dialects/stablehlo/stablehlo.h"

typedef struct Sort {
    Operation *op;
    uint32_t count, dim;
    const View *inputs;
    Value length;
    Value *at;   /* the line's subscripts */
    View orders; /* two rows of positions; each pass merges one into the other */
} Sort;

static Value position_at(Lowerer *l, const Sort *s, Value row, Value place)
{
    return tj_stablehlo_load(l, &s->orders, (Value[]){row, place}).one;
}

static void put_position(Lowerer *l, const Sort *s, Value row, Value place, Value position)
{
    tj_stablehlo_store(l, tj_typed(l->i64, position), &s->orders, (Value[]){row, place});
}

static Value row_before(Lowerer *l, Value pass)
{
    return tj_ir_binary(&l->ir, OP_AND, pass, tj_i64(l, 1));
}

static TypedValue element_at(Lowerer *l, const Sort *s, uint32_t input, Value position)
{
    s->at[s->dim] = position;
    return tj_stablehlo_load(l, &s->inputs[input], s->at);
}

/* 0 after an error. */
static Value precedes(Lowerer *l, const Sort *s, Value a, Value b)
{
    uint32_t count = 2 * s->count;
    TypedValue *args = TJ_NEW(&l->local, TypedValue, count), holds = {.type = l->i1};
    for (uint32_t i = 0; args && i < count; i++)
        args[i] = element_at(l, s, i / 2, i % 2 ? b : a);
    return args && tj_stablehlo_apply(l, s->op, (TypedValues){args, count}, &holds, 1) ? holds.one
                                                                                       : 0;
}

/* The runs are [start, middle) and [middle, end). */
static bool merge(Lowerer *l, const Sort *s, Value from, Value start, Value middle, Value end)
{
    IrBuilder *b = &l->ir;
    Value one = tj_i64(l, 1);
    CountedLoop loop = tj_index_loop(l, start, end, one);
    TypedValue heads[] = {tj_typed(l->i64, start), tj_typed(l->i64, middle)};
    if (!tj_begin_loop(l, &loop, (TypedValues){heads, 2}))
        return false;
    Value left = loop.params[1].one, right = loop.params[2].one;
    Value takes_right = tj_index_compare(l, ICMP_EQ, left, middle);
    Value has_both = tj_ir_binary(b, OP_AND, tj_index_compare(l, ICMP_NE, left, middle),
                                  tj_index_compare(l, ICMP_NE, right, end));
    Guard both = tj_begin_guard(l, has_both, &takes_right, 1);
    takes_right = precedes(l, s, position_at(l, s, from, right), position_at(l, s, from, left));
    if (!takes_right)
        return false;
    tj_end_guard(l, both);
    put_position(l, s, tj_index_sub(l, one, from), loop.params[0].one,
                 position_at(l, s, from, tj_ir_select(b, takes_right, right, left)));
    heads[0].one = tj_ir_select(b, takes_right, left, tj_index_add(l, left, one));
    heads[1].one = tj_ir_select(b, takes_right, tj_index_add(l, right, one), right);
    return tj_end_loop(l, &loop, &(TypedValues){heads, 2});
}

static Value end_of_run(Lowerer *l, const Sort *s, Value start, Value width)
{
    Value end = tj_index_add(l, start, width);
    return tj_ir_select(&l->ir, tj_index_compare(l, ICMP_SLT, end, s->length), end, s->length);
}

static bool merge_pairs(Lowerer *l, const Sort *s, Value pass)
{
    Value width = tj_ir_binary(&l->ir, OP_SHL, tj_i64(l, 1), pass);
    CountedLoop pairs = tj_index_loop(l, tj_i64(l, 0), s->length, tj_index_add(l, width, width));
    if (!tj_begin_loop(l, &pairs, (TypedValues){0}))
        return false;
    Value start = pairs.params->one, middle = end_of_run(l, s, start, width);
    return merge(l, s, row_before(l, pass), start, middle, end_of_run(l, s, middle, width)) &&
           tj_end_loop(l, &pairs, &(TypedValues){0});
}

static bool sort_line(Lowerer *l, const Sort *s, Value num_passes, const View *outputs)
{
    IndexNest each;
    if (!tj_begin_index_nest(l, &each, 1, &s->length))
        return false;
    put_position(l, s, tj_i64(l, 0), *each.indices, *each.indices);
    if (!tj_end_index_nest(l, &each) || !tj_begin_index_nest(l, &each, 1, &num_passes) ||
        !merge_pairs(l, s, *each.indices) || !tj_end_index_nest(l, &each) ||
        !tj_begin_index_nest(l, &each, 1, &s->length))
        return false;
    Value position = position_at(l, s, row_before(l, num_passes), *each.indices);
    for (uint32_t i = 0; i < s->count; i++) {
        TypedValue element = element_at(l, s, i, position);
        s->at[s->dim] = *each.indices;
        tj_stablehlo_store(l, element, &outputs[i], s->at);
    }
    return tj_end_index_nest(l, &each);
}

static bool sort_lines(Lowerer *l, Sort *s, const View *outputs)
{
    Value *lines = tj_new_values(l, outputs->rank), *sizes = tj_new_values(l, 2);
    memcpy(lines, outputs->sizes, outputs->rank * sizeof *lines);
    sizes[0] = tj_i64(l, 2);
    sizes[1] = s->length = lines[s->dim];
    lines[s->dim] = tj_i64(l, 1);
    TypedValue last = tj_typed(l->i64, tj_index_sub(l, s->length, tj_i64(l, 1)));
    Value num_passes = tj_index_sub(l, tj_i64(l, 64), tj_int_unary(l, INT_CTLZ, last).one);
    num_passes = tj_ir_select(&l->ir, tj_index_compare(l, ICMP_SGT, last.one, tj_i64(l, 0)),
                              num_passes, tj_i64(l, 0));
    IndexNest nest;
    if (!tj_new_buffer(l, l->i64, 2, sizes, &s->orders) ||
        !tj_begin_index_nest(l, &nest, outputs->rank, lines))
        return false;
    s->at = nest.indices;
    return sort_line(l, s, num_passes, outputs) && tj_end_index_nest(l, &nest);
}

static bool lower_sort(Lowerer *l, Operation *op)
{
    TypedValues inputs = tj_operands_from(op, 0);
    Sort s = {.op = op, .count = inputs.count};
    View *outputs = TJ_NEW(&l->local, View, s.count);
    Attr dimension = tj_find_attr(op, "dimension");
    int64_t dim = -1;
    if (!s.count || op->regions.count != 1)
        return tj_op_error(l, "needs an input and one region");
    if (!outputs || !tj_check_against_results(l, op, inputs, "inputs") ||
        !(s.inputs = tj_stablehlo_views(l, inputs, false)) ||
        (dimension && !tj_attr_int(l, dimension, &dim)))
        return false;
    int64_t rank = s.inputs->rank;
    if (dim < -rank || dim >= rank)
        return tj_op_error(l, "has a 'dimension' that is out of range");
    s.dim = (uint32_t)(dim < 0 ? dim + rank : dim);
    for (uint32_t i = 0; i < s.count; i++)
        if (!tj_new_buffer(l, s.inputs[i].element, s.inputs->rank, s.inputs->sizes, &outputs[i]))
            return false;
    return sort_lines(l, &s, outputs) && tj_stablehlo_results(l, op, outputs);
}

const OpDef tj_stablehlo_sort_ops[] = {
    {"stablehlo.sort", NULL, lower_sort, VARIADIC, TRAIT_REGIONS, 0},
    {0},
};
