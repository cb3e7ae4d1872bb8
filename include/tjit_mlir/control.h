/* Part of tjit_mlir.h: recipes for branches, returns and ops with regions. One with regions opens
 * the first and sends the walk there; the region's terminator moves on, and binds the results. */
#ifndef TJIT_MLIR_CONTROL_H
#define TJIT_MLIR_CONTROL_H

#include "types.h"

static inline tjit_edge tj_mlir_edge(tjit_block block, const tjit_value *arguments, size_t count)
{
    tjit_edge edge = {block, arguments, count};
    return edge;
}

static inline tjit_edge tj_mlir_successor(tjit_mlir_site *site, intptr_t index, size_t first)
{
    MlirBlock target = mlirOperationGetSuccessor(site->op, index);
    return tj_mlir_edge((tjit_block)tj_mlir_find(&tj_mlir_walk_of(site)->local, target.ptr, NULL),
                        site->operands + first, (size_t)mlirBlockGetNumArguments(target));
}

static inline tjit_value tj_mlir_jump(tjit_mlir_site *site)
{
    tjit_build_jump(site->builder, tj_mlir_successor(site, 0, 0));
    return NULL;
}

static inline tjit_value tj_mlir_branch(tjit_mlir_site *site)
{
    tjit_edge taken = tj_mlir_successor(site, 0, 1);
    tjit_build_branch(site->builder, site->operands[0], taken,
                      tj_mlir_successor(site, 1, 1 + taken.num_arguments));
    return NULL;
}

static inline tjit_value tj_mlir_return(tjit_mlir_site *site)
{
    size_t count = site->num_operands;
    tjit_value result = count ? site->operands[0] : NULL;
    if (count > 1) {
        const tjit_type *types =
            tj_mlir_value_types(tj_mlir_walk_of(site), count, mlirOperationGetOperand);
        result =
            tjit_build_aggregate(site->builder, tjit_build_struct_type(site->builder, types, count),
                                 site->operands, count);
    }
    tjit_build_return(site->builder, result);
    return NULL;
}

static inline tjit_value tj_mlir_unreachable(tjit_mlir_site *site)
{
    tjit_build_unreachable(site->builder);
    return NULL;
}

static inline tjit_block tj_mlir_block_like(tj_mlir_walk *w, MlirBlock block)
{
    return tjit_build_block(w->site.builder, 0, tj_mlir_argument_types(w, block),
                            (size_t)mlirBlockGetNumArguments(block));
}

/* The walk goes on in `block`, whose arguments are those of `built`. */
static inline void tj_mlir_go_into(tj_mlir_walk *w, MlirBlock block, tjit_block built)
{
    for (intptr_t i = 0, count = built ? mlirBlockGetNumArguments(block) : 0; i < count; i++)
        tj_mlir_bind(w, mlirBlockGetArgument(block, i),
                     tjit_build_argument(w->site.builder, built, (size_t)i));
    w->next = mlirBlockGetFirstOperation(block);
}

static inline tj_mlir_open *tj_mlir_innermost(const tj_mlir_walk *w)
{
    return (tj_mlir_open *)w->open.at + w->depth - 1;
}

/* Goes into the op's first region. NULL when out of memory. */
static inline tj_mlir_open *tj_mlir_open_op(tj_mlir_walk *w, tjit_block built,
                                            tjit_value (*leave)(tjit_mlir_site *))
{
    if (!tj_mlir_reserve(w, &w->open, (w->depth + 1) * sizeof(tj_mlir_open)))
        return NULL;
    w->depth++;
    tj_mlir_open *open = tj_mlir_innermost(w);
    open->op = w->site.op;
    open->leave = leave;
    tj_mlir_go_into(w, tj_mlir_entry_block(open->op, 0), built);
    return open;
}

static inline MlirOperation tj_mlir_close_op(tj_mlir_walk *w)
{
    MlirOperation op = tj_mlir_innermost(w)->op;
    w->depth--;
    w->next = mlirOperationGetNextInBlock(op);
    return op;
}

static inline tjit_value tj_mlir_yield(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    return w->depth ? tj_mlir_innermost(w)->leave(site)
                    : tjit_mlir_refuse(site, "is in no op that it could yield to");
}

static inline tjit_value tj_mlir_end(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    tjit_block after = tjit_build_end(site->builder, site->operands, site->num_operands);
    MlirOperation op = tj_mlir_close_op(w);
    for (size_t i = 0; i < site->num_operands; i++)
        tj_mlir_bind(w, mlirOperationGetResult(op, (intptr_t)i),
                     tjit_build_argument(site->builder, after, i));
    return NULL;
}

static inline tjit_value tj_mlir_for(tjit_mlir_site *site)
{
    const tjit_value *in = site->operands;
    if (tj_mlir_has(site->op, "unsignedCmp"))
        return tjit_mlir_refuse(site, "compares unsigned; only tjit_compile() takes that");
    tjit_block body =
        tjit_build_for(site->builder, in[0], in[1], in[2], in + 3, site->num_operands - 3);
    tj_mlir_open_op(tj_mlir_walk_of(site), body, tj_mlir_end);
    return NULL;
}

static inline tjit_value tj_mlir_else(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    tj_mlir_open *open = tj_mlir_innermost(w);
    MlirBlock otherwise = tj_mlir_entry_block(open->op, 1);
    if (!otherwise.ptr || (!site->num_operands &&
                           !mlirOperationGetNextInBlock(mlirBlockGetFirstOperation(otherwise)).ptr))
        return tj_mlir_end(site);
    tjit_build_else(site->builder, site->operands, site->num_operands);
    open->leave = tj_mlir_end;
    tj_mlir_go_into(w, otherwise, NULL);
    return NULL;
}

