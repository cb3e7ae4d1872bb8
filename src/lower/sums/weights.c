/* Lays out a product's packed input as its tiles read it, in *strips* of a few vectors' width:
 *
 *     | strip 0: depth 0, depth 1, ... | strip 1: depth 0, depth 1, ... | totals |
 *
 * A constant is packed by the first call that needs it, and the module keeps the copy. */
#include "lower/sums/sum.h"

enum {
    MAX_PACKED_BYTES = INT32_MAX,
    MAX_TURNED_BYTES = 1 << 20,
    MIN_USES = 8, /* of each element, to repay turning an input */
};

/* The data that an address lies in, if that is constant; or 0. */
static SymbolId constant_behind(const Lowerer *l, Value address, int64_t *offset)
{
    const Op *op = tj_ir_op(&l->ir, address);
    *offset = 0;
    for (int64_t step; op->code == OP_ADD && tj_is_const(l, op->b, &step); *offset += step)
        op = tj_ir_op(&l->ir, op->a);
    if (op->code != OP_SYMBOL)
        return 0;
    *offset += (int32_t)op->c;
    const Symbol *symbol = &l->module->symbols.at[op->b];
    return symbol->kind == SYMBOL_DATA && symbol->flags & SYMBOL_READ_ONLY ? op->b : 0;
}

bool tj_is_constant_input(const Sum *sum, const Access *input)
{
    int64_t offset;
    LoopSet loops = tj_loops_moving(sum, input);
    FOR_EACH_LOOP (loop, loops)
        if (tj_stride_of(sum, input, loop) == DYNAMIC)
            return false;
    return loops && tj_are_known(sum, loops) && constant_behind(sum->l, input->address, &offset);
}

bool tj_can_pack(const Sum *sum, const Roles *roles)
{
    LoopSet loops = tj_loops_moving(sum, &sum->operands[roles->packed]);
    return roles->columns == tj_loop_bit(roles->lane) && sum->num_loops < MAX_LOOPS &&
           tj_are_known(sum, loops) && 2 * tj_trips_of(sum, roles->lane) > tj_lanes_of(sum) &&
           tj_count_points(sum, loops) * (double)tj_bytes_of(tj_sums_of(sum)) < MAX_PACKED_BYTES;
}

/* All that decides the bytes of a constant's copy. */
typedef struct Identity {
    int64_t symbol, offset, from, to, count, conversion;
    int64_t loops[MAX_LOOPS][3];
} Identity;

static Identity identify(const Sum *sum, const Access *from, const Access *to,
                         const Packing *packing)
{
    const Conversion *c = &packing->conversion;
    Identity id = {.from = from->element->id, .to = to->element->id, .count = packing->count};
    id.symbol = constant_behind(sum->l, from->address, &id.offset);
    id.conversion = (c->loop + 1) << 8 | (int)c->group << 3 | c->is_unsigned << 2 | c->flips << 1 |
                    (packing->total != NULL);
    FOR_EACH_LOOP (loop, tj_loops_moving(sum, to)) {
        id.loops[loop][0] = tj_trips_of(sum, loop);
        id.loops[loop][1] = tj_stride_of(sum, from, loop);
        id.loops[loop][2] = tj_stride_of(sum, to, loop);
    }
    return id;
}

/* The copy, with the totals after it. */
typedef struct Packed {
    Access strips, totals;
    int64_t totals_offset, size_bytes;
} Packed;

static Packed lay_out(const Sum *sum, const Access *input, TypeRef element, int lane, LoopSet inner)
{
    Lowerer *l = sum->l;
    LoopSet loops = tj_loops_moving(sum, input);
    Value *strides = tj_copy_strides(sum, NULL), *of_totals = tj_copy_strides(sum, NULL);
    strides[lane] = tj_i64(l, 1);
    Value count = tj_i64(l, tj_round_up(tj_trips_of(sum, lane), tj_lanes_of(sum)));
    count = tj_make_dense(sum, loops & inner, count, strides);
    count = tj_make_dense(sum, loops & ~inner & ~tj_loop_bit(lane), count, strides);
    Value columns = tj_make_dense(sum, loops & sum->parallel, tj_i64(l, 1), of_totals);
    int64_t bytes = (int64_t)element->size_bytes, offset = tj_known_or(l, count, 0) * bytes;
    return (Packed){{.element = element, .strides = strides},
                    {.element = element, .strides = of_totals},
                    offset,
                    offset + tj_known_or(l, columns, 0) * bytes};
}

