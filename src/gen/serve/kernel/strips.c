/* The scheme for everything but products: vectors along one loop, the lane loop.
 *
 * That is the outputs' last loop. Each lane is then an output of its own, and runs the reduced
 * loops in their order, with its sum in a register. If instead the inputs lie along a reduced loop,
 * they are transposed on the way in, unless the order is free: then that loop is the lane loop, and
 * the lanes are *folded* together at the end. */
#include "gen/serve/kernel/nest.h"

enum {
    WIDE_VECTORS = 4, /* hide an addition's latency */
    MAX_STEPS = 4,    /* of the crossing loop, for each transposition */
    /* Trips of the blocked loop: a cache line of f32, and few enough streams to be prefetched. */
    BLOCK_TRIPS = 16,
};

/* How an array is expected to lie along the lane loop. */
typedef enum Layout { SAME, RUN, ALTERNATE, CROSSING, SCATTERED } Layout;

/* An op by which lanes can be folded. With no identity, repeating an operand does no harm. */
typedef struct Fold {
    const char *op, *identity;
    bool needs_flag;
} Fold;

static const Fold folds[] = {
    {"arith.addf", "-0.0", true},    {"arith.mulf", "1.0", true},
    {"arith.addi", "0", false},      {"arith.muli", "1", false},
    {"arith.xori", "0", false},      {"arith.andi", NULL, false},
    {"arith.ori", NULL, false},      {"arith.maximumf", NULL, false},
    {"arith.minimumf", NULL, false}, {"arith.maxnumf", NULL, false},
    {"arith.minnumf", NULL, false},  {"arith.maxsi", NULL, false},
    {"arith.minsi", NULL, false},    {"arith.maxui", NULL, false},
    {"arith.minui", NULL, false},
};

typedef struct Strips {
    Nest nest; /* a copy, in which loops are merged and known strides are constants */
    Writer *w;
    const Fold *fold;
    int lane_loop;
    int crossing_loop; /* along which the CROSSING inputs lie, or NO_LOOP */
    int blocked_loop;  /* runs from `block_start` to `block_end` inside the lane loop; or NO_LOOP */
    Name block_start, block_end;
    Layout layouts[MAX_ARRAYS];
    bool is_irregular; /* memory is not as expected, or the lane loop is shorter than a vector */
} Strips;

/* One vector of iterations. */
typedef struct Strip {
    int lanes;
    Name is_new;  /* the lanes that no other strip has done; 0 for all */
    Name numbers; /* of the lanes, from the strip's start */
    Name offsets[MAX_ARRAYS][MAX_LANES];
    Variable sums[MAX_ARRAYS];
} Strip;

static const Fold *find_fold(const Nest *nest)
{
    if (!nest->reduced || nest->num_arrays != nest->num_inputs + 1)
        return NULL;
    MlirBlock body = tj_op_body(nest->op);
    MlirOpOperand use =
        mlirValueGetFirstUse(mlirBlockGetArgument(body, nest->arrays[nest->num_inputs].operand));
    if (mlirOpOperandIsNull(use) || !mlirOpOperandIsNull(mlirOpOperandGetNextUse(use)))
        return NULL;
    MlirOperation op = mlirOpOperandGetOwner(use);
    MlirValue yielded = mlirOperationGetOperand(mlirBlockGetTerminator(body), 0);
    for (const Fold *fold = folds; fold < folds + COUNT_OF(folds); fold++)
        if (tj_op_is_named(op, fold->op) && mlirValueEqual(mlirOperationGetResult(op, 0), yielded))
            return !fold->needs_flag || tj_permits(nest, op, "reassoc") ? fold : NULL;
    return NULL;
}

/* The loop that is all of an array's inner subscript, or NO_LOOP. */
static int loop_along(const Array *array)
{
    int found = NO_LOOP;
    FOR_EACH_LOOP (loop, array->loops) {
        if (!array->inner.factors[loop])
            continue;
        if (array->inner.factors[loop] != 1 || found != NO_LOOP)
            return NO_LOOP;
        found = loop;
    }
    return found;
}

static Layout layout_of(const Strips *s, int index)
{
    const Array *array = &s->nest.arrays[index];
    if (!(array->loops & tj_loop_bit(s->lane_loop)))
        return SAME;
    if (array->inner.factors[s->lane_loop] == 1)
        return RUN;
    if (index >= s->nest.num_inputs)
        return SCATTERED;
    if (array->inner.factors[s->lane_loop] == 2)
        return ALTERNATE;
    return s->crossing_loop != NO_LOOP && loop_along(array) == s->crossing_loop ? CROSSING
                                                                                : SCATTERED;
}

