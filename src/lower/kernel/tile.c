/* Applies the body to a tile: some rows of a strip, through all the reduced loops. Every load of a
 * tile comes before its first store, so its pieces may overlap, and it may work in place. */
#include "lower/floats/formula.h"
#include "lower/kernel/tiles.h"

typedef struct Tile {
    LoopNest *nest;
    const Plan *plan;
    const Strip *strip;
    uint32_t rows;
    int step_loop;      /* the last reduced one */
    uint32_t steps;     /* that are written out */
    TypedValue *loaded; /* by input, step, row and piece; with no type until it is needed */
} Tile;

typedef struct Cell {
    uint32_t step, row, piece;
} Cell;

static Value first_lane(const Tile *t, uint32_t piece, bool is_panel)
{
    return piece + 1 < t->strip->count || is_panel
               ? tj_i64(t->nest->l, (int64_t)piece * t->strip->lanes)
               : t->strip->last;
}

static Address address_of(const Tile *t, uint32_t index, Cell cell)
{
    const LoopNest *nest = t->nest;
    Lowerer *l = nest->l;
    Value first = first_lane(t, cell.piece, nest->arrays[index].is_panel);
    Address at = nest->at.addresses[index];
    at = tj_moved(nest, index, at, t->plan->row_loop, tj_i64(l, cell.row));
    at = tj_moved(nest, index, at, t->step_loop, tj_i64(l, cell.step));
    return tj_moved(nest, index, at, t->plan->lane_loop, first);
}

static TypedValue load_cell(const Tile *t, uint32_t index, Cell cell)
{
    return tj_load_lanes(t->nest, &t->nest->arrays[index], address_of(t, index, cell),
                         t->plan->lane_loop, t->strip->lanes);
}

static TypedValue *entry_of(const Tile *t, uint32_t input, Cell cell)
{
    return &t->loaded[((input * t->steps + cell.step) * t->rows + cell.row) * t->strip->count +
                      cell.piece];
}

static bool can_transpose(const Tile *t, const Array *array, int loop, uint32_t count)
{
    return count == t->plan->square && t->strip->lanes >= count && loop != NO_LOOP &&
           tj_layout(t->nest, array, t->plan->lane_loop) == SCATTERED &&
           tj_layout(t->nest, array, loop) == RUN;
}

/* Loads the cells that differ from this one only in their step, or else only in their row. */
static void load_square(const Tile *t, uint32_t input, Cell cell, bool by_steps)
{
    TypedValue vectors[MAX_SQUARE];
    uint32_t *place = by_steps ? &cell.step : &cell.row;
    *place = 0;
    tj_load_transposed(t->nest, &t->nest->arrays[input], address_of(t, input, cell),
                       t->plan->lane_loop, t->strip->lanes, vectors, t->plan->square);
    for (; *place < t->plan->square; ++*place)
        *entry_of(t, input, cell) = vectors[*place];
}

static TypedValue input_at(const Tile *t, uint32_t input, Cell cell)
{
    const Array *array = &t->nest->arrays[input];
    cell.step = array->loops & tj_loop_bit(t->step_loop) ? cell.step : 0;
    cell.row = array->loops & tj_loop_bit(t->plan->row_loop) ? cell.row : 0;
    cell.piece = array->loops & tj_loop_bit(t->plan->lane_loop) ? cell.piece : 0;
    TypedValue *entry = entry_of(t, input, cell);
    if (entry->type)
        return *entry;
    if (can_transpose(t, array, t->step_loop, t->steps))
        load_square(t, input, cell, true);
    else if (can_transpose(t, array, t->plan->row_loop, t->rows))
        load_square(t, input, cell, false);
    else
        *entry = load_cell(t, input, cell);
    return *entry;
}

static TypedValue index_at(const Tile *t, int loop, Cell cell)
{
    Lowerer *l = t->nest->l;
    bool is_lanes = loop == t->plan->lane_loop;
    uint32_t offset = loop == t->plan->row_loop ? cell.row : loop == t->step_loop ? cell.step : 0;
    Value first = tj_index_add(l, t->nest->at.indices[loop],
                               is_lanes ? first_lane(t, cell.piece, false) : tj_i64(l, offset));
    TypedValue index = tj_spread(l, tj_typed(l->index, first), t->strip->lanes);
    if (!is_lanes || index.type == l->index)
        return index;
    return tj_apply_int(l, INT_ADD, index, tj_step_vector(l, index.type));
}

static uint32_t num_outputs(const LoopNest *nest)
{
    return nest->num_arrays - nest->num_inputs;
}

static void apply_body(const Tile *t, Cell cell, TypedValue *sums)
{
    const LoopNest *nest = t->nest;
    TypedValue args[MAX_ARRAYS + MAX_LOOPS];
    uint32_t num_inputs = nest->num_inputs - t->plan->prefetches;
    for (uint32_t i = 0; i < num_inputs + num_outputs(nest); i++)
        args[i] = i < num_inputs ? input_at(t, i, cell) : sums[i - num_inputs];
    for (uint32_t loop = 0; nest->body->has_indices && loop < nest->num_loops; loop++)
        args[nest->num_arrays + nest->positions[loop]] = index_at(t, (int)loop, cell);
    TypedValue results[MAX_OUTPUTS];
    if (!tj_failed(nest->l->diag) && nest->body->build(nest->l, nest->body, args, results))
        memcpy(sums, results, num_outputs(nest) * sizeof *sums);
}

