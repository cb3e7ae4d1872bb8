/* The trips are cut into *pieces*, and each thread gets a *range* of those. It takes its own from
 * the front, so that one loop after another finds its data on the same core. It then takes the
 * others' from the back, so nobody waits for a thread that is late. */
#include "runtime/share.h"

#include "runtime/pool.h"
#include "runtime/support.h"
#include "runtime/threads.h"
#include "target/host.h"

#include <stdatomic.h>

enum {
    PIECES_PER_THREAD = 16,
    MIN_PIECE_WORK = MIN_SHARED_WORK / 2,
    /* A thread takes about 100 microseconds to start and end, which this much work repays. */
    STARTING_WORK = 2000000,
};

typedef struct Range {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t ends; /* first << 16 | end */
} Range;

_Static_assert(MAX_THREADS *PIECES_PER_THREAD <= UINT16_MAX, "a piece's number fits 16 bits");

typedef struct Shared {
    RangeFunction part;
    void *frame;
    uint64_t num_trips, float_mode;
    uint32_t num_pieces, num_ranges;
    Range *ranges;
} Shared;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Where part `index` starts, of `count` that are as equal as can be. */
static uint64_t boundary(uint64_t total, uint64_t count, uint64_t index)
{
    return total / count * index + least(index, total % count);
}

static bool take_piece(Range *range, bool is_own, uint32_t *piece)
{
    uint32_t ends = range->ends;
    while (ends >> 16 != (ends & UINT16_MAX)) {
        if (atomic_compare_exchange_weak(&range->ends, &ends,
                                         is_own ? ends + (1 << 16) : ends - 1)) {
            *piece = is_own ? ends >> 16 : (ends & UINT16_MAX) - 1;
            return true;
        }
    }
    return false;
}

static void do_pieces(void *data, int32_t number)
{
    const Shared s = *(const Shared *)data;
    uint64_t own_mode = tj_host_float_mode();
    if (own_mode != s.float_mode)
        tj_host_set_float_mode(s.float_mode);
    for (uint32_t i = 0, piece; i < s.num_ranges; i++)
        while (take_piece(&s.ranges[((uint32_t)number + i) % s.num_ranges], i == 0, &piece))
            s.part(s.frame, boundary(s.num_trips, s.num_pieces, piece),
                   boundary(s.num_trips, s.num_pieces, piece + 1));
    if (own_mode != s.float_mode)
        tj_host_set_float_mode(own_mode);
}

/* So a small program starts no thread. */
static bool has_earned_threads(uint64_t work)
{
    static _Thread_local uint64_t done;
    done = least(done + work, STARTING_WORK);
    return done == STARTING_WORK;
}

void tj_share(RangeFunction part, void *frame, uint64_t num_trips, uint64_t trip_work,
              int64_t num_threads)
{
    uint64_t work = least(num_trips, UINT32_MAX) * least(trip_work, MAX_WORK);
    uint64_t most_pieces = least(num_trips, work / MIN_PIECE_WORK);
    int32_t size = (int32_t)least((uint64_t)tj_pool_spare(tj_allowed_threads((int32_t)num_threads)),
                                  most_pieces);
    if (size < 2 || !has_earned_threads(work)) {
        part(frame, 0, num_trips);
        return;
    }
    Crew *crew = tj_pool_gather(&size, 0);
    uint32_t count = (uint32_t)size;
    Range ranges[count];
    Shared shared = {part, frame, num_trips, tj_host_float_mode(), 0, count, ranges};
    /* Unless each trip is a piece, each range has as many. */
    uint64_t each = least(most_pieces / count, PIECES_PER_THREAD);
    shared.num_pieces =
        (uint32_t)(most_pieces == num_trips && each < PIECES_PER_THREAD ? num_trips : each * count);
    for (uint32_t i = 0; i < count; i++)
        atomic_init(&ranges[i].ends, (uint32_t)(boundary(shared.num_pieces, count, i) << 16 |
                                                boundary(shared.num_pieces, count, i + 1)));
    tj_pool_offer(crew, size, do_pieces, &shared);
}

const SupportSymbol tj_support_share[] = {TJ_SUPPORT(SHARE_FUNCTION, tj_share), {0}};