/* The loop along which the first input lies that would otherwise be gathered, or NO_LOOP. */
static int find_crossing(const Strips *s)
{
    for (int i = 0; i < s->nest.num_inputs; i++)
        if (s->lane_loop == NO_LOOP ? s->nest.arrays[i].loops != 0 : layout_of(s, i) == SCATTERED)
            return loop_along(&s->nest.arrays[i]);
    return NO_LOOP;
}

static Strips plan(const Nest *nest)
{
    Strips s = {.nest = *nest,
                .w = nest->w,
                .lane_loop = nest->inner_loop,
                .crossing_loop = NO_LOOP,
                .blocked_loop = NO_LOOP};
    int crossing = find_crossing(&s);
    s.fold = nest->reduced & tj_loop_bit(crossing) ? find_fold(nest) : NULL;
    if (s.fold)
        s.lane_loop = crossing;
    else if (crossing == NO_LOOP || nest->is_heavy ||
             (nest->reduced && nest->reduced >> crossing != 1))
        s.blocked_loop = nest->reduced ? __builtin_ctz(nest->reduced) : crossing;
    else if (nest->reduced)
        s.crossing_loop = crossing; /* the innermost, so steps along it keep the order */
    else
        s.crossing_loop = s.blocked_loop = crossing;
    for (int i = 0; i < nest->num_arrays && s.lane_loop != NO_LOOP; i++)
        s.layouts[i] = layout_of(&s, i);
    return s;
}

bool tj_has_strips(const Nest *nest)
{
    return plan(nest).lane_loop != NO_LOOP;
}

/* Gives the lane loop the trips of each loop that carries on where it ends, so that dense arrays of
 * any shape are one long row. */
static void merge_loops(Strips *s)
{
    Writer *w = s->w;
    Nest *nest = &s->nest;
    int lane = s->lane_loop;
    LoopSet others = tj_loops_like(nest, lane) & ~tj_loop_bit(lane) &
                     ~tj_loop_bit(s->crossing_loop) & ~tj_loop_bit(s->blocked_loop);
    Name one = tj_number(w, 1);
    for (int loop = MAX_LOOPS - 1; loop >= 0 && !nest->has_index; loop--) {
        if (!(others & tj_loop_bit(loop)))
            continue;
        Name is_single = tj_compare(w, "eq", nest->trips[lane], one);
        Name carries_on = 0;
        for (Array *array = nest->arrays; array < nest->arrays + nest->num_arrays; array++) {
            Name end = tj_multiply(w, array->strides[lane], nest->trips[lane]);
            carries_on = tj_both(w, carries_on, tj_compare(w, "eq", end, array->strides[loop]));
            array->strides[lane] =
                tj_choose(w, is_single, array->strides[loop], array->strides[lane]);
        }
        Name merges = tj_either(w, carries_on, is_single);
        nest->trips[lane] =
            tj_multiply(w, nest->trips[lane], tj_choose(w, merges, nest->trips[loop], one));
        nest->trips[loop] = tj_choose(w, merges, one, nest->trips[loop]);
    }
}

/* Makes the strides those that the layouts expect, and returns whether they truly are. */
static Name assume_layouts(Strips *s)
{
    Writer *w = s->w;
    Name holds = tj_compare(w, "sge", s->nest.trips[s->lane_loop], tj_number(w, s->nest.lanes));
    for (int i = 0; i < s->nest.num_arrays; i++) {
        Array *array = &s->nest.arrays[i];
        Layout layout = s->layouts[i];
        if (layout == SAME || layout == SCATTERED)
            continue;
        Name *stride = &array->strides[layout == CROSSING ? s->crossing_loop : s->lane_loop];
        Name expected = tj_number(w, (int64_t)array->element_bytes * (layout == ALTERNATE ? 2 : 1));
        holds = tj_both(w, holds, tj_compare(w, "eq", *stride, expected));
        *stride = expected;
    }
    return holds;
}

static Name load(const Strips *s, const Strip *strip, const Point *point, int index)
{
    const Nest *nest = &s->nest;
    const Array *array = &nest->arrays[index];
    Name address = point->addresses[index];
    switch (s->layouts[index]) {
    case SAME: return tj_load_splat(nest, array, address, strip->lanes);
    case RUN: return tj_load_run(nest, array, address, strip->lanes);
    case ALTERNATE: return tj_load_alternate(nest, array, address, strip->lanes);
    default: return tj_gather(nest, array, address, strip->offsets[index], strip->lanes);
    }
}

