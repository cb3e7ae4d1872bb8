/* Loads and stores the rows of a stage. Nothing here touches a byte that the scalar loop would not.
 */
#include "opt/vectorize/stage.h"

#include <stdlib.h>

typedef struct Place {
    Value address;
    int32_t offset;
} Place;

static Value put_binary(Stage *stage, Opcode code, Value a, Value b)
{
    return tj_simd_put(stage->simd, (Op){.code = code, .type = TY_I64, .a = a, .b = b});
}

static Value number(Stage *stage, int64_t value)
{
    return tj_graph_const(stage->graph, TY_I64, value);
}

/* The lowest address that the access has in this copy, if its lanes are adjacent; else lane 0's. */
static Place place_of(Stage *stage, const Step *access)
{
    unsigned lanes = stage->shape.lanes;
    unsigned ahead = stage->copy * lanes + (access->pattern == PATTERN_BACKWARD ? lanes - 1 : 0);
    Value moved = put_binary(stage, OP_MUL, stage->position,
                             number(stage, access->stride / (int32_t)stage->unit));
    return (Place){put_binary(stage, OP_ADD, stage->starts[access->stream], moved),
                   access->offset + (int32_t)ahead * access->stride};
}

static Row load_row(Stage *stage, Place place, Row row)
{
    Simd *s = stage->simd;
    Type reg = tj_row_register(s, row);
    uint32_t size_bytes = row.length * tj_type_bytes(row.lane);
    Value *parts = tj_row_begin(s, &row);
    for (uint32_t done = 0; parts && done < size_bytes; done += tj_type_bytes(reg))
        *parts++ =
            tj_simd_load(s, reg, place.address, place.offset + (int32_t)done, size_bytes - done, 0);
    return row;
}

static void store_row(Stage *stage, Place place, Row row)
{
    uint32_t part_bytes = tj_type_bytes(tj_row_register(stage->simd, row));
    uint32_t size_bytes = row.length * tj_type_bytes(row.lane);
    for (uint32_t done = 0; row.parts && done < size_bytes; done += part_bytes)
        tj_simd_store(stage->simd, row.parts[done / part_bytes], place.address,
                      place.offset + (int32_t)done, size_bytes - done, 0);
}

static bool is_reversed(const Stage *stage, const Step *access)
{
    return access->pattern == PATTERN_BACKWARD && !stage->plan->is_mirrored;
}

static Row reversed(Stage *stage, Row row)
{
    return tj_row_pick(stage->simd, row, row.length - 1, -1, row.length);
}

/* A base for the access's offsets that leads, in every copy, into a slot that nothing else uses. */
static Value spare_address(Stage *stage, const Step *access)
{
    int64_t trips = (int64_t)stage->shape.lanes * stage->shape.copies;
    if (!stage->spare)
        stage->spare =
            tj_graph_add_slot(stage->graph, (uint32_t)trips * sizeof(int64_t), BLOCK_BYTES);
    int64_t lowest = access->offset + (access->stride < 0 ? (trips - 1) * access->stride : 0);
    return put_binary(stage, OP_SUB, stage->spare, number(stage, lowest));
}

/* For a CPU without masked accesses. Idle lanes go to a spare slot, which takes no branch. */
static Row access_diverted(Stage *stage, const Step *access, Row row)
{
    Simd *s = stage->simd;
    Place place = place_of(stage, access);
    Row mask = tj_stage_active(stage, access->in[1], TY_I64);
    /* A select by hand, since the copies can share its first op. */
    Value spare = spare_address(stage, access);
    Row change = tj_stage_splat(stage, TY_I64, put_binary(stage, OP_XOR, place.address, spare));
    change = tj_row_select(s, mask, change, tj_stage_splat(stage, TY_I64, number(stage, 0)));
    Row bases = apply_to_pair(stage, SIMD_XOR, change, tj_stage_splat(stage, TY_I64, spare));
    Value scalars[MAX_LANES];
    if (!bases.parts)
        return no_row(stage, row.lane);
    for (uint32_t i = 0; i < row.length; i++) {
        Value base = tj_row_extract(s, bases, is_reversed(stage, access) ? row.length - 1 - i : i);
        uint32_t offset = (uint32_t)place.offset + i * tj_type_bytes(row.lane);
        if (access->kind == STEP_STORE)
            tj_put_store(stage->graph, tj_row_extract(s, row, i), base, offset);
        else
            scalars[i] = tj_put_load(stage->graph, row.lane, base, offset);
    }
    stage->cost += row.length;
    return access->kind == STEP_STORE ? row : tj_row_of_lanes(s, row.lane, scalars, row.length);
}

