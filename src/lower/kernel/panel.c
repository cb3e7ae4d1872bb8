/* Copies what a strip reads of a product's inputs, for one block of the depth, to *panels* on the
 * stack. There it is dense and stays in the first cache, however it lay, for all the tiles' rows.
 *
 * The rows of a convolution's output follow each other, though those of its image do not. So the
 * lane loop *wraps* from one row to the next, and only the copying needs to know. */
#include "lower/kernel/tiles.h"

enum { PANEL_ALIGN_BYTES = 64 };

static bool is_packed(const LoopNest *nest, const Plan *plan, uint32_t input)
{
    return nest->arrays[input].loops & tj_loop_bit(plan->lane_loop);
}

static void wrap_lane_loop(LoopNest *nest, const Plan *plan, Panels *panels)
{
    Lowerer *l = nest->l;
    int lane = plan->lane_loop;
    const Value *strides = nest->arrays[nest->num_inputs].strides;
    panels->row_length = nest->trips[lane];
    Value end = tj_index_mul(l, strides[lane], panels->row_length);
    tj_join_loops(nest, plan->wrapped_loop, lane,
                  tj_index_compare(l, ICMP_EQ, strides[plan->wrapped_loop], end));
    for (uint32_t i = 0; i < nest->num_inputs; i++) {
        panels->across[i] = nest->arrays[i].strides[lane];
        nest->arrays[i].strides[lane] = tj_i64(l, 0);
    }
}

void tj_prepare_panels(LoopNest *nest, const Plan *plan, Panels *panels)
{
    *panels = (Panels){0};
    for (uint32_t i = 0; i < nest->num_inputs; i++) {
        uint64_t size_bytes = (uint64_t)plan->depth_room * plan->lanes * plan->pieces *
                              nest->arrays[i].element->size_bytes;
        if (is_packed(nest, plan, i))
            panels->memory[i] = tj_frame_memory(nest->l, size_bytes, PANEL_ALIGN_BYTES);
    }
    if (plan->wrapped_loop != NO_LOOP)
        wrap_lane_loop(nest, plan, panels);
}

static Array describe_panel(const LoopNest *nest, const Plan *plan, const Array *input,
                            const Strip *strip)
{
    Lowerer *l = nest->l;
    int64_t element_bytes = (int64_t)input->element->size_bytes;
    Array panel = {.element = input->element,
                   .loops = (input->loops & nest->reduced) | tj_loop_bit(plan->lane_loop),
                   .is_panel = true};
    Value stride = tj_i64(l, element_bytes * strip->lanes * strip->count);
    for (int loop = MAX_LOOPS - 1; loop >= 0; loop--) {
        bool is_deep = input->loops & nest->reduced & tj_loop_bit(loop);
        panel.strides[loop] = is_deep ? stride : tj_i64(l, 0);
        stride = is_deep ? tj_index_mul(l, stride, nest->trips[loop]) : stride;
    }
    panel.strides[plan->lane_loop] = tj_i64(l, element_bytes);
    return panel;
}

/* A nest of its own, from the input to the panel, whose rows are the product's depth. */
typedef struct Copy {
    LoopNest nest;
    Plan plan;
} Copy;

/* Where the input has the column `*column` of the row `*row`, which then move on by one. */
static Value next_offset(const Copy *copy, const Panels *panels, int wrapped_loop, Value *row,
                         Value *column)
{
    Lowerer *l = copy->nest.l;
    const Value *strides = copy->nest.arrays[0].strides;
    Value offset = tj_index_add(l, tj_index_mul(l, *row, strides[wrapped_loop]),
                                tj_index_mul(l, *column, strides[copy->plan.lane_loop]));
    Value next = tj_index_add(l, *column, tj_i64(l, 1));
    Value wraps = tj_index_compare(l, ICMP_EQ, next, panels->row_length);
    *column = tj_ir_select(&l->ir, wraps, tj_i64(l, 0), next);
    *row = tj_index_add(l, *row, tj_ir_unary(&l->ir, OP_ZEXT, TY_I64, wraps));
    return offset;
}

