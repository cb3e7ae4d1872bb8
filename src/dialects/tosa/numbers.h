/* The arithmetic of tosa and quant, for scalars and vectors alike, and the bodies made of it. */
#ifndef TJ_DIALECTS_TOSA_NUMBERS_H
#define TJ_DIALECTS_TOSA_NUMBERS_H

#include "lower/floats/formula.h"
#include "lower/kernel/kernel.h"

/* An element as it is computed with: a float or a signless integer. */
typedef struct Number {
    TypeRef type;
    bool is_unsigned; /* an i1 is */
} Number;

/* Of a float, an integer or a quantized type. It is an error if `element` is none of these. */
bool tj_number_of(Lowerer *l, TypeRef element, Number *number);

static inline bool tj_holds_floats(TypeRef type)
{
    return tj_element_type(type)->kind == TYPE_FLOAT;
}

/* What does for such numbers as `of_floats` does. Any other combiner is for all. */
Combiner tj_combiner_for(Combiner of_floats, Number number);

typedef struct Range {
    int64_t least;
    uint64_t greatest;
} Range;

Range tj_range_of(Number integer);

/* Extends, truncates or rounds; but not from a float to an integer. */
TypedValue tj_convert_number(Lowerer *l, TypedValue a, bool is_unsigned, TypeRef element);
/* Drops the fraction, and saturates. A NaN gives the greatest. */
TypedValue tj_float_into_range(Lowerer *l, TypedValue a, TypeRef element, Range range);
/* From a signed integer that is at least as wide. */
TypedValue tj_saturate(Lowerer *l, TypedValue a, Number to);
/* The specification's apply_scale_32 and apply_scale_16, as i64. */
TypedValue tj_scale(Lowerer *l, TypedValue a, TypedValue multiplier, TypedValue shift,
                    bool rounds_twice);

typedef struct Step Step;
typedef TypedValue Compute(Lowerer *l, const Step *step, const TypedValue *args);

/* A body with one output. Its bytes are its key, so it has no padding. */
struct Step {
    Compute *compute;
    TypeRef element; /* of the result */
    uint32_t code;   /* for `compute` */
    uint32_t flags;
};

enum {
    STEP_UNSIGNED = 1, /* the first input is */
    STEP_SECOND_UNSIGNED = 2,
    STEP_UNSIGNED_RESULT = 4,
    STEP_IGNORES_NANS = 8,
    STEP_ROUNDS_TWICE = 16,
};

enum { LIBRARY_COST = 20 };

Body tj_step_body(Lowerer *l, Step step, uint32_t cost);

/* Computes that several ops share. */
TypedValue tj_compute_conversion(Lowerer *l, const Step *step, const TypedValue *args);
/* The first input, as the step's element, combined with the second. The code is a Combiner. */
TypedValue tj_compute_combination(Lowerer *l, const Step *step, const TypedValue *args);

#endif