static Row access_masked(Stage *stage, const Step *access, Row row)
{
    Simd *s = stage->simd;
    RowAccess masked = {.mask = no_row(stage, mask_lane(row.lane)),
                        .is_store = access->kind == STEP_STORE};
    bool is_short = row.length * tj_type_bytes(row.lane) < BLOCK_BYTES;
    if (!tj_row_can_access(s, &masked, row) || (is_reversed(stage, access) && is_short))
        return access_diverted(stage, access, row);
    Place place = place_of(stage, access);
    masked.mask = tj_stage_active(stage, access->in[1], masked.mask.lane);
    if (is_reversed(stage, access))
        masked.mask = tj_mask_from_ones(s, reversed(stage, tj_mask_to_ones(s, masked.mask)));
    masked.address = put_binary(stage, OP_ADD, place.address, number(stage, place.offset));
    return tj_row_access(s, &masked, row);
}

static bool needs_mask(const Stage *stage, const Step *access)
{
    return access->in[1] || stage->shape.is_masked;
}

static Row load_same(Stage *stage, const Step *load)
{
    Graph *graph = stage->graph;
    Value cursor = graph->cursor;
    graph->cursor = terminator_of(graph, stage->setup);
    Value scalar =
        tj_put_load(graph, load->type, stage->starts[load->stream], (uint32_t)load->offset);
    graph->builder.function.sources[scalar] = source_of(graph, load->value);
    graph->cursor = cursor;
    return tj_stage_splat(stage, load->type, scalar);
}

static Row load_apart(Stage *stage, const Step *load)
{
    Place place = place_of(stage, load);
    Value scalars[MAX_LANES];
    for (unsigned i = 0; i < stage->shape.lanes; i++, place.offset += load->stride)
        scalars[i] = tj_put_load(stage->graph, load->type, place.address, (uint32_t)place.offset);
    stage->cost += stage->shape.lanes;
    return tj_row_of_lanes(stage->simd, load->type, scalars, stage->shape.lanes);
}

static unsigned group_size(const Step *access)
{
    return (unsigned)access->stride / tj_type_bytes(access->type);
}

static Place place_of_group(Stage *stage, const Step *access)
{
    Place place = place_of(stage, access);
    place.offset -= (int32_t)(access->member * tj_type_bytes(access->type));
    return place;
}

/* No field is loaded once it is stored, so one load of the records serves them all. */
static Row load_field(Stage *stage, const Step *load)
{
    Row *records = &stage->records[load->stream];
    unsigned lanes = stage->shape.lanes;
    if (!records->parts)
        *records = load_row(stage, place_of_group(stage, load),
                            (Row){NULL, load->type, lanes * group_size(load)});
    return tj_row_pick(stage->simd, *records, load->member, (int32_t)group_size(load), lanes);
}

static Row load_lanes(Stage *stage, const Step *load)
{
    Row row = no_row(stage, load->type);
    if (load->pattern == PATTERN_SAME)
        return load_same(stage, load);
    if (load->pattern == PATTERN_GROUP || load->pattern == PATTERN_APART)
        return needs_mask(stage, load)          ? row
               : load->pattern == PATTERN_GROUP ? load_field(stage, load)
                                                : load_apart(stage, load);
    row = needs_mask(stage, load) ? access_masked(stage, load, row)
                                  : load_row(stage, place_of(stage, load), row);
    return is_reversed(stage, load) ? reversed(stage, row) : row;
}

/* New ops take the cursor's place in the text, and a fault must name the access's own. */
static uint32_t swap_source(Graph *graph, uint32_t source)
{
    uint32_t old = source_of(graph, graph->cursor);
    graph->builder.function.sources[graph->cursor] = source;
    return old;
}

Row tj_stage_load(Stage *stage, const Step *load)
{
    uint32_t source = swap_source(stage->graph, source_of(stage->graph, load->value));
    Row row = load_lanes(stage, load);
    swap_source(stage->graph, source);
    return row;
}

static void store_apart(Stage *stage, const Step *store, Row row)
{
    Place place = place_of(stage, store);
    for (unsigned i = 0; i < row.length; i++, place.offset += store->stride)
        tj_put_store(stage->graph, tj_row_extract(stage->simd, row, i), place.address,
                     (uint32_t)place.offset);
    stage->cost += row.length;
}

static void store_field(Stage *stage, const Step *store, Row row)
{
    Row *fields = stage->fields[store->stream];
    fields[store->member] = row;
    for (unsigned i = 0; i < group_size(store); i++)
        if (!fields[i].parts)
            return;
    store_row(stage, place_of_group(stage, store),
              tj_row_interleave(stage->simd, fields, group_size(store)));
}

static bool store_lanes(Stage *stage, const Step *store, Row row)
{
    if (is_reversed(stage, store))
        row = reversed(stage, row);
    if (needs_mask(stage, store))
        return store->pattern < PATTERN_GROUP && access_masked(stage, store, row).parts;
    if (store->pattern == PATTERN_GROUP)
        store_field(stage, store, row);
    else if (store->pattern == PATTERN_APART)
        store_apart(stage, store, row);
    else
        store_row(stage, place_of(stage, store), row);
    return true;
}

void tj_stage_store(Stage *stage, const Step *store, Row row)
{
    uint32_t source = swap_source(stage->graph, source_of(stage->graph, store->value));
    stage->is_stuck |= !row.parts || !store_lanes(stage, store, row);
    swap_source(stage->graph, source);
}