static Name keep_new(const Strips *s, const Strip *strip, int index, Name value, Name old)
{
    if (!strip->is_new)
        return value;
    return tj_write(s->w, "llvm.select %%%d, %%%d, %%%d : %s, %s", strip->is_new, value, old,
                    tj_vector_type(s->w, "i1", strip->lanes),
                    tj_vector_type(s->w, s->nest.arrays[index].element, strip->lanes));
}

static void load_outputs(const Strips *s, Strip *strip, const Point *point, Name *old)
{
    for (int i = s->nest.num_inputs; i < s->nest.num_arrays; i++) {
        old[i] = load(s, strip, point, i);
        strip->sums[i] = tj_variable(
            s->w, tj_vector_type(s->w, s->nest.arrays[i].element, strip->lanes), old[i]);
    }
}

static void store_outputs(const Strips *s, const Strip *strip, const Point *point, const Name *old)
{
    const Nest *nest = &s->nest;
    for (int i = nest->num_inputs; i < nest->num_arrays; i++) {
        Name value = keep_new(s, strip, i, tj_get(s->w, strip->sums[i]), old[i]);
        if (s->layouts[i] == RUN)
            tj_store_run(nest, &nest->arrays[i], point->addresses[i], value, strip->lanes);
        else
            tj_scatter(nest, &nest->arrays[i], point->addresses[i], strip->offsets[i], value,
                       strip->lanes);
    }
}

/* One application of the body. The inputs that `arguments` lacks are loaded. */
static void write_step(const Strips *s, Strip *strip, const Point *point, Arguments arguments)
{
    Writer *w = s->w;
    const Nest *nest = &s->nest;
    Name old[MAX_ARRAYS];
    if (!nest->reduced)
        load_outputs(s, strip, point, old);
    arguments.lanes = strip->lanes;
    for (int i = 0; i < nest->num_arrays; i++)
        if (!arguments.values[i])
            arguments.values[i] =
                i < nest->num_inputs ? load(s, strip, point, i) : tj_get(w, strip->sums[i]);
    FOR_EACH_LOOP (loop, nest->has_index ? nest->parallel | nest->reduced : 0) {
        Name index = tj_splat(w, point->indices[loop], "i64", strip->lanes);
        const char *type = tj_vector_type(w, "i64", strip->lanes);
        arguments.indices[loop] =
            loop == s->lane_loop ? tj_binary(w, "add", index, strip->numbers, type) : index;
    }
    tj_write_body(nest, &arguments);
    for (int i = nest->num_inputs; i < nest->num_arrays; i++) {
        Name value = arguments.values[i];
        tj_set(w, strip->sums[i],
               s->fold ? keep_new(s, strip, i, value, tj_get(w, strip->sums[i])) : value);
    }
    if (!nest->reduced)
        store_outputs(s, strip, point, old);
}

/* Where the last whole group of `size` ends, which is a power of two. */
static Name round_down(Writer *w, Name start, Name end, int size)
{
    return tj_add(w, start,
                  tj_binary(w, "and", tj_subtract(w, end, start), tj_number(w, -size), "i64"));
}

/* Runs the crossing loop for as many whole transpositions as fit, and returns where they end. */
static Name write_transposed(const Strips *s, Strip *strip, const Point *from, Name start, Name end)
{
    Writer *w = s->w;
    const Nest *nest = &s->nest;
    int steps = nest->widest_bytes == 8 ? 2 : MAX_STEPS;
    end = round_down(w, start, end, steps);
    Point first = tj_moved(nest, from, s->crossing_loop, tj_loop(w, start, end, steps));
    Name vectors[MAX_ARRAYS][MAX_STEPS] = {0};
    for (int i = 0; i < nest->num_inputs; i++)
        if (s->layouts[i] == CROSSING)
            tj_load_transposed(nest, &nest->arrays[i], first.addresses[i], strip->offsets[i],
                               strip->lanes, vectors[i], steps);
    for (int step = 0; step < steps; step++) {
        Arguments arguments = {0};
        for (int i = 0; i < nest->num_inputs; i++)
            arguments.values[i] = vectors[i][step];
        Point point = tj_moved(nest, &first, s->crossing_loop, tj_number(w, step));
        write_step(s, strip, &point, arguments);
    }
    tj_end(w, 1);
    return end;
}

