/* What a nest would be like with vectors along one of its loops. Costs are roughly in instructions.
 */
#ifndef TJ_LOWER_KERNEL_LANES_H
#define TJ_LOWER_KERNEL_LANES_H

#include "lower/kernel/tiles.h"
#include "target/cpu.h"

/* A body above it, as one that calls the C library, is too long to write out many times. */
enum { LIGHT_COST = 19 };

static inline double at_most(double a, double b)
{
    return a < b ? a : b;
}

static inline const Cpu *cpu_of(const LoopNest *nest)
{
    return nest->l->module->cpu;
}

static inline bool is_heavy(const LoopNest *nest)
{
    return nest->body->cost > LIGHT_COST;
}

/* With a guess for those that are not known. */
double tj_count_trips(const LoopNest *nest, LoopSet loops);
/* So small that compiling a large tile would cost more than it saves. */
bool tj_is_small_nest(const LoopNest *nest);
uint32_t tj_widest_bytes(const LoopNest *nest);
bool tj_has_layout(const LoopNest *nest, int loop, Layout layout);
/* Gathers and indices are written out lane by lane, so narrow elements get no more lanes then. */
uint32_t tj_count_lanes(const LoopNest *nest, int loop);
/* The parallel loops along which all that the lane loop loads serves again, if it is a product. */
LoopSet tj_product_rows(const LoopNest *nest, int lane);
/* The loop along which an input can be transposed that the lane loop would gather; or NO_LOOP. */
int tj_first_crossing(const LoopNest *nest, int lane);
/* As Plan.wrapped_loop. */
int tj_wrapped_loop(const LoopNest *nest, int lane);
/* Whether copies of the inputs would pay: not for a few rows, nor if they lie well as they are. */
bool tj_should_pack(const LoopNest *nest, int lane);
/* The loop along which the outputs lie gives way only to a much better one. */
int tj_choose_lane_loop(const LoopNest *nest);

#endif
