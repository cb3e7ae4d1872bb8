/* The one structured form, which linalg, tosa, quant and element-wise ops on tensors all become: a
 * nest of counted loops, operands that each loop moves by a stride, and a body. It means
 *
 *     for each point of the loops, the first outermost:
 *         load each operand, apply the body, store each output
 *
 * A *kernel* is code that gives the same bits faster. docs/kernels.md describes its schemes. */
#ifndef TJ_LOWER_KERNEL_KERNEL_H
#define TJ_LOWER_KERNEL_KERNEL_H

#include "lower/combine.h"
#include "lower/tensor/tensor.h"

typedef struct Body Body;
typedef struct Structured Structured;

/* Builds the body once. `args` has the inputs, the outputs' old elements, and with `has_indices` an
 * index for each loop. They are all scalars, or all vectors of one length. It sets a result of the
 * same kind for each output. It may be called many times, in another function, and after the op has
 * ended: so it may use no value but `args`, and cannot reject their types. */
typedef bool BodyBuilder(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results);

/* One side of a product: an input, extended to the type of the sums, less a zero point. */
typedef struct Multiplicand {
    int32_t zero_point;
    uint8_t zero_input; /* if not 0, the input that is the zero point */
    bool is_unsigned;
} Multiplicand;

struct Body {
    BodyBuilder *build;
    const void *context; /* for `build`; it must last for the function, as Lowerer.local does */
    /* Bodies with the same `build` and the same bytes here are the same, and may share a kernel. */
    Text key;
    uint32_t cost; /* roughly its number of ops, where a call of the C library is 20 */
    bool has_indices;
    bool is_scalar;     /* it cannot take vectors, or may trap on lanes that are not there */
    bool reads_outputs; /* otherwise the outputs' old elements may be left undefined */
    bool is_product;    /* `out + a * b` of the first two inputs, perhaps after casts and offsets */
    bool has_multiplicands; /* and these say all that it does to them */
    bool may_fuse;          /* the multiplication with the addition */
    bool takes_wide_inputs; /* floats that have been extended to the type of the sums */
    Multiplicand multiplicands[2];
    /* It is `fold(out, f(inputs))` with one output, and its flags or types let the order change. */
    bool is_order_free;
    Combiner fold;
    /* If not NULL, it makes the op one without that output. False if the others depend on it. */
    bool (*drop_output)(Lowerer *l, Structured *structured, uint32_t output);
};

typedef struct Access {
    TypeRef element;
    Value address;        /* of its element at the first point */
    const Value *strides; /* in elements, for each loop */
    TypedValue scalar;    /* for an input that is the same everywhere; otherwise it has no type */
} Access;

/* What becomes of each sum once it is whole. The body's first input is the sum. */
typedef struct Finish {
    Body body; /* with one output, which it does not read, and no indices */
    uint32_t num_inputs;
    /* Its other inputs, and then its output. Only the loops that move the sums move these. The
     * output may be the sums themselves, or one of the inputs, with the same address and strides.
     */
    const Access *operands;
} Finish;

struct Structured {
    uint32_t num_loops; /* at most MAX_RANK */
    const Value *trips; /* not negative */
    uint32_t num_inputs, num_outputs;
    const Access *operands; /* the inputs, then the outputs */
    Body body;
    /* False promises that an output shares no element with another operand, unless both have the
     * same address and strides. That holds for tensors, and must be found out for memrefs. */
    bool may_overlap;
    /* Only the planner sets these, for an op with one output, of *sums*: its body reads the output,
     * some loop does not move it, and the other loops reach each element once. */
    const Access *start;  /* what the sums are at first, in place of the output's old elements */
    const Finish *finish; /* with this the op's own output is scratch, and ends up unspecified */
};

/* Does it at the current place. One on tensors waits for the function's plan; see plan/plan.h. */
bool tj_run_structured(Lowerer *l, const Structured *structured);
/* The same at once: inline if it is tiny, and otherwise by a call of a kernel. */
bool tj_emit_structured(Lowerer *l, const Structured *structured);
bool tj_emit_kernel(Lowerer *l, const Structured *structured); /* with no start or finish */
/* Defines the kernels that the function which has just ended calls. */
bool tj_define_kernels(Lowerer *l);

/* Loop k moves along dimension k. A splat becomes a scalar. */
static inline Access tj_access(const View *view)
{
    return (Access){view->element, view->address, view->strides, view->splat};
}

static inline Access tj_scalar_access(TypedValue scalar)
{
    return (Access){.element = scalar.type, .scalar = scalar};
}

/* Gives its first input. */
Body tj_copying_body(void);
Structured tj_copy_of(const View *to, const View *from, Access operands[2]);

#endif
