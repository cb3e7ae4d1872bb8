/* A *chunk* is the op over a range of one loop that moves its outputs. So no sum is ever split, and
 * the bits do not depend on the cut. All chunks but the last are equal, and share their kernels. */
#include "lower/kernel/threads.h"

#include "lower/parallel/parallel.h"

enum {
    LONG_STRIDE = 1 << 20,
    LANES = 8,         /* roughly, for estimates */
    WHOLE_TRIPS = 16,  /* fill any vector of floats, and a cache line */
    MAX_ROUNDS = 8,    /* chunks for each thread */
    CHUNK_WORK = 2000, /* of handing one out, and of its kernels' start */
    /* A thread that is late or slow holds up the others for a part of a chunk. */
    LATENESS = 16,
};

typedef struct Cut {
    uint32_t loop;
    int64_t trips; /* of a chunk, if those of the loop are known */
    int64_t unit;  /* which they are a multiple of */
    double time;   /* as work */
} Cut;

/* What is not known is taken to be large, since small work is left whole at run time. */
static double guess_trips(const Lowerer *l, const Structured *s, uint32_t loop)
{
    int64_t known;
    if (tj_is_const(l, s->trips[loop], &known))
        return (double)known;
    uint32_t num_unknown = 0;
    for (uint32_t i = 0; i < s->num_loops; i++)
        num_unknown += !tj_is_const(l, s->trips[i], &known);
    return (double)(1 << (num_unknown < 3 ? 20 / num_unknown : 8));
}

static bool moves(const Lowerer *l, const Access *access, uint32_t loop)
{
    return !access->scalar.type && tj_known_or(l, access->strides[loop], 1) != 0;
}

/* How many of the op's points there are, along the loops that move the operand, or for NULL all. */
static double count_points(const Lowerer *l, const Structured *s, const Access *access)
{
    double count = 1;
    for (uint32_t loop = 0; loop < s->num_loops; loop++)
        count *= !access || moves(l, access, loop) ? guess_trips(l, s, loop) : 1;
    return count;
}

static double point_work(const Body *body, uint32_t num_operands)
{
    double ops = body->is_product ? 1 : (double)body->cost + num_operands;
    return body->is_scalar ? ops : ops / LANES;
}

double tj_estimate_work(const Lowerer *l, const Structured *s)
{
    double work = count_points(l, s, NULL) * point_work(&s->body, s->num_inputs + s->num_outputs);
    if (s->finish)
        work += count_points(l, s, &s->operands[s->num_inputs]) *
                point_work(&s->finish->body, s->finish->num_inputs + 2);
    return work;
}

/* Each chunk reads the whole of an input that the loop does not move, and a product packs it. */
static double repeated_work(const Lowerer *l, const Structured *s, uint32_t loop)
{
    double work = CHUNK_WORK;
    for (const Access *input = s->operands; input < s->operands + s->num_inputs; input++)
        if (!input->scalar.type && !moves(l, input, loop))
            work += count_points(l, s, input) * (s->body.is_product ? 1 : 1.0 / LANES);
    return work;
}

/* In elements, of the operand that lies most nearly along the loop. */
static double least_stride(const Lowerer *l, const Structured *s, uint32_t loop, uint32_t first)
{
    double least = LONG_STRIDE;
    for (uint32_t i = first; i < s->num_inputs + s->num_outputs; i++) {
        if (!moves(l, &s->operands[i], loop))
            continue;
        double stride = (double)tj_known_or(l, s->operands[i].strides[loop], LONG_STRIDE);
        stride = stride < 0 ? -stride : stride;
        least = stride < least ? stride : least;
    }
    return least;
}

static int64_t divide_up(int64_t a, int64_t b)
{
    return (a - 1) / b + 1;
}

static Cut plan_cut(const Lowerer *l, const Structured *s, uint32_t loop, int64_t rounds)
{
    int64_t num_threads = l->options->num_threads;
    int64_t all = (int64_t)guess_trips(l, s, loop);
    bool is_known = tj_known_or(l, s->trips[loop], 0);
    Cut cut = {loop, divide_up(all, num_threads * rounds), 1, 0};
    if (least_stride(l, s, loop, 0) == 1 && (cut.trips > WHOLE_TRIPS / 2 || !is_known))
        cut.unit = cut.trips > WHOLE_TRIPS || !is_known ? WHOLE_TRIPS : WHOLE_TRIPS / 2;
    cut.trips = divide_up(cut.trips, cut.unit) * cut.unit;
    /* A short run of the output wastes lanes, and shares cache lines with the next. */
    double run = (double)cut.trips * least_stride(l, s, loop, s->num_inputs);
    double work = tj_estimate_work(l, s) * (double)cut.trips / (double)all * (1 + LANES / run);
    if (s->body.is_product && cut.trips < WHOLE_TRIPS && least_stride(l, s, loop, 0) == 1)
        work *= 1 + 1.0 / (double)cut.trips;
    work += repeated_work(l, s, loop);
    cut.time = work * ((double)divide_up(divide_up(all, cut.trips), num_threads) + 1.0 / LATENESS);
    if (!is_known)
        cut.time *= 1.5; /* it may well be a batch of one */
    else if (all % cut.trips)
        cut.time *= 1.03; /* for a second kernel to compile */
    return cut;
}

