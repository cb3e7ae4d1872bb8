/* The one path that an op takes from any source to its lowering. */
#ifndef TJ_LOWER_OP_H
#define TJ_LOWER_OP_H

#include "lower/lower.h"
#include "mlir/form.h"

Operation *tj_new_operation(Arena *arena);

/* One for the next op; give it back, for the op after, once its results are taken. */
static inline Operation *tj_take_operation(Lowerer *l)
{
    Operation *op = TJ_LIKELY(l->spare_ops) ? l->spare_ops : tj_new_operation(l->scratch);
    if (op)
        l->spare_ops = op->next_spare;
    return op;
}

static inline void tj_give_back(Lowerer *l, Operation *op)
{
    op->next_spare = l->spare_ops;
    l->spare_ops = op;
}

__attribute__((cold)) bool tj_misplace(Lowerer *l);

static inline bool tj_check_placement(Lowerer *l, const OpDef *def)
{
    return TJ_LIKELY(!l->region == !!(def->traits & TRAIT_IN_MODULE)) || tj_misplace(l);
}

/* That it has regions and successors only if its row allows them. */
bool tj_check_structure(Lowerer *l, const Operation *op);
/* For ReadOptions.is_strict. */
bool tj_check_lowered(Lowerer *l, const void *at, Text name);

bool tj_lower_with_care(Lowerer *l, Operation *op);
bool tj_check_each_result(Lowerer *l, const Operation *op);

static inline bool tj_has_ordinary_types(const Operation *op)
{
    unsigned wanted = tj_is_llvm_op(op->def) ? ORDINARY_IN_LLVM : ORDINARY;
    for (const TypedValue *value = op->operands.at, *end = value + op->operands.count; value != end;
         value++)
        if (TJ_UNLIKELY(!value->type || value->type->ordinariness < wanted))
            return false;
    return !op->result_types.count || (op->result_types.count == 1 && op->result_types.at[0] &&
                                       op->result_types.at[0]->ordinariness >= wanted);
}

/* Checks what every op of its row needs, lowers it, and applies its rules. */
static inline bool tj_lower_checked(Lowerer *l, Operation *op)
{
    const OpDef *def = op->def;
    if (TJ_LIKELY(
            (op->operands.count == (uint32_t)def->num_operands || def->num_operands == VARIADIC) &&
            !(def->traits & (TRAIT_RULES | TRAIT_BUFFERS)) && l->region && !l->region->lower &&
            tj_has_ordinary_types(op)))
        return def->lower(l, op);
    return tj_lower_with_care(l, op);
}

static inline bool tj_check_results(Lowerer *l, const Operation *op)
{
    uint32_t count = op->result_types.count;
    if (count ? count == 1 && op->results.count == 1 && op->results.at->type == *op->result_types.at
              : !op->is_generic)
        return true;
    return tj_check_each_result(l, op);
}

/* For an op that a lowering or the builder has put together. It may leave out its result types. */
bool tj_lower_generic(Lowerer *l, Operation *op);

/* For a source that gives each op whole, with its segments, as the generic form does. */
TJ_WITHIN static inline bool tj_lower_whole(Lowerer *l, Operation *op)
{
    if (!tj_check_placement(l, op->def) ||
        ((op->regions.count || op->successors.count) && !tj_check_structure(l, op)) ||
        !tj_lower_checked(l, op) || TJ_UNLIKELY(tj_failed(l->diag)))
        return false;
    if (op->def->traits & TRAIT_ENDS_BLOCK)
        l->region->is_block_ended = true;
    return tj_check_results(l, op);
}

#endif