static inline tjit_value tj_mlir_if(tjit_mlir_site *site)
{
    tjit_build_if(site->builder, site->operands[0]);
    tj_mlir_open_op(tj_mlir_walk_of(site), NULL, tj_mlir_else);
    return NULL;
}

static inline tjit_value tj_mlir_repeat(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    const tj_mlir_open *open = tj_mlir_innermost(w);
    tjit_build_jump(site->builder, tj_mlir_edge(open->header, site->operands, site->num_operands));
    tjit_build_enter(site->builder, open->exit);
    tj_mlir_close_op(w);
    return NULL;
}

/* What it forwards dominates the body and the exit, so neither needs arguments. */
static inline tjit_value tj_mlir_condition(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    tj_mlir_open *open = tj_mlir_innermost(w);
    MlirBlock after = tj_mlir_entry_block(open->op, 1);
    tjit_block body = tjit_build_block(site->builder, 0, NULL, 0);
    open->exit = tjit_build_block(site->builder, 0, NULL, 0);
    open->leave = tj_mlir_repeat;
    tjit_build_branch(site->builder, site->operands[0], tj_mlir_edge(body, NULL, 0),
                      tj_mlir_edge(open->exit, NULL, 0));
    tjit_build_enter(site->builder, body);
    for (size_t i = 1; i < site->num_operands; i++) {
        tj_mlir_bind(w, mlirBlockGetArgument(after, (intptr_t)i - 1), site->operands[i]);
        tj_mlir_bind(w, mlirOperationGetResult(open->op, (intptr_t)i - 1), site->operands[i]);
    }
    tj_mlir_go_into(w, after, NULL);
    return NULL;
}

/* Goes into the op's first region as the header of a loop, which starts with these values. */
static inline tj_mlir_open *tj_mlir_open_loop(tj_mlir_walk *w, const tjit_value *values,
                                              size_t count, tjit_value (*leave)(tjit_mlir_site *))
{
    tjit_block header = tj_mlir_block_like(w, tj_mlir_entry_block(w->site.op, 0));
    tjit_build_jump(w->site.builder, tj_mlir_edge(header, values, count));
    tjit_build_enter(w->site.builder, header);
    tj_mlir_open *open = tj_mlir_open_op(w, header, leave);
    if (open)
        open->header = header;
    return open;
}

static inline tjit_value tj_mlir_while(tjit_mlir_site *site)
{
    tj_mlir_open_loop(tj_mlir_walk_of(site), site->operands, site->num_operands, tj_mlir_condition);
    return NULL;
}

static inline tjit_op tj_mlir_op(tj_mlir_walk *w, const char *spelling)
{
    tjit_op handle;
    tj_mlir_check_look_up(w, tjit_context_op(w->context, spelling, &handle));
    return handle;
}

/* Stores what the region yields if memory still holds what it was given, or else runs it again.
 * The orderings are acq_rel and monotonic, as in MLIR's lowering. */
static inline tjit_value tj_mlir_exchange(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    tjit_builder *b = site->builder;
    const tj_mlir_open *open = tj_mlir_innermost(w);
    MlirValue result = mlirOperationGetResult(open->op, 0);
    tjit_type type = tj_mlir_type_of(w, result);
    bool is_float = mlirTypeIsAFloat(mlirValueGetType(result));
    tjit_type bits = is_float ? tj_mlir_integer_type(w, 8 * tjit_builder_size_of(b, type)) : type;
    tjit_op bitcast = tj_mlir_op(w, "arith.bitcast");
    tjit_value in[] = {open->address, open->expected, site->operands[0]};
    for (int i = 1; is_float && i < 3; i++)
        in[i] = tjit_build_unary(b, bitcast, bits, in[i]);
    tjit_type members[] = {bits, TJIT_TYPE_I1};
    tjit_value pair =
        tjit_build_op(b, tj_mlir_op(w, "llvm.cmpxchg {success_ordering = 6, failure_ordering = 2}"),
                      tjit_build_struct_type(b, members, 2), in, 3);
    tjit_value found = tjit_build_member(b, pair, 0);
    if (is_float)
        found = tjit_build_unary(b, bitcast, type, found);
    tjit_block done = tjit_build_block(b, 0, NULL, 0);
    tjit_build_branch(b, tjit_build_member(b, pair, 1), tj_mlir_edge(done, NULL, 0),
                      tj_mlir_edge(open->header, &found, 1));
    tjit_build_enter(b, done);
    tj_mlir_bind(w, result, found);
    tj_mlir_close_op(w);
    return NULL;
}

static inline tjit_value tj_mlir_atomic_update(tjit_mlir_site *site)
{
    tj_mlir_walk *w = tj_mlir_walk_of(site);
    tjit_builder *b = site->builder;
    tjit_value memref = site->operands[0];
    size_t rank = site->num_operands - 1;
    tjit_type type = tj_mlir_type_of(w, mlirOperationGetResult(site->op, 0));
    int64_t size_bytes = (int64_t)tjit_builder_size_of(b, type);
    tjit_value address = tjit_build_element(b, tjit_build_member(b, memref, 1),
                                            tjit_build_member(b, memref, 2), size_bytes);
    for (size_t i = 0; i < rank; i++) {
        tjit_value steps = tjit_build_binary(b, tj_mlir_op(w, "arith.muli"), site->operands[1 + i],
                                             tjit_build_member(b, memref, 3 + rank + i));
        address = tjit_build_element(b, address, steps, size_bytes);
    }
    tjit_value first = tjit_build_load(b, type, address, 0);
    tj_mlir_open *open = tj_mlir_open_loop(w, &first, 1, tj_mlir_exchange);
    if (open) {
        open->address = address;
        open->expected = tjit_build_argument(b, open->header, 0);
    }
    return NULL;
}

#endif
