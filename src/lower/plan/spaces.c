#include "lower/plan/spaces.h"

enum { MAX_COMPARED_DEPTH = 8, NO_LOOP = -1 };

static bool is_same(const Plan *p, Value a, Value b, unsigned depth)
{
    a = tj_unaliased(p, a);
    b = tj_unaliased(p, b);
    const Op *left = &p->f->ops[a], *right = &p->f->ops[b];
    if (a == b || left->code != right->code || !depth)
        return a == b;
    if (left->code == OP_CONST)
        return tj_const_bits(left) == tj_const_bits(right);
    /* Each view works out its own strides. */
    return (left->code == OP_MUL || left->code == OP_SHL) && is_same(p, left->b, right->b, 1) &&
           is_same(p, left->a, right->a, depth - 1);
}

/* -1 unless it is a constant that is not negative. */
static int64_t number_of(const Plan *p, Value value)
{
    int64_t number;
    return tj_is_const(p->l, value, &number) && number >= 0 && number <= INT64_MAX >> 24 ? number
                                                                                         : -1;
}

static bool is_idle(const Plan *p, Space space, uint32_t loop)
{
    return number_of(p, space.trips[loop]) == 1;
}

static bool is_static(const Plan *p, Space space)
{
    for (uint32_t i = 0; i < space.num_loops; i++)
        if (number_of(p, space.trips[i]) < 1 || number_of(p, space.strides[i]) < 0)
            return false;
    return true;
}

bool tj_same_strides(const Plan *p, Space a, const Value *strides)
{
    for (uint32_t i = 0; i < a.num_loops; i++)
        if (!is_idle(p, a, i) && !is_same(p, a.strides[i], strides[i], MAX_COMPARED_DEPTH))
            return false;
    return true;
}

/* The loops that move, of a static space, from the shortest stride on. */
typedef struct Sorted {
    uint32_t count;
    struct {
        uint32_t loop;
        int64_t trips, stride;
    } at[MAX_RANK];
} Sorted;

static void sort_loops(const Plan *p, Space space, Sorted *sorted)
{
    sorted->count = 0;
    for (uint32_t loop = 0; loop < space.num_loops; loop++) {
        int64_t stride = number_of(p, space.strides[loop]);
        if (is_idle(p, space, loop) || !stride)
            continue;
        uint32_t i = sorted->count++;
        for (; i && sorted->at[i - 1].stride > stride; i--)
            sorted->at[i] = sorted->at[i - 1];
        sorted->at[i].loop = loop;
        sorted->at[i].trips = number_of(p, space.trips[loop]);
        sorted->at[i].stride = stride;
    }
}

/* Whether the loops that move reach each element once, and with `is_dense` leave no gaps. */
static bool is_nested(const Plan *p, Space space, bool is_dense)
{
    if (!is_static(p, space)) {
        Value trips[MAX_RANK], strides[MAX_RANK];
        View view = {.sizes = trips, .strides = strides};
        for (uint32_t i = 0; i < space.num_loops; i++) {
            trips[view.rank] = space.trips[i];
            strides[view.rank] = space.strides[i];
            view.rank += number_of(p, space.strides[i]) != 0;
        }
        return tj_is_dense(p->l, &view);
    }
    Sorted sorted;
    sort_loops(p, space, &sorted);
    __int128 reach = 1;
    for (uint32_t i = 0; i < sorted.count; i++) {
        if (sorted.at[i].stride < reach || (is_dense && sorted.at[i].stride != reach))
            return false;
        reach = (__int128)sorted.at[i].stride * sorted.at[i].trips;
    }
    return true;
}

bool tj_is_one_to_one(const Plan *p, Space space)
{
    for (uint32_t i = 0; i < space.num_loops; i++)
        if (!is_idle(p, space, i) && !number_of(p, space.strides[i]))
            return false;
    return is_nested(p, space, false);
}

bool tj_is_reduction(const Plan *p, Space space)
{
    return is_nested(p, space, false) && !tj_is_one_to_one(p, space);
}

/* The product of the constant trips, and the other trips. */
typedef struct Count {
    uint64_t factor;
    uint32_t num_unknown;
    Value unknown[MAX_RANK];
} Count;

static bool count_points(const Plan *p, Space space, bool only_moving, Count *count)
{
    count->factor = 1;
    count->num_unknown = 0;
    for (uint32_t i = 0; i < space.num_loops; i++) {
        int64_t trips = number_of(p, space.trips[i]);
        if (only_moving && !number_of(p, space.strides[i]))
            continue;
        if (trips < 0)
            count->unknown[count->num_unknown++] = space.trips[i];
        else if (__builtin_mul_overflow(count->factor, (uint64_t)trips, &count->factor))
            return false;
    }
    return true;
}

bool tj_same_count(const Plan *p, Space a, Space b, bool only_moving)
{
    Count left, right;
    if (!count_points(p, a, only_moving, &left) || !count_points(p, b, only_moving, &right) ||
        left.factor != right.factor || left.num_unknown != right.num_unknown)
        return false;
    for (uint32_t i = 0; i < left.num_unknown; i++) {
        uint32_t k = 0;
        while (k < right.num_unknown &&
               !is_same(p, left.unknown[i], right.unknown[k], MAX_COMPARED_DEPTH))
            k++;
        if (k == right.num_unknown)
            return false;
        right.unknown[k] = right.unknown[--right.num_unknown];
    }
    return true;
}

