/* A filter-and-aggregate function of 200 ops, which is either built or written as MLIR. */
#ifndef BENCH_QUERY_H
#define BENCH_QUERY_H

#include <stdio.h>
#include <tjit.h>

enum { NUM_COLUMNS = 12, NUM_INT_COLUMNS = 8, NUM_SUMS = 8 };

/* Adds up the rows that pass, and returns how many do. The first columns and the first half of the
 * sums are int64_t, and the others double. */
typedef int64_t QueryFunction(void *const *columns, int64_t num_rows, void *sums);

typedef enum QueryOp { ADD, MUL, AND, FADD, FSUB, FMUL, LESS, FLESS, NUM_OPS } QueryOp;

/* Set `builder` and `ops`, or else `text`. */
typedef struct Query {
    tjit_builder *builder;
    tjit_op ops[NUM_OPS];
    FILE *text;
    unsigned num_ops, num_names;
} Query;

extern const char *const query_op_spellings[NUM_OPS];

/* Defines the function `query`. */
void make_query(Query *q);

#endif
