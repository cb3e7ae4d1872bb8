/* The random numbers of mlir_c_runner_utils: the sequence of std::mt19937, drawn from as
 * libstdc++'s uniform_int_distribution and shuffle do, so that programs print the same. */
#include "runtime/descriptor.h"
#include "runtime/support.h"

#include <stdlib.h>

enum { STATE_WORDS = 624, MIDDLE_WORD = 397 };

typedef struct Twister {
    uint32_t state[STATE_WORDS];
    uint32_t next;
} Twister;

static Twister *create_twister(uint64_t seed)
{
    Twister *twister = malloc(sizeof *twister);
    if (!twister)
        return NULL;
    uint32_t word = (uint32_t)seed;
    for (uint32_t i = 0; i < STATE_WORDS; i++) {
        twister->state[i] = word;
        word = 1812433253U * (word ^ word >> 30) + i + 1;
    }
    twister->next = 0;
    return twister;
}

static uint32_t next_word(Twister *twister)
{
    uint32_t *state = twister->state;
    uint32_t at = twister->next;
    twister->next = (at + 1) % STATE_WORDS;
    uint32_t joined = (state[at] & 0x80000000U) | (state[twister->next] & 0x7fffffffU);
    uint32_t word = state[(at + MIDDLE_WORD) % STATE_WORDS] ^ joined >> 1;
    if (joined & 1)
        word ^= 0x9908b0dfU;
    state[at] = word;
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680U;
    word ^= word << 15 & 0xefc60000U;
    return word ^ word >> 18;
}

/* Lemire's method: the high half of a product, rejecting the few that would bias it. */
static uint32_t draw_word(Twister *twister, uint32_t max)
{
    if (max == UINT32_MAX)
        return next_word(twister);
    uint32_t count = max + 1;
    uint64_t product;
    do
        product = (uint64_t)next_word(twister) * count;
    while ((uint32_t)product < (0 - count) % count);
    return (uint32_t)(product >> 32);
}

/* From 0 to `max`, both included. */
static uint64_t draw(Twister *twister, uint64_t max)
{
    if (max <= UINT32_MAX)
        return draw_word(twister, (uint32_t)max);
    uint64_t value;
    do {
        value = (uint64_t)draw_word(twister, (uint32_t)(max >> 32)) << 32;
        value |= next_word(twister);
    } while (value > max);
    return value;
}

/* Adds `last` to a permutation of the numbers below it. */
static void insert(uint64_t *items, uint64_t last, uint64_t at)
{
    items[last] = last;
    items[last] = items[at];
    items[at] = last;
}

static void fill_with_permutation(const Descriptor *memref, Twister *twister)
{
    uint64_t *items = (uint64_t *)memref->data + memref->offset;
    uint64_t count = (uint64_t)memref->shape[0];
    if (!count)
        return;
    items[0] = 0;
    /* Where the count allows, one draw places two items. */
    uint64_t singles = count > UINT32_MAX / count ? count : 2 - count % 2;
    uint64_t i = 1;
    for (; i < singles; i++)
        insert(items, i, draw(twister, i));
    for (; i < count; i += 2) {
        uint64_t both = draw(twister, (i + 1) * (i + 2) - 1);
        insert(items, i, both / (i + 2));
        insert(items, i + 1, both % (i + 2));
    }
}

const SupportSymbol tj_support_random[] = {
    TJ_SUPPORT("rtsrand", create_twister),
    TJ_SUPPORT("rtrand", draw),
    TJ_SUPPORT("rtdrand", free),
    TJ_SUPPORT("_mlir_ciface_shuffle", fill_with_permutation),
    {0},
};