static void place(Lowerer *l, Packed *packed, Value address)
{
    packed->strips.address = address;
    packed->totals.address = tj_offset_address(l, address, packed->totals_offset);
}

static void fill(Sum sum, uint32_t index, const Packing *packing, const Packed *packed)
{
    tj_convert(&sum, &packing->conversion, packing->count, sum.operands[index], packed->strips);
    sum.operands[index] = packed->strips;
    if (packing->total)
        packing->total(&sum, packing, packed->totals);
}

static void replace_input(Sum *sum, uint32_t index, const Packing *packing, Packed *packed,
                          Scratch *scratch)
{
    Lowerer *l = sum->l;
    const Access *input = &sum->operands[index];
    if (tj_is_constant_input(sum, input)) {
        Identity id = identify(sum, input, &packed->strips, packing);
        Kept kept;
        place(l, packed,
              tj_begin_kept(l, &kept, (Text){(const char *)&id, sizeof id}, packed->size_bytes));
        fill(*sum, index, packing, packed);
        tj_note_copied_constant(l, (SymbolId)id.symbol);
        place(l, packed, tj_end_kept(l, &kept));
    } else {
        place(l, packed, tj_take_scratch(l, scratch, tj_i64(l, packed->size_bytes)));
        fill(*sum, index, packing, packed);
    }
    sum->operands[index] = packed->strips;
}

static void emit_strips(Sum *sum, Packing packing)
{
    Scratch scratch = {0};
    const Roles *roles = &packing.roles;
    Packed packed = lay_out(sum, &sum->operands[roles->packed], packing.conversion.element,
                            roles->lane, sum->depth);
    replace_input(sum, roles->packed, &packing, &packed, &scratch);
    if (packing.emit)
        packing.emit(sum, &packing, packed.totals);
    else
        tj_emit_sum(sum);
    tj_return_scratch(sum->l, &scratch);
}

void tj_emit_packed(const Sum *sum, const Packing *packing)
{
    int lane = packing->roles.lane;
    int64_t trips = tj_trips_of(sum, lane), width = tj_strip_width(sum, &packing->roles);
    int64_t rest = trips <= width ? trips : trips % width;
    Sum part = *sum;
    if (rest < trips) {
        Packing split = *packing;
        tj_split_loop(&part, lane, width);
        split.roles.columns |= tj_loop_bit(++split.roles.lane);
        split.conversion.loop += split.conversion.loop != NO_LOOP;
        emit_strips(&part, split);
    }
    if (rest) {
        part = *sum;
        tj_move_sum(&part, lane, tj_i64(sum->l, trips - rest));
        part.trips[lane] = tj_i64(sum->l, rest);
        emit_strips(&part, *packing);
    }
}

static bool is_worth_turning(const Sum *sum, const Access *input, int lane)
{
    int64_t stride = tj_stride_of(sum, input, lane);
    LoopSet loops = tj_loops_moving(sum, input);
    return stride != DYNAMIC && stride > 1 && tj_are_known(sum, loops) &&
           tj_count_points(sum, loops) * (double)tj_bytes_of(input) <= MAX_TURNED_BYTES &&
           tj_count_points(sum, sum->parallel & ~loops) >= MIN_USES;
}

void tj_turn_inputs(Sum *sum, Scratch *scratch)
{
    int lane = tj_last_loop(sum->parallel);
    if (tj_stride_of(sum, tj_sums_of(sum), lane) != 1 ||
        2 * tj_trips_of(sum, lane) <= tj_lanes_of(sum))
        return;
    for (uint32_t i = 0; i < sum->parts.num_inputs && scratch->count < MAX_SCRATCH; i++) {
        const Access *input = &sum->operands[i];
        if (!is_worth_turning(sum, input, lane))
            continue;
        Packed packed = lay_out(sum, input, input->element, lane, sum->depth);
        replace_input(sum, i, &(Packing){.conversion = tj_plain_conversion(input->element)},
                      &packed, scratch);
    }
}