/* All that runs inside the lane loop. */
static void write_strip(const Strips *s, Strip *strip, const Point *first)
{
    Writer *w = s->w;
    const Nest *nest = &s->nest;
    bool has_sums = nest->reduced && !s->fold;
    Name old[MAX_ARRAYS];
    if (has_sums)
        load_outputs(s, strip, first, old);
    LoopSet inner = (has_sums ? nest->reduced : 0) | tj_loop_bit(s->blocked_loop);
    Point point = *first;
    FOR_EACH_LOOP (loop, inner) {
        Name start = loop == s->blocked_loop ? s->block_start : tj_number(w, 0);
        Name end = loop == s->blocked_loop ? s->block_end : nest->trips[loop];
        if (loop == s->crossing_loop && !s->is_irregular)
            start = write_transposed(s, strip, &point, start, end);
        point = tj_moved(nest, &point, loop, tj_loop(w, start, end, 1));
    }
    write_step(s, strip, &point, (Arguments){0});
    tj_end(w, __builtin_popcount(inner));
    if (has_sums)
        store_outputs(s, strip, first, old);
}

/* If `last` is not 0, the lanes after that one repeat it. */
static void number_lanes(const Strips *s, Strip *strip, Name last)
{
    Writer *w = s->w;
    strip->numbers = tj_ramp(w, strip->lanes, 1);
    if (last)
        strip->numbers =
            tj_binary(w, "intr.smin", strip->numbers, tj_splat(w, last, "i64", strip->lanes),
                      tj_vector_type(w, "i64", strip->lanes));
    for (int i = 0; i < s->nest.num_arrays; i++)
        for (int lane = 0; s->layouts[i] >= CROSSING && lane < strip->lanes; lane++) {
            Name number = last ? tj_least(w, tj_number(w, lane), last) : tj_number(w, lane);
            strip->offsets[i][lane] =
                tj_multiply(w, number, s->nest.arrays[i].strides[s->lane_loop]);
        }
}

/* The lanes whose number compares so with `bound`, which is small. */
static Name pick_lanes(Writer *w, int lanes, const char *predicate, Name bound)
{
    const char *type = tj_vector_type(w, "i32", lanes);
    Name numbers = tj_write(w, "llvm.intr.stepvector : %s", type);
    Name narrow = tj_write(w, "llvm.trunc %%%d : i64 to i32", bound);
    return tj_write(w, "llvm.icmp \"%s\" %%%d, %%%d : %s", predicate, numbers,
                    tj_splat(w, narrow, "i32", lanes), type);
}

/* 0 if wide strips would not pay. */
static int wide_lanes(const Strips *s)
{
    for (int i = 0; i < s->nest.num_arrays; i++)
        if (s->layouts[i] >= CROSSING)
            return 0;
    int lanes = WIDE_VECTORS * s->nest.vector_bytes / s->nest.widest_bytes;
    return s->nest.is_heavy || s->is_irregular ? 0 : lanes < MAX_LANES ? lanes : MAX_LANES;
}

/* Wide strips while they fit, and then usual ones. The last of those moves back over its
 * neighbour, or, if it is irregular, repeats a lane. */
static void write_lane_loop(const Strips *s, const Point *from, Strip *wide, Strip *usual)
{
    Writer *w = s->w;
    const Nest *nest = &s->nest;
    Name trips = nest->trips[s->lane_loop];
    Name done = tj_number(w, 0);
    if (wide->lanes) {
        done = round_down(w, done, trips, wide->lanes);
        Name start = tj_loop(w, tj_number(w, 0), done, wide->lanes);
        Point point = tj_moved(nest, from, s->lane_loop, start);
        number_lanes(s, wide, 0);
        write_strip(s, wide, &point);
        tj_end(w, 1);
    }
    Name next = tj_loop(w, done, trips, usual->lanes);
    Name start = next;
    Name last = 0;
    if (s->is_irregular) {
        Name left = tj_least(w, tj_subtract(w, trips, next), tj_number(w, usual->lanes));
        last = tj_subtract(w, left, tj_number(w, 1));
        usual->is_new = s->fold ? pick_lanes(w, usual->lanes, "sle", last) : 0;
    } else {
        start = tj_least(w, next, tj_subtract(w, trips, tj_number(w, usual->lanes)));
        usual->is_new = pick_lanes(w, usual->lanes, "sge", tj_subtract(w, next, start));
    }
    Point point = tj_moved(nest, from, s->lane_loop, start);
    number_lanes(s, usual, last);
    write_strip(s, usual, &point);
    tj_end(w, 1);
}

