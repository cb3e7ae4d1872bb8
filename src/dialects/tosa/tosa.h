/* What the files of the tosa dialect share. docs/tosa.md says what the ops mean.
 *
 * Each op works out its result's sizes from its operands. The result's type, which before shape
 * inference may say nothing, is only checked against them. */
#ifndef TJ_DIALECTS_TOSA_TOSA_H
#define TJ_DIALECTS_TOSA_TOSA_H

#include "dialects/dialect.h"
#include "dialects/tosa/numbers.h"
#include "lower/stop.h"

enum {
    ANY_RANK = -1,
    MAX_TOSA_RANK = MAX_RANK / 2, /* tosa.tile and tosa.pad take two numbers for each dimension */
};

/* An operand. Its view has the elements of a Number. */
typedef struct Input {
    View view;
    bool is_unsigned;
} Input;

/* ---- operands.c ---- */

/* The same elements, as another type of their size. */
View tj_retyped(View view, TypeRef element);
/* The operand as a tensor whose rank is known. That must be `rank`, unless it is ANY_RANK. */
bool tj_tosa_ranked(Lowerer *l, const Operation *op, uint32_t index, int rank, TypedValue *tensor);
bool tj_tosa_input(Lowerer *l, const Operation *op, uint32_t index, int rank, Input *input);
/* The same, in row-major order with no gaps. */
bool tj_tosa_dense_input(Lowerer *l, const Operation *op, uint32_t index, int rank, Input *input);
/* The only element of an operand, which must be of `type` unless that is NULL. */
bool tj_tosa_scalar(Lowerer *l, const Operation *op, uint32_t index, TypeRef type,
                    TypedValue *scalar);
/* The same for a zero point. A float's must be 0. */
bool tj_tosa_zero_point(Lowerer *l, const Operation *op, uint32_t index, TypeRef type,
                        TypedValue *zero_point);
/* An element, which is a constant if the tensor and the indices are. */
TypedValue tj_tosa_element(Lowerer *l, const View *view, const Value *indices);
/* The numbers of an operand that is a `!tosa.shape<length>`, as a copy. NULL after an error. */
Value *tj_tosa_shape(Lowerer *l, const Operation *op, uint32_t index, uint32_t length);
/* Fails unless the elements are the same. */
bool tj_tosa_check_element(Lowerer *l, TypeRef element, TypeRef wanted);

/* These are about the next result. */

bool tj_tosa_result_number(Lowerer *l, const Operation *op, Number *number);
/* The size that its type states for one of `rank` dimensions, or DYNAMIC. */
int64_t tj_tosa_stated_size(const Operation *op, uint32_t rank, uint32_t dim);
/* A buffer of its shape. `sizes` are checked against the type, and get its constants. */
bool tj_tosa_new_result(Lowerer *l, const Operation *op, TypeRef element, uint32_t rank,
                        Value *sizes, View *view);
bool tj_tosa_give(Lowerer *l, Operation *op, const View *view);

/* Attributes. */

bool tj_tosa_axis(Lowerer *l, const Operation *op, uint32_t rank, uint32_t *axis);
/* `count` numbers, at least one, from `least` to INT32_MAX. NULL after an error. */
const int64_t *tj_tosa_numbers(Lowerer *l, const Operation *op, const char *name, uint32_t count,
                               int64_t least);
/* STEP_IGNORES_NANS if `nan_mode` says so and `element` has any; else 0. */
unsigned tj_tosa_nan_flag(Lowerer *l, const Operation *op, TypeRef element);

/* Sizes. A check that fails is an error if the operands' types fix them all, and else a stop. */

void tj_tosa_require(Lowerer *l, Value holds, const char *format, Value a, Value b);
Value tj_tosa_agree(Lowerer *l, Value a, Value b);
/* That least <= value <= greatest. `format` has one `%ld`, for the value. */
void tj_tosa_require_within(Lowerer *l, Value value, int64_t least, int64_t greatest,
                            const char *format);
Value *tj_copy_of_sizes(Lowerer *l, const View *view);

static inline bool tj_is_number(const Lowerer *l, Value value, int64_t number)
{
    int64_t known;
    return tj_is_const(l, value, &known) && known == number;
}

