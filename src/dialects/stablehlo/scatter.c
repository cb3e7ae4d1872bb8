/* stablehlo.scatter, as loops over the updates in row-major order. */
#include "dialects/stablehlo/stablehlo.h"

enum { NONE = -1 };

/* What adds up to the subscript along one dimension of the inputs. Each may be NONE. */
typedef struct Subscript {
    int64_t start; /* a position in the vector of indices */
    int64_t loop;  /* a dimension of the updates */
} Subscript;

typedef struct Scatter {
    uint32_t count; /* of inputs, and of updates */
    View indices, *updates, *outputs;
    int64_t vector_dim;            /* of `indices`; its rank if each vector is one number */
    int64_t index_loops[MAX_RANK]; /* for its other dimensions */
    Subscript subscripts[MAX_RANK];
} Scatter;

/* A list that is left out is empty. `seen` gets a bit for each dimension, and none may repeat. */
static bool read_dims(Lowerer *l, Attr numbers, const char *name, uint32_t rank, Ints *dims,
                      uint64_t *seen)
{
    Attr attr = tj_attr_member(l, numbers, name);
    *dims = (Ints){0};
    if (attr && !tj_attr_ints(l, attr, dims))
        return false;
    for (uint32_t i = 0; i < dims->count; i++) {
        if ((uint64_t)dims->at[i] >= rank || *seen >> dims->at[i] & 1)
            return tj_op_error(l, "has a dimension in '%s' that is repeated or out of range", name);
        *seen |= 1ULL << dims->at[i];
    }
    return !tj_failed(l->diag);
}

/* The updates' dimensions that are not a window's go with those of the indices, in order. */
static bool match_indices(Lowerer *l, Scatter *s, uint64_t window_dims)
{
    uint32_t loop = 0;
    for (uint32_t dim = 0; dim < s->indices.rank; dim++) {
        if (dim == s->vector_dim)
            continue;
        while (window_dims >> loop & 1)
            loop++;
        s->index_loops[dim] = loop;
        tj_agree(l, s->indices.sizes[dim], s->updates->sizes[loop++], true);
    }
    return !tj_failed(l->diag);
}

static bool match_batches(Lowerer *l, Scatter *s, Attr numbers, Ints batches)
{
    Ints paired;
    uint64_t seen = s->vector_dim < s->indices.rank ? 1ULL << s->vector_dim : 0;
    if (!read_dims(l, numbers, "scatter_indices_batching_dims", s->indices.rank, &paired, &seen))
        return false;
    if (paired.count != batches.count)
        return tj_op_error(l, "needs as many batching dimensions of its indices as of its inputs");
    for (uint32_t i = 0; i < batches.count; i++)
        s->subscripts[batches.at[i]].loop = s->index_loops[paired.at[i]];
    return true;
}

static bool find_subscripts(Lowerer *l, Scatter *s, Attr numbers)
{
    Attr vector_dim = tj_attr_member(l, numbers, "index_vector_dim");
    if (vector_dim && !tj_attr_int(l, vector_dim, &s->vector_dim))
        return false;
    if ((uint64_t)s->vector_dim > s->indices.rank)
        return tj_op_error(l, "has an 'index_vector_dim' that is out of range");
    uint32_t rank = s->outputs->rank, has_vectors = s->vector_dim < s->indices.rank;
    uint64_t window_dims = 0, windowless = 0, started = 0;
    Ints window, batches, inserted, starts;
    if (!read_dims(l, numbers, "update_window_dims", s->updates->rank, &window, &window_dims) ||
        !read_dims(l, numbers, "input_batching_dims", rank, &batches, &windowless) ||
        !read_dims(l, numbers, "inserted_window_dims", rank, &inserted, &windowless) ||
        !read_dims(l, numbers, "scatter_dims_to_operand_dims", rank, &starts, &started))
        return false;
    if (window.count + inserted.count + batches.count != rank ||
        window.count + s->indices.rank - has_vectors != s->updates->rank)
        return tj_op_error(l, "has dimension numbers that do not suit its operands' ranks");
    tj_agree(l, has_vectors ? s->indices.sizes[s->vector_dim] : tj_i64(l, 1),
             tj_i64(l, starts.count), true);
    for (uint32_t dim = 0, next = 0; dim < rank; dim++)
        s->subscripts[dim] = (Subscript){NONE, windowless >> dim & 1 ? NONE : window.at[next++]};
    for (uint32_t i = 0; i < starts.count; i++)
        s->subscripts[starts.at[i]].start = i;
    return match_indices(l, s, window_dims) && match_batches(l, s, numbers, batches);
}