/* Into the second cache. */
static void prefetch(const Tile *t, uint32_t step)
{
    Lowerer *l = t->nest->l;
    Address at = address_of(t, t->nest->num_inputs - 1, (Cell){step, 0, 0});
    tj_ir_named(&l->ir, "memref.prefetch.2", (Value[]){tj_address_value(l, at)});
}

/* The sums lie by row, piece and output. */
static void write_steps(Tile *t, uint32_t steps)
{
    LoopNest *nest = t->nest;
    Arena *arena = &nest->l->local;
    t->steps = steps;
    t->loaded =
        TJ_NEW_ZEROED(arena, TypedValue, nest->num_inputs * steps * t->rows * t->strip->count);
    TypedValue *sums = tj_arena_copy(arena, nest->sums.at, nest->sums.count * sizeof *sums);
    if (!t->loaded || !sums)
        return;
    for (uint32_t step = 0; step < steps; step++) {
        TypedValue *next = sums;
        if (t->plan->prefetches)
            prefetch(t, step);
        for (uint32_t row = 0; row < t->rows; row++)
            for (uint32_t piece = 0; piece < t->strip->count; piece++, next += num_outputs(nest))
                apply_body(t, (Cell){step, row, piece}, next);
    }
    nest->sums.at = sums;
}

void tj_write_step(LoopNest *nest, const Plan *plan, const Strip *strip)
{
    write_steps(&(Tile){nest, plan, strip, .rows = 1, .step_loop = NO_LOOP}, 1);
}

/* A short loop, as of a window, is written out. A tile at an edge is not worth longer steps, and a
 * large one has no registers for them. */
static uint32_t choose_steps(const Tile *t)
{
    enum { MAX_WRITTEN_OUT = 7 };
    const Plan *plan = t->plan;
    if (t->step_loop == NO_LOOP || plan->steps == 1 || plan->square)
        return plan->steps;
    int64_t trips = tj_known_or(t->nest->l, t->nest->trips[t->step_loop], 0);
    if (t->rows * t->strip->count > USUAL_SUMS)
        return 1;
    if (trips && trips <= MAX_WRITTEN_OUT)
        return (uint32_t)trips;
    if ((!trips && !plan->packs) || 2 * t->rows <= plan->rows || t->strip->count < plan->pieces)
        return 1;
    return trips % plan->steps && trips % 3 == 0 ? 3 : plan->steps;
}

static void write_depth(Tile *t)
{
    LoopNest *nest = t->nest;
    Walks outer;
    Stages stages;
    tj_begin_walks(nest, &outer, nest->reduced & ~tj_loop_bit(t->step_loop));
    tj_plan_stages(nest, &stages, t->step_loop, choose_steps(t), false);
    while (tj_next_stage(&stages))
        write_steps(t, stages.size);
    tj_end_walks(&outer);
}

/* Of the sum with this number. */
static Cell cell_of(const Tile *t, uint32_t sum, uint32_t *array)
{
    uint32_t place = sum / num_outputs(t->nest);
    *array = t->nest->num_inputs + sum % num_outputs(t->nest);
    return (Cell){0, place / t->strip->count, place % t->strip->count};
}

void tj_write_tile(LoopNest *nest, const Plan *plan, const Strip *strip, uint32_t rows)
{
    Lowerer *l = nest->l;
    Tile t = {nest, plan, strip, rows, .step_loop = tj_last_loop(nest->reduced)};
    TypedValue sums[MAX_SUMS];
    uint32_t count = rows * strip->count * num_outputs(nest);
    uint32_t array;
    for (uint32_t i = 0; i < count; i++) {
        Cell cell = cell_of(&t, i, &array);
        sums[i] = nest->start.type ? tj_spread(l, nest->start, strip->lanes)
                  : nest->body->reads_outputs
                      ? load_cell(&t, array, cell)
                      : tj_spread(l, tj_undef(l, nest->arrays[array].element), strip->lanes);
    }
    nest->sums = (TypedValues){sums, count};
    write_depth(&t);
    for (uint32_t i = 0; i < count && !tj_failed(l->diag); i++) {
        Cell cell = cell_of(&t, i, &array);

        tj_store_lanes(nest, &nest->arrays[array], address_of(&t, array, cell), plan->lane_loop,
                       nest->sums.at[i]);
    }
    nest->sums = (TypedValues){0};
}

/* Seven rows are better as four and three than as six and one. */
void tj_plan_rows(LoopNest *nest, const Plan *plan, Stages *stages, bool is_edge)
{
    int loop = plan->row_loop;
    int64_t rows = plan->rows;
    int64_t trips = loop == NO_LOOP ? 0 : tj_known_or(nest->l, nest->trips[loop], 0);
    if (trips > 0 && (nest->reduced || !plan->square)) {
        int64_t num_tiles = (trips - 1) / rows + 1;
        rows = (trips - 1) / num_tiles + 1;
    }
    tj_plan_stages(nest, stages, loop, (uint32_t)rows, plan->halves_rows && !is_edge);
}

void tj_write_tiles(LoopNest *nest, const Plan *plan, const Strip *strip)
{
    Walks outer;
    Stages rows;
    tj_begin_walks(nest, &outer, plan->inner & ~tj_loop_bit(plan->row_loop));
    tj_plan_rows(nest, plan, &rows, strip->lanes < plan->lanes);
    while (tj_next_stage(&rows))
        tj_write_tile(nest, plan, strip, rows.size);
    tj_end_walks(&outer);
}