static bool can_cut(const Lowerer *l, const Structured *s, uint32_t loop)
{
    int64_t trips = tj_known_or(l, s->trips[loop], 2);
    return trips > 1 && trips < MAX_WORK && moves(l, &s->operands[s->num_inputs], loop);
}

/* Of two that are nearly as good, the outer loop and the fewer chunks win. */
static bool choose_cut(const Lowerer *l, const Structured *s, Cut *best)
{
    *best = (Cut){.time = 0.9 * tj_estimate_work(l, s)};
    for (uint32_t loop = 0; loop < s->num_loops; loop++) {
        int64_t most = tj_known_or(l, s->trips[loop], 0) ? MAX_ROUNDS : 1;
        for (int64_t rounds = 1; can_cut(l, s, loop) && rounds <= most; rounds++) {
            Cut cut = plan_cut(l, s, loop, rounds);
            if (cut.time < 0.995 * best->time)
                *best = cut;
        }
    }
    return best->trips != 0;
}

static bool move_alike(const Lowerer *l, const Access *a, const Access *b, uint32_t loop)
{
    return moves(l, a, loop) && a->address == b->address && a->strides[loop] == b->strides[loop] &&
           a->element->size_bytes == b->element->size_bytes;
}

/* Addresses that were equal stay so, which lets a kernel know that it works in place. */
static void move_accesses(Lowerer *l, Access *to, const Access *from, uint32_t count, uint32_t loop,
                          Value first)
{
    for (uint32_t i = 0; i < count; i++) {
        to[i] = from[i];
        if (!moves(l, &from[i], loop))
            continue;
        uint32_t same = 0;
        while (!move_alike(l, &from[same], &from[i], loop))
            same++;
        if (same < i) {
            to[i].address = to[same].address;
            continue;
        }
        Value step =
            tj_ir_scaled(&l->ir, from[i].strides[loop], (int64_t)from[i].element->size_bytes);
        to[i].address = tj_index_add(l, from[i].address, tj_index_mul(l, first, step));
    }
}

bool tj_move_op(Lowerer *l, Structured *s, uint32_t loop, Value first)
{
    uint32_t num_own = s->num_inputs + s->num_outputs;
    uint32_t num_last = s->finish ? s->finish->num_inputs + 1 : 0;
    uint32_t count = num_own + num_last + (s->start != NULL);
    Access *moved = TJ_NEW(&l->local, Access, 2 * count);
    Finish *finish = TJ_NEW(&l->local, Finish, 1);
    if (!moved || !finish)
        return false;
    Access *all = memcpy(moved + count, s->operands, num_own * sizeof *all);
    s->operands = moved;
    if (s->finish) {
        memcpy(all + num_own, s->finish->operands, num_last * sizeof *all);
        *finish = *s->finish;
        finish->operands = moved + num_own;
        s->finish = finish;
    }
    if (s->start) {
        all[count - 1] = *s->start;
        s->start = &moved[count - 1];
    }
    move_accesses(l, moved, all, count, loop, first);
    if (!s->body.has_indices)
        return true;
    /* A wide input would halve the lanes. */
    TypedValue shift = tj_known_or(l, s->trips[loop], 0)
                           ? tj_typed(l->i32, tj_ir_unary(&l->ir, OP_TRUNC, TY_I32, first))
                           : tj_typed(l->index, first);
    return tj_shift_index(l, s, loop, shift);
}

Structured tj_with_trips(Lowerer *l, Structured s, uint32_t loop, Value trips)
{
    Value *all = tj_new_values(l, s.num_loops);
    memcpy(all, s.trips, s.num_loops * sizeof *all);
    all[loop] = trips;
    s.trips = all;
    return s;
}