static Value load_start(Lowerer *l, const Scatter *s, const Value *loops, int64_t position)
{
    Value at[MAX_RANK];
    for (uint32_t dim = 0; dim < s->indices.rank; dim++)
        at[dim] = dim == s->vector_dim ? tj_i64(l, position) : loops[s->index_loops[dim]];
    TypedValue index = tj_stablehlo_load(l, &s->indices, at);
    bool is_signed = index.type->signedness != UNSIGNED;
    Value start = tj_int_cast(l, index, l->i64, is_signed).one;
    if (is_signed)
        return start;
    /* So that adding to it cannot wrap into range. */
    return tj_int_binary(l, INT_UMIN, tj_typed(l->i64, start), tj_int_const(l, l->i64, INT64_MAX))
        .one;
}

/* Returns whether the subscripts are in range. */
static Value find_target(Lowerer *l, const Scatter *s, const Value *loops, Value *at)
{
    Value is_inside = tj_int_const(l, l->i1, 1).one;
    for (uint32_t dim = 0; dim < s->outputs->rank; dim++) {
        Subscript subscript = s->subscripts[dim];
        at[dim] = subscript.loop == NONE ? tj_i64(l, 0) : loops[subscript.loop];
        if (subscript.start != NONE)
            at[dim] =
                tj_ir_binary(&l->ir, OP_ADD, load_start(l, s, loops, subscript.start), at[dim]);
        is_inside = tj_ir_binary(&l->ir, OP_AND, is_inside,
                                 tj_index_compare(l, ICMP_ULT, at[dim], s->outputs->sizes[dim]));
    }
    return is_inside;
}

static bool update(Lowerer *l, Operation *op, const Scatter *s, const Value *loops)
{
    Value at[MAX_RANK];
    TypedValue *args = TJ_NEW(&l->local, TypedValue, 2 * (size_t)s->count);
    if (!args)
        return false;
    Guard inside = tj_begin_guard(l, find_target(l, s, loops, at), NULL, 0);
    for (uint32_t i = 0; i < s->count; i++) {
        args[i] = tj_stablehlo_load(l, &s->outputs[i], at);
        args[s->count + i] = tj_stablehlo_load(l, &s->updates[i], loops);
    }
    if (!tj_stablehlo_apply(l, op, (TypedValues){args, 2 * s->count}, args, s->count))
        return false;
    for (uint32_t i = 0; i < s->count; i++)
        tj_stablehlo_store(l, args[i], &s->outputs[i], at);
    tj_end_guard(l, inside);
    return true;
}

static bool view_operands(Lowerer *l, Operation *op, Scatter *s)
{
    TypedValues inputs = {op->operands.at, s->count};
    const TypedValue *indices = inputs.at + s->count;
    if (!tj_check_against_results(l, op, inputs, "inputs") || !tj_check_tensor(l, indices->type) ||
        !tj_view(l, indices, &s->indices))
        return false;
    if (s->indices.element->kind != TYPE_INTEGER || s->indices.element->bits > 64)
        return tj_op_error(l, "needs indices that are integers of at most 64 bits");
    return (s->updates = tj_stablehlo_views(l, (TypedValues){indices + 1, s->count}, false)) &&
           (s->outputs = tj_stablehlo_views(l, inputs, true));
}

static bool lower_scatter(Lowerer *l, Operation *op)
{
    Scatter s = {.count = op->operands.count / 2};
    if (!s.count || op->operands.count % 2 == 0 || op->regions.count != 1)
        return tj_op_error(l, "needs inputs, indices, an update for each input, and one region");
    Attr numbers = tj_require_attr(l, op, "scatter_dimension_numbers");
    IndexNest nest;
    return numbers && view_operands(l, op, &s) && find_subscripts(l, &s, numbers) &&
           tj_begin_index_nest(l, &nest, s.updates->rank, s.updates->sizes) &&
           update(l, op, &s, nest.indices) && tj_end_index_nest(l, &nest) &&
           tj_stablehlo_results(l, op, s.outputs);
}

const OpDef tj_stablehlo_scatter_ops[] = {
    {"stablehlo.scatter", NULL, lower_scatter, VARIADIC, TRAIT_REGIONS, 0},
    {0},
};
