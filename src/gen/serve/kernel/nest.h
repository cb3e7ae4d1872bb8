/* A structured op as a nest of loops over addresses: each operand has a start and a stride for each
 * loop, all known only at run time. The schemes that write kernels share this view, so none of
 * them knows an op by name. docs/kernels.md describes them. */
#ifndef TJ_GEN_SERVE_KERNEL_NEST_H
#define TJ_GEN_SERVE_KERNEL_NEST_H

#include "gen/serve/kernel/writer.h"
#include "gen/serve/maps.h"
#include "gen/serve/session.h"

enum { MAX_ARRAYS = 12, NO_LOOP = -1 };

/* A bit for each loop. */
typedef uint32_t LoopSet;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `loop`
#define FOR_EACH_LOOP(loop, set)                                                                   \
    for (int loop = 0; (loop) < MAX_LOOPS; (loop)++)                                               \
        if ((set) >> (loop) & 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline LoopSet tj_loop_bit(int loop)
{
    return loop == NO_LOOP ? 0 : (LoopSet)1 << loop;
}

/* A memref operand that the body reads or writes. */
typedef struct Array {
    int operand;
    const char *element, *stored; /* they differ for i1, which takes a byte */
    int element_bytes;
    LoopSet loops; /* that move it */
    /* Its last subscript that is not constant: memory is likely to be consecutive along that. */
    Subscript inner;
    Name strides[MAX_LOOPS];
} Array;

/* One iteration. */
typedef struct Point {
    Name addresses[MAX_ARRAYS];
    Name indices[MAX_LOOPS];
} Point;

typedef struct Nest {
    Writer *w;
    MlirOperation op; /* a linalg.generic */
    Maps maps;
    const Cpu *cpu;
    bool is_fast_math;
    int num_inputs, num_arrays; /* the outputs follow the inputs */
    Array arrays[MAX_ARRAYS];
    LoopSet parallel, reduced; /* the loops that move the outputs, and the others */
    int inner_loop;            /* the outputs' last, or NO_LOOP */
    int vector_bytes, widest_bytes;
    int lanes;      /* of the usual vector */
    bool is_heavy;  /* the body is too long to write out many times */
    bool has_index; /* it has a linalg.index */
    Name trips[MAX_LOOPS];
    Point origin;
} Nest;

/* nest.c */

/* Fills in all but the first four fields, and writes what loads the sizes and strides from the
 * arguments `%aN`. False if no scheme can take the op. */
bool tj_nest_open(Nest *nest);
/* How many iterations the loops have together. */
Name tj_count_trips(const Nest *nest, LoopSet loops);
/* The loops that move the same arrays as `loop`, itself included. */
LoopSet tj_loops_like(const Nest *nest, int loop);
Point tj_moved(const Nest *nest, const Point *from, int loop, Name count);
/* Opens the loops in their order, moves the point with them, and returns their number. */
int tj_open_loops(const Nest *nest, LoopSet loops, Point *point);

/* overlap.c */

/* Whether no element of an output is reached in two ways, so that iterations may be reordered. */
Name tj_write_independence(const Nest *nest);

/* body.c */

/* What the body is applied to. */
typedef struct Arguments {
    int lanes;
    Name values[MAX_ARRAYS]; /* the outputs' are replaced by the results */
    Name indices[MAX_LOOPS]; /* as vectors, if the body has a linalg.index */
} Arguments;

/* False unless each op of the body has a vector form that cannot trap. */
bool tj_inspect_body(Nest *nest);
void tj_write_body(const Nest *nest, Arguments *arguments);
/* Whether the op's fast-math flags, or the session's, include `flag`. */
bool tj_permits(const Nest *nest, MlirOperation op, const char *flag);
const char *tj_type_text(Writer *w, MlirType type);

/* exp.c */

/* The C library's expf of each lane, bit for bit. */
Name tj_write_exp(const Nest *nest, Name x, int lanes);

/* access.c */

Name tj_load_run(const Nest *nest, const Array *array, Name address, int lanes);
void tj_store_run(const Nest *nest, const Array *array, Name address, Name value, int lanes);
Name tj_load_splat(const Nest *nest, const Array *array, Name address, int lanes);
/* Every second element. */
Name tj_load_alternate(const Nest *nest, const Array *array, Name address, int lanes);
/* These have an offset for each lane. */
Name tj_gather(const Nest *nest, const Array *array, Name address, const Name *offsets, int lanes);
void tj_scatter(const Nest *nest, const Array *array, Name address, const Name *offsets, Name value,
                int lanes);
/* What `count` gathers would give, each an element further on. `count` divides `lanes`. */
void tj_load_transposed(const Nest *nest, const Array *array, Name address, const Name *offsets,
                        int lanes, Name *vectors, int count);

/* The schemes: strips.c and product.c. They need every loop to have a trip. */

/* Vectors along one loop. If `otherwise` is not NULL, it writes what runs unless `is_wanted` holds
 * and the memory is consecutive. */
void tj_write_strips(const Nest *nest, Name is_wanted, void (*otherwise)(const Nest *nest));
bool tj_has_strips(const Nest *nest);

/* Tiles of rows by columns, for an op in which each input is the same along one of the two. */
void tj_write_product(const Nest *nest);
bool tj_is_product(const Nest *nest);

#endif
