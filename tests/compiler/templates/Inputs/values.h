/* Seeded values that crowd around the edges, and comparison of results by their MLIR types. */
#ifndef VALUES_H
#define VALUES_H

#include "ir/ir.h"
#include "machine.h"

uint64_t random_bits(void);
unsigned random_below(unsigned limit);

/* Fills a register's worth. The bits that `type` leaves unspecified are random. `near` is a
 * value worth equalling or just missing. */
void random_value(Type type, uint64_t near, uint64_t value[WORDS]);
/* Lanes of 32 or 64 bits that will do as indices. */
void small_lanes(uint64_t value[WORDS]);
/* Puts an edge value in the bits that a scalar type has. A vector stays as it is. */
enum { NUM_EDGES = 12 };
void make_edge(Type type, unsigned index, uint64_t value[WORDS]);

/* Round 0 and 1 give the ends of the range, and round 2 the number nearest 0. A range that is by
 * trial gets a likely candidate. */
int64_t random_number(const NumberRange *range, unsigned round, Type type);

/* What matters in one result register. */
typedef struct Shape {
    unsigned bits;
    unsigned float_bits; /* of each lane, where any NaN is as good as another; or 0 */
} Shape;

void result_shapes(const Template *t, Shape *shapes);
bool same_result(Shape shape, const uint64_t *a, const uint64_t *b);

#endif
