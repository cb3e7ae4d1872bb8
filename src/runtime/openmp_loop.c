/* Shares a loop's iterations among a team as its schedule says (section 11.5.3), and runs its
 * ordered regions in the order of the iterations. */
#include "runtime/openmp.h"

#include <stdatomic.h>
#include <stdlib.h>

/* From OMPScheduleType, in llvm/Frontend/OpenMP/OMPConstants.h. */
enum {
    CODE_STATIC_CHUNKED = 1,
    CODE_DYNAMIC = 3,
    CODE_GUIDED = 4,
    CODE_RUNTIME = 5,
    CODE_STATIC_SIMD = 13,
    CODE_GUIDED_SIMD = 14,
    CODE_RUNTIME_SIMD = 15,
    CODE_DISTRIBUTE_CHUNKED = 27,
    CODE_DISTRIBUTE = 28,
    CODE_WITHOUT_MODIFIERS = 31,
    CODE_ORDERED = 64,
};

/* `size` iterations from the one numbered `first`. */
typedef struct Chunk {
    uint64_t first, size;
} Chunk;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Compilers pass a chunk size of 1 even to the schedules that have none. */
static Schedule decode_schedule(int32_t code, int64_t given_chunk)
{
    int64_t chunk = given_chunk > 0 ? given_chunk : 1;
    switch (code & CODE_WITHOUT_MODIFIERS) {
    case CODE_STATIC_CHUNKED:
    case CODE_STATIC_SIMD:
    case CODE_DISTRIBUTE_CHUNKED: return (Schedule){.kind = SCHEDULE_STATIC, .chunk = chunk};
    case CODE_DYNAMIC: return (Schedule){.kind = SCHEDULE_DYNAMIC, .chunk = chunk};
    case CODE_GUIDED:
    case CODE_GUIDED_SIMD: return (Schedule){.kind = SCHEDULE_GUIDED, .chunk = chunk};
    case CODE_RUNTIME:
    case CODE_RUNTIME_SIMD: return tj_openmp_self()->settings->schedule;
    default: return (Schedule){.kind = SCHEDULE_STATIC};
    }
}

/* `upper` is included. LLVM gives an empty loop as 0 to -1, unsigned, so the count wraps too. */
static SharedLoop measure_loop(__int128 lower, __int128 upper, int64_t step, size_t index_bytes)
{
    __int128 span = step > 0 ? upper - lower : lower - upper;
    SharedLoop loop = {.lower = (uint64_t)lower, .step = (uint64_t)step, .kind = SCHEDULE_STATIC};
    if (span >= 0)
        loop.count = (uint64_t)span / (step > 0 ? loop.step : 0 - loop.step) + 1;
    loop.count &= UINT64_MAX >> (64 - 8 * index_bytes);
    return loop;
}

static uint64_t product_up_to(uint64_t a, uint64_t b, uint64_t limit)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? limit : least(product, limit);
}

/* Chunks go round in turn. With no chunk size, each thread gets one block. */
static void deal_statically(SharedLoop *loop, uint64_t number, uint64_t size)
{
    if (loop->chunk) {
        loop->next = product_up_to(number, loop->chunk, loop->count);
        loop->skip = product_up_to(size, loop->chunk, loop->count);
        return;
    }
    uint64_t extra = loop->count % size;
    loop->chunk = loop->count / size + (number < extra);
    loop->next = loop->count / size * number + least(number, extra);
    loop->skip = loop->count;
}

static void schedule_loop(SharedLoop *loop, int32_t code, int64_t chunk)
{
    const Member *self = tj_openmp_self();
    Schedule schedule = decode_schedule(code, chunk);
    /* A thread that is alone would take every chunk in order, whatever the kind. */
    bool is_static = schedule.kind == SCHEDULE_STATIC || schedule.kind == SCHEDULE_AUTO;
    loop->kind = is_static || self->team->size == 1 ? SCHEDULE_STATIC : schedule.kind;
    loop->chunk = schedule.kind == SCHEDULE_AUTO ? 0 : (uint64_t)schedule.chunk;
    /* `distribute` shares among teams, of which there is one. */
    if ((code & CODE_WITHOUT_MODIFIERS) >= CODE_DISTRIBUTE_CHUNKED)
        deal_statically(loop, 0, 1);
    else if (loop->kind == SCHEDULE_STATIC)
        deal_statically(loop, (uint64_t)self->number, (uint64_t)self->team->size);
    else if (!loop->chunk)
        loop->chunk = 1;
}

static bool has_last_iteration(const SharedLoop *loop)
{
    return loop->next < loop->count && (loop->count - 1 - loop->next) % loop->skip < loop->chunk;
}

static Chunk take_own_chunk(SharedLoop *loop)
{
    Chunk chunk = {loop->next, least(loop->chunk, loop->count - loop->next)};
    loop->next += least(loop->skip, loop->count - loop->next);
    return chunk;
}

static Chunk take_shared_chunk(const Member *self)
{
    const SharedLoop *loop = &self->loop;
    Chunk chunk = {.first = self->progress->num_dealt};
    do {
        uint64_t left = loop->count - chunk.first;
        uint64_t part = loop->kind == SCHEDULE_GUIDED ? left / (uint64_t)self->team->size : 0;
        chunk.size = least(part > loop->chunk ? part : loop->chunk, left);
    } while (!atomic_compare_exchange_weak(&self->progress->num_dealt, &chunk.first,
                                           chunk.first + chunk.size));
    return chunk;
}