static Name combine(const Strips *s, Name a, Name b, int lanes)
{
    const char *element = s->nest.arrays[s->nest.num_inputs].element;
    return tj_write(s->w, "%s %%%d, %%%d : %s", s->fold->op, a, b,
                    tj_vector_type(s->w, element, lanes));
}

/* Folds halves together until `goal` lanes are left. One lane is still a vector. */
static Name fold_down(const Strips *s, Name value, int lanes, int goal)
{
    const char *element = s->nest.arrays[s->nest.num_inputs].element;
    int picks[MAX_LANES];
    for (int i = 0; i < MAX_LANES; i++)
        picks[i] = i;
    for (; lanes > goal; lanes /= 2) {
        const char *type = tj_vector_type(s->w, element, lanes);
        int half = lanes / 2;
        Name low = tj_shuffle(s->w, value, value, type, picks, half);
        Name high = tj_shuffle(s->w, value, value, type, picks + half, half);
        value =
            tj_write(s->w, "%s %%%d, %%%d : vector<%dx%s>", s->fold->op, low, high, half, element);
    }
    return value;
}

static void write_fold(const Strips *s, Point point, Strip *wide, Strip *usual)
{
    Writer *w = s->w;
    const Nest *nest = &s->nest;
    int index = nest->num_inputs;
    const Array *output = &nest->arrays[index];
    Name home = point.addresses[index];
    Name old = tj_load_run(nest, output, home, 1);
    Name start = s->fold->identity ? tj_write(w, "llvm.mlir.constant(%s : %s) : %s",
                                              s->fold->identity, output->element, output->element)
                                   : old;
    Strip *strips[] = {usual, wide};
    for (size_t i = 0; i < COUNT_OF(strips) && strips[i]->lanes; i++)
        strips[i]->sums[index] =
            tj_variable(w, tj_vector_type(w, output->element, strips[i]->lanes),
                        tj_splat(w, start, output->element, strips[i]->lanes));
    int depth = tj_open_loops(nest, nest->reduced & ~tj_loop_bit(s->lane_loop), &point);
    write_lane_loop(s, &point, wide, usual);
    tj_end(w, depth);
    Name sum = tj_get(w, usual->sums[index]);
    if (wide->lanes)
        sum = combine(s, sum, fold_down(s, tj_get(w, wide->sums[index]), wide->lanes, usual->lanes),
                      usual->lanes);
    sum = tj_write(w, "vector.extract %%%d[0] : %s from vector<1x%s>",
                   fold_down(s, sum, usual->lanes, 1), output->element, output->element);
    tj_store_run(nest, output, home, combine(s, old, sum, 1), 1);
}

static void write_nest(Strips *s)
{
    Writer *w = s->w;
    const Nest *nest = &s->nest;
    Point point = nest->origin;
    LoopSet outer = nest->parallel & ~tj_loop_bit(s->lane_loop) & ~tj_loop_bit(s->blocked_loop);
    int depth = tj_open_loops(nest, outer, &point);
    if (s->blocked_loop != NO_LOOP) {
        Name trips = nest->trips[s->blocked_loop];
        s->block_start = tj_loop(w, tj_number(w, 0), trips, BLOCK_TRIPS);
        s->block_end = tj_least(w, tj_add(w, s->block_start, tj_number(w, BLOCK_TRIPS)), trips);
        depth++;
    }
    Strip wide = {.lanes = wide_lanes(s)};
    Strip usual = {.lanes = nest->lanes};
    if (s->fold)
        write_fold(s, point, &wide, &usual);
    else
        write_lane_loop(s, &point, &wide, &usual);
    tj_end(w, depth);
}

void tj_write_strips(const Nest *nest, Name is_wanted, void (*otherwise)(const Nest *nest))
{
    Strips irregular = plan(nest);
    merge_loops(&irregular);
    Strips regular = irregular;
    tj_if(nest->w, tj_both(nest->w, is_wanted, assume_layouts(&regular)));
    write_nest(&regular);
    tj_else(nest->w);
    irregular.is_irregular = true;
    for (int i = 0; i < nest->num_arrays; i++)
        irregular.layouts[i] = irregular.layouts[i] == SAME ? SAME : SCATTERED;
    if (otherwise)
        otherwise(nest);
    else
        write_nest(&irregular);
    tj_end(nest->w, 1);
}