void tj_emit_chunk(Lowerer *l, Structured s, StructuredEmitter *emit)
{
    Value first = l->ir.function.num_ops;
    emit(l, &s);
    if (tj_has_threads(l))
        tj_note_kernel_work(l, first, tj_estimate_work(l, &s));
}

/* What is not known of the trips is left for run time. */
static Value work_value(Lowerer *l, Structured s)
{
    enum { SCALE = 64 }; /* a point may be less than a unit of work */
    Value unknown = tj_i64(l, 1);
    for (uint32_t loop = 0; loop < s.num_loops; loop++) {
        if (tj_known_or(l, s.trips[loop], 0))
            continue;
        unknown = tj_work_product(l, unknown, s.trips[loop]);
        s = tj_with_trips(l, s, loop, tj_i64(l, 1));
    }
    double each = tj_estimate_work(l, &s) * SCALE;
    Value scaled =
        tj_work_product(l, unknown, tj_i64(l, each < MAX_WORK ? (int64_t)each : MAX_WORK));
    return tj_ir_binary(&l->ir, OP_UDIV, scaled, tj_i64(l, SCALE));
}

/* Of a loop whose trips are not known. Work that will not be shared is one chunk. */
static Value chunk_trips(Lowerer *l, const Structured *s, const Cut *cut, Value is_independent)
{
    Value all = tj_greatest(l, s->trips[cut->loop], tj_i64(l, 1));
    Value units = tj_index_ceil_div(l, all, tj_i64(l, cut->unit * l->options->num_threads));
    Value is_large = tj_index_compare(l, ICMP_SGE, work_value(l, *s), tj_i64(l, MIN_SHARED_WORK));
    return tj_ir_select(&l->ir, tj_both(l, is_large, is_independent),
                        tj_ir_scaled(&l->ir, units, cut->unit), all);
}

static void emit_chunks(Lowerer *l, Structured s, const Cut *cut, Value is_independent,
                        StructuredEmitter *emit)
{
    Value all = s.trips[cut->loop];
    int64_t known = tj_known_or(l, all, 0);
    Value trips = known ? tj_i64(l, cut->trips) : chunk_trips(l, &s, cut, is_independent);
    Value work = tj_ir_select(&l->ir, is_independent,
                              work_value(l, tj_with_trips(l, s, cut->loop, trips)), tj_i64(l, 0));
    CountedLoop loop = tj_index_loop(l, tj_i64(l, 0), all, trips);
    if (!tj_begin_loop(l, &loop, (TypedValues){0}) ||
        !tj_move_op(l, &s, cut->loop, loop.params[0].one))
        return;
    tj_mark_chunks(l, &loop, work);
    Value left = tj_index_sub(l, all, loop.params[0].one);
    Branches branches;
    if (tj_begin_then(l, &branches,
                      known % cut->trips ? tj_index_compare(l, ICMP_SGE, left, trips) : tj_true(l)))
        tj_emit_chunk(l, tj_with_trips(l, s, cut->loop, known ? trips : tj_least(l, left, trips)),
                      emit);
    if (tj_begin_else(l, &branches))
        tj_emit_chunk(l, tj_with_trips(l, s, cut->loop, tj_i64(l, known % cut->trips)), emit);
    tj_end_branches(l, &branches);
    tj_end_loop(l, &loop, &(TypedValues){0});
}

/* Then the chunks, one after another, are the op's own order. */
static bool is_outermost(const Lowerer *l, const Structured *s, uint32_t loop)
{
    while (loop && tj_known_or(l, s->trips[loop - 1], 0) == 1)
        loop--;
    return !loop;
}

bool tj_emit_in_chunks(Lowerer *l, const Structured *s, StructuredEmitter *emit)
{
    if (!tj_has_threads(l))
        return emit(l, s);
    Cut cut;
    LoopNest nest;
    if (!s->num_outputs || tj_estimate_work(l, s) < MIN_SHARED_WORK || !choose_cut(l, s, &cut) ||
        !tj_open_nest(l, s, &nest)) {
        tj_emit_chunk(l, *s, emit);
        return !tj_failed(l->diag);
    }
    Value is_independent = tj_is_independent(&nest, s->may_overlap);
    bool keeps_order = is_outermost(l, s, cut.loop) || !tj_known_or(l, s->trips[cut.loop], 0);
    Branches branches;
    if (tj_begin_then(l, &branches, keeps_order ? tj_true(l) : is_independent))
        emit_chunks(l, *s, &cut, is_independent, emit);
    if (tj_begin_else(l, &branches))
        tj_emit_chunk(l, *s, emit);
    tj_end_branches(l, &branches);
    return !tj_failed(l->diag);
}