/* The first thread to reach a loop makes its record, and the last frees that of the loop before. */
static void join_next_loop(Member *self)
{
    Team *team = self->team;
    Progress *before = self->progress;
    pthread_mutex_lock(&team->lock);
    Progress **link = before ? &before->next : &team->progress;
    if (!*link)
        *link = tj_openmp_allocate(sizeof **link);
    self->progress = *link;
    if (before && ++before->num_passed == team->size) {
        team->progress = before->next;
        free(before);
    }
    pthread_mutex_unlock(&team->lock);
}

static void start_dispatch(SharedLoop loop, int32_t code, int64_t chunk)
{
    Member *self = tj_openmp_self();
    schedule_loop(&loop, code, chunk);
    loop.is_ordered = code & CODE_ORDERED && self->team->size > 1;
    self->loop = loop;
    if (self->team->size > 1)
        join_next_loop(self);
}

static Chunk dispatch(Member *self)
{
    SharedLoop *loop = &self->loop;
    Chunk chunk = loop->kind == SCHEDULE_STATIC ? take_own_chunk(loop) : take_shared_chunk(self);
    loop->current = chunk.first;
    return chunk;
}

static void enter_ordered(void)
{
    Member *self = tj_openmp_self();
    if (!self->loop.is_ordered || self->progress->turn >= self->loop.current)
        return;
    pthread_mutex_lock(&self->team->lock);
    while (self->progress->turn < self->loop.current)
        pthread_cond_wait(&self->team->turn_changed, &self->team->lock);
    pthread_mutex_unlock(&self->team->lock);
}

static void leave_ordered(void)
{
    Member *self = tj_openmp_self();
    if (!self->loop.is_ordered || self->progress->turn != self->loop.current)
        return;
    pthread_mutex_lock(&self->team->lock);
    self->progress->turn++;
    pthread_cond_broadcast(&self->team->turn_changed);
    pthread_mutex_unlock(&self->team->lock);
}

/* Of an ordered loop. One that had no ordered region takes its turn here. */
static void end_iteration(void)
{
    enter_ordered();
    leave_ordered();
    tj_openmp_self()->loop.current++;
}

static uint64_t index_at(const SharedLoop *loop, uint64_t iteration)
{
    return loop->lower + iteration * loop->step;
}

/* A thread with nothing to do gets a `lower` one step past its `upper`. */
#define LOOP_FUNCTIONS(width, Index, Step)                                                         \
    static void static_init_##width(Location *at, int32_t id, int32_t code, int32_t *is_last,      \
                                    Index(*lower), Index(*upper), Step(*stride), Step step,        \
                                    Step chunk_size)                                               \
    {                                                                                              \
        (void)at, (void)id;                                                                        \
        SharedLoop loop = measure_loop(*lower, *upper, step, sizeof(Index));                       \
        schedule_loop(&loop, code, chunk_size);                                                    \
        *is_last = has_last_iteration(&loop);                                                      \
        *stride = loop.count ? (Step)(loop.skip * loop.step) : step;                               \
        if (!loop.count)                                                                           \
            return;                                                                                \
        Chunk chunk = take_own_chunk(&loop);                                                       \
        *lower = (Index)index_at(&loop, chunk.first);                                              \
        *upper = (Index)index_at(&loop, chunk.first + chunk.size - 1);                             \
    }                                                                                              \
    static void dispatch_init_##width(Location *at, int32_t id, int32_t code, Index lower,         \
                                      Index upper, Step step, Step chunk_size)                     \
    {                                                                                              \
        (void)at, (void)id;                                                                        \
        start_dispatch(measure_loop(lower, upper, step, sizeof(Index)), code, chunk_size);         \
    }                                                                                              \
    static int32_t dispatch_next_##width(Location *at, int32_t id, int32_t *is_last,               \
                                         Index(*lower), Index(*upper), Step(*step))                \
    {                                                                                              \
        (void)at, (void)id;                                                                        \
        Member *self = tj_openmp_self();                                                           \
        Chunk chunk = dispatch(self);                                                              \
        if (!chunk.size)                                                                           \
            return 0;                                                                              \
        *is_last = chunk.first + chunk.size == self->loop.count;                                   \
        *lower = (Index)index_at(&self->loop, chunk.first);                                        \
        *upper = (Index)index_at(&self->loop, chunk.first + chunk.size - 1);                       \
        *step = (Step)self->loop.step;                                                             \
        return 1;                                                                                  \
    }

LOOP_FUNCTIONS(4, int32_t, int32_t)
LOOP_FUNCTIONS(4u, uint32_t, int32_t)
LOOP_FUNCTIONS(8, int64_t, int64_t)
LOOP_FUNCTIONS(8u, uint64_t, int64_t)

#define LOOP_ROWS(width)                                                                           \
    KMPC("for_static_init_" #width, static_init_##width),                                          \
        KMPC("dispatch_init_" #width, dispatch_init_##width),                                      \
        KMPC("dispatch_next_" #width, dispatch_next_##width),                                      \
        KMPC("dispatch_fini_" #width, end_iteration)

const SupportSymbol tj_support_openmp_loop[] = {
    LOOP_ROWS(4),
    LOOP_ROWS(4u),
    LOOP_ROWS(8),
    LOOP_ROWS(8u),
    KMPC("for_static_fini", tj_openmp_nothing),
    KMPC("dispatch_deinit", tj_openmp_nothing),
    KMPC("ordered", enter_ordered),
    KMPC("end_ordered", leave_ordered),
    {0},
};