static inline Value tj_has_value(Lowerer *l, Value value, int64_t number)
{
    return tj_index_compare(l, ICMP_EQ, value, tj_i64(l, number));
}

static inline unsigned tj_flag_if(bool holds, unsigned flag)
{
    return holds ? flag : 0;
}

/* ---- ranks.c, which says what an open op is ---- */

int tj_known_rank(Lowerer *l, const TypedValue *tensor); /* or ANY_RANK */
/* That which the result's type gives the operands, or ANY_RANK. */
int tj_implied_rank(const Lowerer *l, const Operation *op);
TypeRef tj_dynamic_tensor(Lowerer *l, TypeRef element, uint32_t rank);
bool tj_with_rank(Lowerer *l, TypedValue *tensor, uint32_t rank);

bool tj_is_open(Lowerer *l, const Operation *op);
Value tj_open_rank(Lowerer *l, const Operation *op); /* of its operands, at run time */
bool tj_open_view(Lowerer *l, const Operation *op, const TypedValue *tensor, View *view);
TypedValue tj_open_result(Lowerer *l, const Operation *op, TypeRef type, const View *view);

/* ---- map.c ---- */

enum { MAX_MAPPED = 8 };

View tj_scalar_view(Lowerer *l, TypedValue scalar);
/* Sets each element of `out` from the inputs, which are broadcast to it where they lack its first
 * dimensions or have a size of 1. */
bool tj_map_into(Lowerer *l, Body body, const View *out, const View *inputs, uint32_t count);
/* The same into the op's result, whose sizes are those that the inputs broadcast to. The body is
 * from tj_step_body. */
bool tj_tosa_map(Lowerer *l, Operation *op, Body body, const View *inputs, uint32_t count);
/* Gives sums as the op's result, which may have narrower elements. */
bool tj_tosa_give_sums(Lowerer *l, Operation *op, const View *sums);
bool tj_fill_view(Lowerer *l, const View *view, TypedValue element);
/* Dimensions `first` and on, at these indices of those before. */
View tj_inner_view(Lowerer *l, const View *view, uint32_t first, const Value *indices);

/* Plain loops over some dimensions, for what a Structured cannot say. */
enum { MAX_GRID_RANK = 3 };

typedef struct Grid {
    uint32_t rank;
    CountedLoop loops[MAX_GRID_RANK];
    Value at[MAX_GRID_RANK];
} Grid;

bool tj_begin_grid(Lowerer *l, Grid *grid, uint32_t rank, const Value *sizes);
bool tj_end_grid(Lowerer *l, const Grid *grid);

/* ---- window.c: how convolutions and pools move over an image ---- */

enum { MAX_IMAGE_RANK = 3 };

typedef struct Window {
    uint32_t rank; /* the image's, without the batch before it and the channels after */
    const int64_t *pad, *stride, *dilation;
    const Value *sizes;
} Window;

/* Takes `pad`, `stride` and with `is_dilated` `dilation` from the op. */
bool tj_read_window(Lowerer *l, const Operation *op, bool is_dilated, Window *window);
bool tj_is_padded(const Window *window);
/* A new buffer like `image` with `fill` around it. `inside` is left for the caller to write. */
bool tj_surround(Lowerer *l, const View *image, const Window *window, TypedValue fill, View *whole,
                 View *inside);
/* The batch, the window's positions in the image, which is padded, and the channels. */
Value *tj_count_positions(Lowerer *l, const View *image, const Window *window);
/* Its dimensions are those, and then the window's own. */
View tj_windows_of(Lowerer *l, const View *image, const Window *window, const Value *positions);

/* ---- elsewhere ---- */

/* syntax.c: `%a, %b attr-dict : (T, U) -> V`. In the second an enum's value may be a bare word. */
bool tj_parse_tosa(Parser *p, Operation *op);
bool tj_parse_tosa_with_enums(Parser *p, Operation *op);

/* shapes.c */
TypedValue tj_shape_value(Lowerer *l, const Value *numbers, uint32_t length);

/* products.c: the operands are those of a convolution. */
bool tj_lower_fully_connected(Lowerer *l, Operation *op);

/* control.c */
bool tj_parse_variable_read(Parser *p, Operation *op);
bool tj_parse_variable_write(Parser *p, Operation *op);

#endif