/* One vector, which is gathered only if it starts in one row and ends in another. */
static void copy_wrapped(Copy copy, const Panels *panels, int wrapped_loop, Value first,
                         uint32_t lanes)
{
    Lowerer *l = copy.nest.l;
    Strip piece = tj_whole_strip(l, lanes, 1);
    Value row = tj_ir_binary(&l->ir, OP_UDIV, first, panels->row_length);
    Value column = tj_index_sub(l, first, tj_index_mul(l, row, panels->row_length));
    Value is_straight = tj_index_compare(l, ICMP_SLE, tj_index_add(l, column, tj_i64(l, lanes)),
                                         panels->row_length);
    int64_t row_length = tj_known_or(l, panels->row_length, DYNAMIC);
    if (row_length != DYNAMIC && (row_length < lanes || row_length % lanes == 0))
        is_straight = tj_ir_const(&l->ir, TY_I1, row_length >= lanes ? -1 : 0);
    Value offsets[MAX_LANES] = {next_offset(&copy, panels, wrapped_loop, &row, &column)};
    Address start = copy.nest.at.addresses[0];
    Branches branches;
    if (tj_begin_then(l, &branches, is_straight)) {
        copy.nest.at.addresses[0].base = tj_index_add(l, start.base, offsets[0]);
        tj_write_tiles(&copy.nest, &copy.plan, &piece);
    }
    if (tj_begin_else(l, &branches)) {
        for (uint32_t lane = 1; lane < lanes; lane++)
            offsets[lane] = next_offset(&copy, panels, wrapped_loop, &row, &column);
        copy.nest.at.addresses[0] = start;
        copy.nest.arrays[0].lane_offsets = offsets;
        copy.plan.rows = 1;
        tj_write_tiles(&copy.nest, &copy.plan, &piece);
    }
    tj_end_branches(l, &branches);
}

/* The pieces take turns in a loop, which keeps the code short. */
static void copy_wrapped_strip(Copy *copy, const Panels *panels, int wrapped_loop,
                               const Strip *strip)
{
    LoopNest *nest = &copy->nest;
    Lowerer *l = nest->l;
    int lane = copy->plan.lane_loop;
    Value start = nest->at.indices[lane];
    Address input = nest->at.addresses[0];
    Walk walk;
    if (!tj_begin_walk(nest, &walk, lane, tj_i64(l, 0),
                       tj_i64(l, (int64_t)strip->count * strip->lanes), tj_i64(l, strip->lanes)))
        return;
    Value first = tj_least(l, walk.position, strip->last);
    Copy piece = *copy;
    piece.nest.at.addresses[0] = input;
    copy_wrapped(piece, panels, wrapped_loop, tj_index_add(l, start, first), strip->lanes);
    tj_end_walk(&walk);
}

static void pack(LoopNest *nest, const Plan *plan, const Panels *panels, const Strip *strip,
                 uint32_t input)
{
    Body body = tj_copying_body();
    Array panel = describe_panel(nest, plan, &nest->arrays[input], strip);
    LoopSet depth = panel.loops & nest->reduced;
    uint32_t side = tj_square_side(panel.element->size_bytes);
    Copy copy = {*nest,
                 {.lane_loop = plan->lane_loop,
                  .row_loop = tj_last_loop(depth),
                  .rows = depth ? side : 1,
                  .steps = 1,
                  .square = side,
                  .inner = depth}};
    copy.nest.body = &body;
    copy.nest.num_inputs = 1;
    copy.nest.num_arrays = 2;
    copy.nest.reduced = 0;
    copy.nest.arrays[0] = nest->arrays[input];
    copy.nest.at.addresses[0] = nest->at.addresses[input];
    copy.nest.arrays[1] = nest->arrays[input] = panel;
    copy.nest.at.addresses[1] = nest->at.addresses[input] = (Address){panels->memory[input], 0};
    if (!panels->row_length) {
        if (depth)
            tj_merge_loops(&copy.nest, depth & ~tj_loop_bit(copy.plan.row_loop),
                           copy.plan.row_loop);
        tj_write_tiles(&copy.nest, &copy.plan, strip);
        return;
    }
    copy.nest.arrays[0].strides[plan->lane_loop] = panels->across[input];
    /* An image's channels come before its window, and are more. */
    if (depth && !tj_known_or(nest->l, nest->trips[copy.plan.row_loop], 0))
        copy.plan.row_loop = tj_first_loop(depth);
    copy_wrapped_strip(&copy, panels, plan->wrapped_loop, strip);
}

void tj_pack_panels(LoopNest *nest, const Plan *plan, const Panels *panels, const Strip *strip)
{
    FOR_EACH_LOOP (loop, nest->reduced)
        if (tj_known_or(nest->l, nest->trips[loop], 0) == 1)
            nest->reduced &= ~tj_loop_bit(loop);
    for (uint32_t i = 0; i < nest->num_inputs; i++)
        if (panels->memory[i])
            pack(nest, plan, panels, strip, i);
    int last = tj_last_loop(nest->reduced);
    tj_merge_loops(nest, nest->reduced & ~tj_loop_bit(last), last);
}