bool tj_covers(const Plan *p, const Structured *s, uint32_t output, const Structured *earlier)
{
    Space later = tj_space_of(s, output), before = tj_space_of(earlier, earlier->num_inputs);
    /* With no trips in a loop that does not move it, it writes nothing. */
    for (uint32_t i = 0; i < later.num_loops; i++)
        if (!number_of(p, later.strides[i]) && number_of(p, later.trips[i]) < 1 &&
            !s->body.reads_outputs)
            return false;
    const Access *mine = &s->operands[output], *other = &earlier->operands[earlier->num_inputs];
    return mine->address == other->address && mine->element == other->element &&
           is_nested(p, later, true) && is_nested(p, before, true) &&
           tj_same_count(p, later, before, true);
}

/* A loop of `to` takes so many trips of a loop of `from` at a time. */
typedef struct Match {
    int32_t loop;
    int64_t multiple;
} Match;

static bool match_by_values(const Plan *p, Space from, Space to, Match *matches)
{
    uint64_t taken = 0;
    for (uint32_t i = 0; i < to.num_loops; i++) {
        matches[i] = (Match){NO_LOOP, 1};
        if (is_idle(p, to, i) || !number_of(p, to.strides[i]))
            continue;
        uint32_t k = 0;
        while (k < from.num_loops &&
               (taken >> k & 1 || !is_same(p, from.trips[k], to.trips[i], MAX_COMPARED_DEPTH) ||
                !is_same(p, from.strides[k], to.strides[i], MAX_COMPARED_DEPTH)))
            k++;
        if (k == from.num_loops)
            return false;
        taken |= 1ULL << k;
        matches[i].loop = (int32_t)k;
    }
    return true;
}

/* Joins each loop to the one inside it, where every access carries straight on. */
static void join_loops(const Plan *p, Sorted *sorted, const Access *accesses, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sorted->count; i++) {
        bool joins = kept && sorted->at[i].stride ==
                                 (__int128)sorted->at[kept - 1].stride * sorted->at[kept - 1].trips;
        for (const Access *access = accesses; joins && access < accesses + count; access++) {
            int64_t inner =
                access->scalar.type ? 0 : number_of(p, access->strides[sorted->at[kept - 1].loop]);
            int64_t outer =
                access->scalar.type ? 0 : number_of(p, access->strides[sorted->at[i].loop]);
            joins = inner >= 0 && outer == (__int128)inner * sorted->at[kept - 1].trips;
        }
        if (!joins || __builtin_mul_overflow(sorted->at[kept - 1].trips, sorted->at[i].trips,
                                             &sorted->at[kept - 1].trips))
            sorted->at[kept++] = sorted->at[i];
    }
    sorted->count = kept;
}

static bool match_by_numbers(const Plan *p, Space from, Space to, const Access *accesses,
                             uint32_t count, Match *matches)
{
    Sorted sorted;
    __int128 reaches[MAX_RANK] = {0};
    sort_loops(p, from, &sorted);
    join_loops(p, &sorted, accesses, count);
    for (uint32_t i = 0; i < to.num_loops; i++) {
        int64_t stride = number_of(p, to.strides[i]);
        matches[i] = (Match){NO_LOOP, 1};
        if (is_idle(p, to, i) || !stride)
            continue;
        uint32_t k = sorted.count;
        while (k && sorted.at[k - 1].stride > stride)
            k--;
        if (!k-- || stride % sorted.at[k].stride)
            return false;
        matches[i] = (Match){(int32_t)sorted.at[k].loop, stride / sorted.at[k].stride};
        reaches[k] += (__int128)matches[i].multiple * (number_of(p, to.trips[i]) - 1);
        if (reaches[k] >= sorted.at[k].trips)
            return false;
    }
    return true;
}

static bool apply_matches(const Plan *p, const Match *matches, uint32_t num_loops,
                          const Access *access, Value *strides)
{
    for (uint32_t i = 0; i < num_loops; i++) {
        int64_t stride;
        if (matches[i].loop == NO_LOOP)
            strides[i] = tj_i64(p->l, 0);
        else if (matches[i].multiple == 1)
            strides[i] = access->strides[matches[i].loop];
        else if (tj_is_const(p->l, access->strides[matches[i].loop], &stride) &&
                 !__builtin_mul_overflow(stride, matches[i].multiple, &stride))
            strides[i] = tj_i64(p->l, stride);
        else
            return false;
    }
    return true;
}

bool tj_translate(const Plan *p, Space from, Space to, Access *accesses, uint32_t count)
{
    Match matches[MAX_RANK];
    if (!match_by_values(p, from, to, matches) &&
        !(is_static(p, from) && is_static(p, to) &&
          match_by_numbers(p, from, to, accesses, count, matches)))
        return false;
    Value *strides = TJ_NEW(&p->l->local, Value, count * to.num_loops);
    for (size_t i = 0; i < count; i++)
        if (!strides ||
            (!accesses[i].scalar.type &&
             !apply_matches(p, matches, to.num_loops, &accesses[i], strides + i * to.num_loops)))
            return false;
    for (size_t i = 0; i < count; i++)
        accesses[i].strides = strides + i * to.num_loops;
    return true;
}
