/* Bitmaps of granules, and a next-fit search of their gaps. */
#include "exec/granules.h"

enum { WORD_BYTES = 64 * GRANULE_BYTES }; /* that one word describes */

static size_t round_up(size_t number, size_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

void tj_granules_flip(Granules *granules, size_t start, size_t size_bytes)
{
    size_t end = round_up(start + size_bytes, GRANULE_BYTES) / GRANULE_BYTES;
    for (size_t at = start / GRANULE_BYTES, count; at < end; at += count) {
        count = end - at < 64 - at % 64 ? end - at : 64 - at % 64;
        atomic_fetch_xor(&granules->words[at / 64], UINT64_MAX >> (64 - count) << at % 64);
    }
}

void tj_sweep_begin(Sweep *sweep, Granules *granules)
{
    for (size_t i = 0; i < GRANULE_WORDS; i++)
        sweep->taken[i] = atomic_load(&granules->words[i]);
    sweep->at = sweep->gap_end = 0;
}

/* The first granule from `at` on that is taken, or that is not; else the end. */
static size_t next_granule(const Sweep *sweep, size_t at, bool is_taken)
{
    for (; at < POOL_HALF_BYTES; at = round_up(at + 1, WORD_BYTES)) {
        uint64_t word = sweep->taken[at / WORD_BYTES];
        uint64_t rest = (is_taken ? word : ~word) >> at / GRANULE_BYTES % 64;
        if (rest)
            return at + (size_t)__builtin_ctzll(rest) * GRANULE_BYTES;
    }
    return POOL_HALF_BYTES;
}

bool tj_sweep_find(Sweep *sweep, size_t size_bytes, size_t align_bytes)
{
    size_t at = sweep->at;
    size_t gap_end = sweep->gap_end;
    while (size_bytes && (at = round_up(at, align_bytes)) + size_bytes > gap_end) {
        if (gap_end == POOL_HALF_BYTES)
            return false;
        at = next_granule(sweep, gap_end, false);
        gap_end = next_granule(sweep, at, true);
    }
    sweep->at = at;
    sweep->gap_end = gap_end;
    return true;
}

size_t tj_sweep_take(Sweep *sweep, size_t size_bytes)
{
    size_t start = sweep->at;
    sweep->at += round_up(size_bytes, GRANULE_BYTES);
    return start;
}

bool tj_sweep_offers(const Sweep *sweep, size_t size_bytes, size_t align_bytes, size_t wanted_bytes)
{
    Sweep trial = *sweep;
    size_t step = round_up(size_bytes, align_bytes);
    for (size_t offered = 0; step && offered < wanted_bytes;) {
        if (!tj_sweep_find(&trial, step, align_bytes))
            return false;
        offered += (trial.gap_end - trial.at) / step * step;
        trial.at = trial.gap_end;
    }
    return true;
}

void tj_sweep_taken_span(const Sweep *sweep, size_t *start, size_t *end)
{
    *start = *end = next_granule(sweep, 0, true);
    for (size_t at = *start; at < POOL_HALF_BYTES; at = next_granule(sweep, *end, true))
        *end = next_granule(sweep, at, false);
}
